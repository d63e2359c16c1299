//! The real `whipcord serve` under the real `whipcord bots`.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::measure::{Crowd, Measured, Server, measure};
use crate::process::Process;
use crate::support::{PATIENCE, Served, scratch_server, whipcord};

impl Server for Served {
    fn cpu_seconds(&self) -> f64 {
        Served::cpu_seconds(self)
    }

    fn memory_bytes(&self) -> u64 {
        self.proportional_bytes()
    }

    fn mark(&mut self) {
        self.enter("profile");
    }
}

const WHIPS: (&str, &str) = (
    "resources/whips/server.js",
    include_str!("resource/whips.js"),
);

/// Only so many bots read the movement that they get, which leaves the cores to the server.
const WATCHERS: &str = "100";

pub fn run(crowd: Crowd) -> Measured {
    run_bots(&mut serve(whipcord(), &[WHIPS]), crowd)
}

/// Builds the released commit first, unless that has been done.
pub fn run_released(crowd: Crowd) -> Measured {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(
        Command::new(root.join("scripts/build-released"))
            .arg("--release")
            .status()
            .unwrap()
            .success()
    );
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../released/whipcord-release");
    run_bots(&mut serve(Command::new(program), &[WHIPS]), crowd)
}

/// Has `crowd` join while 20 others are playing. It gives the summaries of both.
pub fn run_joining(crowd: Crowd) -> [Value; 2] {
    let served = serve(whipcord(), &[WHIPS]);
    let playing = Process::spawn(&mut bots(
        &served,
        Crowd {
            players: 20,
            seconds: 4,
            ..crowd
        },
    ));
    playing.await_stage("measuring", PATIENCE);
    let joining = Process::spawn(&mut bots(
        &served,
        Crowd {
            seconds: 1,
            ..crowd
        },
    ));
    [joining, playing].map(|bots| serde_json::from_str(&bots.next_line()).unwrap())
}

/// Gives `crowd` its state, and has five more join once all have it. It gives the summaries of both.
pub fn run_with_state(crowd: Crowd) -> [Value; 2] {
    let count = format!("module.exports = {};", crowd.players);
    let hoard = (
        "resources/hoard/server.js",
        include_str!("resource/hoard.js"),
    );
    let mut served = serve(whipcord(), &[hoard, ("resources/hoard/count.js", &count)]);
    let holding = Process::spawn(&mut bots(&served, crowd));
    std::thread::sleep(std::time::Duration::from_millis(400) * crowd.players);
    served.expect("the state is set");
    let late = Process::spawn(&mut bots(
        &served,
        Crowd {
            players: 5,
            seconds: 1,
            ..crowd
        },
    ));
    [late, holding].map(|bots| serde_json::from_str(&bots.next_line()).unwrap())
}

/// Also gives the mean time of a tick, in milliseconds.
pub fn run_among_props(crowd: Crowd, props: u32, centre_x: f64) -> (Measured, f64) {
    let layout = format!("module.exports = {{ COUNT: {props}, CENTRE_X: {centre_x} }};");
    let spawner = (
        "resources/props/server.js",
        include_str!("resource/props.js"),
    );
    let mut served = serve(
        whipcord(),
        &[WHIPS, spawner, ("resources/props/layout.js", &layout)],
    );
    served.expect("the props are in place");
    let measured = run_bots(&mut served, crowd);
    // The first profile covers the time before the measurement.
    served.expect("ticks: ");
    let line = served.expect("ticks: ");
    let mean = line
        .split_once(" ms each")
        .and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    (
        measured,
        mean.unwrap_or_else(|| panic!("no tick time in {line:?}")),
    )
}

fn serve(program: Command, files: &[(&str, &str)]) -> Served {
    let scratch = scratch_server(files).unwrap();
    let mut served = Served::by(program, scratch.path(), &["--set", "maxPlayers=2000"]);
    served.keep(scratch);
    served
}

fn bots(served: &Served, crowd: Crowd) -> Command {
    // With the same file, the bots would take on a part of the server's proportional set size.
    static COPY: LazyLock<&str> = LazyLock::new(|| {
        let copy = concat!(env!("CARGO_TARGET_TMPDIR"), "/whipcord-bots");
        std::fs::copy(whipcord().get_program(), copy).unwrap();
        copy
    });
    let mut bots = Command::new(*COPY);
    bots.args([
        "bots",
        &served.address,
        "--json",
        "--style",
        crowd.style,
        "--watchers",
        WATCHERS,
    ])
    .args(["--count", &crowd.players.to_string()])
    .args(["--for", &crowd.seconds.to_string()])
    .args(["--spread", &crowd.spread_metres.to_string()])
    .env("WHIPCORD_HOME", served.home.path());
    bots
}

fn run_bots(served: &mut Served, crowd: Crowd) -> Measured {
    let mut bots = bots(served, crowd);
    measure(served, &mut bots, crowd)
}
