//! Private files, temporary ones, and replacing a file that others have open.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// Creates a file that only its owner may read, and on Windows the administrators too. It fails if the file exists.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    #[cfg(windows)]
    {
        // Nobody else can open it while it still has its folder's permissions.
        let unshared =
            std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0).open(path)?;
        crate::native::restrict_to_owner(path)?;
        drop(unshared);
        options = OpenOptions::new();
        options.write(true);
    }
    options.open(path)
}

/// Creates a temporary file for a child process to open. It is removed even if both still have it mapped.
pub fn shared_temporary(prefix: &str) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix);
    #[cfg(windows)]
    return builder.make(|path| {
        const DELETE_ON_CLOSE: u32 = 0x0400_0000;
        std::os::windows::fs::OpenOptionsExt::custom_flags(&mut OpenOptions::new(), DELETE_ON_CLOSE)
            .read(true)
            .write(true)
            .create_new(true)
            .open(path)
    });
    #[cfg(not(windows))]
    builder.tempfile()
}

/// Moves `draft` to `target` in one step. Whoever has the old file open goes on reading that.
///
/// On Windows `NamedTempFile::persist` fails if the old file is open, and `fs::rename` doesn't.
pub fn replace(draft: NamedTempFile, target: &Path) -> io::Result<File> {
    let (file, path) = draft.keep()?;
    fs::rename(&path, target).inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(file)
}
