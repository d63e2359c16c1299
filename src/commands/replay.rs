//! `whipcord replay`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use whipcord_entities::text::escape_controls;
use whipcord_harness::replay::{Difference, find_edits};
use whipcord_scripting_boundary::recording::ReadError;

use super::findings::shown_path;
use crate::Failure;

#[derive(Debug, Args)]
pub struct Replay {
    /// What serve --record wrote
    file: PathBuf,
    /// Take edited resources from this server folder [default: where they were recorded]
    #[arg(long, value_name = "DIR", conflicts_with = "as_recorded")]
    server: Option<PathBuf>,
    /// Run the scripts that are in the recording, whatever has been edited since
    #[arg(long)]
    as_recorded: bool,
    /// Leave out what scripts print
    #[arg(long)]
    quiet: bool,
}

/// Prints a line, and ignores a closed pipe because the exit code carries the result. A recording may come from anyone,
/// so its text is escaped.
fn say(text: &str) {
    _ = writeln!(io::stdout(), "{}", escape_controls(text));
}

pub fn replay(arguments: &Replay) -> Result<(), Failure> {
    let (file, quiet) = (arguments.file.clone(), arguments.quiet);
    let edited = match arguments.as_recorded {
        true => Vec::new(),
        false => find_edits(&file, arguments.server.as_deref()).map_err(Failure::Work)?,
    };
    for resource in &edited {
        say(&format!(
            "{} runs as it is now in {}; --as-recorded runs the recorded version",
            resource.name,
            shown_path(&resource.dir)
        ));
    }
    let print =
        move |seconds: f64, line: &_| _ = (!quiet).then(|| say(&format!("{seconds:9.3} {line}")));
    let summary = whipcord_scripting::run_guarded(move || {
        whipcord_harness::replay::run(&file, &edited, print)
    })??;
    let summary =
        summary.map_err(|error| Failure::Work(format!("{}: {error}", arguments.file.display())))?;

    for seconds in &summary.unfinished {
        say(&format!(
            "the tick at {seconds:.3} s never finished when it was recorded, and is left out"
        ));
    }
    summary
        .ended_early
        .iter()
        .for_each(|error| say(&format!("{error}; it was replayed up to there")));
    let extent = format!(
        "{} ticks and {} changes over {:.1} s",
        summary.ticks, summary.changes, summary.seconds
    );
    if summary.change.is_none() && summary.line.is_none() {
        say(&format!("replayed {extent}: identical"));
        return if matches!(summary.ended_early, None | Some(ReadError::Cut(_))) {
            Ok(())
        } else {
            Err(Failure::Reported)
        };
    }
    say(&format!("replayed {extent}: different"));
    for (what, difference) in [("change", summary.change), ("printed line", summary.line)] {
        match difference {
            None => say(&format!("every {what} is as recorded")),
            Some(Difference {
                tick,
                seconds,
                recorded,
                replayed,
            }) => {
                say(&format!(
                    "the first {what} that differs is at {seconds:.3} s, in tick {tick}:"
                ));
                say(&format!(
                    "  recorded: {}",
                    recorded.as_deref().unwrap_or("(nothing)")
                ));
                say(&format!(
                    "  replayed: {}",
                    replayed.as_deref().unwrap_or("(nothing)")
                ));
            }
        }
    }
    Err(Failure::Reported)
}
