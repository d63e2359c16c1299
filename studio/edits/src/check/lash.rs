//! Measures a lash that comes from a track or from keys.

use glam::DVec3;
use whipcord_motion::{Animation, LashSource, PhysicalProp, PropKind, Skeleton};

use super::finding::{Finding, Measure};
use crate::numbers::{degrees_between, largest};
use crate::playback::Playback;

const LENGTH_SHARE: f64 = 0.05;
const FOLD_DEGREES: f64 = 110.0;
/// The last two pieces may fold this near to the crack, in seconds.
const CRACK_SECONDS: f64 = 0.051;
const REACH_SHARE: f64 = 0.95;
const COILED_SHARE: f64 = 0.15;
const SNAP_DEGREES: f64 = 30.0;
/// A jump is a point that moves by this fraction of the length in one frame, and then at least half
/// way back.
const JUMP_SHARE: f64 = 0.15;
/// A loop's seam may exceed the lash's normal movement per frame by this fraction of the length.
const SEAM_SHARE: f64 = 0.15;
/// A tip this fast, in m/s, cracks and can still be followed by eye.
const BRISK_SPEED: f64 = 30.0;
/// Key lashes have no frames of their own, so they are sampled this many times a second.
const KEYED_RATE: f64 = 40.0;

/// What the check measures of a lash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LashMeasures {
    /// The lash's length in metres, at the time when it differs most from the prop's.
    pub length: f64,
    /// The sharpest bend in degrees, other than the last two pieces' at the crack.
    pub fold: f64,
    /// When the tip is fastest, in seconds.
    pub crack: f64,
    /// The tip's speed then, in m/s.
    pub fastest: f64,
    /// The greatest distance from its start to its tip, as a fraction of its length.
    pub reach: f64,
    /// The share of the time that the tip is within half its length of the hand.
    pub coiled: f64,
    /// The number of frames in which it flicks out and back.
    pub jumps: usize,
    /// The number of frames in which every piece turns by more than 30°.
    pub snaps: usize,
    /// In a loop, how far its end is from its start, in metres.
    pub seam: Option<f64>,
}

impl LashMeasures {
    /// Scores how near the measures are to their limits. A tip that is too slow or too fast also
    /// raises the score.
    pub(super) fn penalty(&self) -> f64 {
        let near = self.fold / FOLD_DEGREES
            + (1.0 - self.reach) / (1.0 - REACH_SHARE)
            + self.coiled / COILED_SHARE;
        near + (self.jumps + self.snaps) as f64 + (self.fastest / BRISK_SPEED).max(1e-3).ln().abs()
    }
}

/// The lash in one frame.
struct Shape {
    time: f64,
    hand: DVec3,
    start: DVec3,
    /// The points, relative to `start`.
    points: Vec<DVec3>,
    pieces: Vec<DVec3>,
    length: f64,
}

impl Shape {
    fn tip(&self) -> DVec3 {
        self.start + self.points[self.points.len() - 1]
    }

    /// Returns the largest distance between matching points of two shapes, ignoring the hand's own
    /// movement.
    fn distance(&self, other: &Self) -> f64 {
        let tips = (self.tip() - self.start).distance(other.tip() - other.start);
        let pairs = self
            .points
            .iter()
            .zip(&other.points)
            .filter(|_| self.points.len() == other.points.len());
        pairs
            .map(|(own, other)| own.distance(*other))
            .fold(tips, f64::max)
    }
}

fn shapes(animation: &Animation, prop: PhysicalProp, skeleton: &Skeleton) -> Vec<Shape> {
    // Play it without looping, so that the last frame shows the end and not the start again.
    let mut playback = Playback::new(
        &Animation {
            looped: false,
            ..animation.clone()
        },
        Some(prop),
        skeleton,
    );
    let (rate, frames) = animation
        .lash_track
        .as_ref()
        .map_or((KEYED_RATE, usize::MAX), |track| {
            (track.rate, track.frames.len())
        });
    let within = (animation.length() * rate + 1e-6) as usize + 1;
    let shape = |frame: usize| {
        let frame = playback.posed(frame as f64 / rate);
        let holding = frame
            .holding
            .filter(|holding| matches!(holding.source, LashSource::Track | LashSource::Keys))?;
        let pieces: Vec<DVec3> = frame
            .lash
            .windows(2)
            .map(|ends| ends[1] - ends[0])
            .collect();
        let points = frame
            .lash
            .iter()
            .map(|point| *point - holding.start)
            .collect();
        let length = pieces.iter().map(|piece| piece.length()).sum();
        Some(Shape {
            time: frame.time,
            hand: holding.hand,
            start: holding.start,
            points,
            pieces,
            length,
        })
    };
    (0..if animation.looped {
        within.min(frames)
    } else {
        within
    })
        .filter_map(shape)
        .collect()
}

