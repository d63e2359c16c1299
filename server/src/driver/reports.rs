//! What the driver tells those who watch the server.

use whipcord_scripting::{ConnectionId, Input};

use super::Driver;
use crate::watching::{Phase, Report};

impl Driver {
    pub(super) fn report(&self) -> Report {
        let mut totals = self.state.totals.clone();
        self.state
            .links
            .values()
            .for_each(|link| totals.carried += &link.connection);
        Report {
            phase: match (self.state.stopping, self.hub.has_started()) {
                (true, _) => Phase::Stopping,
                (false, true) => Phase::Running,
                (false, false) => Phase::Starting,
            },
            uptime_seconds: self.now(),
            players: self.hub.visitors().count(),
            connections: self.state.links.len(),
            props: self.hub.prop_count(),
            resources: self.hub.running().map(String::from).collect(),
            refused: self.gate.refused(),
            dropped_messages: self.hub.dropped_messages(),
            totals,
        }
    }

    /// Asks the scripts what each resource uses, unless they have yet to answer the last time.
    pub(super) fn measure(&mut self) {
        if !std::mem::replace(&mut self.state.measuring, true) {
            self.hub.input(Input::Measure);
        }
    }

    /// Closes a connection, and keeps its figures.
    pub(super) fn hang_up(&mut self, id: ConnectionId, reason: String) {
        if let Some(link) = self.state.links.remove(&id) {
            self.state.totals.carried += &link.connection;
            link.close(reason);
        }
    }
}
