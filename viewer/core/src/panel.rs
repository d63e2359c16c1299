//! The status and statistics that every frame carries besides its picture.

use std::collections::BTreeMap;

use serde::Serialize;
use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_client_sync::{Event, Progress, Replica};

use crate::playback::Playback;

/// The state of play, for the page's screens and its inspector.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Panel {
    /// How far the player has come.
    pub status: Status,
    /// The server's name or address, or the file that is previewed.
    pub title: String,
    /// The server's latest line for a player who is waiting to be admitted.
    pub join_status: Option<String>,
    /// The preview's clock. It is absent when playing on a server.
    pub playback: Option<Playback>,
    pub(crate) download: Option<Download>,
    /// The keys that client scripts have bound.
    pub(crate) keys: Vec<String>,
    /// What some of those keys do.
    pub(crate) key_labels: BTreeMap<String, String>,
    /// Whether the server has stopped answering, though the connection is still open.
    pub is_server_silent: bool,
    /// Whether the player has left, and will join again if a page asks.
    pub can_rejoin: bool,
    /// While the client is reconnecting by itself, what went wrong last.
    pub reconnecting_after: Option<String>,
    pub(crate) camera: Option<ScriptCamera>,
    /// How often the server has put the player somewhere, and their heading at the last time.
    pub(crate) placements: u32,
    pub(crate) placed_heading: f64,
    #[serde(rename = "link")]
    pub(crate) network: Option<NetworkStats>,
}

impl Panel {
    /// Clears all but the title, for a new connection.
    pub fn start_again(&mut self) {
        *self = Self {
            title: std::mem::take(&mut self.title),
            ..Self::default()
        };
    }

    /// Shows that the server has let the player in.
    pub fn admit(&mut self, replica: &Replica) {
        (self.status, self.reconnecting_after) = (Status::Loading, None);
        if let Some(name) = &replica.welcome().server_name {
            self.title.clone_from(name);
        }
    }

    /// Shows what one of a client's events says about joining, placing and downloading.
    pub fn apply_event(&mut self, event: &Event) {
        match event {
            Event::JoinStatus(text) => self.join_status = Some(text.clone()),
            Event::Placed { heading, .. } => {
                (self.placements, self.placed_heading) = (self.placements.wrapping_add(1), *heading)
            }
            Event::Ready => self.status = Status::Playing,
            &Event::Download(Progress {
                done_bytes,
                total_bytes,
                files_left,
            }) => {
                self.download = (files_left > 0).then_some(Download {
                    done_bytes,
                    total_bytes,
                    files_left,
                });
            }
            Event::FilesReady | Event::FilesMissing(_) => self.download = None,
            _ => {}
        }
    }

    /// Takes the camera and the keys that client scripts ask for.
    pub fn apply_script_event(&mut self, event: ScriptEvent) {
        match event {
            ScriptEvent::Camera(view) => {
                self.camera = view.map(|view| ScriptCamera {
                    distance: view.distance,
                    height: view.height,
                });
            }
            ScriptEvent::Keys(keys) => self.keys = keys,
            ScriptEvent::KeyLabels(labels) => self.key_labels = labels,
            _ => {}
        }
    }
}

/// How far the player has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "state", content = "reason", rename_all = "camelCase")]
pub enum Status {
    /// The server has not answered yet.
    #[default]
    Connecting,
    /// The player was admitted, and is downloading the resources' files.
    Loading,
    /// The player is in the world.
    Playing,
    /// The player never got in, for this reason.
    Refused(String),
    /// The player was admitted but is no longer connected, for this reason.
    Disconnected(String),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Download {
    pub(crate) done_bytes: u64,
    pub(crate) total_bytes: u64,
    pub(crate) files_left: usize,
}

/// Where a client script has put the camera, in metres.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ScriptCamera {
    pub(crate) distance: f64,
    pub(crate) height: f64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct NetworkStats {
    pub(crate) ping_ms: f64,
    #[serde(rename = "receivedASecond")]
    pub(crate) received_bytes_per_second: f64,
    #[serde(rename = "sentASecond")]
    pub(crate) sent_bytes_per_second: f64,
}
