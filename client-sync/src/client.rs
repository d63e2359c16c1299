//! The client that a game links. Its connection runs on its own thread, and its scene is updated on
//! the game's thread.

use std::io::Read;
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use glam::DVec2;
use tokio::sync::watch;
use whipcord_entities::Id;
use whipcord_protocol::{CloseReason, ResourceListing, ToServer, Version};

use crate::files::Cache;
use crate::identity::Identity;
use crate::reconnect::{Connector, Joining, SharedState};
use crate::{
    ConnectError, ConnectOptions, Event, FileError, FileReader, JoinProgress, OwnMovement,
    PendingClient, Replica, Scene, SendError, Session,
};

/// A connection's traffic statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Traffic {
    /// The UDP payload bytes received.
    pub bytes_received: u64,
    /// The UDP payload bytes sent.
    pub bytes_sent: u64,
    /// The smoothed time from a ping to its answer.
    pub round_trip: Duration,
}

/// A player's connection to a server. Only [`connect`](Self::connect) and [`leave`](Self::leave)
/// wait for the network. Dropping the client leaves the server.
#[derive(Debug)]
pub struct Client {
    state: SharedState,
    cache: Cache,
    leaving: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
    scene: Scene,
    /// The number of the connection that the scene shows.
    shown_connection: u64,
}

impl Client {
    /// Connects, and waits until the server has let the client in. [`Event::Ready`] follows once it
    /// has its files.
    pub fn connect(options: &ConnectOptions) -> Result<Self, ConnectError> {
        Self::connect_with_status(options, |_| {})
    }

    /// Like [`connect`](Self::connect), but while it waits it calls `on_status` with each line that
    /// the server's scripts have for the player, such as their place in a queue.
    pub fn connect_with_status(
        options: &ConnectOptions,
        mut on_status: impl FnMut(&str),
    ) -> Result<Self, ConnectError> {
        let mut pending = PendingClient::connect(options)?;
        loop {
            match pending.wait() {
                JoinProgress::Status(text) => on_status(&text),
                JoinProgress::Admitted(client) => return Ok(*client),
                JoinProgress::Failed(error, _) => return Err(error),
            }
        }
    }

