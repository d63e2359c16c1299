//! Reaching a server over QUIC.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{
    Connection, ConnectionError, Endpoint, EndpointConfig, TransportConfig, TransportErrorCode,
};
use quinn_proto::RandomConnectionIdGenerator;
use tokio::task::JoinSet;
use whipcord_protocol::ALPN;
use whipcord_udp::Sockets;

use crate::identity::Identity;
use crate::pins::Pin;
use crate::verifier::KeyVerifier;
use crate::{ConnectError, ConnectOptions};

/// The TLS name of every server. Clients check a server's key, not its name.
const SERVER_NAME: &str = "whipcord";
const DEFAULT_PORT: u16 = 7777;
/// The connection timeout. It is short enough that a command reports an unreachable server within 5
/// s.
const REACH_TIME: Duration = Duration::from_millis(4500);

#[allow(
    deprecated,
    reason = "ring lacks only post-quantum key exchange, and builds with nothing but a C compiler"
)]
fn crypto_provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn with_port(address: &str) -> String {
    match address.trim() {
        address if address.parse::<Ipv6Addr>().is_ok() => format!("[{address}]:{DEFAULT_PORT}"),
        address if address.ends_with(']') || !address.contains(':') => {
            format!("{address}:{DEFAULT_PORT}")
        }
        address => address.to_owned(),
    }
}

fn config(verifier: Arc<KeyVerifier>, identity: &Identity) -> std::io::Result<quinn::ClientConfig> {
    let (certificate, key) = identity.credentials()?;
    let builder = rustls::ClientConfig::builder_with_provider(crypto_provider())
        .with_protocol_versions(&[&rustls::version::TLS13]);
    let mut tls = builder
        .map_err(std::io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_client_auth_cert(vec![certificate], key)
        .map_err(std::io::Error::other)?;
    tls.resumption = rustls::client::Resumption::disabled();
    tls.alpn_protocols = vec![ALPN.into()];
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(0_u8.into())
        .max_concurrent_uni_streams(0_u8.into())
        .stream_receive_window((1_u32 << 20).into())
        .receive_window((8_u32 << 20).into())
        .datagram_receive_buffer_size(Some(256 << 10))
        .datagram_send_buffer_size(4 << 10)
        .initial_rtt(Duration::from_millis(150))
        .keep_alive_interval(Some(Duration::from_secs(5)))
        .max_idle_timeout(Some(quinn::VarInt::from_u32(15_000).into()));
    let mut config = quinn::ClientConfig::new(Arc::new(
        QuicClientConfig::try_from(tls).map_err(std::io::Error::other)?,
    ));
    config.transport_config(Arc::new(transport));
    Ok(config)
}

/// Connects to the server, and pins its key on first use. The returned verifier accepts only that
/// key.
pub(crate) async fn connect(
    options: &ConnectOptions,
    home: &std::path::Path,
    identity: &Identity,
) -> Result<(Port, Connection, Arc<KeyVerifier>), ConnectError> {
    let server = with_port(&options.address);
    let pin = Pin::new(home, &server);
    let pinned = if options.server_key.is_some() {
        None
    } else {
        pin.read()?
    };
    let expected = options
        .server_key
        .as_ref()
        .map(|key| key.trim().to_lowercase())
        .or(pinned.clone());
    let algorithms = crypto_provider().signature_verification_algorithms;
    let verifier = Arc::new(KeyVerifier {
        expected: expected.clone(),
        found: OnceLock::new(),
        algorithms,
    });
    let config = config(verifier.clone(), identity)?;
    let reached = tokio::time::timeout(REACH_TIME, reach(&server, config)).await;
    match (reached, expected, verifier.found.get().cloned()) {
        (Ok(Ok((endpoint, connection))), _, Some(found)) => pinned
            .map_or_else(|| pin.write(&found), |_| Ok(()))
            .map(|()| (endpoint, connection, verifier)),
        (_, Some(expected), Some(found)) if expected != found => Err(pin.changed(expected, found)),
        (Ok(Err(error)), ..) => Err(error),
        _ => Err(ConnectError::Unreachable {
            server,
            cause: "no answer. Is the server running, and is its UDP port open?".into(),
        }),
    }
}

/// Tries every address of the name at once, since a server usually listens on only one family.
async fn reach(
    server: &str,
    config: quinn::ClientConfig,
) -> Result<(Port, Connection), ConnectError> {
    let addresses =
        tokio::net::lookup_host(server)
            .await
            .map_err(|source| ConnectError::Address {
                server: server.into(),
                source,
            })?;
    let mut attempts = JoinSet::new();
    for address in addresses.take(8) {
        let (config, server) = (config.clone(), server.to_owned());
        attempts.spawn(async move {
            let endpoint =
                Port::open(address, false).map_err(|error| unreachable(&server, &error))?;
            let connecting = endpoint
                .endpoint
                .connect_with(config, address, SERVER_NAME)
                .map_err(|error| unreachable(&server, &error))?;
            connecting
                .await
                .map(|connection| (endpoint, connection))
                .map_err(|error| failure(&server, &error))
        });
    }
    let mut failure = unreachable(server, &"the name has no address");
    while let Some(Ok(attempt)) = attempts.join_next().await {
        match attempt {
            Ok(_) | Err(ConnectError::Busy { .. }) => return attempt,
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn unreachable(server: &str, cause: &dyn std::fmt::Display) -> ConnectError {
    let cause = whipcord_entities::text::escape_controls(&cause.to_string()).into();
    ConnectError::Unreachable {
        server: server.into(),
        cause,
    }
}

/// Converts a handshake's error to a [`ConnectError`].
pub(crate) fn failure(server: &str, error: &ConnectionError) -> ConnectError {
    match error {
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
        {
            ConnectError::Busy {
                server: server.into(),
            }
        }
        error => unreachable(server, error),
    }
}

/// A client's UDP port.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    pub(crate) endpoint: Endpoint,
    pub(crate) sockets: Arc<Sockets>,
}

impl Port {
    fn open(server: SocketAddr, is_shared: bool) -> std::io::Result<Self> {
        let any: IpAddr = if server.is_ipv4() {
            Ipv4Addr::UNSPECIFIED.into()
        } else {
            Ipv6Addr::UNSPECIFIED.into()
        };
        let (sockets, mut config) = (
            Sockets::bind((any, 0).into(), 1)?,
            EndpointConfig::default(),
        );
        // A port with one connection needs no connection id, which saves 8 bytes of each packet to it.
        if !is_shared {
            config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(0)));
        }
        Ok(Self {
            endpoint: sockets.endpoint(config, None)?,
            sockets,
        })
    }
}

/// A server that has answered with the right key, for many clients to connect to.
pub(crate) struct Route {
    address: SocketAddr,
    verifier: Arc<KeyVerifier>,
}

impl Route {
    pub(crate) async fn find(
        options: &ConnectOptions,
        home: &std::path::Path,
    ) -> Result<Self, ConnectError> {
        let (_, connection, verifier) = connect(options, home, &Identity::fresh()?).await?;
        Ok(Self {
            address: connection.remote_address(),
            verifier,
        })
    }

    pub(crate) fn endpoint(&self) -> std::io::Result<Port> {
        Port::open(self.address, true)
    }

    /// Starts a connection with a new identity.
    pub(crate) fn connect(&self, endpoint: &Endpoint) -> std::io::Result<quinn::Connecting> {
        endpoint
            .connect_with(
                config(self.verifier.clone(), &Identity::fresh()?)?,
                self.address,
                SERVER_NAME,
            )
            .map_err(std::io::Error::other)
    }
}
