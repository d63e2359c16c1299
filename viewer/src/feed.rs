//! What has happened lately, kept within limits for pages that are slow, hidden or not open yet.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use glam::DVec3;
use serde::Serialize;
use serde_json::{Value, json};
use whipcord_client_sync::Effect;
use whipcord_client_sync::scripts::Level;
use whipcord_motion::EventKind;
use whipcord_protocol::ChatLine;

/// Each feed's name in a frame, how many items it keeps, and for how long they are worth showing.
const KINDS: [(&str, usize, Duration); 4] = [
    ("chat", 200, Duration::MAX),
    ("log", 200, Duration::MAX),
    ("notifications", 4, Duration::from_secs(20)),
    ("effects", 64, Duration::from_secs(2)),
];
const CHAT: usize = 0;
const LOG: usize = 1;
const NOTIFICATIONS: usize = 2;
const EFFECTS: usize = 3;
/// Longer texts are cut, so that a script can't fill the page.
const MOST_TEXT_BYTES: usize = 4096;

/// Whose line of the inspector's log it is.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// The server's, when it runs in this process.
    Server,
    /// A client script's, or the client's own.
    Client,
}

#[derive(Debug, Default)]
struct Feed {
    items: VecDeque<(Instant, Value)>,
    /// How many there have ever been.
    count: u64,
}

/// How many of each feed's items a page has passed.
pub(crate) type Cursors = [u64; KINDS.len()];

/// Chat, log lines, notifications and effects.
#[derive(Debug, Default)]
pub struct Feeds([Feed; KINDS.len()]);

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_TEXT_BYTES)]
}

impl Feeds {
    /// Adds a line of chat.
    pub fn chat(&mut self, line: &ChatLine) {
        self.push(
            CHAT,
            json!({ "author": cut(&line.author), "text": cut(&line.text), "color": line.color }),
        );
    }

    /// Adds a line to the inspector's log.
    pub fn log(&mut self, origin: Origin, level: Level, text: &str) {
        self.push(
            LOG,
            json!({ "origin": origin, "level": level, "text": cut(text) }),
        );
    }

    /// Shows a text for a moment.
    pub fn notify(&mut self, text: &str) {
        self.push(NOTIFICATIONS, cut(text).into());
    }

    pub(crate) fn effect(&mut self, effect: &Effect) {
        self.fire(effect.kind, &effect.name, effect.position, effect.scale);
    }

    /// Shows an effect or a sound at a place in the world.
    pub fn fire(&mut self, kind: EventKind, name: &str, position: DVec3, scale: f64) {
        let is_sound = kind == EventKind::Sound;
        self.push(
            EFFECTS,
            json!({ "isSound": is_sound, "name": cut(name), "position": position, "scale": scale }),
        );
    }

    fn push(&mut self, kind: usize, item: Value) {
        let feed = &mut self.0[kind];
        feed.items.push_back((Instant::now(), item));
        feed.items
            .drain(..feed.items.len().saturating_sub(KINDS[kind].1));
        feed.count += 1;
    }

    /// Each feed's name, and the items that are new to a page.
    pub(crate) fn since(&self, cursors: &mut Cursors) -> BTreeMap<&'static str, Vec<&Value>> {
        let mut news = BTreeMap::new();
        for ((feed, cursor), (name, _, life)) in self.0.iter().zip(cursors).zip(KINDS) {
            let unseen = (feed.count - std::mem::replace(cursor, feed.count))
                .min(feed.items.len() as u64) as usize;
            let fresh = feed
                .items
                .range(feed.items.len() - unseen..)
                .filter(|(at, _)| at.elapsed() < life);
            news.insert(name, fresh.map(|(_, item)| item).collect());
        }
        news
    }
}
