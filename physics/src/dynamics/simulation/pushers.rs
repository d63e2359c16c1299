//! Characters, as kinematic capsules that push bodies out of their way.

use std::collections::BTreeMap;

use glam::DVec3;
use parry3d_f64::query;
use rapier3d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
    Vector,
};
use whipcord_entities::Id;

use super::STEP_RATE;
use crate::character::{HEIGHT, RADIUS};
use crate::convert::{from_vector, to_vector};

/// The capsule starts above the feet, so that it doesn't press on what the character stands on.
const HEIGHTS: (f64, f64) = (0.1, HEIGHT);
/// A character is stopped by a body, so a moving one's capsule goes this far ahead to push it.
const LEAD_METRES: f64 = 0.25;
/// Movement arrives a few times a second, and is continued for up to this long in between.
const EXTRAPOLATE_SECONDS: f64 = 0.1;
/// A capsule that is further than this from its character jumps there, and pushes nothing on the
/// way.
const JUMP_METRES: f64 = 2.0;
/// A capsule sinks no further than this into a body that doesn't give way, so it can't force one
/// through a wall.
const MOST_DEPTH: f64 = 0.03;
/// A capsule that is held back presses this hard, in m/s². That overcomes any friction, but no wall.
const PRESS_ACCELERATION: f64 = 30.0;
/// Whatever speed a client claims, its capsule pushes no faster than this, in m/s.
const MOST_SPEED: f64 = 12.0;

/// A character that is near a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pusher {
    /// The entity's id.
    pub id: Id,
    /// The dimension that it is in.
    pub dimension: u32,
    /// Changes when it teleports.
    pub epoch: u32,
    /// Between its feet.
    pub position: DVec3,
    /// In m/s.
    pub velocity: DVec3,
}

struct Capsule {
    pusher: Pusher,
    /// The server time at which `pusher` was set.
    since: f64,
    handle: RigidBodyHandle,
}

#[derive(Default)]
pub(super) struct Pushers(BTreeMap<Id, Capsule>);

impl Pushers {
    /// Replaces the characters, and returns whether anything is different.
    pub(super) fn set(&mut self, world: &mut PhysicsWorld, pushers: &[Pusher], now: f64) -> bool {
        let mut has_changed = false;
        self.0.retain(|id, capsule| {
            let found = pushers.binary_search_by_key(id, |pusher| pusher.id);
            let stays = found.is_ok_and(|index| pushers[index].epoch == capsule.pusher.epoch);
            if !stays {
                world.remove_body(capsule.handle);
                has_changed = true;
            }
            stays
        });
        for &pusher in pushers {
            let capsule = self.0.entry(pusher.id).or_insert_with(|| {
                has_changed = true;
                Capsule {
                    pusher,
                    since: now,
                    handle: insert(world, &pusher),
                }
            });
            if capsule.pusher != pusher {
                (capsule.pusher, capsule.since, has_changed) = (pusher, now, true);
            }
        }
        has_changed
    }

    /// Sends each capsule toward where its character is at this server time.
    pub(super) fn step(&mut self, world: &mut PhysicsWorld, time: f64) {
        for capsule in self.0.values() {
            let velocity = capsule.pusher.velocity.clamp_length_max(MOST_SPEED);
            let ahead = (time - capsule.since).min(EXTRAPOLATE_SECONDS);
            let lead = (velocity.with_z(0.0) / 2.0).clamp_length_max(LEAD_METRES);
            let target = capsule.pusher.position + velocity * ahead + lead;
            let at = from_vector(world.bodies[capsule.handle].translation());
            if at.distance(target) > JUMP_METRES {
                world.bodies[capsule.handle].set_translation(to_vector(target), true);
            } else if at != target {
                // Catching up on late movement must not kick things.
                let speed = (1.25 * velocity.length() + 0.5).min(MOST_SPEED);
                let step = (target - at).clamp_length_max(speed / STEP_RATE);
                let next =
                    at + held_back(world, capsule.handle, step).clamp_length_max(speed / STEP_RATE);
                world.bodies[capsule.handle].set_next_kinematic_translation(to_vector(next));
            }
        }
    }
}

/// What is left of a capsule's step where the bodies that it touches don't move out of its way.
/// It presses on those.
fn held_back(world: &mut PhysicsWorld, capsule: RigidBodyHandle, mut step: DVec3) -> DVec3 {
    let (own, mut pressed) = (world.bodies[capsule].colliders()[0], Vec::new());
    for pair in world.contact_pairs_with(own) {
        let other = if pair.collider1 == own {
            pair.collider2
        } else {
            pair.collider1
        };
        // A pair outlives its collider until the next step.
        let Some(other) = world.colliders.get(other) else {
            continue;
        };
        let body = other.parent().map(|parent| &world.bodies[parent]);
        let own = &world.colliders[own];
        if let Some(body) = body.filter(|body| body.is_dynamic())
            && let Ok(Some(contact)) = query::contact(
                own.position(),
                own.shape(),
                other.position(),
                other.shape(),
                step.length(),
            )
        {
            let toward = from_vector(contact.normal1);
            let fleeing = from_vector(body.velocity_at_point(contact.point2)).dot(toward);
            let room = MOST_DEPTH + contact.dist + fleeing.max(0.0) / STEP_RATE;
            let excess = step.dot(toward) - room;
            if excess > 0.0 {
                step -= toward * excess;
                let push = toward.with_z(0.0) * PRESS_ACCELERATION / STEP_RATE;
                pressed.extend(other.parent().map(|body| (body, to_vector(push))));
            }
        }
    }
    for (body, push) in pressed {
        let body = &mut world.bodies[body];
        body.set_linvel(body.linvel() + push, true);
    }
    step
}

fn insert(world: &mut PhysicsWorld, pusher: &Pusher) -> RigidBodyHandle {
    let (bottom, top) = (HEIGHTS.0 + RADIUS, HEIGHTS.1 - RADIUS);
    let body = RigidBodyBuilder::kinematic_position_based().translation(to_vector(pusher.position));
    let capsule =
        ColliderBuilder::capsule_from_endpoints(Vector::Z * bottom, Vector::Z * top, RADIUS)
            .user_data(pusher.id.into())
            .density(0.0)
            .friction(0.0)
            .friction_combine_rule(CoefficientCombineRule::Min);
    world.insert(body, capsule).0
}
