//! Interpolates an entity's recent movement, a little in the past, to find where to show it.

use std::collections::VecDeque;

use glam::DVec3;
use whipcord_entities::Movement;
use whipcord_entities::ranges::COORDINATE;
use whipcord_motion::Pace;

const MOST_SAMPLES: usize = 256;
/// A scene that is updated late looks back this far, and simulates no more of the pause than this.
pub(crate) const HISTORY_SECONDS: f64 = 1.25;
pub(crate) const MOST_LAG: f64 = 2.0;
/// A datagram's times are rounded down by less than this, so a stop may look older than the movement that it ended.
const ROUNDING_SECONDS: f64 = 0.015;
/// When movement stops arriving, it is extrapolated for this long.
pub(crate) const EXTRAPOLATE_SECONDS: f64 = 0.25;
/// How fast the delay follows its target, as a share of real time.
pub(crate) const DELAY_SLEW: f64 = 0.1;
/// How fast a late arrival is forgotten, in seconds of delay each second.
pub(crate) const LAG_DECAY: f64 = 0.02;
/// An arrival that was later than the others by more than this was a stall, which is forgotten within seconds.
const USUAL_SPREAD: f64 = 0.25;

/// Continues a movement at the same velocity for this many seconds.
pub(crate) fn extrapolate(from: &Movement, seconds: f64, pace: Pace) -> Movement {
    let strides = pace.stride_rate(from.heading, from.velocity) * seconds;
    Movement {
        time: from.time + seconds,
        position: (from.position + from.velocity * seconds)
            .clamp(DVec3::splat(COORDINATE.min), DVec3::splat(COORDINATE.max)),
        stride: (from.stride + strides).rem_euclid(1.0),
        ..*from
    }
}

/// A stride arrives rounded to several centimetres, which would make a planted foot slide. This follows the
/// distance that was gone instead, and keeps near the stride that was sent.
pub(crate) fn steadied_stride(last: &Movement, next: &Movement, pace: Pace) -> f64 {
    const MOST_ERROR: f64 = 0.045;
    const STRIDES_A_SECOND: f64 = 0.008;
    let (seconds, velocity) = (next.time - last.time, next.velocity.truncate());
    if seconds <= 0.0 || velocity.length() < 0.05 {
        return next.stride;
    }
    let walked =
        (next.position - last.position).truncate().dot(velocity) / velocity.length_squared();
    let error = last.stride + pace.stride_rate(next.heading, next.velocity) * walked - next.stride;
    let error = error - error.round();
    let kept = (error.abs() - STRIDES_A_SECOND * seconds).clamp(0.0, MOST_ERROR);
    (next.stride + kept.copysign(error)).rem_euclid(1.0)
}

/// One entity's movements within one epoch, oldest first.
#[derive(Debug)]
pub(crate) struct Interpolator {
    /// Empty until there are two to keep.
    samples: VecDeque<Movement>,
    /// A copy of the last sample, so that adding a movement doesn't have to read the queue's
    /// memory.
    newest: Movement,
    interval: f64,
    /// The greatest age that the newest movement has reached lately, as of `heard_at`.
    lag: f64,
    /// The delay at `heard_at`.
    delay: f64,
    heard_at: f64,
}

impl Interpolator {
    pub(crate) fn new(movement: Movement, now: f64, interval: f64) -> Self {
        let lag = if movement.velocity == DVec3::ZERO {
            0.0
        } else {
            (now - movement.time).clamp(0.0, 1.0)
        };
        Self {
            samples: VecDeque::new(),
            newest: movement,
            interval,
            lag,
            delay: lag + 1.5 * interval,
            heard_at: now,
        }
    }

    pub(crate) fn newest(&self) -> &Movement {
        &self.newest
    }

    /// Whether a datagram only says again that the entity has stopped, or did so before.
    pub(crate) fn is_repeated_stop(&self, movement: &Movement) -> bool {
        let leeway = if self.newest.velocity == DVec3::ZERO {
            0.0
        } else {
            ROUNDING_SECONDS
        };
        movement.velocity == DVec3::ZERO && movement.time <= self.newest.time - leeway
    }

