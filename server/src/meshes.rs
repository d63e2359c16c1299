//! Reads the meshes that the hub checks movement against, away from the driver's thread.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use whipcord_entities::MeshFile;
use whipcord_physics::Mesh;
use whipcord_resources::{LoadedResource, Resource};
use whipcord_retarget::{Geometry, Purpose};

/// Reads the mesh that a [`Task::LoadMesh`](crate::Task::LoadMesh) asks for. A level takes a good
/// part of a second. The error reads on from the file's name.
pub fn read_mesh(resource: &Resource, file: &MeshFile) -> Result<Arc<Mesh>, String> {
    let open = |path: &str| resource.open_client_file(path);
    let geometry = Geometry::read_part(&file.path, Purpose::Collider, &file.part, open)
        .map_err(|error| error.to_string())?;
    // Other triangles would stop players where their own clients see nothing.
    if geometry.version() != file.version {
        return Err("has changed since its resource started; restart the resource".into());
    }
    let mesh = Mesh::new(geometry.vertices, geometry.triangles);
    mesh.map(Arc::new).map_err(|error| error.to_string())
}

type Job = Box<dyn FnOnce() + Send>;

/// A thread that starts when the first mesh is wanted.
#[derive(Default)]
pub(crate) struct MeshLoader {
    jobs: Option<mpsc::Sender<Job>>,
    /// Copies that the thread can share, by name.
    resources: HashMap<String, Arc<Resource>>,
}

impl MeshLoader {
    /// Takes note that the resources have been scanned again.
    pub(crate) fn forget_resources(&mut self) {
        self.resources.clear();
    }

    /// Calls `reply` on the thread, with `None` if the mesh can't be read.
    pub(crate) fn load(
        &mut self,
        resources: &[LoadedResource],
        file: MeshFile,
        reply: impl FnOnce(MeshFile, Option<Arc<Mesh>>) + Send + 'static,
    ) {
        let Some(found) = resources.iter().find(|found| found.name == file.resource) else {
            return reply(file, None);
        };
        let resource = self.resources.entry(file.resource.clone());
        let resource = resource
            .or_insert_with(|| Arc::new(found.resource.clone()))
            .clone();
        let job = Box::new(move || {
            let mesh = read_mesh(&resource, &file).inspect_err(|problem| {
                let message = format!(
                    "moves are not checked against {}, which {problem}",
                    file.path
                );
                tracing::warn!(resource = resource.name, message);
            });
            reply(file, mesh.ok());
        });
        let jobs = self.jobs.get_or_insert_with(|| {
            let (jobs, inbox) = mpsc::channel::<Job>();
            let thread = std::thread::Builder::new().name("meshes".into());
            _ = thread.spawn(move || inbox.into_iter().for_each(|job| job()));
            jobs
        });
        // Without a thread, the driver has to do it.
        if let Err(mpsc::SendError(job)) = jobs.send(job) {
            job();
        }
    }
}
