//! Ropes that are tied at both ends, at one, or at neither.
//!
//! The solver needs an anchor. A rope that is tied only at its last point is simulated back to front,
//! and a loose one gets an extra first segment, which carries no force and has any length.
//!
//! A tied rope is a very stiff spring. That gives it a finite tension when it is pulled straight, and
//! lets its length change while it moves.

use glam::DVec3;

use super::contact::Lane;
use super::lanes::{Lanes, Packed, Vector};
use super::material::{STRETCH_RANGE, TIED_STRAIN};
use super::reel::Reel;
use super::{Drive, Rope};
use crate::Capsule;

/// If one end moves further than this many metres from the other at once, the rope is laid anew.
const LONGEST_MOVE: f64 = 1.0;
/// A rope that is stretched by more than this share gets longer instead, so that its tension stays
/// at about 30 times its weight.
const MOST_STRAIN: f64 = 30.0 * TIED_STRAIN;
/// The same, for a rope with a `stiffness`.
const MOST_SPRING_STRAIN: f64 = 1.5;
/// A rope that is pulled to this many times its greatest length is drawn straight, and not simulated.
const OVERSTRETCHED: f64 = 1.25;
/// How fast a rope that had to get longer goes back to its length, in m/s.
const SHRINK_SPEED: f64 = 4.0;
/// The share of its distance from its place that the last point covers in a sub-step.
const TAIL_RECOVERY: f64 = 0.05;
/// Its top speed in doing so, in m/s.
const TAIL_SPEED: f64 = 10.0;
/// The damping of a rope that is pulled taut round a solid, which would otherwise hum.
const TAUT_DAMPING: f64 = 30.0;
/// A loose rope stops once it has fallen this many metres.
const DEEPEST_FALL: f32 = 1000.0;
/// A rope that sags by `s` between ends `d` apart is about `√(d² + SAG_FACTOR · s²)` long.
pub(super) const SAG_FACTOR: f64 = 16.0 / 3.0;

/// The state of a rope that no hand holds.
#[derive(Clone, Debug)]
pub(super) struct Tie {
    /// Whether each end is tied.
    pub ends: [bool; 2],
    pub wanted_length: f64,
    pub reel: Reel,
    /// While a new rope is being lowered into place, how far it may sag.
    pub lowering: Option<Reel>,
    /// For how many more seconds a new rope is damped.
    pub settling: f64,
    /// How much longer it has had to get than the reel allows.
    pub extra_length: f64,
    /// From the anchor to the other end, after the last sub-step and after the coming call.
    pub span: DVec3,
    pub next_span: DVec3,
    /// Whether it is overstretched or has fallen out of the world, and so is not simulated.
    pub is_idle: bool,
}

impl Tie {
    pub fn holds_both_ends(&self) -> bool {
        self.ends == [true; 2]
    }

    pub fn is_changing(&self) -> bool {
        self.reel.length != self.wanted_length
            || self.lowering.is_some()
            || self.settling > 0.0
            || !self.span.abs_diff_eq(self.next_span, 1e-8)
    }

    pub fn is_settling(&self) -> bool {
        self.settling > 0.0 && self.lowering.is_none()
    }
}

impl Rope {
    /// Sets where the first and the last point will be when the next step call ends. `None` leaves
    /// that end free. Use it in place of [`drive`](Self::drive) for a rope or a chain that no hand
    /// holds, and read the rope with [`tied_points`](Self::tied_points).
    ///
    /// The rope is laid out at rest when an end is first tied or jumps. A call with an end that isn't
    /// finite is ignored.
    ///
    /// ```
    /// use glam::{DVec3, dvec3};
    /// use whipcord_motion::rope::{Rope, Stepper};
    /// use whipcord_motion::{PhysicalProp, PropKind};
    ///
    /// let mut ropes = [Rope::new(&PhysicalProp::new(PropKind::Chain), DVec3::ZERO, DVec3::Y)];
    /// ropes[0].tie([Some(dvec3(0.0, 0.0, 2.0)), Some(dvec3(1.0, 0.0, 2.0))], &[]);
    /// Stepper::default().step(&mut ropes, 12);
    /// assert!(ropes[0].tied_points()[12].z < 1.6);
    /// ```
    pub fn tie(&mut self, ends: [Option<DVec3>; 2], capsules: &[Capsule]) {
        if !ends.iter().flatten().all(|end| end.is_finite()) {
            return;
        }
        let are_tied = ends.map(|end| end.is_some());
        let anchor = ends[0].or(ends[1]);
        let span = ends[0].zip(ends[1]).map(|(from, to)| to - from);
        let keeps_shape = self.tie.as_ref().is_some_and(|tie| {
            (0..2).all(|end| tie.ends[end] || !are_tied[end])
                && span.is_none_or(|span| span.distance(tie.next_span) <= LONGEST_MOVE)
        });
        if !keeps_shape {
            self.lay_out(are_tied, anchor.unwrap_or(self.now.anchor), span);
        } else if self.tie.as_ref().is_some_and(|tie| tie.ends != are_tied) {
            self.release(are_tied);
        }
        let anchor = anchor.unwrap_or(self.now.anchor);
        self.update_idleness(anchor, span);
        self.drive(&Drive {
            anchor,
            along: self.now.along,
            capsules,
            shape: None,
        });
    }

