//! The scene to draw at each time, which comes from an animation or a rope recording.

use glam::DVec3;
use whipcord_motion::{PhysicalProp, Skeleton};
use whipcord_studio_edits::numbers::rounded;
use whipcord_studio_edits::{Frame, Playback};

use crate::error::{Error, Result};
use crate::input::Document;
use crate::rope_keys::RopeKeys;

/// The tip's trail has this many points a second, up to [`MOST_TRAIL_POINTS`].
const TRAIL_RATE: f64 = 240.0;
const MOST_TRAIL_POINTS: f64 = 3000.0;
/// The margin around the outermost point, in metres.
const MARGIN: f64 = 0.2;
/// Extra margin above, for the head and the caption.
const HEADROOM: f64 = 0.15;

enum Source {
    Played(Box<Playback>),
    Recorded(RopeKeys),
}

pub(super) struct Scene {
    source: Source,
    pub skeleton: Skeleton,
    pub from: f64,
    pub to: f64,
    /// The times and places of the lash's tip, or of the right hand if it holds nothing.
    pub trail: Vec<(f64, DVec3)>,
    /// The corners of the bounding box of everything that is drawn.
    pub bounds: [DVec3; 2],
}

impl Scene {
    pub fn new(
        document: Document,
        prop: Option<PhysicalProp>,
        skeleton: Skeleton,
        from: Option<f64>,
        to: Option<f64>,
    ) -> Result<Self> {
        let (seconds, source) = match document {
            Document::Animation(own) => (
                own.length(),
                Source::Played(Box::new(Playback::new(&own, prop, &skeleton))),
            ),
            Document::RopeKeys(keys) => (keys.seconds(), Source::Recorded(keys)),
        };
        let (from, to) = (from.unwrap_or(0.0), to.unwrap_or(seconds).min(seconds));
        if from > to {
            return Err(Error::Work(format!(
                "it lasts {seconds} s, so it has no part from {from} to {to} s"
            )));
        }
        let mut own = Self {
            source,
            skeleton,
            from,
            to,
            trail: Vec::new(),
            bounds: [DVec3::MAX, DVec3::MIN],
        };
        let steps = ((to - from) * TRAIL_RATE)
            .ceil()
            .clamp(1.0, MOST_TRAIL_POINTS);
        let times: Vec<f64> = (0..=steps as u32)
            .map(|step| from + (to - from) * f64::from(step) / steps)
            .collect();
        let hand = own.skeleton.slot(Default::default());
        for frame in own.frames(&times) {
            own.trail.push((
                frame.time,
                frame
                    .lash
                    .last()
                    .copied()
                    .unwrap_or_else(|| frame.joints[hand].position),
            ));
            for point in frame
                .joints
                .iter()
                .map(|joint| joint.position)
                .chain(frame.lash)
            {
                own.bounds = [
                    own.bounds[0].min(point - MARGIN),
                    own.bounds[1].max(point + MARGIN + DVec3::Z * HEADROOM),
                ];
            }
        }
        Ok(own)
    }

    pub fn frames(&mut self, times: &[f64]) -> Vec<Frame> {
        match &mut self.source {
            Source::Played(playback) => playback.round(times.iter().copied()),
            Source::Recorded(keys) => times
                .iter()
                .map(|&time| Frame {
                    time,
                    joints: Vec::new(),
                    holding: None,
                    lash: keys.at(time),
                })
                .collect(),
        }
    }

    /// Chooses the times for a contact sheet. They are spread over both the time and the distance
    /// that the tip travels, so that a throw of a fifth of a second isn't missed.
    pub fn sheet_times(&self, count: usize) -> Vec<f64> {
        let moves = || {
            self.trail
                .windows(2)
                .map(|pair| pair[0].1.distance(pair[1].1))
        };
        let (way, steps) = (moves().sum::<f64>().max(0.5), (self.trail.len() - 1) as f64);
        let mut progress = vec![0.0];
        for moved in moves() {
            progress.push(progress[progress.len() - 1] + moved / way + 0.7 / steps);
        }
        let whole = progress[progress.len() - 1];
        let time = |index: usize| {
            let due = whole * index as f64 / (count - 1).max(1) as f64;
            rounded(
                self.trail[progress.partition_point(|&made| made < due - 1e-9)].0,
                3,
            )
            .min(self.to)
        };
        let mut times: Vec<f64> = (0..count).map(time).collect();
        times.dedup();
        times
    }
}
