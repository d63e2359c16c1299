//! Paces one client's downloads to just under the bandwidth of its connection.
//!
//! Priorities order only what is still on the server. QUIC's congestion control sends until packets
//! are lost, which fills the queue at the link's narrowest point, and movement would wait in that
//! queue too. A longer round trip shows the queue forming, so downloads slow down on that instead.

use std::time::{Duration, Instant};

/// How much downloads may add to the round trip.
const TARGET_DELAY: Duration = Duration::from_millis(15);
/// Other traffic lengthens the round trip too, and must not bring a download to a halt.
const MIN_BYTES_A_SECOND: f64 = 500e3;
/// About QUIC's own first window. On a local network that is full speed at once.
const FIRST_BYTES_A_ROUND_TRIP: f64 = 12e3;
const MAX_GROWTH: f64 = 1.15;
/// Timers are coarse, so the sender may catch up on this much lost time.
const CATCH_UP: Duration = Duration::from_millis(2);
/// After a pause this long the queue has drained and the route may have changed, so pacing starts
/// afresh.
const FORGET_AFTER: Duration = Duration::from_secs(2);

/// What QUIC knows of the link.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub round_trip: Duration,
    pub congestion_window: u64,
}

#[derive(Default)]
pub(super) struct Pacer(Option<Flow>);

struct Flow {
    bytes_a_round_trip: f64,
    shortest_round_trip: Duration,
    adjusted_at: Instant,
    free_at: Instant,
}

impl Pacer {
    /// Reserves bandwidth for `bytes`, and returns how long to wait before writing them.
    pub fn wait_for(&mut self, bytes: usize, path: Path, now: Instant) -> Duration {
        let round_trip = path.round_trip.max(Duration::from_micros(100));
        self.0.take_if(|flow| now > flow.free_at + FORGET_AFTER);
        let flow = self.0.get_or_insert(Flow {
            bytes_a_round_trip: FIRST_BYTES_A_ROUND_TRIP,
            shortest_round_trip: round_trip,
            adjusted_at: now,
            free_at: now,
        });
        flow.shortest_round_trip = flow.shortest_round_trip.min(round_trip);
        if now >= flow.adjusted_at + round_trip + TARGET_DELAY {
            let room = (flow.shortest_round_trip + TARGET_DELAY).div_duration_f64(round_trip);
            // The round-trip time lags behind the queue, so a full correction would overshoot.
            // Apply half of it.
            let growth = room.sqrt().min(MAX_GROWTH);
            // Stay within QUIC's own rate, or data would pile up in its buffer and later leave
            // unpaced.
            let most = 1.5 * path.congestion_window as f64;
            flow.bytes_a_round_trip = (flow.bytes_a_round_trip * growth).min(most);
            flow.adjusted_at = now;
        }
        let least = MIN_BYTES_A_SECOND * flow.shortest_round_trip.as_secs_f64();
        flow.bytes_a_round_trip = flow.bytes_a_round_trip.max(least);
        let bytes_a_second =
            (flow.bytes_a_round_trip / round_trip.as_secs_f64()).max(MIN_BYTES_A_SECOND);
        let start = flow.free_at.max(now.checked_sub(CATCH_UP).unwrap_or(now));
        flow.free_at = start + Duration::from_secs_f64(bytes as f64 / bytes_a_second);
        start.saturating_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends for 20 s of virtual time through a bottleneck with an endless queue, which other
    /// traffic lengthens by `crowding` after the first write. Returns the bytes a second and the
    /// longest wait in the queue.
    fn simulate(
        link_bytes_a_second: f64,
        empty_round_trip: Duration,
        crowding: Duration,
    ) -> (f64, Duration) {
        const WRITE: usize = 8192;
        let (mut pace, started) = (Pacer::default(), Instant::now());
        let (mut now, mut link_free_at, mut longest_wait, mut sent) =
            (started, started, Duration::ZERO, 0);
        let mut path = Path {
            round_trip: empty_round_trip,
            congestion_window: 64 << 20,
        };
        let mut answers = std::collections::VecDeque::new();
        while now < started + Duration::from_secs(20) {
            now += pace.wait_for(WRITE, path, now);
            let wait = link_free_at.saturating_duration_since(now);
            link_free_at = now + wait + Duration::from_secs_f64(WRITE as f64 / link_bytes_a_second);
            (longest_wait, sent) = (longest_wait.max(wait), sent + WRITE);
            let round_trip = empty_round_trip + wait + crowding;
            answers.push_back((now + round_trip, round_trip));
            while let Some((_, round_trip)) = answers.pop_front_if(|(due, _)| *due <= now) {
                // As QUIC smooths it, with about three acknowledgements a write.
                path.round_trip = path.round_trip.mul_f64(0.7) + round_trip.mul_f64(0.3);
            }
        }
        (sent as f64 / 20.0, longest_wait)
    }

    #[test]
    fn a_download_fills_the_link_but_not_its_queue() {
        for link in [1e6, 2.5e6, 12.5e6] {
            for round_trip in [10, 40, 100].map(Duration::from_millis) {
                let (speed, wait) = simulate(link, round_trip, Duration::ZERO);
                assert!(
                    speed > 0.75 * link && wait < Duration::from_millis(50),
                    "{link} {round_trip:?}: {speed} {wait:?}"
                );
            }
        }
    }

    #[test]
    fn a_queue_of_other_traffic_never_halts_a_download() {
        let (speed, _) = simulate(
            12.5e6,
            Duration::from_millis(40),
            Duration::from_millis(300),
        );
        assert!(speed > 490e3, "{speed}");
    }
}
