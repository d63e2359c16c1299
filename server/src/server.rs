//! Setting a server up, and taking it down.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, mpsc as threads};
use std::time::{Duration, SystemTime};

use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use whipcord_motion::SkeletonSpec;
use whipcord_resources::{ServerFolder, Settings};
use whipcord_scripting_boundary::{Launcher, Setup};

use crate::ServeError;
use crate::bans::Bans;
use crate::console::ConsoleCommand;
use crate::driver::{Driver, Event, FileJob, State};
use crate::files::FileStore;
use crate::gate::{Gate, Limits};
use crate::hub::Hub;
use crate::identity::Identity;
use crate::roles::Roles;
use crate::scanner::{self, Scanner, ScannerInput};
use crate::skeleton::read_skeleton;
use crate::storage::{Storage, StorageThread};
use crate::transport::{self, Inbox};
use crate::watching::{self, Agones, Monitor, ServerInfo};
use crate::web::{Web, WebAddress, WebPage};

/// How much network traffic may wait for the hub before connections are made to wait.
const TRAFFIC_QUEUE: usize = 4096;
/// How many connections are allowed beyond `maxPlayers`, for clients that are still joining or are
/// being refused.
const SPARE_CONNECTIONS: u32 = 2048;

/// Types into a server's console, from any thread.
#[derive(Clone, Debug)]
pub struct Console(threads::Sender<ScannerInput>);

impl Console {
    /// Enters one line, as the owner would.
    pub fn enter(&self, line: &str) {
        _ = ConsoleCommand::parse(line)
            .map(|command| self.0.send(ScannerInput::ConsoleCommand(command)));
    }
}

/// A server that has its port and has not started its resources yet.
pub struct Server {
    folder: ServerFolder,
    skeleton: Option<SkeletonSpec>,
    identity: Identity,
    bans: Bans,
    roles: Roles,
    storage: Storage,
    http: Option<TcpListener>,
    web: Option<Web>,
    agones: Option<Agones>,
    port: transport::Port,
    address: SocketAddr,
    inputs: (
        threads::Sender<ScannerInput>,
        threads::Receiver<ScannerInput>,
    ),
}

