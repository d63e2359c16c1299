//! `whipcord test`: resources' own tests, each on a fresh server in virtual time.

mod discover;
mod run;
mod steps;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use whipcord_client_sync::{Effect, Scene};
use whipcord_entities::text::fold_case;
use whipcord_scripting_boundary::LogLine;

pub use self::discover::{TestFile, discover};
use self::run::Run;
use crate::{Finding, Subject};

/// How to run tests.
#[derive(Clone, Debug)]
pub struct Options {
    /// Only tests whose file or name contains one of these run, ignoring case. If the list is
    /// empty, all tests run.
    pub filters: Vec<String>,
    /// The seed for every packet loss, delay and random number.
    pub seed: u64,
    /// Converts a scene to a frame in the format of `join --json`.
    pub frame: fn(&Scene) -> serde_json::Value,
    /// Converts an effect to the format of `join --json`.
    pub effect: fn(&Effect) -> serde_json::Value,
}

/// How one test went. A file that doesn't load counts as one that failed.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The test's file.
    pub file: PathBuf,
    /// The test's name.
    pub name: String,
    /// The test's failures. The list is empty if it passed.
    pub failures: Vec<Finding>,
    /// What scripts printed during the test.
    pub printed: Vec<LogLine>,
    /// How long the test took in real time.
    pub time: Duration,
}

/// Runs a file's tests, and calls `report` as each one finishes.
pub fn run_file(
    subject: &Subject,
    file: &TestFile,
    options: &Options,
    mut report: impl FnMut(Outcome),
) {
    let is_wanted = |name: &str| {
        let text = fold_case(&format!("{} {name}", file.name));
        options.filters.is_empty()
            || options
                .filters
                .iter()
                .any(|filter| text.contains(&fold_case(filter)))
    };
    let mut finish = |name: &str, started: Instant, (failures, printed)| {
        report(Outcome {
            file: file.path(),
            name: name.into(),
            failures,
            printed,
            time: started.elapsed(),
        });
    };
    let mut started = Instant::now();
    let mut loaded = match Run::load(subject, file, options) {
        Ok(run) => Some(run),
        Err(failed) => return finish("starting", started, failed),
    };
    let names = loaded.as_ref().map(Run::names).unwrap_or_default();
    for (index, name) in names.iter().enumerate().filter(|(_, name)| is_wanted(name)) {
        let run = loaded
            .take()
            .map_or_else(|| Run::load(subject, file, options), Ok);
        finish(
            name,
            started,
            run.map_or_else(|failed| failed, |run| run.test(index)),
        );
        started = Instant::now();
    }
}
