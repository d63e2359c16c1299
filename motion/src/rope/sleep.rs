//! Decides when a rope has come to rest.

use super::STEP_RATE;
use super::lanes::Vector;

/// A rope is still while every point stays within this many metres of where it was.
const STILL_DISTANCE: f32 = 0.001;
/// It sleeps after this many steps of that: long enough not to catch a long rope at the top of a swing.
const STILL_STEPS: u32 = STEP_RATE as u32;
/// Steps from one look to the next.
const LOOK_STEPS: u32 = 36;

/// Watches positions rather than speeds, which flicker in a contact and vanish at the end of every swing.
#[derive(Clone, Debug)]
pub(super) struct Stillness {
    marks: Vec<Vector<f32>>,
    steps: u32,
    next_look: u32,
}

impl Stillness {
    pub fn new(segments: usize) -> Self {
        Self {
            marks: vec![Vector::default(); segments],
            steps: 0,
            next_look: LOOK_STEPS,
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.steps >= STILL_STEPS
    }

    pub fn disturb(&mut self) {
        (self.steps, self.next_look) = (0, LOOK_STEPS);
    }

    /// Lets `steps` pass, after which the points are at `positions`.
    pub fn watch(&mut self, steps: u32, positions: impl Iterator<Item = Vector<f32>> + Clone) {
        self.steps += steps;
        if self.steps < self.next_look {
            return;
        }
        self.next_look += LOOK_STEPS;
        let strayed =
            |(now, mark): (Vector<f32>, &Vector<f32>)| (now - *mark).length() > STILL_DISTANCE;
        if positions.clone().zip(&self.marks).any(strayed) {
            self.marks
                .iter_mut()
                .zip(positions)
                .for_each(|(mark, now)| *mark = now);
            self.disturb();
        }
    }
}
