//! The client's own key. Servers know a player by its fingerprint.

use std::io;
use std::path::{Path, PathBuf};

use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use whipcord_resources::private_file::{KeyFileError, read_or_create_key};

use crate::ConnectError;

const HEADER: &str = "whipcord client key, format 1";

#[derive(Debug)]
pub(crate) struct Identity(KeyPair);

impl Identity {
    /// Makes a new key, and does not store it.
    pub(crate) fn fresh() -> io::Result<Self> {
        KeyPair::generate_for(&rcgen::PKCS_ED25519)
            .map(Self)
            .map_err(io::Error::other)
    }

    /// Reads the key at `path`, or makes one. A damaged key is never replaced, because saved games
    /// depend on it.
    pub(crate) fn open(path: PathBuf) -> Result<Self, ConnectError> {
        Self::read_or_create(&path).map_err(|source| ConnectError::Identity { path, source })
    }

    fn read_or_create(path: &Path) -> io::Result<Self> {
        let key = match read_or_create_key(path, HEADER, &Self::fresh()?.0.serialize_pem()) {
            Ok(pem) => KeyPair::from_pem(&pem).ok(),
            Err(KeyFileError::Unreadable(error) | KeyFileError::Unwritable(error)) => {
                return Err(error);
            }
            Err(_) => None,
        };
        match key {
            Some(key) if key.is_compatible(&rcgen::PKCS_ED25519) => Ok(Self(key)),
            _ => Err(io::Error::other(
                "it is damaged, or from a newer Whipcord. Restore it from a backup, or delete it to become a new player",
            )),
        }
    }

    pub(crate) fn fingerprint(&self) -> String {
        whipcord_protocol::fingerprint(&self.0.subject_public_key_info())
    }

    /// Returns the certificate and private key with which TLS proves the client's identity.
    pub(crate) fn credentials(
        &self,
    ) -> io::Result<(CertificateDer<'static>, PrivateKeyDer<'static>)> {
        let certificate = CertificateParams::default()
            .self_signed(&self.0)
            .map_err(io::Error::other)?;
        Ok((
            certificate.into(),
            PrivateKeyDer::Pkcs8(self.0.serialize_der().into()),
        ))
    }
}
