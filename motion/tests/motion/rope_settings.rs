//! Each setting has the effect that the manual gives it.

use super::*;

#[test]
fn a_level_rope_starts_to_fall_freely() {
    for gravity in [1.6, 9.8, 30.0] {
        let mut rig = Rig::released(
            &prop(
                PropKind::Rope,
                32,
                10.0,
                Physics {
                    gravity,
                    ..lossless()
                },
            ),
            HIGH,
            DVec3::X,
        );
        rig.wait(0.25);
        assert_within(HIGH.z - rig.tip().z, gravity * 0.25 * 0.25 / 2.0, 0.02);
    }
}

/// How far the tip of a long, weightless rope drifts in a second, from a sideways 1 m/s.
fn drift(physics: Physics) -> f64 {
    let mut rig = Rig::new(
        &prop(
            PropKind::Rope,
            32,
            20.0,
            Physics {
                gravity: 0.0,
                ..physics
            },
        ),
        HIGH,
    );
    rig.rope
        .adopt(&[HIGH, HIGH + DVec3::X * 20.0], &[DVec3::ZERO, DVec3::Y]);
    rig.wait(1.0);
    rig.tip().y
}

#[test]
fn damping_decays_speed_exponentially() {
    for damping in [0.3, 2.0, 5.0] {
        assert_within(
            drift(Physics {
                damping,
                ..lossless()
            }),
            (1.0 - (-damping).exp()) / damping,
            0.01,
        );
    }
}

#[test]
fn air_slows_a_light_rope_more() {
    for mass in [0.5, 10.0] {
        // v' = -k v² covers ln(1 + k) / k in a second, from 1 m/s.
        let k = 0.1 * 0.5 * 20.0 / mass;
        assert_within(
            drift(Physics {
                air: 0.5,
                mass,
                ..lossless()
            }),
            (1.0 + k).ln() / k,
            0.02,
        );
    }
}

#[test]
fn wind_holds_a_rope_where_drag_and_weight_balance() {
    let mut rig = Rig::new(
        &prop(
            PropKind::Rope,
            16,
            1.0,
            Physics {
                wind: 10.0,
                air: 0.3,
                ..damped()
            },
        ),
        HIGH,
    );
    rig.wait(8.0);
    let span = rig.tip() - HIGH;
    assert_within(
        span.x / -span.z,
        0.1 * 0.3 * 10.0 * 10.0 / (0.5 * 9.8),
        0.02,
    );
}

#[test]
fn an_elastic_rope_stretches_by_half_its_weight_over_its_stiffness() {
    for (stiffness, mass, segments) in [(10.0, 0.5, 16), (100.0, 5.0, 4), (500.0, 5.0, 64)] {
        let mut rig = Rig::new(
            &prop(
                PropKind::Rope,
                segments,
                1.2,
                Physics {
                    stiffness,
                    mass,
                    ..damped()
                },
            ),
            HIGH,
        );
        rig.wait(6.0);
        assert_within(
            length_of(&rig.points()) - 1.2,
            mass * 9.8 / 2.0 / stiffness,
            0.02,
        );

        rig.rope.set_physics(&damped());
        assert_within(length_of(&rig.points()), 1.2, 0.001);
    }
}

#[test]
fn the_softest_spring_stops_at_three_times_its_length() {
    let mut rig = Rig::new(
        &prop(
            PropKind::Rope,
            16,
            1.0,
            Physics {
                stiffness: 1e-9,
                ..damped()
            },
        ),
        HIGH,
    );
    rig.wait(8.0);
    assert_within(length_of(&rig.points()), 3.0, 0.001);
    assert!(rig.rope.is_asleep());
}

#[test]
fn no_joint_bends_further_than_bend() {
    let sharpest_when_shaken = |bend| {
        let mut rig = Rig::new(
            &prop(PropKind::Chain, 24, 1.5, Physics { bend, ..lossless() }),
            HIGH,
        );
        let sharpest = |frame| {
            let time = f64::from(frame) * FRAME;
            rig.anchor = HIGH
                + DVec3::new((time * 11.0).sin(), (time * 5.0).sin(), (time * 7.0).sin()) * 0.5;
            rig.frame();
            joint_degrees(&rig.points()).fold(0.0, f64::max)
        };
        (0..240).map(sharpest).fold(0.0, f64::max)
    };
    assert!(sharpest_when_shaken(0.0) > 90.0);
    for bend in [0.5, 5.0, 30.0, 90.0] {
        let sharpest = sharpest_when_shaken(bend);
        assert!(
            sharpest > 0.7 * bend && sharpest < bend + 0.01,
            "{sharpest} with a limit of {bend}"
        );
    }
}

#[test]
fn a_rope_lies_half_its_thickness_above_the_floor_or_passes_through_it() {
    for (collide, thickness, height) in [
        (Collide::Floor, 0.2, 0.1),
        (Collide::FloorAndBodies, 0.02, 0.01),
        (Collide::Nothing, 0.02, -1.0),
    ] {
        let prop = prop(
            PropKind::Rope,
            16,
            2.0,
            Physics {
                collide,
                thickness,
                ..damped()
            },
        );
        let mut rig = Rig::released(&prop, DVec3::Z, DVec3::X);
        rig.wait(6.0);
        assert_within(rig.tip().z, height, 0.001);
    }
}

#[test]
fn a_sliding_rope_stops_in_coulombs_distance() {
    for friction in [0.2, 0.5, 2.0] {
        let anchor = DVec3::Z * 0.01;
        let physics = Physics {
            friction,
            collide: Collide::Floor,
            ..lossless()
        };
        let mut rig = Rig::new(&prop(PropKind::Rope, 32, 20.0, physics), anchor);
        rig.rope
            .adopt(&[anchor, anchor + DVec3::X * 20.0], &[DVec3::Y * 2.0; 2]);
        rig.wait(1.5);
        assert_within(rig.tip().y, 2.0 * 2.0 / (2.0 * friction * 9.8), 0.03);
    }
}

#[test]
fn a_rope_lowered_onto_the_floor_lies_down() {
    let mut rig = Rig::new(&PhysicalProp::new(PropKind::Rope), DVec3::Z * 1.5);
    for _ in 0..120 {
        rig.anchor.z -= 0.01;
        rig.frame();
    }
    rig.wait(2.0);
    // 0.9 m of its 1.2 m is spare: 12 of 16 segments, less one that leans.
    assert!(
        rig.points().iter().filter(|point| point.z < 0.011).count() >= 11,
        "{:?}",
        rig.points()
    );
}
