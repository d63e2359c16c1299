//! The server's logic, with no sockets and no clock. It takes the time and messages, and returns
//! [`Task`]s.

mod admission;
mod attached;
mod batches;
mod bodies;
mod body_feed;

mod extents;
mod grid;
mod inbound;
mod interest;
mod known_solids;
mod mirror;
mod move_check;
mod movement;
mod owners;
mod peer;
mod priority;
mod recovery;
mod replicated;
mod rests;
mod ropes;
mod script_queue;
mod sending;
mod shared_message;
mod snapshot;
mod speed_check;
mod speed_limit;
mod view;
mod view_delays;

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::Arc;

use bytes::Bytes;
use whipcord_entities::text::escape_controls;
use whipcord_entities::{Entity, Id, MeshFile, Placement};
use whipcord_motion::SkeletonSpec;
use whipcord_physics::{Mesh, Solids};
use whipcord_protocol::{CloseReason, FileEntry, RunningResource, ToClient};
use whipcord_resources::{ExtraSettings, Settings};
use whipcord_scripting_boundary::{
    Command, ConnectionId, FetchCommand, Input, Level, LogLine, Request, Tick,
};

pub(crate) use self::inbound::{ClientDatagram, read_datagram};
use self::mirror::Mirror;
use self::owners::Owners;
use self::peer::{Peer, Stage};
use self::recovery::Takeover;
use self::script_queue::ScriptQueue;
use crate::bucket::Bucket;
use crate::compat::view::ReleasedView;
use crate::gate::Subscriber;

/// Something for the hub's driver to do.
#[derive(Debug)]
#[non_exhaustive]
pub enum Task {
    /// Write to a client's stream, and then report it with [`Hub::stream_written`].
    Stream(ConnectionId, Bytes),
    /// Send a datagram.
    Datagram(ConnectionId, Bytes),
    /// Close a connection once its stream has been written. The hub has already forgotten it.
    Close(ConnectionId, CloseReason),
    /// Let this connection download files from now on.
    Admitted(ConnectionId),
    /// Give this to the scripts, and give their answer to [`Hub::apply_batch`].
    Tick(Tick),
    /// Carry out this request, and give the result to [`Hub::queue_input`] as an [`Input::Done`].
    Request(u64, Request),
    /// Apply this command to the fetch with this number.
    Fetch(u64, FetchCommand),
    /// List this resource's files, and give them to [`Hub::publish`] with the same number.
    Publish(String, u64),
    /// Stop serving this resource's files.
    Withdraw(String),
    /// Read this file with [`read_mesh`](crate::read_mesh), and give the result to [`Hub::supply_mesh`].
    LoadMesh(MeshFile),
    /// Store these bans, by identity or address. `None` lifts one.
    Bans(BTreeMap<String, Option<whipcord_scripting_boundary::Ban>>),
    /// Write a line to the log.
    Log(LogLine),
}

/// A resource that is running.
#[derive(Debug)]
struct Published {
    resource: RunningResource,
    /// Whether the driver has listed its files yet.
    has_files: bool,
}

/// A player who has been admitted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConnectedPlayer<'a> {
    /// Their entity's id.
    pub id: Id,
    /// Their connection.
    pub connection: ConnectionId,
    /// Their address.
    pub ip: IpAddr,
    /// The fingerprint of their key.
    pub identity: &'a str,
    /// Their entity, including the state that only their own client sees.
    pub entity: &'a Entity,
    /// Where their entity is.
    pub placement: &'a Placement,
}

