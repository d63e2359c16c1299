//! A character's appearance, health and root motion, and the animations that client scripts get.

use std::sync::Arc;

use glam::Vec3;
use prost::Message;
use whipcord_entities::{self as entities, ranges};
use whipcord_motion::rig::{self, Cycle};
use whipcord_motion::{DefinitionId, Pace};

use super::playback::Fade;
use super::tagged::{
    List, Result, Tagged, read, read_list, read_optional, write, write_list, write_optional,
};

#[derive(Clone, PartialEq, Message)]
pub(super) struct Appearance {
    #[prost(message, optional, tag = "1")]
    model: Option<Model>,
    #[prost(bytes = "vec", repeated, tag = "2")]
    worn: List,
    #[prost(string, repeated, tag = "3")]
    hidden_parts: Vec<String>,
    #[prost(bytes = "vec", repeated, tag = "4")]
    morphs: List,
    #[prost(message, optional, tag = "5")]
    material: Option<Material>,
    /// Each is one more than its colour, or 0 for none. It is left out if none is set.
    #[prost(uint32, repeated, tag = "6")]
    colors: Vec<u32>,
    /// The angle and the damping.
    #[prost(double, repeated, tag = "7")]
    dangle: Vec<f64>,
    #[prost(string, optional, tag = "8")]
    speech: Option<String>,
    #[prost(double, tag = "9")]
    speech_until: f64,
    #[prost(string, optional, tag = "10")]
    nameplate_text: Option<String>,
    #[prost(uint32, optional, tag = "11")]
    nameplate_color: Option<u32>,
    #[prost(bool, tag = "12")]
    hides_nameplate: bool,
    #[prost(bool, optional, tag = "13")]
    shows_health: Option<bool>,
}

impl Tagged for Arc<entities::Appearance> {
    type Wire = Appearance;

    fn to_wire(&self) -> Appearance {
        let has_colors = self.colors.iter().any(Option::is_some);
        Appearance {
            model: write_optional(&self.model),
            worn: write_list(&self.worn),
            hidden_parts: self.hidden_parts.clone(),
            morphs: write_list(&self.morphs),
            material: write_optional(&self.material),
            colors: self
                .colors
                .iter()
                .filter(|_| has_colors)
                .map(|color| color.map_or(0, |color| color + 1))
                .collect(),
            dangle: self
                .dangle
                .iter()
                .flat_map(|dangle| [dangle.max_angle, dangle.damping])
                .collect(),
            speech: self.speech.as_ref().map(|(text, _)| text.clone()),
            speech_until: self.speech.as_ref().map_or(0.0, |(_, until)| *until),
            nameplate_text: self.nameplate.text.clone(),
            nameplate_color: self.nameplate.color,
            hides_nameplate: self.nameplate.is_hidden,
            shows_health: self.nameplate.shows_health,
        }
    }

    fn from_wire(wire: Appearance) -> Result<Self> {
        let mut value = entities::Appearance::default();
        value.model = read_optional(wire.model)?;
        value.worn = read_list(wire.worn, ranges::MAX_WORN)?;
        value.hidden_parts = wire.hidden_parts;
        value.morphs = read_list(wire.morphs, ranges::MAX_SET_PARTS)?;
        value.material = read_optional(wire.material)?;
        value.colors = std::array::from_fn(|index| wire.colors.get(index)?.checked_sub(1));
        value.dangle = wire
            .dangle
            .first_chunk()
            .map(|&[max_angle, damping]| entities::Dangle { max_angle, damping });
        value.speech = wire.speech.map(|text| (text, wire.speech_until));
        value.nameplate = entities::Nameplate {
            text: wire.nameplate_text,
            color: wire.nameplate_color,
            is_hidden: wire.hides_nameplate,
            shows_health: wire.shows_health,
        };
        Ok(Arc::new(value))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Model {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(fixed64, tag = "2")]
    rig: u64,
    #[prost(double, tag = "3")]
    scale: f64,
    #[prost(double, tag = "4")]
    walk_stride: f64,
    #[prost(double, tag = "5")]
    run_stride: f64,
    #[prost(message, repeated, tag = "6")]
    gait: Vec<GaitClip>,
}

#[derive(Clone, PartialEq, Message)]
struct GaitClip {
    #[prost(uint32, tag = "1")]
    role: u32,
    #[prost(fixed64, tag = "2")]
    id: u64,
    #[prost(double, tag = "3")]
    seconds: f64,
    #[prost(double, tag = "4")]
    start: f64,
}

impl Tagged for entities::RiggedModel {
    type Wire = Model;

    fn to_wire(&self) -> Model {
        let rig::Model {
            rig,
            scale,
            pace,
            gait,
        } = self.model;
        let clip = |(role, clip): (u32, Option<rig::GaitClip>)| {
            clip.map(
                |rig::GaitClip {
                     id,
                     cycle: Cycle { seconds, start },
                 }| GaitClip {
                    role,
                    id: id.0,
                    seconds,
                    start,
                },
            )
        };
        Model {
            name: self.name.clone(),
            rig: rig.0,
            scale,
            walk_stride: pace.walk,
            run_stride: pace.run,
            gait: (0..).zip(gait).filter_map(clip).collect(),
        }
    }

