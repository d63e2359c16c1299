//! Writing a small file so that a crash leaves the old one or the new, never half of either.

use std::io::{self, Write};
use std::path::Path;

/// Only its owner can read the file. Without `replace`, one that exists is an error.
pub(crate) fn write_privately(path: &Path, bytes: &[u8], replace: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    if replace {
        file.persist(path)
    } else {
        file.persist_noclobber(path)
    }?;
    Ok(())
}
