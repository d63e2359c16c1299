//! The `whipcord` command: arguments and printing.

mod arguments;
mod commands;
mod log;
mod log_output;
mod log_tap;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use whipcord_scripting::CountingAllocator;

use crate::arguments::{Arguments, Command};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Why a command ends with something other than 0.
#[derive(Debug)]
enum Failure {
    /// The work failed.
    Work(String),
    /// The call was wrong.
    Usage(String),
    /// The work failed, and the command has already printed why.
    Reported,
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Work(error.to_string())
    }
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Serve(arguments) => commands::serve(&arguments),
        Command::Join(arguments) => commands::join(&arguments),
        Command::Bots(arguments) => commands::bots(&arguments),
        Command::Play(arguments) => commands::play(&arguments),
        Command::New(arguments) => commands::new(&arguments),
        Command::Check(arguments) => commands::check(&arguments),
        Command::Test(arguments) => commands::test(&arguments),
        Command::Types(arguments) => commands::types(&arguments),
        Command::Replay(arguments) => commands::replay(&arguments),
        Command::Studio(arguments) => commands::studio(&arguments),
        Command::Mcp(arguments) => commands::mcp(&arguments),
        Command::Storage(arguments) => commands::storage(&arguments),
        Command::Completions { shell } => commands::completions(shell),
        Command::Demo(arguments) => commands::demo(&arguments),
        Command::Reference => commands::reference(),
        Command::ScriptProcess { heartbeat } => {
            whipcord_scripting::run_script_process(&heartbeat).map_err(Failure::from)
        }
    };
    log_output::flush();
    let (code, message) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::FAILURE,
        Err(Failure::Work(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    log_output::write_at_exit(move || writeln!(io::stderr(), "error: {message}"));
    ExitCode::from(code)
}
