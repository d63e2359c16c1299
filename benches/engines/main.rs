//! JavaScript's engines beside each other and beside Node.js, which must be on the `PATH`. A number
//! scales the work, as in `cargo bench --bench engines -- 0.01`.

use std::process::Command as Process;
use std::time::Instant;

use whipcord_harness::{Harness, LinkConditions};
use whipcord_resources::JsEngine;
use whipcord_scripting::ScriptHost;
use whipcord_scripting_boundary::{Command, Input};

/// As in the real script process.
#[global_allocator]
static ALLOCATOR: whipcord_scripting::CountingAllocator = whipcord_scripting::CountingAllocator;

const WORK: &str = include_str!("work.js");
const JOBS: [(&str, &str); 5] = [
    ("string", "building a 1 MB string with +="),
    ("map", "100,000 Map sets and deletes"),
    ("path", "A* on a 500 × 500 grid"),
    ("json", "JSON.parse of 5 MB"),
    ("sort", "sorting a million numbers"),
];

fn main() {
    let scale = std::env::args().find_map(|argument| argument.parse().ok());
    let scale = scale.unwrap_or(1.0);
    let run = move || {
        jobs(scale);
        bundle(scale);
        calls(scale);
        idle_memory();
    };
    let thread = std::thread::Builder::new().stack_size(ScriptHost::STACK_BYTES);
    thread.spawn(run).unwrap().join().unwrap();
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// A server with one resource, the default memory limit, and time enough for anything.
fn server(engine: JsEngine, script: &str) -> Harness {
    let manifest = serde_json::json!({ "name": "r", "kcds": { "engine": engine.name() } });
    let manifest = manifest.to_string();
    let files = [
        ("resources/r/package.json", manifest.as_str()),
        ("resources/r/server.js", script),
        ("server.json", r#"{ "scriptTimeLimit": 600 }"#),
    ];
    Harness::from_files(&files, 1).unwrap()
}

/// Sends a command, and gives the seconds that it took and the last line that it logged.
fn time(harness: &mut Harness, command: Command) -> (f64, String) {
    harness.take_log();
    let started = Instant::now();
    harness.send_input(Input::Command(command));
    let seconds = started.elapsed().as_secs_f64();
    let line = harness.take_log().pop().map(|line| line.text);
    (seconds, line.unwrap_or_default())
}

/// The median time of some tries, and the answer of that try.
fn median(tries: usize, attempt: impl FnMut() -> (f64, String)) -> (f64, String) {
    let mut results: Vec<_> = std::iter::repeat_with(attempt).take(tries).collect();
    results.sort_by(|a, b| a.0.total_cmp(&b.0));
    results.swap_remove(tries / 2)
}

fn on_engine(engine: JsEngine, job: &str, scale: f64) -> (f64, String) {
    let mut harness = server(engine, WORK);
    time(&mut harness, Command::Console(format!("{job} {scale}")));
    time(&mut harness, Command::Console(job.into()))
}

fn on_node(job: &str, scale: f64) -> (f64, String) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/engines/work.js");
    let mut node = Process::new("node");
    let output = node.args([script, job, &scale.to_string()]).output();
    let printed = String::from_utf8(output.expect("node is installed").stdout).unwrap();
    let (answer, seconds) = printed.trim().split_once(' ').unwrap();
    (seconds.parse().unwrap(), answer.to_owned())
}

fn jobs(scale: f64) {
    println!("Seconds. The target is 5 times faster than boa or within 3 times of Node,");
    println!("and at most 15 times as long as for a tenth of the work.");
    println!("{:32}     boa QuickJS    Node  growth", "");
    for (job, title) in JOBS {
        let boa = on_engine(JsEngine::Boa, job, scale);
        let quickjs = median(5, || on_engine(JsEngine::QuickJs, job, scale));
        let tenth = median(5, || on_engine(JsEngine::QuickJs, job, scale / 10.0));
        let node = median(5, || on_node(job, scale));
        assert_eq!([&boa.1, &quickjs.1], [&node.1; 2], "{title}");
        let (boa, quickjs, node, growth) = (boa.0, quickjs.0, node.0, quickjs.0 / tenth.0);
        let is_met = (5.0 * quickjs <= boa || quickjs <= 3.0 * node) && growth <= 15.0;
        println!(
            "{title:32} {boa:7.3} {quickjs:7.3} {node:7.3} {growth:7.1} {}",
            verdict(is_met)
        );
    }
}

/// From reading the files to the end of the script.
fn bundle(scale: f64) {
    let (mut script, mut count) = (String::new(), 0);
    while (script.len() as f64) < 2e6 * scale {
        count += 1;
        script += &format!(
            "function f{count}(a, b) {{ return a > {count} ? {{ sum: a + b }} : [a, b].map((n) => n * 2); }}\n"
        );
    }
    script += &format!("console.log(f{count}(1, 2).join())");
    let (seconds, answer) = median(3, || {
        let started = Instant::now();
        let mut harness = server(JsEngine::QuickJs, &script);
        let seconds = started.elapsed().as_secs_f64();
        (seconds, harness.take_log().remove(0).text)
    });
    assert_eq!(answer, "2,4");
    println!(
        "\nstarting a 2 MB bundle of {count} functions: {seconds:.3} s (target: under 1; {})",
        verdict(seconds < 1.0)
    );
}

fn calls(scale: f64) {
    let count = (20_000.0 * scale).ceil();
    let script = format!(
        "const prop = {};
        kcds.core.Events.on('consoleCommand', () => {{
          const [player] = kcds.players.Player.all();
          for (let n = 0; n < {count}; n++) player.setPhysicalProp(prop);
          console.log('done');
        }});",
        include_str!("../targets/whip.txt")
    );
    let [quickjs, boa] = [JsEngine::QuickJs, JsEngine::Boa].map(|engine| {
        let mut harness = server(engine, &script);
        harness.join("a", LinkConditions::LOOPBACK);
        let (seconds, answer) = median(21, || time(&mut harness, Command::Console("go".into())));
        assert_eq!(answer, "done");
        seconds * 1e6 / count
    });
    println!(
        "setPhysicalProp: {quickjs:.2} µs on QuickJS and {boa:.2} µs on boa (target: half; {})",
        verdict(2.0 * quickjs <= boa)
    );
}

/// As the console's `profile` shows it.
fn idle_memory() {
    let files = [
        ("resources/idle/server.js", ""),
        ("server.json", r#"{ "edition": 2 }"#),
    ];
    let mut harness = Harness::from_files(&files, 1).unwrap();
    let (_, row) = time(&mut harness, Command::Profile);
    let figure = row
        .split(" MiB")
        .next()
        .and_then(|start| start.rsplit(' ').next());
    let mebibytes: f64 = figure.unwrap().parse().unwrap();
    println!(
        "a resource on QuickJS that does nothing: {mebibytes} MiB (target: under 1; {})",
        verdict(mebibytes < 1.0)
    );
}
