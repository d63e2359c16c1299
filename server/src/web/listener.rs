//! Accepts TCP connections, within limits on their number, their headers and their slowness.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;
use whipcord_resources::Settings;

use super::routes::{self, Peer, Site};
use crate::gate::{Gate, Limits};
use crate::open_files;

/// How many connections are allowed beyond one WebSocket for each player.
const SPARE_CONNECTIONS: u64 = 4096;
/// A browser opens several connections to load a page, so an address gets this many times what the
/// game's own limits give it.
const CONNECTIONS_A_PLAYER: u32 = 4;
const MAX_HEADER_BYTES: usize = 16 << 10;
/// The time allowed for the TLS handshake, and for each request's headers.
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// How long a client may take nothing of what is being sent to it.
const WRITE_TIME: Duration = Duration::from_secs(30);
/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 0x16;

/// The limit on all connections together, WebSockets included.
#[derive(Clone)]
pub(crate) struct Slots {
    free: Arc<Semaphore>,
    total: u32,
}

impl Slots {
    /// Waits until every connection has ended.
    pub(crate) async fn wait_idle(&self) {
        _ = self.free.acquire_many(self.total).await;
    }
}

pub(super) struct Listener {
    pub(super) slots: Slots,
    /// Counts each address's connections, until they end or become WebSockets.
    gate: Arc<Gate>,
    site: Arc<Site>,
    routes: Router,
    tls: Option<TlsAcceptor>,
}

impl Listener {
    pub(super) fn new(site: Arc<Site>, tls: Option<TlsAcceptor>, settings: &Settings) -> Self {
        // Half of the process's descriptors are left for files, storage and scripts.
        let wanted = u64::from(settings.max_players) + SPARE_CONNECTIONS;
        let total = wanted.min(open_files::limit() / 2) as u32;
        Self {
            slots: Slots {
                free: Arc::new(Semaphore::new(total as usize)),
                total,
            },
            gate: Gate::new(Limits {
                per_address: settings.connections_per_address * CONNECTIONS_A_PLAYER,
                a_minute: settings.handshakes_per_address * CONNECTIONS_A_PLAYER,
                in_all: total,
                limit_loopback: settings.limit_loopback,
            }),
            routes: routes::router(site.clone()),
            site,
            tls,
        }
    }

    pub(super) async fn run(self, mut socket: TcpListener) {
        let (listener, mut connections) = (Arc::new(self), JoinSet::new());
        loop {
            let (stream, address) = axum::serve::Listener::accept(&mut socket).await;
            while connections.try_join_next().is_some() {}
            if let Ok(slot) = listener.slots.free.clone().try_acquire_owned() {
                let ip = address.ip().to_canonical();
                connections.spawn(listener.clone().open(stream, ip, slot));
            }
        }
    }

    async fn open(self: Arc<Self>, stream: TcpStream, ip: IpAddr, slot: OwnedSemaphorePermit) {
        // All of a proxy's clients come from its address. They are told apart when they join.
        let is_counted = !self.site.proxies.contains(ip);
        let permit = is_counted.then(|| self.gate.enter(ip, self.site.inbox.now()));
        if matches!(permit, Some(Err(_))) {
            return;
        }
        let peer = Peer {
            ip,
            _slot: Arc::new(slot),
        };
        tune(&stream);
        let Some(tls) = &self.tls else {
            return answer(with_timeout(stream), self.routes.clone(), peer).await;
        };
        let mut first = [0];
        if !matches!(
            timeout(REQUEST_TIME, stream.peek(&mut first)).await,
            Ok(Ok(1))
        ) {
            return;
        }
        let stream = with_timeout(stream);
        if first != [TLS_HANDSHAKE] {
            answer(stream, routes::redirect_to_https(), peer).await;
        } else if let Ok(Ok(stream)) = timeout(REQUEST_TIME, tls.accept(stream)).await {
            answer(stream, self.routes.clone(), peer).await;
        }
    }
}

/// Failures are ignored, because these options only make a connection more responsive.
fn tune(stream: &TcpStream) {
    _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(stream);
        // The kernel would take megabytes that it can't send yet. Changes that wait in the hub
        // instead can still merge, and movement can still be dropped.
        _ = socket.set_tcp_notsent_lowat(32 << 10);
        // After an outage, the next attempt comes sooner than with a wait that keeps doubling.
        _ = socket.set_tcp_thin_linear_timeouts(true);
    }
}

fn with_timeout(stream: TcpStream) -> impl AsyncRead + AsyncWrite + Unpin + Send + 'static {
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(WRITE_TIME));
    Box::pin(stream)
}

/// Answers requests until the connection ends or becomes a WebSocket.
async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    routes: Router,
    peer: Peer,
) {
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        routes.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(REQUEST_TIME)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    // A client that breaks the rules has had its answer from hyper.
    _ = connection.with_upgrades().await;
}
