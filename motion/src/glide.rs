//! A prop's way to where the server already has it.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::Transform;
use crate::clip::smoothstep;

/// One stretch of a [`Glide`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    /// How long it takes.
    pub seconds: f64,
    /// Where it ends.
    pub position: DVec3,
    /// How the prop is turned there.
    pub rotation: DQuat,
    /// How far its middle rises above the straight line, in metres.
    pub arc: f64,
}

/// A prop's place as a function of the server's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glide {
    /// A server time.
    pub start: f64,
    /// Where the prop was then.
    pub position: DVec3,
    /// How it was turned.
    pub rotation: DQuat,
    /// Whether it gathers speed at the start of the whole way and slows at its end.
    pub smooth: bool,
    /// In order.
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
                let u = left / leg.seconds;
                let position = from.position.lerp(leg.position, u)
                    + DVec3::Z * (4.0 * leg.arc * u * (1.0 - u));
                return Some(Transform {
                    position,
                    rotation: from.rotation.slerp(leg.rotation, u),
                });
            }
            left -= leg.seconds;
            from = Transform {
                position: leg.position,
                rotation: leg.rotation,
            };
        }
        None
    }
}
