//! Recent chat, log lines, notifications and effects. A limited number are kept for pages that are slow, hidden or
//! not open yet.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::DVec3;
use serde::Serialize;
use whipcord_client_sync::Effect;
use whipcord_client_sync::scripts::Level;
use whipcord_motion::EventKind;
use whipcord_protocol::ChatLine;

/// Longer texts are cut, so that a script can't fill the page.
const MAX_TEXT_BYTES: usize = 4096;

/// Where a line of the inspector's log comes from.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// The server, when it runs in this process.
    Server,
    /// A client script, or the client itself.
    Client,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ChatLine"))]
#[serde(rename_all = "camelCase")]
struct ChatItem {
    is_from_server: bool,
    author: String,
    text: String,
    /// As `#rrggbb`.
    color: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "LogLine"))]
struct LogItem {
    origin: Origin,
    level: LogLevel,
    text: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
enum LogLevel {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Effect"))]
#[serde(rename_all = "camelCase")]
struct EffectItem {
    is_sound: bool,
    name: String,
    /// In world coordinates.
    #[cfg_attr(test, ts(as = "crate::typescript::Triple"))]
    position: DVec3,
    scale: f64,
}

/// The items of each feed that a page has not been sent yet.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct News<'a> {
    chat: Vec<&'a ChatItem>,
    log: Vec<&'a LogItem>,
    notifications: Vec<&'a String>,
    effects: Vec<&'a EffectItem>,
}

/// For one page, how many items of each feed it has been sent or has missed.
#[derive(Debug, Default)]
pub(crate) struct Cursors {
    chat: u64,
    log: u64,
    notifications: u64,
    effects: u64,
}

#[derive(Debug)]
struct Feed<T> {
    items: VecDeque<(Instant, T)>,
    /// How many items have ever been added.
    count: u64,
    capacity: usize,
    /// An older item is no longer worth showing.
    max_age: Duration,
}

impl<T> Feed<T> {
    fn new(capacity: usize, max_age: Duration) -> Self {
        Self {
            items: VecDeque::new(),
            count: 0,
            capacity,
            max_age,
        }
    }

    fn push(&mut self, item: T) {
        if self.items.len() == self.capacity {
            self.items.pop_front();
        }
        self.items.push_back((Instant::now(), item));
        self.count += 1;
    }

    /// Returns the items after `cursor` that are still worth showing, and moves the cursor to the end.
    fn read(&self, cursor: &mut u64) -> Vec<&T> {
        debug_assert!(*cursor <= self.count, "the cursor belongs to another feed");
        let unseen = (self.count - *cursor).min(self.items.len() as u64) as usize;
        *cursor = self.count;
        self.items
            .range(self.items.len() - unseen..)
            .filter(|(added, _)| added.elapsed() < self.max_age)
            .map(|(_, item)| item)
            .collect()
    }
}

/// Recent chat, log lines, notifications and effects. Each page gets each item once, with its next frame.
///
/// ```
/// use whipcord_client_sync::scripts::Level;
/// use whipcord_viewer::{Bridge, Origin};
///
/// let mut bridge = Bridge::open(0)?;
/// bridge.feeds.notify("The round starts in ten seconds");
/// bridge.feeds.log(Origin::Client, Level::Warn, "tent.glb is missing");
/// # Ok::<(), whipcord_viewer::BridgeError>(())
/// ```
#[derive(Debug)]
pub struct Feeds {
    chat: Feed<ChatItem>,
    log: Feed<LogItem>,
    notifications: Feed<String>,
    effects: Feed<EffectItem>,
}

impl Default for Feeds {
    fn default() -> Self {
        Self {
            chat: Feed::new(200, Duration::MAX),
            log: Feed::new(200, Duration::MAX),
            notifications: Feed::new(4, Duration::from_secs(20)),
            effects: Feed::new(64, Duration::from_secs(2)),
        }
    }
}

impl Feeds {
    /// Adds a line of chat. It is marked as the server's if its author is [`ChatLine::SERVER`].
    pub fn chat(&mut self, line: &ChatLine) {
        self.add_chat(line, line.author == ChatLine::SERVER);
    }

    pub(crate) fn add_chat(&mut self, line: &ChatLine, is_from_server: bool) {
        self.chat.push(ChatItem {
            is_from_server,
            author: truncated(&line.author),
            text: truncated(&line.text),
            color: line.color.clone(),
        });
    }

    /// Adds a line to the inspector's log.
    pub fn log(&mut self, origin: Origin, level: Level, text: &str) {
        let level = match level {
            Level::Debug => LogLevel::Debug,
            Level::Info => LogLevel::Info,
            Level::Warn => LogLevel::Warn,
            Level::Error => LogLevel::Error,
        };
        self.log.push(LogItem {
            origin,
            level,
            text: truncated(text),
        });
    }

    /// Shows a text for a moment.
    pub fn notify(&mut self, text: &str) {
        self.notifications.push(truncated(text));
    }

    pub(crate) fn effect(&mut self, effect: &Effect) {
        self.fire(effect.kind, &effect.name, effect.position, effect.scale);
    }

    /// Shows an effect or a sound at a place in the world.
    pub fn fire(&mut self, kind: EventKind, name: &str, position: DVec3, scale: f64) {
        self.effects.push(EffectItem {
            is_sound: kind == EventKind::Sound,
            name: truncated(name),
            position,
            scale,
        });
    }

    /// Returns the items that are new to the page with these cursors, and moves the cursors past them.
    pub(crate) fn read(&self, cursors: &mut Cursors) -> News<'_> {
        News {
            chat: self.chat.read(&mut cursors.chat),
            log: self.log.read(&mut cursors.log),
            notifications: self.notifications.read(&mut cursors.notifications),
            effects: self.effects.read(&mut cursors.effects),
        }
    }
}

fn truncated(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}
