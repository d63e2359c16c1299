//! `play`, `serve --open`, `demo --open`, `studio preview`, and their page in a real browser.

pub mod browser;
mod commands;
mod meshes;
mod online;
mod play;
mod preview;
