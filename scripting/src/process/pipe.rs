//! What goes through the child's standard input and output: a mode and a set-up, and then ticks one way, and
//! [`Output`]s the other.

use std::io::{self, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Batch, Notice};

#[derive(Serialize, Deserialize)]
pub(super) enum Output {
    /// The child has mapped the heartbeat, so its file can go.
    Started,
    Notice(Notice),
    Batch(Batch),
}

/// Reads one frame.
pub(super) fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    pipe.take(u32::from_le_bytes(length).into())
        .read_to_end(&mut bytes)?;
    whipcord_protocol::decode(&bytes).map_err(io::Error::other)
}
