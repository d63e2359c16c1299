//! Steps a few ropes together, one in each SIMD lane.

mod scalar;

use super::Rope;
use super::anchor_motion::AnchorMotion;
use super::capsules::Obstacles;
use super::contact::{Clearance, IN_CONTACT, Lane, update_clearances};
use super::lanes::{Lanes, Packed, Vector};
use super::material::{Features, Material};
use super::state::{Environment, Goal, Segment, SegmentSpec};
use super::{advance, bending, forces, overload, tension};

/// A rope's place in a batch.
#[derive(Debug, Default)]
struct Slot {
    rope: usize,
    anchor_motion: AnchorMotion,
    obstacles: Obstacles,
    /// Whether the holder keeps still in this call, so that the rope may fall asleep.
    may_sleep: bool,
}

/// Working storage for `L::WIDTH` ropes. A lane's result doesn't depend on the width, or on the
/// other lanes.
#[derive(Debug, Default)]
pub(super) struct Batch<L> {
    slots: Vec<Slot>,
    /// A bit for each lane whose rope is still being stepped.
    running: u32,
    /// A bit for each lane that has capsules within reach.
    near_bodies: u32,
    /// A bit for each lane that may have a contact.
    touching: u32,
    /// A bit for each lane that has scenery to collide with.
    among_solids: u32,
    /// A bit for each lane whose rope no hand holds.
    tied: u32,
    material: Material<L>,
    environment: Environment<L>,
    capsule_speed: L,
    segments: Vec<Segment<L>>,
    specs: Vec<SegmentSpec<L>>,
    goals: Vec<Goal<L>>,
    clearances: Vec<Clearance<L>>,
    tension_rows: Vec<tension::Row<L>>,
    overload_rows: Vec<overload::Row<L>>,
    bending_rows: Vec<bending::Row<L>>,
}

impl<L: Lanes> Batch<L> {
    /// Steps the `chosen` ropes. They must all have these features and the same number of
    /// sub-steps.
    pub fn run(&mut self, ropes: &mut [Rope], chosen: &[usize], features: Features, steps: u32) {
        debug_assert!((1..=L::WIDTH).contains(&chosen.len()));
        debug_assert!(
            chosen
                .iter()
                .all(|&rope| ropes[rope].features() == features)
        );
        self.load(ropes, chosen, features, steps);
        for substep in 0..self.slots[0].anchor_motion.substeps {
            self.substep(ropes, features, substep);
            self.unload_sleeping(ropes);
            if self.running == 0 {
                break;
            }
        }
        for lane in set_bits(self.running) {
            self.unload(ropes, lane);
        }
    }

    fn load(&mut self, ropes: &mut [Rope], chosen: &[usize], features: Features, steps: u32) {
        let segment_count = chosen
            .iter()
            .map(|&rope| ropes[rope].segments.len())
            .max()
            .unwrap_or(0);
        self.slots.resize_with(L::WIDTH, Slot::default);
        self.segments.resize(segment_count, Segment::default());
        self.specs.resize(segment_count, SegmentSpec::default());
        self.goals.resize(segment_count, Goal::default());
        self.clearances.resize(segment_count, Clearance::default());
        self.tension_rows
            .resize(segment_count, tension::Row::default());
        self.overload_rows
            .resize(segment_count, overload::Row::default());
        self.bending_rows
            .resize(segment_count, bending::Row::default());
        (self.running, self.near_bodies) = ((1 << chosen.len()) - 1, 0);
        self.environment = Environment::default();

        (self.among_solids, self.tied) = (0, 0);
        for (lane, &rope) in chosen.iter().enumerate() {
            self.among_solids |= u32::from(ropes[rope].prepare_solids()) << lane;
            self.tied |= u32::from(ropes[rope].tie.is_some()) << lane;
        }
        for lane in 0..L::WIDTH {
            // Spare lanes repeat the first rope, so that they never compute with NaNs or
            // infinities.
            self.fill_lane(
                lane,
                &ropes[*chosen.get(lane).unwrap_or(&chosen[0])],
                features,
                steps,
            );
        }
        for (clearance, segment) in self.clearances.iter_mut().zip(&self.segments) {
            *clearance = Clearance {
                position: segment.position,
                ..Clearance::default()
            };
        }
        for (lane, (slot, &index)) in self.slots.iter_mut().zip(chosen).enumerate() {
            let rope = &mut ropes[index];
            (slot.rope, slot.may_sleep) = (index, !rope.holder_moves());
            slot.anchor_motion = rope.plan_anchor_motion(steps);
            if rope.collides_with_bodies() {
                slot.obstacles.gather(
                    &rope.now.capsules,
                    &rope.target().capsules,
                    &rope.anchor_path(steps),
                );
                if slot.obstacles.is_empty() {
                    rope.contacts.fill(Default::default());
                } else {
                    self.near_bodies |= 1 << lane;
                    for (clearance, contact) in self.clearances.iter_mut().zip(&rope.contacts) {
                        clearance.gap.set_lane(
                            lane,
                            if contact.is_touching() {
                                IN_CONTACT
                            } else {
                                0.0
                            },
                        );
                    }
                    self.capsule_speed.set_lane(lane, slot.obstacles.top_speed);
                }
            }
        }
        self.touching = self.near_bodies;
    }

