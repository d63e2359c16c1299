//! The HUD, sounds and effects.

use crate::{Array, FilePath, Utf8, Vec3};

/// What a widget shows.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WidgetKind {
    /// The lines of `text`.
    #[default]
    Text = 0,
    /// A meter at `value` of `max`, with `text` as its label.
    Bar = 1,
    /// A clock with `value` seconds left, and `text` as its label.
    Countdown = 2,
    /// The `cells` row by row, under any `headings`.
    Table = 3,
    /// The `cells` to choose from, with `text` as its title. Answer with `whipcord_choose`.
    Menu = 4,
}

/// A place on the screen.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScreenAnchor {
    /// The upper left corner.
    #[default]
    TopLeft = 0,
    /// The middle of the upper edge.
    Top = 1,
    /// The upper right corner.
    TopRight = 2,
    /// The middle of the left edge.
    Left = 3,
    /// The middle of the screen.
    Center = 4,
    /// The middle of the right edge.
    Right = 5,
    /// The lower left corner.
    BottomLeft = 6,
    /// The middle of the lower edge.
    Bottom = 7,
    /// The lower right corner.
    BottomRight = 8,
}

/// A part of the HUD.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Widget {
    /// It stays the same while the widget changes.
    pub id: u64,
    /// What it shows.
    pub kind: WidgetKind,
    /// Widgets with the same anchor are stacked, oldest first.
    pub anchor: ScreenAnchor,
    /// The id that its script gave it.
    pub name: Utf8,
    /// Its text, label or title.
    pub text: Utf8,
    /// A bar's value, or a countdown's seconds.
    pub value: f64,
    /// The value at which a bar is full.
    pub max: f64,
    /// A bar's, as `0xRRGGBB`, or `WHIPCORD_NO_COLOR`.
    pub color: u32,
    /// How many cells each row has.
    pub columns: u32,
    /// A table's headings.
    pub headings: Array<Utf8>,
    /// A table's cells, or a menu's items.
    pub cells: Array<Utf8>,
}

/// Something in reach that the player can use with a key. Report the key with `whipcord_key`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Prompt {
    /// It stays the same while the prompt changes.
    pub id: u64,
    /// The key's name.
    pub key: Utf8,
    /// What the key does.
    pub text: Utf8,
    /// In the world.
    pub position: Vec3,
}

/// A sound to play.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Sound {
    /// A loop's own id. For any other sound, the entity that makes it, or 0.
    pub id: u64,
    /// What scripts call it.
    pub name: Utf8,
    /// It is empty for a built-in sound, such as `crack` or `step`, which the game supplies.
    pub file: FilePath,
    /// In the world.
    pub position: Vec3,
    /// Without one, it is heard equally in both ears.
    pub has_position: bool,
    /// 1 is as it was recorded.
    pub volume: f32,
    /// Its speed, where 2 is an octave higher.
    pub pitch: f32,
    /// How far it is heard.
    pub range: f32,
}

/// A burst of particles to show.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    /// The entity that it comes from, or 0.
    pub id: u64,
    /// What scripts call it.
    pub name: Utf8,
    /// In the world.
    pub position: Vec3,
    /// Its size, where 1 is the usual one.
    pub scale: f32,
    /// How its particles look and move, as JSON. It is empty for an animation's effect.
    pub style: Utf8,
}

/// A light, a marker, a stream of particles, a command, a web view, or a client script's controls.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Item {
    /// It stays the same while the item changes.
    pub id: u64,
    /// It changes when `json` does.
    pub revision: u64,
    /// An object with one key, which is the kind, such as `light`. Its values are always in the native convention.
    pub json: Utf8,
    /// In the world.
    pub position: Vec3,
    /// Whether it is anywhere.
    pub has_position: bool,
}

/// What client scripts ask of the input and the camera.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// The player can't walk, jump or look around. Keys are still reported.
    pub is_disabled: bool,
    /// The mouse's cursor is free, even while aiming.
    pub shows_cursor: bool,
    /// The camera is at the player's eyes.
    pub is_first_person: bool,
    /// The mouse is captured, and the body turns with the camera.
    pub is_aiming: bool,
    /// How far behind the player the camera is, or -1 if the game may choose.
    pub camera_distance: f32,
    /// How far above the player's feet the camera then looks.
    pub camera_height: f32,
}
