//! The certificate for HTTPS, which is replaced while the server runs.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;
use whipcord_resources::{ServerFolder, WebSettings};

use super::acme::Acme;
use super::certificate::{ACME_ALPN, Certificates, from_pem};
use crate::ServeError;
use crate::crypto::crypto_provider;

/// How often the files are read. Polling also notices a link that is pointed elsewhere, which is how
/// certbot and Kubernetes replace a certificate.
const CHECK_TIME: Duration = Duration::from_secs(1);

pub(super) struct Https {
    pub(super) acceptor: TlsAcceptor,
    certificates: Arc<Certificates>,
    source: Source,
}

enum Source {
    Files(Files),
    Acme(Acme),
}

impl Https {
    /// Returns `None` if the settings ask for plain HTTP.
    pub(super) fn open(
        folder: &ServerFolder,
        settings: &WebSettings,
    ) -> Result<Option<Self>, ServeError> {
        let failed = |source| ServeError::Io {
            doing: "set up HTTPS".into(),
            source,
        };
        let certificates = Arc::<Certificates>::default();
        let source = match (&settings.cert, &settings.key, &settings.domain) {
            (Some(cert), Some(key), _) => {
                let files = Files([cert, key].map(|path| folder.root.join(path)));
                certificates.replace(files.read().map_err(failed)?);
                Source::Files(files)
            }
            (.., Some(domain)) => {
                Source::Acme(Acme::open(folder, settings, domain, &certificates).map_err(failed)?)
            }
            _ => return Ok(None),
        };
        let mut config = rustls::ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()
            .map_err(|error| failed(io::Error::other(error)))?
            .with_no_client_auth()
            .with_cert_resolver(certificates.clone());
        config.alpn_protocols = vec![b"http/1.1".into(), ACME_ALPN.into()];
        Ok(Some(Self {
            acceptor: Arc::new(config).into(),
            certificates,
            source,
        }))
    }

    /// The first name that the certificate is for, other than a wildcard.
    pub(super) fn name(&self) -> Option<String> {
        if let Source::Acme(acme) = &self.source {
            return Some(acme.domain.clone());
        }
        let current = self.certificates.current()?;
        let certificate = webpki::EndEntityCert::try_from(current.cert.first()?).ok()?;
        let name = certificate
            .valid_dns_names()
            .find(|name| !name.starts_with('*'));
        name.map(str::to_owned)
    }

    /// Reloads or renews the certificate of the server on this port, for ever.
    pub(super) async fn keep_current(self, port: u16) {
        match self.source {
            Source::Files(files) => files.watch(&self.certificates).await,
            Source::Acme(acme) => acme.renew(&self.certificates, port).await,
        }
    }
}

/// The paths of the certificate and its key.
#[derive(Clone)]
struct Files([PathBuf; 2]);

impl Files {
    fn read(&self) -> io::Result<Arc<CertifiedKey>> {
        let [cert, key] = self.0.each_ref().map(|path| {
            std::fs::read(path).map_err(|error| {
                io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            })
        });
        from_pem(&cert?, &key?).map_err(|error| {
            let [cert, key] = self.0.each_ref().map(|path| path.display());
            io::Error::other(format!("{cert} and {key}: {error}"))
        })
    }

    async fn watch(self, certificates: &Certificates) {
        let mut reported = String::new();
        loop {
            tokio::time::sleep(CHECK_TIME).await;
            let files = self.clone();
            let read = tokio::task::spawn_blocking(move || files.read()).await;
            match read.unwrap_or_else(|panic| Err(panic.into())) {
                Ok(new) => {
                    reported.clear();
                    if certificates
                        .current()
                        .is_none_or(|old| old.cert != new.cert)
                    {
                        certificates.replace(new);
                        tracing::info!("using the new certificate in {}", self.0[0].display());
                    }
                }
                Err(error) if error.to_string() == reported => {}
                Err(error) => {
                    reported = error.to_string();
                    tracing::warn!("keeping the old certificate: {reported}");
                }
            }
        }
    }
}
