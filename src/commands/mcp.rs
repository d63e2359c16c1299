//! `whipcord mcp`.

use clap::Args;

use crate::Failure;

#[derive(Debug, Args)]
pub struct Mcp {}

pub fn mcp(_: &Mcp) -> Result<(), Failure> {
    Err(Failure::Work("this command is not built yet".into()))
}
