//! `playerLashHit`: sweeps each scripted lash through the bodies near it.

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;
use whipcord_entities::{Id, Movement};
use whipcord_motion::rig::NODE_JOINT;
use whipcord_motion::{Bounds, Contact, Hitbox, LashMove, PropKind};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::vector_value;

use super::Posed;
use super::World;
use super::lash_path::{REARM_SECONDS, Sample, is_continuous};
use super::rewind::step_until;

pub(crate) const LASH_HIT: &str = "playerLashHit";
/// The same event, for the resources whose hits are judged on what the attacker saw.
pub(crate) const REWOUND_LASH_HIT: &str = "playerLashHit, rewound";

/// The event for any two characters. It is judged on what the attacker saw.
pub(crate) const ANY_LASH_HIT: &str = "lashHit";
/// After a stall, no more than this much of the past is swept.
const MOST_SECONDS: f64 = 1.0;
/// How much of the past one tick sweeps, added up over all the whips. Without this limit, a late
/// tick in a crowd has so much to catch up on that the next one is later still.
const CATCH_UP_SECONDS: f64 = 20.0;
/// Whatever the crowd, this many tick intervals are swept, so that punctual ticks miss nothing.
const LEAST_INTERVALS: f64 = 1.5;
/// No capsule of a body is further than this from where it stands.
pub(super) const BODY_METRES: f64 = 5.0;
const CELL_METRES: f64 = 8.0;
/// A client shows nobody further than this from where they are.
const REWIND_METRES: f64 = 8.0;
/// A stride or a turn moves no limb further than this.
const SWING_METRES: f64 = 1.0;
/// A wall stops a hit if it stands before the attacker at this height.
const CHEST_METRES: f64 = 1.3;

/// A lash's move from one sample to the next.
struct Step<'a> {
    start: f64,
    end: f64,
    lash: LashMove<'a>,
}

impl<'a> Step<'a> {
    fn between(before: &'a Sample, after: &'a Sample) -> Self {
        let from = if is_continuous(before, after) {
            before
        } else {
            after
        };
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

/// One attacker's lash in one tick.
struct Swing<'a> {
    attacker: Id,
    is_rewound: bool,
    steps: Vec<Step<'a>>,
}

impl World {
    /// Raises a hit for each lash that has met a body since the last tick. `ways` says whether to
    /// judge on what the attacker saw, on where players are, or both.
    pub(crate) fn judge_hits(&mut self, since: f64, tick_rate: u32, ways: &[bool]) {
        let now = self.now;
        let whips = self.characters.ids_where(|player| {
            player
                .animation()
                .held
                .is_some_and(|held| held.kind == PropKind::Whip)
        });
        if whips.is_empty() {
            return self.contacts.clear();
        }
        let mut crowd = Crowd::default();
        for (id, player) in self.characters.iter().filter(|(_, player)| player.has_body) {
            crowd
                .entry((player.placement().dimension, cell(player.position())))
                .or_default()
                .push((id, None));
        }
        let seconds = (CATCH_UP_SECONDS / whips.len() as f64)
            .max(LEAST_INTERVALS / f64::from(tick_rate))
            .min(MOST_SECONDS);
        let mut body = Posed::default();
        for attacker in whips {
            let samples = self.lash_path(attacker, since.max(now - seconds), &mut body);
            for &is_rewound in ways {
                let seen = is_rewound.then(|| self.as_attacker_saw(attacker, &samples));
                let pairs = seen.as_ref().unwrap_or(&samples).windows(2);
                let swing = Swing {
                    attacker,
                    is_rewound,
                    steps: pairs
                        .map(|pair| Step::between(&pair[0], &pair[1]))
                        .collect(),
                };
                self.sweep_crowd(&swing, &mut crowd, &mut body);
            }
        }
        self.contacts
            .retain(|_, touched| now - *touched < REARM_SECONDS);
    }

    /// The attacker's own client has them further on than the server has heard.
    fn as_attacker_saw(&self, attacker: Id, samples: &[Sample]) -> Vec<Sample> {
        let (newest, mut samples) = (
            self.characters.last(attacker).placement().movement,
            samples.to_vec(),
        );
        for sample in &mut samples {
            let step = step_until(&newest, sample.time);
            sample.points.iter_mut().for_each(|point| *point += step);
        }
        samples
    }

