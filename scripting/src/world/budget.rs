//! The limits on how much scripts may send. A resource that passes one is stopped, so that its
//! audience never falls so far behind that it is disconnected.
//!
//! They are counted in the tick's time and in estimated bytes, so a replay stops the same resource
//! at the same call.

use std::collections::BTreeMap;
use std::rc::Rc;

use whipcord_entities::Id;

const MIB: f64 = (1 << 20) as f64;

/// How much may be sent at once, and how much in each second after that, in bytes.
#[derive(Clone, Copy)]
struct Rate {
    burst: f64,
    a_second: f64,
}

/// For one player's chat and events. The server writes 1.25 MiB a second to a client, and
/// disconnects one that is 16 MiB behind.
const MESSAGES_TO_ONE: Rate = Rate {
    burst: 8.0 * MIB,
    a_second: MIB,
};
/// For all players' chat and events together.
const MESSAGES_TO_ALL: Rate = Rate {
    burst: 16.0 * MIB,
    a_second: 32.0 * MIB,
};
/// Each player adds this to that burst, so that the largest events can be broadcast to any crowd.
const BURST_FOR_EACH_PLAYER: f64 = 64.0 * 1024.0;
/// For new props and state values, times the players who see them. The server merges these and
/// sends them at its own pace, so the limit can be far above what it sends.
const WORLD_CHANGES: Rate = Rate {
    burst: 384.0 * MIB,
    a_second: 128.0 * MIB,
};
/// The most memory that one resource's changes may take while they wait for the end of the tick.
const QUEUED_BYTES: usize = 16 << 20;
/// A resource that has sent less than this share of a burst is not blamed for it.
const BLAMED_SHARE: f64 = 1.0 / 8.0;

/// Which limit a resource has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flood {
    MessagesToOne,
    MessagesToAll,
    WorldChanges,
    OneTick,
}

impl Flood {
    /// What the script did, as the end of a sentence about it.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::MessagesToOne => {
                "sent a player more chat and events than they can receive (8 MiB at once, or 1 MiB a second)"
            }
            Self::MessagesToAll => {
                "sent more chat and events than the server can deliver (32 MiB a second to all players together)"
            }
            Self::WorldChanges => {
                "changed props or state faster than the players near them can be told"
            }
            Self::OneTick => "made too many changes in one tick",
        }
    }
}

/// What a call has added to the tick's work.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cost {
    /// The bytes of each message, with the player that it is for, or `None` for everyone.
    pub(super) messages: Vec<(Option<Id>, usize)>,
    /// The bytes of changes to entities, times the players who see them.
    pub(super) world_bytes: usize,
    /// Memory that is held until the end of the tick.
    pub(super) queued_bytes: usize,
    pub(super) props: usize,
}

/// The bytes that count as not yet delivered, by the resource that sent them.
#[derive(Debug, Default)]
struct Backlog {
    total: f64,
    by_resource: BTreeMap<Rc<str>, f64>,
}

impl Backlog {
    fn add(&mut self, resource: &Rc<str>, bytes: f64) {
        let own = self.by_resource.entry(resource.clone()).or_default();
        let bytes = bytes.max(-*own);
        *own += bytes;
        self.total += bytes;
    }

    fn of(&self, resource: &str) -> f64 {
        self.by_resource.get(resource).copied().unwrap_or(0.0)
    }

    /// Takes bytes off every resource's share in proportion, and returns those that were not
    /// needed.
    fn drain(&mut self, bytes: f64) -> f64 {
        if bytes >= self.total {
            return bytes - std::mem::take(self).total;
        }
        let kept = 1.0 - bytes / self.total;
        self.total *= kept;
        self.by_resource.values_mut().for_each(|own| *own *= kept);
        0.0
    }

    fn blames(&self, resource: &str, burst: f64) -> bool {
        self.total > burst && self.of(resource) > burst * BLAMED_SHARE
    }
}

