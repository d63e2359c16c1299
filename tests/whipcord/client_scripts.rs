//! Client scripts in their own process, under `join`.

use serde_json::json;
use whipcord_client_sync::Client;
use whipcord_client_sync::scripts::{ClientScripts, Launcher, ScriptEvent};

use crate::support::{Served, eventually};

fn manifest(name: &str, script: &str) -> (String, String) {
    (
        format!("resources/{name}/package.json"),
        json!({ "name": name, "kcds": { "client": script } }).to_string(),
    )
}

#[test]
fn join_runs_them_and_prints_what_they_ask_for() {
    let script = "kcds.ui.Key.bind('v', function() kcds.ui.Camera.setThirdPerson({ height = 2 }) print(kcds.players.LocalPlayer.nickname) end)";
    let served = Served::files(
        &[
            manifest("ui", "c.lua"),
            ("resources/ui/c.lua".into(), script.into()),
        ],
        &[],
    );
    let mut join = served
        .join(&["--json", "--press", "v", "--name", "Ada"])
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(join.stdout.take().unwrap()));
    let objects = lines
        .take(600)
        .map(|line| serde_json::from_str::<serde_json::Value>(&line.unwrap()).unwrap());
    let news: Vec<_> = objects
        .filter(|line| line["type"] == "camera" || line["resource"] == "ui")
        .take(2)
        .collect();
    _ = (join.kill(), join.wait());
    assert_eq!(news[0]["text"], "Ada");
    assert_eq!(
        (
            news[1]["thirdPerson"]["distance"].as_f64(),
            news[1]["thirdPerson"]["height"].as_f64()
        ),
        (Some(3.0), Some(2.0))
    );
}

fn until_logged(client: &Client, scripts: &mut ClientScripts, text: &str) {
    let has_it = |event: &ScriptEvent| matches!(event, ScriptEvent::Log(line) if line.to_string().contains(text));
    eventually(text, || {
        scripts
            .update(client, &client.events())
            .iter()
            .any(has_it)
            .then_some(())
    });
}

#[test]
fn a_runaway_costs_its_resource_and_never_the_connection_and_a_restart_brings_it_back() {
    let bad = "kcds.ui.Key.bind('l', () => { for (;;) kcds.ui.Camera.isThirdPerson(); });
        kcds.ui.Key.bind('r', () => /^(a+)+$/.test('a'.repeat(60) + '!')); console.log('up');";
    let good = "kcds.ui.Key.bind('p', function() print('pong') end) print('up')";
    let files = [
        manifest("bad", "c.js"),
        ("resources/bad/c.js".into(), bad.into()),
        manifest("good", "c.lua"),
        ("resources/good/c.lua".into(), good.into()),
    ];
    let mut served = Served::files(&files, &[]);
    let client = Client::connect(&served.options("a")).unwrap();
    let scripts = &mut ClientScripts::new(Launcher::new(
        env!("CARGO_BIN_EXE_whipcord").into(),
        vec!["script-process".into()],
    ));
    until_logged(&client, scripts, "[good] up");
    scripts.press("l");
    until_logged(
        &client,
        scripts,
        "[bad] c.js:1: the script ran past its time limit",
    );
    served.enter("restart bad");
    until_logged(&client, scripts, "[bad] up");
    scripts.press("r");
    until_logged(
        &client,
        scripts,
        "[bad] is stopped: its client script ran past its time limit",
    );
    scripts.press("p");
    until_logged(&client, scripts, "[good] pong");
    assert_eq!(served.count("left"), 0);
}
