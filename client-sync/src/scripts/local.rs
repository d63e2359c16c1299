//! Collects what a client's scripts show to that client alone.

use std::collections::BTreeMap;

use whipcord_client_sync_core::LocalChange;
use whipcord_entities::{Id, Movement, Part, Placement};
use whipcord_scripting_boundary::Change;

#[derive(Debug, Default)]
pub(super) struct LocalChanges {
    waiting: Vec<LocalChange>,
    /// Where each local NPC is.
    placements: BTreeMap<Id, Placement>,
    /// What each attached light, loop or the like is on.
    holders: BTreeMap<Id, Id>,
}

impl LocalChanges {
    pub(super) fn note(&mut self, change: Change) {
        match change {
            Change::Insert(id, entity) => {
                self.placements
                    .extend(entity.place.streamed().map(|&placement| (id, placement)));
                self.holders
                    .extend(entity.place.holder().map(|holder| (id, holder)));
                self.waiting.push(LocalChange::Insert(id, entity));
            }
            Change::Update(id, part) => {
                if let Part::Place(place) = &part {
                    self.holders.remove(&id);
                    self.holders
                        .extend(place.holder().map(|holder| (id, holder)));
                }
                self.waiting.push(LocalChange::Update(id, part));
            }
            Change::Cue(_, cue) => self.waiting.push(LocalChange::Cue(cue)),
            Change::Remove(id) => {
                self.placements.remove(&id);
                self.holders.remove(&id);
                self.waiting.push(LocalChange::Remove(id));
            }
            Change::Place {
                id,
                epoch,
                position,
                heading,
                ..
            } => self.place(id, |placement| {
                let last = placement.movement;
                placement.epoch = epoch;
                placement.movement = Movement {
                    position: position.unwrap_or(last.position),
                    heading: heading.unwrap_or(last.heading),
                    ..Movement::default()
                };
            }),
            _ => {}
        }
    }

    pub(super) fn note_moves(&mut self, moves: Vec<(Id, u32, Movement)>) {
        for (id, epoch, movement) in moves {
            if self
                .placements
                .get(&id)
                .is_some_and(|placement| placement.epoch == epoch)
            {
                self.place(id, |placement| placement.movement = movement);
            }
        }
    }

    fn place(&mut self, id: Id, change: impl FnOnce(&mut Placement)) {
        if let Some(placement) = self.placements.get_mut(&id) {
            change(placement);
            self.waiting.push(LocalChange::Move(id, *placement));
        }
    }

    pub(super) fn holders(&self) -> impl Iterator<Item = Id> {
        self.holders.values().copied()
    }

    pub(super) fn clear(&mut self) {
        self.placements.clear();
        self.holders.clear();
        self.waiting = vec![LocalChange::Clear];
    }

    pub(super) fn take(&mut self) -> Vec<LocalChange> {
        std::mem::take(&mut self.waiting)
    }
}
