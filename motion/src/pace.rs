//! How quickly a body steps at each speed.

use glam::{DVec2, DVec3};

use crate::gait::{RUN_SPEED, WALK_SPEED, run_share};

/// The legs cycle backwards once a body goes backwards this fast, in m/s.
const BACKWARD_SPEED: f64 = 0.1;

/// The metres that one stride covers. A stride is one step with each foot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// At [`WALK_SPEED`].
    pub walk: f64,
    /// At [`RUN_SPEED`].
    pub run: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self::BUILT_IN
    }
}

impl Pace {
    /// The built-in body's.
    pub const BUILT_IN: Self = Self {
        walk: 1.45,
        run: 3.2,
    };

    /// The strides per second at a speed in m/s.
    pub fn cadence(&self, speed: f64) -> f64 {
        let (walk, run) = (WALK_SPEED / self.walk, RUN_SPEED / self.run);
        // A slow walk takes shorter steps as well as fewer.
        let cadence =
            walk * (speed / WALK_SPEED).clamp(0.0, 1.0).sqrt() + (run - walk) * run_share(speed);
        // Beyond a run the built-in body's steps grow longer, which a clip's steps can't.
        if *self == Self::BUILT_IN {
            cadence
        } else {
            cadence * (speed / RUN_SPEED).max(1.0)
        }
    }

    /// The same for a body with this heading and velocity. It is negative when it goes backwards.
    pub fn stride_rate(&self, heading: f64, velocity: DVec3) -> f64 {
        let cadence = self.cadence(velocity.truncate().length());
        if goes_backward(heading, velocity) {
            -cadence
        } else {
            cadence
        }
    }

    /// The weight of the run beside the walk with which the two clips travel at this speed.
    pub(crate) fn run_weight(&self, speed: f64) -> f64 {
        let share = run_share(speed);
        let (walk, run) = (
            (1.0 - share) * WALK_SPEED / self.walk,
            share * RUN_SPEED / self.run,
        );
        run / (walk + run)
    }
}

/// Whether a body with this heading and velocity goes backwards.
pub fn goes_backward(heading: f64, velocity: DVec3) -> bool {
    DVec2::from_angle(heading.to_radians())
        .perp()
        .dot(velocity.truncate())
        < -BACKWARD_SPEED
}
