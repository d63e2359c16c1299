//! Posing a crowd of skinned characters beside three.js, and the size of clips on the wire.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use glam::{Quat, Vec3};
use serde_json::{Value, json};
use whipcord_bench_posing::{COUNT, Crowd};
use whipcord_motion::{Animation, Asset, Definition, Key, Skeleton};
use whipcord_protocol::v2::embedded::Embedded;
use whipcord_retarget::GlbWriter;
use whipcord_retarget::rigged::{ClipOptions, Rigged, Usage};

use crate::{percentile, report};

const JOINTS: usize = 40;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Five chains of joints, which two clips each turn all of, at 30 keys a second.
fn glb() -> Vec<u8> {
    let mut writer = GlbWriter::default();
    let node = |joint: usize| {
        let children = Vec::from_iter(
            (1..JOINTS).filter(|&child| joint == if child % 8 == 1 { 0 } else { child - 1 }),
        );
        json!({ "name": format!("joint{joint}"), "translation": [0.02, 0.12, 0.0], "children": children })
    };
    let times = Vec::from_iter((0..=30_u8).map(|key| [f32::from(key) / 30.0]));
    let input = writer.floats(&times);
    let animations = [("Walk", 0.3), ("Run", 0.6)].map(|(name, swing)| {
        let sampler = |joint: usize| {
            let axis = Vec3::new(1.0, (joint as f32).sin(), swing).normalize();
            let turn = |[time]: &[f32; 1]| Quat::from_axis_angle(axis, swing * (time * std::f32::consts::TAU + joint as f32).sin()).to_array();
            json!({ "input": input, "output": writer.floats(&Vec::from_iter(times.iter().map(turn))) })
        };
        let channel = |joint| json!({ "sampler": joint, "target": { "node": joint, "path": "rotation" } });
        json!({ "name": name, "samplers": Value::from_iter((0..JOINTS).map(sampler)), "channels": Value::from_iter((0..JOINTS).map(channel)) })
    });
    GlbWriter::pack(writer.parts(json!({
        "scenes": [{ "nodes": [0] }],
        "nodes": Value::from_iter((0..JOINTS).map(node)),
        "skins": [{ "joints": Value::from_iter(0..JOINTS) }],
        "meshes": [],
        "animations": animations,
    })))
}

/// A file's rig and then its clips, as a client is sent them. `scale` makes its units metres.
fn assets(file: &Path, scale: f32) -> Vec<Vec<u8>> {
    let skeleton = Skeleton::humanoid();
    let rigged = Rigged::open(
        file,
        file.parent().unwrap(),
        Usage::Character,
        &skeleton,
        &Default::default(),
    )
    .unwrap();
    let clip = |name: &String| {
        let options = ClipOptions {
            tolerance: 0.001 / scale,
            starts_at_first_key: false,
        };
        let tracks = rigged
            .clip(name, &rigged, &skeleton, options)
            .unwrap()
            .tracks;
        let keys = vec![
            Key::default(),
            Key {
                time: tracks.seconds(),
                ..Key::default()
            },
        ];
        Asset::Clips(
            Definition::single(name, Animation::new(keys)),
            vec![Arc::new(tracks)],
        )
    };
    let all = [Asset::Rig(Arc::new(rigged.spec().clone()))]
        .into_iter()
        .chain(rigged.clip_names().iter().map(clip));
    all.map(|asset| asset.to_bytes()).collect()
}

