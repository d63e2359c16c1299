//! Results, texts, arrays and coordinates.

use std::ffi::c_char;

/// A colour that no script has set. Any other is `0xRRGGBB`.
pub const NO_COLOR: u32 = 0xFFFF_FFFF;

/// How a call went. After any result but the first, `whipcord_last_error` has a message.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// It worked.
    #[default]
    Ok = 0,
    /// The handle is 0, was never given out, or has been closed.
    InvalidHandle = 1,
    /// A pointer is null, a text is not UTF-8, or a value is out of range.
    InvalidArgument = 2,
    /// The server has not let the client in.
    NotConnected = 3,
    /// The server has no such file.
    NotFound = 4,
    /// The call came too late: the menu is gone, or the server has placed the player since the last update.
    Refused = 5,
    /// The client's key or cache can't be used, or a file has not been downloaded yet.
    Io = 6,
    /// A bug in the library. The handle can now only be closed.
    Internal = 7,
}

/// The axes and units of every position, direction, rotation and heading that a client takes or gives.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// Right-handed, in metres. Right is +x, forward is +y and up is +z, as in scripts.
    #[default]
    Native = 0,
    /// Right-handed, in metres. Right is +x, forward is -z and up is +y, as in Godot and Bevy.
    Gltf = 1,
    /// Left-handed, in metres. Right is +x, forward is +z and up is +y.
    Unity = 2,
    /// Left-handed, in centimetres. Right is +y, forward is +x and up is +z.
    Unreal = 3,
}

/// A text. Players and scripts choose most of them, so never use one as a format or as markup.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Utf8 {
    /// It is never null, and a zero byte follows its end.
    pub bytes: *const c_char,
    /// In bytes.
    pub length: usize,
}

impl Default for Utf8 {
    fn default() -> Self {
        Self {
            bytes: c"".as_ptr(),
            length: 0,
        }
    }
}

/// Items that lie side by side in the library's memory.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Array<T> {
    /// The first item. Don't read it if there are none.
    pub items: *const T,
    /// How many there are.
    pub count: usize,
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self {
            items: std::ptr::null(),
            count: 0,
        }
    }
}

/// A position, a direction or a scale.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Vec3 {
    /// Along the x axis.
    pub x: f32,
    /// Along the y axis.
    pub y: f32,
    /// Along the z axis.
    pub z: f32,
}

/// A rotation, as a unit quaternion.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Quat {
    /// The vector part's x.
    pub x: f32,
    /// The vector part's y.
    pub y: f32,
    /// The vector part's z.
    pub z: f32,
    /// The scalar part.
    pub w: f32,
}

/// A position and a rotation.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// Relative to the client's origin.
    pub position: Vec3,
    /// From the thing's own axes to the world's.
    pub rotation: Quat,
}

/// A transform with scale, as the four columns of its matrix.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Matrix {
    /// What becomes of the x axis.
    pub x_axis: Vec3,
    /// What becomes of the y axis.
    pub y_axis: Vec3,
    /// What becomes of the z axis.
    pub z_axis: Vec3,
    /// Relative to the client's origin.
    pub position: Vec3,
}

/// A value that scripts keep on an entity or on the world.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct StateValue {
    /// Its name.
    pub key: Utf8,
    /// Its value, as JSON.
    pub json: Utf8,
}
