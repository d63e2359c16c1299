//! Models, animation bases, clothes and paint.

use whipcord_entities::text::quote;
use whipcord_entities::{Appearance, Dangle, Image, Material, ranges};
use whipcord_motion::{Easing, Fade};
use whipcord_retarget::JointMap;
use whipcord_scripting_macros::{Options, Output, Param, api};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value, read, suggestion};

use super::color::HexColor;
use super::params::Name;
use super::table::{Call, List, Nullable, Options as _, Shape, Type};
use crate::host::Base;
use crate::world::{Aspect, ModelChoice};

pub(super) struct BaseCalls;

#[api]
impl BaseCalls {
    /// Names a skeleton with a library of clips, which many models can share. It throws if a file can't
    /// be used.
    fn define_base(call: &Call, id: Name, options: BaseOptions) -> Result<()> {
        let BaseOptions {
            model,
            clips,
            idle,
            walk,
            run,
            back,
            left,
            right,
            jump,
            fall,
            death,
            map,
        } = options;
        let gait = [idle, walk, run, back, left, right, jump, fall, death]
            .map(|name| name.map(|name| name.0));
        let base = Base {
            model: model.0,
            files: clips.map(|files| files.0).unwrap_or_default(),
            gait,
            map: map.map(|map| map.0).unwrap_or_default(),
        };
        call.host
            .define_base(call.run, id.0, base)
            .map_err(ScriptError::range_error)
    }

    /// The ids of the defined bases, sorted.
    fn bases(call: &Call) -> List<String> {
        call.host.base_ids().into_iter().collect()
    }
}

pub(super) struct CharacterCalls;

#[api]
impl CharacterCalls {
    /// Gives them a streamed glTF, FBX or VRM model, or with `null` the built-in body. It throws if the
    /// file can't be used, and then they keep their last model.
    #[method]
    fn set_model(
        call: &Call,
        model: Nullable<ModelName>,
        options: Option<ModelOptions>,
    ) -> Result<bool> {
        let ModelOptions { base, scale } = options.unwrap_or_default();
        if model.0.is_none() && (base.is_some() || scale.is_some()) {
            return Err(ScriptError::type_error(
                "the built-in body has no base or scale, so give a model too",
            ));
        }
        let choice = model.0.map(|model| choice(model, base, scale));
        call.host
            .set_model(call.run, call.id(), choice)
            .map_err(ScriptError::range_error)
    }

    /// The name of their model, or `null` for the built-in body.
    #[getter]
    fn model(call: &Call) -> Option<String> {
        Some(
            call.player()
                .record
                .entity
                .appearance()
                .model
                .as_ref()?
                .name
                .clone(),
        )
    }

    /// Puts on a skinned mesh that moves with the body, in one of up to 16 slots of any name. `null`
    /// takes it off.
    #[method]
    fn wear(call: &Call, slot: Name, model: Nullable<ModelName>) -> Result<bool> {
        call.host
            .wear(
                call.run,
                call.id(),
                slot.0,
                model.0.as_ref().map(|model| &*model.0),
            )
            .map_err(ScriptError::range_error)
    }

    /// The model in each slot.
    #[getter]
    fn worn(call: &Call) -> Slots {
        let player = call.player();
        Slots(Value::object(
            player
                .record
                .entity
                .appearance()
                .worn
                .iter()
                .map(|worn| (worn.slot.clone(), worn.model.as_str().into())),
        ))
    }

    /// Shows or hides one of their model's meshes. It returns `false` if there is none of that name.
    #[method]
    fn set_part_visible(call: &Call, name: Name, visible: bool) -> Result<bool> {
        if !is_known(call, "mesh", name.0, &call.host.part_names(call.id())) {
            return Ok(false);
        }
        check_room(call, "hidden meshes", |own| {
            own.hidden_parts
                .iter()
                .filter(|own| *own != name.0 && !visible)
                .count()
        })?;
        Ok(dress(call, Aspect::Part(name.0.into()), |own| {
            own.hidden_parts.extend((!visible).then(|| name.0.into()))
        }))
    }

    /// Shows or hides them, with all that they hold. Other clients are not sent one who is hidden.
    #[method]
    fn set_visible(call: &Call, visible: bool) -> bool {
        call.world_mut()
            .set_visible(call.id(), call.run.id, visible)
    }

