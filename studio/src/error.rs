//! The error type of the studio's operations.

use std::fmt::Display;
use std::path::Path;

use whipcord_resources::Problem;
use whipcord_scripting_values::ScriptError;

use crate::source::problem;

/// The reason why an operation failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options are wrong, whatever the files contain. The command exits with code 2.
    #[error("{0}")]
    Usage(String),
    /// The options are valid, but the work failed. The command exits with code 1.
    #[error("{0}")]
    Work(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn about(file: &Path, cause: impl Display) -> Self {
        problem(file, cause.to_string()).into()
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Work(problem.to_string())
    }
}

impl From<ScriptError> for Error {
    fn from(error: ScriptError) -> Self {
        Self::Usage(error.message)
    }
}

impl From<whipcord_studio_edits::Error> for Error {
    fn from(error: whipcord_studio_edits::Error) -> Self {
        match error {
            whipcord_studio_edits::Error::Usage(message) => Self::Usage(message),
            other => Self::Work(other.to_string()),
        }
    }
}
