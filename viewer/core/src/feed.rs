//! Recent chat, log lines, notifications, effects and cues. A limited number are kept for pages that are slow, hidden or
//! not open yet.

use std::collections::{BTreeSet, VecDeque};
use std::sync::LazyLock;
use std::time::Instant;

use glam::DVec3;
use serde::Serialize;
use whipcord_client_sync::scripts::{Level, ScriptEvent};
use whipcord_client_sync::{Event, Scene};
use whipcord_entities::presentation::{Cue, CueKind, Sound, Spot};
use whipcord_motion::EventKind;
use whipcord_protocol::{ChatLine, Version};

/// Longer texts are cut, so that a script can't fill the page.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_MISSING_SOUNDS: usize = 100;
/// How far steps and chains are heard, in metres.
const QUIET_RANGE: f64 = 12.0;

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
    cues: [u64; 3],
}

#[derive(Debug)]
struct Feed<T> {
    items: VecDeque<(f64, T)>,
    /// How many items have ever been added.
    count: u64,
    capacity: usize,
    /// After this many seconds, an item is no longer worth showing.
    max_age: f64,
}

impl<T> Feed<T> {
    fn new(capacity: usize, max_age: f64) -> Self {
        Self {
            items: VecDeque::new(),
            count: 0,
            capacity,
            max_age,
        }
    }

    fn push(&mut self, now: f64, item: T) {
        if self.items.len() == self.capacity {
            self.items.pop_front();
        }
        self.items.push_back((now, item));
        self.count += 1;
    }

    /// Returns the items after `cursor` that are still worth showing, and moves the cursor to the end.
    fn read(&self, now: f64, cursor: &mut u64) -> Vec<&T> {
        debug_assert!(*cursor <= self.count, "the cursor belongs to another feed");
        let unseen = (self.count - *cursor).min(self.items.len() as u64) as usize;
        *cursor = self.count;
        self.items
            .range(self.items.len() - unseen..)
            .filter(|(added, _)| now - added < self.max_age)
            .map(|(_, item)| item)
            .collect()
    }
}

/// Recent chat, log lines, notifications and effects. Each page gets each item once, with its next frame.
///
/// ```
/// use whipcord_client_sync::scripts::Level;
/// use whipcord_viewer_core::{Feeds, Origin};
///
/// let mut feeds = Feeds::default();
/// feeds.notify("The round starts in ten seconds");
/// feeds.log(Origin::Client, Level::Warn, "tent.glb is missing");
/// ```
#[derive(Debug)]
pub struct Feeds {
    chat: Feed<ChatItem>,
    log: Feed<LogItem>,
    notifications: Feed<String>,
    effects: Feed<EffectItem>,
    /// Those that are soon stale, such as sounds; the last banner; and those that must not be missed.
    cues: [Feed<Cue>; 3],
    /// The animations' sounds that have been reported as missing.
    missing_sounds: BTreeSet<String>,
    /// The time, if it is set by hand.
    time: Option<f64>,
}

impl Default for Feeds {
    fn default() -> Self {
        Self {
            chat: Feed::new(200, f64::INFINITY),
            log: Feed::new(200, f64::INFINITY),
            notifications: Feed::new(4, 20.0),
            effects: Feed::new(64, 2.0),
            cues: [
                Feed::new(256, 2.0),
                Feed::new(1, 0.0),
                Feed::new(1024, f64::INFINITY),
            ],
            missing_sounds: BTreeSet::new(),
            time: None,
        }
    }
}

impl Feeds {
    /// Sets the time in seconds, in place of the system's clock, which WebAssembly can't read.
    pub fn set_time(&mut self, now: f64) {
        self.time = Some(now);
    }

