//! `whipcord replay`: runs a recording's inputs again, with no network and no writes, and compares
//! what comes out.

mod difference;
mod edits;
mod renumber;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::rc::Rc;

use whipcord_resources::LoadedResource;
use whipcord_scripting::ScriptHost;
use whipcord_scripting_boundary::recording::{ReadError, Reader, Record};
use whipcord_scripting_boundary::{Change, Fault, Input, Level, LogLine, Tick, v1};

pub use self::difference::Difference;
pub use self::edits::find_edits;
use self::renumber::Renumberer;
#[allow(deprecated)]
pub use crate::compat::{edited_resources, replay};
use crate::script_log::ScriptLog;

/// How a replay went.
#[derive(Debug, Default)]
pub struct Summary {
    /// How many ticks ran.
    pub ticks: u64,
    /// How many changes the recording has in those ticks.
    pub changes: u64,
    /// The server's time at the last tick.
    pub seconds: f64,
    /// The first change that is not as recorded.
    pub change: Option<Difference>,
    /// The first line, printed by a resource or about one, that is not as recorded.
    pub line: Option<Difference>,
    /// The times of ticks that the script process never finished, which are left out.
    pub unfinished: Vec<f64>,
    /// Why the recording could not be read to its end.
    pub ended_early: Option<ReadError>,
}

fn open(path: &Path) -> Result<Reader<BufReader<File>>, ReadError> {
    Reader::new(BufReader::new(File::open(path)?))
}

/// Replays a recording. Each resource in `edited` replaces the recorded one with the same name.
/// `print` is called with each log line and its server time.
///
/// ```no_run
/// use std::path::Path;
/// use whipcord_harness::replay;
///
/// let recording = Path::new("friday.rec");
/// let edited = replay::find_edits(recording, None)?;
/// let summary = replay::run(recording, &edited, |time, line| println!("{time:.2} {line}"))?;
/// if let Some(difference) = summary.change {
///     println!("the replay first differs in tick {}", difference.tick);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(
    path: &Path,
    edited: &[LoadedResource],
    mut print: impl FnMut(f64, &LogLine),
) -> Result<Summary, ReadError> {
    let edited: HashMap<&str, &LoadedResource> = edited
        .iter()
        .map(|resource| (resource.name.as_str(), resource))
        .collect();
    let (mut summary, script_log) = (
        Summary::default(),
        Rc::new(RefCell::new(ScriptLog::default())),
    );
    let (mut host, mut renumberer) = (None, Renumberer::default());
    let (mut tick, mut recorded_lines): (Option<Tick>, _) = (None, Vec::new());
    let (reader, mut downgrader) = (open(path)?, v1::Downgrader::default());
    let is_version_1_file = reader.version() == 1;
    let mut is_version_1 = is_version_1_file;
    for record in reader {
        match record {
            Err(error) => summary.ended_early = Some(error),
            Ok(Record::Start(start)) => {
                summary.unfinished.extend(tick.take().map(|tick| tick.now));
                let script_log = script_log.clone();
                let new = ScriptHost::new(start.setup(), move |notice| {
                    script_log.borrow_mut().note(notice, None)
                });
                let new = host.insert(new.map_err(std::io::Error::other)?);
                new.read_only_for(edited.keys().map(|&name| name.to_owned()).collect());
                (renumberer, downgrader) = Default::default();
                is_version_1 = is_version_1_file;
            }
            Ok(Record::Tick(next)) => (tick, recorded_lines) = (Some(next), Vec::new()),
            Ok(Record::Read(lookup, found)) => {
                host.as_mut().map_or((), |host| host.tell(lookup, found))
            }
            Ok(Record::LimitedToVersion1) => is_version_1 = true,
            Ok(Record::Log(line)) => recorded_lines.push(line),
            Ok(Record::Changes(recorded)) => {
                let (Some(host), Some(mut tick)) = (&mut host, tick.take()) else {
                    continue;
                };
                for input in &mut tick.inputs {
                    if let Input::Resources(resources) = input {
                        for resource in resources {
                            edited
                                .get(resource.name.as_str())
                                .inspect(|new| *resource = LoadedResource::clone(new));
                        }
                    }
                }
                let now = tick.now;
                let mut replayed = host.run_tick(renumberer.adapt(tick)).changes;
                if is_version_1 {
                    // Only what version 1 could record is compared, in the form that it recorded
                    // it.
                    replayed = v1::upgrade_changes(downgrader.changes(replayed));
                }
                renumberer.note(&recorded, &replayed);
                let ScriptLog {
                    mut lines, faults, ..
                } = script_log.take();
                lines.iter().for_each(|line| print(now, line));
                if is_version_1_file {
                    lines.retain(|line| !is_new_warning(line, &faults, &recorded_lines));
                }
                summary.compare(
                    now,
                    [recorded, replayed],
                    [std::mem::take(&mut recorded_lines), lines],
                );
            }
            Ok(other) => debug_assert!(false, "replay has no arm for {other:?}"),
        }
    }
    summary.unfinished.extend(tick.map(|tick| tick.now));
    Ok(summary)
}

/// Whether the host wrote this line as a warning that the recording lacks. The build that made a
/// version 1 recording warned of less, which is no difference in the scripts.
fn is_new_warning(line: &LogLine, faults: &[Fault], recorded: &[LogLine]) -> bool {
    let is_its = |fault: &Fault| fault.level == Level::Warn && line.text.ends_with(&fault.message);
    line.level == Level::Warn && faults.iter().any(is_its) && !recorded.contains(line)
}

impl Summary {
    fn compare(&mut self, now: f64, mut changes: [Vec<Change>; 2], mut lines: [Vec<LogLine>; 2]) {
        (self.ticks, self.changes, self.seconds) =
            (self.ticks + 1, self.changes + changes[0].len() as u64, now);
        for change in changes.iter_mut().flatten() {
            // A request's number shifts with any new timer or promise, which is no difference in
            // itself.
            if let Change::Request(number, _) | Change::Fetch(number, _) = change {
                *number = 0;
            }
        }
        // The host's own lines include `profile`, whose times differ on every run.
        lines
            .iter_mut()
            .for_each(|lines| lines.retain(|line| line.resource.is_some()));
        self.change = self
            .change
            .take()
            .or_else(|| Difference::first(self.ticks, now, &changes, difference::describe));
        self.line = self
            .line
            .take()
            .or_else(|| Difference::first(self.ticks, now, &lines, ToString::to_string));
    }
}
