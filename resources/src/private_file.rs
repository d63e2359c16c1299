//! Small files that only their owner may read, such as the keys of servers and clients.
//!
//! Each is written to a temporary file and then renamed, so a crash never leaves half of one.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;
use whipcord_system::files;

use crate::text::read_text;

/// Why [`read_or_create_key`] gives no key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeyFileError {
    /// The file may exist, but can't be read.
    #[error(transparent)]
    Unreadable(io::Error),
    /// The file's first line is not the expected header.
    #[error("it is damaged, or from a newer Whipcord")]
    WrongHeader,
    /// There is no file, and it can't be created.
    #[error(transparent)]
    Unwritable(io::Error),
}

/// Returns the key in the file at `path`. If there is no such file, `new_key` is first stored
/// there.
///
/// A key file is a line with `header`, which names its format, followed by the key as text. A file
/// that exists is never replaced, even if it is damaged, because others may know its owner by that
/// key. Processes that start at the same time all get the same key.
///
/// ```
/// use whipcord_resources::private_file::read_or_create_key;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("example.key");
/// assert_eq!(read_or_create_key(&path, "example key, format 1", "first")?, "first");
/// assert_eq!(read_or_create_key(&path, "example key, format 1", "second")?, "first");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_or_create_key(
    path: &Path,
    header: &str,
    new_key: &str,
) -> Result<String, KeyFileError> {
    debug_assert!(!header.contains('\n'), "a header is one line");
    let header_line = format!("{header}\n");
    if !path.try_exists().map_err(KeyFileError::Unreadable)? {
        match create(path, format!("{header_line}{new_key}").as_bytes()) {
            // Another process created the file first, so its key is the one to use.
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => {}
            created => created.map_err(KeyFileError::Unwritable)?,
        }
    }
    let text = read_text(path)
        .map_err(|problem| KeyFileError::Unreadable(io::Error::other(problem.message)))?;
    let key = text
        .strip_prefix(&header_line)
        .ok_or(KeyFileError::WrongHeader)?;
    Ok(key.to_owned())
}

/// Writes `bytes` to `path`, in place of any file that is there. Missing folders are created.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("data/bans.json");
/// whipcord_resources::private_file::replace(&path, b"{}")?;
/// assert_eq!(std::fs::read(&path)?, b"{}");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    files::replace(write_beside(path, bytes)?, path)?;
    Ok(())
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_beside(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

/// Writes a temporary file in the folder of `path`. Only its owner can read such a file.
fn write_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, files::create_private)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
