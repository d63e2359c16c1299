//! The inputs that move a rope from outside, and the rules for when they wake it.

use glam::DVec3;

use super::capsules::{Obstacle, closest};
use super::lanes::Vector;
use super::tie::Tie;
use super::{Detail, Rope};
use crate::{Capsule, Collide, PropKind};

/// An anchor that moves further than this many metres in one drive has teleported.
const LONGEST_MOVE: f64 = 5.0;
/// An anchor that would move faster than this many m/s has also teleported.
const TOP_ANCHOR_SPEED: f64 = 100.0;
/// A smaller change of a position or a direction is rounding, not motion.
const ROUNDING: f64 = 1e-8;
/// A capsule within this many metres of a rope counts as touching it.
const TOUCHING: f32 = 0.005;

/// Where a rope's anchor and the bodies around it will be when the next step call ends.
#[derive(Clone, Copy, Debug)]
pub struct Drive<'a> {
    /// The rope's first point. It moves there at a constant speed during the call.
    pub anchor: DVec3,
    /// The handle's unit direction, along which a whip's lash leaves.
    pub along: DVec3,
    /// The bodies to collide with. Keep them in the same order in every drive, because a capsule's
    /// velocity is computed from its previous position.
    pub capsules: &'a [Capsule],
    /// The arc that a whip is pulled toward by `physics.shape`, as one more point than it has
    /// segments.
    pub shape: Option<&'a [DVec3]>,
}

/// An owned copy of a [`Drive`], whose storage is reused.
#[derive(Clone, Debug, Default)]
pub(super) struct DriveState {
    pub anchor: DVec3,
    pub along: DVec3,
    pub capsules: Vec<Capsule>,
    /// The goal of each segment's far end, relative to the anchor. It is empty when there is no
    /// shape.
    pub shape: Vec<Vector<f32>>,
}

impl Rope {
    /// Sets where the anchor will be when the next step call ends. Without a drive, the anchor
    /// stays where it is.
    ///
    /// If the anchor jumps more than 5 m, or would move faster than 100 m/s, the whole rope moves
    /// with it as in [`Rope::carry`]. A drive whose anchor isn't finite is ignored.
    pub fn drive(&mut self, drive: &Drive) {
        if !drive.anchor.is_finite() {
            return;
        }
        if drive.anchor.distance_squared(self.now.anchor) > LONGEST_MOVE * LONGEST_MOVE {
            self.carry(drive.anchor - self.now.anchor);
        }
        let is_whip = self.kind == PropKind::Whip;
        self.driven = true;
        self.next.anchor = drive.anchor;
        self.next.along = if is_whip {
            drive.along.normalize_or(self.now.along)
        } else {
            self.now.along
        };
        self.next.capsules.clear();
        if self.collides_with_bodies() {
            self.next.capsules.extend_from_slice(drive.capsules);
        }
        self.next.shape.clear();
        let is_usable = |shape: &&[DVec3]| {
            shape.len() == self.segments.len() + 1 && shape.iter().all(|p| p.is_finite())
        };
        if is_whip && let Some(shape) = drive.shape.filter(is_usable) {
            self.next.shape.extend(
                shape[1..]
                    .iter()
                    .map(|&point| Vector::from(point - drive.anchor)),
            );
        }
        if self.holder_moves() || (self.is_asleep() && self.touching_capsule_moves()) {
            self.sleep.wake();
        }
    }

    /// Returns the drive state at the end of the coming call.
    pub(super) fn target(&self) -> &DriveState {
        if self.driven { &self.next } else { &self.now }
    }

    pub(super) fn collides_with_bodies(&self) -> bool {
        self.physics.collide == Collide::FloorAndBodies
            && self.detail == Detail::Full
            && !self.is_loose()
    }

    /// Teleports the rope if the anchor would have to move impossibly fast to reach its target in
    /// `seconds`.
    pub(super) fn catch_teleport(&mut self, seconds: f64) {
        let jump = self.target().anchor - self.now.anchor;
        if jump.length_squared() > (TOP_ANCHOR_SPEED * seconds).powi(2) {
            self.carry(jump);
        }
    }

    /// Ends a step call by making the target the current state.
    pub(super) fn commit_drive(&mut self) {
        if std::mem::take(&mut self.driven) {
            std::mem::swap(&mut self.now, &mut self.next);
        }
    }

    pub(super) fn holder_moves(&self) -> bool {
        let (now, next) = (&self.now, self.target());
        let shape_moves = || {
            now.shape.len() != next.shape.len()
                || now
                    .shape
                    .iter()
                    .zip(&next.shape)
                    .any(|(&now, &next)| (now - next).length_squared() > 1e-12)
        };
        !now.anchor.abs_diff_eq(next.anchor, ROUNDING)
            || !now.along.abs_diff_eq(next.along, ROUNDING)
            || (self.physics.shape > 0.0 && shape_moves())
            || self.tie.as_ref().is_some_and(Tie::is_changing)
    }

    fn touching_capsule_moves(&self) -> bool {
        let (now, next) = (&self.now.capsules, &self.next.capsules);
        let is_same = |a: &Capsule, b: &Capsule| {
            a.from.abs_diff_eq(b.from, ROUNDING)
                && a.to.abs_diff_eq(b.to, ROUNDING)
                && a.radius == b.radius
        };
        let is_touching_and_gone = |these: &[Capsule], those: &[Capsule]| {
            these.iter().enumerate().any(|(index, capsule)| {
                !those
                    .get(index)
                    .is_some_and(|other| is_same(capsule, other))
                    && self.touches(capsule)
                    && !those.iter().any(|other| is_same(capsule, other))
            })
        };
        is_touching_and_gone(next, now) || is_touching_and_gone(now, next)
    }

    fn touches(&self, capsule: &Capsule) -> bool {
        let obstacle = Obstacle::<f32> {
            from: (capsule.from - self.now.anchor).into(),
            axis: (capsule.to - capsule.from).into(),
            radius: (capsule.radius + self.physics.thickness / 2.0) as f32,
        };
        // A segment's clearance also clears the segments that follow within that distance along the
        // rope.
        let mut clearance = 0.0;
        self.segments.iter().any(|segment| {
            clearance -= segment.length;
            if clearance < TOUCHING {
                clearance = closest(
                    segment.position,
                    segment.direction * -segment.length,
                    &obstacle,
                )
                .gap;
            }
            clearance < TOUCHING
        })
    }
}
