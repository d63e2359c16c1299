//! Finds the props near a point. The index is built when a script first asks.

use std::collections::BTreeSet;

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_motion::Bounds;
use whipcord_physics::BoxTree;

use super::{Prop, World};

#[derive(Debug, Default)]
pub(super) struct PropIndex {
    /// Of the props that stand still, in all dimensions.
    tree: BoxTree,
    gliding: BTreeSet<Id>,
    stale: BTreeSet<Id>,
}

impl World {
    /// Notes that a prop has been made, moved or removed.
    pub(super) fn note_prop_moved(&mut self, id: Id) {
        if let Some(index) = &mut self.prop_index {
            if self.props.get(id).is_some() {
                index.stale.insert(id);
            } else {
                index.stale.remove(&id);
                index.gliding.remove(&id);
                index.tree.remove(id);
            }
        }
    }

    /// The props within a radius that `keep` accepts, each with its distance. Attached props have
    /// no position of their own, and are left out.
    pub(crate) fn props_near(
        &mut self,
        position: DVec3,
        radius: f64,
        keep: impl Fn(Id, &Prop) -> bool,
    ) -> Vec<(f64, Id)> {
        let (props, now) = (&self.props, self.now);
        let index = self.prop_index.get_or_insert_with(|| PropIndex {
            stale: props.iter().map(|(id, _)| id).collect(),
            ..PropIndex::default()
        });
        index.stale.append(&mut index.gliding);
        for id in std::mem::take(&mut index.stale) {
            let prop = props.get(id).filter(|prop| prop.listed);
            match prop.map(Prop::place) {
                Some(place) if place.attachment.is_none() => {
                    index
                        .tree
                        .insert(id, &Bounds::around([place.shown(now).position]));
                    if place.glide.as_ref().is_some_and(|glide| now < glide.end()) {
                        index.gliding.insert(id);
                    }
                }
                _ => index.tree.remove(id),
            }
        }
        let mut found = Vec::new();
        index
            .tree
            .near(&Bounds::around([position]).grown(radius), |id| {
                let prop = props.last(id);
                let distance = prop.place().shown(now).position.distance(position);
                found.extend((distance <= radius && keep(id, prop)).then_some((distance, id)));
            });
        found
    }
}
