//! The datagrams that wait for a WebSocket. Stale ones are dropped before they are written.
//!
//! TCP delivers everything that is written, however late, and a write that succeeds says little:
//! the kernel and any proxy on the way hold many seconds of movement. So the server sends WebSocket
//! pings through the same buffers, and drops datagrams while the answer is late.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tokio::sync::Notify;

/// A datagram that has waited this long for the socket is dropped.
const STALE_SECONDS: f64 = 0.15;
/// The least time between two pings.
const PING_SECONDS: f64 = 0.25;
/// An answer is late once it has taken this much longer than the quickest did.
const LATE_SECONDS: f64 = 0.25;
/// What is assumed of the round trip until a shorter one has been measured.
const LONGEST_ROUND_TRIP: f64 = 1.0;

#[derive(Default)]
pub(super) struct DatagramQueue {
    state: Mutex<State>,
    /// Wakes the writer.
    pub(super) has_datagrams: Notify,
}

#[derive(Default)]
struct State {
    /// Each has the time at which it was queued.
    waiting: VecDeque<(f64, Bytes)>,
    has_dropped: bool,
    pinged_at: Option<f64>,
    awaits_pong: bool,
    last_round_trip: f64,
    shortest_round_trip: Option<f64>,
}

impl State {
    fn shortest_round_trip(&self) -> f64 {
        self.shortest_round_trip.unwrap_or(LONGEST_ROUND_TRIP)
    }

    fn is_late(&self, now: f64) -> bool {
        let limit = self.shortest_round_trip() + LATE_SECONDS;
        self.awaits_pong && self.pinged_at.is_some_and(|at| now - at > limit)
    }

    fn drop_stale(&mut self, now: f64) {
        let is_stale = |(at, _): &mut (f64, Bytes)| now - *at > STALE_SECONDS;
        while self.waiting.pop_front_if(is_stale).is_some() {
            self.has_dropped = true;
        }
    }
}

impl DatagramQueue {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues movement, unless the link is behind.
    pub(super) fn push(&self, now: f64, datagram: Bytes) {
        if self.state().is_late(now) {
            self.state().has_dropped = true;
        } else {
            self.push_answer(now, datagram);
        }
    }

    /// Queues a datagram even if the link is behind. The answers to a client's clock pings are tiny,
    /// and tell it that a slow link is still alive.
    pub(super) fn push_answer(&self, now: f64, datagram: Bytes) {
        let mut state = self.state();
        state.drop_stale(now);
        state.waiting.push_back((now, datagram));
        drop(state);
        self.has_datagrams.notify_one();
    }

    /// The next datagram to write.
    pub(super) fn pop(&self, now: f64) -> Option<Bytes> {
        let mut state = self.state();
        state.drop_stale(now);
        Some(state.waiting.pop_front()?.1)
    }

    /// Whether a datagram has been dropped since the last call.
    pub(super) fn take_dropped(&self) -> bool {
        std::mem::take(&mut self.state().has_dropped)
    }

    /// Whether the writer should send a ping now. Only one is under way at a time.
    pub(super) fn take_ping(&self, now: f64) -> bool {
        let mut state = self.state();
        let is_due =
            !state.awaits_pong && state.pinged_at.is_none_or(|at| now - at >= PING_SECONDS);
        if is_due {
            (state.pinged_at, state.awaits_pong) = (Some(now), true);
        }
        is_due
    }

    pub(super) fn receive_pong(&self, now: f64) {
        let mut state = self.state();
        if let Some(at) = state.pinged_at.filter(|_| state.awaits_pong) {
            state.shortest_round_trip = Some(state.shortest_round_trip().min(now - at));
            (state.last_round_trip, state.awaits_pong) = (now - at, false);
        }
    }

    /// The seconds that the last answer took.
    pub(super) fn round_trip(&self) -> f64 {
        self.state().last_round_trip
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends at 20 Hz for 10 s, over a link that delivers nothing during `stall`. Returns the times
    /// at which datagrams were written.
    fn written(round_trip: f64, stall: std::ops::Range<f64>) -> Vec<f64> {
        let (queue, mut pong_at, mut times) = (DatagramQueue::default(), None, Vec::new());
        for now in (0..200).map(|send| f64::from(send) / 20.0) {
            if !stall.contains(&now) && pong_at.take_if(|at| *at <= now).is_some() {
                queue.receive_pong(now);
            }
            queue.push(now, Bytes::new());
            let is_written = queue.pop(now).is_some();
            assert_eq!(queue.take_dropped(), !is_written);
            if is_written {
                times.push(now);
                pong_at = pong_at.or(queue.take_ping(now).then_some(now + round_trip));
            }
        }
        times
    }

    #[test]
    fn a_long_round_trip_alone_drops_nothing() {
        for round_trip in [0.001, 0.1, 0.7] {
            assert_eq!(written(round_trip, 0.0..0.0).len(), 200);
        }
    }

    #[test]
    fn a_stall_queues_little_and_sending_resumes_as_it_ends() {
        let times = written(0.04, 4.0..7.0);
        let count =
            |range: std::ops::Range<f64>| times.iter().filter(|at| range.contains(at)).count();
        assert_eq!([0.0..4.0, 4.65..7.0, 7.0..10.0].map(count), [80, 0, 60]);
    }

    #[test]
    fn a_blocked_writer_finds_only_fresh_datagrams() {
        let queue = DatagramQueue::default();
        (0..100_u8).for_each(|send| queue.push(f64::from(send) / 10.0, vec![send].into()));
        assert_eq!(queue.state().waiting.len(), 2);
        assert_eq!(queue.pop(10.0).unwrap(), vec![99]);
    }
}
