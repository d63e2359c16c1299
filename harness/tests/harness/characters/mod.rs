//! Models, animation bases, clothes, NPCs and health. Most use the showcase's guard, cloak and hound.

mod compatibility;
mod feet;
mod files;
mod health;
mod local;
mod looks;
mod navigation;
mod orders;
mod playing;
mod props;
mod three;

use std::path::{Path, PathBuf};

use glam::DVec3;
use serde_json::Value;
use whipcord_client_sync::PlayerView;
use whipcord_harness::ClientId;
use whipcord_scripting_boundary::Command;

use crate::stage::{Stage, vector};

const HELPERS: &str = "
globalThis.make = (x, y, options) => Npc.create({ position: v(x, y), ...options });
globalThis.heard = [];
globalThis.listen = (...names) => names.forEach((name) => Events.on(name, (...values) => void heard.push([name, ...values.map((value) => value?.name ?? value?.nickname ?? value)])));
globalThis.error = (action) => { try { action() } catch (error) { return error.message } }; 0";

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn showcase_model(name: &str) -> PathBuf {
    in_project(&format!(
        "examples/showcase/resources/watch/stream/{name}.gltf"
    ))
}

fn showcase_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(showcase_model(name)).unwrap()).unwrap()
}

/// A stage of edition 2, with `make(x, y, options)` for an NPC, `listen(...events)` that fills `heard`, and `error(action)`.
fn bare(files: &[(&str, &str)]) -> Stage {
    let mut stage = Stage::solid(
        &[&[("resources/models/stream/readme.txt", "")], files].concat(),
        1,
    );
    stage.js(HELPERS);
    stage
}

/// The same, with the showcase's models.
fn cast(files: &[(&str, &str)]) -> Stage {
    let mut stage = bare(files);
    stream(&mut stage, &["guard", "cloak", "hound"].map(showcase_model));
    stage
}

fn stream(stage: &mut Stage, paths: &[PathBuf]) {
    for path in paths {
        stream_bytes(
            stage,
            path.file_name().unwrap().to_str().unwrap(),
            std::fs::read(path).unwrap(),
        );
    }
}

fn stream_bytes(stage: &mut Stage, name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::write(
        stage.root().join("resources/models/stream").join(name),
        bytes,
    )
    .unwrap();
    stage.command(Command::Restart(vec!["models".into()]));
    stage.finish_starting();
}

/// The script's `npc`, as a client shows it.
fn seen_npc(stage: &mut Stage, by: ClientId) -> &PlayerView {
    let id = stage.js("npc.id").as_u64().unwrap();
    stage.scene(by).character(id).expect("in view")
}

/// One of its joints in the world, as a client shows it.
fn seen_joint(stage: &mut Stage, by: ClientId, joint: &str) -> DVec3 {
    let id = seen_npc(stage, by).id;
    stage.scene(by).joint(id, joint).unwrap().position
}

fn at(stage: &mut Stage, source: &str) -> DVec3 {
    vector(&stage.js(source))
}

#[track_caller]
fn assert_throws(stage: &mut Stage, source: &str, words: &[&str]) {
    let message = stage.js(&format!("error(() => {source})"));
    assert!(
        words
            .iter()
            .all(|word| message.as_str().is_some_and(|text| text.contains(word))),
        "{source}: {message}"
    );
}
