//! `whipcord check`.

use serde_json::{Value, json};

use super::{assert_run, run};
use crate::support::scratch_server;

/// The exit code, and each error's and warning's place.
fn check(files: &[(&str, &str)], path: &str) -> (i32, Value) {
    let folder = scratch_server(files).unwrap();
    let (code, output) = run(folder.path(), &["check", "--json", path]);
    assert!(!folder.path().join("data").exists());
    (
        code,
        serde_json::from_str(&output).unwrap_or_else(|_| panic!("{output}")),
    )
}

fn places(findings: &Value) -> Vec<String> {
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]))
        .collect()
}

#[test]
fn each_kind_of_mistake_has_its_file_line_source_and_suggestion() {
    let cases = [
        (
            "server.js",
            "\nkcds.world.Prop.spawn('box');",
            2,
            Value::Null,
        ),
        (
            "server.lua",
            "\nkcds.world.Prop.spawn('box')",
            2,
            Value::Null,
        ),
        (
            "server.js",
            "kcds.core.Events.on('playerReady', (p) => {\n\n  p.setPhysicalProp({ kind: 'whip', lenght: 2 });\n});",
            3,
            json!("did you mean length?"),
        ),
        (
            "server.lua",
            "kcds.core.Events.on('playerReady', function(p)\n\n  p:setPhysicalProp({ kind = 'whip', lenght = 2 })\nend)",
            3,
            json!("did you mean length?"),
        ),
        (
            "server.js",
            "kcds.core.Events.on('playerDisconnect', (p) => {\n  p.stopAnimaton();\n});",
            2,
            json!("did you mean stopAnimation, in place of stopAnimaton?"),
        ),
        (
            "server.lua",
            "kcds.core.Events.on('playerDisconnect', function(p)\n  p:stopAnimaton()\nend)",
            2,
            json!("did you mean stopAnimation, in place of stopAnimaton?"),
        ),
        (
            "server.js",
            "\n\nEvents.on('x', () => {});",
            3,
            json!("did you mean kcds.core.Events?"),
        ),
        (
            "server.lua",
            "\n\nEvents.on('x', function() end)",
            3,
            json!("did you mean kcds.core.Events?"),
        ),
        ("server.js", "\nconst = 1;", 2, Value::Null),
        ("server.lua", "\nlocal = 1", 2, Value::Null),
        (
            "server.js",
            "\nsetInterval(() => null.x, 100);",
            2,
            Value::Null,
        ),
        (
            "server.lua",
            "\nkcds.core.Events.on('resourceStop', function() error('no') end)",
            2,
            Value::Null,
        ),
        (
            "server.lua",
            "kcds.core.Events.on('playerReady', function()\n  while true do end\nend)",
            2,
            Value::Null,
        ),
    ];
    for (file, source, line, suggestion) in cases {
        let path = format!("resources/r/{file}");
        let (code, report) = check(&[(&path, source)], ".");
        assert_eq!(
            (code, places(&report["errors"])),
            (1, vec![format!("{path}:{line}")]),
            "{source}\n{report:#}"
        );
        assert_eq!(
            report["errors"][0]["source"],
            source.lines().nth(line - 1).unwrap().trim()
        );
        assert_eq!(
            report["errors"][0]["suggestion"], suggestion,
            "{source}\n{report:#}"
        );
    }
}

#[test]
fn every_problem_is_reported_on_both_sides_and_through_exports() {
    let files = [
        (
            "resources/a/package.json",
            "{\n  \"name\": \"a\"\n  \"kcds\": {}\n}",
        ),
        (
            "resources/b/package.json",
            r#"{ "name": "b", "kcds": { "serverScripts": ["1.js", "2.js"], "client": "c.lua" } }"#,
        ),
        ("resources/b/1.js", "let let = 1"),
        ("resources/b/2.js", "\n)"),
        ("resources/b/c.lua", "\n\nend"),
        (
            "resources/c/package.json",
            r#"{ "name": "c", "kcds": { "server": "s.lua", "client": "c.js", "exports": ["f"] } }"#,
        ),
        (
            "resources/c/s.lua",
            "kcds.core.Exports.register('f', function()\n  error('deep')\nend)",
        ),
        ("resources/c/c.js", "\n\n\nkcds.ui.Key.bind(5, () => {});"),
        (
            "resources/d/server.js",
            "kcds.core.Events.on('playerRedy', () => {});\nkcds.core.Events.on('playerReady', (p) => {\n  p.playAnimation('none');\n  kcds.core.Exports.get('c', 'f')();\n});",
        ),
    ];
    let (code, report) = check(&files, ".");
    let mut errors = places(&report["errors"]);
    errors.sort();
    assert!(code == 1 && errors.remove(0).starts_with("resources/a/package.json:"));
    assert_eq!(
        errors,
        ["b/1.js:1", "b/2.js:2", "b/c.lua:3", "c/c.js:4", "c/s.lua:2"]
            .map(|place| format!("resources/{place}")),
        "{report:#}"
    );
    assert_eq!(
        places(&report["warnings"]),
        ["resources/d/server.js:1", "resources/d/server.js:3"]
    );
    assert_eq!(
        report["warnings"][0]["suggestion"],
        "did you mean playerReady?"
    );
}

