//! The poses of entities that the server's physics moves.

use glam::DVec3;
use whipcord_motion::Transform;

use crate::Id;

/// Says when a simulated entity was at its [place](crate::ScriptedPlace). Later poses arrive as
/// [`BodyMove`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Simulated {
    /// On the server's clock.
    pub time: f64,
    /// Counts the times that it has been put somewhere. Nothing is interpolated from one epoch to
    /// the next.
    pub epoch: u32,
}

/// Where a moving rigid body is at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyMove {
    /// The entity's id.
    pub id: Id,
    /// The low bits of its [epoch](Simulated::epoch).
    pub epoch: u8,
    /// In the world.
    pub transform: Transform,
    /// Of its centre of mass, in m/s.
    pub velocity: DVec3,
    /// About the world's axes, in rad/s.
    pub angular_velocity: DVec3,
}
