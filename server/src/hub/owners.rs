//! Which resource made each entity, and which set each part of the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use whipcord_entities::{Id, PartName};
use whipcord_scripting_boundary::{Change, Owned};

/// What each resource owns of one part.
type Shares = Vec<(Arc<str>, Owned)>;

#[derive(Debug, Default)]
pub(super) struct Owners {
    makers: FxHashMap<Id, Arc<str>>,
    parts: FxHashMap<Id, BTreeMap<PartName, Shares>>,
    wind: Option<Arc<str>>,
}

impl Owners {
    /// Forgets who owned what this change replaces.
    pub(super) fn note_change(&mut self, change: &Change) {
        let (id, part) = match change {
            Change::Insert(id, _) | Change::Remove(id) => return self.forget(*id),
            Change::Update(id, part) => (id, part.name()),
            Change::State { id, key, .. } => (id, PartName::State(key.clone())),
            Change::Wind(_) => return self.wind = None,
            _ => return,
        };
        if let Some(parts) = self.parts.get_mut(id) {
            parts.remove(&part);
        }
    }

    pub(super) fn forget(&mut self, id: Id) {
        self.makers.remove(&id);
        self.parts.remove(&id);
    }

    /// Takes a batch's owners. Those of entities that don't exist are ignored.
    pub(super) fn add(
        &mut self,
        owners: BTreeMap<String, Vec<Owned>>,
        exists: impl Fn(Id) -> bool,
    ) {
        for (resource, all) in owners {
            let resource: Arc<str> = resource.into();
            for owned in all {
                let (id, part) = match &owned {
                    Owned::Entity(id) => (*id, None),
                    Owned::Part(id, part) => (*id, Some(part.clone())),
                    Owned::Layer(id, _) => (*id, Some(PartName::Layers)),
                    Owned::Wind => {
                        self.wind = Some(resource.clone());
                        continue;
                    }
                    _ => continue,
                };
                match part {
                    _ if !exists(id) => {}
                    None => _ = self.makers.insert(id, resource.clone()),
                    Some(part) => {
                        let owners = self.parts.entry(id).or_default().entry(part).or_default();
                        owners.push((resource.clone(), owned));
                    }
                }
            }
        }
    }

    /// Everything that a resource owns.
    pub(super) fn of(&self, resource: &str) -> Vec<Owned> {
        let made = self
            .makers
            .iter()
            .filter(|(_, maker)| &***maker == resource);
        let parts = self.parts.values().flat_map(BTreeMap::values).flatten();
        let set = parts.filter(|(setter, _)| &**setter == resource);
        made.map(|(&id, _)| Owned::Entity(id))
            .chain(set.map(|(_, owned)| owned.clone()))
            .chain((self.wind.as_deref() == Some(resource)).then_some(Owned::Wind))
            .collect()
    }
}
