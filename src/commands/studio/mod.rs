//! `whipcord studio`.

use clap::{Args, Subcommand};

use super::preview::{Preview, preview};
use crate::Failure;

#[derive(Debug, Args)]
pub struct Studio {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Play an animation in your browser, and reload it when its file is saved
    Preview(Preview),
}

pub fn studio(arguments: &Studio) -> Result<(), Failure> {
    match &arguments.command {
        Command::Preview(arguments) => preview(arguments),
    }
}
