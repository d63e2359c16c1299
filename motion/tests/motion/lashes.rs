//! The handle, and the tracks, keys and shapes that move a lash.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::DVec3;
use whipcord_motion::{
    Animation, Blend, Grip, Hand, Key, LashSource, LashTrack, PropKind, TrackSpace,
};

use crate::scene::*;

const ALONG: DVec3 = DVec3::X;
const RIGHT: DVec3 = DVec3::Y;
const UP: DVec3 = DVec3::Z;

fn whip(animation: Animation) -> Scene {
    Scene::posing(animation).holding(PropKind::Whip)
}

/// Ten frames a second of two 1 m segments.
fn tracked(frames: &[[f64; 4]]) -> Animation {
    let track = LashTrack {
        rate: 10.0,
        length: 2.0,
        frames: frames.iter().map(Vec::from).collect(),
        space: None,
    };
    Animation {
        lash_track: Some(track),
        looped: false,
        ..bent(&[])
    }
}

fn lash_key(time: f64, lash: &[[f64; 3]]) -> Key {
    Key {
        time,
        lash: lash.into(),
        ..Key::default()
    }
}

/// As `(along, right, up)`. At rest the default grip has those as the body's y, x and z.
fn pieces(scene: &mut Scene, now: f64) -> Vec<DVec3> {
    let lash = scene.body(now).lash;
    assert_at(lash[0], [0.25, 0.45, 0.83]);
    lash.windows(2)
        .map(|ends| ends[1] - ends[0])
        .map(|piece| DVec3::new(piece.y, piece.x, piece.z))
        .collect()
}

#[track_caller]
fn assert_pieces(scene: &mut Scene, now: f64, expected: &[DVec3]) {
    let actual = pieces(scene, now);
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.into_iter().zip(expected) {
        assert_at(actual, *expected);
    }
}

fn turned(from: DVec3, toward: DVec3, degrees: f64) -> DVec3 {
    from * degrees.to_radians().cos() + toward * degrees.to_radians().sin()
}

fn source(scene: &mut Scene) -> LashSource {
    scene.body(0.0).holding.unwrap().source
}

#[test]
fn pitch_0_continues_the_forearm_and_90_points_out_of_the_fist() {
    let mut scene = whip(bent(&[]));
    assert_at(scene.body(0.0).holding.unwrap().start, [0.25, 0.45, 0.83]);
    scene.held().grip.pitch = 0.0;
    assert_at(scene.body(0.0).holding.unwrap().start, [0.25, 0.0, 0.38]);
}

#[test]
fn the_handles_axes_follow_the_arm_and_the_grip_with_twist_mirrored_on_the_left() {
    for (hand, twist) in [(Hand::Right, 25.0), (Hand::Left, -25.0)] {
        let mut scene = whip(bent(&[("RightArm", 40.0), ("LeftArm", 40.0)]));
        scene.stance.heading = 70.0;
        (scene.held().hand, scene.held().grip) = (
            hand,
            Grip {
                pitch: 60.0,
                twist: 25.0,
            },
        );
        let handle = matrix([40.0, 0.0, 70.0]) * matrix([60.0, 0.0, twist]);
        let holding = scene.body(0.0).holding.unwrap();
        assert_at(holding.axes * ALONG, -handle.z_axis);
        assert_at(holding.axes * RIGHT, handle.x_axis);
        assert_at(holding.axes * UP, handle.y_axis);
        assert_at(holding.start - holding.hand, handle.z_axis * -0.45);
    }
}

#[test]
fn each_segment_of_a_track_has_its_own_absolute_direction() {
    let mut scene = whip(tracked(&[[90.0, 0.0, 30.0, 60.0]]));
    assert_pieces(
        &mut scene,
        0.0,
        &[RIGHT, turned(turned(ALONG, RIGHT, 30.0), UP, 60.0)],
    );
    assert_eq!(scene.body(0.0).holding.unwrap().track_rate, 10.0);
}

