//! The handshake, in which each side proves that it holds its key.

use std::io;
use std::sync::Arc;

use quinn::Connection;
use quinn::crypto::rustls::QuicServerConfig;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, PeerIncompatible, SignatureScheme,
};
use whipcord_protocol::{ALPN, fingerprint};

use crate::identity::Identity;

/// The size limit on a client's certificate, which stays in memory with the connection. Whipcord's
/// own are about 300 bytes.
const MOST_CERTIFICATE_BYTES: usize = 2048;

#[allow(
    deprecated,
    reason = "ring lacks only post-quantum key exchange, and builds with nothing but a C compiler"
)]
pub(crate) fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Accepts any Ed25519 key that signs the handshake. No certificate authority is needed, because
/// the key itself is the identity.
#[derive(Debug)]
struct AnyKey(WebPkiSupportedAlgorithms);

impl ClientCertVerifier for AnyKey {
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
        verify_tls13_signature(transcript, own, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }
}

pub(super) fn config(identity: &Identity) -> io::Result<QuicServerConfig> {
    let ((certificate, key), provider) = (identity.certificate()?, crypto_provider());
    let clients = Arc::new(AnyKey(provider.signature_verification_algorithms));
    let mut tls = rustls::ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&rustls::version::TLS13])
        .and_then(|builder| {
            builder
                .with_client_cert_verifier(clients)
                .with_single_cert(vec![certificate], key.into())
        })
        .map_err(io::Error::other)?;
    tls.alpn_protocols = vec![ALPN.into()];
    tls.send_tls13_tickets = 0;
    QuicServerConfig::try_from(tls).map_err(io::Error::other)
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
