//! `World`'s queries, and the search for props.

use glam::DVec3;
use whipcord_entities::ranges::{self, Range};
use whipcord_entities::{DEFAULT_DIMENSION, Id};
use whipcord_scripting_values::read::{Reader, vector_value};
use whipcord_scripting_values::{Result, Value};

use super::params::{
    ANY_WHOLE, AnyEntity, Dimension, NPC, PLAYER, PROP, PlayerId, Position, Radius, VECTOR3,
};
use super::props::Prop;
use super::table::{Call, List, Options, Output, Param, Shape, Type, api};
use crate::world::{self, RayMode, RayQuery};

pub(super) struct WorldQueries;

/// The solid world. Each query answers at once, and sees the script's own changes. On a client it
/// finds what that client shows.
#[api(namespace = "kcds.world.World")]
impl WorldQueries {
    /// The first thing that the line between two points meets.
    fn raycast(
        call: &Call,
        from: Position,
        to: Position,
        options: Option<RayOptions>,
    ) -> Option<RayHit> {
        let query = options.unwrap_or_default().query(call, from.0, to.0);
        let hit = call.world_mut().first_hit(&query)?;
        Some(RayHit::new(call, hit))
    }

    /// Each thing that the line between two points meets, once, and nearest first.
    fn trace_all(
        call: &Call,
        from: Position,
        to: Position,
        options: Option<TraceOptions>,
    ) -> List<RayHit> {
        let TraceOptions {
            dimension,
            ignore,
            mode,
            as_seen_by,
            max_hits,
        } = options.unwrap_or_default();
        let options = RayOptions {
            dimension,
            ignore,
            mode,
            as_seen_by,
        };
        let query = options.query(call, from.0, to.0);
        let hits = call.world_mut().all_hits(&query).into_iter();
        let hits = hits.take(max_hits.0 as usize);
        hits.map(|hit| RayHit::new(call, hit)).collect()
    }

    /// The height of the floor or static prop that is under a position.
    fn ground_height(
        call: &Call,
        position: Position,
        options: Option<GroundOptions>,
    ) -> Option<f64> {
        let GroundOptions {
            dimension,
            ignore,
            up,
            down,
        } = options.unwrap_or_default();
        let options = RayOptions {
            dimension,
            ignore,
            mode: Some(Mode(RayMode::Ground)),
            as_seen_by: None,
        };
        let [from, to] = [up.0, -down.0].map(|rise| position.0 + DVec3::Z * rise);
        let query = options.query(call, from, to);
        let (hit, _) = call.world_mut().first_hit(&query)?;
        Some(hit.position.z)
    }

    /// The players and props whose positions are within a radius, nearest first. Attached props
    /// are left out.
    fn entities_around(
        call: &Call,
        position: Position,
        radius: Radius,
        options: Option<QueryOptions>,
    ) -> List<AnyEntity> {
        let QueryOptions { dimension, ignore } = options.unwrap_or_default();
        let dimension = dimension.map_or_else(|| usual_dimension(call, None), |given| given.0);
        let ignored = ignore.unwrap_or_default();
        let mut world = call.world_mut();
        let mut found = world.props_near(position.0, radius.0, |id, prop| {
            prop.place().dimension == dimension && !ignored.has(id)
        });
        let players = world.characters.iter().filter(|(id, player)| {
            player.has_body && player.placement().dimension == dimension && !ignored.has(*id)
        });
        let players = players.map(|(id, player)| (player.position().distance(position.0), id));
        found.extend(players.filter(|(distance, _)| *distance <= radius.0));
        let found = nearest_first(found);
        found.map(|id| AnyEntity(world.entity_value(id))).collect()
    }
}

pub(super) struct PropCalls;

#[api]
impl PropCalls {
    /// The props whose positions are within a radius, nearest first. Attached props are left out.
    fn in_radius(
        call: &Call,
        position: Position,
        radius: Radius,
        options: Option<PropSearchOptions>,
    ) -> List<Prop> {
        let PropSearchOptions { dimension, except } = options.unwrap_or_default();
        let (except, mut world) = (except.unwrap_or_default(), call.world_mut());
        let found = world.props_near(position.0, radius.0, |id, prop| {
            let is_in = |only: &Dimension| only.0 == prop.place().dimension;
            dimension.as_ref().is_none_or(is_in) && !except.has(id)
        });
        let found = nearest_first(found);
        found.map(|id| Prop(world.props.value(id))).collect()
    }

    /// Where a glide has it now. `position` is already where the glide ends.
    #[getter]
    fn shown_position(call: &Call) -> DVec3 {
        call.prop().place().shown(call.host.now()).position
    }
}

fn nearest_first(mut found: Vec<(f64, Id)>) -> impl Iterator<Item = Id> {
    found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    found.into_iter().map(|(_, id)| id)
}

/// The dimension of this player or, on a client, of its own. Otherwise it is the first one.
pub(super) fn usual_dimension(call: &Call, player: Option<Id>) -> u32 {
    let (id, world) = (player.unwrap_or(call.host.client.own_id()), call.world());
    let player = world.characters.find_last(id);
    player.map_or(DEFAULT_DIMENSION, |player| player.placement().dimension)
}

/// Where to search.
#[derive(Options)]
pub(super) struct QueryOptions {
    /// The default is the one that players start in or, on a client, the player's own.
    dimension: Option<Dimension>,
    /// Players and props, or their ids, to leave out.
    ignore: Option<EntityIds>,
}

