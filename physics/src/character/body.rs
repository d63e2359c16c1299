//! The body's capsule: what it overlaps, and how it is pushed out.

use glam::DVec3;
use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;
use whipcord_entities::Id;
use whipcord_motion::Bounds;

use super::{HEIGHT, RADIUS, STEP_HEIGHT, Surroundings, ground};
use crate::convert::{from_vector, to_vector};
use crate::{Solid, SolidKind};

/// How far the body floats above the feet. It just clears the highest step.
pub(super) const CLEARANCE: f64 = STEP_HEIGHT + 0.005;
/// The same for rigid props, which a character pushes away instead of stepping on.
pub(super) const RIGID_CLEARANCE: f64 = 0.12;
/// An overlap this shallow counts as touching.
pub(super) const TOUCH_METRES: f64 = 1e-3;
/// How many times the body is pushed in one move. A corner takes several.
const MOST_PUSHES: usize = 8;

/// The surface that the capsule's axis sweeps in a straight move.
pub(super) struct Axis {
    /// The lower end, at the start of the move.
    bottom: DVec3,
    height: f64,
    travel: DVec3,
}

impl Axis {
    pub(super) fn swept(from: DVec3, to: DVec3) -> Self {
        Self {
            travel: to - from,
            ..Self::at(from, CLEARANCE)
        }
    }

    fn at(feet: DVec3, clearance: f64) -> Self {
        Self {
            bottom: feet + DVec3::Z * (clearance + RADIUS),
            height: HEIGHT - clearance - 2.0 * RADIUS,
            travel: DVec3::ZERO,
        }
    }

    pub(super) fn bounds(&self, radius: f64) -> Bounds {
        let (bottom, top) = (self.bottom, self.bottom + DVec3::Z * self.height);
        Bounds::around([bottom, top, bottom + self.travel, top + self.travel]).grown(radius)
    }

    /// The shortest line from a solid to the axis, if it is shorter than `radius`. It is zero if
    /// they meet.
    pub(super) fn gap(&self, solid: &Solid, radius: f64) -> Option<DVec3> {
        let mut shortest = None::<DVec3>;
        solid.pieces(&self.bounds(radius), |pose, piece| {
            let most = shortest.map_or(radius, DVec3::length);
            let Some(piece) = piece.as_support_map().filter(|_| most > 0.0) else {
                return;
            };
            // Measuring from the axis keeps the numbers small, however far out the character is.
            let pose = Pose::from_parts(pose.translation - to_vector(self.bottom), pose.rotation);
            let mut simplex = VoronoiSimplex::new();
            simplex.reset(CsoPoint::from_shapes(&pose, self, piece, Vector::X));
            let gap = match gjk::closest_points(&pose, self, piece, most, true, &mut simplex) {
                GJKResult::ClosestPoints(on_axis, on_piece, _) => from_vector(on_axis - on_piece),
                GJKResult::Intersection => DVec3::ZERO,
                GJKResult::NoIntersection(_) | GJKResult::Proximity(_) => return,
            };
            if gap.length() < most {
                shortest = Some(gap);
            }
        });
        shortest
    }
}

impl SupportMap for Axis {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let travel = to_vector(self.travel);
        let along = if direction.dot(travel) > 0.0 {
            travel
        } else {
            Vector::ZERO
        };
        along + Vector::Z * if direction.z > 0.0 { self.height } else { 0.0 }
    }
}

/// How deep the body is in each kind of solid, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Overlap {
    pub(super) fixed: f64,
    pub(super) gliding: f64,
    pub(super) rigid: f64,
    /// From the solid that it is deepest in to the axis.
    gap: Option<DVec3>,
}

impl Overlap {
    pub(super) fn at(world: &Surroundings, feet: DVec3, ignored: Option<Id>) -> Self {
        let mut overlap = Self::default();
        let bounds = Axis::at(feet, RIGID_CLEARANCE).bounds(RADIUS);
        world.solids.near(world.dimension, &bounds, |solid| {
            let (clearance, depth) = match solid.kind {
                _ if Some(solid.id) == ignored => return,
                SolidKind::Rigid => (RIGID_CLEARANCE, &mut overlap.rigid),
                _ if solid.is_gliding() => (CLEARANCE, &mut overlap.gliding),
                _ => (CLEARANCE, &mut overlap.fixed),
            };
            let Some(gap) = Axis::at(feet, clearance).gap(solid, RADIUS - 1e-7) else {
                return;
            };
            *depth = depth.max(RADIUS - gap.length());
            // A solid that the axis is inside gives no direction to push in.
            if gap.length() > 1e-6 && overlap.gap.is_none_or(|old| gap.length() < old.length()) {
                overlap.gap = Some(gap);
            }
        });
        overlap
    }
}

/// The ways in which solids may push the body during a move.
#[derive(Clone, Copy, Debug)]
pub(super) enum Push {
    /// Only sideways, so that walking into a steep slope doesn't climb it. The number is the
    /// height that the feet stand at.
    Sideways(f64),
    /// Straight out of each surface.
    Outward,
    /// Like `Outward`, while this solid carries the character.
    Carried(Id),
}

/// Where a move ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moved {
    pub(super) feet: DVec3,
    pub(super) has_met_rigid: bool,
}

/// Moves the feet by much less than the body's radius, and slides them along what is in the way.
pub(super) fn slide(world: &Surroundings, from: DVec3, by: DVec3, push: Push) -> Moved {
    let ignored = match push {
        Push::Carried(id) => Some(id),
        _ => None,
    };
    let (mut feet, mut has_met_rigid) = (from + by, false);
    let mut overlap = Overlap::at(world, feet, ignored);
    for _ in 0..MOST_PUSHES {
        has_met_rigid |= overlap.rigid > 0.0;
        let out = match (overlap.gap, push) {
            (Some(gap), Push::Sideways(_)) => {
                let across = gap.with_z(0.0);
                let needed = (RADIUS * RADIUS - gap.z * gap.z).sqrt() - across.length();
                (across.length() > 1e-4).then(|| across.normalize() * needed)
            }
            (Some(gap), _) => Some(gap.normalize() * (RADIUS - gap.length())),
            (None, Push::Sideways(level)) => ground::out_of_steep(world, feet.with_z(level)),
            (None, Push::Outward) => ground::out_of_steep(world, feet),
            (None, Push::Carried(_)) => None,
        };
        let Some(out) = out else { break };
        feet += out;
        overlap = Overlap::at(world, feet, ignored);
    }
    // The body has not fitted. Nothing may force it into a fixed solid, which the server checks.
    if overlap.fixed > TOUCH_METRES && overlap.fixed > Overlap::at(world, from, ignored).fixed {
        feet = from;
    }
    Moved {
        feet,
        has_met_rigid,
    }
}
