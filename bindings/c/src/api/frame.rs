//! A frame: all that a game shows at one moment.

use crate::boundary::{output, with_connection};
use crate::{
    Array, Character, ClientEvent, ClothMesh, Controls, Effect, Item, Limb, Prompt, Prop, Quat,
    Rope, SkeletonJoint, Sound, StateValue, Status, Vec3, Widget,
};

/// How far a client has come.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ConnectionState {
    /// The server has not let it in yet, and the world is empty.
    #[default]
    Connecting = 0,
    /// It is in.
    Connected = 1,
    /// It has lost the connection and is trying again. The world stays as it was.
    Reconnecting = 2,
    /// The connection has ended or failed, for good.
    Closed = 3,
}

/// All that a game shows at one moment.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// How far the client has come.
    pub state: ConnectionState,
    /// Whether the server has not answered for about 2 s.
    pub is_server_silent: bool,
    /// Whether the world has a floor at a height of 0.
    pub has_floor: bool,
    /// The time that this frame shows, in seconds.
    pub server_time: f64,
    /// The time of day from 0 up to 24, or -1 if no script has set it.
    pub hour: f64,
    /// The id of the client's own player, who is among the characters.
    pub own_id: u64,
    /// That player's velocity, in units a second.
    pub own_velocity: Vec3,
    /// The wind's velocity.
    pub wind: Vec3,
    /// Give this rotation to an imported glTF model, within its prop's placement and scale.
    pub model_rotation: Quat,
    /// What client scripts ask of the input and the camera.
    pub controls: Controls,
    /// What has happened since the last frame, in order.
    pub events: Array<ClientEvent>,
    /// The joints that every character has.
    pub skeleton: Array<SkeletonJoint>,
    /// The capsules between those joints.
    pub limbs: Array<Limb>,
    /// The players in view by rising id, and then the NPCs.
    pub characters: Array<Character>,
    /// The props in view, by rising id.
    pub props: Array<Prop>,
    /// The ropes in view that no hand holds, by rising id.
    pub ropes: Array<Rope>,
    /// The props that are simulated as cloth, by rising id.
    pub cloths: Array<ClothMesh>,
    /// The HUD, oldest first.
    pub widgets: Array<Widget>,
    /// The prompts to show.
    pub prompts: Array<Prompt>,
    /// The sounds to start now.
    pub sounds: Array<Sound>,
    /// The sounds that repeat for as long as they are listed.
    pub loops: Array<Sound>,
    /// The bursts to start now.
    pub effects: Array<Effect>,
    /// All else that scripts show.
    pub items: Array<Item>,
    /// `World.state`.
    pub world_state: Array<StateValue>,
}

/// Brings the world up to the present, and points `*frame` at it. Call it once a frame. It never waits for the network.
///
/// # Safety
/// `frame` is null or writable, and no thread still reads the last frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn whipcord_update(client: u64, frame: *mut *const Frame) -> Status {
    // SAFETY: the caller promises it.
    let frame = unsafe { output(frame, "frame", std::ptr::null()) };
    with_connection(client, |connection| {
        let frame = frame?;
        *frame = connection.update();
        Ok(())
    })
}

/// Makes every position relative to this point of the world, from now on. A float is exact to a millimetre only within 8 km of it.
#[unsafe(no_mangle)]
pub extern "C" fn whipcord_set_origin(client: u64, x: f64, y: f64, z: f64) -> Status {
    with_connection(client, |connection| {
        connection.axes.set_origin([x, y, z].into())
    })
}
