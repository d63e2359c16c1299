//! The same rope in rapier3d: rods joined by spherical impulse joints, hanging from a kinematic
//! hand.
//!
//! The rods have a mass but no colliders, so rapier spends nothing on collision detection, and they
//! never sleep.

use std::fmt;

use glam::DVec3;
use rapier3d::prelude::*;
use whipcord_motion::Physics;

use crate::scene::{FRAME_SECONDS, FRAMES, LENGTH, Outcome, SEGMENTS, Subject, hand};

/// The solver's settings that decide how well a chain holds.
#[derive(Clone, Copy, PartialEq)]
pub struct Tuning {
    /// `num_solver_iterations`, each of which is a sub-step.
    pub substeps: usize,
    /// `warmstart_joints`.
    pub warm_joints: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        let defaults = IntegrationParameters::default();
        Self {
            substeps: defaults.num_solver_iterations,
            warm_joints: defaults.warmstart_joints,
        }
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let warmth = if self.warm_joints {
            ", warm-started"
        } else {
            ""
        };
        let note = if *self == Self::default() {
            " (default)"
        } else {
            ""
        };
        write!(out, "rapier3d, {} iterations{warmth}{note}", self.substeps)
    }
}

/// A contender with these settings.
pub struct RapierChain(pub Tuning);

impl Subject for RapierChain {
    fn run(&self) -> Outcome {
        let physics = Physics::default();
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::NEG_Z * physics.gravity as f32;
        world.integration_parameters.dt = FRAME_SECONDS as f32;
        world.integration_parameters.num_solver_iterations = self.0.substeps;
        world.integration_parameters.warmstart_joints = self.0.warm_joints;

        let (length, mass) = (
            LENGTH as f32 / f32::from(SEGMENTS),
            physics.mass as f32 / f32::from(SEGMENTS),
        );
        let (top, half) = (narrow(hand(0.0)), Vector::Z * length / 2.0);
        let spin = mass * (physics.thickness as f32 / 2.0).powi(2) / 2.0;
        let tumble = mass * length * length / 12.0 + spin / 2.0;
        let holder =
            world.insert_body(RigidBodyBuilder::kinematic_position_based().translation(top));
        let mut rods = Vec::new();
        for index in 0..SEGMENTS {
            let rod = RigidBodyBuilder::dynamic()
                .translation(top - half * f32::from(2 * index + 1))
                .additional_mass_properties(MassProperties::new(
                    Vector::ZERO,
                    mass,
                    Vector::new(tumble, tumble, spin),
                ))
                .linear_damping(physics.damping as f32)
                .angular_damping(physics.damping as f32)
                .can_sleep(false);
            let rod = world.insert_body(rod);
            let (parent, socket) = rods
                .last()
                .map_or((holder, Vector::ZERO), |&parent| (parent, -half));
            let joint = SphericalJointBuilder::new()
                .local_anchor1(socket)
                .local_anchor2(half);
            world.insert_impulse_joint(parent, rod, joint);
            rods.push(rod);
        }

        let mut outcome = Outcome::default();
        for frame in 1..=FRAMES {
            let anchor = hand(frame as f64 * FRAME_SECONDS);
            outcome.time(|| {
                world.bodies[holder].set_next_kinematic_translation(narrow(anchor));
                world.step();
            });
            // From the hand through each rod's far end, which is how the chain would be drawn.
            let ends = rods
                .iter()
                .map(|&rod| world.bodies[rod].position().transform_point(-half));
            let points = std::iter::once(anchor)
                .chain(ends.map(|end| DVec3::from(end.to_array().map(f64::from))));
            outcome.gauge(&points.collect::<Vec<_>>());
        }
        outcome
    }
}

fn narrow(point: DVec3) -> Vector {
    Vector::from(point.as_vec3().to_array())
}
