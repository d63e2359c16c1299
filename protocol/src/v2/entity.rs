//! Entities and their parts. A new replicated field gets its tag here.

use glam::DVec3;
use prost::{Message, Oneof};
use whipcord_entities::{self as entities, Owner, ranges};

use super::appearance::{Appearance, Health, RootMotion};
use super::body::Body;
use super::place::Place;
use super::playback::{Aims, PhysicalProp, Playing};
use super::rope::Rope;
use super::tagged::{
    List, Result, Tagged, Vector, decode_list, read_enum, read_list, read_optional, write_enum,
    write_list, write_optional,
};

const OWNERS: &[Owner] = &[Owner::Script, Owner::Client];
/// This leaves room for parts that later releases add.
const MOST_PARTS: usize = ranges::STATE_KEYS + 128;

#[derive(Clone, PartialEq, Message)]
pub(super) struct Entity {
    #[prost(uint32, tag = "1")]
    owner: u32,
    /// Of [`Part`]. A part that is left out has its default value.
    #[prost(bytes = "vec", repeated, tag = "2")]
    parts: List,
}

impl Tagged for entities::Entity {
    type Wire = Entity;

    fn to_wire(&self) -> Entity {
        Entity {
            owner: write_enum(OWNERS, self.owner),
            parts: self
                .parts()
                .map(|part| Part::of(&part).encode_to_vec())
                .collect(),
        }
    }

    fn from_wire(wire: Entity) -> Result<Self> {
        let mut entity = Self::default();
        entity.owner = read_enum(OWNERS, wire.owner);
        for part in decode_list::<Part>(wire.parts, MOST_PARTS)? {
            if let Some(part) = part?.into_known()? {
                entity.apply(part);
            }
        }
        Ok(entity)
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Part {
    #[prost(
        oneof = "PartKind",
        tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14"
    )]
    kind: Option<PartKind>,
}

#[derive(Clone, PartialEq, Oneof)]
enum PartKind {
    #[prost(message, boxed, tag = "1")]
    Place(Box<Place>),
    #[prost(message, tag = "2")]
    Body(Body),
    #[prost(message, tag = "3")]
    Look(Look),
    #[prost(message, tag = "4")]
    Held(Held),
    #[prost(message, tag = "5")]
    Actions(Items),
    #[prost(message, tag = "6")]
    Layers(Items),
    #[prost(message, tag = "7")]
    Pose(Pose),
    #[prost(message, tag = "8")]
    Aims(Aims),
    #[prost(message, tag = "9")]
    State(StateEntry),
    #[prost(message, boxed, tag = "10")]
    Rope(Box<OptionalRope>),
    #[prost(message, boxed, tag = "11")]
    Appearance(Box<Appearance>),
    #[prost(message, tag = "12")]
    Health(Health),
    #[prost(message, tag = "13")]
    RootMotion(RootMotion),
    #[prost(string, tag = "14")]
    Item(String),
}

impl Part {
    pub(super) fn of(part: &entities::Part) -> Self {
        let kind = match part {
            entities::Part::Place(place) => PartKind::Place(Box::new(place.to_wire())),
            entities::Part::Body(body) => PartKind::Body(body.to_wire()),
            entities::Part::Look(look) => PartKind::Look(look.to_wire()),
            entities::Part::Held(held) => PartKind::Held(Held {
                prop: write_optional(held),
            }),
            entities::Part::Actions(actions) => PartKind::Actions(Items {
                items: write_list(actions),
            }),
            entities::Part::Layers(layers) => PartKind::Layers(Items {
                items: write_list(layers),
            }),
            entities::Part::Pose(pose) => PartKind::Pose(Pose {
                playing: write_optional(pose),
            }),
            entities::Part::Aims(aims) => PartKind::Aims(aims.to_wire()),
            entities::Part::State(key, json) => PartKind::State(StateEntry {
                key: key.clone(),
                json: json.clone(),
            }),
            entities::Part::Rope(rope) => PartKind::Rope(Box::new(OptionalRope {
                rope: rope.as_deref().map(Tagged::to_wire),
            })),
            entities::Part::Appearance(appearance) => {
                PartKind::Appearance(Box::new(appearance.to_wire()))
            }
            entities::Part::Health(health) => PartKind::Health(health.to_wire()),
            entities::Part::RootMotion(motion) => PartKind::RootMotion(motion.to_wire()),
            entities::Part::Item(item) => {
                PartKind::Item(super::presentation::write(&item.as_deref()))
            }
            other => unreachable!("{:?} has no tag", other.name()),
        };
        Self { kind: Some(kind) }
    }

