//! Converts an `.fbx` to glTF: by itself or, if `WHIPCORD_BLENDER` names it, with Blender.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::error::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(300);
/// The paths come as arguments, so that no name is ever read as code.
const SCRIPT: &str = "
import bpy, sys
source, target = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.fbx(filepath=source, use_image_search=False, anim_offset=0)
bpy.ops.export_scene.gltf(filepath=target, export_format='GLB', export_materials='NONE')
";

/// A converted file, which is deleted when this is dropped.
pub(crate) struct Converted {
    pub glb: PathBuf,
    _scratch: TempDir,
}

/// Converts the file in a temporary folder under `within`, or else under the system's temporary
/// folder.
pub(crate) fn to_glb(fbx: &Path, within: Option<&Path>) -> Result<Converted> {
    let failed = |cause: std::io::Error| Error::about(fbx, format!("can't be converted: {cause}"));
    let source = fbx
        .metadata()
        .and_then(|_| std::path::absolute(fbx))
        .map_err(failed)?;
    let scratch = within
        .map_or_else(tempfile::tempdir, tempfile::tempdir_in)
        .map_err(failed)?;
    let (glb, log) = (
        scratch.path().join("model.glb"),
        scratch.path().join("blender.log"),
    );
    let Some(program) = std::env::var_os("WHIPCORD_BLENDER") else {
        let bytes = whipcord_retarget::fbx::to_glb(fbx)
            .map_err(|cause| Error::about(fbx, cause.to_string()))?;
        std::fs::write(&glb, bytes).map_err(failed)?;
        return Ok(Converted {
            glb,
            _scratch: scratch,
        });
    };
    let mut blender = Command::new(program);
    blender.args([
        "--background",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python-expr",
        SCRIPT,
        "--",
    ]);
    blender.arg(source).arg(&glb).stdin(Stdio::null());
    let said = std::fs::File::create(&log).map_err(failed)?;
    let mut child = blender.stdout(said.try_clone().map_err(failed)?).stderr(said).spawn().map_err(|cause| {
        let advice = "is an FBX file, which needs Blender while WHIPCORD_BLENDER is set, and that program was not found. \
                      Unset it to have Whipcord read the file itself";
        if cause.kind() == ErrorKind::NotFound { Error::about(fbx, advice) } else { failed(cause) }
    })?;
    let started = Instant::now();
    while child.try_wait().map_err(failed)?.is_none() {
        if started.elapsed() > TIMEOUT {
            _ = child.kill().and_then(|()| child.wait());
            return Err(Error::about(
                fbx,
                format!("Blender took over {} s to convert it", TIMEOUT.as_secs()),
            ));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    if !glb.is_file() {
        let log = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
        let said = log
            .lines()
            .rev()
            .filter_map(|line| Some(line.rsplit_once("Error: ")?.1))
            .find(|cause| !cause.starts_with("script failed"));
        return Err(Error::about(
            fbx,
            format!(
                "Blender could not convert it: {}",
                said.unwrap_or("it gave no reason")
            ),
        ));
    }
    Ok(Converted {
        glb,
        _scratch: scratch,
    })
}
