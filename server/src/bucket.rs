//! A token bucket, which limits a rate and allows bursts.

/// How often something may happen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub(crate) a_second: f64,
    pub(crate) burst: f64,
}

/// How much of a [`Rate`] has been used. It starts with the whole burst to spend.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bucket {
    used: f64,
    since: f64,
}

impl Bucket {
    fn used(&self, rate: Rate, now: f64) -> f64 {
        (self.used - (now - self.since).max(0.0) * rate.a_second).max(0.0)
    }

    pub(crate) fn has_room(&self, rate: Rate, now: f64) -> bool {
        self.used(rate, now) + 1.0 <= rate.burst
    }

    /// Whether the whole burst is available again.
    pub(crate) fn is_full(&self, rate: Rate, now: f64) -> bool {
        self.used(rate, now) == 0.0
    }

    /// Takes one token if there is one, and returns whether there was.
    pub(crate) fn take(&mut self, rate: Rate, now: f64) -> bool {
        let has_room = self.has_room(rate, now);
        if has_room {
            self.spend(rate, now, 1.0);
        }
        has_room
    }

    /// Takes `amount` tokens even if there are too few, and returns the seconds until that debt is
    /// paid off.
    pub(crate) fn spend(&mut self, rate: Rate, now: f64, amount: f64) -> f64 {
        *self = Self {
            used: self.used(rate, now) + amount,
            since: now.max(self.since),
        };
        (self.used - rate.burst).max(0.0) / rate.a_second
    }
}
