use serde_json::json;
use whipcord_motion::{Animation, Skeleton};
use whipcord_studio_edits::{Error, Retime, Shift, Trim, bake_loop};

use crate::support::{apply, arm, arm_keys, patched, refusal};

fn with_sounds(animation: &Animation, times: &[f64]) -> Animation {
    let events: Vec<_> = times
        .iter()
        .map(|time| json!({ "time": time, "kind": "sound", "name": "crack" }))
        .collect();
    patched(animation, json!({ "events": events }))
}

fn event_times(animation: &Animation) -> Vec<f64> {
    animation.events.iter().map(|event| event.time).collect()
}

#[test]
fn trimming_adds_keys_at_the_cuts_and_drops_the_events_outside_them() {
    let animation = with_sounds(&arm(&[(0.0, 0.0), (2.0, 80.0), (4.0, 0.0)]), &[0.5, 2.5]);
    let part = apply(&Trim::new(1.0, 3.5), &animation).animation;
    assert_eq!(arm_keys(&part), [(0.0, 40.0), (1.0, 80.0), (2.5, 20.0)]);
    assert_eq!(event_times(&part), [1.5]);
}

#[test]
fn retiming_moves_keys_and_events_together() {
    let animation = with_sounds(&arm(&[(0.0, 0.0), (1.0, 80.0), (2.0, 0.0)]), &[1.5]);
    let slow = apply(&Retime::to_seconds(6.0), &animation).animation;
    assert_eq!(arm_keys(&slow), [(0.0, 0.0), (3.0, 80.0), (6.0, 0.0)]);
    assert_eq!(event_times(&slow), [4.5]);
}

#[test]
fn shifting_a_loop_brings_its_end_round_to_the_start() {
    let mut animation = with_sounds(&arm(&[(0.0, 0.0), (1.0, 80.0), (2.0, 0.0)]), &[1.75]);
    animation.looped = true;
    let shifted = apply(&Shift::new(0.5), &animation).animation;
    assert_eq!(
        arm_keys(&shifted),
        [(0.0, 40.0), (0.5, 0.0), (1.5, 80.0), (2.0, 40.0)]
    );
    assert_eq!(event_times(&shifted), [0.25]);
}

#[test]
fn a_held_pose_has_no_timing_to_edit() {
    let error = refusal(&Shift::new(1.0), &arm(&[(0.0, 30.0)]));
    assert_eq!(error, Error::Work("a held pose has no time to edit".into()));
}

#[test]
fn a_baked_loop_is_one_period_of_a_repeating_motion() {
    // The period is 2.5 s, so only one period is between 1.2 and 4 s long.
    let waves = arm(&[
        (0.0, 0.0),
        (1.0, 80.0),
        (2.5, 0.0),
        (3.5, 80.0),
        (5.0, 0.0),
        (5.5, 40.0),
    ]);
    let (edited, part) = bake_loop(&waves, &Skeleton::humanoid()).unwrap();
    assert!((edited.animation.length() - 2.5).abs() < 1e-3, "{part:?}");
    assert!(part.seam_degrees < 0.01 && edited.animation.looped);
}
