//! What client scripts have in place of the server's calls.

use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, ScriptError, Value, is_control, quote, ranges};

use super::{Call, Group};
use crate::ThirdPerson;
use crate::host::{Channel, Function};

pub(super) const DEFAULT_CAMERA: ThirdPerson = ThirdPerson {
    distance: 3.0,
    height: 1.5,
};
/// As many as a server takes at once.
const MOST_EVENTS_A_TICK: usize = 200;

/// Takes the server's groups that a client has a part of.
pub(super) fn groups(player: Group, state: Group, events: Group) -> Vec<Group> {
    let finding = ["all", "getById", "find", "inRadius", "nearest"];
    let reading = [
        "id",
        "nickname",
        "position",
        "rotation",
        "velocity",
        "dimension",
        "physicalProp",
        "state",
        "toString",
    ];
    vec![
        player.read_only(
            "Someone in view, to be read only. One who has gone still reads their last values.",
            &[&finding[..], &reading].concat(),
        ),
        state.read_only(
            "The values that the server lets this client see.",
            &["get", "has", "keys", "toObject", "onChange"],
        ),
        Group::object("kcds.players.LocalPlayer", "Player", "The client's own player.", |host| {
            host.world.borrow().players.value(host.client.own_id())
        }),
        events
            .read_only(
                "`on` also hears what the server sends with `player.emit` and `Events.broadcast`, with its payload.",
                &["on", "once", "off", "listenerCount", "emit", "toResource", "listen", "fire"],
            )
            .function(
                "toServer(name: string, payload?: any): boolean",
                "Sends JSON data of up to 32 KiB to the server's `fromClient` handlers, up to 200 times a tick.",
                |call| {
                    if call.world().changes.len() >= MOST_EVENTS_A_TICK {
                        return Err(ScriptError::range_error(format!("at most {MOST_EVENTS_A_TICK} events a tick")));
                    }
                    call.send_across(None)
                },
            ),
        Group::namespace("kcds.ui.Camera", "The last setting holds until its resource stops.")
            .function(
                "setThirdPerson(options: CameraOptions | null): void",
                "Shows the player from behind. `null` gives the camera back to the game.",
                |call| {
                    let camera = call.or_clear(0, |options| third_person(call, &options.as_options()))?;
                    call.host.client.set_camera(call.run.id, camera);
                    Ok(Value::Undefined)
                },
            )
            .function("isThirdPerson(): boolean", "Whether a script has set it.", |call| {
                Ok(call.host.client.camera().is_some().into())
            }),
        Group::namespace("kcds.ui.Key", "A key is named like `'v'`, `'f5'`, `'space'` or `'up'`, in any case.")
            .function(
                "bind(key: string, handler: () => void): void",
                "Calls the handler when the key goes down, in place of this resource's earlier one.",
                |call| {
                    let (channel, handler) = (Channel::Key(key(&call.arg(0))?), Function::read(&call.arg(1))?);
                    call.host.listeners.remove_all(call.run.id, &channel);
                    call.host.listeners.add(call.run, channel, handler, false);
                    Ok(Value::Undefined)
                },
            )
            .function(
                "unbind(key: string): boolean",
                "Removes this resource's handler, and says whether it had one.",
                |call| Ok(call.host.listeners.remove_all(call.run.id, &Channel::Key(key(&call.arg(0))?)).into()),
            ),
        Group::namespace("kcds.ui.Hud", "").function(
            "showNotification(text: string): void",
            "Shows plain text of up to 1024 bytes for a moment.",
            |call| {
                let text = call.arg(0).text(ranges::CHAT_BYTES)?.replace(is_control, " ");
                call.host.client.notify(&text);
                Ok(Value::Undefined)
            },
        ),
    ]
}

/// KCDS's camera has more settings than ours, so the others are no error.
fn third_person(call: &Call, options: &Reader) -> Result<ThirdPerson> {
    let fields = options.any_object()?;
    let camera = ThirdPerson {
        distance: fields
            .number("distance", ranges::CAMERA_DISTANCE)?
            .unwrap_or(DEFAULT_CAMERA.distance),
        height: fields
            .number("height", ranges::CAMERA_HEIGHT)?
            .unwrap_or(DEFAULT_CAMERA.height),
    };
    for (name, _) in fields
        .entries()
        .filter(|(name, _)| !matches!(*name, "distance" | "height"))
    {
        let text = || {
            format!(
                "Camera.setThirdPerson: {} is ignored; only distance and height apply",
                quote(name)
            )
        };
        call.host
            .logger
            .warn_once_about(call.run, &format!("camera {}", quote(name)), text);
    }
    Ok(camera)
}

pub(super) fn key(reader: &Reader) -> Result<String> {
    let name = reader.label(32)?;
    if name.contains(char::is_whitespace) {
        return Err(reader.wrong_type("a key's name, like 'v', 'f5' or 'space'"));
    }
    Ok(name.to_lowercase())
}
