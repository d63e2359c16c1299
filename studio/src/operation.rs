//! The trait that every subcommand and MCP tool implements, and the result that it returns.

use serde_json::Value as Json;
use whipcord_motion::Animation;

use crate::error::Result;
use crate::workspace::Workspace;

/// One thing that the studio does. The implementing struct's fields are its options.
pub(crate) trait Operation {
    /// Whether it changes no file and no animation.
    const READS_ONLY: bool = false;

    fn run(&self, workspace: &Workspace) -> Result<Outcome>;
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub report: Json,
    /// The animation that the operation made or changed.
    pub animation: Option<Animation>,
    pub png: Option<Vec<u8>>,
}

impl From<Json> for Outcome {
    fn from(report: Json) -> Self {
        Self {
            report,
            animation: None,
            png: None,
        }
    }
}
