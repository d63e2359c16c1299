//! The capsules around a rope during one step call. They are stored relative to the anchor, move at
//! constant speed, and are tested four at a time.

use glam::DVec3;
use wide::f32x4;

use super::lanes::{Lanes, Packed, Vector, packed};
use crate::Capsule;

/// If a capsule's end would move faster than this many m/s, it is treated as a different capsule.
const TOP_CAPSULE_SPEED: f64 = 60.0;

packed! {
    /// A capsule relative to the anchor, grown by the rope's radius.
    struct Obstacle {
        from: Vector<L>,
        axis: Vector<L>,
        radius: L,
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct ObstacleGroup {
    start: Obstacle<f32x4>,
    from_velocity: Vector<f32x4>,
    axis_velocity: Vector<f32x4>,
    now: Obstacle<f32x4>,
}

/// Where a segment comes nearest to a capsule.
pub(super) struct Approach {
    /// The distance between the surfaces, which is negative when they overlap.
    pub gap: f32,
    /// How far along the segment, 0–1.
    pub share: f32,
    /// The contact normal, which points out of the capsule.
    pub normal: Vector<f32>,
    /// The capsule's velocity at that point, relative to the anchor.
    pub velocity: Vector<f32>,
}

/// The path of a rope's anchor during one step call, and the rope's size.
pub(super) struct AnchorPath {
    pub from: DVec3,
    pub to: DVec3,
    pub seconds: f64,
    /// The furthest that any point can be from the anchor.
    pub reach: f64,
    pub rope_radius: f64,
}

/// The capsules within a rope's reach.
#[derive(Clone, Debug, Default)]
pub(super) struct Obstacles {
    groups: Vec<ObstacleGroup>,
    /// The time into the call that `now` stands for.
    moment: Option<f32>,
    /// The speed of the fastest capsule relative to the anchor.
    pub top_speed: f32,
}

impl Obstacles {
    /// Starts a call, in which each capsule moves from its place in `before` to that in `after`.
    pub fn gather(&mut self, before: &[Capsule], after: &[Capsule], anchor_path: &AnchorPath) {
        self.groups.clear();
        self.groups.reserve(after.len().div_ceil(4));
        (self.moment, self.top_speed) = (None, 0.0);
        let mut count = 0;
        for (index, end) in after.iter().enumerate() {
            let start = before
                .get(index)
                .filter(|start| is_same_capsule(start, end, anchor_path.seconds))
                .unwrap_or(end);
            let from_shift = end.from - start.from - (anchor_path.to - anchor_path.from);
            let to_shift = end.to - start.to - (anchor_path.to - anchor_path.from);
            let shift = from_shift
                .length_squared()
                .max(to_shift.length_squared())
                .sqrt();
            let radius = end.radius + anchor_path.rope_radius;
            let (from, axis) = (start.from - anchor_path.from, start.to - start.from);
            let in_reach = (from + axis / 2.0).length()
                < anchor_path.reach + radius + shift + axis.length() / 2.0;
            if !in_reach {
                continue;
            }
            if count % 4 == 0 {
                let absent = Obstacle {
                    radius: f32x4::splat(f32::MIN),
                    ..Obstacle::default()
                };
                self.groups.push(ObstacleGroup {
                    start: absent,
                    ..ObstacleGroup::default()
                });
            }
            let (group, lane) = (&mut self.groups[count / 4], count % 4);
            group.start.set_lane(
                lane,
                Obstacle {
                    from: from.into(),
                    axis: axis.into(),
                    radius: radius as f32,
                },
            );
            group
                .from_velocity
                .set_lane(lane, (from_shift / anchor_path.seconds).into());
            group
                .axis_velocity
                .set_lane(lane, ((to_shift - from_shift) / anchor_path.seconds).into());
            self.top_speed = self.top_speed.max((shift / anchor_path.seconds) as f32);
            count += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Puts the capsules where they are `seconds` into the call.
    pub fn move_to(&mut self, seconds: f32) {
        if self.moment.replace(seconds) == Some(seconds) {
            return;
        }
        let seconds = f32x4::splat(seconds);
        for ObstacleGroup {
            start,
            from_velocity,
            axis_velocity,
            now,
        } in &mut self.groups
        {
            let (from, axis) = (
                start.from + *from_velocity * seconds,
                start.axis + *axis_velocity * seconds,
            );
            // A capsule shrinks until the anchor is outside it. Otherwise it would keep pushing
            // against the hand.
            let to_anchor = from + axis * unit_range(-from.dot(axis) / squared(axis));
            *now = Obstacle {
                from,
                axis,
                radius: start.radius.at_most(to_anchor.length()),
            };
        }
    }

    /// The nearest approach of any capsule to the segment from `near` to `near + span`. There must
    /// be a capsule.
    pub fn nearest(&self, near: Vector<f32>, span: Vector<f32>) -> Approach {
        debug_assert!(!self.is_empty());
        let (mut least, mut found) = (f32::MAX, (0, Closest::default()));
        for (index, group) in self.groups.iter().enumerate() {
            let closest = closest(Vector::all(near), Vector::all(span), &group.now);
            let [a, b, c, d] = closest.gap.to_array();
            let gap = a.at_most(b).at_most(c.at_most(d));
            if gap < least {
                (least, found) = (gap, (index, closest));
            }
        }
        let lane = found
            .1
            .gap
            .as_array()
            .iter()
            .position(|&gap| gap == least)
            .unwrap_or(0);
        let (group, closest) = (&self.groups[found.0], found.1.lane(lane));
        Approach {
            gap: least,
            share: closest.on_segment,
            normal: closest.offset * closest.offset.length().recip(),
            velocity: group.from_velocity.lane(lane)
                + group.axis_velocity.lane(lane) * closest.on_axis,
        }
    }
}

fn is_same_capsule(start: &Capsule, end: &Capsule, seconds: f64) -> bool {
    let shift_squared = start
        .from
        .distance_squared(end.from)
        .max(start.to.distance_squared(end.to));
    start.radius == end.radius && shift_squared < (TOP_CAPSULE_SPEED * seconds).powi(2)
}

packed! {
    /// The closest points of a segment and a capsule's axis.
    struct Closest {
        gap: L,
        on_segment: L,
        on_axis: L,
        /// From the axis to the segment.
        offset: Vector<L>,
    }
}

#[inline(always)]
pub(super) fn closest<L: Lanes>(
    near: Vector<L>,
    span: Vector<L>,
    obstacle: &Obstacle<L>,
) -> Closest<L> {
    let apart = near - obstacle.from;
    let (span_squared, axis_squared, aligned) = (
        squared(span),
        squared(obstacle.axis),
        span.dot(obstacle.axis),
    );
    let (span_apart, axis_apart) = (span.dot(apart), obstacle.axis.dot(apart));
    let skew = (span_squared * axis_squared - aligned * aligned).at_least(L::all(1e-20));
    let on_line = unit_range((aligned * axis_apart - axis_squared * span_apart) / skew);
    let on_axis = unit_range((axis_apart + aligned * on_line) / axis_squared);
    let on_segment = unit_range((aligned * on_axis - span_apart) / span_squared);
    let offset = apart + span * on_segment - obstacle.axis * on_axis;
    Closest {
        gap: offset.length() - obstacle.radius,
        on_segment,
        on_axis,
        offset,
    }
}

/// Returns a squared length that is safe to divide by, even for a capsule that is a sphere.
#[inline(always)]
fn squared<L: Lanes>(vector: Vector<L>) -> L {
    vector.length_squared().at_least(L::all(1e-12))
}

#[inline(always)]
fn unit_range<L: Lanes>(value: L) -> L {
    value.at_least(L::all(0.0)).at_most(L::all(1.0))
}
