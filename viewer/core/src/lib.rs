//! What Whipcord's page is sent, and what it sends back: frames, the panel, feeds and input.
//!
//! It has no I/O, and builds for WebAssembly. `whipcord-viewer` uses it to feed the page from a native client, and
//! `whipcord-viewer-client` to feed it from a client inside the browser.
#![warn(missing_docs)]

mod camera;
mod cloths;
mod compat;
mod feed;
mod frame;
mod input;
mod items;
mod models;
mod panel;
mod picture;
mod playback;
mod props;
mod ropes;
mod skeleton;
mod skins;
mod steering;
mod traffic;
#[cfg(test)]
mod typescript;

pub use camera::CameraWish;
pub use feed::{Feeds, Origin};
pub use frame::FrameEncoder;
pub use input::{Control, FileRequest, Input, PageMessage};
pub use models::Models;
pub use panel::{Panel, Status};
pub use picture::{Figure, Picture, Track};
pub use playback::{Mark, Playback};
pub use steering::Steering;
pub use traffic::TrafficMeter;
