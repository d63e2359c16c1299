//! The client's copy of the part of the world that it sees.

use std::collections::{BTreeMap, BTreeSet};

use whipcord_motion::{Library, Playable, Skeleton};
use whipcord_protocol::ranges::STATE_KEYS;
use whipcord_protocol::{
    Id, Move, Movement, PlayerPart, PlayerState, PropState, ResourceListing, ServerMessage, Welcome, WireError,
};

use crate::trail::Trail;

/// A player in view.
#[derive(Debug)]
pub struct RemotePlayer {
    /// As the server last said reliably.
    pub state: PlayerState,
    pub(crate) trail: Trail,
    /// The server time at which they came into view. Events before it are past.
    pub(crate) seen_since: f64,
}

impl RemotePlayer {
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
        match message {
            ServerMessage::Resources(secret, resources) => (self.secret, self.resources) = (secret, resources),
            ServerMessage::Time(time) => self.time = time,
            ServerMessage::Define(id, definition) => {
                _ = self.library.insert(id, Playable::new(&definition, &self.skeleton))
            }
            ServerMessage::Forget(id) => _ = self.library.remove(&id),
            ServerMessage::Player(id, state) => {
                let trail = Trail::new(state.placement.movement, now, interval);
                self.players.insert(id, RemotePlayer { state: *state, trail, seen_since: self.time });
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

    pub(crate) fn moved(&mut self, Move { id, epoch, movement }: Move, now: f64) {
        if let Some(player) = self.players.get_mut(&id).filter(|player| player.state.placement.epoch as u16 == epoch) {
            player.trail.push(movement, now);
        }
    }
}
