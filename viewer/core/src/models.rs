//! Which streamed file stands for a prop's model.

use std::collections::BTreeMap;

use serde::Serialize;
use whipcord_client_sync::{Event, Replica};
use whipcord_entities::ModelNames;
use whipcord_entities::{Image, Material};
use whipcord_protocol::ResourceListing;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ModelFile {
    resource: String,
    path: String,
    /// A hash of all the resource's files, because a `.gltf` may refer to the others.
    version: String,
}

/// What a model is painted with, in place of its own materials.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Paint"))]
pub(crate) struct PageMaterial {
    /// As `0xRRGGBB`.
    color: Option<u32>,
    /// The colour texture, the normal map and the specular map.
    images: [Option<ModelFile>; 3],
    tiling: [f64; 2],
}

/// The glTF files under the running resources' `stream/` folders.
#[derive(Debug, Default)]
pub struct Models {
    files: ModelNames<ModelFile>,
    /// The hash of each resource's files.
    hashes: BTreeMap<String, String>,
    version: u64,
}

impl Models {
    /// Lists the models again if the event says that a download is over.
    pub fn apply_event(&mut self, event: &Event, replica: &Replica) {
        if matches!(event, Event::FilesReady | Event::FilesMissing(_)) {
            self.list(replica.resources());
        }
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// Replaces the list of models. If two files have the same name, the one whose resource started later wins. Within
    /// a resource, a `.glb` wins over a `.gltf`.
    fn list(&mut self, resources: &[ResourceListing]) {
        let (mut files, mut hashes) = (ModelNames::default(), BTreeMap::new());
        for resource in resources {
            let mut hasher = blake3::Hasher::new();
            for file in &resource.files {
                hasher.update(&file.hash);
            }
            let version = hasher.finalize().to_hex()[..16].to_owned();
            hashes.insert(resource.name.clone(), version.clone());
            let paths = resource.files.iter().map(|file| file.path.as_str());
            files.add(paths, |path| ModelFile {
                resource: resource.name.clone(),
                path: path.to_owned(),
                version: version.clone(),
            });
        }
        self.version += u64::from(hashes != self.hashes || files != self.files);
        (self.files, self.hashes) = (files, hashes);
    }

    /// Any file of a resource whose download is over.
    pub(crate) fn file(&self, resource: &str, path: &str) -> Option<ModelFile> {
        Some(ModelFile {
            version: self.hashes.get(resource)?.clone(),
            resource: resource.into(),
            path: path.into(),
        })
    }

    pub(crate) fn material(&self, material: &Material) -> PageMaterial {
        let file = |image: &Option<Image>| {
            image
                .as_ref()
                .and_then(|image| self.file(&image.resource, &image.path))
        };
        PageMaterial {
            color: material.color,
            images: material.images.each_ref().map(file),
            tiling: material.tiling,
        }
    }

    /// Finds a model by its path under `stream/`, with any extension, or by its bare name in any folder.
    pub(crate) fn find(&self, model: &str) -> Option<&ModelFile> {
        self.files.find(model)
    }
}

#[cfg(test)]
mod tests {
    use whipcord_protocol::FileEntry;

    use super::*;

    fn listing(hash: u8, paths: &[&str]) -> ResourceListing {
        let files = paths
            .iter()
            .map(|&path| FileEntry {
                path: path.into(),
                size: 1,
                hash: [hash; 32],
            })
            .collect();
        ResourceListing {
            name: "camp".into(),
            run: 1,
            files,
            client: None,
        }
    }

    #[test]
    fn a_model_is_found_by_path_or_bare_name_whatever_its_case_and_extension() {
        let mut models = Models::default();
        models.list(&[listing(
            0,
            &[
                "Stream/objects/Tent.glb",
                "stream/objects/tent.gltf",
                "stream/a.gltf",
                "b.glb",
            ],
        )]);
        let found = |model| models.find(model).map(|file| file.path.as_str());
        for model in [
            "objects/tent.cgf",
            "OBJECTS\\TENT.CGF",
            "objects/tent",
            "tent",
            "tent.cgf",
            "objects/tent.glb",
        ] {
            assert_eq!(found(model), Some("Stream/objects/Tent.glb"), "{model}");
        }
        assert_eq!(found("objects/tent.gltf"), Some("stream/objects/tent.gltf"));
        assert_eq!(found("a.cgf"), Some("stream/a.gltf"));
        assert_eq!(
            [found("other/tent.cgf"), found("b.glb"), found("")],
            [None; 3]
        );
    }

    #[test]
    fn the_version_changes_only_with_the_files() {
        let mut models = Models::default();
        let versions = [1, 1, 2].map(|hash| {
            models.list(&[listing(hash, &["stream/a.gltf"])]);
            models.version()
        });
        assert_eq!(versions, [1, 1, 2]);
    }
}
