//! Runs the rigid bodies' simulation at the start of each tick, and reports it at the end.
//!
//! It runs between scripts, so neither its time nor its memory is charged to a resource.

use std::cell::RefCell;

use whipcord_physics::dynamics::Simulation;
use whipcord_scripting_boundary::{Batch, Level, MovingBodies};

use super::Host;
use crate::world::{LashedProps, World};

/// The log tells of slow physics once this much time has been left out.
const NOTICEABLE_SECONDS: f64 = 0.25;
/// The least time between two such lines.
const WARNING_SECONDS: f64 = 30.0;

#[derive(Default)]
pub(super) struct Physics(RefCell<State>);

#[derive(Default)]
struct State {
    simulation: Simulation,
    lashed: LashedProps,
    /// The number of the server's send for which poses were last reported.
    reported_for: u64,
    /// The time that has been left out since the physics last kept up for long.
    skipped_seconds: f64,
    warned_at: Option<f64>,
}

impl Host {
    /// Moves the bodies on to the tick's time. The last tick was at `since`.
    pub(super) fn advance_physics(&self, world: &mut World, since: f64) {
        let (state, now) = (&mut *self.physics.0.borrow_mut(), world.now);
        if !world.rigid.bodies.is_empty() {
            world.solids();
        }
        let (bodies, solids) = (&mut world.rigid.bodies, &mut world.solid_world.solids);
        let progress = state.simulation.advance(bodies, solids, now);
        world.rigid.time = state.simulation.time();

        let forgiven = (now - since) / WARNING_SECONDS;
        state.skipped_seconds =
            (state.skipped_seconds - forgiven).max(0.0) + progress.skipped_seconds;
        if state.skipped_seconds >= NOTICEABLE_SECONDS {
            state.skipped_seconds = 0.0;
            if state.warned_at.is_none_or(|at| now - at >= WARNING_SECONDS) {
                state.warned_at = Some(now);
                let text = format!(
                    "{} rigid props are awake, which is too many to keep up with, so they move in slow motion",
                    state.simulation.awake().count()
                );
                self.logger.log(Level::Warn, None, &text);
            }
        }

        world.follow_bodies(progress);
        if !world.rigid.bodies.is_empty() {
            world.lash_props(since, &mut state.lashed);
        }
    }

    /// Gives the simulation what the tick has changed, and puts what it needs in the batch.
    pub(super) fn finish_physics(&self, world: &mut World, batch: &mut Batch) {
        let (state, now) = (&mut *self.physics.0.borrow_mut(), world.now);
        if world.solid_world.is_stale() {
            world.solids();
        }
        let simulation = &mut state.simulation;
        simulation.take_changes(&mut world.rigid.bodies, &world.solid_world.solids);
        if world.rigid.bodies.is_empty() {
            return;
        }
        simulation.set_pushers(&world.pushers());
        simulation.set_tethers(&world.tethers());
        batch.follows_movement = true;
        let lashing = (!world.lashers().is_empty()).then_some(now);
        let due = [batch.wake_at, simulation.wake_at(), lashing];
        batch.wake_at = due.into_iter().flatten().reduce(f64::min);

        // Poses leave in the last tick before each send, so that they wait least.
        let settings = &self.setup.settings;
        let next_tick = now + 1.0 / f64::from(settings.tick_rate);
        let send = (next_tick * f64::from(settings.send_rate) + 1e-6) as u64;
        if send > state.reported_for && simulation.awake().next().is_some() {
            state.reported_for = send;
            let mut awake: Vec<_> = simulation.awake().collect();
            awake.sort_unstable();
            let moves = awake.into_iter().filter_map(|id| world.body_move(id));
            batch.bodies = Some(MovingBodies::new(simulation.time(), moves));
        }
    }
}
