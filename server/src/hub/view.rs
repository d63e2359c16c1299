//! What one client sees, what it has been sent, and what is waiting for it.
//!
//! For each client we queue dirty flags, and encode the current value when we send. So changes
//! merge, a slow client costs a bounded amount, and a newcomer is served by the same code as
//! everyone else.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use whipcord_entities::{Id, PartName};
use whipcord_motion::DefinitionId;
use whipcord_protocol::{ToClient, Version};

use super::mirror::{Changed, Dirty, Mirror};
use super::replicated::Recipient;

/// A client keeps its own list of up to this many changed parts of an entity. Past that it is sent
/// the whole entity, so that a backlog takes little memory.
const MOST_PARTS: usize = 16;

/// A mover with more state than this comes into view without it, and its state follows when nothing else is waiting.
const MOST_STATE_BYTES: usize = 16 << 10;
const MOST_RESTARTS: usize = 1024;

/// Which queue a change waits in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Priority {
    /// For movers, so that a flood of other changes holds up nobody's animation.
    High,
    Normal,
}

#[derive(Debug)]
enum Item {
    Entity(Id),
    Message(Bytes),
}

#[derive(Debug, Default)]
pub(super) struct View {
    /// The entities that the client should have.
    visible: FxHashSet<Id>,
    /// Those that have come or gone during this send, until what follows them has too.
    pub(super) crossed: VecDeque<Id>,
    /// The entities that it has been sent.
    known: FxHashSet<Id>,
    /// Each of these is in one of the two queues.
    dirty: FxHashMap<Id, Dirty>,
    high_priority: VecDeque<Id>,
    /// Messages keep their place among entities, so that a message never arrives before an entity
    /// that it names.
    queue: VecDeque<Item>,
    /// These join the queue after the entities that changed before them have.
    new_messages: Vec<Bytes>,
    pub(super) message_bytes: usize,
    /// The movers whose actions have started again, each with the time. These go before any later change.
    restarts: Vec<(Id, f64)>,
    /// The movers that have come without their state, each with the last key that has been sent since.
    stateless: VecDeque<(Id, Option<String>)>,
    /// The definitions that the client has been sent.
    definitions: HashSet<DefinitionId>,
    forgotten: BTreeSet<DefinitionId>,
    /// The wind that the client has been sent.
    wind: DVec3,
    /// The revision of the shared animations that it has been sent.
    shared_animations: u64,
}

impl View {
    pub(super) fn sees(&self, id: Id) -> bool {
        self.visible.contains(&id)
    }

    /// Whether it is in view and has been sent.
    pub(super) fn has(&self, id: Id) -> bool {
        self.sees(id) && self.known.contains(&id)
    }

    /// Puts an entity in or out of view.
    pub(super) fn set_visible(&mut self, id: Id, is_visible: bool, priority: Priority) {
        let has_changed = if is_visible {
            self.visible.insert(id)
        } else {
            self.visible.remove(&id)
        };
        if !has_changed {
            return;
        }
        self.crossed.push_back(id);
        if is_visible || self.known.contains(&id) {
            return self.mark(id, &Dirty::Whole, priority);
        }
        // It came and went before it was sent. Dropping its place keeps the queues no longer than
        // the view.
        self.dirty.remove(&id);
        if self.queue.len() + self.high_priority.len()
            > 2 * self.dirty.len() + self.message_bytes + 1024
        {
            self.high_priority.retain(|id| self.dirty.contains_key(id));
            self.queue
                .retain(|item| !matches!(item, Item::Entity(id) if !self.dirty.contains_key(id)));
        }
    }

