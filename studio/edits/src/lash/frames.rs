//! Turns a lash's shapes into the frames of a track, and corrects the artefacts of a low frame
//! rate.

use glam::{DVec3, Vec3Swizzles};
use whipcord_motion::{LashTrack, TrackSpace};

use super::handle_path::HandlePath;
use super::shape::{MOST_BEND, PIECES, Shape, ShapeBuilder, blend, floor, within};
use crate::numbers::degrees_between;

/// The slowest piece may turn by this many degrees in a frame. Each piece further from it may turn
/// by [`LAG_EASING`] more.
const SLOWEST_TURN: f64 = 28.0;
const LAG_EASING: f64 = 20.0;
/// The motion between two frames is checked in this many steps.
const STEPS_BETWEEN: u32 = 4;
const CORRECTION_PASSES: usize = 6;

struct Frame {
    time: f64,
    shape: Shape,
    /// How far above the floor it is kept, in metres.
    clearance: f64,
}

impl HandlePath<'_> {
    /// Bakes a track from one shape for each of the path's samples.
    pub fn bake(&self, shapes: &[Shape]) -> LashTrack {
        debug_assert_eq!(shapes.len(), self.samples.len());
        let frame = |time: f64| {
            let (step, share) = self.locate(time);
            Frame {
                time,
                shape: blend(&shapes[step], &shapes[step + 1], share),
                clearance: 0.0,
            }
        };
        let mut frames: Vec<Frame> = self.span.times(self.rate).map(frame).collect();
        for frame in &mut frames {
            self.lay(frame);
        }
        let count = frames.len();
        for _ in 0..CORRECTION_PASSES {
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
        frame.shape = ShapeBuilder::new(&self.holding_at(frame.time), MOST_BEND)
            .around(self.obstacles((frame.time / self.step_seconds).round() as usize))
            .raised(frame.clearance)
            .lay_all(frame.shape);
    }

    /// How far the lash must rise to stay out of the floor as its pieces turn from one frame to the
    /// next.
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

/// A lash looks like a stick if every piece turns far in one frame. In that case, this returns a
/// shape whose slowest part lags behind.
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