    /// Returns `None` for a part that a later release added.
    pub(super) fn into_known(self) -> Result<Option<entities::Part>> {
        let Some(kind) = self.kind else {
            return Ok(None);
        };
        Ok(Some(match kind {
            PartKind::Place(place) => entities::Part::Place(Tagged::from_wire(*place)?),
            PartKind::Body(body) => entities::Part::Body(Tagged::from_wire(body)?),
            PartKind::Look(look) => entities::Part::Look(Tagged::from_wire(look)?),
            PartKind::Held(held) => entities::Part::Held(read_optional(held.prop)?),
            PartKind::Actions(list) => {
                entities::Part::Actions(read_list(list.items, ranges::MAX_ACTIONS)?)
            }
            PartKind::Layers(list) => {
                entities::Part::Layers(read_list(list.items, ranges::MAX_LAYERS_SHOWN)?)
            }
            PartKind::Pose(pose) => entities::Part::Pose(read_optional(pose.playing)?),
            PartKind::Aims(aims) => entities::Part::Aims(Tagged::from_wire(aims)?),
            PartKind::Rope(part) => entities::Part::Rope(read_optional(part.rope)?.map(Box::new)),
            PartKind::Appearance(part) => entities::Part::Appearance(Tagged::from_wire(*part)?),
            PartKind::Health(part) => entities::Part::Health(Tagged::from_wire(part)?),
            PartKind::RootMotion(part) => entities::Part::RootMotion(Tagged::from_wire(part)?),
            PartKind::Item(json) => {
                entities::Part::Item(super::presentation::read(&json).map(std::sync::Arc::new))
            }
            PartKind::State(entry) => entities::Part::State(entry.key, entry.json),
        }))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Look {
    #[prost(string, optional, tag = "1")]
    name: Option<String>,
    #[prost(string, optional, tag = "2")]
    model: Option<String>,
    /// Left out if it is 1 along every axis.
    #[prost(message, optional, tag = "3")]
    scale: Option<Vector>,
    #[prost(bool, tag = "4")]
    hidden: bool,
    #[prost(bool, tag = "5")]
    lit: bool,
    #[prost(uint32, optional, tag = "6")]
    color: Option<u32>,
}

impl Tagged for entities::Look {
    type Wire = Look;

    fn to_wire(&self) -> Look {
        Look {
            name: self.name.clone(),
            model: self.model.clone(),
            scale: (self.scale != DVec3::ONE).then(|| self.scale.to_wire()),
            hidden: !self.visible,
            lit: self.lit,
            color: self.color,
        }
    }

    fn from_wire(wire: Look) -> Result<Self> {
        let mut value = Self::default();
        value.name = wire.name;
        value.model = wire.model;
        value.scale = read_optional(wire.scale)?.unwrap_or(DVec3::ONE);
        value.visible = !wire.hidden;
        value.lit = wire.lit;
        value.color = wire.color;
        Ok(value)
    }
}

#[derive(Clone, PartialEq, Message)]
struct Held {
    #[prost(message, optional, tag = "1")]
    prop: Option<PhysicalProp>,
}

#[derive(Clone, PartialEq, Message)]
struct OptionalRope {
    #[prost(message, optional, tag = "1")]
    rope: Option<Rope>,
}

/// The actions or the layers.
#[derive(Clone, PartialEq, Message)]
struct Items {
    #[prost(bytes = "vec", repeated, tag = "1")]
    items: List,
}

#[derive(Clone, PartialEq, Message)]
struct Pose {
    #[prost(message, optional, tag = "1")]
    playing: Option<Playing>,
}

#[derive(Clone, PartialEq, Message)]
struct StateEntry {
    #[prost(string, tag = "1")]
    key: String,
    /// Left out if the key is removed.
    #[prost(string, optional, tag = "2")]
    json: Option<String>,
}