    /// Notes that parts of an entity need sending, and merges them with any that are waiting.
    pub(super) fn mark(&mut self, id: Id, dirty: &Dirty, priority: Priority) {
        if matches!(dirty, Dirty::Parts(parts) if parts.is_empty()) {
            return;
        }
        match self.dirty.entry(id) {
            Entry::Vacant(entry) => {
                entry.insert(dirty.clone());
                match priority {
                    Priority::High => self.high_priority.push_back(id),
                    Priority::Normal => self.queue.push_back(Item::Entity(id)),
                }
            }
            Entry::Occupied(mut entry) => match (entry.get_mut(), dirty) {
                (Dirty::Parts(waiting), Dirty::Parts(parts)) if waiting.is_subset(parts) => {
                    *waiting = parts.clone()
                }
                (Dirty::Parts(waiting), Dirty::Parts(parts)) if parts.is_subset(waiting) => {}
                (Dirty::Parts(waiting), Dirty::Parts(parts))
                    if waiting.len() + parts.len() <= MOST_PARTS =>
                {
                    Arc::make_mut(waiting).extend(parts.iter().cloned())
                }
                (waiting, _) => *waiting = Dirty::Whole,
            },
        }
    }

    /// Queues a change in a few bytes, if it is only a restart of an action that the client has. It returns whether it did.
    pub(super) fn restart(&mut self, id: Id, changed: &Changed) -> bool {
        let is_alone = matches!(&changed.dirty, Dirty::Parts(parts) if parts.len() == 1);
        let is_current =
            || self.has(id) && !self.dirty.contains_key(&id) && self.restarts.len() < MOST_RESTARTS;
        let time = changed.restarted_at.filter(|_| is_alone && is_current());
        self.restarts.extend(time.map(|time| (id, time)));
        time.is_some()
    }

    /// Whether anything is waiting to be written.
    pub(super) fn has_backlog(&self) -> bool {
        self.message_bytes > 0 || !self.dirty.is_empty() || !self.stateless.is_empty()
    }

    pub(super) fn push_message(&mut self, message: Bytes) {
        self.message_bytes += message.len();
        self.new_messages.push(message);
    }

    /// Takes the waiting messages of a client that is being disconnected.
    pub(super) fn take_messages(&mut self) -> impl Iterator<Item = Bytes> {
        let queued = self.queue.drain(..).filter_map(|item| match item {
            Item::Message(message) => Some(message),
            Item::Entity(_) => None,
        });
        queued.chain(self.new_messages.drain(..))
    }

    pub(super) fn forget(&mut self, definition: DefinitionId) {
        self.forgotten.extend(self.definitions.get(&definition));
    }

    /// Writes what is waiting, until `out` has `budget` bytes. Movers that come into view count as
    /// seen from `since`.
    pub(super) fn flush(
        &mut self,
        to: Recipient,
        since: f64,
        mirror: &Mirror,
        budget: usize,
        out: &mut Vec<u8>,
    ) {
        self.queue.extend(
            std::mem::take(&mut self.new_messages)
                .into_iter()
                .map(Item::Message),
        );
        if self.wind != mirror.wind && out.len() < budget {
            self.wind = mirror.wind;
            write(&ToClient::Wind(self.wind), to, out);
        }
        self.write_shared_animations(to, mirror, budget, out);
        if out.len() < budget {
            self.restarts
                .drain(..)
                .for_each(|(id, time)| write(&ToClient::Restart(id, time), to, out));
        }
        let mut time = Some(ToClient::Time(since));
        while out.len() < budget {
            if let Some(id) = self.high_priority.pop_front() {
                let arrives = matches!(self.dirty.get(&id), Some(Dirty::Whole)) && self.sees(id);
                if let Some(time) = time.take_if(|_| arrives) {
                    write(&time, to, out);
                }
                self.write_entity(id, to, mirror, out);
            } else if let Some(definition) = self.forgotten.pop_first() {
                // The movers are up to date by now, so none on the client still plays it.
                if !mirror.definitions.contains_key(&definition)
                    && self.definitions.remove(&definition)
                {
                    write(&ToClient::Forget(definition), to, out);
                }
            } else {
                match self.queue.pop_front() {
                    Some(Item::Entity(id)) => self.write_entity(id, to, mirror, out),
                    Some(Item::Message(message)) => {
                        self.message_bytes -= message.len();
                        out.extend_from_slice(&message);
                    }
                    None if self.stateless.is_empty() => break,
                    None => self.write_late_state(to, mirror, out),
                }
            }
        }
        self.shrink();
    }

