//! `player.state`: small values that follow a player to clients.

use std::cell::Ref;
use std::collections::BTreeMap;

use whipcord_protocol::{Id, PartKey, Result, ScriptError, Value, ranges};

use super::{Call, Group};
use crate::Scope;
use crate::handle::Handle;
use crate::host::{Channel, Function};
use crate::world::StateValue;

const SCOPES: &[(&str, Scope)] = &[
    ("broadcast", Scope::Broadcast),
    ("owner", Scope::Owner),
    ("server", Scope::Server),
];

impl<'a> Call<'a> {
    fn values(&self) -> Ref<'a, BTreeMap<String, StateValue>> {
        Ref::map(self.player(), |player| &player.values)
    }

    fn key(&self) -> Result<&'a str> {
        self.arg(0).label(ranges::STATE_KEY_BYTES)
    }
}

pub(super) fn player_calls(player: Group) -> Group {
    player.getter("state: PlayerState", "Their replicated values.", |call| {
        Ok(Handle::part_of(call.this, "PlayerState"))
    })
}

pub(super) fn player_state() -> Group {
    Group::unnamed_class("PlayerState", "Up to 128 keys of 64 bytes, each with up to 4096 bytes of JSON data. A value goes when the resource that set it stops.")
        .method("set(key: string, value: any, options?: { scope?: 'broadcast' | 'owner' | 'server' }): boolean", "Sets a value for everyone who sees the player, for their own client, or for the server alone. Without a scope a key keeps its own, at first `'broadcast'`.", set)
        .method("get(key: string): any", "A copy of the value, or `undefined`.", |call| value(call.values().get(call.key()?)))
        .method("has(key: string): boolean", "Whether the key has a value.", |call| Ok(call.values().contains_key(call.key()?).into()))
        .method("keys(): string[]", "Every key, sorted.", |call| Ok(Value::list(call.values().keys().cloned())))
        .method("toObject(): object", "A copy of all the values.", |call| {
            let fields: Result<Vec<_>> = call.values().iter().map(|(key, held)| Ok((key.clone(), value(Some(held))?))).collect();
            fields.map(Value::object)
        })
        .method("remove(key: string): boolean", "Removes a value, and says whether there was one.", |call| {
            let key = call.key()?;
            let had = call.values().contains_key(key);
            Ok((had && write(call, key, None)?).into())
        })
        .method("onChange(key: string | null, handler: (key: string, value: any, previous: any) => void): Function", "Calls the handler after each change of one key or, with `null`, of any. It gives a function that removes the handler.", |call| {
            let key = call.or_clear(0, |_| call.key())?.map(String::from);
            let (handler, is_present) = (Function::read(&call.arg(1))?, call.world().players.get(call.id()).is_some());
            Ok(if is_present { call.host.listeners.add(call.run, Channel::State(call.id(), key), handler, false).into() } else { false.into() })
        })
}

fn value(held: Option<&StateValue>) -> Result<Value> {
    held.map_or(Ok(Value::Undefined), |held| {
        Value::from_json_text(&held.json)
    })
}

fn set(call: &Call) -> Result<Value> {
    let (key, given) = (call.key()?, call.arg(1));
    given.or_clear()?;
    let json = given.json()?;
    if json.len() > ranges::STATE_VALUE_BYTES {
        return Err(ScriptError::range_error(format!(
            "value must be at most {} bytes of JSON, got {}",
            ranges::STATE_VALUE_BYTES,
            json.len()
        )));
    }
    let scope = call
        .optional(2, |options| {
            options
                .as_options()
                .object(["scope"])?
                .word("scope", SCOPES)
        })?
        .flatten();
    let own_scope = call.values().get(key).map(|held| held.scope);
    if own_scope.is_none() && call.values().len() >= ranges::STATE_KEYS {
        return Err(ScriptError::range_error(format!(
            "a player can have at most {} keys",
            ranges::STATE_KEYS
        )));
    }
    let scope = scope.or(own_scope).unwrap_or(Scope::Broadcast);
    write(
        call,
        key,
        Some(StateValue {
            json,
            scope,
            owner: call.run.id,
        }),
    )
    .map(Value::from)
}

fn write(call: &Call, key: &str, new: Option<StateValue>) -> Result<bool> {
    let (id, old): (Id, _) = (call.id(), call.values().get(key).cloned());
    let mut world = call.world_mut();
    let shown = |value: &Option<StateValue>| {
        value
            .as_ref()
            .map(|value| (value.json.clone(), value.scope))
    };
    let player = if shown(&old) == shown(&new) {
        world.players.get_mut(id)
    } else {
        world.change(id, PartKey::Value(key.to_owned()))
    };
    let Some(player) = player else {
        return Ok(false);
    };
    match new.clone() {
        Some(new) => player.values.insert(key.to_owned(), new),
        None => player.values.remove(key),
    };
    let [old, new] = [&old, &new].map(|held| held.as_ref().map(|held| held.json.as_str()));
    if old != new {
        call.host.state_changed(id, key, new, old);
    }
    Ok(true)
}
