//! Permissions, bans, and holding a player back.

use std::net::IpAddr;

use whipcord_entities::ranges;
use whipcord_scripting_boundary::identity;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::commands::Permission;
use super::params::{Line, PLAYER, handle_id};
use super::table::{Call, List, Nullable, Output, Param, Type, api};

pub(super) struct Bans;

/// The server's own list of bans, which the console shares. It outlasts the server.
#[api(namespace = "kcds.core.Bans")]
impl Bans {
    /// Keeps out a player's identity, or an address, and disconnects whoever has it.
    fn add(call: &Call, who: Banned, reason: Option<Line>) -> Result<()> {
        call.host.ban(who.0, reason.map_or("", |reason| reason.0))
    }

    /// Lifts a ban, and returns whether there was one.
    fn remove(call: &Call, who: Banned) -> bool {
        call.host.access.unban(&who.0)
    }

    /// Every ban. Each has either an `identity` or an `ip`, and the other is `null`.
    fn list(call: &Call) -> List<ListedBan> {
        let bans = call.host.access.bans();
        let listed = bans.iter().map(|(who, ban)| {
            let ip = identity(who).is_none().then_some(who.as_str());
            ListedBan(Value::object([
                ("identity", identity(who).into()),
                ("ip", ip.into()),
                ("nickname", ban.nickname.as_str().into()),
                ("reason", ban.reason.as_str().into()),
            ]))
        });
        listed.collect()
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Whether one of their roles has this permission.
    #[method]
    fn can(call: &Call, permission: Permission) -> bool {
        call.host.can(call.id(), &permission.0)
    }

    /// Bans their identity, and disconnects them. It works even once they have left.
    #[method]
    fn ban(call: &Call, reason: Option<Line>) -> Result<bool> {
        let identity = call.player().origin.identity.clone();
        Bans::add(call, Banned(identity), reason).map(|()| true)
    }

    /// While they are frozen they can turn, but not move. It ends when this resource stops.
    #[getter]
    fn frozen(call: &Call) -> bool {
        call.player().restraints.frozen_by.is_some()
    }

    #[setter]
    fn assign_frozen(call: &Call, frozen: bool) -> bool {
        call.world_mut()
            .freeze_player(call.id(), frozen.then_some(call.run.id))
    }

    /// How fast they may go over the ground, in m/s, or `null`. The server undoes a faster move. It ends
    /// when this resource stops.
    #[getter]
    fn max_speed(call: &Call) -> Option<f64> {
        call.player().record.entity.body.max_speed
    }

    #[setter]
    fn assign_max_speed(call: &Call, speed: Nullable<SpeedLimit>) -> bool {
        call.world_mut()
            .limit_speed(call.id(), call.run.id, speed.0.map(|speed| speed.0))
    }
}

/// An identity in lower case, or an address in its usual form.
struct Banned(String);

impl Param<'_> for Banned {
    fn ty() -> Type {
        PLAYER.or(Type::String)
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        if let Ok(id) = handle_id(reader, "Player") {
            return Ok(Self(
                call.world().characters.last(id).origin.identity.clone(),
            ));
        }
        let address = |text: &str| Some(text.parse::<IpAddr>().ok()?.to_canonical().to_string());
        let who = reader
            .string()
            .ok()
            .and_then(|text| identity(text).or_else(|| address(text)));
        who.map(Self)
            .ok_or_else(|| reader.wrong_type("a Player, an identity or an IP address"))
    }
}

#[derive(Output)]
#[output(ty = Type::object([("identity", Type::String.or(Type::Null)), ("ip", Type::String.or(Type::Null)), ("nickname", Type::String), ("reason", Type::String)]))]
struct ListedBan(Value);

#[derive(Param)]
#[param(number = ranges::SPEED_LIMIT)]
struct SpeedLimit(f64);
