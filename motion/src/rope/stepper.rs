//! Sorts the ropes that are awake into batches.

use wide::{f32x4, f32x8};

use super::batch::Batch;
use super::material::Features;
use super::{Rope, STEP_RATE};

/// Ropes can share a batch if these are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Work {
    features: Features,
    substeps: u32,
}

/// Sorting by these fields groups the ropes that can share a batch, with ropes of similar length
/// next to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    work: Work,
    segment_count: usize,
    rope: usize,
}

/// Advances ropes in time. It holds only working storage, so any stepper can step any rope. The
/// [module's documentation](super) has an example.
#[derive(Debug, Default)]
pub struct Stepper {
    queue: Vec<Entry>,
    one: Batch<f32>,
    four: Batch<f32x4>,
    eight: Batch<f32x8>,
}

impl Stepper {
    /// Advances every rope by `steps` ÷ [`STEP_RATE`] seconds, several at a time across SIMD lanes.
    pub fn step(&mut self, ropes: &mut [Rope], steps: u32) {
        self.enqueue(ropes, steps);
        self.queue.sort_unstable();
        for entries in self
            .queue
            .chunk_by(|a, b| a.work == b.work)
            .flat_map(|alike| alike.chunks(8))
        {
            let mut chosen = [0; 8];
            for (rope, entry) in chosen.iter_mut().zip(entries) {
                *rope = entry.rope;
            }
            let (chosen, features) = (&chosen[..entries.len()], entries[0].work.features);
            match chosen.len() {
                1 => self.one.run(ropes, chosen, features, steps),
                2..=4 => self.four.run(ropes, chosen, features, steps),
                _ => self.eight.run(ropes, chosen, features, steps),
            }
        }
    }

    /// The same as [`Stepper::step`], one rope at a time: the reference for tests and benchmarks.
    pub fn step_scalar(&mut self, ropes: &mut [Rope], steps: u32) {
        self.enqueue(ropes, steps);
        for entry in &self.queue {
            self.one
                .run(ropes, &[entry.rope], entry.work.features, steps);
        }
    }

    /// Queues the ropes that need simulating, and finishes the call for the others.
    fn enqueue(&mut self, ropes: &mut [Rope], steps: u32) {
        self.queue.clear();
        if steps == 0 {
            return;
        }
        self.queue.reserve(ropes.len());
        for (index, rope) in ropes.iter_mut().enumerate() {
            if rope.paused {
                rope.driven = false;
                continue;
            }
            if rope.is_asleep() {
                rope.commit_drive();
                continue;
            }
            rope.catch_teleport(f64::from(steps) / STEP_RATE);
            let work = Work {
                features: rope.features(),
                substeps: rope.substeps_in(steps),
            };
            // A shape that comes or goes with a drive changes the coefficients, as a setting would.
            // So does a tied rope's length.
            if work.features.pulled != (rope.material.pull > 0.0) || rope.tie.is_some() {
                rope.material = rope.material_inputs().material();
            }
            if work.substeps == 0 {
                rope.plan_anchor_motion(steps).finish(rope);
            } else {
                self.queue.push(Entry {
                    work,
                    segment_count: rope.segments.len(),
                    rope: index,
                });
            }
        }
    }
}
