//! The studio's commands, run in this process.

mod check;
mod edits;
mod export;
mod import;
mod inspect;
mod lashes;
mod meshes;
mod pictures;
mod project_files;
mod projects;
mod scenes;
mod support;
