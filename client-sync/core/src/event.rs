//! What happens to a client, apart from the world changing.

use std::time::Duration;

use glam::DVec3;
use whipcord_entities::Lock;
use whipcord_protocol::ChatLine;

/// Something that has happened since the last
/// [`Session::take_events`](crate::Session::take_events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A line from the server's scripts, for a player who is waiting to be admitted. While
    /// `Client::connect_with_status` waits, its callback gets these instead.
    JoinStatus(String),
    /// The client has the world, with all that the server's `playerReady` did to it.
    Ready,
    /// The server has spawned, teleported, locked or freed the client's own player. The game should
    /// put them here.
    Placed {
        /// On the floor between the feet.
        position: DVec3,
        /// Degrees about +z; 0 faces +y.
        heading: f64,
        /// What the server holds still.
        lock: Lock,
    },
    /// A line of chat.
    Chat(ChatLine),
    /// From a script's `player.emit` or `Events.broadcast`.
    Script {
        /// The event's name.
        name: String,
        /// Its payload.
        payload: serde_json::Value,
    },
    /// A script has played a sound, shown a banner or the like.
    Cue(whipcord_entities::presentation::Cue),
    /// Resources have started, stopped or restarted. Any new files follow.
    Resources,
    /// Files are being downloaded.
    Download(Progress),
    /// Every file of the running resources is in the cache.
    FilesReady,
    /// Some file could not be had, for this reason. Play goes on.
    FilesMissing(String),
    /// The connection is lost, or an attempt at a new one has failed. The world stays as it last
    /// was. It comes only with `ConnectOptions::reconnect`.
    Reconnecting {
        /// What went wrong.
        reason: String,
        /// The number of the next attempt, from 1.
        attempt: u32,
        /// How long until then.
        wait: Duration,
    },
    /// The server has let the client in again, as a new player with a new id. The world and the
    /// server's time start afresh, and `Resources`, `FilesReady` and `Ready` follow as they did the
    /// first time.
    Reconnected,
    /// The connection has ended, for this reason. It is always the last event. `close_reason` on
    /// the session or the client has the reason's code.
    Closed(String),
}

/// How far the download of the files that the cache lacked has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// How much of `total_bytes` has arrived.
    pub done_bytes: u64,
    /// The size of all that has to be downloaded. It shrinks if the server turns out not to have a
    /// file any more.
    pub total_bytes: u64,
    /// The files not yet verified and stored. The download is over when this is 0.
    pub files_left: usize,
}
