//! Reaching a server over QUIC, and checking that it holds the key it should.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{Connection, Endpoint, TransportConfig};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};
use tokio::task::JoinSet;
use whipcord_protocol::{ALPN, fingerprint};

use crate::pins::Pin;
use crate::{ConnectError, ConnectOptions};

/// The key is what is checked, so every server has this name.
const SERVER_NAME: &str = "whipcord";
const DEFAULT_PORT: u16 = 7777;
/// Short enough that a command reports an unreachable server within 5 s of its start.
const REACH_TIME: Duration = Duration::from_millis(4500);

/// Accepts the pinned key, or on first use any. Either way the server must prove that it holds it.
#[derive(Debug)]
struct KeyVerifier {
    expected: Option<String>,
    found: OnceLock<String>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verified<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for KeyVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let key = fingerprint(&ParsedCertificate::try_from(certificate)?.subject_public_key_info());
        // Of several addresses, the first to show a key decides what the others must show.
        let first = self.found.get_or_init(|| key.clone());
        match self.expected.as_ref().unwrap_or(first) == &key {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(CertificateError::ApplicationVerificationFailure.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds with nothing but a C compiler")]
fn crypto_provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn with_port(address: &str) -> String {
    match address.trim() {
        address if address.parse::<Ipv6Addr>().is_ok() => format!("[{address}]:{DEFAULT_PORT}"),
        address if address.ends_with(']') || !address.contains(':') => format!("{address}:{DEFAULT_PORT}"),
        address => address.to_owned(),
    }
}

fn config(verifier: Arc<KeyVerifier>) -> std::io::Result<quinn::ClientConfig> {
    let builder = rustls::ClientConfig::builder_with_provider(crypto_provider())
        .with_protocol_versions(&[&rustls::version::TLS13]);
    let mut tls = builder
        .map_err(std::io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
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
    let mut config =
        quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(std::io::Error::other)?));
    config.transport_config(Arc::new(transport));
    Ok(config)
}

/// Connects, and pins the server's key if this is the first time. The settings that it gives accept only that key.
pub(crate) async fn connect(
    options: &ConnectOptions,
    home: &std::path::Path,
) -> Result<(Endpoint, Connection, quinn::ClientConfig), ConnectError> {
    let server = with_port(&options.address);
    let pin = Pin::new(home, &server);
    let pinned = if options.server_key.is_some() { None } else { pin.read()? };
    let expected = options.server_key.as_ref().map(|key| key.trim().to_lowercase()).or(pinned.clone());
    let algorithms = crypto_provider().signature_verification_algorithms;
    let verifier = Arc::new(KeyVerifier { expected: expected.clone(), found: OnceLock::new(), algorithms });
    let config = config(verifier.clone())?;
    let reached = tokio::time::timeout(REACH_TIME, reach(&server, config.clone())).await;
    match (reached, expected, verifier.found.get().cloned()) {
        (Ok(Ok((endpoint, connection))), _, Some(found)) => {
            pinned.map_or_else(|| pin.write(&found), |_| Ok(())).map(|()| (endpoint, connection, config))
        }
        (_, Some(expected), Some(found)) if expected != found => Err(pin.changed(expected, found)),
        (Ok(Err(error)), ..) => Err(error),
        _ => Err(ConnectError::Unreachable {
            server,
            cause: "no answer. Is the server running, and is its UDP port open?".into(),
        }),
    }
}

/// Tries every address of the name at once, since a server usually listens on only one family.
async fn reach(server: &str, config: quinn::ClientConfig) -> Result<(Endpoint, Connection), ConnectError> {
    let addresses = tokio::net::lookup_host(server)
        .await
        .map_err(|source| ConnectError::Address { server: server.into(), source })?;
    let mut attempts = JoinSet::new();
    for address in addresses.take(8) {
        let config = config.clone();
        attempts.spawn(async move {
            let endpoint = endpoint_for(address).map_err(|error| error.to_string())?;
            let connecting = endpoint.connect_with(config, address, SERVER_NAME).map_err(|error| error.to_string())?;
            connecting.await.map(|connection| (endpoint, connection)).map_err(|error| error.to_string())
        });
    }
    let mut cause = "the name has no address".to_owned();
    while let Some(Ok(attempt)) = attempts.join_next().await {
        match attempt {
            Ok(connected) => return Ok(connected),
            Err(error) => cause = whipcord_protocol::escape_controls(&error).into(),
        }
    }
    Err(ConnectError::Unreachable { server: server.into(), cause })
}

fn endpoint_for(server: SocketAddr) -> std::io::Result<Endpoint> {
    Endpoint::client(if server.is_ipv4() {
        (Ipv4Addr::UNSPECIFIED, 0).into()
    } else {
        (Ipv6Addr::UNSPECIFIED, 0).into()
    })
}

/// A server that has answered with the right key, for many clients to connect to.
pub(crate) struct Route {
    address: SocketAddr,
    config: quinn::ClientConfig,
}

impl Route {
    pub(crate) async fn find(options: &ConnectOptions, home: &std::path::Path) -> Result<Self, ConnectError> {
        let (_, connection, config) = connect(options, home).await?;
        Ok(Self { address: connection.remote_address(), config })
    }

    pub(crate) fn endpoint(&self) -> std::io::Result<Endpoint> {
        endpoint_for(self.address)
    }

    pub(crate) fn connect(&self, endpoint: &Endpoint) -> std::io::Result<quinn::Connecting> {
        endpoint.connect_with(self.config.clone(), self.address, SERVER_NAME).map_err(std::io::Error::other)
    }
}
