//! The parameter and result types that several parts of the API share.

use glam::{DQuat, DVec3};
use whipcord_entities::ranges::{self, Range};
use whipcord_entities::{DEFAULT_DIMENSION, Id};
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{Result, Value};

use super::keys;
use super::table::{Call, Output, Param, Type};
use crate::handle::Handle;
use crate::host::Copying;

pub(super) const PLAYER: Type = Type::Named("Player");
pub(super) const NPC: Type = Type::Named("Npc");
pub(super) const PROP: Type = Type::Named("Prop");
pub(super) const VECTOR3: Type = Type::Named("Vector3");

/// The name of an event, an export, a stored value or the like.
#[derive(Param)]
#[param(read = name, ty = Type::String)]
pub(super) struct Name<'a>(pub(super) &'a str);

fn name<'a>(reader: &Reader<'a>) -> Result<&'a str> {
    reader.label(ranges::NAME_BYTES)
}

/// The name of an animation.
#[derive(Param)]
#[param(read = Reader::plain_name, ty = Type::Name)]
pub(super) struct PlainName<'a>(pub(super) &'a str);

/// One of our joints, or a node of the model of the entity that the call is made on.
pub(super) struct JointName(pub(super) String);

impl Param<'_> for JointName {
    fn ty() -> Type {
        Type::Name
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        // Whether a prop has a rig is found out by the call itself.
        _ = call.host.rig_prop(call.id());
        super::joints::name(call, call.id(), reader).map(Self)
    }
}

/// A line for a player to read.
#[derive(Param)]
#[param(text = ranges::NOTICE_BYTES)]
pub(super) struct Line<'a>(pub(super) &'a str);

#[derive(Param)]
#[param(text = ranges::CHAT_BYTES)]
pub(super) struct ChatText<'a>(pub(super) &'a str);

/// A key of the keyboard, in lower case.
#[derive(Param)]
#[param(read = key_name, ty = Type::String)]
pub(super) struct KeyName(pub(super) String);

/// A [`KeyName`] that a game can report.
pub(super) struct KnownKey(pub(super) String);

impl Param<'_> for KnownKey {
    fn ty() -> Type {
        Type::String
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let name = key_name(reader)?;
        keys::why_unknown(&name).map_or(Ok(()), |why| call.refuse_useless(why))?;
        Ok(Self(name))
    }
}

fn key_name(reader: &Reader) -> Result<String> {
    let name = reader.label(32)?;
    if name.contains(char::is_whitespace) {
        return Err(reader.wrong_type("a key's name, like 'v', 'f5' or 'space'"));
    }
    Ok(name.to_lowercase())
}

#[derive(Default, Param)]
#[param(number = ranges::FINITE)]
pub(super) struct Finite(pub(super) f64);

/// A place in the world.
#[derive(Param)]
#[param(read = read::position, ty = VECTOR3)]
pub(super) struct Position(pub(super) DVec3);

#[derive(Param)]
#[param(read = read::orientation, ty = Type::Named("Orientation"))]
pub(super) struct Orientation(pub(super) DQuat);

#[derive(Param)]
#[param(number = ranges::DIMENSION)]
pub(super) struct Dimension(pub(super) u32);

const _: () = assert!(ranges::DIMENSION.max == DEFAULT_DIMENSION as f64);

#[derive(Param)]
#[param(number = ranges::RADIUS)]
pub(super) struct Radius(pub(super) f64);

/// The classes of characters.
pub(super) const CHARACTERS: [&str; 3] = ["Player", "Npc", "LocalNpc"];

/// The id of a character or a prop.
pub(super) fn entity_id(value: &Value) -> Option<Id> {
    value
        .host::<Handle>()
        .filter(|handle| handle.class == "Prop" || CHARACTERS.contains(&handle.class))
        .map(|handle| handle.id)
}

/// A character or a prop.
#[derive(Output)]
#[output(ty = PLAYER.or(NPC).or(PROP))]
pub(super) struct AnyEntity(pub(super) Value);

/// An id to look up. Any whole number will do, and one that is no id finds nothing.
#[derive(Param)]
#[param(number = ANY_WHOLE)]
pub(super) struct AnyId(pub(super) Id);

pub(super) const ANY_WHOLE: Range = Range::whole(f64::MIN, f64::MAX);

#[derive(Param)]
#[param(read = player_id, ty = PLAYER)]
pub(super) struct PlayerId(pub(super) Id);

fn player_id(reader: &Reader) -> Result<Id> {
    handle_id(reader, "Player")
}

/// One player or a list of them, each given as an object or by id.
#[derive(Param)]
#[param(read = player_ids, ty = player_ids_type())]
pub(super) struct PlayerIds(pub(super) Vec<Id>);

fn player_ids(reader: &Reader) -> Result<Vec<Id>> {
    let player = |reader: &Reader| handle_or_id(reader, "Player");
    match reader.value().items() {
        Some(_) => reader.list(ranges::PLAYER_LIST, "players", player),
        None => player(reader).map(|id| vec![id]),
    }
}

fn player_ids_type() -> Type {
    let one = PLAYER.or(Type::Number);
    one.or(PLAYER.array()).or(Type::Number.array())
}

/// The id of an object of this class.
pub(super) fn handle_id(reader: &Reader, class: &str) -> Result<Id> {
    match reader.value().host::<Handle>() {
        Some(handle) if handle.class == class => Ok(handle.id),
        _ => Err(reader.wrong_type(format!("a {class}"))),
    }
}

/// The id of an object of this class, or a number that is taken as an id.
pub(super) fn handle_or_id(reader: &Reader, class: &str) -> Result<Id> {
    match reader.value() {
        Value::Number(_) => reader.number(ANY_WHOLE).map(|id| id as Id),
        _ => handle_id(reader, class),
    }
}

/// JSON data, as text. It must be given, though it may be null.
#[derive(Param)]
#[param(read = json_text, ty = Type::Any)]
pub(super) struct JsonText(pub(super) String);

fn json_text(reader: &Reader) -> Result<String> {
    reader.or_clear()?;
    reader.json()
}

/// An event's JSON data, as text. It is `null` if it was left out.
#[derive(Param)]
#[param(read = Reader::json, ty = Type::Any, optional)]
pub(super) struct JsonPayload(pub(super) String);

/// A value that another resource can be given. It may be left out.
#[derive(Param)]
#[param(read = Reader::passable, ty = Type::Any, optional)]
pub(super) struct Passable<'a>(pub(super) &'a Value);

/// Any value, of which only as much is copied as is worth printing.
pub(super) struct Printable<'a>(pub(super) &'a Value);

impl<'a> Param<'a> for Printable<'a> {
    fn ty() -> Type {
        Type::Any
    }

    fn read(_: &Call, reader: &Reader<'a>) -> Result<Self> {
        Ok(Self(reader.value()))
    }

    fn copying() -> Copying {
        Copying::Printable
    }
}

/// Any value, which is not copied because it only goes back to the same resource.
pub(super) struct Unchanged(pub(super) Value);

impl Param<'_> for Unchanged {
    fn ty() -> Type {
        Type::Any
    }

    fn read(_: &Call, reader: &Reader) -> Result<Self> {
        Ok(Self(reader.value().clone()))
    }

    fn copying() -> Copying {
        Copying::Unchanged
    }
}

/// An object with any fields.
#[derive(Output)]
#[output(ty = Type::AnyObject)]
pub(super) struct AnyObject(pub(super) Value);

/// A function that removes a listener.
#[derive(Output)]
#[output(ty = Type::AnyFunction)]
pub(super) struct Unsubscribe(pub(super) Value);
