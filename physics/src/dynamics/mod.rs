//! Rigid bodies.
//!
//! [`Bodies`] has each body's state. Changes to it are quick, and can be read back at once. A
//! `Simulation`, which the feature `dynamics` adds, takes those changes and moves the bodies on.

mod bodies;
mod lash;
#[cfg(feature = "dynamics")]
mod simulation;

pub use self::bodies::{Bodies, MAX_ANGULAR_SPEED, MAX_SPEED, Material, RigidBody};
pub use self::lash::LashContact;
#[cfg(feature = "dynamics")]
pub use self::simulation::{Impact, Progress, Pusher, STEP_RATE, Simulation, Tether, TetherEnd};
