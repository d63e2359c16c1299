//! Gives a tied rope its shape when its ends change.

use glam::DVec3;

use super::Rope;
use super::contact::Contact;
use super::material::{LashMaterial, segment_spec};
use super::reel::Reel;
use super::sleep::SleepTracker;
use super::state::Segment;
use super::tie::{SAG_FACTOR, Tie};
use crate::Bounds;

/// How long a rope is damped after it has been laid out, in seconds.
const SETTLING_SECONDS: f64 = 1.5;
/// A rope that is lowered into place starts at least this many metres long.
const SHORTEST_START: f64 = 0.05;

impl Rope {
    /// Lays the rope out at rest, at its full length. `span` leads to its other end, if that is tied.
    pub(super) fn lay_out(&mut self, ends: [bool; 2], anchor: DVec3, span: Option<DVec3>) {
        let count = self.segment_count();
        self.length = self
            .tie
            .as_ref()
            .map_or(self.length, |tie| tie.wanted_length);
        self.now.anchor = anchor;
        self.tie = Some(Tie {
            ends: [true, span.is_some()],
            wanted_length: self.length,
            reel: Reel::at(self.length),
            lowering: None,
            settling: span.map_or(0.0, |_| SETTLING_SECONDS),
            extra_length: 0.0,
            span: span.unwrap_or_default(),
            next_span: span.unwrap_or_default(),
            is_idle: false,
        });
        self.rebuild(count);
        match span {
            Some(span) => self.lay_between(span),
            None => self.hang(),
        }
        if ends == [false; 2] {
            self.release(ends);
        } else if let Some(tie) = &mut self.tie {
            tie.ends = ends;
        }
    }

    /// Hangs the rope in its natural curve. If anything is in the way of that, it starts straight and
    /// is lowered, so that it comes to lie on top.
    fn lay_between(&mut self, span: DVec3) {
        if self.lay_catenary(span) && !self.is_obstructed(span) {
            return;
        }
        let distance = span.length();
        self.length = (distance * 1.00003).max(SHORTEST_START);
        if let Some(tie) = &mut self.tie {
            let sag = ((self.length.powi(2) - distance.powi(2)) / SAG_FACTOR).sqrt();
            tie.lowering = Some(Reel::at(sag));
            tie.extra_length = (self.length - tie.wanted_length).max(0.0);
        }
        self.lay_straight(span, self.length);
    }

    /// Lays the rope along `span`. What it has of `length` beyond that bends it up and to one side,
    /// because a rope that is exactly straight can't buckle.
    pub(super) fn lay_straight(&mut self, span: DVec3, length: f64) {
        let along = span.normalize_or(DVec3::X);
        let side = along.cross(DVec3::Z).normalize_or(DVec3::X);
        let aside = (side + side.cross(along)).normalize();
        let bend = (length * length - span.length_squared()).max(0.0).sqrt() / 2.0;
        self.reconfigure();
        self.clear_motion_history();
        self.trace(&[DVec3::ZERO, span / 2.0 + aside * bend, span], &[]);
        let segment_length = (length / self.segments.len() as f64) as f32;
        for segment in &mut self.segments {
            segment.length = segment_length;
        }
        self.place();
    }

