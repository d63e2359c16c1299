//! Client scripts in a browser's worker.

use std::io;
use std::time::{Duration, SystemTime};

use whipcord_protocol::{FileEntry, ResourceListing};
use whipcord_scripting_boundary::worker::{Languages, Report, WorkerLink};

use super::ScriptEvent;
use super::driver::{Driver, last_ending};
use super::feed::language_of;
use crate::{Event, Session};

/// Runs the client scripts of a server's resources in a browser's worker. It does no I/O and reads
/// no clock: the page carries its messages to the worker, and the worker's back.
///
/// Use one for each [`Session`].
#[derive(Debug)]
pub struct WorkerScripts {
    driver: Driver<WorkerLink>,
    seed: [u8; 32],
    /// The languages that the server has had client scripts in.
    languages: Languages,
    /// Whether the page has a worker, which may be one that the driver has finished with.
    has_worker: bool,
    messages: Vec<Vec<u8>>,
}

impl WorkerScripts {
    /// Creates the runner. Every random number that scripts see comes from `seed`.
    pub fn new(seed: [u8; 32]) -> Self {
        Self {
            driver: Driver::new("the script worker"),
            seed,
            languages: Languages::default(),
            has_worker: false,
            messages: Vec::new(),
        }
    }

    /// Runs the scripts and returns their requests. Call it once a frame with the session's events,
    /// and then call [`take_messages`](Self::take_messages).
    ///
    /// `now` is the session's time, and `unix_time` is the seconds since 1970. `read` returns the
    /// plain contents of a downloaded file.
    pub fn update(
        &mut self,
        session: &Session,
        now: f64,
        unix_time: f64,
        events: &[Event],
        read: impl Fn(&ResourceListing, &FileEntry) -> io::Result<Vec<u8>>,
    ) -> Vec<ScriptEvent> {
        let ending = last_ending(events);
        if ending.is_some() {
            self.driver.reset();
        }
        if let Some(replica) = session.replica().filter(|_| session.closed().is_none()) {
            let events = &events[ending.map_or(0, |end| end + 1)..];
            if let Some(listings) = self.driver.hear(events, replica) {
                self.make_room_for(&listings);
                self.driver.load(&listings, read);
            }
            let (server_time, own) = (session.clock().server_time(now), session.movement(now));
            if let Some(mut tick) = self.driver.next_tick(server_time, replica, &own) {
                let since_1970 = Duration::try_from_secs_f64(unix_time).unwrap_or_default();
                let clock = SystemTime::UNIX_EPOCH + since_1970;
                tick.follow_clock(&mut self.driver.unix_epoch, clock, server_time);
                if self.driver.host.is_none() {
                    // A new worker must not repeat the last one's random numbers.
                    self.seed = blake3::hash(&self.seed).into();
                    let setup = self.driver.setup(self.seed, replica);
                    let (link, message) = WorkerLink::start(self.languages, &setup);
                    (self.driver.host, self.has_worker) = (Some(link), true);
                    self.messages.push(message);
                }
                self.messages.push(WorkerLink::tick(&tick));
            }
        }
        if self.has_worker && self.driver.host.is_none() {
            self.has_worker = false;
            self.messages.push(WorkerLink::stop());
        }
        self.driver.take_news()
    }

    /// Shows what the scripts have changed for this client alone. Call it after each [`receive`](Self::receive).
    pub fn show_local(&mut self, session: &mut Session, now: f64) {
        for change in self.driver.feed.take_local() {
            session.apply_local(now, change);
        }
    }

    /// Passes on something that the player has done, to the scripts or the server.
    pub fn give(&mut self, input: super::PlayerInput, session: &mut Session, now: f64) {
        self.driver.feed.give(input, session, now);
    }

    /// Tells the scripts that a key went down and up again: `v`, `f5`, `space`, `up`…
    pub fn press(&mut self, key: &str) {
        self.driver.feed.press(key);
    }

    /// Returns the messages that the page must hand to the worker, in order.
    pub fn take_messages(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.messages)
    }

    /// Handles a message from the worker. What it asks of the game is returned by the next
    /// [`update`](Self::update).
    pub fn receive(&mut self, session: &mut Session, message: &[u8]) {
        match self
            .driver
            .host
            .as_mut()
            .and_then(|link| link.receive(message))
        {
            Some(Report::Event(event)) => {
                self.driver
                    .handle(event, |message| session.send_message(message));
            }
            Some(Report::Unavailable(cause)) => self.driver.give_up(&cause),
            None => {}
        }
    }

    /// Replaces a worker that has no engine for one of these resources.
    fn make_room_for(&mut self, listings: &[ResourceListing]) {
        let sides = listings
            .iter()
            .filter_map(|listing| listing.client.as_ref());
        let before = self.languages;
        self.languages = sides.map(language_of).fold(before, Languages::with);
        if self.driver.host.is_some() && self.languages != before {
            self.driver.restart(self.driver.feed.names());
        }
    }
}
