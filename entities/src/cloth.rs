//! What makes a prop cloth.

use whipcord_motion::cloth::ClothSettings;

use crate::{MeshFile, ranges};

/// A prop's cloth, which each client simulates for itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cloth {
    /// The file whose drawn triangles it is made of. `None` is the built-in sheet.
    pub file: Option<MeshFile>,
    /// What it is made of, and how it hangs.
    pub settings: ClothSettings,
}

impl Cloth {
    /// The built-in model that is made for cloth.
    pub const SHEET: &str = "shape:sheet";

    /// Cloth with these fields.
    pub fn new(file: Option<MeshFile>, settings: ClothSettings) -> Self {
        Self { file, settings }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let settings = &self.settings;
        self.file.iter().all(MeshFile::is_valid)
            && settings.pinned_side.is_none_or(|side| side.is_normalized())
            && ranges::CLOTH_WEIGHT.contains(settings.weight)
            && ranges::UNIT.contains(settings.stiffness)
    }
}
