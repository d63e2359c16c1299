//! The messages that a page sends to its client.

use std::io::Read;

use serde::Deserialize;
use whipcord_client_sync::scripts::{CameraPose, PlayerInput};

use crate::camera::CameraWish;

/// Any message from a page.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum PageMessage {
    /// For the game.
    Input(Input),
    /// For the client.
    Control(Control),
}

/// A message that the client handles itself.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Control {
    /// Join again, now that the connection has ended.
    Rejoin,
    /// Jump.
    Jump,
    /// Say in each frame how much room the walls leave this camera.
    Camera {
        /// Where it would be.
        wish: CameraWish,
    },
    /// The camera has moved. Its vectors are in world coordinates.
    #[allow(missing_docs, reason = "they are as in `CameraPose`")]
    Look {
        position: [f64; 3],
        forward: [f64; 3],
        up: [f64; 3],
        fov: f64,
        aspect: f64,
    },
    /// Keep facing this way while aiming.
    Face {
        /// In degrees. With `null`, the player faces the way that they walk.
        heading: Option<f64>,
    },
    /// A key has gone down or up.
    #[serde(rename_all = "camelCase")]
    Key {
        /// As `Key.bind` names it.
        key: String,
        /// Which of the two.
        is_down: bool,
    },
    /// The player has chosen an item of a menu.
    Choose {
        /// The widget's item's id.
        menu: u64,
        /// Counted from 0.
        index: u32,
    },
    /// A web view has called `sendToGame`.
    WebEvent {
        /// Its item's id.
        view: u64,
        /// The event's name.
        name: String,
        /// Its payload.
        text: String,
    },
}

impl Control {
    /// What this message says that the player has done, if it is for the scripts or the server.
    pub fn into_player_input(self) -> Option<PlayerInput> {
        Some(match self {
            Self::Key { key, is_down } => PlayerInput::Key(key, is_down),
            Self::Choose { menu, index } => PlayerInput::Choice(menu, index),
            Self::WebEvent { view, name, text } => PlayerInput::WebEvent(view, name, text),
            Self::Look {
                position,
                forward,
                up,
                fov,
                aspect,
            } => PlayerInput::Camera(CameraPose {
                position: position.into(),
                forward: forward.into(),
                up: up.into(),
                fov,
                aspect,
            }),
            Self::Rejoin | Self::Jump | Self::Camera { .. } | Self::Face { .. } => return None,
        })
    }
}

/// Something that a page has sent.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Input {
    /// The page is ready to draw another frame.
    Frame,
    /// Go this way along the floor, or stop if both are 0. A page that closes stops too.
    Steer { x: f64, y: f64, run: bool },
    /// A line of chat, or a command.
    Say { text: String },
    /// A key went down, named as `Key.bind` names it.
    Press { key: String },
    /// Go to this second of a preview.
    Seek { time: f64 },
    /// Move a preview forward by this many seconds from its current time, or back if the number is negative.
    Step { seconds: f64 },
    /// Play a preview at this speed; 0 pauses.
    Speed { speed: f64 },
    /// The page needs a resource's file.
    #[serde(skip)]
    File(FileRequest),
}

/// A page's request for a file. If it is dropped unanswered, the page gets a 404.
pub struct FileRequest {
    /// The resource's name.
    pub resource: String,
    /// The file's path within the resource.
    pub path: String,
    reply: Box<dyn FnOnce(Content) + Send + Sync>,
}

type Content = Box<dyn Read + Send>;

impl std::fmt::Debug for FileRequest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "FileRequest({:?}, {:?})",
            self.resource, self.path
        )
    }
}

impl FileRequest {
    /// A request whose answer goes to `reply`.
    pub fn new(
        resource: String,
        path: String,
        reply: impl FnOnce(Content) + Send + Sync + 'static,
    ) -> Self {
        Self {
            resource,
            path,
            reply: Box::new(reply),
        }
    }

    /// Answers with the file's content, which is read on another thread.
    pub fn answer(self, content: impl Read + Send + 'static) {
        (self.reply)(Box::new(content));
    }
}
