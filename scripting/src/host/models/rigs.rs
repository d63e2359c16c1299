//! Reads rigs and their clips from streamed files, once each.
//!
//! Every answer goes through the recording as text, so that a replay needs no file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use whipcord_entities::text::quote;
use whipcord_motion::rig::RigSpec;
use whipcord_motion::{Animation, Asset, Definition, DefinitionId, Key, Skeleton};
use whipcord_protocol::v2::embedded::{self, asset_id};
use whipcord_retarget::JointMap;
use whipcord_retarget::rigged::{ClipOptions, Rigged, Usage};
use whipcord_scripting_boundary::Found;
use whipcord_scripting_values::suggestion;

use super::{Streamed, lookup, reading};
use crate::clips::clip_name;
use crate::host::Host;
use crate::memory;

const RIG_MARK: &str = "\0rig";
/// Half of what one message to a client may have.
pub(super) const MOST_CLIP_BYTES: usize = 4 << 20;

/// A model's file, and how it is read.
#[derive(Clone)]
pub(super) struct Source {
    file: Streamed,
    usage: Usage,
    map: JointMap,
}

impl Source {
    /// The file's path as its owner knows it.
    pub(super) fn path(&self) -> &str {
        self.file
            .path
            .strip_suffix(".glb")
            .filter(|path| path.to_lowercase().ends_with(".fbx"))
            .unwrap_or(&self.file.path)
    }

    fn key(&self) -> String {
        format!(
            "{}/{} {:?} {:?}",
            self.file.resource.name, self.file.path, self.usage, self.map
        )
    }
}

/// A file's name without its folders or any extension.
pub(super) fn bare_name(path: &str) -> &str {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    name.split_once('.').map_or(name, |(name, _)| name)
}

/// What has been read: a rig with what else its file has, or a clip with its travel.
#[derive(Serialize, Deserialize)]
pub(super) struct Reading {
    #[serde(with = "embedded")]
    pub(super) asset: Asset,
    pub(super) id: DefinitionId,
    pub(super) clips: Vec<String>,
    /// The names of the nodes that have meshes.
    pub(super) parts: Vec<String>,
    pub(super) no_humanoid: Option<String>,
    pub(super) path: Vec<Vec3>,
}

impl Reading {
    fn of(asset: Asset) -> Result<Self, String> {
        let (id, bytes) = asset_id(&asset);
        if bytes > MOST_CLIP_BYTES {
            return Err(format!(
                "is too large: a clip takes {bytes} bytes, and the limit is {MOST_CLIP_BYTES}"
            ));
        }
        Ok(Self {
            asset,
            id,
            clips: Vec::new(),
            parts: Vec::new(),
            no_humanoid: None,
            path: Vec::new(),
        })
    }

    pub(super) fn rig(&self) -> &RigSpec {
        match &self.asset {
            Asset::Rig(rig) => rig,
            Asset::Clips(..) => unreachable!("only a rig's reading is asked for its rig"),
        }
    }
}

/// The definition that an asset is stored with. A rig's is empty.
pub(in crate::host) fn definition_of(asset: &Asset) -> Definition {
    match asset {
        Asset::Clips(definition, _) => definition.clone(),
        Asset::Rig(_) => Definition::single("", Animation::new(vec![Key::default()])),
    }
}

/// An error starts with the file's name.
pub(super) type Answer = Result<Rc<Reading>, String>;

#[derive(Default)]
pub(super) struct Rigs {
    answers: RefCell<HashMap<String, Answer>>,
    open: RefCell<HashMap<String, (Rc<Rigged>, reading::Stamp)>>,
}

impl Rigs {
    pub(super) fn forget(&self) {
        self.answers.take();
        self.open.take();
    }

    fn open(&self, source: &Source, skeleton: &Skeleton) -> Result<Rc<Rigged>, String> {
        let Streamed { resource, path, .. } = &source.file;
        let stamp = reading::stamp(resource, path);
        if let Some((rigged, known)) = self.open.borrow().get(&source.key()) {
            // Its buffers are read as they are needed, and would no longer match.
            return (*known == stamp)
                .then(|| rigged.clone())
                .ok_or_else(|| "has changed since it was first used; restart its resource".into());
        }
        let file = &resource.client_file(path).ok_or("is gone")?.source;
        let rigged = Rigged::open(file, &resource.dir, source.usage, skeleton, &source.map)
            .map_err(|error| error.to_string())?;
        let rigged = Rc::new(rigged);
        self.open
            .borrow_mut()
            .insert(source.key(), (rigged.clone(), stamp));
        Ok(rigged)
    }
}

impl Host {
    /// The file that a model's name stands for.
    pub(super) fn source(
        &self,
        name: &str,
        usage: Usage,
        map: &JointMap,
    ) -> Result<Source, String> {
        let file = self
            .models
            .state
            .borrow()
            .names
            .find(name)
            .cloned()
            .ok_or_else(|| {
 if let Some(path) = self.unconverted(name) {
 return format!("{path} could not be read as FBX; the warning about that file gives the cause");
}
                let files = self.model_files();
                let stems = files.iter().map(|file| bare_name(&file.path));
                format!(
                    "no running resource streams a model named {}{}",
                    quote(name),
                    suggestion(name, stems)
                )
            })?;
        Ok(Source {
            file,
            usage,
            map: map.clone(),
        })
    }

