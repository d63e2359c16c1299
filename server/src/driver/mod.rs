//! Joins the hub to the sockets, the clock, the script process and the disk.

mod banning;
mod commands;
mod granting;
mod outbox;
mod reports;
mod tick_timer;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::Instant;
use whipcord_entities::MeshFile;
use whipcord_physics::Mesh;
use whipcord_protocol::v1::SHUTDOWN_REASON;
use whipcord_protocol::{CloseCode, CloseReason, FileEntry};
use whipcord_resources::LoadedResource;
use whipcord_scripting_boundary::{
    Command, ConnectionId, Death, Input, Launcher, Level, LogLine, ProcessEvent, Request,
    ResourceUsage, ScriptProcess, Setup,
};

use self::tick_timer::TickTimer;
use crate::ServeError;
use crate::bans::Bans;
use crate::fetch::Fetches;
use crate::files::FileStore;
use crate::gate::Gate;
use crate::hub::{Hub, Task};
use crate::log::log;
use crate::meshes::MeshLoader;
use crate::scanner::ScannerOutput;
use crate::storage::StorageThread;
use crate::transport::{ConnectionHandle, Moves, Traffic};
use crate::watching::{Query, Totals};

/// The server gives up once the script process has died this many times in a row with no resource
/// to blame.
const MOST_BLAMELESS_DEATHS: u32 = 5;

/// A newcomer's snapshot has usually been delivered after this long.
const TRIM_SECONDS: f64 = 8.0;

/// A message to the driver from another thread. The channel is unbounded, because each sender
/// limits its own outstanding messages.
pub(crate) enum Event {
    Process(ProcessEvent),
    Scanner(ScannerOutput),
    /// The result of a request. It is dropped unless the script process of this generation is still
    /// running.
    Done {
        generation: u64,
        answer: Input,
    },
    StorageFailed,
    Query(Query),
    Listed(u64, Vec<FileEntry>),
    Mesh(MeshFile, Option<Arc<Mesh>>),
}

/// Work on the file store, which is done in order.
pub(crate) enum FileJob {
    Publish(Box<LoadedResource>, u64),
    Withdraw(String),
}

pub(crate) struct Driver {
    pub(crate) hub: Hub,
    pub(crate) started: Instant,
    pub(crate) events: mpsc::UnboundedSender<Event>,
    pub(crate) launcher: Launcher,
    pub(crate) setup: Setup,
    pub(crate) resources: Vec<LoadedResource>,
    pub(crate) storage: StorageThread,
    pub(crate) files: Arc<FileStore>,
    pub(crate) file_jobs: std::sync::mpsc::Sender<FileJob>,
    pub(crate) bans: Bans,
    pub(crate) roles: crate::roles::Roles,
    pub(crate) gate: Arc<Gate>,
    pub(crate) usage: watch::Sender<Vec<ResourceUsage>>,
    pub(crate) fetches: Fetches,
    pub(crate) state: State,
}

/// The part of the driver's state that starts at its default.
#[derive(Default)]
pub(crate) struct State {
    connections: HashMap<ConnectionId, ConnectionHandle>,
    process: Option<ScriptProcess>,
    generation: u64,
    blameless_deaths: u32,
    stopping: bool,
    pub(crate) moves: Moves,
    /// The hub's send count at the last `profile` command, and the time spent in the hub and in
    /// script ticks since then.
    profile: (u64, Duration),
    tick_timer: TickTimer,
    totals: Totals,
    measuring: bool,
    /// When the hub is next told the connections' round trips.
    round_trips_due: f64,
    /// When to give back the memory that the last arrivals' snapshots took.
    trim_due: Option<f64>,
    meshes: MeshLoader,
    outbox: outbox::Outbox,
}

fn shutting_down() -> CloseReason {
    CloseReason::new(CloseCode::ShuttingDown, SHUTDOWN_REASON)
}

impl Driver {
    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Serves until the server is told to quit and the resources have stopped. `on_started` is
    /// called once the resources have all started.
    pub(crate) async fn run(
        &mut self,
        mut traffic: mpsc::Receiver<(ConnectionId, Traffic)>,
        mut events: mpsc::UnboundedReceiver<Event>,
        on_started: impl FnOnce(),
    ) -> Result<(), ServeError> {
        let autostart: Vec<String> = self
            .resources
            .iter()
            .filter(|resource| resource.autostart)
            .map(|resource| resource.name.clone())
            .collect();
        self.launch(autostart.clone())?;
        self.hub
            .queue_input(Input::Resources(self.resources.clone()));
        self.hub.command(Command::Start(autostart));
        let (mut on_started, mut arrived) = (Some(on_started), Vec::new());
        loop {
            self.turn();
            if self.state.stopping && (self.hub.is_settled() || self.state.process.is_none()) {
                return Ok(());
            }
            if let Some(on_started) = on_started.take_if(|_| self.hub.has_started()) {
                on_started();
            }
            let wake_at = self
                .hub
                .wake_at()
                .map(|seconds| self.started + Duration::from_secs_f64(seconds.clamp(0.0, 1e9)));
            tokio::select! {
                1.. = traffic.recv_many(&mut arrived, 256) => arrived.drain(..).for_each(|(id, traffic)| self.handle_traffic(id, traffic)),
                Some(event) = events.recv() => self.handle(event)?,
                () = tokio::time::sleep_until(wake_at.unwrap_or(self.started)), if wake_at.is_some() => {}
            }
        }
    }

