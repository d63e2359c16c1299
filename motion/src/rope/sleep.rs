//! Decides when a rope has come to rest.

use super::STEP_RATE;
use super::lanes::Vector;

/// A rope is still while every point stays within this many metres of where it was.
const STILL_DISTANCE: f32 = 0.001;
/// On scenery, the solver's errors let a slack rope creep although friction should hold it. So there
/// that distance doubles with each second that the rope is left alone, up to this.
const CREEP_DISTANCE: f32 = 0.03;
/// A rope sleeps after being still for this many steps. That is long enough not to mistake the top
/// of a long rope's swing for rest.
const STILL_STEPS: u32 = STEP_RATE as u32;
/// The number of steps between two checks.
const CHECK_STEPS: u32 = 36;

/// Detects rest from positions. Speeds would mislead, because they flicker in a contact and drop to
/// zero at the end of every swing.
#[derive(Clone, Debug)]
pub(super) struct SleepTracker {
    marks: Vec<Vector<f32>>,
    steps: u32,
    next_check: u32,
    /// The steps since anything else woke the rope.
    undisturbed: u32,
}

impl SleepTracker {
    pub fn new(segment_count: usize) -> Self {
        Self {
            marks: vec![Vector::default(); segment_count],
            steps: 0,
            next_check: CHECK_STEPS,
            undisturbed: 0,
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.steps >= STILL_STEPS
    }

    pub fn wake(&mut self) {
        (self.steps, self.next_check, self.undisturbed) = (0, CHECK_STEPS, 0);
    }

    /// Lets `steps` pass, after which the points are at `positions`.
    pub fn watch(
        &mut self,
        steps: u32,
        is_on_scenery: bool,
        positions: impl Iterator<Item = Vector<f32>> + Clone,
    ) {
        self.steps += steps;
        self.undisturbed = self.undisturbed.saturating_add(steps);
        if self.steps < self.next_check {
            return;
        }
        self.next_check += CHECK_STEPS;
        let seconds = if is_on_scenery {
            self.undisturbed / STILL_STEPS
        } else {
            0
        };
        let most = (STILL_DISTANCE * (1 << seconds.min(8)) as f32).min(CREEP_DISTANCE);
        let strayed = |(now, mark): (Vector<f32>, &Vector<f32>)| (now - *mark).length() > most;
        if positions.clone().zip(&self.marks).any(strayed) {
            for (mark, now) in self.marks.iter_mut().zip(positions) {
                *mark = now;
            }
            (self.steps, self.next_check) = (0, CHECK_STEPS);
        }
    }
}
