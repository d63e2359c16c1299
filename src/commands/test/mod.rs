//! `whipcord test`.

mod junit;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clap::Args;
use whipcord_harness::testing::{self, Options, Outcome};
use whipcord_harness::{Finding, Subject};

use super::findings::{self, coloured, shown_path};
use super::frames;
use crate::Failure;

/// Of a failed test's log, this many of the last lines are shown.
const MAX_LINES: usize = 20;

#[derive(Debug, Args)]
pub struct Test {
    /// A resource's folder, a server folder or one test file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run only tests whose file or name contains this; may be repeated
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Decides every random number, delay and loss
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Show what scripts print in tests that pass, too
    #[arg(long)]
    verbose: bool,
}

pub fn test(arguments: &Test) -> Result<(), Failure> {
    let frame = |scene: &_| frames::frame(scene, 0.0);
    let options = Options {
        filters: arguments.filter.clone(),
        seed: arguments.seed,
        frame,
        effect: frames::effect,
    };
    let (outcomes, path, verbose) = (
        Arc::new(Mutex::new(Vec::new())),
        arguments.path.clone(),
        arguments.verbose,
    );
    let kept = outcomes.clone();
    let report = move |outcome: Outcome| {
        // A closed pipe is ignored, because the exit code carries the result.
        _ = writeln!(io::stdout(), "{}", text(&outcome, verbose));
        kept.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(outcome);
    };
    let report_stuck = report.clone();
    if let Err(stuck) = whipcord_scripting::run_guarded(move || run(&path, &options, report))? {
        report_stuck(failed(
            &arguments.path,
            "the next test",
            vec![Finding::error(&arguments.path, stuck)],
        ));
    }
    let outcomes = outcomes.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(file) = &arguments.junit {
        junit::write(file, &outcomes)
            .map_err(|error| Failure::Work(format!("can't write {}: {error}", file.display())))?;
    }
    if outcomes.is_empty() {
        let hint = if arguments.filter.is_empty() {
            "add a file whose name ends in .test.js, .test.ts or .test.lua"
        } else {
            "none matches the filter"
        };
        return Err(Failure::Work(format!(
            "found no test in {}: {hint}",
            shown_path(&arguments.path)
        )));
    }
    let failures = outcomes
        .iter()
        .filter(|outcome| !outcome.failures.is_empty())
        .count();
    _ = writeln!(
        io::stdout(),
        "\n{} passed, {failures} failed",
        outcomes.len() - failures
    );
    if failures == 0 {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}

fn failed(path: &Path, name: &str, failures: Vec<Finding>) -> Outcome {
    Outcome {
        file: path.to_owned(),
        name: name.into(),
        failures,
        printed: Vec::new(),
        time: Duration::ZERO,
    }
}

fn run(path: &Path, options: &Options, report: impl Fn(Outcome)) {
    let subject = match Subject::open(path) {
        Ok(subject) => subject,
        Err(error) => {
            return report(failed(
                path,
                "reading",
                Finding::of_failure(error.into(), path),
            ));
        }
    };
    let broken: Vec<_> = subject
        .problems()
        .map(Finding::from)
        .filter(|finding| finding.is_error)
        .collect();
    if !broken.is_empty() {
        report(failed(path, "reading", broken));
    }
    let only = path.is_file().then(|| path.canonicalize().ok());
    for file in testing::discover(&subject).iter().filter(|file| {
        only.as_ref()
            .is_none_or(|only| file.path().canonicalize().ok() == *only)
    }) {
        testing::run_file(&subject, file, options, &report);
    }
}

fn text(outcome: &Outcome, verbose: bool) -> String {
    let has_passed = outcome.failures.is_empty();
    let mark = if has_passed {
        coloured("ok  ", 32)
    } else {
        coloured("FAIL", 31)
    };
    let mut lines = vec![format!(
        "{mark} {}: {}",
        shown_path(&outcome.file),
        outcome.name
    )];
    lines.extend(
        outcome
            .failures
            .iter()
            .map(|failure| findings::text(failure, coloured)),
    );
    // Uncaught errors are in the log as well, and have just been shown.
    let is_news = |line: &&whipcord_scripting_boundary::LogLine| {
        !line.text.starts_with("    called from")
            && outcome
                .failures
                .iter()
                .all(|failure| !line.text.ends_with(&failure.message))
    };
    let printed: Vec<_> = outcome.printed.iter().filter(is_news).collect();
    let shown = if verbose {
        printed.len()
    } else if has_passed {
        0
    } else {
        printed.len().min(MAX_LINES)
    };
    lines.extend(
        printed[printed.len() - shown..]
            .iter()
            .map(|line| format!("      {line}")),
    );
    lines.join("\n") + if has_passed { "" } else { "\n" }
}