    fn from_wire(wire: Model) -> Result<Self> {
        let gait = std::array::from_fn(|role| {
            let &GaitClip {
                id, seconds, start, ..
            } = wire.gait.iter().find(|clip| clip.role as usize == role)?;
            Some(rig::GaitClip {
                id: DefinitionId(id),
                cycle: Cycle { seconds, start },
            })
        });
        let pace = Pace {
            walk: wire.walk_stride,
            run: wire.run_stride,
        };
        Ok(Self {
            name: wire.name,
            model: rig::Model {
                rig: DefinitionId(wire.rig),
                scale: wire.scale,
                pace,
                gait,
            },
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Worn {
    #[prost(string, tag = "1")]
    slot: String,
    #[prost(string, tag = "2")]
    model: String,
    #[prost(fixed64, tag = "3")]
    rig: u64,
}

impl Tagged for entities::Worn {
    type Wire = Worn;

    fn to_wire(&self) -> Worn {
        Worn {
            slot: self.slot.clone(),
            model: self.model.clone(),
            rig: self.rig.0,
        }
    }

    fn from_wire(wire: Worn) -> Result<Self> {
        Ok(Self {
            slot: wire.slot,
            model: wire.model,
            rig: DefinitionId(wire.rig),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct MorphWeight {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    weight: Option<Fade>,
}

impl Tagged for (String, whipcord_motion::Fade) {
    type Wire = MorphWeight;

    fn to_wire(&self) -> MorphWeight {
        MorphWeight {
            name: self.0.clone(),
            weight: write(&self.1),
        }
    }

    fn from_wire(wire: MorphWeight) -> Result<Self> {
        Ok((wire.name, read(wire.weight)?))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Material {
    #[prost(uint32, optional, tag = "1")]
    color: Option<u32>,
    /// The resource and the path of each image in turn. Both are empty for one that it lacks.
    #[prost(string, repeated, tag = "2")]
    images: Vec<String>,
    #[prost(message, optional, tag = "3")]
    tiling: Option<super::tagged::Vector>,
}

impl Tagged for entities::Material {
    type Wire = Material;

    fn to_wire(&self) -> Material {
        let names = |image: Option<entities::Image>| {
            image.map_or_else(Default::default, |image| [image.resource, image.path])
        };
        Material {
            color: self.color,
            images: self.images.clone().map(names).concat(),
            tiling: write(&glam::DVec2::from(self.tiling)),
        }
    }

    fn from_wire(wire: Material) -> Result<Self> {
        let images = std::array::from_fn(|index| {
            let [resource, path] = wire.images.as_chunks().0.get(index)?.clone();
            (!path.is_empty()).then_some(entities::Image { resource, path })
        });
        Ok(Self {
            color: wire.color,
            images,
            tiling: read::<glam::DVec2>(wire.tiling)?.into(),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Health {
    #[prost(double, tag = "1")]
    points: f64,
    #[prost(double, tag = "2")]
    max: f64,
    #[prost(double, optional, tag = "3")]
    died: Option<f64>,
}

impl Tagged for entities::Health {
    type Wire = Health;

    fn to_wire(&self) -> Health {
        Health {
            points: self.points,
            max: self.max,
            died: self.died,
        }
    }

    fn from_wire(Health { points, max, died }: Health) -> Result<Self> {
        Ok(Self { points, max, died })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct RootMotion {
    #[prost(uint32, tag = "1")]
    take: u32,
    /// Three numbers for each point. It is empty if there is no root motion.
    #[prost(float, repeated, tag = "2")]
    path: Vec<f32>,
}

impl Tagged for Option<Arc<entities::RootMotion>> {
    type Wire = RootMotion;

    fn to_wire(&self) -> RootMotion {
        self.as_ref()
            .map_or_else(RootMotion::default, |motion| RootMotion {
                take: motion.take,
                path: motion.path.iter().flat_map(Vec3::to_array).collect(),
            })
    }

    fn from_wire(wire: RootMotion) -> Result<Self> {
        let path: Vec<Vec3> = wire
            .path
            .as_chunks()
            .0
            .iter()
            .map(|&point| Vec3::from_array(point))
            .collect();
        Ok((!path.is_empty()).then(|| {
            Arc::new(entities::RootMotion {
                take: wire.take,
                path,
            })
        }))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct SharedAnimations {
    #[prost(bytes = "vec", repeated, tag = "1")]
    animations: List,
    #[prost(bytes = "vec", repeated, tag = "2")]
    bases: List,
}

impl Tagged for entities::SharedAnimations {
    type Wire = SharedAnimations;

    fn to_wire(&self) -> SharedAnimations {
        SharedAnimations {
            animations: write_list(&self.animations),
            bases: write_list(&self.bases),
        }
    }

    fn from_wire(wire: SharedAnimations) -> Result<Self> {
        let most = ranges::MAX_SHARED_ANIMATIONS;
        Ok(Self {
            animations: read_list(wire.animations, most)?,
            bases: read_list(wire.bases, most)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct SharedBase {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(message, optional, tag = "2")]
    model: Option<Model>,
    #[prost(bytes = "vec", repeated, tag = "3")]
    clips: List,
}

impl Tagged for entities::SharedBase {
    type Wire = SharedBase;

    fn to_wire(&self) -> SharedBase {
        SharedBase {
            id: self.id.clone(),
            model: write(&self.model),
            clips: write_list(&self.clips),
        }
    }

    fn from_wire(wire: SharedBase) -> Result<Self> {
        Ok(Self {
            id: wire.id,
            model: read(wire.model)?,
            clips: read_list(wire.clips, ranges::MAX_SHARED_ANIMATIONS)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Named {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(fixed64, tag = "2")]
    id: u64,
}

impl Tagged for (String, DefinitionId) {
    type Wire = Named;

    fn to_wire(&self) -> Named {
        Named {
            name: self.0.clone(),
            id: self.1.0,
        }
    }

    fn from_wire(wire: Named) -> Result<Self> {
        Ok((wire.name, DefinitionId(wire.id)))
    }
}
