//! Estimates how much memory the replicated world takes, so that a server can't make it grow
//! without end.

use std::collections::HashMap;

use whipcord_entities::{Appearance, Collider, Entity};
use whipcord_motion::{AnimationState, Asset, Definition, DefinitionId, Leg};
use whipcord_protocol::{WireError, encode};

/// How many bytes the world in view may take, unless
/// [`Session::limit_memory`](crate::Session::limit_memory) is called.
pub const DEFAULT_MEMORY_LIMIT: usize = 1 << 30;
/// An entity that moves or is animated, with all that it can hold and play, its recent movement,
/// and its posed body.
const ANIMATED_BYTES: usize = 16 << 10;
/// A posed model with a few hundred nodes.
const MODEL_BYTES: usize = 24 << 10;
/// A rope with the most segments, while it is simulated.
const ROPE_BYTES: usize = 64 << 10;
/// What a map spends on one entry besides its content.
const ENTRY_BYTES: usize = 96;

#[derive(Debug)]
pub(crate) struct MemoryUse {
    bytes: usize,
    limit: usize,
    definitions: HashMap<DefinitionId, usize>,
}

pub(crate) fn of_entity(entity: &Entity) -> usize {
    let state = entity.state.keys().map(|key| of_state_entry(entity, key));
    of_entity_without_state(entity) + state.sum::<usize>()
}

pub(crate) fn of_state_entry(entity: &Entity, key: &str) -> usize {
    entity
        .state
        .get(key)
        .map_or(0, |json| ENTRY_BYTES + key.len() + json.len())
}

pub(crate) fn of_entity_without_state(entity: &Entity) -> usize {
    if let Some(item) = &entity.item {
        return ENTRY_BYTES + size_of::<Entity>() + 8 * item.bytes();
    }
    let models = entity.appearance().model.iter().len() + entity.appearance().worn.len();
    if entity.place.streamed().is_some()
        || *entity.appearance() != Appearance::PLAIN
        || *entity.animation() != AnimationState::default()
    {
        return ANIMATED_BYTES + models * MODEL_BYTES;
    }
    if entity.rope.is_some() {
        return ROPE_BYTES;
    }
    let glide = entity
        .place
        .scripted()
        .and_then(|place| place.glide.as_ref());
    let legs = glide.map_or(0, |glide| glide.legs.len());
    let texts = entity.name().len() + entity.look.model.as_ref().map_or(0, String::len);
    let collider = entity.body.collider.as_deref().map_or(0, of_collider);
    ENTRY_BYTES + size_of::<Entity>() + texts + legs * size_of::<Leg>() + collider
}

/// It counts the solid that is made from it too.
fn of_collider(collider: &Collider) -> usize {
    match collider {
        Collider::Walls(walls) => 1024 + 48 * walls.vertices.len() + 160 * walls.triangles.len(),
        _ => 1024,
    }
}

/// For a skeleton with this many joints.
pub(crate) fn of_definition(definition: &Definition, joints: usize) -> usize {
    // Once it is ready to play, each key may have a rotation for every joint.
    let keys: usize = definition
        .members
        .iter()
        .map(|(member, _)| member.keys.len())
        .sum();
    1024 + 4 * encode(definition).len() + keys * joints * 32
}

pub(crate) fn of_asset(asset: &Asset, joints: usize) -> usize {
    match asset {
        Asset::Rig(rig) => 16_384 + 1024 * (rig.nodes.len() + rig.morphs.len()),
        Asset::Clips(definition, tracks) => {
            of_definition(definition, joints)
                + tracks
                    .iter()
                    .map(|tracks| {
                        64 * (tracks.constants.len() + tracks.channels.len())
                            + 16 * (tracks.values.len() + tracks.times.len())
                    })
                    .sum::<usize>()
        }
    }
}

impl MemoryUse {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            bytes: 0,
            limit,
            definitions: HashMap::new(),
        }
    }

    /// Counts `new` bytes in place of `old`, and fails if the total is then over the limit.
    pub(crate) fn replace(&mut self, old: usize, new: usize) -> Result<(), WireError> {
        debug_assert!(old <= self.bytes, "only what was counted can be freed");
        self.bytes = (self.bytes + new).saturating_sub(old);
        if self.bytes <= self.limit {
            Ok(())
        } else {
            Err(WireError::World { limit: self.limit })
        }
    }

    /// Counts a definition or an asset of this many bytes or, with `None`, frees it.
    pub(crate) fn count(&mut self, id: DefinitionId, new: Option<usize>) -> Result<(), WireError> {
        let old = self.definitions.remove(&id);
        self.definitions.extend(new.map(|new| (id, new)));
        self.replace(old.unwrap_or(0), new.unwrap_or(0))
    }
}
