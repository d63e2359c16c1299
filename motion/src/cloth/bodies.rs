//! Keeps a cloth's points out of bodies' capsules.

use std::ops::Range;

use wide::f32x4;

use super::rows::Rows;
use super::solver::Block;
use crate::Capsule;
use crate::rope::lanes::{Lanes, Vector};

/// Points keep this many metres from a body, so that it doesn't show between them.
pub(super) const CLEARANCE: f64 = 0.025;
/// How much further than its speed says a point may get within a slice.
const MARGIN: f32 = 0.03;

/// A capsule, measured from the cloth's origin.
#[derive(Clone, Copy, Debug)]
struct Shape<L> {
    from: Vector<L>,
    axis: Vector<L>,
    inverse_squared: L,
    radius: L,
}

impl<L: Lanes> Shape<L> {
    /// The capsule at a share of its way from one place to another.
    fn between([start, end]: &[Capsule; 2], share: f64) -> Self {
        let from = start.from.lerp(end.from, share);
        let axis = start.to.lerp(end.to, share) - from;
        Self {
            from: Vector::all(from.into()),
            axis: Vector::all(axis.into()),
            inverse_squared: L::all(axis.length_squared().max(1e-12).recip() as f32),
            radius: L::all((end.radius + CLEARANCE) as f32),
        }
    }

    /// How far points are from its surface, and the shortest move that takes them out of it.
    #[inline(always)]
    fn meet(&self, points: Vector<L>, free: L) -> (L, Vector<L>) {
        let (apart, zero) = (points - self.from, L::all(0.0));
        let share = apart.dot(self.axis) * self.inverse_squared;
        let offset = apart - self.axis * share.at_least(zero).at_most(L::all(1.0));
        let distance = offset.length();
        let gap = distance - self.radius;
        (gap, offset * ((-gap).at_least(zero) * free / distance))
    }
}

/// The capsules that points may touch within one slice.
#[derive(Clone, Debug, Default)]
pub(super) struct Contacts {
    /// Each at the slice's start and end, with its part of `blocks`.
    capsules: Vec<([Capsule; 2], Range<usize>)>,
    blocks: Vec<usize>,
}

impl Contacts {
    /// Finds the blocks near each capsule. Points that are already inside one are moved out without
    /// gaining speed, so that a body that appears in a cloth doesn't fling it away.
    pub fn find<L: Rows>(
        &mut self,
        capsules: impl Iterator<Item = [Capsule; 2]>,
        blocks: &mut [Block<L>],
        rows: &mut [f32x4],
        steps: u32,
    ) {
        self.capsules.clear();
        self.blocks.clear();
        for path @ [start, end] in capsules {
            let (shape, first) = (Shape::<L>::between(&path, 0.0), self.blocks.len());
            let shift = start.from.distance(end.from).max(start.to.distance(end.to));
            let margin = L::all(shift as f32 + MARGIN);
            for (index, block) in blocks.iter_mut().enumerate() {
                let (gap, push) = shape.meet(block.position, block.free);
                let reach = margin + block.speed * L::all(steps as f32);
                if gap.lanes_below(reach) != 0 {
                    self.blocks.push(index);
                    block.position += push;
                    let ahead = L::load(rows, index);
                    L::store(rows, index, ahead + push);
                }
            }
            if self.blocks.len() > first {
                self.capsules.push((path, first..self.blocks.len()));
            }
        }
    }

    /// Pushes the points out of the capsules, as those are at a share of the slice.
    pub fn solve<L: Rows>(&self, blocks: &[Block<L>], rows: &mut [f32x4], share: f64) {
        for (path, range) in &self.capsules {
            let shape = Shape::<L>::between(path, share);
            for &index in &self.blocks[range.clone()] {
                let points = L::load(rows, index);
                let (_, push) = shape.meet(points, blocks[index].free);
                L::store(rows, index, points + push);
            }
        }
    }
}
