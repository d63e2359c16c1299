//! The traffic of one connection, which is the same on either side but for its amounts.

use std::time::Duration;

use quinn::Connection;
use tokio::time::{Instant, interval_at};

use crate::measure::SEND_HZ;

pub const SEND_INTERVAL: Duration = Duration::from_millis((1000.0 / SEND_HZ) as u64);

/// What one side sends.
#[derive(Clone, Copy)]
pub struct Flow {
    pub datagrams_per_second: f64,
    pub bytes_each: usize,
}

impl Flow {
    /// Sends, and tells `received` the size of each datagram that arrives, until the connection ends.
    pub async fn exchange(self, connection: Connection, first_send: Instant, received: impl Fn(usize)) {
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
                datagram = connection.read_datagram() => match datagram {
                    Ok(datagram) => received(datagram.len()),
                    Err(_) => return,
                },
            }
        }
    }
}
