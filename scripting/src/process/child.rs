//! The script process's side.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc;

use super::pipe::{Output, receive};
use crate::heartbeat::{Heartbeat, OWN};
use crate::{Mode, ScriptHost, Setup, Tick};

/// Runs scripts for the parent that is on standard input and output, and ends the process when the parent is gone.
/// It returns only with an error.
pub fn run_script_process(heartbeat: &Path) -> io::Result<()> {
    let heartbeat = Heartbeat::map(&OpenOptions::new().read(true).write(true).open(heartbeat)?)?;
    let heartbeat = OWN.get_or_init(|| heartbeat);
    send(&Output::Started);
    let mut input = io::stdin().lock();
    let (mode, setup): (Mode, Setup) = receive(&mut input)?;
    // A panic leaves the scripts in an unknown state, so it costs the process.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
    let (ticks, inbox) = mpsc::channel::<Tick>();
    std::thread::Builder::new()
        .name("scripts".into())
        .stack_size(ScriptHost::STACK_BYTES)
        .spawn(move || {
            let notify = Box::new(|notice| send(&Output::Notice(notice)));
            let mut host = ScriptHost::watched_by(Some(heartbeat), mode, setup, notify)
                .expect("the server has checked the skeleton");
            inbox
                .into_iter()
                .for_each(|tick| send(&Output::Batch(host.tick(tick))));
        })?;
    // This thread only reads, so it sees the pipe close even while a script is stuck.
    while receive(&mut input).is_ok_and(|tick| ticks.send(tick).is_ok()) {}
    std::process::exit(0)
}

fn send(output: &Output) {
    let mut pipe = io::stdout().lock();
    if pipe
        .write_all(&whipcord_protocol::frame(output))
        .and_then(|()| pipe.flush())
        .is_err()
    {
        std::process::exit(0);
    }
}
