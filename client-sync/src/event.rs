//! What happens to a client, apart from the world changing.

use std::time::Duration;

use glam::DVec3;
use whipcord_protocol::{ChatLine, Lock};

use crate::Progress;

/// Something that has happened since the last [`Client::events`](crate::Client::events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The client has the world, with all that the server's `playerReady` did to it.
    Ready,
    /// The server has spawned, teleported, locked or freed the client's own player. The game should put them here.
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
    /// Resources have started, stopped or restarted. Any new files follow.
    Resources,
    /// Files are being downloaded.
    Download(Progress),
    /// Every file of the running resources is in the cache.
    FilesReady,
    /// Some file could not be had, for this reason. Play goes on.
    FilesMissing(String),
    /// The connection is lost, or an attempt at a new one has failed. The world stays as it last was. It comes only with
    /// [`ConnectOptions::reconnect`](crate::ConnectOptions::reconnect).
    Reconnecting {
        /// What went wrong.
        reason: String,
        /// The number of the next attempt, from 1.
        attempt: u32,
        /// How long until then.
        wait: Duration,
    },
    /// The server has let the client in again, as a new player with a new id. The world and the server's time start
    /// afresh, and `Resources`, `FilesReady` and `Ready` follow as they did the first time.
    Reconnected,
    /// The connection has ended, for this reason. Always the last.
    Closed(String),
}
