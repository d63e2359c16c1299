//! What a scripter and an animator do on their first day.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::whipcord;

/// A name with a space, a comma and a letter beyond ASCII.
const FOLDER: &str = "my game, é";

#[track_caller]
pub fn run(dir: &Path, arguments: &[&str], code: i32, wanted: &str) -> String {
    let output = whipcord()
        .args(arguments)
        .current_dir(dir)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.code() == Some(code) && said.contains(wanted),
        "{arguments:?}: {}\n{said}",
        output.status
    );
    said
}

fn a_new_server_passes(flags: &[&str]) {
    let home = tempfile::tempdir().unwrap();
    run(home.path(), &[&["new", FOLDER], flags].concat(), 0, "");
    run(
        &home.path().join(FOLDER),
        &["check"],
        0,
        "0 errors, 0 warnings",
    );
    let said = run(home.path(), &["test", FOLDER], 0, " passed, 0 failed");
    assert!(!said.contains("\n0 passed"), "{said}");
}

#[test]
fn a_new_server_passes_its_check_and_its_tests_in_each_sandboxed_language() {
    [&[][..], &["--ts"], &["--lua"]]
        .into_iter()
        .for_each(a_new_server_passes);
}

#[test]
#[ignore = "needs .NET"]
fn a_new_server_passes_in_dotnet() {
    a_new_server_passes(&["--csharp"]);
}

#[test]
fn the_ranch_passes_its_check() {
    let home = tempfile::tempdir().unwrap();
    run(home.path(), &["new", FOLDER, "--template"], 0, "");
    run(home.path(), &["check", FOLDER], 0, "0 errors, 0 warnings");
}

#[test]
fn an_error_names_its_file_with_forward_slashes_and_its_line() {
    let manifest = r#"{ "name": "a", "kcds": { "edition": 2, "serverScripts": ["server.js"] } }"#;
    let files = [
        ("resources/a/package.json", manifest),
        ("resources/a/server.js", "require('./lib/broken')"),
        ("resources/a/lib/broken.js", "\r\n\r\nnull.name"),
    ];
    let server = whipcord_harness::scratch_server(&files).unwrap();
    run(server.path(), &["check"], 1, "resources/a/lib/broken.js:3");
}

#[test]
fn the_studios_export_runs() {
    let home = tempfile::tempdir().unwrap();
    let dir = home.path().join(FOLDER);
    fs::create_dir(&dir).unwrap();
    run(&dir, &["studio", "mesh", "box", "-o", "crate.glb"], 0, "");
    let keys = [(0.0, 20), (0.7, 150), (1.0, 90), (2.0, 20)]
        .map(|(time, angle)| json!({ "time": time, "pose": { "RightArm": [angle, 0, 0] } }));
    fs::write(dir.join("swing.json"), json!({ "keys": keys }).to_string()).unwrap();
    let whip = r#"{"kind":"whip"}"#;
    run(
        &dir,
        &[
            "studio",
            "lash",
            "swing.json",
            "--prop",
            whip,
            "-o",
            "swing.json",
        ],
        0,
        "",
    );
    let export = [
        "studio",
        "export",
        "resources/swing",
        "--animation",
        "swing.json",
        "--prop",
        whip,
        "--mesh",
        "crate.glb",
    ];
    run(&dir, &export, 0, "");
    assert!(
        dir.join("resources/swing/stream/objects/kcds/swing/crate.glb")
            .is_file()
    );
    run(&dir, &["check"], 0, "0 errors");

    let mut harness = whipcord_harness::Harness::open(&dir, 1).unwrap();
    let ada = harness.join("Ada", whipcord_harness::LinkConditions::LOOPBACK);
    harness.advance(1.0);
    let scene = harness.scene(ada);
    assert!(scene.players()[0].animation.is_some() && scene.players()[0].lash.len() > 2);
    assert!(
        scene
            .media()
            .model(scene.props().next().unwrap().model())
            .is_some()
    );
}

#[test]
fn a_project_is_edited_undone_and_exported() {
    let home = tempfile::tempdir().unwrap();
    let call = |tool: &str, arguments: Value| {
        run(
            home.path(),
            &["studio", "call", tool, &arguments.to_string()],
            0,
            "",
        )
    };
    drop(whipcord_studio::OpenProject::open(home.path()).unwrap());
    let project = || fs::read(home.path().join("whipcord-studio.json")).unwrap();
    run(
        home.path(),
        &["studio", "mesh", "box", "-o", "models/crate.glb"],
        0,
        "",
    );
    call(
        "scene",
        json!({ "with": { "objects": { "crate": { "model": "models/crate.glb" } } } }),
    );
    let with_crate = project();
    call(
        "scene",
        json!({ "with": { "objects": { "ball": { "model": "shape:sphere" } } } }),
    );
    assert_ne!(project(), with_crate);
    call("undo", json!({}));
    assert_eq!(project(), with_crate);
    assert!(call("project", json!({})).contains(r#""models/crate.glb""#));
    call("export", json!({ "dir": "exports/yard" }));
    run(home.path(), &["check", "exports/yard"], 0, "0 errors");
}
