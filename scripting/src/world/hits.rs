//! `playerLashHit`: sweeps each scripted lash through the bodies near it.

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_motion::{Body, Bounds, Contact, Hitbox, LashMove, PropKind};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::vector_value;

use super::World;
use super::lash_path::{Sample, travel};

/// A victim can be hit again after this long without contact.
const REARM_SECONDS: f64 = 0.25;
/// After a stall, no more than this much of the past is swept.
const MOST_SECONDS: f64 = 1.0;
/// How much of the past one tick sweeps, added up over all the whips. Without this limit, a late
/// tick in a crowd has so much to catch up on that the next one is later still.
const CATCH_UP_SECONDS: f64 = 20.0;
/// Whatever the crowd, this many tick intervals are swept, so that punctual ticks miss nothing.
const LEAST_INTERVALS: f64 = 1.5;
/// A lash that moves this far between two samples has jumped, as at a loop's seam, and touches
/// nothing on the way.
const JUMP_METRES: f64 = 1.0;
/// No capsule of a body is further than this from where it stands.
const BODY_METRES: f64 = 5.0;
const CELL_METRES: f64 = 8.0;

/// A lash's move from one sample to the next.
struct Step<'a> {
    start: f64,
    end: f64,
    lash: LashMove<'a>,
}

impl<'a> Step<'a> {
    fn between(before: &'a Sample, after: &'a Sample) -> Self {
        let is_continuous = travel(before, after).is_some_and(|metres| metres < JUMP_METRES);
        let from = if is_continuous { before } else { after };
        Self {
            start: before.time,
            end: after.time,
            lash: LashMove::new(&from.points, &after.points, after.radius),
        }
    }
}

/// The players in each dimension and cell. A body is posed when a lash first comes near.
type Crowd = FxHashMap<(u32, IVec2), Vec<(Id, Option<Hitbox>)>>;

fn cell(position: DVec3) -> IVec2 {
    (position.truncate() / CELL_METRES).floor().as_ivec2()
}

impl World {
    /// Raises a hit for each lash that has met a body since the last tick.
    pub(crate) fn judge_hits(&mut self, since: f64, tick_rate: u32) {
        let now = self.now;
        let mut crowd = Crowd::default();
        for (id, player) in self.players.iter().filter(|(_, player)| player.has_body) {
            crowd
                .entry((player.placement().dimension, cell(player.position())))
                .or_default()
                .push((id, None));
        }
        let whips = self.players.ids_where(|player| {
            player
                .animation()
                .held
                .is_some_and(|held| held.kind == PropKind::Whip)
        });
        let seconds = (CATCH_UP_SECONDS / whips.len() as f64)
            .max(LEAST_INTERVALS / f64::from(tick_rate))
            .min(MOST_SECONDS);
        let mut body = Body::default();
        for attacker in whips {
            let samples = self.lash_path(attacker, since.max(now - seconds), &mut body);
            let steps: Vec<Step> = samples
                .windows(2)
                .map(|pair| Step::between(&pair[0], &pair[1]))
                .collect();
            self.sweep_crowd(attacker, &steps, &mut crowd, &mut body);
        }
        self.contacts
            .retain(|_, touched| now - *touched < REARM_SECONDS);
    }

    fn sweep_crowd(&mut self, attacker: Id, steps: &[Step], crowd: &mut Crowd, body: &mut Body) {
        let swept = steps
            .iter()
            .map(|step| *step.lash.bounds())
            .fold(Bounds::EMPTY, Bounds::union);
        if swept == Bounds::EMPTY {
            return;
        }
        let dimension = self.players.last(attacker).placement().dimension;
        let reach = swept.grown(BODY_METRES);
        let (first, last) = (cell(reach.min), cell(reach.max));
        let cells = (first.x..=last.x)
            .flat_map(|x| (first.y..=last.y).map(move |y| (dimension, IVec2::new(x, y))));
        for cell in cells {
            for (victim, hitbox) in crowd.get_mut(&cell).into_iter().flatten() {
                if *victim == attacker {
                    continue;
                }
                let hitbox = hitbox.get_or_insert_with(|| {
                    self.pose(*victim, self.now, body);
                    Hitbox::new(body.capsules(self.poser.skeleton()))
                });
                if swept.overlaps(hitbox.bounds()) {
                    self.sweep_body(attacker, *victim, steps, hitbox);
                }
            }
        }
    }

    fn sweep_body(&mut self, attacker: Id, victim: Id, steps: &[Step], hitbox: &Hitbox) {
        let mut touched = self.contacts.get(&(attacker, victim)).copied();
        for (index, step) in steps.iter().enumerate() {
            if touched.is_some_and(|touched| self.now - touched < REARM_SECONDS) {
                // No further hit can come in this tick, so only the last contact matters.
                let last = steps[index..]
                    .iter()
                    .rfind(|step| step.lash.touches(hitbox));
                touched = last.map(|step| step.end).or(touched);
                break;
            }
            let Some(contact) = step.lash.first_contact(hitbox) else {
                continue;
            };
            let duration = step.end - step.start;
            let time = step.start + duration * contact.share;
            if touched
                .replace(step.end)
                .is_none_or(|touched| time - touched >= REARM_SECONDS)
            {
                self.raise_hit(attacker, victim, &contact, duration);
            }
        }
        if let Some(touched) = touched {
            self.contacts.insert((attacker, victim), touched);
        }
    }

    fn raise_hit(&mut self, attacker: Id, victim: Id, contact: &Contact, duration: f64) {
        let skeleton = self.poser.skeleton();
        let joint = &skeleton.joints()[skeleton.limbs()[contact.capsule].from];
        let hit = Value::object([
            ("joint", joint.name.as_str().into()),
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
}
