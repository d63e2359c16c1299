//! Whipcord's browser page, and the bridge that feeds it from a client.
//!
//! A [`Bridge`] serves the page on loopback. The page only draws and takes input: it asks for a frame when it has drawn
//! the last, and the thread that owns the bridge answers with a [`Picture`] of that moment. [`Player`] is such a thread's
//! work for a player on a server.
#![warn(missing_docs)]

mod assets;
mod bridge;
mod feed;
mod frame;
mod guard;
mod input;
mod legs;
mod models;
mod panel;
mod picture;
mod playback;
mod player;
mod props;
mod web;

pub use assets::{NoPage, check_page};
pub use bridge::{Bridge, BridgeError};
pub use feed::{Feeds, Origin};
pub use input::{FileRequest, Input};
pub use panel::{Panel, Status};
pub use picture::{Figure, Picture, Track};
pub use playback::Playback;
pub use player::{Ending, Player};