    /// Takes a movement that arrived at the server time `now`, in whatever order. A client that
    /// shows nothing keeps only the newest.
    pub(crate) fn push(&mut self, mut movement: Movement, now: f64, is_shown: bool) {
        let newest = *self.newest();
        if movement.velocity == DVec3::ZERO
            && (movement.time - newest.time).abs() < ROUNDING_SECONDS
        {
            movement.time = movement.time.max(newest.time + 1e-6);
            // The exact place of a stop may come much later than its datagram, which says nothing of the link.
            if newest.velocity == DVec3::ZERO {
                self.samples
                    .extend((!self.samples.is_empty()).then_some(movement));
                self.samples
                    .drain(..self.samples.len().saturating_sub(MOST_SAMPLES));
                self.newest = movement;
                return;
            }
        }
        let is_settled = newest.velocity == DVec3::ZERO && now - self.delay_at(now) >= newest.time;
        self.delay = self.delay_at(now);
        // The age that the previous movement had reached includes both the network's delay and the
        // gap between updates.
        let staleness = now
            - if newest.velocity == DVec3::ZERO {
                movement.time - self.interval
            } else {
                newest.time
            };
        let decay = LAG_DECAY + (self.lag - staleness - USUAL_SPREAD).max(0.0);
        self.lag = (self.lag - decay * (now - self.heard_at).min(1.0)).max(staleness.min(MOST_LAG));
        self.heard_at = now;
        if !is_shown {
            (self.newest, self.delay) = (
                if movement.time > newest.time {
                    movement
                } else {
                    newest
                },
                self.wanted_delay(),
            );
            return;
        }
        self.samples
            .extend(self.samples.is_empty().then_some(newest));
        if is_settled && movement.time > newest.time {
            // Nothing was sent while the entity stood still, so assume that it set off one send
            // ago. The delay can jump now, because nobody can see that while it is still.
            self.samples.clear();
            self.samples.push_back(Movement {
                time: newest.time.max(movement.time - self.interval),
                ..newest
            });
            self.delay = self.wanted_delay();
        }
        if movement.time > newest.time {
            self.samples.push_back(movement);
            self.newest = movement;
        } else if let Err(place @ 1..) = self
            .samples
            .binary_search_by(|sample| sample.time.total_cmp(&movement.time))
        {
            self.samples.insert(place, movement);
        }
        if self.samples.len() == self.samples.capacity() {
            let needed = self
                .samples
                .partition_point(|sample| sample.time < now - self.delay - HISTORY_SECONDS)
                .saturating_sub(1);
            self.samples
                .drain(..needed.max(self.samples.len().saturating_sub(MOST_SAMPLES)));
        }
    }

    /// How long it is since the last update, for a player who was moving then.
    pub(crate) fn gap(&self, now: f64) -> f64 {
        if self.newest().velocity == DVec3::ZERO {
            0.0
        } else {
            now - self.heard_at
        }
    }

    /// A delay that is long enough for the next movement to have arrived, as a rule.
    fn wanted_delay(&self) -> f64 {
        self.lag.max(0.0) + 0.5 * self.interval
    }

    pub(crate) fn delay_at(&self, now: f64) -> f64 {
        let most = DELAY_SLEW * (now - self.heard_at).max(0.0);
        self.delay + (self.wanted_delay() - self.delay).clamp(-most, most)
    }

    /// Where to show the player at the server time `now`.
    pub(crate) fn shown(&self, now: f64, pace: Pace) -> Movement {
        let time = now - self.delay_at(now);
        let next = self.samples.partition_point(|sample| sample.time <= time);
        let from = *self
            .samples
            .get(next.saturating_sub(1))
            .unwrap_or(&self.newest);
        let Some(to) = self.samples.get(next).filter(|_| next > 0) else {
            return extrapolate(
                &from,
                (time - from.time).clamp(0.0, EXTRAPOLATE_SECONDS),
                pace,
            );
        };
        from.toward(to, time)
    }
}
