//! Scripts in a child process, which the server replaces when an engine hangs, crashes or runs out of memory.

mod child;
mod guard;
mod pipe;
mod supervisor;

pub use self::child::run_script_process;
pub use self::guard::{Stuck, run_guarded};
pub use self::supervisor::{Death, Launcher, ProcessEvent, ScriptProcess};
