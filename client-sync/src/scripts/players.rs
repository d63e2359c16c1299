//! Keeps the scripts' copy of the players up to date, with all that is needed to pose them.

use std::collections::{BTreeMap, BTreeSet};

use whipcord_entities::{Entity, Id, Movement};
use whipcord_motion::{DefinitionId, Target};
use whipcord_scripting_boundary::ClientInput;

use crate::{OwnMovement, Replica};

/// What the scripts have been told.
#[derive(Debug, Default)]
pub(super) struct ToldPlayers {
    /// The players, and the props that they aim at.
    entities: BTreeMap<Id, Entity>,
    definitions: BTreeSet<DefinitionId>,
}

/// Where the client shows a player at the server time `now`.
pub(super) fn shown_movement(
    replica: &Replica,
    own: &OwnMovement,
    id: Id,
    now: f64,
) -> Option<Movement> {
    let mut movement = replica.shown_movement(id, now)?;
    if id == replica.welcome().id {
        (movement.position, movement.heading) = (own.position, own.heading);
        (movement.velocity, movement.stride) = (own.velocity, own.stride());
    }
    Some(movement)
}

fn targeted_props(player: &Entity) -> impl Iterator<Item = Id> {
    let aims = player.animation().aims;
    let targets = [aims.look, aims.aim].into_iter().chain(aims.reach);
    targets.filter_map(|target| match target? {
        Target::Prop(id) => Some(id),
        _ => None,
    })
}

/// A player's movement is not compared, since every tick carries it.
fn is_same(told: &Entity, entity: &Entity) -> bool {
    match (told.place.streamed(), entity.place.streamed()) {
        (Some(old), Some(new)) => {
            old.epoch == new.epoch
                && told.animation() == entity.animation()
                && told.state == entity.state
        }
        _ => told.place == entity.place,
    }
}

impl ToldPlayers {
    /// The inputs that bring the scripts up to date with the replica.
    pub(super) fn update(
        &mut self,
        replica: &Replica,
        own: &OwnMovement,
        now: f64,
    ) -> Vec<ClientInput> {
        let mut inputs = Vec::new();
        if self.entities.is_empty() {
            inputs.push(ClientInput::Own(replica.welcome().id));
            inputs.push(ClientInput::ServerVersion(replica.server_version().into()));
        }
        let told = inputs.len();
        let targets: BTreeSet<Id> = replica
            .movers()
            .flat_map(|(_, player)| targeted_props(player))
            .collect();
        let gone = self.entities.extract_if(.., |id, told| {
            replica.entity(*id).is_none()
                || told.place.streamed().is_none() && !targets.contains(id)
        });
        inputs.extend(gone.map(|(id, _)| ClientInput::Gone(id)));

        let props = targets
            .iter()
            .filter_map(|&id| Some((id, replica.entity(id)?)));
        for (id, entity) in replica.movers().chain(props) {
            if self
                .entities
                .get(&id)
                .is_some_and(|told| is_same(told, entity))
            {
                continue;
            }
            for id in played(entity) {
                if let Some(definition) = replica.definition(id)
                    && self.definitions.insert(id)
                {
                    inputs.push(ClientInput::Define(id, definition.clone()));
                }
            }
            let mut shown = entity.clone();
            if let Some(placement) = shown.place.streamed_mut() {
                placement.movement =
                    shown_movement(replica, own, id, now).unwrap_or(placement.movement);
            }
            inputs.push(ClientInput::Entity(id, Box::new(shown.clone())));
            self.entities.insert(id, shown);
        }
        if inputs.len() > told {
            let in_use: BTreeSet<_> = self.entities.values().flat_map(played).collect();
            let unused = self.definitions.extract_if(.., |id| !in_use.contains(id));
            inputs.extend(unused.map(ClientInput::Forget));
        }
        inputs
    }
}

fn played(entity: &Entity) -> impl Iterator<Item = DefinitionId> {
    entity
        .animation()
        .playing()
        .filter_map(|playing| playing.definition)
}
