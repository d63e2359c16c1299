//! Props on props, for clients of version 1, which can attach a prop only to a player.

use glam::DVec3;
use whipcord_entities::{Entity, Id, Place, ScriptedPlace, outermost_place, ranges};

use super::mirror::{Dirty, Mirror};
use super::view::{Priority, View};

impl Mirror {
    fn scripted_place(&self, id: Id) -> Option<&ScriptedPlace> {
        self.get(id)?.entity.place.scripted()
    }

    /// A prop that is on another prop, as one that stands by itself where its holder's glide ends,
    /// or is directly on the joint that carries them all. It is `None` for any other entity.
    pub(super) fn without_holding_prop(&self, id: Id) -> Option<Entity> {
        let entity = &self.get(id)?.entity;
        self.scripted_place(entity.place.holder()?)?;
        let (outermost, shown) = outermost_place(id, |id| {
            let place = self.scripted_place(id)?;
            Some((place, place.shown(f64::MAX)))
        })?;
        let edge = DVec3::splat(ranges::COORDINATE.max);
        let position = shown.position.clamp(-edge, edge);
        let mut place = ScriptedPlace::new(position, shown.rotation.normalize());
        (place.dimension, place.attachment) = (outermost.dimension, outermost.attachment);
        let mut entity = entity.clone();
        entity.place = Place::Scripted(place);
        Some(entity)
    }
}

/// Sends the props in view again whose holding prop has changed since the last send.
pub(super) fn resend_props_on_props(mirror: &Mirror, view: &mut View) {
    if mirror.attached.is_empty() {
        return;
    }
    let changed = mirror.changes.keys().copied();
    let mut holders: Vec<Id> = changed
        .filter(|&id| mirror.attached.contains_key(&id) && mirror.slot(id).is_none())
        .collect();
    while let Some(holder) = holders.pop() {
        // A prop is younger than its holder, so this can't go round in a circle.
        for &id in mirror.attached.get(&holder).into_iter().flatten() {
            if id > holder && view.sees(id) {
                view.mark(id, &Dirty::Whole, Priority::Normal);
                holders.push(id);
            }
        }
    }
}
