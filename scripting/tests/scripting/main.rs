//! The script API, as scripts in each language meet it.

mod between_resources;
mod cases;
mod console;
mod engines;
mod errors;
mod es_modules;
mod events;
mod getters;
mod globals;
mod handles;
mod imports;
mod kcds_calls;
mod lua_libraries;
mod lua_sandbox;
mod lua_values;
mod maths;
mod modules;
mod odd_values;
mod players;
mod promises;
mod properties;
mod reference;
mod state;
mod support;
mod timers;
#[cfg(unix)]
mod trusted;
mod web;
