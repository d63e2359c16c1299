//! The real binary, over real QUIC on loopback. These tests use Linux's tools, and `tests/portable` has those for
//! every system.
#![cfg(target_os = "linux")]

mod access;
mod bots;
mod client_scripts;
mod console;
mod containment;
mod editor;
mod engines;
mod exports;
mod fetch;
mod files;
mod internet;
mod join;
mod keys;
mod operating;
mod released;
mod runaways;
mod script_worker;
mod scripter;
mod serve;
mod studio;
mod support;
mod survival;
mod trusted;
mod viewer;
mod watch;
mod web;
