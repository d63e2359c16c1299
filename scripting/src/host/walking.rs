//! What the server's check of moves has found.

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_scripting_values::read::vector_value;

use super::Host;

impl Host {
    pub(super) fn blocked(&self, id: Id, position: DVec3) {
        if let Some(player) = self.present(id) {
            self.raise("playerBlocked", &[player, vector_value(position)]);
        }
    }

    /// Puts the player back before the event, so that a handler can move them elsewhere.
    pub(super) fn fell_out(&self, id: Id) {
        let Some(player) = self.present(id) else {
            return;
        };
        if self.world.borrow_mut().put_back_if_fallen(id) {
            self.raise("fellOut", &[player]);
        }
    }
}