#[test]
fn one_resource_is_checked_with_what_it_requires_and_without_its_neighbours() {
    let files = [
        ("server.json", r#"{ "password": "secret" }"#),
        (
            "resources/base/server.lua",
            "kcds.core.Events.on('ask', function() end)",
        ),
        ("resources/broken/server.js", "("),
        ("resources/[group]/package.json", "{}"),
        (
            "resources/own/package.json",
            r#"{ "name": "own", "kcds": { "requires": ["base"] } }"#,
        ),
        (
            "resources/own/server.js",
            "kcds.core.Imports.get('base'); kcds.core.Storage.set('k', 1);",
        ),
    ];
    for path in [
        "resources/own",
        "resources/own/server.js",
        "resources/base/../own/package.json",
    ] {
        assert_eq!(
            check(&files, path),
            (0, json!({ "errors": [], "warnings": [] }))
        );
    }
}

#[test]
fn what_the_check_itself_lacks_is_only_a_warning() {
    for source in [
        "fetch('http://127.0.0.1:9/')",
        "kcds.core.Events.on('playerConnecting', (request) => request.reject('closed'))",
    ] {
        let (code, report) = check(&[("resources/r/server.js", source)], ".");
        assert_eq!(
            (code, report["warnings"].as_array().unwrap().len()),
            (0, 1),
            "{report}"
        );
    }
}

#[test]
fn settings_animations_and_rope_keys_are_checked_too() {
    let key = |time: &str| {
        format!(
            "{{ \"keys\": [\n{{ \"time\": 0, \"pose\": {{}} }},\n{{ \"time\": {time}, \"pose\": {{}} }}\n] }}"
        )
    };
    assert_eq!(check(&[("a.json", &key("1"))], "a.json").0, 0);
    for (file, text, path, place) in [
        ("a.json", key("0"), "a.json", "a.json:3"),
        (
            "server.json",
            "{\n\"maxPlayer\": 3 }".into(),
            ".",
            "server.json:2",
        ),
        (
            "resources/r/rope_keys.json",
            "{\n\"rate\": 0,\n\"frames\": [[0, 0, 0, 1, 1, 1]] }".into(),
            "resources/r",
            "resources/r/rope_keys.json:2",
        ),
        ("a.json", key("1"), "nothing", "nothing:null"),
    ] {
        let (code, report) = check(&[(file, &text)], path);
        assert_eq!(
            (code, places(&report["errors"])),
            (1, vec![place.into()]),
            "{report}"
        );
    }
}

#[test]
fn a_script_that_cannot_be_interrupted_ends_the_check() {
    let source = "kcds.core.Events.on('playerReady', () => /^(a+)+$/.test('a'.repeat(60) + '!'))";
    let folder = scratch_server(&[("resources/slow/server.js", source)]).unwrap();
    assert_run(
        folder.path(),
        &["check"],
        1,
        &["a script of slow ran past its time limit"],
    );
}

#[test]
fn what_whipcord_lacks_is_not_mistaken_for_a_misspelling() {
    for (file, code, suggestion) in [
        (
            "server.js",
            "player.setStamina(5)",
            json!("setStamina is not supported by Whipcord"),
        ),
        (
            "server.js",
            "player.playSound('a')",
            json!("playSound is not supported by Whipcord"),
        ),
        (
            "server.js",
            "kcds.core.Chat.setUIVisible()",
            json!("setUIVisible is not supported by Whipcord"),
        ),
        (
            "server.js",
            "player.inventory.add('a')",
            json!("inventory is not supported by Whipcord"),
        ),
        (
            "server.lua",
            "local p = player p:getHorse()",
            json!("getHorse is not supported by Whipcord"),
        ),
        (
            "server.lua",
            "Inventory.add(player)",
            json!("Inventory is not supported by Whipcord"),
        ),
        (
            "server.js",
            "const own = {}; own.settle(JSON.parse('1'))",
            Value::Null,
        ),
        (
            "server.lua",
            "local own = {} own.request_all(('a'):match('a'))",
            Value::Null,
        ),
    ] {
        let source = match file {
            "server.js" => format!("kcds.core.Events.on('playerReady', (player) => {{ {code} }})"),
            _ => format!("kcds.core.Events.on('playerReady', function(player) {code} end)"),
        };
        let (_, report) = check(&[(&format!("resources/r/{file}"), &source)], ".");
        assert_eq!(report["errors"].as_array().unwrap().len(), 1, "{report:#}");
        assert_eq!(report["errors"][0]["suggestion"], suggestion, "{report:#}");
    }
    let (_, report) = check(
        &[("resources/r/server.js", "kcds.players.PlayerStats")],
        ".",
    );
    let expected = "kcds.players.PlayerStats is not supported by Whipcord";
    assert_eq!(report["warnings"][0]["suggestion"], expected, "{report:#}");
}

#[test]
fn a_lua_test_for_userdata_is_warned_of() {
    let source = "local function read(payload)
  if type(payload) ~= 'userdata' then return end
  -- type(payload) == 'userdata'
  if type(payload) == 'userdata' or type(payload) == 'table' then print('userdata') end
end";
    let files = [
        ("resources/r/server.lua", source),
        ("resources/r/lib/a.lua", "return \"userdata\"==type(...)"),
    ];
    let (code, report) = check(&files, ".");
    let expected = ["resources/r/lib/a.lua:1", "resources/r/server.lua:2"];
    assert_eq!(
        (code, places(&report["warnings"])),
        (0, expected.map(String::from).into())
    );
}
