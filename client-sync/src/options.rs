//! Whom a client joins and how, and why it may not get in.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use whipcord_protocol::Hello;
use whipcord_resources::sealed::MAX_TOTAL_BYTES;

use crate::identity::Identity;
use whipcord_client_sync_core::DEFAULT_MEMORY_LIMIT;

/// Whom to join, and as who.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// `HOST:PORT`, or a host for port 7777.
    pub address: String,
    /// 1 to 32 characters.
    pub nickname: String,
    /// For the server's `playerConnecting` to judge.
    pub join_token: Option<String>,
    /// For a server that has one.
    pub password: Option<String>,
    /// The fingerprint that the server must have. It replaces the pinned one.
    pub server_key: Option<String>,
    /// Where its key, known servers and the cache are kept. Without it: `WHIPCORD_HOME`, or the platform's data folder.
    pub home: Option<PathBuf>,
    /// Whether to come back after losing the connection. Off by default.
    pub reconnect: Option<Reconnect>,
    /// How many bytes of files a server may ask the client to keep: 16 GiB, or less. The cache keeps as much again of
    /// other servers' files.
    pub cache_limit: u64,
    /// Roughly how many bytes of memory the world in view may take: 1 GiB. Past it, the client leaves.
    pub memory_limit: usize,
}

/// How a client comes back when its connection is lost or the server restarts. It never does after a kick or a ban.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reconnect {
    /// Before the first attempt. Each wait is twice the last, less a random share of up to half, so that a crowd
    /// doesn't return at one moment.
    pub first_wait: Duration,
    /// Where the doubling ends.
    pub longest_wait: Duration,
    /// From losing the connection.
    pub give_up_after: Duration,
}

impl Default for Reconnect {
    /// From half a second to 15 s, for 5 minutes.
    fn default() -> Self {
        let [first_wait, longest_wait, give_up_after] =
            [500, 15_000, 300_000].map(Duration::from_millis);
        Self {
            first_wait,
            longest_wait,
            give_up_after,
        }
    }
}

impl Reconnect {
    /// `attempt` counts from 1, and `random` is from 0 to 1.
    pub(crate) fn wait_before(&self, attempt: u32, random: f64) -> Duration {
        let wait = self
            .first_wait
            .saturating_mul(2_u32.saturating_pow(attempt - 1))
            .min(self.longest_wait);
        wait - (wait / 2).mul_f64(random)
    }
}

impl ConnectOptions {
    /// With everything else at its default.
    pub fn new(address: impl Into<String>, nickname: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            nickname: nickname.into(),
            join_token: None,
            password: None,
            server_key: None,
            home: None,
            reconnect: None,
            cache_limit: MAX_TOTAL_BYTES,
            memory_limit: DEFAULT_MEMORY_LIMIT,
        }
    }

    /// The fingerprint of the client's own key, which servers see as `player.identity`. The key is made on first use.
    pub fn identity(&self) -> Result<String, ConnectError> {
        Ok(Identity::open(&self.resolved_home()?)?.fingerprint())
    }

    pub(crate) fn hello(&self) -> Hello {
        Hello {
            nickname: self.nickname.clone(),
            join_token: self.join_token.clone(),
            password: self.password.clone(),
        }
    }

    pub(crate) fn resolved_home(&self) -> Result<PathBuf, ConnectError> {
        let named = || {
            std::env::var_os("WHIPCORD_HOME")
                .filter(|home| !home.is_empty())
                .map(PathBuf::from)
        };
        let platform = || {
            directories::ProjectDirs::from("", "", "whipcord")
                .map(|folders| folders.data_local_dir().to_owned())
        };
        self.home
            .clone()
            .or_else(named)
            .or_else(platform)
            .ok_or(ConnectError::NoHome)
    }
}

/// Why a client didn't get in.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ConnectError {
    #[error("{0}")]
    Options(String),
    #[error("{server} is not an address to join (it should be HOST or HOST:PORT): {source}")]
    Address { server: String, source: io::Error },
    #[error("can't reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error(
        "the key of {server} has changed, so someone may be posing as it.\n  expected {expected}\n  found    {found}\n\
         If its owner confirms the new key, or you now serve another folder at this address, delete {} and join again.",
        path.display()
    )]
    KeyChanged {
        server: String,
        expected: String,
        found: String,
        path: PathBuf,
    },
    #[error(
        "{server} takes no more connections for now: it is overloaded, or has had too many from this address"
    )]
    Busy { server: String },
    #[error("can't use the client's key {}: {source}", path.display())]
    Identity { path: PathBuf, source: io::Error },
    #[error("the server refused: {0}")]
    Refused(String),
    #[error("can't use {}: {source}", path.display())]
    Pin { path: PathBuf, source: io::Error },
    #[error("there is no folder for the client's files: set WHIPCORD_HOME")]
    NoHome,
    #[error(transparent)]
    Io(#[from] io::Error),
}