    /// The FBX file of this name, for a model that has not been found.
    fn unconverted(&self, name: &str) -> Option<String> {
        let stem = |path: &str| {
            std::path::Path::new(&path.to_lowercase())
                .file_stem()
                .map(std::ffi::OsStr::to_owned)
        };
        let runs = self.running.all();
        let mut paths = runs
            .iter()
            .flat_map(|run| &run.resource.client_files)
            .map(|file| &file.path);
        paths
            .find(|path| path.to_lowercase().ends_with(".fbx") && stem(path) == stem(name))
            .cloned()
    }

    fn model_files(&self) -> Vec<Streamed> {
        let mut files = Vec::new();
        for run in self.running.all() {
            let paths = run
                .resource
                .client_files
                .iter()
                .filter(|file| whipcord_entities::is_model_file(&file.path));
            files.extend(paths.map(|file| Streamed {
                run: run.id,
                resource: run.resource.clone(),
                path: file.path.as_str().into(),
            }));
        }
        files
    }

    /// The first of the streamed models whose reading passes a test. Later resources' come first.
    pub(super) fn find_model(
        &self,
        usage: Usage,
        passes: impl Fn(&Reading) -> bool,
    ) -> Option<(Source, Rc<Reading>)> {
        let mut sources = self.model_files().into_iter().rev().map(|file| Source {
            file,
            usage,
            map: JointMap::new(),
        });
        sources.find_map(|source| {
            self.read_rig(&source)
                .ok()
                .filter(|reading| passes(reading))
                .map(|reading| (source, reading))
        })
    }

    fn answer(
        &self,
        source: &Source,
        question: &str,
        read: impl FnOnce(&Skeleton) -> Result<Reading, String>,
    ) -> Answer {
        let key = format!("{RIG_MARK} {} {question}", source.key());
        if let Some(known) = self.models.rigs.answers.borrow().get(&key) {
            return known.clone();
        }
        // Every resource shares it, so it counts toward the memory of none.
        memory::uncharged(|| {
            let skeleton = self.world.borrow().poser.skeleton().clone();
            let text = self.files.text(
                lookup(&source.file.resource.name, &source.file.path, &key),
                |_| {
                    read(&skeleton).map_or_else(Found::Failure, |reading| {
                        Found::Text(BASE64_STANDARD.encode(whipcord_protocol::encode(&reading)))
                    })
                },
            );
            let decode = |text: String| {
                whipcord_protocol::decode(&BASE64_STANDARD.decode(text).unwrap_or_default())
                    .map_err(|_| "is damaged in the recording".into())
            };
            let answer = text
                .map_err(|error| error.message)
                .and_then(decode)
                .map(Rc::new)
                .map_err(|problem| format!("{} {problem}", source.path()));
            self.models
                .rigs
                .answers
                .borrow_mut()
                .insert(key, answer.clone());
            answer
        })
    }

    pub(super) fn read_rig(&self, source: &Source) -> Answer {
        self.answer(source, "", |skeleton| {
            let rigged = self.models.rigs.open(source, skeleton)?;
            let (clips, parts) = (
                rigged.clip_names().into(),
                rigged.parts().map(String::from).collect(),
            );
            Ok(Reading {
                clips,
                parts,
                no_humanoid: rigged.no_humanoid.clone(),
                ..Reading::of(Asset::Rig(Arc::new(rigged.spec().clone())))?
            })
        })
    }

    /// One of a file's clips for the rig of `target`, under the name that clients are to know it by.
    pub(super) fn read_clip(
        &self,
        source: &Source,
        [clip, name]: [&str; 2],
        target: &Source,
        options: ClipOptions,
    ) -> Answer {
        let (tolerance, is_loop) = (options.tolerance, options.starts_at_first_key);
        self.answer(
            source,
            &format!(
                "clip {clip:?} {name:?} {} {tolerance} {is_loop}",
                target.key()
            ),
            |skeleton| {
                let (from, to) = (
                    self.models.rigs.open(source, skeleton)?,
                    self.models.rigs.open(target, skeleton)?,
                );
                let baked = from
                    .clip(clip, &to, skeleton, options)
                    .map_err(|error| error.to_string())?;
                let end = Key {
                    time: baked
                        .tracks
                        .seconds()
                        .min(whipcord_motion::MAX_CLIP_SECONDS),
                    ..Key::default()
                };
                let mut keys = vec![Key::default(), end];
                keys.dedup();
                let definition = Definition::single(clip_name(name), Animation::new(keys));
                Ok(Reading {
                    path: baked.path,
                    ..Reading::of(Asset::Clips(definition, vec![Arc::new(baked.tracks)]))?
                })
            },
        )
    }

    /// A garment's rig as it is worn by a model or, with `None`, by the built-in body.
    pub(super) fn read_worn(&self, source: &Source, wearer: Option<&Source>) -> Answer {
        self.answer(
            source,
            &format!("worn by {}", wearer.map(Source::key).unwrap_or_default()),
            |skeleton| {
                let wearer = wearer
                    .map(|wearer| self.models.rigs.open(wearer, skeleton))
                    .transpose()?;
                let rig = self
                    .models
                    .rigs
                    .open(source, skeleton)?
                    .worn_by(wearer.as_deref(), skeleton)?;
                Reading::of(Asset::Rig(Arc::new(rig)))
            },
        )
    }

    /// Puts an asset into the library.
    pub(super) fn keep(&self, id: DefinitionId, asset: &Asset) -> DefinitionId {
        memory::uncharged(|| {
            self.world
                .borrow_mut()
                .definitions
                .pin(id, &definition_of(asset), Some(asset))
        });
        id
    }
}
