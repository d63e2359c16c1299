//! One run of a resource, from its start to its stop.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use whipcord_resources::{Language, LoadedResource};
use whipcord_scripting_values::{ScriptError, Value};

use super::meter::Usage;
use super::{Engine, Function, Promise};
use crate::memory::Account;
use crate::run_id::RunId;
use crate::world::Flood;

/// Why a resource must stop at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runaway {
    Time,
    Loop,
    Recursion,
    Memory,
    Flood(Flood),
    /// Its process is gone. The run has the cause.
    Ended,
}

/// How a resource in a process of its own was lost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Time,
    Memory,
    /// What the script did, as the middle of a sentence.
    Other(String),
}

/// What `console` remembers between calls.
#[derive(Default)]
pub(crate) struct ConsoleState {
    /// How many groups are open.
    pub(crate) depth: usize,
    pub(crate) counts: HashMap<String, u64>,
    /// When each timer was started.
    pub(crate) timers: HashMap<String, f64>,
}

pub(crate) struct Run {
    pub(crate) id: RunId,
    pub(super) name: Rc<str>,
    pub(crate) resource: Rc<LoadedResource>,
    pub(super) account: Account,
    /// `None` once it has stopped, and for a resource with no server scripts.
    pub(super) engine: RefCell<Option<Rc<dyn Engine>>>,
    pub(super) runaway: Cell<Option<Runaway>>,
    /// Where it was when it ran away.
    pub(super) runaway_trace: RefCell<Vec<String>>,
    pub(super) ending: RefCell<String>,
    /// An error has already asked for it to stop.
    pub(super) failing: Cell<bool>,
    /// Its scripts ran, and `resourceStart` was raised.
    pub(super) announced: Cell<bool>,
    /// It has run since its promise jobs last did.
    pub(super) has_jobs: Cell<bool>,
    pub(super) started_at: f64,
    pub(super) usage: RefCell<Usage>,
    pub(crate) console: RefCell<ConsoleState>,
    pub(crate) exports: RefCell<BTreeMap<String, Value>>,
    pub(crate) message_handlers: RefCell<HashMap<String, Function>>,
    /// Its promises that others wait for, by number, to be rejected if it stops first.
    pub(super) awaited: RefCell<BTreeMap<u64, Rc<Promise>>>,
    /// The paths of the modules that it has required.
    pub(super) modules: RefCell<BTreeSet<String>>,
    pub(crate) mutes_chat_relay: Cell<bool>,
    /// Its settings, with the values of its secrets.
    pub(crate) config: RefCell<std::collections::BTreeMap<String, serde_json::Value>>,
    /// The likely mistakes that it has been warned of.
    pub(super) advised_about: RefCell<BTreeSet<String>>,
}

impl Run {
    pub(super) fn new(id: RunId, resource: Rc<LoadedResource>, account: Account, now: f64) -> Self {
        Self {
            id,
            name: resource.name.as_str().into(),
            resource,
            account,
            engine: RefCell::default(),
            runaway: Cell::default(),
            runaway_trace: RefCell::default(),
            ending: RefCell::default(),
            failing: Cell::default(),
            announced: Cell::default(),
            has_jobs: Cell::default(),
            started_at: now,
            usage: RefCell::default(),
            console: RefCell::default(),
            exports: RefCell::default(),
            message_handlers: RefCell::default(),
            awaited: RefCell::default(),
            modules: RefCell::default(),
            mutes_chat_relay: Cell::default(),
            config: RefCell::default(),
            advised_about: RefCell::default(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn language(&self) -> Option<Language> {
        self.resource
            .server
            .as_ref()
            .map(|scripts| scripts.language)
    }

    /// Its engine, while it can still run.
    pub(crate) fn engine(&self) -> Option<Rc<dyn Engine>> {
        self.engine
            .borrow()
            .clone()
            .filter(|_| self.runaway.get().is_none())
    }

    /// The call stack of its script, innermost first.
    pub(crate) fn trace(&self) -> Vec<String> {
        self.engine()
            .map(|engine| engine.trace())
            .unwrap_or_default()
    }

    pub(crate) fn note_module(&self, path: &str) {
        self.modules.borrow_mut().insert(path.to_owned());
    }

    /// Whether others can call it. A resource without server scripts counts as available.
    pub(crate) fn is_available(&self) -> bool {
        self.language().is_none() || self.engine().is_some()
    }

    pub(crate) fn has_run_away(&self) -> bool {
        self.runaway.get().is_some()
    }

    /// Records where it was when it ran away, and says whether that is known now. The first place
    /// stands.
    pub(crate) fn place_runaway(&self, trace: Vec<String>) -> bool {
        let mut known = self.runaway_trace.borrow_mut();
        if known.is_empty() {
            *known = trace;
        }
        !known.is_empty()
    }

    /// The limit that it has passed, if a replay would not find that by itself.
    pub(crate) fn exceeded_limit(&self) -> Option<Ending> {
        match self.runaway.get()? {
            Runaway::Time => Some(Ending::Time),
            Runaway::Memory => Some(Ending::Memory),
            _ => None,
        }
    }

    /// Marks it to be stopped, because its process is lost.
    pub(crate) fn end(&self, ending: Ending) {
        self.run_away(match ending {
            Ending::Time => Runaway::Time,
            Ending::Memory => Runaway::Memory,
            Ending::Other(cause) => {
                self.ending.replace(cause);
                Runaway::Ended
            }
        });
    }

    /// The memory that it has now, in bytes.
    pub(super) fn memory(&self) -> usize {
        crate::memory::used(self.account)
            + self.engine().map_or(0, |engine| engine.process_memory())
    }

    /// Marks it to be stopped. The first cause stands.
    pub(crate) fn run_away(&self, cause: Runaway) {
        self.runaway.set(self.runaway.get().or(Some(cause)));
    }
}

/// What a caller gets from a resource that is not running.
pub(crate) fn not_available(name: &str) -> ScriptError {
    ScriptError::plain(format!("Resource is not available: {name}"))
}
