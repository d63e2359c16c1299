//! Keeps the scripts' copy of `World.state` and the time of day up to date.

use std::collections::BTreeMap;

use whipcord_client_sync_core::Replica;
use whipcord_entities::presentation::{Item, Sky};
use whipcord_entities::{Entity, LOCAL_IDS, WORLD_ID};
use whipcord_scripting_boundary::ClientInput;

/// What the scripts have been told.
#[derive(Debug, Default)]
pub(super) struct ToldSurroundings {
    state: BTreeMap<String, String>,
    sky: Option<Sky>,
}

impl ToldSurroundings {
    /// The inputs that bring the scripts up to date with the replica.
    pub(super) fn update(&mut self, replica: &Replica) -> Vec<ClientInput> {
        let (mut inputs, none) = (Vec::new(), Entity::default());
        let world = replica.entity(WORLD_ID).unwrap_or(&none);
        if world.state != self.state {
            self.state.clone_from(&world.state);
            inputs.push(ClientInput::Entity(WORLD_ID, Box::new(world.clone())));
        }
        let sky = replica.items().find_map(|(id, item)| match item {
            Item::Sky(sky) if id < LOCAL_IDS => Some(*sky),
            _ => None,
        });
        if std::mem::replace(&mut self.sky, sky) != sky {
            let Sky {
                hour,
                since,
                time_scale,
            } = sky.unwrap_or(Sky::MORNING);
            inputs.push(ClientInput::Sky([hour, since, time_scale]));
        }
        inputs
    }
}
