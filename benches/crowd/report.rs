//! Prints what was measured, and each figure beside its target.

use crate::measure::{Measured, SEND_HZ};

/// A move can fall either side of a send, so the full rate is taken to be 95 % of the send rate.
pub const FULL_RATE_HZ: f64 = SEND_HZ * 0.95;

pub enum Target {
    AtMost(f64),
    Under(f64),
    AtLeast(f64),
}

pub fn judge(what: &str, figure: f64, target: Target) {
    let (words, limit, met) = match target {
        Target::AtMost(limit) => ("at most", limit, figure <= limit),
        Target::Under(limit) => ("under", limit, figure < limit),
        Target::AtLeast(limit) => ("at least", limit, figure >= limit),
    };
    let places = if figure.fract() == 0.0 { 0 } else { 2 };
    println!(
        "  {what}: {figure:.places$} (target: {words} {limit}; {})",
        if met { "met" } else { "MISSED" }
    );
}

/// A cost means little unless everyone stayed.
pub fn judge_attendance(run: &Measured) {
    let absent = f64::from(run.crowd.players) - run.figure("connected") + run.figure("dropped");
    judge(
        "players who failed to join or were dropped",
        absent,
        Target::AtMost(0.0),
    );
}

pub fn judge_full_rate(run: &Measured) {
    let rate = run.figure("updatesPerClientPerSecond") / run.figure("visibleMean");
    judge(
        "updates a second of each player in view",
        rate,
        Target::AtLeast(FULL_RATE_HZ),
    );
}

pub fn costs(server: &str, run: &Measured) {
    println!(
        "  {server}: {} players in a {:.0} m square for {} s; {:.3} cores; {:.1} MiB ({:.1} when empty)",
        run.crowd.players,
        run.crowd.spread_metres,
        run.crowd.seconds,
        run.cores,
        run.full_mib,
        run.empty_mib
    );
}

pub fn costs_and_updates(server: &str, run: &Measured) {
    costs(server, run);
    println!(
        "    a client sees {:.1}: {:.0} updates/s in {:.2} KB/s, aged {:.0} ms (median), {:.0} (p99), {:.0} (most)",
        run.figure("visibleMean"),
        run.figure("updatesPerClientPerSecond"),
        run.kilobytes_per_client_second(),
        run.figure("updateAgeMs/p50"),
        run.figure("updateAgeMs/p99"),
        run.figure("updateAgeMs/max"),
    );
}

pub fn datagrams(run: &Measured) {
    println!(
        "    a client gets {:.1} UDP datagrams/s of {:.0} bytes, and sends {:.1} of {:.0}; {} clients dropped",
        run.figure("datagramsPerClientPerSecond"),
        run.figure("datagramBytesMean"),
        run.figure("sentDatagramsPerClientPerSecond"),
        run.figure("sentDatagramBytesMean"),
        run.figure("dropped"),
    );
}