pub(super) fn measure(
    animation: &Animation,
    prop: Option<PhysicalProp>,
    skeleton: &Skeleton,
    problems: &mut Vec<Finding>,
) -> Option<LashMeasures> {
    if animation.lash_track.is_none() && animation.keys.iter().all(|key| key.lash.is_empty()) {
        return None;
    }
    let mut note = |is_problem: bool, measure, time, message| {
        problems.extend(is_problem.then(|| Finding::new(measure, time, message)))
    };
    let Some(prop) = prop.filter(|prop| prop.kind == PropKind::Whip) else {
        note(
            true,
            Measure::Prop,
            None,
            "the animation has a lash, which only a whip plays, and the hand holds none".into(),
        );
        return None;
    };
    let shapes = shapes(animation, prop, skeleton);
    let time = |frame: usize| Some(shapes[frame].time);

    let (furthest, off) = largest(
        shapes
            .iter()
            .map(|shape| (shape.length - prop.length).abs()),
    )?;
    let length = shapes[furthest].length;
    let message = format!(
        "the lash's length is {length:.2} m and the prop's {} m, so it will jump; make them equal",
        prop.length
    );
    note(
        off > prop.length * LENGTH_SHARE + 1e-9,
        Measure::Length,
        None,
        message,
    );

    let speeds = shapes
        .windows(2)
        .map(|pair| pair[0].tip().distance(pair[1].tip()) / (pair[1].time - pair[0].time));
    let (crack, fastest) = largest(speeds).map_or((0.0, 0.0), |(frame, speed)| {
        (shapes[frame].time.midpoint(shapes[frame + 1].time), speed)
    });
    let sharpest = |shape: &Shape| {
        let spared = if fastest > 0.0 && (shape.time - crack).abs() <= CRACK_SECONDS {
            2
        } else {
            0
        };
        shape
            .pieces
            .windows(2)
            .rev()
            .skip(spared)
            .map(|pair| degrees_between(pair[0], pair[1]))
            .fold(0.0, f64::max)
    };
    let (folded, fold) = largest(shapes.iter().map(sharpest))?;
    let message = format!(
        "the lash folds by {fold:.0}° between two pieces, over {FOLD_DEGREES}°; spread the bend over more of them"
    );
    note(
        fold > FOLD_DEGREES + 1e-6,
        Measure::Fold,
        time(folded),
        message,
    );

    let (_, reach) = largest(
        shapes
            .iter()
            .map(|shape| shape.tip().distance(shape.start) / shape.length.max(1e-9)),
    )?;
    let message = format!(
        "the lash's reach is {:.2} of its length, under {REACH_SHARE}: it never straightens; throw harder, leave it more time, or aim it further away",
        (reach * 100.0).floor() / 100.0
    );
    note(reach < REACH_SHARE, Measure::Reach, None, message);

    let near = shapes
        .iter()
        .filter(|shape| shape.tip().distance(shape.hand) < shape.length / 2.0)
        .count();
    let coiled = near as f64 / shapes.len() as f64;
    let message = format!(
        "the lash is coiled, with its tip near the hand, {:.0} % of the time; let it hang or trail further out",
        coiled * 100.0
    );
    note(coiled > COILED_SHARE, Measure::Coiled, None, message);

    let is_jump = |&frame: &usize| {
        let [before, own, after] = [&shapes[frame - 1], &shapes[frame], &shapes[frame + 1]];
        let out = before.distance(own).min(own.distance(after));
        out > own.length * JUMP_SHARE && before.distance(after) < out / 2.0
    };
    let jumps: Vec<usize> = (1..shapes.len() - 1).filter(is_jump).collect();
    let message = format!(
        "the lash jumps out and back in one frame (frames that do: {}); smooth them over",
        jumps.len()
    );
    note(
        !jumps.is_empty(),
        Measure::Jumps,
        jumps.first().and_then(|&frame| time(frame)),
        message,
    );

    let is_snap = |&frame: &usize| {
        let mut pairs = shapes[frame - 1].pieces.iter().zip(&shapes[frame].pieces);
        pairs.all(|(before, own)| degrees_between(*before, *own) > SNAP_DEGREES)
    };
    let snaps: Vec<usize> = (1..shapes.len()).filter(is_snap).collect();
    let message = format!(
        "the whole lash snaps round by over {SNAP_DEGREES}° in one frame (frames that do: {}); let the turn run from the handle to the tip",
        snaps.len()
    );
    note(
        !snaps.is_empty(),
        Measure::Snaps,
        snaps.first().and_then(|&frame| time(frame)),
        message,
    );

    let (first, last) = (&shapes[0], &shapes[shapes.len() - 1]);
    let seam = animation.looped.then(|| first.distance(last));
    if let Some(seam) = seam {
        let beside = [shapes.windows(2).next(), shapes.windows(2).next_back()];
        let pace = beside
            .into_iter()
            .flatten()
            .map(|pair| pair[0].distance(&pair[1]))
            .reduce(f64::min)
            .unwrap_or(0.0);
        let message = format!(
            "the loop has a seam: the lash ends {seam:.2} m from where it starts; make it again as a loop, or set \"loop\": false"
        );
        note(
            seam > first.length * SEAM_SHARE + pace * 1.5,
            Measure::Seam,
            Some(last.time),
            message,
        );
    }
    Some(LashMeasures {
        length,
        fold,
        crack,
        fastest,
        reach,
        coiled,
        jumps: jumps.len(),
        snaps: snaps.len(),
        seam,
    })
}
