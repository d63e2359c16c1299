//! Turns a connection's byte counts into the rates that the inspector shows.

use crate::panel::{NetworkStats, Panel};

const PERIOD_SECONDS: f64 = 1.0;

/// Measures one connection's traffic, a second at a time.
#[derive(Debug, Default)]
pub struct TrafficMeter {
    /// When the current period began, and the bytes received and sent by then.
    start: Option<(f64, [u64; 2])>,
}

impl TrafficMeter {
    /// Takes the bytes received and sent so far, and updates the panel if a period is over. Times are in seconds.
    pub fn measure(&mut self, now: f64, totals: [u64; 2], round_trip: f64, panel: &mut Panel) {
        let (since, before) = *self.start.get_or_insert((now, totals));
        if now - since >= PERIOD_SECONDS {
            let rate = |index: usize| (totals[index] - before[index]) as f64 / (now - since);
            panel.network = Some(NetworkStats {
                ping_ms: round_trip * 1000.0,
                received_bytes_per_second: rate(0),
                sent_bytes_per_second: rate(1),
            });
            self.start = Some((now, totals));
        }
    }
}
