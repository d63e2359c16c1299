//! The part that says how an entity behaves physically.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_motion::Bounds;

use crate::{Cloth, Collider, Entity};

/// How a prop that has a collider behaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropPhysics {
    /// Solid and fixed.
    #[default]
    Static,
    /// Solid and falling.
    Rigid,
    /// Not solid.
    None,
}

/// How an entity behaves physically.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Without a collider, this is only passed on to games.
    pub physics: PropPhysics,
    /// Its shape. The props of edition 1 resources have none.
    pub collider: Option<Arc<Collider>>,
    /// Makes it cloth, which is never solid.
    pub cloth: Option<Arc<Cloth>>,
    /// How fast a player may go over the ground, in m/s.
    pub max_speed: Option<f64>,
}

impl Entity {
    /// Its shape, if it is solid. One that is invisible is not, because clients don't know of it,
    /// and nor is one that is attached.
    pub fn collider(&self) -> Option<&Arc<Collider>> {
        let is_solid = self.body.physics != PropPhysics::None
            && self.body.cloth.is_none()
            && self.look.visible
            && self.place.scripted()?.attachment.is_none();
        self.body.collider.as_ref().filter(|_| is_solid)
    }

    /// Whether it is solid and the server simulates it.
    pub fn is_rigid(&self) -> bool {
        self.body.physics == PropPhysics::Rigid && self.collider().is_some()
    }

    /// The middle of its collider in its own frame, with its scale. Without one, this is zero.
    pub fn collider_centre(&self) -> DVec3 {
        let bounds = self.body.collider.as_ref().map(|shape| shape.bounds());
        bounds.map_or(DVec3::ZERO, |bounds| {
            bounds.min.midpoint(bounds.max) * self.look.scale
        })
    }

    /// The box around it in the world, if it is solid. A glide counts as having ended.
    pub fn solid_bounds(&self) -> Option<Bounds> {
        let (local, place) = (self.collider()?.bounds(), self.place.scripted()?);
        Some(
            local
                .scaled(self.look.scale)
                .transformed(&place.transform()),
        )
    }
}
