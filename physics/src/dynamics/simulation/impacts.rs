//! Finds the contacts that begin at speed.

use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use rapier3d_f64::prelude::{
    Collider, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodySet, SoftBodySet,
    SoftBodyTearEvent, Vector,
};
use whipcord_entities::Id;

use crate::convert::from_vector;
use crate::dynamics::Bodies;

/// A slower contact is not an impact, in m/s.
const LEAST_SPEED: f64 = 2.0;
/// The least time between two impacts of one body.
const REARM_SECONDS: f64 = 0.3;

/// A body has struck something, or has been struck.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The body.
    pub id: Id,
    /// What it met. `None` is the floor.
    pub other: Option<Id>,
    /// How fast they were closing, in m/s.
    pub speed: f64,
    /// Where they met, in the world.
    pub position: DVec3,
}

/// Collects one step's impacts, with each pair both ways round.
#[derive(Default)]
pub(super) struct Impacts(Mutex<Vec<Impact>>);

impl Impacts {
    /// Appends each body's hardest impact, unless it has had one lately.
    pub(super) fn report(self, time: f64, bodies: &mut Bodies, reported: &mut Vec<Impact>) {
        let mut impacts = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        impacts.sort_by(|a, b| b.speed.total_cmp(&a.speed));
        for impact in impacts {
            if let Some(body) = bodies.bodies.get_mut(&impact.id)
                && time - body.struck_at >= REARM_SECONDS
            {
                body.struck_at = time;
                reported.push(impact);
            }
        }
    }
}

impl EventHandler for Impacts {
    /// rapier calls this before it solves the contact, so the velocities are those of the approach.
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let Some(pair) = pair.filter(|_| event.started()) else {
            return;
        };
        let (first, second) = (&colliders[pair.collider1], &colliders[pair.collider2]);
        let velocity = |collider: &Collider, point| {
            let body = collider.parent().map(|body| &bodies[body]);
            body.map_or(Vector::ZERO, |body| body.velocity_at_point(point))
        };
        let (mut speed, mut sum, mut count) = (0.0, Vector::ZERO, 0.0);
        for manifold in pair.solver_manifolds() {
            for contact in &manifold.data.solver_contacts {
                let (from, to) = manifold.data.solver_contact_world_points(contact, bodies);
                let closing = velocity(first, from) - velocity(second, to);
                speed = closing.dot(manifold.data.normal).max(speed);
                (sum, count) = (sum + from + to, count + 2.0);
            }
        }
        if speed >= LEAST_SPEED {
            let (first, second) = (first.user_data as Id, second.user_data as Id);
            let impacts = [(first, second), (second, first)].map(|(id, other)| Impact {
                id,
                other: (other != 0).then_some(other),
                speed,
                position: from_vector(sum / count),
            });
            let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            all.extend(impacts);
        }
    }

    fn handle_contact_force_event(
        &self,
        _: f64,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f64,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
