//! The part that says how an entity is dressed: its rigged model, its clothes and its paint.

use whipcord_motion::rig::Model;
use whipcord_motion::{DefinitionId, Fade};

use crate::animation::is_valid_fade;
use crate::ranges;
use crate::text::{is_label, is_relative_path};

/// The parts of the built-in body that can be given a colour, in the order of [`Appearance::colors`].
pub const COLORED_PARTS: [&str; 5] = ["skin", "hair", "shirt", "trousers", "hat"];

/// A streamed model whose nodes are posed.
#[derive(Clone, Debug, PartialEq)]
pub struct RiggedModel {
    /// A path under `stream/` or a bare name, as for a prop.
    pub name: String,
    /// Its rig and its gait.
    pub model: Model,
}

/// A skinned mesh that moves with a character.
#[derive(Clone, Debug, PartialEq)]
pub struct Worn {
    /// The script's name for where it is worn.
    pub slot: String,
    /// A path under `stream/` or a bare name.
    pub model: String,
    /// Its rig, which says what each node follows.
    pub rig: DefinitionId,
}

/// A streamed image.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The resource that streams it.
    pub resource: String,
    /// Its path within that resource.
    pub path: String,
}

/// What a model is painted with, in place of its own materials.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// As `0xRRGGBB`. It tints the texture.
    pub color: Option<u32>,
    /// The colour texture, the normal map and the specular map.
    pub images: [Option<Image>; 3],
    /// How often the images repeat, across and along.
    pub tiling: [f64; 2],
}

/// How an attached prop swings from its joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dangle {
    /// In degrees from where it is attached.
    pub max_angle: f64,
    /// How quickly a swing dies down, from 0 to 1.
    pub damping: f64,
}

/// What is shown above a character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nameplate {
    /// Plain text, in place of its name.
    pub text: Option<String>,
    /// As `0xRRGGBB`.
    pub color: Option<u32>,
    /// Whether there is no nameplate at all.
    pub is_hidden: bool,
    /// Whether its health is shown. With `None`, it is once the character is hurt.
    pub shows_health: Option<bool>,
}

/// How an entity is dressed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// A character without one has the built-in body. A prop has one once it has been animated.
    pub model: Option<RiggedModel>,
    /// Sorted by slot.
    pub worn: Vec<Worn>,
    /// The names of the model's nodes whose meshes are not drawn.
    pub hidden_parts: Vec<String>,
    /// The morph targets that scripts have set. Their weights are in percent.
    pub morphs: Vec<(String, Fade)>,
    /// `None` leaves the model's own.
    pub material: Option<Material>,
    /// For each of the [`COLORED_PARTS`], as `0xRRGGBB`.
    pub colors: [Option<u32>; 5],
    /// Only for an attached prop.
    pub dangle: Option<Dangle>,
    /// What it is saying, and the server time until which that is shown.
    pub speech: Option<(String, f64)>,
    /// What is shown above a character.
    pub nameplate: Nameplate,
}

impl Appearance {
    /// What an entity has until a script dresses it.
    pub const PLAIN: Self = Self {
        model: None,
        worn: Vec::new(),
        hidden_parts: Vec::new(),
        morphs: Vec::new(),
        material: None,
        colors: [None; 5],
        dangle: None,
        speech: None,
        nameplate: Nameplate {
            text: None,
            color: None,
            is_hidden: false,
            shows_health: None,
        },
    };

    /// Its rig and its gait, if it has a rigged model.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref().map(|rigged| &rigged.model)
    }

    /// What it is shown to be saying at a server time.
    pub fn says(&self, now: f64) -> Option<&str> {
        let (text, until) = self.speech.as_ref()?;
        (now < *until).then_some(text)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_color = |color: &u32| *color <= 0xff_ff_ff;
        let is_material = |material: &Material| {
            material.color.iter().all(is_color)
                && material
                    .images
                    .iter()
                    .flatten()
                    .all(|image| is_label(&image.resource) && is_relative_path(&image.path))
                && material
                    .tiling
                    .iter()
                    .all(|&times| ranges::TILING.contains(times))
        };
        self.model.iter().all(RiggedModel::is_valid)
            && self.worn.len() <= ranges::MAX_WORN
            && self
                .worn
                .iter()
                .all(|worn| is_label(&worn.slot) && is_label(&worn.model))
            && self.hidden_parts.len().max(self.morphs.len()) <= ranges::MAX_SET_PARTS
            && self.hidden_parts.iter().all(|name| is_label(name))
            && self
                .morphs
                .iter()
                .all(|(name, fade)| is_label(name) && is_valid_fade(fade))
            && self.material.iter().all(is_material)
            && self.nameplate.color.iter().all(is_color)
            && self
                .nameplate
                .text
                .iter()
                .all(|text| text.len() <= ranges::NAME_BYTES)
            && self.colors.iter().flatten().all(is_color)
            && self.dangle.is_none_or(|dangle| {
                ranges::DANGLE_ANGLE.contains(dangle.max_angle)
                    && ranges::UNIT.contains(dangle.damping)
            })
            && self.speech.iter().all(|(text, until)| {
                text.len() <= ranges::NAME_BYTES && ranges::SERVER_TIME.contains(*until)
            })
    }
}

impl RiggedModel {
    pub(crate) fn is_valid(&self) -> bool {
        let Model {
            scale, pace, gait, ..
        } = &self.model;
        is_label(&self.name)
            && ranges::MODEL_SCALE.contains(*scale)
            && [pace.walk, pace.run]
                .iter()
                .all(|&metres| ranges::STRIDE.contains(metres))
            && gait.iter().flatten().all(|clip| {
                (0.0..=601.0).contains(&clip.cycle.seconds) && clip.cycle.start.abs() <= 1.0
            })
    }
}
