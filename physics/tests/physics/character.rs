//! The character controller, on convex solids and on the same shapes as triangles.

use std::sync::Arc;

use glam::{DVec2, DVec3, dvec2, dvec3};
use whipcord_entities::{Collider, MeshFile, Primitive};
use whipcord_motion::Bounds;
use whipcord_physics::character::{Character, Tether, camera_room};

use crate::yard::{Yard, assert_close};

fn highest(path: &[DVec3]) -> f64 {
    path.iter().map(|point| point.z).fold(f64::MIN, f64::max)
}

#[test]
fn steps_of_up_to_35_cm_are_climbed_and_higher_ones_are_not() {
    for (height, climbs) in [
        (0.1, true),
        (0.34, true),
        (0.35, true),
        (0.36, false),
        (0.4, false),
        (0.7, false),
    ] {
        for speed in [0.3, 1.4, 5.0, 20.0] {
            for mut yard in Yard::both() {
                yard.block(dvec3(0.0, 51.0, 0.0), dvec3(100.0, 100.0, height));
                let mut character = yard.stand(DVec3::ZERO);
                let path = yard.walk(&mut character, dvec2(0.3, 1.0) * speed, 2.0 / speed + 0.5);
                let case = format!("{height} m at {speed} m/s ends at {}", character.position());
                assert_eq!(character.position().y > 1.0, climbs, "{case}");
                assert!(
                    (highest(&path) - if climbs { height } else { 0.0 }).abs() < 1e-6,
                    "{case}"
                );
            }
        }
    }
}

#[test]
fn slopes_of_up_to_45_degrees_are_climbed_and_steeper_ones_are_not() {
    for (degrees, climbs) in [
        (20.0, true),
        (44.0, true),
        (45.0, true),
        (46.0, false),
        (50.0, false),
        (70.0, false),
    ] {
        for speed in [1.0, 6.0] {
            for mut yard in Yard::both() {
                let slope = f64::to_radians(degrees).tan();
                yard.add(
                    Primitive::Ramp,
                    dvec3(0.0, 6.0, 0.0),
                    dvec3(50.0, 10.0, 10.0 * slope),
                    0.0,
                );
                let mut character = yard.stand(DVec3::ZERO);
                yard.walk(&mut character, dvec2(0.5, 1.0) * speed, 6.0 / speed);
                if climbs {
                    assert_close(character.position(), dvec3(3.0, 6.0, 5.0 * slope), 0.01);
                    let stood = character.position();
                    yard.walk(&mut character, DVec2::ZERO, 0.5);
                    assert_close(character.position(), stood, 1e-3);
                    assert!(character.is_settled());
                } else {
                    assert_close(character.position(), dvec3(3.0, 0.95, 0.0), 0.06);
                }
            }
        }
    }
}

#[test]
fn a_steep_slope_is_slid_down_and_jumping_does_not_climb_it() {
    for mut yard in Yard::both() {
        yard.add(
            Primitive::Ramp,
            dvec3(0.0, 5.0, 0.0),
            dvec3(10.0, 10.0, 11.92),
            0.0,
        );
        let mut character = Character::new(dvec3(0.0, 4.0, 5.0));
        yard.walk(&mut character, DVec2::ZERO, 3.0);
        assert_close(character.position(), DVec3::ZERO, 0.21);
        for _ in 0..30 {
            character.jump();
            assert!(highest(&yard.walk(&mut character, DVec2::Y * 4.0, 0.2)) < 1.1);
        }
    }
}

#[test]
fn a_low_kerb_with_a_steep_side_is_a_step() {
    let mut yard = Yard::new(false);
    yard.add(
        Primitive::Ramp,
        dvec3(0.0, 1.05, 0.0),
        dvec3(4.0, 0.1, 0.2),
        0.0,
    );
    yard.block(dvec3(0.0, 3.1, 0.0), dvec3(4.0, 4.0, 0.2));
    let mut character = yard.stand(DVec3::ZERO);
    yard.walk(&mut character, DVec2::Y, 2.0);
    assert_close(character.position(), dvec3(0.0, 2.0, 0.2), 1e-3);
}

#[test]
fn stairs_are_walked_smoothly_and_without_leaving_the_ground() {
    for mut yard in Yard::both() {
        for step in (1..=10).map(f64::from) {
            yard.block(
                dvec3(0.0, 5.0 + 0.3 * step, 0.0),
                dvec3(2.0, 10.0, 0.2 * step),
            );
        }
        let mut character = yard.stand(DVec3::ZERO);
        for (speed, end) in [(4.0, dvec3(0.0, 4.0, 2.0)), (-4.0, DVec3::ZERO)] {
            for _ in 0..60 {
                let before = character.position();
                yard.walk(&mut character, DVec2::Y * speed, 1.0 / 60.0);
                assert!(character.is_grounded());
                assert!((character.position().z - before.z).abs() < 0.08);
            }
            assert_close(character.position(), end, 0.01);
        }
    }
}

