//! The path along which clients move a prop to its new place. On the server, the prop is already
//! there.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::Transform;
use crate::clip::smoothstep;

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
