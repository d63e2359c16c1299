//! The declarations and schemas, as the real tools read them.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::assert_run;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn tools() -> PathBuf {
    root().join("tests/whipcord/scripter/tools")
}

fn output(command: &mut Command) -> (bool, String) {
    let output = command.output().expect("scripts/test installs the tools");
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

fn tsc(dir: &Path, arguments: &[&str]) -> (bool, String) {
    output(
        Command::new(tools().join("node_modules/.bin/tsc"))
            .current_dir(dir)
            .args(arguments),
    )
}

#[test]
#[ignore = "needs TypeScript from npm"]
fn typescript_accepts_the_examples_and_a_new_resource_and_rejects_mistakes() {
    for project in ["examples/jsconfig.json", "examples/jsconfig.client.json"] {
        assert_eq!(
            tsc(root(), &["--checkJs", "--strict", "-p", project]),
            (true, String::new())
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    assert_run(dir, &["new", "."], 0, &[]);
    assert_eq!(tsc(dir, &["-p", "jsconfig.json"]), (true, String::new()));
    // With no settings at all, the browser's declarations are loaded as well.
    let bare = [
        "--allowJs",
        "--checkJs",
        "--strict",
        "--noEmit",
        "server.js",
        "server.test.js",
        "types/server.d.ts",
        "types/test.d.ts",
    ];
    assert_eq!(tsc(dir, &bare), (true, String::new()));

    let mistakes = [
        "player.setPhysicalProp({ kind: 'whip', physics: { gravty: 1 } });",
        "player.setPhysicalProp({ kind: 'whip', length: '2' });",
        "player.setPhysicalProp({ kind: 'wip' });",
        "player.playAnimation('a', { upperbody: true });",
        "player.teleport({ x: 1, y: 2 });",
        "player.nickname = 'b';",
        "kcds.ui.Hud.showNotification('only on a client');",
    ];
    std::fs::write(
        dir.join("server.js"),
        format!(
            "kcds.core.Events.on('playerReady', (player) => {{\n{}\n}});",
            mistakes.join("\n")
        ),
    )
    .unwrap();
    let (passed, errors) = tsc(dir, &["-p", "jsconfig.json"]);
    assert!(
        !passed
            && (2..2 + mistakes.len()).all(|line| errors.contains(&format!("server.js({line},"))),
        "{errors}"
    );
}

#[test]
#[ignore = "needs TypeScript from npm"]
fn a_typescript_export_with_every_part_passes_strict_checking() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    whipcord_studio::OpenProject::open(dir).unwrap();
    let scene = r#"{"with":{"character":{"holds":{"kind":"whip"}},"target":{},"sky":{"hour":3},"objects":{"A":{"model":"shape:box","keyed":true},
        "B":{"model":"shape:sheet","cloth":{}}},"ropes":{"R":{"length":1,"from":{"object":"B"}}}}}"#;
    let keys = r#"{"with":[{"time":0,"mesh":{"at":[0,0,0],"turn":[0,0,0]}},{"time":1,"pose":{"Head":[1,2,3]},"mesh":{"at":[0,0,1],"turn":[0,0,0]}}]}"#;
    for call in [
        ["scene", scene],
        ["patch", keys],
        ["export", r#"{"dir":"out","typescript":true}"#],
    ] {
        assert_run(dir, &["studio", "call", call[0], call[1]], 0, &[]);
    }
    for side in ["server", "client"] {
        let types = root().join(format!("types/{side}.d.ts"));
        let script = format!("out/{side}.ts");
        let arguments = [
            "--strict",
            "--noEmit",
            "--lib",
            "es2022",
            &script,
            types.to_str().unwrap(),
        ];
        assert_eq!(tsc(dir, &arguments), (true, String::new()));
    }
}

#[test]
#[ignore = "needs TypeScript from npm"]
fn a_new_typescript_resource_passes_strict_checking_and_a_mistake_in_it_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    assert_run(dir, &["new", "--ts", "."], 0, &[]);
    let strict = ["--strict", "--skipLibCheck", "false"];
    assert_eq!(tsc(dir, &strict), (true, String::new()));
    let more = "import './server.js';\nconst url: string = await import.meta.url;\nkcds.core.Chat.sendToPlayer(url);";
    std::fs::write(dir.join("more.ts"), more).unwrap();
    let (_, errors) = tsc(dir, &strict);
    assert!(
        errors.starts_with("more.ts(3,") && errors.lines().count() == 1,
        "{errors}"
    );
}

#[test]
#[ignore = "needs TypeScript from npm"]
fn the_ranch_passes_strict_checking_on_both_sides() {
    let folder = tempfile::tempdir().unwrap();
    assert_run(folder.path(), &["new", ".", "--template"], 0, &[]);
    for project in [".", "client"] {
        assert_eq!(tsc(folder.path(), &["-p", project]), (true, String::new()));
    }
}

#[test]
#[ignore = "needs Ajv from npm"]
fn the_schemas_accept_the_examples_and_reject_mistakes() {
    let read = |path: &str| {
        serde_json::from_str::<serde_json::Value>(
            &std::fs::read_to_string(root().join(path)).unwrap(),
        )
        .unwrap()
    };
    let key =
        json!({ "time": 0, "pose": { "RightArm": [720, 0, 0] }, "prop": { "hand": "LeftHand" } });
    let cases = json!([
        ["manifest", read("examples/duel/resources/duel_rules/package.json"), true],
        ["manifest", { "name": "a", "kcds": { "requires": [{ "name": "b", "optional": true }], "language": { "client": "lua" } } }, true],
        ["manifest", { "name": "a", "kcds": { "serverScript": ["a.js"] } }, false],
        ["manifest", { "kcds": {} }, false],
        ["server", read("examples/duel/server.json"), true],
        ["server", read("examples/ranch/server.json"), true],
        ["manifest", read("examples/ranch/resources/ranch/package.json"), true],
        ["server", { "maxPlayers": 10001 }, false],
        ["server", { "maxPlayer": 3 }, false],
        ["animation", { "keys": [key], "blend": "smooth" }, true],
        ["animation", { "keys": [{ "time": 0, "pose": { "RightArm": [721, 0, 0] } }] }, false],
        ["animation", { "keys": [{ "time": 0, "pose": { "Right Arm": [0, 0, 0] } }] }, false],
        ["animation", { "keys": [] }, false],
    ]);
    let mut node = Command::new("node");
    let (_, verdicts) = output(
        node.arg(tools().join("validate.js"))
            .arg(root().join("types"))
            .arg(cases.to_string()),
    );
    assert_eq!(
        verdicts.trim(),
        cases
            .as_array()
            .unwrap()
            .iter()
            .map(|case| case[2].clone())
            .collect::<serde_json::Value>()
            .to_string()
    );
}
