//! Resources' client scripts, run in a process of their own, with no access to the player's files
//! or network.
//!
//! The [`Launcher`] names a program that calls [`run_script_process`] with its last argument, and
//! has [`CountingAllocator`] as its global allocator. `whipcord script-process` is one.

mod compat;
mod feed;
mod players;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::time::SystemTime;

use whipcord_protocol::{FileEntry, ResourceListing, ToServer};
pub use whipcord_scripting::{CountingAllocator, run_script_process};
use whipcord_scripting_boundary::{Death, ProcessEvent, ScriptProcess, Side};
pub use whipcord_scripting_boundary::{Launcher, Level, LogLine, ThirdPerson};

pub use self::feed::ScriptFeed;
use crate::{Client, Event};

/// How many lines may wait for the game, before a script that prints is made to wait.
const MOST_WAITING: usize = 1024;
/// Client scripts are turned off once their process has died this many times with no resource to
/// blame.
const MOST_BLAMELESS_DEATHS: u32 = 3;

/// What client scripts ask of the game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScriptEvent {
    /// A line that a script printed, or its error.
    Log(LogLine),
    /// Plain text to show for a moment.
    Notification(String),
    /// Sets the camera. `None` gives control of it back to the game.
    Camera(Option<ThirdPerson>),
    /// Every key that is bound now, in lower case.
    Keys(Vec<String>),
    /// What the bound keys do, by key, for all those that a script has given a label.
    KeyLabels(BTreeMap<String, String>),
}

/// Runs the client scripts of a server's resources. Dropping it ends them.
///
/// ```no_run
/// use whipcord_client_sync::scripts::{ClientScripts, Launcher, ScriptEvent};
/// use whipcord_client_sync::{Client, ConnectOptions};
///
/// let mut client = Client::connect(&ConnectOptions::new("localhost", "Ada"))?;
/// let launcher = Launcher::new("whipcord".into(), vec!["script-process".into()]);
/// let mut scripts = ClientScripts::new(launcher);
///
/// // In each frame:
/// client.update();
/// for event in scripts.update(&client, &client.events()) {
///     if let ScriptEvent::Notification(text) = event {
///         println!("{text}");
///     }
/// }
/// # Ok::<(), whipcord_client_sync::ConnectError>(())
/// ```
pub struct ClientScripts {
    launcher: Launcher,
    feed: ScriptFeed,
    process: Option<(ScriptProcess, Receiver<ProcessEvent>)>,
    blameless_deaths: u32,
    /// The Unix time at server time 0, as the scripts have it.
    unix_epoch: f64,
}

fn error(resource: Option<String>, text: String) -> ScriptEvent {
    ScriptEvent::Log(LogLine {
        level: Level::Error,
        resource,
        text,
    })
}

impl ClientScripts {
    /// Creates the runner. Its process starts only once a resource has client scripts.
    pub fn new(launcher: Launcher) -> Self {
        let launcher = Launcher {
            side: Side::Client,
            ..launcher
        };
        Self {
            launcher,
            feed: ScriptFeed::default(),
            process: None,
            blameless_deaths: 0,
            unix_epoch: 0.0,
        }
    }

    /// Runs the scripts and returns their requests. Call it once a frame with the result of
    /// [`Client::events`]. It never waits for a script.
    pub fn update(&mut self, client: &Client, events: &[Event]) -> Vec<ScriptEvent> {
        let mut news = Vec::new();
        // After a reconnection the client has a new player, so earlier events no longer apply.
        let last_end = events
            .iter()
            .rposition(|event| matches!(event, Event::Closed(_) | Event::Reconnected));
        if let Some(end) = last_end {
            self.end_process(&mut news);
            self.feed = ScriptFeed::default();
            if events[end] != Event::Reconnected {
                return news;
            }
        }
        let events = &events[last_end.map_or(0, |end| end + 1)..];
        self.receive(client, &mut news);
        let due = client.with_replica(|replica| {
            events
                .iter()
                .for_each(|event| self.feed.hear(event, replica));
            self.feed.due(replica)
        });
        if let Some(listings) = due {
            let problems = self
                .feed
                .load(&listings, |listing, file| read(client, listing, file));
            news.extend(problems.into_iter().map(ScriptEvent::Log));
        }
        if self.blameless_deaths < MOST_BLAMELESS_DEATHS
            && let Err(cause) = self.send(client)
        {
            self.blameless_deaths = MOST_BLAMELESS_DEATHS;
            news.push(error(None, format!("client scripts can't run: {cause}")));
        }
        news
    }

