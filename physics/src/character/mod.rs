//! The character controller, and the check that a server makes of a character's moves.
//!
//! A character's body is a capsule that floats a step's height above its feet, so low things pass
//! under it. Rays find the ground for the feet. The body moves a few centimetres at a time, and is
//! pushed out of whatever it then overlaps.
//!
//! ```
//! use glam::{DVec2, DVec3};
//! use whipcord_physics::Solids;
//! use whipcord_physics::character::{Character, Surroundings};
//!
//! let solids = Solids::new(true);
//! let world = Surroundings::new(&solids, 0);
//! let mut character = Character::new(DVec3::Z * 2.0);
//! for _ in 0..60 {
//!     character.step(&world, DVec2::X, 1.0 / 60.0, |_| {});
//! }
//! assert!(character.position().abs_diff_eq(DVec3::X, 1e-9));
//! ```

mod body;
mod camera;
mod controller;
mod ground;
mod passage;
mod tether;
mod trail;

pub use camera::camera_room;
pub use controller::Character;
pub use passage::{ESCAPE_METRES, Passage};
pub use tether::Tether;
pub use trail::Trail;

use crate::Solids;

/// The radius of a character's body, in metres.
pub const RADIUS: f64 = 0.3;
/// From the feet to the top of the head, in metres.
pub const HEIGHT: f64 = 1.8;
/// The highest step that a character walks up or down, in metres.
pub const STEP_HEIGHT: f64 = 0.35;
/// The steepest slope that a character stands on, in degrees.
pub const STEEPEST_DEGREES: f64 = 45.0;
/// In m/s².
pub const GRAVITY: f64 = 9.81;
/// The upward speed at the start of a jump, in m/s. It lifts the feet by just over a metre.
pub const JUMP_SPEED: f64 = 4.5;
/// A character below this height has fallen out of the world.
pub const FALL_OUT_HEIGHT: f64 = whipcord_entities::ranges::LOWEST_Z;
/// The longest time that one [`Character::step`] should cover, in seconds.
pub const STEP_SECONDS: f64 = 1.0 / 60.0;

/// What a character moves among.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Surroundings<'a> {
    /// The solids, where they are at the end of the step.
    pub solids: &'a Solids,
    /// The character's dimension.
    pub dimension: u32,
    /// The ropes that hold the character.
    pub tethers: &'a [Tether],
}

impl<'a> Surroundings<'a> {
    /// Surroundings with no tethers.
    pub fn new(solids: &'a Solids, dimension: u32) -> Self {
        Self {
            solids,
            dimension,
            tethers: &[],
        }
    }
}
