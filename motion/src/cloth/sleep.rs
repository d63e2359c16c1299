//! Decides when a cloth has come to rest, and what wakes it.

use glam::DVec3;

use super::Surroundings;
use super::bodies::CLEARANCE;
use crate::{Bounds, Capsule, Transform};

/// A cloth is still while it, its prop and the bodies that touch it stay within this many metres.
const STILL_METRES: f64 = 0.001;
const STILL_RADIANS: f64 = 1e-4;
const STILL_SECONDS: f64 = 1.0;

/// Where everything was when the cloth last stirred.
#[derive(Clone, Debug, Default)]
pub(super) struct Sleep {
    points: Vec<DVec3>,
    place: Transform,
    capsules: Vec<Capsule>,
    has_floor: bool,
    still_seconds: f64,
}

fn is_near(a: DVec3, b: DVec3) -> bool {
    a.distance_squared(b) < STILL_METRES * STILL_METRES
}

impl Sleep {
    pub fn is_asleep(&self) -> bool {
        self.still_seconds >= STILL_SECONDS
    }

    /// Wakes the cloth if there is wind, or if anything around it has moved.
    pub fn watch_surroundings(&mut self, around: &Surroundings, bounds: &Bounds) {
        let reach = bounds.grown(2.0 * CLEARANCE);
        let is_touching = |capsule: &&Capsule| Bounds::of_capsule(capsule).overlaps(&reach);
        let touching = around.capsules.iter().filter(is_touching);
        let is_same = |(new, old): (&Capsule, &Capsule)| {
            is_near(new.from, old.from) && is_near(new.to, old.to)
        };
        let is_still = around.wind == DVec3::ZERO
            && around.has_floor == self.has_floor
            && is_near(around.place.position, self.place.position)
            && (around.place.rotation).abs_diff_eq(self.place.rotation, STILL_RADIANS)
            && touching.clone().count() == self.capsules.len()
            && touching.clone().zip(&self.capsules).all(is_same);
        if !is_still {
            (self.place, self.has_floor) = (around.place, around.has_floor);
            self.capsules.clear();
            self.capsules.extend(touching);
            self.still_seconds = 0.0;
        }
    }

    /// Lets time pass, after which the cloth's points are here.
    pub fn watch_points(&mut self, seconds: f64, points: &[DVec3]) {
        self.still_seconds += seconds;
        let mut pairs = points.iter().zip(&self.points);
        if self.points.is_empty() || !pairs.all(|(&new, &old)| is_near(new, old)) {
            points.clone_into(&mut self.points);
            self.still_seconds = 0.0;
        }
    }
}
