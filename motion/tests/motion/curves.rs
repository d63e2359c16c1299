//! Between keys, and an animation's time.

use whipcord_motion::{Animation, Blend, Key, LashTrack, Playhead};

use crate::scene::*;

const UNEVEN: [(f64, f64); 4] = [(0.0, 10.0), (0.5, 40.0), (2.0, -20.0), (3.0, 10.0)];

/// Checks the head against the Hermite basis functions, given the slope at each of [`UNEVEN`]'s
/// keys.
fn assert_hermite(animation: Animation, slopes: [f64; 4]) {
    let mut scene = Scene::posing(animation);
    for span in 0..3 {
        let ((start, from), (end, to)) = (UNEVEN[span], UNEVEN[span + 1]);
        for u in [0.0, 0.1, 0.5, 0.85_f64] {
            let (u2, u3, duration) = (u * u, u * u * u, end - start);
            let expected = (2.0 * u3 - 3.0 * u2 + 1.0) * from
                + (u3 - 2.0 * u2 + u) * duration * slopes[span]
                + (3.0 * u2 - 2.0 * u3) * to
                + (u3 - u2) * duration * slopes[span + 1];
            assert_close(scene.bend("Head", start + u * duration), expected);
        }
    }
}

#[test]
fn linear_keeps_an_even_pace() {
    let mut scene = Scene::posing(nod(Blend::Linear, &UNEVEN));
    for (time, degrees) in [
        (0.0, 10.0),
        (0.125, 17.5),
        (0.5, 40.0),
        (1.0, 20.0),
        (2.9, 7.0),
    ] {
        assert_close(scene.bend("Head", time), degrees);
    }
}

#[test]
fn smooth_comes_to_rest_at_every_key() {
    assert_hermite(nod(Blend::Smooth, &UNEVEN), [0.0; 4]);
    assert_hermite(looping(nod(Blend::Smooth, &UNEVEN)), [0.0; 4]);
}

#[test]
fn a_spline_played_once_starts_and_ends_at_rest() {
    assert_hermite(
        nod(Blend::Spline, &UNEVEN),
        [0.0, -30.0 / 2.0, -30.0 / 2.5, 0.0],
    );
}

#[test]
fn a_looping_spline_has_one_slope_across_the_wrap() {
    let wrap = (40.0 + 20.0) / (0.5 + 3.0 - 2.0);
    assert_hermite(
        looping(nod(Blend::Spline, &UNEVEN)),
        [wrap, -30.0 / 2.0, -30.0 / 2.5, wrap],
    );
}

#[test]
fn the_loop_option_decides_the_end_slopes_not_the_definition() {
    let mut scene = Scene::posing(looping(nod(Blend::Spline, &UNEVEN)));
    scene.state.pose.as_mut().unwrap().looped = false;
    // Halfway along a span, the slopes add duration ÷ 8 times their difference.
    assert_close(scene.bend("Head", 0.25), 25.0 + 0.5 / 8.0 * 15.0);
}

#[test]
fn zero_to_270_goes_the_long_way_round() {
    let mut scene = Scene::posing(nod(Blend::Linear, &[(0.0, 0.0), (1.0, 270.0)]));
    assert_close(scene.bend("Head", 0.5), 135.0);
}

#[test]
fn what_one_key_leaves_out_is_zero_there() {
    let keys = vec![
        Key {
            lift: Some(0.4),
            ..key(0.0, &[("Head", [80.0, 0.0, 0.0])])
        },
        key(1.0, &[]),
    ];
    let mut scene = Scene::new();
    scene.stance.speed = 1.4;
    scene.stance.stride = 0.25;
    scene.play(once(Blend::Linear, keys), 0.0, 0.0);
    assert_close(scene.bend("Head", 0.75), 20.0);
    assert_close(scene.lift(0.75), 0.1);
}

#[test]
fn lift_raises_the_whole_body() {
    let rest = Scene::new().body(0.0);
    let lifted = Scene::posing(Animation::new(vec![Key {
        lift: Some(-0.3),
        ..Key::default()
    }]))
    .body(0.0);
    for (rest, lifted) in rest.joints.iter().zip(&lifted.joints) {
        assert_at(lifted.position - rest.position, [0.0, 0.0, -0.3]);
    }
}

#[test]
fn the_length_is_the_last_keys_time_or_else_the_tracks() {
    let lash_track = Some(LashTrack {
        rate: 20.0,
        length: 1.0,
        frames: vec![vec![0.0; 4]; 30],
        space: None,
    });
    assert_eq!(nod(Blend::Linear, &UNEVEN).length(), 3.0);
    assert_eq!(
        Animation {
            lash_track: lash_track.clone(),
            ..nod(Blend::Linear, &UNEVEN)
        }
        .length(),
        3.0
    );
    assert_eq!(
        Animation {
            lash_track,
            ..bent(&[])
        }
        .length(),
        1.5
    );
    assert_eq!(bent(&[]).length(), 0.0);
}

#[test]
fn a_loop_starts_over_and_a_one_shot_stays_on_its_last_key() {
    let ramp = nod(Blend::Linear, &[(0.0, 0.0), (2.0, 100.0)]);
    assert_close(
        Scene::posing(looping(ramp.clone())).bend("Head", 86_400.5),
        25.0,
    );
    assert_close(Scene::posing(ramp).bend("Head", 86_400.5), 100.0);
    assert_close(
        Scene::posing(bent(&[("Head", 30.0)])).bend("Head", 86_400.5),
        30.0,
    );
}

#[test]
fn start_offset_and_speed_set_the_time() {
    let mut scene = Scene::new();
    let mut playing = scene.define(looping(nod(Blend::Linear, &[(0.0, 0.0), (2.0, 100.0)])));
    playing.head = Playhead {
        start: 10.0,
        offset: 0.5,
        speed: 2.0,
    };
    assert_close(playing.time(&scene.library, 9.0), 0.5);
    assert_close(playing.time(&scene.library, 10.25), 1.0);
    playing.set_speed(&scene.library, 10.25, 0.0);
    assert_close(playing.time(&scene.library, 20.0), 1.0);
    playing.set_speed(&scene.library, 20.0, -1.0);
    assert_close(playing.time(&scene.library, 21.5), 1.5);
}

#[test]
fn a_one_shot_that_ran_out_long_ago_reverses_from_its_end() {
    let mut scene = Scene::new();
    let mut playing = scene.define(nod(Blend::Linear, &[(0.0, 0.0), (2.0, 100.0)]));
    playing.set_speed(&scene.library, 50.0, -1.0);
    assert_close(playing.time(&scene.library, 50.5), 1.5);
    assert_close(playing.time(&scene.library, 60.0), 0.0);
}
