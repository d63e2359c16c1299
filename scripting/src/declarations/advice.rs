//! Suggestions for the errors that an engine writes itself, without knowing the API's names.

use whipcord_scripting_boundary::Side;
use whipcord_scripting_values::nearest_word;

use crate::api::{self, Group};

fn groups() -> impl Iterator<Item = &'static Group> {
    [
        api::groups(Side::Server),
        api::groups(Side::Client),
        api::test_groups(),
    ]
    .into_iter()
    .flatten()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Suggests the API name that was probably meant on a line of source that failed with this message.
///
/// ```
/// let advice = whipcord_scripting::advice("TypeError: not a callable function", "player.telport(to)");
/// assert_eq!(advice.unwrap(), "did you mean teleport, in place of telport?");
/// ```
pub fn advice(message: &str, line: &str) -> Option<String> {
    let after = |start: &str| words(message.split_once(start)?.1).next();
    if let Some(name) = after("ReferenceError: ").or(after("(global '")) {
        let globals = groups()
            .filter(|group| group.name.is_empty())
            .flat_map(|group| &group.entries);
        let meant = nearest_word(
            name,
            groups()
                .map(|group| group.name)
                .chain(globals.map(|entry| entry.name))
                .chain(["kcds"]),
        )?;
        let path = groups()
            .find(|group| group.name == meant && !group.path.is_empty())
            .map_or(meant, |group| group.path);
        return (path != name).then(|| format!("did you mean {path}?"));
    }
    if ![
        "not a callable function",
        "not a constructor",
        "to object",
        "a nil value",
    ]
    .iter()
    .any(|sign| message.contains(sign))
    {
        return None;
    }
    let members = || {
        groups().flat_map(|group| {
            group
                .entries
                .iter()
                .map(|entry| entry.name)
                .chain(group.path.split('.'))
        })
    };
    let used = line
        .split(['.', ':'])
        .skip(1)
        .filter_map(|rest| words(rest).next().filter(|word| rest.starts_with(word)));
    let unknown = used.filter(|word| word.len() > 3 && members().all(|member| member != *word));
    let misspellings = unknown.filter_map(|word| Some((word, nearest_word(word, members())?)));
    let (word, meant) =
        misspellings.min_by_key(|(word, meant)| strsim::damerau_levenshtein(word, meant))?;
    Some(format!("did you mean {meant}, in place of {word}?"))
}
