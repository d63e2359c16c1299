//! The path along which clients move a prop to its new place. On the server, the prop is already
//! there.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::Transform;
use crate::clip::smoothstep;

/// The most that one leg is made to spin, in radians. It is safely under half a circle, beyond
/// which the leg would turn the other way.
const MOST_TURN: f64 = 2.5;

/// One section of a [`Glide`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    /// How long it takes.
    pub seconds: f64,
    /// Where it ends.
    pub position: DVec3,
    /// The prop's rotation at the end of the section.
    pub rotation: DQuat,
    /// How far its middle rises above the straight line, in metres.
    pub arc: f64,
}

impl Leg {
    /// The same movement as `count` legs of equal duration, given where it starts.
    pub fn split(
        self,
        position: DVec3,
        rotation: DQuat,
        count: usize,
    ) -> impl Iterator<Item = Self> {
        let (from, pieces) = (Transform { position, rotation }, count as f64);
        (1..=count).map(move |piece| {
            let end = self.after(&from, piece as f64 / pieces);
            Self {
                seconds: self.seconds / pieces,
                position: end.position,
                rotation: end.rotation.normalize(),
                // A piece of a parabola rises above its chord by the square of its length.
                arc: self.arc / (pieces * pieces),
            }
        })
    }

    /// Where the prop is after the share `u` of the leg.
    fn after(&self, from: &Transform, u: f64) -> Transform {
        Transform {
            position: from.position.lerp(self.position, u)
                + DVec3::Z * (4.0 * self.arc * u * (1.0 - u)),
            rotation: from.rotation.slerp(self.rotation, u),
        }
    }
}

/// A prop's position and rotation as a function of the server's clock.
///
/// ```
/// use glam::{DQuat, DVec3};
/// use whipcord_motion::{Glide, Leg};
///
/// let rotation = DQuat::IDENTITY;
/// let legs = vec![Leg { seconds: 2.0, position: DVec3::X * 4.0, rotation, arc: 1.0 }];
/// let glide = Glide { start: 10.0, position: DVec3::ZERO, rotation, smooth: false, legs };
///
/// assert_eq!(glide.at(11.0).unwrap().position, DVec3::new(2.0, 0.0, 1.0));
/// assert_eq!(glide.at(12.0), None);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glide {
    /// The server time at which the glide starts.
    pub start: f64,
    /// The prop's position at the start.
    pub position: DVec3,
    /// The prop's rotation at the start.
    pub rotation: DQuat,
    /// Whether the prop eases in at the start of the whole path and eases out at its end.
    pub smooth: bool,
    /// The sections of the path, in order.
    pub legs: Vec<Leg>,
}

impl Glide {
    /// The server time at which it arrives.
    pub fn end(&self) -> f64 {
        self.start + self.legs.iter().map(|leg| leg.seconds).sum::<f64>()
    }

    /// Where the prop is at `now`, or `None` once it has arrived.
    pub fn at(&self, now: f64) -> Option<Transform> {
        let seconds = self.end() - self.start;
        let share = Some((now - self.start).max(0.0) / seconds).filter(|&share| share < 1.0)?;
        let mut left = seconds
            * if self.smooth {
                smoothstep(share)
            } else {
                share
            };
        let mut from = Transform {
            position: self.position,
            rotation: self.rotation,
        };
        for leg in &self.legs {
            if left < leg.seconds {
                return Some(leg.after(&from, left / leg.seconds));
            }
            left -= leg.seconds;
            from = Transform {
                position: leg.position,
                rotation: leg.rotation,
            };
        }
        None
    }

    /// Like [`at`](Self::at), for a prop that also spins at this angular velocity in rad/s.
    pub fn spun_at(&self, spin: DVec3, now: f64) -> Option<Transform> {
        let mut shown = self.at(now)?;
        if spin != DVec3::ZERO {
            let turn = DQuat::from_scaled_axis(spin * (now - self.start).max(0.0));
            shown.rotation = turn * shown.rotation;
        }
        Some(shown)
    }

    /// The same path in at most `most_legs` legs, whose own rotations follow a spin. A leg can turn
    /// by less than half a circle, so a spin that needs more legs loses whole turns. It still ends
    /// with the right rotation.
    pub fn with_spin_in_legs(&self, spin: DVec3, most_legs: usize) -> Self {
        let seconds = self.end() - self.start;
        let share_of = |part: f64| if seconds > 0.0 { part / seconds } else { 0.0 };
        let pieces = |leg: &Leg, angle: f64| {
            ((angle.abs() * share_of(leg.seconds) / MOST_TURN).ceil() as usize).max(1)
        };
        let mut angle = spin.length() * seconds;
        angle -= ((angle - most_legs as f64 * MOST_TURN) / TAU)
            .floor()
            .max(0.0)
            * TAU;
        while angle > PI
            && self
                .legs
                .iter()
                .map(|leg| pieces(leg, angle))
                .sum::<usize>()
                > most_legs
        {
            angle -= TAU;
        }
        let mut legs = Vec::new();
        let (mut from, mut elapsed) = ((self.position, self.rotation), 0.0);
        for (index, leg) in self.legs.iter().enumerate() {
            let room = most_legs.saturating_sub(legs.len() + self.legs.len() - index - 1);
            for mut piece in leg.split(from.0, from.1, pieces(leg, angle).min(room).max(1)) {
                elapsed += piece.seconds;
                let turn = spin.normalize_or_zero() * angle * share_of(elapsed);
                piece.rotation = (DQuat::from_scaled_axis(turn) * piece.rotation).normalize();
                legs.push(piece);
            }
            from = (leg.position, leg.rotation);
        }
        Self { legs, ..*self }
    }
}
