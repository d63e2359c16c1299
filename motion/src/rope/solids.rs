//! Collisions with the scenery. Few ropes are near any, so this works on one lane at a time, in the
//! world's coordinates.
//!
//! Each segment keeps the triangles around it, and asks the scenery again only when it has left that
//! region.

use std::sync::Arc;

use glam::DVec3;

use super::contact::Lane;
use super::lanes::{Lanes, Packed};
use super::material::Material;
use super::scenery::{Scenery, Triangle};
use super::state::Segment;
use super::touches::{Probe, RESTING_DEPTH, Touch};
use crate::Bounds;

/// How far a segment can move, in metres, before its triangles are fetched again.
const REGION_MARGIN: f64 = 0.1;
/// A surface that is this near, in metres, is watched even by a segment at rest.
const WATCHED_GAP: f64 = 0.005;
/// A touch that can move the rope less easily than this is too near a fixed end to matter.
const LEAST_MOBILITY: f64 = 0.01;
const VELOCITY_PASSES: usize = 4;
const POSITION_PASSES: usize = 2;

/// What one segment knows of the scenery.
#[derive(Clone, Debug, Default)]
struct Neighbourhood {
    region: Option<Bounds>,
    triangles: Vec<Triangle>,
    /// The change of its far point's velocity that is expected in the next sub-step.
    support: DVec3,
    /// The size of that change in the last sub-step.
    last_push: f64,
}

impl Neighbourhood {
    fn around(&mut self, scenery: &dyn Scenery, ends: [DVec3; 2], reach: f64) -> &[Triangle] {
        let needed = Bounds::around(ends).grown(reach);
        if self
            .region
            .is_none_or(|region| region.union(needed) != region)
        {
            let region = *self.region.insert(needed.grown(REGION_MARGIN));
            self.triangles.clear();
            scenery.triangles(&region, &mut |triangle| {
                self.triangles
                    .extend(triangle.may_overlap(&region).then_some(*triangle));
            });
        }
        &self.triangles
    }
}

#[derive(Clone, Copy, Debug)]
struct Point {
    position: DVec3,
    velocity: DVec3,
    inverse_mass: f64,
}

/// One rope's contacts with its scenery.
#[derive(Clone, Debug)]
pub(super) struct SolidContacts {
    pub scenery: Arc<dyn Scenery>,
    /// Half the rope's thickness.
    radius: f64,
    /// 1 for a loose rope, whose first segment only places its first point.
    first_segment: usize,
    neighbourhoods: Vec<Neighbourhood>,
    touches: Vec<Touch>,
    /// The anchor, and then the far end of each segment.
    points: Vec<Point>,
}

impl SolidContacts {
    pub fn new(scenery: Arc<dyn Scenery>) -> Self {
        Self {
            scenery,
            radius: 0.0,
            first_segment: 0,
            neighbourhoods: Vec::new(),
            touches: Vec::new(),
            points: Vec::new(),
        }
    }

    pub fn replace_scenery(&mut self, scenery: Arc<dyn Scenery>) {
        self.scenery = scenery;
        for neighbourhood in &mut self.neighbourhoods {
            neighbourhood.region = None;
        }
    }

    /// Starts a step call.
    pub fn prepare(&mut self, segment_count: usize, radius: f64, is_loose: bool) {
        self.neighbourhoods
            .resize_with(segment_count, Neighbourhood::default);
        (self.radius, self.first_segment) = (radius, is_loose.into());
    }

    pub fn clear_warm_start(&mut self) {
        for neighbourhood in &mut self.neighbourhoods {
            (neighbourhood.support, neighbourhood.last_push) = (DVec3::ZERO, 0.0);
        }
    }

    /// Whether the rope was on the scenery, or very near it, in the last sub-step.
    pub fn is_touching(&self) -> bool {
        !self.touches.is_empty()
    }

    /// Whether the scenery carries more than the weight of ten points at one place.
    pub fn bears_tension(&self, material: &Material<f32>) -> bool {
        let least = 10.0 * f64::from(material.fall);
        let mut all = self.neighbourhoods.iter();
        all.any(|neighbourhood| neighbourhood.support.length_squared() > least * least)
    }

