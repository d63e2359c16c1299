//! A problem, as `check` and `test` report it.

use std::path::{Path, PathBuf};

use whipcord_resources::{LoadedResource, OpenError, Problem, Severity, read_text};
use whipcord_scripting_boundary::{Fault, Level};
use whipcord_server::ServeError;

use crate::HarnessError;

/// Something to fix, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Whether this is an error rather than a warning.
    pub is_error: bool,
    /// The file, or a folder if no one file is at fault.
    pub file: PathBuf,
    /// The line number, counted from 1.
    pub line: Option<u32>,
    /// The cause, often with the fix.
    pub message: String,
    /// The calls that led there, innermost first.
    pub callers: Vec<(PathBuf, Option<u32>)>,
}

impl Finding {
    /// An error about a file as a whole.
    pub fn error(file: &Path, message: impl ToString) -> Self {
        Self {
            is_error: true,
            file: file.to_owned(),
            line: None,
            message: message.to_string(),
            callers: Vec::new(),
        }
    }

    /// Reads the source line that the finding points to.
    pub fn source(&self) -> Option<String> {
        let index = (self.line? as usize).checked_sub(1)?;
        read_text(&self.file)
            .ok()?
            .lines()
            .nth(index)
            .map(String::from)
    }

    /// Suggests a fix: the message's own "did you mean", or advice based on the names in the source
    /// line.
    pub fn suggestion(&self) -> Option<String> {
        let own = self
            .message
            .find("did you mean")
            .and_then(|start| self.message[start..].split_inclusive('?').next());
        own.map(String::from).or_else(|| {
            whipcord_scripting::advice(&self.message, &self.source().unwrap_or_default())
        })
    }

    /// Converts a script's fault to a finding, resolving its trace to the resources' files.
    pub(crate) fn of_fault(mut fault: Fault, resources: &[LoadedResource]) -> Self {
        // A compiler's place ends with a column, for which a finding has no field.
        if let Some(first) = fault.trace.first_mut()
            && let [column, line, _] = first.clone().rsplitn(3, ':').collect::<Vec<_>>()[..]
            && column.parse::<u32>().and(line.parse::<u32>()).is_ok()
        {
            first.truncate(first.len() - column.len() - 1);
            fault.message.insert_str(0, &format!("column {column}: "));
        }
        let home = resources
            .iter()
            .find(|resource| resource.name == fault.resource)
            .map(|resource| resource.dir.clone());
        let home = home.unwrap_or_default();
        let locate = |place: &String| {
            let split = place
                .rsplit_once(':')
                .and_then(|(file, line)| Some((file, Some(line.parse().ok()?))));
            let (mut file, line) = split.unwrap_or((place, None));
            let mut dir = &home;
            // An error that passed through exports has each exporting resource's name in front of
            // its path.
            while let Some((other, rest)) = resources
                .iter()
                .filter(|_| !dir.join(file).exists())
                .find_map(|other| Some((other, file.strip_prefix(&other.name)?.strip_prefix('/')?)))
            {
                (dir, file) = (&other.dir, rest);
            }
            (dir.join(file), line)
        };
        let mut places = fault.trace.iter().map(locate);
        let (file, line) = places
            .next()
            .unwrap_or_else(|| (home.join("package.json"), None));
        let mut callers: Vec<_> = places
            .filter(|caller| *caller != (file.clone(), line))
            .collect();
        callers.dedup();
        Self {
            is_error: fault.level == Level::Error,
            file,
            line,
            message: fault.message,
            callers,
        }
    }

    /// Converts the error that kept the server at `path` from starting into findings.
    pub fn of_failure(error: HarnessError, path: &Path) -> Vec<Self> {
        match error {
            HarnessError::Folder(OpenError::Files(problems)) => {
                problems.iter().map(Self::from).collect()
            }
            HarnessError::Folder(OpenError::Folder(problem)) => vec![Self::from(&problem)],
            HarnessError::Server(ServeError::Skeleton { path, cause }) => {
                vec![Self::error(&path, cause)]
            }
            other => vec![Self::error(path, other)],
        }
    }
}

impl From<&Problem> for Finding {
    fn from(problem: &Problem) -> Self {
        Self {
            is_error: problem.severity == Severity::Error,
            line: problem.line,
            ..Self::error(&problem.file, &problem.message)
        }
    }
}
