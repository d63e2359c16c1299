//! Steps a few ropes together, one in each lane.

use super::Rope;
use super::capsules::Obstacles;
use super::contact::{Clearance, IN_CONTACT, Lane, update_clearances};
use super::lanes::{Lanes, Packed, Vector};
use super::material::{Features, Material};
use super::passage::Passage;
use super::state::{Build, Goal, Link, Surroundings};
use super::{advance, bending, forces, overload, tension};

/// A rope's place in a batch.
#[derive(Debug, Default)]
struct Seat {
    rope: usize,
    passage: Passage,
    obstacles: Obstacles,
    /// Whether the holder keeps still in this call, so that the rope may fall asleep.
    may_sleep: bool,
}

/// Working storage for `L::WIDTH` ropes. A lane's result doesn't depend on the width, or on the other lanes.
#[derive(Debug, Default)]
pub(super) struct Batch<L> {
    seats: Vec<Seat>,
    /// A bit for each lane whose rope is still being stepped, and for each that has capsules in reach.
    running: u32,
    near_bodies: u32,
    /// A bit for each lane that may have a contact.
    touching: u32,
    material: Material<L>,
    around: Surroundings<L>,
    capsule_speed: L,
    links: Vec<Link<L>>,
    builds: Vec<Build<L>>,
    goals: Vec<Goal<L>>,
    clearances: Vec<Clearance<L>>,
    tension_rows: Vec<tension::Row<L>>,
    overload_rows: Vec<overload::Row<L>>,
    bending_rows: Vec<bending::Row<L>>,
}

impl<L: Lanes> Batch<L> {
    /// Steps the `chosen` ropes: at least one and no more than fit, all with these features and this many sub-steps.
    pub fn run(&mut self, ropes: &mut [Rope], chosen: &[usize], features: Features, steps: u32) {
        self.load(ropes, chosen, features, steps);
        for substep in 0..self.seats[0].passage.substeps {
            self.substep(ropes, features, substep);
            self.retire_sleepers(ropes);
            if self.running == 0 {
                break;
            }
        }
        for lane in set_bits(self.running) {
            self.unload(ropes, lane);
        }
    }

    fn load(&mut self, ropes: &mut [Rope], chosen: &[usize], features: Features, steps: u32) {
        let segments = chosen
            .iter()
            .map(|&rope| ropes[rope].links.len())
            .max()
            .unwrap_or(0);
        self.seats.resize_with(L::WIDTH, Seat::default);
        self.links.resize(segments, Link::default());
        self.builds.resize(segments, Build::default());
        self.goals.resize(segments, Goal::default());
        self.clearances.resize(segments, Clearance::default());
        self.tension_rows.resize(segments, tension::Row::default());
        self.overload_rows
            .resize(segments, overload::Row::default());
        self.bending_rows.resize(segments, bending::Row::default());
        (self.running, self.near_bodies) = ((1 << chosen.len()) - 1, 0);
        self.around = Surroundings::default();

        for lane in 0..L::WIDTH {
            // Spare lanes repeat a rope, so that they hold ordinary numbers.
            self.fill_lane(
                lane,
                &ropes[*chosen.get(lane).unwrap_or(&chosen[0])],
                features,
                steps,
            );
        }
        for (clearance, link) in self.clearances.iter_mut().zip(&self.links) {
            *clearance = Clearance {
                position: link.position,
                ..Clearance::default()
            };
        }
        for (lane, (seat, &index)) in self.seats.iter_mut().zip(chosen).enumerate() {
            let rope = &mut ropes[index];
            (seat.rope, seat.may_sleep) = (index, !rope.holder_moves());
            seat.passage = rope.depart(steps);
            if rope.meets_bodies() {
                seat.obstacles.gather(
                    &rope.now.capsules,
                    &rope.target().capsules,
                    &rope.journey(steps),
                );
                if seat.obstacles.is_empty() {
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
                    self.capsule_speed.set_lane(lane, seat.obstacles.top_speed);
                }
            }
        }
        self.touching = self.near_bodies;
    }

    fn fill_lane(&mut self, lane: usize, rope: &Rope, features: Features, steps: u32) {
        self.material.set_lane(lane, rope.material);
        let mut places = self.links.iter_mut().zip(&mut self.builds);
        for ((link, build), (link_lanes, build_lanes)) in
            rope.links.iter().zip(&rope.builds).zip(&mut places)
        {
            link_lanes.set_lane(lane, *link);
            build_lanes.set_lane(lane, *build);
        }
        for (link_lanes, build_lanes) in places {
            let direction = Vector {
                x: 1.0,
                y: 0.0,
                z: 0.0,
            };
            link_lanes.set_lane(
                lane,
                Link {
                    direction,
                    length: rope.material.rest_length,
                    ..Link::default()
                },
            );
            build_lanes.set_lane(lane, Build::default());
        }
        if features.pulled {
            let padded = rope.goals(steps).chain(std::iter::repeat(Goal::default()));
            self.goals
                .iter_mut()
                .zip(padded)
                .for_each(|(lanes, goal)| lanes.set_lane(lane, goal));
        }
    }

