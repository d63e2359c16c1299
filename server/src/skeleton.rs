//! The skeleton that a server's players have.

use whipcord_motion::{Skeleton, SkeletonSpec};
use whipcord_resources::ServerFolder;

use crate::ServeError;

/// The skeleton that `server.json` names, checked.
pub fn read_skeleton(folder: &ServerFolder) -> Result<Option<SkeletonSpec>, ServeError> {
    let Some(file) = &folder.skeleton else { return Ok(None) };
    let refuse = |cause: String| ServeError::Skeleton { path: file.path.clone(), cause };
    let spec = serde_json::from_str(&file.text)
        .map_err(|error| refuse(whipcord_protocol::escape_controls(&error.to_string()).into()))?;
    Skeleton::new(&spec).map_err(|error| refuse(error.to_string()))?;
    Ok(Some(spec))
}
