//! `whipcord preview`.

use clap::Args;

use crate::Failure;

#[derive(Debug, Args)]
pub struct Preview {}

pub fn preview(_: &Preview) -> Result<(), Failure> {
    Err(Failure::Work("this command is not built yet".into()))
}
