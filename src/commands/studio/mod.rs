//! `whipcord studio`.

use clap::Args;

use crate::Failure;

#[derive(Debug, Args)]
pub struct Studio {}

pub fn studio(_: &Studio) -> Result<(), Failure> {
    Err(Failure::Work("this command is not built yet".into()))
}
