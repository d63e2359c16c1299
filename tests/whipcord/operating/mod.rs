//! What the machine around a server can do to it: an unread log, low limits, signals and upgrades.
#![cfg(target_os = "linux")]

mod deploy;
mod log;
mod process;
mod shared_folder;
