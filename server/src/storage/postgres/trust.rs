//! How far the database's certificate is checked.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::certificate::{self, public_key};
use crate::crypto::crypto_provider;

#[derive(Debug)]
pub(super) struct Trust {
    /// The trusted issuers. Without any, the connection is encrypted but the other end could be
    /// anyone.
    issuers: Option<RootCertStore>,
    /// The same issuers, if they come from `sslrootcert`. Only under these are the older forms of
    /// certificate accepted.
    own_roots: Vec<CertificateDer<'static>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    pub(super) fn anyone() -> Self {
        Self {
            issuers: None,
            own_roots: Vec::new(),
            checks_name: false,
            algorithms: crypto_provider().signature_verification_algorithms,
        }
    }

    /// Trusts the issuers that browsers trust.
    pub(super) fn public_issuers() -> Self {
        Self {
            issuers: Some(webpki_roots::TLS_SERVER_ROOTS.iter().cloned().collect()),
            checks_name: true,
            ..Self::anyone()
        }
    }

    pub(super) fn roots(roots: Vec<CertificateDer<'static>>, checks_name: bool) -> Self {
        let mut issuers = RootCertStore::empty();
        issuers.add_parsable_certificates(roots.iter().cloned());
        Self {
            issuers: Some(issuers),
            own_roots: roots,
            checks_name,
            ..Self::anyone()
        }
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
        let Some(issuers) = &self.issuers else {
            return Ok(ServerCertVerified::assertion());
        };
        let (parsed, roots) = (ParsedCertificate::try_from(own), &self.own_roots);
        let algorithms = self.algorithms.all;
        match &parsed {
            _ if roots.iter().any(|root| root == own) => certificate::verify_dates(own, now)?,
            Ok(own) => {
                verify_server_cert_signed_by_trust_anchor(own, issuers, chain, now, algorithms)?
            }
            Err(_) if certificate::is_version_1(own) => {
                certificate::verify_version_1(own, chain, roots, now, algorithms)?
            }
            Err(error) => return Err(error.clone()),
        }
        if self.checks_name {
            match parsed.and_then(|own| verify_server_name(&own, name)) {
                Err(_) if !roots.is_empty() => {
                    certificate::verify_common_name(own, chain.iter().chain(roots), name)?
                }
                verdict => verdict?,
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        transcript: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let (key, schemes) = (public_key(own)?, self.algorithms.mapping.iter());
        schemes
            .filter(|(scheme, _)| *scheme == signed.scheme)
            .flat_map(|(_, algorithms)| algorithms.iter())
            .any(|&algorithm| {
                certificate::is_signature(&key, algorithm, transcript, signed.signature())
            })
            .then(HandshakeSignatureValid::assertion)
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        transcript: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(transcript, &public_key(own)?, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
