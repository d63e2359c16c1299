//! The adapters between each language and the API table. They know no name, range or message of the
//! API's.

#[cfg(not(target_family = "wasm"))]
mod boa;
mod bridge;
mod javascript;
mod lua;
#[cfg(not(target_family = "wasm"))]
mod native;
mod quickjs;
mod slots;
#[cfg(not(target_family = "wasm"))]
mod trusted;
#[cfg(target_family = "wasm")]
mod web;

use whipcord_scripting_values::{ScriptError, Value};

use self::bridge::Bridge;
#[cfg(not(target_family = "wasm"))]
pub(crate) use self::native::ALL_ENGINES;
#[cfg(target_family = "wasm")]
pub use self::web::{ALL_ENGINES, Engines, JAVASCRIPT_ENGINE, LUA_ENGINE};

/// How many calls of an error's trace are kept.
const TRACE_DEPTH: usize = 8;
/// How many levels of a value are printed, and how many items of each level.
const PRINTED_DEPTH: usize = 6;
const PRINTED_ITEMS: usize = 100;
/// Once a line has this many parts, further lists and objects are only named.
const PRINTED_PARTS: usize = 10_000;

fn has_printed_enough(depth: usize, parts: usize) -> bool {
    depth >= PRINTED_DEPTH || parts >= PRINTED_PARTS
}

fn cannot_pass(value: &Value) -> ScriptError {
    ScriptError::type_error(format!(
        "{} can't be copied between resources",
        value.describe()
    ))
}
