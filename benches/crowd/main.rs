//! Crowds of walking, animated players, measured beside Colyseus and the released build, on Linux:
//! `cargo bench --bench crowd [-- ROW…] [--seconds N] [--scale F]`. The two options make a quick
//! trial.

mod colyseus;
mod measure;
mod options;
mod ours;
mod plot;
mod process;
mod report;
mod rows;
#[path = "../../tests/whipcord/support.rs"]
mod support;

use std::process::ExitCode;

use crate::options::Options;
use crate::rows::ROWS;

/// `colyseus` and `dense`.
const PLOTTED_ROWS: usize = 2;
const PUBLISHED_PLOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/crowd.svg");
/// A trial, or a part of the table, must not replace the published plot.
const TRIAL_PLOT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/crowd.svg");

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let options = match Options::parse(&arguments) {
        Ok(options) => options,
        Err(problem) => {
            eprintln!("{problem}");
            return ExitCode::FAILURE;
        }
    };
    if !options.is_full_size() {
        println!("This is a trial: the targets are meant for the full sizes and times.");
    }

    let mut comparisons = Vec::new();
    let mut rows_plotted = 0;
    for (name, run) in ROWS.into_iter().filter(|(name, _)| options.wants(name)) {
        println!("\n{name}");
        let found = run(&options);
        rows_plotted += usize::from(!found.is_empty());
        comparisons.extend(found);
    }

    if rows_plotted > 0 {
        let complete = options.is_full_size() && rows_plotted == PLOTTED_ROWS;
        let path = if complete { PUBLISHED_PLOT } else { TRIAL_PLOT };
        std::fs::write(path, plot::draw(&comparisons)).unwrap();
        println!("\nThe plot is in {path}");
    }
    ExitCode::SUCCESS
}
