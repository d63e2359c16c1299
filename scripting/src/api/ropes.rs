//! Ropes between things, and the wind.

use std::cell::Ref;

use glam::DVec3;
use whipcord_entities::{self as entities, Id, RopeEnd, ranges};
use whipcord_motion::{Hand, PropKind};
use whipcord_scripting_values::read::{self, Object, Reader, SIDES, vector_value, word_for};
use whipcord_scripting_values::{Result, Value};

use super::joints;
use super::params::{AnyId, PLAYER, PROP, VECTOR3};
use super::printing::printed;
use super::rigid_props::no_longer_than;
use super::table::{Call, List, Nullable, Output, Param, Type, api};

pub(super) const ROPE_KINDS: &[(&str, PropKind)] =
    &[("rope", PropKind::Rope), ("chain", PropKind::Chain)];
pub(super) const LEAD_LENGTH: f64 = 2.5;
pub(super) const LEAD_JOINT: &str = "Spine";

#[derive(Output)]
pub(super) struct Rope(Value);

/// A rope or a chain between two things, which each client simulates. One that is destroyed still
/// reads its last values; its methods do nothing and return `false`.
#[api(class = "kcds.world.Rope")]
impl Rope {
    /// Makes a rope. A server can have 2000.
    fn create(call: &Call, options: RopeOptions) -> Result<Rope> {
        let mut world = call.world_mut();
        let id = world.create_rope(call.run.id, options.0)?;
        Ok(Rope(world.ropes.table.value(id)))
    }

    /// Every rope, by rising id. Lead ropes are not among them.
    fn all(call: &Call) -> List<Rope> {
        let ropes = &call.world().ropes.table;
        let ids = ropes.ids_where(|rope| rope.leader.is_none());
        ids.into_iter().map(|id| Rope(ropes.value(id))).collect()
    }

    /// The rope with this id.
    fn get_by_id(call: &Call, id: AnyId) -> Option<Rope> {
        let ropes = &call.world().ropes.table;
        let rope = ropes.get(id.0).filter(|rope| rope.leader.is_none());
        rope.map(|_| Rope(ropes.value(id.0)))
    }

    /// A whole number that is never used again.
    #[getter]
    fn id(call: &Call) -> Id {
        call.id()
    }

    /// How clients draw it.
    #[getter]
    fn kind(call: &Call) -> RopeKind {
        RopeKind(word_for(ROPE_KINDS, call.rope().kind).into())
    }

    /// Its length in metres. When it is assigned, clients reel the rope in or out smoothly.
    #[getter]
    fn length(call: &Call) -> f64 {
        call.rope().length
    }

    #[setter]
    fn assign_length(call: &Call, length: RopeLength) -> bool {
        let mut world = call.world_mut();
        world.change_rope(call.id(), |rope| rope.length = length.0)
    }

    /// Whether it holds what it is tied to.
    #[getter]
    fn tether(call: &Call) -> bool {
        call.rope().tether
    }

    /// The dimension that it is in. A rope that is tied to an entity is in that entity's.
    #[getter]
    fn dimension(call: &Call) -> u32 {
        call.rope().dimension
    }

    /// A copy of its first end, or `null` if that end is free.
    #[getter]
    fn from(call: &Call) -> Option<EndValue> {
        end_value(call, call.rope().ends[0]?)
    }

    /// A copy of its second end, or `null` if that end is free.
    #[getter]
    fn to(call: &Call) -> Option<EndValue> {
        end_value(call, call.rope().ends[1]?)
    }

    /// Ties it to something else. An end that is left out stays as it is, and `false` frees one.
    #[method]
    fn set_ends(call: &Call, ends: RopeEnds) -> bool {
        call.world_mut().change_rope(call.id(), |rope| {
            for (end, given) in rope.ends.iter_mut().zip(ends.0) {
                *end = given.unwrap_or(*end);
            }
        })
    }

    /// Takes it out of the world.
    #[method]
    fn destroy(call: &Call) -> bool {
        call.world_mut().destroy(call.id())
    }

