//! Contacts between segments and capsules.
//!
//! Few segments touch anything, so this works on one lane at a time. Each segment remembers how far it was from every
//! capsule, and isn't tested again until it could have covered that distance.

use super::capsules::Obstacles;
use super::forces::lasting_share;
use super::lanes::{Lanes, Packed, Vector};
use super::material::Material;
use super::state::{Build, Link, Surroundings};

/// An overlap this deep, in metres, is left alone, so that a resting contact doesn't flicker.
const RESTING_DEPTH: f32 = 0.001;
/// The share of a deeper overlap that is undone in a second, and the most speed that this may give, in m/s.
const ESCAPE_RATE: f32 = 60.0;
const ESCAPE_SPEED: f32 = 1.5;
/// Nearer the anchor than this share of the first segment, a push has too little leverage to act on.
const LEAST_LEVERAGE: f32 = 0.2;

/// The impulse that a capsule is expected to give a segment in the next sub-step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    impulse: Vector<f32>,
    /// The part of it along the normal; 0 when there is no contact.
    push: f32,
    /// How far along the segment it acts.
    share: f32,
}

/// What is known of a segment's distance from the capsules.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clearance<L> {
    /// It is at least this far from them all.
    pub gap: L,
    /// Where its far end was when that held.
    pub position: Vector<L>,
}

/// One rope within a batch.
pub(super) struct Lane<'a, L> {
    pub links: &'a mut [Link<L>],
    pub builds: &'a [Build<L>],
    pub lane: usize,
}

/// Brings the clearances up to date with the last sub-step, and notes which lanes of each segment could touch
/// something in this one.
pub(super) fn find_suspects<L: Lanes>(
    links: &[Link<L>],
    clearances: &mut [Clearance<L>],
    suspects: &mut [u32],
    capsule_speed: L,
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    let capsule_travel = capsule_speed * material.seconds;
    let (mut near_moved, mut near_speed) = (L::all(0.0), L::all(0.0));
    for ((link, clearance), suspect) in links.iter().zip(clearances).zip(suspects) {
        let moved = (link.position - clearance.position).length_squared();
        let speed = (link.velocity - around.anchor_velocity).length_squared();
        clearance.gap = clearance.gap - moved.at_least(near_moved).root() - capsule_travel;
        clearance.position = link.position;
        *suspect = clearance.gap.lanes_below(speed.at_least(near_speed).root() * material.seconds + capsule_travel);
        (near_moved, near_speed) = (moved, speed);
    }
}

impl<L: Lanes> Lane<'_, L> {
    /// Applies the expected impulses, so that the tensions allow for them.
    pub fn anticipate(&mut self, contacts: &[Contact]) {
        for (index, contact) in contacts.iter().enumerate().filter(|(_, contact)| contact.push > 0.0) {
            self.apply(index, contact.share, contact.impulse);
        }
    }

    /// Replaces a segment's expected impulse with what it takes to stop it at the nearest capsule, with Coulomb
    /// friction. Returns its clearance.
    pub fn collide(
        &mut self,
        index: usize,
        contact: &mut Contact,
        obstacles: &Obstacles,
        material: &Material<f32>,
        anchor_velocity: Vector<f32>,
    ) -> f32 {
        let expected = std::mem::take(contact);
        if expected.push > 0.0 {
            self.apply(index, expected.share, expected.impulse * -1.0);
        }
        let (near_position, near_velocity, near_inverse_mass) = match index.checked_sub(1) {
            Some(near) => self.point(near),
            None => (Vector::default(), anchor_velocity, 0.0),
        };
        let (position, velocity, inverse_mass) = self.point(index);
        let approach = obstacles.nearest(near_position, position - near_position);
        let (gap, share, normal) = (approach.gap, approach.share, approach.normal);

        let relative = near_velocity + (velocity - near_velocity) * share - anchor_velocity - approach.velocity;
        let parting = relative.dot(normal);
        let least_parting = if gap > 0.0 {
            -gap / material.seconds
        } else {
            (ESCAPE_RATE * (-gap - RESTING_DEPTH)).clamp(0.0, ESCAPE_SPEED)
        };
        let mobility = near_inverse_mass * (1.0 - share).powi(2) + inverse_mass * share.powi(2);
        if parting >= least_parting || mobility < LEAST_LEVERAGE * LEAST_LEVERAGE {
            return gap;
        }

        let push = (least_parting - parting) / mobility;
        let sliding = relative - normal * parting;
        let impulse = normal * push - sliding * (material.friction * push / sliding.length()).min(mobility.recip());
        self.apply(index, share, impulse);
        let lasting = lasting_share(push, expected.push, material.fall / mobility);
        *contact = Contact { impulse: impulse * lasting, push: push * lasting, share };
        // The expected impulse has to be taken back in the next sub-step, however far the segment is by then.
        f32::MIN
    }

    fn point(&self, index: usize) -> (Vector<f32>, Vector<f32>, f32) {
        let (link, lane) = (&self.links[index], self.lane);
        (link.position.lane(lane), link.velocity.lane(lane), self.builds[index].inverse_mass.lane(lane))
    }

    fn apply(&mut self, index: usize, share: f32, impulse: Vector<f32>) {
        self.kick(index, impulse * share);
        if let Some(near) = index.checked_sub(1) {
            self.kick(near, impulse * (1.0 - share));
        }
    }

    fn kick(&mut self, index: usize, impulse: Vector<f32>) {
        let (_, velocity, inverse_mass) = self.point(index);
        self.links[index].velocity.set_lane(self.lane, velocity + impulse * inverse_mass);
    }
}