#[test]
fn a_track_in_body_space_turns_with_the_heading_but_not_with_the_arm() {
    let mut animation = Animation {
        keys: bent(&[("RightArm", 55.0)]).keys,
        ..tracked(&[[0.0, 0.0, 90.0, 45.0]])
    };
    animation.lash_track.as_mut().unwrap().space = Some(TrackSpace::Body);
    let mut scene = whip(animation);
    scene.stance.heading = 90.0;
    let body = scene.body(0.0);
    assert_at(body.lash[1] - body.holding.unwrap().start, DVec3::NEG_X);
    assert_at(
        body.lash[2] - body.lash[1],
        [0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
    );
}

#[test]
fn directions_turn_evenly_and_the_short_way_between_frames() {
    let mut scene = whip(tracked(&[
        [0.0, 0.0, 170.0, 0.0],
        [120.0, 0.0, -170.0, 0.0],
    ]));
    assert_pieces(
        &mut scene,
        0.025,
        &[turned(ALONG, RIGHT, 30.0), turned(ALONG, RIGHT, 175.0)],
    );
}

#[test]
fn opposite_directions_turn_by_way_of_up_or_of_along_when_vertical() {
    let mut scene = whip(tracked(&[[90.0, 0.0, 0.0, 90.0], [-90.0, 0.0, 0.0, -90.0]]));
    assert_pieces(
        &mut scene,
        0.025,
        &[turned(RIGHT, UP, 45.0), turned(UP, ALONG, 45.0)],
    );
    assert_pieces(&mut scene, 0.05, &[UP, ALONG]);
}

#[test]
fn after_its_last_frame_a_track_holds_or_in_a_loop_blends_to_its_first() {
    let short = tracked(&[[0.0; 4], [80.0, 0.0, 80.0, 0.0]]);
    let in_longer_keys = Animation {
        keys: vec![key(0.0, &[]), key(0.5, &[])],
        ..short.clone()
    };
    let yawed = |degrees| [turned(ALONG, RIGHT, degrees); 2];
    assert_pieces(&mut whip(short.clone()), 0.15, &yawed(80.0));
    assert_pieces(&mut whip(in_longer_keys.clone()), 7.0, &yawed(80.0));
    assert_pieces(&mut whip(looping(short)), 0.15, &yawed(40.0));
    assert_pieces(&mut whip(looping(in_longer_keys)), 0.4, &yawed(20.0));
}

#[test]
fn a_track_keeps_its_exact_length_at_every_moment() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut angle = || {
        if random.bool() {
            between(&mut random, -360.0, 360.0)
        } else {
            f64::from(random.i8(-4..=4)) * 90.0
        }
    };
    let frames: Vec<[f64; 4]> = (0..100).map(|_| [(); 4].map(|()| angle())).collect();
    let mut scene = whip(looping(tracked(&frames)));
    for step in 0..800 {
        for piece in pieces(&mut scene, f64::from(step) * 0.013) {
            assert_close(piece.length(), 1.0);
        }
    }
}

#[test]
fn key_lashes_blend_direction_and_length_across_keys_without_one() {
    let keys = vec![
        lash_key(0.0, &[]),
        lash_key(1.0, &[[1.0, 0.0, 0.0]]),
        lash_key(2.0, &[]),
        lash_key(5.0, &[[0.0, 0.0, 3.0]]),
    ];
    for (blend, share) in [(Blend::Linear, 0.25), (Blend::Spline, 5.0 / 32.0)] {
        let mut scene = whip(once(blend, keys.clone()));
        assert_eq!(source(&mut scene), LashSource::Physics);
        assert_pieces(&mut scene, 1.0, &[ALONG]);
        assert_pieces(
            &mut scene,
            2.0,
            &[turned(ALONG, UP, 90.0 * share) * (1.0 + 2.0 * share)],
        );
        assert_pieces(&mut scene, 9.0, &[UP * 3.0]);
    }
}

