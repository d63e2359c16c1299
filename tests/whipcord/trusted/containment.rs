use whipcord_client_sync::Client;

use super::{TRUST_ALL, csharp, node_manifest};
use crate::support::{Served, eventually, is_running};

const NODE: &str = "
    const kept = [], recurse = () => 1 + recurse(), later = (work) => () => require('node:timers').setTimeout(work, 10);
    const faults = {
      exit: () => process.exit(3),
      crash: () => process.kill(process.pid, 'SIGSEGV'),
      loop() { for (;;); },
      calls() { for (;;) kcds.players.Player.all(); },
      sleep: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
      overflow: later(recurse),
      ownLoop: later(() => faults.loop()),
      memory: later(function grow() { kept.push(Buffer.alloc(1e7, 1)); if (kept.length < 40) setImmediate(grow); }),
      heap: later(function grow() { kept.push(new Array(1e6).fill(0.5)); setImmediate(grow); }),
    };
    kcds.world.Prop.spawn('barrel', { x: 0, y: 0, z: 0 });
    kcds.core.Events.on('consoleCommand', (command, [name]) => faults[name]());";

const CSHARP: &str = r#"
    var kept = new List<byte[]>();
    int Recurse() => 1 + Recurse();
    Prop.Spawn("barrel", new Vector3());
    Events.On("consoleCommand", (string command, string[] names) =>
    {
        switch (names[0])
        {
            case "exit": Environment.Exit(3); break;
            case "crash": new Thread(() => throw new Exception("on a thread")).Start(); break;
            case "loop": for (;;);
            case "sleep": Timers.Delay(1).Wait(); break;
            case "overflow": Recurse(); break;
            case "memory": for (;;) kept.Add(new byte[10_000_000]);
        }
    });"#;

const TIME: &str = "ran past its time limit of 2 s";
const MEMORY: &str = "used more than 64 MiB";

fn sees_props(client: &mut Client, count: usize) {
    eventually("the props", || {
        (client.update().props().count() == count).then_some(())
    });
}

fn assert_each_stops_it_alone(own: &[(&str, &str)], faults: &[(&str, &str)]) {
    let others = [
        (
            "server.json",
            r#"{ "trust": ["bad"], "scriptMemoryLimit": 64, "scriptTimeLimit": 2 }"#,
        ),
        (
            "resources/good/server.lua",
            "kcds.world.Prop.spawn('crate', { x = 0, y = 0, z = 0 })",
        ),
    ];
    let mut served = Served::files(&[own, &others].concat(), &[]);
    let mut client = served.client("a");
    for (fault, cause) in faults {
        sees_props(&mut client, 2);
        served.enter(&format!("fault {fault}"));
        served.expect(cause);
        served.expect("stopped bad after an error");
        sees_props(&mut client, 1);
        served.enter("start bad");
    }
    assert_eq!(
        (
            served.count("started good"),
            served.count(" left: "),
            served.count("is replaced")
        ),
        (1, 0, 0)
    );
}

#[test]
#[ignore = "needs Node.js"]
fn every_fault_in_node_stops_its_resource_alone() {
    let faults = [
        ("exit", "ended its process with exit code 3"),
        ("crash", "crashed its process with signal 11"),
        ("loop", TIME),
        ("calls", TIME),
        ("sleep", TIME),
        (
            "overflow",
            "server.js:2: RangeError: Maximum call stack size exceeded (in a callback)",
        ),
        ("ownLoop", TIME),
        ("memory", MEMORY),
        ("heap", MEMORY),
    ];
    assert_each_stops_it_alone(
        &[
            ("resources/bad/server.js", NODE),
            ("resources/bad/package.json", &node_manifest("bad")),
        ],
        &faults,
    );
}

#[test]
#[ignore = "needs .NET"]
fn every_fault_in_csharp_stops_its_resource_alone() {
    let faults = [
        ("exit", "ended its process with exit code 3"),
        ("crash", "on a thread"),
        ("loop", TIME),
        ("sleep", TIME),
        ("overflow", "Stack overflow"),
        ("memory", MEMORY),
    ];
    assert_each_stops_it_alone(&[("resources/bad/server.cs", &csharp(CSHARP))], &faults);
}

#[test]
#[ignore = "needs .NET and Node.js"]
fn no_process_outlives_a_stop_or_a_killed_server_even_in_a_loop() {
    let node = "console.log('pids', process.pid, require('node:child_process').spawn('sleep', ['600']).pid);
        kcds.core.Events.on('consoleCommand', () => { console.log('looping'); for (;;); });";
    let cs = csharp(
        r#"Log.Info("pids", Environment.ProcessId, System.Diagnostics.Process.Start("sleep", "600").Id);"#,
    );
    let files = [
        TRUST_ALL,
        ("resources/cs/server.cs", &cs),
        ("resources/node/server.js", node),
        ("resources/node/package.json", &node_manifest("node")),
    ];
    let mut served = Served::files(&files, &["--set", "scriptTimeLimit=600"]);
    let next_pids = |served: &mut Served| -> Vec<u32> {
        let line = served.expect("] pids ");
        line.rsplit(' ')
            .take(2)
            .map(|pid| pid.parse().unwrap())
            .collect()
    };
    let have_ended = |pids: &[u32]| {
        eventually("their end", || {
            (!pids.iter().copied().any(is_running)).then_some(())
        })
    };
    let first = [next_pids(&mut served), next_pids(&mut served)];
    served.enter("restart cs");
    let left = [next_pids(&mut served), first[1].clone()].concat();
    have_ended(&first[0]);
    served.enter("loop");
    served.expect("looping");
    assert!(left.iter().copied().all(is_running));
    served.kill();
    have_ended(&left);
}
