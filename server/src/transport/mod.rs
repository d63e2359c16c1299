//! The tasks that carry one connection's bytes to and from the hub.

mod endpoint;
mod tls;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use dashmap::DashMap;
use quinn::{Connection, ConnectionError, RecvStream, SendStream};
use rustc_hash::FxBuildHasher;
use tokio::sync::mpsc;
use tokio::time::timeout;
use whipcord_protocol::{CloseReason, Move};
use whipcord_scripting_boundary::ConnectionId;

pub(crate) use self::endpoint::{accept, bind};
pub(crate) use self::tls::crypto_provider;
use crate::bucket::{Bucket, Rate};
use crate::gate::Permit;
use crate::hub::{ClientDatagram, read_datagram};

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

enum Outgoing {
    Bytes(Bytes),
    Close(CloseReason),
}

/// The driver's end of a connection.
pub(crate) struct ConnectionHandle {
    pub(crate) connection: Connection,
    /// The queue for the writer task. It is unbounded, because the hub limits the unwritten bytes.
    outgoing: mpsc::UnboundedSender<Outgoing>,
}

impl ConnectionHandle {
    pub(crate) fn write(&self, bytes: Bytes) {
        _ = self.outgoing.send(Outgoing::Bytes(bytes));
    }

    /// Closes the connection once the written bytes have arrived, or after [`LINGER_TIME`] at the
    /// latest.
    pub(crate) fn close(self, reason: CloseReason) {
        _ = self.outgoing.send(Outgoing::Close(reason.clone()));
        tokio::spawn(async move {
            _ = timeout(LINGER_TIME, self.connection.closed()).await;
            close(&self.connection, &reason);
        });
    }
}

fn close(connection: &Connection, reason: &CloseReason) {
    connection.close(reason.code.number().into(), reason.text.as_bytes());
}

/// Each client's newest movement. The driver collects these on its next turn, so a movement doesn't
/// have to wake it.
pub(crate) type Moves = Arc<DashMap<ConnectionId, Move, FxBuildHasher>>;

/// The channels through which a connection's tasks reach the driver.
#[derive(Clone)]
pub(crate) struct Inbox {
    pub(crate) traffic: mpsc::Sender<(ConnectionId, Traffic)>,
    pub(crate) moves: Moves,
    /// The instant at which the server's time was 0.
    pub(crate) started: tokio::time::Instant,
}

impl Inbox {
    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    async fn send(&self, id: ConnectionId, traffic: Traffic) {
        // The driver is gone only when the server is stopping.
        _ = self.traffic.send((id, traffic)).await;
    }

    fn take_datagram(
        &self,
        id: ConnectionId,
        connection: &Connection,
        bytes: &[u8],
        pings: &mut Bucket,
    ) {
        let now = self.now();
        match read_datagram(now, bytes) {
            Some(ClientDatagram::Ping(answer)) if pings.take(PINGS, now) => {
                _ = connection.send_datagram(answer)
            }
            Some(ClientDatagram::Move(new)) => {
                let mut held = self.moves.entry(id).or_insert(new);
                if new.movement.time > held.movement.time {
                    *held = new;
                }
            }
            Some(ClientDatagram::Ping(_)) | None => {}
        }
    }
}

/// Serves a connection, from this address and identity, until it ends.
async fn serve_connection(
    id: ConnectionId,
    connection: &Connection,
    (ip, identity): (IpAddr, String),
    (send, receive): (SendStream, RecvStream),
    permit: Permit,
    inbox: &Inbox,
) {
    let (outgoing, outbox) = mpsc::unbounded_channel();
    inbox
        .send(
            id,
            Traffic::Connected(
                ConnectionHandle {
                    connection: connection.clone(),
                    outgoing,
                },
                ip,
                identity,
            ),
        )
        .await;
    tokio::spawn(write(id, connection.clone(), send, outbox, inbox.clone()));
    let reason = read(id, connection, receive, inbox).await;
    if connection.close_reason().is_some() {
        // Free the slot before reporting the close, so that a client can reconnect at once.
        drop(permit);
    }
    inbox.send(id, Traffic::Closed(reason)).await;
    connection.closed().await;
}

/// Reads the stream and the datagrams until the connection ends, and returns why it ended.
async fn read(
    id: ConnectionId,
    connection: &Connection,
    mut stream: RecvStream,
    inbox: &Inbox,
) -> String {
    let datagrams = async {
        let mut pings = Bucket::default();
        while let Ok(datagram) = connection.read_datagram().await {
            inbox.take_datagram(id, connection, &datagram, &mut pings);
        }
    };
    // The stream has its own task, so that it isn't polled for every datagram.
    let chunks = tokio::spawn({
        let inbox = inbox.clone();
        async move {
            let mut allowance = Bucket::default();
            while let Ok(Some(chunk)) = stream.read_chunk(usize::MAX, true).await {
                let wait = allowance.spend(
                    STREAM_BYTES,
                    inbox.now(),
                    chunk.bytes.len().max(LEAST_CHUNK_BYTES) as f64,
                );
                inbox.send(id, Traffic::Stream(chunk.bytes)).await;
                if wait > 0.0 {
                    tokio::time::sleep(Duration::from_secs_f64(wait)).await;
                }
            }
        }
    });
    tokio::pin!(chunks);
    tokio::select! {
        () = datagrams => drop(chunks.await),
        _ = &mut chunks => {}
    }
    match connection.close_reason() {
        Some(ConnectionError::TimedOut) => "the connection timed out".into(),
        None | Some(ConnectionError::ApplicationClosed(_)) => "disconnected".into(),
        Some(_) => "the connection failed".into(),
    }
}

async fn write(
    id: ConnectionId,
    connection: Connection,
    mut stream: SendStream,
    mut outbox: mpsc::UnboundedReceiver<Outgoing>,
    inbox: Inbox,
) {
    while let Some(outgoing) = outbox.recv().await {
        match outgoing {
            Outgoing::Bytes(bytes) => {
                let length = bytes.len();
                if stream.write_chunk(bytes).await.is_err() {
                    return;
                }
                inbox.send(id, Traffic::Written(length)).await;
            }
            Outgoing::Close(reason) => {
                _ = stream.finish();
                _ = stream.stopped().await;
                return close(&connection, &reason);
            }
        }
    }
}
