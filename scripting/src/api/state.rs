//! `state`: small values that follow a character, a prop or the world to clients.

use std::cell::Ref;
use std::collections::BTreeMap;

use whipcord_entities::WORLD_ID;
use whipcord_entities::ranges;
use whipcord_entities::text::quote;
use whipcord_resources::Language;

use whipcord_scripting_boundary::{Scope, Side};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::{AnyObject, JsonText, Unsubscribe};
use super::table::{Call, Group, List, Nullable, Options, Output, Param, Type, api};
use crate::handle::Handle;
use crate::host::{Channel, Function};
use crate::world::StateValue;

pub(super) fn class() -> Group {
    PlayerState::group().checking_fields_by(FieldCheck::entries())
}

pub(super) fn of_world() -> Group {
    let doc =
        "Values that are replicated to everyone, with the same calls and limits as `player.state`.";
    Group::object("kcds.world.World.state", "PlayerState", doc, |host| {
        Handle::part_of(
            &host.world.borrow().items.table.value(WORLD_ID),
            "PlayerState",
        )
    })
}

struct FieldCheck;

#[api]
impl FieldCheck {
    /// A field of `player.state` reaches nobody, and is lost with the object.
    #[method]
    #[name = "player.state"]
    fn check(call: &Call, name: &str) -> Result<()> {
        let (name, owner) = (quote(name), owner_word(call));
        let instead = match (call.host.mode.side, call.run.language()) {
            (Side::Client, _) => "only the server can change it".into(),
            (_, Some(Language::Lua)) => format!("write {owner}.state:set({name}, value)"),
            _ => format!("write {owner}.state.set({name}, value)"),
        };
        call.refuse_useless(format!(
            "assigning the field {name} sets no value; {instead}"
        ))
    }
}

pub(super) struct EntityCalls;

#[api]
impl EntityCalls {
    /// The replicated values.
    #[getter]
    fn state(call: &Call) -> PlayerState {
        PlayerState(Handle::part_of(call.this, "PlayerState"))
    }
}

#[derive(Output)]
pub(super) struct PlayerState(Value);

/// A character's, a prop's or the world's values: up to 128 keys of 64 bytes, each with up to 4096 bytes of JSON data. A value
/// is removed when the resource that set it stops.
#[api(unnamed_class = "PlayerState")]
impl PlayerState {
    /// Sets a value. Its scope says who gets it: everyone who sees the entity (`'broadcast'`),
    /// a player's own client (`'owner'`), or only the server. Without a scope, a key keeps the one that
    /// it had, and a new key is broadcast.
    #[method]
    fn set(
        call: &Call,
        key: Key,
        value: JsonText,
        options: Result<Option<SetOptions>>,
    ) -> Result<bool> {
        let json = value.0;
        if json.len() > ranges::STATE_VALUE_BYTES {
            return Err(ScriptError::range_error(format!(
                "value must be at most {} bytes of JSON, got {}",
                ranges::STATE_VALUE_BYTES,
                json.len()
            )));
        }
        let scope = options?.unwrap_or_default().scope.map(|scope| scope.0);
        let own_scope = values(call).get(key.0).map(|held| held.scope);
        if own_scope.is_none() && values(call).len() >= ranges::STATE_KEYS {
            return Err(ScriptError::range_error(format!(
                "a {} can have at most {} keys",
                owner_word(call),
                ranges::STATE_KEYS
            )));
        }
        let value = StateValue {
            json,
            scope: scope.or(own_scope).unwrap_or(Scope::Broadcast),
            owner: call.run.id,
        };
        Ok(write(call, key.0, Some(value)))
    }

    /// A copy of the value, or `undefined`.
    #[method]
    fn get(call: &Call, key: Key) -> Result<Value> {
        match values(call).get(key.0) {
            Some(held) => Value::from_json_text(&held.json),
            None => Ok(Value::Undefined),
        }
    }

    /// Whether the key has a value.
    #[method]
    fn has(call: &Call, key: Key) -> bool {
        values(call).contains_key(key.0)
    }

    /// Every key, sorted.
    #[method]
    fn keys(call: &Call) -> List<String> {
        values(call).keys().cloned().collect()
    }

    /// A copy of all the values.
    #[method]
    fn to_object(call: &Call) -> Result<AnyObject> {
        let mut fields = Vec::new();
        for (key, held) in values(call).iter() {
            fields.push((key.clone(), Value::from_json_text(&held.json)?));
        }
        Ok(AnyObject(Value::object(fields)))
    }

    /// Removes a value, and says whether there was one.
    #[method]
    fn remove(call: &Call, key: Key) -> bool {
        let had = values(call).contains_key(key.0);
        had && write(call, key.0, None)
    }

    /// Calls the handler after each change of one key or, with `null`, of any key. It returns a
    /// function that removes the handler. In edition 1 the handler gets `(key, value, previous)`.
    #[method]
    fn on_change(call: &Call, key: Nullable<Key>, handler: ChangeHandler) -> Unsubscribe {
        // Like every method of an entity that has gone, this returns `false`.
        if call.world().record(call.id()).is_none() {
            return Unsubscribe(false.into());
        }
        let channel = Channel::State(call.id(), key.0.map(|key| key.0.to_owned()));
        let remove = call.host.listeners.add(call.run, channel, handler.0, false);
        Unsubscribe(remove.into())
    }
}

#[derive(Param)]
#[param(read = key, ty = Type::String)]
struct Key<'a>(&'a str);

fn key<'a>(reader: &Reader<'a>) -> Result<&'a str> {
    reader.label(ranges::STATE_KEY_BYTES)
}

#[derive(Options)]
#[options(inline)]
struct SetOptions {
    scope: Option<ScopeWord>,
}

#[derive(Param)]
#[param(words = SCOPES)]
struct ScopeWord(Scope);

const SCOPES: &[(&str, Scope)] = &[
    ("broadcast", Scope::Broadcast),
    ("owner", Scope::Owner),
    ("server", Scope::Server),
];

#[derive(Param)]
#[param(read = Function::read, ty = change_handler_type())]
struct ChangeHandler(Function);

fn change_handler_type() -> Type {
    // Edition 1 has the key first, so no parameter's type is narrower than any.
    let parameters = ["value", "previous", "key"].map(|name| (name, Type::Any));
    Type::function(parameters, Type::Void)
}

fn values<'a>(call: &Call<'a>) -> Ref<'a, BTreeMap<String, StateValue>> {
    Ref::map(call.world(), |world| {
        let record = world.last_record(call.id());
        &record.expect("its state keeps an entity readable").values
    })
}

fn owner_word(call: &Call) -> &'static str {
    if call.id() == WORLD_ID {
        return "World";
    }
    let world = call.world();
    world
        .characters
        .find_last(call.id())
        .map_or("prop", |character| {
            if character.npc.is_some() {
                "npc"
            } else {
                "player"
            }
        })
}

/// Sets or removes a value, and says whether the entity is still there.
fn write(call: &Call, key: &str, new: Option<StateValue>) -> bool {
    let (id, old) = (call.id(), values(call).get(key).cloned());
    if !call.world_mut().set_value(id, key, new.clone()) {
        return false;
    }
    let [old, new] = [&old, &new].map(|held| held.as_ref().map(|held| held.json.as_str()));
    if old != new {
        call.host.state_changed(id, key, new, old);
    }
    true
}
