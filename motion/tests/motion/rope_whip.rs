//! What sets a whip apart from a rope.

use whipcord_motion::HANDLE_LENGTH;

use super::*;

const SHOULDER: DVec3 = DVec3::new(0.0, 0.0, 1.5);

/// Raises the arm behind the head and strikes forward in a quarter of a second. Returns the top
/// speeds of the handle's tip, which outruns the hand, and of the lash's.
fn strike(prop: &PhysicalProp) -> (f64, f64, Vec<DVec3>) {
    let ease = |share: f64| share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0));
    let arm = |time: f64| {
        let elevation = (130.0 * ease(time / 0.6) - 130.0 * ease((time - 0.8) / 0.25)).to_radians();
        DVec3::new(0.0, elevation.cos(), elevation.sin())
    };
    let reach = 0.55 + HANDLE_LENGTH;
    let mut rig = Rig::new(prop, SHOULDER + arm(0.0) * reach);
    let (mut handle_speed, mut tip_speed) = (0.0_f64, 0.0_f64);
    for step in 1..(2.0 * STEP_RATE) as u32 {
        let (anchor, tip) = (rig.anchor, rig.tip());
        rig.along = arm(f64::from(step) / STEP_RATE);
        rig.anchor = SHOULDER + rig.along * reach;
        rig.step(1);
        handle_speed = handle_speed.max(rig.anchor.distance(anchor) * STEP_RATE);
        tip_speed = tip_speed.max(rig.tip().distance(tip) * STEP_RATE);
    }
    (handle_speed, tip_speed, rig.points())
}

#[test]
fn on_a_strike_the_tip_goes_at_least_twice_as_fast_as_the_hand() {
    for (segments, length) in [(8, 1.0), (20, 1.6), (32, 3.0), (64, 1.6)] {
        let (handle, tip, _) = strike(&prop(PropKind::Whip, segments, length, Physics::default()));
        assert!(
            tip > 2.0 * handle,
            "{tip} m/s against {handle} m/s with {segments} segments"
        );
    }
}

#[test]
fn a_whip_ignores_the_settings_of_a_rope() {
    let other = Physics {
        mass: 9.0,
        bend: 5.0,
        stiffness: 3.0,
        friction: 2.0,
        thickness: 0.2,
        wind: 20.0,
        ..Physics::default()
    };
    assert_eq!(
        strike(&prop(PropKind::Whip, 20, 1.6, other)),
        strike(&PhysicalProp::new(PropKind::Whip))
    );
}

#[test]
fn a_lash_leaves_along_the_handle_and_hangs_at_the_tip() {
    for segments in [10, 20, 64] {
        let mut rig = Rig::new(&prop(PropKind::Whip, segments, 1.6, damped()), HIGH);
        let new = rig.points();
        rig.wait(4.0);
        let points = rig.points();
        let last = points.len() - 1;
        assert!((points[1] - points[0]).angle_between(DVec3::Y) < 5_f64.to_radians());
        assert!(
            (points[last] - points[last - 1]).angle_between(DVec3::NEG_Z) < 10_f64.to_radians()
        );
        assert!(
            furthest_apart(&new, &points) < 0.16,
            "a new whip is near rest: {new:?} {points:?}"
        );
    }
}

/// Three quarters of a circle, 1.6 m long, that leaves along +y and curls upward.
fn curl(anchor: DVec3) -> Vec<DVec3> {
    let turn = 270_f64.to_radians();
    let at = |angle: f64| anchor + DVec3::new(0.0, angle.sin(), 1.0 - angle.cos()) * 1.6 / turn;
    (0..=20)
        .map(|index| at(turn * f64::from(index) / 20.0))
        .collect()
}

fn pulled(shape: f64) -> Rig {
    let mut rig = Rig::new(
        &prop(
            PropKind::Whip,
            20,
            1.6,
            Physics {
                shape,
                ..Physics::default()
            },
        ),
        HIGH,
    );
    rig.shape = Some(curl(HIGH));
    rig
}

#[test]
fn a_shape_of_a_fifth_is_reached_in_about_half_a_second() {
    let mut rig = pulled(0.2);
    let left = |rig: &Rig| furthest_apart(&rig.points(), &curl(HIGH));
    let at_first = left(&rig);
    rig.wait(0.15);
    assert!(left(&rig) > 0.3 * at_first);
    rig.wait(0.35);
    assert!(left(&rig) < 0.1 * at_first, "{} of {at_first}", left(&rig));
    rig.wait(3.0);
    assert!(left(&rig) < 0.02 && rig.rope.is_asleep());
}

#[test]
fn a_shape_of_a_half_follows_closely() {
    let mut rig = pulled(0.5);
    rig.wait(1.0);
    for frame in 0..120 {
        rig.anchor = HIGH + DVec3::X * 0.4 * (1.0 - (f64::from(frame) * FRAME * 6.0).cos());
        rig.shape = Some(curl(rig.anchor));
        rig.frame();
        assert!(furthest_apart(&rig.points(), &curl(rig.anchor)) < 0.03);
    }
}

#[test]
fn a_shape_of_zero_is_physics_alone() {
    let (mut offered, mut alone) = (
        pulled(0.0),
        Rig::new(&PhysicalProp::new(PropKind::Whip), HIGH),
    );
    offered.wait(0.5);
    alone.wait(0.5);
    assert_eq!(offered.points(), alone.points());
}

#[test]
fn physics_takes_over_a_shape_of_another_size_with_its_velocity() {
    let mut rig = Rig::new(
        &prop(
            PropKind::Whip,
            20,
            1.6,
            Physics {
                gravity: 0.0,
                ..lossless()
            },
        ),
        DVec3::ZERO,
    );
    let velocity = DVec3::new(3.0, 0.0, 1.0);
    rig.rope
        .adopt(&straight(HIGH, DVec3::NEG_Y * 2.5, 7), &[velocity; 8]);
    assert!(furthest_apart(&rig.points(), &straight(HIGH, DVec3::NEG_Y * 1.6, 20)) < 1e-5);

    (rig.anchor, rig.along) = (HIGH + velocity * FRAME, DVec3::NEG_Y);
    rig.frame();
    assert!(furthest_apart(&rig.points(), &straight(rig.anchor, DVec3::NEG_Y * 1.6, 20)) < 1e-4);
}
