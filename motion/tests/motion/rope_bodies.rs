//! Collisions with capsules, and sleeping.

use whipcord_motion::rope::Detail;

use super::*;

const HAND: DVec3 = DVec3::new(0.0, 0.0, 2.0);

/// A level bar along y, as thick as an arm.
fn bar(x: f64, z: f64) -> Capsule {
    Capsule {
        from: DVec3::new(x, -1.0, z),
        to: DVec3::new(x, 1.0, z),
        radius: 0.05,
    }
}

/// The least distance from a bar's axis to any part of the rope.
fn distance_to(bar: &Capsule, points: &[DVec3]) -> f64 {
    let samples = points
        .windows(2)
        .flat_map(|ends| straight(ends[0], ends[1] - ends[0], 50));
    samples
        .map(|point| (point - bar.from).with_y(0.0).length())
        .fold(f64::MAX, f64::min)
}

fn dropped_on_a_bar(kind: PropKind, segments: u8, collide: Collide) -> Rig {
    let mut rig = Rig::released(
        &prop(
            kind,
            segments,
            1.6,
            Physics {
                collide,
                ..damped()
            },
        ),
        HAND,
        DVec3::X,
    );
    rig.capsules = vec![bar(5.0, 1.0), bar(0.5, 1.8)];
    rig.wait(8.0);
    rig
}

#[test]
fn a_rope_drapes_over_a_capsule_and_sleeps_there_until_it_goes() {
    for (kind, segments) in [
        (PropKind::Rope, 6),
        (PropKind::Rope, 16),
        (PropKind::Chain, 64),
        (PropKind::Whip, 20),
    ] {
        let mut rig = dropped_on_a_bar(kind, segments, Collide::FloorAndBodies);
        assert_within(
            distance_to(&rig.capsules[1], &rig.points()),
            0.05 + 0.01,
            0.04,
        );
        assert!(
            rig.tip().x > 0.5 && rig.rope.is_asleep(),
            "{kind:?} of {segments}: {:?}",
            rig.points()
        );

        rig.capsules[0] = bar(4.0, 1.0);
        rig.capsules.reverse();
        rig.frame();
        assert!(rig.rope.is_asleep(), "a distant capsule moved");
        rig.capsules.clear();
        rig.frame();
        assert!(!rig.rope.is_asleep());
    }
}

#[test]
fn capsules_count_only_when_the_rope_collides_with_bodies() {
    for collide in [Collide::Floor, Collide::Nothing] {
        assert!(dropped_on_a_bar(PropKind::Rope, 16, collide).tip().x.abs() < 0.01);
    }
}

#[test]
fn a_moving_capsule_wakes_a_rope_and_sweeps_it_aside() {
    for speed in [0.5, 8.0] {
        let mut rig = Rig::new(&prop(PropKind::Rope, 16, 1.6, Physics::default()), HAND);
        rig.wait(2.0);
        assert!(rig.rope.is_asleep());
        for frame in 0..(0.8 / speed / FRAME) as u32 {
            rig.capsules = vec![bar(-0.3 + speed * f64::from(frame) * FRAME, 1.3)];
            rig.frame();
            assert!(distance_to(&rig.capsules[0], &rig.points()) > 0.04);
        }
        assert!(
            rig.points()
                .iter()
                .any(|point| point.x > rig.capsules[0].from.x),
            "it passed through at {speed} m/s"
        );
    }
}

#[test]
fn a_fast_lash_does_not_pass_through_an_arm() {
    let mut rig = Rig::pointing(
        &prop(PropKind::Whip, 20, 1.6, Physics::default()),
        HAND,
        DVec3::X,
    );
    rig.rope.adopt(
        &[HAND, HAND + DVec3::X * 1.6],
        &[DVec3::ZERO, DVec3::NEG_Z * 50.0],
    );
    rig.capsules = vec![bar(1.1, 1.7)];
    for _ in 0..60 {
        rig.step(1);
        assert!(distance_to(&rig.capsules[0], &rig.points()) > 0.03);
    }
}

