//! Clips from the glTF files that resources stream.

use std::path::Path;

use whipcord_motion::Skeleton;
use whipcord_protocol::quote;
use whipcord_retarget::{Error, Model};

use crate::Found;

const MOST_CLIPS: usize = 1000;

/// Whether a resource's file is one that clips are taken from.
pub fn may_have_clips(path: &str) -> bool {
    let path = path.to_lowercase();
    path.starts_with("stream/") && (path.ends_with(".glb") || path.ends_with(".gltf"))
}

/// Every clip of a file whose buffers are `within` a folder. A plain mesh has none, and that is no problem.
pub(crate) fn read(path: &Path, within: &Path, skeleton: &Skeleton) -> Found {
    let retarget = || {
        let (names, mut clips, mut problems) =
            (whipcord_retarget::clip_names(path)?, Vec::new(), Vec::new());
        if !names.is_empty() {
            let model = Model::open(path, within)?;
            let retargeter = model.retargeter(skeleton, &Default::default())?;
            for name in names.iter().take(MOST_CLIPS) {
                match retargeter.clip(name) {
                    Ok(animation) => clips.push((name.clone(), animation)),
                    Err(error) => problems.push(format!("the clip {} {error}", quote(name))),
                }
            }
        }
        problems.extend(
            (names.len() > MOST_CLIPS)
                .then(|| format!("only its first {MOST_CLIPS} clips can be played")),
        );
        Ok(Found::Clips(clips, problems))
    };
    retarget().unwrap_or_else(|error| match error {
        Error::NoSkeleton => Found::Clips(Vec::new(), Vec::new()),
        error => Found::Failure(format!("no clip can be played from it, since it {error}")),
    })
}

/// The name that a clip is played by: its own, with `_` for what a name can't hold, cut to the longest that one can be.
pub fn clip_name(name: &str) -> String {
    let plain = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    Some(plain.take(48).collect())
        .filter(|name: &String| !name.is_empty())
        .unwrap_or_else(|| "_".into())
}