/// The server's logic: connections, the tick, interest and replication.
///
/// A driver feeds it bytes and the time, and carries out the tasks that it returns. Here a client
/// says hello, and the hub asks the scripts whether to let it in:
///
/// ```
/// use std::net::Ipv4Addr;
///
/// use whipcord_protocol::{ClientCodec, Hello, Version};
/// use whipcord_resources::Settings;
/// use whipcord_scripting_boundary::Input;
/// use whipcord_server::{Hub, Task};
///
/// let mut hub = Hub::new(Settings::default(), None, [0; 32]);
/// hub.connected(0.0, 1, Ipv4Addr::LOCALHOST.into(), "the key's fingerprint".into());
/// hub.receive_stream(0.0, 1, &ClientCodec::new(Version::LATEST).open(&Hello::new("Ada")));
///
/// let [Task::Tick(tick)] = &hub.poll_tasks(0.0)[..] else { panic!() };
/// assert!(matches!(&tick.inputs[..], [Input::Connecting { hello, .. }] if hello.nickname == "Ada"));
/// ```
#[derive(Debug)]
pub struct Hub {
    settings: Settings,
    extra_settings: ExtraSettings,
    skeleton: Option<SkeletonSpec>,
    secret: [u8; 32],
    peers: BTreeMap<ConnectionId, Peer>,
    connections: BTreeMap<Id, ConnectionId>,
    /// Recent wrong passwords.
    guesses: HashMap<Subscriber, Bucket>,
    dropped_messages: u64,
    mirror: Mirror,
    owners: Owners,
    /// Set while a new script host is starting the resources again.
    takeover: Option<Takeover>,
    encoders: snapshot::Encoders,
    resources: Vec<Published>,
    /// How many times a resource has started.
    runs: u64,
    scripts: ScriptQueue,
    next_send: f64,
    sends: u64,
    tasks: Vec<Task>,
}

/// The first multiple of `1 / rate` seconds after `now`.
fn next_beat(now: f64, rate: u32) -> f64 {
    ((now * f64::from(rate) + 1e-6).floor() + 1.0) / f64::from(rate)
}

impl Hub {
    /// A hub with no connections. Admitted clients are given `secret`, which opens sealed files.
    pub fn new(settings: Settings, skeleton: Option<SkeletonSpec>, secret: [u8; 32]) -> Self {
        Self {
            mirror: Mirror::new(settings.view_distance),
            owners: Owners::default(),
            takeover: None,
            encoders: Vec::new(),
            settings,
            extra_settings: ExtraSettings::default(),
            skeleton,
            secret,
            peers: BTreeMap::new(),
            connections: BTreeMap::new(),
            guesses: HashMap::new(),
            dropped_messages: 0,
            resources: Vec::new(),
            runs: 0,
            scripts: ScriptQueue::default(),
            next_send: 0.0,
            sends: 0,
            tasks: Vec::new(),
        }
    }

    /// Applies the settings that [`Settings`] has no field for.
    #[must_use]
    pub fn with_extra_settings(mut self, extra_settings: ExtraSettings) -> Self {
        self.mirror.solids.set_floor(extra_settings.floor);
        self.extra_settings = extra_settings;
        self
    }

    /// Runs the send and the tick if they are due, and returns everything that the driver has to
    /// do.
    pub fn poll_tasks(&mut self, now: f64) -> Vec<Task> {
        if now >= self.next_send {
            self.next_send = next_beat(now, self.settings.send_rate);
            self.greet_deferred(now);
            self.drop_overdue(now);
            self.review_movement(now);
            self.mirror.solids.advance(now);
            self.send(now);
        }
        if self.scripts.tick_at().is_some_and(|due| due <= now) {
            let mut tick = self
                .scripts
                .take_tick(now, next_beat(now, self.settings.tick_rate));
            tick.lacks_floor = !self.extra_settings.floor;
            tick.max_npcs = Some(self.extra_settings.max_npcs)
                .filter(|most| *most != ExtraSettings::default().max_npcs);
            self.tasks.push(Task::Tick(tick));
        }
        let wanted = self.mirror.solids.take_wanted();
        self.tasks.extend(wanted.into_iter().map(Task::LoadMesh));
        std::mem::take(&mut self.tasks)
    }

    /// When to call [`poll_tasks`](Self::poll_tasks) again if nothing arrives. An idle server
    /// needn't wake at all.
    pub fn wake_at(&self) -> Option<f64> {
        let send_at = (!self.peers.is_empty()).then_some(self.next_send);
        self.scripts
            .tick_at()
            .into_iter()
            .chain(send_at)
            .reduce(f64::min)
    }

    /// Queues an input for the scripts, which get it as soon as they are free.
    pub fn queue_input(&mut self, input: Input) {
        self.scripts.urgent = true;
        self.scripts.inputs.push(input);
    }

    /// Queues an input ahead of all others, for a script host that has not had a tick yet.
    pub(crate) fn queue_first(&mut self, input: Input) {
        self.scripts.inputs.insert(0, input);
    }

