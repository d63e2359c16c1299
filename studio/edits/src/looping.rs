//! Bakes a seamless loop out of a longer animation.

use whipcord_motion::{Animation, Key, Skeleton, TimedEvent};
use whipcord_retarget::{Limits, SampledMotion, Stretch};

use crate::edit::Edited;
use crate::error::{Error, Result};
use crate::numbers::rounded;

/// Keeps the 1.2 to 4 s of a valid animation that loop best, and makes them seamless. It also
/// returns where that part came from.
///
/// The loop keeps the joint rotations, the lift and the events. It loses the lash, the prop keys
/// and the mesh keys.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let (looped, part) = whipcord_studio_edits::bake_loop(&raise, &Skeleton::humanoid())?;
/// assert!(looped.animation.looped);
/// assert!((looped.animation.length() - (part.to - part.from)).abs() < 1e-3);
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
pub fn bake_loop(old: &Animation, skeleton: &Skeleton) -> Result<(Edited, Stretch)> {
    let failed = |cause| {
        Error::Work(format!("the animation {cause}").replacen(
            "can't be imported",
            "can't be looped",
            1,
        ))
    };
    let (motion, stretch) = SampledMotion::of(old, 60.0)
        .looped(skeleton)
        .map_err(failed)?;
    let (mut new, _) = motion
        .keyed(skeleton, Limits::STUDIO, true)
        .map_err(failed)?;
    for event in &old.events {
        if (stretch.from..stretch.to).contains(&event.time) {
            let time = rounded(event.time - stretch.from, 6);
            new.events.push(TimedEvent {
                time,
                ..event.clone()
            });
        }
    }
    let has_more = |key: &Key| !key.prop.is_empty() || !key.lash.is_empty() || key.mesh.is_some();
    let mut warnings = Vec::new();
    if old.lash_track.is_some() || old.keys.iter().any(has_more) {
        let lost = "its lash, prop keys and mesh keys are left out; add them to the loop afresh";
        warnings.push(lost.into());
    }
    Ok((Edited::new(new, warnings)?, stretch))
}
