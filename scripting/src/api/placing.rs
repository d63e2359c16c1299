//! Where a player or an NPC is, and which way it faces.

use glam::{DQuat, DVec3};
use whipcord_scripting_macros::api;

use super::params::{Dimension, Finite, Orientation, Position};
use super::table::{Call, Output};
use crate::host;

pub(super) struct CharacterCalls;

#[api]
impl CharacterCalls {
    /// A copy of where they stand. Assigning it teleports them.
    #[getter]
    fn position(call: &Call) -> DVec3 {
        call.player().position()
    }

    #[setter]
    fn assign_position(call: &Call, position: Position) -> bool {
        teleport(call, position.0, None)
    }

    /// Their heading, as a turn about z. Assigning it turns them.
    #[getter]
    fn rotation(call: &Call) -> DQuat {
        let movement = call.player().placement().movement;
        movement.stance().frame().rotation
    }

    #[setter]
    fn assign_rotation(call: &Call, rotation: Orientation) -> bool {
        place(call, None, Some(rotation))
    }

    /// Their velocity in m/s.
    #[getter]
    fn velocity(call: &Call) -> DVec3 {
        call.player().placement().movement.velocity
    }

    /// A player sees only what is in their own dimension. It is 4294967295 at first.
    #[getter]
    fn dimension(call: &Call) -> u32 {
        call.player().placement().dimension
    }

    #[setter]
    fn assign_dimension(call: &Call, dimension: Dimension) -> bool {
        Self::set_dimension(call, dimension)
    }

    /// Moves them to a dimension, which is a whole number from 0 to 4294967295.
    #[method]
    fn set_dimension(call: &Call, dimension: Dimension) -> bool {
        if call.player().placement().dimension == dimension.0 {
            return call.world().characters.get(call.id()).is_some();
        }
        let mut world = call.world_mut();
        let Some(placement) = world.place(call.id(), None, None) else {
            return false;
        };
        placement.dimension = dimension.0;
        world.bring_ropes_along(call.id());
        true
    }
}

pub(super) struct Facing;

#[api]
impl Facing {
    /// Their turn about z in degrees, from −180 to 180. At 0 they face +y, and at 90 they face −x.
    #[getter]
    fn heading(call: &Call) -> f64 {
        call.player().placement().movement.heading
    }

    #[setter]
    fn assign_heading(call: &Call, heading: Finite) -> bool {
        call.world_mut()
            .place(call.id(), None, Some(heading.0))
            .is_some()
    }

    /// The direction that they face, with a length of 1.
    #[getter]
    fn forward(call: &Call) -> DVec3 {
        call.player().placement().movement.stance().frame().rotation * DVec3::Y
    }
}

pub(super) fn teleport(call: &Call, position: DVec3, rotation: Option<Orientation>) -> bool {
    const EVENT: &str = "playerTeleported";
    let is_there = place(call, Some(position), rotation);
    if is_there
        && call.player().npc.is_none()
        && call.host.listeners.count(&host::Channel::shared(EVENT)) > 0
    {
        let arguments = vec![call.this.clone(), position.into_value()];
        call.world_mut().raise(EVENT, arguments);
    }
    is_there
}

pub(super) fn place(call: &Call, position: Option<DVec3>, rotation: Option<Orientation>) -> bool {
    let heading = rotation.map(|rotation| heading_degrees(rotation.0));
    call.world_mut()
        .place(call.id(), position, heading)
        .is_some()
}

/// A rotation's twist about z, which a lean forward or to the side doesn't change.
pub(super) fn heading_degrees(rotation: DQuat) -> f64 {
    let (forward, right) = (rotation * DVec3::Y, rotation * DVec3::X);
    let radians = if forward.truncate().length() > 1e-6 {
        (-forward.x).atan2(forward.y)
    } else {
        right.y.atan2(right.x)
    };
    (radians.to_degrees() * 1e9).round() / 1e9 + 0.0
}
