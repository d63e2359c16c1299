//! Pieces of messages: quoting what came from a file, and suggesting what was meant.

const MAX_QUOTED_CHARS: usize = 120;

/// Spells out every character that could move a terminal's cursor, forge a log line or reorder the
/// text.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let invisible = matches!(character, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        if character.is_control() || invisible {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `text` in quotes, printable and cut to a readable length.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("\"{}…\"", printable(&text[..end])),
        None => format!("\"{}\"", printable(text)),
    }
}

/// The candidate that `word` is most likely a slip for, if any is close.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = letters_and_digits(word);
    let allowed_edits = (word.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let plain = letters_and_digits(candidate);
            let edits = strsim::osa_distance(&word, &plain);
            let overlaps = word.len().min(plain.len()) >= 4
                && (plain.contains(&word) || word.starts_with(&plain));
            (edits <= allowed_edits || overlaps).then_some((edits, candidate))
        })
        .min()
        .map(|(_, candidate)| candidate)
}

/// `; did you mean "x"?`, to end a message with, or nothing.
pub(crate) fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    nearest(word, candidates)
        .map(|near| format!("; did you mean {}?", quoted(near)))
        .unwrap_or_default()
}

/// Like [`did_you_mean`], but lists all of `choices` when none is close.
pub(crate) fn suggest_or_list(word: &str, choices: &[&str]) -> String {
    match did_you_mean(word, choices.iter().copied()) {
        suggestion if suggestion.is_empty() => format!("; the choices are {}", choices.join(", ")),
        suggestion => suggestion,
    }
}

/// Makes `max_players` and `maxPlayers` the same word.
fn letters_and_digits(word: &str) -> String {
    word.chars()
        .filter(|c| c.is_alphanumeric())
        .take(MAX_QUOTED_CHARS)
        .flat_map(char::to_lowercase)
        .collect()
}
