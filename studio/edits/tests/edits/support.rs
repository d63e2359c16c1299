use glam::DVec3;
use serde_json::Value as Json;
use whipcord_motion::{Animation, Blend, Key, PhysicalProp, PropKind, Skeleton};
use whipcord_studio_edits::{Edit, Edited, Error, Patch, Playback};

/// Keys of `(time, degrees)` that raise the right arm, blended linearly and played once.
pub fn arm(keys: &[(f64, f64)]) -> Animation {
    let key = |&(time, x): &(f64, f64)| Key {
        time,
        pose: vec![("RightArm".into(), [x, 0.0, 0.0])],
        ..Key::default()
    };
    Animation {
        blend: Blend::Linear,
        looped: false,
        ..Animation::new(keys.iter().map(key).collect())
    }
}

/// The `(time, degrees)` of the right arm at each key.
pub fn arm_keys(animation: &Animation) -> Vec<(f64, f64)> {
    let pair = |key: &Key| (key.time, key.turn("RightArm").unwrap()[0]);
    animation.keys.iter().map(pair).collect()
}

/// The arm rises slowly, and strikes between 0.8 and 1 s.
pub fn strike() -> Animation {
    arm(&[(0.0, 0.0), (0.8, 160.0), (1.0, 60.0), (2.0, 60.0)])
}

pub fn whip() -> Option<PhysicalProp> {
    Some(PhysicalProp::new(PropKind::Whip))
}

#[track_caller]
pub fn apply(edit: &dyn Edit, animation: &Animation) -> Edited {
    edit.apply(animation, &Skeleton::humanoid()).unwrap()
}

#[track_caller]
pub fn refusal(edit: &dyn Edit, animation: &Animation) -> Error {
    edit.apply(animation, &Skeleton::humanoid()).unwrap_err()
}

#[track_caller]
pub fn patched(animation: &Animation, patch: Json) -> Animation {
    apply(&Patch::new(patch), animation).animation
}

pub fn position(animation: &Animation, joint: &str, time: f64) -> DVec3 {
    let skeleton = Skeleton::humanoid();
    let frame = Playback::new(animation, None, &skeleton).at(time);
    frame.joints[skeleton.find(joint).unwrap()].position
}
