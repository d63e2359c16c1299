//! The QUIC endpoint, and the tasks that carry one connection's bytes to and from the hub.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Connection, ConnectionError, Endpoint, RecvStream, SendStream, TransportConfig};
use socket2::{Domain, Socket, Type};
use tokio::sync::mpsc;
use tokio::time::timeout;
use whipcord_protocol::{ALPN, Move};
use whipcord_scripting::ConnectionId;

use crate::hub::{Heard, hear};
use crate::identity::Identity;

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long last words get to arrive before the connection closes.
const LAST_WORDS_TIME: Duration = Duration::from_secs(1);
/// The default overflows when many clients connect at once.
const SOCKET_BUFFER: usize = 4 << 20;

/// What a connection's tasks tell the driver.
pub(crate) enum Traffic {
    Connected(Link),
    Stream(Bytes),
    Written(usize),
    Closed(String),
}

enum Outgoing {
    Bytes(Bytes),
    Close(String),
}

/// The driver's end of a connection.
pub(crate) struct Link {
    pub(crate) connection: Connection,
    /// The hub limits what it has on its way here.
    outgoing: mpsc::UnboundedSender<Outgoing>,
}

impl Link {
    pub(crate) fn write(&self, bytes: Bytes) {
        _ = self.outgoing.send(Outgoing::Bytes(bytes));
    }

    /// Closes it once what has been written has arrived, or soon in any case.
    pub(crate) fn close(self, reason: String) {
        _ = self.outgoing.send(Outgoing::Close(reason.clone()));
        tokio::spawn(async move {
            _ = timeout(LAST_WORDS_TIME, self.connection.closed()).await;
            close(&self.connection, &reason);
        });
    }
}

fn close(connection: &Connection, reason: &str) {
    connection.close(0_u8.into(), reason.as_bytes());
}

/// Each client's newest movement. It waits here for the hub's next turn, so that it wakes nobody.
pub(crate) type Moves = Arc<Mutex<HashMap<ConnectionId, Move>>>;

/// A connection's way to the driver.
#[derive(Clone)]
pub(crate) struct Inbox {
    pub(crate) traffic: mpsc::Sender<(ConnectionId, Traffic)>,
    pub(crate) moves: Moves,
    /// Server time 0.
    pub(crate) started: tokio::time::Instant,
}

impl Inbox {
    async fn send(&self, id: ConnectionId, traffic: Traffic) {
        // The driver is gone only when the server is stopping.
        _ = self.traffic.send((id, traffic)).await;
    }

    fn take_datagram(&self, id: ConnectionId, connection: &Connection, bytes: &[u8]) {
        match hear(self.started.elapsed().as_secs_f64(), bytes) {
            Some(Heard::Answer(answer)) => _ = connection.send_datagram(answer),
            Some(Heard::Move(new)) => {
                let mut moves = self.moves.lock().unwrap_or_else(PoisonError::into_inner);
                let held = moves.entry(id).or_insert(new);
                if new.movement.time > held.movement.time {
                    *held = new;
                }
            }
            None => {}
        }
    }
}

#[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds with nothing but a C compiler")]
pub(crate) fn crypto_provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(crate) fn bind(address: SocketAddr, identity: &Identity) -> io::Result<Endpoint> {
    let (certificate, key) = identity.certificate()?;
    let mut tls = rustls::ServerConfig::builder_with_provider(crypto_provider())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(vec![certificate], key.into()))
        .map_err(io::Error::other)?;
    tls.alpn_protocols = vec![ALPN.into()];
    tls.send_tls13_tickets = 0;

    // Quinn's defaults would let one peer hold hundreds of megabytes, and queue a second's worth of stale movement.
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(5_u8.into())
        .max_concurrent_uni_streams(0_u8.into())
        .stream_receive_window((128_u32 << 10).into())
        .receive_window((256_u32 << 10).into())
        // More than the windows of four downloads, so that they never leave play without room.
        .send_window(5 << 20)
        .datagram_receive_buffer_size(Some(16 << 10))
        .datagram_send_buffer_size(64 << 10)
        .max_idle_timeout(Some(quinn::VarInt::from_u32(15_000).into()));
    let mut config =
        quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(io::Error::other)?));
    config.transport_config(Arc::new(transport));

    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // The system may grant less, and not every system has both families on one socket.
    _ = (socket.set_recv_buffer_size(SOCKET_BUFFER), socket.set_send_buffer_size(SOCKET_BUFFER));
    _ = address.is_ipv6().then(|| socket.set_only_v6(false));
    socket.bind(&address.into())?;
    Endpoint::new(quinn::EndpointConfig::default(), Some(config), socket.into(), Arc::new(quinn::TokioRuntime))
}

/// Takes connections until the endpoint closes.
pub(crate) async fn accept(endpoint: Endpoint, inbox: Inbox) {
    for id in 1.. {
        let (Some(incoming), inbox) = (endpoint.accept().await, inbox.clone()) else { return };
        tokio::spawn(async move {
            let opened = timeout(HANDSHAKE_TIME, async {
                let connection = incoming.await?;
                connection.accept_bi().await.map(|streams| (connection, streams))
            });
            if let Ok(Ok((connection, (send, receive)))) = opened.await {
                let (outgoing, outbox) = mpsc::unbounded_channel();
                inbox.send(id, Traffic::Connected(Link { connection: connection.clone(), outgoing })).await;
                tokio::spawn(write(id, connection.clone(), send, outbox, inbox.clone()));
                let reason = read(id, &connection, receive, &inbox).await;
                inbox.send(id, Traffic::Closed(reason)).await;
            }
        });
    }
}

/// Gives why the connection ended.
async fn read(id: ConnectionId, connection: &Connection, mut stream: RecvStream, inbox: &Inbox) -> String {
    let datagrams = async {
        while let Ok(datagram) = connection.read_datagram().await {
            inbox.take_datagram(id, connection, &datagram);
        }
    };
    // A task of its own, so that a datagram doesn't cost a look at the stream too.
    let chunks = tokio::spawn({
        let inbox = inbox.clone();
        async move {
            while let Ok(Some(chunk)) = stream.read_chunk(usize::MAX, true).await {
                inbox.send(id, Traffic::Stream(chunk.bytes)).await;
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
