//! Several animations played as one, by a place among them.

use glam::DVec2;
use whipcord_motion::{Animation, Blend};

use crate::scene::*;

/// Held poses of the head, each as `(x, y, degrees)`.
fn space(members: &[(f64, f64, f64)]) -> Scene {
    let mut scene = Scene::new();
    let members = members
        .iter()
        .map(|&(x, y, degrees)| (bent(&[("Head", degrees)]), DVec2::new(x, y)));
    let playing = scene.define_blend(members.collect());
    scene.layer_of(playing, 100.0);
    scene
}

fn head_at(scene: &mut Scene, x: f64, y: f64) -> f64 {
    scene.state.layers[0]
        .playing
        .set_blend(&scene.library, 0.0, DVec2::new(x, y));
    scene.bend("Head", 0.0)
}

fn ramp(length: f64, degrees: f64) -> Animation {
    looping(nod(Blend::Linear, &[(0.0, 0.0), (length, degrees)]))
}

#[test]
fn a_line_blends_neighbours_and_is_level_beyond_its_ends() {
    let mut scene = space(&[(3.0, 0.0, -20.0), (0.0, 0.0, 10.0), (1.0, 0.0, 60.0)]);
    for (x, degrees) in [
        (-5.0, 10.0),
        (0.0, 10.0),
        (0.2, 20.0),
        (1.0, 60.0),
        (2.5, 0.0),
        (1e6, -20.0),
    ] {
        assert_close(head_at(&mut scene, x, 0.0), degrees);
    }
}

#[test]
fn a_plane_is_exact_at_members_and_even_between_them() {
    let corners = [
        (0.0, 0.0, 0.0),
        (1.0, 0.0, 20.0),
        (0.0, 1.0, 40.0),
        (1.0, 1.0, 100.0),
    ];
    let mut scene = space(&corners);
    for (x, y, degrees) in
        corners
            .into_iter()
            .chain([(0.5, 0.5, 40.0), (0.25, 0.0, 5.0), (9.0, 9.0, 100.0)])
    {
        assert_close(head_at(&mut scene, x, y), degrees);
    }
}

#[test]
fn a_plane_has_no_jumps_and_stays_within_its_members() {
    let mut scene = space(&[
        (0.0, 0.0, 10.0),
        (1.0, 0.2, 20.0),
        (-0.7, 1.0, 40.0),
        (0.1, -1.0, 60.0),
    ]);
    let mut before = head_at(&mut scene, 0.0, 0.0);
    for step in 1..2000 {
        let on_spiral = DVec2::from_angle(f64::from(step) * 0.01) * f64::from(step) * 0.001;
        let degrees = head_at(&mut scene, on_spiral.x, on_spiral.y);
        assert!(
            (9.999..60.001).contains(&degrees) && (degrees - before).abs() < 2.0,
            "{before} to {degrees}"
        );
        before = degrees;
    }
}

#[test]
fn members_of_different_lengths_keep_in_phase() {
    let mut scene = Scene::new();
    let mut playing = scene.define_blend(vec![
        (ramp(1.0, 40.0), DVec2::ZERO),
        (ramp(3.0, 120.0), DVec2::X),
    ]);
    playing.blend_at.x = 0.5;
    scene.layer_of(playing, 100.0);
    // The cycle is 2 s, so both are a quarter through.
    assert_close(scene.bend("Head", 2.5), (10.0 + 30.0) / 2.0);
}

#[test]
fn moving_in_the_space_keeps_the_share_of_the_cycle() {
    let mut scene = Scene::new();
    let mut playing = scene.define_blend(vec![
        (ramp(1.0, 40.0), DVec2::ZERO),
        (ramp(4.0, 40.0), DVec2::X),
    ]);
    playing.set_blend(&scene.library, 7.25, DVec2::X);
    assert_close(playing.time(&scene.library, 7.25), 1.0);
    assert_close(playing.time(&scene.library, 8.25), 2.0);
}

#[test]
fn a_held_pose_does_not_shorten_the_cycle() {
    let mut scene = Scene::new();
    let mut playing = scene.define_blend(vec![
        (bent(&[("Head", 0.0)]), DVec2::ZERO),
        (ramp(2.0, 80.0), DVec2::X),
    ]);
    playing.blend_at.x = 0.25;
    scene.layer_of(playing, 100.0);
    assert_close(scene.bend("Head", 1.0), 0.25 * 40.0);
}

#[test]
fn members_of_next_to_no_length_leave_the_time_finite() {
    let mut scene = Scene::new();
    let instant = || ramp(5e-324, 40.0);
    let members = vec![
        (instant(), DVec2::ZERO),
        (instant(), DVec2::X),
        (ramp(1.0, 40.0), DVec2::X * 2.0),
    ];
    let mut playing = scene.define_blend(members);
    scene.layer_of(playing, 100.0).playing.blend_at.x = 0.5;
    assert!(scene.bend("Head", 10.0).is_finite());
    playing.set_blend(&scene.library, 10.0, DVec2::X * 2.0);
    assert_close(playing.time(&scene.library, 10.5), 0.5);
}
