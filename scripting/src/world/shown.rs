//! What a client's scripts need in order to pose a body as that client shows it. The server decides
//! what plays and when it ends, so this is kept apart from what the world would advance by itself.

use std::collections::BTreeMap;

use whipcord_entities::{Id, ScriptedPlace};
use whipcord_motion::{Actor, AnimationState, Body, Library, PropPlace, Stage, Stance};

use super::{Player, World};
use crate::handle::HandleMap;

#[derive(Debug, Default)]
pub(crate) struct Shown {
    pub(crate) library: Library,
    /// By player.
    pub(crate) animations: BTreeMap<Id, AnimationState>,
    /// The props that players aim at.
    pub(crate) targets: BTreeMap<Id, ScriptedPlace>,
}

/// The players and what they play, at a server time.
struct ShownAt<'a>(&'a HandleMap<Player>, &'a Shown, f64);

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
    pub(crate) fn pose_as_shown(&mut self, id: Id) -> Option<Body> {
        let stage = ShownAt(&self.players, &self.shown, self.now);
        let ((stance, performance), mut body) = (stage.player(id)?, Body::default());
        let actor = Actor {
            id,
            stance,
            performance,
        };
        self.poser
            .pose(actor, &self.shown.library, &stage, self.now, &mut body);
        Some(body)
    }
}
