//! Keeps walkers out of each other's way.
//!
//! Each steers round those that it would soon meet, and keeps to the right when it has the choice. Then
//! its step is cut short if it would still come too close, so two never pass through each other.

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;

use crate::character::{HEIGHT, RADIUS};

/// No walker steps nearer to another than this, in metres.
pub const PERSONAL_SPACE: f64 = 2.0 * RADIUS;
/// They try to pass at this distance.
const COMFORT: f64 = PERSONAL_SPACE + 0.15;
/// They look this far ahead, in seconds.
const HORIZON: f64 = 1.5;
/// They see others within this distance, which is also the size of a cell.
const SIGHT: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
struct Walker {
    position: DVec3,
    velocity: DVec2,
    /// The one that was added to its cell before it.
    next: Option<u32>,
}

/// Everyone who is standing or walking, for one step.
#[derive(Debug, Default)]
pub struct Crowd {
    walkers: Vec<Walker>,
    /// The last walker of each cell.
    cells: FxHashMap<(u32, IVec2), u32>,
    /// Those around the walker that [`look_from`](Self::look_from) was last called for.
    near: Vec<(DVec2, DVec2)>,
}

fn cell(point: DVec2) -> IVec2 {
    (point / (2.0 * SIGHT)).floor().as_ivec2()
}

impl Crowd {
    /// Removes everyone.
    pub fn clear(&mut self) {
        self.walkers.clear();
        self.cells.clear();
    }

    /// Adds someone, and gives their index.
    pub fn add(&mut self, dimension: u32, position: DVec3, velocity: DVec2) -> usize {
        let next = self.cells.insert(
            (dimension, cell(position.truncate())),
            self.walkers.len() as u32,
        );
        self.walkers.push(Walker {
            position,
            velocity,
            next,
        });
        self.walkers.len() - 1
    }

    /// Notes that someone has taken their step.
    pub fn moved(&mut self, index: usize, position: DVec3, velocity: DVec2) {
        (self.walkers[index].position, self.walkers[index].velocity) = (position, velocity);
    }

    /// Chooses the walker that the other methods are about.
    pub fn look_from(&mut self, dimension: u32, index: usize) {
        let own = self.walkers[index].position;
        let [low, high] = [-SIGHT, SIGHT].map(|reach| cell(own.truncate() + reach));
        self.near.clear();
        for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))) {
            for other in
                std::iter::successors(self.cells.get(&(dimension, at)).copied(), |&other| {
                    self.walkers[other as usize].next
                })
            {
                let Walker {
                    position, velocity, ..
                } = self.walkers[other as usize];
                let offset = position - own;
                if other as usize != index
                    && offset.z.abs() < HEIGHT
                    && offset.truncate().length_squared() < SIGHT * SIGHT
                {
                    self.near.push((offset.truncate(), velocity));
                }
            }
        }
    }

    /// The velocity to walk with instead of the one that it wants, when its goal is this far away.
    pub fn steer(&self, wanted: DVec2, metres_left: f64) -> DVec2 {
        let (speed, mut aside) = (wanted.length(), DVec2::ZERO);
        for &(offset, velocity) in self
            .near
            .iter()
            .filter(|(offset, _)| offset.length() < metres_left + PERSONAL_SPACE)
        {
            let closing = wanted - velocity;
            let seconds = offset.dot(closing) / closing.length_squared().max(1e-6);
            let (left, miss) = (
                closing.perp().normalize_or_zero(),
                offset - closing * seconds,
            );
            if (0.0..HORIZON).contains(&seconds) && miss.length() < COMFORT {
                // It goes left only if the other is well to its right, so that two choose alike.
                let side = if miss.dot(left) < -0.15 { 1.0 } else { -1.0 };
                aside += left * side * (COMFORT + side * miss.dot(left)) / (seconds + 0.25);
            }
        }
        (wanted + aside.clamp_length_max(1.5 * speed)).clamp_length_max(speed)
    }

    /// Turns a step so that it goes round those who are in its way.
    pub fn deflect(&self, mut step: DVec2) -> DVec2 {
        let length = step.length();
        for &(offset, _) in [&self.near; 3].into_iter().flatten() {
            let (away, distance) = (step - offset).normalize_and_length();
            let least = PERSONAL_SPACE.min(offset.length());
            if distance < least {
                step = offset + away * (least + 1e-4);
            }
        }
        step.clamp_length_max(length)
    }

    /// Whether a step comes no nearer to anyone than is allowed, or than it already is.
    pub fn allows(&self, step: DVec2) -> bool {
        self.near.iter().all(|&(offset, _)| {
            let nearest =
                step * (offset.dot(step) / step.length_squared().max(1e-12)).clamp(0.0, 1.0);
            nearest.distance(offset) >= (PERSONAL_SPACE - 0.02).min(offset.length() - 1e-9)
        })
    }
}
