//! The server's copy of the world. Each message about it is encoded once, for everyone who needs it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use bytes::Bytes;
use whipcord_motion::DefinitionId;
use whipcord_protocol::{Id, PartKey, PlayerPart, PlayerState, PropState, ServerMessage, frame};

use super::grid::{Grid, Place};

#[derive(Debug, Default)]
pub(super) struct MirroredPlayer {
    pub(super) state: PlayerState,
    /// The keys of `player.state` that only their own client sees.
    pub(super) private: BTreeSet<String>,
    /// The client's own stamp on its newest movement in this epoch.
    pub(super) reported: Option<f64>,
    /// When that arrived, if they have not come to rest since.
    pub(super) moving_since: Option<f64>,
    /// It has not been passed on yet.
    pub(super) is_fresh: bool,
    /// What has changed since the last send.
    pub(super) changed: BTreeSet<PartKey>,
    /// The same, for what only their own client sees.
    pub(super) changed_privately: BTreeSet<PartKey>,
}

impl MirroredPlayer {
    pub(super) fn place(&self) -> Place {
        (self.state.placement.dimension, self.state.placement.movement.position)
    }

    pub(super) fn apply(&mut self, part: PlayerPart) {
        let key = self.state.apply(part);
        self.changed.insert(key);
    }

    /// The player as someone sees them.
    pub(super) fn whole(&self, id: Id, is_own: bool) -> Bytes {
        let mut state = Box::new(self.state.clone());
        state.values.retain(|key, _| is_own || !self.private.contains(key));
        frame(&ServerMessage::Player(id, state))
    }

    pub(super) fn part(&self, id: Id, key: &PartKey, is_own: bool) -> Bytes {
        let part = match key {
            PartKey::Value(key) if !is_own && self.private.contains(key) => PlayerPart::Value(key.clone(), None),
            key => self.state.part(key),
        };
        frame(&ServerMessage::Update(id, part))
    }
}

#[derive(Debug)]
pub(super) struct MirroredProp {
    pub(super) state: PropState,
    encoded: OnceCell<Bytes>,
}

impl MirroredProp {
    pub(super) fn encoded(&self, id: Id) -> Bytes {
        self.encoded.get_or_init(|| frame(&ServerMessage::Prop(id, self.state.clone()))).clone()
    }
}

#[derive(Debug)]
pub(super) struct Mirror {
    pub(super) players: BTreeMap<Id, MirroredPlayer>,
    pub(super) props: HashMap<Id, MirroredProp>,
    /// Each as its `Define` message.
    pub(super) definitions: HashMap<DefinitionId, Bytes>,
    /// The props that are not attached.
    pub(super) free_props: Grid,
    /// The others, by their holder.
    pub(super) attached: HashMap<Id, BTreeSet<Id>>,
}

impl Mirror {
    pub(super) fn new(view_distance: f64) -> Self {
        let (props, definitions, attached) = (HashMap::new(), HashMap::new(), HashMap::new());
        Self { players: BTreeMap::new(), props, definitions, free_props: Grid::new(view_distance), attached }
    }

    pub(super) fn set_prop(&mut self, id: Id, state: Option<PropState>) {
        if let Some(MirroredProp { state: old, .. }) = self.props.remove(&id) {
            match old.attachment.map(|attachment| attachment.holder) {
                None => self.free_props.remove(id, (old.dimension, old.position)),
                Some(holder) if self.attached.get_mut(&holder).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) => {
                    self.attached.remove(&holder);
                }
                Some(_) => {}
            }
        }
        let Some(state) = state else { return };
        match state.attachment {
            None => self.free_props.insert(id, (state.dimension, state.position)),
            Some(attachment) => _ = self.attached.entry(attachment.holder).or_default().insert(id),
        }
        self.props.insert(id, MirroredProp { state, encoded: OnceCell::new() });
    }
}
