//! The client's own key. Servers know a player by its fingerprint.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::ConnectError;

const FILE: &str = "client.key";
const HEADER: &str = "whipcord client key, format 1";

#[derive(Debug)]
pub(crate) struct Identity(KeyPair);

impl Identity {
    /// One that is kept nowhere.
    pub(crate) fn fresh() -> io::Result<Self> {
        KeyPair::generate_for(&rcgen::PKCS_ED25519)
            .map(Self)
            .map_err(io::Error::other)
    }

    /// The one in `home`, made on first use. A damaged one is never replaced, since saved games hang on it.
    pub(crate) fn open(home: &Path) -> Result<Self, ConnectError> {
        let path = home.join(FILE);
        let made = if path.exists() {
            Ok(())
        } else {
            Self::create(home, &path)
        };
        made.and_then(|()| Self::read(&path))
            .map_err(|source| ConnectError::Identity { path, source })
    }

    fn create(home: &Path, path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(home)?;
        // A temporary file is readable only by its owner.
        let mut file = tempfile::NamedTempFile::new_in(home)?;
        write!(file, "{HEADER}\n{}", Self::fresh()?.0.serialize_pem())?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            // If another client on this home got there first, its key stands.
            Err(refused) if refused.error.kind() != ErrorKind::AlreadyExists => Err(refused.error),
            _ => Ok(()),
        }
    }

    fn read(path: &Path) -> io::Result<Self> {
        let text = whipcord_resources::read_text(path)
            .map_err(|problem| io::Error::other(problem.message))?;
        let key = text
            .strip_prefix(HEADER)
            .and_then(|pem| KeyPair::from_pem(pem.strip_prefix('\n')?).ok());
        key.filter(|key| key.is_compatible(&rcgen::PKCS_ED25519)).map(Self).ok_or_else(|| {
            io::Error::other(
                "it is damaged, or from a newer Whipcord. Restore it from a backup, or delete it to become a new player",
            )
        })
    }

    pub(crate) fn fingerprint(&self) -> String {
        whipcord_protocol::fingerprint(&self.0.subject_public_key_info())
    }

    /// What TLS needs to prove that the client holds the key.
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
