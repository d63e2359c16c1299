//! What a hand holds: a rope, a whip or a chain, and its settings.

use serde::{Deserialize, Serialize};

/// The length of a whip's handle, in metres. No prop's `length` includes it.
pub const HANDLE_LENGTH: f64 = 0.45;

/// The three things that a hand can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropKind {
    /// A rope of uniform mass that hangs from the hand.
    Rope,
    /// A handle and a tapered lash.
    Whip,
    /// A chain moves like a rope, but clients draw it as links.
    Chain,
}

/// One of a body's hands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hand {
    /// The right hand.
    #[default]
    Right,
    /// The left hand.
    Left,
}

/// What a rope collides with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Collide {
    /// Nothing.
    Nothing,
    /// The floor, the holder and nearby bodies.
    #[default]
    FloorAndBodies,
    /// Only the floor.
    Floor,
}

/// How a whip's handle sits in the hand, in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grip {
    /// 0 continues the forearm; 90 points out of the fist.
    pub pitch: f64,
    /// A turn about the forearm, mirrored for the left hand.
    pub twist: f64,
}

impl Default for Grip {
    fn default() -> Self {
        Self {
            pitch: 90.0,
            twist: 0.0,
        }
    }
}

/// How a rope or lash moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Physics {
    /// In m/s².
    pub gravity: f64,
    /// Speed decays as `e^(-damping · t)`.
    pub damping: f64,
    /// The whole rope's mass in kg.
    pub mass: f64,
    /// Drag, which moves a light rope more.
    pub air: f64,
    /// The largest angle at a joint in degrees; 0 is free.
    pub bend: f64,
    /// At 0 the rope does not stretch. Above 0 it is a spring, and a higher value stretches less.
    pub stiffness: f64,
    /// What it collides with.
    pub collide: Collide,
    /// How firmly a lash keeps to the arc that `curl` and `sway` describe, 0–1.
    pub shape: f64,
    /// The arc's bend toward the handle's up, in degrees.
    pub curl: f64,
    /// The arc's bend toward the handle's right, in degrees.
    pub sway: f64,
    /// The coefficient of friction against the floor and bodies.
    pub friction: f64,
    /// The rope's diameter in metres.
    pub thickness: f64,
    /// The wind speed in m/s along the world's x axis.
    pub wind: f64,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            gravity: 9.8,
            damping: 0.3,
            mass: 0.5,
            air: 0.1,
            bend: 0.0,
            stiffness: 0.0,
            collide: Collide::default(),
            shape: 0.0,
            curl: 0.0,
            sway: 0.0,
            friction: 0.5,
            thickness: 0.02,
            wind: 0.0,
        }
    }
}

/// A rope, whip or chain in a player's hand.
///
/// ```
/// use whipcord_motion::{PhysicalProp, PropKind, PropSetting};
///
/// let mut whip = PhysicalProp::new(PropKind::Whip);
/// whip.set(PropSetting::Pitch, 40.0);
/// assert_eq!((whip.length, whip.grip.pitch), (1.6, 40.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhysicalProp {
    /// Which of the three it is.
    pub kind: PropKind,
    /// How many pieces it is simulated as.
    pub segments: u8,
    /// In metres, without a whip's handle.
    pub length: f64,
    /// The hand that holds it.
    pub hand: Hand,
    /// How a whip's handle sits in the hand.
    pub grip: Grip,
    /// How it moves.
    pub physics: Physics,
}

impl PhysicalProp {
    /// A prop of this kind with every default.
    pub fn new(kind: PropKind) -> Self {
        let (segments, length) = match kind {
            PropKind::Rope => (16, 1.2),
            PropKind::Whip => (20, 1.6),
            PropKind::Chain => (24, 1.5),
        };
        Self {
            kind,
            segments,
            length,
            hand: Hand::default(),
            grip: Grip::default(),
            physics: Physics::default(),
        }
    }
}

/// A setting of a physical prop that an animation's keys can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(
    missing_docs,
    reason = "each names a field of `PhysicalProp`, `Grip` or `Physics`"
)]
pub enum PropSetting {
    Hand,
    Pitch,
    Twist,
    Gravity,
    Damping,
    Mass,
    Air,
    Bend,
    Stiffness,
    Collide,
    Shape,
    Curl,
    Sway,
    Friction,
    Thickness,
    Wind,
}

impl PropSetting {
    /// Whether it switches at a key instead of blending.
    pub fn is_discrete(self) -> bool {
        matches!(self, Self::Hand | Self::Collide)
    }
}

impl PhysicalProp {
    /// Returns a setting as a number. The right hand is 0 and the left is 1. `collide` has the same
    /// numbers as in scripts.
    pub fn get(&self, setting: PropSetting) -> f64 {
        match setting {
            PropSetting::Hand => f64::from(self.hand as u8),
            PropSetting::Collide => f64::from(self.physics.collide as u8),
            _ => { *self }.number_mut(setting).map_or(0.0, |number| *number),
        }
    }

    /// Changes a setting, numbered as [`get`](Self::get) gives it.
    pub fn set(&mut self, setting: PropSetting, value: f64) {
        match self.number_mut(setting) {
            Some(number) => *number = value,
            None if setting == PropSetting::Hand => {
                self.hand = if value == 0.0 {
                    Hand::Right
                } else {
                    Hand::Left
                }
            }
            None => {
                self.physics.collide = match value as u8 {
                    0 => Collide::Nothing,
                    1 => Collide::FloorAndBodies,
                    _ => Collide::Floor,
                }
            }
        }
    }

    fn number_mut(&mut self, setting: PropSetting) -> Option<&mut f64> {
        let physics = &mut self.physics;
        Some(match setting {
            PropSetting::Hand | PropSetting::Collide => return None,
            PropSetting::Pitch => &mut self.grip.pitch,
            PropSetting::Twist => &mut self.grip.twist,
            PropSetting::Gravity => &mut physics.gravity,
            PropSetting::Damping => &mut physics.damping,
            PropSetting::Mass => &mut physics.mass,
            PropSetting::Air => &mut physics.air,
            PropSetting::Bend => &mut physics.bend,
            PropSetting::Stiffness => &mut physics.stiffness,
            PropSetting::Shape => &mut physics.shape,
            PropSetting::Curl => &mut physics.curl,
            PropSetting::Sway => &mut physics.sway,
            PropSetting::Friction => &mut physics.friction,
            PropSetting::Thickness => &mut physics.thickness,
            PropSetting::Wind => &mut physics.wind,
        })
    }
}
