//! What it takes to keep client scripts running, whether their host is a process or a worker.

use std::collections::BTreeMap;
use std::io;

use whipcord_protocol::{FileEntry, ResourceListing, ToServer, WireError};
use whipcord_scripting_boundary::{Death, Level, LogLine, ProcessEvent, Setup, Tick};

use super::{ScriptEvent, ScriptFeed};
use crate::{Event, OwnMovement, Replica, SendError};

/// Client scripts are turned off once their host has died this many times with no resource to
/// blame.
const MOST_BLAMELESS_DEATHS: u32 = 3;

/// Feeds a host of the type `H`, and starts the scripts again when it dies.
#[derive(Debug)]
pub(super) struct Driver<H> {
    pub(super) feed: ScriptFeed,
    pub(super) host: Option<H>,
    /// The Unix time at server time 0, as the scripts have it.
    pub(super) unix_epoch: f64,
    /// What the log calls the host.
    host_name: &'static str,
    blameless_deaths: u32,
    news: Vec<ScriptEvent>,
}

/// The position of the last event that ended a connection. After a reconnection the client has a
/// new player, so earlier events no longer apply.
pub(super) fn last_ending(events: &[Event]) -> Option<usize> {
    events
        .iter()
        .rposition(|event| matches!(event, Event::Closed(_) | Event::Reconnected))
}

impl<H> Driver<H> {
    pub(super) fn new(host_name: &'static str) -> Self {
        Self {
            feed: ScriptFeed::default(),
            host: None,
            unix_epoch: 0.0,
            host_name,
            blameless_deaths: 0,
            news: Vec::new(),
        }
    }

    pub(super) fn take_news(&mut self) -> Vec<ScriptEvent> {
        std::mem::take(&mut self.news)
    }

    /// Ends the scripts, and forgets the server's resources.
    pub(super) fn reset(&mut self) {
        self.end_host();
        self.feed = ScriptFeed::default();
    }

    /// Ends the host. The next one will run only the `survivors`.
    pub(super) fn restart(&mut self, survivors: Vec<String>) {
        self.end_host();
        self.feed.restart(survivors);
    }

    /// Turns client scripts off.
    pub(super) fn give_up(&mut self, cause: &str) {
        self.blameless_deaths = MOST_BLAMELESS_DEATHS;
        self.log_error(None, format!("client scripts can't run: {cause}"));
        self.end_host();
    }

    /// Handles the client's events, and returns the resources to [`load`](Self::load), if any.
    pub(super) fn hear(
        &mut self,
        events: &[Event],
        replica: &Replica,
    ) -> Option<Vec<ResourceListing>> {
        for event in events {
            self.feed.hear(event, replica);
        }
        self.feed.due(replica)
    }

    pub(super) fn load(
        &mut self,
        listings: &[ResourceListing],
        read: impl Fn(&ResourceListing, &FileEntry) -> io::Result<Vec<u8>>,
    ) {
        let problems = self.feed.load(listings, read);
        self.news.extend(problems.into_iter().map(ScriptEvent::Log));
    }

    pub(super) fn next_tick(
        &mut self,
        now: f64,
        replica: &Replica,
        own: &OwnMovement,
    ) -> Option<Tick> {
        if self.blameless_deaths >= MOST_BLAMELESS_DEATHS {
            return None;
        }
        self.feed.next_tick(now, replica, own)
    }

    pub(super) fn setup(&self, seed: [u8; 32], replica: &Replica) -> Setup {
        Setup {
            skeleton: replica.welcome().skeleton.clone(),
            ..ScriptFeed::setup(seed, self.unix_epoch)
        }
    }

    /// Handles what has come from the host. `send` queues a message for the server.
    pub(super) fn handle(
        &mut self,
        event: ProcessEvent,
        mut send: impl FnMut(ToServer) -> Result<(), WireError>,
    ) {
        match event {
            ProcessEvent::Log(line) => self.news.push(ScriptEvent::Log(line)),
            ProcessEvent::Batch(batch) => {
                let (events, messages) = self.feed.apply_batch(batch);
                self.news.extend(events);
                for message in messages {
                    let refusal = match message {
                        ToServer::Chat(_) => SendError::ChatTooLong,
                        _ => SendError::BadEvent,
                    };
                    if send(message).is_err() {
                        self.log_error(None, refusal.to_string());
                    }
                }
            }
            ProcessEvent::Died(Death {
                culprit,
                cause,
                survivors,
            }) => {
                self.blameless_deaths += u32::from(culprit.is_none());
                let subject = match culprit {
                    Some(_) => "is stopped: its client script",
                    None => self.host_name,
                };
                self.log_error(culprit, format!("{subject} {cause}"));
                self.restart(survivors);
            }
            _ => {}
        }
    }

    fn end_host(&mut self) {
        if self.host.take().is_some() {
            self.news.extend([
                ScriptEvent::Camera(None),
                ScriptEvent::Keys(Vec::new()),
                ScriptEvent::KeyLabels(BTreeMap::new()),
            ]);
        }
    }

    fn log_error(&mut self, resource: Option<String>, text: String) {
        self.news.push(ScriptEvent::Log(LogLine {
            level: Level::Error,
            resource,
            text,
        }));
    }
}
