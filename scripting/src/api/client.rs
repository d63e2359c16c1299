//! What client scripts have in place of the server's calls.

use glam::{DQuat, DVec3};
use whipcord_entities::ranges;
use whipcord_entities::text::{is_control, quote};
use whipcord_motion::Transform;
use whipcord_protocol::ChatLine;
use whipcord_scripting_boundary::{Change, ThirdPerson};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError};

use super::own_fields::{self, OrOwn};
use super::params::{ChatText, JointName, JsonPayload, KeyName, KnownKey, Line, Name, Unchanged};
use super::table::{Call, Group, Nullable, Options, Param, Type, api};
use super::{events, joints};
use crate::host::{Channel, Function};

/// This is as many as a server takes at once.
const MAX_EVENTS_A_TICK: usize = 200;

/// The part of the server's `Player` that a client has.
pub(super) fn player(server: Group) -> Group {
    let doc = "A player in view, who can only be read. One who has gone keeps their last values.";
    let functions = ["all", "getById", "find", "inRadius", "nearest"];
    server
        .read_only(
            doc,
            &[&functions[..], &["nickname"], &BASICS, &CONDITION].concat(),
        )
        .with(PlayerCalls::entries())
        .with(OwnPlayerCalls::entries())
}

/// What a client can read of any character. A local NPC has its own forms of most of these.
const BASICS: [&str; 8] = [
    "id",
    "position",
    "rotation",
    "velocity",
    "dimension",
    "heading",
    "forward",
    "toString",
];
/// What it can only ever read, even of a local NPC.
const CONDITION: [&str; 7] = [
    "physicalProp",
    "state",
    "model",
    "worn",
    "health",
    "maxHealth",
    "alive",
];

/// The part of the server's `Npc` that a client has.
pub(super) fn npc(server: Group) -> Group {
    let doc = "One of the server's NPCs in view, which can only be read. One that has gone keeps its last values.";
    let names = ["all", "getById", "inRadius", "name"];
    server
        .read_only(doc, &[&names[..], &BASICS, &CONDITION].concat())
        .with(PlayerCalls::entries())
}

pub(super) fn local_npc(server: Group) -> Group {
    use super::{animations, layers, npcs, placing};
    let without = |entries: Vec<super::Entry>, names: &[&str]| {
        entries
            .into_iter()
            .filter(|entry| !names.contains(&entry.name))
            .collect()
    };
    npcs::LocalNpc::group()
        .with(npcs::NpcCalls::entries())
        .with(super::orders::NpcCalls::entries())
        .with(without(
            placing::CharacterCalls::entries(),
            &["dimension", "setDimension"],
        ))
        .with(placing::Facing::entries())
        .with(
            server
                .read_only("", &CONDITION)
                .entries
                .into_iter()
                .filter(|entry| entry.kind != super::table::Kind::Constructor)
                .collect(),
        )
        .with(animations::PlayingCalls::entries())
        .with(without(
            layers::PlayingCalls::entries(),
            &["playLayer", "layers"],
        ))
}

struct OwnPlayerCalls;

#[api]
impl OwnPlayerCalls {
    /// Plays one of the server's defined animations, or a clip of a defined base, at once and on this
    /// client alone. It is only for `LocalPlayer`, and returns `false` for anyone else.
    #[method]
    fn play_animation(
        call: &Call,
        name: super::animations::AnimationName,
        options: super::playing::PlayOptions,
    ) -> Result<bool> {
        Ok(call.id() == call.host.client.own_id() && super::playing::play(call, name.0, options)?)
    }

    /// Stops what this client's `playAnimation` has started, and says whether that was playing.
    #[method]
    fn stop_animation(call: &Call) -> bool {
        call.world_mut().stop_action(call.id())
    }
}

