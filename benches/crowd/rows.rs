//! The rows of the table. Some share a run, which is then made only once.

use std::cell::OnceCell;
use std::f64::consts::PI;

use crate::measure::{Crowd, Measured};
use crate::options::Options;
use crate::plot::{Comparison, Measure};
use crate::report::Target::{AtLeast, AtMost, Under};
use crate::report::{
    self, FULL_RATE_HZ, costs_and_updates, judge, judge_attendance, judge_full_rate,
};
use crate::{baseline, colyseus, ours};

pub type Row = fn(&Table) -> Vec<Comparison>;

pub const ROWS: [(&str, Row); 7] = [
    ("colyseus", beside_colyseus),
    ("dense", dense),
    ("wide", wide),
    ("growth", growth),
    ("props", props),
    ("joining", joining),
    ("bytes", bytes),
];

pub struct Table<'a> {
    options: &'a Options,
    dense: OnceCell<Measured>,
    wide: OnceCell<Measured>,
}

impl<'a> Table<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            dense: OnceCell::new(),
            wide: OnceCell::new(),
        }
    }

    fn crowd(&self, players: u32, spread_metres: f64, seconds: u32) -> Crowd {
        Crowd {
            players: self.options.scaled(players),
            spread_metres,
            seconds: self.options.seconds.unwrap_or(seconds),
        }
    }

    fn dense(&self) -> &Measured {
        self.dense
            .get_or_init(|| ours::run(self.crowd(500, 50.0, 10), &[]))
    }

    fn wide(&self) -> &Measured {
        self.wide
            .get_or_init(|| ours::run(self.crowd(1000, 1000.0, 60), &[]))
    }
}

fn beside_colyseus(table: &Table) -> Vec<Comparison> {
    let ours = ours::run(table.crowd(100, 50.0, 10), &[]);
    report_at_full_rate("Whipcord", &ours);
    let peer = match colyseus::run(ours.crowd) {
        Ok(peer) => peer,
        Err(reason) => {
            println!("  Colyseus was NOT MEASURED: {reason}");
            return Vec::new();
        }
    };
    costs_and_updates("Colyseus", &peer);
    let compare = |(what, measure, most)| {
        let comparison = Comparison::new(measure, &ours, "Colyseus", &peer);
        judge(
            &format!("{what}, as a share of Colyseus's"),
            comparison.ratio(),
            AtMost(most),
        );
        comparison
    };
    [
        ("CPU", Measure::Cpu, 1.0),
        ("bytes a client", Measure::Bytes, 0.5),
        ("memory", Measure::Memory, 0.5),
    ]
    .map(compare)
    .into()
}

fn dense(table: &Table) -> Vec<Comparison> {
    let ours = table.dense();
    let comparison = beside_baseline(ours, 1.5);
    judge(
        "KB/s a client",
        ours.kilobytes_per_client_second(),
        AtMost(25.0),
    );
    judge(
        "updates a second of each of the nearest 20",
        ours.figure("nearestUpdatesPerSecond"),
        AtLeast(FULL_RATE_HZ),
    );
    judge(
        "longest wait for an update, in ms",
        ours.figure("stalestMs"),
        AtMost(1000.0),
    );
    judge(
        "oldest update on arrival, in ms",
        ours.figure("updateAgeMs/max"),
        AtMost(1000.0),
    );
    vec![comparison]
}

fn wide(table: &Table) -> Vec<Comparison> {
    let ours = table.wide();
    let comparison = beside_baseline(ours, 1.3);
    judge_full_rate(ours);
    let kib_each = |mebibytes: f64| mebibytes * 1024.0 / f64::from(ours.crowd.players);
    judge(
        "KiB that each player adds",
        kib_each(ours.full_mib - ours.empty_mib),
        Under(150.0),
    );
    println!(
        "  KiB a player, counting the empty server too: {:.2}",
        kib_each(ours.full_mib)
    );
    vec![comparison]
}

