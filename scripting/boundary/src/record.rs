//! The entries of a recording.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use whipcord_entities::Id;
use whipcord_motion::SkeletonSpec;
use whipcord_protocol::v1::layout;
use whipcord_resources::{Catalog, Settings};

use crate::{Change, Found, LogLine, Lookup, Setup, Tick};

/// One entry of a recording. A tick is followed by the files that it read, the lines that it
/// logged, and then its changes, unless it never finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is what its type says")]
#[non_exhaustive]
pub enum Record {
    /// A script process has started. It is either the first one or a replacement.
    Start(Box<Start>),
    Tick(Tick),
    Read(Lookup, Found),
    Log(LogLine),
    Changes(Vec<Change>),
    /// Until the next start, the changes have passed through version 1. So they have only what it
    /// can say, in its form.
    LimitedToVersion1,
}

/// The part of a [`Setup`] that scripts can observe. It leaves out the password and the storage's
/// address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    max_props: u32,
    time_limit: Duration,
    memory_limit_mib: u32,
    replay_arrivals: bool,
    #[serde(with = "layout")]
    skeleton: Option<SkeletonSpec>,
    catalog: Option<Catalog>,
    seed: [u8; 32],
    unix_epoch: f64,
    last_id: Id,
}

impl Start {
    /// Copies the part of `setup` that is recorded.
    pub fn of(setup: &Setup) -> Self {
        let Setup {
            settings,
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
        } = setup.clone();
        Self {
            max_props: settings.max_props,
            time_limit: settings.script_time_limit,
            memory_limit_mib: settings.script_memory_limit_mib,
            replay_arrivals: settings.replay_arrivals,
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
        }
    }

    /// Builds a setup under which the scripts run as they did when they were recorded.
    pub fn setup(self) -> Setup {
        let mut settings = Settings::default();
        (settings.max_props, settings.replay_arrivals) = (self.max_props, self.replay_arrivals);
        settings.script_time_limit = self.time_limit.min(Duration::from_secs(600));
        settings.script_memory_limit_mib = self.memory_limit_mib;
        let Self {
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
            ..
        } = self;
        Setup {
            settings,
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
        }
    }
}
