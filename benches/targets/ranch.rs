//! What a full round of the ranch costs: eight herders and sixty cattle.

#[path = "../../src/commands/demo/herder.rs"]
mod herder;

use std::time::{Duration, Instant};

use herder::{GATE, Herder};

use crate::report;
use crate::support::{Served, eventually, whipcord};

const SETTINGS: &str = include_str!("../../examples/ranch/server.json");
const BIG_HERD: u32 = 1;

/// The share of a core for eight players who walk in circles, on a server with no resources.
fn baseline() -> f64 {
    let served = Served::files(&[("server.json", SETTINGS)], &[]);
    let walkers = Vec::from_iter((0..8).map(|rank| served.client(&format!("Walker {rank}"))));
    let (cpu, started) = (served.cpu_seconds(), Instant::now());
    while let seconds @ ..15.0 = started.elapsed().as_secs_f64() {
        for (turn, walker) in (0..).zip(&walkers) {
            walker.walk(3.0 * glam::DVec2::from_angle(seconds + f64::from(turn)));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    (served.cpu_seconds() - cpu) / started.elapsed().as_secs_f64()
}

pub fn ranch() {
    let walking = baseline();
    let folder = tempfile::tempdir().unwrap();
    let made = whipcord()
        .args(["new", "--template"])
        .arg(folder.path().join("resources/ranch"))
        .output();
    assert!(made.unwrap().status.success());
    std::fs::write(folder.path().join("server.json"), SETTINGS).unwrap();
    let served = Served::folder(folder.path(), &[]);
    let mut herders: Vec<_> = (0..8)
        .map(|rank| Herder::new(served.client(&format!("Herder {rank}")), 7 * rank))
        .collect();
    let has = |herder: &Herder, name: &str| {
        herder
            .client
            .scene()
            .widgets()
            .any(|(_, widget)| widget.name == name)
    };
    eventually("the round", || {
        herders.iter_mut().for_each(|herder| herder.play(BIG_HERD));
        has(&herders[0], "clock").then_some(())
    });
    assert_eq!(herders[0].client.scene().npcs().len(), 60);

    let received = |herders: &[Herder]| -> Vec<u64> {
        herders
            .iter()
            .map(|herder| herder.client.traffic().bytes_received)
            .collect()
    };
    let (cpu, first, started) = (served.cpu_seconds(), received(&herders), Instant::now());
    let (mut last, mut last_at, mut busiest) = (first.clone(), started, 0.0_f64);
    let rate = |now: &[u64], then: &[u64], since: Instant| {
        let most = now.iter().zip(then).map(|(now, then)| now - then).max();
        most.unwrap() as f64 / 1000.0 / since.elapsed().as_secs_f64()
    };
    while has(&herders[0], "clock") && started.elapsed() < Duration::from_secs(60) {
        herders.iter_mut().for_each(|herder| herder.play(BIG_HERD));
        std::thread::sleep(Duration::from_millis(50));
        if last_at.elapsed() > Duration::from_secs(5) {
            let now = received(&herders);
            busiest = busiest.max(rate(&now, &last, last_at));
            (last, last_at) = (now, Instant::now());
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    let cattle = herders[0].client.scene().npcs().iter();
    let penned = cattle.filter(|npc| npc.stance.position.y > GATE.y).count();
    println!("  8 bots penned {penned} of 60 cattle in {seconds:.0} s");
    let share = (served.cpu_seconds() - cpu) / seconds;
    report(
        "the server and its scripts",
        100.0 * share,
        "% of a core",
        5.0,
    );
    println!(
        "  that is {:.2} times the cost of 8 players who only walk",
        share / walking
    );
    report(
        "the client that gets most",
        rate(&received(&herders), &first, started),
        "KB/s",
        8.0,
    );
    report("its busiest five seconds", busiest, "KB/s", 8.0);
}
