//! The client that a game links: a connection on a thread of its own, and a scene on the game's.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use glam::DVec2;
use quinn::Connection;
use whipcord_protocol::{ClientMessage, Hello, Id, ResourceListing, ranges};

use crate::files::Cache;
use crate::network::{self, Shared};
use crate::{Event, FileError, OwnMovement, Replica, Scene, Session, transport};

/// How long leaving waits for the last messages to go out.
const LEAVING_TIME: Duration = Duration::from_millis(250);

/// Whom to join, and as who.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// `HOST:PORT`, or a host for port 7777.
    pub address: String,
    /// 1 to 32 characters.
    pub nickname: String,
    /// For the server's `playerConnecting` to judge.
    pub join_token: Option<String>,
    /// For a server that has one.
    pub password: Option<String>,
    /// The fingerprint that the server must have. It replaces the pinned one.
    pub server_key: Option<String>,
    /// Where known servers and the cache are kept. Without it: `WHIPCORD_HOME`, or the platform's data folder.
    pub home: Option<PathBuf>,
}

impl ConnectOptions {
    /// With everything else at its default.
    pub fn new(address: impl Into<String>, nickname: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            nickname: nickname.into(),
            join_token: None,
            password: None,
            server_key: None,
            home: None,
        }
    }

    pub(crate) fn resolved_home(&self) -> Result<PathBuf, ConnectError> {
        let named = || std::env::var_os("WHIPCORD_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let platform =
            || directories::ProjectDirs::from("", "", "whipcord").map(|folders| folders.data_local_dir().to_owned());
        self.home.clone().or_else(named).or_else(platform).ok_or(ConnectError::NoHome)
    }
}

/// Why a client didn't get in.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ConnectError {
    #[error("{0}")]
    Options(String),
    #[error("{server} is not an address to join (it should be HOST or HOST:PORT): {source}")]
    Address { server: String, source: io::Error },
    #[error("can't reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error(
        "the key of {server} has changed, so someone may be posing as it.\n  expected {expected}\n  found    {found}\n\
         If its owner confirms the new key, or you now serve another folder at this address, delete {} and join again.",
        path.display()
    )]
    KeyChanged { server: String, expected: String, found: String, path: PathBuf },
    #[error("the server refused: {0}")]
    Refused(String),
    #[error("can't use {}: {source}", path.display())]
    Pin { path: PathBuf, source: io::Error },
    #[error("there is no folder for the client's files: set WHIPCORD_HOME")]
    NoHome,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Why a chat line or an event was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SendError {
    #[error("a chat line can have at most {} bytes", ranges::CHAT_BYTES)]
    ChatTooLong,
    #[error(
        "an event needs a name of 1 to {} bytes, and a payload of at most 32 KiB and 64 levels",
        ranges::NAME_BYTES
    )]
    BadEvent,
}

/// What a connection has carried.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Traffic {
    /// UDP payload bytes.
    pub bytes_received: u64,
    /// UDP payload bytes.
    pub bytes_sent: u64,
    /// The smoothed time from a ping to its answer.
    pub round_trip: Duration,
}

/// A player on a server. Only [`connect`](Self::connect) and [`leave`](Self::leave) wait for the network. Dropping it leaves.
#[derive(Debug)]
pub struct Client {
    shared: Arc<Shared>,
    cache: Cache,
    connection: Connection,
    thread: Option<JoinHandle<()>>,
    scene: Scene,
}

impl Client {
    /// Connects, and waits until the server has let the client in. [`Event::Ready`] follows once it has its files.
    pub fn connect(options: &ConnectOptions) -> Result<Self, ConnectError> {
        let hello = Hello {
            nickname: options.nickname.clone(),
            join_token: options.join_token.clone(),
            password: options.password.clone(),
        };
        hello.problem().map_or(Ok(()), |problem| Err(ConnectError::Options(problem)))?;
        let (options, home) = (options.clone(), options.resolved_home()?);
        let cache = Cache::new(&home);
        let shared = Arc::new(Shared::new(Session::new(hello), Some(cache.clone())));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ((report, outcome), theirs) = (mpsc::channel(), shared.clone());
        let visit = async move {
            let (endpoint, connection) = match transport::connect(&options, &home).await {
                Ok((endpoint, connection, _)) => (endpoint, connection),
                Err(error) => return drop(report.send(Err(error))),
            };
            network::run(&theirs, &connection, || _ = report.send(Ok(connection.clone()))).await;
            _ = report.send(Err(ConnectError::Refused(theirs.session().closed().unwrap_or_default().to_owned())));
            connection.close(0_u8.into(), b"");
            _ = tokio::time::timeout(LEAVING_TIME, endpoint.wait_idle()).await;
        };
        let thread = std::thread::Builder::new().name("whipcord client".into()).spawn(move || {
            runtime.block_on(visit);
            // A name look-up that is still under way can't be cancelled, and isn't waited for.
            runtime.shutdown_background();
        })?;
        match outcome.recv().map_err(io::Error::other)? {
            Ok(connection) => Ok(Self { shared, cache, connection, thread: Some(thread), scene: Scene::default() }),
            Err(error) => Err(error).inspect_err(|_| _ = thread.join()),
        }
    }

