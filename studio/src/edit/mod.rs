//! The edits: each takes an animation and gives another.

mod joints;
mod mirror;
mod patch;
mod timing;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use whipcord_motion::{Animation, Skeleton};

pub(crate) use self::joints::{CopyJoint, Offset, Remove, Scale, Smooth};
pub(crate) use self::mirror::Mirror;
pub(crate) use self::patch::Patch;
pub(crate) use self::timing::{BakeLoop, Retime, Shift, Trim};
use crate::desk::{Desk, Destination, Outcome, Subject};
use crate::error::Result;

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
struct Files {
    #[command(flatten)]
    #[serde(flatten)]
    subject: Subject,
    #[command(flatten)]
    #[serde(flatten)]
    destination: Destination,
}

impl Files {
    /// For an edit that keeps any lash in step with the body.
    fn edit(
        &self,
        desk: &Desk,
        change: impl FnOnce(&Animation) -> Result<Animation>,
    ) -> Result<Outcome> {
        self.destination
            .deliver(desk, change(&self.subject.read(desk)?)?, json!({}))
    }

    /// For an edit of the body alone.
    fn repose(
        &self,
        desk: &Desk,
        change: impl FnOnce(&mut Animation) -> Result<()>,
    ) -> Result<Outcome> {
        let mut animation = self.subject.read(desk)?;
        change(&mut animation)?;
        let warnings = Vec::from_iter(stale_lash(&animation));
        self.destination
            .deliver(desk, animation, json!({ "warnings": warnings }))
    }
}

fn stale_lash(animation: &Animation) -> Option<String> {
    let warning =
        "the lash's track was made before this edit; make it again if the hand moves differently";
    animation.lash_track.is_some().then(|| warning.into())
}

/// Leaves what `upperBody` plays, and gives the joints that went.
pub(crate) fn keep_upper_body(animation: &mut Animation, skeleton: &Skeleton) -> Vec<String> {
    let upper = skeleton.subtrees(["Spine"]);
    let is_upper = |joint: &str| {
        skeleton
            .find(joint)
            .is_some_and(|joint| upper.contains(joint))
    };
    let gone = animation
        .joints()
        .into_iter()
        .filter(|joint| !is_upper(joint))
        .map(String::from)
        .collect();
    for key in &mut animation.keys {
        key.pose.retain(|(joint, _)| is_upper(joint));
        key.lift = None;
    }
    gone
}
