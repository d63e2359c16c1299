//! Prints what was measured, and each figure beside its target.

use crate::measure::Measured;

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

pub fn describe(server: &str, run: &Measured) {
    let crowd = run.crowd;
    println!(
        "  {server}: {} {} players in a {:.0} m square for {} s; {:.3} cores; {:.1} MiB ({:.1} when empty)",
        crowd.players,
        crowd.style,
        crowd.spread_metres,
        crowd.seconds,
        run.cores,
        run.full_mib,
        run.empty_mib
    );
    println!(
        "    a client sees {:.1}: {:.0} updates/s in {:.2} KB/s; shown {:.0} ms late and {:.0} mm off (median), {:.0} mm (p99)",
        run.figure("visibleMean"),
        run.figure("updatesPerClientPerSecond"),
        run.kilobytes_per_client_second(),
        run.figure("shownDelayMs/p50"),
        run.figure("shownErrorMm/p50"),
        run.figure("shownErrorMm/p99"),
    );
}
