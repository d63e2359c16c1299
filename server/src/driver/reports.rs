//! Collects the server's status and statistics for monitoring.

use tokio::time::Instant;
use whipcord_protocol::CloseReason;
use whipcord_scripting_boundary::{ConnectionId, Input};

use super::Driver;
use crate::watching::{Phase, Report};

impl Driver {
    pub(super) fn report(&self) -> Report {
        let mut totals = self.state.totals.clone();
        self.state
            .connections
            .values()
            .for_each(|handle| totals.carried += handle.traffic());
        Report {
            phase: match (self.state.stopping, self.hub.has_started()) {
                (true, _) => Phase::Stopping,
                (false, true) => Phase::Running,
                (false, false) => Phase::Starting,
            },
            is_stalled: self.state.tick_timer.is_stalled(Instant::now()),
            uptime_seconds: self.now(),
            players: self.hub.players().count(),
            connections: self.state.connections.len(),
            props: self
                .hub
                .entities()
                .filter(|(_, entity)| entity.item.is_none())
                .count()
                - self.hub.players().count(),
            resources: self.hub.running().map(String::from).collect(),
            refused: self.gate.refused(),
            dropped_messages: self.hub.dropped_messages(),
            totals,
        }
    }

    /// Asks the scripts for each resource's usage, unless the previous request is still unanswered.
    pub(super) fn measure(&mut self) {
        if !std::mem::replace(&mut self.state.measuring, true) {
            self.hub.queue_input(Input::Measure);
        }
    }

    /// Closes a connection, and adds its traffic to the totals.
    pub(super) fn close_connection(&mut self, id: ConnectionId, reason: CloseReason) {
        if let Some(handle) = self.state.connections.remove(&id) {
            self.state.totals.carried += handle.traffic();
            handle.close(reason);
        }
    }
}
