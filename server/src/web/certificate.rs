//! Holds the certificate that the web port shows.

use std::io;
use std::sync::{Arc, PoisonError, RwLock};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::crypto::crypto_provider;

/// The protocol that an ACME authority asks for when it checks a domain (RFC 8737).
pub(super) const ACME_ALPN: &[u8] = b"acme-tls/1";

type Shared = RwLock<Option<Arc<CertifiedKey>>>;

#[derive(Debug, Default)]
pub(super) struct Certificates {
    current: Shared,
    /// What an ACME authority is shown while it checks the domain.
    challenge: Shared,
}

impl Certificates {
    pub(super) fn current(&self) -> Option<Arc<CertifiedKey>> {
        get(&self.current)
    }

    /// New connections get this certificate, and open ones carry on.
    pub(super) fn replace(&self, certificate: Arc<CertifiedKey>) {
        set(&self.current, Some(certificate));
    }

    pub(super) fn set_challenge(&self, certificate: Option<Arc<CertifiedKey>>) {
        set(&self.challenge, certificate);
    }
}

fn get(shared: &Shared) -> Option<Arc<CertifiedKey>> {
    shared
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .clone()
}

fn set(shared: &Shared, certificate: Option<Arc<CertifiedKey>>) {
    *shared.write().unwrap_or_else(PoisonError::into_inner) = certificate;
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_authority = hello.alpn().is_some_and(|names| names.eq([ACME_ALPN]));
        get(if is_authority {
            &self.challenge
        } else {
            &self.current
        })
    }
}

/// Reads a certificate chain and its key, and checks that they belong together.
pub(super) fn from_pem(chain: &[u8], key: &[u8]) -> io::Result<Arc<CertifiedKey>> {
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| io::Error::other("there is no certificate in PEM form"))?;
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| io::Error::other("there is no unencrypted private key in PEM form"))?;
    match CertifiedKey::from_der(chain, key, &crypto_provider()) {
        Ok(certificate) => Ok(Arc::new(certificate)),
        Err(rustls::Error::InconsistentKeys(_)) => {
            Err(io::Error::other("the key is not the certificate's"))
        }
        Err(error) => Err(io::Error::other(error)),
    }
}
