//! Bots that go round the camp's fire.

use glam::DVec2;
use whipcord_client_sync::Client;
use whipcord_motion::{RUN_SPEED, WALK_SPEED};

/// Each bot's distance from the fire in metres, and its speed, which is negative for clockwise. The camp keeps these
/// circles clear and each bot has its own, so nobody walks through anything.
const CIRCLES: [(f64, f64); 6] = [
    (9.2, WALK_SPEED),
    (9.8, -WALK_SPEED),
    (10.4, 0.85 * WALK_SPEED),
    (11.0, -0.9 * WALK_SPEED),
    (11.6, RUN_SPEED),
    (12.2, -WALK_SPEED),
];

/// Steers each bot along its circle, and back toward the circle if it has strayed.
pub fn steer(clients: &[Client]) {
    for (client, (radius, speed)) in clients.iter().zip(CIRCLES) {
        let position = client.movement().position.truncate();
        let outward = position.normalize_or(DVec2::X);
        let direction = outward.perp() * speed.signum()
            + outward * (radius - position.length()).clamp(-1.0, 1.0);
        client.walk(direction.normalize() * speed.abs());
    }
}
