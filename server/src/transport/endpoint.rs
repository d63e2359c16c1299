//! The QUIC endpoint, which decides whether to accept each incoming connection.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn::{Endpoint, EndpointConfig, Incoming, TransportConfig};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;
use socket2::{Domain, Socket, Type};
use tokio::time::timeout;
use whipcord_protocol::{CloseCode, CloseReason};
use whipcord_scripting_boundary::ConnectionId;

use super::{Inbox, close, serve_connection, tls};
use crate::bucket::{Bucket, Rate};
use crate::gate::{Gate, Permit};
use crate::identity::Identity;

/// The time allowed for the handshake and the first bytes of the stream.
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// The size of the socket's buffers. The default size overflows when many clients connect at once.
const SOCKET_BUFFER: usize = 4 << 20;
/// The rate limit on handshakes with unvalidated addresses, which may be forged. Beyond it, an
/// address must first answer a QUIC retry.
const ON_TRUST: Rate = Rate {
    a_second: 8.0,
    burst: 32.0,
};

pub(crate) fn bind(address: SocketAddr, identity: &Identity) -> io::Result<Endpoint> {
    // Quinn's defaults would let one peer hold hundreds of megabytes, and queue a second's worth of
    // stale movement.
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(5_u8.into())
        .max_concurrent_uni_streams(0_u8.into())
        .stream_receive_window((128_u32 << 10).into())
        .receive_window((256_u32 << 10).into())
        // This exceeds the windows of four downloads, so that downloads never block game messages.
        .send_window(5 << 20)
        .datagram_receive_buffer_size(Some(16 << 10))
        .datagram_send_buffer_size(64 << 10)
        .max_idle_timeout(Some(quinn::VarInt::from_u32(15_000).into()));
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(tls::config(identity)?));
    config
        .transport_config(Arc::new(transport))
        .max_incoming(16_384)
        .incoming_buffer_size(16 << 10)
        .incoming_buffer_size_total(16 << 20);

    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Failures are ignored: the system may cap the buffers, or lack dual-stack sockets.
    _ = (
        socket.set_recv_buffer_size(SOCKET_BUFFER),
        socket.set_send_buffer_size(SOCKET_BUFFER),
    );
    _ = address.is_ipv6().then(|| socket.set_only_v6(false));
    socket.bind(&address.into())?;
    let socket = UdpSocket::from(socket);
    Endpoint::new(
        endpoint_config(identity, socket.local_addr()?),
        Some(config),
        socket,
        Arc::new(quinn::TokioRuntime),
    )
}

/// Lets a server that has crashed and restarted answer its old clients with a stateless reset, so
/// that they need not wait for their timeout.
///
/// A client accepts a reset only with the token that the old process gave it, and quinn sends one
/// only for a connection id that its generator recognises. So both keys must outlive the process.
/// They differ within a fleet, or one server could be made to reset another's connections (RFC 9000,
/// section 21.11).
fn endpoint_config(identity: &Identity, address: SocketAddr) -> EndpointConfig {
    let reset_key = identity.instance_secret("whipcord stateless resets 1", address);
    let id_secret = identity.instance_secret("whipcord connection ids 1", address);
    let id_key = u64::from_le_bytes(std::array::from_fn(|index| id_secret[index]));
    let mut config = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, &reset_key)));
    config
        .cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)))
        // The default would tell only 50 clients a second. A reset is smaller than the packet that it
        // answers, so it amplifies nothing.
        .min_reset_interval(Duration::ZERO);
    config
}

/// Accepts connections until the endpoint closes.
pub(crate) async fn accept(endpoint: Endpoint, gate: Arc<Gate>, inbox: Inbox) {
    let mut on_trust = Bucket::default();
    for id in 1.. {
        let Some(incoming) = endpoint.accept().await else {
            return;
        };
        let (ip, now) = (incoming.remote_address().ip(), inbox.now());
        if incoming.remote_address_validated() || gate.exempts(ip) {
            match gate.enter(ip, now) {
                Ok(permit) => drop(tokio::spawn(open(
                    id,
                    incoming,
                    Some(permit),
                    gate.clone(),
                    inbox.clone(),
                ))),
                Err(_) => incoming.refuse(),
            }
        } else if gate.is_stranger(ip) && on_trust.take(ON_TRUST, now) {
            tokio::spawn(open(id, incoming, None, gate.clone(), inbox.clone()));
        } else {
            // An address that has not been validated may always be asked to retry.
            _ = incoming.retry();
        }
    }
}

/// Completes the handshake and serves the connection. Without a `permit`, the gate counts the
/// address only after the handshake has validated it.
async fn open(
    id: ConnectionId,
    incoming: Incoming,
    permit: Option<Permit>,
    gate: Arc<Gate>,
    inbox: Inbox,
) {
    let ip = incoming.remote_address().ip().to_canonical();
    let opening = async {
        let connection = incoming.await.ok()?;
        let permit = permit.map_or_else(|| gate.enter(ip, inbox.now()), Ok);
        let permit = permit
            .inspect_err(|excess| {
                close(
                    &connection,
                    &CloseReason::new(CloseCode::RateLimited, excess.to_string()),
                )
            })
            .ok()?;
        let streams = connection.accept_bi().await.ok()?;
        Some((connection, streams, permit))
    };
    if let Ok(Some((connection, streams, permit))) = timeout(HANDSHAKE_TIME, opening).await {
        let identity = tls::client_identity(&connection).unwrap_or_default();
        serve_connection(id, &connection, (ip, identity), streams, permit, &inbox).await;
    }
}
