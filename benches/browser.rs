//! The page's own client in Chromium: its size, the time from a link to playing, the cost of posing, and its clock.
//! Run `scripts/set-up` and `scripts/build-web` first. Name some parts to run only those: `load`, `pose`, `clock`, `ranch`
//! or `editor`.

#[path = "../tests/whipcord/support.rs"]
mod support;

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use support::{Served, eventually, whipcord};

const HOLDERS: usize = 200;
const FRAME: Duration = Duration::from_micros(16_667);
const LOOP_SECONDS: f64 = 1.2;
/// Everyone swings a whip that is simulated, and collides with the floor and with bodies.
const SWING: &str = "const keys = [20, 150, 20].map((angle, index) => ({ time: index * 0.6, pose: { RightArm: [angle, 0, 0] } }));
    kcds.characters.Animations.define('swing', { keys });
    kcds.core.Events.on('playerReady', (player) => {
      player.setPhysicalProp({ kind: 'whip', physics: { collide: 1 } });
      player.playAnimation('swing');
    });";

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for (name, run) in [
        ("load", load as fn()),
        ("pose", pose),
        ("clock", clock),
        ("ranch", ranch),
        ("editor", editor),
    ] {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            run();
        }
    }
}

fn load() {
    for (transport, visit) in in_browser(&["load"]).as_object().unwrap() {
        let figure = |name: &str| visit[name].as_f64().unwrap();
        report(
            &format!("first load, {transport}"),
            figure("bytes") / 1e6,
            "MB",
            1.0,
        );
        report(
            &format!("from link to playing, {transport}"),
            figure("seconds"),
            "s",
            3.0,
        );
    }
}

fn ranch() {
    let calls = in_browser(&["draws"]).as_f64().unwrap();
    report("with 8 players and 60 cattle", calls, "draw calls", 99.0);
    let counts: Vec<f64> = serde_json::from_value(in_browser(&["crack"])).unwrap();
    let prompt = counts.iter().filter(|&&frames| frames == 1.0).count();
    report(
        &format!(
            "{prompt} of {} presses show in the next frame; the slowest",
            counts.len()
        ),
        counts.iter().copied().fold(0.0, f64::max),
        "frames",
        1.0,
    );
}

fn editor() {
    for (name, answers) in in_browser(&["drags"]).as_object().unwrap() {
        let mut answers: Vec<f64> = serde_json::from_value(answers.clone()).unwrap();
        answers.sort_by(f64::total_cmp);
        let (count, middle) = (answers.len(), answers[answers.len() / 2]);
        let what = format!(
            "{count} moves of the {name}: {middle:.1} ms at the median, and at the 95th percentile"
        );
        report(&what, answers[count * 95 / 100], "ms", 16.0);
    }
    for (name, seconds) in in_browser(&["library"]).as_object().unwrap() {
        report(
            &format!("100 clips, from the drop until {name}"),
            seconds.as_f64().unwrap(),
            "s",
            2.0,
        );
    }
}

/// The native client and the browser take turns, so that both meet the same load on the machine.
fn pose() {
    let (served, link) = serve();
    let count = (HOLDERS - 1).to_string();
    let mut bots = whipcord()
        .args([
            "bots",
            &served.address,
            "--count",
            &count,
            "--spread",
            "30",
            "--for",
            "600",
        ])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let (mut native, mut posing, mut whole) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..3 {
        native.extend(pose_natively(&served));
        for frame in in_browser(&["pose", &link]).as_array().unwrap() {
            assert_eq!(frame["whips"], HOLDERS);
            posing.push(frame["pose"].as_f64().unwrap());
            whole.push(frame["whole"].as_f64().unwrap());
        }
    }
    bots.kill().unwrap();
    bots.wait().unwrap();
    let [native, posing, whole] = [native, posing, whole].map(median);
    println!(
        "  native {native:.2} ms, browser {posing:.2} ms, and {whole:.2} ms with the frame encoded and read"
    );
    report(
        "posing in the browser",
        posing / native,
        "times native",
        2.0,
    );
}

/// Returns the milliseconds of each frame, at 60 Hz.
fn pose_natively(served: &Served) -> Vec<f64> {
    let mut client = served.client("Native");
    eventually("every whip", || {
        let players = client.update().players().iter();
        (players.filter(|player| !player.lash.is_empty()).count() == HOLDERS).then_some(())
    });
    let frame = |_| {
        let started = Instant::now();
        client.update();
        let took = started.elapsed();
        sleep(FRAME.saturating_sub(took));
        took.as_secs_f64() * 1000.0
    };
    (0..420).map(frame).collect::<Vec<_>>().split_off(120)
}

fn clock() {
    let (served, link) = serve();
    let results = in_browser(&["clock", &link, &served.address]);
    for (transport, differences) in results.as_object().unwrap() {
        // The two may have looked in different loops of the animation.
        let apart = |difference: &Value| {
            let loops = difference.as_f64().unwrap() / LOOP_SECONDS;
            (loops - loops.round()).abs() * LOOP_SECONDS * 1000.0
        };
        let worst = differences
            .as_array()
            .unwrap()
            .iter()
            .map(apart)
            .reduce(f64::max);
        report(
            &format!("animation time apart at worst, {transport}"),
            worst.unwrap(),
            "ms",
            5.0,
        );
    }
}

/// Returns a server, and its link.
fn serve() -> (Served, String) {
    let settings = r#"{ "maxPlayers": 210, "connectionsPerAddress": 210 }"#;
    let files = [
        ("resources/swing/server.js", SWING),
        ("server.json", settings),
    ];
    let served = Served::files(&files, &["--web"]);
    let link = format!("http://{}/", served.address);
    (served, link)
}

fn in_browser(arguments: &[&str]) -> Value {
    let home = tempfile::tempdir().unwrap();
    let output = Command::new("node")
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/viewer/page"))
        .arg("browser/benchmarks/run.js")
        .args(arguments)
        .env("WHIPCORD", env!("CARGO_BIN_EXE_whipcord"))
        .env("WHIPCORD_HOME", home.path())
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "the browser's half failed");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn report(what: &str, figure: f64, unit: &str, most: f64) {
    let verdict = if figure <= most { "met" } else { "MISSED" };
    println!("  {what}: {figure:.2} {unit} (target: at most {most}; {verdict})");
}
