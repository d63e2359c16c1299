//! One client in virtual time.

use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_client_sync::{Event, Replica, Scene, Session};
use whipcord_entities::Id;

use crate::LinkConditions;
use crate::client_side::ClientSide;

/// A client, with its own clock and link.
#[derive(Debug)]
pub struct SimulatedClient {
    /// The client's session. Give it times from [`local_time`](Self::local_time).
    pub session: Session,
    /// Every event so far.
    pub events: Vec<Event>,
    /// All that its client scripts have asked of the game so far.
    pub script_events: Vec<ScriptEvent>,
    /// The client's network conditions, which may be changed at any time.
    pub link: LinkConditions,
    /// While this is set, the client doesn't read its stream, as if it had hung.
    pub is_stalled: bool,
    /// While this is set, the client doesn't finish loading.
    pub is_loading: bool,
    /// How much faster its clock runs than the server's: 100e-6 is 100 ppm. Set it before time
    /// passes.
    pub drift: f64,
    /// The bytes of the messages that it has received, without QUIC's overhead.
    pub bytes_received: usize,
    /// The bytes of the messages that it has sent, without QUIC's overhead.
    pub bytes_sent: usize,
    pub(crate) scene: Scene,
    pub(crate) hearing: crate::hearing::Hearing,
    pub(crate) scripts: ClientSide,
    pub(crate) clock_start: f64,
    /// The arrival time of the latest stream bytes in each direction. Later bytes can't overtake
    /// them.
    pub(crate) stream_arrives: [f64; 2],
    pub(crate) unread: Vec<bytes::Bytes>,
    /// The server time at which the client's scripts were last polled.
    pub(crate) last_run: f64,
    pub(crate) has_left: bool,
}

impl SimulatedClient {
    /// Converts a server time to the client's local time.
    pub fn local_time(&self, server_time: f64) -> f64 {
        self.clock_start + server_time * (1.0 + self.drift)
    }

    pub(crate) fn server_time(&self, local_time: f64) -> f64 {
        (local_time - self.clock_start) / (1.0 + self.drift)
    }

    /// Its copy of the world.
    ///
    /// # Panics
    /// If it has not been admitted.
    pub fn replica(&self) -> &Replica {
        self.session
            .replica()
            .unwrap_or_else(|| panic!("the client was not admitted: {:?}", self.session.closed()))
    }

    /// Its player's id.
    ///
    /// # Panics
    /// If it has not been admitted.
    pub fn id(&self) -> Id {
        self.replica().welcome().id
    }

    /// The status lines that it received while it waited to join.
    pub fn join_statuses(&self) -> Vec<&str> {
        let lines = self.events.iter().filter_map(|event| match event {
            Event::JoinStatus(text) => Some(text.as_str()),
            _ => None,
        });
        lines.collect()
    }

    /// The last 10,000 sounds that it has heard. Those of animations count only as far as its scene
    /// has been updated.
    pub fn sounds(&self) -> impl Iterator<Item = &crate::Heard> {
        self.hearing.sounds.iter()
    }

    /// The chat that it has received, each line as `author: text`.
    pub fn chat(&self) -> Vec<String> {
        let line = |event: &Event| {
            if let Event::Chat(line) = event {
                Some(format!("{}: {}", line.author, line.text))
            } else {
                None
            }
        };
        self.events.iter().filter_map(line).collect()
    }
}
