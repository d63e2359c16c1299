//! Poses, lashes and ropes.

mod capsule;
mod held;
pub mod rope;

pub use capsule::Capsule;
pub use held::{Collide, Grip, HANDLE_LENGTH, Hand, PhysicalProp, Physics, PropKind};
