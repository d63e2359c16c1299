//! A movement in whole numbers, so that every machine predicts exactly the same from it.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, I64Vec3, IVec2, IVec3};
use whipcord_entities::ranges::COORDINATE;
use whipcord_entities::{MAX_SPEED, Movement, wrap_degrees};
use whipcord_motion::Pace;

use super::{STRIDE_BITS, TURN_BITS};

pub(super) const TICK_SECONDS: f64 = 0.004;
const UNITS_A_METRE: f64 = 200.0;
/// What the table's sines and cosines are multiplied by.
const ONE: i64 = 1 << 14;
/// At 1 cm/s, one unit of position takes this many ticks.
const TICKS_A_UNIT: i64 = 125;
const TURNS: f64 = (1 << TURN_BITS) as f64;
const STRIDES: f64 = (1 << STRIDE_BITS) as f64;

/// It rounds down, so that a movement never looks newer than an exact one that follows it.
pub(super) fn tick_of(seconds: f64) -> i64 {
    (seconds / TICK_SECONDS).floor() as i64
}

pub(super) fn units_of(position: DVec3) -> I64Vec3 {
    (position.clamp(DVec3::splat(COORDINATE.min), DVec3::splat(COORDINATE.max)) * UNITS_A_METRE)
        .round()
        .as_i64vec3()
}

/// The cosine and the sine of a heading.
fn direction(turn: u8) -> IVec2 {
    static TABLE: LazyLock<[IVec2; 1 << TURN_BITS]> = LazyLock::new(|| {
        let direction = |turn| DVec2::from_angle(turn as f64 / TURNS * std::f64::consts::TAU);
        std::array::from_fn(|turn| (direction(turn) * ONE as f64).round().as_ivec2())
    });
    TABLE[usize::from(turn)]
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Key {
    pub(super) tick: i64,
    /// In units of 5 mm.
    pub(super) position: IVec3,
    /// In cm/s to the mover's own right, front and top, so that it doesn't change in a turn.
    pub(super) velocity: IVec3,
    pub(super) turn: u8,
    pub(super) stride: u8,
}

impl Key {
    /// Rounds a movement to a tick that is near its time.
    pub(super) fn of(movement: &Movement, tick: i64, pace: Pace) -> Self {
        // The rest is shifted to match the rounded time, or the pace would look uneven.
        let shift = (tick as f64 * TICK_SECONDS - movement.time).clamp(-TICK_SECONDS, 0.0);
        let turn = (movement.heading / 360.0 * TURNS).round() as i64 as u8;
        let back = direction(turn).as_dvec2() * DVec2::new(1.0, -1.0) / ONE as f64;
        let velocity = back
            .rotate(movement.velocity.truncate())
            .extend(movement.velocity.z);
        let stride =
            movement.stride + pace.stride_rate(movement.heading, movement.velocity) * shift;
        Self {
            tick,
            position: units_of(movement.position + movement.velocity * shift).as_ivec3(),
            velocity: (velocity * 100.0).round().as_ivec3(),
            turn,
            stride: (stride * STRIDES).round() as i64 as u8 % (1 << STRIDE_BITS),
        }
    }

    pub(super) fn is_still(&self) -> bool {
        self.velocity == IVec3::ZERO
    }

    /// Whether it is near enough to the world's limits that no arithmetic on it overflows.
    pub(super) fn is_in_range(&self) -> bool {
        self.position.abs().max_element() < 1 << 25 && self.velocity.abs().max_element() < 1 << 16
    }

    /// In cm/s along the world's axes, times [`ONE`].
    fn world_velocity(&self) -> I64Vec3 {
        let (own, direction) = (
            self.velocity.as_i64vec3(),
            direction(self.turn).as_i64vec2(),
        );
        direction.rotate(own.truncate()).extend(own.z * ONE)
    }

    /// Where the mover is at the next key, if its velocity has changed evenly. That key's own position is not used.
    pub(super) fn position_at(&self, next: &Self) -> IVec3 {
        let travel = (self.world_velocity() + next.world_velocity()) * (next.tick - self.tick);
        let divisor = I64Vec3::splat(2 * ONE * TICKS_A_UNIT);
        self.position + (travel + divisor / 2).div_euclid(divisor).as_ivec3()
    }

    pub(super) fn stride_at(&self, tick: i64, pace: Pace) -> u8 {
        (self.at(tick, pace).stride * STRIDES).round() as u8 % (1 << STRIDE_BITS)
    }

    /// Continues the movement until a tick.
    pub(super) fn at(&self, tick: i64, pace: Pace) -> Movement {
        let seconds = (tick - self.tick) as f64 * TICK_SECONDS;
        let velocity = self.world_velocity().as_dvec3() * (0.01 / ONE as f64);
        let heading = wrap_degrees(f64::from(self.turn as i8) * (360.0 / TURNS));
        let stride =
            f64::from(self.stride) / STRIDES + pace.stride_rate(heading, velocity) * seconds;
        let position = self.position.as_dvec3() / UNITS_A_METRE + velocity * seconds;
        Movement {
            time: tick as f64 * TICK_SECONDS,
            position: position.clamp(DVec3::splat(COORDINATE.min), DVec3::splat(COORDINATE.max)),
            heading,
            velocity: velocity.clamp(DVec3::splat(-MAX_SPEED), DVec3::splat(MAX_SPEED)),
            stride: stride - stride.floor(),
        }
    }
}
