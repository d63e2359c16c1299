//! C# and Node.js beside the sandbox, through the real binary.

use std::time::{Duration, Instant};

use crate::support::{Served, cpu_seconds, eventually, resident_bytes};
use crate::{mebibytes, percentile, report};

const RUNS: usize = 9;
/// Each job's name, and how often it is done in one run.
const JOBS: [(&str, u32); 5] = [
    ("change", 20_000),
    ("position", 200_000),
    ("event", 5_000),
    ("handler", 5_000),
    ("loop", 2_000_000),
];

const JAVASCRIPT: &str = "
    const { Events } = kcds.core, prop = kcds.world.Prop.spawn('barrel', { x: 0, y: 0, z: 0 });
    let sum = 0;
    const jobs = {
      change(count) { for (let i = 0; i < count; i++) prop.position = { x: i % 100, y: 1, z: 0 }; },
      position(count, player) { for (let i = 0; i < count; i++) sum += player.position.x; },
      event(count, player) { for (let i = 0; i < count; i++) Events.emit('nothing', player, i); },
      loop(count) { let own = 0; for (let i = 0; i < count; i++) own += Math.sqrt(i) * (i % 7); sum += own; },
    };
    Events.on('heard', (player, number) => void (sum += number));
    Events.on('job', (name, count, player) => jobs[name](count, player));";

const CSHARP: &str = r#"public class Main : Script { public override void OnStart() {
    var (prop, sum) = (Prop.Spawn("barrel", new Vector3()), 0.0);
    Events.On("heard", (Player player, double number) => { sum += number; });
    Events.On("job", (string name, int count, Player player) =>
    {
        var own = 0.0;
        if (name == "change") for (var i = 0; i < count; i++) prop.Position = new Vector3(i % 100, 1, 0);
        if (name == "position") for (var i = 0; i < count; i++) own += player.Position.X;
        if (name == "event") for (var i = 0; i < count; i++) Events.Emit("nothing", player, i);
        if (name == "loop") for (var i = 0; i < count; i++) own += Math.Sqrt(i) * (i % 7);
        sum += own;
    });
} }"#;

/// It hands each job on, except for the one in which it calls the other's handler itself.
const DRIVER: &str = "kcds.core.Events.on('consoleCommand', (name, [count]) => {
    const [player] = kcds.players.Player.all();
    if (name === 'handler') for (let i = 0; i < count; i++) kcds.core.Events.emit('heard', player, i);
    else kcds.core.Events.emit('job', name, Number(count), player);
    console.log('finished');
});";

fn median(mut measure: impl FnMut(usize) -> Duration) -> f64 {
    percentile(
        &mut Vec::from_iter((0..RUNS).map(|run| measure(run).as_secs_f64())),
        0.5,
    )
}

fn timed(served: &mut Served, line: &str, answer: &str) -> Duration {
    let began = Instant::now();
    served.enter(line);
    served.expect(answer);
    began.elapsed()
}

fn serve(engine: &str, file: &str, script: &str) -> Served {
    let manifest =
        |name, engine| format!(r#"{{ "name": "{name}", "kcds": {{ "engine": "{engine}" }} }}"#);
    let files = [
        ("server.json", r#"{ "trust": "*", "scriptTimeLimit": 60 }"#),
        ("resources/driver/server.js", DRIVER),
        (
            "resources/driver/package.json",
            &manifest("driver", "quickjs"),
        ),
        (&format!("resources/main/{file}"), script),
        ("resources/main/package.json", &manifest("main", engine)),
    ];
    Served::files(&files, &["--watch"])
}

/// The runtime's process, which is the larger of the script process's two children.
fn runtime_of(served: &Served) -> Option<u32> {
    let tasks = std::fs::read_dir(format!("/proc/{}/task", served.script_pid()?)).ok()?;
    let children: String = tasks
        .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("children")).ok())
        .collect();
    children
        .split_whitespace()
        .filter_map(|pid| pid.parse().ok())
        .max_by_key(|pid| resident_bytes(*pid))
}

pub fn runtimes() {
    for (name, engine, file, script) in [
        ("QuickJS", "quickjs", "server.js", JAVASCRIPT),
        ("Node.js", "node", "server.js", JAVASCRIPT),
        ("C#", "quickjs", "server.cs", CSHARP),
    ] {
        let mut served = serve(engine, file, script);
        let mut client = served.client("a");
        let is_trusted = name != "QuickJS";
        for (job, count) in JOBS {
            let seconds = median(|_| timed(&mut served, &format!("{job} {count}"), "finished"));
            let (what, each) = (format!("{name}, {job}"), 1e6 * seconds / f64::from(count));
            match job {
                "change" if is_trusted => report(&what, each, "µs", 25.0),
                "position" if is_trusted => report(&what, each, "µs", 1.0),
                _ => println!("  {what}: {each:.3} µs"),
            }
        }

        let saving = median(|run| {
            // No compiled version of it may be in the cache.
            let model = format!("barrel{run}_{}", fastrand::u64(..));
            let began = Instant::now();
            served.write(
                &format!("resources/main/{file}"),
                script.replace("barrel", &model),
            );
            eventually("the new prop", || {
                client
                    .update()
                    .props()
                    .any(|prop| prop.model() == model)
                    .then_some(())
            });
            began.elapsed()
        });
        report(
            &format!("{name}, from saving until a client shows it"),
            saving,
            "s",
            1.5,
        );
        // This passes over the lines of those restarts.
        timed(&mut served, "loop 1", "finished");
        let starting = median(|_| {
            timed(&mut served, "stop main", "stopped main");
            timed(&mut served, "start main", "started main")
        });
        report(&format!("{name}, starting"), starting, "s", 0.5);

        drop(client);
        if let Some(runtime) = runtime_of(&served) {
            std::thread::sleep(Duration::from_secs(2));
            let used = || served.cpu_seconds() + cpu_seconds(runtime);
            let (before, wait) = (used(), Duration::from_secs(20));
            std::thread::sleep(wait);
            report(
                &format!("{name}, idle, with its server"),
                100.0 * (used() - before) / wait.as_secs_f64(),
                "% of a core",
                0.5,
            );
            println!(
                "  {name}, its process: {:.0} MiB",
                mebibytes(resident_bytes(runtime))
            );
        }
    }
}
