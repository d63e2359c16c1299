//! Serialises paths that aren't UTF-8, which serde refuses and which unzipping a Windows archive
//! can leave behind.

#[cfg(not(target_family = "wasm"))]
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// serde has no form of `OsString` for WebAssembly, so this is the one that it has on Unix.
#[cfg(target_family = "wasm")]
#[derive(Serialize, Deserialize)]
enum OsString {
    Unix(Vec<u8>),
}

#[cfg(target_family = "wasm")]
impl From<&Path> for OsString {
    fn from(path: &Path) -> Self {
        Self::Unix(path.as_os_str().as_encoded_bytes().into())
    }
}

#[cfg(target_family = "wasm")]
impl From<OsString> for PathBuf {
    fn from(OsString::Unix(bytes): OsString) -> Self {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }
}

pub(crate) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        path.to_string_lossy().serialize(serializer)
    } else {
        OsString::from(path).serialize(serializer)
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
    if deserializer.is_human_readable() {
        PathBuf::deserialize(deserializer)
    } else {
        OsString::deserialize(deserializer).map(PathBuf::from)
    }
}
