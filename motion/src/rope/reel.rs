//! Changes a length without a jerk.

/// In m/s². It is half of gravity, so that a hanging rope doesn't go slack when it is reeled.
const ACCELERATION: f64 = 5.0;

/// A length that follows a target, and speeds up and slows down gradually.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reel {
    pub length: f64,
    speed: f64,
}

impl Reel {
    pub fn at(length: f64) -> Self {
        Self { length, speed: 0.0 }
    }

    /// Moves toward `target` for this long, and returns the new length.
    pub fn advance(&mut self, target: f64, seconds: f64) -> f64 {
        let left = target - self.length;
        // The highest speed from which it can still stop at the target.
        let wanted = (2.0 * ACCELERATION * left.abs()).sqrt().copysign(left);
        let most = ACCELERATION * seconds;
        self.speed += (wanted - self.speed).clamp(-most, most);
        self.length += self.speed * seconds;
        if (target - self.length) * left <= 0.0 {
            *self = Self::at(target);
        }
        self.length
    }
}
