//! `play`, `demo --open`, and their page in a real browser.

mod browser;
mod commands;
mod meshes;
mod play;
