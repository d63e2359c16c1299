//! Items that stay only so that programs written for version 0.1.0 keep compiling.

#![allow(deprecated)]

use serde::{Deserialize, Serialize};

use crate::folder::ServerFolder;
use crate::problem::Problem;
use crate::resource::Resource;

/// The resources of a server folder at one moment, without their editions.
#[deprecated(note = "use `Loaded`, which also gives each resource's edition")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scan {
    /// The resources that loaded, in the order of [`Loaded::resources`](crate::Loaded::resources).
    pub resources: Vec<Resource>,
    /// Warnings, and at least one error for each resource that was left out.
    pub problems: Vec<Problem>,
}

impl ServerFolder {
    /// Does what [`load`](Self::load) does, but leaves out the resources' editions.
    #[deprecated(note = "use `load`, which also gives each resource's edition")]
    pub fn scan(&self) -> Scan {
        let loaded = self.load();
        Scan {
            resources: loaded.resources.into_iter().map(|r| r.resource).collect(),
            problems: loaded.problems,
        }
    }
}
