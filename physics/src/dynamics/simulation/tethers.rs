//! Ropes that hold bodies, as joints that limit a distance.

use std::collections::BTreeMap;

use glam::DVec3;
use rapier3d_f64::prelude::{
    ImpulseJointHandle, JointAxis, PhysicsWorld, RigidBodyActivation, RigidBodyBuilder,
    RigidBodyHandle, RopeJointBuilder, SpringCoefficients,
};
use whipcord_entities::Id;

use super::STEP_RATE;
use super::space::Members;
use crate::convert::{from_vector, to_vector};

/// How fast a tether whose ends are too far apart draws them together, in m/s.
const REEL_SPEED: f64 = 2.0;
/// A tether gives way rather than be stretched further than this. So neither a teleport nor an
/// obstacle makes it fling a body.
const STRETCH_METRES: f64 = 0.25;
/// At this softness a hanging body stretches a tether by 4 mm. So its greatest stretch limits
/// its pull to about 60 times a body's weight, which a wall can withstand.
const SPRING_HERTZ: f64 = 14.0;
/// A character's movement arrives in jerks, so a point on one gets to its place in this many steps.
const SMOOTHING_STEPS: u64 = 8;
/// A point on a character that moves further than this at once has teleported.
const TELEPORT_METRES: f64 = 1.0;
/// A point that moves less than this is left where it was, so that a breathing character wakes
/// nothing.
const STILL_METRES: f64 = 0.01;
/// A point that moves further than this in a step has jumped.
const JUMP_METRES: f64 = 0.5;
/// Stands in for the air, which lets a swinging body come to rest.
const DAMPING: f64 = 0.05;
/// A swinging body is slow at each end of its swing, so it must be this slow to sleep, in m/s.
const SLEEP_SPEED: f64 = 0.01;

/// What one end of a tether is tied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TetherEnd {
    /// A rigid body, at this offset in its own frame.
    Body(Id, DVec3),
    /// A point in the world that the tether can't move.
    Point(DVec3),
    /// The same, on a character.
    Carried(DVec3),
}

/// Keeps two ends within a distance of each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tether {
    /// The rope's id.
    pub id: Id,
    /// The dimension that both ends are in.
    pub dimension: u32,
    /// In metres.
    pub length: f64,
    /// At least one is a body.
    pub ends: [TetherEnd; 2],
}

struct Joint {
    handle: ImpulseJointHandle,
    /// For a point, this is a kinematic body that the joint owns.
    bodies: [RigidBodyHandle; 2],
    /// The distance that it allows at present.
    limit: f64,
}

/// Each tether has a joint once its bodies have been admitted.
#[derive(Default)]
pub(super) struct Tethers(BTreeMap<Id, (Tether, Option<Joint>)>);

impl TetherEnd {
    fn offset(self) -> DVec3 {
        match self {
            Self::Body(_, offset) => offset,
            Self::Point(_) | Self::Carried(_) => DVec3::ZERO,
        }
    }

    /// Whether one joint can serve for both.
    fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Point(_), Self::Point(_)) => true,
            (Self::Carried(old), Self::Carried(new)) => old.distance(new) < TELEPORT_METRES,
            _ => self == other,
        }
    }

    /// Where it is, unless it is on a body.
    fn point(self) -> Option<DVec3> {
        match self {
            Self::Body(..) => None,
            Self::Point(point) | Self::Carried(point) => Some(point),
        }
    }
}

impl Tethers {
    /// Replaces the tethers, and returns whether anything is different.
    pub(super) fn set(&mut self, world: &mut PhysicsWorld, tethers: &[Tether]) -> bool {
        let mut has_changed = false;
        self.0.retain(|id, (old, joint)| {
            let found = tethers.binary_search_by_key(id, |tether| tether.id);
            let is_alike = |new: &Tether| (0..2).all(|end| old.ends[end].is_like(new.ends[end]));
            let stays = found.is_ok_and(|index| is_alike(&tethers[index]));
            if let Some(joint) = joint.take_if(|_| !stays) {
                joint.remove(world, old);
                has_changed = true;
            }
            stays
        });
        for new in tethers {
            let (old, _) = self.0.entry(new.id).or_insert_with(|| {
                has_changed = true;
                (*new, None)
            });
            has_changed |= std::mem::replace(&mut old.length, new.length) != new.length;
            for (old, new) in old.ends.iter_mut().zip(new.ends) {
                let points = old.point().zip(new.point());
                if points.is_some_and(|(old, new)| old.distance(new) > STILL_METRES) {
                    (*old, has_changed) = (new, true);
                }
            }
        }
        has_changed
    }

