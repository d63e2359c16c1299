use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use serde_json::Value;
use tempfile::TempDir;
use whipcord_motion::{
    Actor, Animation, AnimationState, Body, Definition, DefinitionId, Library, Playable, Playhead,
    Playing, Poser, Skeleton, Stance, Transform,
};
use whipcord_retarget::{Error, GlbWriter, Imported, JointMap, Model, Options, figure::Figure};
use whipcord_scripting_values::read::{self, Reader};

pub fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/gltf")
        .join(name)
}

/// A model in a folder of its own.
pub struct Saved {
    pub folder: TempDir,
    pub path: PathBuf,
}

impl Saved {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.glb");
        std::fs::write(&path, bytes).unwrap();
        Self { folder, path }
    }

    /// The default figure, with a change to its document.
    pub fn changed(change: impl FnOnce(&mut Value)) -> Self {
        let (mut document, buffer) = Figure::default().parts();
        change(&mut document);
        Self::new(GlbWriter::pack((document, buffer)))
    }

    pub fn open(&self) -> Result<Model, Error> {
        Model::open(&self.path, self.folder.path())
    }

    pub fn import(&self, clip: &str, options: &Options) -> Result<Imported, Error> {
        self.open()?
            .retargeter(&Skeleton::humanoid(), &JointMap::new())?
            .import(clip, options)
    }

    pub fn refusal(&self) -> String {
        self.import("Raise", &Options::default())
            .unwrap_err()
            .to_string()
    }
}

pub fn assert_definable(animation: &Animation) {
    let value = read::animation_value(animation);
    assert_eq!(
        read::animation(&Reader::new("animation", &value, 0)).as_ref(),
        Ok(animation)
    );
    assert!(animation.keys.len() <= 32);
}

/// Shows an animation as a client does.
pub struct Player {
    poser: Poser,
    library: Library,
    state: AnimationState,
}

impl Player {
    pub fn new(animation: &Animation) -> Self {
        let (poser, id) = (Poser::new(Skeleton::humanoid()), DefinitionId(1));
        let library = [(
            id,
            Playable::new(&Definition::single("", animation.clone()), poser.skeleton()),
        )]
        .into();
        let head = Playhead {
            start: 0.0,
            offset: 0.0,
            speed: 1.0,
        };
        let pose = Some(Playing {
            take: 0,
            definition: Some(id),
            head,
            looped: animation.looped,
            blend_at: DVec2::ZERO,
        });
        Self {
            poser,
            library,
            state: AnimationState {
                pose,
                ..AnimationState::default()
            },
        }
    }

    pub fn joint(&mut self, name: &str, time: f64) -> Transform {
        let (actor, mut body) = (
            Actor {
                id: 1,
                stance: Stance::default(),
                performance: &self.state,
            },
            Body::default(),
        );
        self.poser.pose(actor, &self.library, &(), time, &mut body);
        body.joints[self.poser.skeleton().find(name).unwrap()]
    }

    pub fn bone(&mut self, from: &str, to: &str, time: f64) -> DVec3 {
        (self.joint(to, time).position - self.joint(from, time).position).normalize()
    }
}

pub fn degrees(a: DVec3, b: DVec3) -> f64 {
    a.angle_between(b).to_degrees()
}
