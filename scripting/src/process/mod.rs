//! Running scripts where a hang can be noticed: in a child process, or on a guarded thread.

mod child;
mod guard;

pub use self::child::run_script_process;
pub use self::guard::{Stuck, run_guarded};
