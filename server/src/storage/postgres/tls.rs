//! How far the database's certificate is checked.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::transport::crypto_provider;

#[derive(Clone, Debug)]
pub(super) struct Trust {
    /// The trusted root certificates. Without any, the connection is encrypted but the other end
    /// could be anyone.
    issuers: Option<Arc<RootCertStore>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    pub(super) fn anyone() -> Self {
        Self {
            issuers: None,
            checks_name: false,
            algorithms: crypto_provider().signature_verification_algorithms,
        }
    }

    /// Trusts the root certificates in a PEM file, or else the public ones that browsers trust.
    pub(super) fn issuers(file: Option<&str>, checks_name: bool) -> Result<Self, String> {
        let mut issuers = RootCertStore::empty();
        if let Some(file) = file {
            let text = whipcord_resources::read_text(file.as_ref())
                .map_err(|problem| problem.to_string())?;
            if issuers
                .add_parsable_certificates(
                    CertificateDer::pem_slice_iter(text.as_bytes()).flatten(),
                )
                .0
                == 0
            {
                return Err(format!("{file} holds no certificate in PEM form"));
            }
        } else {
            issuers.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        Ok(Self {
            issuers: Some(Arc::new(issuers)),
            checks_name,
            ..Self::anyone()
        })
    }

    pub(super) fn connector(&self) -> MakeRustlsConnect {
        let builder = rustls::ClientConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions();
        let builder = builder
            .expect("ring supports the default versions")
            .dangerous();
        MakeRustlsConnect::new(
            builder
                .with_custom_certificate_verifier(Arc::new(self.clone()))
                .with_no_client_auth(),
        )
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(issuers) = &self.issuers {
            let own = ParsedCertificate::try_from(own)?;
            verify_server_cert_signed_by_trust_anchor(
                &own,
                issuers,
                chain,
                now,
                self.algorithms.all,
            )?;
            self.checks_name
                .then(|| verify_server_name(&own, name))
                .transpose()?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        transcript: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(transcript, own, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        transcript: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(transcript, own, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
