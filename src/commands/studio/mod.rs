//! `whipcord studio`.

use std::io::{self, Write};

use clap::{Args, Subcommand};
use whipcord_studio::Error;

use super::ignore_broken_pipe;
use super::preview::{Preview, preview};
use crate::Failure;

#[derive(Debug, Args)]
pub struct Studio {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    #[command(flatten)]
    Operation(whipcord_studio::Command),
    /// Play an animation in the browser, with a scrub bar and slow motion, and reload it when its file changes
    Preview(Preview),
}

pub fn studio(arguments: &Studio) -> Result<(), Failure> {
    match &arguments.action {
        Action::Preview(arguments) => preview(arguments),
        Action::Operation(command) => {
            let report = command.run().map_err(failure)?;
            if report.get("output").is_some_and(|output| output.is_null()) {
                eprintln!("note: nothing was written; give -o FILE to keep the result");
            }
            ignore_broken_pipe(writeln!(io::stdout(), "{report}"))
        }
    }
}

pub(super) fn failure(error: Error) -> Failure {
    match error {
        Error::Usage(message) => Failure::Usage(message),
        Error::Work(message) => Failure::Work(message),
    }
}