/// What scripts have sent lately. Messages are counted by the resource's name, because they still
/// have to be delivered after it restarts.
#[derive(Debug, Default)]
pub(super) struct Budget {
    broadcast: Backlog,
    by_player: BTreeMap<Id, Backlog>,
    all_messages: Backlog,
    world: Backlog,
    /// For each resource, the queued bytes and the new props of this tick.
    this_tick: BTreeMap<Rc<str>, (usize, usize)>,
}

impl Budget {
    /// Begins a tick, this many seconds after the last one.
    pub(super) fn next_tick(&mut self, seconds: f64) {
        let spare = self.broadcast.drain(MESSAGES_TO_ONE.a_second * seconds);
        self.by_player.retain(|_, backlog| {
            backlog.drain(spare);
            backlog.total > 0.0
        });
        self.all_messages.drain(MESSAGES_TO_ALL.a_second * seconds);
        self.world.drain(WORLD_CHANGES.a_second * seconds);
        self.this_tick.clear();
    }

    /// Lets a player's message pay for an answer of this size. Otherwise one client could have a
    /// resource stopped by asking too often; this way, that client falls behind instead.
    pub(super) fn allow_answer(&mut self, player: Id, bytes: usize) {
        if let Some(backlog) = self.by_player.get_mut(&player) {
            backlog.drain(bytes as f64);
        }
    }

    /// Counts a message of this many bytes, or with a negative number takes one back.
    pub(super) fn count_message(
        &mut self,
        resource: &Rc<str>,
        to: Option<Id>,
        bytes: f64,
        players: usize,
    ) {
        let (backlog, copies) = match to {
            Some(player) => (self.by_player.entry(player).or_default(), 1),
            None => (&mut self.broadcast, players),
        };
        // A broadcast to nobody is never queued.
        backlog.add(resource, bytes * copies.min(1) as f64);
        self.all_messages.add(resource, bytes * copies as f64);
    }

    /// Whether this resource has overfilled one player's queue or, with `None`, anyone's.
    fn floods_a_player(&self, resource: &str, to: Option<Id>) -> bool {
        let burst = MESSAGES_TO_ONE.burst;
        let blames = |own: &Backlog| {
            self.broadcast.total + own.total > burst
                && self.broadcast.of(resource) + own.of(resource) > burst * BLAMED_SHARE
        };
        match to {
            Some(player) => self.by_player.get(&player).is_some_and(blames),
            None => self.broadcast.blames(resource, burst) || self.by_player.values().any(blames),
        }
    }

    /// Charges a call's cost to its resource. One tick may make up to `most_props` props.
    pub(super) fn charge(
        &mut self,
        resource: &Rc<str>,
        cost: &Cost,
        players: usize,
        most_props: usize,
    ) -> Result<(), Flood> {
        for &(to, bytes) in &cost.messages {
            self.count_message(resource, to, bytes as f64, players);
        }
        self.world.add(resource, cost.world_bytes as f64);
        let (queued_bytes, props) = self.this_tick.entry(resource.clone()).or_default();
        *queued_bytes += cost.queued_bytes;
        *props += cost.props;

        let burst_to_all = MESSAGES_TO_ALL.burst + BURST_FOR_EACH_PLAYER * players as f64;
        if *queued_bytes > QUEUED_BYTES || *props > most_props {
            Err(Flood::OneTick)
        } else if cost
            .messages
            .iter()
            .any(|&(to, _)| self.floods_a_player(resource, to))
        {
            Err(Flood::MessagesToOne)
        } else if !cost.messages.is_empty() && self.all_messages.blames(resource, burst_to_all) {
            Err(Flood::MessagesToAll)
        } else if cost.world_bytes > 0 && self.world.blames(resource, WORLD_CHANGES.burst) {
            Err(Flood::WorldChanges)
        } else {
            Ok(())
        }
    }

    /// Forgets a stopped resource's changes to the world, which have been removed with it.
    pub(super) fn forget_world_changes(&mut self, resource: &Rc<str>) {
        self.world.add(resource, f64::MIN);
        self.this_tick.remove(resource);
    }
}
