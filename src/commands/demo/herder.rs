//! A bot that plays the ranch. The ranch's benchmark uses it too.

use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::{Client, PlayerView};
use whipcord_entities::presentation::Content;
use whipcord_motion::RUN_SPEED;

/// As in the ranch's `layout.json`.
pub const GATE: DVec2 = DVec2::new(0.0, 12.0);
const PAUSE: Duration = Duration::from_millis(900);

pub struct Herder {
    pub client: Client,
    /// Which of the loose cattle it goes for, so that herders spread out.
    rank: usize,
    rests_until: Instant,
}

impl Herder {
    pub fn new(client: Client, rank: usize) -> Self {
        Self {
            client,
            rank,
            rests_until: Instant::now(),
        }
    }

    /// Takes one look and acts on it. In the lobby, it chooses this item of the menu.
    pub fn play(&mut self, item: u32) {
        self.client.update();
        let (client, scene) = (&self.client, self.client.scene());
        client.events();
        let mut is_leading = false;
        for (id, widget) in scene.widgets() {
            is_leading |= widget.name == "lasso";
            if matches!(widget.content, Content::Menu(_)) {
                client.choose(id, item);
            }
        }
        let own = client.movement().position.truncate();
        let go = |goal: DVec2| client.walk((goal - own).normalize_or_zero() * RUN_SPEED);
        let is_loose = |npc: &&PlayerView| npc.stance.position.y < GATE.y;
        let loose: Vec<_> = scene.npcs().iter().filter(is_loose).collect();
        let Some(beast) = loose.get(self.rank % loose.len().max(1)) else {
            return client.walk(DVec2::ZERO);
        };
        if is_leading || own.y > GATE.y - 1.0 {
            // It first lines up with the gateway, and then goes in or out.
            let ahead = if is_leading { 5.0 } else { -3.0 };
            let aside = if own.y > GATE.y { 2.0 } else { -2.0 };
            return go(GATE + DVec2::Y * if own.x.abs() < 1.5 { ahead } else { aside });
        }
        let at = beast.stance.position.truncate();
        let way = (GATE - at).normalize_or_zero();
        let behind = at - 3.0 * way;
        if own.distance(behind) > 1.5 {
            return go(behind);
        }
        client.walk_facing(DVec2::ZERO, DVec2::Y.angle_to(way).to_degrees());
        if Instant::now() >= self.rests_until {
            self.rests_until = Instant::now() + PAUSE;
            let model = beast.entity.appearance().model.as_ref();
            let is_bull = model.is_some_and(|model| model.name == "bull");
            let action = if is_bull { "lasso" } else { "crack" };
            _ = client.emit(action, &serde_json::Value::Null);
        }
    }
}
