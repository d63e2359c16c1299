//! Which models a client needs the triangles of, and what it does while it lacks them.
//!
//! A prop can arrive before the list that has its file, or its file's new version. So a model that
//! fails is tried again after the next download, and is given up on only if none begins soon.

mod request;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock};

use whipcord_entities::text::quote;
use whipcord_entities::{Cloth, Collider, Entity, Id, MeshFile};
use whipcord_motion::cloth::ClothMesh;
use whipcord_physics::Solids;
use whipcord_retarget::Purpose;

use self::request::Shape;
pub use self::request::{LoadedModel, ModelRequest};

/// How long a model may be missing while nothing is downloading, before the player may walk
/// through it.
const PATIENCE_SECONDS: f64 = 5.0;

static SHEET: LazyLock<Arc<ClothMesh>> = LazyLock::new(|| Arc::new(ClothMesh::sheet()));

#[derive(Debug, Default)]
pub(crate) struct Models {
    /// The requests that the transport has yet to take.
    due: Vec<ModelRequest>,
    /// Since when they have been there to take. It is infinite once they have been given up on.
    due_since: Option<f64>,
    /// Those that have failed, each with the time at which to make do with what it gave.
    doubtful: VecDeque<(f64, ModelRequest, LoadedModel)>,
    /// Those that have been given up on.
    failed: Vec<ModelRequest>,
    /// Whether the files of the latest list of resources have been fetched.
    has_files: bool,
    downloads: u64,
    /// Each entity that is cloth, with its mesh once that has been read.
    pub(crate) cloths: BTreeMap<Id, (Arc<Cloth>, MeshIfRead)>,
    /// By resource and path: the version that was last asked for, and its mesh.
    cloth_files: BTreeMap<(String, String), (u64, MeshIfRead)>,
}

type MeshIfRead = Option<Arc<ClothMesh>>;

fn key(file: &MeshFile) -> (String, String) {
    (file.resource.clone(), file.path.clone())
}

impl Models {
    /// Takes note of an entity's cloth. `None` is an entity that has gone.
    pub(crate) fn follow_cloth(&mut self, id: Id, entity: Option<&Entity>) {
        let Some(cloth) = entity.and_then(|entity| entity.body.cloth.clone()) else {
            self.cloths.remove(&id);
            return;
        };
        let mesh = match &cloth.file {
            None => Some(SHEET.clone()),
            Some(file) => match self.cloth_files.get(&key(file)) {
                Some((version, mesh)) if *version == file.version => mesh.clone(),
                _ => {
                    self.cloth_files.insert(key(file), (file.version, None));
                    self.want(file.clone(), Purpose::Cloth);
                    None
                }
            },
        };
        self.cloths.insert(id, (cloth, mesh));
    }

    fn want(&mut self, file: MeshFile, purpose: Purpose) {
        self.due_since.take_if(|since| since.is_infinite());
        self.due.push(ModelRequest {
            file,
            purpose,
            downloads: 0,
        });
    }

    fn want_colliders(&mut self, solids: &mut Solids) {
        for file in solids.take_wanted() {
            self.want(file, Purpose::Collider);
        }
    }

    pub(crate) fn begin_download(&mut self) {
        (self.has_files, self.due_since) = (false, None);
    }

    /// Has the models that failed tried again, if these entities still use them.
    pub(crate) fn end_download<'a>(
        &mut self,
        entities: impl Iterator<Item = &'a Arc<Entity>> + Clone,
    ) {
        (self.has_files, self.downloads) = (true, self.downloads + 1);
        let is_used = |request: &ModelRequest| {
            entities.clone().any(|entity| {
                let collider = entity.body.collider.as_deref();
                let cloth = entity
                    .body
                    .cloth
                    .as_ref()
                    .and_then(|cloth| cloth.file.as_ref());
                matches!(collider, Some(Collider::Mesh(file)) if *file == request.file)
                    || cloth == Some(&request.file)
            })
        };
        // The solids ask again for a mesh that they were told is missing, but cloth doesn't.
        let is_kept = |request: &ModelRequest| {
            let latest = self.cloth_files.get(&key(&request.file));
            let is_latest = latest.is_some_and(|(version, _)| *version == request.file.version);
            (request.purpose == Purpose::Cloth && is_latest) || is_used(request)
        };
        self.due.extend(self.failed.drain(..).filter(is_kept));
        self.due
            .extend(self.doubtful.drain(..).map(|(_, request, _)| request));
    }

    pub(crate) fn take_wanted(&mut self, solids: &mut Solids) -> Vec<ModelRequest> {
        if !self.has_files {
            return Vec::new();
        }
        self.want_colliders(solids);
        self.due_since = None;
        for request in &mut self.due {
            request.downloads = self.downloads;
        }
        std::mem::take(&mut self.due)
    }

    pub(crate) fn supply(
        &mut self,
        solids: &mut Solids,
        request: ModelRequest,
        model: LoadedModel,
        now: f64,
    ) {
        if model.is_sound() {
            self.apply(solids, &request, model.shape);
        } else if request.downloads != self.downloads {
            self.due.push(request);
        } else {
            self.doubtful
                .push_back((now + PATIENCE_SECONDS, request, model));
        }
    }

    /// Gives up on the models that have been missing for too long, and returns a line about each
    /// that could not be read.
    pub(crate) fn give_up(&mut self, solids: &mut Solids, now: f64) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.has_files {
            return lines;
        }
        while let Some((_, request, model)) = self.doubtful.pop_front_if(|(due, ..)| *due <= now) {
            let MeshFile { resource, path, .. } = &request.file;
            let problem = model.problem.unwrap_or_default();
            lines.push(format!("{} of {} {problem}", quote(path), quote(resource)));
            self.apply(solids, &request, model.shape);
            self.failed.push(request);
        }
        // A transport that was written before there were colliders never takes a request.
        self.want_colliders(solids);
        if !self.due.is_empty() && now > *self.due_since.get_or_insert(now) + PATIENCE_SECONDS {
            self.due_since = Some(f64::INFINITY);
            for request in self.due.clone() {
                self.apply(solids, &request, None);
            }
        }
        lines
    }

    fn apply(&mut self, solids: &mut Solids, request: &ModelRequest, shape: Option<Shape>) {
        let file = &request.file;
        match shape {
            Some(Shape::Collider(mesh)) => drop(solids.supply(file, Some(mesh))),
            Some(Shape::Cloth(mesh)) => {
                if let Some((version, known)) = self.cloth_files.get_mut(&key(file))
                    && *version == file.version
                {
                    *known = Some(mesh.clone());
                }
                for (cloth, known) in self.cloths.values_mut() {
                    if cloth.file.as_ref() == Some(file) {
                        *known = Some(mesh.clone());
                    }
                }
            }
            None if request.purpose == Purpose::Collider && solids.mesh(file).is_none() => {
                solids.supply(file, None);
            }
            None => {}
        }
    }
}
