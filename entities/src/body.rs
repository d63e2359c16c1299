//! The part that says how an entity behaves physically.

use serde::{Deserialize, Serialize};

/// How a game should simulate a world prop. Whipcord only carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropPhysics {
    /// Solid and fixed.
    #[default]
    Static,
    /// Solid and falling.
    Rigid,
    /// Not solid.
    None,
}

/// How an entity behaves physically.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// How a game should simulate it.
    pub physics: PropPhysics,
}