    /// Returns false, and does nothing, if the rope is too taut or too upright for a catenary.
    fn lay_catenary(&mut self, span: DVec3) -> bool {
        let (length, width) = (self.length, span.truncate().length());
        let ratio = (length * length - span.z * span.z).sqrt() / width;
        if !(1.001..1000.0).contains(&ratio) || self.physics.gravity == 0.0 {
            return false;
        }
        // The curve is a · cosh(x ÷ a), where z = width ÷ 2a solves sinh(z) ÷ z = ratio.
        let (mut low, mut high) = (0.0, 12.0_f64);
        for _ in 0..40 {
            let z = f64::midpoint(low, high);
            *(if z.sinh() / z < ratio {
                &mut low
            } else {
                &mut high
            }) = z;
        }
        let a = width / (2.0 * high);
        // Its slope is the length of rope from its lowest point, divided by a.
        let start = a * ((span.z / length).atanh() - high).sinh();
        let (level, segment_length) = (span.with_z(0.0) * (a / width), self.segment_length());
        let mut position = DVec3::ZERO;
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let direction = level
                .with_z(start + segment_length * (index as f64 + 0.5))
                .normalize();
            position += direction * segment_length;
            *segment = Segment {
                direction: direction.into(),
                length: segment_length as f32,
                position: position.into(),
                ..Segment::default()
            };
        }
        true
    }

    /// Whether the floor or a solid may be between the rope and the straight line through its ends.
    fn is_obstructed(&self, span: DVec3) -> bool {
        let (anchor, count) = (self.now.anchor, self.segments.len());
        let point = |index: usize| anchor + DVec3::from(self.segments[index].position);
        let mut is_obstructed =
            (0..count - 1).any(|index| point(index).z < self.floor_height(anchor.z));
        let Some(solids) = self.solids.as_ref().filter(|_| self.collides_with_solids()) else {
            return is_obstructed;
        };
        let above = |point: DVec3| {
            let share = (point - anchor).truncate().length() / span.truncate().length();
            point.with_z(anchor.z + span.z * share)
        };
        // The segments at the ends are left out, since they touch what the rope is tied to.
        for index in 1..count - 1 {
            let (near, far) = (point(index - 1), point(index));
            let bounds = Bounds::around([near, far, above(near), above(far)])
                .grown(self.physics.thickness / 2.0);
            solids.scenery.triangles(&bounds, &mut |triangle| {
                is_obstructed |= triangle.may_overlap(&bounds)
            });
        }
        is_obstructed
    }

    /// Frees one end or both, and keeps the rope's shape and speed.
    pub(super) fn release(&mut self, ends: [bool; 2]) {
        let (count, mut points) = (self.segment_count(), self.tied_points());
        let velocities = self.segments[..1].iter().chain(&self.segments);
        let mut velocities: Vec<_> = velocities.map(|segment| segment.velocity).collect();
        let Some(tie) = &mut self.tie else {
            return;
        };
        if tie.is_idle {
            // It was never simulated at this length, so it has no shape worth keeping.
            let anchor = if ends == [false, true] {
                points[count]
            } else {
                points[0]
            };
            return self.lay_out(ends, anchor, None);
        }
        if tie.ends == [false, true] {
            velocities.reverse();
        }
        if ends == [false, true] {
            points.reverse();
            velocities.reverse();
        } else if ends == [false; 2] {
            points.insert(0, points[0] + DVec3::Z);
            velocities.insert(0, velocities[0]);
        }
        (tie.ends, tie.reel, tie.lowering) = (ends, Reel::at(self.length), None);
        (tie.span, tie.next_span, tie.extra_length) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        (tie.settling, self.now.anchor) = (0.0, points[0]);
        self.rebuild(points.len() - 1);
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let span = points[index + 1] - points[index];
            *segment = Segment {
                direction: span.normalize_or(DVec3::NEG_Z).into(),
                length: span.length().max(1e-6) as f32,
                velocity: velocities[index + 1],
                ..Segment::default()
            };
        }
        self.place();
    }

    /// Sizes everything for this many segments, and for the ends that are tied now.
    fn rebuild(&mut self, count: usize) {
        let spec = |index| segment_spec(self.kind, &LashMaterial::default(), index, count);
        self.specs = (0..count).map(spec).collect();
        if self.is_loose() {
            self.specs[0].present = 0.0;
        } else if self.tie.as_ref().is_some_and(Tie::holds_both_ends) {
            self.specs[count - 1].inverse_mass = 0.0;
        }
        self.segments.resize(count, Segment::default());
        self.contacts.resize(count, Contact::default());
        (self.sleep, self.driven) = (SleepTracker::new(count), false);
        self.reconfigure();
        self.clear_motion_history();
    }
}
