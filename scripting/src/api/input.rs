//! `Key` and `Controls`.

use whipcord_entities::presentation::{self, Item};
use whipcord_entities::ranges;
use whipcord_resources::Difference;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::{KeyName, KnownKey};
use super::table::{Arguments, Call, Options, Param, Parameter, Type, api};
use crate::host::{Channel, Copying, Function, Hold};
use crate::world::ItemKey;

pub(super) struct Key;

/// A key is named like `'v'`, `'f5'`, `'space'`, `'mouse1'` or `'pad_a'`, in any case. An unknown name
/// throws a `TypeError` in edition 2, and logs a warning in edition 1.
#[api(namespace = "kcds.ui.Key")]
impl Key {
    /// Calls the handler with the key and the edge when the key goes down. To hear it go up, put
    /// `'up'` or `'both'` before the handler. It replaces this resource's earlier handler for that edge.
    fn bind(call: &Call, key: KnownKey, binding: Binding) {
        // Released scripts could pass anything as a third argument, so a wrong one is no error.
        let warn = |error: &ScriptError| {
            let text = || format!("{}: {}; the options are ignored", call.label, error.message);
            call.host
                .logger
                .warn_once_about(call.run, "key options", text);
        };
        let label = binding
            .options
            .and_then(|options| options.inspect_err(warn).ok()?.label);
        if label.is_some() || binding.edges.contains(&true) {
            call.host
                .client
                .label_key(call.run.id, &key.0, label.map(|label| label.0));
        }
        if binding.edges.contains(&true) {
            let is_bare = !binding.has_edge && !call.has(Difference::KeyHandlerGetsKey);
            call.host.input.set_bare(call.run.id, &key.0, is_bare);
        }
        for &is_down in binding.edges {
            let channel = Channel::Key(key.0.clone(), is_down);
            call.host.listeners.remove_all(call.run.id, &channel);
            call.host
                .listeners
                .add(call.run, channel, binding.handler.clone(), false);
        }
    }

    /// Removes this resource's handlers, and says whether it had any.
    fn unbind(call: &Call, key: KeyName) -> bool {
        call.host.client.label_key(call.run.id, &key.0, None);
        let remove = |is_down| {
            call.host
                .listeners
                .remove_all(call.run.id, &Channel::Key(key.0.clone(), is_down))
        };
        remove(true) | remove(false)
    }

    /// Whether the key is held, bound or not. None is while the player types.
    fn is_down(call: &Call, key: KnownKey) -> bool {
        call.host.input.is_down(&key.0)
    }
}

/// The arguments `[edge,] handler [, options]`.
struct Binding {
    /// For each, whether the key goes down.
    edges: &'static [bool],
    has_edge: bool,
    handler: Function,
    options: Option<Result<KeyOptions>>,
}

const EDGES: &[(&str, &[bool])] = &[
    ("down", &[true]),
    ("up", &[false]),
    ("both", &[true, false]),
];

impl Arguments<'_> for Binding {
    fn describe(_: &'static str) -> Vec<Parameter> {
        let handler = Type::function(
            [("key", Type::String), ("edge", Type::words(&EDGES[..2]))],
            Type::Void,
        );
        let parameter = |name, ty, is_optional, copying| Parameter {
            name,
            ty,
            is_optional,
            is_rest: false,
            copying,
        };
        vec![
            parameter(
                "edgeOrHandler",
                Type::words(EDGES).or(handler.clone()),
                false,
                Copying::Handler,
            ),
            parameter(
                "handlerOrOptions",
                handler.or(KeyOptions::ty()),
                true,
                Copying::Handler,
            ),
            parameter("options", KeyOptions::ty(), true, Copying::Strict),
        ]
    }

    fn take(call: &Call, index: usize, _: &'static str) -> Result<Self> {
        let (edge, next) = (
            call.argument(index, "edge"),
            call.argument(index + 1, "handler"),
        );
        let has_edge = matches!(edge.value(), Value::String(_)) && next.given().is_some();
        let index = index + usize::from(has_edge);
        Ok(Self {
            edges: if has_edge { edge.word(EDGES)? } else { &[true] },
            has_edge,
            handler: Function::read(&call.argument(index, "handler"))?,
            options: Param::read(call, &call.argument(index + 1, "options"))?,
        })
    }
}

/// How a game presents a bound key.
#[derive(Options)]
pub(super) struct KeyOptions {
    /// What the key does, such as `'crack the whip'`. The 3D view shows it beside the key's name.
    label: Option<KeyLabel>,
}

#[derive(Param)]
#[param(text = ranges::NAME_BYTES)]
struct KeyLabel(String);

pub(super) struct Controls;

/// Each resource's calls are counted, so two of `disable` need two of `enable`. All end when it stops.
#[api(namespace = "kcds.ui.Controls")]
impl Controls {
    /// Keeps the player from walking, jumping and looking around. Bound keys still work.
    fn disable(call: &Call) -> Result<()> {
        count(call, Hold::Controls, 1)
    }

    /// Undoes one of this resource's `disable`s.
    fn enable(call: &Call) -> Result<()> {
        count(call, Hold::Controls, -1)
    }

    /// Frees the mouse's cursor, even while aiming.
    fn show_cursor(call: &Call) -> Result<()> {
        count(call, Hold::Cursor, 1)
    }

    /// Undoes one of this resource's `showCursor`s.
    fn hide_cursor(call: &Call) -> Result<()> {
        count(call, Hold::Cursor, -1)
    }
}

fn count(call: &Call, hold: Hold, change: i32) -> Result<()> {
    let is_held = call.host.input.count(call.run.id, hold, change);
    change_controls(call, |controls| match hold {
        Hold::Controls => controls.disabled = is_held,
        Hold::Cursor => controls.cursor = is_held,
    })
}

/// What the calling resource has asked for.
pub(super) fn own_controls(call: &Call) -> presentation::Controls {
    match call
        .world()
        .keyed_item(&ItemKey::Controls(call.run.id))
        .map(|(_, found)| found.item())
    {
        Some(Item::Controls(controls)) => controls.clone(),
        _ => presentation::Controls::default(),
    }
}

pub(super) fn change_controls(
    call: &Call,
    change: impl FnOnce(&mut presentation::Controls),
) -> Result<()> {
    let mut controls = own_controls(call);
    change(&mut controls);
    call.world_mut()
        .set_item(
            call.run.id,
            ItemKey::Controls(call.run.id),
            Item::Controls(controls),
        )
        .map(drop)
}
