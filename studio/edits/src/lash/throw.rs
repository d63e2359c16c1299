//! Finds the throws, which are fast moves of the handle that stop abruptly.

use glam::DVec3;

use super::handle_path::HandlePath;
use super::shape::floor;

/// A move in which the handle's tip is slower than this many m/s is not a throw.
const LEAST_SPEED: f64 = 1.0;
/// A move with less than this fraction of the handle's top speed is only a minor gesture.
const LEAST_SHARE_OF_TOP: f64 = 0.5;
/// Only this many of the fastest moments are looked at.
const MOST_PEAKS: usize = 512;
/// A lash is thrown so that its tip ends at least this far above the floor, in metres.
const CLEARANCE: f64 = 0.25;

/// A throw, with times in seconds of the animation. In a loop, `start` may be before 0 and `stop`
/// may be past the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Throw {
    pub start: f64,
    pub fastest: f64,
    pub stop: f64,
    /// The speed of the handle's tip, in m/s.
    pub speed: f64,
    pub direction: DVec3,
    /// The way that the handle points when it is fastest.
    pub outward: DVec3,
}

impl HandlePath<'_> {
    fn within(&self, step: isize) -> usize {
        let steps = self.steps() as isize;
        (if self.span.looped {
            step.rem_euclid(steps)
        } else {
            step.clamp(0, steps)
        }) as usize
    }

    /// Returns the velocity of the handle's tip from this step to the next. The jump at a loop's
    /// wrap and a change of hands don't count as movement.
    fn velocity(&self, step: isize) -> DVec3 {
        let own = self.within(step);
        match self
            .samples
            .get(own..own + 2)
            .filter(|_| self.span.looped || step >= 0)
        {
            Some([from, to]) if from.holding.prop.hand == to.holding.prop.hand => {
                (to.holding.start - from.holding.start) / self.step_seconds
            }
            _ => DVec3::ZERO,
        }
    }

    /// Returns the move that peaks at `time`. It lasts while the handle keeps `share` of that
    /// speed.
    pub fn throw_at(&self, time: f64, share: f64) -> Throw {
        let peak = ((time / self.step_seconds) as usize).min(self.steps() - 1) as isize;
        let speed = self.velocity(peak).length();
        let extent = |way: isize| {
            let steps = (1..self.steps() as isize / 2).map(|offset| peak + offset * way);
            steps
                .take_while(|&step| self.velocity(step).length() > speed * share)
                .last()
                .unwrap_or(peak)
        };
        let (first, last) = (extent(-1), extent(1));
        let outward = self.samples[self.within(peak)].holding.axes.x_axis;
        let thrust: DVec3 = (first..=last)
            .map(|step| self.velocity(step))
            .map(|moved| moved * moved.length())
            .sum();
        let seconds = |step: f64| step * self.step_seconds;
        Throw {
            start: seconds(first as f64),
            fastest: seconds(peak as f64 + 0.5),
            stop: seconds(last as f64 + 1.0),
            speed,
            direction: thrust.normalize_or(outward),
            outward,
        }
    }

    /// Finds the fast moves that stop within `stop_seconds`, fastest first, or else only the fastest
    /// move of all. The list is empty if the hand never moves fast.
    pub fn find_throws(&self, share: f64, stop_seconds: f64) -> Vec<Throw> {
        let speed = |step: isize| self.velocity(step).length();
        let is_peak =
            |&step: &isize| speed(step) >= speed(step - 1).max(speed(step + 1)).max(LEAST_SPEED);
        let mut peaks: Vec<isize> = (0..self.steps() as isize).filter(is_peak).collect();
        peaks.sort_by(|&a, &b| speed(b).total_cmp(&speed(a)));
        let least = peaks
            .first()
            .map_or(0.0, |&top| speed(top) * LEAST_SHARE_OF_TOP);
        let fast = peaks.iter().take_while(|&&peak| speed(peak) >= least);
        let mut moves: Vec<Throw> = fast
            .take(MOST_PEAKS)
            .map(|&peak| self.throw_at((peak as f64 + 0.5) * self.step_seconds, share))
            .collect();
        let stops = |throw: &Throw| throw.stop - throw.fastest <= stop_seconds;
        if moves.iter().any(stops) {
            moves.retain(stops);
        } else {
            moves.truncate(1);
        }
        moves
    }

    /// The nearest direction in which the lash can be straight at `time` without meeting the floor.
    pub fn clear_of_floor(&self, direction: DVec3, time: f64) -> DVec3 {
        let holding =
            &self.samples[self.within((time / self.step_seconds).round() as isize)].holding;
        let steepest = ((floor(holding) + CLEARANCE - holding.start.z) / self.whip.length).min(0.0);
        if direction.z >= steepest {
            return direction;
        }
        // A throw straight down has no heading of its own, and goes away from the body.
        let heading = direction.with_z(0.0)
            + holding.start.with_z(0.0).normalize_or(DVec3::Y) * direction.z.powi(2) * 0.5;
        (heading.normalize_or(DVec3::Y) * (1.0 - steepest * steepest).sqrt()).with_z(steepest)
    }
}
