//! Seeded trials over every allowed setting, with the extremes favoured.

use fastrand::Rng;
use whipcord_motion::rope::Detail;

use super::*;

pub const DETAILS: [Detail; 3] = [Detail::Full, Detail::Reduced, Detail::Minimal];

fn any_in(random: &mut Rng, least: f64, most: f64) -> f64 {
    let share = [0.0, 0.0, 1.0, random.f64(), random.f64().powi(8)][random.usize(..5)];
    least + (most - least) * share
}

fn any_physics(random: &mut Rng) -> Physics {
    Physics {
        gravity: any_in(random, 0.0, 30.0),
        damping: any_in(random, 0.0, 5.0),
        mass: any_in(random, 0.05, 10.0),
        air: any_in(random, 0.0, 2.0),
        bend: any_in(random, 0.0, 90.0),
        stiffness: any_in(random, 0.0, 500.0),
        collide: random
            .choice([Collide::Nothing, Collide::Floor, Collide::FloorAndBodies])
            .unwrap(),
        shape: any_in(random, 0.0, 1.0),
        friction: any_in(random, 0.0, 2.0),
        thickness: any_in(random, 0.005, 0.2),
        wind: any_in(random, 0.0, 20.0),
        ..Physics::default()
    }
}

pub fn any_prop(random: &mut Rng) -> PhysicalProp {
    let kind = random.choice(KINDS).unwrap();
    prop(
        kind,
        any_in(random, 2.0, 64.0) as u8,
        any_in(random, 0.2, 20.0),
        any_physics(random),
    )
}

pub fn any_direction(random: &mut Rng) -> DVec3 {
    let mut part = || [0.0, random.f64() - 0.5][random.usize(..2)];
    DVec3::new(part(), part(), part()).normalize_or(DVec3::NEG_Z)
}

/// Overlapping capsules round `centre`. The first is a ball that holds it.
pub fn any_capsules(random: &mut Rng, centre: DVec3) -> Vec<Capsule> {
    let mut end = |spread: f64| centre + any_direction(random) * spread;
    (0..6)
        .map(|index| f64::from(index) * 0.15)
        .map(|s| Capsule {
            from: end(s),
            to: end(s),
            radius: 0.12,
        })
        .collect()
}

#[track_caller]
fn assert_sound(rig: &Rig, prop: &PhysicalProp, seed: u64) {
    let points = rig.points();
    let stretch = length_of(&points) / prop.length;
    let is_elastic = prop.kind != PropKind::Whip && prop.physics.stiffness > 0.0;
    let allowed = if is_elastic {
        0.499..3.001
    } else {
        0.999..1.001
    };
    assert!(
        allowed.contains(&stretch),
        "seed {seed}: {stretch} times the length of {prop:?}"
    );
    assert_eq!(
        (points.len(), points[0]),
        (usize::from(prop.segments) + 1, rig.anchor),
        "seed {seed}"
    );
    if prop.physics.collide != Collide::Nothing {
        assert!(
            points.iter().all(|point| point.z >= rig.anchor.z.min(0.0)),
            "seed {seed}: under the floor"
        );
    }
}

fn maltreat(rig: &mut Rig, prop: &mut PhysicalProp, random: &mut Rng) {
    match random.u32(..60) {
        0 => rig.anchor = (any_direction(random) * 1e5).with_z(any_in(random, -2.0, 3.0)),
        1 => rig.capsules = any_capsules(random, rig.anchor),
        2 => rig.rope.set_detail(random.choice(DETAILS).unwrap()),
        3 => rig.rope.pin_tail(
            random
                .bool()
                .then(|| rig.anchor + any_direction(random) * any_in(random, 0.0, 30.0)),
        ),
        4 => {
            prop.physics = any_physics(random);
            rig.rope.set_physics(&prop.physics);
        }
        5 => {
            let (count, size) = (random.usize(2..34), any_in(random, 0.0, 20.0));
            let points: Vec<_> = (0..count)
                .map(|_| rig.anchor + any_direction(random) * size)
                .collect();
            let velocities: Vec<_> = (0..count)
                .map(|_| any_direction(random) * any_in(random, 0.0, 1e4))
                .collect();
            rig.rope.adopt(&points, &velocities);
        }
        6..20 => {
            rig.along = any_direction(random);
            rig.shape = random
                .bool()
                .then(|| straight(rig.anchor, rig.along * prop.length, prop.segments));
        }
        _ => rig.anchor += any_direction(random) * any_in(random, 0.0, 1.5),
    }
}

#[test]
fn nothing_stretches_a_rope_or_puts_it_under_the_floor() {
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let mut prop = any_prop(random);
        let mut rig = Rig::pointing(
            &prop,
            DVec3::Z * any_in(random, -1.0, 3.0),
            any_direction(random),
        );
        assert_sound(&rig, &prop, seed);
        for _ in 0..150 {
            maltreat(&mut rig, &mut prop, random);
            rig.step(any_in(random, 1.0, 30.0) as u32);
            assert_sound(&rig, &prop, seed);
        }
    }
}

/// Directions can't overflow, so an unstable rope would keep its length and thrash for ever.
#[test]
fn a_shaken_rope_calms_down() {
    let mut restless = Vec::new();
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let mut prop = any_prop(random);
        (prop.physics.damping, prop.physics.wind) = (5.0, 0.0);
        let mut rig = Rig::new(&prop, DVec3::Z);
        let detail = random.choice(DETAILS).unwrap();
        rig.rope.set_detail(detail);
        for _ in 0..30 {
            rig.anchor = DVec3::Z + any_direction(random) * 0.5;
            rig.frame();
        }
        rig.shape = Some(straight(rig.anchor, rig.along * prop.length, prop.segments));
        rig.capsules = any_capsules(random, rig.anchor).split_off(5);
        rig.wait(10.0);
        let mut travel = 0.0;
        for _ in 0..60 {
            let before = rig.points();
            rig.frame();
            travel += furthest_apart(&before, &rig.points());
        }
        if travel > 0.25 * prop.length {
            restless.push(format!(
                "seed {seed}: {travel:.2} m in a second, {detail:?}, {prop:?}"
            ));
        }
    }
    assert!(restless.is_empty(), "{}", restless.join("\n"));
}