#[test]
fn a_rope_held_inside_a_capsule_comes_to_rest() {
    for offset in [0.0, 0.05, 0.14] {
        let mut rig = Rig::new(
            &prop(PropKind::Rope, 16, 1.2, damped()),
            HAND + DVec3::X * offset,
        );
        rig.capsules = vec![Capsule {
            from: HAND + DVec3::Z * 0.2,
            to: HAND - DVec3::Z * 0.4,
            radius: 0.15,
        }];
        rig.wait(5.0);
        assert!(rig.rope.is_asleep());
    }
}

#[test]
fn a_swung_rope_falls_asleep_in_the_air_and_on_the_floor() {
    let sizes = [(2, 0.5), (20, 1.6), (64, 0.2), (64, 6.0)];
    for (kind, bend) in [
        (PropKind::Rope, 0.0),
        (PropKind::Chain, 15.0),
        (PropKind::Whip, 0.0),
    ] {
        for ((segments, length), height) in sizes
            .into_iter()
            .flat_map(|size| [(size, 0.4), (size, 2.0)])
        {
            for detail in [Detail::Full, Detail::Minimal] {
                let prop = prop(
                    kind,
                    segments,
                    length,
                    Physics {
                        bend,
                        damping: 2.0,
                        ..Physics::default()
                    },
                );
                let mut rig = Rig::released(&prop, DVec3::Z * height * length, DVec3::X);
                rig.rope.set_detail(detail);
                rig.wait(0.5);
                assert!(!rig.rope.is_asleep());
                rig.wait(15.0);
                assert!(
                    rig.rope.is_asleep(),
                    "{kind:?} of {segments} on {length} m at {height}, {detail:?}"
                );
            }
        }
    }
}

#[test]
fn a_new_rope_is_at_rest_with_its_excess_on_the_floor() {
    let mut rig = Rig::new(
        &prop(PropKind::Rope, 30, 3.0, Physics::default()),
        DVec3::Z * 1.01,
    );
    let new = rig.points();
    assert!(rig.tip().distance(DVec3::new(0.0, 2.0, 0.01)) < 0.001);
    rig.wait(2.0);
    assert!(rig.rope.is_asleep() && furthest_apart(&new, &rig.points()) < 0.002);
}

#[test]
fn a_sleeping_whip_wakes_only_for_a_change() {
    let wakes = |change: fn(&mut Rig)| {
        let mut rig = Rig::new(&prop(PropKind::Whip, 20, 1.6, damped()), HAND);
        rig.wait(6.0);
        assert!(rig.rope.is_asleep());
        change(&mut rig);
        rig.frame();
        !rig.rope.is_asleep()
    };
    assert!(wakes(|rig| rig.anchor.x += 0.001));
    assert!(wakes(
        |rig| rig.along = DVec3::new(0.01, 1.0, 0.0).normalize()
    ));
    assert!(wakes(|rig| rig.rope.set_physics(&Physics {
        gravity: 3.0,
        ..damped()
    })));
    assert!(!wakes(|rig| rig.rope.set_physics(&damped())));
    assert!(!wakes(|rig| rig.rope.set_physics(&Physics {
        mass: 3.0,
        ..damped()
    })));
    assert!(!wakes(|rig| rig.rope.set_detail(Detail::Reduced)));
}

#[test]
fn a_rope_comes_to_rest_in_the_groove_between_two_capsules() {
    let mut rig = Rig::released(&prop(PropKind::Rope, 16, 1.2, damped()), HAND, DVec3::Y);
    let leg = |x| Capsule {
        from: HAND + DVec3::new(x, 0.3, -0.2),
        to: HAND + DVec3::new(x, 0.8, -0.3),
        radius: 0.08,
    };
    rig.capsules = vec![leg(-0.07), leg(0.06)];
    rig.wait(8.0);
    assert!(
        rig.tip().y > 0.8 && rig.rope.is_asleep(),
        "{:?}",
        rig.points()
    );
}
