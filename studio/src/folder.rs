//! Confines the studio to a folder, and writes files so that a failure loses nothing.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};

/// Where the studio may read and write. The default allows any path.
#[derive(Clone, Debug, Default)]
pub(crate) struct Folder {
    confinement: Option<Confinement>,
}

#[derive(Clone, Debug)]
struct Confinement {
    /// The canonical path, which has no symbolic links in it.
    real: PathBuf,
    /// The absolute path as the user spelled it.
    given: PathBuf,
}

impl Folder {
    pub fn confined(path: &Path) -> Result<Self> {
        let missing = |cause: io::Error| Error::about(path, format!("can't be opened: {cause}"));
        let (real, given) = (
            dunce::canonicalize(path).map_err(missing)?,
            std::path::absolute(path).map_err(missing)?,
        );
        if !real.is_dir() {
            return Err(Error::about(path, "is not a folder"));
        }
        Ok(Self {
            confinement: Some(Confinement { real, given }),
        })
    }

    pub fn root(&self) -> Option<&Path> {
        self.confinement
            .as_ref()
            .map(|confinement| confinement.real.as_path())
    }

    /// Returns the path to open for a path that a user gave. The file need not exist.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let Some(Confinement { real, given }) = &self.confinement else {
            return Ok(path.into());
        };
        let outside = || {
            Error::about(
                path,
                format!("is outside {}, the only folder in use", real.display()),
            )
        };
        let mut resolved = real.clone();
        // Resolve one component at a time, so that no error message reveals what exists outside the
        // folder.
        for part in path
            .strip_prefix(real)
            .or_else(|_| path.strip_prefix(given))
            .unwrap_or(path)
            .components()
        {
            match part {
                Component::Prefix(_) | Component::RootDir => return Err(outside()),
                Component::CurDir => {}
                Component::ParentDir if resolved == *real => return Err(outside()),
                Component::ParentDir => _ = resolved.pop(),
                Component::Normal(name) => resolved.push(name),
            }
            if resolved.is_symlink() {
                resolved = dunce::canonicalize(&resolved).map_err(|_| outside())?;
            }
            if !resolved.starts_with(real) {
                return Err(outside());
            }
        }
        Ok(resolved)
    }

    /// Returns the path from the folder, with forward slashes, for any path that leads to a file in it.
    pub fn name_of(&self, path: &Path) -> Result<String> {
        let resolved = self.resolve(path)?;
        without_dots(
            resolved
                .strip_prefix(self.root().unwrap_or("".as_ref()))
                .unwrap_or(&resolved),
        )
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        fs::remove_file(self.resolve(path)?)
            .map_err(|cause| Error::about(path, format!("can't be removed: {cause}")))
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(path, |file| file.write_all(bytes))
    }

    /// Writes a file, creating its folders. An existing file is replaced only once the new one is
    /// complete.
    pub fn write_with(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
    ) -> Result<()> {
        let resolved = self.resolve(path)?;
        let target = resolved.canonicalize().unwrap_or(resolved);
        let write = || match target.metadata() {
            Ok(old) if old.is_file() && old.permissions().readonly() => {
                Err(io::Error::other("it is read-only"))
            }
            Ok(old) if old.is_file() => replace(&target, Some(old.permissions()), fill),
            Ok(old) if old.is_dir() || self.confinement.is_some() => {
                Err(io::Error::other("it is not a file"))
            }
            // A device or a pipe is written to, and not replaced.
            Ok(_) => fill(&mut fs::File::create(&target)?),
            Err(_) => replace(&target, None, fill),
        };
        write().map_err(|cause| Error::about(path, format!("can't be written: {cause}")))
    }
}

fn replace(
    target: &Path,
    permissions: Option<fs::Permissions>,
    fill: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = target
        .parent()
        .filter(|parent| *parent != "")
        .unwrap_or(".".as_ref());
    fs::create_dir_all(folder)?;
    // Create it as an ordinary file, because a temporary file would be readable only by its owner.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    fill(draft.as_file_mut())?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    // Otherwise a power cut could leave an empty file under the new name.
    draft.as_file().sync_all()?;
    whipcord_system::files::replace(draft, target)?;
    Ok(())
}

/// Writes a relative path with forward slashes, and without `.` and `..`.
pub(crate) fn without_dots(path: &Path) -> Result<String> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::Normal(name) => parts.push(name.to_string_lossy()),
            Component::ParentDir if parts.pop().is_some() => {}
            _ => return Err(Error::about(path, "is outside the project's folder")),
        }
    }
    Ok(parts.join("/"))
}

/// Returns a path's extension in lower case, or an empty string if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}
