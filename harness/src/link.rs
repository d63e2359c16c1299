//! A seeded, lossy network in virtual time.

/// The delay and loss of a simulated network, which apply in each direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkConditions {
    /// The mean one-way delay, in seconds.
    pub delay: f64,
    /// The delay varies uniformly by up to this many seconds in either direction.
    pub jitter: f64,
    /// The share of packets that are lost.
    pub loss: f64,
    /// The share of datagrams that are duplicated.
    pub duplicates: f64,
}

impl LinkConditions {
    /// No delay and no loss.
    pub const LOOPBACK: Self = Self {
        delay: 0.0,
        jitter: 0.0,
        loss: 0.0,
        duplicates: 0.0,
    };
    /// 40 ms ± 6, 0.2 % loss.
    pub const GOOD: Self = Self {
        delay: 0.04,
        jitter: 0.006,
        loss: 0.002,
        duplicates: 0.0,
    };
    /// 100 ms ± 15, 2 % loss.
    pub const AVERAGE: Self = Self {
        delay: 0.1,
        jitter: 0.015,
        loss: 0.02,
        duplicates: 0.0,
    };
    /// 200 ms ± 30, 10 % loss.
    pub const POOR: Self = Self {
        delay: 0.2,
        jitter: 0.03,
        loss: 0.1,
        duplicates: 0.0,
    };

    /// How long a datagram takes, or `None` if it is lost.
    pub fn datagram(&self, random: &mut fastrand::Rng) -> Option<f64> {
        let delay = self.delay + self.jitter * (2.0 * random.f64() - 1.0);
        (random.f64() >= self.loss).then_some(delay)
    }

    /// How long a datagram's second copy takes, if there is one.
    pub fn duplicate(&self, random: &mut fastrand::Rng) -> Option<f64> {
        (self.duplicates > 0.0 && random.f64() < self.duplicates).then(|| self.datagram(random))?
    }

    /// How long a stream's bytes take. Each loss costs a round trip and a bit, as a retransmission
    /// does.
    pub fn stream(&self, random: &mut fastrand::Rng) -> f64 {
        let mut waited = 0.0;
        loop {
            match self.datagram(random) {
                Some(delay) => return waited + delay,
                None => waited += 2.25 * self.delay + 0.025,
            }
        }
    }
}
