//! Keeps a camera that follows a character out of the walls.

use glam::DVec3;

use crate::{Solid, SolidKind, Solids};

/// The room that is left around the camera, so that its near plane doesn't cut a wall.
const MARGIN_METRES: f64 = 0.15;

/// How far a camera can go from its target toward `eye`, if a static prop is in the way. Rigid
/// props and invisible walls don't stop it.
pub fn camera_room(solids: &Solids, dimension: u32, target: DVec3, eye: DVec3) -> Option<f64> {
    let back = (eye - target).try_normalize()?;
    let (right, up) = back.any_orthonormal_pair();
    let is_static = |solid: &Solid| solid.kind == SolidKind::Static;
    let distance = |side: DVec3| {
        let side = side * MARGIN_METRES;
        let (from, to) = (target + side, eye + side + back * MARGIN_METRES);
        let hit = solids.raycast(dimension, from, to, is_static)?;
        hit.id.map(|_| (hit.distance - MARGIN_METRES).max(0.0))
    };
    let sides = [DVec3::ZERO, right, -right, up, -up];
    sides.into_iter().filter_map(distance).reduce(f64::min)
}
