//! The server's copy of the world. Each message about it is encoded once, for everyone who needs it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, OnceLock, PoisonError};

use bytes::Bytes;
use whipcord_motion::DefinitionId;
use whipcord_protocol::{
    Id, PartKey, PlayerPart, PlayerState, PropState, ServerMessage, TAG_TURN_BITS, frame,
};
use whipcord_scripting::Audience;

use super::grid::{Grid, Place};
use super::ids::IdMap;
use super::odometer::Odometer;

/// A player's index in the tables of one send. The lowest free one is used, so that tags stay short.
pub(super) type Slot = u32;

#[derive(Debug, Default)]
pub(super) struct MirroredPlayer {
    pub(super) state: PlayerState,
    /// The keys of `player.state` that only their own client sees.
    pub(super) private: BTreeSet<String>,
    /// The client's own stamp on its newest movement in this epoch.
    pub(super) reported: Option<f64>,
    /// When that arrived, if they have not come to rest since.
    pub(super) moving_since: Option<f64>,
    /// The number of the first send that has that movement.
    pub(super) moved_for: u64,
    pub(super) odometer: Odometer,
    /// Their client has its files. Until then it sees only itself, and nobody sees it.
    pub(super) has_loaded: bool,
    /// They have arrived or gone far since the last send, so who sees them can't wait for its turn.
    pub(super) has_jumped: bool,
    /// What has changed since the last send.
    pub(super) changed: BTreeSet<PartKey>,
    /// The same, for what only their own client sees.
    pub(super) changed_privately: BTreeSet<PartKey>,
    /// This send's messages about them: for a part or, with `None`, the whole.
    encoded: Mutex<HashMap<Option<PartKey>, Bytes>>,
}

impl MirroredPlayer {
    pub(super) fn place(&self) -> Place {
        (
            self.state.placement.dimension,
            self.state.placement.movement.position,
        )
    }

    pub(super) fn slot(&self) -> Slot {
        self.state.placement.tag >> TAG_TURN_BITS
    }

    pub(super) fn apply(&mut self, part: PlayerPart) {
        let key = self.state.apply(part);
        self.changed.insert(key);
    }

    /// One part of the player or, with `None`, the whole, as their own client or another sees it.
    pub(super) fn message(&self, id: Id, key: Option<PartKey>, is_own: bool) -> Bytes {
        let is_hidden = |key: &String| !is_own && self.private.contains(key);
        let encode = |key: &Option<PartKey>| match key {
            Some(PartKey::Value(key)) if is_hidden(key) => frame(&ServerMessage::Update(
                id,
                PlayerPart::Value(key.clone(), None),
            )),
            Some(key) => frame(&ServerMessage::Update(id, self.state.part(key))),
            None => {
                let mut state = Box::new(self.state.clone());
                state.values.retain(|key, _| !is_hidden(key));
                frame(&ServerMessage::Player(id, state))
            }
        };
        if is_own && !self.private.is_empty() {
            return encode(&key);
        }
        self.encoded
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_insert_with_key(encode)
            .clone()
    }

    pub(super) fn end_send(&mut self) {
        (
            self.changed,
            self.changed_privately,
            self.encoded,
            self.has_jumped,
        ) = Default::default();
    }
}

#[derive(Debug)]
pub(super) struct MirroredProp {
    pub(super) state: PropState,
    pub(super) audience: Audience,
    /// Its index in its cell of the grid.
    index: usize,
    encoded: OnceLock<Bytes>,
}

impl MirroredProp {
    pub(super) fn message(&self, id: Id) -> &Bytes {
        self.encoded
            .get_or_init(|| frame(&ServerMessage::Prop(id, self.state.clone())))
    }
}

#[derive(Debug)]
pub(super) struct Mirror {
    pub(super) players: BTreeMap<Id, MirroredPlayer>,
    /// For each slot: whether it is taken, and the last tag that was given for it.
    slots: Vec<(bool, u32)>,
    pub(super) props: IdMap<MirroredProp>,
    /// Each as its `Define` message.
    pub(super) definitions: HashMap<DefinitionId, Bytes>,
    /// The props that are not attached.
    pub(super) free_props: Grid<Id>,
    /// The others, by their holder.
    pub(super) attached: IdMap<BTreeSet<Id>>,
    /// The props that have changed since the last send, each with where it was before, unless it was new or attached.
    pub(super) changed_props: BTreeMap<Id, Option<Place>>,
}

impl Mirror {
    /// `reach` is the furthest that anything stays in view.
    pub(super) fn new(reach: f64) -> Self {
        let (players, slots, props, definitions, attached, changed_props) = Default::default();
        Self {
            players,
            slots,
            props,
            definitions,
            free_props: Grid::new(reach),
            attached,
            changed_props,
        }
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn add_player(&mut self, id: Id, nickname: String) -> Slot {
        let slot = self
            .slots
            .iter()
            .position(|&(is_taken, _)| !is_taken)
            .unwrap_or(self.slots.len());
        self.slots.resize(
            self.slots.len().max(slot + 1),
            (false, (slot as Slot) << TAG_TURN_BITS),
        );
        self.slots[slot].0 = true;
        let mut player = MirroredPlayer {
            state: PlayerState {
                nickname,
                ..PlayerState::default()
            },
            ..MirroredPlayer::default()
        };
        player.state.placement.tag = self.slots[slot].1;
        self.players.insert(id, player);
        slot as Slot
    }

    pub(super) fn remove_player(&mut self, id: Id) -> Option<MirroredPlayer> {
        self.players.remove(&id).inspect(|player| {
            self.slots[player.slot() as usize] = (false, player.state.placement.tag)
        })
    }

    pub(super) fn set_prop(&mut self, id: Id, new: Option<(PropState, Audience)>) {
        let mut was_at = None;
        if let Some(MirroredProp {
            state: old, index, ..
        }) = self.props.remove(&id)
        {
            match old.attachment.map(|attachment| attachment.holder) {
                None => {
                    let moved = self
                        .free_props
                        .remove(index, *was_at.insert((old.dimension, old.position)));
                    moved
                        .and_then(|moved| self.props.get_mut(&moved))
                        .into_iter()
                        .for_each(|moved| moved.index = index);
                }
                Some(holder)
                    if self
                        .attached
                        .get_mut(&holder)
                        .is_some_and(|ids| ids.remove(&id) && ids.is_empty()) =>
                {
                    self.attached.remove(&holder);
                }
                Some(_) => {}
            }
        }
        self.changed_props.entry(id).or_insert(was_at);
        let Some((state, audience)) = new else { return };
        let index = match state.attachment {
            None => self
                .free_props
                .insert(id, (state.dimension, state.position)),
            Some(attachment) => {
                self.attached
                    .entry(attachment.holder)
                    .or_default()
                    .insert(id);
                0
            }
        };
        self.props.insert(
            id,
            MirroredProp {
                state,
                audience,
                index,
                encoded: OnceLock::new(),
            },
        );
    }
}
