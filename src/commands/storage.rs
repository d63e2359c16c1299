//! `whipcord storage`.

use clap::Args;

use crate::Failure;

#[derive(Debug, Args)]
pub struct Storage {}

pub fn storage(_: &Storage) -> Result<(), Failure> {
    Err(Failure::Work("this command is not built yet".into()))
}
