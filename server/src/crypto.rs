//! What every use of TLS in the server shares.

use std::io;
use std::sync::Arc;

use rcgen::{CertificateParams, KeyPair};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::CertifiedKey;

#[allow(
    deprecated,
    reason = "ring lacks only post-quantum key exchange, and builds with nothing but a C compiler"
)]
pub(crate) fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A certificate that `key` signs for itself, ready to be shown in a handshake.
pub(crate) fn self_signed(
    params: &CertificateParams,
    key: &KeyPair,
) -> io::Result<Arc<CertifiedKey>> {
    let certificate = params.self_signed(key).map_err(io::Error::other)?;
    let signer = crypto_provider()
        .key_provider
        .load_private_key(PrivateKeyDer::Pkcs8(key.serialize_der().into()))
        .map_err(io::Error::other)?;
    Ok(Arc::new(CertifiedKey::new(
        vec![certificate.into()],
        signer,
    )))
}
