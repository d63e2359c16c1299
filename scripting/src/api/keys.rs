//! The names of the keys that client scripts can bind.

use whipcord_entities::text::{nearest_word, quote};

/// Every name that is neither one character nor numbered.
const NAMED: &[&str] = &[
    "space",
    "enter",
    "tab",
    "escape",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "pageup",
    "pagedown",
    "up",
    "down",
    "left",
    "right",
    "shift",
    "capslock",
    "numlock",
    "scrolllock",
    "pause",
    "printscreen",
    "contextmenu",
    "ctrl",
    "alt",
    "pad_a",
    "pad_b",
    "pad_x",
    "pad_y",
    "pad_lb",
    "pad_rb",
    "pad_lt",
    "pad_rt",
    "pad_back",
    "pad_start",
    "pad_ls",
    "pad_rs",
    "pad_up",
    "pad_down",
    "pad_left",
    "pad_right",
];

/// Each prefix with its first and last number.
const NUMBERED: &[(&str, u8, u8)] = &[("f", 1, 24), ("numpad", 0, 9), ("mouse", 1, 5)];

/// What other programs call some of the keys.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("return", "enter"),
    ("control", "ctrl"),
    ("pgup", "pageup"),
    ("pgdn", "pagedown"),
    ("comma", ","),
    ("period", "."),
    ("slash", "/"),
    ("minus", "-"),
];

fn long_names() -> Vec<String> {
    let numbered = NUMBERED.iter().flat_map(|&(prefix, first, last)| {
        (first..=last).map(move |number| format!("{prefix}{number}"))
    });
    let named = NAMED.iter().map(|&name| name.to_owned());
    named.chain(numbered).collect()
}

/// Says what to write in place of this name in lower case, unless it is a key's.
pub(super) fn why_unknown(name: &str) -> Option<String> {
    let names = long_names();
    let is_key = |name: &str| name.chars().count() == 1 || names.iter().any(|known| known == name);
    if is_key(name) {
        return None;
    }
    // A browser's codes are our names with a prefix, like `KeyE` and `ArrowUp`.
    let unprefixed = ["key", "digit", "arrow"]
        .into_iter()
        .find_map(|prefix| name.strip_prefix(prefix).filter(|rest| is_key(rest)));
    let other = OTHER_NAMES.iter().find(|(other, _)| *other == name);
    let meant = unprefixed
        .or(other.map(|(_, ours)| *ours))
        .or_else(|| nearest_word(name, names.iter().map(String::as_str)));
    let hint = match meant {
        Some(meant) => format!("did you mean {meant}?"),
        None => "use a character, or a name like 'f5', 'space' or 'up'".into(),
    };
    Some(format!("no key is named {} ({hint})", quote(name)))
}
