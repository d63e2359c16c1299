//! What a script host starts with.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use serde::{Deserialize, Serialize};
use whipcord_entities::Id;
use whipcord_motion::SkeletonSpec;
use whipcord_protocol::v1::layout;
use whipcord_resources::{Catalog, Settings};

/// Which part of the API a host's scripts get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    #[default]
    Server,
    Client,
}

/// How a script host is being used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    /// Which part of the API its scripts get.
    pub side: Side,
    /// Whether the host sends a [`Notice::Read`](crate::Notice::Read) for everything that it reads
    /// from disk.
    pub is_recorded: bool,
}

/// What a script host starts with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub settings: Settings,
    /// The players' skeleton. `None` means the built-in skeleton.
    #[serde(with = "layout")]
    pub skeleton: Option<SkeletonSpec>,
    pub catalog: Option<Catalog>,
    /// Every random number that scripts see comes from this.
    pub seed: [u8; 32],
    /// The Unix time, in seconds, at server time 0.
    pub unix_epoch: f64,
    /// The highest entity id that an earlier host assigned.
    pub last_id: Id,
}