    fn sweep_crowd(&mut self, swing: &Swing, crowd: &mut Crowd, body: &mut Posed) {
        let swept = swing
            .steps
            .iter()
            .map(|step| *step.lash.bounds())
            .fold(Bounds::EMPTY, Bounds::union);
        if swept == Bounds::EMPTY {
            return;
        }
        let dimension = self.characters.last(swing.attacker).placement().dimension;
        let reach = swept.grown(if swing.is_rewound {
            REWIND_METRES
        } else {
            BODY_METRES
        });
        let (first, last) = (cell(reach.min), cell(reach.max));
        let cells = (first.x..=last.x)
            .flat_map(|x| (first.y..=last.y).map(move |y| (dimension, IVec2::new(x, y))));
        for cell in cells {
            for (victim, hitbox) in crowd.get_mut(&cell).into_iter().flatten() {
                let (victim, present) =
                    (*victim, self.characters.last(*victim).placement().movement);
                if victim == swing.attacker {
                    continue;
                }
                let seen = if swing.is_rewound {
                    self.seen_movement(swing.attacker, victim)
                } else {
                    present
                };
                if swept.distance_to(seen.position) > BODY_METRES {
                    continue;
                }
                let hitbox = hitbox.get_or_insert_with(|| self.hitbox(victim, &present, body));
                if seen.stance() == present.stance() {
                    if swept.overlaps(hitbox.bounds()) {
                        self.sweep_body(swing, victim, seen.position, hitbox);
                    }
                    continue;
                }
                // Each attacker sees a runner somewhere else, so they are posed only if it may matter.
                let Bounds { min, max, .. } = hitbox.bounds().grown(SWING_METRES);
                let step = seen.position - present.position;
                if swept.overlaps(&Bounds::around([min + step, max + step])) {
                    let hitbox = self.hitbox(victim, &seen, body);
                    self.sweep_body(swing, victim, seen.position, &hitbox);
                }
            }
        }
    }

    fn hitbox(&mut self, id: Id, movement: &Movement, body: &mut Posed) -> Hitbox {
        self.pose_in(movement, id, self.now, body);
        Hitbox::new(
            body.capsules(self.poser.skeleton())
                .map(|(capsule, _)| capsule),
        )
    }

    fn sweep_body(&mut self, swing: &Swing, victim: Id, standing: DVec3, hitbox: &Hitbox) {
        let (key, steps) = ((swing.attacker, victim, swing.is_rewound), &swing.steps);
        let mut touched = self.contacts.get(&key).copied();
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
            if swing.is_rewound && self.is_shielded(swing.attacker, standing, contact.position) {
                continue;
            }
            let duration = step.end - step.start;
            let time = step.start + duration * contact.share;
            if touched
                .replace(step.end)
                .is_none_or(|touched| time - touched >= REARM_SECONDS)
            {
                self.raise_hit(swing, victim, &contact, duration);
            }
        }
        if let Some(touched) = touched {
            self.contacts.insert(key, touched);
        }
    }

    /// Whether a prop stands between the attacker and a victim who is struck at this point. An arm
    /// that pokes through a wall doesn't count as being in front of it.
    fn is_shielded(&mut self, attacker: Id, standing: DVec3, struck: DVec3) -> bool {
        let placement = self.characters.last(attacker).placement();
        let (dimension, chest) = (
            placement.dimension,
            placement.movement.position + DVec3::Z * CHEST_METRES,
        );
        let targets = [struck, standing.with_z(struck.z)];
        targets
            .into_iter()
            .any(|target| self.is_covered(dimension, chest, target))
    }

    fn raise_hit(&mut self, swing: &Swing, victim: Id, contact: &Contact, duration: f64) {
        let fitted = self
            .rig_of(victim)
            .map(|rig| NODE_JOINT + rig.spec().capsules[contact.capsule].node);
        let joint =
            fitted.unwrap_or_else(|| self.poser.skeleton().limbs()[contact.capsule].from as u16);
        let hit = Value::object([
            ("joint", self.joint_name(victim, joint).into()),
            ("position", vector_value(contact.position)),
            ("speed", (contact.travel / duration).into()),
        ]);
        let arguments = vec![
            self.characters.value(swing.attacker),
            self.characters.value(victim),
            hit,
        ];
        if self
            .player(swing.attacker)
            .and(self.player(victim))
            .is_some()
        {
            self.raise(
                if swing.is_rewound {
                    REWOUND_LASH_HIT
                } else {
                    LASH_HIT
                },
                arguments.clone(),
            );
        }
        if swing.is_rewound {
            self.raise(ANY_LASH_HIT, arguments);
        }
    }
}
