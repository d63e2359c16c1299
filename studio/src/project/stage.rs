//! Runs a project's scene on a server in virtual time, with the script that an export has.
//!
//! That finds what the API would refuse, and gives the editor's page the very entities and rigs that
//! a player would be sent.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_harness::{Harness, LinkConditions};
use whipcord_motion::{Animation, Skeleton, turn_from_degrees};
use whipcord_protocol::{ToClient, Version};
use whipcord_retarget::JointMap;
use whipcord_retarget::rigged::{Rigged, Usage};
use whipcord_scripting::ScriptHost;
use whipcord_studio_edits::project::Project;

use super::content::stamp;
use crate::error::{Error, Result};
use crate::export::scene::{Assets, scene_json};
use crate::export::stage_script;
use crate::workspace::Workspace;

/// Starts each line in which the script reports on one thing.
const MARK: &str = "staged ";
/// A drop test lasts this many seconds, with this many poses in each.
const DROP_SECONDS: u32 = 6;
const DROP_RATE: u32 = 30;
/// In metres. A taller one is shown 1 m tall, since its file is likely in another unit.
const TALLEST_ANIMAL: f32 = 5.0;
/// What the page sets by itself in every frame, so that a change of these needs no new stage.
const LIVE_OBJECT_FIELDS: [&str; 3] = ["position", "rotation", "scale"];
const LIVE_ROPE_FIELDS: [&str; 5] = ["kind", "length", "segments", "physics", "tether"];

/// One of a model's clips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clip {
    /// The model's file.
    pub model: String,
    /// The clip's name in it.
    pub name: String,
}

/// What a player is sent of a scene.
#[derive(Debug)]
pub(crate) struct Stage {
    key: String,
    /// What the API refused, each with the name of the thing.
    pub problems: Vec<String>,
    /// A line of JSON with the ids and the problems, and then the server's messages in protocol version 2.
    pub bytes: Vec<u8>,
}

/// Keeps the last few stages, because making one reads every model.
#[derive(Debug, Default)]
pub(crate) struct Stages(Vec<Arc<Stage>>);

/// A scene that is ready to run.
struct Plan {
    scene: Json,
    clip: Json,
    assets: Assets,
}

impl Stages {
    /// Returns a text that changes when the project needs a new stage.
    pub fn key(workspace: &Workspace, project: &Project, animation: Option<&Animation>) -> String {
        Plan::new(workspace, project, animation, None).key()
    }

    pub fn get(
        &mut self,
        workspace: &Workspace,
        (project, animation): (&Project, Option<&Animation>),
        clip: Option<&Clip>,
    ) -> Result<Arc<Stage>> {
        let plan = Plan::new(workspace, project, animation, clip);
        if let Some(known) = self.0.iter().find(|stage| stage.key == plan.key()) {
            return Ok(known.clone());
        }
        let stage = Arc::new(plan.run(false)?);
        self.0.truncate(3);
        self.0.insert(0, stage.clone());
        Ok(stage)
    }

    /// Makes a stage that also has the poses of the rigid objects as they fall.
    pub fn drop_test(
        workspace: &Workspace,
        project: &Project,
        animation: Option<&Animation>,
    ) -> Result<Stage> {
        Plan::new(workspace, project, animation, None).run(true)
    }
}

/// For a model that is not a humanoid, returns the scale at which it fits the view.
fn animal_scale(workspace: &Workspace, model: &str) -> Option<f32> {
    let path = workspace.folder.resolve(model.as_ref()).ok()?;
    let (within, skeleton) = (
        workspace.folder.resolve("".as_ref()).ok()?,
        Skeleton::humanoid(),
    );
    let rigged = Rigged::open(
        &path,
        &within,
        Usage::Character,
        &skeleton,
        &JointMap::default(),
    )
    .ok()?;
    let height = rigged.spec().height;
    rigged.no_humanoid.map(|_| {
        if height > TALLEST_ANIMAL {
            height.recip()
        } else {
            1.0
        }
    })
}

impl Plan {
    fn new(
        workspace: &Workspace,
        project: &Project,
        animation: Option<&Animation>,
        clip: Option<&Clip>,
    ) -> Self {
        let mut assets = Assets::new("");
        let scene = scene_json(project, animation, workspace, &mut assets);
        let clip = clip.map(|Clip { model, name }| {
            json!({ "model": assets.add(workspace, model), "name": whipcord_retarget::playable_name(name), "animalScale": animal_scale(workspace, model) })
        });
        Self {
            scene,
            clip: clip.into(),
            assets,
        }
    }