/// The part of the server's `Prop` that a client has.
pub(super) fn prop(server: Group) -> Group {
    let doc = "A prop in view, which can only be read. One that has gone keeps its last values.";
    let functions = ["all", "getById", "inRadius"];
    let members = [
        "id",
        "model",
        "position",
        "rotation",
        "scale",
        "physics",
        "color",
        "collider",
        "shownPosition",
        "state",
        "toString",
    ];
    server.read_only(doc, &[&functions[..], &members].concat())
}

struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Where this client shows them now. On a client, `position` is the same.
    #[getter]
    fn render_position(call: &Call) -> OrOwn<DVec3> {
        own_fields::get(call, "renderPosition", || call.player().position())
    }

    #[setter]
    fn assign_render_position(call: &Call, value: Unchanged) -> Result<()> {
        own_fields::assign(call, "renderPosition", value)
    }

    /// Where this client shows a joint now, or `null` if the player is out of view.
    #[method]
    fn joint_position(call: &Call, joint: JointName) -> Option<DVec3> {
        shown_joint(call, &joint.0).map(|joint| joint.position)
    }

    /// How this client shows a joint turned now, or `null` if the player is out of view.
    #[method]
    fn joint_rotation(call: &Call, joint: JointName) -> Option<DQuat> {
        shown_joint(call, &joint.0).map(|joint| joint.rotation)
    }
}

fn shown_joint(call: &Call, name: &str) -> Option<Transform> {
    let index = joints::find(call, name)?;
    call.world_mut().pose_as_shown(call.id())?.joint(index)
}

/// The part of the server's `PlayerState` that a client has.
pub(super) fn player_state(server: Group) -> Group {
    let doc = "The values that the server lets this client see.";
    server.read_only(doc, &["get", "has", "keys", "toObject", "onChange"])
}

pub(super) fn local_player() -> Group {
    let doc = "The client's own player.";
    Group::object("kcds.players.LocalPlayer", "Player", doc, |host| {
        host.world.borrow().characters.value(host.client.own_id())
    })
}

/// The part of the server's `Events` that a client has, with its own additions.
pub(super) fn events(server: Group) -> Group {
    let doc = "`on` also hears what the server sends with `player.emit` and `Events.broadcast`, \
        with its payload.";
    let names = [
        "on",
        "once",
        "off",
        "listenerCount",
        "emit",
        "toResource",
        "listen",
        "fire",
    ];
    server.read_only(doc, &names).with(Events::entries())
}

struct Events;

#[api]
impl Events {
    /// Sends JSON data of up to 32 KiB to the server's `fromClient` handlers, up to 200 times a
    /// tick.
    fn to_server(call: &Call, name: Result<Name>, payload: Result<JsonPayload>) -> Result<bool> {
        check_room(call)?;
        events::send(call, None, name?, payload?)
    }
}

/// Lines of chat count as events.
fn check_room(call: &Call) -> Result<()> {
    if call.world().changes.len() >= MAX_EVENTS_A_TICK {
        let message = format!("at most {MAX_EVENTS_A_TICK} events a tick");
        return Err(ScriptError::range_error(message));
    }
    Ok(())
}

pub(super) struct Chat;

/// The event `chatMessage` has the lines that arrive.
#[api(namespace = "kcds.core.Chat")]
impl Chat {
    /// Says up to 2048 bytes as the player, just as if they had typed it. A line that starts with
    /// `/` is a command.
    fn send(call: &Call, text: ChatText) -> Result<bool> {
        check_room(call)?;
        let line = ChatLine {
            author: String::new(),
            text: text.0.to_owned(),
            color: None,
        };
        Ok(call
            .world_mut()
            .send(call.run.id, None, Change::Chat(None, line)))
    }
}

pub(super) struct Camera;

