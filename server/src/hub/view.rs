//! What one client sees, what it has been sent, and what is waiting for it.
//!
//! What waits is only the name of a change. The bytes come from the mirror when it is sent, so changes merge and a
//! newcomer is served by the same code as everyone else.

use std::collections::{BTreeSet, HashSet, VecDeque};

use bytes::Bytes;
use whipcord_motion::DefinitionId;
use whipcord_protocol::{Id, PartKey, ServerMessage, frame};

use super::ids::{IdMap, IdSet};
use super::mirror::Mirror;

/// Past this many changed parts it is cheaper to send the player whole, and the list stays short.
const MOST_PARTS: usize = 256;

#[derive(Debug)]
enum Item {
    Prop(Id),
    Message(Bytes),
}

#[derive(Debug, Default)]
pub(super) struct View {
    pub(super) players: IdSet,
    pub(super) props: IdSet,
    /// The players and props that the client has been sent.
    known: IdSet,
    definitions: HashSet<DefinitionId>,
    forgotten: BTreeSet<DefinitionId>,
    /// Players go first, so that a flood of props holds up no animation.
    player_queue: VecDeque<Id>,
    /// For each player in the queue, the parts that changed, or `None` for all.
    waiting_parts: IdMap<Option<BTreeSet<PartKey>>>,
    /// Messages keep their place among props, so that one never arrives before a prop that it speaks of.
    queue: VecDeque<Item>,
    waiting_props: IdSet,
    /// These join the queue once the send has put in the props that changed before them.
    new_messages: Vec<Bytes>,
    pub(super) message_bytes: usize,
}

impl View {
    pub(super) fn show_player(&mut self, id: Id, is_seen: bool) {
        _ = if is_seen {
            self.players.insert(id)
        } else {
            self.players.remove(&id)
        };
        self.mark_player(id, None);
    }

    /// Notes that a player has changed in these parts or, with `None`, has come into view or left it.
    pub(super) fn mark_player(&mut self, id: Id, parts: Option<&BTreeSet<PartKey>>) {
        let waiting = self.waiting_parts.entry(id).or_insert_with(|| {
            self.player_queue.push_back(id);
            Some(BTreeSet::new())
        });
        match (&mut *waiting, parts) {
            (Some(waiting), Some(parts)) if waiting.len() < MOST_PARTS => {
                waiting.extend(parts.iter().cloned())
            }
            _ => *waiting = None,
        }
    }

    /// Puts a prop in view or out of it. With `changed`, one that stays in view is sent again.
    pub(super) fn show_prop(&mut self, id: Id, shown: bool, changed: bool) {
        let differs = if shown {
            self.props.insert(id) || changed
        } else {
            self.props.remove(&id)
        };
        if differs && !shown && !self.known.contains(&id) {
            // It came and went unseen. Dropping its place keeps the queue as short as the view.
            self.waiting_props.remove(&id);
            if self.queue.len() > 2 * self.waiting_props.len() + self.message_bytes + 1024 {
                self.queue.retain(
                    |item| !matches!(item, Item::Prop(id) if !self.waiting_props.contains(id)),
                );
            }
        } else if differs && self.waiting_props.insert(id) {
            self.queue.push_back(Item::Prop(id));
        }
    }

    pub(super) fn push_message(&mut self, message: Bytes) {
        self.message_bytes += message.len();
        self.new_messages.push(message);
    }

    pub(super) fn take_messages(&mut self) -> impl Iterator<Item = Bytes> {
        let queued = self.queue.drain(..).filter_map(|item| {
            if let Item::Message(message) = item {
                Some(message)
            } else {
                None
            }
        });
        queued.chain(self.new_messages.drain(..))
    }

    pub(super) fn forget(&mut self, definition: DefinitionId) {
        self.forgotten.extend(self.definitions.get(&definition));
    }

    /// Writes what is waiting, until `out` has `budget` bytes. Players who come into view have been there `since`.
    pub(super) fn flush(
        &mut self,
        own: Id,
        since: f64,
        mirror: &Mirror,
        budget: usize,
        out: &mut Vec<u8>,
    ) {
        self.queue
            .extend(self.new_messages.drain(..).map(Item::Message));
        let mut has_time = false;
        while out.len() < budget {
            if let Some(id) = self.player_queue.pop_front() {
                let parts = self.waiting_parts.remove(&id).flatten();
                if parts.is_none()
                    && self.players.contains(&id)
                    && !std::mem::replace(&mut has_time, true)
                {
                    out.extend(frame(&ServerMessage::Time(since)));
                }
                self.write_player(id, id == own, parts, mirror, out);
            } else if let Some(definition) = self.forgotten.pop_first() {
                // Only now is it certain that no player on the client still plays it.
                if !mirror.definitions.contains_key(&definition)
                    && self.definitions.remove(&definition)
                {
                    out.extend(frame(&ServerMessage::Forget(definition)));
                }
            } else {
                match self.queue.pop_front() {
                    Some(Item::Prop(id)) => self.write_prop(id, mirror, out),
                    Some(Item::Message(message)) => {
                        self.message_bytes -= message.len();
                        out.extend_from_slice(&message);
                    }
                    None => break,
                }
            }
        }
        self.shrink();
    }

    /// A client that has passed through a crowd shouldn't keep the room for it.
    fn shrink(&mut self) {
        if self.player_queue.is_empty()
            && self.queue.is_empty()
            && self.player_queue.capacity() + self.queue.capacity() > 256
        {
            (
                self.player_queue,
                self.waiting_parts,
                self.queue,
                self.waiting_props,
            ) = Default::default();
        }
        let roomy = [&mut self.players, &mut self.props, &mut self.known]
            .into_iter()
            .filter(|ids| ids.capacity() > 4 * ids.len() + 64);
        roomy.for_each(IdSet::shrink_to_fit);
    }

    fn write_player(
        &mut self,
        id: Id,
        is_own: bool,
        parts: Option<BTreeSet<PartKey>>,
        mirror: &Mirror,
        out: &mut Vec<u8>,
    ) {
        let Some(player) = mirror
            .players
            .get(&id)
            .filter(|_| self.players.contains(&id))
        else {
            return self.write_removal(id, out);
        };
        for definition in player
            .state
            .performance
            .playing()
            .filter_map(|playing| playing.definition)
        {
            if let Some(message) = mirror
                .definitions
                .get(&definition)
                .filter(|_| self.definitions.insert(definition))
            {
                out.extend_from_slice(message);
            }
        }
        self.known.insert(id);
        let keys = parts.map_or_else(|| vec![None], |parts| parts.into_iter().map(Some).collect());
        keys.into_iter()
            .for_each(|key| out.extend_from_slice(&player.message(id, key, is_own)));
    }

    fn write_prop(&mut self, id: Id, mirror: &Mirror, out: &mut Vec<u8>) {
        if !self.waiting_props.remove(&id) {
            return;
        }
        let Some(prop) = self.props.get(&id).and_then(|id| mirror.props.get(id)) else {
            return self.write_removal(id, out);
        };
        self.known.insert(id);
        out.extend_from_slice(prop.message(id));
    }

    fn write_removal(&mut self, id: Id, out: &mut Vec<u8>) {
        if self.known.remove(&id) {
            out.extend(frame(&ServerMessage::Remove(id)));
        }
    }
}
