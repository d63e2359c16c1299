//! Turns a lash's shapes into a track's frames, and mends what a low frame rate does to a fast lash.

use glam::{DVec3, Vec3Swizzles};
use whipcord_motion::{LashTrack, TrackSpace};

use super::PIECES;
use super::laying::{MOST_BEND, Pen, Shape, blend, floor, within};
use super::swing::Swing;
use crate::numbers::degrees_between;

/// The slowest piece turns by no more than this in a frame, and each piece further from it by [`LAG_EASING`] more.
const SLOWEST_TURN: f64 = 28.0;
const LAG_EASING: f64 = 20.0;
/// The way from one frame to the next is looked at in this many steps.
const STEPS_BETWEEN: u32 = 4;
const MENDING_ROUNDS: usize = 6;

struct Frame {
    time: f64,
    shape: Shape,
    /// How far above the floor it is kept, in metres.
    clearance: f64,
}

impl Swing<'_> {
    /// `shapes` has one for each hold.
    pub fn bake(&self, shapes: &[Shape]) -> LashTrack {
        let frame = |time: f64| {
            let (step, share) = self.locate(time);
            Frame {
                time,
                shape: blend(&shapes[step], &shapes[step + 1], share),
                clearance: 0.0,
            }
        };
        let mut frames: Vec<Frame> = self.span.times(self.rate).map(frame).collect();
        frames.iter_mut().for_each(|frame| self.lay(frame));
        let count = frames.len();
        for _ in 0..MENDING_ROUNDS {
            let mut is_sound = true;
            for (from, to) in
                (0..count - usize::from(!self.span.looped)).map(|from| (from, (from + 1) % count))
            {
                let dip = self.dip(&frames[from], &frames[to]);
                let lagging = lagging(&frames[from].shape, &frames[to].shape);
                if dip > 0.0 || lagging.is_some() {
                    is_sound = false;
                    frames[to].shape = lagging.unwrap_or(frames[to].shape);
                    for index in [from, to] {
                        frames[index].clearance += dip;
                        self.lay(&mut frames[index]);
                    }
                }
            }
            if is_sound {
                break;
            }
        }
        let mut shapes = frames
            .iter()
            .map(|frame| frame.shape.map(DVec3::yxz).to_vec());
        self.span
            .bake(self.rate, self.whip.length, Some(TrackSpace::Body), |_| {
                shapes.next().unwrap_or_default()
            })
    }

    fn lay(&self, frame: &mut Frame) {
        frame.shape = Pen::new(&self.holding_at(frame.time), MOST_BEND)
            .raised(frame.clearance)
            .lay_all(frame.shape);
    }

    /// How far the lash must rise to stay out of the floor as its pieces turn from one frame to the next.
    fn dip(&self, from: &Frame, to: &Frame) -> f64 {
        let end = if to.time > from.time {
            to.time
        } else {
            self.span.seconds
        };
        let depth = |step: u32| {
            let share = f64::from(step) / f64::from(STEPS_BETWEEN);
            let holding = self.holding_at(from.time + (end - from.time) * share);
            let heights = blend(&from.shape, &to.shape, share).into_iter().scan(
                holding.start.z,
                |height, piece| {
                    *height += piece.z * self.whip.length / PIECES as f64;
                    Some(*height)
                },
            );
            let lowest = heights.fold(f64::INFINITY, f64::min);
            if lowest < 0.0 {
                floor(&holding) - lowest
            } else {
                0.0
            }
        };
        (1..STEPS_BETWEEN).map(depth).fold(0.0, f64::max)
    }
}

/// A lash whose every piece turns far in one frame reads as a stick. This lets its slowest part fall behind.
fn lagging(before: &Shape, shape: &Shape) -> Option<Shape> {
    let turns: [f64; PIECES] =
        std::array::from_fn(|piece| degrees_between(before[piece], shape[piece]));
    let slowest = (0..PIECES).min_by(|&a, &b| turns[a].total_cmp(&turns[b]))?;
    let held = |piece: usize| {
        within(
            SLOWEST_TURN + LAG_EASING * piece.abs_diff(slowest) as f64,
            before[piece],
            shape[piece],
        )
    };
    (turns[slowest] > SLOWEST_TURN + 1.0).then(|| std::array::from_fn(held))
}
