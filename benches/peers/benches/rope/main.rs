//! The rope beside a rapier3d joint chain, SIMD beside the scalar reference, and the cost of each
//! level of detail.
//!
//! `cargo bench --manifest-path benches/peers/Cargo.toml --bench rope`, with `-- peer`, `-- simd`
//! or `-- detail` for one table.

mod crowd;
mod rapier_chain;
mod scene;

use whipcord_motion::rope::{Detail, Stepper};
use whipcord_motion::{Collide, PropKind};

use crate::crowd::Crowd;
use crate::rapier_chain::{RapierChain, Tuning};
use crate::scene::{FRAMES, Subject, measure};

const CROWD: usize = 256;

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    println!(
        "Times are per 60 Hz frame: the fastest of several runs of {FRAMES} frames, taken in turn."
    );
    for (name, table) in [("peer", peer as fn()), ("simd", simd), ("detail", detail)] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            table();
        }
    }
}

fn peer() {
    let tunings = [
        Tuning::default(),
        Tuning {
            warm_joints: true,
            ..Tuning::default()
        },
        Tuning {
            substeps: 12,
            warm_joints: true,
        },
        Tuning {
            substeps: 32,
            warm_joints: true,
        },
        Tuning {
            substeps: 64,
            warm_joints: false,
        },
    ];
    let details = [Detail::Full, Detail::Reduced, Detail::Minimal];
    let ours = details.map(|detail| Crowd {
        detail,
        ..Crowd::new(1, PropKind::Rope, Collide::Nothing)
    });
    let mut subjects: Vec<&dyn Subject> = ours.iter().map(|ours| ours as &dyn Subject).collect();
    let chains = tunings.map(RapierChain);
    subjects.extend(chains.iter().map(|chain| chain as &dyn Subject));
    let results = measure(&subjects);

    println!("\nOne rope of 20 segments, swung by a hand, with no collisions");
    println!(
        "{:<44} {:>9} {:>14} {:>12}",
        "", "µs", "worst stretch", "times Full"
    );
    let names = details
        .iter()
        .map(|detail| format!("whipcord, {detail:?}"))
        .chain(tunings.iter().map(Tuning::to_string));
    for (name, result) in names.zip(&results) {
        let (micros, ratio) = (result.micros, result.micros / results[0].micros);
        println!(
            "{name:<44} {micros:>9.2} {:>12.5} % {ratio:>12.1}",
            result.stretch * 100.0
        );
    }
}

fn simd() {
    println!("\n{CROWD} of 20 segments, each driven and stepped");
    println!(
        "{:<44} {:>9} {:>9} {:>9} {:>12}",
        "", "scalar µs", "SIMD µs", "speed-up", "apart, m"
    );
    for (name, kind, collide) in [
        ("ropes, floor", PropKind::Rope, Collide::Floor),
        ("whips, floor", PropKind::Whip, Collide::Floor),
        (
            "ropes, floor and the holder's 9 capsules",
            PropKind::Rope,
            Collide::FloorAndBodies,
        ),
        (
            "whips, floor and the holder's 9 capsules",
            PropKind::Whip,
            Collide::FloorAndBodies,
        ),
    ] {
        let simd = Crowd::new(CROWD, kind, collide);
        let results = measure(&[
            &Crowd {
                step: Stepper::step_scalar,
                ..simd
            },
            &simd,
        ]);
        let (scalar, simd) = (&results[0], &results[1]);
        let apart = scalar
            .points
            .iter()
            .zip(&simd.points)
            .map(|(a, b)| a.distance(*b))
            .fold(0.0, f64::max);
        let speed_up = scalar.micros / simd.micros;
        println!(
            "{name:<44} {:>9.0} {:>9.0} {speed_up:>9.2} {apart:>12.1e}",
            scalar.micros, simd.micros
        );
    }
}

fn detail() {
    println!(
        "\nµs for each of {CROWD} on the SIMD path, given the floor and the holder's 9 capsules"
    );
    println!(
        "{:<44} {:>9} {:>9} {:>9} {:>9}",
        "", "Full", "Reduced", "Minimal", "asleep"
    );
    for kind in [PropKind::Rope, PropKind::Whip] {
        let full = Crowd::new(CROWD, kind, Collide::FloorAndBodies);
        let [reduced, minimal] =
            [Detail::Reduced, Detail::Minimal].map(|detail| Crowd { detail, ..full });
        print!("{:<44}", format!("{kind:?}"));
        for result in measure(&[
            &full,
            &reduced,
            &minimal,
            &Crowd {
                asleep: true,
                ..full
            },
        ]) {
            print!(" {:>9.3}", result.micros / CROWD as f64);
        }
        println!();
    }
}