    /// The client's own player's id.
    pub fn id(&self) -> Id {
        self.with_replica(|replica| replica.welcome().id)
    }

    /// Brings the scene up to the present: call it once a frame.
    pub fn update(&mut self) -> &Scene {
        self.shared.session().update(self.shared.now(), &mut self.scene);
        &self.scene
    }

    /// The scene as of the last [`update`](Self::update).
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The same, to set its [`detail`](Scene::detail).
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// What has happened since the last call.
    pub fn events(&self) -> Vec<Event> {
        self.shared.session().take_events()
    }

    /// Reads the replicated state itself. The network waits meanwhile.
    pub fn with_replica<T>(&self, read: impl FnOnce(&Replica) -> T) -> T {
        read(self.shared.session().replica().expect("a client exists only once it has been welcomed"))
    }

    /// The server's time now, in seconds.
    pub fn server_time(&self) -> f64 {
        self.shared.session().clock().server_time(self.shared.now())
    }

    /// Where the client's own player is.
    pub fn movement(&self) -> OwnMovement {
        self.shared.session().movement(self.shared.now())
    }

    /// Moves the client's own player, as far as a lock allows, and ends any [`walk`](Self::walk). It is `false`, and
    /// does nothing, if the server has placed the player since this was read, or it is outside the world.
    pub fn set_movement(&self, movement: OwnMovement) -> bool {
        self.act(|session, now| session.set_movement(now, movement))
    }

    /// Keeps the player going at this velocity in m/s, facing that way, until told otherwise. Zero stops.
    pub fn walk(&self, velocity: DVec2) {
        self.act(|session, now| session.walk(now, velocity));
    }

    /// Sends a line of chat. One that starts with `/` is a command.
    pub fn say(&self, text: &str) -> Result<(), SendError> {
        self.act(|session, _| session.send(&ClientMessage::Chat(text.into()))).map_err(|_| SendError::ChatTooLong)
    }

    /// Sends an event to the scripts' `Events.fromClient` handlers.
    pub fn emit(&self, name: &str, payload: &serde_json::Value) -> Result<(), SendError> {
        self.act(|session, _| session.send(&ClientMessage::Event(name.into(), payload.to_string())))
            .map_err(|_| SendError::BadEvent)
    }

    /// The running resources and their files.
    pub fn files(&self) -> Vec<ResourceListing> {
        self.with_replica(|replica| replica.resources().to_vec())
    }

    /// Reads a resource's file from the cache. `None` if the resource has no such file; paths are compared without case.
    pub fn open_file(&self, resource: &str, path: &str) -> Result<Option<impl Read + Send + use<>>, FileError> {
        let (secret, entry) = self.with_replica(|replica| {
            let files = replica
                .resources()
                .iter()
                .filter(|listing| listing.name == resource)
                .flat_map(|listing| &listing.files);
            let (key, mut files) = (whipcord_protocol::read::model_key, files);
            (replica.secret(), files.find(|file| key(&file.path) == key(path)).cloned())
        });
        entry.map(|entry| self.cache.open(&secret, resource, &entry)).transpose()
    }

    /// What the connection has carried so far.
    pub fn traffic(&self) -> Traffic {
        let (stats, round_trip) = (self.connection.stats(), self.shared.session().clock().round_trip());
        Traffic {
            bytes_received: stats.udp_rx.bytes,
            bytes_sent: stats.udp_tx.bytes,
            round_trip: Duration::from_secs_f64(round_trip.max(0.0)),
        }
    }

    /// Tells the server that the player is leaving, and waits a moment for that to go out.
    pub fn leave(&mut self) {
        self.act(|session, _| session.close("left"));
        _ = self.thread.take().map(JoinHandle::join);
    }

    fn act<T>(&self, action: impl FnOnce(&mut Session, f64) -> T) -> T {
        let result = action(&mut self.shared.session(), self.shared.now());
        self.shared.wake.notify_one();
        result
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.leave();
    }
}