    /// Gives the hub the movements that have arrived, and performs its tasks.
    fn turn(&mut self) {
        let (began, now, sends) = (Instant::now(), self.now(), self.hub.sends());
        self.state.moves.retain(|&connection, arrived| {
            if let Some((own, route)) = &arrived.movement {
                self.hub.receive_move(now, connection, *own, route);
            }
            if let Some(reception) = arrived.reception {
                self.hub.note_reception(connection, reception);
            }
            false
        });
        if now >= self.state.round_trips_due {
            self.state.round_trips_due = now + 1.0;
            for (&connection, handle) in &self.state.connections {
                self.hub
                    .set_round_trip(connection, handle.round_trip().as_secs_f64());
            }
        }
        if self.state.trim_due.take_if(|due| now >= *due).is_some() {
            tokio::task::spawn_blocking(whipcord_system::release_free_memory);
        }
        for task in self.hub.poll_tasks(now) {
            self.perform(now, task);
        }
        self.state.outbox.send();
        let time = began.elapsed();
        self.state.profile.1 += time;
        if self.hub.sends() > sends {
            self.state.totals.sends.add(time);
        }
    }

    fn launch(&mut self, intended: Vec<String>) -> Result<(), ServeError> {
        let failed = |source| ServeError::Io {
            doing: "start the script process".into(),
            source,
        };
        getrandom::fill(&mut self.setup.seed)
            .map_err(|error| failed(std::io::Error::other(error.to_string())))?;
        self.setup.last_id = self.hub.last_id();
        self.state.generation += 1;
        self.introduce_access();
        let events = self.events.clone();
        let on_event = move |event| match event {
            // Lines are logged on the reader thread, so that a script that floods the log slows
            // only the script process.
            ProcessEvent::Log(line) => log(&line),
            event => _ = events.send(Event::Process(event)),
        };
        self.state.process = Some(
            ScriptProcess::spawn(&self.launcher, &self.setup, intended, on_event)
                .map_err(failed)?,
        );
        Ok(())
    }

    fn replace_process(
        &mut self,
        Death {
            culprit,
            cause,
            survivors,
        }: Death,
    ) -> Result<(), ServeError> {
        (self.state.process, self.state.measuring) = (None, false);
        self.state.totals.script_restarts += 1;
        self.state.blameless_deaths = if culprit.is_some() {
            0
        } else {
            self.state.blameless_deaths + 1
        };
        let text = match culprit {
            Some(_) => format!(
                "the script {cause}, so the resource is stopped and the script process is replaced"
            ),
            None => format!("the script process {cause}, and is replaced"),
        };
        log(&LogLine {
            level: Level::Error,
            resource: culprit.clone(),
            text,
        });
        if self.state.blameless_deaths >= MOST_BLAMELESS_DEATHS {
            return Err(ServeError::ScriptProcess(cause));
        }
        if !self.state.stopping {
            let resume = Input::Command(Command::Resume {
                running: survivors.clone(),
                failed: culprit,
            });
            self.hub
                .reset_scripts(self.now(), Input::Resources(self.resources.clone()), resume);
            self.launch(survivors)?;
        }
        Ok(())
    }

    fn handle_traffic(&mut self, id: ConnectionId, traffic: Traffic) {
        let now = self.now();
        match traffic {
            Traffic::Connected(handle, ip, identity) => {
                self.refresh_access();
                let refusal = self
                    .bans
                    .refusal(ip, &identity)
                    .or(self.state.stopping.then(shutting_down));
                self.state.connections.insert(id, handle);
                self.hub.connected(now, id, ip, identity);
                if let Some(reason) = refusal {
                    self.hub.close(id, reason);
                }
            }
            Traffic::Stream(chunk) => self.hub.receive_stream(now, id, &chunk),
            Traffic::Written(bytes) => self.hub.stream_written(now, id, bytes),
            Traffic::Closed(reason) => {
                self.close_connection(id, CloseReason::new(CloseCode::Other, &reason));
                self.hub.closed(id, &reason);
            }
        }
    }

