//! Finds the JSON and the binary chunk of a `.glb` or a `.gltf`.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::path::Path;

use serde_json::error::Category;
use whipcord_entities::text::escape_controls;

use crate::error::{Error, Result, malformed};

pub(super) struct Container<R = BufReader<File>> {
    pub json: Take<R>,
    /// Where in the file a `.glb`'s own buffer is.
    pub binary: Option<Range<u64>>,
}

/// Opens only an ordinary file: opening a named pipe would wait for a writer.
pub(super) fn open_file(path: &Path) -> std::io::Result<(BufReader<File>, u64)> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a file"));
    }
    Ok((BufReader::new(File::open(path)?), metadata.len()))
}

impl Container {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, size) = open_file(path)?;
        Self::read(file, size)
    }
}

impl<R: Read + Seek> Container<R> {
    pub fn read(mut file: R, size: u64) -> Result<Self> {
        let mut head = Vec::new();
        file.by_ref().take(20).read_to_end(&mut head)?;
        if !head.starts_with(b"glTF") {
            let start = if head.starts_with("\u{feff}".as_bytes()) {
                3
            } else {
                0
            };
            return match head[start..].trim_ascii_start() {
                _ if size == 0 => Err(Error::NotGltf("it is empty".into())),
                [b'{', 0, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Error::NotGltf(
                    "it is saved as UTF-16; save it as UTF-8".into(),
                )),
                [] | [b'{', ..] => {
                    file.seek(SeekFrom::Start(start as u64))?;
                    Ok(Self {
                        json: file.take(size),
                        binary: None,
                    })
                }
                [b'P', b'K', ..] => Err(Error::NotGltf(
                    "it is a zip archive; unpack it first".into(),
                )),
                _ => Err(Error::NotGltf("it is neither a .glb nor JSON".into())),
            };
        }
        let short = |due: u64| Error::Truncated(format!("it has {size} bytes of at least {due}"));
        let &[_, version, due, json_bytes, kind] = head.as_chunks::<4>().0 else {
            return Err(short(20));
        };
        let [version, due, json_bytes] =
            [version, due, json_bytes].map(|word| u64::from(u32::from_le_bytes(word)));
        let json_end = 20 + json_bytes;
        if version != 2 {
            return Err(Error::NotGltf(format!("its version is {version}")));
        } else if due.max(json_end) > size {
            return Err(short(due.max(json_end)));
        } else if kind != *b"JSON" {
            return Err(malformed("its first chunk is not JSON"));
        }
        let mut chunk = [[0; 4]; 2];
        file.seek(SeekFrom::Start(json_end))?;
        let has_binary = file.read_exact(chunk.as_flattened_mut()).is_ok() && chunk[1] == *b"BIN\0";
        let binary = has_binary.then(|| {
            json_end + 8..size.min(json_end + 8 + u64::from(u32::from_le_bytes(chunk[0])))
        });
        file.seek(SeekFrom::Start(20))?;
        Ok(Self {
            json: file.take(json_bytes),
            binary,
        })
    }
}

pub(super) fn json_error(error: serde_json::Error) -> Error {
    let text: String = escape_controls(&error.to_string())
        .chars()
        .take(300)
        .collect();
    match error.classify() {
        Category::Io => Error::Unreadable(error.into()),
        Category::Eof => Error::Truncated(format!("its JSON stops at line {}", error.line())),
        _ if text.contains("missing field `asset`") => Error::NotGltf("it has no \"asset\"".into()),
        _ => malformed(text),
    }
}
