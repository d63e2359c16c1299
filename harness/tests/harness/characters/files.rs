//! Files as people save them, and files that can't be used.

use glam::DVec3;
use serde_json::{Value, json};

use super::{assert_throws, at, cast, in_project, showcase_json, stream, stream_bytes};
use crate::stage::{Stage, assert_close};

/// Asserts that a model stands and waves as the guard does.
fn assert_is_the_guard(stage: &mut Stage, model: &str) {
    stage.js(&format!("Npc.removeAll(); globalThis.both = ['guard', '{model}'].map((model) => make(0, 0, {{ model, frozen: true }})); 0"));
    let waves = stage.js(&format!("[both[0].playAnimation('Wave'), both[1].playAnimation(Animations.clips('{model}').find((name) => /Wave/.test(name)))]"));
    assert_eq!(waves, json!([true, true]), "{model}");
    stage.advance(0.75);
    for joint in ["Hips", "Head", "RightHand", "LeftHand", "LeftFoot"] {
        let [own, other] =
            [0, 1].map(|index| at(stage, &format!("both[{index}].jointPosition('{joint}')")));
        assert!(
            own.distance(other) < 0.01,
            "{model}'s {joint} is at {other}, not {own}"
        );
    }
}

#[test]
fn files_load_in_any_unit_with_either_axis_up_scaled_posed_compressed_or_with_two_rigs() {
    let mut stage = cast(&[]);
    for file in [
        "default.fbx",
        "z_up.fbx",
        "scaled.fbx",
        "two_posed.glb",
        "meshopt.glb",
        "draco.glb",
    ] {
        stream(
            &mut stage,
            &[in_project("harness/tests/harness/characters/fixtures").join(file)],
        );
        assert_is_the_guard(&mut stage, file.split('.').next().unwrap());
        assert_eq!(stage.js("World.raycast(v(-3, 0, 1.2), v(3, 0, 1.2), { mode: 'anything', ignore: both[0] }).entity === both[1]"), true, "{file}");
        assert_eq!(stage.js("both[1].setMorph('stout', 1)"), true, "{file}");
    }
}

#[test]
fn a_vrm_is_a_humanoid_by_its_own_table_whichever_way_it_faces() {
    let roles = ["hips", "spine", "chest", "neck", "head"]
        .map(String::from)
        .into_iter()
        .chain(["left", "right"].into_iter().flat_map(|side| {
            [
                "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes",
            ]
            .map(|part| format!("{side}{part}"))
        }));
    let roles = Vec::from_iter(roles.zip(1..));
    let (mut stage, mut new) = (cast(&[]), showcase_json("guard"));
    for (_, node) in &roles {
        new["nodes"][*node]["name"] = format!("骨{node}").into();
    }
    let mut old = new.clone();
    new["extensions"] = json!({ "VRMC_vrm": { "specVersion": "1.0", "humanoid": { "humanBones": Value::from_iter(roles.iter().map(|(role, node): &(String, usize)| (role.clone(), json!({ "node": node })))) } } });
    old["extensions"] = json!({ "VRM": { "humanoid": { "humanBones": Value::from_iter(roles.iter().map(|(role, node)| json!({ "bone": role, "node": node }))) } } });
    old["nodes"][0]["rotation"] = json!([0, 1, 0, 0]);
    for (name, document) in [("new", new), ("old", old)] {
        stream_bytes(
            &mut stage,
            &format!("{name}.vrm"),
            whipcord_retarget::GlbWriter::pack((document, vec![0; 4])),
        );
        assert_is_the_guard(&mut stage, name);
    }
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_its_cause_and_the_last_model_stays() {
    let mut stage = cast(&[]);
    let changed = |change: fn(&mut Value)| {
        let mut guard = showcase_json("guard");
        change(&mut guard);
        guard.to_string()
    };
    let many = changed(|guard| {
        let first = guard["nodes"].as_array().unwrap().len();
        guard["nodes"]
            .as_array_mut()
            .unwrap()
            .extend(vec![json!({}); 2000]);
        guard["nodes"][5]["children"] = Value::from_iter(first..first + 2000);
        guard["skins"][0] =
            json!({ "joints": Value::from_iter((1..22).chain(first..first + 2000)) });
    });
    stage.js("globalThis.npc = make(0, 0, { model: 'hound' }); 0");
    for (file, bytes, cause) in [
        ("empty.glb", String::new(), "empty"),
        ("cut.gltf", changed(|_| {})[..900].into(), "truncated"),
        (
            "lost.gltf",
            changed(|guard| guard["buffers"][0]["uri"] = "lost.bin".into()),
            "lost.bin",
        ),
        ("many.gltf", many, "1024"),
    ] {
        stream_bytes(&mut stage, file, bytes);
        assert_throws(
            &mut stage,
            &format!("npc.setModel('{}')", file.split('.').next().unwrap()),
            &[file, cause],
        );
    }
    assert_throws(&mut stage, "npc.setModel('gaurd')", &["did you mean guard"]);
    stage.lines();
    stream_bytes(&mut stage, "text.fbx", "This is no FBX file.");
    assert_throws(&mut stage, "npc.setModel('text')", &["text.fbx", "FBX"]);
    stream_bytes(&mut stage, "hound.gltf", "{");
    assert!(
        stage
            .lines()
            .iter()
            .any(|line| line.contains("hound.gltf") && line.contains("keep their last model"))
    );
    assert_eq!(stage.js("npc.model"), "hound");
    assert_close(
        at(&mut stage, "npc.jointPosition('Skull')"),
        DVec3::new(0.0, 0.42, 0.72),
        0.001,
    );
}
