//! Released methods that stay only so that existing programs keep working.
#![allow(deprecated)]

use whipcord_protocol::v1::ClientMessage;
use whipcord_scripting_boundary::v1::{Batch, Tick};

use super::{ScriptEvent, ScriptFeed};
use crate::{OwnMovement, Replica};

impl ScriptFeed {
    /// The earlier form of [`next_tick`](Self::next_tick).
    #[deprecated(note = "use `next_tick`")]
    pub fn tick(&mut self, now: f64, replica: &Replica, own: &OwnMovement) -> Option<Tick> {
        self.next_tick(now, replica, own).map(Into::into)
    }

    /// The earlier form of [`apply_batch`](Self::apply_batch).
    #[deprecated(note = "use `apply_batch`")]
    pub fn apply(&mut self, batch: Batch) -> (Vec<ScriptEvent>, Vec<ClientMessage>) {
        let (events, messages) = self.apply_batch(batch.into());
        let messages = messages.into_iter().filter_map(ClientMessage::from_current);
        (events, messages.collect())
    }
}
