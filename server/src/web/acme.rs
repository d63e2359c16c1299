//! Gets a certificate for `web.domain` by ACME, and renews it.
//!
//! The authority checks the domain by TLS-ALPN-01, in a handshake on the web port itself. So the
//! server needs no other port.

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, Key, LetsEncrypt, NewOrder, Order,
    OrderStatus, RetryPolicy,
};
use rcgen::{CertificateParams, CustomExtension, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use whipcord_entities::text::escape_controls;
use whipcord_resources::{ServerFolder, WebSettings, private_file};
use x509_cert::Certificate;
use x509_cert::der::Decode;

use super::acme_client::AcmeClient;
use super::certificate::{Certificates, from_pem};
use crate::crypto::self_signed;

const ACCOUNT_HEADER: &str = "whipcord acme account key, format 1";
const CERTIFICATE_HEADER: &str = "whipcord certificate, format 1\n";
/// The wait after a first failure. It then grows fourfold, which keeps within Let's Encrypt's limit
/// of five failures an hour.
const FIRST_RETRY: Duration = Duration::from_secs(15);
/// The longest wait. The clock is read again after it, in case the machine has been asleep.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
const POLLING: RetryPolicy = RetryPolicy::new().timeout(Duration::from_secs(120));

type Failure = Box<dyn Error + Send + Sync>;

pub(super) struct Acme {
    pub(super) domain: String,
    directory: String,
    client: AcmeClient,
    account_file: PathBuf,
    /// It holds the certificate's key and its chain, so that they are replaced together.
    certificate_file: PathBuf,
}

impl Acme {
    /// Puts the certificate from an earlier run into `certificates`, if there is one.
    pub(super) fn open(
        folder: &ServerFolder,
        settings: &WebSettings,
        domain: &str,
        certificates: &Certificates,
    ) -> io::Result<Self> {
        let directory = settings.acme_directory.as_deref();
        let directory = directory.unwrap_or(LetsEncrypt::Production.url());
        // Each authority has its own folder, so that a certificate from a trial is never used for
        // real.
        let authority = blake3::hash(directory.as_bytes()).to_hex();
        let home = folder.data_dir().join("acme").join(&authority[..16]);
        let roots = settings.acme_ca.as_ref().map(|path| folder.root.join(path));
        let acme = Self {
            domain: domain.into(),
            directory: directory.into(),
            client: AcmeClient::new(roots.as_deref())?,
            account_file: home.join("account.key"),
            certificate_file: home.join(format!("{domain}.pem")),
        };
        // A file that can't be used is simply replaced by a new order.
        if let Ok(pem) = std::fs::read(&acme.certificate_file)
            && let Ok(certificate) = from_pem(&pem, &pem)
        {
            certificates.replace(certificate);
        }
        Ok(acme)
    }

    /// Orders a certificate whenever there is none, or two thirds of its life have passed.
    pub(super) async fn renew(self, certificates: &Certificates, port: u16) {
        let (domain, mut retry) = (&self.domain, FIRST_RETRY);
        loop {
            if let Some(wait) = certificates.current().and_then(|old| until_renewal(&old)) {
                tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
                continue;
            }
            tracing::info!("asking {} for a certificate for {domain}", self.directory);
            let ordered = self.order(certificates).await;
            certificates.set_challenge(None);
            let Err(error) = ordered else {
                tracing::info!("got a certificate for {domain}");
                retry = FIRST_RETRY;
                continue;
            };
            tracing::warn!(
                "can't get a certificate for {domain}: {}. TCP port 443 of that name must lead to this server's port {port}. Trying again in {} s",
                escape_controls(&error.to_string()),
                retry.as_secs()
            );
            tokio::time::sleep(retry).await;
            retry = LONGEST_WAIT.min(retry * 4);
        }
    }

    async fn order(&self, certificates: &Certificates) -> Result<(), Failure> {
        let names = [Identifier::Dns(self.domain.clone())];
        let account = self.account().await?;
        let mut order = account.new_order(&NewOrder::new(&names)).await?;
        self.prove_domain(&mut order, certificates).await?;
        let key = order.finalize().await?;
        let chain = order.poll_certificate(&POLLING).await?;

        let certificate = from_pem(chain.as_bytes(), key.as_bytes())?;
        let is_fresh = until_renewal(&certificate).is_some();
        certificates.replace(certificate);
        let pem = format!("{CERTIFICATE_HEADER}{key}{chain}");
        if let Err(error) = private_file::replace(&self.certificate_file, pem.as_bytes()) {
            let path = self.certificate_file.display();
            tracing::warn!("can't write {path}: {error}; each start will order a new certificate");
        }
        is_fresh.then_some(()).ok_or(
            "the new one is due for renewal already, so this machine's clock is wrong".into(),
        )
    }

    /// Registers the account, or finds it again by its key.
    async fn account(&self) -> Result<Account, Failure> {
        let new_key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?.serialize_pem();
        let pem = private_file::read_or_create_key(&self.account_file, ACCOUNT_HEADER, &new_key)
            .map_err(|error| format!("{}: {error}", self.account_file.display()))?;
        let der = PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes())?;
        let key = (Key::from_pkcs8_der(der.clone_key())?, der.into());
        let builder = Account::builder_with_http(Box::new(self.client.clone()));
        Ok(builder
            .create_from_key(key, self.directory.clone())
            .await?
            .0)
    }

    async fn prove_domain(
        &self,
        order: &mut Order,
        certificates: &Certificates,
    ) -> Result<(), Failure> {
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Valid {
                continue;
            }
            let mut challenge = authorization
                .challenge(ChallengeType::TlsAlpn01)
                .ok_or("the authority does not offer the TLS-ALPN-01 check")?;
            let mut params = CertificateParams::new([self.domain.clone()])?;
            params.custom_extensions = vec![CustomExtension::new_acme_identifier(
                challenge.key_authorization().digest().as_ref(),
            )];
            certificates.set_challenge(Some(self_signed(&params, &KeyPair::generate()?)?));
            challenge.set_ready().await?;
        }
        match order.poll_ready(&POLLING).await? {
            OrderStatus::Ready => Ok(()),
            _ => Err("the authority could not check the domain".into()),
        }
    }
}

/// Returns `None` if the certificate should be renewed now.
fn until_renewal(certificate: &CertifiedKey) -> Option<Duration> {
    let content = Certificate::from_der(certificate.cert.first()?).ok()?;
    let validity = content.tbs_certificate.validity;
    let [from, until] =
        [validity.not_before, validity.not_after].map(|time| time.to_unix_duration());
    let due = from + until.checked_sub(from)? * 2 / 3;
    due.checked_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?)
}
