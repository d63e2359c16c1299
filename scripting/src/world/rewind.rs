//! Where each player's client has been showing the others.

use std::collections::VecDeque;

use glam::DVec3;
use whipcord_entities::{Id, Movement};
use whipcord_motion::TURN_SECONDS;

use super::World;

/// The most that the setting `maxRewind` allows.
const KEPT_SECONDS: f64 = 1.0;
/// Two movements that are further apart than this had a rest between them, or were not all seen.
const GAP_SECONDS: f64 = 0.3;
/// A movement is continued for no longer than this, as on clients.
const AHEAD_SECONDS: f64 = 0.25;

/// A player's recent movements, oldest first. Nothing is interpolated across a teleport, because
/// clients don't.
#[derive(Debug, Default)]
pub(super) struct History(VecDeque<Movement>);

impl History {
    pub(super) fn push(&mut self, movement: Movement) {
        let is_old = |kept: &Movement| kept.time < movement.time - KEPT_SECONDS;
        while self.0.get(1).is_some_and(is_old) {
            self.0.pop_front();
        }
        // A client's clock may be a little behind the time of a teleport.
        self.0.pop_back_if(|last| last.time >= movement.time);
        self.0.push_back(movement);
    }

    pub(super) fn restart(&mut self, placed: Movement) {
        self.0.clear();
        self.0.push_back(placed);
    }

    /// How quickly it has been turning at a time, in degrees a second.
    pub(super) fn turn_rate(&self, time: f64) -> f64 {
        let heading = |time| self.at(time).map_or(0.0, |movement| movement.heading);
        whipcord_entities::wrap_degrees(heading(time) - heading(time - TURN_SECONDS)) / TURN_SECONDS
    }

    fn at(&self, time: f64) -> Option<Movement> {
        let next = self.0.partition_point(|movement| movement.time <= time);
        let (before, after) = (self.0.get(next.wrapping_sub(1)), self.0.get(next));
        let moved = |from: &Movement, step| Movement {
            position: from.position + step,
            ..*from
        };
        Some(match (before, after) {
            (Some(before), Some(after)) if after.time - before.time <= GAP_SECONDS => {
                before.toward(after, time)
            }
            (before, Some(after)) => {
                let most =
                    before.map_or(f64::MAX, |before| before.position.distance(after.position));
                let step = after.velocity * (time - after.time);
                moved(after, step.clamp_length_max(most))
            }
            (before, None) => moved(before?, step_until(before?, time)),
        })
    }
}

/// How far a player has gone between their newest movement and a later time.
pub(super) fn step_until(newest: &Movement, time: f64) -> DVec3 {
    newest.velocity * (time - newest.time).clamp(0.0, AHEAD_SECONDS)
}

impl World {
    /// The movement with which one player's client shows a player now.
    pub(super) fn seen_movement(&self, viewer: Id, id: Id) -> Movement {
        let player = self.characters.last(id);
        let delay = match self.view_delays.get(&viewer) {
            Some(delays) if viewer != id => delays.of(id),
            _ => 0.0,
        };
        let seen = player.history.at(self.now - delay);
        seen.unwrap_or(player.placement().movement)
    }
}
