//! Notices a server that has stopped answering, long before the connection times out.

/// The time between pings for a client that watches for silence. At least eleven then fit into
/// `SILENT_SECONDS`, and a link that loses a tenth of its packets each way loses all their answers
/// about once in 10⁸ times.
pub(crate) const PING_SECONDS: f64 = 0.1;
const SILENT_SECONDS: f64 = 1.2;
/// Time alone proves nothing, because the client itself may have been suspended.
const LEAST_UNANSWERED: u32 = 6;

/// When the server was last heard, and how many pings have been sent since.
#[derive(Debug, Default)]
pub(crate) struct Silence {
    heard_at: Option<f64>,
    unanswered: u32,
}

impl Silence {
    pub(crate) fn hear(&mut self, now: f64) {
        (self.heard_at, self.unanswered) = (Some(now), 0);
    }

    pub(crate) fn count_ping(&mut self) {
        self.unanswered = self.unanswered.saturating_add(1);
    }

    pub(crate) fn is_too_long(&self, now: f64) -> bool {
        self.unanswered >= LEAST_UNANSWERED
            && self.heard_at.is_some_and(|at| now - at >= SILENT_SECONDS)
    }
}
