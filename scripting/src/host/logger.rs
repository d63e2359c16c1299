//! Log lines, warnings and faults, which leave the host as soon as they are written.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use whipcord_entities::text::escape_controls;
use whipcord_resources::Difference;
use whipcord_scripting_boundary::{Fault, Level, LogLine, Notice};
use whipcord_scripting_values::ScriptError;

use super::Run;

/// Each warning that is given only once is remembered. Past this many, all are forgotten.
const MAX_WARNINGS: usize = 1000;
/// The properties of a prop that edition 1 lacks, and whose values have members to fail on.
const OBJECT_PROPERTIES: [&str; 5] = [
    "state",
    "collider",
    "shownPosition",
    "velocity",
    "angularVelocity",
];
/// One run of a resource is warned of at most this many likely mistakes.
const MAX_ADVICE: usize = 32;

pub(crate) struct Logger {
    notify: Rc<dyn Fn(Notice)>,
    warned_about: RefCell<HashSet<String>>,
    secrets: RefCell<whipcord_scripting_boundary::Secrets>,
}

impl Logger {
    pub(super) fn new(notify: Rc<dyn Fn(Notice)>) -> Self {
        Self {
            notify,
            warned_about: RefCell::default(),
            secrets: RefCell::default(),
        }
    }

    pub(super) fn notify(&self, notice: Notice) {
        (self.notify)(notice);
    }

    /// Keeps this text out of the log from now on.
    pub(super) fn hide(&self, secret: &str) {
        self.secrets.borrow_mut().add(secret);
    }

    /// A copy of some bytes, with stars in place of any secrets.
    pub(crate) fn masked(&self, bytes: &[u8]) -> Vec<u8> {
        let mut copy = bytes.to_vec();
        self.secrets.borrow().mask_bytes(&mut copy);
        copy
    }

    pub(crate) fn log(&self, level: Level, resource: Option<&str>, text: &str) {
        let text = self.secrets.borrow().redact(text);
        for line in text.split('\n') {
            let text = escape_controls(line.strip_suffix('\r').unwrap_or(line)).into_owned();
            self.notify(Notice::Log(LogLine {
                level,
                resource: resource.map(String::from),
                text,
            }));
        }
    }

    /// Warns of something that a script is doing now.
    pub(crate) fn warn(&self, run: &Run, text: String) {
        self.log(Level::Warn, Some(run.name()), &text);
        self.fault(Level::Warn, run.name(), text, run.trace());
    }

    /// Warns the first time that this subject comes up.
    pub(crate) fn warn_once_about(&self, run: &Run, subject: &str, text: impl FnOnce() -> String) {
        let mut warned = self.warned_about.borrow_mut();
        if warned.len() >= MAX_WARNINGS {
            warned.clear();
        }
        if warned.insert(subject.to_owned()) {
            drop(warned);
            self.warn(run, text());
        }
    }

    /// Warns of a likely mistake with its file and line, the first time that this run makes it.
    pub(crate) fn advise(&self, run: &Run, subject: &str, text: impl FnOnce() -> String) {
        let mut advised = run.advised_about.borrow_mut();
        if advised.len() >= MAX_ADVICE || advised.contains(subject) {
            return;
        }
        advised.insert(subject.to_owned());
        drop(advised);
        let (text, trace) = (text(), run.trace());
        let line = match trace.first() {
            Some(place) => format!("{place}: {text}"),
            None => text.clone(),
        };
        self.log(Level::Warn, Some(run.name()), &line);
        self.fault(Level::Warn, run.name(), text, trace);
    }

    pub(super) fn fault(&self, level: Level, resource: &str, message: String, trace: Vec<String>) {
        self.notify(Notice::Fault(Fault {
            level,
            resource: resource.to_owned(),
            message: self.secrets.borrow().redact(&message),
            trace,
        }));
    }

    /// Logs an uncaught error with its resource, file and line.
    pub(crate) fn report(&self, run: &Run, during: &str, error: &ScriptError) {
        // A resource that passed a limit is reported when it is stopped.
        if run.engine().is_none() {
            return;
        }
        let mut message = format!("{error} (in {during})");
        if let Some(hint) = newer_property_hint(run, error) {
            message += &format!(". {hint}");
        }
        let mut text = match error.trace.first() {
            Some(place) => format!("{place}: {message}"),
            None => message.clone(),
        };
        for place in error.trace.iter().skip(1) {
            text += &format!("\n    called from {place}");
        }
        self.log(Level::Error, Some(run.name()), &text);
        self.fault(Level::Error, run.name(), message, error.trace.clone());
    }
}

/// Says what edition 2 has, if the failing line goes through a property that edition 1 lacks.
fn newer_property_hint(run: &Run, error: &ScriptError) -> Option<String> {
    let difference = Difference::NewPropertiesArePresent;
    let is_about_nothing = ["undefined", "nil"]
        .iter()
        .any(|word| error.message.contains(word));
    if run.resource.edition.has(difference) || !is_about_nothing {
        return None;
    }
    let mut place = error.trace.first()?.split(':');
    let (path, number) = (place.next()?, place.next()?.parse::<usize>().ok()?);
    let mut scripts = run.resource.server.as_ref()?.files.iter();
    let script = scripts.find(|script| script.path == path)?;
    // boa names the last line with a call, which may be a little before the one that failed.
    let lines = script.source.lines().skip(number.checked_sub(1)?).take(3);
    // Players have always had a state.
    let line = lines.collect::<String>().replace("player.state", "");
    let is_used = |name: &&str| {
        [".", ":"]
            .iter()
            .any(|next| line.contains(&format!(".{name}{next}")))
    };
    OBJECT_PROPERTIES
        .iter()
        .any(is_used)
        .then(|| difference.upgrade_hint())
}
