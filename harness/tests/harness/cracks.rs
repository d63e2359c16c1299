//! How soon a player sees and hears their own crack, in the ranch.

use std::path::Path;

use glam::DVec3;
use whipcord_harness::{Harness, LinkConditions};

const FRAME: f64 = 1.0 / 60.0;

/// What the player's client shows in one frame.
struct Shown {
    animation_time: Option<f64>,
    tip: DVec3,
    cracks: bool,
}

/// The 90 frames after a press of the whip's button, on the poor link.
fn frames_after_a_press(seed: u64) -> Vec<Shown> {
    let ranch = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/ranch");
    let mut harness = Harness::open(&ranch, seed).unwrap();
    let ada = harness.join("Ada", LinkConditions::POOR);
    harness.advance(3.0);
    harness.scene(ada);
    harness.client_mut(ada).press("mouse1");
    let next_frame = |_| {
        harness.advance(FRAME);
        let scene = harness.scene(ada);
        let own = &scene.players()[0];
        Shown {
            animation_time: own.animation.as_ref().map(|animation| animation.time),
            tip: *own.lash.last().unwrap(),
            cracks: scene.noises().iter().any(|noise| noise.name == "crack"),
        }
    };
    (0..90).map(next_frame).collect()
}

#[test]
fn the_swing_starts_in_the_next_frame_and_the_servers_answer_does_not_restart_it() {
    for seed in 1..=3 {
        let frames = frames_after_a_press(seed);
        // The swing lasts 1 s, and the answer takes at least 0.34 s.
        for (index, frame) in frames[..58].iter().enumerate() {
            let (time, passed) = (frame.animation_time.unwrap(), (index + 1) as f64 * FRAME);
            assert!(
                (time - passed).abs() <= 1.5 * FRAME,
                "{time} after {passed}"
            );
        }
        assert!(
            frames[70..]
                .iter()
                .all(|frame| frame.animation_time.is_none())
        );
    }
}

#[test]
fn the_crack_is_heard_once_within_a_frame_of_the_tips_peak_speed() {
    for seed in 1..=3 {
        let frames = frames_after_a_press(seed);
        let travel = |index: &usize| frames[*index].tip.distance(frames[index - 1].tip);
        let fastest = (1..frames.len()).max_by(|a, b| travel(a).total_cmp(&travel(b)));
        let heard = Vec::from_iter((0..frames.len()).filter(|&index| frames[index].cracks));
        assert!(
            matches!(heard[..], [index] if index.abs_diff(fastest.unwrap()) <= 1),
            "heard in {heard:?}, fastest in {fastest:?}"
        );
    }
}
