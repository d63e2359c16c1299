//! The server, its scripts and its clients, and the packets between them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::Ipv4Addr;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tempfile::TempDir;
use whipcord_client_sync::{Event, Outgoing, Scene, Session};
use whipcord_protocol::{CloseCode, CloseReason, Hello, Version};
use whipcord_resources::{LoadedResource, OpenError, Problem, ServerFolder};
use whipcord_scripting::ScriptHost;
use whipcord_scripting_boundary::{
    Command, ForRunner, HttpResponse, Input, LogLine, Request, Response, Setup,
};
use whipcord_server::{Hub, ServeError, Storage, Task, read_skeleton};

use crate::client_side::{self, ClientSide};
use crate::models::{self, ClientModels};
use crate::script_log::ScriptLog;
use crate::{LinkConditions, SimulatedClient};

/// 1 January 2030, so that scripts see the same date on every run.
pub(crate) const UNIX_EPOCH: f64 = 1_893_456_000.0;
/// A tolerance in seconds, so that rounding between two clocks doesn't delay something that is due.
const INSTANT: f64 = 1e-9;

/// The error message of a `fetch` that has no stub.
pub(crate) const NO_NETWORK: &str = "fetch failed: there is no network here";

/// Names one of a harness's clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(usize);

/// Why a harness can't start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is its cause's own error")]
pub enum HarnessError {
    #[error(transparent)]
    Folder(#[from] OpenError),
    #[error(transparent)]
    Server(#[from] ServeError),
    #[error(transparent)]
    Skeleton(#[from] whipcord_motion::SkeletonError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    ToServer,
    ToClient,
}

enum Packet {
    Stream(Bytes),
    Datagram(Bytes),
    Closed(CloseReason),
}

/// A server with scratch storage and no network, and the clients that have joined it.
pub struct Harness {
    /// The server's logic.
    pub hub: Hub,
    /// What the last scan of the folder found wrong.
    pub problems: Vec<Problem>,
    /// The highest protocol version that clients offer when they connect.
    pub client_version: Version,
    pub(crate) folder: ServerFolder,
    _scratch_folder: Option<TempDir>,
    setup: Setup,
    pub(crate) scripts: ScriptHost,
    storage: (Storage, TempDir),
    pub(crate) script_log: Rc<RefCell<ScriptLog>>,
    /// The resources that the last scan of the folder found.
    pub(crate) resources: Vec<LoadedResource>,
    /// The messages from a running test that the runner has not handled yet.
    pub(crate) for_runner: VecDeque<ForRunner>,
    stubs: HashMap<String, HttpResponse>,
    models: ClientModels,
    pub(crate) clients: Vec<SimulatedClient>,
    /// The packets in transit, ordered by arrival time (as the float's bits) and then by order of
    /// sending.
    in_flight: BTreeMap<(u64, u64), (ClientId, Direction, Packet)>,
    sent: u64,
    ticks: u64,
    random: fastrand::Rng,
    now: f64,
}

fn script_host(
    setup: &Setup,
    script_log: &Rc<RefCell<ScriptLog>>,
) -> Result<ScriptHost, HarnessError> {
    let script_log = script_log.clone();
    Ok(ScriptHost::new(setup.clone(), move |notice| {
        script_log.borrow_mut().note(notice, None)
    })?)
}

impl Harness {
    /// Starts the server in this folder. The seed decides every loss, delay and random number.
    pub fn open(dir: &Path, seed: u64) -> Result<Self, HarnessError> {
        Self::serve(ServerFolder::open(dir, &[])?, seed)
    }

    /// Starts the server in a folder that is already open. The seed works as in
    /// [`open`](Self::open).
    pub fn serve(folder: ServerFolder, seed: u64) -> Result<Self, HarnessError> {
        let (mut random, script_log) = (fastrand::Rng::with_seed(seed), Rc::default());
        let (settings, skeleton, catalog) = (
            folder.settings.clone(),
            read_skeleton(&folder)?,
            folder.catalog.clone(),
        );
        let setup = Setup {
            settings,
            skeleton,
            catalog,
            seed: std::array::from_fn(|_| random.u8(..)),
            unix_epoch: UNIX_EPOCH,
            last_id: 0,
        };
        let scratch = tempfile::tempdir()?;
        let mut harness = Self {
            hub: Hub::new(setup.settings.clone(), setup.skeleton.clone(), [0; 32])
                .with_extra_settings(folder.extra_settings.clone()),
            problems: Vec::new(),
            client_version: Version::LATEST,
            folder,
            _scratch_folder: None,
            scripts: script_host(&setup, &script_log)?,
            setup,
            storage: (Storage::new(scratch.path()), scratch),
            script_log,
            resources: Vec::new(),
            for_runner: VecDeque::new(),
            stubs: HashMap::new(),
            models: ClientModels::default(),
            clients: Vec::new(),
            in_flight: BTreeMap::new(),
            sent: 0,
            ticks: 0,
            random,
            now: 0.0,
        };
        let autostart = harness
            .folder
            .load()
            .resources
            .into_iter()
            .filter(|resource| resource.autostart);
        harness.command(Command::Start(
            autostart.map(|resource| resource.name.clone()).collect(),
        ));
        Ok(harness)
    }

    /// Starts a server in a scratch folder made of these files, each a path and its text. A
    /// resource that has no `package.json` among them gets one with its folder's name.
    pub fn from_files(
        files: &[(impl AsRef<Path>, impl AsRef<str>)],
        seed: u64,
    ) -> Result<Self, HarnessError> {
        let folder = crate::scratch_server(files)?;
        let mut harness = Self::open(folder.path(), seed)?;
        harness._scratch_folder = Some(folder);
        Ok(harness)
    }

    /// The server's folder.
    pub fn root(&self) -> &Path {
        &self.folder.root
    }

    /// The server's time in seconds.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// How many ticks the scripts have been given.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Reads the resources from disk and gives the scripts a command, as the console does.
    pub fn command(&mut self, command: Command) {
        let scan = self.folder.load();
        self.problems = scan.problems;
        self.resources = scan.resources.clone();
        self.hub.queue_input(Input::Resources(scan.resources));
        self.send_input(Input::Command(command));
    }

    /// Gives the scripts an input, and runs everything that it causes without advancing time.
    pub fn send_input(&mut self, input: Input) {
        self.hub.queue_input(input);
        self.advance(0.0);
    }

    /// Replaces the script host, as the server does when the script process dies. The `running`
    /// resources start again, and `failed` stays stopped.
    pub fn replace_scripts(
        &mut self,
        running: Vec<String>,
        failed: Option<String>,
    ) -> Result<(), HarnessError> {
        self.setup.last_id = self.hub.last_id();
        self.scripts = script_host(&self.setup, &self.script_log)?;
        self.hub.reset_scripts(
            self.now,
            Input::Resources(self.folder.load().resources),
            Input::Command(Command::Resume { running, failed }),
        );
        self.advance(0.0);
        Ok(())
    }

    /// The lines logged since the last call.
    pub fn take_log(&mut self) -> Vec<LogLine> {
        std::mem::take(&mut self.script_log.borrow_mut().lines)
    }

    /// Starts a client connecting.
    pub fn connect(&mut self, hello: Hello, link: LinkConditions) -> ClientId {
        let id = ClientId(self.clients.len());
        // The identity is derived from the nickname, so that a test can have the same player
        // rejoin.
        let identity = blake3::hash(hello.nickname.as_bytes()).to_string();
        self.hub
            .connected(self.now, id.0 as u64, Ipv4Addr::LOCALHOST.into(), identity);
        self.hub.set_round_trip(id.0 as u64, 2.0 * link.delay);
        self.clients.push(SimulatedClient {
            session: Session::with_highest_version(hello, self.client_version),
            events: Vec::new(),
            link,
            is_stalled: false,
            is_loading: false,
            drift: 0.0,
            bytes_received: 0,
            bytes_sent: 0,
            scene: Scene::default(),
            clock_start: self.random.f64() * 1000.0,
            stream_arrives: [0.0; 2],
            unread: Vec::new(),
            has_left: false,
            last_run: 0.0,
            script_events: Vec::new(),
            scripts: ClientSide::default(),
            hearing: Default::default(),
        });
        id
    }

    /// Connects a client, and advances time until it is ready or refused, or a minute has passed.
    pub fn join(&mut self, nickname: &str, link: LinkConditions) -> ClientId {
        self.join_as(Hello::new(nickname), link)
    }

    /// Joins as [`join`](Self::join) does, with a [`Hello`] that can carry a token or a password.
    pub fn join_as(&mut self, hello: Hello, link: LinkConditions) -> ClientId {
        let (id, asked) = (self.connect(hello, link), self.now);
        while !self.client(id).session.is_ready()
            && self.client(id).session.closed().is_none()
            && self.now < asked + 60.0
        {
            // A join that takes longer than its link explains is waiting for a script.
            if self.now < asked + 1.0 + 10.0 * link.delay {
                self.advance(0.01);
            } else {
                self.wait(0.01);
            }
        }
        id
    }

    /// Ends a client's connection from its side.
    pub fn leave(&mut self, id: ClientId) {
        self.client_mut(id).session.close("left");
    }

    /// Returns one of the clients.
    pub fn client(&self, id: ClientId) -> &SimulatedClient {
        &self.clients[id.0]
    }

    /// Returns one of the clients mutably.
    pub fn client_mut(&mut self, id: ClientId) -> &mut SimulatedClient {
        &mut self.clients[id.0]
    }

    /// Calls `action` with a client's session and its local time.
    pub fn act<T>(&mut self, id: ClientId, action: impl FnOnce(&mut Session, f64) -> T) -> T {
        let simulated = &mut self.clients[id.0];
        let now = simulated.local_time(self.now);
        action(&mut simulated.session, now)
    }

    /// Updates a client's scene to the current time, and returns it.
    pub fn scene(&mut self, id: ClientId) -> &mut Scene {
        let simulated = &mut self.clients[id.0];
        simulated
            .session
            .update(simulated.local_time(self.now), &mut simulated.scene);
        simulated.hearing.follow_scene(&simulated.scene);
        &mut simulated.scene
    }

    /// Advances time, running everything at the moment that it is due.
    pub fn advance(&mut self, seconds: f64) {
        let end = self.now + seconds;
        loop {
            if self.scripts.wait_for_runtimes(Duration::ZERO) == Some(true) {
                self.hub.queue_input(Input::Wake);
            }
            while self.deliver() | self.run_server() | self.run_clients() {}
            let clients = self
                .clients
                .iter()
                .filter(|simulated| !simulated.has_left)
                .map(|simulated| simulated.wake_at());
            let packet = self
                .in_flight
                .keys()
                .next()
                .map(|&(time, _)| f64::from_bits(time));
            if self.now >= end {
                return;
            }
            self.now = clients
                .chain(packet)
                .chain(self.hub.wake_at())
                .fold(end, f64::min)
                .max(self.now + INSTANT)
                .min(end);
        }
    }

    /// Advances time until the server has received what the clients have sent, and the clients have
    /// received the results.
    pub fn settle(&mut self) {
        let settings = &self.folder.settings;
        let (send, tick) = (
            1.0 / f64::from(settings.send_rate),
            1.0 / f64::from(settings.tick_rate),
        );
        for (direction, pause) in [
            (Direction::ToServer, 1.5 * send),
            (Direction::ToClient, tick + send),
        ] {
            self.advance(pause);
            let last = self
                .clients
                .iter()
                .map(|simulated| simulated.stream_arrives[direction as usize])
                .fold(self.now, f64::max);
            self.advance(last - self.now + INSTANT);
        }
    }

    /// Advances time until no resource is starting or stopping, or ten minutes have passed.
    pub fn finish_starting(&mut self) {
        let asked = self.now;
        while !self.hub.is_settled() && self.now < asked + 600.0 {
            self.wait(0.05);
        }
    }

    /// Like [`advance`](Self::advance), but in real time while a C# or Node.js resource runs, since
    /// that may be waiting for the outside world. It returns early when one of them has had work.
    pub fn wait(&mut self, seconds: f64) {
        let began = Instant::now();
        match self
            .scripts
            .wait_for_runtimes(Duration::from_secs_f64(seconds))
        {
            Some(true) => self.advance(began.elapsed().as_secs_f64().min(seconds)),
            _ => self.advance(seconds),
        }
    }

    fn send(&mut self, id: ClientId, direction: Direction, packet: Packet) {
        let simulated = &mut self.clients[id.0];
        if let Packet::Stream(bytes) | Packet::Datagram(bytes) = &packet {
            *if direction == Direction::ToServer {
                &mut simulated.bytes_sent
            } else {
                &mut simulated.bytes_received
            } += bytes.len();
        }
        let arrives = if let Packet::Datagram(bytes) = &packet {
            if let Some(delay) = simulated.link.duplicate(&mut self.random) {
                self.sent += 1;
                let copy = (id, direction, Packet::Datagram(bytes.clone()));
                self.in_flight
                    .insert(((self.now + delay).to_bits(), self.sent), copy);
            }
            simulated
                .link
                .datagram(&mut self.random)
                .map(|delay| self.now + delay)
        } else {
            let last = &mut simulated.stream_arrives[direction as usize];
            *last = last.max(self.now + simulated.link.stream(&mut self.random));
            Some(*last)
        };
        self.sent += 1;
        self.in_flight.extend(
            arrives.map(|arrives| ((arrives.to_bits(), self.sent), (id, direction, packet))),
        );
    }

    /// Delivers the next packet that is due, and returns whether there was one.
    fn deliver(&mut self) -> bool {
        let Some(entry) = self
            .in_flight
            .first_entry()
            .filter(|entry| f64::from_bits(entry.key().0) <= self.now)
        else {
            return false;
        };
        let ((id, direction, packet), now) = (entry.remove(), self.now);
        let (connection, simulated) = (id.0 as u64, &mut self.clients[id.0]);
        match (direction, packet) {
            (Direction::ToServer, Packet::Stream(bytes)) => {
                self.hub.receive_stream(now, connection, &bytes)
            }
            (Direction::ToServer, Packet::Datagram(bytes)) => {
                self.hub.receive_datagram(now, connection, &bytes)
            }
            (Direction::ToServer, Packet::Closed(reason)) => {
                self.hub.closed(connection, &reason.text)
            }
            (Direction::ToClient, Packet::Stream(bytes)) => simulated.unread.push(bytes),
            (Direction::ToClient, Packet::Datagram(bytes)) => simulated
                .session
                .receive_datagram(simulated.local_time(now), &bytes),
            (Direction::ToClient, Packet::Closed(reason)) => simulated.session.close_with(reason),
        }
        true
    }

    fn run_server(&mut self) -> bool {
        let tasks = self.hub.poll_tasks(self.now);
        let any = !tasks.is_empty();
        for task in tasks {
            match task {
                Task::Stream(to, bytes) => self.send(
                    ClientId(to as usize),
                    Direction::ToClient,
                    Packet::Stream(bytes),
                ),
                Task::Datagram(to, bytes) => self.send(
                    ClientId(to as usize),
                    Direction::ToClient,
                    Packet::Datagram(bytes),
                ),
                Task::Close(to, reason) => self.send(
                    ClientId(to as usize),
                    Direction::ToClient,
                    Packet::Closed(reason),
                ),
                Task::Tick(tick) => {
                    self.ticks += 1;
                    let mut batch = self.scripts.run_tick(tick);
                    for message in batch.for_runner.drain(..) {
                        match message {
                            ForRunner::Stub(response) => {
                                _ = self.stubs.insert(response.url.clone(), response)
                            }
                            message => self.for_runner.push_back(message),
                        }
                    }
                    self.hub.apply_batch(self.now, batch);
                }
                Task::Request(number, Request::Storage(resource, op)) => {
                    let result = self
                        .storage
                        .0
                        .execute(&[(resource, op)])
                        .map(|mut responses| responses.remove(0));
                    self.hub.queue_input(Input::Done(number, result));
                }
                Task::Request(number, Request::Fetch(request)) => {
                    self.hub.queue_input(Input::Fetched(request.clone()));
                    let stub = self.stubs.get(&request.url).cloned().map(Response::Http);
                    self.hub
                        .queue_input(Input::Done(number, stub.ok_or_else(|| NO_NETWORK.into())))
                }
                Task::Publish(name, run) => self
                    .hub
                    .publish(run, client_side::listing(&self.resources, &name)),
                Task::LoadMesh(file) => models::supply_hub(&mut self.hub, &self.resources, &file),
                Task::Log(line) => self.script_log.borrow_mut().lines.push(line),
                // The rest is about downloads, which only QUIC carries.
                _ => {}
            }
        }
        any
    }

    fn run_clients(&mut self) -> bool {
        let mut any = false;
        for index in 0..self.clients.len() {
            let simulated = &mut self.clients[index];
            let now = simulated.local_time(self.now + INSTANT);
            for bytes in if simulated.is_stalled {
                Vec::new()
            } else {
                std::mem::take(&mut simulated.unread)
            } {
                simulated.session.receive_stream(now, &bytes);
                self.hub.stream_written(self.now, index as u64, bytes.len());
            }
            let (events, has_files) = (
                simulated.session.take_events(),
                !simulated.is_loading && simulated.session.take_files_wanted(),
            );
            if has_files {
                simulated.session.files_loaded();
            }
            self.models
                .supply(&mut simulated.session, &self.resources, now);
            simulated.run_scripts(
                now,
                events.iter().chain(has_files.then_some(&Event::FilesReady)),
                &self.resources,
                &self.script_log,
            );
            let session = &simulated.session;
            if let Some(replica) = session.replica() {
                simulated.hearing.follow(
                    &events,
                    replica,
                    || session.movement(now).position,
                    self.now,
                );
            }
            simulated.events.extend(events);
            if simulated.has_left {
                continue;
            }
            simulated.has_left = simulated.session.closed().is_some();
            let packets = simulated
                .session
                .poll(now)
                .into_iter()
                .map(|outgoing| match outgoing {
                    Outgoing::Stream(bytes) => Packet::Stream(bytes),
                    Outgoing::Datagram(bytes) => Packet::Datagram(bytes),
                });
            for packet in packets.chain(
                simulated
                    .has_left
                    .then(|| Packet::Closed(CloseReason::new(CloseCode::Other, "disconnected"))),
            ) {
                self.send(ClientId(index), Direction::ToServer, packet);
                any = true;
            }
        }
        any
    }
}
