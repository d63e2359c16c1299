//! Keeps the scripts' copy of the characters up to date, with all that is needed to pose them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use whipcord_entities::{Entity, Id, LOCAL_IDS, Movement, SharedAnimations};
use whipcord_motion::{DefinitionId, Target};
use whipcord_scripting_boundary::ClientInput;

use crate::{OwnMovement, Replica};

/// What the scripts have been told.
#[derive(Debug, Default)]
pub(super) struct ToldPlayers {
    /// The players, and the props that they aim at.
    entities: BTreeMap<Id, Entity>,
    definitions: BTreeSet<DefinitionId>,
    shared: Arc<SharedAnimations>,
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
                && told.body == entity.body
                && told.state == entity.state
                && (&told.look, told.appearance(), told.health())
                    == (&entity.look, entity.appearance(), entity.health())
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
        for (id, entity) in characters(replica).chain(props) {
            if self
                .entities
                .get(&id)
                .is_some_and(|told| is_same(told, entity))
            {
                continue;
            }
            self.define(replica, entity.definitions(), &mut inputs);
            let mut shown = entity.clone();
            if let Some(placement) = shown.place.streamed_mut() {
                placement.movement =
                    shown_movement(replica, own, id, now).unwrap_or(placement.movement);
            }
            inputs.push(ClientInput::Entity(id, Box::new(shown.clone())));
            self.entities.insert(id, shown);
        }
        let shared = replica.shared_animations();
        if !Arc::ptr_eq(&self.shared, shared)
            && *std::mem::replace(&mut self.shared, shared.clone()) != **shared
        {
            self.define(replica, shared.definitions(), &mut inputs);
            inputs.push(ClientInput::SharedAnimations((**shared).clone()));
        }
        if inputs.len() > told {
            let in_use: BTreeSet<_> = self
                .entities
                .values()
                .flat_map(Entity::definitions)
                .chain(shared.definitions())
                .collect();
            let unused = self.definitions.extract_if(.., |id| !in_use.contains(id));
            inputs.extend(unused.map(ClientInput::Forget));
        }
        inputs
    }

    fn define(
        &mut self,
        replica: &Replica,
        ids: impl Iterator<Item = DefinitionId>,
        inputs: &mut Vec<ClientInput>,
    ) {
        for id in ids {
            if self.definitions.contains(&id) {
                continue;
            }
            inputs.push(match (replica.definition(id), replica.asset(id)) {
                (Some(definition), _) => ClientInput::Define(id, definition.clone()),
                (_, Some(asset)) => ClientInput::Asset(id, asset.clone()),
                _ => continue,
            });
            self.definitions.insert(id);
        }
    }
}

/// The characters that the server has sent. The scripts know their own local NPCs.
pub(super) fn characters(replica: &Replica) -> impl Iterator<Item = (Id, &Entity)> {
    replica.movers().take_while(|&(id, _)| id < LOCAL_IDS)
}
