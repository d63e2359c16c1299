//! Server folders as their owners make them, read through the public API.

mod broken;
mod client_files;
mod editions;
mod encodings;
mod imports;
mod key_files;
mod layouts;
#[cfg(unix)]
mod links;
mod manifests;
mod modules;
mod order;
mod sealed;
mod settings;
mod support;
