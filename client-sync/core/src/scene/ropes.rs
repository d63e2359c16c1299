//! Ties each held rope to its holder's hand, and steps them all together.

use glam::DVec3;
use whipcord_motion::rope::{Detail, Drive, Rope, STEP_RATE, Stepper};
use whipcord_motion::{Capsule, Collide, Holding, LashSource, PhysicalProp, Skeleton};

use super::surroundings::Surroundings;
use super::views::{HeldRope, PlayerView};

/// A rope collides with every player within this distance of the hand that holds it.
const NEIGHBOUR_METRES: f64 = 3.0;
/// How tall a body is taken to be, when looking for neighbours.
const BODY_HEIGHT: f64 = 2.0;

/// The distances, in metres, beyond which ropes are simulated more cheaply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DetailDistances {
    /// Beyond this distance, ropes take fewer sub-steps and don't collide with bodies.
    pub reduced: f64,
    /// Beyond this distance, ropes take the fewest sub-steps.
    pub minimal: f64,
    /// The point that distances are measured from. `None` means the client's own player.
    pub viewpoint: Option<DVec3>,
}

impl DetailDistances {
    pub(super) fn at(&self, distance: f64) -> Detail {
        match distance {
            _ if distance > self.minimal => Detail::Minimal,
            _ if distance > self.reduced => Detail::Reduced,
            _ => Detail::Full,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Ropes {
    ropes: Vec<Rope>,
    /// Whether a player holds each rope. The other ropes are paused until they are reused.
    is_held: Vec<bool>,
    stepper: Stepper,
    /// Each player's x coordinate and index, sorted by x, for finding neighbours.
    by_x: Vec<(f64, usize)>,
    neighbours: Vec<usize>,
    capsules: Vec<Capsule>,
}

pub(super) fn meets_bodies(holding: &Holding) -> bool {
    holding.source == LashSource::Physics && holding.prop.physics.collide == Collide::FloorAndBodies
}

impl Ropes {
    /// Advances every rope by `steps`, following its holder's posed hand, and writes each player's
    /// `lash`.
    pub(super) fn step(
        &mut self,
        players: &mut [PlayerView],
        skeleton: &Skeleton,
        surroundings: &Surroundings,
        detail: Option<(DVec3, DetailDistances)>,
        steps: u32,
    ) {
        self.by_x.clear();
        self.by_x.extend(
            players
                .iter()
                .enumerate()
                .map(|(index, player)| (player.stance.position.x, index)),
        );
        self.by_x.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.is_held.fill(false);
        for player in players
            .iter()
            .filter(|player| player.body.holding.is_some())
        {
            if let Some((index, _)) = player.rope.rope {
                self.is_held[index] = true;
            }
        }
        for index in 0..players.len() {
            let Some(holding) = players[index].body.holding else {
                players[index].rope = HeldRope::default();
                players[index].lash.clear();
                continue;
            };
            let detail = detail.map_or(Detail::Full, |(from, distances)| {
                distances.at(from.distance(holding.hand))
            });
            self.capsules.clear();
            if meets_bodies(&holding) && detail == Detail::Full {
                self.gather_capsules(players, index, &holding, skeleton);
            }
            self.drive(&mut players[index], &holding, detail, steps);
            if let Some((rope, _)) = players[index].rope.rope {
                surroundings.apply(players[index].id, &mut self.ropes[rope]);
            }
        }
        self.ropes
            .iter_mut()
            .zip(&self.is_held)
            .filter(|(_, is_held)| !**is_held)
            .for_each(|(rope, _)| rope.set_paused(true));
        self.stepper.step(&mut self.ropes, steps);
        for player in players {
            let (Some((index, _)), Some(holding)) = (player.rope.rope, player.body.holding) else {
                continue;
            };
            if holding.source == LashSource::Physics {
                // Between two sub-steps the hand is a little ahead of the rope.
                let ahead = self.ropes[index]
                    .points()
                    .next()
                    .map_or(DVec3::ZERO, |first| holding.start - first);
                player.lash.clear();
                player
                    .lash
                    .extend(self.ropes[index].points().map(|point| point + ahead));
            }
        }
    }

    fn drive(&mut self, player: &mut PlayerView, holding: &Holding, detail: Detail, steps: u32) {
        let (held, prop, along) = (&mut player.rope, holding.prop, holding.axes.x_axis);
        let is_same = |made: &PhysicalProp| {
            (made.kind, made.segments, made.length) == (prop.kind, prop.segments, prop.length)
        };
        let index = match held.rope {
            Some((index, made)) if is_same(&made) => {
                held.jumps |= made.hand != prop.hand;
                index
            }
            other => {
                *held = HeldRope {
                    start: holding.start,
                    ..HeldRope::default()
                };
                player.lash.clear();
                self.add(
                    other.map(|(index, _)| index),
                    Rope::new(&prop, holding.start, along),
                )
            }
        };
        let rope = &mut self.ropes[index];
        if std::mem::take(&mut held.jumps) {
            let offset = holding.start - held.start;
            rope.carry(offset);
            player.lash.iter_mut().for_each(|point| *point += offset);
        }
        (held.rope, held.start) = (Some((index, prop)), holding.start);
        rope.set_physics(&prop.physics);
        rope.set_detail(detail);
        rope.set_paused(holding.source != LashSource::Physics);
        if holding.source == LashSource::Physics {
            if !held.velocities.is_empty() {
                rope.adopt(&player.lash, &held.velocities);
                held.velocities.clear();
            }
            let shape = Some(&player.body.lash[..]).filter(|shape| !shape.is_empty());
            return rope.drive(&Drive {
                anchor: holding.start,
                along,
                capsules: &self.capsules,
                shape,
            });
        }
        let (shown, is_continuous) = (
            &player.body.lash,
            held.velocities.len() == player.body.lash.len()
                && player.lash.len() == player.body.lash.len(),
        );
        if !is_continuous {
            held.velocities.clear();
            held.velocities.resize(shown.len(), DVec3::ZERO);
        } else if steps > 0 {
            let moves = shown
                .iter()
                .zip(&player.lash)
                .map(|(now, before)| (*now - *before) * (STEP_RATE / f64::from(steps)));
            held.velocities
                .iter_mut()
                .zip(moves)
                .for_each(|(velocity, moved)| *velocity = moved);
        }
        player.lash.clone_from(shown);
    }

    fn add(&mut self, own: Option<usize>, rope: Rope) -> usize {
        let Some(index) = own.or_else(|| self.is_held.iter().position(|is_held| !is_held)) else {
            self.ropes.push(rope);
            self.is_held.push(true);
            return self.ropes.len() - 1;
        };
        (self.ropes[index], self.is_held[index]) = (rope, true);
        index
    }

    /// Collects the capsules that a rope collides with: the holder's, without the holding forearm,
    /// and then the neighbours' in order of id. The order must be stable, because the solver
    /// matches capsules by index.
    fn gather_capsules(
        &mut self,
        players: &[PlayerView],
        holder: usize,
        holding: &Holding,
        skeleton: &Skeleton,
    ) {
        let (hand, slot) = (holding.hand, skeleton.slot(holding.prop.hand));
        let (own, forearm) = (&players[holder], skeleton.joints()[slot].parent);
        if own.model.rig().is_some() {
            // A model's capsules are its own, so those of the holding arm are known by their place.
            let is_clear = |capsule: &Capsule| {
                !super::tied::holds(capsule, hand) && !super::tied::holds(capsule, holding.start)
            };
            self.capsules
                .extend(own.capsules(skeleton).map(|capsule| Capsule {
                    radius: if is_clear(&capsule) {
                        capsule.radius
                    } else {
                        0.0
                    },
                    ..capsule
                }));
        } else {
            let limbs = own.body.capsules(skeleton).zip(skeleton.limbs());
            self.capsules.extend(
                limbs
                    .filter(|(_, limb)| limb.to != slot && Some(limb.to) != forearm)
                    .map(|(capsule, _)| capsule),
            );
        }
        let first = self
            .by_x
            .partition_point(|&(x, _)| x < hand.x - NEIGHBOUR_METRES);
        let candidates = self.by_x[first..]
            .iter()
            .take_while(|&&(x, _)| x <= hand.x + NEIGHBOUR_METRES)
            .map(|&(_, index)| index);
        self.neighbours.clear();
        self.neighbours.extend(candidates.filter(|&index| {
            let feet = players[index].stance.position;
            index != holder
                && feet
                    .with_z(hand.z.clamp(feet.z, feet.z + BODY_HEIGHT))
                    .distance(hand)
                    <= NEIGHBOUR_METRES
        }));
        self.neighbours.sort_unstable();
        self.capsules.extend(
            self.neighbours
                .iter()
                .flat_map(|&index| players[index].capsules(skeleton)),
        );
    }
}
