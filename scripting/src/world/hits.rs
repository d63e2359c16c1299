//! `playerLashHit`: sweeps each scripted lash through the bodies near it.

use std::collections::HashMap;

use glam::{DVec3, IVec2};
use whipcord_entities::Id;
use whipcord_motion::{Body, Capsule, LashSource, Playing, PropKind, sweep};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::vector_value;

use super::World;

/// A victim can be hit again after this long without contact.
const REARM_SECONDS: f64 = 0.25;
/// After a stall, no more than this much of the past is swept.
const MOST_SECONDS: f64 = 1.0;
/// Between two samples the lash is taken to move straight, which holds for about this far.
const STRAIGHT_METRES: f64 = 0.15;
const MOST_HALVINGS: u32 = 6;
/// A lash that still moves this far after the last halving has jumped, as at a loop's seam, and
/// touches nothing on the way.
const JUMP_METRES: f64 = 1.0;
/// No capsule of a body is further than this from where it stands.
const BODY_METRES: f64 = 5.0;
const CELL_METRES: f64 = 8.0;

/// A lash at one moment. It has no points while physics moves it.
#[derive(Clone)]
struct Sample {
    time: f64,
    points: Vec<DVec3>,
    radius: f64,
    track_rate: f64,
}

fn cell(position: DVec3) -> IVec2 {
    (position.truncate() / CELL_METRES).floor().as_ivec2()
}

impl World {
    /// Raises a hit for each lash that has met a body since the last tick.
    pub(crate) fn judge_hits(&mut self, since: f64) {
        let now = self.now;
        let mut crowd: HashMap<(u32, IVec2), Vec<Id>> = HashMap::new();
        for (id, player) in self.players.iter().filter(|(_, player)| player.has_body) {
            crowd
                .entry((player.placement().dimension, cell(player.position())))
                .or_default()
                .push(id);
        }
        let mut bodies: HashMap<Id, Vec<Capsule>> = HashMap::new();
        let mut body = Body::default();
        let whips = self.players.ids_where(|player| {
            player
                .animation()
                .held
                .is_some_and(|held| held.kind == PropKind::Whip)
        });
        for attacker in whips {
            let samples = self.lash_path(attacker, since.max(now - MOST_SECONDS), &mut body);
            let points = samples.iter().flat_map(|sample| &sample.points);
            let Some((low, high)) = points
                .map(|&point| (point, point))
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            else {
                continue;
            };
            let dimension = self.players.last(attacker).placement().dimension;
            let (first, last) = (cell(low - BODY_METRES), cell(high + BODY_METRES));
            let cells = (first.x..=last.x)
                .flat_map(|x| (first.y..=last.y).map(move |y| (dimension, IVec2::new(x, y))));
            for &victim in cells
                .filter_map(|cell| crowd.get(&cell))
                .flatten()
                .filter(|&&victim| victim != attacker)
            {
                let capsules = bodies.entry(victim).or_insert_with(|| {
                    self.pose(victim, now, &mut body);
                    body.capsules(self.poser.skeleton()).collect()
                });
                let near = |capsule: &Capsule| {
                    let margin = capsule.radius + samples[0].radius.max(0.1);
                    (capsule.from.min(capsule.to) - margin).cmple(high).all()
                        && (capsule.from.max(capsule.to) + margin).cmpge(low).all()
                };
                if capsules.iter().any(near) {
                    samples.windows(2).for_each(|step| {
                        self.strike(attacker, victim, &step[0], &step[1], capsules)
                    });
                }
            }
        }
        self.contacts
            .retain(|_, touched| now - *touched < REARM_SECONDS);
    }

    fn strike(
        &mut self,
        attacker: Id,
        victim: Id,
        before: &Sample,
        after: &Sample,
        capsules: &[Capsule],
    ) {
        let start = if travel(before, after).is_some_and(|metres| metres < JUMP_METRES) {
            before
        } else {
            after
        };
        let Some(contact) = sweep(&start.points, &after.points, after.radius, capsules) else {
            return;
        };
        let duration = after.time - before.time;
        let touched = self.contacts.insert((attacker, victim), after.time);
        if touched
            .is_some_and(|touched| before.time + duration * contact.share - touched < REARM_SECONDS)
        {
            return;
        }
        let skeleton = self.poser.skeleton();
        let hit = Value::object([
            (
                "joint",
                skeleton.joints()[skeleton.limbs()[contact.capsule].from]
                    .name
                    .as_str()
                    .into(),
            ),
            ("position", vector_value(contact.position)),
            ("speed", (contact.travel / duration).into()),
        ]);
        self.raise(
            "playerLashHit",
            vec![
                self.players.value(attacker),
                self.players.value(victim),
                hit,
            ],
        );
    }

    /// The lash from `since` until now: at every frame of its track, and between them wherever it
    /// moves far.
    fn lash_path(&mut self, id: Id, since: f64, body: &mut Body) -> Vec<Sample> {
        let (first, last) = (
            self.sample(id, since, body),
            self.sample(id, self.now, body),
        );
        if since >= self.now {
            return Vec::new();
        }
        let rate = first.track_rate.max(last.track_rate);
        let playing = self.players.last(id).animation().playing();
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
        body: &mut Body,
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

    fn sample(&mut self, id: Id, time: f64, body: &mut Body) -> Sample {
        self.pose(id, time, body);
        match body
            .holding
            .filter(|holding| holding.source != LashSource::Physics)
        {
            Some(held) => Sample {
                time,
                points: body.lash.clone(),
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