    /// Moves the points so that they arrive after this many steps, and reels the tethers in or out.
    pub(super) fn step(&mut self, world: &mut PhysicsWorld, members: &Members, steps: u64) {
        for (tether, joint) in self.0.values_mut() {
            // rapier removes a joint with either of its bodies.
            if let Some(old) = joint.take_if(|joint| !world.impulse_joints.contains(joint.handle)) {
                old.remove(world, tether);
            }
            if joint.is_none() {
                *joint = Joint::new(world, members, tether);
            }
            if let Some(joint) = joint {
                joint.move_points(world, tether, steps);
                joint.reel(world, tether);
            }
        }
    }
}

impl Joint {
    fn new(world: &mut PhysicsWorld, members: &Members, tether: &Tether) -> Option<Self> {
        let is_ready = |end: &TetherEnd| match end {
            TetherEnd::Body(id, _) => matches!(members.get(id), Some(Some(_))),
            _ => true,
        };
        if !tether.ends.iter().all(is_ready) {
            return None;
        }
        let [first, second] = tether.ends.map(|end| match end {
            TetherEnd::Body(id, _) => members[&id].inspect(|&body| set_swinging(world, body, true)),
            TetherEnd::Point(point) | TetherEnd::Carried(point) => Some(world.insert_body(
                RigidBodyBuilder::kinematic_position_based().translation(to_vector(point)),
            )),
        });
        let bodies = [first?, second?];
        let limit = distance(world, bodies, tether).max(tether.length);
        let mut rope = RopeJointBuilder::new(limit)
            .local_anchor1(to_vector(tether.ends[0].offset()))
            .local_anchor2(to_vector(tether.ends[1].offset()))
            .build();
        rope.data.softness = SpringCoefficients::new(SPRING_HERTZ, 1.0);
        Some(Self {
            handle: world.insert_impulse_joint(bodies[0], bodies[1], rope),
            bodies,
            limit,
        })
    }

    fn remove(self, world: &mut PhysicsWorld, tether: &Tether) {
        world.remove_impulse_joint(self.handle);
        for (end, body) in tether.ends.iter().zip(self.bodies) {
            if end.point().is_some() {
                world.remove_body(body);
            } else if world.bodies.contains(body) && world.impulse_joints_with(body).count() == 0 {
                set_swinging(world, body, false);
            }
        }
    }

    fn move_points(&self, world: &mut PhysicsWorld, tether: &Tether, steps: u64) {
        for (&end, body) in tether.ends.iter().zip(self.bodies) {
            let at = from_vector(world.bodies[body].translation());
            if let Some(target) = end.point().filter(|&target| at != target) {
                let is_smoothed =
                    matches!(end, TetherEnd::Carried(_)) && at.distance(target) > STILL_METRES;
                let steps = steps.max(if is_smoothed { SMOOTHING_STEPS } else { 1 });
                let next = target.lerp(at, 1.0 - 1.0 / steps as f64);
                if next.distance(at) > JUMP_METRES {
                    world.bodies[body].set_translation(to_vector(target), true);
                } else {
                    world.bodies[body].set_next_kinematic_translation(to_vector(next));
                }
            }
        }
    }

    fn reel(&mut self, world: &mut PhysicsWorld, tether: &Tether) {
        let distance = distance(world, self.bodies, tether);
        let limit = (self.limit.min(distance) - REEL_SPEED / STEP_RATE)
            .max(distance - STRETCH_METRES)
            .max(tether.length);
        let is_different = (limit - self.limit).abs() > 1e-3 || limit == tether.length;
        if is_different
            && limit != self.limit
            && let Some(joint) = world.impulse_joints.get_mut(self.handle, true)
        {
            joint.data.set_limits(JointAxis::LinX, [0.0, limit]);
            self.limit = limit;
        }
    }
}

fn distance(world: &PhysicsWorld, bodies: [RigidBodyHandle; 2], tether: &Tether) -> f64 {
    let point = |end: usize| {
        let offset = to_vector(tether.ends[end].offset());
        world.bodies[bodies[end]].position().transform_point(offset)
    };
    point(0).distance(point(1))
}

fn set_swinging(world: &mut PhysicsWorld, body: RigidBodyHandle, is_swinging: bool) {
    let (damping, speed) = if is_swinging {
        (DAMPING, SLEEP_SPEED)
    } else {
        let speed = RigidBodyActivation::default_normalized_linear_threshold();
        (0.0, speed)
    };
    let body = &mut world.bodies[body];
    body.set_linear_damping(damping);
    body.activation_mut().normalized_linear_threshold = speed;
}