    /// Eases a morph target to a weight from 0 to 1, over `ms`. It returns `false` if their model has
    /// none of that name.
    #[method]
    fn set_morph(call: &Call, name: Name, weight: Share, ms: Option<Milliseconds>) -> Result<bool> {
        let morphs = call
            .world()
            .rig_of(call.id())
            .map(|rig| rig.spec().morphs.clone())
            .unwrap_or_default();
        if !is_known(
            call,
            "morph target",
            name.0,
            &Vec::from_iter(morphs.iter().map(|morph| morph.name.clone())),
        ) {
            return Ok(false);
        }
        check_room(call, "morph targets set", |own| {
            own.morphs.iter().filter(|(own, _)| own != name.0).count()
        })?;
        let (now, at_rest) = (
            call.host.now(),
            morphs
                .iter()
                .find(|morph| morph.name == name.0)
                .map_or(0.0, |morph| morph.weight.clamp(0.0, 1.0)),
        );
        let set = call
            .player()
            .record
            .entity
            .appearance()
            .morphs
            .iter()
            .find(|(own, _)| own == name.0)
            .map(|(_, fade)| fade.value(now));
        let fade = Fade {
            from: set.unwrap_or(100.0 * f64::from(at_rest)),
            to: 100.0 * weight.0,
            start: now,
            duration: ms.map_or(0.0, |ms| ms.0 / 1000.0),
            easing: Easing::EaseInOut,
        };
        Ok(dress(call, Aspect::Morph(name.0.into()), |own| {
            own.morphs.push((name.0.into(), fade))
        }))
    }

    /// Colours the built-in body. Whatever is left out, or all of it with `null`, follows from their id.
    #[method]
    fn set_appearance(call: &Call, colors: Nullable<BodyColors>) -> bool {
        let BodyColors {
            skin,
            hair,
            shirt,
            trousers,
            hat,
        } = colors.0.unwrap_or_default();
        dress(call, Aspect::Colors, |own| {
            own.colors = [skin, hair, shirt, trousers, hat].map(|color| color?.number())
        })
    }
}

/// What characters and props have alike.
pub(super) struct PaintCalls;

#[api]
impl PaintCalls {
    /// Paints the model in place of its own materials. `null` gives those back.
    #[method]
    fn set_material(call: &Call, material: Nullable<MaterialOptions>) -> Result<bool> {
        let material = material
            .0
            .map(|options| options.resolve(call))
            .transpose()?;
        Ok(dress(call, Aspect::Material, |own| own.material = material))
    }
}

pub(super) fn choice(
    model: ModelName,
    base: Option<Label>,
    scale: Option<ModelScale>,
) -> ModelChoice {
    ModelChoice {
        name: model.0,
        base: base.map(|base| base.0),
        scale: scale.map(|scale| scale.0.to_bits()),
        is_prop: false,
    }
}

pub(super) fn dress(call: &Call, aspect: Aspect, set: impl FnOnce(&mut Appearance)) -> bool {
    call.world_mut().dress(call.id(), call.run.id, aspect, set)
}

/// Whether a name is among those of a model. If not, this warns once.
fn is_known(call: &Call, what: &str, name: &str, known: &[String]) -> bool {
    let is_known = known.iter().any(|own| own == name) && whipcord_entities::text::is_label(name);
    if !is_known {
        let text = || {
            format!(
                "{}: the model has no {what} named {}{}",
                call.label,
                quote(name),
                suggestion(name, known.iter().map(String::as_str))
            )
        };
        call.host
            .logger
            .warn_once_about(call.run, &format!("{what} {name}"), text);
    }
    is_known
}

fn check_room(call: &Call, what: &str, others: impl FnOnce(&Appearance) -> usize) -> Result<()> {
    if others(call.player().record.entity.appearance()) >= ranges::MAX_SET_PARTS {
        return Err(ScriptError::range_error(format!(
            "a character can have at most {} {what}",
            ranges::MAX_SET_PARTS
        )));
    }
    Ok(())
}

#[derive(Output)]
#[output(ty = Type::Record(Box::new(Type::String)))]
struct Slots(Value);

#[derive(Param)]
#[param(read = model_name, ty = Type::String)]
pub(super) struct ModelName(pub(super) String);

fn model_name(reader: &Reader) -> Result<String> {
    read::model(reader).map(String::from)
}

#[derive(Param)]
#[param(read = label, ty = Type::String)]
pub(super) struct Label(pub(super) String);

fn label(reader: &Reader) -> Result<String> {
    reader.label(ranges::NAME_BYTES).map(String::from)
}

#[derive(Param)]
#[param(read = files, ty = Type::String.array())]
struct Files(Vec<String>);

fn files(reader: &Reader) -> Result<Vec<String>> {
    reader.list(0..=256, "files", model_name)
}

#[derive(Param)]
#[param(read = joint_map, ty = Type::Record(Box::new(Type::String)))]
struct Pairs(JointMap);

fn joint_map(reader: &Reader) -> Result<JointMap> {
    reader
        .any_object()?
        .entries()
        .map(|(joint, node)| Ok((joint.into(), node.text(ranges::NAME_BYTES)?.into())))
        .collect()
}