/// What a ray can hit.
#[derive(Options)]
pub(super) struct RayOptions {
    /// The default is `asSeenBy`'s, and otherwise as in `QueryOptions`.
    dimension: Option<Dimension>,
    /// Players and props, or their ids, to pass through.
    ignore: Option<EntityIds>,
    /// `'cover'`, the default, is the floor and props. `'ground'` leaves out rigid props, and
    /// `'anything'` adds players.
    mode: Option<Mode>,
    /// Finds the other players where this player's client shows them.
    as_seen_by: Option<PlayerId>,
}

impl RayOptions {
    fn query(self, call: &Call, from: DVec3, to: DVec3) -> RayQuery {
        let viewer = self.as_seen_by.map(|player| player.0);
        let (mut ignored, world) = (self.ignore.unwrap_or_default().0, call.world());
        ignored.extend(Vec::from_iter(
            ignored
                .iter()
                .filter_map(|&id| world.props.get(id))
                .flat_map(|prop| prop.parts.clone()),
        ));
        ignored.sort_unstable();
        RayQuery {
            from,
            to,
            dimension: self
                .dimension
                .map_or_else(|| usual_dimension(call, viewer), |given| given.0),
            mode: self.mode.map_or(RayMode::Cover, |mode| mode.0),
            ignored,
            viewer,
        }
    }
}

/// The fields of `RayOptions`, and a limit.
#[derive(Options)]
pub(super) struct TraceOptions {
    dimension: Option<Dimension>,
    ignore: Option<EntityIds>,
    mode: Option<Mode>,
    as_seen_by: Option<PlayerId>,
    /// How many hits to give at most.
    #[field(default = 8)]
    max_hits: HitCount,
}

/// The fields of `QueryOptions`, and how far to look.
#[derive(Options)]
pub(super) struct GroundOptions {
    dimension: Option<Dimension>,
    ignore: Option<EntityIds>,
    /// How far above the position the search starts, in metres.
    #[field(default = 2)]
    up: Reach,
    /// How far below the position it ends.
    #[field(default = 100)]
    down: Reach,
}

/// Which props to search among.
#[derive(Options)]
pub(super) struct PropSearchOptions {
    /// Searches only this dimension.
    dimension: Option<Dimension>,
    /// Props, or their ids, to leave out.
    except: Option<EntityIds>,
}

#[derive(Param)]
#[param(words = MODES)]
struct Mode(RayMode);

const MODES: &[(&str, RayMode)] = &[
    ("cover", RayMode::Cover),
    ("ground", RayMode::Ground),
    ("anything", RayMode::Anything),
];

#[derive(Param)]
#[param(number = Range::whole(1.0, 256.0))]
struct HitCount(f64);

#[derive(Param)]
#[param(number = Range::new(0.0, 2.0 * ranges::COORDINATE.max))]
struct Reach(f64);

/// One player or prop or a list of them, each given as an object or by id. The ids are sorted.
#[derive(Default, Param)]
#[param(read = entity_ids, ty = entity_ids_type())]
struct EntityIds(Vec<Id>);

impl EntityIds {
    fn has(&self, id: Id) -> bool {
        self.0.binary_search(&id).is_ok()
    }
}

fn entity_ids(reader: &Reader) -> Result<Vec<Id>> {
    let entity = |reader: &Reader| match (reader.value(), super::params::entity_id(reader.value()))
    {
        (Value::Number(_), _) => reader.number(ANY_WHOLE).map(|id| id as Id),
        (_, Some(id)) => Ok(id),
        _ => Err(reader.wrong_type("a Player, an Npc, a Prop or an id")),
    };
    let mut ids = match reader.value().items() {
        Some(_) => reader.list(ranges::PLAYER_LIST, "entities", entity)?,
        None => vec![entity(reader)?],
    };
    ids.sort_unstable();
    Ok(ids)
}

fn entity_ids_type() -> Type {
    let one = || PLAYER.or(NPC).or(PROP).or(Type::Number);
    one().or(one().array())
}

#[derive(Output)]
struct RayHit(Value);

impl RayHit {
    fn new(call: &Call, (hit, joint): world::RayHit) -> Self {
        let world = call.world();
        let name = |joint: u16| world.joint_name(hit.id.unwrap_or_default(), joint).into();
        Self(Value::object([
            ("position", vector_value(hit.position)),
            ("normal", vector_value(hit.normal)),
            ("distance", hit.distance.into()),
            (
                "entity",
                hit.id.map_or(Value::Null, |id| world.entity_value(id)),
            ),
            ("joint", joint.map_or(Value::Null, name)),
        ]))
    }
}

pub(super) fn shapes() -> Vec<Shape> {
    let hit = Shape::new("RayHit", "Where a ray meets something.")
        .required("position", VECTOR3, "")
        .required("normal", VECTOR3, "Out of the surface, on the ray's side.")
        .required("distance", Type::Number, "From the ray's start.")
        .required(
            "entity",
            PLAYER.or(NPC).or(PROP).or(Type::Null),
            "`null` is the floor.",
        )
        .required(
            "joint",
            Type::String.or(Type::Null),
            "For a character, where on their body.",
        );
    vec![
        hit,
        QueryOptions::shape(),
        RayOptions::shape(),
        TraceOptions::shape(),
        GroundOptions::shape(),
        PropSearchOptions::shape(),
    ]
}
