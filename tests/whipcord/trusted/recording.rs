use super::{csharp, node_manifest};
use crate::support::{Served, scratch_server, whipcord};

#[test]
#[ignore = "needs .NET and Node.js"]
fn a_replay_repeats_both_from_the_recording_without_running_them_or_keeping_a_secret() {
    let node = "const fs = require('node:fs');
        fs.appendFileSync('runs.txt', 'x');
        kcds.core.Exports.register('dice', async () => (await fs.promises.stat('.'), Math.random()));
        kcds.core.Events.on('playerReady', (player) => player.emit('token', kcds.core.Config.get('token')));
        kcds.core.Events.on('consoleCommand', () => { process.stderr.write('bye\\n'); process.exit(1); });";
    let cs = csharp(
        r#"Events.On("playerReady", async (Player player) => {
        var x = (await Exports.Get("node", "dice").Invoke()).AsNumber();
        await Task.Delay(20);
        Log.Info("spawned", Prop.Spawn("barrel", new Vector3(x, Random.Shared.NextDouble(), player.Position.Z)).Position); });"#,
    );
    let settings = r#"{ "trust": "*", "config": { "node": { "token": { "env": "TOKEN" } } } }"#;
    let files = [
        ("server.json", settings),
        ("resources/cs/server.cs", &cs),
        ("resources/node/server.js", node),
        ("resources/node/package.json", &node_manifest("node")),
    ];
    let (folder, mut command) = (scratch_server(&files).unwrap(), whipcord());
    let recording = folder.path().join("run.rec");
    command.env("TOKEN", "hunter2-hunter2");
    let mut served = Served::by(
        command,
        folder.path(),
        &["--record", recording.to_str().unwrap()],
    );
    let client = served.client("a");
    let spawned = served
        .expect("[cs] spawned")
        .split_once("[cs]")
        .unwrap()
        .1
        .to_owned();
    served.enter("profile");
    let row = served.expect(" MiB ");
    let mebibytes: f64 = row
        .split(" MiB")
        .next()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(mebibytes > 10.0, "{row}");
    served.enter("end");
    served.expect("stopped node after an error");
    served.write("resources/cs/server.cs", csharp(&format!("// {spawned}")));
    served.enter("restart cs");
    served.expect("started cs");
    drop(client);
    served.stop();

    std::fs::write(folder.path().join("resources/node/server.js"), "edited").unwrap();
    let output = whipcord()
        .arg("replay")
        .arg(&recording)
        .env("PATH", "")
        .env_remove("DOTNET_ROOT")
        .output()
        .unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    let printed = [&*spawned, "[node] bye", "exit code 1"];
    assert!(
        output.ends_with(": identical\n") && printed.iter().all(|text| output.contains(text)),
        "{output}"
    );
    assert_eq!(
        std::fs::read_to_string(folder.path().join("resources/node/runs.txt")).unwrap(),
        "x"
    );

    // The runtimes' messages are in Base64 there.
    let reader = whipcord_scripting_boundary::recording::Reader::new(
        std::fs::File::open(&recording).unwrap(),
    )
    .unwrap();
    let mut tapes = String::new();
    for record in reader.flatten() {
        if let whipcord_scripting_boundary::recording::Record::Read(
            _,
            whipcord_scripting_boundary::Found::Text(text),
        ) = record
        {
            tapes += &String::from_utf8_lossy(
                &base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text)
                    .unwrap_or_default(),
            );
        }
    }
    assert!(tapes.contains("***************") && !tapes.contains("hunter2"));
}
