//! A model's own clips put every node where three.js's `AnimationMixer` does.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use whipcord_entities::along_path;

use super::{bare, in_project, showcase_model, stream};
use crate::stage::vector;

fn from_three(file: &Path, samples: &[(usize, f64)]) -> Vec<Vec<([f64; 3], bool)>> {
    let mut node = Command::new("node");
    node.arg(in_project("viewer/page/browser/mixer.js"))
        .arg("sample")
        .arg(file);
    let mut node = node
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    node.stdin
        .take()
        .unwrap()
        .write_all(json!(samples).to_string().as_bytes())
        .unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap()
}

fn clip_names(file: &Path) -> Vec<String> {
    whipcord_retarget::Model::open(file, file.parent().unwrap())
        .unwrap()
        .clip_names()
        .to_vec()
}

/// Plays every clip on a character and on a prop, and returns how many there were.
fn compare(file: &Path) -> usize {
    let mut stage = bare(&[]);
    let buffer = Some(file.with_extension("bin")).filter(|buffer| buffer.exists());
    stream(
        &mut stage,
        &Vec::from_iter(buffer.into_iter().chain([file.to_owned()])),
    );
    let (a, name, clips) = (
        stage.enter("a"),
        file.file_stem().unwrap().to_str().unwrap(),
        clip_names(file),
    );
    let ids = stage.js(&format!("globalThis.both = [make(0, 0, {{ model: '{name}', scale: 1, frozen: true }}), Prop.spawn('{name}', v(0, 0), null, 1, 'none')]; both.map((one) => one.id)"));
    let (mut samples, mut ours) = (Vec::new(), Vec::new());
    for (index, clip) in clips.iter().enumerate() {
        let play = format!(
            "both.map((one, isProp) => one.playAnimation({}, {{ fade: 0, hold: true, ...(isProp ? {{}} : {{ rootMotion: true }}) }}))",
            json!(clip)
        );
        assert_eq!(
            stage.js(&play),
            json!([true, true]),
            "{clip}: {:?}",
            stage.lines()
        );
        for seconds in [0.071, 0.213, 0.377, 0.859] {
            stage.advance(seconds);
            for (which, id) in ids
                .as_array()
                .unwrap()
                .iter()
                .map(|id| id.as_u64().unwrap())
                .enumerate()
            {
                let entity = stage.client(a).replica().entity(id).unwrap().clone();
                let scene = stage.scene(a);
                let (now, pose) = (
                    scene.server_time(),
                    scene
                        .character(id)
                        .map(|npc| &npc.model)
                        .or(scene.prop_model(id))
                        .unwrap()
                        .clone(),
                );
                let playing = entity.animation().action(now).unwrap().playing;
                let moment = playing
                    .moment(stage.client(a).replica().library(), now)
                    .unwrap();
                let (length, shown_time) = (
                    moment.length,
                    playing.time(stage.client(a).replica().library(), now),
                );
                let spec = pose.rig().unwrap().spec();
                let on_server = stage.js(&format!("[both[{which}].animation.time, Array.from({{ length: {} }}, (_, node) => both[{which}].jointPosition('node__' + node))]", spec.nodes.len()));
                let shown = (0..spec.nodes.len())
                    .map(|node| pose.node(node).unwrap().position)
                    .collect();
                let served = on_server[1]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(vector)
                    .collect();
                for (time, places) in [
                    (shown_time, shown),
                    (on_server[0].as_f64().unwrap(), served),
                ] {
                    // The NPC is frozen, so the travel that would have moved it is added here.
                    let travel = entity.root_motion.as_ref().map_or(DVec3::ZERO, |motion| {
                        along_path(&motion.path, time / length)
                    });
                    let in_file = |place: DVec3| {
                        spec.upright.as_dquat().inverse()
                            * (DQuat::from_rotation_z(travel.z) * place + travel.with_z(0.0))
                    };
                    let places: Vec<DVec3> = places;
                    ours.push((
                        Vec::from_iter(
                            spec.nodes
                                .iter()
                                .zip(places)
                                .map(|(node, place)| (node.source as usize, in_file(place))),
                        ),
                        travel != DVec3::ZERO,
                    ));
                    samples.push((index, time));
                }
            }
        }
    }
    for (((clip, time), (ours, travels)), theirs) in
        samples.iter().zip(ours).zip(from_three(file, &samples))
    {
        // What is outside the skeleton goes along with the character.
        for (node, place) in ours
            .into_iter()
            .filter(|(node, _)| !travels || theirs[*node].1)
        {
            let error = place.distance(theirs[node].0.into());
            assert!(
                error < 0.001,
                "{name}, {} at {time} s: node {node} is {error} m off",
                Value::from(clips[*clip].as_str())
            );
        }
    }
    clips.len()
}

#[test]
#[ignore = "needs npm"]
fn the_showcases_clips_are_within_a_millimetre_on_the_server_and_on_a_client() {
    assert_eq!(
        ["guard", "hound"].map(|name| compare(&showcase_model(name))),
        [4, 3]
    );
}

#[test]
#[ignore = "needs npm and ../shared"]
fn every_clip_from_shared_is_within_a_millimetre_on_the_server_and_on_a_client() {
    let files = [
        ("Fox.glb", 3),
        ("RiggedSimple.glb", 1),
        ("InterpolationTest.glb", 9),
        ("Knight.glb", 76),
        ("AnimationLibrary_Godot_Standard.gltf", 46),
    ];
    for (name, clips) in files {
        assert_eq!(compare(&in_project("../shared/gltf").join(name)), clips);
    }
}
