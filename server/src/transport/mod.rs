//! The tasks that carry one connection's bytes to and from the hub.

mod certificates;
mod datagram_queue;
mod endpoint;
mod handle;
mod origins;
mod proof;
mod quic;
mod tls;
pub(crate) mod websocket;
mod webtransport;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use tokio::sync::mpsc;
use tokio::time::Instant;
use whipcord_protocol::{Move, Reception, Route};
use whipcord_scripting_boundary::ConnectionId;

pub(crate) use self::certificates::RotatingCertificates;
pub(crate) use self::endpoint::{Port, accept, bind};
pub(crate) use self::handle::ConnectionHandle;
pub(crate) use self::origins::Origins;
use crate::bucket::{Bucket, Rate};
use crate::hub::{ClientDatagram, read_datagram};

/// The time allowed for the handshake and the first bytes of the stream.
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// A connection on which nothing arrives for this long is closed.
const IDLE_TIME: Duration = Duration::from_secs(15);
/// How often a quiet browser is asked for a sign of life. The timers of a hidden tab may fire only
/// once a minute, so the page can't be left to give one.
const KEEP_ALIVE_TIME: Duration = Duration::from_secs(5);
/// How long the last messages are given to arrive before the connection closes.
const LINGER_TIME: Duration = Duration::from_secs(1);
/// The rate limit on reading a client's stream, a little above what its events may add up to. Flow
/// control holds the rest at the client.
const STREAM_BYTES: Rate = Rate {
    a_second: 2e6,
    burst: 8e6,
};
/// A smaller chunk counts as this size, since every chunk costs a message to the hub.
const LEAST_CHUNK_BYTES: usize = 512;
/// The rate limit on pings. It is several times what a client needs to synchronise its clock.
const PINGS: Rate = Rate {
    a_second: 60.0,
    burst: 120.0,
};

/// What a connection's tasks tell the driver.
pub(crate) enum Traffic {
    /// A client has connected. The other fields are its address and its key's fingerprint.
    Connected(ConnectionHandle, IpAddr, String),
    Stream(Bytes),
    Written(usize),
    Closed(String),
}

/// What both of the browsers' transports need.
#[derive(Debug)]
pub(crate) struct Browsers {
    /// The fingerprint of the server's key, which each challenge names.
    pub(crate) fingerprint: blake3::Hash,
    pub(crate) origins: Origins,
    pub(crate) certificates: RotatingCertificates,
}

/// The newest that one client's datagrams have said.
#[derive(Default)]
pub(crate) struct Arrived {
    pub(crate) movement: Option<(Move, Route)>,
    pub(crate) reception: Option<Reception>,
}

/// The driver collects these on its next turn, so a datagram doesn't have to wake it.
pub(crate) type Moves = Arc<DashMap<ConnectionId, Arrived, FxBuildHasher>>;

/// The channels through which a connection's tasks reach the driver.
#[derive(Clone)]
pub(crate) struct Inbox {
    traffic: mpsc::Sender<(ConnectionId, Traffic)>,
    moves: Moves,
    sockets: Arc<whipcord_udp::Sockets>,
    /// The instant at which the server's time was 0.
    started: Instant,
    next_id: Arc<AtomicU64>,
}

impl Inbox {
    pub(crate) fn new(
        traffic: mpsc::Sender<(ConnectionId, Traffic)>,
        moves: Moves,
        sockets: Arc<whipcord_udp::Sockets>,
        started: Instant,
    ) -> Self {
        Self {
            traffic,
            moves,
            sockets,
            started,
            next_id: Arc::new(AtomicU64::new(1)),
        }
    }

    pub(crate) fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    async fn send(&self, id: ConnectionId, traffic: Traffic) {
        // The driver is gone only when the server is stopping.
        _ = self.traffic.send((id, traffic)).await;
    }

    fn new_id(&self) -> ConnectionId {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    /// Gives the driver a new connection, with what has been read of its stream so far.
    async fn connect(
        &self,
        id: ConnectionId,
        handle: ConnectionHandle,
        (ip, identity): (IpAddr, String),
        first_bytes: Bytes,
    ) {
        self.send(id, Traffic::Connected(handle, ip, identity))
            .await;
        if !first_bytes.is_empty() {
            self.send(id, Traffic::Stream(first_bytes)).await;
        }
    }

    /// Counts bytes that have been read, and waits if the client is over its rate.
    async fn throttle(&self, allowance: &mut Bucket, bytes: usize) {
        let cost = bytes.max(LEAST_CHUNK_BYTES) as f64;
        let wait = allowance.spend(STREAM_BYTES, self.now(), cost);
        if wait > 0.0 {
            tokio::time::sleep(Duration::from_secs_f64(wait)).await;
        }
    }

    /// Keeps a movement for the driver, or returns the answer to a ping.
    fn take_datagram(&self, id: ConnectionId, bytes: &[u8], pings: &mut Bucket) -> Option<Bytes> {
        let now = self.now();
        match read_datagram(now, bytes)? {
            ClientDatagram::Ping(answer) => pings.take(PINGS, now).then_some(answer),
            ClientDatagram::Move(new, route) => {
                let held = &mut self.moves.entry(id).or_default().movement;
                if held
                    .as_ref()
                    .is_none_or(|(held, _)| new.movement.time >= held.movement.time)
                {
                    *held = Some((new, route));
                }
                None
            }
            ClientDatagram::Reception(reception) => {
                self.moves.entry(id).or_default().reception = Some(reception);
                None
            }
        }
    }
}
