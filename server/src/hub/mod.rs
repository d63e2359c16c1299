//! The server's logic, with no sockets and no clock: it takes the time and messages, and gives [`Output`]s.

mod admission;
mod batches;
mod grid;
mod ids;
mod inbound;
mod interest;
mod mirror;
mod odometer;
mod peer;
mod priority;
mod sending;
mod snapshot;
mod view;

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use bytes::Bytes;
use whipcord_motion::SkeletonSpec;
use whipcord_protocol::{
    ClientSide, Course, FileEntry, Id, Movement, Placement, PlayerState, PropState, ServerMessage,
    frame,
};
use whipcord_resources::Settings;
use whipcord_scripting::{Command, ConnectionId, Input, Level, LogLine, Request, Tick};

pub(crate) use self::inbound::{Heard, hear};
use self::mirror::Mirror;
use self::peer::{Peer, Stage};
use crate::bucket::Bucket;
use crate::gate::Subscriber;

/// Something for the hub's driver to do.
#[derive(Debug)]
pub enum Output {
    /// Write to a client's stream, and report it with [`Hub::stream_written`].
    Stream(ConnectionId, Bytes),
    /// Send a datagram.
    Datagram(ConnectionId, Bytes),
    /// Close a connection once its stream is written. The hub has already forgotten it.
    Close(ConnectionId, String),
    /// This connection may now download files.
    Admitted(ConnectionId),
    /// Give this to the scripts, and their answer to [`Hub::apply`].
    Tick(Tick),
    /// Do this, and give the result to [`Hub::input`] as an [`Input::Done`].
    Request(u64, Request),
    /// List this resource's files, and give them to [`Hub::publish`] with the same number.
    Publish(String, u64),
    /// This resource has stopped.
    Withdraw(String),
    /// Write to the log.
    Log(LogLine),
}

/// A resource that is running, with its files once they have been listed.
#[derive(Debug)]
struct Published {
    name: String,
    run: u64,
    files: Option<Vec<FileEntry>>,
    client: Option<ClientSide>,
}

/// What the scripts are doing, and what waits for them.
#[derive(Debug, Default)]
struct Scripts {
    inputs: Vec<Input>,
    /// Each player's newest movement and its epoch. It outlasts one who leaves, for `playerDisconnect` to see.
    moved: BTreeMap<Id, (u32, Movement)>,
    /// An input that someone is waiting for, and that shouldn't wait for the next tick.
    urgent: bool,
    working: bool,
    busy: bool,
    has_started: bool,
    wake_at: Option<f64>,
    next_tick: f64,
    last_id: Id,
}

impl Scripts {
    fn note_move(&mut self, id: Id, placement: &Placement) {
        self.moved.insert(id, (placement.epoch, placement.movement));
    }
}

/// A connected player, for the console.
#[derive(Clone, Debug)]
pub struct Visitor<'a> {
    /// Their id.
    pub id: Id,
    /// Their connection.
    pub connection: ConnectionId,
    /// Their address.
    pub ip: IpAddr,
    /// The fingerprint of their key.
    pub identity: &'a str,
    /// What the server knows of them.
    pub state: &'a PlayerState,
}

/// Connections, the tick, interest and replication.
#[derive(Debug)]
pub struct Hub {
    settings: Settings,
    skeleton: Option<SkeletonSpec>,
    secret: [u8; 32],
    peers: BTreeMap<ConnectionId, Peer>,
    connections: HashMap<Id, ConnectionId>,
    /// Wrong passwords of late.
    guesses: HashMap<Subscriber, Bucket>,
    dropped_messages: u64,
    mirror: Mirror,
    /// By slot.
    courses: Vec<Course>,
    resources: Vec<Published>,
    runs: u64,
    scripts: Scripts,
    next_send: f64,
    sends: u64,
    outputs: Vec<Output>,
}

/// The next beat of a steady rate after `now`.
fn next_beat(now: f64, rate: u32) -> f64 {
    ((now * f64::from(rate) + 1e-6).floor() + 1.0) / f64::from(rate)
}

impl Hub {
    /// `secret` is what admitted clients open sealed files with.
    pub fn new(settings: Settings, skeleton: Option<SkeletonSpec>, secret: [u8; 32]) -> Self {
        Self {
            mirror: Mirror::new(settings.view_distance + interest::STAY_METRES),
            courses: Vec::new(),
            settings,
            skeleton,
            secret,
            peers: BTreeMap::new(),
            connections: HashMap::new(),
            guesses: HashMap::new(),
            dropped_messages: 0,
            resources: Vec::new(),
            runs: 0,
            scripts: Scripts::default(),
            next_send: 0.0,
            sends: 0,
            outputs: Vec::new(),
        }
    }

    /// Does what is due, and gives all that there is to do.
    pub fn poll(&mut self, now: f64) -> Vec<Output> {
        if now >= self.next_send {
            self.next_send = next_beat(now, self.settings.send_rate);
            self.expire(now);
            self.send(now);
        }
        if self.tick_at().is_some_and(|due| due <= now) {
            let scripts = &mut self.scripts;
            let moves = std::mem::take(&mut scripts.moved)
                .into_iter()
                .map(|(id, (epoch, movement))| (id, epoch, movement))
                .collect();
            self.outputs.push(Output::Tick(Tick {
                now,
                moves,
                inputs: std::mem::take(&mut scripts.inputs),
            }));
            (scripts.working, scripts.urgent, scripts.next_tick) =
                (true, false, next_beat(now, self.settings.tick_rate));
        }
        std::mem::take(&mut self.outputs)
    }

