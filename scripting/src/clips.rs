//! Clips from the glTF files that resources stream.

use std::collections::HashMap;
use std::path::Path;

use whipcord_entities::text::quote;
use whipcord_motion::Skeleton;
use whipcord_retarget::{Error, Model, playable_name};
use whipcord_scripting_boundary::Found;
pub use whipcord_scripting_boundary::clips::{clip_name, may_have_clips};

const MOST_CLIPS: usize = 1000;

/// Every clip of a file whose buffers are `within` a folder. A plain mesh has none, and that is no
/// problem.
pub(crate) fn read(path: &Path, within: &Path, skeleton: &Skeleton) -> Found {
    let retarget = || {
        let (names, mut clips, mut problems) =
            (whipcord_retarget::clip_names(path)?, Vec::new(), Vec::new());
        if !names.is_empty() {
            let model = Model::open(path, within)?;
            let retargeter = model.retargeter(skeleton, &Default::default())?;
            problems.extend_from_slice(retargeter.warnings());
            let mut listed = HashMap::new();
            for name in names.iter().take(MOST_CLIPS) {
                if let Some(hidden) = listed.insert(playable_name(name), name) {
                    problems.push(format!(
                        "the clips {0} and {1} are both listed as {2}; rename one, or play the first with the option clip: {0}",
                        quote(hidden),
                        quote(name),
                        playable_name(name)
                    ));
                }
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
        // Its clips play on its own rig.
        Error::NoSkeleton | Error::NotHumanoid { .. } => Found::Clips(Vec::new(), Vec::new()),
        error => Found::Failure(format!("no clip can be played from it, since it {error}")),
    })
}
