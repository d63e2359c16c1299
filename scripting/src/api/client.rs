//! What client scripts have in place of the server's calls.

use glam::{DQuat, DVec3};
use whipcord_motion::Transform;
use whipcord_protocol::ChatLine;
use whipcord_scripting_boundary::Change;
use whipcord_scripting_values::{Result, ScriptError};

use super::own_fields::{self, OrOwn};
use super::params::{ChatText, JointName, JsonPayload, Name, Unchanged};
use super::table::{Call, Group, api};
use super::{events, joints};

/// This is as many as a server takes at once.
const MAX_EVENTS_A_TICK: usize = 200;

/// The part of the server's `Player` that a client has.
pub(super) fn player(server: Group) -> Group {
    let doc = "A player in view, who can only be read. One who has gone keeps their last values.";
    let functions = ["all", "getById", "find", "inRadius", "nearest"];
    server
        .read_only(
            doc,
            &[
                &functions[..],
                &["nickname", "maxSpeed"],
                &BASICS,
                &CONDITION,
            ]
            .concat(),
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
        .with(super::hud::CharacterCalls::entries())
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
