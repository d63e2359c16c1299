//! Players: finding them, and where they are.

use std::cell::Ref;

use glam::{DQuat, DVec3};
use whipcord_protocol::read::{self, Reader, quaternion_value, vector_value};
use whipcord_protocol::{DEFAULT_DIMENSION, Id, Result, Value, ranges};

use super::table::{handle_id, lookup_id};
use super::{Call, Group};
use crate::host::JoinRequest;
use crate::world::Player;

impl<'a> Call<'a> {
    /// The player that it is called on, present or not.
    pub(super) fn player(&self) -> Ref<'a, Player> {
        Ref::map(self.world(), |world| world.players.last(self.id()))
    }

    fn players(&self, ids: impl IntoIterator<Item = Id>) -> Value {
        Value::list(ids.into_iter().map(|id| self.world().players.value(id)))
    }

    fn reason(&self, default: &'static str) -> Result<&'a str> {
        Ok(self
            .optional(0, |reason| reason.text(ranges::CHAT_BYTES))?
            .unwrap_or(default))
    }
}

pub(super) fn player() -> Group {
    Group::class("kcds.players.Player", "Someone who is playing. One who has left still reads their last values; their methods do nothing and return `false`.")
        .function("all(): Player[]", "Everyone, by rising id.", |call| Ok(call.players(call.world().players.ids_where(|_| true))))
        .function("getById(id: number): Player | null", "The player with this id.", |call| {
            let (id, world) = (lookup_id(&call.arg(0))?, call.world());
            Ok(world.players.get(id).map(|_| world.players.value(id)).into())
        })
        .function("find(text: string | number): Player[]", "The player with this id, or else all whose nicknames contain the text, in any case.", find)
        .function("inRadius(position: Vector3, radius: number, options?: SearchOptions): Player[]", "Everyone within the radius, nearest first.", |call| {
            let (position, radius) = (read::position(&call.arg(0))?, call.arg(1).number(ranges::RADIUS)?);
            Ok(call.players(by_distance(call, position, radius, 2)?))
        })
        .function("nearest(position: Vector3, options?: SearchOptions): Player | null", "The nearest player.", |call| {
            let nearest = by_distance(call, read::position(&call.arg(0))?, f64::INFINITY, 1)?.first().copied();
            Ok(nearest.map(|id| call.world().players.value(id)).into())
        })
        .getter("id: number", "A whole number that is never used again.", |call| Ok(call.id().into()))
        .getter("nickname: string", "Chosen by the client, and not unique.", |call| Ok(call.player().state.nickname.as_str().into()))
        .getter("ip: string", "The address that they joined from.", |call| Ok(call.player().origin.ip.as_str().into()))
        .getter("identity: string", "The fingerprint of their client's key, the same on every visit: the key for bans and saved data.", |call| Ok(call.player().origin.identity.as_str().into()))
        .getter("ready: boolean", "Whether `playerReady` has been raised for them.", |call| Ok(call.player().ready.into()))
        .property("position: Vector3", "A copy of where they stand. Assigning teleports.", |call| Ok(vector_value(call.player().position())), teleport)
        .property(
            "rotation: Quaternion",
            "Their heading, as a turn about z. Assigning turns them.",
            |call| Ok(quaternion_value(call.player().state.placement.movement.stance().frame().rotation)),
            |call| place(call, None, Some(read::orientation(&call.arg(0))?)),
        )
        .taking("rotation: Orientation")
        .getter("velocity: Vector3", "In m/s.", |call| Ok(vector_value(call.player().state.placement.movement.velocity)))
        .property("dimension: number", "Players see only their own. It is 4294967295 at first.", |call| Ok(call.player().state.placement.dimension.into()), set_dimension)
        .method("teleport(position: Vector3): boolean", "Moves them at once.", teleport)
        .method("spawn(position: Vector3, orientation?: Orientation): boolean", "Places and turns them. In `playerSpawning` it replaces the default spawn.", |call| {
            place(call, Some(read::position(&call.arg(0))?), call.optional(1, read::orientation)?)
        })
        .method("setDimension(dimension: number): boolean", "Moves them to a dimension: a whole number from 0 to 4294967295.", set_dimension)
        .method("kick(reason?: string): boolean", "Disconnects them, and tells them why.", |call| Ok(call.host.kick(call.id(), call.reason("you were kicked")?).into()))
        .method("toString(): string", "Their id and nickname.", |call| Ok(super::printed(call.host, call.this).into()))
}

