//! What the player does.

use std::ffi::c_char;

use whipcord_client_sync::scripts::{CameraPose, PlayerInput};

use crate::boundary::{Error, finite, text, with_connection};
use crate::{Status, Vec3};

/// Keeps the player walking at this velocity until the next call, facing the way that they go. Its vertical part is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_walk(client: u64, velocity: Vec3) -> Status {
    with_connection(client, |connection| {
        let velocity = connection.axes.native_vector(velocity, "velocity")?;
        connection.client()?.walk(velocity.truncate());
        Ok(())
    })
}

/// The same as `whipcord_walk`, facing this heading in degrees.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_walk_facing(client: u64, velocity: Vec3, heading: f32) -> Status {
    with_connection(client, |connection| {
        let velocity = connection.axes.native_vector(velocity, "velocity")?;
        let heading = connection.axes.native_heading(heading)?;
        connection
            .client()?
            .walk_facing(velocity.truncate(), heading);
        Ok(())
    })
}

/// Makes the player jump, if they stand on something.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_jump(client: u64) -> Status {
    with_connection(client, |connection| {
        connection.client().map(|client| client.jump())
    })
}

/// Moves the player, for a game with a character controller of its own. Whipcord's is then off until the next walk or jump.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_set_movement(
    client: u64,
    position: Vec3,
    heading: f32,
    velocity: Vec3,
) -> Status {
    with_connection(client, |connection| {
        let (axes, mut movement) = (&connection.axes, connection.movement()?);
        movement.position = axes.native_point(position, "position")?;
        movement.heading = axes.native_heading(heading)?;
        movement.velocity = axes.native_vector(velocity, "velocity")?;
        let cause = "the server has placed the player since the last update, or the movement is outside the world";
        Error::refused_unless(connection.client()?.set_movement(movement), cause)
    })
}

/// Reports that a key such as `e`, `space` or `mouse1` has gone down or up. Prompts and client scripts need every key.
///
/// # Safety
/// `key` is null or ends with a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_key(client: u64, key: *const c_char, is_down: bool) -> Status {
    with_connection(client, |connection| {
        // SAFETY: the caller promises it.
        let key = unsafe { text(key, "key") }?;
        if !connection.give(PlayerInput::Key(key.into(), is_down))? && is_down {
            connection.client()?.interact(&key.to_lowercase());
        }
        Ok(())
    })
}

/// Chooses an item of the menu with this id, counted from 0.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_choose(client: u64, menu: u64, index: u32) -> Status {
    with_connection(client, |connection| {
        let is_sent = connection.client()?.choose(menu, index);
        let is_local = menu >= whipcord_entities::LOCAL_IDS;
        let is_given = is_local && connection.give(PlayerInput::Choice(menu, index))?;
        Error::refused_unless(
            is_sent || is_given,
            "there is no such menu, or it has no such item",
        )
    })
}

/// Tells client scripts where the camera is. The field of view is vertical and in degrees, and `aspect` is width over height.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_set_camera(
    client: u64,
    position: Vec3,
    forward: Vec3,
    up: Vec3,
    field_of_view: f32,
    aspect: f32,
) -> Status {
    with_connection(client, |connection| {
        let axes = &connection.axes;
        let direction = |vector, name| {
            let unit = axes.native_vector(vector, name)?.try_normalize();
            unit.ok_or_else(|| Error::invalid(format!("{name} has no length")))
        };
        let pose = CameraPose {
            position: axes.native_point(position, "position")?,
            forward: direction(forward, "forward")?,
            up: direction(up, "up")?,
            fov: finite(field_of_view.into(), "field_of_view")?,
            aspect: finite(aspect.into(), "aspect")?,
        };
        connection.give(PlayerInput::Camera(pose)).map(drop)
    })
}

/// Sends a line of chat. One that starts with `/` is a command.
///
/// # Safety
/// `line` is null or ends with a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_say(client: u64, line: *const c_char) -> Status {
    with_connection(client, |connection| {
        // SAFETY: the caller promises it.
        let line = unsafe { text(line, "line") }?;
        connection.client()?.say(line).map_err(Error::invalid)
    })
}

/// Sends an event to the scripts' `Events.fromClient` handlers, with a payload in JSON.
///
/// # Safety
/// Each text is null or ends with a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_emit(
    client: u64,
    name: *const c_char,
    json: *const c_char,
) -> Status {
    with_connection(client, |connection| {
        // SAFETY: the caller promises it.
        let (name, json) = unsafe { (text(name, "name")?, text(json, "json")?) };
        let payload = serde_json::from_str(json)
            .map_err(|cause| Error::invalid(format!("json is not JSON: {cause}")))?;
        connection
            .client()?
            .emit(name, &payload)
            .map_err(Error::invalid)
    })
}
