//! Why a server can't start or go on.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Why a server can't start or go on.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ServeError {
    #[error("can't listen on {address}: {source}{}", if source.kind() == io::ErrorKind::AddrInUse { "; stop the other server, or choose another --port" } else { "" })]
    Bind {
        address: SocketAddr,
        source: io::Error,
    },
    #[error("can't use the server's key {}: {cause}. Restore it from a backup, or delete it to make a new one, which every client must then accept", path.display())]
    Key { path: PathBuf, cause: String },
    #[error("can't read {}: {cause}. Mend it, or delete it to lift every ban", path.display())]
    Bans { path: PathBuf, cause: String },
    #[error("{}: {cause}", path.display())]
    Skeleton { path: PathBuf, cause: String },
    #[error("can't use the gait setting: {0}")]
    Gait(String),
    #[error("{0}")]
    Storage(String),
    #[error("can't answer HTTP on {address}: {source}; change the http setting")]
    Http {
        address: SocketAddr,
        source: io::Error,
    },
    #[error("AGONES_SDK_HTTP_PORT must be a port number; outside Agones, leave it unset")]
    AgonesPort,
    #[error("the script process keeps failing: it {0}")]
    ScriptProcess(String),
    #[error("can't {doing}: {source}")]
    Io { doing: String, source: io::Error },
}
