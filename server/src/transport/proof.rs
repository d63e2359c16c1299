//! The handshake on a browser's stream, in which it proves that it holds its key.

use bytes::Bytes;
use ring::rand::{SystemRandom, generate};
use ring::signature::{ED25519, UnparsedPublicKey};
use whipcord_protocol::web::{self, Challenge, Proof, Ticket};
use whipcord_protocol::{CloseCode, CloseReason, WireError};

/// What a handshake has found out about a client.
#[derive(Debug, Default)]
pub(super) struct Introduction {
    /// The fingerprint of its key, or empty if it showed none.
    pub(super) identity: String,
    /// A browser's ticket for downloads.
    pub(super) ticket: Option<Ticket>,
    /// What was read of its stream beyond the handshake.
    pub(super) first_bytes: Bytes,
}

pub(super) struct Handshake {
    challenge: Challenge,
    received: Vec<u8>,
}

impl Handshake {
    /// Starts a handshake for the server with this fingerprint.
    pub(super) fn new(server: blake3::Hash) -> Result<Self, CloseReason> {
        let random = SystemRandom::new();
        let (Ok(nonce), Ok(ticket)) = (generate(&random), generate(&random)) else {
            return Err(CloseReason::new(CloseCode::Other, "the server failed"));
        };
        Ok(Self {
            challenge: Challenge::new(server.into(), nonce.expose(), Ticket(ticket.expose())),
            received: Vec::new(),
        })
    }

    /// The bytes that the server's stream starts with.
    pub(super) fn challenge(&self) -> Vec<u8> {
        self.challenge.encode()
    }

    /// Takes a chunk of the client's stream. Returns the client once its proof is complete.
    pub(super) fn push(&mut self, chunk: &[u8]) -> Result<Option<Introduction>, CloseReason> {
        self.received.extend_from_slice(chunk);
        let Some(proof) = Proof::decode(&self.received).map_err(refusal)? else {
            return Ok(None);
        };
        UnparsedPublicKey::new(&ED25519, proof.public_key)
            .verify(&self.challenge.message_to_sign(), &proof.signature)
            .map_err(|_| {
                CloseReason::new(
                    CloseCode::Refused,
                    "the client did not sign this connection's challenge",
                )
            })?;
        Ok(Some(Introduction {
            identity: web::identity(&proof.public_key),
            ticket: Some(self.challenge.ticket),
            first_bytes: self.received.split_off(Proof::BYTES).into(),
        }))
    }
}

/// Why a browser that has sent something unreadable is disconnected.
pub(super) fn refusal(error: WireError) -> CloseReason {
    match error {
        WireError::Version(version) => CloseReason::new(
            CloseCode::Version,
            format!(
                "the server speaks web version {} and the page version {version}: reload the page, or update the server",
                web::VERSION
            ),
        ),
        error => CloseReason::new(CloseCode::BadMessage, error.to_string()),
    }
}