fn run(command: &mut Command) -> Value {
    let output = command.current_dir(in_project("")).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

/// Builds the crowd as the page's client is built, with the compiler that `scripts/build-web` uses.
fn build_wasm() -> PathBuf {
    let path = format!(
        "{}:{}",
        in_project("target/tools/rust/bin").display(),
        std::env::var("PATH").unwrap()
    );
    let flags = "build --package whipcord-bench-posing --profile web --target wasm32-unknown-unknown --target-dir target/wasm";
    run(Command::new("cargo")
        .args(flags.split(' '))
        .env("PATH", path));
    in_project("target/wasm/wasm32-unknown-unknown/web/whipcord_bench_posing.wasm")
}

pub fn posing() {
    let (folder, module) = (tempfile::tempdir().unwrap(), build_wasm());
    let save = |name: String, bytes: &[u8]| {
        std::fs::write(folder.path().join(&name), bytes).unwrap();
        folder.path().join(name)
    };
    let file = save("crowd.glb".into(), &glb());
    let assets = assets(&file, 1.0);
    let paths = Vec::from_iter(
        assets
            .iter()
            .zip(0..)
            .map(|(bytes, index)| save(format!("{index}"), bytes)),
    );
    let (mut crowd, mut rounds) = (Crowd::new(&assets), [Vec::new(), Vec::new(), Vec::new()]);
    assert!(crowd.pose(0.0) != crowd.pose(0.3), "the crowd moves");
    for _ in 0..5 {
        let frame = |frame: u32| {
            let started = Instant::now();
            crowd.pose(f64::from(frame) / 60.0);
            started.elapsed().as_secs_f64() * 1000.0
        };
        rounds[0].push(percentile(&mut Vec::from_iter((0..300).map(frame)), 0.5));
        let wasm = run(Command::new("node")
            .arg("viewer/page/browser/benchmarks/posing.js")
            .arg(&module)
            .args(&paths));
        assert!((wasm[1].as_f64().unwrap() - crowd.pose(0.3)).abs() < 1e-4);
        rounds[1].push(wasm[0].as_f64().unwrap());
        rounds[2].extend(
            run(Command::new("node")
                .args(["viewer/page/browser/mixer.js", "time"])
                .arg(&file)
                .args([&COUNT.to_string(), "Walk", "Run"]))
            .as_f64(),
        );
    }
    let [native, wasm, three] = rounds.map(|mut times| percentile(&mut times, 0.5));
    for (name, ours, most) in [("natively", native, 0.1), ("in WebAssembly", wasm, 0.25)] {
        let what = format!(
            "{COUNT} characters {name}: {ours:.3} ms, and three.js takes {three:.2} ms, which is {:.1} times as long",
            three / ours
        );
        report(&what, ours / three, "times", most);
    }
}

/// The bytes of each clip's times and values in a glTF file, without its JSON.
fn sizes_in_file(file: &Path) -> Vec<u64> {
    let bytes = std::fs::read(file).unwrap();
    let json = &bytes[if bytes.starts_with(b"glTF") { 20 } else { 0 }..];
    let document: Value = serde_json::Deserializer::from_slice(json)
        .into_iter()
        .next()
        .unwrap()
        .unwrap();
    let size = |index: u64| {
        let accessor = &document["accessors"][index as usize];
        4 * accessor["count"].as_u64().unwrap()
            * accessor["type"]
                .as_str()
                .unwrap()
                .strip_prefix("VEC")
                .map_or(1, |width| width.parse().unwrap())
    };
    let of_clip = |clip: &Value| {
        let samplers = clip["samplers"].as_array().unwrap().iter();
        BTreeSet::from_iter(
            samplers
                .flat_map(|sampler| ["input", "output"].map(|key| sampler[key].as_u64().unwrap())),
        )
        .into_iter()
        .map(size)
        .sum()
    };
    document["animations"]
        .as_array()
        .unwrap()
        .iter()
        .map(of_clip)
        .collect()
}

pub fn clips() {
    for (name, scale) in [
        ("Knight.glb", 1.0),
        ("AnimationLibrary_Godot_Standard.gltf", 1.0),
        ("Fox.glb", 0.01),
    ] {
        let file = in_project("../shared/gltf").join(name);
        if !file.exists() {
            println!("  {name} is not in ../shared/gltf");
            continue;
        }
        let (ours, theirs) = (
            Vec::from_iter(
                assets(&file, scale)[1..]
                    .iter()
                    .map(|bytes| bytes.len() as f64),
            ),
            sizes_in_file(&file),
        );
        let mut shares = Vec::from_iter(
            ours.iter()
                .zip(&theirs)
                .map(|(ours, &theirs)| ours / theirs as f64),
        );
        let (sent, stored) = (ours.iter().sum::<f64>(), theirs.iter().sum::<u64>());
        let over = Vec::from_iter(
            shares
                .iter()
                .zip(&ours)
                .filter(|(share, _)| **share > 0.25)
                .map(|(_, bytes)| bytes),
        );
        report(
            &format!(
                "{name}: {} clips in {sent} bytes, from {stored}",
                ours.len()
            ),
            sent / stored as f64,
            "times",
            0.25,
        );
        report(
            &format!("  the worst of them; those over the target take {over:?} bytes"),
            percentile(&mut shares, 1.0),
            "times",
            0.25,
        );
    }
}
