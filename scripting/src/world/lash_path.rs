//! Samples a scripted lash often enough that it can be taken to move straight between samples.

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_motion::{LashSource, Playing};

use super::Posed;
use super::World;

/// Between two samples the lash is taken to move straight, which holds for about this far.
const STRAIGHT_METRES: f64 = 0.15;
const MOST_HALVINGS: u32 = 6;
/// A lash that moves this far between two samples has jumped, as at a loop's seam, and touches
/// nothing on the way.
const JUMP_METRES: f64 = 1.0;
/// A lash can strike a player or a prop again after this long without contact.
pub(super) const REARM_SECONDS: f64 = 0.25;

/// A lash at one moment. It has no points while physics moves it.
#[derive(Clone)]
pub(super) struct Sample {
    pub(super) time: f64,
    pub(super) points: Vec<DVec3>,
    pub(super) radius: f64,
    track_rate: f64,
}

impl World {
    /// The lash from `since` until now: at every frame of its track, and between them wherever it
    /// moves far.
    pub(super) fn lash_path(&mut self, id: Id, since: f64, body: &mut Posed) -> Vec<Sample> {
        let (first, last) = (
            self.sample(id, since, body),
            self.sample(id, self.now, body),
        );
        if since >= self.now {
            return Vec::new();
        }
        let rate = first.track_rate.max(last.track_rate);
        let playing = self.characters.last(id).animation().playing();
        // Keys have no frames, so they are sampled at a steady rate.
        let mut times: Vec<f64> = playing
            .flat_map(|playing| {
                self.frame_times(playing, if rate > 0.0 { rate } else { 120.0 }, since)
            })
            .collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-6);
        let mut path = vec![first];
        for time in times {
            let sample = self.sample(id, time, body);
            self.extend_path(id, &mut path, sample, MOST_HALVINGS, body);
        }
        self.extend_path(id, &mut path, last, MOST_HALVINGS, body);
        path
    }

    fn extend_path(
        &mut self,
        id: Id,
        path: &mut Vec<Sample>,
        to: Sample,
        halvings: u32,
        body: &mut Posed,
    ) {
        let from = &path[path.len() - 1];
        if halvings > 0 && travel(from, &to).is_some_and(|metres| metres > STRAIGHT_METRES) {
            let middle = self.sample(id, (from.time + to.time) / 2.0, body);
            self.extend_path(id, path, middle, halvings - 1, body);
            return self.extend_path(id, path, to, halvings - 1, body);
        }
        path.push(to);
    }

    /// The server times between `since` and now at which a playhead is on a frame.
    fn frame_times(&self, playing: &Playing, rate: f64, since: f64) -> impl Iterator<Item = f64> {
        const MOST_FRAMES: usize = 1024;
        let next = move |&time: &f64| {
            let moment = playing.moment(&self.definitions.library, time)?;
            let clip = moment.mix.heaviest();
            let (frame, pace) = (
                moment.time_in(clip) * rate,
                playing.head.speed * clip.length() / moment.length * rate,
            );
            let next = if pace > 0.0 {
                ((frame + 1e-6).floor() + 1.0).min(clip.length() * rate + 1e-6)
            } else {
                (frame - 1e-6).ceil() - 1.0
            };
            let ended = !moment.looped && frame >= clip.length() * rate && pace > 0.0;
            Some(time + (next - frame) / pace)
                .filter(|&next| !ended && next > time && next < self.now - 1e-6)
        };
        std::iter::successors(Some(since), next)
            .skip(1)
            .take(MOST_FRAMES)
    }

    fn sample(&mut self, id: Id, time: f64, body: &mut Posed) -> Sample {
        self.pose(id, time, body);
        match body
            .body
            .holding
            .filter(|holding| holding.source != LashSource::Physics)
        {
            Some(held) => Sample {
                time,
                points: body.body.lash.clone(),
                radius: held.prop.physics.thickness / 2.0,
                track_rate: held.track_rate,
            },
            None => Sample {
                time,
                points: Vec::new(),
                radius: 0.0,
                track_rate: 0.0,
            },
        }
    }
}

/// How far the lash's fastest point moves, if both samples are of the same lash.
fn travel(from: &Sample, to: &Sample) -> Option<f64> {
    let distances = from
        .points
        .iter()
        .zip(&to.points)
        .map(|(from, to)| from.distance(*to));
    distances
        .reduce(f64::max)
        .filter(|_| from.points.len() == to.points.len())
}

/// Whether a lash swept from one sample to the next, and didn't jump.
pub(super) fn is_continuous(before: &Sample, after: &Sample) -> bool {
    travel(before, after).is_some_and(|metres| metres < JUMP_METRES)
}
