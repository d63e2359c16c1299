//! Importing every clip of a model, against only parsing it and sampling every clip at 60 Hz.
//!
//! `cargo bench --workspace --bench import -- [MODEL]`

#[path = "../tests/retarget/reference.rs"]
mod reference;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use whipcord_motion::Skeleton;
use whipcord_retarget::{JointMap, Model, Options};

const ROUNDS: usize = 9;
const REPEATS: u32 = 5;
const TARGET_RATIO: f64 = 10.0;

/// The processor time of this process, which has one thread, where the system tells it.
fn cpu_seconds() -> Option<f64> {
    Some(
        std::fs::read_to_string("/proc/self/schedstat")
            .ok()?
            .split(' ')
            .next()?
            .parse::<f64>()
            .ok()?
            / 1e9,
    )
}

fn milliseconds(work: fn(&Path), path: &Path) -> f64 {
    let (cpu, wall) = (cpu_seconds(), Instant::now());
    (0..REPEATS).for_each(|_| work(path));
    let seconds = cpu_seconds()
        .zip(cpu)
        .map_or(wall.elapsed().as_secs_f64(), |(after, before)| {
            after - before
        });
    seconds * 1000.0 / f64::from(REPEATS)
}

fn parse_and_sample(path: &Path) {
    let file = reference::File::open(path);
    for clip in file
        .gltf
        .animations()
        .filter_map(|animation| animation.name())
    {
        let tracks = file.tracks(clip);
        for frame in 0..=(reference::seconds(&tracks) * 60.0).round() as u16 {
            tracks
                .iter()
                .for_each(|track| _ = black_box(track.value(f32::from(frame) / 60.0)));
        }
    }
}

fn import(path: &Path) {
    let model = Model::open(path, path.parent().unwrap()).unwrap();
    let retargeter = model
        .retargeter(&Skeleton::humanoid(), &JointMap::new())
        .unwrap();
    for clip in model.clip_names() {
        black_box(retargeter.import(clip, &Options::default()).unwrap());
    }
}

fn main() -> ExitCode {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/gltf/Knight.glb");
    let path = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"))
        .map_or_else(beside, PathBuf::from);
    let Ok(clips) = whipcord_retarget::clip_names(&path) else {
        eprintln!("{} is not a model: give the path of one", path.display());
        return ExitCode::FAILURE;
    };
    let rounds: Vec<[f64; 2]> = (0..ROUNDS)
        .map(|_| {
            [
                milliseconds(parse_and_sample, &path),
                milliseconds(import, &path),
            ]
        })
        .collect();
    let [baseline, ours] = [0, 1].map(|side| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[side]).collect();
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    let verdict = if ours <= baseline * TARGET_RATIO {
        "met"
    } else {
        "MISSED"
    };
    println!("{} clips, processor time, median of {ROUNDS}", clips.len());
    println!("parse and sample at 60 Hz  {baseline:7.1} ms");
    println!("import                     {ours:7.1} ms");
    println!(
        "ratio                      {:7.2}    target {TARGET_RATIO}: {verdict}",
        ours / baseline
    );
    ExitCode::SUCCESS
}
