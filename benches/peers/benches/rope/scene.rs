//! The rope and the motion that every contender gets, and how they are timed.

use std::time::{Duration, Instant};

use glam::DVec3;

pub const SEGMENTS: u8 = 20;
pub const LENGTH: f64 = 1.6;
pub const FRAME_SECONDS: f64 = 1.0 / 60.0;
pub const FRAMES: usize = 180;
/// Each table's runs go on for this long for each contender, and at least three times.
const BUDGET: Duration = Duration::from_millis(400);

/// A hand beside its body that swings a figure of eight, at up to about 4 m/s, starting from rest.
pub fn hand(seconds: f64) -> DVec3 {
    let swing = |radius: f64, rate: f64| radius * (1.0 - (rate * seconds).cos());
    DVec3::new(
        0.35 + swing(0.15, 4.0),
        swing(0.4, 6.0) - 0.2,
        1.2 + swing(0.25, 12.0),
    )
}

/// What one run found.
#[derive(Default)]
pub struct Outcome {
    /// The mean time of a frame.
    pub micros: f64,
    /// The greatest error of the whole length in any frame, as a share of it.
    pub stretch: f64,
    /// Every point at the end.
    pub points: Vec<DVec3>,
}

impl Outcome {
    /// Counts the time that `frame` takes.
    pub fn time(&mut self, frame: impl FnOnce()) {
        let start = Instant::now();
        frame();
        self.micros += start.elapsed().as_secs_f64() * 1e6 / FRAMES as f64;
    }

    /// Counts the stretch of a rope that passes through `points`.
    pub fn gauge(&mut self, points: &[DVec3]) {
        let length: f64 = points
            .windows(2)
            .map(|ends| ends[0].distance(ends[1]))
            .sum();
        self.stretch = self.stretch.max((length / LENGTH - 1.0).abs());
    }
}

/// A contender.
pub trait Subject {
    /// Builds the scene, untimed, and plays [`FRAMES`] frames.
    fn run(&self) -> Outcome;
}

/// Each subject's fastest run. They take turns, so that a busy machine slows them alike.
pub fn measure(subjects: &[&dyn Subject]) -> Vec<Outcome> {
    let start = Instant::now();
    let mut best: Vec<Outcome> = subjects.iter().map(|subject| subject.run()).collect();
    let mut rounds = 1;
    while rounds < 3 || start.elapsed() < BUDGET * subjects.len() as u32 {
        for (subject, best) in subjects.iter().zip(&mut best) {
            let outcome = subject.run();
            if outcome.micros < best.micros {
                *best = outcome;
            }
        }
        rounds += 1;
    }
    best
}