    fn update_idleness(&mut self, anchor: DVec3, span: Option<DVec3>) {
        let (stretch, is_loose) = (1.0 + self.most_strain(), self.is_loose());
        let Some(tie) = &mut self.tie else {
            return;
        };
        let Some(span) = span else {
            tie.is_idle = is_loose && self.segments[0].position.z < -DEEPEST_FALL;
            return;
        };
        let longest = tie.reel.length.max(tie.wanted_length) * stretch;
        let was_idle = std::mem::replace(&mut tie.is_idle, span.length() > longest * OVERSTRETCHED);
        tie.next_span = span;
        if tie.is_idle || was_idle {
            (tie.span, self.now.anchor) = (span, anchor);
        }
        if was_idle && !tie.is_idle {
            (tie.reel, tie.extra_length) = (Reel::at(span.length() / stretch), 0.0);
            self.length = tie.reel.length;
            self.lay_straight(span, span.length());
        }
    }

    /// Makes a tied rope longer or shorter. It gets there gradually. A rope that has not been tied yet
    /// gets this length when it is.
    pub fn reel_to(&mut self, length: f64) {
        match &mut self.tie {
            _ if length <= 0.0 || !length.is_finite() => {}
            Some(tie) => tie.wanted_length = length,
            None => self.length = length,
        }
    }

    /// Returns a tied rope's points in the world, from its first end to its last.
    pub fn tied_points(&self) -> Vec<DVec3> {
        let mut points = Vec::new();
        self.write_tied_points(&mut points);
        points
    }

    /// The same as [`tied_points`](Self::tied_points), but it reuses a list.
    pub fn write_tied_points(&self, points: &mut Vec<DVec3>) {
        points.clear();
        points.extend(self.points().skip(self.is_loose().into()));
        let Some(tie) = &self.tie else {
            return;
        };
        if tie.ends == [false, true] {
            points.reverse();
        }
        if tie.holds_both_ends() {
            // The whole rope shares the small distance by which its last point lags.
            let (anchor, last) = (self.now.anchor, points.len() - 1);
            if tie.is_idle {
                points.fill(anchor);
            }
            let lag = anchor + tie.next_span - points[last];
            for (index, point) in points.iter_mut().enumerate() {
                *point += lag * (index as f64 / last as f64);
            }
        }
    }

    pub(super) fn is_loose(&self) -> bool {
        self.tie.as_ref().is_some_and(|tie| tie.ends == [false; 2])
    }

    fn most_strain(&self) -> f64 {
        if self.physics.stiffness > 0.0 {
            MOST_SPRING_STRAIN
        } else {
            MOST_STRAIN
        }
    }

    /// Moves a tied rope's length and last point on by one of the `substeps` that are left in this
    /// call. Afterwards its material has the new length.
    pub(super) fn advance_tie<L: Lanes>(
        &mut self,
        rope: &mut Lane<L>,
        substeps: u32,
        anchor_velocity: Vector<f32>,
    ) {
        let (stretch, count) = (1.0 + self.most_strain(), self.segment_count());
        let is_touching = self
            .solids
            .as_ref()
            .is_some_and(|solids| solids.is_touching());
        let Some(tie) = &mut self.tie else {
            return;
        };
        let seconds = f64::from(self.material.seconds);
        let mut length = tie.reel.advance(tie.wanted_length, seconds);
        if tie.lowering.is_none() {
            tie.settling = (tie.settling - seconds).max(0.0);
        }
        if tie.holds_both_ends() {
            let tail = &mut rope.segments[count - 1];
            let lag = tie.span - DVec3::from(tail.position.lane(rope.lane));
            let stride = (tie.next_span - tie.span) / f64::from(substeps);
            let recovery = (lag * (TAIL_RECOVERY / seconds)).clamp_length_max(TAIL_SPEED);
            tail.support.set_lane(rope.lane, Vector::default());
            tail.velocity.set_lane(
                rope.lane,
                anchor_velocity + (stride / seconds + recovery).into(),
            );
            tie.span += stride;

            let distance = tie.span.length();
            if let Some(lowering) = &mut tie.lowering {
                let full_sag =
                    ((length * length - distance * distance).max(0.0) / SAG_FACTOR).sqrt();
                let sag = lowering.advance(full_sag, seconds);
                if sag < full_sag {
                    length = (distance * distance + SAG_FACTOR * sag * sag).sqrt();
                } else {
                    tie.lowering = None;
                }
            }
            let (mut shortest, mut kept) = (distance / stretch, 0.0);
            if is_touching {
                // Round a solid, the way between the ends is longer than their distance. The rope
                // shrinks again only under much less tension, or it would never come to rest.
                let lengths = rope.segments[..count]
                    .iter()
                    .map(|segment| segment.length.lane(rope.lane));
                let way = f64::from(lengths.sum::<f32>()).min(2.0 * length * stretch);
                if self.physics.stiffness == 0.0 && way > length * (1.0 + 3.0 * TIED_STRAIN) {
                    self.material.retained = (-TAUT_DAMPING * seconds).exp() as f32;
                }
                shortest = shortest.max(way / stretch);
                kept = (way / stretch.powf(0.25) - length).min(tie.extra_length);
            }
            let shrunk = (tie.extra_length - SHRINK_SPEED * seconds).max(kept);
            tie.extra_length = shrunk.max(shortest - length).max(0.0);
            length += tie.extra_length;
        }
        self.length = length;
        let rest_length = length / count as f64;
        self.material.rest_length = rest_length as f32;
        self.material.shortest = (rest_length * STRETCH_RANGE.0) as f32;
        self.material.longest = (rest_length * STRETCH_RANGE.1) as f32;
    }
}

impl<L: Lanes> Lane<'_, L> {
    /// Moves a loose rope's first point freely, by giving its extra segment whatever length it needs.
    pub fn move_loose_end(&mut self, seconds: f32) {
        let (segment, lane) = (&mut self.segments[0], self.lane);
        let moved = segment.position.lane(lane) + segment.velocity.lane(lane) * seconds;
        let length = moved.length().max(1e-6);
        segment.length.set_lane(lane, length);
        segment.direction.set_lane(lane, moved * length.recip());
    }
}
