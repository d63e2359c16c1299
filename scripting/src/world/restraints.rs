//! What holds a player back: `frozen`, `maxSpeed`, and the locks of animations and of death.

use whipcord_entities::{Id, Lock, PartName};

use super::World;
use crate::run_id::RunId;

#[derive(Debug, Default)]
pub(crate) struct Restraints {
    pub(crate) frozen_by: Option<RunId>,
    pub(super) limited_by: Option<RunId>,
    /// What their animation asks for.
    lock: Lock,
}

impl World {
    /// Sets the lock that an animation asks for. The dead and the frozen stay locked anyway.
    pub(super) fn set_lock(&mut self, id: Id, lock: Lock) {
        let Some(character) = self.characters.get_mut(id) else {
            return;
        };
        character.restraints.lock = lock;
        let lock = match lock {
            _ if character.record.entity.health().died.is_some() => Lock::PlaceAndHeading(None),
            Lock::Free if character.restraints.frozen_by.is_some() => Lock::Place,
            lock => lock,
        };
        if character.placement().lock != lock
            && let Some(placement) = self.place(id, None, None)
        {
            placement.lock = lock;
        }
    }

    pub(crate) fn freeze_player(&mut self, id: Id, by: Option<RunId>) -> bool {
        let Some(player) = self.characters.get_mut(id) else {
            return false;
        };
        player.restraints.frozen_by = by;
        let lock = player.restraints.lock;
        self.set_lock(id, lock);
        true
    }

    pub(crate) fn limit_speed(&mut self, id: Id, by: RunId, limit: Option<f64>) -> bool {
        let Some(player) = self.characters.get_mut(id) else {
            return false;
        };
        player.restraints.limited_by = limit.map(|_| by);
        std::mem::replace(&mut player.record.entity.body.max_speed, limit) == limit
            || self.change(id, PartName::Body).is_some()
    }

    pub(super) fn release_players_of(&mut self, run: RunId) {
        for id in self
            .characters
            .ids_where(|player| player.restraints.frozen_by == Some(run))
        {
            self.freeze_player(id, None);
        }
        for id in self
            .characters
            .ids_where(|player| player.restraints.limited_by == Some(run))
        {
            self.limit_speed(id, run, None);
        }
    }
}
