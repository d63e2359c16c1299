//! The adapters between each language and the API table. They know no name, range or message of the API's.

mod js;
mod link;
mod lua;

use std::rc::Rc;

use whipcord_protocol::{HostValue, Result, ScriptError, Value};
use whipcord_resources::{Language, Script};

pub(crate) use self::js::collect_garbage;
pub(crate) use self::link::Link;
use crate::handle::ObjectKey;
use crate::host::Reference;

/// How many calls of an error's trace are kept.
const TRACE_DEPTH: usize = 8;
/// How deep and how wide a value is printed.
const PRINTED_DEPTH: usize = 6;
const PRINTED_ITEMS: usize = 100;
/// Once a line has this many parts, further lists and objects are only named.
const PRINTED_PARTS: usize = 10_000;

/// How a script's value becomes a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Copying {
    /// Whole, or an error.
    Strict,
    /// The same, but another resource's function is called through this one, which copies what it is called with.
    Handler,
    /// As much as is worth printing. It never fails on a value's shape.
    Printable,
    /// By reference, to be handed back to the same resource.
    Unchanged,
    /// Not at all.
    Ignore,
}

/// What a caller wants of a function's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Returns {
    Value,
    /// Only whether and how it finishes: a handler may return anything.
    PromiseOnly,
}

impl Returns {
    fn copying(self) -> Copying {
        if self == Self::Value {
            Copying::Strict
        } else {
            Copying::Ignore
        }
    }
}

/// Bytes that JavaScript gets as an `ArrayBuffer`.
#[derive(Debug)]
pub(crate) struct Buffer(pub(crate) Vec<u8>);

impl HostValue for Buffer {
    fn describe(&self) -> String {
        "binary data".into()
    }
}

/// One resource's interpreter, with its own globals. Every method may be called from inside another.
pub(crate) trait Engine {
    /// Parses a script without running it.
    fn check(&self, script: &Script) -> Result<()>;
    /// Runs one of the manifest's scripts. It gives a promise if the script is waiting for something.
    fn load(&self, script: &Script) -> Result<Value>;
    fn call(&self, function: &Reference, arguments: &[Value], returns: Returns) -> Result<Value>;
    /// Queues a call of a function behind the promise jobs that are waiting.
    fn queue_job(&self, function: &Value) -> Result<()>;
    fn has_jobs(&self) -> bool;
    /// Runs promise jobs until there are none, or the resource must stop.
    fn run_jobs(&self) -> Result<()>;
    fn has_rejections(&self) -> bool;
    /// The errors of the promises that were rejected and have no handler.
    fn take_rejections(&self) -> Vec<ScriptError>;
    /// Where the script that is calling the host is, innermost first.
    fn trace(&self) -> Vec<String>;
    /// Stops keeping these objects alive for the host.
    fn retire(&self, keys: &[ObjectKey]);
    /// For a resource whose memory, as `used` counts it, is over the limit: whether that is more than garbage.
    fn exceeds(&self, limit: usize, used: &dyn Fn() -> usize) -> bool;
}

pub(crate) fn create(language: Language, link: Link) -> Result<Rc<dyn Engine>> {
    Ok(match language {
        Language::JavaScript => js::Js::new(link)?,
        Language::Lua => lua::LuaEngine::new(link)?,
    })
}

fn has_printed_enough(depth: usize, parts: usize) -> bool {
    depth >= PRINTED_DEPTH || parts >= PRINTED_PARTS
}

fn cannot_pass(value: &Value) -> ScriptError {
    ScriptError::type_error(format!(
        "{} can't be copied between resources",
        value.describe()
    ))
}
