//! A project's history, and what tools do to its files.

use serde_json::{Value, json};
use whipcord_retarget::figure::Figure;
use whipcord_studio::{Caller, OpenProject};

use crate::support::*;

const PROJECT: &str = "whipcord-studio.json";
const UNTITLED: &str = "animations/untitled.json";

fn strike() -> Value {
    json!({ "with": turning("RightArm", &[(0.0, 0.0), (0.8, 160.0), (1.0, 60.0), (2.0, 60.0)]) })
}

fn steps(studio: &mut Studio) -> Vec<String> {
    let history = studio.call("history", json!({}));
    let line = |step: &Value| {
        format!(
            "{} by {}",
            step["label"].as_str().unwrap(),
            step["by"].as_str().unwrap()
        )
    };
    history["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn every_front_end_adds_to_one_history_which_outlasts_them() {
    let mut studio = Studio::new();
    let first = studio.files();
    studio.call("patch", strike());
    studio
        .folder
        .run(&format!("mirror @{UNTITLED} -o @{UNTITLED}"));
    let mut other = OpenProject::open(&studio.folder.path("")).unwrap();
    other
        .call(
            "scene",
            json!({ "with": { "sky": { "hour": 20 } } }),
            &Caller::new("agent"),
        )
        .unwrap();
    studio.folder.write("m.glb", Figure::default().glb());
    studio.call("import", json!({ "model": "m.glb", "clip": "Walk" }));
    std::fs::remove_file(studio.folder.path("m.glb")).unwrap();
    let last = studio.files();

    let mut studio = Studio::of(studio.folder);
    let changed = format!("Change {UNTITLED} by another program");
    assert_eq!(
        steps(&mut studio),
        [
            "patch by test",
            &changed,
            "scene by agent",
            "import by test"
        ]
    );
    for (tool, expected) in [("undo", first), ("redo", last)] {
        (0..4).for_each(|_| drop(studio.call(tool, json!({}))));
        assert!(studio.files() == expected, "{tool}");
        studio.assert_refused(tool, json!({}), &format!("nothing to {tool}"));
    }
}

#[test]
fn calls_from_two_processes_at_once_lose_nothing() {
    let mut studio = Studio::new();
    std::thread::scope(|scope| {
        for joint in ["Head", "Neck"] {
            let mut own = OpenProject::open(&studio.folder.path("")).unwrap();
            scope.spawn(move || {
                for _ in 0..15 {
                    let turn =
                        json!({ "time": 0, "joint": joint, "axis": [0, 0, 1], "degrees": 2 });
                    own.call("turn", turn, &Caller::new(joint)).unwrap();
                }
            });
        }
    });
    let pose = &studio.folder.json(UNTITLED)["keys"][0]["pose"];
    assert_eq!([&pose["Head"][2], &pose["Neck"][2]], [30, 30]);
    assert_eq!(steps(&mut studio).len(), 30);
}

#[test]
fn a_change_made_on_an_old_revision_is_refused() {
    let (mut studio, mut late) = (Studio::new(), Caller::new("tab"));
    late.revision = studio.project.state()["revision"].as_u64();
    studio.call("patch", strike());
    let error = studio
        .project
        .call("patch", json!({ "with": { "loop": true } }), &late)
        .unwrap_err();
    assert!(error.to_string().contains("changed elsewhere"));
    assert_eq!(studio.folder.json(UNTITLED)["loop"], false);
}

#[test]
fn a_newer_or_a_damaged_project_is_refused_and_nothing_is_written() {
    for (text, words) in [
        (
            r#"{ "version": 2, "animation": "a.json", "lights": {} }"#,
            "newer than this Whipcord",
        ),
        (
            "{ \"version\": 1,\n\"animation\": \"a.js",
            "whipcord-studio.json:2:",
        ),
        ("", "it is empty"),
        (
            "{ \"version\": 1, \"animation\": \"a.json\",\n\n\"sky\": { \"hour\": 30 } }",
            "whipcord-studio.json:3:",
        ),
    ] {
        let folder = Folder::new();
        folder.write(PROJECT, text);
        let error = OpenProject::open(&folder.path(""))
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(
            (
                folder.path("").read_dir().unwrap().count(),
                &*folder.text(PROJECT)
            ),
            (1, text)
        );

        let mut studio = Studio::new();
        studio.folder.write(PROJECT, text);
        studio.assert_refused("patch", strike(), words);
        studio.assert_refused("undo", json!({}), words);
    }
}

#[test]
fn an_animation_with_a_mistake_in_it_is_never_written_over() {
    let mut studio = Studio::new();
    studio.call("patch", strike());
    studio
        .folder
        .write(UNTITLED, "{ \"keys\": [\n{ \"tiem\": 0 }] }");
    studio.assert_refused("patch", strike(), "untitled.json:2:");
    studio.assert_refused("undo", json!({}), "has a mistake in it");
    studio.assert_refused(
        "patch",
        json!({ "new": true, "with": {}, "output": UNTITLED }),
        "untitled.json:2:",
    );
    studio.assert_refused("export", json!({ "dir": "out" }), "untitled.json:2:");
    studio.call("patch", json!({ "new": true, "with": {} }));
    assert_eq!(
        studio.folder.json(PROJECT)["animation"],
        "animations/untitled-2.json"
    );
    assert!(studio.folder.text(UNTITLED).contains("tiem"));
}

#[test]
fn a_designed_lash_follows_the_hand_and_the_whip_in_the_same_step() {
    let mut studio = Studio::new();
    studio.scene(json!({ "character": { "holds": { "kind": "whip" } } }));
    studio.call("patch", strike());
    studio.call("lash", json!({ "crackAt": [0, 1.7, 1.3] }));
    let report = studio.call(
        "turn",
        json!({ "time": 1, "joint": "RightArm", "axis": [0, 0, 1], "degrees": 25 }),
    );
    assert_eq!(report["warnings"], json!([]));
    studio.scene(json!({ "character": { "holds": { "length": 2 } } }));
    assert_eq!(steps(&mut studio).len(), 5);
    assert_eq!(studio.folder.json(UNTITLED)["lashTrack"]["length"], 2);
    let landing = point(&studio.call("check", json!({}))["landing"]["at"]);
    assert!(landing.distance([0.0, 1.7, 1.3].into()) < 0.1, "{landing}");

    // Mirroring takes the whip to the other hand with its track, which the point would pull back.
    studio.call("mirror", json!({}));
    assert_eq!(
        studio.folder.json(PROJECT)["character"]["holds"]["hand"],
        "LeftHand"
    );
    assert_eq!(studio.folder.json(PROJECT)["lashes"][UNTITLED], json!({}));
}

#[test]
fn a_lashs_settings_follow_a_trim_and_a_change_of_speed() {
    let shapes =
        |times: &[f64]| Vec::from_iter(times.iter().map(|time| json!({ "time": time, "up": 30 })));
    let designed =
        |time: f64| json!({ "rollPower": 2.5, "crackAt": [0, 1.7, 1.3], "throwAt": time });
    let keyed = |times: &[f64]| json!({ "mode": "keyed", "keys": shapes(times) });
    for (before, after) in [
        (designed(0.9), designed(1.3)),
        (keyed(&[0.1, 0.9, 1.6]), keyed(&[1.3, 2.7])),
    ] {
        let mut studio = Studio::new();
        studio.scene(json!({ "character": { "holds": { "kind": "whip" } } }));
        studio.call("patch", strike());
        studio.call("lash", before);
        studio.call("retime", json!({ "seconds": 4 }));
        studio.call("trim", json!({ "from": 0.5 }));
        assert_eq!(studio.folder.json(PROJECT)["lashes"][UNTITLED], after);
    }
}

#[test]
fn a_save_brings_back_its_scene_and_is_not_changed_by_later_edits() {
    let mut studio = Studio::new();
    studio.call("patch", strike());
    studio.scene(json!({ "sky": { "hour": 6 } }));
    studio.call("save", json!({ "name": "dawn" }));
    let saved = studio.files();
    for _ in 0..2 {
        studio.scene(json!({ "sky": null, "target": {} }));
        studio.call("retime", json!({ "seconds": 5 }));
        studio.call("load", json!({ "name": "dawn" }));
        assert!(studio.files() == saved);
    }
    assert_eq!(
        studio.call("deleteSave", json!({ "name": "dawn" }))["saves"],
        json!([])
    );
    assert_eq!(studio.files().len(), 2);
}

#[test]
fn the_released_studios_files_and_saves_open_whole() {
    let mut studio = Studio::new();
    for copy in ["crack.json", "saves/old one.json"] {
        studio.copy("tests/whipcord/released/fixtures/studio/crack.json", copy);
    }
    studio.copy(
        "tests/whipcord/released/fixtures/studio/whip.json",
        "whip.json",
    );
    let released = studio.folder.text("crack.json");
    let files = studio.project.state()["files"].take();
    let listed = Vec::from_iter(
        files["content"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| &file["path"]),
    );
    assert_eq!(
        (json!(listed), &files["saves"]),
        (json!([UNTITLED, "crack.json"]), &json!(["old one"]))
    );

    studio.call("load", json!({ "animation": "crack.json" }));
    assert_eq!(
        studio.project.state()["animation"],
        studio.folder.json("crack.json")
    );
    studio.call("load", json!({ "name": "old one" }));
    for file in [
        "crack.json",
        "saves/old one.json",
        "animations/old_one.json",
    ] {
        assert_eq!(studio.folder.text(file), released, "{file}");
    }
}

#[test]
fn the_history_keeps_five_hundred_steps_and_only_their_files() {
    let mut studio = Studio::new();
    for step in 0..505 {
        studio.call(
            "patch",
            json!({ "with": [{ "time": 0, "lift": f64::from(step) / 1000.0 }] }),
        );
    }
    assert_eq!(steps(&mut studio).len(), 500);
    // There is one before each step, one after the last, and the project's own file.
    assert_eq!(
        studio
            .folder
            .path(".whipcord-studio/history")
            .read_dir()
            .unwrap()
            .count(),
        502
    );
}

#[test]
fn an_edit_of_the_timing_moves_a_designed_lash_as_the_command_does() {
    let mut studio = Studio::new();
    studio.scene(json!({ "character": { "holds": { "kind": "whip" } } }));
    studio.call("patch", strike());
    studio.call("lash", json!({}));
    studio
        .folder
        .run(&format!("trim @{UNTITLED} --from 1 -o @expected.json"));
    studio.call("trim", json!({ "from": 1 }));
    assert_eq!(
        studio.folder.text(UNTITLED),
        studio.folder.text("expected.json")
    );
}

#[test]
fn a_change_to_a_closed_animation_costs_no_step_and_comes_back_with_redo() {
    let mut studio = Studio::new();
    let first = studio.files();
    studio.call("patch", strike());
    studio.call("patch", json!({ "new": true, "with": { "loop": true } }));
    studio
        .folder
        .write(UNTITLED, studio.folder.text(UNTITLED) + "// a note");
    let last = studio.files();
    for (tool, expected) in [("undo", first), ("redo", last)] {
        (0..2).for_each(|_| drop(studio.call(tool, json!({}))));
        assert!(studio.files() == expected, "{tool}");
    }
}

#[test]
fn an_output_is_part_of_the_step_and_is_only_ever_an_animations_file() {
    let mut studio = Studio::new();
    studio
        .folder
        .write("b.json", "{ keys: [{ time: 0, pose: {} }] } // mine");
    let (before, to) = (
        studio.files(),
        |output: &str| json!({ "with": { "loop": true }, "output": output }),
    );
    studio.call("patch", to("b.json"));
    assert_eq!(studio.folder.json(PROJECT)["animation"], "b.json");
    studio.call("undo", json!({}));
    assert!(studio.files() == before);
    for output in [PROJECT, "saves/a.json", "wood.jpg", "a.anim"] {
        studio.assert_refused("patch", to(output), "animation must be");
    }
    studio.assert_refused(
        "record",
        json!({ "prop": { "kind": "rope" }, "output": PROJECT }),
        "a project's own file",
    );
}

#[test]
fn loading_a_save_changes_neither_the_save_nor_an_animation_that_is_closed() {
    let mut studio = Studio::new();
    studio.call("save", json!({ "name": "early" }));
    studio.call("patch", strike());
    studio.call("patch", json!({ "new": true, "with": {} }));
    let kept = [UNTITLED, "saves/early.json"];
    let before = kept.map(|file| studio.folder.text(file));
    for arguments in [
        json!({ "name": "early" }),
        json!({ "animation": "saves/early.json" }),
    ] {
        assert_eq!(studio.call("load", arguments)["keys"], 1);
        studio.call("patch", json!({ "with": { "loop": true } }));
        assert_eq!(kept.map(|file| studio.folder.text(file)), before);
    }
}

#[test]
fn a_step_that_cant_write_one_of_its_files_writes_none() {
    let mut studio = Studio::new();
    let path = studio.folder.path(PROJECT);
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path, permissions).unwrap();
    studio.assert_refused("patch", json!({ "new": true, "with": {} }), "read-only");
}
