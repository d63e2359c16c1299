//! Scripts that run away.

use std::sync::mpsc;
use std::time::Instant;

use whipcord_resources::ServerFolder;
use whipcord_scripting_boundary::{
    Command, Death, Input, Launcher, ProcessEvent, ScriptProcess, Setup, Tick,
};

use crate::commands::run;
use crate::support::{PATIENCE, scratch_server};

const BACKTRACKS: &str = "string.find(('a'):rep(200), ('a*'):rep(30) .. 'b')";
const SETTINGS: (&str, &str) = (
    "server.json",
    r#"{ "trust": "*", "scriptMemoryLimit": 64 }"#,
);

/// Checks a server with one script, which must be stopped for this cause.
fn assert_stopped(engine: &str, file: &str, script: &str, cause: &str) {
    let engine = if engine.is_empty() {
        String::new()
    } else {
        format!(r#""engine": "{engine}","#)
    };
    let manifest = format!(
        r#"{{ "name": "bad", "kcds": {{ "edition": 2, {engine} "serverScripts": ["{file}"] }} }}"#
    );
    let files = [
        SETTINGS,
        ("resources/bad/package.json", &manifest),
        (&format!("resources/bad/{file}"), script),
    ];
    run(scratch_server(&files).unwrap().path(), &["check"], 1, cause);
}

#[test]
fn a_sandboxed_script_is_stopped_at_each_limit() {
    assert_stopped("", "server.js", "for (;;) {}", "time limit");
    assert_stopped("", "server.lua", "while true do end", "time limit");
    assert_stopped("", "server.lua", BACKTRACKS, "time limit");
    assert_stopped(
        "",
        "server.js",
        "const all = []; for (;;) all.push(new ArrayBuffer(1 << 20))",
        "scriptMemoryLimit",
    );
    assert_stopped(
        "",
        "server.js",
        "(function deeper() { deeper(); deeper() })()",
        "recursed too deeply",
    );
    assert_stopped(
        "",
        "server.lua",
        "local function deeper() return 1 + deeper() end deeper()",
        "so the resource is stopped",
    );
}

/// Starts a runaway and a bystander in a script process, and returns how that ends.
fn death_by(file: &str, script: &str) -> Death {
    let files = [
        SETTINGS,
        (&format!("resources/bad/{file}"), script),
        ("resources/good/server.js", ""),
    ];
    let server = scratch_server(&files).unwrap();
    let folder = ServerFolder::open(server.path(), &[]).unwrap();
    let setup = Setup {
        settings: folder.settings.clone(),
        skeleton: None,
        catalog: None,
        seed: [0; 32],
        unix_epoch: 0.0,
        last_id: 0,
    };
    let launcher = Launcher::new(
        env!("CARGO_BIN_EXE_whipcord").into(),
        vec!["script-process".into()],
    );
    let (sender, events) = mpsc::channel();
    let process = ScriptProcess::spawn(&launcher, &setup, Vec::new(), move |event| {
        _ = sender.send(event)
    })
    .unwrap();
    let start = Command::Start(vec!["good".into(), "bad".into()]);
    process.send(Tick::new(
        0.0,
        vec![
            Input::Resources(folder.load().resources),
            Input::Command(start),
        ],
    ));
    let started = Instant::now();
    // It spins, because Wine 8 gives the caller's own processor time when it is asked for a child's.
    while started.elapsed() < PATIENCE {
        match events.try_recv() {
            Ok(ProcessEvent::Died(death)) => return death,
            Ok(ProcessEvent::Batch(batch)) => panic!("it lived: {batch:?}"),
            _ => std::hint::spin_loop(),
        }
    }
    panic!("{file} was never stopped");
}

#[test]
fn the_supervisor_kills_a_script_that_cant_be_interrupted_and_names_it() {
    for (file, script, cause) in [
        ("server.lua", BACKTRACKS, "time"),
        ("server.js", "'x'.repeat(2 ** 30)", "memory"),
    ] {
        let death = death_by(file, script);
        assert!(death.cause.contains(cause), "{death:?}");
        assert_eq!(
            (death.culprit.as_deref(), &death.survivors[..]),
            (Some("bad"), &["good".to_owned()][..])
        );
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_script_in_node_calls_the_api_and_is_stopped() {
    let call = "const { x } = kcds.world.Prop.spawn('crate', { x: 7, y: 0, z: 0 }).position;";
    assert_stopped(
        "node",
        "server.js",
        &format!("{call} process.exit(x)"),
        "exit code 7",
    );
    assert_stopped("node", "server.js", "for (;;) {}", "time limit");
    assert_stopped("node", "server.js", "\nnull.name", "server.js:2");
}

#[test]
#[ignore = "needs .NET"]
fn a_script_in_dotnet_is_stopped() {
    let script = |body| {
        format!("public class Bad : Script {{ public override void OnStart() {{ {body} }} }}")
    };
    assert_stopped(
        "",
        "Bad.cs",
        &script("System.Environment.Exit(7);"),
        "exit code 7",
    );
    assert_stopped("", "Bad.cs", &script("while (true) { }"), "time limit");
}
