//! NPCs, and the ways that they can walk.

use std::cell::Ref;

use glam::DVec3;
use whipcord_entities::ranges;
use whipcord_entities::text::{is_control, is_nickname};
use whipcord_entities::{DEFAULT_DIMENSION, Health, Id};
use whipcord_scripting_macros::{Options, Output, Param, api};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::health::MaxHealth;
use super::looks::{Label, ModelName, ModelScale, choice, dress};
use super::params::{AnyId, Dimension, Orientation, Position, Radius};
use super::placing::{heading_degrees, teleport};
use super::players::{SearchOptions, by_distance};
use super::printed;
use super::queries::usual_dimension;
use super::table::{Call, List, Nullable, Options as _, Shape, Type};
use crate::world::{self, Aspect, NewNpc};

/// Speech is shown for this many seconds, and this many more for each letter.
const READING_SECONDS: (f64, f64) = (2.0, 0.06);

#[derive(Output)]
pub(super) struct Npc(Value);

/// A character that scripts move. It is removed when its resource stops. One that has gone still reads
/// its last values; its methods do nothing and return `false`.
#[api(class = "kcds.characters.Npc")]
impl Npc {
    /// Makes an NPC. It throws if its model can't be used.
    fn create(call: &Call, options: NpcOptions) -> Result<Npc> {
        let NpcOptions {
            position,
            rotation,
            dimension,
            name,
            model,
            base,
            scale,
            health,
            invulnerable,
            frozen,
        } = options;
        let model = model.and_then(|model| model.0);
        let of_base = base
            .as_ref()
            .filter(|_| model.is_none())
            .map(|base| call.host.base(&base.0).map(|base| ModelName(base.model)));
        let model = model.or(of_base.transpose().map_err(ScriptError::range_error)?);
        if model.is_none() && scale.is_some() {
            return Err(ScriptError::type_error(
                "the built-in body has no scale, so give a model too",
            ));
        }
        let model = call
            .host
            .prepare_model(call.run, model.map(|model| choice(model, base, scale)))
            .map_err(ScriptError::range_error)?;
        let (heading, dimension) = (
            rotation.map_or(0.0, |rotation| heading_degrees(rotation.0)),
            dimension.map_or(DEFAULT_DIMENSION, |dimension| dimension.0),
        );
        let mut world = call.world_mut();
        let id = world.create_npc(
            call.run.id,
            NewNpc {
                class: "Npc",
                name: name.map(|name| name.0),
                position: position.0,
                heading,
                dimension,
            },
        )?;
        world.set_model(id, None, model);
        health.into_iter().for_each(|max| {
            _ = world.set_health(
                id,
                Health {
                    points: max.0,
                    max: max.0,
                    died: None,
                },
            )
        });
        world.freeze(id, frozen.unwrap_or(false));
        world
            .npc_mut(id)
            .into_iter()
            .for_each(|npc| npc.is_invulnerable = invulnerable.unwrap_or(false));
        Ok(Npc(world.characters.value(id)))
    }

    /// Every NPC, by rising id.
    fn all(call: &Call) -> List<Npc> {
        npcs(
            call,
            call.world()
                .characters
                .ids_where(|character| character.npc.is_some()),
        )
    }

    /// The NPC with this id.
    fn get_by_id(call: &Call, id: AnyId) -> Option<Npc> {
        let characters = &call.world().characters;
        characters
            .get(id.0)?
            .npc
            .as_ref()
            .map(|_| Npc(characters.value(id.0)))
    }

    /// Every NPC within the radius, nearest first.
    fn in_radius(
        call: &Call,
        position: Position,
        radius: Radius,
        options: Option<SearchOptions>,
    ) -> List<Npc> {
        npcs(call, by_distance(call, true, position.0, radius.0, options))
    }

