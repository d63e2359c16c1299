//! What a call throws.

use std::fmt;

/// An error as scripts see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    /// `TypeError`, `RangeError`, `Error`, or the name of a class of the script's own.
    pub class: Box<str>,
    /// What went wrong, and what is allowed.
    pub message: String,
    /// Where it was thrown, innermost first, each as `file:line`.
    pub trace: Vec<String>,
}

impl ScriptError {
    /// An error of any class.
    pub fn new(class: &str, message: impl Into<String>) -> Self {
        Self {
            class: class.into(),
            message: message.into(),
            trace: Vec::new(),
        }
    }

    /// A plain `Error`.
    pub fn plain(message: impl Into<String>) -> Self {
        Self::new("Error", message)
    }

    /// The wrong kind of thing.
    pub fn type_error(message: impl Into<String>) -> Self {
        Self::new("TypeError", message)
    }

    /// The right kind of thing, but too much, too little or not finite.
    pub fn range_error(message: impl Into<String>) -> Self {
        Self::new("RangeError", message)
    }

    /// Names the call at the start of the message.
    #[must_use]
    pub fn in_call(mut self, call: &str) -> Self {
        self.message = format!("{call}: {}", self.message);
        self
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.class, self.message)
    }
}

impl std::error::Error for ScriptError {}

/// The known word that `given` is most likely a slip for.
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

/// ` (did you mean …?)` for a near miss, or nothing.
pub fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest_word(given, known).map_or_else(String::new, |word| format!(" (did you mean {word}?)"))
}
