//! The skeleton that a server's players have, and how they stand, walk and run.

use whipcord_entities::text::{escape_controls, quote, suggestion};
use whipcord_motion::{Animation, GaitSpec, Skeleton, SkeletonSpec};
use whipcord_resources::{LoadedResource, ServerFolder};
use whipcord_retarget::{Model, playable_name};
use whipcord_scripting_boundary::clips::{clip_name, may_have_clips};

use crate::ServeError;

/// The skeleton that `server.json` names, checked, with the clips of its `gait`. `None` is the
/// built-in one as it is.
pub fn read_skeleton(folder: &ServerFolder) -> Result<Option<SkeletonSpec>, ServeError> {
    let named = folder.skeleton.as_ref().map(|file| {
        let refuse = |cause: String| ServeError::Skeleton {
            path: file.path.clone(),
            cause,
        };
        let spec = serde_json::from_str(&file.text)
            .map_err(|error| refuse(escape_controls(&error.to_string()).into()))?;
        Skeleton::new(&spec)
            .map(|_| spec)
            .map_err(|error| refuse(error.to_string()))
    });
    let (named, gait) = (named.transpose()?, &folder.settings.gait);
    if *gait == Default::default() {
        return Ok(named);
    }
    let mut spec = named.unwrap_or_else(SkeletonSpec::humanoid);
    let checked = |spec: &SkeletonSpec| {
        Skeleton::new(spec).map_err(|error| ServeError::Gait(error.to_string()))
    };
    let (skeleton, resources) = (checked(&spec)?, folder.load().resources);
    let clip = |name: &Option<String>| {
        name.as_deref()
            .map(|name| find_clip(name, &resources, &skeleton))
            .transpose()
    };
    spec.gait = Some(GaitSpec {
        idle: clip(&gait.idle)?,
        walk: clip(&gait.walk)?,
        run: clip(&gait.run)?,
    });
    checked(&spec).map(|_| Some(spec))
}

/// If several resources have a clip of this name, the one that starts last wins, as it does for
/// scripts.
fn find_clip(
    name: &str,
    resources: &[LoadedResource],
    skeleton: &Skeleton,
) -> Result<Animation, ServeError> {
    let mut known = Vec::new();
    for resource in resources.iter().rev() {
        for file in resource
            .client_files
            .iter()
            .rev()
            .filter(|file| may_have_clips(&file.path))
        {
            let names = whipcord_retarget::clip_names(&file.source).unwrap_or_default();
            let is_alike =
                |own: &&String| playable_name(own) == playable_name(name) || clip_name(own) == name;
            let exact = names.iter().find(|own| *own == name);
            if let Some(own) = exact.or_else(|| names.iter().find(is_alike)) {
                let model = Model::open(&file.source, &resource.dir);
                let clip = model
                    .and_then(|model| model.retargeter(skeleton, &Default::default())?.clip(own));
                return clip.map_err(|error| {
                    ServeError::Gait(format!("{} {error}", file.source.display()))
                });
            }
            known.extend(names);
        }
    }
    let hint = escape_controls(&suggestion(name, known.iter().map(String::as_str))).into_owned();
    Err(ServeError::Gait(format!(
        "no glTF file in a resource's stream/ folder has a clip named {}{hint}",
        quote(name)
    )))
}
