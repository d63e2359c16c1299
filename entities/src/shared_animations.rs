//! The animations and bases that a server gives its clients' scripts.

use whipcord_motion::DefinitionId;

use crate::text::is_label;
use crate::{RiggedModel, ranges};

/// An animation base, ready for a client's own NPCs.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedBase {
    /// The id that `defineBase` gave it.
    pub id: String,
    /// Its own model.
    pub model: RiggedModel,
    /// Its clips, by name.
    pub clips: Vec<(String, DefinitionId)>,
}

/// What client scripts can play without asking the server.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SharedAnimations {
    /// The defined animations, by name.
    pub animations: Vec<(String, DefinitionId)>,
    /// The defined bases.
    pub bases: Vec<SharedBase>,
}

impl SharedAnimations {
    /// Everything that it needs from the library.
    pub fn definitions(&self) -> impl Iterator<Item = DefinitionId> {
        let clips = self.bases.iter().flat_map(|base| &base.clips);
        let named = self.animations.iter().chain(clips).map(|(_, id)| *id);
        named.chain(
            self.bases
                .iter()
                .flat_map(|base| base.model.model.definitions()),
        )
    }

    /// Whether clients would accept it.
    pub fn is_valid(&self) -> bool {
        let mut named = self
            .animations
            .iter()
            .chain(self.bases.iter().flat_map(|base| &base.clips));
        self.definitions().count() <= ranges::MAX_SHARED_ANIMATIONS
            && named.all(|(name, _)| is_label(name))
            && self
                .bases
                .iter()
                .all(|base| is_label(&base.id) && base.model.is_valid())
    }
}
