//! One entity as the server holds it: its parts, who may see them, and their encoded messages.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use whipcord_entities::{Entity, Id, Part, PartName};
use whipcord_protocol::{ToClient, Version};
use whipcord_scripting_boundary::Audience;

/// The client that something is encoded for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Recipient {
    /// The id of its own player.
    pub(super) player: Id,
    pub(super) version: Version,
}

#[derive(Debug)]
struct Encoded {
    version: Version,
    /// `None` is the whole entity.
    part: Option<PartName>,
    frame: Option<Bytes>,
}

#[derive(Debug, Default)]
pub(super) struct Replicated {
    pub(super) entity: Entity,
    pub(super) audience: Audience,
    /// The keys of its state that only its owner's client sees.
    pub(super) private_keys: BTreeSet<String>,
    /// When it appeared, or its audience or its rope last changed.
    pub(super) changed_at: f64,
    /// When a script last set its place.
    pub(super) placed_at: f64,
    /// Its slot if its movement is streamed, and otherwise its position in its cell of the grid.
    pub(super) index: usize,
    /// The messages that have been encoded since it last changed, for other clients to share. They
    /// are sorted by version and part.
    encoded: Mutex<Vec<Encoded>>,
}

impl Replicated {
    pub(super) fn new(entity: Entity, now: f64) -> Self {
        Self {
            entity,
            changed_at: now,
            placed_at: now,
            ..Self::default()
        }
    }

    /// Whether some clients may not see it, however near they are.
    pub(super) fn is_restricted(&self) -> bool {
        !self.entity.look.visible
            || self.audience.only.is_some()
            || !self.audience.except.is_empty()
    }

    /// The one player who may see an item that has no place, if there is just one.
    pub(super) fn sole_viewer(&self) -> Option<Id> {
        let only = self
            .audience
            .only
            .as_ref()
            .filter(|only| only.len() == 1 && self.entity.is_everywhere());
        only?.first().copied()
    }

    /// Whether any client may see it, wherever that client is. What is attached and ropes have no
    /// location of their own either.
    pub(super) fn is_unplaced(&self) -> bool {
        let entity = &self.entity;
        entity.place.holder().is_some()
            || entity.rope.is_some()
            || (entity.is_everywhere() && self.sole_viewer().is_none())
    }

    pub(super) fn may_be_seen_by(&self, player: Id) -> bool {
        self.entity.look.visible && self.audience.includes(player)
    }

    pub(super) fn state_bytes(&self) -> usize {
        self.entity
            .state
            .iter()
            .filter(|(key, _)| !self.private_keys.contains(*key))
            .map(|(key, json)| key.len() + json.len())
            .sum()
    }

    pub(super) fn without_state(&self, id: Id) -> ToClient {
        ToClient::Entity(id, Box::new(self.entity.without_state()))
    }

    /// The first key of its state after `last` that other clients than its owner's may see.
    pub(super) fn public_key_after(&self, last: Option<&str>) -> Option<&String> {
        let rest = self.entity.state.range::<str, _>((
            last.map_or(Bound::Unbounded, Bound::Excluded),
            Bound::Unbounded,
        ));
        rest.map(|(key, _)| key)
            .find(|key| !self.private_keys.contains(*key))
    }

    pub(super) fn forget_encoded(&mut self) {
        self.encoded
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
    }

    /// The frame for one part, or for the whole entity if `part` is `None`. Returns `None` if the
    /// recipient's version has no way to say it.
    pub(super) fn frame(&self, id: Id, part: Option<&PartName>, to: Recipient) -> Option<Bytes> {
        if id == to.player && !self.private_keys.is_empty() {
            return to.version.encode(&self.message(id, part, &BTreeSet::new()));
        }
        let mut encoded = self.encoded.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match encoded.binary_search_by_key(&(to.version, part), |found| {
            (found.version, found.part.as_ref())
        }) {
            Ok(index) => return encoded[index].frame.clone(),
            Err(index) => index,
        };
        let frame = to
            .version
            .encode(&self.message(id, part, &self.private_keys));
        // Most entities only ever have one.
        if encoded.is_empty() {
            encoded.reserve_exact(1);
        }
        encoded.insert(
            index,
            Encoded {
                version: to.version,
                part: part.cloned(),
                frame: frame.clone(),
            },
        );
        frame
    }

    fn message(&self, id: Id, part: Option<&PartName>, hidden_keys: &BTreeSet<String>) -> ToClient {
        match part {
            Some(PartName::State(key)) if hidden_keys.contains(key) => {
                ToClient::Update(id, Part::State(key.clone(), None))
            }
            Some(name) => ToClient::Update(id, self.entity.part(name)),
            None => {
                let mut entity = Box::new(self.entity.clone());
                entity.state.retain(|key, _| !hidden_keys.contains(key));
                ToClient::Entity(id, entity)
            }
        }
    }
}
