//! How well other players' movement is reaching a client.

/// The largest age that is counted, in milliseconds. Older updates count as this old.
const MOST_MS: usize = 2500;

/// Statistics on the movement updates received since the statistics were last taken.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MovementStats {
    /// Movements of other players that were applied.
    pub updates: u64,
    /// The bytes of the datagrams that carried them.
    pub bytes: u64,
    /// The longest that a moving player in view went without an update, in seconds.
    pub longest_gap: f64,
    /// How many updates had each age in milliseconds.
    ages: Vec<u64>,
}

impl MovementStats {
    pub(crate) fn count(&mut self, age: f64, gap: f64) {
        let ms = ((age * 1000.0) as usize).min(MOST_MS);
        if ms >= self.ages.len() {
            self.ages.resize(ms + 1, 0);
        }
        self.ages[ms] += 1;
        self.updates += 1;
        self.longest_gap = self.longest_gap.max(gap);
    }

    /// Adds another client's counts.
    pub fn add(&mut self, other: &Self) {
        self.ages.resize(self.ages.len().max(other.ages.len()), 0);
        self.ages
            .iter_mut()
            .zip(&other.ages)
            .for_each(|(own, other)| *own += other);
        (self.updates, self.bytes) = (self.updates + other.updates, self.bytes + other.bytes);
        self.longest_gap = self.longest_gap.max(other.longest_gap);
    }

    /// Returns a percentile of the updates' ages in milliseconds, or 0 if there were no updates.
    /// For example, a `share` of 0.5 gives the median. An age runs from when the other player's
    /// client sampled the movement until it arrived here.
    pub fn age_ms(&self, share: f64) -> usize {
        let (wanted, mut seen) = ((self.updates as f64 * share).ceil() as u64, 0);
        let reaches = |count: &u64| {
            seen += count;
            seen >= wanted
        };
        self.ages.iter().position(reaches).unwrap_or(0)
    }
}