    /// When to [`poll`](Self::poll) again if nothing arrives. An idle server needn't wake at all.
    pub fn wake_at(&self) -> Option<f64> {
        self.tick_at()
            .into_iter()
            .chain((!self.peers.is_empty()).then_some(self.next_send))
            .reduce(f64::min)
    }

    fn tick_at(&self) -> Option<f64> {
        let scripts = &self.scripts;
        match scripts.wake_at {
            _ if scripts.working => None,
            _ if scripts.urgent => Some(0.0),
            _ if !scripts.inputs.is_empty() => Some(scripts.next_tick),
            wake_at => wake_at.map(|wake_at| wake_at.max(scripts.next_tick)),
        }
    }

    /// Queues something for the scripts, which get it as soon as they are free.
    pub fn input(&mut self, input: Input) {
        self.scripts.urgent = true;
        self.scripts.inputs.push(input);
    }

    /// Queues a command for the resources.
    pub fn command(&mut self, command: Command) {
        self.input(Input::Command(command));
    }

    /// Whether the scripts have had every input, and no resource is starting or stopping.
    pub fn is_settled(&self) -> bool {
        !self.scripts.working && !self.scripts.busy && self.scripts.inputs.is_empty()
    }

    /// Whether the first resources have finished starting.
    pub fn has_started(&self) -> bool {
        self.scripts.has_started
    }

    /// How many sends there have been.
    pub fn sends(&self) -> u64 {
        self.sends
    }

    /// The highest id given, for the next script host to count on from.
    pub fn last_id(&self) -> Id {
        self.scripts.last_id
    }

    /// Gives a resource's files, as [`Output::Publish`] asked.
    pub fn publish(&mut self, run: u64, files: Vec<FileEntry>) {
        if let Some(published) = self
            .resources
            .iter_mut()
            .find(|published| published.run == run)
        {
            published.files = Some(files);
        }
    }

    /// Everyone who has been admitted, by rising id.
    pub fn visitors(&self) -> impl Iterator<Item = Visitor<'_>> {
        self.mirror.players.iter().filter_map(|(&id, player)| {
            let connection = *self.connections.get(&id)?;
            let peer = self.peers.get(&connection)?;
            Some(Visitor {
                id,
                connection,
                ip: peer.ip,
                identity: &peer.identity,
                state: &player.state,
            })
        })
    }

    /// Every prop.
    pub fn props(&self) -> impl Iterator<Item = (Id, &PropState)> {
        self.mirror
            .props
            .iter()
            .map(|(&id, prop)| (id, &prop.state))
    }

    pub(crate) fn prop_count(&self) -> usize {
        self.mirror.props.len()
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().map(|resource| resource.name.as_str())
    }

    pub(crate) fn dropped_messages(&self) -> u64 {
        self.dropped_messages
    }

    /// How many definitions are kept for clients.
    pub fn definition_count(&self) -> usize {
        self.mirror.definitions.len()
    }

    /// Tells a client why, and closes its connection.
    pub fn disconnect(&mut self, connection: ConnectionId, reason: &str) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        // What scripts said just before a kick is usually the reason for it.
        let last_words = peer
            .view
            .take_messages()
            .chain([frame(&ServerMessage::Close(reason.to_owned()))]);
        self.outputs
            .extend(last_words.map(|bytes| Output::Stream(connection, bytes)));
        self.outputs
            .push(Output::Close(connection, reason.to_owned()));
        self.closed(connection, reason);
    }

    /// Disconnects everyone for whose address and identity this gives a reason.
    pub fn disconnect_where(&mut self, reason: impl Fn(IpAddr, &str) -> Option<String>) {
        let chosen = self
            .peers
            .iter()
            .filter_map(|(&connection, peer)| Some((connection, reason(peer.ip, &peer.identity)?)));
        chosen
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(connection, reason)| self.disconnect(connection, &reason));
    }

    /// Forgets a connection that has ended.
    pub fn closed(&mut self, connection: ConnectionId, reason: &str) {
        let Some(peer) = self.peers.remove(&connection) else {
            return;
        };
        if !matches!(peer.stage, Stage::Greeting { .. }) {
            self.scripts.inputs.push(Input::Left(connection));
        }
        match peer.stage {
            Stage::Playing { id, .. } => {
                self.connections.remove(&id);
                let nickname = self
                    .mirror
                    .remove_player(id)
                    .map(|player| player.state.nickname)
                    .unwrap_or_default();
                self.log(Level::Info, format!("{nickname} (id {id}) left: {reason}"));
            }
            _ => self.log(Level::Info, format!("{} did not get in: {reason}", peer.ip)),
        }
    }

    fn log(&mut self, level: Level, text: String) {
        let text = whipcord_protocol::escape_controls(&text).into_owned();
        self.outputs.push(Output::Log(LogLine {
            level,
            resource: None,
            text,
        }));
    }
}
