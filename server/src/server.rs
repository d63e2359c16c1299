//! Setting a server up, and taking it down.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, mpsc as threads};
use std::time::{Duration, SystemTime};

use tokio::sync::mpsc;
use whipcord_motion::SkeletonSpec;
use whipcord_resources::ServerFolder;
use whipcord_scripting::{Launcher, Setup};

use crate::bans::Bans;
use crate::console::Order;
use crate::driver::{Driver, Event, FileJob, State};
use crate::files::FileStore;
use crate::hub::Hub;
use crate::identity::Identity;
use crate::scanner::{self, Cue, Scanner};
use crate::skeleton::read_skeleton;
use crate::storage::{Storage, StorageThread};
use crate::transport::{self, Inbox};

/// How much network traffic may wait for the hub before connections are made to wait.
const TRAFFIC_QUEUE: usize = 4096;

/// Why a server can't start or go on.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ServeError {
    #[error("can't listen on {address}: {source}{}", if source.kind() == io::ErrorKind::AddrInUse { "; stop the other server, or choose another --port" } else { "" })]
    Bind { address: SocketAddr, source: io::Error },
    #[error("can't use the server's key {}: {cause}. Restore it from a backup, or delete it to make a new one, which every client must then accept", path.display())]
    Key { path: PathBuf, cause: String },
    #[error("can't read {}: {cause}. Mend it, or delete it to lift every ban", path.display())]
    Bans { path: PathBuf, cause: String },
    #[error("{}: {cause}", path.display())]
    Skeleton { path: PathBuf, cause: String },
    #[error("can't use the gait setting: {0}")]
    Gait(String),
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("the script process keeps failing: it {0}")]
    ScriptProcess(String),
    #[error("can't {doing}: {source}")]
    Io { doing: String, source: io::Error },
}

/// Types into a server's console, from any thread.
#[derive(Clone, Debug)]
pub struct Console(threads::Sender<Cue>);

impl Console {
    /// Enters one line, as the owner would.
    pub fn enter(&self, line: &str) {
        _ = Order::parse(line).map(|order| self.0.send(Cue::Order(order)));
    }
}

/// A server that has its port and has not started its resources yet.
pub struct Server {
    folder: ServerFolder,
    skeleton: Option<SkeletonSpec>,
    identity: Identity,
    bans: Bans,
    endpoint: quinn::Endpoint,
    address: SocketAddr,
    cues: (threads::Sender<Cue>, threads::Receiver<Cue>),
}

impl Server {
    /// Reads or makes the key, and takes the port. Call it inside a tokio runtime.
    pub fn bind(folder: ServerFolder) -> Result<Self, ServeError> {
        let settings = &folder.settings;
        folder.warnings.iter().for_each(scanner::report);
        if settings.password.is_some() {
            return Err(ServeError::Unsupported(
                "this version can't check a password, so it won't start with one set; judge request.joinToken in playerConnecting instead",
            ));
        }
        if settings.storage.is_some() {
            return Err(ServeError::Unsupported("this version stores only in SQLite; remove the storage setting"));
        }
        if settings.http.is_some() {
            tracing::warn!("this version has no HTTP endpoint; the http setting does nothing");
        }
        let (skeleton, address) = (read_skeleton(&folder)?, SocketAddr::new(settings.bind, settings.port));
        let (identity, bans) = (Identity::open(&folder.data_dir())?, Bans::open(&folder.data_dir())?);
        let bound = transport::bind(address, &identity).and_then(|endpoint| Ok((endpoint.local_addr()?, endpoint)));
        let (address, endpoint) = bound.map_err(|source| ServeError::Bind { address, source })?;
        Ok(Self { folder, skeleton, identity, bans, endpoint, address, cues: threads::channel() })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What clients pin.
    pub fn fingerprint(&self) -> String {
        self.identity.fingerprint()
    }

    /// Its console. Entering `quit` ends [`run`](Self::run).
    pub fn console(&self) -> Console {
        Console(self.cues.0.clone())
    }

    /// Starts the resources, calls `on_started`, and serves until `quit`. With `watch`, a saved file restarts its
    /// resource.
    pub async fn run(self, launcher: Launcher, watch: bool, on_started: impl FnOnce()) -> Result<(), ServeError> {
        let Self { folder, skeleton, identity, bans, endpoint, cues: (cue_sender, cues), .. } = self;
        let failed = |doing: &'static str| move |source| ServeError::Io { doing: doing.into(), source };
        let (events, event_inbox) = mpsc::unbounded_channel();
        let (settings, catalog, data) = (folder.settings.clone(), folder.catalog.clone(), folder.data_dir());

        let mut scanner = Scanner::new(folder);
        if watch {
            scanner.watch(cue_sender).map_err(io::Error::other).map_err(failed("watch the server's folder"))?;
        }
        let (resources, findings) = (scanner.scan(true), events.clone());
        if resources.is_empty() {
            tracing::warn!("found no resource to start: put each in a folder of its own under resources/");
        }
        let scanning = move || scanner.run(&cues, |finding| findings.send(Event::Found(finding)).is_ok());
        std::thread::Builder::new().name("scanner".into()).spawn(scanning).map_err(failed("start a thread"))?;

        let files = Arc::new(FileStore::new(identity.file_secret()));
        let unix_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let mut driver = Driver {
            hub: Hub::new(settings.clone(), skeleton.clone(), identity.file_secret()),
            started: tokio::time::Instant::now(),
            file_jobs: list_files(files.clone(), events.clone()).map_err(failed("start a thread"))?,
            events,
            launcher,
            setup: Setup { settings, skeleton, catalog, seed: [0; 32], unix_epoch, last_id: 0 },
            resources,
            storage: StorageThread::spawn(Storage::new(&data)).map_err(failed("start a thread"))?,
            files,
            bans,
            http: crate::fetch::agent(),
            state: State::default(),
        };
        let (traffic, traffic_inbox) = mpsc::channel(TRAFFIC_QUEUE);
        let accepting = tokio::spawn(transport::accept(
            endpoint.clone(),
            Inbox { traffic, moves: driver.state.moves.clone(), started: driver.started },
        ));
        let result = driver.run(traffic_inbox, event_inbox, on_started).await;

        accepting.abort();
        let Driver { storage, .. } = driver;
        _ = tokio::task::spawn_blocking(|| storage.finish()).await;
        if result.is_err() {
            endpoint.close(0_u8.into(), b"the server failed");
        }
        _ = tokio::time::timeout(Duration::from_millis(1500), endpoint.wait_idle()).await;
        result
    }
}

/// A thread that hashes resources' files, since a large one takes a while.
fn list_files(files: Arc<FileStore>, events: mpsc::UnboundedSender<Event>) -> io::Result<threads::Sender<FileJob>> {
    let (jobs, inbox) = threads::channel();
    let work = move |job| match job {
        FileJob::Withdraw(name) => files.withdraw(&name),
        FileJob::Publish(resource, run) => {
            let (listing, left_out) = files.publish(&resource);
            left_out.iter().for_each(|message| tracing::warn!("[{}] {message}", resource.name));
            _ = events.send(Event::Listed(run, listing));
        }
    };
    std::thread::Builder::new().name("files".into()).spawn(move || inbox.into_iter().for_each(work))?;
    Ok(jobs)
}
