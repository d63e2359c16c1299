//! What the client's own player walks among: the solids where they are shown, and the tethers.

use glam::DVec3;
use whipcord_entities::{Id, RopeEnd};
use whipcord_physics::character::{self, Tether};

use crate::Replica;

/// A rigid prop moves only once its tether is taut on the server, so a character may go this much
/// further to drag it.
const DRAG_METRES: f64 = 0.5;
/// A scene moves the rigid props' solids as it draws them. If none has for this long, the session does.
const UNDRAWN_SECONDS: f64 = 0.1;

impl Replica {
    /// How far a camera can go from its target toward `eye`, if a wall is in the way.
    pub fn camera_room(&self, target: DVec3, eye: DVec3) -> Option<f64> {
        character::camera_room(&self.solids, self.own_dimension()?, target, eye)
    }

    pub(crate) fn own_dimension(&self) -> Option<u32> {
        Some(self.movers.get(self.welcome().id)?.placement.dimension)
    }

    /// Whether any solid is on a glide that has not been shown to its end.
    pub(crate) fn has_gliding_solids(&self) -> bool {
        !self.gliding_solids.is_empty()
    }

    /// Moves the gliding and tumbling solids to where they are shown at a server time.
    pub(crate) fn advance_solids(&mut self, now: f64) {
        if now - UNDRAWN_SECONDS > self.bodies.advanced_to {
            self.advance_bodies(now - UNDRAWN_SECONDS, |_, _| {});
        }
        let mut gliding = std::mem::take(&mut self.gliding_solids);
        gliding.retain(|&id| {
            let shown = self.glides.advance_one(id, now);
            match shown {
                Some(shown) => self.solids.move_to(id, shown),
                None => {
                    let entity = self.entities.get(&id).map(|entity| &**entity);
                    let place = entity.and_then(|entity| entity.place.scripted());
                    let glide = place.and_then(|place| place.glide.as_ref());
                    let end = glide.map_or(now, |glide| glide.end());
                    self.solids.update(id, entity, now.max(end));
                }
            }
            shown.is_some() && self.solids.get(id).is_some()
        });
        self.gliding_solids = gliding;
    }

    /// The tethers that hold the client's own player, as they are shown at a server time.
    pub(crate) fn own_tethers(&self, now: f64) -> Vec<Tether> {
        let tether = |(own, other, length): (RopeEnd, RopeEnd, f64)| {
            let other_entity = other.entity().and_then(|id| self.entity(id));
            let is_rigid = other_entity.is_some_and(|entity| entity.is_rigid());
            Some(Tether {
                anchor: self.anchor(other, now)?,
                height: self.height_on_body(own),
                length: length + if is_rigid { DRAG_METRES } else { 0.0 },
            })
        };
        self.tethers_on(self.welcome().id)
            .filter_map(tether)
            .collect()
    }

    /// How far above a character's feet an end is, with the body at rest.
    fn height_on_body(&self, end: RopeEnd) -> f64 {
        let RopeEnd::Entity { joint, offset, .. } = end else {
            return 0.0;
        };
        let joint = joint.and_then(|joint| self.skeleton().joints().get(usize::from(joint)));
        joint.map_or(offset, |joint| joint.rest.point(offset)).z
    }

    fn anchor(&self, end: RopeEnd, now: f64) -> Option<DVec3> {
        let (mut id, mut offset): (Id, _) = match end {
            RopeEnd::Point(point) => return Some(point),
            RopeEnd::Entity { id, offset, .. } => (id, offset),
        };
        let mut height = self.height_on_body(end);
        // The limit ends the search if a server sends props that hold each other.
        for _ in 0..16 {
            if let Some(movement) = self.shown_movement(id, now) {
                let is_other = id != self.welcome().id;
                return is_other.then_some(movement.position + DVec3::Z * height);
            }
            let place = self.entity(id)?.place.scripted()?;
            let solid = self.solids.get(id).map(|solid| solid.transform);
            let shown = solid.or_else(|| self.glides.shown_at(id, now));
            offset = shown.unwrap_or_else(|| place.shown(now)).point(offset);
            let Some(attachment) = place.attachment else {
                return Some(offset);
            };
            id = attachment.holder;
            let joint = Some(attachment.joint);
            height = self.height_on_body(RopeEnd::Entity { id, joint, offset });
        }
        None
    }
}
