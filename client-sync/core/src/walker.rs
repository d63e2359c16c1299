//! Runs the character controller for the client's own player.

use glam::DVec2;
use whipcord_entities::{MAX_SPEED, Movement, wrap_degrees};
use whipcord_physics::character::{Character, STEP_SECONDS, Surroundings};

use whipcord_motion::Pace;

use crate::Replica;
use crate::interpolation::extrapolate;
use crate::root_motion::RootFollower;

/// No more of a pause than this is simulated.
const MOST_SECONDS: f64 = 1.0;
/// A shorter time is left for the next step, because a velocity can't be measured over it.
const LEAST_SECONDS: f64 = 1e-4;

/// The times at which the steps from one time to another end, and the length of each.
pub(crate) fn steps(from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
    let seconds = (to - from).min(MOST_SECONDS);
    let count = ((seconds - LEAST_SECONDS) / STEP_SECONDS).ceil().max(0.0);
    let step = seconds / count;
    (0..count as u32)
        .rev()
        .map(move |left| (to - f64::from(left) * step, step))
}

/// Steps a character whose last movement was `last`, and returns its movement at the step's end.
pub(crate) fn step(
    character: &mut Character,
    replica: &Replica,
    last: &Movement,
    (walk, pace, root_motion): (DVec2, Pace, &mut RootFollower),
    (time, seconds): (f64, f64),
    visit: impl FnMut(glam::DVec3),
) -> Movement {
    let carried = root_motion.step(replica, last.heading, time, seconds);
    let (walk, root_turn) = carried.unwrap_or((walk, 0.0));
    let tethers = replica.own_tethers(time);
    let mut world = Surroundings::new(replica.solids(), replica.own_dimension().unwrap_or(0));
    world.tethers = &tethers;
    character.step(&world, walk, seconds, visit);

    let velocity = character.velocity().clamp_length_max(MAX_SPEED - 0.01);
    // A player who stands on something that turns, turns with it.
    let turn = if walk == DVec2::ZERO {
        character.turn()
    } else {
        0.0
    };
    Movement {
        time,
        position: character.position(),
        heading: wrap_degrees(last.heading + turn + root_turn),
        velocity,
        stride: extrapolate(&Movement { velocity, ..*last }, seconds, pace).stride,
    }
}
