//! The check of moves, against the controller and against moves that ignore walls.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec3};
use whipcord_entities::{DEFAULT_DIMENSION, Primitive};
use whipcord_physics::character::{Passage, Trail};

use crate::yard::Yard;

/// Thin walls, steps, ramps and round things, which lean on and overlap each other.
fn clutter(yard: &mut Yard, random: &mut fastrand::Rng) {
    for _ in 0..70 {
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let at = dvec3(
            between(-9.0, 9.0),
            between(-9.0, 9.0),
            between(-3.0, 1.5).max(0.0),
        );
        let (wide, tall) = (between(0.3, 3.0), between(0.1, 2.5));
        let (shape, size) = match between(0.0, 6.0) as u32 {
            0 | 1 => (Primitive::Box, dvec3(wide, 0.01, tall)),
            2 => (Primitive::Box, dvec3(wide, between(0.3, 2.0), tall / 3.0)),
            3 => (Primitive::Ramp, dvec3(wide, between(0.5, 3.0), tall)),
            4 => (Primitive::Cylinder, dvec3(wide / 3.0, wide / 3.0, tall)),
            _ => (Primitive::Sphere, dvec3(wide, wide / 2.0, tall)),
        };
        yard.add(shape, at, size, between(0.0, 360.0));
    }
}

#[test]
fn the_controllers_moves_pass_the_check_even_when_most_are_lost() {
    let (mut needed_corners, mut metres) = (0, 0.0);
    for seed in 0..std::env::var("WHIPCORD_SEEDS").map_or(12, |seeds| seeds.parse().unwrap()) {
        let (mut random, mut yard) = (fastrand::Rng::with_seed(seed), Yard::new(seed % 2 == 0));
        clutter(&mut yard, &mut random);
        let mut character = yard.stand(DVec3::Z * 6.0);
        let (mut trail, mut accepted, mut walk) =
            (Trail::default(), character.position(), DVec2::ZERO);
        for step in 0..1800 {
            if random.u32(..30) == 0 {
                let home = -character.position().truncate() / 12.0;
                let speed = [1.4, 4.0, 8.0, 20.0][random.usize(..4)];
                walk = (DVec2::from_angle(random.f64() * TAU) + home).normalize() * speed;
            }
            if random.u32(..90) == 0 {
                character.jump();
            }
            let now = yard.now;
            yard.step(&mut character, walk, 1.0 / 60.0, |feet| {
                trail.push(now, feet)
            });
            if step % 3 == 0 && random.u32(..4) == 0 {
                let to = (character.position() * 1000.0).round() / 1000.0;
                let passage = Passage::new(&yard.solids, DEFAULT_DIMENSION, &|_| true);
                if !passage.is_clear(accepted, to) {
                    needed_corners += 1;
                    let corners = trail.corners(to);
                    assert!(
                        passage.is_clear_by(accepted, &corners, to),
                        "seed {seed}, step {step}: {accepted} to {to}"
                    );
                }
                metres += accepted.distance(to);
                accepted = to;
            }
        }
    }
    assert!(
        needed_corners > 10 && metres > 500.0,
        "{needed_corners} in {metres} m"
    );
}

#[test]
fn no_sequence_of_moves_leaves_a_room_with_walls_of_no_thickness() {
    let mut yard = Yard::new(true);
    yard.add(Primitive::Box, DVec3::NEG_Z, dvec3(4.0, 4.0, 5.0), 0.0);
    let (mut random, mut at, mut nearest) = (fastrand::Rng::with_seed(1), DVec3::ZERO, 2.0f64);
    for _ in 0..20_000 {
        let mut point = |from: DVec3| {
            let way = dvec3(random.f64() - 0.3, random.f64() - 0.5, random.f64() - 0.5);
            from + way * 10f64.powf(random.f64() * 8.0 - 6.0)
        };
        let (corners, to) = ([point(at), point(at)], point(at));
        let mut passage = Passage::new(&yard.solids, DEFAULT_DIMENSION, &|_| true);
        assert!(!passage.let_out(at, true), "no move ends inside a wall");
        if passage.is_clear(at, to) || passage.is_clear_by(at, &corners, to) {
            at = to;
        }
        assert!(
            at.x.abs().max(at.y.abs()) < 2.0 && (-2.0..3.0).contains(&at.z),
            "{at}"
        );
        nearest = nearest.min(2.0 - at.x);
    }
    assert!(nearest < 0.101, "{nearest}");
}
