//! Reading resources' files, from any thread.

use std::io::Read;

use whipcord_entities::text::model_key;

use super::{Cache, FileError};
use crate::reconnect::SharedState;

/// Opens a [`Client`](crate::Client)'s files away from the game's thread. It follows the server's
/// latest listing.
#[derive(Clone, Debug)]
pub struct FileReader {
    pub(crate) state: SharedState,
    pub(crate) cache: Cache,
}

impl FileReader {
    /// Opens a resource's file from the cache, or returns `None` if the resource has no such file.
    /// Paths are case-insensitive.
    pub fn open(
        &self,
        resource: &str,
        path: &str,
    ) -> Result<Option<impl Read + Send + use<>>, FileError> {
        let wanted = model_key(path);
        let listed = self
            .state
            .current()
            .shared
            .session()
            .replica()
            .and_then(|replica| {
                let listing = replica
                    .resources()
                    .iter()
                    .find(|listing| listing.name == resource)?;
                Some((
                    replica.file_secret(),
                    listing
                        .files
                        .iter()
                        .find(|file| model_key(&file.path) == wanted)?
                        .clone(),
                ))
            });
        listed
            .map(|(secret, entry)| self.cache.open(&secret, resource, &entry))
            .transpose()
    }
}
