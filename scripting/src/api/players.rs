//! Players: finding them, and where they are.

use std::cell::Ref;

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_entities::text::{fold_case, is_control};
use whipcord_resources::Difference;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::params::{ANY_WHOLE, AnyId, Dimension, Line, Orientation, PlayerIds, Position, Radius};
use super::placing::{place, teleport};
use super::printing::printed;
use super::table::{Call, List, Options, Output, Param, Type, api};
use crate::{host, world};

#[derive(Output)]
pub(super) struct Player(pub(super) Value);

/// Someone who is playing. One who has left still reads their last values; their methods do nothing
/// and return `false`.
#[api(class = "kcds.players.Player")]
impl Player {
    /// The player with this id, who is the same object as `getById` gives. It throws a `RangeError`
    /// if there is none.
    #[constructor]
    fn new(call: &Call, id: AnyId) -> Result<Player> {
        Self::get_by_id(call, id)
            .ok_or_else(|| call.argument(0, "id").out_of_range("a player's id"))
    }

    /// Every player, by rising id.
    fn all(call: &Call) -> List<Player> {
        players(call, Vec::from_iter(call.world().player_ids.clone()))
    }

    /// The player with this id.
    fn get_by_id(call: &Call, id: AnyId) -> Option<Player> {
        let world = call.world();
        world
            .player(id.0)
            .map(|_| Player(world.characters.value(id.0)))
    }

    /// The player with this id, or else all whose nicknames contain the text, in any case. An empty
    /// text finds everyone in edition 1, and nobody in edition 2.
    fn find(call: &Call, text: Search) -> List<Player> {
        let (world, (id, text)) = (call.world(), text.0);
        let ids = match (id, text) {
            (Some(id), _) if world.player(id).is_some() => vec![id],
            (_, Some(text)) if text.is_empty() && call.has(Difference::EmptyNameFindsNobody) => {
                Vec::new()
            }
            (_, Some(text)) => world.characters.ids_where(|player| {
                player.npc.is_none() && fold_case(player.nickname()).contains(&text)
            }),
            (_, None) => Vec::new(),
        };
        players(call, ids)
    }

    /// Every player within the radius, nearest first.
    fn in_radius(
        call: &Call,
        position: Position,
        radius: Radius,
        options: Option<SearchOptions>,
    ) -> List<Player> {
        players(
            call,
            by_distance(call, false, position.0, radius.0, options),
        )
    }

    /// The nearest player.
    fn nearest(call: &Call, position: Position, options: Option<NearestOptions>) -> Option<Player> {
        let NearestOptions {
            dimension,
            except,
            radius,
        } = options.unwrap_or_default();
        let radius = radius.map_or(f64::INFINITY, |radius| radius.0);
        let ids = by_distance(
            call,
            false,
            position.0,
            radius,
            Some(SearchOptions { dimension, except }),
        );
        ids.first()
            .map(|&id| Player(call.world().characters.value(id)))
    }

    /// A whole number that is never used again.
    #[getter]
    fn id(call: &Call) -> Id {
        call.id()
    }

    /// The name that their client chose. It is not unique.
    #[getter]
    fn nickname(call: &Call) -> String {
        call.player().nickname().to_owned()
    }

    /// The address that they joined from.
    #[getter]
    fn ip(call: &Call) -> String {
        call.player().origin.ip.clone()
    }

    /// The fingerprint of their client's key. It is the same on every visit, so use it for bans and
    /// saved data.
    #[getter]
    fn identity(call: &Call) -> String {
        call.player().origin.identity.clone()
    }

    /// Whether `playerReady` has been raised for them.
    #[getter]
    fn ready(call: &Call) -> bool {
        call.player().ready
    }

    /// Moves them at once, and raises `playerTeleported`.
    #[method]
    fn teleport(call: &Call, position: Position) -> bool {
        teleport(call, position.0, None)
    }

    /// Places and turns them. In `playerSpawning` it replaces the default spawn.
    #[method]
    fn spawn(call: &Call, position: Position, orientation: Option<Orientation>) -> bool {
        let is_there = place(call, Some(position.0), orientation);
        call.world_mut().note_spawn(call.id());
        is_there
    }

    /// Disconnects them, and tells them why.
    #[method]
    fn kick(call: &Call, reason: Option<Line>) -> bool {
        let reason = reason.map_or("you were kicked", |reason| reason.0);
        call.host.kick(call.id(), reason)
    }