    fn write_entity(&mut self, id: Id, to: Recipient, mirror: &Mirror, out: &mut Vec<u8>) {
        let Some(dirty) = self.dirty.remove(&id) else {
            return;
        };
        let Some(replicated) = mirror.get(id).filter(|_| self.sees(id)) else {
            return self.write_removal(id, to, out);
        };
        self.write_definitions(replicated.entity.definitions(), to, mirror, out);
        if to.version == Version::V1
            && let Some(entity) = mirror.without_holding_prop(id)
        {
            self.known.insert(id);
            return write(&ToClient::Entity(id, Box::new(entity)), to, out);
        }
        match dirty {
            Dirty::Parts(parts)
                if self.known.contains(&id)
                    && parts
                        .iter()
                        .all(|part| to.version.can_update(&replicated.entity, part)) =>
            {
                for frame in parts
                    .iter()
                    .filter_map(|part| replicated.frame(id, Some(part), to))
                {
                    out.extend_from_slice(&frame);
                }
            }
            _ if to.version > Version::V1
                && id != to.player
                && replicated.entity.place.streamed().is_some()
                && replicated.state_bytes() > MOST_STATE_BYTES
                && self.known.insert(id) =>
            {
                write(&replicated.without_state(id), to, out);
                self.stateless.retain(|(other, _)| *other != id);
                self.stateless.push_back((id, None));
            }
            _ => match replicated.frame(id, None, to) {
                Some(frame) => {
                    self.known.insert(id);
                    out.extend_from_slice(&frame);
                }
                None => self.write_removal(id, to, out),
            },
        }
    }

    /// Writes the next value of a mover that came without its state.
    fn write_late_state(&mut self, to: Recipient, mirror: &Mirror, out: &mut Vec<u8>) {
        if let Some((id, last)) = self.stateless.pop_front()
            && let Some(replicated) = mirror.get(id).filter(|_| self.has(id))
            && let Some(key) = replicated.public_key_after(last.as_deref())
        {
            out.extend_from_slice(
                &replicated
                    .frame(id, Some(&PartName::State(key.clone())), to)
                    .unwrap_or_default(),
            );
            self.stateless.push_front((id, Some(key.clone())));
        }
    }

    /// A definition must arrive before its first use.
    fn write_definitions(
        &mut self,
        ids: impl Iterator<Item = DefinitionId>,
        to: Recipient,
        mirror: &Mirror,
        out: &mut Vec<u8>,
    ) {
        for id in ids {
            if let Some(message) = mirror.definitions.get(&id)
                && self.definitions.insert(id)
            {
                out.extend_from_slice(message.bytes(to.version));
            }
        }
    }

    /// Sends what client scripts can play, if that has changed. It may take several calls.
    fn write_shared_animations(
        &mut self,
        to: Recipient,
        mirror: &Mirror,
        budget: usize,
        out: &mut Vec<u8>,
    ) {
        let (revision, shared) = &mirror.shared_animations;
        if self.shared_animations == *revision || to.version == Version::V1 {
            return;
        }
        for id in shared.definitions() {
            if out.len() >= budget {
                return;
            }
            self.write_definitions([id].into_iter(), to, mirror, out);
        }
        self.shared_animations = *revision;
        write(&ToClient::SharedAnimations(shared.clone()), to, out);
    }

    fn write_removal(&mut self, id: Id, to: Recipient, out: &mut Vec<u8>) {
        if self.known.remove(&id) {
            write(&ToClient::Remove(id), to, out);
        }
    }

    /// Frees the memory that a client needed only while it passed through a crowd.
    fn shrink(&mut self) {
        if self.high_priority.is_empty()
            && self.queue.is_empty()
            && self.high_priority.capacity() + self.queue.capacity() > 256
        {
            debug_assert!(self.dirty.is_empty(), "every dirty entity is in a queue");
            (self.high_priority, self.queue, self.dirty) = Default::default();
        }
        self.crossed.shrink_to(64);
        for ids in [&mut self.visible, &mut self.known] {
            if ids.capacity() > 4 * ids.len() + 64 {
                ids.shrink_to_fit();
            }
        }
    }
}

fn write(message: &ToClient, to: Recipient, out: &mut Vec<u8>) {
    out.extend_from_slice(&to.version.encode(message).unwrap_or_default());
}
