//! The keys of the servers that this client has met. Each is trusted on first use, and must stay
//! the same.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::ConnectError;

const HEADER: &str = "whipcord known server, format 1";

/// One server's file in `known_servers`.
#[derive(Debug)]
pub(crate) struct Pin {
    server: String,
    path: PathBuf,
}

impl Pin {
    /// `server` is the address as the user gave it, with its port.
    pub(crate) fn new(home: &Path, server: &str) -> Self {
        let name: String = server
            .to_lowercase()
            .chars()
            .map(|c| {
                if c.is_ascii_alphanumeric() || ".-".contains(c) {
                    c
                } else {
                    '_'
                }
            })
            .collect();
        Self {
            server: server.to_owned(),
            path: home.join("known_servers").join(name),
        }
    }

    fn failed(&self, source: io::Error) -> ConnectError {
        ConnectError::Pin {
            path: self.path.clone(),
            source,
        }
    }

    /// The fingerprint that the server had before, if it has been met.
    pub(crate) fn read(&self) -> Result<Option<String>, ConnectError> {
        let text = match std::fs::read_to_string(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| self.failed(error))?,
        };
        match text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim)
            .collect::<Vec<_>>()[..]
        {
            [HEADER, key, ..] if key.len() == 64 => Ok(Some(key.to_lowercase())),
            _ => Err(self.failed(io::Error::other(
                "it is damaged, or from a newer Whipcord; delete it to trust the server afresh",
            ))),
        }
    }

    pub(crate) fn write(&self, fingerprint: &str) -> Result<(), ConnectError> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let written = std::fs::create_dir_all(folder).and_then(|()| {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{HEADER}\n{fingerprint}")?;
            whipcord_system::files::replace(file, &self.path).map(drop)
        });
        written.map_err(|error| self.failed(error))
    }

    pub(crate) fn changed(&self, expected: String, found: String) -> ConnectError {
        ConnectError::KeyChanged {
            server: self.server.clone(),
            expected,
            found,
            path: self.path.clone(),
        }
    }
}
