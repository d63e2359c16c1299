//! Queues messages for clients, and works out what each call costs against the [`Budget`].

use std::rc::Rc;

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;
use whipcord_entities::{Id, ranges};
use whipcord_resources::Settings;
use whipcord_scripting_boundary::{Change, Side};

use super::World;
use super::budget::{Budget, Cost, Flood};
use crate::run_id::RunId;

/// What a message costs besides its text: its framing, and its place in a client's queue.
const MESSAGE_BYTES: usize = 64;
/// What a new prop costs for each player who sees it.
const PROP_BYTES: usize = 100;
/// What a new rope costs for each player, since every client's view has to consider it.
const ROPE_BYTES: usize = 200;
/// What a state value costs besides its key and its text.
const VALUE_BYTES: usize = 16;
/// The memory that a raised event or a new layer is taken to hold.
pub(super) const RECORD_BYTES: usize = 128;
/// A tick may make this many props more than `maxProps`, since animations hold props too.
const SPARE_PROPS: usize = 20_000;

/// Where the players are, by dimension and by cell of one view distance.
type Viewers = FxHashMap<(u32, IVec2), Vec<DVec3>>;

#[derive(Debug)]
pub(super) struct Sending {
    budget: Budget,
    /// Of the call that is being made.
    pub(super) cost: Cost,
    /// For each of this tick's messages: its sender, its recipient and bytes, and its index in the
    /// changes.
    messages: Vec<(RunId, (Option<Id>, usize), usize)>,
    /// Made when a tick first needs it.
    viewers: Option<Viewers>,
    view_distance: f64,
    side: Side,
}

impl Sending {
    pub(super) fn new(settings: &Settings, side: Side) -> Self {
        Self {
            budget: Budget::default(),
            cost: Cost::default(),
            messages: Vec::new(),
            viewers: None,
            view_distance: settings.view_distance,
            side,
        }
    }
}

impl World {
    /// Moves time on to a new tick's.
    pub(crate) fn begin_tick(&mut self, now: f64) {
        let sending = &mut self.sending;
        sending.budget.next_tick((now - self.now).max(0.0));
        sending.messages.clear();
        sending.viewers = None;
        self.now = now.max(self.now);
        self.placed = (self.placed.0 + 1, Vec::new());
    }

    /// Queues a message for everyone, or for one player if they are still there.
    pub(crate) fn send(&mut self, sender: RunId, player: Option<Id>, message: Change) -> bool {
        if player.is_some_and(|id| self.player(id).is_none()) {
            return false;
        }
        let text_bytes = match &message {
            Change::Chat(_, line) => line.author.len() + line.text.len(),
            Change::Event(_, name, payload) => name.len() + payload.len(),
            _ => 0,
        };
        let cost = (player, MESSAGE_BYTES + text_bytes);
        self.sending.cost.messages.push(cost);
        self.sending
            .messages
            .push((sender, cost, self.changes.len()));
        self.changes.push(message);
        true
    }

    /// Notes that a player has sent chat or an event, which scripts may answer.
    pub(crate) fn heard_from(&mut self, player: Id) {
        let largest_answer = MESSAGE_BYTES + ranges::NAME_BYTES + ranges::PAYLOAD_BYTES;
        self.sending.budget.allow_answer(player, largest_answer);
    }

    pub(super) fn side(&self) -> Side {
        self.sending.side
    }

    pub(crate) fn view_distance(&self) -> f64 {
        self.sending.view_distance
    }

    /// How many receive a message that is for everyone.
    fn audience_size(&self) -> usize {
        match self.sending.side {
            Side::Server => self.player_ids.len(),
            Side::Client => 1,
        }
    }

    /// How many players are within the view distance of an entity.
    fn viewers_of(&mut self, id: Id) -> usize {
        let Some((dimension, position)) = self.location_of(id) else {
            let item = self
                .record(id)
                .filter(|record| record.entity.is_everywhere());
            let only = |record: &super::entities::EntityRecord| {
                record.audience()?.only.as_ref().map(|only| only.len())
            };
            return item.map_or(0, |record| only(record).unwrap_or(self.audience_size()));
        };
        let distance = self.sending.view_distance;
        let cell = |position: DVec3| (position.truncate() / distance).floor().as_ivec2();
        let viewers = self.sending.viewers.get_or_insert_with(|| {
            let mut viewers = Viewers::default();
            for player in self.player_ids.iter().map(|&id| self.characters.last(id)) {
                let key = (player.placement().dimension, cell(player.position()));
                viewers.entry(key).or_default().push(player.position());
            }
            viewers
        });
        (-1..=1)
            .flat_map(|x| (-1..=1).map(move |y| cell(position) + IVec2::new(x, y)))
            .filter_map(|cell| viewers.get(&(dimension, cell)))
            .flatten()
            .filter(|viewer| viewer.distance_squared(position) <= distance * distance)
            .count()
    }

    pub(super) fn count_prop(&mut self, id: Id) {
        self.sending.cost.world_bytes += PROP_BYTES * self.viewers_of(id);
        self.sending.cost.props += 1;
    }

    pub(super) fn count_rope(&mut self) {
        self.sending.cost.world_bytes += ROPE_BYTES * self.player_ids.len();
        self.sending.cost.props += 1;
    }

    /// Counts a state value that has grown by this many bytes in this tick, or is new in it.
    pub(super) fn count_value(&mut self, id: Id, bytes: usize, is_broadcast: bool) {
        let viewers = if is_broadcast { self.viewers_of(id) } else { 1 };
        self.sending.cost.world_bytes += (VALUE_BYTES + bytes) * viewers;
        self.sending.cost.queued_bytes += VALUE_BYTES + bytes;
    }

    /// Takes the cost of what has been done since it was last taken, if there is any.
    pub(crate) fn take_cost(&mut self) -> Option<Cost> {
        let cost = &mut self.sending.cost;
        cost.queued_bytes += std::mem::take(&mut self.definitions.new_bytes);
        (*cost != Cost::default()).then(|| std::mem::take(cost))
    }

    /// Charges a call's cost to its resource. A start may set up as much as its memory allows.
    pub(crate) fn charge(
        &mut self,
        resource: &Rc<str>,
        mut cost: Cost,
        is_starting: bool,
    ) -> Result<(), Flood> {
        if is_starting {
            cost.queued_bytes = 0;
        }
        let (players, most_props) = (self.audience_size(), self.max_props + SPARE_PROPS);
        self.sending
            .budget
            .charge(resource, &cost, players, most_props)
    }

    pub(crate) fn forget_world_changes(&mut self, resource: &Rc<str>) {
        self.sending.budget.forget_world_changes(resource);
    }

    /// Takes back the messages that a resource has sent in this tick.
    pub(crate) fn unsend(&mut self, run: RunId, resource: &Rc<str>) {
        let players = self.audience_size();
        let Sending {
            messages, budget, ..
        } = &mut self.sending;
        let mut is_kept = vec![true; self.changes.len()];
        let mut removed = 0;
        messages.retain_mut(|(sender, (to, bytes), index)| {
            if *sender == run {
                budget.count_message(resource, *to, -(*bytes as f64), players);
                is_kept[*index] = false;
                removed += 1;
            } else {
                *index -= removed;
            }
            *sender != run
        });
        let mut is_kept = is_kept.into_iter();
        self.changes.retain(|_| is_kept.next() == Some(true));
    }
}
