//! How far in the past each client shows the other players. Scripts judge hits by it.

use whipcord_entities::Id;
use whipcord_scripting_boundary::{ConnectionId, ViewDelays};

use super::Hub;

/// A client that has said nothing is taken to add this many send intervals to the network's delay.
const USUAL_INTERVALS: f64 = 1.5;
/// An honest client adds up to this many, when datagrams are lost.
const MOST_INTERVALS: f64 = 3.5;
/// How much longer than its mean the network may take.
const JITTER_FACTOR: f64 = 1.25;
/// A smaller change of a round trip is not worth telling the scripts.
const LEAST_CHANGE_SECONDS: f64 = 0.01;

/// What is known of one client's delay, in seconds.
#[derive(Debug, Default)]
pub(super) struct Latency {
    round_trip: f64,
    /// What the client says of the players nearest to it.
    claims: Vec<(Id, f64)>,
}

impl Hub {
    /// Takes the transport's measure of a connection's round trip, in seconds. It limits how far
    /// into the past that player's hits are judged. Call it about once a second.
    pub fn set_round_trip(&mut self, connection: ConnectionId, seconds: f64) {
        if let Some(peer) = self.peers.get_mut(&connection)
            && (peer.latency.round_trip - seconds).abs() >= LEAST_CHANGE_SECONDS
        {
            peer.latency.round_trip = seconds;
            self.note_view_delays(connection);
        }
    }

    pub(super) fn take_claims(&mut self, connection: ConnectionId, claims: Vec<(Id, f64)>) {
        if let Some(peer) = self.peers.get_mut(&connection) {
            peer.latency.claims = claims;
            self.note_view_delays(connection);
        }
    }

    /// Queues a player's delays for the scripts' next tick, without asking for one.
    pub(super) fn note_view_delays(&mut self, connection: ConnectionId) {
        let Some((id, latency)) = self
            .peers
            .get(&connection)
            .and_then(|peer| Some((peer.player()?, &peer.latency)))
        else {
            return;
        };
        let interval = 1.0 / f64::from(self.settings.send_rate);
        let most = f64::from(self.extra_settings.max_rewind_ms) / 1000.0;
        let allowed = |&(other, claimed): &(Id, f64)| {
            let peer = self
                .connections
                .get(&other)
                .and_then(|at| self.peers.get(at));
            let round_trips = latency.round_trip + peer.map_or(0.0, |peer| peer.latency.round_trip);
            let measured = round_trips / 2.0 * JITTER_FACTOR + MOST_INTERVALS * interval;
            (other, claimed.min(measured).min(most))
        };
        // The least claim stands for everyone else, so a client in a crowd needn't name each new neighbour.
        let least = latency
            .claims
            .iter()
            .map(|(_, claimed)| *claimed)
            .reduce(f64::min);
        let usual = least
            .filter(|least| *least <= latency.round_trip / 2.0 + MOST_INTERVALS * interval)
            .unwrap_or(latency.round_trip / 2.0 + USUAL_INTERVALS * interval);
        let delays = ViewDelays {
            usual: usual.min(most),
            nearest: latency.claims.iter().map(allowed).collect(),
        };
        self.scripts.view_delays.insert(id, delays);
    }
}
