//! The client's copy of the part of the world that it sees.

use std::collections::{BTreeMap, BTreeSet};

use whipcord_motion::{Library, Playable, Skeleton};
use whipcord_protocol::ranges::STATE_KEYS;
use whipcord_protocol::{
    CrowdReader, Id, Movement, Placement, PlayerPart, PlayerState, PropState, ResourceListing,
    ServerMessage, TAG_TURN_BITS, Welcome, WireError,
};

use crate::MovementStats;
use crate::trail::Trail;
use crate::weight::{self, Weight};

/// A player in view.
#[derive(Debug)]
pub struct RemotePlayer {
    /// As the server last said reliably.
    pub state: PlayerState,
    /// The server time at which they came into view. Events before it are past.
    pub(crate) seen_since: f64,
}

/// The movement of the player who has one of the server's slots.
#[derive(Debug)]
struct Tracked {
    id: Id,
    tag: u32,
    updates: u64,
    trail: Trail,
}

fn slot(tag: u32) -> usize {
    (tag >> TAG_TURN_BITS) as usize
}

/// The state that the server has replicated. A [`Scene`](crate::Scene) turns it into something to draw.
#[derive(Debug)]
pub struct Replica {
    welcome: Welcome,
    skeleton: Skeleton,
    players: BTreeMap<Id, RemotePlayer>,
    /// By slot, apart from the players, so that a datagram of many touches little memory.
    slots: Vec<Option<Tracked>>,
    crowd: CrowdReader,
    stats: MovementStats,
    props: BTreeMap<Id, PropState>,
    library: Library,
    resources: Vec<ResourceListing>,
    secret: [u8; 32],
    /// The props that have changed since a scene last looked, or `None` for so many that it should look at all.
    pub(crate) changed_props: Option<BTreeSet<Id>>,
    /// Whether a scene has looked at it yet.
    pub(crate) is_shown: bool,
    time: f64,
    weight: Weight,
}

impl Replica {
    pub(crate) fn new(welcome: Welcome, memory_limit: usize) -> Result<Self, WireError> {
        let skeleton = welcome
            .skeleton
            .as_ref()
            .map_or_else(|| Ok(Skeleton::humanoid()), Skeleton::new);
        let skeleton = skeleton.map_err(|error| WireError::Malformed(error.to_string()))?;
        let (players, props, library) = (BTreeMap::new(), BTreeMap::new(), Library::new());
        Ok(Self {
            welcome,
            skeleton,
            players,
            slots: Vec::new(),
            crowd: CrowdReader::default(),
            stats: MovementStats::default(),
            props,
            library,
            resources: Vec::new(),
            secret: [0; 32],
            changed_props: None,
            is_shown: false,
            time: 0.0,
            weight: Weight::new(memory_limit),
        })
    }

    /// What the server said on admitting the client: its own player's id, among other things.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// Every body's skeleton.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The players in view, the client's own among them.
    pub fn players(&self) -> &BTreeMap<Id, RemotePlayer> {
        &self.players
    }

    /// The newest movement that has arrived of a player in view. Its `time` against the server's is its age.
    pub fn newest_movement(&self, player: Id) -> Option<&Movement> {
        self.tracked(player).map(|tracked| tracked.trail.newest())
    }

    /// How many datagrams have moved a player since they came into view or were placed.
    pub fn updates(&self, player: Id) -> Option<u64> {
        self.tracked(player).map(|tracked| tracked.updates)
    }

    /// Where to show a player at the server time `now`.
    pub(crate) fn shown(&self, id: Id, player: &RemotePlayer, now: f64) -> Movement {
        self.tracked(id)
            .map_or(player.state.placement.movement, |tracked| {
                tracked.trail.shown(now)
            })
    }

    fn tracked(&self, id: Id) -> Option<&Tracked> {
        self.slots
            .get(slot(self.players.get(&id)?.state.placement.tag))?
            .as_ref()
            .filter(|tracked| tracked.id == id)
    }

    /// Starts a trail afresh, so that nothing is interpolated from before.
    fn track(&mut self, id: Id, placement: &Placement, now: f64) {
        let (slot, trail) = (
            slot(placement.tag),
            Trail::new(placement.movement, now, self.interval()),
        );
        self.slots
            .resize_with(self.slots.len().max(slot + 1), || None);
        self.slots[slot] = Some(Tracked {
            id,
            tag: placement.tag,
            updates: 0,
            trail,
        });
    }

    /// The props in view.
    pub fn props(&self) -> &BTreeMap<Id, PropState> {
        &self.props
    }

    /// The animations that the client has been sent and not told to forget.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The running resources, in the order they started.
    pub fn resources(&self) -> &[ResourceListing] {
        &self.resources
    }

    pub(crate) fn secret(&self) -> [u8; 32] {
        self.secret
    }

    pub(crate) fn interval(&self) -> f64 {
        1.0 / f64::from(self.welcome.send_rate)
    }

