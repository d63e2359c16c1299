//! What both ends of the TLS handshake must agree on.

/// The protocol's name in the TLS handshake. It has no version in it, so that a mismatch of
/// versions can be explained.
pub const ALPN: &[u8] = b"whipcord";

/// A public key's fingerprint, from its SubjectPublicKeyInfo. Clients pin it, and people compare
/// it.
pub fn fingerprint(public_key_info: &[u8]) -> String {
    blake3::hash(public_key_info).to_hex().to_string()
}
