//! Finds the ground under a character's feet.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec2, DVec3};

use super::body::{CLEARANCE, RIGID_CLEARANCE};
use super::{RADIUS, STEEPEST_DEGREES, Surroundings};
use crate::{Hit, Solid, SolidKind};

/// How far above the feet ground is looked for. It starts just inside the body.
const REACH: f64 = CLEARANCE + 0.002;
/// A character still stands on an edge that is this far from its middle.
const FOOT_RADIUS: f64 = 0.2;

fn is_steep(hit: &Hit) -> bool {
    hit.normal.z < (STEEPEST_DEGREES + 0.01).to_radians().cos()
}

/// The highest surface under `feet`, from `up` above them down to the height `lowest`.
fn probe(world: &Surroundings, feet: DVec3, up: f64, lowest: f64) -> Option<Hit> {
    let cast = |up: f64, rigid: bool| {
        let (from, to) = (feet + DVec3::Z * up, feet.with_z(lowest));
        world.solids.raycast(world.dimension, from, to, |solid| {
            rigid || solid.kind != SolidKind::Rigid
        })
    };
    let hit = cast(up, true)?;
    let solid = hit.id.and_then(|id| world.solids.get(id));
    let is_rigid = solid.is_some_and(|solid| solid.kind == SolidKind::Rigid);
    if is_rigid && hit.position.z > feet.z + RIGID_CLEARANCE {
        return cast(up, false);
    }
    Some(hit)
}

/// Whether a surface is gentle enough to stand on, or is only the sloping side of a step.
fn is_walkable(world: &Surroundings, feet: DVec3, hit: &Hit) -> bool {
    if !is_steep(hit) {
        return true;
    }
    let uphill = -hit.normal.with_z(0.0).normalize_or_zero() * RADIUS;
    let knee = feet + DVec3::Z * REACH;
    let is_fixed = |solid: &Solid| solid.kind != SolidKind::Rigid;
    if world
        .solids
        .raycast(world.dimension, knee, knee + uphill, is_fixed)
        .is_some()
    {
        return false;
    }
    // A little further on, the slope must have ended.
    let beyond = probe(
        world,
        feet + uphill,
        REACH,
        hit.position.z.min(feet.z) - REACH,
    );
    beyond.is_some_and(|beyond| !is_steep(&beyond) || beyond.normal.dot(uphill) > 0.0)
}

/// The ground that feet can stand on, from a step above them down to the height `lowest`. Ground
/// that is less than `slope_drop` below them is taken without looking for an edge to stand on.
pub(super) fn under(
    world: &Surroundings,
    feet: DVec3,
    lowest: f64,
    slope_drop: f64,
) -> Option<Hit> {
    let middle = probe(world, feet, REACH, lowest).filter(|hit| is_walkable(world, feet, hit));
    if middle.is_some_and(|hit| hit.position.z >= feet.z - slope_drop) {
        return middle;
    }
    let rim: [Option<Hit>; 8] = std::array::from_fn(|index| {
        let offset = DVec2::from_angle(index as f64 * FRAC_PI_4) * FOOT_RADIUS;
        probe(world, feet + offset.extend(0.0), 0.02, lowest).filter(|hit| !is_steep(hit))
    });
    let by_height = |a: &Hit, b: &Hit| a.position.z.total_cmp(&b.position.z);
    if middle.is_none() {
        return rim.into_iter().flatten().max_by(by_height);
    }
    // The feet bridge a crack that has ground on both sides.
    let bridge = |index: usize| Some(std::cmp::min_by(rim[index]?, rim[index + 4]?, by_height));
    (0..4).filter_map(bridge).chain(middle).max_by(by_height)
}

/// The sideways push that takes the feet out of a slope that is too steep to stand on.
pub(super) fn out_of_steep(world: &Surroundings, feet: DVec3) -> Option<DVec3> {
    let hit = probe(world, feet, REACH, feet.z)
        .filter(|hit| hit.position.z > feet.z && !is_walkable(world, feet, hit))?;
    let downhill = hit.normal.with_z(0.0);
    let metres = (hit.position.z - feet.z) * hit.normal.z / downhill.length();
    Some(downhill.normalize() * (metres + 1e-5))
}
