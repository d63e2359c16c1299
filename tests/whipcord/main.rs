//! The real binary, over real QUIC on loopback.

mod access;
mod bots;
mod client_scripts;
mod console;
#[cfg(target_os = "linux")]
mod containment;
mod editor;
mod exports;
mod fetch;
mod files;
mod internet;
mod join;
mod keys;
mod operating;
mod released;
#[cfg(target_os = "linux")]
mod runaways;
#[cfg(target_os = "linux")]
mod script_worker;
mod scripter;
mod serve;
mod studio;
mod support;
#[cfg(target_os = "linux")]
mod survival;
#[cfg(target_os = "linux")]
mod trusted;
mod viewer;
mod watch;
mod web;