    fn handle(&mut self, event: Event) -> Result<(), ServeError> {
        match event {
            Event::Process(ProcessEvent::Log(line)) => log(&line),
            Event::Process(ProcessEvent::Usage(usage)) => {
                self.state.measuring = false;
                self.usage.send_replace(usage);
            }
            Event::Process(ProcessEvent::Batch(batch)) => {
                self.state.blameless_deaths = 0;
                self.hub.apply_batch(self.now(), batch);
                let time = self.state.tick_timer.end(Instant::now());
                self.state.profile.1 += time;
                self.state.totals.ticks.add(time);
            }
            Event::Process(ProcessEvent::Wake) => self.hub.queue_input(Input::Wake),
            Event::Process(ProcessEvent::Died(death)) => self.replace_process(death)?,
            Event::Process(other) => debug_assert!(false, "the driver has no arm for {other:?}"),
            Event::Scanner(ScannerOutput::Resources(resources)) => {
                self.hub.queue_input(Input::Resources(resources.clone()));
                self.resources = resources;
                self.state.meshes.forget_resources();
            }
            Event::Scanner(ScannerOutput::ConsoleCommand(command)) => {
                self.run_console_command(command)
            }
            Event::Done { generation, answer } if generation == self.state.generation => {
                self.hub.queue_input(answer)
            }
            Event::Done { .. } => {}
            Event::StorageFailed => self.state.totals.storage_errors += 1,
            Event::Query(Query::Report(reply)) => _ = reply.send(self.report()),
            Event::Query(Query::Measure) => self.measure(),
            Event::Listed(run, files) => self.hub.publish(run, files),
            Event::Mesh(file, mesh) => self.hub.supply_mesh(&file, mesh),
        }
        Ok(())
    }

    fn perform(&mut self, now: f64, task: Task) {
        let connections = &mut self.state.connections;
        match task {
            Task::Stream(id, bytes) => connections
                .get(&id)
                .map_or((), |handle| handle.write(bytes)),
            Task::Datagram(id, bytes) => {
                let Some(handle) = connections.get(&id) else {
                    return;
                };
                if let Some(channel) = handle.direct() {
                    self.state.outbox.push(channel, bytes);
                } else if !handle.send_datagram(now, bytes) {
                    self.hub
                        .note_reception(id, whipcord_protocol::Reception::Lossy);
                }
            }
            Task::Close(id, reason) => self.close_connection(id, reason),
            Task::Admitted(id) => {
                self.state.totals.admitted += 1;
                self.state.trim_due.get_or_insert(now + TRIM_SECONDS);
                if let Some(handle) = connections.get_mut(&id) {
                    handle.allow_downloads(&self.files);
                }
            }
            Task::Tick(mut tick) => {
                let now = self.now();
                tick.follow_clock(
                    &mut self.setup.unix_epoch,
                    std::time::SystemTime::now(),
                    now,
                );
                self.state.tick_timer.begin(Instant::now());
                if let Some(process) = &self.state.process {
                    process.send(tick);
                }
            }
            Task::Request(number, request) => self.request(number, request),
            Task::Fetch(number, command) => self
                .fetches
                .command((self.state.generation, number), command),
            Task::Publish(name, run) => {
                match self.resources.iter().find(|resource| resource.name == name) {
                    Some(resource) => {
                        _ = self
                            .file_jobs
                            .send(FileJob::Publish(Box::new(resource.clone()), run))
                    }
                    None => self.hub.publish(run, Vec::new()),
                }
            }
            Task::Withdraw(name) => _ = self.file_jobs.send(FileJob::Withdraw(name)),
            Task::LoadMesh(file) => {
                let events = self.events.clone();
                let reply = move |file, mesh| _ = events.send(Event::Mesh(file, mesh));
                self.state.meshes.load(&self.resources, file, reply);
            }
            Task::Bans(changes) => self.store_bans(changes),
            Task::Log(line) => log(&line),
        }
    }

    fn request(&mut self, number: u64, request: Request) {
        let (events, generation) = (self.events.clone(), self.state.generation);
        let reply = move |answer| _ = events.send(Event::Done { generation, answer });
        match request {
            Request::Storage(resource, op) => {
                let events = self.events.clone();
                self.storage.call(resource, op, move |result| {
                    let result = result.inspect_err(|_| _ = events.send(Event::StorageFailed));
                    reply(Input::Done(number, result))
                });
            }
            Request::Fetch(request) => self.fetches.start((generation, number), request, reply),
        }
    }
}
