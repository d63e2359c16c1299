//! Scripts that flood a crowd, and a crowd that floods the scripts.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::{Served, whipcord};
use crate::{mebibytes, percentile, report};

const CLIENTS: usize = 300;

/// Each is one round of a flood. `all` is every player, and `i` counts the rounds.
const FLOODS: [(&str, &str); 5] = [
    ("chat", "Chat.sendToAll('x'.repeat(200))"),
    ("events", "all[i % all.length].emit('e', 'x'.repeat(4000))"),
    (
        "state",
        "all[i % all.length].state.set('k' + (i % 127), 'x'.repeat(1000) + i)",
    ),
    ("props", "Prop.spawn('crate', { x: i % 10, y: 0, z: 0 })"),
    ("effects", "all[i % all.length].playAnimation('sparks')"),
];

const FLOODER: &str = "
Object.assign(globalThis, kcds.core, kcds.players, kcds.world, kcds.characters);
const events = Array.from({ length: 16 }, (_, i) => ({ time: i / 16, kind: 'effect', name: 'Fire.sparks.small' }));
Animations.define('sparks', { loop: true, keys: [{ time: 0, pose: {} }, { time: 1, pose: {} }], events });
let i = 0;
const flood = (rounds) => { const all = Player.all(); for (const end = i + rounds; i < end; i++) ROUND; };
Events.on('consoleCommand', () => { console.log('flooding'); START });";

/// Gives everyone a whip that swings from side to side, and prints the ticks and hits of each second.
const WHIPPING: &str = "
const yaws = (frame) => Array.from({ length: 12 }, (_, piece) => [170 * Math.sin(Math.PI * (frame / 10 - piece / 12)), 0]).flat();
kcds.characters.Animations.define('swing', {
  loop: true,
  keys: [0, 120, 0].map((angle, i) => ({ time: i / 2, pose: { RightArm: [angle, 0, 0] } })),
  lashTrack: { rate: 40, length: 2, space: 'body', frames: Array.from({ length: 41 }, (_, frame) => yaws(frame)) },
});
kcds.core.Events.on('playerReady', (player) => player.setPhysicalProp({ kind: 'whip', length: 2 }) && player.playAnimation('swing'));
let [ticks, hits] = [0, 0];
setInterval(() => ticks++, 1);
kcds.core.Events.on('consoleCommand', (name) => {
  console.log('counts', ticks, hits);
  [ticks, hits] = [0, 0];
  if (name === 'judge') kcds.core.Events.on('playerLashHit', () => hits++);
});";

/// A server with a crowd of bots in a square.
struct Crowded {
    served: Served,
    bots: Child,
}

impl Crowded {
    fn new(script: &str, edition: u32, metres: u32) -> Self {
        let counter = format!(
            "let ready = 0; kcds.core.Events.on('playerReady', () => ++ready == {CLIENTS} && console.log('all are here'))"
        );
        let files = [
            ("resources/r/server.js", script),
            ("resources/counter/server.js", &counter),
        ];
        let mut served = Served::files(
            &files,
            &[
                "--set",
                "maxPlayers=400",
                "--set",
                &format!("edition={edition}"),
            ],
        );
        let bots = whipcord()
            .args(["bots", &served.address, "--for", "600"])
            .args([
                "--count",
                &CLIENTS.to_string(),
                "--spread",
                &metres.to_string(),
            ])
            .env("WHIPCORD_HOME", served.home.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        served.expect("all are here");
        sleep(Duration::from_secs(2));
        Self { served, bots }
    }
}

impl Drop for Crowded {
    fn drop(&mut self) {
        _ = self.bots.kill();
        _ = self.bots.wait();
    }
}

/// Each flood as an endless loop, and as a timer that sends 500 rounds in every tick.
pub fn floods() {
    let starts = [
        ("in a loop", "flood(Infinity)"),
        ("from a timer", "setInterval(flood, 50, 500)"),
    ];
    let mut dropped = 0;
    for (how, start) in starts {
        for (kind, round) in FLOODS {
            let mut crowd = Crowded::new(
                &FLOODER.replace("ROUND", round).replace("START", start),
                2,
                50,
            );
            let served = &mut crowd.served;
            let (before, started) = (served.memory_bytes(), Instant::now());
            let (mut peak, mut stopped) = (before, None);
            served.enter("go");
            served.expect("flooding");
            while started.elapsed() < Duration::from_secs(5) {
                peak = peak.max(served.memory_bytes());
                if stopped.is_none() && served.count("so the resource is stopped") > 0 {
                    stopped = Some(format!(
                        "stopped after {:.2} s",
                        started.elapsed().as_secs_f64()
                    ));
                }
                sleep(Duration::from_millis(5));
            }
            dropped += served.count(" left: ");
            let stopped = stopped.unwrap_or("not stopped".into());
            let what = format!(
                "{kind} {how}, {stopped}; memory from {:.0} MiB",
                mebibytes(before)
            );
            report(&what, peak as f64 / before as f64, "times", 2.0);
        }
    }
    report(
        &format!("of {CLIENTS} clients, in all floods"),
        dropped as f64,
        "dropped",
        0.0,
    );
}

/// The tick rate with every player whipping in an 8 m square, beside the rate before anything
/// listens for hits.
pub fn hits() {
    for edition in [1, 2] {
        let mut crowd = Crowded::new(WHIPPING, edition, 8);
        // The bots walk into their square from where they spawn.
        sleep(Duration::from_secs(8));
        let served = &mut crowd.served;
        let mut count = |seconds: u64, command: &str| {
            let started = Instant::now();
            sleep(Duration::from_secs(seconds));
            served.enter(command);
            let line = served.expect("counts ");
            let mut numbers = line
                .rsplit(' ')
                .map(|word| word.parse::<f64>().unwrap() / started.elapsed().as_secs_f64());
            (numbers.next().unwrap(), numbers.next().unwrap())
        };
        count(0, "count");
        let (_, usual) = count(4, "judge");
        let (mut hits, mut ticks): (Vec<f64>, Vec<f64>) = (0..5).map(|_| count(2, "count")).unzip();
        let what = format!(
            "edition {edition}, {CLIENTS} whips, {:.0} hits and {:.1} ticks a second beside {usual:.1}; missed in the worst 2 s",
            percentile(&mut hits, 0.5),
            percentile(&mut ticks, 0.5)
        );
        report(
            &what,
            (100.0 - 100.0 * percentile(&mut ticks, 0.0) / usual).max(0.0),
            "% of ticks",
            5.0,
        );
    }
}
