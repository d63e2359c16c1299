//! The part that makes an entity a rope between two things.

use std::collections::BTreeSet;

use glam::DVec3;
use whipcord_motion::{PhysicalProp, Physics, PropKind};

use crate::{DEFAULT_DIMENSION, Id, ranges};

/// What one end of a rope is tied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RopeEnd {
    /// A point in the world.
    Point(DVec3),
    /// A point that moves with an entity.
    Entity {
        /// The entity.
        id: Id,
        /// An index into the skeleton's joints. `None` is the entity's own position.
        joint: Option<u16>,
        /// In metres, in the frame of the joint or the entity. The entity's scale doesn't apply.
        offset: DVec3,
    },
}

impl RopeEnd {
    /// The entity that it is tied to, if it is not a point.
    pub fn entity(&self) -> Option<Id> {
        match *self {
            Self::Entity { id, .. } => Some(id),
            Self::Point(_) => None,
        }
    }

    fn is_valid(&self, joints: usize) -> bool {
        match *self {
            Self::Point(point) => ranges::COORDINATE.contains_all(point),
            Self::Entity { joint, offset, .. } => {
                ranges::OFFSET.contains_all(offset)
                    && joint.is_none_or(|joint| crate::place::is_joint(joint, joints))
            }
        }
    }
}

/// A rope or a chain that clients simulate between its ends. Its entity has no place of its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rope {
    /// A rope or a chain, but never a whip.
    pub kind: PropKind,
    /// In metres.
    pub length: f64,
    /// How many pieces it is simulated as.
    pub segments: u8,
    /// How it moves.
    pub physics: Physics,
    /// The ends that scripts call `from` and `to`. `None` hangs free.
    pub ends: [Option<RopeEnd>; 2],
    /// Whether it keeps its ends within its length of each other.
    pub tether: bool,
    /// That of the first end that is on an entity, if there is one.
    pub dimension: u32,
    /// Where its last end came free. It matters only while neither end is tied.
    pub dropped_at: DVec3,
}

impl Rope {
    /// A rope with the default settings, and about 12 segments to a metre.
    pub fn new(length: f64, ends: [Option<RopeEnd>; 2]) -> Self {
        Self {
            kind: PropKind::Rope,
            length,
            segments: 2 * (length * 6.0).ceil().clamp(4.0, ranges::SEGMENTS.max / 2.0) as u8,
            physics: Physics::default(),
            ends,
            tether: false,
            dimension: DEFAULT_DIMENSION,
            dropped_at: DVec3::ZERO,
        }
    }

    /// Its size and settings, in the form that the simulation takes.
    pub fn as_prop(&self) -> PhysicalProp {
        PhysicalProp {
            segments: self.segments,
            length: self.length,
            physics: self.physics,
            ..PhysicalProp::new(self.kind)
        }
    }

    /// The entities that its ends are tied to.
    pub fn entities(&self) -> impl Iterator<Item = Id> + use<> {
        let ends = self.ends.into_iter().flatten();
        ends.filter_map(|end| end.entity())
    }

    /// The fixed points from which it is seen: those that it is tied to, or where it was dropped.
    pub fn points(&self) -> impl Iterator<Item = DVec3> + use<> {
        let tied = self.ends.into_iter().filter_map(|end| match end {
            Some(RopeEnd::Point(point)) => Some(point),
            _ => None,
        });
        tied.chain((self.ends == [None; 2]).then_some(self.dropped_at))
    }

    /// If it is a tether that ties this entity to something else: the entity's end, and the other.
    pub fn tether_on(&self, id: Id) -> Option<(RopeEnd, RopeEnd)> {
        let [Some(from), Some(to)] = self.ends else {
            return None;
        };
        match (from.entity() == Some(id), to.entity() == Some(id)) {
            (true, false) if self.tether => Some((from, to)),
            (false, true) if self.tether => Some((to, from)),
            _ => None,
        }
    }

    pub(crate) fn is_valid(&self, joints: usize) -> bool {
        let (prop, mut settings) = (self.as_prop(), ranges::PHYSICS.iter());
        self.kind != PropKind::Whip
            && ranges::ROPE_LENGTH.contains(self.length)
            && ranges::SEGMENTS.contains(self.segments.into())
            && settings.all(|&(_, setting, range)| range.contains(prop.get(setting)))
            && self.ends.iter().flatten().all(|end| end.is_valid(joints))
            && ranges::COORDINATE.contains_all(self.dropped_at)
    }
}

/// Finds the ropes that are tied to an entity.
#[derive(Clone, Debug, Default)]
pub struct RopeIndex {
    /// An entity's id, and a rope's.
    ties: BTreeSet<(Id, Id)>,
}

impl RopeIndex {
    /// Takes note of a rope that is new or has changed.
    pub fn add(&mut self, id: Id, rope: &Rope) {
        self.ties.extend(rope.entities().map(|entity| (entity, id)));
    }

    /// Forgets a rope, as it was when it was added.
    pub fn remove(&mut self, id: Id, rope: &Rope) {
        for entity in rope.entities() {
            self.ties.remove(&(entity, id));
        }
    }

    /// The ropes that are tied to an entity, by rising id.
    pub fn on(&self, entity: Id) -> impl Iterator<Item = Id> {
        let ties = self.ties.range((entity, 0)..=(entity, Id::MAX));
        ties.map(|&(_, rope)| rope)
    }

    /// Whether no rope is tied to any entity.
    pub fn is_empty(&self) -> bool {
        self.ties.is_empty()
    }
}
