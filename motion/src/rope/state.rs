//! What the solver reads and writes, for one rope or for a batch.
//!
//! A rope is stored as directions and lengths, not as points, so no error of the solver can stretch
//! it. Masses are in units of one segment's mass at the anchor.

use super::lanes::{Vector, packed};

packed! {
    /// A segment and the point at its far end.
    struct Segment {
        /// A unit vector, away from the anchor.
        direction: Vector<L>,
        length: L,
        /// Relative to the anchor: the sum of the segments so far.
        position: Vector<L>,
        /// In the world's frame.
        velocity: Vector<L>,
        /// The impulse along the segment in the last sub-step.
        tension: L,
        /// The change of velocity that the floor is expected to give in the next sub-step.
        support: Vector<L>,
    }
}

packed! {
    /// The properties of a segment that don't change while the rope is stepped.
    struct SegmentSpec {
        /// 1, or 0 in the padding after a rope that is shorter than its batch.
        present: L,
        inverse_mass: L,
        /// Scales the material's drag.
        exposure: L,
        /// Scales the material's softness, at the joint before the segment.
        flexibility: L,
    }
}

packed! {
    /// The motion of the anchor and the handle, and the height of the floor, in one sub-step.
    struct Environment {
        anchor_velocity: Vector<L>,
        /// The least height of a point above the anchor when the sub-step ends. Never positive.
        floor: L,
        /// The handle's direction when the sub-step starts.
        handle: Vector<L>,
        /// The change of `handle` in a second.
        handle_rate: Vector<L>,
    }
}

packed! {
    /// Where the shape pulls a point, relative to the anchor.
    struct Goal {
        position: Vector<L>,
        velocity: Vector<L>,
    }
}