#[test]
fn a_wall_is_slid_along_and_a_corner_stops_at_any_speed_and_distance() {
    for origin in [DVec3::ZERO, dvec3(99_000.0, -99_000.0, 0.0)] {
        for mut yard in Yard::both() {
            yard.block(origin + dvec3(0.0, 1.005, 0.0), dvec3(20.0, 0.01, 3.0));
            yard.block(origin + dvec3(5.005, 0.0, 0.0), dvec3(0.01, 20.0, 3.0));
            let mut character = yard.stand(origin);
            yard.walk(&mut character, DVec2::ONE, 3.0);
            assert_close(character.position() - origin, dvec3(3.0, 0.7, 0.0), 1e-5);
            assert_close(character.velocity(), DVec3::X, 1e-4);
            yard.walk(&mut character, DVec2::ONE * 200.0, 0.2);
            assert_close(character.position() - origin, dvec3(4.7, 0.7, 0.0), 1e-5);
            assert_eq!(character.velocity(), DVec3::ZERO);
        }
    }
}

#[test]
fn a_jump_is_the_same_parabola_at_any_frame_rate() {
    for rate in [60, 75, 144, 1000] {
        let mut yard = Yard::new(false);
        let mut character = yard.stand(DVec3::ZERO);
        character.jump();
        for step in 1..=rate {
            yard.step(&mut character, DVec2::X, 1.0 / f64::from(rate), |_| {});
            let time = f64::from(step) / f64::from(rate);
            let height = (4.5 * time - 9.81 * time * time / 2.0).max(0.0);
            assert_close(character.position(), dvec3(time, 0.0, height), 1e-6);
            if step == rate / 3 {
                character.jump();
            }
        }
    }
}

