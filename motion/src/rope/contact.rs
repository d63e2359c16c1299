//! Contacts between segments and capsules.
//!
//! Few segments touch anything, so this works on one lane at a time. Each segment remembers how far
//! it was from every capsule, and isn't tested again until it could have covered that distance.

use super::capsules::Obstacles;
use super::forces::lasting_share;
use super::lanes::{Lanes, Packed, Vector};
use super::material::Material;
use super::state::{Environment, Segment, SegmentSpec};

/// An overlap this deep, in metres, is left alone, so that a resting contact doesn't flicker.
const RESTING_DEPTH: f32 = 0.001;
/// The share of a deeper overlap that is undone in a second, and the most speed that this may give,
/// in m/s.
const ESCAPE_RATE: f32 = 60.0;
const ESCAPE_SPEED: f32 = 1.5;
/// A contact nearer to the anchor than this fraction of the first segment is ignored, because it
/// has too little leverage.
const LEAST_LEVERAGE: f32 = 0.2;
/// A special gap that marks a segment as in contact. Its expected impulse must be undone in the
/// next sub-step, however far it has moved by then.
pub(super) const IN_CONTACT: f32 = f32::MIN;

/// The impulse that a capsule is expected to give a segment in the next sub-step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    impulse: Vector<f32>,
    /// The part of it along the normal.
    push: f32,
    /// The speed that the capsule took from the segment in the last sub-step; 0 when there is no
    /// contact.
    lost_speed: f32,
    /// How far along the segment it acts.
    share: f32,
}

impl Contact {
    pub fn is_touching(&self) -> bool {
        self.lost_speed > 0.0
    }
}

/// A cached lower bound on a segment's distance from the capsules.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clearance<L> {
    /// The segment is at least this far from every capsule.
    pub gap: L,
    /// How much nearer it could come in this sub-step.
    pub reach: L,
    /// The position of the segment's far end when `gap` was last updated.
    pub position: Vector<L>,
}

impl<L: Lanes> Clearance<L> {
    /// Raises the bound to `gap`, which was derived from the previous segment's bound.
    #[inline(always)]
    pub fn inherit(&mut self, gap: L) {
        self.gap = L::all(IN_CONTACT).if_below(self.gap, self.gap.at_least(gap), self.gap);
    }
}

/// One rope within a batch.
pub(super) struct Lane<'a, L> {
    pub segments: &'a mut [Segment<L>],
    pub specs: &'a [SegmentSpec<L>],
    pub lane: usize,
}

/// Subtracts the last sub-step's motion from each gap, and computes how far each segment can move
/// in this one.
pub(super) fn update_clearances<L: Lanes>(
    segments: &[Segment<L>],
    clearances: &mut [Clearance<L>],
    capsule_speed: L,
    material: &Material<L>,
    environment: &Environment<L>,
) {
    let capsule_travel = capsule_speed * material.seconds;
    let (mut near_moved, mut near_speed) = (L::all(0.0), L::all(0.0));
    for (segment, clearance) in segments.iter().zip(clearances) {
        let moved = (segment.position - clearance.position).length_squared();
        let speed = (segment.velocity - environment.anchor_velocity).length_squared();
        clearance.gap = clearance.gap - moved.at_least(near_moved).root() - capsule_travel;
        clearance.position = segment.position;
        clearance.reach = speed.at_least(near_speed).root() * material.seconds + capsule_travel;
        (near_moved, near_speed) = (moved, speed);
    }
}

impl<L: Lanes> Lane<'_, L> {
    /// Applies the impulses expected from the last sub-step, so that the tension solver takes them
    /// into account.
    pub fn warm_start(&mut self, contacts: &[Contact]) {
        for (index, contact) in contacts
            .iter()
            .enumerate()
            .filter(|(_, contact)| contact.push > 0.0)
        {
            self.apply(index, contact.share, contact.impulse);
        }
    }

    /// Replaces a segment's expected impulse with what it takes to stop it at the nearest capsule,
    /// with Coulomb friction. Returns its clearance.
    pub fn collide(
        &mut self,
        index: usize,
        contact: &mut Contact,
        obstacles: &Obstacles,
        reach: f32,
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
        if gap >= reach {
            return gap;
        }

        let relative = near_velocity + (velocity - near_velocity) * share
            - anchor_velocity
            - approach.velocity;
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
        let impulse = normal * push
            - sliding * (material.friction * push / sliding.length()).min(mobility.recip());
        self.apply(index, share, impulse);
        let lasting = lasting_share(
            push,
            expected.push.max(expected.lost_speed / mobility),
            material.fall / mobility,
        );
        *contact = Contact {
            impulse: impulse * lasting,
            push: push * lasting,
            lost_speed: push * mobility,
            share,
        };
        IN_CONTACT
    }

    /// Rotates the segments at and next to each contact out of the capsules.
    ///
    /// A contact slows two points after the tensions have been solved, so the rest of the rope
    /// still drags those points inward, by up to the speed that they lost. Without this correction,
    /// a fast lash would cut through an arm.
    pub fn depenetrate(&mut self, contacts: &[Contact], obstacles: &Obstacles, seconds: f32) {
        let mut near = Vector::default();
        for (index, segment) in self.segments.iter_mut().enumerate().take(contacts.len()) {
            let (mut direction, length) = (
                segment.direction.lane(self.lane),
                segment.length.lane(self.lane),
            );
            let beside = &contacts[index.saturating_sub(1)..contacts.len().min(index + 2)];
            let dragged = beside.iter().map(|contact| contact.lost_speed).sum::<f32>() * seconds;
            if dragged > RESTING_DEPTH {
                let approach = obstacles.nearest(near, direction * length);
                let depth = (-approach.gap - RESTING_DEPTH).min(dragged);
                if depth > 0.0 {
                    let outward = approach.normal - direction * approach.normal.dot(direction);
                    let lever = outward.length() * approach.share.max(LEAST_LEVERAGE) * length;
                    direction += outward * ((depth / lever).min(1.0) / outward.length());
                    direction = direction * direction.length().recip();
                    segment.direction.set_lane(self.lane, direction);
                }
            }
            near += direction * length;
        }
    }

    fn point(&self, index: usize) -> (Vector<f32>, Vector<f32>, f32) {
        let (segment, lane) = (&self.segments[index], self.lane);
        (
            segment.position.lane(lane),
            segment.velocity.lane(lane),
            self.specs[index].inverse_mass.lane(lane),
        )
    }

    fn apply(&mut self, index: usize, share: f32, impulse: Vector<f32>) {
        self.kick(index, impulse * share);
        if let Some(near) = index.checked_sub(1) {
            self.kick(near, impulse * (1.0 - share));
        }
    }

    fn kick(&mut self, index: usize, impulse: Vector<f32>) {
        let (_, velocity, inverse_mass) = self.point(index);
        self.segments[index]
            .velocity
            .set_lane(self.lane, velocity + impulse * inverse_mass);
    }
}