    fn unload(&mut self, ropes: &mut [Rope], lane: usize) {
        let seat = &self.seats[lane];
        let rope = &mut ropes[seat.rope];
        rope.links
            .iter_mut()
            .zip(&self.links)
            .for_each(|(link, lanes)| *link = lanes.lane(lane));
        seat.passage.finish(rope);
        self.running &= !(1 << lane);
    }

    fn substep(&mut self, ropes: &mut [Rope], features: Features, substep: u32) {
        let Self {
            links,
            builds,
            material,
            around,
            ..
        } = self;
        for lane in set_bits(self.running) {
            let seat = &mut self.seats[lane];
            around.set_lane(lane, seat.passage.next(&ropes[seat.rope]));
        }
        if !features.lash {
            bending::calm(links, builds, material, around);
        }
        forces::accelerate(links, builds, material);
        for lane in set_bits(self.running) {
            let seat = &self.seats[lane];
            let rope = &ropes[seat.rope];
            if let Some(pin) = rope.pin {
                let tail = &mut links[rope.links.len() - 1];
                tail.support.set_lane(lane, Vector::default());
                tail.velocity.set_lane(
                    lane,
                    seat.passage.toward_pin(rope, pin, tail.position.lane(lane)),
                );
            }
            if self.touching & (1 << lane) != 0 {
                Lane {
                    links,
                    builds,
                    lane,
                }
                .anticipate(&rope.contacts);
            }
        }
        if features.pulled {
            forces::pull(links, &mut self.goals, material, around);
        }
        if features.lash {
            bending::solve::<L, true>(links, builds, &mut self.bending_rows, material, around);
        } else if features.bend_limited {
            bending::solve::<L, false>(links, builds, &mut self.bending_rows, material, around);
        }
        let greatest_load = if features.elastic {
            tension::solve::<L, true>(links, builds, &mut self.tension_rows, material, around)
        } else {
            tension::solve::<L, false>(links, builds, &mut self.tension_rows, material, around)
        };
        overload::steady(
            links,
            builds,
            &mut self.overload_rows,
            material,
            around,
            greatest_load,
        );
        if self.near_bodies & self.running != 0 {
            self.meet_bodies(ropes, substep);
        }
        let Self {
            links,
            builds,
            material,
            around,
            ..
        } = self;
        forces::meet_floor(links, material, around);
        advance::turn(links, material, around);
        for lane in set_bits(self.touching & self.running) {
            let seat = &mut self.seats[lane];
            let Rope {
                contacts, material, ..
            } = &ropes[seat.rope];
            seat.obstacles
                .move_to((substep + 1) as f32 * material.seconds);
            Lane {
                links,
                builds,
                lane,
            }
            .extricate(contacts, &seat.obstacles, material.seconds);
        }
        if features.bend_limited {
            advance::place::<L, true>(links, material, around.floor);
        } else {
            advance::place::<L, false>(links, material, around.floor);
        }
    }

    fn meet_bodies(&mut self, ropes: &mut [Rope], substep: u32) {
        let Self {
            links,
            builds,
            clearances,
            material,
            around,
            ..
        } = self;
        update_clearances(links, clearances, self.capsule_speed, material, around);
        self.touching = 0;
        let mut near_gap = L::all(0.0);
        for (index, clearance) in clearances.iter_mut().enumerate() {
            clearance.inherit(near_gap - links[index].length);
            for lane in set_bits(
                clearance.gap.lanes_below(clearance.reach) & self.near_bodies & self.running,
            ) {
                let seat = &mut self.seats[lane];
                let Rope {
                    contacts, material, ..
                } = &mut ropes[seat.rope];
                let gap = contacts.get_mut(index).map_or(f32::MAX, |contact| {
                    seat.obstacles.move_to(substep as f32 * material.seconds);
                    let (reach, anchor_velocity) = (
                        clearance.reach.lane(lane),
                        around.anchor_velocity.lane(lane),
                    );
                    let mut rope = Lane {
                        links,
                        builds,
                        lane,
                    };
                    let gap = rope.collide(
                        index,
                        contact,
                        &seat.obstacles,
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

    /// A rope leaves at the very sub-step at which it falls asleep, wherever in a call that is.
    fn retire_sleepers(&mut self, ropes: &mut [Rope]) {
        for lane in set_bits(self.running) {
            if !self.seats[lane].may_sleep {
                continue;
            }
            let rope = &mut ropes[self.seats[lane].rope];
            rope.stillness.watch(
                rope.stride,
                self.links.iter().map(|link| link.position.lane(lane)),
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