    /// Tells the scripts that a key went down: `v`, `f5`, `space`, `up`…
    pub fn press(&mut self, key: &str) {
        self.feed.press(key);
    }

    fn receive(&mut self, client: &Client, news: &mut Vec<ScriptEvent>) {
        let arrived: Vec<_> = self
            .process
            .iter()
            .flat_map(|(_, inbox)| inbox.try_iter().take(MOST_WAITING))
            .collect();
        for event in arrived {
            match event {
                ProcessEvent::Log(line) => news.push(ScriptEvent::Log(line)),
                ProcessEvent::Batch(batch) => {
                    let (events, messages) = self.feed.apply_batch(batch);
                    news.extend(events);
                    for message in messages {
                        let refusal = match message {
                            ToServer::Event(name, payload) => serde_json::from_str(&payload)
                                .ok()
                                .and_then(|payload| client.emit(&name, &payload).err()),
                            ToServer::Chat(text) => client.say(&text).err(),
                            _ => None,
                        };
                        news.extend(refusal.map(|why| error(None, why.to_string())));
                    }
                }
                ProcessEvent::Died(Death {
                    culprit,
                    cause,
                    survivors,
                }) => {
                    self.blameless_deaths += u32::from(culprit.is_none());
                    let subject = if culprit.is_some() {
                        "is stopped: its client script"
                    } else {
                        "the script process"
                    };
                    news.push(error(culprit, format!("{subject} {cause}")));
                    self.end_process(news);
                    self.feed.restart(survivors);
                }
                _ => {}
            }
        }
    }

    fn end_process(&mut self, news: &mut Vec<ScriptEvent>) {
        if self.process.take().is_some() {
            news.extend([
                ScriptEvent::Camera(None),
                ScriptEvent::Keys(Vec::new()),
                ScriptEvent::KeyLabels(BTreeMap::new()),
            ]);
        }
    }

    fn send(&mut self, client: &Client) -> io::Result<()> {
        let (now, own) = (client.server_time(), client.movement());
        let Some(mut tick) = client.with_replica(|replica| self.feed.next_tick(now, replica, &own))
        else {
            return Ok(());
        };
        tick.follow_clock(
            &mut self.unix_epoch,
            SystemTime::now(),
            client.server_time(),
        );
        if self.process.is_none() {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed).map_err(|error| io::Error::other(error.to_string()))?;
            let mut setup = ScriptFeed::setup(seed, self.unix_epoch);
            setup.skeleton = client.with_replica(|replica| replica.welcome().skeleton.clone());
            let (events, inbox) = mpsc::sync_channel(MOST_WAITING);
            let process = ScriptProcess::spawn(&self.launcher, &setup, Vec::new(), move |event| {
                _ = events.send(event)
            })?;
            self.process = Some((process, inbox));
        }
        if let Some((process, _)) = &self.process {
            process.send(tick);
        }
        Ok(())
    }
}

fn read(client: &Client, listing: &ResourceListing, file: &FileEntry) -> io::Result<Vec<u8>> {
    let (opened, mut bytes) = (
        client
            .open_file(&listing.name, &file.path)
            .map_err(io::Error::other)?,
        Vec::new(),
    );
    opened
        .ok_or(io::ErrorKind::NotFound)?
        .take(file.size + 1)
        .read_to_end(&mut bytes)
        .map(|_| bytes)
}