    /// Lays the segments that lead into a solid along its surface instead, and returns whether there
    /// were any. That happens to a new rope, and after a teleport or an animation.
    pub fn untangle(&mut self, anchor: DVec3, along: DVec3, segments: &mut [Segment<f32>]) -> bool {
        let (mut near, mut aside, mut has_moved) = (anchor, along, false);
        for (index, (segment, neighbourhood)) in segments
            .iter_mut()
            .zip(&mut self.neighbourhoods)
            .enumerate()
        {
            let length = f64::from(segment.length);
            for _ in 0..if index < self.first_segment { 0 } else { 3 } {
                let direction = DVec3::from(segment.direction);
                let far = near + direction * length;
                let entered = neighbourhood
                    .around(&*self.scenery, [near, far], self.radius)
                    .iter()
                    .filter(|triangle| triangle.normal.dot(direction) < 0.0)
                    .filter_map(|triangle| Some((triangle.crossing(near, far)?, triangle)))
                    .min_by(|a, b| a.0.total_cmp(&b.0));
                let Some((_, triangle)) = entered else {
                    break;
                };
                let rise = (self.radius - triangle.height(near)) / length;
                segment.direction = tilted(direction, triangle.normal, rise, aside).into();
                let velocity = DVec3::from(segment.velocity);
                segment.velocity =
                    (velocity - triangle.normal * velocity.dot(triangle.normal).min(0.0)).into();
                (aside, has_moved) = (segment.direction.into(), true);
            }
            near += DVec3::from(segment.direction) * length;
        }
        has_moved
    }

    /// Applies `share` of the support that is expected, so that the tensions allow for it.
    pub fn apply_support<L: Lanes>(&self, rope: &mut Lane<L>, share: f64) {
        for (segment, neighbourhood) in rope.segments.iter_mut().zip(&self.neighbourhoods) {
            if neighbourhood.last_push > 0.0 {
                let velocity =
                    segment.velocity.lane(rope.lane) + (neighbourhood.support * share).into();
                segment.velocity.set_lane(rope.lane, velocity);
            }
        }
    }

    /// Replaces the expected support with what it takes to stop the rope at the scenery, with
    /// Coulomb friction. `anchor` is where that is when the sub-step starts.
    pub fn collide<L: Lanes>(
        &mut self,
        rope: &mut Lane<L>,
        anchor: DVec3,
        anchor_velocity: DVec3,
        material: &Material<f32>,
    ) {
        self.apply_support(rope, -1.0);
        self.read_points(rope, anchor, anchor_velocity);
        let seconds = f64::from(material.seconds);
        self.find_touches(seconds);
        if self.touches.is_empty() {
            return self.clear_warm_start();
        }
        for _ in 0..VELOCITY_PASSES {
            for touch in &mut self.touches {
                let least_parting = -(touch.distance - self.radius).max(0.0) / seconds;
                stop(
                    touch,
                    &mut self.points,
                    least_parting,
                    material.friction.into(),
                );
            }
        }
        let points = self.points[1..].iter().zip(&mut self.neighbourhoods);
        for ((point, neighbourhood), segment) in points.zip(rope.segments.iter_mut()) {
            let change = point.velocity - DVec3::from(segment.velocity.lane(rope.lane));
            segment.velocity.set_lane(rope.lane, point.velocity.into());
            // A steady load carries over to the next sub-step, but an impact must not.
            let lasting = neighbourhood.last_push + 2.0 * f64::from(material.fall);
            (neighbourhood.support, neighbourhood.last_push) =
                (change.clamp_length_max(lasting), change.length());
        }
    }

    fn read_points<L: Lanes>(&mut self, rope: &Lane<L>, anchor: DVec3, velocity: DVec3) {
        self.points.clear();
        self.points.push(Point {
            position: anchor,
            velocity,
            inverse_mass: 0.0,
        });
        let segments = rope
            .segments
            .iter()
            .zip(rope.specs)
            .take(self.neighbourhoods.len());
        self.points.extend(segments.map(|(segment, spec)| Point {
            position: anchor + DVec3::from(segment.position.lane(rope.lane)),
            velocity: segment.velocity.lane(rope.lane).into(),
            inverse_mass: spec.inverse_mass.lane(rope.lane).into(),
        }));
    }

    fn find_touches(&mut self, seconds: f64) {
        self.touches.clear();
        for (segment, neighbourhood) in self.neighbourhoods.iter_mut().enumerate() {
            let far = self.points[segment + 1];
            let is_real = segment >= self.first_segment;
            let near = if is_real { self.points[segment] } else { far };
            let speed = near
                .velocity
                .length_squared()
                .max(far.velocity.length_squared())
                .sqrt();
            let reach = self.radius + WATCHED_GAP + 1.5 * speed * seconds;
            let triangles =
                neighbourhood.around(&*self.scenery, [near.position, far.position], reach);
            if triangles.is_empty() {
                continue;
            }
            let probe = Probe {
                segment,
                near: near.position,
                far: far.position,
                radius: self.radius,
                reach,
                triangles,
            };
            if far.inverse_mass > 0.0 {
                probe.find_at_point(&mut self.touches);
            }
            if is_real {
                probe.find_between_points(&mut self.touches);
            }
        }
    }

