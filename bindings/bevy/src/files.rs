//! The server's files, as the asset source `whipcord://VERSION/RESOURCE/PATH`.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use bevy::asset::AssetPath;
use bevy::asset::io::{
    AssetReader, AssetReaderError, AssetSourceBuilder, PathStream, Reader, VecReader,
};
use bevy::prelude::*;
use whipcord_client_sync::entities::ModelNames;
use whipcord_client_sync::{Client, FileReader};

const SOURCE: &str = "whipcord";

#[derive(Clone, Default)]
struct Source(Arc<RwLock<Option<FileReader>>>);

/// The models whose download is over.
#[derive(Resource, Default)]
pub(crate) struct Files {
    source: Source,
    models: ModelNames<AssetPath<'static>>,
    /// The names that have been looked up, since each is asked for in every frame.
    found: HashMap<String, Option<AssetPath<'static>>>,
}

pub(crate) fn register(app: &mut App) {
    let files = Files::default();
    let source = files.source.clone();
    app.register_asset_source(
        SOURCE,
        AssetSourceBuilder::new(move || Box::new(source.clone())),
    );
    app.insert_resource(files);
}

impl Files {
    pub(crate) fn list(&mut self, client: Option<&Client>) {
        *self
            .source
            .0
            .write()
            .unwrap_or_else(PoisonError::into_inner) = client.map(Client::file_reader);
        (self.models, self.found) = Default::default();
        for resource in client.into_iter().flat_map(Client::files) {
            // A `.gltf` may refer to the other files, so a change to any makes it another asset.
            let mut version = DefaultHasher::new();
            resource
                .files
                .iter()
                .for_each(|file| file.hash.hash(&mut version));
            let folder = PathBuf::from(format!("{:x}", version.finish())).join(&resource.name);
            let paths = resource.files.iter().map(|file| file.path.as_str());
            self.models.add(paths, |path| {
                AssetPath::from_path_buf(folder.join(path)).with_source(SOURCE)
            });
        }
    }

    pub(crate) fn model(&mut self, name: &str) -> Option<AssetPath<'static>> {
        if !self.found.contains_key(name) {
            self.found
                .insert(name.into(), self.models.find(name).cloned());
        }
        self.found[name].clone()
    }
}

fn missing(path: &Path) -> AssetReaderError {
    AssetReaderError::NotFound(path.into())
}

impl AssetReader for Source {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        let reader = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let (Some(reader), [_version, resource, within @ ..]) = (reader, &parts[..]) else {
            return Err(missing(path));
        };
        let (file, mut bytes) = (
            reader
                .open(resource, &within.join("/"))
                .map_err(io::Error::other)?,
            Vec::new(),
        );
        file.ok_or_else(|| missing(path))?.read_to_end(&mut bytes)?;
        Ok(VecReader::new(bytes))
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<impl Reader + 'a, AssetReaderError> {
        Err::<VecReader, _>(missing(path))
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        Err(missing(path))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}
