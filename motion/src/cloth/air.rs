//! The air's push on a cloth.

use glam::DVec3;
use wide::f32x4;

use super::STEP_SECONDS;
use super::mesh::GROUP;
use super::rows::Rows;
use crate::rope::lanes::{Lanes, Vector};

/// Half the air's density times the drag coefficient, in kg/m³, for air that meets the cloth square on.
const PRESSURE: f64 = 0.9;
/// The same for air that runs along it. It stands for the drag of ripples too small to simulate.
const FRICTION: f64 = 0.09;
/// The share of its speed through the air that even a slow point loses in a second.
const DAMPING: f64 = 1.2;

/// A wave of sideways air. A flag flutters because of the eddies that it sheds, and these stand for them.
struct Eddy {
    /// As a share of the cloth's size.
    length: f64,
    /// As a share of the wind's speed.
    strength: f64,
    /// How far its crests lean from the upright.
    lean: f64,
}

const EDDIES: [Eddy; 3] = [
    Eddy {
        length: 5.3,
        strength: 0.12,
        lean: 0.0,
    },
    Eddy {
        length: 0.8,
        strength: 0.33,
        lean: -0.45,
    },
    Eddy {
        length: 0.37,
        strength: 0.22,
        lean: 0.6,
    },
];
/// Eddies travel at this share of the wind's speed.
const EDDY_SPEED: f64 = 0.5;

/// The air at one point in each lane. Its velocity is in metres a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drag<L> {
    wind: Vector<L>,
    normal: Vector<L>,
    /// The shares of the difference from the wind that a step removes: in any direction, and then
    /// along the normal too.
    along: L,
    across: L,
}

impl<L: Lanes> Drag<L> {
    #[inline(always)]
    pub fn apply(&self, velocity: Vector<L>) -> Vector<L> {
        let flow = self.wind - velocity;
        velocity + flow * self.along + self.normal * (self.normal.dot(flow) * self.across)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Air {
    /// In kg/m².
    weight: f64,
    size: f64,
    /// How far the eddies have travelled.
    travel: f64,
}

/// The air around a whole cloth, for a few steps.
pub(super) struct Gust<L> {
    wind: Vector<L>,
    side: Vector<L>,
    /// For each eddy: its cycles a metre, its phase at the origin, and its strength.
    waves: [(Vector<L>, L, L); EDDIES.len()],
    pressure: L,
    friction: L,
}

impl Air {
    /// Cloths with different values of `travel` flutter out of step.
    pub fn new(weight: f64, size: f64, travel: f64) -> Self {
        Self {
            weight,
            size: size.max(0.1),
            travel,
        }
    }

    /// The air for the next `seconds`, around a prop that is at `position` and has `velocity`.
    pub fn blow<L: Lanes>(
        &mut self,
        wind: DVec3,
        position: DVec3,
        velocity: DVec3,
        seconds: f64,
    ) -> Gust<L> {
        let (ahead, speed) = (wind - velocity).normalize_and_length();
        let side = ahead.cross(DVec3::Z).normalize_or(DVec3::Y);
        self.travel += EDDY_SPEED * speed * seconds;
        let wave = |eddy: Eddy| {
            let length = eddy.length * self.size;
            let cycles = (ahead + side.cross(ahead) * eddy.lean) / length;
            let phase = (self.travel / length + cycles.dot(position)).fract();
            let strength = eddy.strength * speed * STEP_SECONDS;
            let [phase, strength] = [phase, strength].map(|number| L::all(number as f32));
            (Vector::all(cycles.into()), phase, strength)
        };
        Gust {
            wind: Vector::all((wind * STEP_SECONDS).into()),
            side: Vector::all(side.into()),
            waves: EDDIES.map(wave),
            pressure: L::all((PRESSURE / self.weight) as f32),
            friction: L::all((FRICTION / self.weight) as f32),
        }
    }
}

impl<L: Rows> Gust<L> {
    /// The drag on points that have these tangents' ends, as in `ClothMesh`.
    #[inline(always)]
    pub fn drag(
        &self,
        rows: &[f32x4],
        tangents: &[[u16; GROUP]; 4],
        position: Vector<L>,
        velocity: Vector<L>,
    ) -> Drag<L> {
        let [a, b, c, d] = *tangents;
        let u = L::to_lanes(L::difference(L::gather(rows, b), L::gather(rows, a)));
        let v = L::to_lanes(L::difference(L::gather(rows, d), L::gather(rows, c)));
        let normal = Vector {
            x: u.y * v.z - u.z * v.y,
            y: u.z * v.x - u.x * v.z,
            z: u.x * v.y - u.y * v.x,
        };
        let mut sideways = L::all(0.0);
        for &(cycles, phase, strength) in &self.waves {
            sideways = sideways + wave(cycles.dot(position) - phase) * strength;
        }
        let wind = self.wind + self.side * sideways;
        let (speed, one) = ((wind - velocity).length(), L::all(1.0));
        // An implicit step, which can't overshoot the wind however light the cloth is.
        let share = |coefficient: L| {
            let rate = coefficient * speed + L::all((DAMPING * STEP_SECONDS) as f32);
            rate / (one + rate)
        };
        let along = share(self.friction);
        Drag {
            wind,
            normal: normal * (one / normal.length()),
            along,
            across: share(self.pressure) - along,
        }
    }
}

/// Nearly the sine of `cycles` whole turns, made of parabolas.
#[inline(always)]
fn wave<L: Lanes>(cycles: L) -> L {
    // Adding this leaves a float no bits for its fraction, which rounds it.
    let rounder = L::all(12_582_912.0);
    let part = cycles - ((cycles + rounder) - rounder);
    part * (L::all(8.0) - L::all(16.0) * part.at_least(-part))
}
