//! Rules for the text that users supply, and safe ways to show it.

use std::borrow::Cow;

use caseless::Caseless;
use serde_json::Value as Json;
use unicode_normalization::UnicodeNormalization;

pub use crate::number::number_text;
use crate::ranges;

/// Prepares a user's text for an error message: it is quoted, escaped, and cut short if it is long.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let shown: String = text.chars().take(SHOWN).collect();
    format!(
        "'{}{}'",
        escape_controls(&shown),
        if shown.len() < text.len() { "…" } else { "" }
    )
}

/// Escapes the characters that could move a terminal's cursor, start a new log line or reverse the
/// text.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| is_control(c) && c != '\t') {
        return text.into();
    }
    let escape = |c: char| {
        if is_control(c) && c != '\t' {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(escape).collect::<String>().into()
}

/// Whether this is a control character, a line separator or a mark that overrides the direction of
/// text.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether this is a space, a joiner, a filler or another mark that shows nothing by itself.
fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'..='\u{180f}'
        )
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether this is a valid nickname: 1 to 32 characters, not all blank, with no control characters.
pub fn is_nickname(text: &str) -> bool {
    ranges::NICKNAME_CHARACTERS.contains(&text.chars().count())
        && !text.chars().all(is_blank)
        && !text.contains(is_control)
}

/// Whether this is a valid name for an asset: 1 to 256 bytes, with no control characters.
pub fn is_label(text: &str) -> bool {
    (1..=ranges::NAME_BYTES).contains(&text.len()) && !text.contains(is_control)
}

/// Whether this is a bare name, or a relative path that stays inside its folder.
pub fn is_relative_path(text: &str) -> bool {
    !text.contains(':')
        && text
            .split(['/', '\\'])
            .all(|part| !part.trim().is_empty() && part != "..")
}

/// Whether this is a relative path, a bare name, or has the form of a built-in model's name.
pub fn is_model_name(text: &str) -> bool {
    is_relative_path(text.strip_prefix("shape:").unwrap_or(text))
}

/// Whether this has the form of an effect's name: three or more words joined by dots.
pub fn is_effect_name(text: &str) -> bool {
    let mut words = text.split('.');
    words.clone().count() >= 3
        && words.all(|word| !word.is_empty() && !word.contains(char::is_whitespace))
}

/// The form in which names are compared without case. It follows Unicode's canonical caseless
/// matching, so it doesn't matter how an accented letter was typed either.
///
/// ```
/// use whipcord_entities::text::fold_case;
///
/// assert_eq!(fold_case("Straße"), fold_case("STRASSE"));
/// assert_eq!(fold_case("Zoe\u{308}"), fold_case("ZOË"));
/// ```
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfd().default_case_fold().nfc().collect()
}

/// The form in which models' names are compared: without case, and with either slash.
pub fn model_key(model: &str) -> String {
    fold_case(model)
        .replace('\\', "/")
        .trim_start_matches("./")
        .to_owned()
}

/// How many lists and objects are nested in this value, itself included.
pub fn json_depth(json: &Json) -> usize {
    match json {
        Json::Array(items) => 1 + items.iter().map(json_depth).max().unwrap_or(0),
        Json::Object(fields) => 1 + fields.values().map(json_depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Whether this is JSON of at most `most_bytes`, nested no deeper than [`ranges::MAX_DEPTH`].
pub fn is_json(text: &str, most_bytes: usize) -> bool {
    text.len() <= most_bytes
        && serde_json::from_str(text).is_ok_and(|json| json_depth(&json) <= ranges::MAX_DEPTH)
}

/// The known word that `given` is most likely a misspelling of.
pub fn nearest_word<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if given.is_empty() || given.len() > 64 {
        return None;
    }
    let given = given.to_lowercase();
    let distance = |word: &str| {
        let word = word.to_lowercase();
        let edits = strsim::damerau_levenshtein(&given, &word);
        let is_start = given.len().min(word.len()) >= 3
            && (word.starts_with(&given) || given.starts_with(&word));
        (edits <= word.len().max(given.len()) / 3 || is_start).then_some(edits)
    };
    known
        .into_iter()
        .filter_map(|word| Some((distance(word)?, word)))
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, word)| word)
}

/// Like [`nearest_word`], but for a `given` word that may well be right and merely unknown. It
/// finds only a word that is a slip of the finger away, or that `given` is the start of.
pub fn misspelt_word<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = given.to_lowercase();
    let is_close = |word: &&str| {
        let (word, most_edits) = (word.to_lowercase(), (lower.len() / 4).clamp(1, 2));
        word.starts_with(&lower)
            || word.len().abs_diff(lower.len()) <= most_edits
                && word.chars().next() == lower.chars().next()
                && strsim::damerau_levenshtein(&lower, &word) <= most_edits
    };
    nearest_word(given, known.into_iter().filter(is_close))
}

/// ` (did you mean …?)` for a near miss, or nothing.
pub fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest_word(given, known).map_or_else(String::new, |word| format!(" (did you mean {word}?)"))
}
