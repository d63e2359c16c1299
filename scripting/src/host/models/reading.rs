//! Reads and checks one model's triangles.

use std::cell::Cell;
use std::sync::Arc;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use whipcord_motion::Bounds;
use whipcord_motion::cloth::ClothMesh;
use whipcord_physics::Mesh;
use whipcord_resources::Resource;
use whipcord_retarget::{Geometry, Purpose};

/// In a recording, this starts the text of a model that can't be used. Any other text is base64.
const PROBLEM_MARK: char = '!';

/// A file's size and the time that it was written.
pub(super) type Stamp = Option<(u64, SystemTime)>;

/// The paths of the files that a model was read from, and their stamps then.
#[derive(Clone)]
pub(super) struct Sources(Vec<(String, Stamp)>);

impl Sources {
    pub(super) fn are_current(&self, resource: &Resource) -> bool {
        let mut files = self.0.iter();
        files.all(|(path, known)| stamp(resource, path) == *known)
    }
}

pub(super) fn stamp(resource: &Resource, path: &str) -> Stamp {
    let metadata = resource.client_file(path)?.source.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A model's triangles, or a problem that reads on from its file's name.
pub(super) type Triangles = Result<Geometry, String>;

pub(super) fn read(
    resource: &Resource,
    path: &str,
    purpose: Purpose,
    part: &whipcord_entities::MeshPart,
) -> (Triangles, Sources) {
    let mut sources = Vec::new();
    let geometry = Geometry::read_part(path, purpose, part, |path| {
        sources.push((path.to_owned(), stamp(resource, path)));
        resource.open_client_file(path)
    });
    (
        geometry.map_err(|error| error.to_string()),
        Sources(sources),
    )
}

pub(super) fn from_recording(text: &str) -> Triangles {
    if let Some(problem) = text.strip_prefix(PROBLEM_MARK) {
        return Err(problem.to_owned());
    }
    let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
    Geometry::from_bytes(&bytes).ok_or_else(|| "is damaged in the recording".into())
}

/// What is known of triangles that suit their purpose.
pub(super) struct Usable {
    pub(super) version: u64,
    pub(super) bounds: Bounds,
    /// Only a collider has one.
    pub(super) mesh: Option<Arc<Mesh>>,
}

/// A model that has been checked for one purpose.
pub(super) struct Model {
    pub(super) outcome: Result<Usable, String>,
    /// Its text for the recording. It is empty once it has been recorded.
    pub(super) unrecorded: Cell<String>,
}

impl Model {
    /// For a whole level, this takes too long for a tick.
    pub(super) fn new(triangles: Triangles, purpose: Purpose, is_recorded: bool) -> Self {
        let unrecorded = match &triangles {
            _ if !is_recorded => String::new(),
            Ok(geometry) => BASE64_STANDARD.encode(geometry.to_bytes()),
            Err(problem) => format!("{PROBLEM_MARK}{problem}"),
        };
        Self {
            outcome: triangles.and_then(|geometry| check(geometry, purpose)),
            unrecorded: Cell::new(unrecorded),
        }
    }
}

fn check(geometry: Geometry, purpose: Purpose) -> Result<Usable, String> {
    let version = geometry.version();
    let Geometry {
        vertices,
        triangles,
    } = geometry;
    let (bounds, mesh) = if purpose == Purpose::Cloth {
        ClothMesh::new(&vertices, &triangles).map_err(|error| error.to_string())?;
        (Bounds::around(vertices), None)
    } else {
        let mesh = Mesh::for_dynamics(vertices, triangles).map_err(|error| error.to_string())?;
        (mesh.bounds(), Some(Arc::new(mesh)))
    };
    Ok(Usable {
        version,
        bounds,
        mesh,
    })
}
