//! The meshes that solids use, and those that they wait for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use whipcord_entities::{Id, MeshFile, MeshPart};

use crate::Mesh;

#[derive(Clone, Debug, Default)]
struct Stored {
    /// `None` until it is supplied, and `Some(None)` if it could not be read.
    mesh: Option<Option<Arc<Mesh>>>,
    users: BTreeSet<Id>,
}

/// A mesh stays after its last user has gone, since reading it again would be slow. It is dropped
/// when it is unused and another version of its file arrives.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshStore {
    /// By resource, path and part, and then by version.
    files: BTreeMap<(String, String, MeshPart), BTreeMap<u64, Stored>>,
    pub(crate) wanted: Vec<MeshFile>,
}

impl MeshStore {
    pub(crate) fn get(&self, file: &MeshFile) -> Option<&Option<Arc<Mesh>>> {
        let versions = self.files.get(&key(file))?;
        versions.get(&file.version)?.mesh.as_ref()
    }

    pub(crate) fn add_user(&mut self, file: &MeshFile, id: Id) {
        let versions = self.files.entry(key(file)).or_default();
        let stored = versions.entry(file.version).or_insert_with(|| {
            self.wanted.push(file.clone());
            Stored::default()
        });
        stored.users.insert(id);
    }

    pub(crate) fn remove_user(&mut self, file: &MeshFile, id: Id) {
        let Some(versions) = self.files.get_mut(&key(file)) else {
            return;
        };
        if let Some(stored) = versions.get_mut(&file.version) {
            stored.users.remove(&id);
            // The next user asks again for a file that could not be read.
            if stored.users.is_empty() && matches!(stored.mesh, Some(None)) {
                versions.remove(&file.version);
            }
        }
    }

    /// Stores a mesh, and returns its users.
    pub(crate) fn supply(&mut self, file: &MeshFile, mesh: Option<Arc<Mesh>>) -> BTreeSet<Id> {
        let versions = self.files.entry(key(file)).or_default();
        versions.retain(|_, stored| !stored.users.is_empty());
        let stored = versions.entry(file.version).or_default();
        stored.mesh = Some(mesh);
        stored.users.clone()
    }
}

fn key(file: &MeshFile) -> (String, String, MeshPart) {
    (file.resource.clone(), file.path.clone(), file.part.clone())
}
