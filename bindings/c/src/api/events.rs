//! What happens to a client, apart from the world changing.

use crate::{Utf8, Vec3};

/// What has happened, and which of the event's fields tell of it. Ignore a kind that you don't know.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventKind {
    /// The server's scripts have a `text` for a player who waits, such as their place in a queue.
    #[default]
    JoinStatus = 0,
    /// The server has let the player in. After a reconnection they have a new id, and the world starts afresh.
    Connected = 1,
    /// The client has its files, and the world with all that `playerReady` did to it.
    Ready = 2,
    /// The server has put the player at `position`, with the heading `value`. A `code` of 1 locks the position, and 2 the heading too.
    Placed = 3,
    /// The author `name` has said `text`. Its colour is `code`, as `0xRRGGBB` or `WHIPCORD_NO_COLOR`.
    Chat = 4,
    /// A script has sent the event `name`, with the JSON `text`.
    Script = 5,
    /// Show `text` in large letters, for `seconds`.
    Banner = 6,
    /// Shake the camera by `value` degrees, for `seconds`.
    Shake = 7,
    /// Any other cue, such as an event for a web view, as the JSON `text`.
    Cue = 8,
    /// Resources have started, stopped or restarted. Any new files follow.
    Resources = 9,
    /// Of `total` bytes, `value` have arrived. The files that are left number `code`.
    Download = 10,
    /// Every file can be opened.
    FilesReady = 11,
    /// Some file could not be had, for the reason `text`. Play goes on.
    FilesMissing = 12,
    /// The connection is lost, for the reason `text`. The attempt numbered `code` follows in `seconds`.
    Reconnecting = 13,
    /// The connection has ended or failed, for the reason `text`. The `code` is one of the protocol's closing codes.
    Closed = 14,
    /// A client script of the resource `name` has printed `text`. The `code` is 1 for an error, and otherwise 0.
    Log = 15,
    /// Show `text` for a moment.
    Notification = 16,
    /// Client scripts say what their keys do. The JSON object `text` has a label for each.
    KeyLabels = 17,
    /// Client scripts have bound the keys in the JSON list `text`, and no others.
    Keys = 18,
}

/// Something that has happened. The fields that its kind doesn't mention are empty or 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ClientEvent {
    /// What has happened.
    pub kind: EventKind,
    /// A code, a count or a colour.
    pub code: u32,
    /// An author's, an event's or a resource's name.
    pub name: Utf8,
    /// Plain text, or JSON.
    pub text: Utf8,
    /// In the world.
    pub position: Vec3,
    /// An angle, or a number of bytes.
    pub value: f64,
    /// A number of bytes.
    pub total: f64,
    /// A duration.
    pub seconds: f64,
}