    /// Moves the rope back in front of the planes that it touches. `anchor` is where that is when
    /// the sub-step ends.
    ///
    /// A touch stops two points after the tensions have been solved, so the rest of the rope still
    /// drags them inward.
    pub fn depenetrate<L: Lanes>(&mut self, rope: &mut Lane<L>, anchor: DVec3) {
        if self.touches.is_empty() {
            return;
        }
        self.read_points(rope, anchor, DVec3::ZERO);
        let (clear, mut has_moved) = (self.radius - RESTING_DEPTH, false);
        for _ in 0..POSITION_PASSES {
            for touch in &self.touches {
                has_moved |= push_out(touch, &mut self.points, clear);
            }
        }
        if !has_moved {
            return;
        }
        // Aiming each segment at its own point keeps a correction from moving all that follows.
        let (mut near, mut touches) = (anchor, &self.touches[..]);
        for (index, (segment, far)) in rope.segments.iter_mut().zip(&self.points[1..]).enumerate() {
            let old = DVec3::from(segment.direction.lane(rope.lane));
            let (mut direction, mut length) = (
                (far.position - near).normalize_or(old),
                f64::from(segment.length.lane(rope.lane)),
            );
            let own;
            (own, touches) =
                touches.split_at(touches.partition_point(|touch| touch.segment == index));
            if index < self.first_segment {
                length = far.position.distance(near).max(1e-6);
                segment.length.set_lane(rope.lane, length as f32);
            } else {
                for plane in own.iter().filter(|touch| touch.share == 1.0) {
                    direction = tilted(
                        direction,
                        plane.normal,
                        (clear - plane.height(near)) / length,
                        old,
                    );
                }
            }
            near += direction * length;
            segment.direction.set_lane(rope.lane, direction.into());
            segment.position.set_lane(rope.lane, (near - anchor).into());
        }
    }
}

/// How far the near and the far point move for each unit that the touch does.
fn leverage(touch: &Touch, points: &[Point]) -> Option<(f64, f64)> {
    let near = points[touch.segment].inverse_mass * (1.0 - touch.share);
    let far = points[touch.segment + 1].inverse_mass * touch.share;
    let mobility = near * (1.0 - touch.share) + far * touch.share;
    (mobility >= LEAST_MOBILITY).then(|| (near / mobility, far / mobility))
}

fn stop(touch: &mut Touch, points: &mut [Point], least_parting: f64, friction: f64) {
    let Some((near, far)) = leverage(touch, points) else {
        return;
    };
    let velocity = points[touch.segment]
        .velocity
        .lerp(points[touch.segment + 1].velocity, touch.share);
    let parting = velocity.dot(touch.normal);
    let push = (touch.push + least_parting - parting).max(0.0);
    let sliding = velocity - touch.normal * parting;
    let friction = (touch.friction - sliding).clamp_length_max(friction * push);
    let change = touch.normal * (push - touch.push) + friction - touch.friction;
    (touch.push, touch.friction) = (push, friction);
    points[touch.segment].velocity += change * near;
    points[touch.segment + 1].velocity += change * far;
}

fn push_out(touch: &Touch, points: &mut [Point], clear: f64) -> bool {
    let place = points[touch.segment]
        .position
        .lerp(points[touch.segment + 1].position, touch.share);
    let depth = clear - touch.height(place);
    let Some((near, far)) = leverage(touch, points).filter(|_| depth > 0.0) else {
        return false;
    };
    points[touch.segment].position += touch.normal * (depth * near);
    points[touch.segment + 1].position += touch.normal * (depth * far);
    true
}

/// `direction`, tilted just enough for its part along `normal` to be `rise`. One that points straight
/// at the surface gives way toward `aside`.
fn tilted(direction: DVec3, normal: DVec3, rise: f64, aside: DVec3) -> DVec3 {
    if direction.dot(normal) >= rise {
        return direction;
    }
    let level = [direction, aside]
        .into_iter()
        .map(|way| way.reject_from_normalized(normal))
        .find(|way| way.length_squared() > 1e-8)
        .map_or_else(|| normal.any_orthonormal_vector(), DVec3::normalize);
    let rise = rise.min(1.0);
    level * (1.0 - rise * rise).sqrt() + normal * rise
}
