//! `whipcord mcp`.

use std::path::PathBuf;

use clap::Args;

use super::studio::failure;
use crate::Failure;

#[derive(Debug, Args)]
pub struct Mcp {
    /// The only folder that the agent may read and write
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn mcp(arguments: &Mcp) -> Result<(), Failure> {
    whipcord_studio::mcp::serve(&arguments.dir).map_err(failure)
}