#[test]
fn a_key_lash_with_fewer_points_is_resampled_by_arc_length() {
    let corner = [[3.0, 0.0, 0.0], [3.0, 1.0, 0.0]];
    let straight = [1.0, 2.0, 3.0, 4.0].map(|up| [0.0, 0.0, up]);
    let mut scene = whip(once(
        Blend::Linear,
        vec![lash_key(0.0, &corner), lash_key(1.0, &straight)],
    ));
    assert_pieces(&mut scene, 0.0, &[ALONG, ALONG, ALONG, RIGHT]);
    assert_pieces(
        &mut scene,
        0.5,
        &[ALONG, ALONG, ALONG, RIGHT].map(|from| turned(from, UP, 45.0)),
    );
}

#[test]
fn a_shape_is_an_even_arc_of_the_props_length() {
    for (curl, sway, toward) in [
        (180.0, 0.0, UP),
        (0.0, -180.0, -RIGHT),
        (108.0, 144.0, UP * 0.6 + RIGHT * 0.8),
    ] {
        let mut scene = whip(bent(&[]));
        let physics = &mut scene.held().physics;
        (physics.shape, physics.curl, physics.sway) = (1.0, curl, sway);
        let pieces = pieces(&mut scene, 0.0);
        assert_eq!(pieces.len(), 20);
        assert_close(pieces.iter().map(|piece| piece.length()).sum(), 1.6);
        for pair in pieces.windows(2) {
            assert_close(pair[0].angle_between(pair[1]), PI / 20.0);
        }
        // Half a circle ends one diameter to the side.
        assert!(
            pieces
                .iter()
                .sum::<DVec3>()
                .distance(toward * 2.0 * 1.6 / PI)
                < 2e-3
        );
    }
}

#[test]
fn a_track_comes_before_keys_then_shape_then_physics() {
    let keys = vec![lash_key(0.0, &[[1.0, 0.0, 0.0]])];
    let mut scene = whip(Animation {
        keys: keys.clone(),
        ..tracked(&[[0.0; 4]])
    });
    scene.held().physics.shape = 1.0;
    assert_eq!(source(&mut scene), LashSource::Track);
    scene.set_pose(Animation::new(keys));
    assert_eq!(source(&mut scene), LashSource::Keys);
    scene.state.pose = None;
    assert_eq!(source(&mut scene), LashSource::Shape);
    scene.held().physics.shape = 0.5;
    assert_eq!(source(&mut scene), LashSource::Physics);
    assert_pieces(&mut scene, 0.0, &[ALONG * 0.08; 20]);
    scene.held().physics.shape = 0.0;
    assert!(scene.body(0.0).lash.is_empty());
}

#[test]
fn the_pose_animations_lash_comes_before_a_leading_layers_and_then_the_played_one() {
    let keyed = |piece: DVec3| Animation::new(vec![lash_key(0.0, &[piece.into()])]);
    let mut scene = whip(keyed(UP));
    scene.layer(keyed(RIGHT), 50.0);
    scene.play(tracked(&[[0.0; 4]]), 0.0, 0.0).ends = Some(1.0);
    assert_pieces(&mut scene, 0.0, &[UP]);
    scene.set_pose(bent(&[]));
    assert_pieces(&mut scene, 0.0, &[RIGHT]);
    scene.state.layers[0].mask = Some(scene.poser.skeleton().subtrees(["LeftArm"]));
    assert_pieces(&mut scene, 0.0, &[ALONG; 2]);
    scene.layer(keyed(RIGHT), 49.0);
    assert_pieces(&mut scene, 0.0, &[ALONG; 2]);
    assert!(scene.body(1.0).lash.is_empty());
}

#[test]
fn a_rope_or_chain_starts_at_the_hand_and_follows_only_physics() {
    for kind in [PropKind::Rope, PropKind::Chain] {
        let mut scene = Scene::posing(tracked(&[[0.0; 4]])).holding(kind);
        scene.held().physics.shape = 1.0;
        let body = scene.body(0.0);
        assert_eq!(
            (body.holding.unwrap().source, body.lash.len()),
            (LashSource::Physics, 0)
        );
        assert_at(body.holding.unwrap().start, [0.25, 0.0, 0.83]);
    }
}
