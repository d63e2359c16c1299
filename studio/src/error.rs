//! Why an operation gave no result.

use std::fmt::Display;
use std::path::Path;

use whipcord_protocol::ScriptError;
use whipcord_resources::Problem;

use crate::source::problem;

/// Why an operation gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options are wrong, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    /// The work failed.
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
