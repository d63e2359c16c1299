//! The error type of the edits.

use whipcord_scripting_values::ScriptError;

/// The reason why an edit failed. The message is written for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is wrong, such as a number that is out of range.
    #[error("{0}")]
    Usage(String),
    /// The options are valid, but they can't be applied to this animation.
    #[error("{0}")]
    Work(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl From<ScriptError> for Error {
    fn from(error: ScriptError) -> Self {
        Self::Usage(error.message)
    }
}
