//! A client's scripts in virtual time. Their files come straight from the disk, since only QUIC
//! carries downloads.

use std::cell::RefCell;
use std::rc::Rc;
use std::{fmt, io};

use whipcord_client_sync::Event;
use whipcord_client_sync::scripts::ScriptFeed;
use whipcord_protocol::{FileEntry, ResourceListing};
use whipcord_resources::{ClientFile, LoadedResource};
use whipcord_scripting::ScriptHost;
use whipcord_scripting_boundary::{Fault, Notice, Side};

use crate::SimulatedClient;
use crate::harness::UNIX_EPOCH;
use crate::script_log::ScriptLog;

#[derive(Default)]
pub(crate) struct ClientSide {
    feed: ScriptFeed,
    host: Option<ScriptHost>,
}

impl fmt::Debug for ClientSide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.feed.fmt(f)
    }
}

fn files<'a>(
    resources: &'a [LoadedResource],
    name: &'a str,
) -> impl Iterator<Item = &'a ClientFile> {
    resources
        .iter()
        .filter(move |resource| resource.name == name)
        .flat_map(|resource| &resource.client_files)
}

/// Lists a resource's client files, with all their hashes set to zero.
pub(crate) fn listing(resources: &[LoadedResource], name: &str) -> Vec<FileEntry> {
    files(resources, name)
        .map(|file| FileEntry {
            path: file.path.clone(),
            size: file.size,
            hash: [0; 32],
        })
        .collect()
}

impl SimulatedClient {
    /// Presses a key, for its client scripts.
    pub fn press(&mut self, key: &str) {
        self.scripts.feed.press(key);
    }

    /// Passes on something that its player has done, at this time of the server's.
    pub fn give(&mut self, input: whipcord_client_sync::scripts::PlayerInput, server_time: f64) {
        let now = self.local_time(server_time);
        self.scripts.feed.give(input, &mut self.session, now);
    }

    /// The server time at which the client next has something to do.
    pub(crate) fn wake_at(&self) -> f64 {
        let own = self.server_time(self.session.wake_at());
        // The client's estimate of the server's time may lag. Its scripts then aren't due yet, so
        // poll them again a millisecond later.
        self.scripts
            .feed
            .wake_at()
            .map_or(own, |due| own.min(due.max(self.last_run + 0.001)))
    }

    /// Runs one tick of the client's scripts, if one is due. `now` is the client's local time.
    pub(crate) fn run_scripts<'a>(
        &mut self,
        now: f64,
        events: impl Iterator<Item = &'a Event>,
        resources: &[LoadedResource],
        script_log: &Rc<RefCell<ScriptLog>>,
    ) {
        self.last_run = self.server_time(now);
        let (ClientSide { feed, host }, Some(replica), None) = (
            &mut self.scripts,
            self.session.replica(),
            self.session.closed(),
        ) else {
            return self.scripts = ClientSide::default();
        };
        events.for_each(|event| feed.hear(event, replica));
        let read = |listing: &ResourceListing, entry: &FileEntry| {
            std::fs::read(
                &files(resources, &listing.name)
                    .find(|file| file.path == entry.path)
                    .ok_or(io::ErrorKind::NotFound)?
                    .source,
            )
        };
        for line in feed
            .due(replica)
            .map(|listings| feed.load(&listings, read))
            .unwrap_or_default()
        {
            let resource = line.resource.unwrap_or_default();
            script_log.borrow_mut().faults.push(Fault {
                level: line.level,
                resource,
                message: line.text,
                trace: Vec::new(),
            });
        }
        if !feed.has_scripts() && host.is_none() {
            return;
        }
        let (time, own) = (
            self.session.clock().server_time(now),
            self.session.movement(now),
        );
        let Some(tick) = feed.next_tick(time, replica, &own) else {
            return;
        };
        let host = host.get_or_insert_with(|| {
            let (id, script_log) = (replica.welcome().id, script_log.clone());
            let nickname = replica
                .entity(id)
                .map(|own| own.name().to_owned())
                .unwrap_or_default();
            let notify =
                move |notice: Notice| script_log.borrow_mut().note(notice, Some(&nickname));
            let mut setup = ScriptFeed::setup(blake3::hash(&id.to_le_bytes()).into(), UNIX_EPOCH);
            setup.skeleton.clone_from(&replica.welcome().skeleton);
            ScriptHost::on(Side::Client, setup, notify)
                .expect("only a skeleton can be refused, and the replica has accepted it")
        });
        let (news, messages) = feed.apply_batch(host.run_tick(tick));
        self.script_events.extend(news);
        for change in feed.take_local() {
            self.session.apply_local(now, change);
        }
        for message in messages {
            _ = self.session.send_message(message);
        }
    }
}
