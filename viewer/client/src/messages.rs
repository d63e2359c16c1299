//! What the client and its host say to each other. `bindings/npm/src/module.ts` is the other end. The two are always
//! built together, so these messages have no version of their own.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_viewer_core::PageMessage;

/// The kind of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// JSON: a `Command` to the client, or a `Notice` from it.
    Json = 0,
    /// A piece of the server's stream, in either direction. Over WebSocket, it is a whole message that can't be dropped.
    Stream = 1,
    /// A datagram, in either direction. Over WebSocket, it is a whole message that can be dropped.
    Datagram = 2,
    /// A message from or to the worker that runs client scripts.
    Scripts = 3,
    /// To the client, a file's id in hex and then its container. From it, the next piece of that file's content.
    File = 4,
    /// A frame to draw.
    Frame = 5,
    /// The last words of a client that has crashed.
    Panic = 6,
}

impl Channel {
    /// The channel with this number, among those that a host writes to.
    pub fn from_number(number: u32) -> Self {
        [Self::Stream, Self::Datagram, Self::Scripts, Self::File]
            .into_iter()
            .find(|&channel| channel as u32 == number)
            .unwrap_or(Self::Json)
    }
}

/// The time of a call, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// On a clock that never steps.
    pub now: f64,
    /// Since 1970.
    pub unix_time: f64,
}

/// Who joins.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Credentials {
    pub(crate) name: String,
    pub(crate) password: Option<String>,
    pub(crate) token: Option<String>,
    /// The seed of the player's Ed25519 key for this server.
    pub(crate) key: [u8; 32],
}

#[derive(Debug, Deserialize)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub(crate) enum Command {
    /// Joins, or joins again. `title` names the server until it has said its own name.
    Join {
        credentials: Credentials,
        title: String,
    },
    Leave,
    /// Only time has passed.
    Tick,
    /// Poses the scene at the present time, for the next frame.
    Pose,
    /// The answer to [`Notice::Connect`]: a transport is open. `seed` is random.
    Opened {
        is_socket: bool,
        seed: [u8; 32],
    },
    /// The transport has closed, or could not be opened. Without a `code`, the network has failed.
    Closed {
        code: Option<u16>,
        text: String,
    },
    /// The host has ended the attempt, and no other would do better.
    Unusable {
        text: String,
    },
    Download {
        done_bytes: u64,
        total_bytes: u64,
        files_left: usize,
    },
    /// The answer to [`Notice::Files`].
    Downloaded {
        failure: Option<DownloadFailure>,
    },
    /// The answer to [`Notice::Read`], whether or not the file could be had.
    WasRead {
        id: String,
    },
    /// Asks for a [`Notice::Found`].
    Find {
        resource: String,
        path: String,
    },
    Emit {
        name: String,
        payload: serde_json::Value,
    },
    /// Moves the player, for a game that doesn't use the page's steering.
    Move {
        position: DVec3,
        velocity: DVec3,
        heading: f64,
    },
    /// What the page would send to a bridge.
    Page {
        message: PageMessage,
    },
}

#[derive(Debug, Deserialize)]
pub(crate) struct DownloadFailure {
    pub(crate) id: String,
    /// The answer's HTTP status. It is 200 for wrong content, and 0 if the network failed.
    pub(crate) status: u16,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Notice {
    /// Open a transport.
    Connect,
    /// Close the transport, and end its downloads and its worker.
    HangUp,
    /// The player is in the world.
    Ready,
    /// The player is out, and stays out until the next [`Command::Join`].
    Ended {
        code: String,
        text: String,
    },
    /// Download those of these files that the cache lacks, in place of any earlier list.
    Files {
        files: Vec<WantedFile>,
    },
    /// Give the client this file's container, because a collider or cloth is made of it.
    Read {
        file: WantedFile,
    },
    Found {
        file: Option<WantedFile>,
    },
    /// The container that was just given is not the listed file. Forget the content that it has yielded.
    Damaged,
    /// From the server's `player.emit` or `Events.broadcast`.
    Event {
        name: String,
        payload: serde_json::Value,
    },
    /// The server has put the player here.
    Placed {
        position: DVec3,
        heading: f64,
    },
    /// The command can't be carried out.
    Rejected {
        text: String,
    },
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WantedFile {
    pub(crate) id: String,
    /// Relative to the page.
    pub(crate) url: String,
    /// The size of its container.
    pub(crate) size: u64,
    /// Whether client scripts may load it, so that the client must be given its container.
    pub(crate) is_needed: bool,
}

/// Takes the client's messages.
pub type Host<'a> = &'a mut dyn FnMut(Channel, &[u8]);

impl Notice {
    pub(crate) fn send(self, host: Host) {
        let json = serde_json::to_vec(&self).expect("a notice has only string keys");
        host(Channel::Json, &json);
    }
}
