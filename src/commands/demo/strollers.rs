//! Bots that go round the camp's fire.

use glam::DVec2;
use whipcord_client_sync::Client;
use whipcord_motion::{RUN_SPEED, WALK_SPEED};

/// Each one's distance from the fire in metres, and its speed, which is clockwise below 0. The camp keeps these rings
/// clear, and no two share one, so nobody walks through anything.
const ROUNDS: [(f64, f64); 6] = [
    (9.2, WALK_SPEED),
    (9.8, -WALK_SPEED),
    (10.4, 0.85 * WALK_SPEED),
    (11.0, -0.9 * WALK_SPEED),
    (11.6, RUN_SPEED),
    (12.2, -WALK_SPEED),
];

/// Turns each along its ring, and toward it if it is off it.
pub fn steer(clients: &[Client]) {
    for (client, (radius, speed)) in clients.iter().zip(ROUNDS) {
        let at = client.movement().position.truncate();
        let outward = at.normalize_or(DVec2::X);
        let way =
            outward.perp() * speed.signum() + outward * (radius - at.length()).clamp(-1.0, 1.0);
        client.walk(way.normalize() * speed.abs());
    }
}
