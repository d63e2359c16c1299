//! The movement that clients report for their own players, and that the scripts give NPCs.

use glam::DVec3;
use whipcord_entities::{Id, Movement};
use whipcord_protocol::{Move, Route};
use whipcord_scripting_boundary::{ConnectionId, Input};

use super::Hub;
use super::peer::Peer;

/// A player who has sent no movement for this long is taken to have stopped.
const SILENCE_SECONDS: f64 = 1.0;
/// How far a movement's timestamp may be from the server's clock.
const MOST_AGE_SECONDS: f64 = 1.5;
/// A step longer than this counts as a jump to another place.
const JUMP_METRES: f64 = 10.0;
/// Two accepted movements are at least this far apart, so that clients can order them.
const LEAST_STEP_SECONDS: f64 = 0.002;

impl Hub {
    pub(crate) fn receive_move(
        &mut self,
        now: f64,
        connection: ConnectionId,
        own: Move,
        route: &Route,
    ) {
        if let Some(id) = self.peers.get(&connection).and_then(Peer::player) {
            self.accept_movement(now, id, own, route, false);
        }
    }

    /// Applies a client's movement. Stale updates are ignored, a locked player stays in place, and a
    /// move through a solid is undone.
    pub(super) fn accept_movement(
        &mut self,
        now: f64,
        id: Id,
        Move { epoch, movement }: Move,
        route: &Route,
        has_stopped: bool,
    ) {
        let Some((placement, track)) = self.mirror.movement_mut(id) else {
            return;
        };
        // The message that says a player has stopped repeats the timestamp of their last datagram.
        let reported = movement.time + if has_stopped { LEAST_STEP_SECONDS } else { 0.0 };
        if placement.epoch as u16 != epoch
            || track.reported.is_some_and(|newest| reported <= newest)
        {
            return;
        }
        track.reported = Some(reported.min(now + MOST_AGE_SECONDS));

        let from = placement.movement;
        let time = movement
            .time
            .clamp(now - MOST_AGE_SECONDS, now)
            .max(from.time + LEAST_STEP_SECONDS);
        let velocity = if has_stopped {
            DVec3::ZERO
        } else {
            movement.velocity
        };
        let wanted = placement.lock.restrain(
            &from,
            Movement {
                time,
                velocity,
                ..movement
            },
        );
        if !self.allow_move(now, id, wanted.position, route) {
            return;
        }
        let Some((placement, track)) = self.mirror.movement_mut(id) else {
            return;
        };
        placement.movement = wanted;
        debug_assert!(placement.movement.time > from.time);
        track.move_check.known.moved(movement.time, has_stopped);
        track.has_jumped |= movement.position.distance(from.position) > JUMP_METRES;
        track.moving_since = (!has_stopped).then_some(now);
        track.moved_for = self.sends + 1;

        if self.settings.max_speed.is_some() {
            let metres = (placement.movement.position - from.position)
                .truncate()
                .length();
            track
                .speed_check
                .step(metres, movement.time.min(now + MOST_AGE_SECONDS), now);
            if has_stopped {
                track.speed_check.halt();
            }
        }
        self.scripts.note_move(placement, track);
        track.has_stopped |= has_stopped;
    }

    /// Applies the movement of an NPC, unless a script has placed it since.
    pub(super) fn move_npc(&mut self, now: f64, id: Id, epoch: u32, movement: Movement) {
        let found = self.mirror.movement_mut(id);
        let Some((placement, track)) = found.filter(|(placement, _)| placement.epoch == epoch)
        else {
            return;
        };
        let from = placement.movement;
        placement.movement = Movement {
            time: movement.time.max(from.time + LEAST_STEP_SECONDS),
            ..movement
        };
        // One that turns on the spot has no velocity either, and is stopped by its silence.
        let has_stopped = movement.velocity == DVec3::ZERO && from.velocity != DVec3::ZERO;
        track.has_jumped |= movement.position.distance(from.position) > JUMP_METRES;
        track.moving_since = (!has_stopped).then_some(now);
        track.moved_for = self.sends + 1;
        track.has_stopped |= has_stopped;
    }

    /// Reports the players who are speeding, and stops those who have fallen silent.
    pub(super) fn review_movement(&mut self, now: f64) {
        let mut silent = Vec::new();
        for (_, track) in &mut self.mirror.tracks {
            if let Some(speed) = self
                .settings
                .max_speed
                .and_then(|limit| track.speed_check.excess(now, limit))
            {
                self.scripts.inputs.push(Input::Speeding(track.id, speed));
            }
            if track
                .moving_since
                .take_if(|since| now - *since > SILENCE_SECONDS)
                .is_some()
            {
                silent.push(track.id);
            }
        }
        for id in silent {
            let Some((placement, track)) = self.mirror.movement_mut(id) else {
                continue;
            };
            placement.movement.time += LEAST_STEP_SECONDS;
            placement.movement.velocity = DVec3::ZERO;
            if self.connections.contains_key(&id) {
                self.scripts.note_move(placement, track);
            }
            (track.has_stopped, track.moved_for) = (true, self.sends + 1);
        }
    }
}