    /// Its id and kind.
    #[method]
    fn to_string(call: &Call) -> String {
        printed(call.host, call.this)
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Draws a rope from their hand to a player, a prop or a point, in place of their last one.
    /// It holds nothing. It goes with `null`, or when what is at either end goes.
    #[method]
    fn set_lead_rope(
        call: &Call,
        target: Nullable<LeadTarget>,
        options: Option<LeadOptions>,
    ) -> Result<bool> {
        let options = options.unwrap_or_default();
        if target.0.is_some() && !call.world().is_humanoid(call.id()) {
            return Ok(false);
        }
        let rope = target.0.map(|target| options.rope(call, target.0));
        let (rope, mut world) = (rope.transpose()?, call.world_mut());
        world.set_lead_rope(call.run.id, call.id(), rope);
        Ok(world.characters.get(call.id()).is_some())
    }
}

pub(super) struct WorldCalls;

#[api]
impl WorldCalls {
    /// Sets the wind that moves ropes, lashes and cloth in every dimension, up to 50 m/s. It drops
    /// when the resource that set it stops.
    fn set_wind(call: &Call, velocity: WindVelocity) {
        call.world_mut().wind.set(velocity.0, Some(call.run.id));
    }
}

impl<'a> Call<'a> {
    /// The rope that the call is made on, which may have been destroyed.
    fn rope(&self) -> Ref<'a, entities::Rope> {
        Ref::map(self.world(), |world| {
            world.ropes.table.last(self.id()).rope()
        })
    }
}

#[derive(Output)]
#[output(ty = Type::words(ROPE_KINDS))]
struct RopeKind(Value);

#[derive(Output)]
#[output(ty = Type::Named("RopeEnd"))]
struct EndValue(Value);

fn end_value(call: &Call, end: RopeEnd) -> Option<EndValue> {
    let (id, joint, offset) = match end {
        RopeEnd::Point(point) => return Some(EndValue(vector_value(point))),
        RopeEnd::Entity { id, joint, offset } => (id, joint, offset),
    };
    let world = call.world();
    world.record(id)?;
    let joint = joint.map(|joint| ("joint", world.joint_name(id, joint).into()));
    let fields = [
        ("entity", world.entity_value(id)),
        ("offset", vector_value(offset)),
    ];
    Some(EndValue(Value::object(fields.into_iter().chain(joint))))
}

#[derive(Param)]
#[param(number = ranges::ROPE_LENGTH)]
struct RopeLength(f64);

#[derive(Param)]
#[param(read = wind_velocity, ty = VECTOR3)]
struct WindVelocity(DVec3);

fn wind_velocity(reader: &Reader) -> Result<DVec3> {
    let most = ranges::WIND_SPEED.max;
    let velocity = no_longer_than(reader, most, "m/s")?;
    // Clients check the limit exactly.
    Ok(if velocity.length() > most {
        velocity * (1.0 - 1e-9)
    } else {
        velocity
    })
}

/// The id of a player or a prop.
fn entity_id(reader: &Reader) -> Result<Id> {
    super::params::entity_id(reader.value())
        .ok_or_else(|| reader.wrong_type("a Player, an Npc or a Prop"))
}

fn has_joints(call: &Call, id: Id) -> bool {
    let world = call.world();
    let record = world.last_record(id);
    record.is_some_and(|record| record.entity.place.streamed().is_some())
}

fn joint(call: &Call, id: Id, reader: &Reader) -> Result<u16> {
    joints::require(call, id, &reader.path(), &joints::name(call, id, reader)?)
}

fn end(call: &Call, reader: &Reader) -> Result<RopeEnd> {
    let Some(given) = reader.value().fields() else {
        return Err(reader.wrong_type("a Vector3 or { entity, joint, offset }"));
    };
    let names = ["entity", "joint", "offset"];
    if !given.iter().any(|(name, _)| names.contains(&name.as_ref())) {
        return read::position(reader).map(RopeEnd::Point);
    }
    let fields = reader.object(names)?;
    let id = entity_id(&fields.field("entity"))?;
    let joint = fields.optional("joint", |field| match has_joints(call, id) {
        true => joint(call, id, field),
        false => Err(field.wrong_type("left out, because a prop has no joints")),
    })?;
    let offset = fields.optional("offset", |field| read::vector(field, ranges::OFFSET))?;
    let offset = offset.unwrap_or_default();
    Ok(RopeEnd::Entity { id, joint, offset })
}

/// An end that may be left out, or be freed. A Lua table can't hold `nil`, so `false` frees it too.
fn optional_end(
    call: &Call,
    fields: &Object,
    name: &'static str,
) -> Result<Option<Option<RopeEnd>>> {
    fields.optional(name, |field| match field.value() {
        Value::Null | Value::Bool(false) => Ok(None),
        _ => end(call, field).map(Some),
    })
}

