//! The client's estimate of the server's clock.
//!
//! A ping can't arrive before it was sent, which gives an upper bound on the offset between the two
//! clocks. Its answer gives a lower bound in the same way. The estimate is the line midway between
//! the tightest bounds, and its slope is the clocks' drift.

use std::collections::VecDeque;

const WINDOW: usize = 256;
/// Pings come quickly until there are this many answers, or the bounds are already close.
const BURST: usize = 72;
const BURST_SECONDS: f64 = 0.05;
const CLOSE_ENOUGH_SECONDS: f64 = 0.002;
const STEADY_SECONDS: f64 = 1.0;
const MOST_DRIFT: f64 = 1e-3;
/// A penalty that keeps noise from being taken for drift. To be accepted, a drift of 100 ppm must
/// widen the gap between the bounds by 0.5 ms. The penalty grows with the square of the drift.
const DRIFT_COST: f64 = 5e4;
/// A small correction is spread out at this share of real time, so that motion stays smooth.
const SLEW: f64 = 0.05;
/// A correction larger than this is applied at once if it is forward. If it is backward, the clock
/// runs at half speed instead.
const LARGE_SECONDS: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
struct Bounds {
    at: f64,
    low: f64,
    high: f64,
}

/// The clock offset as a function of local time: a line, plus an error that shrinks at a steady
/// rate.
#[derive(Clone, Copy, Debug, Default)]
struct Estimate {
    at: f64,
    offset: f64,
    drift: f64,
    error: f64,
}

impl Estimate {
    fn target(&self, now: f64) -> f64 {
        self.offset + self.drift * (now - self.at)
    }

    fn shown(&self, now: f64) -> f64 {
        let rate = if self.error > LARGE_SECONDS {
            0.5
        } else {
            SLEW
        };
        self.target(now)
            + self.error.signum() * (self.error.abs() - rate * (now - self.at).max(0.0)).max(0.0)
    }
}

/// Converts local times to server times, both in seconds. The server time never steps back.
///
/// ```
/// use whipcord_client_sync_core::Clock;
///
/// // The server's clock is 100 s ahead, and a packet takes 50 ms each way.
/// let mut clock = Clock::default();
/// let number = clock.ping(0.0).expect("the first ping is due at once");
/// clock.pong(0.1, number, 100.05);
/// assert!((clock.server_time(1.0) - 101.0).abs() < 0.001);
/// ```
#[derive(Debug, Default)]
pub struct Clock {
    bounds: VecDeque<Bounds>,
    estimate: Option<Estimate>,
    /// The number and send time of each unanswered ping.
    pings: VecDeque<(u16, f64)>,
    last_ping: Option<(u16, f64)>,
    round_trip: f64,
    is_settled: bool,
    /// The seconds between pings once the estimate has settled, in place of the usual.
    pub(crate) steady_seconds: Option<f64>,
}

impl Clock {
    /// The server's time at a local time.
    pub fn server_time(&self, now: f64) -> f64 {
        self.estimate
            .map_or(0.0, |estimate| now + estimate.shown(now))
    }

    /// The smoothed time from a ping to its answer, in seconds.
    pub fn round_trip(&self) -> f64 {
        self.round_trip
    }

    /// Estimates the one-way delay in seconds, as half the shortest of the last four round trips.
    /// Unlike the smoothed round trip, it recovers at once from a slow start.
    pub(crate) fn one_way(&self) -> f64 {
        self.bounds
            .iter()
            .rev()
            .take(4)
            .map(|bounds| (bounds.high - bounds.low) / 2.0)
            .reduce(f64::min)
            .unwrap_or(0.0)
    }

    /// When the next ping is due.
    pub fn ping_at(&self) -> f64 {
        let wait = if self.is_settled {
            self.steady_seconds.unwrap_or(STEADY_SECONDS)
        } else {
            BURST_SECONDS
        };
        self.last_ping.map_or(f64::MIN, |(_, sent)| sent + wait)
    }

    /// The number of a ping to send now, if one is due.
    pub fn ping(&mut self, now: f64) -> Option<u16> {
        if now < self.ping_at() {
            return None;
        }
        let number = self
            .last_ping
            .map_or(0, |(number, _)| number.wrapping_add(1));
        self.last_ping = Some((number, now));
        self.pings.drain(..self.pings.len().saturating_sub(BURST));
        self.pings.push_back((number, now));
        Some(number)
    }

    /// Updates the estimate with the server's answer to a ping.
    pub fn pong(&mut self, now: f64, number: u16, server_time: f64) {
        let asked = self
            .pings
            .iter()
            .position(|&(asked, _)| asked == number)
            .and_then(|index| self.pings.remove(index));
        let Some((_, sent)) = asked.filter(|_| (0.0..1e12).contains(&server_time)) else {
            return;
        };
        let bounds = Bounds {
            at: (sent + now) / 2.0,
            low: server_time - now,
            high: server_time - sent,
        };
        // One of the clocks has jumped, as when a machine wakes from sleep.
        let expected = self.estimate.map(|estimate| estimate.target(bounds.at));
        if expected.is_some_and(|expected| {
            !(bounds.low - LARGE_SECONDS..bounds.high + LARGE_SECONDS).contains(&expected)
        }) {
            self.bounds.clear();
        }
        self.round_trip +=
            (now - sent - self.round_trip) * if self.bounds.is_empty() { 1.0 } else { 0.125 };
        self.bounds
            .drain(..self.bounds.len().saturating_sub(WINDOW - 1));
        self.bounds.push_back(bounds);
        let is_close = || {
            self.bounds
                .iter()
                .any(|bounds| bounds.high - bounds.low < CLOSE_ENOUGH_SECONDS)
        };
        self.is_settled = self.bounds.len() >= BURST || self.bounds.len() >= 4 && is_close();
        let drift = self.best_drift(now);
        let (low, high) = self.tightest(now, drift);
        let offset = (low + high) / 2.0;
        let error = self
            .estimate
            .map_or(0.0, |estimate| estimate.shown(now) - offset);
        self.estimate = Some(Estimate {
            at: now,
            offset,
            drift,
            error: if error < -LARGE_SECONDS { 0.0 } else { error },
        });
    }

    /// Sets a rough first estimate from a timestamp that the server sent. It does nothing if there
    /// is an estimate already.
    pub fn hint(&mut self, now: f64, server_time: f64) {
        self.estimate.get_or_insert(Estimate {
            at: now,
            offset: server_time - now,
            ..Estimate::default()
        });
    }

    /// The tightest bounds on the offset at `now`, for a given drift.
    fn tightest(&self, now: f64, drift: f64) -> (f64, f64) {
        self.bounds
            .iter()
            .fold((f64::MIN, f64::MAX), |(low, high), bounds| {
                let since = drift * (now - bounds.at);
                (low.max(bounds.low + since), high.min(bounds.high + since))
            })
    }

    /// Finds the drift that leaves the widest gap between the bounds. The gap is a concave function
    /// of the drift, so a ternary search finds it.
    fn best_drift(&self, now: f64) -> f64 {
        let worth = |drift: f64| {
            let (low, high) = self.tightest(now, drift);
            high - low - DRIFT_COST * drift * drift
        };
        let (mut least, mut most) = (-MOST_DRIFT, MOST_DRIFT);
        while most - least > 1e-6 {
            let third = (most - least) / 3.0;
            if worth(least + third) < worth(most - third) {
                least += third
            } else {
                most -= third
            }
        }
        (least + most) / 2.0
    }
}
