//! What every frame says besides its picture.

use serde::Serialize;

use crate::Playback;

/// The state of play, for the page's screens and its inspector.
#[derive(Debug, Default, Serialize)]
pub struct Panel {
    /// How far the player has come.
    pub status: Status,
    /// The server's name or address, or the file that is previewed.
    pub title: String,
    /// Only in a preview.
    pub playback: Option<Playback>,
    pub(crate) download: Option<Download>,
    /// The keys that client scripts have bound.
    pub(crate) keys: Vec<String>,
    pub(crate) camera: Option<Camera>,
    pub(crate) link: Option<Link>,
}

/// How far the player has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(tag = "state", content = "reason", rename_all = "camelCase")]
pub enum Status {
    /// The server has not answered yet.
    #[default]
    Connecting,
    /// Admitted, and getting the resources' files.
    Loading,
    /// In the world.
    Playing,
    /// Never got in, for this reason.
    Refused(String),
    /// Was admitted, and is no longer connected, for this reason.
    Disconnected(String),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Download {
    pub(crate) done_bytes: u64,
    pub(crate) total_bytes: u64,
    pub(crate) files_left: usize,
}

/// Where a client script has put the camera, in metres.
#[derive(Debug, Serialize)]
pub(crate) struct Camera {
    pub(crate) distance: f64,
    pub(crate) height: f64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Link {
    pub(crate) ping_ms: f64,
    pub(crate) received_a_second: f64,
    pub(crate) sent_a_second: f64,
}
