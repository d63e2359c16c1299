//! The options for connecting to a server, and the errors that connecting can give.

use std::io;
use std::path::PathBuf;

use whipcord_protocol::Hello;
use whipcord_resources::sealed::MAX_TOTAL_BYTES;

use crate::identity::Identity;
use whipcord_client_sync_core::{DEFAULT_MEMORY_LIMIT, Reconnect};

const MAX_PROFILE_CHARS: usize = 32;

/// Which server to join, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// The server's address, as `HOST:PORT` or `HOST`. The default port is 7777.
    pub address: String,
    /// The player's name, of 1 to 32 characters.
    pub nickname: String,
    /// A token that the server's `playerConnecting` handlers can check.
    pub join_token: Option<String>,
    /// The server's password, if it has one.
    pub password: Option<String>,
    /// The fingerprint that the server must have. It replaces the pinned one.
    pub server_key: Option<String>,
    /// The folder for the client's key, its known servers and its cache. The default is
    /// `WHIPCORD_HOME`, or else the platform's data folder.
    pub home: Option<PathBuf>,
    /// Joins with another key in `home` than the usual one, and so as another player. The name has 1
    /// to 32 letters, digits, `-` and `_`, and its case is ignored. The key is made on first use.
    pub profile: Option<String>,
    /// Whether to ping often enough for [`Client::is_server_silent`](crate::Client::is_server_silent)
    /// to tell within 2 s. The default is `false`.
    pub watch_for_silence: bool,
    /// How to reconnect after losing the connection. By default the client doesn't reconnect.
    pub reconnect: Option<Reconnect>,
    /// How many bytes of files a server may ask the client to keep. The default and maximum is 16
    /// GiB. The cache also keeps up to this many bytes of other servers' files.
    pub cache_limit: u64,
    /// Roughly how many bytes of memory the replicated world may take before the client
    /// disconnects. The default is 1 GiB.
    pub memory_limit: usize,
}

impl ConnectOptions {
    /// Creates options with this address and nickname, and defaults for everything else.
    pub fn new(address: impl Into<String>, nickname: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            nickname: nickname.into(),
            join_token: None,
            password: None,
            server_key: None,
            home: None,
            profile: None,
            watch_for_silence: false,
            reconnect: None,
            cache_limit: MAX_TOTAL_BYTES,
            memory_limit: DEFAULT_MEMORY_LIMIT,
        }
    }

    /// The fingerprint of the client's own key, which servers see as `player.identity`. The key is
    /// made on first use.
    pub fn identity(&self) -> Result<String, ConnectError> {
        Ok(Identity::open(self.key_file()?)?.fingerprint())
    }

    pub(crate) fn hello(&self) -> Hello {
        Hello {
            nickname: self.nickname.clone(),
            join_token: self.join_token.clone(),
            password: self.password.clone(),
        }
    }

    pub(crate) fn key_file(&self) -> Result<PathBuf, ConnectError> {
        let is_valid = |profile: &str| {
            (1..=MAX_PROFILE_CHARS).contains(&profile.chars().count())
                && profile
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        let name = match self.profile.as_deref() {
            None => "client.key".into(),
            // Some file systems ignore case, so every system has to.
            Some(profile) if is_valid(profile) => format!("client.{}.key", profile.to_lowercase()),
            Some(_) => {
                return Err(ConnectError::Options(format!(
                    "a profile's name needs 1 to {MAX_PROFILE_CHARS} letters, digits, - or _"
                )));
            }
        };
        Ok(self.resolved_home()?.join(name))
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

/// Why a client could not join a server.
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
