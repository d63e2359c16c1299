//! A simulated player whose client scripts run in a browser, in step with virtual time. The harness
//! also runs them natively.

use std::collections::HashMap;
use std::fs;

use serde_json::json;
use whipcord_client_sync::Event;
use whipcord_client_sync::scripts::{ScriptEvent, ScriptFeed, WorkerScripts};
use whipcord_harness::{ClientId, Harness, LinkConditions};
use whipcord_protocol::{FileEntry, ResourceListing};
use whipcord_scripting_boundary::worker::{Report, WorkerLink};
use whipcord_scripting_boundary::{Command, LogLine, ProcessEvent};

use super::Browser;

const STEP_SECONDS: f64 = 0.05;

pub type Files = Vec<(String, String)>;

/// A resource of edition 2 with one client script.
pub fn resource(name: &str, script: &str, source: &str) -> Files {
    let kcds = json!({ "edition": 2, "clientScripts": [script], "errorBehavior": "continue" });
    let manifest = json!({ "name": name, "kcds": kcds }).to_string();
    vec![
        (format!("resources/{name}/package.json"), manifest),
        (format!("resources/{name}/{script}"), source.into()),
    ]
}

fn is_about_lifecycle(line: &LogLine) -> bool {
    line.resource.is_none()
        && ["started ", "stopped "]
            .iter()
            .any(|word| line.text.starts_with(word))
}

pub struct Player<'a> {
    pub browser: &'a mut Browser,
    pub harness: Harness,
    pub id: ClientId,
    /// Sources that only the browser gets, by resource, in place of what is on the disk.
    pub substitutes: HashMap<String, String>,
    pub messages_sent: usize,
    /// All that the browser's scripts have asked for, other than log lines.
    pub requests: Vec<ScriptEvent>,
    scripts: WorkerScripts,
    events_heard: usize,
    log: Vec<String>,
}

impl<'a> Player<'a> {
    pub fn join(browser: &'a mut Browser, files: &[(String, String)]) -> Self {
        let mut harness = Harness::from_files(files, 1).unwrap();
        let id = harness.join("Ada", LinkConditions::LOOPBACK);
        Self {
            browser,
            harness,
            id,
            substitutes: HashMap::new(),
            messages_sent: 0,
            requests: Vec::new(),
            scripts: WorkerScripts::new([1; 32]),
            events_heard: 0,
            log: Vec::new(),
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        for _ in 0..(seconds / STEP_SECONDS).round() as usize {
            self.harness.advance(STEP_SECONDS);
            self.update();
        }
    }

    /// Adds a resource to the running server.
    pub fn start(&mut self, name: &str, files: &Files) {
        for (path, text) in files {
            let path = self.harness.root().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        self.harness.command(Command::Start(vec![name.into()]));
    }

    /// Presses a key in the browser alone, and returns what is logged.
    pub fn press(&mut self, key: &str) -> Vec<String> {
        self.scripts.press(key);
        self.advance(0.5);
        self.take_log()
    }

    pub fn wait_for(&mut self, line: &str) {
        self.advance(1.0);
        assert!(
            self.log.iter().any(|logged| logged == line),
            "no {line} in {:?}",
            self.log
        );
    }

    pub fn take_log(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log)
    }

    fn update(&mut self) {
        let mut events = self.harness.client(self.id).events[self.events_heard..].to_vec();
        self.events_heard += events.len();
        // The files are on the disk already.
        events.extend(
            events
                .contains(&Event::Resources)
                .then_some(Event::FilesReady),
        );
        let (root, unix_time) = (
            self.harness.root().join("resources"),
            2e9 + self.harness.now(),
        );
        let read =
            |listing: &ResourceListing, file: &FileEntry| match self.substitutes.get(&listing.name)
            {
                Some(source) => Ok(source.clone().into_bytes()),
                None => fs::read(root.join(&listing.name).join(&file.path)),
            };
        let news = self.harness.act(self.id, |session, now| {
            self.scripts.update(session, now, unix_time, &events, read)
        });
        for event in news {
            match event {
                ScriptEvent::Log(line) if is_about_lifecycle(&line) => {}
                ScriptEvent::Log(line) => self.log.push(line.to_string()),
                request => self.requests.push(request),
            }
        }
        for message in self.scripts.take_messages() {
            self.messages_sent += 1;
            self.browser.send(&message);
            let is_tick = message[0] == 2;
            while is_tick && !self.receive() {}
        }
    }

    /// Hands on the browser's next message, and says whether it ended the tick.
    fn receive(&mut self) -> bool {
        let message = self.browser.receive();
        self.harness.act(self.id, |session, _| {
            self.scripts.receive(session, &message)
        });
        let (mut link, _) = WorkerLink::start(Default::default(), &ScriptFeed::setup([0; 32], 0.0));
        let is_log = |report: &Report| matches!(report, Report::Event(ProcessEvent::Log(_)));
        !link.receive(&message).iter().all(is_log)
    }
}
