//! The real `whipcord serve` under the real `whipcord bots`.

use crate::measure::{Crowd, Measured, Server, measure};
use crate::support::{Served, whipcord};

impl Server for Served {
    fn cpu_seconds(&self) -> f64 {
        Served::cpu_seconds(self)
    }

    fn memory_bytes(&self) -> u64 {
        Served::memory_bytes(self)
    }

    fn mark(&mut self) {
        self.enter("profile");
    }
}

const WHIPS: (&str, &str) = (
    "resources/whips/server.js",
    include_str!("resource/whips.js"),
);

pub fn run(crowd: Crowd, settings: &[&str]) -> Measured {
    run_bots(&mut serve(&[WHIPS], settings), crowd)
}

/// Also gives the mean time of a tick, in milliseconds.
pub fn run_among_props(crowd: Crowd, props: u32, centre_x: f64) -> (Measured, f64) {
    let layout = format!("module.exports = {{ COUNT: {props}, CENTRE_X: {centre_x} }};");
    let spawner = (
        "resources/props/server.js",
        include_str!("resource/props.js"),
    );
    let mut served = serve(
        &[WHIPS, spawner, ("resources/props/layout.js", &layout)],
        &[],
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

fn serve(files: &[(&str, &str)], settings: &[&str]) -> Served {
    let arguments: Vec<&str> = ["maxPlayers=2000"]
        .iter()
        .chain(settings)
        .flat_map(|&each| ["--set", each])
        .collect();
    Served::files(files, &arguments)
}

fn run_bots(served: &mut Served, crowd: Crowd) -> Measured {
    let mut bots = whipcord();
    bots.args(["bots", &served.address, "--json"])
        .args(["--count", &crowd.players.to_string()])
        .args(["--for", &crowd.seconds.to_string()])
        .args(["--spread", &crowd.spread_metres.to_string()])
        .env("WHIPCORD_HOME", served.home.path());
    measure(served, &mut bots, crowd)
}