struct RopeOptions(entities::Rope);

impl Param<'_> for RopeOptions {
    fn ty() -> Type {
        Type::Named("RopeOptions")
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        let fields = reader.object([
            "kind",
            "length",
            "segments",
            "from",
            "to",
            "physics",
            "tether",
            "dimension",
        ])?;
        let kind = fields.word("kind", ROPE_KINDS)?;
        let length = fields.field("length").number(ranges::ROPE_LENGTH)?;
        let segments = fields.number("segments", ranges::SEGMENTS)?;
        let from = end(call, &fields.field("from"))?;
        let to = optional_end(call, &fields, "to")?.flatten();

        let mut rope = entities::Rope::new(length, [Some(from), to]);
        rope.kind = kind.unwrap_or(rope.kind);
        rope.segments = segments.map_or(rope.segments, |count| count as u8);
        rope.physics = fields
            .optional("physics", read::physics)?
            .unwrap_or_default();
        rope.tether = fields.boolean("tether")?.unwrap_or(false);
        let dimension = fields.number("dimension", ranges::DIMENSION)?;
        rope.dimension = dimension.map_or(rope.dimension, |dimension| dimension as u32);
        Ok(Self(rope))
    }
}

/// For each end, `None` if it was left out.
struct RopeEnds([Option<Option<RopeEnd>>; 2]);

impl Param<'_> for RopeEnds {
    fn ty() -> Type {
        Type::Named("RopeEnds")
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        let fields = reader.object(["from", "to"])?;
        let end = |name| optional_end(call, &fields, name);
        Ok(Self([end("from")?, end("to")?]))
    }
}

#[derive(Param)]
#[param(read = lead_target, ty = PLAYER.or(super::params::NPC).or(PROP).or(VECTOR3))]
struct LeadTarget(RopeEnd);

fn lead_target(reader: &Reader) -> Result<RopeEnd> {
    match entity_id(reader) {
        Ok(id) => Ok(on(id, None)),
        Err(_) if reader.value().fields().is_some() => read::position(reader).map(RopeEnd::Point),
        Err(_) => Err(reader.wrong_type("a Player, an Npc, a Prop, a Vector3 or null")),
    }
}

fn on(id: Id, joint: Option<u16>) -> RopeEnd {
    let offset = DVec3::ZERO;
    RopeEnd::Entity { id, joint, offset }
}

#[derive(Default)]
struct LeadOptions {
    hand: Hand,
    to: Option<String>,
    length: Option<f64>,
}

impl Param<'_> for LeadOptions {
    fn ty() -> Type {
        Type::Named("LeadOptions")
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        let fields = reader.object(["from", "to", "length"])?;
        Ok(Self {
            hand: fields.word("from", SIDES)?.unwrap_or_default(),
            to: fields.optional("to", |field| {
                field
                    .label(ranges::NAME_BYTES)
                    .map(|name| read::joint_name(field).unwrap_or(name.into()))
            })?,
            length: fields.number("length", ranges::ROPE_LENGTH)?,
        })
    }
}

impl LeadOptions {
    fn rope(&self, call: &Call, target: RopeEnd) -> Result<entities::Rope> {
        let target = match (target.entity().filter(|&id| has_joints(call, id)), &self.to) {
            (Some(id), Some(joint)) => on(id, Some(joints::require(call, id, "to", joint)?)),
            (Some(id), None) if call.world().is_humanoid(id) => {
                on(id, Some(joints::require(call, id, "to", LEAD_JOINT)?))
            }
            // An animal is led by its neck, or else by the largest part of its body.
            (Some(id), None) => on(
                id,
                call.world().rig_of(id).and_then(|rig| {
                    let neck = rig
                        .spec()
                        .nodes
                        .iter()
                        .position(|node| node.name.to_lowercase().contains("neck"));
                    Some(
                        whipcord_motion::rig::NODE_JOINT
                            + neck.map(|node| node as u16).or(rig
                                .spec()
                                .capsules
                                .first()
                                .map(|capsule| capsule.node))?,
                    )
                }),
            ),
            (None, _) => target,
        };
        let hand = call.world().poser.skeleton().slot(self.hand) as u16;
        let ends = [Some(on(call.id(), Some(hand))), Some(target)];
        Ok(entities::Rope::new(
            self.length.unwrap_or(LEAD_LENGTH),
            ends,
        ))
    }
}
