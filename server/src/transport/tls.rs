//! The TLS handshake on the UDP port. With a native client, each side proves that it holds its key.
//! A browser is shown WebTransport's certificate, and proves its key later.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::SystemTime;

use quinn::crypto::rustls::{HandshakeData, QuicServerConfig};
use quinn::crypto::{self, Keys, Session, UnsupportedVersion};
use quinn::{Connection, ConnectionId};
use quinn_proto::transport_parameters::TransportParameters;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{CryptoProvider, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ClientHello, NoServerSessionStorage, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, PeerIncompatible, SignatureScheme,
};
use whipcord_protocol::{ALPN, fingerprint};

use super::Browsers;
use crate::crypto::crypto_provider;
use crate::identity::Identity;

/// The size limit on a client's certificate, which stays in memory with the connection. Whipcord's
/// own are about 300 bytes.
const MOST_CERTIFICATE_BYTES: usize = 2048;

#[derive(Debug)]
struct Credentials {
    provider: Arc<CryptoProvider>,
    own: Arc<CertifiedKey>,
    browsers: Option<Arc<Browsers>>,
}

/// The choices of one handshake.
///
/// A browser must not be asked for a certificate, because it may prompt its user or give up. rustls
/// shows the client's hello only to the resolver, which therefore leaves a note for the verifier.
#[derive(Debug)]
struct Handshake {
    credentials: Arc<Credentials>,
    is_browser: AtomicBool,
}

impl ResolvesServerCert for Handshake {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_native = hello.alpn()?.any(|name| name == ALPN);
        self.is_browser.store(!is_native, Relaxed);
        match &self.credentials.browsers {
            Some(browsers) if !is_native => browsers.certificates.at(SystemTime::now()),
            _ => Some(self.credentials.own.clone()),
        }
    }
}

/// Accepts any Ed25519 key that signs the handshake. No certificate authority is needed, because
/// the key itself is the identity.
impl ClientCertVerifier for Handshake {
    fn offer_client_auth(&self) -> bool {
        !self.is_browser.load(Relaxed)
    }

    /// A client without a key passes the handshake, so that the hub can tell it why it is refused.
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        own: &CertificateDer,
        issuers: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        let is_small = issuers.is_empty() && own.len() <= MOST_CERTIFICATE_BYTES;
        is_small
            .then(ClientCertVerified::assertion)
            .ok_or(CertificateError::BadEncoding.into())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(PeerIncompatible::Tls13RequiredForQuic.into())
    }

    fn verify_tls13_signature(
        &self,
        transcript: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        // A large RSA key would make the server work much harder than the client.
        if signature.scheme != SignatureScheme::ED25519 {
            return Err(PeerIncompatible::NoSignatureSchemesInCommon.into());
        }
        let algorithms = &self.credentials.provider.signature_verification_algorithms;
        verify_tls13_signature(transcript, own, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }
}

/// Gives each connection a [`Handshake`] of its own.
pub(super) struct Tls {
    credentials: Arc<Credentials>,
    /// Does the work that is the same for all connections.
    common: Arc<QuicServerConfig>,
}

impl Tls {
    pub(super) fn new(identity: &Identity, browsers: Option<Arc<Browsers>>) -> io::Result<Self> {
        let credentials = Arc::new(Credentials {
            provider: crypto_provider(),
            own: identity.certificate()?,
            browsers,
        });
        Ok(Self {
            common: config(&credentials)?,
            credentials,
        })
    }
}

impl crypto::ServerConfig for Tls {
    fn initial_keys(&self, version: u32, id: &ConnectionId) -> Result<Keys, UnsupportedVersion> {
        self.common.initial_keys(version, id)
    }

    fn retry_tag(&self, version: u32, id: &ConnectionId, packet: &[u8]) -> [u8; 16] {
        self.common.retry_tag(version, id, packet)
    }

    fn start_session(
        self: Arc<Self>,
        version: u32,
        parameters: &TransportParameters,
    ) -> Box<dyn Session> {
        config(&self.credentials)
            .expect("`Tls::new` has built the same configuration")
            .start_session(version, parameters)
    }
}

fn config(credentials: &Arc<Credentials>) -> io::Result<Arc<QuicServerConfig>> {
    let handshake = Arc::new(Handshake {
        credentials: credentials.clone(),
        is_browser: AtomicBool::new(false),
    });
    let mut tls = rustls::ServerConfig::builder_with_provider(credentials.provider.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(io::Error::other)?
        .with_client_cert_verifier(handshake.clone())
        .with_cert_resolver(handshake);
    // The first name that the client offers too is chosen.
    tls.alpn_protocols = vec![ALPN.into()];
    if credentials.browsers.is_some() {
        tls.alpn_protocols.push(web_transport_quinn::ALPN.into());
    }
    (tls.send_tls13_tickets, tls.session_storage) = (0, Arc::new(NoServerSessionStorage {}));
    let config = QuicServerConfig::try_from(tls).map_err(io::Error::other)?;
    Ok(Arc::new(config))
}

/// Whether the handshake has chosen HTTP/3.
pub(super) fn is_browser(connection: &Connection) -> bool {
    let chosen = connection
        .handshake_data()
        .and_then(|data| data.downcast::<HandshakeData>().ok()?.protocol);
    chosen.is_some_and(|name| name != ALPN)
}

/// The fingerprint of the key that the client signed the handshake with.
pub(super) fn client_identity(connection: &Connection) -> Option<String> {
    let chain = connection
        .peer_identity()?
        .downcast::<Vec<CertificateDer>>()
        .ok()?;
    Some(fingerprint(
        &ParsedCertificate::try_from(chain.first()?)
            .ok()?
            .subject_public_key_info(),
    ))
}
