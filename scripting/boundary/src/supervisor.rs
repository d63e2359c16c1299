//! Starts the script process, feeds it ticks, and kills it when a call runs too long.

use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};

use tempfile::NamedTempFile;

use crate::heartbeat::{Heartbeat, POLL};
use crate::pipe::{self, Output};
use crate::recording::{Record, Recorder, Start};
use crate::roster::{Failure, Roster};
use crate::{Batch, Level, LogLine, Mode, Notice, ResourceUsage, Setup, Side, Tick, Watchdog};

/// The command that starts a script process. A path is appended to its arguments, and the program
/// must pass that path to `whipcord_scripting::run_script_process`.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// The program to run, usually the server's own executable.
    pub program: PathBuf,
    /// The arguments that make the program act as a script process.
    pub arguments: Vec<OsString>,
    /// Which part of the API its scripts get.
    pub side: Side,
    /// Where to record the process's input and output.
    pub recorder: Option<Arc<Recorder>>,
}

impl Launcher {
    /// Creates a launcher for server scripts, with no recording.
    pub fn new(program: PathBuf, arguments: Vec<OsString>) -> Self {
        Self {
            program,
            arguments,
            side: Side::Server,
            recorder: None,
        }
    }
}

/// How a script process ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Death {
    /// The resource whose code was running when the process died.
    pub culprit: Option<String>,
    /// What happened, as the end of a sentence about the culprit or the process.
    pub cause: String,
    /// The other resources that were running or about to start.
    pub survivors: Vec<String>,
}

/// An event from a script process.
#[derive(Debug)]
#[non_exhaustive]
pub enum ProcessEvent {
    /// The process logged a line.
    Log(LogLine),
    /// The process answered an [`Input::Measure`](crate::Input::Measure).
    Usage(Vec<ResourceUsage>),
    /// The process finished a tick.
    Batch(Batch),
    /// The process wants an [`Input::Wake`](crate::Input::Wake).
    Wake,
    /// The process has died. This is always the last event.
    Died(Death),
}

struct Shared {
    child: Mutex<Child>,
    heartbeat: Heartbeat,
    recorder: Option<Arc<Recorder>>,
    /// A tick has been sent and not answered.
    working: AtomicBool,
    /// Whether the server is still handling a log line. That can block the child, so the watchdog
    /// doesn't count the time.
    draining: AtomicBool,
    timed_out: AtomicBool,
    ended: AtomicBool,
}

impl Shared {
    fn record(&self, record: impl FnOnce() -> Record) {
        if let Some(recorder) = &self.recorder {
            recorder.append(&record());
        }
    }

    fn kill(&self) -> io::Result<std::process::ExitStatus> {
        let mut child = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        _ = child.kill();
        child.wait()
    }
}

/// A running script process. Dropping it kills the process.
pub struct ScriptProcess {
    shared: Arc<Shared>,
    ticks: mpsc::Sender<Tick>,
    watchdog: JoinHandle<()>,
}

