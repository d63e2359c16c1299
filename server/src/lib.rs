//! The Whipcord server. [`Server`] is the whole of it; [`Hub`] is its logic alone, for running in virtual time.
#![warn(missing_docs)]

mod bans;
mod console;
mod disk;
mod driver;
mod fetch;
mod files;
mod hub;
mod identity;
mod scanner;
mod server;
mod skeleton;
mod storage;
mod transport;

pub use hub::{Hub, Output, Visitor};
pub use server::{Console, ServeError, Server};
pub use skeleton::read_skeleton;
pub use storage::Storage;