pub(super) fn join_request() -> Group {
    Group::unnamed_class("JoinRequest", "What `playerConnecting` gets.")
        .getter(
            "nickname: string",
            "The nickname that they ask for.",
            |call| Ok(call.data::<JoinRequest>().hello.nickname.as_str().into()),
        )
        .getter("ip: string", "The address that they come from.", |call| {
            Ok(call.data::<JoinRequest>().origin.ip.as_str().into())
        })
        .getter(
            "identity: string",
            "What their `player.identity` will be.",
            |call| Ok(call.data::<JoinRequest>().origin.identity.as_str().into()),
        )
        .getter(
            "joinToken: string | null",
            "Whatever their client sent to prove itself.",
            |call| {
                Ok(call
                    .data::<JoinRequest>()
                    .hello
                    .join_token
                    .as_deref()
                    .into())
            },
        )
        .method(
            "reject(reason?: string): boolean",
            "Refuses them, and tells them why. `false` if it is already decided.",
            |call| {
                Ok(call
                    .host
                    .refuse(
                        call.data::<JoinRequest>().connection,
                        call.reason("the server refused you")?,
                    )
                    .into())
            },
        )
}

fn teleport(call: &Call) -> Result<Value> {
    place(call, Some(read::position(&call.arg(0))?), None)
}

fn place(call: &Call, position: Option<DVec3>, rotation: Option<DQuat>) -> Result<Value> {
    // The twist about z, which a lean forward or to the side doesn't change.
    let heading = rotation
        .map(|rotation| (rotation * DVec3::Y, rotation * DVec3::X))
        .map(|(forward, right)| {
            let radians = if forward.truncate().length() > 1e-6 {
                (-forward.x).atan2(forward.y)
            } else {
                right.y.atan2(right.x)
            };
            (radians.to_degrees() * 1e9).round() / 1e9 + 0.0
        });
    Ok(call
        .world_mut()
        .place(call.id(), position, heading)
        .is_some()
        .into())
}

fn set_dimension(call: &Call) -> Result<Value> {
    let dimension = dimension(&call.arg(0))?;
    if call.player().state.placement.dimension == dimension {
        return Ok(call.world().players.get(call.id()).is_some().into());
    }
    Ok(call
        .world_mut()
        .place(call.id(), None, None)
        .map(|placement| placement.dimension = dimension)
        .is_some()
        .into())
}

pub(super) fn dimension(reader: &Reader) -> Result<u32> {
    const _: () = assert!(ranges::DIMENSION.max == DEFAULT_DIMENSION as f64);
    reader
        .number(ranges::DIMENSION)
        .map(|dimension| dimension as u32)
}

fn find(call: &Call) -> Result<Value> {
    let (wanted, world) = (call.arg(0), call.world());
    let text = if let Value::Number(_) = wanted.value() {
        lookup_id(&wanted)?.to_string()
    } else {
        wanted.string()?.to_lowercase()
    };
    let by_id = text
        .trim()
        .parse()
        .ok()
        .filter(|&id| world.players.get(id).is_some());
    let by_name = |player: &Player| {
        matches!(wanted.value(), Value::String(_))
            && player.state.nickname.to_lowercase().contains(&text)
    };
    Ok(call.players(by_id.map_or_else(|| world.players.ids_where(by_name), |id| vec![id])))
}

/// One player or a list of them, each as themselves or by id.
pub(super) fn player_ids(reader: &Reader) -> Result<Vec<Id>> {
    let player = |reader: &Reader| {
        if let Value::Number(_) = reader.value() {
            lookup_id(reader)
        } else {
            handle_id(reader, "Player")
        }
    };
    match reader.value().items() {
        Some(_) => reader.list(ranges::PLAYER_LIST, "players", player),
        None => player(reader).map(|id| vec![id]),
    }
}

fn by_distance(call: &Call, position: DVec3, radius: f64, options_index: usize) -> Result<Vec<Id>> {
    let options = call.optional(options_index, |options| {
        let options = options.as_options();
        let fields = options.object(["dimension", "except"])?;
        Ok((
            fields.optional("dimension", dimension)?,
            fields.optional("except", player_ids)?.unwrap_or_default(),
        ))
    })?;
    let (dimension, mut except) = options.unwrap_or_default();
    except.sort_unstable();
    let world = call.world();
    let candidates = world.players.iter().filter(|(id, player)| {
        player.has_body
            && dimension.is_none_or(|only| only == player.state.placement.dimension)
            && except.binary_search(id).is_err()
    });
    let distances = candidates.map(|(id, player)| (player.position().distance(position), id));
    let mut near: Vec<(f64, Id)> = distances
        .filter(|&(distance, _)| distance <= radius)
        .collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(near.into_iter().map(|(_, id)| id).collect())
}