#[derive(Param)]
#[param(number = ranges::MODEL_SCALE)]
pub(super) struct ModelScale(pub(super) f64);

#[derive(Param)]
#[param(number = ranges::UNIT)]
struct Share(f64);

#[derive(Param)]
#[param(number = ranges::FADE_MS)]
struct Milliseconds(f64);

#[derive(Param)]
#[param(number = ranges::DANGLE_ANGLE)]
struct Degrees(f64);

#[derive(Param)]
#[param(read = tiling, ty = Type::Bounded(ranges::TILING).or(Type::list(Type::Bounded(ranges::TILING), 2..=2)))]
struct Tiling([f64; 2]);

fn tiling(reader: &Reader) -> Result<[f64; 2]> {
    match reader.value() {
        Value::Number(_) => reader.number(ranges::TILING).map(|times| [times; 2]),
        _ => reader
            .list(2..=2, "numbers", |times| times.number(ranges::TILING))
            .map(|times| [times[0], times[1]]),
    }
}

/// A base's files. The clips of its gait are guessed from their names, unless they are given.
#[derive(Options)]
struct BaseOptions {
    /// The streamed model that has the skeleton.
    model: ModelName,
    /// Further streamed files, whose clips are added to the model's own.
    clips: Option<Files>,
    /// Standing still.
    idle: Option<Label>,
    /// Walking ahead.
    walk: Option<Label>,
    /// Running ahead.
    run: Option<Label>,
    /// Going backwards.
    back: Option<Label>,
    /// Going sideways to the left.
    left: Option<Label>,
    /// Going sideways to the right.
    right: Option<Label>,
    /// In the air.
    jump: Option<Label>,
    /// In a long fall.
    fall: Option<Label>,
    /// Dying.
    death: Option<Label>,
    /// For a humanoid whose joints are not recognised: our joints' names, each with the model's.
    map: Option<Pairs>,
}

/// How a model is used.
#[derive(Options)]
struct ModelOptions {
    /// The id of a base, or the name of another model. The default is the model's own skeleton and clips.
    base: Option<Label>,
    /// Multiplies the size that the file has.
    scale: Option<ModelScale>,
}

/// The colours of the built-in body.
#[derive(Options)]
struct BodyColors {
    /// The face and the hands.
    skin: Option<HexColor>,
    /// The hair and any beard.
    hair: Option<HexColor>,
    /// The tunic.
    shirt: Option<HexColor>,
    /// The legs.
    trousers: Option<HexColor>,
    /// Giving it a colour puts a hat on.
    hat: Option<HexColor>,
}

/// What a model is painted with. Images are named as models are, and are PNG, JPEG, WebP or KTX2 files under `stream/`.
#[derive(Options)]
struct MaterialOptions {
    /// It tints the texture.
    color: Option<HexColor>,
    /// The image of its colours.
    texture: Option<Label>,
    /// For the texture `bricks`, the default is `bricks_normal` if that is beside it.
    normal_map: Option<Label>,
    /// For the texture `bricks`, the default is `bricks_spec` if that is beside it.
    specular_map: Option<Label>,
    /// How often the images repeat: both ways, or across and along.
    tiling: Option<Tiling>,
}

impl MaterialOptions {
    fn resolve(self, call: &Call) -> Result<Material> {
        let find = |name: Option<Label>| {
            name.map(|name| call.host.find_image(&name.0))
                .transpose()
                .map_err(ScriptError::range_error)
        };
        let texture = find(self.texture)?;
        let beside =
            |ending| -> Option<Image> { call.host.image_beside(texture.as_ref()?, ending) };
        let (normal, specular) = (
            find(self.normal_map)?.or_else(|| beside("_normal")),
            find(self.specular_map)?.or_else(|| beside("_spec")),
        );
        Ok(Material {
            color: self.color.and_then(|color| color.number()),
            images: [texture, normal, specular],
            tiling: self.tiling.map_or([1.0; 2], |tiling| tiling.0),
        })
    }
}

/// How an attached prop swings from its joint. Each client simulates that.
#[derive(Options)]
pub(super) struct DangleOptions {
    /// The furthest that it swings, in degrees.
    #[field(default = 60)]
    max_angle: Degrees,
    /// How quickly a swing dies down.
    #[field(default = 0.2)]
    damping: Share,
}

impl From<DangleOptions> for Dangle {
    fn from(options: DangleOptions) -> Self {
        Self {
            max_angle: options.max_angle.0,
            damping: options.damping.0,
        }
    }
}

pub(super) fn shapes() -> Vec<Shape> {
    vec![
        BaseOptions::shape(),
        ModelOptions::shape(),
        BodyColors::shape(),
        MaterialOptions::shape(),
        DangleOptions::shape(),
    ]
}
