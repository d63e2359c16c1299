//! Times the scripts' ticks, and notices when they stall.

use std::time::Duration;

use tokio::time::Instant;

/// A tick that takes longer than this has stalled. A contained runaway takes less.
const STALL: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(super) struct TickTimer {
    began: Option<Instant>,
    /// When the last stalled tick ended.
    stall_ended: Option<Instant>,
}

impl TickTimer {
    pub(super) fn begin(&mut self, now: Instant) {
        self.end(now);
        self.began = Some(now);
    }

    /// Ends the tick, and returns how long it took.
    pub(super) fn end(&mut self, now: Instant) -> Duration {
        let time = self
            .began
            .take()
            .map_or(Duration::ZERO, |began| now - began);
        if time > STALL {
            self.stall_ended = Some(now);
        }
        time
    }

    /// A stall still counts for a while after it ends, so that there is no healthy moment between
    /// one stalled tick and the next.
    pub(super) fn is_stalled(&self, now: Instant) -> bool {
        self.began.is_some_and(|began| now - began > STALL)
            || self.stall_ended.is_some_and(|ended| now - ended <= STALL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_of_three_seconds_are_stalled_throughout_and_quick_ones_recover() {
        let (mut timer, start) = (TickTimer::default(), Instant::now());
        let at = |seconds: f64| start + Duration::from_secs_f64(seconds);
        timer.begin(at(0.0));
        assert!(!timer.is_stalled(at(1.9)) && timer.is_stalled(at(2.1)));
        timer.end(at(3.0));
        timer.begin(at(3.0));
        assert!([3.0, 4.9, 5.1].iter().all(|&now| timer.is_stalled(at(now))));
        timer.end(at(6.0));
        timer.begin(at(7.0));
        timer.end(at(7.1));
        assert!(timer.is_stalled(at(7.9)) && !timer.is_stalled(at(8.1)));
    }
}
