//! What sampling a pose costs with 2 keys and with 32, for the same joints.
//!
//! `cargo bench -p whipcord-motion --bench sampling`

use std::hint::black_box;
use std::time::Instant;

use glam::DVec2;
use whipcord_motion::{
    Actor, Animation, AnimationState, Body, Definition, DefinitionId, Key, Library, Playable,
    Playhead, Playing, Poser, Skeleton, Stance,
};

const KEY_COUNTS: [u32; 2] = [2, 32];
const TARGET_RATIO: f64 = 1.3;
const LENGTH: f64 = 4.0;
const ROUNDS: usize = 101;
/// Too many for a branch predictor to learn their order.
const POSES_A_ROUND: usize = 20_000;

/// A spline through unevenly spaced keys that turn each joint about all three axes.
fn animation(joints: &[&str], keys: u32, random: &mut fastrand::Rng) -> Animation {
    let key = |index: u32| {
        let shift = if index == 0 || index == keys - 1 {
            0.0
        } else {
            (random.f64() - 0.5) * 0.8
        };
        let mut turn = || [(); 3].map(|()| random.f64() * 180.0 - 90.0);
        let pose = joints
            .iter()
            .map(|joint| (joint.to_string(), turn()))
            .collect();
        Key {
            time: (f64::from(index) + shift) / f64::from(keys - 1) * LENGTH,
            pose,
            ..Key::default()
        }
    };
    Animation::new((0..keys).map(key).collect())
}

fn nanoseconds_a_pose(poser: &mut Poser, library: &Library, times: &[f64], body: &mut Body) -> f64 {
    let head = Playhead {
        start: 0.0,
        offset: 0.0,
        speed: 1.0,
    };
    let playing = Playing {
        take: 0,
        definition: Some(DefinitionId(0)),
        head,
        looped: true,
        blend_at: DVec2::ZERO,
    };
    let state = AnimationState {
        pose: Some(playing),
        ..AnimationState::default()
    };
    let actor = Actor {
        id: 0,
        stance: Stance::default(),
        performance: &state,
    };
    let started = Instant::now();
    for &now in times {
        poser.pose(black_box(actor), library, &(), now, body);
        black_box(&body.joints);
    }
    started.elapsed().as_secs_f64() * 1e9 / times.len() as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let skeleton = Skeleton::humanoid();
    let names: Vec<&str> = skeleton
        .joints()
        .iter()
        .map(|joint| joint.name.as_str())
        .collect();
    let (mut poser, mut body) = (Poser::new(skeleton.clone()), Body::default());
    let mut random = fastrand::Rng::with_seed(1);
    let times: Vec<f64> = (0..POSES_A_ROUND).map(|_| random.f64() * LENGTH).collect();

    println!(
        "A whole pose at random times: medians of {ROUNDS} interleaved rounds of {POSES_A_ROUND}"
    );
    println!("joints keyed    2 keys   32 keys   ratio   under {TARGET_RATIO}");
    for joints in [
        &["RightArm"][..],
        &["Spine", "RightArm", "RightForeArm", "RightHand"],
        &names,
    ] {
        let libraries = KEY_COUNTS.map(|keys| {
            let definition = Definition::single("", animation(joints, keys, &mut random));
            Library::from([(DefinitionId(0), Playable::new(&definition, &skeleton))])
        });
        let round = |index: usize| {
            let mut costs = [0.0; 2];
            // Each goes first in every other round, so that drift in the machine's speed favours
            // neither.
            for which in [index % 2, 1 - index % 2] {
                costs[which] = nanoseconds_a_pose(&mut poser, &libraries[which], &times, &mut body);
            }
            costs
        };
        let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(round).collect();
        let [few, many] = [0, 1].map(|which| median(rounds.iter().map(|costs| costs[which])));
        let ratio = median(rounds.iter().map(|[few, many]| many / few));
        let verdict = if ratio < TARGET_RATIO {
            "met"
        } else {
            "MISSED"
        };
        println!(
            "{:>12} {few:>6.0} ns {many:>6.0} ns {ratio:>7.2}   {verdict}",
            joints.len()
        );
    }
}
