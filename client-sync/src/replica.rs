//! The client's copy of the part of the world that it sees.

use std::collections::{BTreeMap, BTreeSet};

use whipcord_motion::{Library, Playable, Skeleton};
use whipcord_protocol::ranges::STATE_KEYS;
use whipcord_protocol::{
    Id, Movement, PlayerPart, PlayerState, PropState, ResourceListing, ServerMessage, Welcome, WireError,
};

use crate::MovementStats;
use crate::trail::Trail;

/// A player in view.
#[derive(Debug)]
pub struct RemotePlayer {
    /// As the server last said reliably.
    pub state: PlayerState,
    pub(crate) trail: Trail,
    /// The server time at which they came into view. Events before it are past.
    pub(crate) seen_since: f64,
    updates: u64,
}

impl RemotePlayer {
    /// How many datagrams have moved them since they came into view.
    pub fn updates(&self) -> u64 {
        self.updates
    }

    /// The newest movement that has arrived. Its `time` against the server's is the age of the update.
    pub fn newest_movement(&self) -> &Movement {
        self.trail.newest()
    }
}

/// The state that the server has replicated. A [`Scene`](crate::Scene) turns it into something to draw.
#[derive(Debug)]
pub struct Replica {
    welcome: Welcome,
    skeleton: Skeleton,
    players: BTreeMap<Id, RemotePlayer>,
    tags: BTreeMap<u32, Id>,
    stats: MovementStats,
    props: BTreeMap<Id, PropState>,
    library: Library,
    resources: Vec<ResourceListing>,
    secret: [u8; 32],
    /// The props that have changed since a scene last looked, or `None` for so many that it should look at all.
    pub(crate) changed_props: Option<BTreeSet<Id>>,
    time: f64,
}

impl Replica {
    pub(crate) fn new(welcome: Welcome) -> Result<Self, WireError> {
        let skeleton = welcome.skeleton.as_ref().map_or_else(|| Ok(Skeleton::humanoid()), Skeleton::new);
        let skeleton = skeleton.map_err(|error| WireError::Malformed(error.to_string()))?;
        let (players, props, library) = (BTreeMap::new(), BTreeMap::new(), Library::new());
        Ok(Self {
            welcome,
            skeleton,
            players,
            tags: BTreeMap::new(),
            stats: MovementStats::default(),
            props,
            library,
            resources: Vec::new(),
            secret: [0; 32],
            changed_props: None,
            time: 0.0,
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
        let interval = self.interval();
        let retagged = match &message {
            ServerMessage::Player(id, state) => Some((*id, Some(state.placement.tag))),
            ServerMessage::Update(id, PlayerPart::Placement(placement)) => Some((*id, Some(placement.tag))),
            ServerMessage::Remove(id) => Some((*id, None)),
            _ => None,
        };
        if let Some((id, tag)) = retagged {
            self.untag(id);
            self.tags.extend(tag.map(|tag| (tag, id)));
        }
        match message {
            ServerMessage::Resources(secret, resources) => (self.secret, self.resources) = (secret, resources),
            ServerMessage::Time(time) => self.time = time,
            ServerMessage::Define(id, definition) => {
                _ = self.library.insert(id, Playable::new(&definition, &self.skeleton))
            }
            ServerMessage::Forget(id) => _ = self.library.remove(&id),
            ServerMessage::Player(id, state) => {
                let trail = Trail::new(state.placement.movement, now, interval);
                self.players.insert(id, RemotePlayer { state: *state, trail, seen_since: self.time, updates: 0 });
            }
            ServerMessage::Update(id, part) => {
                let player = self
                    .players
                    .get_mut(&id)
                    .ok_or_else(|| WireError::Malformed("an update of a player who is not in view".into()))?;
                match &part {
                    PlayerPart::Placement(new) if new.epoch == player.state.placement.epoch => {
                        player.trail.push(new.movement, now)
                    }
                    PlayerPart::Placement(new) => player.trail = Trail::new(new.movement, now, interval),
                    _ => {}
                }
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
            ServerMessage::Remove(id) => _ = self.players.remove(&id),
            _ => return Err(WireError::Malformed("a message out of turn".into())),
        }
        Ok(())
    }

    fn note_prop(&mut self, id: Id) {
        self.changed_props.take_if(|changed| changed.insert(id) && changed.len() > self.props.len() + 1024);
    }

    /// Takes a datagram's movements. One whose tag is unknown is from another epoch, or of someone not in view yet.
    pub(crate) fn moved(&mut self, moves: impl Iterator<Item = (u32, Movement)>, bytes: usize, now: f64) {
        self.stats.bytes += bytes as u64;
        for (tag, movement) in moves {
            if let Some(player) = self.tags.get(&tag).and_then(|id| self.players.get_mut(id)) {
                self.stats.count(now - movement.time, player.trail.gap(now));
                player.updates += 1;
                player.trail.push(movement, now);
            }
        }
    }

    pub(crate) fn take_stats(&mut self, now: f64) -> MovementStats {
        let others = self.players.iter().filter(|(id, _)| **id != self.welcome.id);
        self.stats.longest_gap = others.map(|(_, player)| player.trail.gap(now)).fold(self.stats.longest_gap, f64::max);
        std::mem::take(&mut self.stats)
    }

    /// Frees a player's tag, unless it has passed to another already.
    fn untag(&mut self, id: Id) {
        if let Some(tag) =
            self.players.get(&id).map(|player| player.state.placement.tag).filter(|tag| self.tags.get(tag) == Some(&id))
        {
            self.tags.remove(&tag);
        }
    }
}
