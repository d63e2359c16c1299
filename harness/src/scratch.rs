//! Creates temporary server folders.

use std::path::Path;
use std::{fs, io};

use tempfile::TempDir;

/// Creates a temporary server folder from these files, each a path and its text. A folder directly
/// under `resources/` that has no `package.json` gets one with the folder's name.
pub fn scratch_server(files: &[(impl AsRef<Path>, impl AsRef<str>)]) -> io::Result<TempDir> {
    let root = tempfile::tempdir()?;
    fs::create_dir(root.path().join("resources"))?;
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap_or(root.path()))?;
        fs::write(path, text.as_ref())?;
    }
    for entry in fs::read_dir(root.path().join("resources"))? {
        let (manifest, name) =
            entry.map(|entry| (entry.path().join("package.json"), entry.file_name()))?;
        if !manifest.exists() {
            fs::write(
                manifest,
                format!("{{ \"name\": {:?} }}", name.to_string_lossy()),
            )?;
        }
    }
    Ok(root)
}
