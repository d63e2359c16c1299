//! The traffic of one connection, which is the same on either side but for its amounts.

use std::time::Duration;

use quinn::Connection;
use tokio::time::{Instant, interval_at};

use crate::measure::SEND_HZ;

pub const SEND_INTERVAL: Duration = Duration::from_millis((1000.0 / SEND_HZ) as u64);
/// A short header, an authentication tag and an acknowledgement frame.
const PACKET_OVERHEAD_BYTES: f64 = 33.0;
/// What fits a packet once quinn has found the path's size.
const LARGEST_PAYLOAD_BYTES: f64 = 1400.0;

/// What one side sends.
#[derive(Clone, Copy)]
pub struct Flow {
    datagrams_per_second: f64,
    bytes_each: usize,
}

impl Flow {
    /// What to send to put this many UDP datagrams of this size on the wire. Those figures include
    /// QUIC's headers and bare acknowledgements, which quinn will add again: sending them as
    /// payload would overstate the baseline's cost.
    pub fn matching(udp_per_second: f64, udp_bytes_each: f64) -> Self {
        let payload_per_second = udp_per_second * (udp_bytes_each - PACKET_OVERHEAD_BYTES).max(1.0);
        let datagrams_per_second = udp_per_second
            .min(SEND_HZ)
            .max(payload_per_second / LARGEST_PAYLOAD_BYTES);
        Self {
            datagrams_per_second,
            bytes_each: (payload_per_second / datagrams_per_second).round() as usize,
        }
    }

    /// Sends and receives until the connection ends.
    pub async fn exchange(self, connection: Connection, first_send: Instant) {
        let mut sends = interval_at(first_send, SEND_INTERVAL);
        // The rate is seldom a whole number of datagrams for each send.
        let mut owed = fastrand::f64();
        loop {
            tokio::select! {
                _ = sends.tick() => {
                    owed += self.datagrams_per_second / SEND_HZ;
                    while owed >= 1.0 {
                        owed -= 1.0;
                        _ = connection.send_datagram(vec![0; self.bytes_each].into());
                    }
                }
                datagram = connection.read_datagram() => if datagram.is_err() {
                    return;
                },
            }
        }
    }
}
