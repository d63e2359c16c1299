//! Tells the server which resource each change belongs to.

use std::collections::BTreeMap;

use whipcord_entities::{Id, PartName};
use whipcord_scripting_boundary::Owned;

use super::World;
use crate::run_id::RunId;

impl World {
    /// The owners of the entities and parts that have changed in this tick.
    pub(crate) fn changed_owners(
        &self,
        name_of: impl Fn(RunId) -> String,
    ) -> BTreeMap<String, Vec<Owned>> {
        let mut by_run: BTreeMap<RunId, Vec<Owned>> = BTreeMap::new();
        let mut add = |run: RunId, owned: Owned| by_run.entry(run).or_default().push(owned);
        for &id in &self.dirty.made_or_removed {
            if let Some(run) = self.record(id).and_then(|record| record.owner) {
                add(run, Owned::Entity(id));
            }
        }
        for (id, part) in &self.dirty.parts {
            self.owners_of_part(*id, part, &mut add);
        }
        if let Some(run) = self.wind.changed_by() {
            add(run, Owned::Wind);
        }
        by_run
            .into_iter()
            .map(|(run, owned)| (name_of(run), owned))
            .collect()
    }

    fn owners_of_part(&self, id: Id, part: &PartName, add: &mut impl FnMut(RunId, Owned)) {
        if let PartName::State(key) = part {
            let value = self.record(id).and_then(|record| record.values.get(key));
            return value
                .into_iter()
                .for_each(|value| add(value.owner, Owned::Part(id, part.clone())));
        }
        // Whatever is on a prop or an NPC goes with it.
        let Some(player) = self.player(id) else {
            return;
        };
        let owners = match part {
            PartName::Body => Vec::from_iter(player.restraints.limited_by),
            PartName::Held => Vec::from_iter(player.held_by),
            PartName::Pose => Vec::from_iter(player.pose.as_ref().map(|(owner, _)| *owner)),
            PartName::Actions => {
                Vec::from_iter(player.record.action.as_ref().map(|action| action.owner))
            }
            PartName::Appearance => player
                .record
                .dress
                .iter()
                .flat_map(|dress| dress.owners())
                .collect(),
            PartName::Aims => player.aimed_by.values().copied().collect(),
            PartName::Layers => {
                for layer in &player.animation().layers {
                    if let Some(record) = self.layers.get(layer.id) {
                        add(record.owner, Owned::Layer(id, layer.id));
                    }
                }
                return;
            }
            _ => return,
        };
        for run in owners {
            add(run, Owned::Part(id, part.clone()));
        }
    }
}
