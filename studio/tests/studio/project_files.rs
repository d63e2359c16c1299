//! Adding files to a project.

use serde_json::json;
use whipcord_retarget::figure::Figure;

use crate::support::*;

#[test]
fn files_go_to_their_folders_and_replace_nothing() {
    let (mut studio, (mut gltf, buffer)) = (Studio::new(), Figure::default().parts());
    gltf["buffers"][0]["uri"] = "data%201.bin".into();
    studio.folder.write("in/hero.gltf", gltf.to_string());
    studio.folder.write("in/data 1.bin", buffer);
    studio.copy(
        "examples/ranch/resources/ranch/stream/moo.wav",
        "in/moo.wav",
    );
    studio.copy(
        "examples/ranch/resources/ranch/stream/chime.wav",
        "other/Moo.wav",
    );
    studio.copy(
        "harness/tests/harness/characters/fixtures/default.fbx",
        "in/Guard.FBX",
    );
    studio.copy(
        "examples/ranch/resources/ranch/stream/moo.wav",
        "at 12:30.wav",
    );
    let mut add = |files: &[&str]| {
        let added = studio.call("addFiles", json!({ "files": files }))["added"].take();
        Vec::from_iter(
            added
                .as_array()
                .unwrap()
                .iter()
                .map(|file| file["path"].as_str().unwrap().to_owned()),
        )
    };
    for _ in 0..2 {
        let all = [
            "in/moo.wav",
            "in/data 1.bin",
            "in/hero.gltf",
            "in/Guard.FBX",
        ];
        assert_eq!(
            add(&all),
            [
                "models/hero/hero.gltf",
                "models/Guard.glb",
                "sounds/moo.wav"
            ]
        );
    }
    assert_eq!(add(&["other/Moo.wav"]), ["sounds/Moo-2.wav"]);
    assert_eq!(add(&["at 12:30.wav"]), ["sounds/at 12-30.wav"]);
    studio.scene(json!({ "character": { "model": "models/Guard.glb" } }));
    studio.call(
        "import",
        json!({ "model": "models/hero/hero.gltf", "clip": "Walk" }),
    );
}

#[test]
fn one_unusable_file_gives_its_cause_and_nothing_is_added() {
    let (mut studio, glb) = (Studio::new(), Figure::default().glb());
    studio.folder.write("good.glb", &glb);
    for (name, bytes, words) in [
        ("cut.glb", &glb[..glb.len() - 100], "cut.glb: is truncated"),
        ("page.glb", b"<!doctype html>", "page.glb: "),
        ("empty.fbx", b"", "empty.fbx: "),
        (
            "text.png",
            b"version https://git-lfs",
            "is not really a .png",
        ),
        ("sound.png", b"RIFF\0\0\0\0WAVEfmt ", "is not really a .png"),
        ("a.json", b"{ \"keys\": [] }", "a.json: keys must"),
        ("pack.zip", b"PK", "is not a model (.glb"),
    ] {
        studio.folder.write(name, bytes);
        studio.assert_refused("addFiles", json!({ "files": ["good.glb", name] }), words);
    }
}

#[test]
fn what_a_server_would_refuse_is_refused_and_a_broken_scene_can_be_mended() {
    let mut studio = Studio::new();
    studio.copy(
        "examples/showcase/resources/watch/stream/hound.gltf",
        "hound.gltf",
    );
    studio.folder.run("mesh plane -o @flat.glb");
    ["wood.png", "Wood.jpg"]
        .iter()
        .for_each(|name| studio.folder.write(name, ""));
    for (patch, words) in [
        (
            json!({ "objects": { "A": { "model": "shape:box", "texture": "wood.png", "normalMap": "Wood.jpg" } } }),
            "the same name as wood.png",
        ),
        (
            json!({ "objects": { "Sign": { "model": "flat.glb", "physics": "rigid" } } }),
            "Sign: ",
        ),
        (
            json!({ "objects": { "Gone": { "model": "gone.glb" } } }),
            "gone.glb: is not in the project's folder",
        ),
        (
            json!({ "character": { "model": "hound.gltf", "walk": "Moonwalk" } }),
            "Moonwalk",
        ),
    ] {
        studio.assert_refused("scene", json!({ "with": patch }), words);
    }
    studio.folder.run("mesh box -o @sign.glb");
    studio.scene(json!({ "objects": { "Sign": { "model": "sign.glb", "physics": "rigid" } } }));
    studio.folder.run("mesh plane -o @sign.glb");
    studio.assert_refused("export", json!({ "dir": "out" }), "Sign: ");
    studio.scene(json!({ "objects": { "Sign": { "model": "flat.glb", "physics": null } } }));
    std::fs::remove_file(studio.folder.path("flat.glb")).unwrap();
    studio.assert_refused("export", json!({ "dir": "out" }), "flat.glb: is not in");
    studio.scene(json!({ "target": {} }));
    studio.scene(json!({ "objects": { "Sign": null } }));
    assert_eq!(studio.call("project", json!({}))["problems"], json!([]));
}
