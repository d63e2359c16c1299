//! Makes the ACME library's requests with ureq, which the server has for `fetch` anyway.

use std::io;
use std::path::Path;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use bytes::Bytes;
use instant_acme::{BodyWrapper, BytesResponse, Error, HttpClient};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::crypto::crypto_provider;

const REQUEST_TIME: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct AcmeClient(Agent);

impl AcmeClient {
    /// A client that trusts the certificates in the file `roots`, or else the public authorities.
    pub(super) fn new(roots: Option<&Path>) -> io::Result<Self> {
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(crypto_provider())
            .root_certs(roots.map_or(Ok(RootCerts::WebPki), read_roots)?)
            .build();
        let config = Agent::config_builder()
            .tls_config(tls)
            .https_only(true)
            .http_status_as_error(false)
            .timeout_global(Some(REQUEST_TIME));
        Ok(Self(config.build().into()))
    }

    fn send(&self, request: Request<Bytes>) -> Result<BytesResponse, ureq::Error> {
        let (head, body) = request.into_parts();
        let response = if body.is_empty() {
            self.0.run(Request::from_parts(head, ()))
        } else {
            self.0.run(Request::from_parts(head, &*body))
        };
        let (parts, mut body) = response?.into_parts();
        let body = body
            .with_config()
            .limit(MAX_BODY_BYTES as u64)
            .read_to_vec()?;
        Ok(BytesResponse {
            parts,
            body: Box::new(Bytes::from(body)),
        })
    }
}

impl HttpClient for AcmeClient {
    fn request(
        &self,
        request: Request<BodyWrapper<Bytes>>,
    ) -> Pin<Box<dyn Future<Output = Result<BytesResponse, Error>> + Send>> {
        let (client, (head, body)) = (self.clone(), request.into_parts());
        Box::pin(async move {
            let body = to_bytes(Body::new(body), MAX_BODY_BYTES).await;
            let request = Request::from_parts(head, body.map_err(other)?);
            let sent = tokio::task::spawn_blocking(move || client.send(request)).await;
            sent.map_err(other)?.map_err(other)
        })
    }
}

fn other(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Other(Box::new(error))
}

fn read_roots(path: &Path) -> io::Result<RootCerts> {
    let roots: Vec<_> = CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?
        .iter()
        .map(|root| Certificate::from_der(root).to_owned())
        .collect();
    Ok(RootCerts::new_with_certs(&roots))
}
