//! Released items that stay only so that existing programs keep working.
#![allow(deprecated)]

pub use whipcord_scripting_boundary::compat::{ProcessEvent, ScriptProcess};
pub use whipcord_scripting_boundary::v1::{Batch, Change, ClientInput, Input, Tick};

use crate::ScriptHost;

/// The released way to read and write recordings. Use [`whipcord_scripting_boundary::recording`]
/// instead.
pub mod recording {
    pub use whipcord_scripting_boundary::compat::{Reader, VERSION};
    pub use whipcord_scripting_boundary::recording::{ReadError, Recorder, Start};
    pub use whipcord_scripting_boundary::v1::Record;
}

impl ScriptHost {
    /// The earlier form of [`run_tick`](Self::run_tick). Don't use both on one host.
    #[deprecated(note = "use `run_tick`")]
    pub fn tick(&mut self, tick: Tick) -> Batch {
        let batch = self.run_tick(tick.into());
        self.downgrader.batch(batch)
    }
}
