//! Whether a character can have gone straight from one place to another.
//!
//! Only a thin core of the body is tested. The rest is the margin for rounding, and for a curved
//! path that is known by a few points. The core is swept along the whole line, so no wall is too
//! thin to stop it.

use std::cell::Cell;
use std::f64::consts::FRAC_PI_4;

use glam::{DVec2, DVec3};
use whipcord_entities::Id;

use super::Surroundings;
use super::body::{Axis, Overlap, TOUCH_METRES};
use crate::{Solid, SolidKind, Solids};

/// A move may not end with the body's axis this close to a solid,
const END_RADIUS: f64 = 0.1;
/// nor pass this close to one.
const PATH_RADIUS: f64 = 0.08;
/// An axis this close is inside the solid. It is less than `END_RADIUS`, so no move can get there.
const INSIDE_RADIUS: f64 = 0.09;
/// A longer move is tested in parts, so that each meets few triangles.
const PART_METRES: f64 = 2.0;
/// A move that needs more parts than this is refused.
const MOST_PARTS: u32 = 4096;
/// How far a character that is inside a mesh may go through that mesh, to get out.
pub const ESCAPE_METRES: f64 = 3.0;

/// Tests straight moves against the solids that a filter accepts.
pub struct Passage<'a> {
    solids: &'a Solids,
    dimension: u32,
    filter: &'a dyn Fn(&Solid) -> bool,
    ignored: Vec<Id>,
    parts: Cell<u32>,
}

impl std::fmt::Debug for Passage<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Passage(ignoring {:?})", self.ignored)
    }
}

impl<'a> Passage<'a> {
    /// Tests moves in one dimension. The floor is not among the solids.
    pub fn new(solids: &'a Solids, dimension: u32, filter: &'a dyn Fn(&Solid) -> bool) -> Self {
        Self {
            solids,
            dimension,
            filter,
            ignored: Vec::new(),
            parts: Cell::new(0),
        }
    }

    /// How many short moves have been tested, as a measure of the work done.
    pub fn parts(&self) -> u32 {
        self.parts.get()
    }

    /// Ignores from now on the solids that a character with its feet here is inside, so that it can
    /// leave them. Meshes are ignored only if `meshes_too`. Returns whether it is inside any solid.
    pub fn let_out(&mut self, feet: DVec3, meshes_too: bool) -> bool {
        let (axis, mut is_inside) = (Axis::swept(feet, feet), false);
        let bounds = axis.bounds(INSIDE_RADIUS);
        self.solids.near(self.dimension, &bounds, |solid| {
            if (self.filter)(solid) && axis.gap(solid, INSIDE_RADIUS).is_some() {
                is_inside = true;
                if meshes_too || !solid.is_concave() {
                    self.ignored.push(solid.id);
                }
            }
        });
        is_inside
    }

    /// Whether nothing is in the way of feet that go straight from one point to another.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        self.parts.set(self.parts.get() + 1);
        let (path, end) = (Axis::swept(from, to), Axis::swept(to, to));
        let is_long = from.distance(to) > PART_METRES;
        let (mut is_blocked, mut needs_parts) = (false, false);
        let bounds = path.bounds(END_RADIUS);
        self.solids.near(self.dimension, &bounds, |solid| {
            if is_blocked || self.ignored.contains(&solid.id) || !(self.filter)(solid) {
                return;
            }
            if is_long {
                needs_parts = true;
            } else if let Some(gap) = path.gap(solid, END_RADIUS) {
                is_blocked = gap.length() < PATH_RADIUS || end.gap(solid, END_RADIUS).is_some();
            }
        });
        if needs_parts {
            let middle = from.midpoint(to);
            return self.parts() < MOST_PARTS
                && self.is_clear(from, middle)
                && self.is_clear(middle, to);
        }
        !is_blocked
    }

    /// Whether a character can have got from one point to another by way of the last few of these
    /// corners, which are in the order that it passed them.
    pub fn is_clear_by(&self, from: DVec3, corners: &[DVec3], to: DVec3) -> bool {
        let mut next = to;
        for &corner in corners.iter().rev() {
            if !self.is_clear(corner, next) {
                return false;
            }
            if self.is_clear(from, corner) {
                return true;
            }
            next = corner;
        }
        false
    }
}

/// A free place near a character that is inside a solid, and which the server lets it go to.
pub(super) fn way_out(world: &Surroundings, feet: DVec3) -> Option<DVec3> {
    let is_fixed = |solid: &Solid| solid.kind != SolidKind::Rigid && !solid.is_gliding();
    let sideways = (0..8).map(|index| DVec2::from_angle(f64::from(index) * FRAC_PI_4).extend(0.0));
    // From 0.2 m to about 200 m.
    (0..39)
        .map(|ring| 0.2 * 1.2f64.powi(ring))
        .find_map(|metres| {
            let mut places = sideways
                .clone()
                .chain([DVec3::Z])
                .map(|way| feet + way * metres);
            places.find(|&place| {
                let overlap = Overlap::at(world, place, None);
                overlap.fixed.max(overlap.gliding) <= TOUCH_METRES && {
                    let mut passage = Passage::new(world.solids, world.dimension, &is_fixed);
                    passage.let_out(feet, metres < ESCAPE_METRES - 1.0);
                    passage.is_clear(feet, place)
                }
            })
        })
}
