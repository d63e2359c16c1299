//! A skeleton's own idle, walk and run.

use std::f64::consts::TAU;

use whipcord_motion::{
    Animation, Blend, GaitSpec, Key, LashTrack, RUN_SPEED, Skeleton, SkeletonError, SkeletonSpec,
    WALK_SPEED,
};

use crate::scene::*;

fn skeleton(gait: GaitSpec) -> Result<Skeleton, SkeletonError> {
    Skeleton::new(&SkeletonSpec {
        gait: Some(gait),
        ..SkeletonSpec::humanoid()
    })
}

fn key(time: f64, turns: &[(&str, f64)]) -> Key {
    Key {
        time,
        pose: turns
            .iter()
            .map(|&(joint, x)| (joint.into(), [x, 0.0, 0.0]))
            .collect(),
        ..Key::default()
    }
}

/// Thighs that swing by `degrees` for some strides, from a share of the first.
fn steps(degrees: f64, seconds: f64, strides: f64, from: f64) -> Animation {
    let keys = (0..=96).map(|index| {
        let share = f64::from(index) / 96.0;
        let thigh = degrees * (TAU * (from + share * strides)).sin();
        key(
            share * seconds,
            &[("RightUpLeg", thigh), ("LeftUpLeg", -thigh)],
        )
    });
    Animation::new(keys.collect())
}

#[test]
fn the_idle_loops_on_the_clock_and_gives_way_to_the_walk() {
    let nod = vec![
        key(0.0, &[("Head", 0.0)]),
        key(1.0, &[("Head", 20.0)]),
        key(2.0, &[("Head", 0.0)]),
    ];
    let idle = Animation {
        blend: Blend::Linear,
        looped: false,
        ..Animation::new(nod)
    };
    let mut scene = Scene::with_skeleton(
        skeleton(GaitSpec {
            idle: Some(idle),
            ..GaitSpec::default()
        })
        .unwrap(),
    );
    for (speed, now, expected) in [
        (0.0, 0.5, 10.0),
        (0.0, 101.0, 20.0),
        (0.7, 1.0, 10.0),
        (WALK_SPEED, 1.0, 0.0),
    ] {
        scene.stance.speed = speed;
        assert_close(scene.bend("Head", now), expected);
    }
    scene.stance.stride = 0.25;
    assert!(
        scene.place("RightFoot", 0.0).y > 0.2,
        "the built-in walk stays"
    );
}

#[test]
fn clips_that_start_on_different_feet_step_together() {
    for (strides, from) in [(1.0, 0.0), (1.0, 0.5), (1.0, 0.31), (3.0, 0.8)] {
        let (walk, run) = (
            Some(steps(20.0, 1.3, 1.0, 0.6)),
            Some(steps(40.0, 0.7, strides, from)),
        );
        let mut scene = Scene::with_skeleton(
            skeleton(GaitSpec {
                idle: None,
                walk,
                run,
            })
            .unwrap(),
        );
        for (speed, swing) in [
            (WALK_SPEED, 20.0),
            ((WALK_SPEED + RUN_SPEED) / 2.0, 30.0),
            (RUN_SPEED, 40.0),
        ] {
            for stride in [0.0, 0.1, 0.25, 0.6, 0.75] {
                (scene.stance.speed, scene.stance.stride) = (speed, stride);
                let thigh = scene.bend("RightUpLeg", 7.0);
                assert!(
                    (thigh - swing * (TAU * stride).sin()).abs() < 0.1,
                    "{thigh} at {stride}, from {from}"
                );
            }
        }
    }
}

#[test]
fn a_held_pose_serves_for_any_of_them() {
    let held = Some(Animation::new(vec![key(0.0, &[("Head", 15.0)])]));
    let gait = GaitSpec {
        idle: held.clone(),
        walk: held.clone(),
        run: held,
    };
    let mut scene = Scene::with_skeleton(skeleton(gait).unwrap());
    for speed in [0.0, 1.0, 3.0] {
        scene.stance.speed = speed;
        assert_close(scene.bend("Head", 3.0), 15.0);
    }
}

#[test]
fn a_malformed_gait_is_refused() {
    let faults: [fn(&mut Animation); 11] = [
        |run| run.keys.clear(),
        |run| {
            run.keys = (0..2001)
                .map(|index| key(f64::from(index) / 10.0, &[]))
                .collect()
        },
        |run| run.keys[0].time = 0.001,
        |run| run.keys[3].time = run.keys[2].time,
        |run| run.keys[3].time = f64::NAN,
        |run| run.keys[96].time = 601.0,
        |run| run.keys[5].pose[0].1[2] = f64::NAN,
        |run| run.keys[5].lift = Some(2.1),
        |run| {
            run.keys
                .iter_mut()
                .enumerate()
                .for_each(|(index, key)| key.pose[0].0 = format!("Joint{index}"))
        },
        |run| run.keys[1].lash = vec![[f64::NAN; 3]],
        |run| {
            run.lash_track = Some(LashTrack {
                rate: 0.0,
                length: 1.0,
                frames: Vec::new(),
                space: None,
            })
        },
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let mut run = steps(20.0, 1.0, 1.0, 0.0);
        fault(&mut run);
        let refusal = skeleton(GaitSpec {
            run: Some(run),
            ..GaitSpec::default()
        })
        .unwrap_err();
        assert!(
            matches!(refusal, SkeletonError::Gait { name: "run", .. }),
            "fault {index}"
        );
    }
}
