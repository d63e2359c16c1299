//! What the `ssl` parameters ask of the connection's encryption.

use std::path::Path;
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::public_key;
use super::parameters::Parameters;
use super::trust::Trust;
use crate::crypto::crypto_provider;

#[derive(Debug)]
pub(super) struct Tls {
    pub(super) mode: SslMode,
    pub(super) negotiation: SslNegotiation,
    config: ClientConfig,
}

impl Tls {
    pub(super) fn new(parameters: &Parameters) -> Result<Self, String> {
        let (mode, trust) = mode_and_trust(parameters)?;
        let mut versions = vec![&TLS13, &TLS12];
        if parameters.get("ssl_min_protocol_version") == Some("TLSv1.3") {
            versions.pop();
        }
        if parameters.get("ssl_max_protocol_version") == Some("TLSv1.2") {
            versions.remove(0);
        }
        let builder = ClientConfig::builder_with_provider(crypto_provider())
            .with_protocol_versions(&versions)
            .map_err(|_| "ssl_min_protocol_version is above ssl_max_protocol_version")?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(trust));
        let may_show = mode != SslMode::Disable && parameters.get("sslcertmode") != Some("disable");
        let mut config = match parameters.file("sslcert").filter(|_| may_show) {
            Some(file) => {
                let own = SingleCertAndKey::from(own_certificate(parameters, &file)?);
                builder.with_client_cert_resolver(Arc::new(own))
            }
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = parameters.get("sslsni") != Some("0");
        let negotiation = match parameters.get("sslnegotiation") {
            Some("direct") if mode != SslMode::Require => {
                let name = parameters.origin("sslnegotiation");
                return Err(format!("{name}=direct needs sslmode=require or stronger"));
            }
            Some("direct") => {
                config.alpn_protocols = vec![b"postgresql".into()];
                SslNegotiation::Direct
            }
            _ => SslNegotiation::Postgres,
        };
        Ok(Self {
            mode,
            negotiation,
            config,
        })
    }

    pub(super) fn connector(&self) -> MakeRustlsConnect {
        MakeRustlsConnect::new(self.config.clone())
    }
}

fn mode_and_trust(parameters: &Parameters) -> Result<(SslMode, Trust), String> {
    let is_public = parameters.get("sslrootcert") == Some("system");
    let default_mode = if is_public { "verify-full" } else { "prefer" };
    let mode = parameters.get("sslmode").unwrap_or(default_mode);
    let trust = match (mode, parameters.file("sslrootcert").filter(|_| !is_public)) {
        ("disable", _) => return Ok((SslMode::Disable, Trust::anyone())),
        ("allow" | "prefer", _) => return Ok((SslMode::Prefer, Trust::anyone())),
        ("require", None) if !is_public => Trust::anyone(),
        ("verify-full", None) => Trust::public_issuers(),
        (_, None) => {
            let advice = "give sslrootcert a file, or use sslmode=verify-full";
            return Err(format!("anyone can get a public certificate: {advice}"));
        }
        (_, Some(file)) => {
            if let Some(list) = parameters.file("sslcrl") {
                let list = list.display();
                return Err(format!(
                    "Whipcord doesn't support sslcrl, so it can't check the revocations in {list}"
                ));
            }
            let roots = certificates(&file, parameters.origin("sslrootcert"))?;
            Trust::roots(roots, mode == "verify-full")
        }
    };
    Ok((SslMode::Require, trust))
}

fn read(file: &Path, parameter: &str) -> Result<String, String> {
    whipcord_resources::read_text(file).map_err(|problem| format!("{parameter}: {problem}"))
}

/// The certificates in a PEM file, of which there is at least one.
fn certificates(file: &Path, parameter: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(read(file, parameter)?.as_bytes())
        .flatten()
        .collect();
    if found.is_empty() {
        let file = file.display();
        return Err(format!(
            "{parameter}: {file} holds no certificate in PEM form"
        ));
    }
    Ok(found)
}

fn own_certificate(parameters: &Parameters, file: &Path) -> Result<CertifiedKey, String> {
    let (name, key_name) = (parameters.origin("sslcert"), parameters.origin("sslkey"));
    let chain = certificates(file, name)?;
    let key_file = parameters
        .file("sslkey")
        .ok_or_else(|| format!("{name} needs its private key in sslkey"))?;
    let wrong = |cause: &str| format!("{key_name}: {} {cause}", key_file.display());
    let key = PrivateKeyDer::from_pem_slice(read(&key_file, key_name)?.as_bytes())
        .map_err(|_| wrong("holds no unencrypted private key in PEM form"))?;
    let key = crypto_provider()
        .key_provider
        .load_private_key(key)
        .map_err(|error| wrong(&format!("can't be used: {error}")))?;
    // rustls's own check of the pair refuses a version 1 certificate.
    if key.public_key() != public_key(&chain[0]).ok() {
        return Err(wrong(&format!(
            "is not the key of the certificate in {name}"
        )));
    }
    Ok(CertifiedKey::new(chain, key))
}
