//! `whipcord studio`.

mod open;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use whipcord_studio::{Caller, Error, OpenProject};

use self::open::{Open, open};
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
    /// Open the editor in a browser, to pose, key, tune and export by hand
    Open(Open),
    #[command(flatten)]
    Operation(whipcord_studio::Command),
    /// Play an animation in the browser, with a scrub bar and slow motion, and reload it when its file changes
    Preview(Preview),
    /// Call one of MCP's tools on a project, such as undo or scene. An open editor shows the result at once
    Call(Call),
}

#[derive(Debug, Args)]
struct Call {
    /// The tool's name
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// The project's folder
    #[arg(long, default_value = ".")]
    dir: PathBuf,
}

pub fn studio(arguments: &Studio) -> Result<(), Failure> {
    match &arguments.action {
        Action::Open(arguments) => open(arguments),
        Action::Preview(arguments) => preview(arguments),
        Action::Call(call) => {
            let arguments = serde_json::from_str(&call.arguments)
                .map_err(|error| Failure::Usage(format!("the arguments are not JSON: {error}")))?;
            let report = OpenProject::existing(&call.dir)
                .and_then(|mut project| {
                    project.call(&call.tool, arguments, &Caller::new("command line"))
                })
                .map_err(failure)?;
            ignore_broken_pipe(writeln!(io::stdout(), "{report}"))
        }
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
