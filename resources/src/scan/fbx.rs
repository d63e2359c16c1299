//! Streams each FBX model as glTF too, so that no client has to read FBX.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::problem::Report;
use crate::{ClientFile, Problem};

/// Adds a converted copy of each FBX under `stream/`. The copy is kept in the user's cache folder until
/// the file changes.
pub(super) fn with_converted(mut files: Vec<ClientFile>, report: &mut Report) -> Vec<ClientFile> {
    for copy in Vec::from_iter(files.iter().filter_map(converted)) {
        files.extend(copy.map_err(|problem| report.add(problem)));
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    files
}

fn converted(file: &ClientFile) -> Option<Result<ClientFile, Problem>> {
    let path = file.path.to_lowercase();
    (path.starts_with("stream/") && path.ends_with(".fbx")).then(|| {
        let (source, size) =
            convert(&file.source).map_err(|cause| Problem::warning(&file.source, cause))?;
        Ok(ClientFile {
            path: format!("{}.glb", file.path),
            source,
            size,
        })
    })
}

fn convert(fbx: &Path) -> Result<(PathBuf, u64), String> {
    let unwritable = |cause: &dyn std::fmt::Display| {
        format!(
            "can't be converted to glTF in the cache folder: {cause}. Set XDG_CACHE_HOME to a folder that can be written"
        )
    };
    let hash = |text: String| blake3::hash(text.as_bytes()).to_hex()[..24].to_owned();
    let folders = directories::ProjectDirs::from("", "", "whipcord")
        .ok_or_else(|| unwritable(&"there is none"))?;
    let folder = folders
        .cache_dir()
        .join("fbx")
        .join(hash(format!("{:?}", std::path::absolute(fbx).ok())));
    let stamp = fbx
        .metadata()
        .and_then(|file| Ok((file.len(), file.modified()?)))
        .ok();
    let glb = folder.join(hash(format!("{stamp:?} {}", env!("CARGO_PKG_VERSION"))) + ".glb");
    if let Ok(file) = glb.metadata() {
        return Ok((glb, file.len()));
    }
    let bytes = whipcord_retarget::fbx::to_glb(fbx).map_err(|error| error.to_string())?;
    let write = || {
        fs::create_dir_all(&folder)?;
        for old in folder
            .read_dir()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|old| old.extension().is_some_and(|end| end == "glb") && *old != glb)
        {
            _ = fs::remove_file(old);
        }
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(&bytes)?;
        whipcord_system::files::replace(file, &glb)
    };
    write().map_err(|cause| unwritable(&cause))?;
    Ok((glb, bytes.len() as u64))
}
