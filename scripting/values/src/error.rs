//! The error that an API call throws.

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

    /// Creates a `TypeError`, for a value of the wrong type.
    pub fn type_error(message: impl Into<String>) -> Self {
        Self::new("TypeError", message)
    }

    /// Creates a `RangeError`, for a value that is too large, too small or not finite.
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
