//! What players get from a project's export.

use glam::DVec3;
use serde_json::json;
use whipcord_entities::PropPhysics;
use whipcord_harness::{Harness, LinkConditions};
use whipcord_motion::PropKind;

use crate::support::*;

/// A name that would end a string or a comment in any of the languages.
const CRATE: &str = "Crate'\"\\]]*/«x»";

fn furnished() -> Studio {
    let mut studio = Studio::new();
    for model in ["guard.gltf", "cloak.gltf"] {
        studio.copy(
            &format!("examples/showcase/resources/watch/stream/{model}"),
            &format!("my models/{model}"),
        );
    }
    studio.copy(
        "examples/ranch/resources/ranch/stream/moo.wav",
        "sounds/moo.wav",
    );
    studio.folder.write("wood.png", b"\x89PNG");
    studio.folder.write("unused.png", b"\x89PNG");
    studio.scene(json!({
        "character": { "model": "my models/guard.gltf", "wears": ["my models/cloak.gltf"], "idle": "Wave", "holds": { "kind": "whip" } },
        "target": { "position": [1, 3, 0] },
        "sky": { "hour": 19, "wind": [3, 0, 0] },
        "objects": {
            CRATE: { "model": "shape:box", "position": [4, 0, 2], "physics": "rigid", "bounce": 0, "texture": "wood.png", "tiling": [2, 3] },
            "Weight": { "model": "shape:sphere", "position": [-4, 4, 2], "scale": [0.3, 0.3, 0.3], "physics": "rigid", "color": "#102030" },
            "Flag": { "model": "shape:sheet", "position": [0, -4, 2], "cloth": { "pin": "left", "weight": 1 } },
            "Hat": { "model": "shape:cylinder", "joint": "Head", "scale": [0.2, 0.2, 0.2] },
            "Bird": { "model": "shape:ramp", "keyed": true, "color": "#ff0000" },
        },
        "ropes": {
            "Chain": { "kind": "chain", "length": 2.5, "from": [-4, 4, 4], "to": { "object": "Weight", "offset": [0, 0, 0.3] }, "tether": true },
            "Leash": { "length": 3, "from": { "joint": "LeftHand" }, "to": [-1, 1, 0] },
        },
    }));
    let mesh = |time: f64| json!({ "time": time, "mesh": { "at": [0, 0, 3.0 + time / 100.0], "turn": [0, 0, 0] } });
    let events = json!([{ "time": 0.5, "kind": "sound", "name": "moo" }]);
    studio.call(
        "patch",
        json!({ "with": { "keys": [mesh(0.0), mesh(1.0)], "events": events } }),
    );
    studio
}

#[test]
fn each_language_gives_players_the_whole_scene() {
    assert_players_get_the_scene(
        &[
            json!({}),
            json!({ "lua": true }),
            json!({ "typescript": true }),
        ],
        0,
    );
}

#[test]
#[ignore = "needs .NET"]
fn so_does_csharp_with_a_warning_about_trust() {
    assert_players_get_the_scene(&[json!({ "csharp": true })], 1);
}