    fn now(&self) -> f64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        self.time.unwrap_or_else(|| START.elapsed().as_secs_f64())
    }

    /// Adds the chat, the cue or the warning in one of a client's events. `version` is its connection's.
    pub fn add_event(&mut self, event: &Event, scene: &Scene, version: Option<Version>) {
        match event {
            Event::Chat(line) => {
                // A version 1 server passes on a player's line under any nickname. While a player in view is called
                // `Server` there, no line can be trusted to be the server's.
                let mut players = scene.players().iter();
                let is_in_doubt = version == Some(Version::V1)
                    && players.any(|player| player.nickname == ChatLine::SERVER);
                self.add_chat(line, line.author == ChatLine::SERVER && !is_in_doubt);
            }
            Event::Cue(cue) => self.cue(cue.clone()),
            Event::FilesMissing(reason) => self.log(Origin::Client, Level::Warn, reason),
            _ => {}
        }
    }

    /// Adds a client script's log line or notification.
    pub fn add_script_event(&mut self, event: &ScriptEvent) {
        match event {
            ScriptEvent::Log(line) => self.log(Origin::Client, line.level, &line.to_string()),
            ScriptEvent::Notification(text) => self.notify(text),
            _ => {}
        }
    }

    /// Adds a line of chat. It is marked as the server's if its author is [`ChatLine::SERVER`].
    pub fn chat(&mut self, line: &ChatLine) {
        self.add_chat(line, line.author == ChatLine::SERVER);
    }

    fn add_chat(&mut self, line: &ChatLine, is_from_server: bool) {
        self.chat.push(
            self.now(),
            ChatItem {
                is_from_server,
                author: truncated(&line.author),
                text: truncated(&line.text),
                color: line.color.clone(),
            },
        );
    }

    /// Adds a line to the inspector's log.
    pub fn log(&mut self, origin: Origin, level: Level, text: &str) {
        let level = match level {
            Level::Debug => LogLevel::Debug,
            Level::Info => LogLevel::Info,
            Level::Warn => LogLevel::Warn,
            Level::Error => LogLevel::Error,
        };
        self.log.push(
            self.now(),
            LogItem {
                origin,
                level,
                text: truncated(text),
            },
        );
    }

    /// Shows a text for a moment.
    pub fn notify(&mut self, text: &str) {
        self.notifications.push(self.now(), truncated(text));
    }

    /// Adds the effects and sounds that fired in the scene's last update.
    pub fn add_effects(&mut self, scene: &Scene) {
        for effect in scene.effects() {
            let is_sound = effect.kind == EventKind::Sound;
            if is_sound && scene.media().has_sound(&effect.name) {
                self.play(Sound::new(&effect.name, 1.0), effect.position);
                continue;
            }
            if is_sound
                && self.missing_sounds.len() < MAX_MISSING_SOUNDS
                && self.missing_sounds.insert(effect.name.clone())
            {
                self.log(
                    Origin::Client,
                    Level::Warn,
                    &scene.media().missing_sound(&effect.name),
                );
            }
            self.fire(effect.kind, &effect.name, effect.position, effect.scale);
        }
        let own = scene
            .player(scene.own_id())
            .map(|own| own.stance.position)
            .unwrap_or_default();
        for noise in scene.noises() {
            let range = if noise.name == "crack" {
                Sound::RANGE
            } else {
                QUIET_RANGE
            };
            if noise.position.distance(own) < range {
                self.play(
                    Sound {
                        range,
                        ..Sound::new(noise.name, noise.volume)
                    },
                    noise.position,
                );
            }
        }
    }

    fn play(&mut self, sound: Sound, position: DVec3) {
        let spot = Spot {
            position: position.into(),
            entity: None,
            offset: [0.0; 3],
        };
        self.cue(Cue {
            owner: 0,
            kind: CueKind::Sound(sound, Some(spot)),
        });
    }

    fn cue(&mut self, cue: Cue) {
        let now = self.now();
        let [brief, banner, lasting] = &mut self.cues;
        match cue.kind {
            CueKind::Sound(..) | CueKind::Burst(..) | CueKind::Shake(..) => brief.push(now, cue),
            CueKind::Banner(_, seconds) => {
                // Even the briefest must outlast the wait for a frame.
                banner.max_age = seconds.max(brief.max_age);
                banner.push(now, cue);
            }
            _ => lasting.push(now, cue),
        }
    }

    /// The same as [`read`](Self::read), for the cues.
    pub(crate) fn read_cues(&self, cursors: &mut Cursors) -> Vec<&Cue> {
        let feeds = self.cues.iter().zip(&mut cursors.cues);
        feeds
            .flat_map(|(feed, cursor)| feed.read(self.now(), cursor))
            .collect()
    }

    /// Shows an effect or a sound at a place in the world.
    pub fn fire(&mut self, kind: EventKind, name: &str, position: DVec3, scale: f64) {
        self.effects.push(
            self.now(),
            EffectItem {
                is_sound: kind == EventKind::Sound,
                name: truncated(name),
                position,
                scale,
            },
        );
    }

    /// Returns the items that are new to the page with these cursors, and moves the cursors past them.
    pub(crate) fn read(&self, cursors: &mut Cursors) -> News<'_> {
        News {
            chat: self.chat.read(self.now(), &mut cursors.chat),
            log: self.log.read(self.now(), &mut cursors.log),
            notifications: self
                .notifications
                .read(self.now(), &mut cursors.notifications),
            effects: self.effects.read(self.now(), &mut cursors.effects),
        }
    }
}

fn truncated(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}
