//! The QUIC endpoint, which decides whether to accept each incoming connection.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn::{AsyncUdpSocket, Connection, Endpoint, EndpointConfig, Incoming, TransportConfig};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;
use tokio::time::timeout;
use whipcord_resources::ServerFolder;
use whipcord_udp::Sockets;

use super::proof::Introduction;
use super::quic::{Opened, Quic, Reader, Writer};
use super::tls::{self, Tls};
use super::{Browsers, HANDSHAKE_TIME, IDLE_TIME, Inbox, KEEP_ALIVE_TIME, webtransport};
use crate::ServeError;
use crate::bucket::{Bucket, Rate};
use crate::gate::{Gate, Permit};
use crate::identity::Identity;

const CORES_A_SOCKET: usize = 4;
/// The rate limit on handshakes with unvalidated addresses, which may be forged. Beyond it, an
/// address must first answer a QUIC retry.
const ON_TRUST: Rate = Rate {
    a_second: 8.0,
    burst: 32.0,
};

/// The server's UDP port.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    pub(crate) endpoint: Endpoint,
    pub(crate) sockets: Arc<Sockets>,
}

/// Takes the UDP port, and returns the address that it got. With `browsers`, it also accepts
/// WebTransport.
pub(crate) fn bind(
    folder: &ServerFolder,
    identity: &Identity,
    browsers: Option<&Arc<Browsers>>,
) -> Result<(Port, SocketAddr), ServeError> {
    let address = SocketAddr::new(folder.settings.bind, folder.settings.port);
    let count = match folder.extra_settings.sockets {
        0 => std::thread::available_parallelism()
            .map_or(1, |cores| cores.get().div_ceil(CORES_A_SOCKET)),
        count => count as usize,
    };
    let bound = server_config(identity, browsers).and_then(|config| {
        let sockets = Sockets::bind(address, count)?;
        let address = sockets.local_addr()?;
        let endpoint = sockets.endpoint(endpoint_config(identity, address), Some(config))?;
        Ok((Port { endpoint, sockets }, address))
    });
    bound.map_err(|source| ServeError::Bind { address, source })
}

fn server_config(
    identity: &Identity,
    browsers: Option<&Arc<Browsers>>,
) -> io::Result<quinn::ServerConfig> {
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
        .max_idle_timeout(IDLE_TIME.try_into().ok());
    if browsers.is_some() {
        // HTTP/3 needs three streams of its own, and a browser may open more to test the server.
        transport
            .max_concurrent_uni_streams(8_u8.into())
            .keep_alive_interval(Some(KEEP_ALIVE_TIME));
    }
    let tls = Tls::new(identity, browsers.cloned())?;
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(tls));
    // A token would let a client's next connection skip the check of its address.
    config.validation_token.sent(0);
    config
        .transport_config(Arc::new(transport))
        .max_incoming(16_384)
        .incoming_buffer_size(16 << 10)
        .incoming_buffer_size_total(16 << 20);
    Ok(config)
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
pub(crate) async fn accept(
    endpoint: Endpoint,
    browsers: Option<Arc<Browsers>>,
    gate: Arc<Gate>,
    inbox: Inbox,
) {
    let mut on_trust = Bucket::default();
    let start = |incoming, permit| {
        let (browsers, gate, inbox) = (browsers.clone(), gate.clone(), inbox.clone());
        tokio::spawn(serve(incoming, permit, browsers, gate, inbox));
    };
    while let Some(incoming) = endpoint.accept().await {
        let (ip, now) = (incoming.remote_address().ip(), inbox.now());
        if incoming.remote_address_validated() || gate.exempts(ip) {
            match gate.enter(ip, now) {
                Ok(permit) => start(incoming, Some(permit)),
                Err(_) => incoming.refuse(),
            }
        } else if gate.is_stranger(ip) && on_trust.take(ON_TRUST, now) {
            start(incoming, None);
        } else {
            // An address that has not been validated may always be asked to retry.
            _ = incoming.retry();
        }
    }
}

/// Completes the handshake and serves the connection. Without a `permit`, the gate counts the
/// address only after the handshake has validated it.
async fn serve(
    incoming: Incoming,
    permit: Option<Permit>,
    browsers: Option<Arc<Browsers>>,
    gate: Arc<Gate>,
    inbox: Inbox,
) {
    let (ip, mut accepted) = (incoming.remote_address().ip().to_canonical(), None);
    let opening = async {
        let connection = accepted.insert(incoming.await.ok()?).clone();
        let permit = permit.map_or_else(|| gate.enter(ip, inbox.now()), Ok);
        let permit = permit
            .map_err(|excess| Quic::Native(connection.clone()).close(&excess.into()))
            .ok()?;
        let opened = match browsers.filter(|_| tls::is_browser(&connection)) {
            // The box keeps this large future out of every native connection's task.
            Some(browsers) => Box::pin(webtransport::open(connection, &browsers)).await,
            None => open_native(connection).await,
        };
        Some((opened?, permit))
    };
    let opened = timeout(HANDSHAKE_TIME, opening).await;
    match (opened, accepted) {
        (Ok(Some((opened, permit))), _) => opened.serve(ip, permit, &inbox).await,
        // A WebTransport session has a task of its own, which would keep the connection open.
        (_, Some(connection)) => connection.close(0_u8.into(), b""),
        (_, None) => {}
    }
}

async fn open_native(connection: Connection) -> Option<Opened> {
    let (send, receive) = connection.accept_bi().await.ok()?;
    Some(Opened {
        client: Introduction {
            identity: tls::client_identity(&connection).unwrap_or_default(),
            ..Introduction::default()
        },
        quic: Quic::Native(connection),
        writer: Writer::Native(send),
        reader: Reader::Native(receive),
    })
}
