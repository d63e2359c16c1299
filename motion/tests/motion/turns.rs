//! Frames and turns: from a key's angles to joints in the world.

use std::collections::HashMap;

use glam::{DMat3, DMat4, DQuat, DVec3};
use whipcord_motion::{Animation, Key, SkeletonSpec, Stance, turn_from_degrees};

use crate::scene::*;

#[test]
fn a_turn_goes_about_x_then_y_then_z() {
    let turn = turn_from_degrees(DVec3::new(30.0, 45.0, 60.0));
    assert!(
        turn.abs_diff_eq(
            DQuat::from_xyzw(0.022260, 0.439680, 0.360423, 0.822363),
            1e-6
        ),
        "{turn}"
    );
}

#[test]
fn the_right_arm_at_90_about_x_points_forward() {
    let mut scene = Scene::posing(bent(&[("RightArm", 90.0)]));
    assert_at(scene.place("RightArm", 0.0), [0.2, 0.0, 1.46]);
    assert_at(scene.place("RightHand", 0.0), [0.25, 0.55, 1.46]);
}

#[test]
fn either_forearm_at_90_about_z_points_forward() {
    for (forearm, hand, out) in [
        ("RightForeArm", "RightHand", 1.0),
        ("LeftForeArm", "LeftHand", -1.0),
    ] {
        let mut scene = Scene::posing(Animation::new(vec![key(
            0.0,
            &[(forearm, [0.0, 0.0, 90.0])],
        )]));
        assert_at(scene.place(forearm, 0.0), [0.23 * out, 0.0, 1.17]);
        assert_at(scene.place(hand, 0.0), [0.25 * out, 0.26, 1.17]);
    }
}

#[test]
fn any_pose_anywhere_matches_a_chain_of_matrices() {
    let (spec, mut random) = (SkeletonSpec::humanoid(), fastrand::Rng::with_seed(1));
    for _ in 0..20 {
        let pose: Vec<(String, [f64; 3])> = spec
            .joints
            .iter()
            .map(|joint| (joint.name.clone(), scattered(&mut random, 720.0).into()))
            .collect();
        let (lift, heading) = (
            between(&mut random, -2.0, 2.0),
            between(&mut random, -180.0, 180.0),
        );
        let key = Key {
            pose: pose.clone(),
            lift: Some(lift),
            ..Key::default()
        };
        let mut scene = Scene::posing(Animation::new(vec![key]));
        scene.stance = Stance {
            position: scattered(&mut random, 100_000.0),
            heading,
            ..Stance::default()
        };

        let origin = DMat4::from_translation(scene.stance.position + DVec3::Z * lift)
            * DMat4::from_mat3(matrix([0.0, 0.0, heading]));
        let mut frames: HashMap<&str, DMat4> = HashMap::new();
        for (joint, (name, turn)) in spec.joints.iter().zip(&pose) {
            let base = joint.rotation.map_or(DMat3::IDENTITY, |xyzw| {
                DMat3::from_quat(DQuat::from_array(xyzw))
            });
            let frame = joint
                .parent
                .as_deref()
                .map_or(origin, |parent| frames[parent])
                * DMat4::from_translation(joint.offset.into())
                * DMat4::from_mat3(matrix(*turn) * base);
            frames.insert(name, frame);
            let posed = scene.joint(name, 0.0);
            assert_at(posed.position, frame.w_axis.truncate());
            assert_turn(posed.rotation, DMat3::from_mat4(frame));
        }
    }
}

#[test]
fn a_pose_animation_turns_on_top_of_what_plays() {
    let (beneath, on_top) = ([10.0, 50.0, 0.0], [40.0, 0.0, 70.0]);
    let mut scene = Scene::posing(Animation::new(vec![Key {
        lift: Some(0.25),
        ..key(0.0, &[("Head", on_top)])
    }]));
    scene.play(
        Animation::new(vec![Key {
            lift: Some(0.5),
            ..key(0.0, &[("Head", beneath)])
        }]),
        0.0,
        0.0,
    );
    assert_turn(scene.turn("Head", 0.0), matrix(on_top) * matrix(beneath));
    assert_close(scene.lift(0.0), 0.75);
}

#[test]
fn a_joint_that_the_skeleton_lacks_is_left_out() {
    let with_tail = Scene::posing(bent(&[("Tail", 45.0), ("Head", 20.0)])).body(0.0);
    assert_eq!(
        with_tail.joints,
        Scene::posing(bent(&[("Head", 20.0)])).body(0.0).joints
    );
}

#[test]
fn capsules_follow_their_joints() {
    let mut scene = Scene::posing(bent(&[("RightArm", 90.0)]));
    let body = scene.body(0.0);
    let forearm = body.capsules(scene.poser.skeleton()).nth(3).unwrap();
    assert_at(forearm.from, [0.23, 0.29, 1.46]);
    assert_at(forearm.to, [0.25, 0.63, 1.46]);
    assert_eq!(forearm.radius, 0.045);
}

#[test]
fn the_manuals_examples_do_what_it_says() {
    let posing = |joint, turn| Scene::posing(Animation::new(vec![key(0.0, &[(joint, turn)])]));
    assert_at(
        posing("RightArm", [0.0, -90.0, 0.0]).place("RightHand", 0.0),
        [0.75, 0.0, 1.51],
    );
    assert_close(
        (posing("Head", [0.0, 0.0, 30.0]).joint("Head", 0.0).rotation * DVec3::Y).x,
        -0.5,
    );
    assert_close(
        posing("RightLeg", [-60.0, 0.0, 0.0])
            .place("RightFoot", 0.0)
            .y,
        -0.41 * 0.75_f64.sqrt(),
    );
}