fn assert_players_get_the_scene(languages: &[serde_json::Value], warnings: usize) {
    let mut studio = furnished();
    for language in languages {
        let mut arguments = language.clone();
        arguments["dir"] = "out".into();
        let report = studio.call("export", arguments);
        assert!(
            report["warnings"].as_array().unwrap().len() == warnings
                && !report["files"].to_string().contains("unused"),
            "{report}"
        );

        studio
            .folder
            .write("out/server.json", r#"{ "trust": "*" }"#);
        let mut harness = Harness::open(&studio.folder.path("out"), 1).unwrap();
        let [ada, bob] = ["Ada", "Bob"].map(|name| harness.join(name, LinkConditions::LOOPBACK));
        for _ in 0..30 {
            harness.advance(0.1);
            harness.scene(ada);
        }
        let errors = harness
            .take_log()
            .into_iter()
            .filter(|line| line.resource.is_some() && !line.text.contains("started"));
        assert_eq!(
            Vec::from_iter(errors.map(|line| line.text)),
            [""; 0],
            "{language}"
        );
        assert!(
            harness
                .client(ada)
                .sounds()
                .any(|heard| heard.sound.name == "moo")
        );

        let scene = harness.scene(ada);
        assert!(scene.media().sound("moo").is_some());
        let places = Vec::from_iter(scene.players().iter().map(|player| player.stance.position));
        assert_eq!(places, [DVec3::ZERO, DVec3::X * -1.5]);
        let own = &scene.players()[0];
        assert!(own.model.rig().is_some() && own.worn.len() == 1 && own.body.holding.is_some());
        assert_eq!(
            (scene.npcs()[0].stance.position, scene.wind()),
            (DVec3::new(1.0, 3.0, 0.0), DVec3::X * 3.0)
        );

        let prop = |shape: &str| {
            scene
                .props()
                .find(|prop| prop.model() == format!("shape:{shape}"))
                .unwrap()
        };
        let (wooden, weight) = (prop("box"), prop("sphere"));
        let material = wooden.entity.appearance().material.as_ref().unwrap();
        assert_eq!(
            (&*material.images[0].as_ref().unwrap().path, material.tiling),
            ("stream/objects/kcds/out/wood.png", [2.0, 3.0])
        );
        assert!(
            wooden.entity.body.physics == PropPhysics::Rigid && wooden.position.z.abs() < 0.01,
            "it has fallen"
        );
        // It hangs by its top, 2.5 m under a point that is 4 m up.
        assert!(
            (weight.position.z - 1.2).abs() < 0.03 && weight.entity.look.color == Some(0x102030),
            "{}",
            weight.position
        );
        assert_eq!(
            prop("sheet")
                .entity
                .body
                .cloth
                .as_ref()
                .unwrap()
                .settings
                .weight,
            1.0
        );
        assert_eq!(
            (scene.cloths().len(), prop("cylinder").entity.place.holder()),
            (1, Some(own.id))
        );
        assert!(
            (prop("ramp").position.z - 3.0).abs() < 0.02
                && prop("ramp").entity.look.color == Some(0xff0000)
        );
        let kinds = Vec::from_iter(scene.ropes().map(|rope| rope.rope().kind));
        assert_eq!(kinds, [PropKind::Chain, PropKind::Rope, PropKind::Rope]);

        let cy = harness.join("Cy", LinkConditions::LOOPBACK);
        harness.leave(bob);
        harness.advance(1.0);
        let di = harness.join("Di", LinkConditions::LOOPBACK);
        harness.advance(1.0);
        let places = Vec::from_iter(
            harness
                .scene(ada)
                .players()
                .iter()
                .map(|player| player.stance.position.x),
        );
        assert_eq!(places, [0.0, -3.0, -1.5], "a newcomer takes the free place");
        [cy, di]
            .into_iter()
            .for_each(|player| harness.leave(player));
        harness.advance(1.0);
        let scene = harness.scene(ada);
        assert_eq!(
            (scene.ropes().count(), scene.props().count()),
            (2, 5),
            "{language}"
        );
    }
}

#[test]
fn a_scene_without_an_animation_leaves_the_players_free() {
    let mut studio = Studio::new();
    studio.scene(json!({ "objects": { "Box": { "model": "shape:box" } } }));
    let report = studio.call("export", json!({ "dir": "out" }));
    assert_eq!(
        (&report["animation"], &report["files"]),
        (&json!(null), &json!(["package.json", "server.js"]))
    );
}

#[test]
fn the_largest_scene_is_staged_whole() {
    let mut studio = Studio::new();
    let named = |thing: serde_json::Value| {
        serde_json::Map::from_iter((0..500).map(|number| (format!("n{number}"), thing.clone())))
    };
    studio.scene(json!({ "objects": named(json!({ "model": "shape:box" })), "ropes": named(json!({ "length": 1, "from": [0, 0, 2] })) }));
    let stage = studio.project.stage(None, false).unwrap();
    let header: serde_json::Value =
        serde_json::from_slice(stage.split(|&byte| byte == b'\n').next().unwrap()).unwrap();
    assert_eq!(
        ["objects", "ropes"].map(|list| header["ids"][list].as_object().unwrap().len()),
        [500; 2]
    );
    studio.assert_refused(
        "scene",
        json!({ "with": { "objects": { "More": { "model": "shape:box" } } } }),
        "at most 500",
    );
}
