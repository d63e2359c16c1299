//! Released items that stay only so that existing programs keep working.
#![allow(deprecated)]

use std::path::Path;

use whipcord_resources::{LoadedResource, Resource};
use whipcord_scripting_boundary::recording::ReadError;
use whipcord_scripting_boundary::{LogLine, v1};

use crate::replay::{Summary, find_edits, run};
use crate::{Harness, LinkConditions, SimulatedClient};

/// The earlier name of [`LinkConditions`].
#[deprecated(note = "renamed to `LinkConditions`")]
pub type Link = LinkConditions;

/// The earlier name of [`SimulatedClient`].
#[deprecated(note = "renamed to `SimulatedClient`")]
pub type Visit = SimulatedClient;

impl Harness {
    /// The earlier form of [`send_input`](Self::send_input).
    #[deprecated(note = "use `send_input`")]
    pub fn input(&mut self, input: v1::Input) {
        self.send_input(input.into());
    }
}

/// The earlier form of [`run`]. The edited resources run in edition 1.
#[deprecated(note = "use `replay::run`")]
pub fn replay(
    path: &Path,
    edited: &[Resource],
    print: impl FnMut(f64, &LogLine),
) -> Result<Summary, ReadError> {
    let edited: Vec<LoadedResource> = edited.iter().cloned().map(Into::into).collect();
    run(path, &edited, print)
}

/// The earlier form of [`find_edits`].
#[deprecated(note = "use `replay::find_edits`")]
pub fn edited_resources(recording: &Path, server: Option<&Path>) -> Result<Vec<Resource>, String> {
    Ok(find_edits(recording, server)?
        .into_iter()
        .map(|loaded| loaded.resource)
        .collect())
}
