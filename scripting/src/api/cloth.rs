//! Props that are cloth.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use whipcord_entities::text::quote;
use whipcord_entities::{Cloth, ranges};
use whipcord_motion::cloth::ClothSettings;
use whipcord_scripting_values::{Result, ScriptError};

use super::colliders::change_body;
use super::table::{Call, Nullable, Options, Param, api};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Top,
    Left,
    Right,
    None,
}

const SIDES: &[(&str, Side)] = &[
    ("top", Side::Top),
    ("left", Side::Left),
    ("right", Side::Right),
    ("none", Side::None),
];

pub(super) struct PropCalls;

#[api]
impl PropCalls {
    /// Makes its model cloth, which clients simulate and which is not solid. `null` makes it an
    /// ordinary prop again.
    #[method]
    fn set_cloth(call: &Call, options: Nullable<ClothOptions>) -> Result<bool> {
        if call.world().props.get(call.id()).is_none() {
            return Ok(false);
        }
        let cloth = options.0.map(|options| cloth(call, options)).transpose()?;
        change_body(call, |body| body.cloth = cloth.map(Arc::new))
    }
}

/// What a cloth is made of, and how it hangs.
#[derive(Options)]
pub(super) struct ClothOptions {
    /// The edge that follows the prop. `'top'`, the default, is its highest in the world now.
    /// `'left'` and `'right'` are the model's edges toward −x and +x.
    pin: Option<Pin>,
    /// In kg/m².
    #[field(default = ClothSettings::default().weight)]
    weight: Weight,
    /// How much it resists folding.
    #[field(default = ClothSettings::default().stiffness)]
    stiffness: Stiffness,
}

#[derive(Param)]
#[param(words = SIDES)]
struct Pin(Side);

#[derive(Param)]
#[param(number = ranges::CLOTH_WEIGHT)]
struct Weight(f64);

#[derive(Param)]
#[param(number = ranges::UNIT)]
struct Stiffness(f64);

fn cloth(call: &Call, options: ClothOptions) -> Result<Cloth> {
    let model = call.prop().model().to_owned();
    let file = call.host.cloth_file(&model)?;
    if file.is_none() && !model.eq_ignore_ascii_case(Cloth::SHEET) {
        return Err(ScriptError::type_error(format!(
            "the model {} can't be cloth: it is neither {} nor a glTF file that a running resource streams",
            quote(&model),
            Cloth::SHEET
        )));
    }
    let mut settings = ClothSettings::default();
    (settings.weight, settings.stiffness) = (options.weight.0, options.stiffness.0);
    settings.pinned_side = match options.pin.map_or(Side::Top, |pin| pin.0) {
        Side::Top => Some((resting_rotation(call).inverse() * DVec3::Z).normalize()),
        Side::Left => Some(DVec3::NEG_X),
        Side::Right => Some(DVec3::X),
        Side::None => None,
    };
    Ok(Cloth::new(file, settings))
}

/// The prop's rotation in the world, with any body that carries it at rest. So a cape gets the same
/// pins whatever its wearer is playing.
fn resting_rotation(call: &Call) -> DQuat {
    let (world, mut rotation, mut id) = (call.world(), DQuat::IDENTITY, call.id());
    while let Some(place) = world.props.get(id).map(|prop| prop.place()) {
        rotation = place.rotation * rotation;
        let Some(attachment) = place.attachment else {
            break;
        };
        id = attachment.holder;
        if world.props.get(id).is_none() {
            let joint = world
                .poser
                .skeleton()
                .joints()
                .get(usize::from(attachment.joint));
            rotation = joint.map_or(rotation, |joint| joint.rest.rotation * rotation);
        }
    }
    rotation
}