fn growth(table: &Table) -> Vec<Comparison> {
    // Those who met at the spawn stay in view for 25 m more, which must be small beside this.
    const VIEW_METRES: f64 = 500.0;
    let in_view = f64::from(table.options.scaled(100)) / 10.0;
    let [(few, few_see), (many, many_see)] = [100, 1000].map(|players| {
        let spread =
            VIEW_METRES / view_per_side(in_view / f64::from(table.options.scaled(players) - 1));
        let run = ours::run(
            table.crowd(players, spread.round(), 10),
            &[&format!("viewDistance={VIEW_METRES}")],
        );
        report_at_full_rate("Whipcord", &run);
        (
            run.cores / f64::from(run.crowd.players),
            run.figure("visibleMean"),
        )
    });
    judge(
        "difference in how many each sees, in %",
        (many_see / few_see - 1.0).abs() * 100.0,
        AtMost(20.0),
    );
    println!(
        "  CPU a player: {:.0} and {:.0} µs a second",
        few * 1e6,
        many * 1e6
    );
    judge(
        "growth of CPU a player, in %",
        (many / few - 1.0) * 100.0,
        AtMost(20.0),
    );
    Vec::new()
}

/// The view distance, in sides of the square, at which a player sees this share of the others.
/// Those near an edge see fewer, which weighs more in a small square.
fn view_per_side(share_seen: f64) -> f64 {
    // The chance that two random points of a unit square are within this distance.
    let chance = |distance: f64| {
        PI * distance.powi(2) - 8.0 / 3.0 * distance.powi(3) + distance.powi(4) / 2.0
    };
    (1..10_000)
        .map(|step| f64::from(step) / 10_000.0)
        .find(|&distance| chance(distance) >= share_seen)
        .unwrap_or(1.0)
}

fn props(table: &Table) -> Vec<Comparison> {
    let (many, mut without) = (table.options.scaled(100_000), None);
    for (props, place, centre_x) in [
        (0, "at all", 0.0),
        (many, "out of view", 2000.0),
        (many, "all around", 0.0),
    ] {
        let (run, tick_ms) = ours::run_among_props(table.crowd(100, 50.0, 10), props, centre_x);
        report_at_full_rate(&format!("{props} props {place}, {tick_ms} ms a tick"), &run);
        match without {
            Some(without) => judge(
                "growth of tick time, in %",
                (tick_ms / without - 1.0) * 100.0,
                AtMost(10.0),
            ),
            None => without = Some(tick_ms),
        }
    }
    Vec::new()
}

fn joining(table: &Table) -> Vec<Comparison> {
    let run = table.dense();
    costs_and_updates("Whipcord", run);
    println!(
        "  joining takes {:.0} ms (median), {:.0} (p99)",
        run.figure("joinMs/p50"),
        run.figure("joinMs/p99")
    );
    judge(
        "players who got in",
        run.figure("connected"),
        AtLeast(run.crowd.players.into()),
    );
    Vec::new()
}

fn bytes(table: &Table) -> Vec<Comparison> {
    for run in [table.dense(), table.wide()] {
        costs_and_updates("Whipcord", run);
        judge(
            "bytes an update",
            run.figure("bytesPerUpdate"),
            AtMost(10.0),
        );
    }
    Vec::new()
}

fn report_at_full_rate(name: &str, run: &Measured) {
    costs_and_updates(name, run);
    judge_attendance(run);
    judge_full_rate(run);
}

fn beside_baseline(ours: &Measured, most_times: f64) -> Comparison {
    costs_and_updates("Whipcord", ours);
    report::datagrams(ours);
    let bare = baseline::run(ours);
    report::costs("bare quinn", &bare);
    report::datagrams(&bare);
    judge_attendance(ours);
    let comparison = Comparison::new(Measure::Cpu, ours, "bare quinn", &bare);
    judge(
        "CPU, in times the baseline's",
        comparison.ratio(),
        AtMost(most_times),
    );
    comparison
}
