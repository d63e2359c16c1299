//! One call of `require`: looks at the resource's files, and words what goes wrong.

use super::{ModuleError, ModuleFiles};
use crate::json::{self, Dialect, MAX_CONFIG_MIB, Node};
use crate::listing::Kind;
use crate::problem::Problem;
use crate::text::read_text;
use crate::tree::{Found, PathError, Tree};
use crate::wording::quoted;

/// `Ok(None)` means that the search may go on elsewhere.
pub(super) type Lookup = Result<Option<Found>, ModuleError>;

/// Where the resource's files are.
pub(super) enum Place {
    Disk(Tree),
    Memory(ModuleFiles),
}

impl Place {
    /// Finds a path, without looking for a similar name if it is missing.
    pub fn find_quickly(&self, path: &str) -> Result<Found, PathError> {
        match self {
            Self::Disk(tree) => tree.find_quickly(path),
            Self::Memory(files) => files.find(path),
        }
    }

    pub fn read(&self, file: &Found) -> Result<String, Problem> {
        match self {
            Self::Disk(_) => read_text(&file.location),
            Self::Memory(files) => Ok(files
                .get(&file.path)
                .map(|file| file.source.clone())
                .unwrap_or_default()),
        }
    }
}

pub(super) struct Request<'a> {
    pub text: &'a str,
    place: &'a Place,
}

impl<'a> Request<'a> {
    pub fn new(place: &'a Place, text: &'a str) -> Self {
        Self { text, place }
    }

    fn find(&self, path: &str) -> Result<Found, PathError> {
        match self.place {
            Place::Disk(tree) => tree.find(path),
            Place::Memory(files) => files.find(path),
        }
    }

    pub fn read_json(&self, file: &Found) -> Result<Node, Problem> {
        match self.place {
            Place::Disk(_) => json::read(&file.location, Dialect::Strict, MAX_CONFIG_MIB),
            Place::Memory(files) => {
                let text = files.get(&file.path).map_or("", |file| &file.source);
                json::parse(text, Dialect::Strict).map_err(|error| error.in_file(&file.location))
            }
        }
    }

    pub fn probe(&self, path: &str, kind: Kind) -> Lookup {
        match self.place.find_quickly(path) {
            Ok(found) => Ok((found.kind == kind).then_some(found)),
            Err(PathError::Missing { .. }) => Ok(None),
            Err(PathError::Outside | PathError::LinkedOutside(_)) => Err(self.outside()),
            Err(PathError::ControlCharacter) => {
                Err(self.not_found("it has a control character in it; write / in paths"))
            }
            Err(error) => Err(self.not_found(format!("it {error}"))),
        }
    }

    pub fn first_file(&self, paths: impl IntoIterator<Item = String>) -> Lookup {
        paths
            .into_iter()
            .find_map(|path| self.probe(&path, Kind::File).transpose())
            .transpose()
    }

    pub fn outside(&self) -> ModuleError {
        ModuleError::Outside {
            request: self.text.to_owned(),
        }
    }

    pub fn not_found(&self, advice: impl Into<String>) -> ModuleError {
        ModuleError::NotFound {
            request: self.text.to_owned(),
            advice: advice.into(),
        }
    }

    /// The error for a search that expected `path`, with a file of a similar name if there is one.
    pub fn no_file(&self, path: &str) -> ModuleError {
        let suggestion = match self.find(path) {
            Err(PathError::Missing { near: Some(near) }) => {
                format!("; did you mean {}?", quoted(&near))
            }
            _ if matches!(self.place, Place::Memory(_)) => {
                "; a client has only what \"files\" lists, and in edition 2 what its scripts name by a literal path".into()
            }
            _ => String::new(),
        };
        let tidy =
            crate::tree::components(path).map_or_else(|_| path.to_owned(), |parts| parts.join("/"));
        self.not_found(format!(
            "the resource has no file {}{suggestion}",
            quoted(&tidy)
        ))
    }
}
