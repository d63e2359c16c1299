//! What is drawn over the world, and what scripts ask of the input and the camera.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::is_color;
use crate::ranges;
use crate::text::{is_label, is_relative_path};

/// A part of the HUD. All its texts are plain, never markup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    /// The id that its script gave it. Another resource's widget may have the same one.
    pub name: String,
    /// Widgets with the same anchor are stacked, oldest first.
    pub anchor: Anchor,
    /// What it shows.
    pub content: Content,
}

/// A place on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Anchor {
    TopLeft,
    #[default]
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

/// What a widget shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is what its type says")]
pub enum Content {
    /// Lines, separated by line feeds.
    Text(String),
    Bar(Bar),
    Countdown(Countdown),
    Table(Table),
    Menu(Menu),
}

/// A meter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Bar {
    /// It may be beyond either end.
    pub value: f64,
    /// The value at which it is full.
    pub max: f64,
    /// What it measures.
    pub label: Option<String>,
    /// As `0xRRGGBB`.
    pub color: Option<u32>,
}

/// A clock that runs down to zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Countdown {
    /// The server time at which it gets there.
    pub ends: f64,
    /// What it counts down to.
    pub label: Option<String>,
}

/// A scoreboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Table {
    /// The headings. There may be none.
    pub columns: Vec<String>,
    /// Each cell is a string or a number.
    #[cfg_attr(feature = "typescript", ts(type = "Array<Array<string | number>>"))]
    pub rows: Vec<Vec<Json>>,
}

/// A list to choose from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Menu {
    /// What stands above the items.
    pub title: Option<String>,
    /// A choice is an index into these.
    pub items: Vec<String>,
}

fn is_short(text: &impl AsRef<str>) -> bool {
    text.as_ref().len() <= ranges::NAME_BYTES
}

impl Widget {
    pub(super) fn is_valid(&self) -> bool {
        let is_row = |row: &Vec<Json>| {
            let is_cell = |cell: &Json| match cell {
                Json::String(text) => is_short(text),
                other => other.is_number(),
            };
            ranges::TABLE_COLUMNS.contains(&row.len()) && row.iter().all(is_cell)
        };
        is_label(&self.name)
            && match &self.content {
                Content::Text(text) => text.len() <= ranges::WIDGET_TEXT_BYTES,
                Content::Bar(bar) => {
                    ranges::BAR_MAX.contains(bar.max)
                        && bar.label.iter().all(is_short)
                        && bar.color.iter().all(is_color)
                }
                Content::Countdown(clock) => clock.label.iter().all(is_short),
                Content::Table(Table { columns, rows }) => {
                    ranges::TABLE_COLUMNS.contains(&columns.len())
                        && ranges::TABLE_ROWS.contains(&rows.len())
                        && columns.iter().all(is_short)
                        && rows.iter().all(is_row)
                }
                Content::Menu(Menu { title, items }) => {
                    ranges::MENU_ITEMS.contains(&items.len())
                        && title.iter().chain(items).all(is_short)
                }
            }
    }
}

/// Something that a player nearby can use with a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    /// What the key does.
    pub text: String,
    /// How near the player must be, in metres.
    pub radius: f64,
    /// As `Key.bind` names it.
    pub key: String,
}

impl Prompt {
    /// How far a player with their feet there is from a prompt. Any part of them counts.
    pub fn distance(feet: glam::DVec3, prompt: glam::DVec3) -> f64 {
        const HEIGHT: f64 = 1.8;
        feet.with_z(prompt.z.clamp(feet.z, feet.z + HEIGHT))
            .distance(prompt)
    }

    pub(super) fn is_valid(&self) -> bool {
        is_short(&self.text) && is_label(&self.key) && ranges::PROMPT_RADIUS.contains(self.radius)
    }
}

/// A chat command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Command {
    /// In lower case, without its slash.
    pub name: String,
    /// What it does.
    pub help: String,
    /// What follows its name.
    pub args: Vec<Argument>,
}

/// One of a command's arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    /// What its usage calls it.
    pub name: String,
    /// What it takes.
    pub kind: ArgumentKind,
    /// Whether it may be left out.
    pub optional: bool,
}

/// What an argument takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ArgumentKind {
    /// A player's id or name.
    Player,
    /// A finite number.
    Number,
    /// One word, or several in double quotes.
    Word,
    /// The rest of the line.
    Text,
}

impl Command {
    /// How to write it, without a slash: `give <who> [amount]`.
    pub fn usage(&self) -> String {
        let words = self
            .args
            .iter()
            .map(|Argument { name, optional, .. }| match optional {
                true => format!(" [{name}]"),
                false => format!(" <{name}>"),
            });
        self.name.clone() + &words.collect::<String>()
    }

    pub(super) fn is_valid(&self) -> bool {
        is_label(&self.name)
            && is_short(&self.help)
            && ranges::COMMAND_ARGUMENTS.contains(&self.args.len())
            && self.args.iter().all(|argument| is_label(&argument.name))
    }
}

/// What client scripts ask of the input and the camera.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Controls {
    /// The player can't walk, jump or look around. Bound keys still work.
    pub disabled: bool,
    /// The mouse's cursor is free, even while aiming.
    pub cursor: bool,
    /// The camera is at the player's eyes.
    pub first_person: bool,
    /// The mouse is captured, and the body turns with the camera.
    pub aiming: bool,
    /// The camera follows this, in place of the player.
    pub path: Option<CameraPath>,
}

/// A flight of the camera.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CameraPath {
    /// The server time at which it began.
    pub start: f64,
    /// By rising time. It ends at the last.
    pub keys: Vec<CameraKey>,
}

/// A point of a [`CameraPath`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CameraKey {
    /// Since the path's start.
    pub seconds: f64,
    /// Where the camera is.
    pub position: [f64; 3],
    /// The point that it looks at.
    pub look_at: [f64; 3],
}

impl CameraPath {
    /// Whether it still holds the camera at a server time.
    pub fn is_playing(&self, now: f64) -> bool {
        self.keys
            .last()
            .is_some_and(|last| now < self.start + last.seconds)
    }

    pub(super) fn is_valid(&self) -> bool {
        ranges::CAMERA_KEYS.contains(&self.keys.len())
    }
}

/// A resource's own HTML, in a frame that can reach nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WebView {
    /// The resource whose files it shows.
    pub resource: String,
    /// The HTML file within that resource.
    pub path: String,
    /// Its left and top edges in CSS pixels. It is centred along an axis that has none.
    pub corner: [Option<f64>; 2],
    /// Its width and height in CSS pixels. It fills an axis that has none.
    pub size: [Option<f64>; 2],
    /// A hidden view keeps running.
    pub visible: bool,
    /// Whether it takes the mouse and the keyboard.
    pub focused: bool,
}

impl WebView {
    pub(super) fn is_valid(&self) -> bool {
        is_label(&self.resource) && is_label(&self.path) && is_relative_path(&self.path)
    }
}
