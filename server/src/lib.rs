//! The Whipcord server. [`Server`] is the whole of it; [`Hub`] is its logic alone, for running in
//! virtual time.
#![warn(missing_docs)]

mod bans;
mod bucket;
mod compat;
mod console;
mod crypto;
mod data_file;
mod driver;
mod error;
mod fetch;
mod file_changes;
mod files;
mod gate;
mod hub;
mod identity;
mod log;
mod meshes;
mod open_files;
mod roles;
mod scanner;
mod server;
mod skeleton;
mod storage;
mod transport;
mod watching;
mod web;

#[allow(deprecated)]
pub use compat::hub::{Output, Visitor};
pub use error::ServeError;
pub use hub::{ConnectedPlayer, Hub, Task};
pub use meshes::read_mesh;
pub use server::{Console, Server};
pub use skeleton::read_skeleton;
pub use storage::Storage;
pub use web::{WebAddress, WebPage};