    /// Starts the network thread. The client must not be read until that reports its admission.
    pub(crate) fn start(
        options: &ConnectOptions,
    ) -> Result<(Self, mpsc::Receiver<Joining>), ConnectError> {
        options
            .hello()
            .problem()
            .map_or(Ok(()), |problem| Err(ConnectError::Options(problem)))?;
        let (home, state, leaving) = (
            options.resolved_home()?,
            SharedState::default(),
            watch::Sender::new(false),
        );
        let cache = Cache::new(&home, options.cache_limit);
        let connector = Connector {
            options: options.clone(),
            identity: Identity::open(options.key_file()?)?,
            home,
            cache: cache.clone(),
            state: state.clone(),
            leaving: leaving.subscribe(),
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let (report, outcome) = mpsc::channel();
        let thread = std::thread::Builder::new()
            .name("whipcord client".into())
            .spawn(move || {
                runtime.block_on(connector.run(|result| _ = report.send(result)));
                // A name look-up that is still under way can't be cancelled, and isn't waited for.
                runtime.shutdown_background();
            })?;
        let client = Self {
            state,
            cache,
            leaving,
            thread: Some(thread),
            scene: Scene::default(),
            shown_connection: 0,
        };
        Ok((client, outcome))
    }

    /// The client's own player's id.
    pub fn id(&self) -> Id {
        self.with_replica(|replica| replica.welcome().id)
    }

    /// Brings the scene up to the present: call it once a frame.
    pub fn update(&mut self) -> &Scene {
        let current = self.state.current();
        if std::mem::replace(&mut self.shown_connection, current.number) != current.number {
            self.scene.detail = std::mem::take(&mut self.scene).detail;
        }
        // The lock is released after this statement, so the network thread keeps running while the
        // bodies are posed.
        let pending = current
            .shared
            .session()
            .begin_update(current.shared.now(), &mut self.scene);
        pending.finish()
    }

    /// The scene as of the last [`update`](Self::update).
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Returns the scene mutably, for example to set its [`detail`](Scene::detail).
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Takes the events that have happened since the last call.
    pub fn events(&self) -> Vec<Event> {
        self.state.take_events()
    }

    /// Returns why the latest connection ended, or `None` while it is open. The reason has a code
    /// that a program can match on.
    pub fn close_reason(&self) -> Option<CloseReason> {
        self.read(|session, _| session.close_reason().cloned())
    }

    /// Whether the server has stopped answering, though the connection has not timed out yet. Set
    /// [`ConnectOptions::watch_for_silence`] to learn of it within 2 s.
    pub fn is_server_silent(&self) -> bool {
        self.read(Session::is_server_silent)
    }

    /// The protocol version that the server chose for the latest connection.
    pub fn version(&self) -> Option<Version> {
        self.read(|session, _| session.version())
    }

    /// Gives `read` the replicated state. The network thread is blocked until `read` returns.
    pub fn with_replica<T>(&self, read: impl FnOnce(&Replica) -> T) -> T {
        self.read(|session, _| {
            read(
                session
                    .replica()
                    .expect("a client exists only once it has been welcomed"),
            )
        })
    }

    /// The server's time now, in seconds.
    pub fn server_time(&self) -> f64 {
        self.read(|session, now| session.clock().server_time(now))
    }

    /// Where the client's own player is.
    pub fn movement(&self) -> OwnMovement {
        self.read(Session::movement)
    }

    /// Moves the client's own player, as far as a lock allows, and ends any [`walk`](Self::walk).
    /// It does nothing and returns `false` if the server has placed the player since `movement` was
    /// read, or if `movement` is outside the world. The character controller is off until the next
    /// walk or jump.
    pub fn set_movement(&self, movement: OwnMovement) -> bool {
        self.act(|session, now| session.set_movement(now, movement))
    }

    /// Keeps the player walking at this velocity in m/s, facing the way they walk. A velocity of
    /// zero stops them. They slide along walls, climb steps and fall off edges.
    pub fn walk(&self, velocity: DVec2) {
        self.act(|session, now| session.walk(now, velocity));
    }

    /// The same as [`walk`](Self::walk), facing this heading in degrees.
    pub fn walk_facing(&self, velocity: DVec2, heading: f64) {
        self.act(|session, now| session.walk_facing(now, velocity, heading));
    }

    /// Makes the player jump, if they stand on something.
    pub fn jump(&self) {
        self.act(Session::jump);
    }

    /// Tells the server that the player has chosen an item of one of its menus, counted from 0. It
    /// returns `false` if there is no such item.
    pub fn choose(&self, menu: Id, index: u32) -> bool {
        self.act(|session, _| session.choose(menu, index))
    }

    /// Uses the nearest prompt in reach that has this key, and returns whether there was one.
    pub fn interact(&self, key: &str) -> bool {
        self.act(|session, now| session.interact(now, key))
    }

    /// Sends a line of chat. One that starts with `/` is a command.
    pub fn say(&self, text: &str) -> Result<(), SendError> {
        self.act(|session, _| session.send_message(ToServer::Chat(text.into())))
            .map_err(|_| SendError::ChatTooLong)
    }

    /// Sends an event to the scripts' `Events.fromClient` handlers.
    pub fn emit(&self, name: &str, payload: &serde_json::Value) -> Result<(), SendError> {
        self.act(|session, _| {
            session.send_message(ToServer::Event(name.into(), payload.to_string()))
        })
        .map_err(|_| SendError::BadEvent)
    }

    /// The running resources and their files.
    pub fn files(&self) -> Vec<ResourceListing> {
        self.with_replica(|replica| replica.resources().to_vec())
    }

    /// Opens a resource's file from the cache, or returns `None` if the resource has no such file.
    /// Paths are case-insensitive.
    pub fn open_file(
        &self,
        resource: &str,
        path: &str,
    ) -> Result<Option<impl Read + Send + use<>>, FileError> {
        self.file_reader().open(resource, path)
    }

    /// Returns a handle that opens files as [`open_file`](Self::open_file) does, from any thread.
    pub fn file_reader(&self) -> FileReader {
        FileReader {
            state: self.state.clone(),
            cache: self.cache.clone(),
        }
    }

    /// Returns the traffic statistics of the latest connection.
    pub fn traffic(&self) -> Traffic {
        let current = self.state.current();
        let [received, sent] = current.shared.udp(&current.connection);
        let round_trip = self.read(|session, _| session.clock().round_trip());
        Traffic {
            bytes_received: received.1,
            bytes_sent: sent.1,
            round_trip: Duration::from_secs_f64(round_trip.max(0.0)),
        }
    }

    /// Tells the server that the player is leaving, and waits a moment for that to go out.
    pub fn leave(&mut self) {
        self.leaving.send_replace(true);
        _ = self.thread.take().map(JoinHandle::join);
    }

    fn read<T>(&self, read: impl FnOnce(&Session, f64) -> T) -> T {
        let shared = self.state.current().shared;
        read(&shared.session(), shared.now())
    }

    pub(crate) fn act<T>(&self, action: impl FnOnce(&mut Session, f64) -> T) -> T {
        let shared = self.state.current().shared;
        let result = action(&mut shared.session(), shared.now());
        shared.wake.notify_one();
        result
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.leave();
    }
}
