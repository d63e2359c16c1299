//! Animations that change the held prop's settings.

use whipcord_motion::PropSetting::{self, Curl, Gravity, Shape, Wind};
use whipcord_motion::{Animation, Blend, Collide, Hand, Key, LashSource, PropKind};

use crate::scene::*;

fn sets(time: f64, prop: &[(PropSetting, f64)]) -> Key {
    Key {
        time,
        prop: prop.into(),
        ..Key::default()
    }
}

fn always(prop: &[(PropSetting, f64)]) -> Animation {
    Animation::new(vec![sets(0.0, prop)])
}

#[test]
fn a_setting_blends_between_the_keys_that_set_it() {
    let keys = vec![
        sets(0.0, &[]),
        sets(1.0, &[(Gravity, 4.0)]),
        sets(1.5, &[(Wind, 3.0)]),
        sets(3.0, &[(Gravity, 20.0)]),
    ];
    // A quarter of the way, 3u² − 2u³ is 5/32.
    for (blend, at_a_quarter) in [
        (Blend::Linear, 8.0),
        (Blend::Smooth, 6.5),
        (Blend::Spline, 6.5),
    ] {
        let mut scene = Scene::posing(once(blend, keys.clone())).holding(PropKind::Rope);
        for (time, gravity) in [(0.99, 9.8), (1.0, 4.0), (1.5, at_a_quarter), (9.0, 20.0)] {
            assert_close(scene.shown(time).physics.gravity, gravity);
        }
        assert_eq!(
            [1.4, 2.5].map(|time| scene.shown(time).physics.wind),
            [0.0, 3.0]
        );
    }
}

#[test]
fn hand_and_collide_switch_at_their_key() {
    let key = |time, hand, collide| {
        sets(
            time,
            &[(PropSetting::Hand, hand), (PropSetting::Collide, collide)],
        )
    };
    let keys = vec![key(0.0, 0.0, 0.0), key(1.0, 1.0, 2.0)];
    let mut scene = Scene::posing(once(Blend::Linear, keys)).holding(PropKind::Rope);
    for (time, hand, collide, x) in [
        (0.99, Hand::Right, Collide::Nothing, 0.25),
        (1.0, Hand::Left, Collide::Floor, -0.25),
    ] {
        let holding = scene.body(time).holding.unwrap();
        assert_eq!(
            (holding.prop.hand, holding.prop.physics.collide),
            (hand, collide)
        );
        assert_at(holding.hand, [x, 0.0, 0.83]);
    }
}

#[test]
fn the_pose_animation_wins_only_the_settings_that_it_sets() {
    let mut scene = Scene::posing(always(&[(Gravity, 1.0)])).holding(PropKind::Whip);
    scene.play(always(&[(Gravity, 2.0), (Curl, 90.0)]), 0.0, 0.0);
    let physics = scene.shown(0.0).physics;
    assert_eq!((physics.gravity, physics.curl), (1.0, 90.0));
}

#[test]
fn a_cross_fade_goes_straight_from_one_keyed_value_to_the_other() {
    let mut scene = Scene::new().holding(PropKind::Whip);
    scene.play(
        always(&[(Curl, 100.0), (Shape, 1.0), (PropSetting::Hand, 1.0)]),
        0.0,
        0.0,
    );
    scene.play(
        always(&[(Curl, 200.0), (Shape, 1.0), (PropSetting::Hand, 1.0)]),
        1.0,
        1.0,
    );
    assert_close(scene.shown(1.5).physics.curl, 150.0);
    for step in 0..=100 {
        let holding = scene.body(1.0 + f64::from(step) / 100.0).holding.unwrap();
        assert_eq!(
            (holding.source, holding.prop.hand),
            (LashSource::Shape, Hand::Left),
            "at step {step}"
        );
    }
}

#[test]
fn layers_share_a_setting_as_they_share_a_joint() {
    let mut scene = Scene::new().holding(PropKind::Whip);
    scene.layer(always(&[(Gravity, 20.0)]), 60.0);
    assert_close(scene.shown(0.0).physics.gravity, 0.6 * 20.0 + 0.4 * 9.8);
    scene.layer(always(&[(Gravity, 0.0)]), 60.0);
    assert_close(scene.shown(0.0).physics.gravity, 0.6 * 20.0);
}