impl ScriptProcess {
    /// Starts the process. `on_event` is called from another thread. `intended` names the resources
    /// that the process will be asked to run, so that they count as survivors if it dies before
    /// reporting them.
    pub fn spawn(
        launcher: &Launcher,
        setup: &Setup,
        intended: Vec<String>,
        on_event: impl Fn(ProcessEvent) + Send + 'static,
    ) -> io::Result<Self> {
        let file = whipcord_system::files::shared_temporary("whipcord-")?;
        let heartbeat = Heartbeat::map(file.as_file())?;
        let mut command = Command::new(&launcher.program);
        command
            .args(&launcher.arguments)
            .arg(file.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .env("RUST_BACKTRACE", "0");
        // The server handles Ctrl+C, and stops the resources in order.
        let mut child = whipcord_system::detach_from_terminal(&mut command).spawn()?;
        let (mut input, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or_else(|| io::Error::other("no pipes"))?;
        let [working, draining, timed_out, ended] = std::array::from_fn(|_| AtomicBool::new(false));
        let shared = Arc::new(Shared {
            child: Mutex::new(child),
            heartbeat,
            recorder: launcher.recorder.clone(),
            working,
            draining,
            timed_out,
            ended,
        });
        let mode = Mode {
            side: launcher.side,
            is_recorded: launcher.recorder.is_some(),
        };
        let (ticks, outbox) = mpsc::channel();
        let (setup, (version_sender, version)) = (setup.clone(), mpsc::channel());
        let (writing, reading, watching) = (shared.clone(), shared.clone(), shared.clone());
        let write = move || -> io::Result<()> {
            writing.record(|| Record::Start(Box::new(Start::of(&setup))));
            let version = version.recv().map_err(io::Error::other)?;
            if version == 1 {
                writing.record(|| Record::LimitedToVersion1);
            }
            input.write_all(&pipe::setup_frame(version, mode, &setup))?;
            for tick in outbox {
                let frame = pipe::tick_frame(version, &tick);
                writing.record(|| Record::Tick(tick));
                input.write_all(&frame)?;
            }
            Ok(())
        };
        let named = |name: &str| thread::Builder::new().name(name.into());
        named("script input").spawn(write)?;
        named("script output").spawn(move || {
            read(
                &reading,
                output,
                file,
                version_sender,
                Roster::new(intended),
                on_event,
            )
        })?;
        Ok(Self {
            shared,
            ticks,
            watchdog: named("script watchdog").spawn(move || watch(&watching))?,
        })
    }

    /// Sends a tick. Wait for its batch before sending the next one.
    pub fn send(&self, tick: Tick) {
        self.shared.working.store(true, SeqCst);
        self.watchdog.thread().unpark();
        // If the process has died, the reader thread will report it.
        _ = self.ticks.send(tick);
    }
}

impl Drop for ScriptProcess {
    fn drop(&mut self) {
        self.shared.ended.store(true, SeqCst);
        self.watchdog.thread().unpark();
        _ = self.shared.kill();
    }
}

fn read(
    shared: &Shared,
    output: ChildStdout,
    heartbeat_file: NamedTempFile,
    version_sender: mpsc::Sender<u32>,
    mut roster: Roster,
    on_event: impl Fn(ProcessEvent),
) {
    let mut output = BufReader::new(output);
    let version = pipe::read_started(&mut output).ok();
    // The child has mapped the heartbeat by now, or has died.
    drop(heartbeat_file);
    if let Some(version) = version {
        _ = version_sender.send(version);
    }
    while let Some(version) = version
        && let Ok(message) = pipe::read_output(version, &mut output)
    {
        match message {
            Output::Notice(notice @ (Notice::Account(..) | Notice::Intent(..))) => {
                roster.note(notice)
            }
            Output::Notice(Notice::Usage(usage)) => on_event(ProcessEvent::Usage(usage)),
            Output::Notice(Notice::Fault(_)) => {}
            Output::Wake => on_event(ProcessEvent::Wake),
            Output::Notice(Notice::Read(lookup, found)) => {
                shared.record(|| Record::Read(lookup, found))
            }
            Output::Notice(Notice::Log(line)) => {
                shared.draining.store(true, SeqCst);
                shared.record(|| Record::Log(line.clone()));
                on_event(ProcessEvent::Log(line));
                shared.draining.store(false, SeqCst);
            }
            Output::Batch(batch) => {
                shared.working.store(false, SeqCst);
                shared.record(|| Record::Changes(batch.changes.clone()));
                if let Some(text) = shared
                    .recorder
                    .as_ref()
                    .and_then(|recorder| recorder.take_failure())
                {
                    on_event(ProcessEvent::Log(LogLine {
                        level: Level::Error,
                        resource: None,
                        text,
                    }));
                }
                on_event(ProcessEvent::Batch(batch));
            }
        }
    }
    let (status, last) = (shared.kill(), shared.heartbeat.read());
    if shared.ended.swap(true, SeqCst) {
        return;
    }
    let failure = match status {
        _ if shared.timed_out.load(SeqCst) => Failure::Time,
        _ if last.out_of_memory => Failure::Memory,
        Ok(status) => Failure::Crash(status.to_string()),
        Err(error) => Failure::Crash(error.to_string()),
    };
    on_event(ProcessEvent::Died(roster.death(last.running, &failure)));
}

fn watch(shared: &Shared) {
    let pid = shared
        .child
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .id();
    let mut watchdog = Watchdog::new(pid);
    while !shared.ended.load(SeqCst) {
        if shared.working.load(SeqCst) {
            thread::sleep(POLL);
        } else {
            thread::park();
            watchdog = Watchdog::new(pid);
        }
        let is_stuck = watchdog.is_stuck(&shared.heartbeat.read(), shared.draining.load(SeqCst));
        if is_stuck && shared.working.load(SeqCst) {
            shared.timed_out.store(true, SeqCst);
            _ = shared.kill();
            return;
        }
    }
}
