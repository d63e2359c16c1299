//! The server's own key, which it makes on its first start.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use rustls::sign::CertifiedKey;
use whipcord_resources::private_file::{KeyFileError, read_or_create_key};

use crate::ServeError;
use crate::crypto::self_signed;

const FILE: &str = "server.key";
const HEADER: &str = "whipcord server key, format 1";

pub(crate) struct Identity(KeyPair);

impl Identity {
    /// Reads the key in `data`, or makes one. A file that can't be read is never replaced: clients
    /// have pinned it.
    pub(crate) fn open(data: &Path) -> Result<Self, ServeError> {
        let path = data.join(FILE);
        let failed = |error: &dyn std::fmt::Display| ServeError::Key {
            path: path.clone(),
            cause: error.to_string(),
        };
        let new_key =
            KeyPair::generate_for(&rcgen::PKCS_ED25519).map_err(|error| failed(&error))?;
        match read_or_create_key(&path, HEADER, &new_key.serialize_pem()) {
            Ok(pem) => KeyPair::from_pem(&pem)
                .map(Self)
                .map_err(|_| failed(&"it is damaged")),
            Err(KeyFileError::Unwritable(error))
                if matches!(
                    error.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                ) =>
            {
                tracing::warn!(
                    "can't write {}: {error}; clients will see a new key after each start",
                    path.display()
                );
                Ok(Self(new_key))
            }
            Err(KeyFileError::Unwritable(source)) => Err(ServeError::Io {
                doing: format!("write {}", path.display()),
                source,
            }),
            Err(error) => Err(failed(&error)),
        }
    }

    pub(crate) fn fingerprint(&self) -> String {
        whipcord_protocol::fingerprint(&self.0.subject_public_key_info())
    }

    pub(crate) fn fingerprint_bytes(&self) -> blake3::Hash {
        blake3::hash(&self.0.subject_public_key_info())
    }

    /// The secret that opens sealed files. It is derived from the key, so clients' caches stay
    /// valid after a restart.
    pub(crate) fn file_secret(&self) -> [u8; 32] {
        blake3::derive_key("whipcord sealed files 1", self.0.serialized_der())
    }

    /// A secret that is the same after each restart of the server at this address, and that other
    /// servers with the same key don't share.
    pub(crate) fn instance_secret(&self, context: &str, address: SocketAddr) -> [u8; 32] {
        let instance = format!("{} {address}", whoami::hostname().unwrap_or_default());
        let key = blake3::derive_key(context, self.0.serialized_der());
        blake3::keyed_hash(&key, instance.as_bytes()).into()
    }

    /// Clients pin the key itself, so the certificate around it can be made afresh.
    pub(crate) fn certificate(&self) -> io::Result<Arc<CertifiedKey>> {
        let params = CertificateParams::new(["whipcord".to_owned()]).map_err(io::Error::other)?;
        self_signed(&params, &self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_secret_depends_on_the_key_and_the_address() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let secret = |folder: usize, port| {
            let identity = Identity::open(folders[folder].path()).unwrap();
            identity.instance_secret("test", ([127, 0, 0, 1], port).into())
        };
        assert_eq!(secret(0, 1), secret(0, 1));
        assert_ne!(secret(0, 1), secret(0, 2));
        assert_ne!(secret(0, 1), secret(1, 1));
    }
}