    /// Applies a checked message about the world, at the server time `now`.
    pub(crate) fn apply(&mut self, message: ServerMessage, now: f64) -> Result<(), WireError> {
        self.weigh(&message)?;
        match message {
            ServerMessage::Resources(secret, resources) => {
                (self.secret, self.resources) = (secret, resources)
            }
            ServerMessage::Time(time) => self.time = time,
            ServerMessage::Define(id, definition) => {
                _ = self
                    .library
                    .insert(id, Playable::new(&definition, &self.skeleton))
            }
            ServerMessage::Forget(id) => _ = self.library.remove(&id),
            ServerMessage::Player(id, state) => {
                self.track(id, &state.placement, now);
                self.players.insert(
                    id,
                    RemotePlayer {
                        state: *state,
                        seen_since: self.time,
                    },
                );
            }
            ServerMessage::Update(id, part) => {
                if let PlayerPart::Placement(new) = &part {
                    let is_same_epoch = self
                        .players
                        .get(&id)
                        .is_some_and(|player| player.state.placement.epoch == new.epoch);
                    match self
                        .slots
                        .get_mut(slot(new.tag))
                        .and_then(Option::as_mut)
                        .filter(|tracked| tracked.id == id && is_same_epoch)
                    {
                        Some(tracked) => tracked.trail.push(new.movement, now, self.is_shown),
                        None => self.track(id, new, now),
                    }
                }
                let player = self.players.get_mut(&id).ok_or_else(|| {
                    WireError::Malformed("an update of a player who is not in view".into())
                })?;
                player.state.apply(part);
                // Within one send, new keys may come before the removal of old ones.
                if player.state.values.len() > 2 * STATE_KEYS {
                    return Err(WireError::Malformed("a player has too many values".into()));
                }
            }
            ServerMessage::Prop(id, prop) => {
                self.props.insert(id, prop);
                self.note_prop(id);
            }
            ServerMessage::Remove(id) if self.props.remove(&id).is_some() => self.note_prop(id),
            ServerMessage::Remove(id) => {
                let slot = self
                    .players
                    .remove(&id)
                    .and_then(|player| self.slots.get_mut(slot(player.state.placement.tag)));
                // Its slot may have passed to another already.
                slot.into_iter()
                    .for_each(|slot| _ = slot.take_if(|tracked| tracked.id == id));
            }
            _ => return Err(WireError::Malformed("a message out of turn".into())),
        }
        Ok(())
    }

    /// Counts what a message is about to add or free.
    fn weigh(&mut self, message: &ServerMessage) -> Result<(), WireError> {
        let player = |id| {
            self.players
                .get(id)
                .map(|player| weight::of_player(&player.state))
        };
        let prop = |id| self.props.get(id).map(weight::of_prop);
        match message {
            ServerMessage::Define(id, new) => {
                self.weight
                    .define(*id, Some(new), self.skeleton.joints().len())
            }
            ServerMessage::Forget(id) => self.weight.define(*id, None, 0),
            ServerMessage::Player(id, new) => self.weight.swap(player(id), weight::of_player(new)),
            ServerMessage::Update(id, PlayerPart::Value(key, new)) => {
                let old = self
                    .players
                    .get(id)
                    .map(|player| weight::of_value(key, player.state.values.get(key)));
                self.weight.swap(old, weight::of_value(key, new.as_ref()));
            }
            ServerMessage::Prop(id, new) => self.weight.swap(prop(id), weight::of_prop(new)),
            ServerMessage::Remove(id) => self.weight.swap(prop(id).or_else(|| player(id)), 0),
            _ => {}
        }
        self.weight.check()
    }

    fn note_prop(&mut self, id: Id) {
        self.changed_props
            .take_if(|changed| changed.insert(id) && changed.len() > self.props.len() + 1024);
    }

    /// Takes a datagram's movements. One whose tag is unknown is from another epoch, or of someone not in view yet.
    pub(crate) fn moved(&mut self, sent: f64, packed: &[u8], bytes: usize, now: f64) {
        self.stats.bytes += bytes as u64;
        let moves = self.crowd.read(sent, packed);
        // Read in a loop of their own, so that the waits for memory overlap.
        let gap = |&(tag, _): &(u32, _)| {
            self.slots
                .get(slot(tag))?
                .as_ref()
                .filter(|tracked| tracked.tag == tag)
                .map(|tracked| tracked.trail.gap(now))
        };
        let gaps: Vec<_> = moves.iter().map(gap).collect();
        for ((tag, movement), gap) in moves.into_iter().zip(gaps) {
            if let Some((gap, Some(tracked))) = gap.zip(self.slots.get_mut(slot(tag))) {
                self.stats.count(now - movement.time, gap);
                tracked.updates += 1;
                tracked.trail.push(movement, now, self.is_shown);
            }
        }
    }

    pub(crate) fn take_stats(&mut self, now: f64) -> MovementStats {
        let others = self
            .slots
            .iter()
            .flatten()
            .filter(|tracked| tracked.id != self.welcome.id);
        self.stats.longest_gap = others
            .map(|tracked| tracked.trail.gap(now))
            .fold(self.stats.longest_gap, f64::max);
        std::mem::take(&mut self.stats)
    }
}
