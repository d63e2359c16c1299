//! Client scripts in a child process.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver};
use std::time::SystemTime;

use whipcord_protocol::{FileEntry, ResourceListing};
use whipcord_scripting_boundary::{Launcher, ProcessEvent, ScriptProcess, Side};

use super::ScriptEvent;
use super::driver::{Driver, last_ending};
use crate::{Client, Event};

/// How many lines may wait for the game, before a script that prints is made to wait.
const MOST_WAITING: usize = 1024;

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
    driver: Driver<(ScriptProcess, Receiver<ProcessEvent>)>,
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
            driver: Driver::new("the script process"),
        }
    }

    /// Runs the scripts and returns their requests. Call it once a frame with the result of
    /// [`Client::events`]. It never waits for a script.
    pub fn update(&mut self, client: &Client, mut events: &[Event]) -> Vec<ScriptEvent> {
        if let Some(end) = last_ending(events) {
            self.driver.reset();
            if events[end] != Event::Reconnected {
                return self.driver.take_news();
            }
            events = &events[end + 1..];
        }
        self.receive(client);
        if let Some(listings) = client.with_replica(|replica| self.driver.hear(events, replica)) {
            self.driver
                .load(&listings, |listing, file| read(client, listing, file));
        }
        if let Err(cause) = self.send(client) {
            self.driver.give_up(&cause.to_string());
        }
        self.driver.take_news()
    }

    /// Passes on something that the player has done, to the scripts or the server.
    pub fn give(&mut self, input: super::PlayerInput, client: &Client) {
        client.act(|session, now| self.driver.feed.give(input, session, now));
    }

    /// Tells the scripts that a key went down and up again: `v`, `f5`, `space`, `up`…
    pub fn press(&mut self, key: &str) {
        self.driver.feed.press(key);
    }

    fn receive(&mut self, client: &Client) {
        let arrived: Vec<_> = self
            .driver
            .host
            .iter()
            .flat_map(|(_, inbox)| inbox.try_iter().take(MOST_WAITING))
            .collect();
        for event in arrived {
            self.driver.handle(event, |message| {
                client.act(|session, _| session.send_message(message))
            });
        }
        for change in self.driver.feed.take_local() {
            client.act(|session, now| session.apply_local(now, change));
        }
    }

    fn send(&mut self, client: &Client) -> io::Result<()> {
        let (now, own) = (client.server_time(), client.movement());
        let Some(mut tick) =
            client.with_replica(|replica| self.driver.next_tick(now, replica, &own))
        else {
            return Ok(());
        };
        tick.follow_clock(
            &mut self.driver.unix_epoch,
            SystemTime::now(),
            client.server_time(),
        );
        if self.driver.host.is_none() {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed).map_err(|error| io::Error::other(error.to_string()))?;
            let setup = client.with_replica(|replica| self.driver.setup(seed, replica));
            let (events, inbox) = mpsc::sync_channel(MOST_WAITING);
            let process = ScriptProcess::spawn(&self.launcher, &setup, Vec::new(), move |event| {
                _ = events.send(event)
            })?;
            self.driver.host = Some((process, inbox));
        }
        if let Some((process, _)) = &self.driver.host {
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