impl Server {
    /// Reads or makes the key, and takes the port. Call it inside a tokio runtime.
    pub fn bind(folder: ServerFolder) -> Result<Self, ServeError> {
        let settings = &folder.settings;
        folder.warnings.iter().for_each(scanner::report);
        // Without a handler, SIGXFSZ would kill the server when a write should only fail.
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        drop(tokio::signal::unix::signal(
            tokio::signal::unix::SignalKind::from_raw(25),
        ));
        let skeleton = read_skeleton(&folder)?;
        let (identity, bans) = (
            Identity::open(&folder.data_dir())?,
            Bans::open(&folder.data_dir())?,
        );
        let roles = Roles::open(&folder.data_dir(), folder.extra_settings.roles.clone())?;
        let (port, address, web) = match &folder.extra_settings.web {
            Some(web) => Web::bind(&folder, web, &identity)
                .map(|(endpoint, address, web)| (endpoint, address, Some(web)))?,
            None => transport::bind(&folder, &identity, None)
                .map(|(endpoint, address)| (endpoint, address, None))?,
        };
        let http = settings
            .http
            .map(|address| listen(address).map_err(|source| ServeError::Http { address, source }));
        let (http, agones) = (http.transpose()?, Agones::from_environment()?);
        let storage = settings
            .storage
            .as_deref()
            .map_or_else(|| Ok(Storage::new(&folder.data_dir())), Storage::postgres);
        let storage = storage.map_err(ServeError::Storage)?;
        Ok(Self {
            folder,
            skeleton,
            identity,
            bans,
            roles,
            storage,
            http,
            web,
            agones,
            port,
            address,
            inputs: threads::channel(),
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where browsers reach it, if the `web` setting is on.
    pub fn web_address(&self) -> Option<&WebAddress> {
        Some(&self.web.as_ref()?.address)
    }

    /// Supplies the page that browsers are given if the `web` setting is on. Without one, only
    /// pages from the sites in `web.origins` can join.
    pub fn set_web_page(&mut self, page: WebPage) {
        if let Some(web) = &mut self.web {
            web.page = page;
        }
    }

    /// The fingerprint of the server's key, which clients pin.
    pub fn fingerprint(&self) -> String {
        self.identity.fingerprint()
    }

    /// Its console. Entering `quit` ends [`run`](Self::run).
    pub fn console(&self) -> Console {
        Console(self.inputs.0.clone())
    }

    /// Starts the resources, calls `on_started`, and serves until `quit`. With `watch`, a saved
    /// file restarts its resource.
    pub async fn run(
        self,
        launcher: Launcher,
        watch: bool,
        on_started: impl FnOnce(),
    ) -> Result<(), ServeError> {
        let Self {
            folder,
            skeleton,
            identity,
            bans,
            roles,
            mut storage,
            http,
            web,
            agones,
            port: transport::Port { endpoint, sockets },
            address,
            inputs: (input_sender, inputs),
        } = self;
        let failed = |doing: &'static str| {
            move |source| ServeError::Io {
                doing: doing.into(),
                source,
            }
        };
        let (events, event_inbox) = mpsc::unbounded_channel();
        let (settings, catalog) = (folder.settings.clone(), folder.catalog.clone());
        // Check the storage first. A resource that found no data at its start might later overwrite
        // the real data.
        let checked = tokio::task::spawn_blocking(move || storage.check().map(|()| storage)).await;
        let storage = checked
            .unwrap_or_else(|panic| Err(panic.to_string()))
            .map_err(ServeError::Storage)?;

        let extra_settings = folder.extra_settings.clone();
        let mut scanner = Scanner::new(folder);
        if watch {
            scanner
                .watch(input_sender)
                .map_err(io::Error::other)
                .map_err(failed("watch the server's folder"))?;
        }
        let (resources, outputs) = (scanner.scan(true), events.clone());
        if resources.is_empty() {
            tracing::warn!(
                "found no resource to start: put each in a folder of its own under resources/"
            );
        }
        let scanning = move || {
            scanner.run(&inputs, |output| {
                outputs.send(Event::Scanner(output)).is_ok()
            })
        };
        std::thread::Builder::new()
            .name("scanner".into())
            .spawn(scanning)
            .map_err(failed("start a thread"))?;

        let files = Arc::new(FileStore::new(identity.file_secret()));
        let unix_epoch = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_secs_f64();
        let (usage, measured) = watch::channel(Vec::new());
        let queries = events.clone();
        let monitor = Monitor::new(move |query| _ = queries.send(Event::Query(query)), measured);
        let mut tasks = JoinSet::new();
        if let Some(listener) = http {
            tracing::info!(
                "answering HTTP at http://{}",
                listener.local_addr().map_err(failed("answer HTTP"))?
            );
            let info = ServerInfo {
                name: settings.name.clone(),
                port: address.port(),
                key: identity.fingerprint(),
                max_players: settings.max_players,
                has_password: settings.password.is_some(),
            };
            tasks.spawn(watching::serve(listener, monitor.clone(), info));
        }
        _ = agones
            .clone()
            .map(|agones| tasks.spawn(agones.keep_informed(monitor)));
        let mut driver = Driver {
            gate: Gate::new(Limits {
                per_address: settings.connections_per_address,
                a_minute: settings.handshakes_per_address,
                in_all: settings.max_players + SPARE_CONNECTIONS,
                limit_loopback: settings.limit_loopback,
            }),
            usage,
            hub: Hub::new(settings.clone(), skeleton.clone(), identity.file_secret())
                .with_extra_settings(extra_settings),
            started: tokio::time::Instant::now(),
            file_jobs: list_files(files.clone(), events.clone())
                .map_err(failed("start a thread"))?,
            events,
            launcher,
            // Secrets stay out of the script process, and so out of recordings.
            setup: Setup {
                settings: Settings {
                    password: None,
                    storage: None,
                    ..settings.clone()
                },
                skeleton,
                catalog,
                seed: [0; 32],
                unix_epoch,
                last_id: 0,
            },
            resources,
            storage: StorageThread::spawn(storage).map_err(failed("start a thread"))?,
            files,
            bans,
            roles,
            fetches: crate::fetch::Fetches::new(),
            state: State::default(),
        };
        let (traffic, traffic_inbox) = mpsc::channel(TRAFFIC_QUEUE);
        let inbox = Inbox::new(traffic, driver.state.moves.clone(), sockets, driver.started);
        tasks.spawn(transport::accept(
            endpoint.clone(),
            web.as_ref().map(|web| web.browsers.clone()),
            driver.gate.clone(),
            inbox.clone(),
        ));
        let game = (driver.gate.clone(), inbox, driver.files.clone());
        let web_connections = web.map(|web| web.start(&mut tasks, &settings, game));
        let result = driver.run(traffic_inbox, event_inbox, on_started).await;

        tasks.abort_all();
        let Driver { storage, .. } = driver;
        _ = tokio::task::spawn_blocking(|| storage.finish()).await;
        if result.is_err() {
            endpoint.close(0_u8.into(), b"the server failed");
        }
        let all_closed = async {
            endpoint.wait_idle().await;
            if let Some(connections) = web_connections {
                connections.wait_idle().await;
            }
        };
        _ = tokio::time::timeout(Duration::from_millis(1500), all_closed).await;
        // This comes last, because Agones responds by deleting the pod.
        if let Some(agones) = agones {
            agones.shut_down().await;
        }
        result
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let listener = std::net::TcpListener::bind(address)?;
    listener
        .set_nonblocking(true)
        .and_then(|()| TcpListener::from_std(listener))
}

/// A thread that hashes resources' files, since a large one takes a while.
fn list_files(
    files: Arc<FileStore>,
    events: mpsc::UnboundedSender<Event>,
) -> io::Result<threads::Sender<FileJob>> {
    let (jobs, inbox) = threads::channel();
    let work = move |job| match job {
        FileJob::Withdraw(name) => files.withdraw(&name),
        FileJob::Publish(resource, run) => {
            let (listing, left_out) = files.publish(&resource);
            left_out
                .iter()
                .for_each(|message| tracing::warn!(resource = resource.name, message));
            _ = events.send(Event::Listed(run, listing));
        }
    };
    std::thread::Builder::new()
        .name("files".into())
        .spawn(move || inbox.into_iter().for_each(work))?;
    Ok(jobs)
}
