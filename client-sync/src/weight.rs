//! Roughly how much memory the replicated world takes, so that a server can't make it grow without end.

use std::collections::HashMap;

use whipcord_motion::{Definition, DefinitionId, Leg};
use whipcord_protocol::{PlayerState, PropState, WireError, encode};

/// The default for [`ConnectOptions::memory_limit`](crate::ConnectOptions::memory_limit).
pub(crate) const MEMORY_LIMIT: usize = 1 << 30;
/// With all that they can hold and play, their trail, and their body in a scene.
const PLAYER_BYTES: usize = 16 << 10;
/// What a map spends on one entry besides its content.
const ENTRY_BYTES: usize = 96;

#[derive(Debug)]
pub(crate) struct Weight {
    bytes: usize,
    limit: usize,
    definitions: HashMap<DefinitionId, usize>,
}

pub(crate) fn of_value(key: &str, json: Option<&String>) -> usize {
    json.map_or(0, |json| ENTRY_BYTES + key.len() + json.len())
}

pub(crate) fn of_player(player: &PlayerState) -> usize {
    PLAYER_BYTES
        + player
            .values
            .iter()
            .map(|(key, json)| of_value(key, Some(json)))
            .sum::<usize>()
}

pub(crate) fn of_prop(prop: &PropState) -> usize {
    let legs = prop.glide.as_ref().map_or(0, |glide| glide.legs.len());
    ENTRY_BYTES + size_of::<PropState>() + prop.model.len() + legs * size_of::<Leg>()
}

impl Weight {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            bytes: 0,
            limit,
            definitions: HashMap::new(),
        }
    }

    /// Counts something of `new` bytes in place of something of `old`.
    pub(crate) fn swap(&mut self, old: Option<usize>, new: usize) {
        self.bytes = (self.bytes + new).saturating_sub(old.unwrap_or(0));
    }

    pub(crate) fn define(
        &mut self,
        id: DefinitionId,
        definition: Option<&Definition>,
        joints: usize,
    ) {
        // Ready to play, each key may have a rotation for every joint.
        let keys = |definition: &Definition| {
            definition
                .members
                .iter()
                .map(|(member, _)| member.keys.len())
                .sum::<usize>()
        };
        let new = definition
            .map(|definition| 1024 + 2 * encode(definition).len() + keys(definition) * joints * 32);
        let old = self.definitions.remove(&id);
        self.definitions.extend(new.map(|new| (id, new)));
        self.swap(old, new.unwrap_or(0));
    }

    pub(crate) fn check(&self) -> Result<(), WireError> {
        if self.bytes <= self.limit {
            Ok(())
        } else {
            Err(WireError::World { limit: self.limit })
        }
    }
}