    /// Removes every resource's NPCs, or those in one dimension, and returns how many there were.
    fn remove_all(call: &Call, dimension: Option<Dimension>) -> usize {
        let mut world = call.world_mut();
        let is_meant = |character: &world::Character| {
            dimension
                .as_ref()
                .is_none_or(|only| only.0 == character.placement().dimension)
        };
        let ids = world
            .characters
            .ids_where(|character| character.npc.is_some() && is_meant(character));
        ids.into_iter().filter(|&id| world.destroy(id)).count()
    }

    /// Whether `damage` leaves it unharmed.
    #[getter]
    fn invulnerable(call: &Call) -> bool {
        call.npc().is_invulnerable
    }

    #[setter]
    fn assign_invulnerable(call: &Call, invulnerable: bool) -> bool {
        call.world_mut()
            .npc_mut(call.id())
            .map(|npc| npc.is_invulnerable = invulnerable)
            .is_some()
    }
}

#[derive(Output)]
pub(super) struct LocalNpc(Value);

/// An NPC that only this client has. It walks as the server's do, and is among `Npc.all()`.
#[api(class = "kcds.characters.LocalNpc")]
impl LocalNpc {
    /// Makes one in the player's own dimension.
    fn create(call: &Call, options: LocalNpcOptions) -> Result<LocalNpc> {
        let LocalNpcOptions {
            position,
            rotation,
            name,
            base,
            scale,
        } = options;
        let model = base
            .map(|base| {
                call.host
                    .shared_model(&base.0, scale.map_or(1.0, |scale| scale.0))
            })
            .transpose()
            .map_err(ScriptError::range_error)?;
        let (heading, dimension) = (
            rotation.map_or(0.0, |rotation| heading_degrees(rotation.0)),
            usual_dimension(call, None),
        );
        let mut world = call.world_mut();
        let id = world.create_npc(
            call.run.id,
            NewNpc {
                class: "LocalNpc",
                name: name.map(|name| name.0),
                position: position.0,
                heading,
                dimension,
            },
        )?;
        world.dress(id, call.run.id, Aspect::Model, |appearance| {
            appearance.model = model
        });
        Ok(LocalNpc(world.characters.value(id)))
    }
}

/// What the server's NPCs and a client's own have alike.
pub(super) struct NpcCalls;

#[api]
impl NpcCalls {
    /// A whole number that is never used again.
    #[getter]
    fn id(call: &Call) -> Id {
        call.id()
    }

    /// What is shown above it.
    #[getter]
    fn name(call: &Call) -> Option<String> {
        call.player().record.entity.look.name.clone()
    }

    /// Its last order.
    #[getter]
    fn intent(call: &Call) -> Intent {
        Intent(call.npc().order.intent().into())
    }

    /// How that order stands. `hold` is `'idle'`.
    #[getter]
    fn status(call: &Call) -> Status {
        Status(call.npc().status().into())
    }

    /// While it is frozen it stays just where it is, even in the air. Its order waits.
    #[getter]
    fn frozen(call: &Call) -> bool {
        call.npc().is_frozen()
    }

    #[setter]
    fn assign_frozen(call: &Call, frozen: bool) -> bool {
        call.world_mut().freeze(call.id(), frozen)
    }

    /// Moves it at once. Its order goes on from there.
    #[method]
    fn teleport(call: &Call, position: Position, rotation: Option<Orientation>) -> bool {
        teleport(call, position.0, rotation)
    }

    /// Shows a line of up to 256 bytes above it, for as long as that takes to read.
    #[method]
    fn say(call: &Call, text: Speech) -> bool {
        let until =
            call.host.now() + READING_SECONDS.0 + READING_SECONDS.1 * text.0.chars().count() as f64;
        dress(call, Aspect::Speech, |own| {
            own.speech = (!text.0.is_empty()).then(|| (text.0.replace(is_control, " "), until))
        })
    }

    /// Takes it out of the world.
    #[method]
    fn remove(call: &Call) -> bool {
        call.world_mut().destroy(call.id())
    }

