//! Whipcord's browser page, and the bridge that feeds it from a client.
//!
//! A [`Bridge`] serves the page on the loopback interface. The page only draws and takes input. It asks for a frame
//! whenever it has drawn the last one, and the thread that owns the bridge answers with a [`Picture`] of that moment.
//! [`Player`] runs that loop for a player on a server. The example of [`Bridge`] shows how to write your own.
#![warn(missing_docs)]

mod assets;
mod bridge;
mod compat;
mod feed;
mod frame;
mod guard;
mod input;
mod models;
mod panel;
mod picture;
mod playback;
mod player;
mod props;
mod skeleton;
mod steering;
#[cfg(test)]
mod typescript;
mod web;

pub use assets::{NoPage, NoWebPage, PageFile, WebPage, check_page, web_page};
pub use bridge::{Bridge, BridgeError};
pub use feed::{Feeds, Origin};
pub use input::{FileRequest, Input};
pub use panel::{Panel, Status};
pub use picture::{Figure, Picture, Track};
pub use playback::{Mark, Playback};
pub use player::{Ending, Player, RunOptions};
