//! A body's own motion, and animations over it.

use whipcord_motion::{Animation, Key, RUN_SPEED, WALK_SPEED, cadence};

use crate::scene::*;

fn moving(speed: f64, stride: f64) -> Scene {
    let mut scene = Scene::new();
    (scene.stance.speed, scene.stance.stride) = (speed, stride);
    scene
}

fn strides() -> impl Iterator<Item = f64> {
    (0..=100).map(|step| f64::from(step) / 100.0)
}

/// The farthest that any joint is from itself between two `(speed, stride)`.
fn largest_move(scene: &mut Scene, stances: [(f64, f64); 2]) -> f64 {
    let [from, to] = stances.map(|stance| {
        (scene.stance.speed, scene.stance.stride) = stance;
        scene.body(0.0).joints
    });
    from.iter()
        .zip(&to)
        .map(|(from, to)| from.position.distance(to.position))
        .fold(0.0, f64::max)
}

#[test]
fn idle_is_the_rest_pose_at_any_time_and_stride() {
    let mut scene = moving(0.0, 0.37);
    let body = scene.body(12.3);
    for (posed, joint) in body.joints.iter().zip(scene.poser.skeleton().joints()) {
        assert_at(posed.position, joint.rest.position);
    }
    assert_at(scene.place("RightHandSlot", 12.3), [0.25, 0.0, 0.83]);
    assert_eq!(cadence(0.0), 0.0);
}

#[test]
fn nothing_jumps_as_the_speed_rises() {
    let mut scene = Scene::new();
    for step in 0..300 {
        let (slower, faster) = (f64::from(step) * 0.02, f64::from(step + 1) * 0.02);
        for stride in [0.0, 0.3, 0.6, 0.8] {
            assert!(
                largest_move(&mut scene, [(slower, stride), (faster, stride)]) < 0.015,
                "at {slower} m/s"
            );
        }
        assert!(
            (0.0..0.15).contains(&(cadence(faster) - cadence(slower))),
            "at {slower} m/s"
        );
    }
}

#[test]
fn nothing_jumps_through_a_stride_or_into_the_next() {
    let mut scene = Scene::new();
    for speed in [0.5, WALK_SPEED, 3.0, RUN_SPEED] {
        for stride in strides() {
            assert!(
                largest_move(
                    &mut scene,
                    [(speed, stride), (speed, (stride + 0.01) % 1.0)]
                ) < 0.08
            );
        }
    }
}

#[test]
fn a_foot_is_always_near_the_floor_and_never_far_under_it() {
    // A run has both feet in the air for a moment.
    for (speed, highest) in [
        (0.7, 0.05),
        (WALK_SPEED, 0.05),
        (3.0, 0.15),
        (RUN_SPEED, 0.25),
        (300.0, 0.25),
    ] {
        let mut scene = moving(speed, 0.0);
        let clearances = strides().map(|stride| {
            scene.stance.stride = stride;
            let soles = [
                ("RightFoot", 0.08),
                ("LeftFoot", 0.08),
                ("RightToeBase", 0.02),
                ("LeftToeBase", 0.02),
            ];
            soles
                .map(|(joint, at_rest)| scene.place(joint, 0.0).z - at_rest)
                .into_iter()
                .fold(f64::MAX, f64::min)
        });
        let (least, most) = clearances.fold((f64::MAX, f64::MIN), |(least, most), z| {
            (z.min(least), z.max(most))
        });
        assert!(
            least.abs() < 0.025 && most < highest,
            "{least} to {most} at {speed} m/s"
        );
    }
}

#[test]
fn the_lower_foot_goes_backward_and_each_arm_swings_against_its_leg() {
    for speed in [WALK_SPEED, RUN_SPEED] {
        for stride in [0.0, 0.5] {
            let (mut now, mut later) = (moving(speed, stride), moving(speed, stride + 0.02));
            let right_is_lower = now.place("RightFoot", 0.0).z < now.place("LeftFoot", 0.0).z;
            let (foot, hand) = if right_is_lower {
                ("RightFoot", "RightHand")
            } else {
                ("LeftFoot", "LeftHand")
            };
            let foot_speed =
                (later.place(foot, 0.0).y - now.place(foot, 0.0).y) / 0.02 * cadence(speed);
            assert!(
                (-1.6..-0.7).contains(&(foot_speed / speed)),
                "{foot_speed} at {speed} m/s"
            );
            assert!(later.place(hand, 0.0).y > now.place(hand, 0.0).y);
        }
    }
}

#[test]
fn the_legs_walk_on_under_an_animation_of_the_arm() {
    let (mut walking, mut waving) = (moving(WALK_SPEED, 0.25), moving(WALK_SPEED, 0.25));
    waving.play(bent(&[("RightArm", 90.0)]), 0.0, 0.0);
    assert_close(waving.bend("RightArm", 0.0), 90.0);
    assert!(walking.place("RightFoot", 0.0).y > 0.2);
    assert_at(
        waving.place("RightFoot", 0.0),
        walking.place("RightFoot", 0.0),
    );
}

#[test]
fn upper_body_leaves_the_hips_legs_and_lift_alone() {
    let (mut walking, mut crouching) = (moving(WALK_SPEED, 0.25), moving(WALK_SPEED, 0.25));
    let pose = bent(&[
        ("Hips", 30.0),
        ("RightUpLeg", 80.0),
        ("Spine", -20.0),
        ("LeftArm", 45.0),
    ])
    .keys
    .remove(0);
    crouching
        .play(
            Animation::new(vec![Key {
                lift: Some(-0.4),
                ..pose
            }]),
            0.0,
            0.0,
        )
        .upper_body = true;
    assert_at(
        crouching.place("RightFoot", 0.0),
        walking.place("RightFoot", 0.0),
    );
    assert_close(crouching.bend("Spine", 0.0), -20.0);
    assert_close(crouching.bend("LeftArm", 0.0), 45.0);
}
