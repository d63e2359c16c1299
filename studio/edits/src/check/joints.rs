//! Checks an animation's keys for problems.

use glam::{DQuat, DVec3};
use whipcord_motion::{Animation, Key, PhysicalProp, PropKind, Skeleton, turn_from_degrees};
use whipcord_scripting_values::suggestion;

use super::finding::{Finding, Measure};
use crate::numbers::{degrees_between, largest};
use crate::playback::Playback;

/// The fastest plausible rotation in degrees a second. It is faster than a thrower's wrist.
const FASTEST_TURN: f64 = 3600.0;
const SEAM_DEGREES: f64 = 10.0;
const SEAM_METRES: f64 = 0.05;
/// If the handle sweeps further than this between two keys, interpolation decides its path and not
/// the animator.
const WIDEST_SWEEP_DEGREES: f64 = 135.0;
/// Two keys with the same pose that are closer in time than this only reset large angles.
const REWIND_SECONDS: f64 = 1e-3;
/// The rotation between two keys is measured in this many steps.
const STEPS: u32 = 8;

pub(super) fn check(
    animation: &Animation,
    prop: Option<PhysicalProp>,
    skeleton: &Skeleton,
    problems: &mut Vec<Finding>,
) {
    let keys = &animation.keys;
    let (known, unknown): (Vec<&str>, _) = animation
        .joints()
        .into_iter()
        .partition(|joint| skeleton.find(joint).is_some());
    for joint in unknown {
        let hint = suggestion(
            joint,
            skeleton.joints().iter().map(|joint| joint.name.as_str()),
        );
        let message = format!("{joint} is an unknown joint, and is skipped{hint}");
        problems.push(Finding::new(Measure::UnknownJoint, None, message));
    }
    for joint in &known {
        problems.extend(long_way(keys, joint).or_else(|| fast_turn(keys, joint)));
    }
    if animation.looped {
        problems.extend(seam(&keys[0], &keys[keys.len() - 1], &known));
    }
    if let Some(whip) = prop.filter(|prop| prop.kind == PropKind::Whip) {
        problems.extend(sparse_keys(animation, whip, skeleton));
    }
}

fn angles(key: &Key, joint: &str) -> DVec3 {
    key.turn(joint).unwrap_or_default().into()
}

fn shortest(from: &Key, to: &Key, joint: &str) -> f64 {
    turn_from_degrees(angles(from, joint))
        .angle_between(turn_from_degrees(angles(to, joint)))
        .to_degrees()
}

/// How far the joint turns as its angles blend from one key to the next.
fn path_degrees(pair: &[Key], joint: &str) -> f64 {
    if pair[1].time - pair[0].time < REWIND_SECONDS && shortest(&pair[0], &pair[1], joint) < 1.0 {
        return 0.0;
    }
    let (from, to) = (angles(&pair[0], joint), angles(&pair[1], joint));
    let turns: Vec<DQuat> = (0..=STEPS)
        .map(|step| turn_from_degrees(from.lerp(to, f64::from(step) / f64::from(STEPS))))
        .collect();
    turns
        .windows(2)
        .map(|step| step[0].angle_between(step[1]).to_degrees())
        .sum()
}

fn long_way(keys: &[Key], joint: &str) -> Option<Finding> {
    let is_long = |pair: &&[Key]| {
        (angles(&pair[1], joint) - angles(&pair[0], joint))
            .abs()
            .max_element()
            > 180.0
            && path_degrees(pair, joint) > 180.5
    };
    let pair = keys.windows(2).find(is_long)?;
    let message = format!(
        "{joint} turns the long way round, {:.0}° where {:.0}° would do; add or take 360 from its angle, or put a key between if that is meant",
        path_degrees(pair, joint),
        shortest(&pair[0], &pair[1], joint),
    );
    Some(Finding::new(Measure::LongWay, Some(pair[0].time), message))
}

fn fast_turn(keys: &[Key], joint: &str) -> Option<Finding> {
    let (span, speed) = largest(
        keys.windows(2)
            .map(|pair| path_degrees(pair, joint) / (pair[1].time - pair[0].time)),
    )?;
    let message = format!(
        "{joint} turns very fast, at {speed:.0}° a second; move its keys apart, or smooth it"
    );
    (speed > FASTEST_TURN).then(|| Finding::new(Measure::FastTurn, Some(keys[span].time), message))
}

fn seam(first: &Key, last: &Key, joints: &[&str]) -> Option<Finding> {
    let rise = (first.lift.unwrap_or(0.0) - last.lift.unwrap_or(0.0)).abs();
    let what = match largest(joints.iter().map(|joint| shortest(first, last, joint))) {
        Some((joint, degrees)) if degrees > SEAM_DEGREES => {
            format!("{} ends {degrees:.0}°", joints[joint])
        }
        _ if rise > SEAM_METRES => format!("the lift ends {rise:.2} m"),
        _ => return None,
    };
    let message = format!(
        "the loop has a pose seam: {what} from where it starts; repeat the first key at the end, or set \"loop\": false"
    );
    Some(Finding::new(Measure::PoseSeam, Some(last.time), message))
}

fn sparse_keys(animation: &Animation, whip: PhysicalProp, skeleton: &Skeleton) -> Option<Finding> {
    let mut playback = Playback::new(animation, Some(whip), skeleton);
    let sweep = |pair: &[Key]| {
        let seconds = pair[1].time - pair[0].time;
        // Stop just before the next key, where the hand may change or the loop may wrap.
        let times = (0..=STEPS).map(|step| {
            pair[0].time + seconds * (f64::from(step) / f64::from(STEPS)).min(1.0 - 1e-6)
        });
        let alongs: Vec<DVec3> = times
            .filter_map(|time| Some(playback.posed(time).holding?.axes.x_axis))
            .collect();
        let degrees = alongs
            .windows(2)
            .map(|step| degrees_between(step[0], step[1]))
            .sum::<f64>();
        if seconds < REWIND_SECONDS {
            0.0
        } else {
            degrees
        }
    };
    let (span, degrees) = largest(animation.keys.windows(2).map(sweep))?;
    let message = format!(
        "two keys are too far apart for a whip: its handle sweeps {degrees:.0}° between them; add a key on the way"
    );
    (degrees > WIDEST_SWEEP_DEGREES).then(|| {
        Finding::new(
            Measure::SparseKeys,
            Some(animation.keys[span].time),
            message,
        )
    })
}