    fn fill_lane(&mut self, lane: usize, rope: &Rope, features: Features, steps: u32) {
        self.material.set_lane(lane, rope.material);
        let mut places = self.segments.iter_mut().zip(&mut self.specs);
        for ((segment, spec), (segment_lanes, spec_lanes)) in
            rope.segments.iter().zip(&rope.specs).zip(&mut places)
        {
            segment_lanes.set_lane(lane, *segment);
            spec_lanes.set_lane(lane, *spec);
        }
        for (segment_lanes, spec_lanes) in places {
            let direction = Vector {
                x: 1.0,
                y: 0.0,
                z: 0.0,
            };
            segment_lanes.set_lane(
                lane,
                Segment {
                    direction,
                    length: rope.material.rest_length,
                    ..Segment::default()
                },
            );
            spec_lanes.set_lane(lane, SegmentSpec::default());
        }
        if features.pulled {
            let padded = rope.goals(steps).chain(std::iter::repeat(Goal::default()));
            for (lanes, goal) in self.goals.iter_mut().zip(padded) {
                lanes.set_lane(lane, goal);
            }
        }
    }

    fn unload(&mut self, ropes: &mut [Rope], lane: usize) {
        let slot = &self.slots[lane];
        let rope = &mut ropes[slot.rope];
        for (segment, lanes) in rope.segments.iter_mut().zip(&self.segments) {
            *segment = lanes.lane(lane);
        }
        slot.anchor_motion.finish(rope);
        self.running &= !(1 << lane);
    }

