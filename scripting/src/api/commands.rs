//! `Commands`.

use whipcord_entities::presentation::{Argument, ArgumentKind, Command, Item};
use whipcord_entities::ranges;
use whipcord_entities::text::{fold_case, quote};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError};

use super::params::PLAYER;
use super::table::{Call, Field, Options, Param, Type, api};
use super::widgets::Caption;
use crate::host::{Channel, Function};
use crate::world::ItemKey;

pub(super) struct Commands;

/// Commands for chat and the console. `/help` lists those that one may use.
#[api(namespace = "kcds.core.Commands")]
impl Commands {
    /// Adds a command until this resource stops. The handler gets the player, or `null` for the console,
    /// and then each argument's value. Wrong use is answered with the usage instead.
    fn register(
        call: &Call,
        name: CommandName,
        options: CommandOptions,
        handler: CommandHandler,
    ) -> Result<()> {
        let CommandOptions {
            help,
            args,
            permission,
        } = options;
        let (key, permission) = (
            ItemKey::Command(name.0.clone()),
            permission.map(|permission| permission.0),
        );
        let mut world = call.world_mut();
        let owner = world
            .keyed_item(&key)
            .and_then(|(id, _)| world.owner_of(id));
        if let Some(other) = owner.filter(|owner| *owner != call.run.id) {
            return Err(ScriptError::range_error(format!(
                "{} already has the command {}",
                call.host.running.name_of(other),
                quote(&name.0)
            )));
        }
        let command = Command {
            name: name.0.clone(),
            help: help.map_or_else(String::new, |help| help.0),
            args: args.map_or_else(Vec::new, |args| args.0),
        };
        let id = world.set_item(call.run.id, key, Item::Command(command))?;
        world
            .items
            .table
            .get_mut(id)
            .expect("it has been set")
            .permission
            .clone_from(&permission);
        drop(world);
        call.host.review_command(id, permission.as_deref());
        let channel = Channel::Item(id, name.0);
        call.host.listeners.remove_all(call.run.id, &channel);
        call.host.listeners.add(call.run, channel, handler.0, false);
        Ok(())
    }

    /// Removes one of this resource's commands, and returns whether it had it.
    fn unregister(call: &Call, name: CommandName) -> bool {
        let world = &mut *call.world_mut();
        let found = world
            .keyed_item(&ItemKey::Command(name.0))
            .map(|(id, _)| id);
        found.is_some_and(|id| world.owner_of(id) == Some(call.run.id) && world.destroy(id))
    }
}

/// What a command does, what it takes and who may use it.
#[derive(Options)]
pub(super) struct CommandOptions {
    /// What `/help` says of it.
    help: Option<Caption>,
    /// A `'text'` takes the rest of the line, so it comes last. An optional one that is left out is `undefined`.
    args: Option<CommandArguments>,
    /// What a player needs, as for `player.can`. The console may use every command.
    permission: Option<Permission>,
}

#[derive(Param)]
#[param(read = permission, ty = Type::String)]
pub(super) struct Permission(pub(super) String);

fn permission(reader: &Reader) -> Result<String> {
    reader.label(ranges::NAME_BYTES).map(String::from)
}

#[derive(Param)]
#[param(read = command_name, ty = Type::String)]
struct CommandName(String);

fn command_name(reader: &Reader) -> Result<String> {
    let name = reader.label(64)?;
    if name.contains(|c: char| c.is_whitespace() || c == '/' || c == '"') {
        return Err(reader.wrong_type("one word, without a slash"));
    }
    Ok(fold_case(name))
}

const KINDS: &[(&str, ArgumentKind)] = &[
    ("player", ArgumentKind::Player),
    ("number", ArgumentKind::Number),
    ("word", ArgumentKind::Word),
    ("text", ArgumentKind::Text),
];

#[derive(Param)]
#[param(read = arguments, ty = arguments_type())]
struct CommandArguments(Vec<Argument>);

fn arguments_type() -> Type {
    let fields = vec![
        Field::required("name", Type::String),
        Field::required("type", Type::words(KINDS)),
        Field::optional("optional", Type::Boolean),
    ];
    Type::list(Type::Object(fields), ranges::COMMAND_ARGUMENTS)
}

fn arguments(reader: &Reader) -> Result<Vec<Argument>> {
    let (mut follows_text, mut follows_optional) = (false, false);
    reader.list(ranges::COMMAND_ARGUMENTS, "arguments", |item| {
        let fields = item.object(["name", "type", "optional"])?;
        let argument = Argument {
            name: fields.field("name").label(64)?.into(),
            kind: fields.field("type").word(KINDS)?,
            optional: fields.boolean("optional")?.unwrap_or(false),
        };
        if follows_text || (follows_optional && !argument.optional) {
            let before = if follows_text {
                "a 'text', which takes the rest of the line"
            } else {
                "an optional argument, unless it is optional too"
            };
            return Err(ScriptError::type_error(format!(
                "{} can't follow {before}",
                item.path()
            )));
        }
        (follows_text, follows_optional) = (argument.kind == ArgumentKind::Text, argument.optional);
        Ok(argument)
    })
}

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([("player", PLAYER.or(Type::Null)), ("...values", Type::Any.array())], Type::Any))]
struct CommandHandler(Function);
