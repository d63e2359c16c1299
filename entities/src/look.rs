//! The part that says what an entity looks like.

use glam::DVec3;

use crate::ranges;
use crate::text::{is_label, is_model_name, is_nickname};

/// What an entity looks like.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The name to show with it, such as a player's nickname. It need not be unique.
    pub name: Option<String>,
    /// A relative path or a bare name, to be compared without case.
    pub model: Option<String>,
    /// Its size along its own axes.
    pub scale: DVec3,
    /// An invisible entity is sent to no client but its owner's.
    pub visible: bool,
    /// Whether a game should show it alight, like a torch. Whipcord only carries it.
    pub lit: bool,
    /// The paint of a built-in shape, as `0xRRGGBB`.
    pub color: Option<u32>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            name: None,
            model: None,
            scale: DVec3::ONE,
            visible: true,
            lit: false,
            color: None,
        }
    }
}

impl Look {
    pub(crate) fn is_valid(&self) -> bool {
        self.name.as_deref().is_none_or(is_nickname)
            && self
                .model
                .as_deref()
                .is_none_or(|model| is_label(model) && is_model_name(model))
            && ranges::SCALE.contains_all(self.scale)
            && self.color.is_none_or(|color| color <= 0xff_ff_ff)
    }
}
