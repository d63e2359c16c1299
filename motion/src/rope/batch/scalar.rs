//! The parts of a sub-step that only tied ropes and ropes among solids need, one lane at a time.

use glam::DVec3;

use super::{Batch, set_bits};
use crate::rope::Rope;
use crate::rope::contact::Lane;
use crate::rope::lanes::{Lanes, Packed};

impl<L: Lanes> Batch<L> {
    /// Moves the tied ends, and applies the support that solids are expected to give.
    pub(super) fn begin_ties_and_solids(&mut self, ropes: &mut [Rope], substep: u32) {
        for lane in set_bits((self.tied | self.among_solids) & self.running) {
            let slot = &self.slots[lane];
            let rope = &mut ropes[slot.rope];
            let mut in_batch = Lane {
                segments: &mut self.segments,
                specs: &self.specs,
                lane,
            };
            if self.tied & (1 << lane) != 0 {
                let anchor_velocity = self.environment.anchor_velocity.lane(lane);
                rope.advance_tie(
                    &mut in_batch,
                    slot.anchor_motion.substeps - substep,
                    anchor_velocity,
                );
                self.material.set_lane(lane, rope.material);
            }
            if let Some(solids) = rope
                .solids
                .as_ref()
                .filter(|_| self.among_solids & (1 << lane) != 0)
            {
                solids.apply_support(&mut in_batch, 1.0);
                // The tensions would take a large support for a fast swing, and make the rope hum.
                let swing = if solids.bears_tension(&rope.material) {
                    0.0
                } else {
                    1.0
                };
                self.material.swing.set_lane(lane, swing);
            }
        }
    }

    pub(super) fn collide_with_solids(&mut self, ropes: &mut [Rope]) {
        for lane in set_bits(self.among_solids & self.running) {
            let slot = &self.slots[lane];
            let Rope {
                solids: Some(solids),
                material,
                ..
            } = &mut ropes[slot.rope]
            else {
                continue;
            };
            let velocity = DVec3::from(self.environment.anchor_velocity.lane(lane));
            let anchor = slot.anchor_motion.anchor() - velocity * f64::from(material.seconds);
            let mut in_batch = Lane {
                segments: &mut self.segments,
                specs: &self.specs,
                lane,
            };
            solids.collide(&mut in_batch, anchor, velocity, material);
        }
    }
}
