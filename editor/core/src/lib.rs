//! Shows a project in the editor, with the code that players' clients run.
//!
//! The studio runs the scene's script on a server in virtual time, and sends the page that server's
//! messages: the *stage*. This crate feeds them to a client's session. It then plays the server's part
//! itself for what changes from frame to frame, which is the playhead and whatever is being dragged.
//! It has no I/O, and builds for WebAssembly.
#![warn(missing_docs)]

mod client;
mod document;
mod guides;
mod playhead;
mod preview;
mod stage;

pub use preview::{FILE, FRAME, JSON, PANIC, Preview, REPLY, STAGE};
