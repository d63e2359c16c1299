//! Serialises paths that aren't UTF-8, which serde refuses and which unzipping a Windows archive
//! can leave behind.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        path.to_string_lossy().serialize(serializer)
    } else {
        path.as_os_str().serialize(serializer)
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
    if deserializer.is_human_readable() {
        PathBuf::deserialize(deserializer)
    } else {
        OsString::deserialize(deserializer).map(PathBuf::from)
    }
}
