use std::path::Path;
use std::process::Command;

use super::{TRUST_ALL, csharp, node_manifest};
use crate::scripter::assert_run;
use crate::support::{Served, eventually, scratch_server, whipcord};

#[test]
fn without_trust_or_its_runtime_a_resource_says_what_it_needs_and_the_others_start() {
    let files = [
        ("resources/cs/server.cs", &*csharp("")),
        ("resources/lua/server.lua", ""),
        ("resources/node/server.js", ""),
        ("resources/node/package.json", &node_manifest("node")),
    ];
    let folder = scratch_server(&files).unwrap();
    for (trust, needs) in [
        (
            "trust=lua",
            [
                r#"add "trust": ["cs"] to server.json"#,
                r#"add "trust": ["node"] to server.json"#,
            ],
        ),
        (
            r#"trust=["cs", "node"]"#,
            [
                "needs the SDK of .NET 10",
                "needs Node.js, and there is no node",
            ],
        ),
    ] {
        let mut command = whipcord();
        command
            .env("PATH", "")
            .env("HOME", folder.path())
            .env_remove("DOTNET_ROOT");
        let mut served = Served::by(command, folder.path(), &["--set", trust]);
        for text in [needs[0], "started lua", needs[1], "node failed to start"] {
            served.expect(text);
        }
    }
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn under_watch_a_mistake_has_its_place_and_leaves_the_running_version() {
    let node = |model: &str| {
        format!(
            "require('node:fs').writeFileSync('own.json', '1');\nkcds.world.Prop.spawn({model}, {{ x: 0, y: 0, z: 0 }});"
        )
    };
    let cs = |model: &str| {
        csharp(&format!(
            "File.WriteAllText(\"own.json\", \"1\");\nProp.Spawn({model}, new Vector3());"
        ))
    };
    let manifest = node_manifest("main");
    for (path, script, place, manifest) in [
        (
            "resources/main/server.js",
            &node as &dyn Fn(&str) -> String,
            "server.js:2:23: SyntaxError",
            &*manifest,
        ),
        (
            "resources/main/server.cs",
            &cs,
            "server.cs:2:12: CompileError",
            r#"{ "name": "main" }"#,
        ),
    ] {
        let mut served = Served::files(
            &[
                TRUST_ALL,
                (path, &script("\"first\"")),
                ("resources/main/package.json", manifest),
            ],
            &["--watch"],
        );
        let mut client = served.client("a");
        let mut sees = |model: &str| {
            eventually(model, || {
                (Vec::from_iter(client.update().props().map(|prop| prop.model().to_owned()))
                    == [model])
                .then_some(())
            })
        };
        served.write(path, script("?"));
        served.expect(place);
        served.expect("its old version keeps running");
        sees("first");
        served.write(path, script("\"second\""));
        sees("second");
        // The file that it writes itself has caused no restart.
        served.enter("resources");
        served.expect("running");
        assert_eq!(
            (served.count("started main"), served.count(" left: ")),
            (2, 0)
        );
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_test_of_a_node_resource_runs_in_node_and_may_wait_for_real_work() {
    let script = "const { readFile } = require('node:fs/promises');
        kcds.core.Events.on('playerConnecting', async (request) => {
          await require('node:timers/promises').setTimeout(300);
          if (!(await readFile('guests.txt', 'utf8')).includes(request.nickname)) request.reject('not invited');
        });";
    let test = "const assert = require('node:assert');
        test('guests only', async (t) => { await t.join('Ada'); await assert.rejects(t.join('Bo'), /not invited/); });
        test('wrong', () => assert.equal(1, 2));";
    let files = [
        TRUST_ALL,
        ("resources/door/server.js", script),
        ("resources/door/guests.txt", "Ada"),
        ("resources/door/door.test.js", test),
        ("resources/door/package.json", &node_manifest("door")),
    ];
    let folder = scratch_server(&files).unwrap();
    assert_run(folder.path(), &["check"], 0, &["0 errors"]);
    assert_run(
        folder.path(),
        &["test"],
        1,
        &[
            "1 passed, 1 failed",
            "door.test.js:3: error: AssertionError",
        ],
    );
}

#[test]
#[ignore = "needs .NET"]
fn a_new_csharp_resource_passes_its_tests_and_its_project_builds_a_dll_that_does_too() {
    let home = tempfile::tempdir().unwrap();
    let dir = home.path().join("my whip, é");
    assert_run(home.path(), &["new", "--csharp", "my whip, é"], 0, &[]);
    assert_run(&dir, &["check"], 0, &["0 errors, 0 warnings"]);
    assert_run(&dir, &["test"], 0, &["2 passed, 0 failed"]);

    let dotnet = std::env::var_os("DOTNET_ROOT")
        .map_or("dotnet".into(), |root| Path::new(&root).join("dotnet"));
    let built = Command::new(dotnet)
        .args(["build", "--disable-build-servers", "-warnaserror"])
        .current_dir(&dir)
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stdout)
    );
    let manifest = std::fs::read_to_string(dir.join("package.json")).unwrap();
    std::fs::write(
        dir.join("package.json"),
        manifest.replace("server.cs", "bin/Debug/net10.0/Resource.dll"),
    )
    .unwrap();
    std::fs::remove_file(dir.join("server.cs")).unwrap();
    assert_run(&dir, &["test"], 0, &["2 passed, 0 failed"]);
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn the_scripts_in_their_pages_pass_the_check() {
    let block = |page: &str, fence: &str| {
        page.split(&format!("```{fence}\n"))
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
            .to_owned()
    };
    let (cs, node) = (
        include_str!("../../../docs/csharp.md"),
        include_str!("../../../docs/node.md"),
    );
    let files = [
        TRUST_ALL,
        ("resources/cs/server.cs", &block(cs, "cs")),
        ("resources/guestbook/server.mjs", &block(node, "mjs")),
        ("resources/guestbook/package.json", &block(node, "json")),
    ];
    assert_run(
        scratch_server(&files).unwrap().path(),
        &["check"],
        0,
        &["0 errors, 0 warnings"],
    );
}