    /// Its id and name.
    #[method]
    fn to_string(call: &Call) -> String {
        printed(call.host, call.this)
    }
}

pub(super) struct WorldCalls;

#[api]
impl WorldCalls {
    /// The corners of the way that an NPC would walk, with both ends, or `null` if there is none. It
    /// throws if it needs more of a large level than has been prepared yet, which takes a few seconds.
    fn find_path(
        call: &Call,
        from: Position,
        to: Position,
        options: Option<RouteOptions>,
    ) -> Result<Option<List<DVec3>>> {
        let dimension = options
            .unwrap_or_default()
            .dimension
            .map_or_else(|| usual_dimension(call, None), |given| given.0);
        let path = crate::memory::uncharged(|| call.world_mut().find_path(dimension, from.0, to.0));
        let path = path.map_err(|_| {
            ScriptError::range_error(
                "the navigation mesh for this way is still being built; ask again in a moment",
            )
        })?;
        Ok(path.map(List::from_iter))
    }
}

impl<'a> Call<'a> {
    fn npc(&self) -> Ref<'a, world::Npc> {
        Ref::map(self.player(), |character| {
            character.npc.as_deref().expect("its class is an NPC's")
        })
    }
}

fn npcs(call: &Call, ids: Vec<Id>) -> List<Npc> {
    let characters = &call.world().characters;
    ids.into_iter()
        .map(|id| Npc(characters.value(id)))
        .collect()
}

#[derive(Output)]
#[output(ty = Type::Words(vec!["hold", "moveTo", "follow", "flee", "patrol", "wander"]))]
struct Intent(Value);

#[derive(Output)]
#[output(ty = Type::Words(vec!["idle", "running", "done", "failed"]))]
struct Status(Value);

#[derive(Param)]
#[param(read = npc_name, ty = Type::String)]
struct NpcName(String);

fn npc_name(reader: &Reader) -> Result<String> {
    Some(reader.string()?)
        .filter(|name| is_nickname(name))
        .map(String::from)
        .ok_or_else(|| reader.out_of_range("a name of 1 to 32 characters"))
}

#[derive(Param)]
#[param(text = ranges::NAME_BYTES)]
struct Speech<'a>(&'a str);

/// A new NPC.
#[derive(Options)]
struct NpcOptions {
    /// It falls to the ground from there, unless it is frozen.
    position: Position,
    /// Only the turn about z counts.
    rotation: Option<Orientation>,
    /// The default is the one that players start in.
    dimension: Option<Dimension>,
    /// What is shown above it.
    name: Option<NpcName>,
    /// As for `setModel`. The default is the base's model, or else the built-in body.
    model: Option<Nullable<ModelName>>,
    /// As for `setModel`.
    base: Option<Label>,
    /// As for `setModel`.
    scale: Option<ModelScale>,
    /// Its `health` and its `maxHealth`. The default is 100.
    health: Option<MaxHealth>,
    /// Whether `damage` leaves it unharmed.
    invulnerable: Option<bool>,
    /// Whether it stays just where it is.
    frozen: Option<bool>,
}

/// A new NPC on one client.
#[derive(Options)]
struct LocalNpcOptions {
    /// It falls to the ground from there.
    position: Position,
    /// Only the turn about z counts.
    rotation: Option<Orientation>,
    /// What is shown above it.
    name: Option<NpcName>,
    /// A base that the server has defined, whose model it gets. The default is the built-in body.
    base: Option<Label>,
    /// Multiplies that model's size.
    scale: Option<ModelScale>,
}

/// Where to look for a way.
#[derive(Options)]
struct RouteOptions {
    /// The default is the one that players start in, or on a client the player's own.
    dimension: Option<Dimension>,
}

pub(super) fn shapes() -> Vec<Shape> {
    vec![
        NpcOptions::shape(),
        LocalNpcOptions::shape(),
        RouteOptions::shape(),
    ]
}
