//! What is waiting for the scripts, and when they get their next tick.

use std::collections::BTreeMap;

use whipcord_entities::{Id, Movement, Placement};
use whipcord_scripting_boundary::{Input, Tick, ViewDelays};

use super::mirror::Track;

#[derive(Debug, Default)]
pub(super) struct ScriptQueue {
    pub(super) inputs: Vec<Input>,
    /// Each mover's newest movement, with its epoch. A player who has left stays here, for
    /// `playerDisconnect` to see.
    moved: BTreeMap<Id, (u32, Movement)>,
    pub(super) view_delays: BTreeMap<Id, ViewDelays>,
    /// Someone is waiting for one of the inputs, so it shouldn't wait for the next regular tick.
    pub(super) urgent: bool,
    /// A tick has been given out and not answered.
    pub(super) working: bool,
    /// Resources are starting or stopping.
    pub(super) busy: bool,
    pub(super) has_started: bool,
    /// A movement is reason enough for a tick.
    pub(super) follows_movement: bool,
    /// When the scripts need a tick even if nothing happens.
    pub(super) wake_at: Option<f64>,
    pub(super) last_id: Id,
    next_tick: f64,
}

impl ScriptQueue {
    pub(super) fn note_move(&mut self, placement: &Placement, track: &Track) {
        let epoch = placement.epoch.wrapping_sub(track.undone);
        self.moved.insert(track.id, (epoch, placement.movement));
    }

    /// When the next tick is due, if one is.
    pub(super) fn tick_at(&self) -> Option<f64> {
        if self.working {
            None
        } else if self.urgent {
            Some(0.0)
        } else if !self.inputs.is_empty() || (self.follows_movement && !self.moved.is_empty()) {
            Some(self.next_tick)
        } else {
            self.wake_at.map(|wake_at| wake_at.max(self.next_tick))
        }
    }

    /// Takes everything that is waiting. The next regular tick is at `next_tick`.
    pub(super) fn take_tick(&mut self, now: f64, next_tick: f64) -> Tick {
        debug_assert!(!self.working, "the scripts get one tick at a time");
        (self.working, self.urgent, self.next_tick) = (true, false, next_tick);
        let mut tick = Tick::new(now, std::mem::take(&mut self.inputs));
        tick.moves = std::mem::take(&mut self.moved)
            .into_iter()
            .map(|(id, (epoch, movement))| (id, epoch, movement))
            .collect();
        tick.view_delays = Vec::from_iter(std::mem::take(&mut self.view_delays));
        tick
    }
}
