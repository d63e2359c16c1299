//! Whipcord's browser page, and the bridge that feeds it from a client.
//!
//! A [`Bridge`] serves the page on the loopback interface. The page only draws and takes input. It asks for a frame
//! whenever it has drawn the last one, and the thread that owns the bridge answers with a [`Picture`] of that moment.
//! [`Player`] runs that loop for a player on a server. The example of [`Bridge`] shows how to write your own.
//!
//! [`web_page`] has the same page for a server to serve. There it runs a client of its own, in WebAssembly.
#![warn(missing_docs)]

mod assets;
mod bridge;
mod guard;
mod loopback;
mod player;
mod web;

pub use assets::{NoPage, NoWebPage, PageFile, WebPage, check_page, editor_files, web_page};
pub use bridge::{Bridge, BridgeError};
pub use loopback::Loopback;
pub use player::{Ending, Player, RunOptions};
pub use whipcord_viewer_core::{
    Feeds, Figure, FileRequest, Input, Mark, Origin, Panel, Picture, Playback, Status, Track,
};