/// The game's camera. The latest setting holds until the resource that made it stops.
#[api(namespace = "kcds.ui.Camera")]
impl Camera {
    /// Shows the player from behind. `null` gives the camera back to the game.
    fn set_third_person(call: &Call, options: Nullable<CameraSettings>) {
        let Some(CameraSettings { options, ignored }) = options.0 else {
            return call.host.client.set_camera(call.run.id, None);
        };
        for name in ignored {
            let (subject, label) = (format!("camera {name}"), call.label);
            let text = || format!("{label}: {name} is ignored; only distance and height apply");
            call.host.logger.warn_once_about(call.run, &subject, text);
        }
        let camera = ThirdPerson {
            distance: options.distance.0,
            height: options.height.0,
        };
        call.host.client.set_camera(call.run.id, Some(camera));
    }

    /// Whether a script has set the camera.
    fn is_third_person(call: &Call) -> bool {
        call.host.client.camera().is_some()
    }
}

pub(super) struct Key;

/// A key is named like `'v'`, `'f5'`, `'space'` or `'up'`, in any case. Binding an unknown
/// name throws a `TypeError` in edition 2, and logs a warning in edition 1.
#[api(namespace = "kcds.ui.Key")]
impl Key {
    /// Calls the handler when the key goes down. It replaces this resource's earlier handler for
    /// that key.
    fn bind(call: &Call, key: KnownKey, handler: KeyHandler, options: Option<Result<KeyOptions>>) {
        // Released scripts could pass anything as a third argument, so a wrong one is no error.
        let warn = |error: &ScriptError| {
            let text = || format!("{}: {}; the options are ignored", call.label, error.message);
            call.host
                .logger
                .warn_once_about(call.run, "key options", text);
        };
        let label = options.and_then(|options| options.inspect_err(warn).ok()?.label);
        call.host
            .client
            .label_key(call.run.id, &key.0, label.map(|label| label.0));
        let channel = Channel::Key(key.0);
        call.host.listeners.remove_all(call.run.id, &channel);
        call.host.listeners.add(call.run, channel, handler.0, false);
    }

    /// Removes this resource's handler, and says whether it had one.
    fn unbind(call: &Call, key: KeyName) -> bool {
        call.host.client.label_key(call.run.id, &key.0, None);
        call.host
            .listeners
            .remove_all(call.run.id, &Channel::Key(key.0))
    }
}

pub(super) struct Hud;

#[api(namespace = "kcds.ui.Hud")]
impl Hud {
    /// Shows plain text of up to 1024 bytes for a moment.
    fn show_notification(call: &Call, text: Line) {
        call.host.client.notify(&text.0.replace(is_control, " "));
    }
}

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([], Type::Void))]
struct KeyHandler(Function);

/// How a game presents a bound key.
#[derive(Options)]
pub(super) struct KeyOptions {
    /// What the key does, such as `'crack the whip'`. The 3D view shows it beside the key's name.
    label: Option<KeyLabel>,
}

#[derive(Param)]
#[param(text = ranges::NAME_BYTES)]
struct KeyLabel(String);

/// Where the camera is. Any other field is ignored, with a warning.
#[derive(Options)]
pub(super) struct CameraOptions {
    /// Metres behind the player.
    #[field(default = 3.0)]
    distance: Distance,
    /// Metres above their feet.
    #[field(default = 1.5)]
    height: Height,
}

#[derive(Param)]
#[param(number = ranges::CAMERA_DISTANCE)]
struct Distance(f64);

#[derive(Param)]
#[param(number = ranges::CAMERA_HEIGHT)]
struct Height(f64);

/// KCDS's camera has more settings than ours, so unknown fields are no error here.
struct CameraSettings {
    options: CameraOptions,
    /// The quoted names of the unknown fields.
    ignored: Vec<String>,
}

impl Param<'_> for CameraSettings {
    fn ty() -> Type {
        CameraOptions::ty()
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        let fields = reader.any_object()?;
        let names = fields.entries().map(|(name, _)| name);
        let ignored = names.filter(|name| !CameraOptions::NAMES.contains(name));
        Ok(Self {
            options: CameraOptions::from_fields(call, &fields)?,
            ignored: ignored.map(quote).collect(),
        })
    }
}
