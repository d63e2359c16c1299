//! What is wrong with a file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::wording::printable;

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    /// Probably a mistake, but loading went on.
    Warning,
    /// The file or resource was not loaded.
    Error,
}

/// Something that the owner of a server or a resource should fix. Displays as
/// `file:line:column: message`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Whether anything was left out because of it.
    pub severity: Severity,
    /// The resource concerned: its name, or its folder's when the manifest gives none.
    pub resource: Option<String>,
    /// The file or folder at fault.
    #[serde(with = "crate::serde_path")]
    pub file: PathBuf,
    /// The line, counted from 1.
    pub line: Option<u32>,
    /// The character within the line, counted from 1.
    pub column: Option<u32>,
    /// The cause and, where it is known, the fix. Free of control characters.
    pub message: String,
}

impl Problem {
    pub(crate) fn error(file: &Path, message: impl AsRef<str>) -> Self {
        let message = printable(message.as_ref());
        Self {
            severity: Severity::Error,
            resource: None,
            file: file.to_owned(),
            line: None,
            column: None,
            message,
        }
    }

    pub(crate) fn warning(file: &Path, message: impl AsRef<str>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(file, message)
        }
    }

    pub(crate) fn unreadable(file: &Path, cause: &std::io::Error) -> Self {
        Self::error(file, format!("can't be read: {cause}"))
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self {
            line: Some(position.line),
            column: Some(position.column),
            ..self
        }
    }

    pub(crate) fn of_resource(self, name: &str) -> Self {
        Self {
            resource: Some(printable(name)),
            ..self
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.file.to_string_lossy()))?;
        for number in [self.line, self.column]
            .into_iter()
            .map_while(|number| number)
        {
            write!(f, ":{number}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Problem {}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// Returns the position just after `text`, if `text` starts at this position.
    pub fn after(self, text: &str) -> Self {
        text.chars()
            .fold(self, |Self { line, column }, character| match character {
                '\n' => Self {
                    line: line + 1,
                    column: 1,
                },
                _ => Self {
                    line,
                    column: column + 1,
                },
            })
    }

    pub fn error(self, message: impl Into<String>) -> TextError {
        TextError {
            at: self,
            message: message.into(),
        }
    }
}

/// A mistake at a place in a text, found by code that doesn't know which file the text is from.
#[derive(Debug)]
pub(crate) struct TextError {
    pub at: Position,
    pub message: String,
}

impl TextError {
    pub fn in_file(self, file: &Path) -> Problem {
        Problem::error(file, self.message).at(self.at)
    }
}

/// Collects the problems of one file or resource, so that its owner can fix them all in one go.
pub(crate) struct Report {
    file: PathBuf,
    problems: Vec<Problem>,
}

impl Report {
    /// Positions given to this report are in `file`.
    pub fn new(file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            problems: Vec::new(),
        }
    }

    pub fn add(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    pub fn error(&mut self, at: Position, message: impl AsRef<str>) {
        self.add(Problem::error(&self.file, message).at(at));
    }

    pub fn warn(&mut self, at: Position, message: impl AsRef<str>) {
        self.add(Problem::warning(&self.file, message).at(at));
    }

    /// Returns the value, or records the error and returns `None`.
    pub fn check<T>(&mut self, result: Result<T, TextError>) -> Option<T> {
        result
            .map_err(|error| self.error(error.at, error.message))
            .ok()
    }

    pub fn has_errors(&self) -> bool {
        self.problems
            .iter()
            .any(|problem| problem.severity == Severity::Error)
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems
    }
}
