//! `whipcord play`.

use clap::Args;

use crate::Failure;

#[derive(Debug, Args)]
pub struct Play {}

pub fn play(_: &Play) -> Result<(), Failure> {
    Err(Failure::Work("this command is not built yet".into()))
}
