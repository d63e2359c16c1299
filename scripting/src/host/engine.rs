//! What the host needs from a script engine, whatever its language.

use whipcord_resources::Script;
use whipcord_scripting_values::{HostValue, Result, ScriptError, Value};

use crate::handle::ObjectKey;

/// How a script's value becomes a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Copying {
    /// Copies the whole value, and fails if some of it can't be copied.
    Strict,
    /// Like `Strict`, but another resource's function is called through this resource, which
    /// copies the arguments.
    Handler,
    /// Like `Strict`, but an integer that a double can't hold becomes a `LongInteger`.
    LongIntegers,
    /// Copies as much as is worth printing. It never fails on a value's shape.
    Printable,
    /// Keeps a reference, to be handed back to the same resource.
    Unchanged,
    /// Copies nothing.
    Ignore,
}

/// What a caller wants of a function's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Returns {
    Value,
    /// Only whether and how the function finishes, since a handler may return anything.
    PromiseOnly,
    /// Enough to tell whether it returned `false`. It may return anything else too.
    Verdict,
}

impl Returns {
    pub(crate) fn copying(self) -> Copying {
        match self {
            Self::Value => Copying::Strict,
            Self::PromiseOnly => Copying::Ignore,
            Self::Verdict => Copying::Printable,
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

/// The results of a function that returns more than one.
#[derive(Debug)]
pub(crate) struct Several(pub(crate) Vec<Value>);

impl HostValue for Several {
    fn describe(&self) -> String {
        "several values".into()
    }
}

/// One resource's interpreter, with its own globals. Any method may be called from inside another.
pub(crate) trait Engine {
    /// Parses a script without running it.
    fn check(&self, script: &Script) -> Result<()>;
    /// Runs one of the manifest's scripts. It gives a promise if the script waits for something.
    fn load(&self, script: &Script) -> Result<Value>;
    /// Calls the function that the engine keeps in this slot.
    fn call(&self, slot: usize, arguments: &[Value], returns: Returns) -> Result<Value>;
    /// Like `call`, but the result, or the value of its promise, may be [`Several`].
    fn call_for_all(&self, slot: usize, arguments: &[Value]) -> Result<Value> {
        self.call(slot, arguments, Returns::Value)
    }
    /// Queues a call of a function behind the promise jobs that are waiting.
    fn queue_job(&self, function: &Value) -> Result<()>;
    fn has_jobs(&self) -> bool;
    /// Runs promise jobs until there are none, or the resource must stop.
    fn run_jobs(&self) -> Result<()>;
    fn has_rejections(&self) -> bool;
    /// The errors of the promises that were rejected and have no handler.
    fn take_rejections(&self) -> Vec<ScriptError>;
    /// The call stack of the script that is calling the host, innermost first.
    fn trace(&self) -> Vec<String>;
    /// Stops keeping these objects alive for the host.
    fn retire(&self, keys: &[ObjectKey]);
    /// Whether the resource's memory, as `used` counts it, is over the limit even without garbage.
    fn exceeds(&self, limit: usize, used: &dyn Fn() -> usize) -> bool;

    // Only an engine in a process of its own has the rest.

    /// Whether it is to run now, although nothing calls it. `is_due` says that its regular turn has come.
    fn wants_turn(&self, _is_due: bool) -> bool {
        false
    }
    fn take_turn(&self) -> Result<Value> {
        Ok(Value::Undefined)
    }
    /// In bytes.
    fn process_memory(&self) -> usize {
        0
    }
}
