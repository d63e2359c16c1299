//! A browser's worker runs only client scripts, which simulate no props. So it doesn't link rapier.

use whipcord_scripting_boundary::Batch;

use super::Host;
use crate::world::World;

#[derive(Default)]
pub(super) struct Physics {}

impl Host {
    pub(super) fn advance_physics(&self, world: &mut World, _since: f64) {
        let Physics {} = self.physics;
        debug_assert!(world.rigid.bodies.is_empty());
    }

    pub(super) fn finish_physics(&self, _world: &mut World, _batch: &mut Batch) {}
}
