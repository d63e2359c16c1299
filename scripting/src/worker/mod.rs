//! Client scripts in a browser's worker, which takes the place of the script process.

mod log;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use whipcord_scripting_boundary::heartbeat::{self, Reading};
use whipcord_scripting_boundary::worker::{Output, read_setup, read_tick};
use whipcord_scripting_boundary::{Mode, Notice, Side};

use self::log::TickLog;
use crate::ScriptHost;
pub use crate::engine::{ALL_ENGINES, Engines, JAVASCRIPT_ENGINE, LUA_ENGINE};
use crate::worker_imports as imports;

/// A [`ScriptHost`] whose output goes to the worker's JavaScript.
pub struct WorkerHost {
    host: ScriptHost,
    log: Rc<RefCell<TickLog>>,
}

impl WorkerHost {
    /// Starts a host from the set-up's frame. From then on, a panic ends the worker.
    pub fn start(engines: &'static Engines, frame: &[u8]) -> io::Result<Self> {
        std::panic::set_hook(Box::new(|panic| {
            imports::fail(panic.payload_as_str().unwrap_or("a panic"));
        }));
        let setup = read_setup(frame)?;
        let mode = Mode {
            side: Side::Client,
            is_recorded: false,
        };
        let log = Rc::new(RefCell::new(TickLog::default()));
        let written = log.clone();
        let notify = Box::new(move |notice| {
            let output = match notice {
                Notice::Log(line) => written.borrow_mut().write(line).map(Output::Log),
                Notice::Account(account, name) => Some(Output::Account(account, name)),
                Notice::Intent(name, runs) => Some(Output::Intent(name, runs)),
                _ => None,
            };
            output.iter().for_each(imports::send);
        });
        let heartbeat = heartbeat::install_watched(show_heartbeat);
        let host = ScriptHost::watched_by(Some(heartbeat), engines, mode, setup, notify)
            .map_err(io::Error::other)?;
        Ok(Self { host, log })
    }

    /// Runs the tick in this frame, and sends its batch.
    pub fn tick(&mut self, frame: &[u8]) -> io::Result<()> {
        let batch = self.host.run_tick(read_tick(frame)?);
        for line in self.log.take().finish() {
            imports::send(&Output::Log(line));
        }
        imports::send(&Output::Batch(batch.into()));
        Ok(())
    }
}

fn show_heartbeat(reading: Reading) {
    imports::heartbeat(
        reading.serial as u32,
        reading.allowed.as_millis() as u32,
        reading.running.into(),
        reading.out_of_memory,
    );
}
