//! The rows of the table.

use crate::measure::{Crowd, Measured};
use crate::options::Options;
use crate::plot::{Comparison, Measure};
use crate::report::Target::{AtLeast, AtMost, Under};
use crate::report::{describe, judge, judge_attendance};
use crate::{colyseus, ours};

pub type Row = fn(&Options) -> Vec<Comparison>;

pub const ROWS: [(&str, Row); 6] = [
    ("colyseus", beside_colyseus),
    ("dense", dense),
    ("wide", wide),
    ("joining", joining),
    ("state", state),
    ("props", props),
];

fn crowd(options: &Options, players: u32, spread_metres: f64, seconds: u32) -> Crowd {
    Crowd {
        players: options.scaled(players),
        spread_metres,
        seconds: options.seconds.unwrap_or(seconds),
        style: "steady",
    }
}

fn described(server: &str, run: Measured) -> Measured {
    describe(server, &run);
    judge_attendance(&run);
    run
}

fn beside_colyseus(options: &Options) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    for style in ["steady", "mouse"] {
        let ours = described(
            "Whipcord",
            ours::run(Crowd {
                style,
                ..crowd(options, 100, 50.0, 10)
            }),
        );
        let peer = match colyseus::run(ours.crowd) {
            Ok(peer) => described("Colyseus", peer),
            Err(reason) => {
                println!("  Colyseus was NOT MEASURED: {reason}");
                return Vec::new();
            }
        };
        for (what, measure, most) in [
            ("CPU", Measure::Cpu, 0.7),
            ("bytes", Measure::Bytes, 0.4),
            ("memory", Measure::Memory, 0.4),
        ] {
            let comparison = Comparison::new(measure, &ours, "Colyseus", &peer);
            judge(
                &format!("{what}, as a share of Colyseus's"),
                comparison.ratio(),
                AtMost(most),
            );
            comparisons.push(comparison);
        }
        for figure in ["shownErrorMm/p50", "shownErrorMm/p99", "shownDelayMs/p50"] {
            judge(figure, ours.figure(figure), AtMost(peer.figure(figure)));
        }
    }
    comparisons
}

fn dense(options: &Options) -> Vec<Comparison> {
    let ours = described("Whipcord", ours::run(crowd(options, 500, 50.0, 10)));
    let released = described("the released build", ours::run_released(ours.crowd));
    let compare = |(what, measure, most)| {
        let comparison = Comparison::new(measure, &ours, "released", &released);
        judge(
            &format!("{what}, as a share of the released build's"),
            comparison.ratio(),
            Under(most),
        );
        comparison
    };
    [("CPU", Measure::Cpu, 0.7), ("memory", Measure::Memory, 0.5)]
        .map(compare)
        .into()
}

fn wide(options: &Options) -> Vec<Comparison> {
    let ours = described("Whipcord", ours::run(crowd(options, 2000, 1500.0, 60)));
    judge("cores", ours.cores, Under(1.0));
    judge(
        "shown error of the nearest 20, in mm (p99)",
        ours.figure("nearestShownErrorMm/p99"),
        Under(50.0),
    );
    Vec::new()
}

fn figure(summary: &serde_json::Value, path: &str) -> f64 {
    summary
        .pointer(path)
        .and_then(|found| found.as_f64())
        .unwrap_or(f64::NAN)
}

fn joining(options: &Options) -> Vec<Comparison> {
    let crowd = crowd(options, 500, 50.0, 1);
    let [joining, playing] = ours::run_joining(crowd);
    judge(
        "players who got in",
        figure(&joining, "/connected"),
        AtLeast(crowd.players.into()),
    );
    judge(
        "ms until 99 % are in",
        figure(&joining, "/joinMs/p99"),
        AtMost(2000.0),
    );
    println!(
        "  the 20 who were playing show each other {} ms late (p99)",
        figure(&playing, "/shownDelayMs/p99")
    );
    judge(
        "their shown error, in mm (p99)",
        figure(&playing, "/shownErrorMm/p99"),
        Under(50.0),
    );
    Vec::new()
}

fn state(options: &Options) -> Vec<Comparison> {
    let crowd = crowd(options, 100, 50.0, 50);
    let [late, holding] = ours::run_with_state(crowd);
    judge(
        "holders who stayed",
        figure(&holding, "/connected"),
        AtLeast(crowd.players.into()),
    );
    judge(
        "latecomers who got in",
        figure(&late, "/connected"),
        AtLeast(5.0),
    );
    println!(
        "  the latecomers were in after {} ms",
        figure(&late, "/joinMs/p99")
    );
    Vec::new()
}

fn props(options: &Options) -> Vec<Comparison> {
    let many = options.scaled(100_000);
    let [(without, tick_without), (with, tick_with)] = [0, many].map(|props| {
        let (run, tick_ms) = ours::run_among_props(crowd(options, 100, 50.0, 10), props, 2000.0);
        (
            described(
                &format!("{props} props out of view, {tick_ms} ms a tick"),
                run,
            ),
            tick_ms,
        )
    });
    judge(
        "growth of tick time, in %",
        (tick_with / tick_without - 1.0) * 100.0,
        AtMost(10.0),
    );
    judge(
        "bytes a prop",
        (with.full_mib - without.full_mib) * f64::from(1 << 20) / f64::from(many),
        Under(600.0),
    );
    Vec::new()
}
