//! Where the page wants its camera, and how much room the walls leave it.

use glam::DVec3;
use serde::Deserialize;
use whipcord_client_sync::{Replica, Scene};

/// No page puts its camera further from the player than this, in metres.
const MOST_METRES: f64 = 1000.0;

/// Where a page would put its camera if no wall were in the way.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CameraWish {
    /// How far above the player's feet it looks.
    height: f64,
    /// From that point to the camera.
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    offset: DVec3,
}

impl CameraWish {
    /// How far the camera can be from the point that it looks at, if a wall is in the way.
    pub fn room(&self, replica: &Replica, scene: &Scene) -> Option<f64> {
        if self.height.abs().max(self.offset.length()) > MOST_METRES {
            return None;
        }
        let target = scene.player(scene.own_id())?.stance.position + DVec3::Z * self.height;
        replica.camera_room(target, target + self.offset)
    }
}