    /// The same as `kick`.
    #[method]
    fn disconnect(call: &Call, reason: Option<Line>) -> bool {
        Self::kick(call, reason)
    }

    /// The same as reading `ip`.
    #[method]
    #[name = "getIP"]
    fn get_ip(call: &Call) -> String {
        Self::ip(call)
    }

    /// Their id and nickname.
    #[method]
    fn to_string(call: &Call) -> String {
        printed(call.host, call.this)
    }
}

pub(super) struct JoinRequest;

/// Someone's request to join, which `playerConnecting` gets.
#[api(unnamed_class = "JoinRequest")]
impl JoinRequest {
    /// The nickname that they ask for.
    #[getter]
    fn nickname(this: &host::JoinRequest) -> &str {
        &this.hello.nickname
    }

    /// The address that they come from.
    #[getter]
    fn ip(this: &host::JoinRequest) -> &str {
        &this.origin.ip
    }

    /// What their `player.identity` will be.
    #[getter]
    fn identity(this: &host::JoinRequest) -> &str {
        &this.origin.identity
    }

    /// Whatever their client sent to prove who they are.
    #[getter]
    fn join_token(this: &host::JoinRequest) -> Option<&str> {
        this.hello.join_token.as_deref()
    }

    /// Shows them a line of up to 1024 bytes while they wait, and starts their 30 s again. It
    /// returns `false` if the request is already decided, or they have given up.
    #[method]
    fn update(call: &Call, this: &host::JoinRequest, text: Line) -> bool {
        call.host
            .update_review(this.connection, &text.0.replace(is_control, " "))
    }

    /// Refuses them, and tells them why. It returns `false` if the request is already decided.
    #[method]
    fn reject(call: &Call, this: &host::JoinRequest, reason: Option<Line>) -> bool {
        let reason = reason.map_or("the server refused you", |reason| reason.0);
        call.host.refuse(this.connection, reason)
    }
}

/// Which players to search among. Players who have not spawned are never found.
#[derive(Options)]
pub(super) struct SearchOptions {
    /// Searches only this dimension.
    dimension: Option<Dimension>,
    /// Players, or their ids, to leave out.
    except: Option<PlayerIds>,
}

/// Which players to find the nearest of. Players who have not spawned are never found.
#[derive(Options)]
pub(super) struct NearestOptions {
    /// Searches only this dimension.
    dimension: Option<Dimension>,
    /// Players, or their ids, to leave out.
    except: Option<PlayerIds>,
    /// Searches only this far, in metres.
    radius: Option<Radius>,
}

/// What `find` looks for: an id, a part of a nickname with its case folded, or a string that can be
/// either.
#[derive(Param)]
#[param(read = search, ty = Type::String.or(Type::Number))]
struct Search((Option<Id>, Option<String>));

fn search(reader: &Reader) -> Result<(Option<Id>, Option<String>)> {
    if let Value::Number(_) = reader.value() {
        return Ok((Some(reader.number(ANY_WHOLE)? as Id), None));
    }
    let text = fold_case(reader.string()?);
    Ok((text.trim().parse().ok(), Some(text)))
}

impl<'a> Call<'a> {
    /// The player that the call is made on, who may have left.
    pub(super) fn player(&self) -> Ref<'a, world::Character> {
        Ref::map(self.world(), |world| world.characters.last(self.id()))
    }
}

fn players(call: &Call, ids: Vec<Id>) -> List<Player> {
    let world = call.world();
    ids.into_iter()
        .map(|id| Player(world.characters.value(id)))
        .collect()
}

/// The players, or the NPCs, within a radius.
pub(super) fn by_distance(
    call: &Call,
    are_npcs: bool,
    position: DVec3,
    radius: f64,
    options: Option<SearchOptions>,
) -> Vec<Id> {
    let options = options.unwrap_or_default();
    let dimension = options.dimension.map(|dimension| dimension.0);
    let mut except = options.except.map_or_else(Vec::new, |ids| ids.0);
    except.sort_unstable();
    let world = call.world();
    let candidates = world.characters.iter().filter(|(id, player)| {
        player.has_body
            && player.npc.is_some() == are_npcs
            && dimension.is_none_or(|only| only == player.placement().dimension)
            && except.binary_search(id).is_err()
    });
    let distances = candidates.map(|(id, player)| (player.position().distance(position), id));
    let mut near: Vec<(f64, Id)> = distances
        .filter(|&(distance, _)| distance <= radius)
        .collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    near.into_iter().map(|(_, id)| id).collect()
}
