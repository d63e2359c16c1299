//! `World.addInteraction`.

use whipcord_entities::presentation::{Item, Prompt};
use whipcord_entities::ranges;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::items::{Offset, Source, Staging};
use super::params::{Dimension, KnownKey, PLAYER, PlayerIds, Position};
use super::table::{Call, Options, Output, Param, Type, api};
use super::widgets::Caption;
use crate::handle::Handle;
use crate::host::{Channel, Function, INTERACTION};
use crate::world::Whereabouts;

pub(super) struct WorldCalls;

#[api]
impl WorldCalls {
    /// Shows a prompt to whoever is near. When one of them presses its key, the server checks the
    /// distance and calls the handler.
    fn add_interaction(
        call: &Call,
        options: InteractionOptions,
        handler: InteractionHandler,
    ) -> Result<Interaction> {
        let InteractionOptions {
            entity,
            position,
            text,
            radius,
            key,
            offset,
            players,
            dimension,
        } = options;
        let at = match (entity, position) {
            (Some(entity), None) => entity.0,
            (None, Some(position)) => Whereabouts::Point(position.0),
            _ => return Err(ScriptError::type_error("give either entity or position")),
        };
        let prompt = Prompt {
            text: text.0,
            radius: radius.0,
            key: key.map_or("e".into(), |key| key.0),
        };
        let handle = Staging {
            at,
            offset,
            dimension,
            players,
        }
        .add(call, Item::Prompt(prompt))?;
        let id = handle.host::<Handle>().map_or(0, |handle| handle.id);
        call.host.listeners.add(
            call.run,
            Channel::Item(id, INTERACTION.into()),
            handler.0,
            false,
        );
        Ok(Interaction(handle))
    }
}

#[derive(Output)]
pub(super) struct Interaction(Value);

/// Something that players can use. It lasts until it is destroyed, its entity goes, or its resource stops.
#[api(unnamed_class = "Interaction")]
impl Interaction {
    /// What its prompt says.
    #[getter]
    fn text(call: &Call) -> String {
        match call.world().items.table.last(call.id()).item() {
            Item::Prompt(prompt) => prompt.text.clone(),
            _ => String::new(),
        }
    }

    #[setter]
    fn assign_text(call: &Call, text: Caption) -> bool {
        call.world_mut().change_item(call.id(), |item| {
            if let Item::Prompt(prompt) = item {
                prompt.text = text.0;
            }
        })
    }
}

/// A new interaction. It needs either `entity` or `position`.
#[derive(Options)]
pub(super) struct InteractionOptions {
    /// The character or prop that it moves with.
    entity: Option<Source>,
    position: Option<Position>,
    /// What the key does, such as `'ring the bell'`.
    text: Caption,
    /// How near a player must be, in metres.
    #[field(default = 2.0)]
    radius: Reach,
    /// As for `Key.bind`. The default is `'e'`.
    key: Option<KnownKey>,
    /// Added to the position, along the world's axes.
    offset: Option<Offset>,
    /// The only players who see it.
    players: Option<PlayerIds>,
    /// Of a position. The default is that of the first of `players`, or else the one that players start in.
    dimension: Option<Dimension>,
}

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([("player", PLAYER)], Type::Any))]
struct InteractionHandler(Function);

#[derive(Param)]
#[param(number = ranges::PROMPT_RADIUS)]
struct Reach(f64);