    /// Queues a command for the resources.
    pub fn command(&mut self, command: Command) {
        self.queue_input(Input::Command(command));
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

    /// The highest id that has been given out. A new script host counts on from it.
    pub fn last_id(&self) -> Id {
        self.scripts.last_id
    }

    /// Supplies a resource's files, as [`Task::Publish`] asked.
    pub fn publish(&mut self, run: u64, files: Vec<FileEntry>) {
        if let Some(published) = self
            .resources
            .iter_mut()
            .find(|published| published.resource.listing.run == run)
        {
            published.resource.listing.files = files;
            published.has_files = true;
        }
    }

    /// Supplies a mesh, as [`Task::LoadMesh`] asked, or `None` if it can't be read.
    pub fn supply_mesh(&mut self, file: &MeshFile, mesh: Option<Arc<Mesh>>) {
        self.mirror.solids.supply(file, mesh);
    }

    /// The solids that movement is checked against.
    pub fn solids(&self) -> &Solids {
        &self.mirror.solids
    }

    /// Everyone who has been admitted, by rising id.
    pub fn players(&self) -> impl Iterator<Item = ConnectedPlayer<'_>> {
        self.connections.keys().filter_map(|&id| self.player(id))
    }

    fn player(&self, id: Id) -> Option<ConnectedPlayer<'_>> {
        let connection = *self.connections.get(&id)?;
        let (peer, entity) = (self.peers.get(&connection)?, &self.mirror.get(id)?.entity);
        Some(ConnectedPlayer {
            id,
            connection,
            ip: peer.ip,
            identity: &peer.identity,
            entity,
            placement: entity.place.streamed()?,
        })
    }

    /// Every entity, in no particular order.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = (Id, &Entity)> {
        self.mirror.entities()
    }

    pub(crate) fn released_view(&self) -> &ReleasedView {
        &self.mirror.released_view
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = &str> {
        self.resources
            .iter()
            .map(|published| published.resource.listing.name.as_str())
    }

    pub(crate) fn dropped_messages(&self) -> u64 {
        self.dropped_messages
    }

    /// How many definitions are kept for clients.
    pub fn definition_count(&self) -> usize {
        self.mirror.definitions.len()
    }

    /// Tells a client why, and closes its connection.
    pub fn close(&mut self, connection: ConnectionId, reason: CloseReason) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        // Waiting messages go first, because what scripts said just before a kick is usually the
        // reason for it.
        let close = peer.codec.encode(&ToClient::Close(reason.clone()));
        let frames = peer.view.take_messages().chain([close]);
        self.tasks
            .extend(frames.map(|bytes| Task::Stream(connection, bytes)));
        self.tasks.push(Task::Close(connection, reason.clone()));
        self.closed(connection, &reason.text);
    }

    /// Closes every connection for whose address and identity `reason` returns a reason.
    pub fn close_where(&mut self, reason: impl Fn(IpAddr, &str) -> Option<CloseReason>) {
        let chosen = self
            .peers
            .iter()
            .filter_map(|(&connection, peer)| Some((connection, reason(peer.ip, &peer.identity)?)));
        for (connection, reason) in chosen.collect::<Vec<_>>() {
            self.close(connection, reason);
        }
    }

    /// Forgets a connection that has ended. The reason goes in the log.
    pub fn closed(&mut self, connection: ConnectionId, reason: &str) {
        let Some(peer) = self.peers.remove(&connection) else {
            return;
        };
        if !matches!(peer.stage, Stage::Greeting { .. }) {
            self.scripts.inputs.push(Input::Left(connection));
        }
        match peer.player() {
            Some(id) => {
                self.connections.remove(&id);
                self.owners.forget(id);
                let entity = self.mirror.remove(id).unwrap_or_default();
                self.log(
                    Level::Info,
                    format!("{} (id {id}) left: {reason}", entity.name()),
                );
            }
            None => self.log(Level::Info, format!("{} did not get in: {reason}", peer.ip)),
        }
    }

    fn log(&mut self, level: Level, text: String) {
        let text = escape_controls(&text).into_owned();
        self.tasks.push(Task::Log(LogLine {
            level,
            resource: None,
            text,
        }));
    }
}