    fn key(&self) -> String {
        let mut scene = self.scene.clone();
        (scene["hour"], scene["wind"]) = (Json::Null, Json::Null);
        if let Some(target) = scene.get_mut("target") {
            *target = json!([target["model"]]);
        }
        for object in scene["objects"].as_array_mut().into_iter().flatten() {
            if let Some(cloth) = object.get("cloth") {
                // Which edge is the top one depends on how it is turned.
                let turn = ["x", "y", "z"]
                    .map(|axis| object["rotation"][axis].as_f64().unwrap_or_default());
                let up = turn_from_degrees(turn.into()).inverse() * glam::DVec3::Z;
                object["cloth"] = json!([cloth["pin"], (up * 100.0).round()]);
            }
            LIVE_OBJECT_FIELDS
                .iter()
                .for_each(|&name| object[name] = Json::Null);
        }
        for rope in scene["ropes"].as_array_mut().into_iter().flatten() {
            LIVE_ROPE_FIELDS
                .iter()
                .for_each(|&name| rope[name] = Json::Null);
            for end in ["from", "to"] {
                rope[end] = json!([rope[end]["object"], rope[end]["joint"]]);
            }
        }
        let stamps = Vec::from_iter(
            self.assets
                .files
                .iter()
                .map(|(name, path)| (name, stamp(path))),
        );
        let text = format!("{scene}{}{stamps:?}{:?}", self.clip, self.assets.problems);
        blake3::hash(text.as_bytes()).to_hex()[..16].into()
    }

    fn run(&self, drops: bool) -> Result<Stage> {
        let failed =
            |cause: &dyn std::fmt::Display| Error::Work(format!("the scene can't be run: {cause}"));
        let thread = std::thread::Builder::new().stack_size(ScriptHost::STACK_BYTES);
        std::thread::scope(|scope| {
            let running = thread.spawn_scoped(scope, || self.serve(drops));
            let ended = running.map_err(|cause| failed(&cause))?.join();
            ended
                .map_err(|_| failed(&"its server crashed"))?
                .map_err(|cause| failed(&cause))
        })
    }

    fn serve(
        &self,
        drops: bool,
    ) -> std::result::Result<Stage, Box<dyn std::error::Error + Send + Sync>> {
        let manifest =
            json!({ "name": "stage", "kcds": { "edition": 2, "serverScripts": ["server.js"] } });
        let root = whipcord_harness::scratch_server(&[
            ("server.json", json!({ "viewDistance": 10_000 }).to_string()),
            ("resources/stage/package.json", manifest.to_string()),
            (
                "resources/stage/server.js",
                stage_script(&self.scene, &self.clip),
            ),
        ])?;
        for (name, source) in &self.assets.files {
            let copy = root.path().join("resources/stage").join(name);
            std::fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
            std::fs::copy(source, copy)?;
        }
        let mut harness = Harness::open(root.path(), 0).map_err(|cause| cause.to_string())?;
        harness.finish_starting();
        let watcher = harness.join("studio", LinkConditions::LOOPBACK);
        // The watcher's own body must not push anything.
        harness.act(watcher, |session, _| {
            session.send_message(whipcord_protocol::ToServer::Chat("/build".into()))
        })?;
        harness.settle();

        let (mut ids, mut problems) = (
            json!({ "objects": {}, "ropes": {} }),
            self.assets.problems.clone(),
        );
        let log = harness.take_log();
        for line in &log {
            let report: Option<(String, String, Json)> = line
                .text
                .strip_prefix(MARK)
                .and_then(|json| serde_json::from_str(json).ok());
            match report {
                Some((_, name, Json::String(cause))) => problems.push(format!("{name}: {cause}")),
                Some((list, name, id @ Json::Number(_))) => ids[list][name] = id,
                _ => {}
            }
        }
        if ids["characters"].get("character").is_none() {
            let problems = harness.problems.iter().map(ToString::to_string);
            return Err(
                Vec::from_iter(problems.chain(log.iter().map(ToString::to_string)))
                    .join("; ")
                    .into(),
            );
        }

        let replica = harness.client(watcher).replica();
        let resources = replica
            .resources()
            .iter()
            .map(|listing| listing.clone().into());
        let mut messages = vec![ToClient::Resources([0; 32], resources.collect())];
        let entities = Vec::from_iter(
            replica
                .entities()
                .filter(|(id, _)| *id != replica.welcome().id),
        );
        let needed: std::collections::BTreeSet<_> = entities
            .iter()
            .flat_map(|(_, entity)| entity.definitions())
            .collect();
        for id in needed {
            messages.extend(
                replica
                    .asset(id)
                    .map(|asset| ToClient::Asset(id, asset.clone())),
            );
            messages.extend(
                replica
                    .definition(id)
                    .map(|own| ToClient::Define(id, own.clone())),
            );
        }
        let rigid: Vec<_> = entities
            .iter()
            .filter(|(_, entity)| drops && entity.is_rigid())
            .map(|(id, _)| *id)
            .collect();
        messages.extend(
            entities
                .into_iter()
                .map(|(id, entity)| ToClient::Entity(id, Box::new(entity.clone()))),
        );

        let mut falls: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for _ in 0..if rigid.is_empty() {
            0
        } else {
            DROP_SECONDS * DROP_RATE
        } {
            for prop in harness
                .scene(watcher)
                .props()
                .filter(|prop| rigid.contains(&prop.id))
            {
                falls
                    .entry(prop.id)
                    .or_default()
                    .push((prop.position, prop.rotation));
            }
            harness.advance(f64::from(DROP_RATE).recip());
        }

        let header =
            json!({ "ids": ids, "problems": problems, "falls": falls, "fallRate": DROP_RATE });
        let mut bytes = format!("{header}\n").into_bytes();
        for message in &messages {
            bytes.extend_from_slice(&Version::V2.encode(message).unwrap_or_default());
        }
        Ok(Stage {
            key: self.key(),
            problems,
            bytes,
        })
    }
}
