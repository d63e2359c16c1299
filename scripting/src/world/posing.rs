//! Bodies posed on the server, by the same code that clients run.

use whipcord_entities::{Id, outermost_place};
use whipcord_motion::{Actor, AnimationState, Body, PropPlace, Stage, Stance};
use whipcord_scripting_values::read::event_value;

use super::{Player, Prop, Raised, World};
use crate::handle::HandleMap;

/// The players and the props, at a server time.
struct HandleMaps<'a>(&'a HandleMap<Player>, &'a HandleMap<Prop>, f64);

impl Stage for HandleMaps<'_> {
    fn player(&self, id: Id) -> Option<(Stance, &AnimationState)> {
        self.0
            .get(id)
            .map(|player| (player.placement().movement.stance(), player.animation()))
    }

    fn prop(&self, id: Id) -> Option<PropPlace> {
        // No client has an invisible prop, so none could follow it.
        let (place, shown) = outermost_place(id, |id| {
            let prop = self.1.get(id).filter(|prop| prop.entity().look.visible)?;
            Some((prop.place(), prop.place().shown(self.2)))
        })?;
        Some(place.ik_target_at(shown.position))
    }
}

impl World {
    /// Poses a player where they stand now, as their animations are at `time`.
    pub(crate) fn pose(&mut self, id: Id, time: f64, body: &mut Body) {
        let stance = self.players.last(id).placement().movement.stance();
        self.pose_in(stance, id, time, body);
    }

    /// The same as [`pose`](Self::pose), with the player standing somewhere else.
    pub(super) fn pose_in(&mut self, stance: Stance, id: Id, time: f64, body: &mut Body) {
        let actor = Actor {
            id,
            stance,
            performance: self.players.last(id).animation(),
        };
        self.poser.pose(
            actor,
            &self.definitions.library,
            &HandleMaps(&self.players, &self.props, time),
            time,
            body,
        );
    }

    /// Raises `playerAnimationEvent` for what the playheads have passed since the last tick.
    pub(crate) fn pass_events(&mut self, since: f64, anyone_listens: bool) {
        let mut passed = Vec::new();
        for (id, player) in self.players.iter_mut() {
            let sources = player
                .record
                .entity
                .animation()
                .event_sources(self.now)
                .filter(|_| anyone_listens);
            let fire = |name, event| passed.push((id, name, event));
            player
                .cursors
                .advance(sources, &self.definitions.library, since, fire);
        }
        self.raised
            .extend(passed.into_iter().map(|(id, name, event)| Raised {
                name: "playerAnimationEvent",
                arguments: vec![self.players.value(id), name.into(), event_value(event)],
            }));
    }
}
