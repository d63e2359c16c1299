//! Suggestions for the errors that an engine writes itself, without knowing the API's names.

use whipcord_entities::text::misspelt_word;
use whipcord_scripting_boundary::Side;

use crate::api::{self, Group};

/// How the engines say that something which was used doesn't exist.
const SIGNS: &[&str] = &[
    "not a callable function",
    "not a function",
    "not a constructor",
    "to object",
    "of undefined",
    "a nil value",
];
/// Words in the names of KCDS's game systems, and of their calls.
const GAME_SYSTEMS: &[&str] = &[
    "inventory",
    "item",
    "equip",
    "horse",
    "mount",
    "craft",
    "quest",
    "dialog",
    "weapon",
    "stamina",
    "money",
    "skill",
    "perk",
    "buff",
    "faction",
    "weather",
    "voice",
];
/// The languages' own members that are a letter away from one of ours.
const BUILT_IN: &[&str] = &["match", "parse", "push", "some", "test"];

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

fn is_member(word: &str) -> bool {
    members().any(|member| member == word)
}

fn members() -> impl Iterator<Item = &'static str> {
    groups().flat_map(|group| {
        let entries = group.entries.iter().map(|entry| entry.name);
        entries.chain(group.path.split('.'))
    })
}

/// Whether one of the words of this name, as in `getHorse`, is a game system's.
fn is_of_a_game_system(name: &str) -> bool {
    let starts = name
        .char_indices()
        .filter(|&(at, c)| at == 0 || c.is_uppercase());
    let mut rests = starts.map(|(at, _)| name[at..].to_lowercase());
    rests.any(|rest| GAME_SYSTEMS.iter().any(|system| rest.starts_with(system)))
}

fn not_supported(name: &str) -> String {
    format!("{name} is not supported by Whipcord")
}

/// Suggests the API name that was probably meant on a line of source that failed with this message,
/// or says that Whipcord lacks what the line uses.
///
/// ```
/// use whipcord_scripting::advice;
///
/// let message = "TypeError: not a callable function";
/// assert_eq!(advice(message, "player.telport(to)").unwrap(), "did you mean teleport, in place of telport?");
/// assert_eq!(advice(message, "player.giveItem(id)").unwrap(), "giveItem is not supported by Whipcord");
/// ```
pub fn advice(message: &str, line: &str) -> Option<String> {
    if let Some((_, path)) = message.split_once("Whipcord doesn't provide ") {
        return Some(not_supported(path));
    }
    let after = |start: &str| words(message.split_once(start)?.1).next();
    if let Some(name) = after("ReferenceError: ").or(after("(global '")) {
        return about_global(name);
    }
    let is_about_a_member = SIGNS.iter().any(|sign| message.contains(sign));
    // Lua names the member that is missing. For JavaScript, it can be any on the line.
    let named = after("(field '").or(after("(method '"));
    is_about_a_member
        .then(|| about_members(line, named))
        .flatten()
}

fn about_global(name: &str) -> Option<String> {
    let globals = groups()
        .filter(|group| group.name.is_empty())
        .flat_map(|group| &group.entries);
    let known = groups()
        .map(|group| group.name)
        .chain(globals.map(|entry| entry.name));
    let Some(meant) = misspelt_word(name, known.chain(["kcds"])) else {
        let is_class = name.starts_with(char::is_uppercase);
        return (is_class && is_of_a_game_system(name)).then(|| not_supported(name));
    };
    let path = groups()
        .find(|group| group.name == meant && !group.path.is_empty())
        .map_or(meant, |group| group.path);
    (path != name).then(|| format!("did you mean {path}?"))
}

fn about_members(line: &str, named: Option<&str>) -> Option<String> {
    // Each is the name before a dot or a colon, the name after it, and the rest of the line.
    let uses = line.match_indices(['.', ':']).filter_map(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let word = words(after).next().filter(|word| after.starts_with(word))?;
        let owner = words(before).last().filter(|owner| before.ends_with(owner));
        Some((owner.unwrap_or_default(), word, &after[word.len()..]))
    });
    let unknown: Vec<_> = uses
        .filter(|(_, word, _)| !is_member(word) && !BUILT_IN.contains(word))
        .filter(|(_, word, _)| named.is_none_or(|named| named == *word))
        .collect();
    let misspellings = unknown
        .iter()
        .filter(|(_, word, _)| word.len() > 3 && !is_of_a_game_system(word))
        .filter_map(|&(owner, word, _)| {
            // After the name of one of our classes, only its own members are suggested.
            let mut own = groups()
                .filter(|group| group.name == owner && !owner.is_empty())
                .peekable();
            let meant = match own.peek() {
                Some(_) => misspelt_word(
                    word,
                    own.flat_map(|group| &group.entries).map(|entry| entry.name),
                ),
                None => misspelt_word(word, members()),
            };
            Some((word, meant?))
        });
    if let Some((word, meant)) =
        misspellings.min_by_key(|(word, meant)| strsim::damerau_levenshtein(word, meant))
    {
        return Some(format!("did you mean {meant}, in place of {word}?"));
    }
    // A script's own fields on a player are seldom functions, so a call of one is taken as the API's.
    let is_ours = |owner: &str| {
        groups()
            .any(|group| group.path.starts_with("kcds.") && group.name.eq_ignore_ascii_case(owner))
    };
    let lacking = unknown.iter().find(|&&(owner, word, rest)| {
        let is_called = rest.starts_with('(');
        (is_called && is_ours(owner))
            || (is_of_a_game_system(word) && (is_called || is_ours(owner) || is_member(owner)))
    });
    lacking.map(|(_, word, _)| not_supported(word))
}
