//! What a client's scripts need in order to pose a body as that client shows it. The server decides
//! what plays and when it ends, so this is kept apart from what the world would advance by itself.

use std::collections::BTreeMap;

use whipcord_entities::{Id, ScriptedPlace};
use whipcord_motion::{AnimationState, Library, PropPlace, Stage, Stance};

use super::posing::{Posed, Setting};
use super::{Character, World};
use crate::handle::HandleMap;

#[derive(Debug, Default)]
pub(crate) struct Shown {
    pub(crate) library: Library,
    /// What that was made from, for the scripts to play by themselves.
    pub(crate) sources: BTreeMap<
        whipcord_motion::DefinitionId,
        (whipcord_motion::Definition, Option<whipcord_motion::Asset>),
    >,
    /// By character.
    pub(crate) animations: BTreeMap<Id, AnimationState>,
    /// The props that players aim at.
    pub(crate) targets: BTreeMap<Id, ScriptedPlace>,
}

/// The players and what they play, at a server time.
struct ShownAt<'a>(&'a HandleMap<Character>, &'a Shown, f64);

impl Stage for ShownAt<'_> {
    fn player(&self, id: Id) -> Option<(Stance, &AnimationState)> {
        let stance = self.0.get(id)?.placement().movement.stance();
        Some((stance, self.1.animations.get(&id)?))
    }

    fn prop(&self, id: Id) -> Option<PropPlace> {
        Some(self.1.targets.get(&id)?.ik_target(self.2))
    }
}

impl World {
    /// Poses a player as the client shows them now, unless they are out of view.
    pub(crate) fn pose_as_shown(&mut self, id: Id) -> Option<Posed> {
        let mut entity = self
            .characters
            .get(id)
            .filter(|_| self.shown.animations.contains_key(&id))?
            .record
            .entity
            .clone();
        entity
            .animation_mut()
            .clone_from(&self.shown.animations[&id]);
        self.solids();
        let (character, stage, mut posed) = (
            self.characters.last(id),
            ShownAt(&self.characters, &self.shown, self.now),
            Posed::default(),
        );
        let setting = Setting {
            library: &self.shown.library,
            solids: &self.solid_world.solids,
            stage,
            time: self.now,
        };
        setting.pose(
            &mut self.poser,
            (id, character),
            &entity,
            &character.placement().movement,
            &mut posed,
        );
        Some(posed)
    }
}