    fn substep(&mut self, ropes: &mut [Rope], features: Features, substep: u32) {
        let Self {
            segments,
            specs,
            material,
            environment,
            ..
        } = self;
        for lane in set_bits(self.running) {
            let slot = &mut self.slots[lane];
            environment.set_lane(lane, slot.anchor_motion.next(&ropes[slot.rope]));
        }
        // Apply the forces that act on each point separately.
        if !features.lash {
            bending::damp_zigzag(segments, specs, material, environment);
        }
        forces::accelerate(segments, specs, material);
        for lane in set_bits(self.running) {
            let slot = &self.slots[lane];
            let rope = &ropes[slot.rope];
            if let Some(pin) = rope.pin {
                let tail = &mut segments[rope.segments.len() - 1];
                tail.support.set_lane(lane, Vector::default());
                tail.velocity.set_lane(
                    lane,
                    slot.anchor_motion
                        .toward_pin(rope, pin, tail.position.lane(lane)),
                );
            }
            if self.touching & (1 << lane) != 0 {
                Lane {
                    segments,
                    specs,
                    lane,
                }
                .warm_start(&rope.contacts);
            }
        }
        if self.tied | self.among_solids != 0 {
            self.begin_ties_and_solids(ropes, substep);
        }
        let Self {
            segments,
            specs,
            material,
            environment,
            ..
        } = self;
        if features.pulled {
            forces::pull(segments, &mut self.goals, material, environment);
        }
        // Solve the constraints along the rope: bending first, and then length.
        if features.lash {
            bending::solve::<L, true>(
                segments,
                specs,
                &mut self.bending_rows,
                material,
                environment,
            );
        } else if features.bend_limited {
            bending::solve::<L, false>(
                segments,
                specs,
                &mut self.bending_rows,
                material,
                environment,
            );
        }
        let greatest_load = if features.elastic {
            tension::solve::<L, true>(
                segments,
                specs,
                &mut self.tension_rows,
                material,
                environment,
            )
        } else {
            tension::solve::<L, false>(
                segments,
                specs,
                &mut self.tension_rows,
                material,
                environment,
            )
        };
        overload::stabilise(
            segments,
            specs,
            &mut self.overload_rows,
            material,
            environment,
            greatest_load,
        );
        // Resolve collisions with bodies, with solids and with the floor.
        if self.near_bodies & self.running != 0 {
            self.collide_with_bodies(ropes, substep);
        }
        if self.among_solids != 0 {
            self.collide_with_solids(ropes);
        }
        let Self {
            segments,
            specs,
            material,
            environment,
            ..
        } = self;
        forces::collide_with_floor(segments, material, environment);
        // Move the segments, and push them out of anything that they have entered.
        advance::turn(segments, material, environment);
        for lane in set_bits(self.tied & self.running) {
            let rope = &ropes[self.slots[lane].rope];
            if rope.is_loose() {
                Lane {
                    segments,
                    specs,
                    lane,
                }
                .move_loose_end(rope.material.seconds);
            }
        }
        for lane in set_bits(self.touching & self.running) {
            let slot = &mut self.slots[lane];
            let Rope {
                contacts, material, ..
            } = &ropes[slot.rope];
            slot.obstacles
                .move_to((substep + 1) as f32 * material.seconds);
            Lane {
                segments,
                specs,
                lane,
            }
            .depenetrate(contacts, &slot.obstacles, material.seconds);
        }
        if features.bend_limited {
            advance::place::<L, true>(segments, material, environment.floor);
        } else {
            advance::place::<L, false>(segments, material, environment.floor);
        }
        for lane in set_bits(self.among_solids & self.running) {
            let slot = &self.slots[lane];
            if let Some(solids) = &mut ropes[slot.rope].solids {
                solids.depenetrate(
                    &mut Lane {
                        segments,
                        specs,
                        lane,
                    },
                    slot.anchor_motion.anchor(),
                );
            }
        }
    }

    fn collide_with_bodies(&mut self, ropes: &mut [Rope], substep: u32) {
        let Self {
            segments,
            specs,
            clearances,
            material,
            environment,
            ..
        } = self;
        update_clearances(
            segments,
            clearances,
            self.capsule_speed,
            material,
            environment,
        );
        self.touching = 0;
        let mut near_gap = L::all(0.0);
        for (index, clearance) in clearances.iter_mut().enumerate() {
            clearance.inherit(near_gap - segments[index].length);
            for lane in set_bits(
                clearance.gap.lanes_below(clearance.reach) & self.near_bodies & self.running,
            ) {
                let slot = &mut self.slots[lane];
                let Rope {
                    contacts, material, ..
                } = &mut ropes[slot.rope];
                let gap = contacts.get_mut(index).map_or(f32::MAX, |contact| {
                    slot.obstacles.move_to(substep as f32 * material.seconds);
                    let (reach, anchor_velocity) = (
                        clearance.reach.lane(lane),
                        environment.anchor_velocity.lane(lane),
                    );
                    let mut rope = Lane {
                        segments,
                        specs,
                        lane,
                    };
                    let gap = rope.collide(
                        index,
                        contact,
                        &slot.obstacles,
                        reach,
                        material,
                        anchor_velocity,
                    );
                    self.touching |= u32::from(contact.is_touching()) << lane;
                    gap
                });
                clearance.gap.set_lane(lane, gap);
            }
            near_gap = clearance.gap;
        }
    }

    /// Takes a rope out of the batch at the exact sub-step at which it falls asleep, so that the
    /// result doesn't depend on how time is divided into calls.
    fn unload_sleeping(&mut self, ropes: &mut [Rope]) {
        for lane in set_bits(self.running) {
            if !self.slots[lane].may_sleep {
                continue;
            }
            let rope = &mut ropes[self.slots[lane].rope];
            rope.sleep.watch(
                rope.stride,
                rope.solids
                    .as_ref()
                    .is_some_and(|solids| solids.is_touching()),
                self.segments
                    .iter()
                    .map(|segment| segment.position.lane(lane)),
            );
            if rope.is_asleep() {
                self.unload(ropes, lane);
            }
        }
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
