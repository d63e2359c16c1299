//! The main function of the script process.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc;

use whipcord_scripting_boundary::{Tick, heartbeat, pipe, v1};

use crate::engine::ALL_ENGINES;
use crate::script_host::ScriptHost;

/// Runs scripts for the parent that is on standard input and output, and ends the process when the
/// parent is gone. It returns only with an error.
pub fn run_script_process(heartbeat: &Path) -> io::Result<()> {
    let heartbeat =
        heartbeat::install(&OpenOptions::new().read(true).write(true).open(heartbeat)?)?;
    send(&pipe::started_frame());
    let mut input = io::stdin().lock();
    let (version, mode, setup) = pipe::read_setup(&mut input)?;

    // A panic leaves the scripts in an unknown state, so it ends the process.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));

    let (ticks, inbox) = mpsc::channel::<Tick>();
    let run_scripts = move || {
        let notify = Box::new(move |notice| send(&pipe::notice_frame(version, notice)));
        let mut host = ScriptHost::watched_by(Some(heartbeat), &ALL_ENGINES, mode, setup, notify)
            .expect("the server has checked the skeleton");
        host.prepare_models_in_background();
        if version > 1 {
            host.wake_by(|| send(&pipe::wake_frame()));
        }
        let mut downgrader = v1::Downgrader::default();
        for tick in inbox {
            send(&pipe::batch_frame(
                version,
                host.run_tick(tick),
                &mut downgrader,
            ));
        }
    };
    std::thread::Builder::new()
        .name("scripts".into())
        .stack_size(ScriptHost::STACK_BYTES)
        .spawn(run_scripts)?;

    // This thread only reads, so it sees the pipe close even while a script is stuck.
    while pipe::read_tick(version, &mut input).is_ok_and(|tick| ticks.send(tick).is_ok()) {}
    std::process::exit(0)
}

fn send(frame: &[u8]) {
    let mut pipe = io::stdout().lock();
    if pipe.write_all(frame).and_then(|()| pipe.flush()).is_err() {
        std::process::exit(0);
    }
}
