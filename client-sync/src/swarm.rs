//! Runs many real clients in one process, to load-test a server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn::Connection;
use tokio::sync::OnceCell;
use tokio::task::JoinSet;
use whipcord_protocol::Hello;

use crate::files::Cache;
use crate::models::ModelLoader;
use crate::network::{self, Shared};
use crate::transport::{Port, Route, failure};
use crate::{ConnectError, ConnectOptions, Session};

/// How many clients share a socket. Sharing keeps a large swarm under the usual limit on open
/// files, and this few don't overflow the socket's buffer.
const CLIENTS_A_SOCKET: usize = 64;
/// The handshake timeout. It is longer than a single client's, since all the handshakes share this
/// machine.
const HANDSHAKE_TIME: Duration = Duration::from_secs(30);

/// One client of a [`Swarm`]. It has no scene and fetches no files of its own: call
/// [`Session::files_loaded`] to let it play. The swarm downloads each solid model once, for all.
#[derive(Clone, Debug)]
pub struct Member {
    shared: Arc<Shared>,
    connection: Arc<OnceCell<Connection>>,
}

impl Member {
    /// Calls `action` with the client's session and its local time.
    pub fn act<T>(&self, action: impl FnOnce(&mut Session, f64) -> T) -> T {
        let (mut session, now) = (self.shared.session(), self.shared.now());
        let (due, result) = (session.wake_at(), action(&mut session, now));
        if session.wake_at() < due || session.closed().is_some() {
            self.shared.wake.notify_one();
        }
        result
    }

    /// Returns the UDP totals as `[received, sent]`, each a count of datagrams and of payload
    /// bytes.
    pub fn udp(&self) -> [(u64, u64); 2] {
        self.connection
            .get()
            .map(|connection| self.shared.udp(connection))
            .unwrap_or_default()
    }
}

/// Clients that all start connecting at once, on the caller's tokio runtime.
///
/// ```no_run
/// use std::time::Duration;
/// use whipcord_client_sync::{ConnectError, ConnectOptions, Swarm};
///
/// # async fn example() -> Result<(), ConnectError> {
/// let swarm = Swarm::connect(&ConnectOptions::new("localhost", "Bot"), 100).await?;
/// for _ in 0..600 {
///     for member in swarm.members() {
///         member.act(|session, _now| {
///             if session.take_files_wanted() {
///                 session.files_loaded();
///             }
///         });
///     }
///     tokio::time::sleep(Duration::from_millis(100)).await;
/// }
/// swarm.leave().await;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Swarm {
    members: Vec<Member>,
    started: Instant,
    endpoints: Vec<Port>,
    tasks: JoinSet<()>,
}

impl Swarm {
    /// Checks the server's key as one client would, then starts `count` clients, named by the
    /// nickname and a number. Each has a new identity.
    pub async fn connect(options: &ConnectOptions, count: usize) -> Result<Self, ConnectError> {
        let home = options.resolved_home()?;
        let route = Route::find(options, &home).await?;
        let models = ModelLoader::new(Cache::new(&home, options.cache_limit), true);
        let mut swarm = Self {
            members: Vec::new(),
            started: Instant::now(),
            endpoints: Vec::new(),
            tasks: JoinSet::new(),
        };
        for number in 0..count {
            if number % CLIENTS_A_SOCKET == 0 {
                swarm.endpoints.push(route.endpoint()?);
            }
            let hello = Hello {
                nickname: format!("{}{}", options.nickname, number + 1),
                ..options.hello()
            };
            let member = Member {
                shared: Arc::new(Shared::new(Session::new(hello), None, models.clone())),
                connection: Arc::default(),
            };
            let Port { endpoint, sockets } = swarm.endpoints[number / CLIENTS_A_SOCKET].clone();
            let connecting = route.connect(&endpoint)?;
            swarm.members.push(member.clone());
            swarm.tasks.spawn(async move {
                let connection = match tokio::time::timeout(HANDSHAKE_TIME, connecting).await {
                    Ok(Ok(connection)) => connection,
                    Ok(Err(error)) => {
                        return member
                            .shared
                            .session()
                            .close(&failure("the server", &error).to_string());
                    }
                    Err(_) => return member.shared.session().close("the handshake timed out"),
                };
                _ = member.connection.set(connection.clone());
                network::run(&member.shared, &sockets, &connection, drop, || {}).await;
                connection.close(0_u8.into(), b"");
            });
        }
        Ok(swarm)
    }

    /// Every client, connected or not.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// When the clients started connecting.
    pub fn started(&self) -> Instant {
        self.started
    }

    /// Tells the server that all the clients are leaving, and waits a moment for that to go out.
    pub async fn leave(mut self) {
        self.tasks.abort_all();
        self.endpoints
            .iter()
            .for_each(|port| port.endpoint.close(0_u8.into(), b""));
        let idle = async {
            for port in &self.endpoints {
                port.endpoint.wait_idle().await;
            }
        };
        _ = tokio::time::timeout(Duration::from_secs(1), idle).await;
    }
}
