//! A message for many clients, which is encoded at most once for each protocol version.

use std::sync::OnceLock;

use bytes::Bytes;
use whipcord_protocol::{ToClient, Version};

#[derive(Debug)]
pub(super) struct SharedMessage {
    message: ToClient,
    encoded: [OnceLock<Bytes>; Version::ALL.len()],
}

impl SharedMessage {
    pub(super) fn new(message: ToClient) -> Self {
        Self {
            message,
            encoded: Default::default(),
        }
    }

    /// The frame, or no bytes if this version has no way to say it.
    pub(super) fn bytes(&self, version: Version) -> &Bytes {
        self.encoded[version.number() as usize - 1]
            .get_or_init(|| version.encode(&self.message).unwrap_or_default())
    }
}