#[test]
fn a_ceiling_ends_a_jump_and_a_ledge_can_be_jumped_onto() {
    for mut yard in Yard::both() {
        yard.block(dvec3(0.0, 0.0, 2.2), dvec3(2.0, 2.0, 0.1));
        yard.block(dvec3(0.0, 10.0, 0.0), dvec3(4.0, 10.0, 1.0));
        let mut character = yard.stand(DVec3::ZERO);
        character.jump();
        assert!((highest(&yard.walk(&mut character, DVec2::ZERO, 0.5)) - 0.4).abs() < 1e-3);
        assert!(character.is_grounded());
        yard.walk(&mut character, DVec2::Y * 2.0, 3.0);
        assert_close(character.position(), DVec3::Y * 4.7, 1e-4);
        character.jump();
        yard.walk(&mut character, DVec2::Y * 2.0, 1.5);
        assert!((character.position().z - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_long_fall_stops_on_a_thin_platform_and_a_crack_is_bridged() {
    for mut yard in Yard::both() {
        yard.solids.set_floor(false);
        for side in [-1.0, 1.0] {
            yard.block(dvec3(side * 1.02, 0.0, -0.01), dvec3(2.0, 2.0, 0.01));
        }
        let mut character = Character::new(DVec3::Z * 400.0);
        yard.walk(&mut character, DVec2::ZERO, 11.0);
        assert_close(character.position(), DVec3::ZERO, 1e-6);
    }
}

#[test]
fn a_rider_goes_and_turns_with_a_platform() {
    for mut yard in Yard::both() {
        let size = dvec3(6.0, 6.0, 0.5);
        let waiting = yard.block(DVec3::Z * 5.0, size);
        let mut character = yard.stand(dvec3(2.0, 0.0, 5.5));
        yard.solids.update(waiting, None, yard.now);
        yard.glider(DVec3::Z * 5.0, size, dvec3(20.0, 0.0, 1.0), 90.0);
        yard.step(&mut character, DVec2::ZERO, 1e-6, |_| {});
        let mut turn = 0.0;
        for _ in 0..270 {
            yard.walk(&mut character, DVec2::ZERO, 1.0 / 60.0);
            turn += character.turn();
            assert!(character.is_grounded() && character.velocity() == DVec3::ZERO);
        }
        assert_close(character.position(), dvec3(20.0, 2.0, 1.5), 1e-3);
        assert!((turn - 90.0).abs() < 0.01);
    }
}

#[test]
fn a_jump_on_a_moving_platform_lands_on_the_same_spot() {
    let mut yard = Yard::new(false);
    let id = yard.glider(DVec3::ZERO, dvec3(2.0, 2.0, 0.5), DVec3::X * 20.0, 0.0);
    let mut character = yard.stand(DVec3::Z * 0.5);
    let spot = |yard: &Yard, character: &Character| {
        character.position() - yard.solids.get(id).unwrap().transform.position
    };
    let before = spot(&yard, &character);
    character.jump();
    yard.walk(&mut character, DVec2::ZERO, 1.5);
    assert_close(spot(&yard, &character), before, 0.1);
}

#[test]
fn a_gliding_wall_pushes_but_never_through_a_fixed_one() {
    for mut yard in Yard::both() {
        yard.block(dvec3(4.005, 0.0, 0.0), dvec3(0.01, 20.0, 9.0));
        yard.glider(DVec3::X * -1.0, dvec3(0.2, 6.0, 3.0), DVec3::X * 7.0, 0.0);
        let mut character = Character::new(DVec3::ZERO);
        yard.walk(&mut character, DVec2::ZERO, 1.5);
        assert_close(character.position(), DVec3::X * 2.4, 1e-3);
        for point in yard.walk(&mut character, DVec2::ZERO, 3.0) {
            assert!(point.x < 3.71, "{point}");
        }
    }
}

#[test]
fn a_character_gets_out_of_a_solid_that_appears_around_it() {
    for size in [0.2, 1.0, 4.0, 30.0] {
        let mut yard = Yard::new(false);
        yard.block(dvec3(0.6, 0.0, 0.0), dvec3(0.01, 100.0, 100.0));
        let mut character = yard.stand(DVec3::ZERO);
        yard.block(DVec3::ZERO, dvec3(size, size, 50.0));
        yard.walk(&mut character, DVec2::ZERO, 0.1);
        let at = character.position();
        let out = at.x.abs().max(at.y.abs()) - size / 2.0;
        assert!(
            at.x < 0.3 && out > 0.2 && out < 0.6 + 0.15 * size,
            "{at} for {size}"
        );
    }
}

#[test]
fn a_rigid_prop_is_stood_on_and_pressed_but_not_stepped_onto() {
    let mut yard = Yard::new(false);
    yard.rigid(DVec3::Y * 2.0, dvec3(1.0, 1.0, 0.3));
    let mut character = yard.stand(DVec3::ZERO);
    yard.walk(&mut character, DVec2::Y, 3.0);
    assert_close(character.position(), DVec3::Y * 1.22, 0.02);
    assert_eq!(character.velocity(), DVec3::Y * 0.5);
    character.jump();
    yard.walk(&mut character, DVec2::Y, 0.8);
    yard.walk(&mut character, DVec2::ZERO, 0.5);
    assert_close(character.position(), dvec3(0.0, 2.0, 0.3), 0.1);
}

#[test]
fn a_character_holds_still_until_a_mesh_near_it_has_loaded() {
    let mut yard = Yard::new(false);
    let bounds = Bounds::around([DVec3::splat(-9.0), DVec3::splat(9.0)]);
    let file = MeshFile {
        part: Default::default(),
        resource: "r".into(),
        path: "level.glb".into(),
        version: 1,
        bounds,
    };
    let mut level = yard.entity(Primitive::Box, DVec3::ZERO, DVec3::ONE, 0.0);
    level.body.collider = Some(Arc::new(Collider::Mesh(file.clone())));
    yard.put(&level);
    let mut character = Character::new(DVec3::Z * 3.0);
    yard.walk(&mut character, DVec2::X, 1.0);
    assert_eq!(character.position(), DVec3::Z * 3.0);
    yard.solids.supply(&file, None);
    yard.walk(&mut character, DVec2::X, 1.0);
    assert_close(character.position(), DVec3::X, 1e-9);
}

#[test]
fn a_tether_holds_reels_in_and_lifts() {
    let mut yard = Yard::new(false);
    yard.tethers.push(Tether {
        anchor: DVec3::Z * 4.0,
        height: 1.0,
        length: 5.0,
    });
    let mut character = yard.stand(DVec3::ZERO);
    yard.walk(&mut character, DVec2::X * 20.0, 1.0);
    assert_close(character.position(), DVec3::X * 4.0, 1e-6);
    yard.tethers[0].length = 3.25;
    yard.walk(&mut character, DVec2::ZERO, 1.0);
    assert_close(character.position(), DVec3::X * 1.25, 1e-6);
    yard.tethers[0].length = 2.0;
    yard.walk(&mut character, DVec2::ZERO, 40.0);
    assert_close(character.position(), DVec3::Z, 0.01);
}

#[test]
fn a_character_on_a_2_m_tether_swings_with_a_period_of_2_84_s() {
    let mut yard = Yard::new(false);
    yard.tethers.push(Tether {
        anchor: DVec3::Z * 10.0,
        height: 1.0,
        length: 2.0,
    });
    let mut character = Character::new(dvec3(0.2, 0.0, 9.0 - 3.96f64.sqrt()));
    let path = yard.walk(&mut character, DVec2::ZERO, 10.0);
    let crosses = |&index: &usize| path[index - 1].x > 0.0 && path[index].x <= 0.0;
    let crossings: Vec<usize> = (1..path.len()).filter(crosses).collect();
    let period = (crossings[3] - crossings[0]) as f64 / 180.0;
    assert!((period / 2.84 - 1.0).abs() < 0.02, "{period}");
}

#[test]
fn a_camera_stops_short_of_a_wall_but_not_of_a_rigid_prop() {
    let mut yard = Yard::new(false);
    yard.block(DVec3::Y * -3.5, dvec3(9.0, 1.0, 9.0));
    yard.rigid(DVec3::Y * -1.0, dvec3(1.0, 1.0, 3.0));
    let room = |y: f64| {
        camera_room(
            &yard.solids,
            whipcord_entities::DEFAULT_DIMENSION,
            DVec3::Z,
            dvec3(0.0, y, 1.0),
        )
    };
    assert!((room(-5.0).unwrap() - 2.85).abs() < 1e-6);
    assert_eq!((room(-2.5), room(5.0)), (None, None));
}
