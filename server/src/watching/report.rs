//! What the driver counts, and the report that it makes of the server's state.

use std::ops::AddAssign;
use std::time::Duration;

use prometheus_client::metrics::histogram;

/// The upper bounds of a histogram's buckets, in seconds.
const BUCKET_BOUNDS: [f64; 11] = [
    0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.25, 1.0,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Starting,
    Running,
    Stopping,
}

/// The counts since the server started.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) ticks: Histogram,
    pub(crate) sends: Histogram,
    pub(crate) carried: TrafficTotals,
    pub(crate) admitted: u64,
    pub(crate) script_restarts: u64,
    pub(crate) storage_errors: u64,
}

/// The server at one moment.
#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) phase: Phase,
    /// Whether the scripts' ticks take far too long.
    pub(crate) is_stalled: bool,
    pub(crate) uptime_seconds: f64,
    pub(crate) players: usize,
    pub(crate) connections: usize,
    pub(crate) props: usize,
    pub(crate) resources: Vec<String>,
    pub(crate) refused: u64,
    pub(crate) dropped_messages: u64,
    pub(crate) totals: Totals,
}

/// A histogram of durations. Its clones share their counts.
#[derive(Clone, Debug)]
pub(crate) struct Histogram(pub(super) histogram::Histogram);

impl Default for Histogram {
    fn default() -> Self {
        Self(histogram::Histogram::new(BUCKET_BOUNDS))
    }
}

impl Histogram {
    pub(crate) fn add(&mut self, time: Duration) {
        self.0.observe(time.as_secs_f64());
    }
}

/// The traffic of some connections, added up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrafficTotals {
    pub(crate) sent_bytes: u64,
    pub(crate) received_bytes: u64,
    pub(crate) sent_packets: u64,
    pub(crate) lost_packets: u64,
}

impl AddAssign for TrafficTotals {
    fn add_assign(&mut self, other: Self) {
        self.sent_bytes += other.sent_bytes;
        self.received_bytes += other.received_bytes;
        self.sent_packets += other.sent_packets;
        self.lost_packets += other.lost_packets;
    }
}
