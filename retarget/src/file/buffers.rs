//! Reads ranges of a model's buffers: its own chunk, embedded data, or files within a folder.

use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use data_url::DataUrl;
use percent_encoding::percent_decode_str;
use whipcord_entities::text::quote;

use super::container::open_file;
use super::document::Buffer;
use crate::error::{Error, Result, malformed};

enum Source {
    Own,
    Embedded {
        uri: String,
        bytes: OnceLock<Option<Vec<u8>>>,
    },
    Beside(String),
    InMemory(Vec<u8>),
}

/// Reads the whole file at a path within the model's resource.
pub(super) type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>>;

pub(super) struct Buffers {
    sources: Vec<Source>,
    model: PathBuf,
    own: Option<Range<u64>>,
    within: PathBuf,
}

/// The buffer file that was read last. It stays open because a clip's accessors are mostly
/// consecutive in it.
pub(super) struct OpenBuffer {
    index: usize,
    file: BufReader<File>,
    range: Range<u64>,
    position: u64,
}

impl Buffers {
    pub fn new(buffers: Vec<Buffer>, model: &Path, own: Option<Range<u64>>, within: &Path) -> Self {
        let source = |buffer: Buffer| match buffer.uri {
            None => Source::Own,
            Some(uri) if is_embedded(&uri) => Source::Embedded {
                uri,
                bytes: OnceLock::new(),
            },
            Some(uri) => Source::Beside(file_name(&uri)),
        };
        Self {
            sources: buffers.into_iter().map(source).collect(),
            model: model.into(),
            own,
            within: within.into(),
        }
    }

    /// Buffers that need no disk. `file` is the model's content. Every separate file is asked for,
    /// even after one has failed.
    pub fn in_memory(
        buffers: Vec<Buffer>,
        model: &str,
        mut file: Vec<u8>,
        own: Option<Range<u64>>,
        read: ReadFile,
    ) -> Result<Self> {
        let mut own = own.map(|range| {
            file.truncate(range.end as usize);
            file.drain(..range.start as usize);
            file
        });
        let mut buffers = Self::new(buffers, Path::new(model), None, Path::new(""));
        let mut outcome = Ok(());
        for source in &mut buffers.sources {
            let bytes = match source {
                Source::Own => Ok(own.take().unwrap_or_default()),
                Source::Beside(name) => beside(model, name).and_then(|path| {
                    read(&path).map_err(|error| match error {
                        Error::Unreadable(_) => Error::MissingBuffer(quote(name)),
                        error => error,
                    })
                }),
                _ => continue,
            };
            match bytes {
                Ok(bytes) => *source = Source::InMemory(bytes),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome.map(|()| buffers)
    }

    /// The names of the buffers' and the images' own files, and where each is.
    pub fn files(&self, images: &[Buffer]) -> Result<Vec<(String, PathBuf)>> {
        let file = |source: &Source| {
            if let Source::Beside(name) = source {
                Some(name.clone())
            } else {
                None
            }
        };
        let images = images
            .iter()
            .filter_map(|image| image.uri.as_deref())
            .filter(|uri| !is_embedded(uri));
        let names = self
            .sources
            .iter()
            .filter_map(file)
            .chain(images.map(file_name));
        names
            .map(|name| self.locate(&name).map(|path| (name, path)))
            .collect()
    }

    /// Nothing is allocated until the bytes are known to be there.
    pub fn read(
        &self,
        index: usize,
        range: Range<u64>,
        last: &mut Option<OpenBuffer>,
    ) -> Result<Vec<u8>> {
        let source = self
            .sources
            .get(index)
            .ok_or_else(|| malformed(format!("there is no buffer {index}")))?;
        let short = |size: u64| {
            let name = if let Source::Beside(name) = source {
                quote(name)
            } else {
                format!("buffer {index}")
            };
            Error::Truncated(format!("{name} has {size} bytes of at least {}", range.end))
        };
        let in_memory = match source {
            Source::Embedded { uri, bytes } => {
                let decode = || Some(DataUrl::process(uri).ok()?.decode_to_vec().ok()?.0);
                let bytes = bytes.get_or_init(decode).as_ref();
                Some(bytes.ok_or_else(|| malformed(format!("buffer {index} is not base64")))?)
            }
            Source::InMemory(bytes) => Some(bytes),
            _ => None,
        };
        if let Some(bytes) = in_memory {
            if range.end > bytes.len() as u64 {
                return Err(short(bytes.len() as u64));
            }
            return Ok(bytes[range.start as usize..range.end as usize].to_vec());
        }
        let open = match last {
            Some(open) if open.index == index => open,
            _ => last.insert(self.open(index, source)?),
        };
        if range.end > open.range.end - open.range.start {
            return Err(short(open.range.end - open.range.start));
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        open.file
            .seek_relative((open.range.start + range.start) as i64 - open.position as i64)?;
        open.file.read_exact(&mut bytes)?;
        open.position = open.range.start + range.end;
        Ok(bytes)
    }

    fn open(&self, index: usize, source: &Source) -> Result<OpenBuffer> {
        let (file, range) = if let Source::Beside(name) = source {
            let (file, size) =
                open_file(&self.locate(name)?).map_err(|_| Error::MissingBuffer(quote(name)))?;
            (file, 0..size)
        } else {
            let range = self
                .own
                .clone()
                .ok_or_else(|| malformed(format!("buffer {index} has no data")))?;
            (open_file(&self.model)?.0, range)
        };
        Ok(OpenBuffer {
            index,
            file,
            range,
            position: 0,
        })
    }

    fn locate(&self, name: &str) -> Result<PathBuf> {
        let foreign = || Error::ForeignBuffer(quote(name));
        let real =
            |folder: &Path| if folder == "" { Path::new(".") } else { folder }.canonicalize();
        let (mut path, within) = (
            real(self.model.parent().unwrap_or(&self.model))?,
            real(&self.within)?,
        );
        if name.starts_with('/') || name.contains(':') {
            return Err(foreign());
        }
        // Resolve one component at a time, so that no error message reveals what exists outside the
        // folder.
        for part in name.split('/').filter(|part| !matches!(*part, "" | ".")) {
            // Asset packs are often made on systems that ignore letter case.
            let in_any_case = || {
                let mut entries = path.read_dir().ok()?.flatten();
                entries
                    .find(|entry| entry.file_name().eq_ignore_ascii_case(part))?
                    .path()
                    .canonicalize()
                    .ok()
            };
            let next = path.join(part).canonicalize().ok().or_else(in_any_case);
            path = next.ok_or_else(|| Error::MissingBuffer(quote(name)))?;
            if !path.starts_with(&within) {
                return Err(foreign());
            }
        }
        Ok(path)
    }
}

/// The path within a resource of the file that a model there refers to by `name`.
fn beside(model: &str, name: &str) -> Result<String> {
    let foreign = || Error::ForeignBuffer(quote(name));
    if name.starts_with('/') || name.contains(':') {
        return Err(foreign());
    }
    let mut parts: Vec<&str> = model.split('/').collect();
    parts.pop();
    for part in name.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(foreign)?,
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

fn is_embedded(uri: &str) -> bool {
    uri.get(..5)
        .is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

fn file_name(uri: &str) -> String {
    percent_decode_str(uri)
        .decode_utf8_lossy()
        .replace('\\', "/")
}
