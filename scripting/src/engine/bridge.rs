//! The calls that an engine makes to the host, on behalf of its resource.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use whipcord_entities::text::misspelt_word;
use whipcord_resources::Edition;
use whipcord_resources::{Language, RequestKind, Script};
use whipcord_scripting_boundary::{Level, Side};
use whipcord_scripting_values::{Result, ScriptError, Value, suggestion};

use crate::api::{self, Entry, Group};
use crate::host::{
    Copying, Function, Host, Promise, Reference, Returns, Run, Runaway, not_available,
};
use crate::run_id::RunId;

/// How much memory the answers to a test's steps may take in its engine.
const MOST_ANSWER_BYTES: usize = usize::MAX / 4;

#[derive(Clone)]
pub(super) struct Bridge {
    host: Weak<Host>,
    run: Weak<Run>,
    run_id: RunId,
    pub(super) edition: Edition,
    resource: Rc<str>,
}

impl Bridge {
    pub(super) fn new(host: &Host, run: &Rc<Run>) -> Self {
        Self {
            host: host.this.clone(),
            run: Rc::downgrade(run),
            run_id: run.id,
            edition: run.resource.edition,
            resource: run.name().into(),
        }
    }

    pub(super) fn upgrade(&self) -> Result<(Rc<Host>, Rc<Run>)> {
        self.host
            .upgrade()
            .zip(self.run.upgrade())
            .ok_or_else(|| not_available(&self.resource))
    }

    /// The host and the run, if the resource may still act. A finaliser can run after it has
    /// stopped.
    fn upgrade_running(&self) -> Result<(Rc<Host>, Rc<Run>)> {
        self.upgrade().and_then(|(host, run)| {
            run.engine()
                .map(|_| (host, run))
                .ok_or_else(|| not_available(&self.resource))
        })
    }

    pub(super) fn invoke(
        &self,
        entry: &'static Entry,
        this: &Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let (host, run) = self.upgrade_running()?;
        host.within_budget(&run, || entry.call(&host, &run, this, arguments))
    }

    /// The groups of the API that a script in this language gets.
    pub(super) fn groups(
        &self,
        language: Language,
    ) -> impl Iterator<Item = &'static Group> + use<> {
        let host = self.host.upgrade();
        let lacks_ui = self
            .run
            .upgrade()
            .is_some_and(|run| tests_for_ui(&run.resource));
        let (side, is_test) = host
            .map(|host| (host.mode.side, host.testing.is_test_file(self.run_id)))
            .unwrap_or_default();
        api::groups(side)
            .iter()
            .chain(if is_test { api::test_groups() } else { &[] })
            .chain([api::natives()])
            .filter(move |group| group.language.is_none_or(|only| only == language))
            .filter(move |group| {
                !(lacks_ui && side == Side::Server && group.path.starts_with("kcds.ui."))
            })
    }

    /// The value of a group that is one object. It is read before any script runs.
    pub(super) fn object(&self, group: &Group) -> Option<Value> {
        Some(group.object?.1(&*self.host.upgrade()?))
    }

    /// Calls a function of the host's or of another resource's.
    pub(super) fn call(&self, function: &Function, arguments: &[Value]) -> Result<Value> {
        self.call_by(function, |host| {
            host.call(function, arguments, Returns::Value, "an export")
        })
    }

    /// Like [`call`](Self::call), for a caller that can take [`Several`](crate::host::Several) results.
    pub(super) fn call_for_all(&self, function: &Function, arguments: &[Value]) -> Result<Value> {
        self.call_by(function, |host| {
            host.call_for_all(function, arguments, "an export")
        })
    }

    fn call_by(
        &self,
        function: &Function,
        call: impl FnOnce(&Host) -> Result<Value>,
    ) -> Result<Value> {
        call(&self.upgrade_running()?.0).map_err(|mut error| {
            if let Function::Script(reference) = function {
                for place in &mut error.trace {
                    *place = format!("{}/{place}", reference.resource);
                }
            }
            error
        })
    }

    pub(super) fn must_stop(&self) -> bool {
        self.upgrade()
            .map_or(true, |(host, run)| host.must_stop(&run))
    }

    pub(super) fn run_away(&self, cause: Runaway) {
        if let Some(run) = self.run.upgrade() {
            run.run_away(cause);
        }
    }

    /// Whether the resource has been marked to stop. Unlike `must_stop`, this checks no limit.
    pub(super) fn has_run_away(&self) -> bool {
        self.run.upgrade().is_none_or(|run| run.has_run_away())
    }

    /// Marks the resource to blame if the time is up. Unlike `must_stop`, this collects no garbage.
    pub(super) fn check_time(&self) {
        if let Some(host) = self.host.upgrade() {
            host.check_time();
        }
    }

    /// Records the trace at which the resource ran away, and says whether one is known now.
    pub(super) fn place_runaway(&self, trace: Vec<String>) -> bool {
        self.run
            .upgrade()
            .is_none_or(|run| run.place_runaway(trace))
    }

    /// A reference to the value in one of the engine's slots. Dropping it adds the slot to
    /// `released`.
    pub(super) fn reference(
        &self,
        slot: usize,
        identity: usize,
        released: Rc<RefCell<Vec<usize>>>,
    ) -> Reference {
        Reference {
            run: self.run.clone(),
            run_id: self.run_id,
            resource: self.resource.clone(),
            slot,
            identity,
            released,
        }
    }

    pub(super) fn owns(&self, reference: &Reference) -> bool {
        reference.run_id == self.run_id
    }

    /// Makes a host promise to mirror one of the script's, with the functions that resolve and
    /// reject it.
    pub(super) fn adopt_promise(&self, copying: Copying) -> Result<[Value; 3]> {
        let (host, run) = self.upgrade()?;
        let promise = Promise::new(&host, Some(&run));
        let settler = |copying, outcome: fn(&Host, Value) -> Result<Value>| {
            let promise = promise.clone();
            let settle = move |host: &Host, arguments: Vec<Value>| {
                promise.settle(
                    host,
                    outcome(host, arguments.into_iter().next().unwrap_or_default()),
                );
                Ok(Value::Undefined)
            };
            Function::native(copying, settle).into()
        };
        let (resolve, reject) = (
            settler(copying, |_, value| Ok(value)),
            settler(Copying::Printable, |host, reason| Err(thrown(host, reason))),
        );
        Ok([Value::Host(promise), resolve, reject])
    }

    /// Calls the script's `resolve` or `reject` when the promise settles.
    pub(super) fn follow(
        &self,
        promise: &Rc<Promise>,
        resolve: Function,
        reject: Function,
    ) -> Result<()> {
        promise.then(&self.upgrade()?.0, move |host, result| {
            let call =
                |function, value| host.call(function, &[value], Returns::PromiseOnly, "a promise");
            // If the resource has stopped, nobody is left to tell.
            _ = result
                .and_then(|value| call(&resolve, value))
                .or_else(|error| call(&reject, error.into()));
        });
        Ok(())
    }

    /// Converts anything that a script threw to an error.
    pub(super) fn thrown(&self, value: Value) -> ScriptError {
        self.upgrade()
            .map_or_else(|error| error, |(host, _)| thrown(&host, value))
    }

    /// Warns, once for each name, that a script has read a name that is not part of the API.
    pub(super) fn warn_missing(&self, namespace: &str, name: &str) {
        if let Ok((host, run)) = self.upgrade() {
            let prefix = format!("{namespace}.");
            let members = api::groups(host.mode.side)
                .iter()
                .filter_map(|group| group.path.strip_prefix(&prefix)?.split('.').next());
            let shown: String = name.chars().take(64).collect();
            let path = format!("{prefix}{name}");
            let has = |side| {
                api::groups(side)
                    .iter()
                    .any(|group| group.path == path || group.path.starts_with(&format!("{path}.")))
            };
            let text = || match host.mode.side {
                Side::Client if has(Side::Server) => format!("{path} is only on the server"),
                _ if has(Side::Client) => format!("{path} is only in client scripts"),
                _ => format!(
                    "Whipcord doesn't provide {prefix}{shown}{}",
                    suggestion(name, misspelt_word(name, members))
                ),
            };
            host.logger
                .warn_once_about(&run, &format!("{prefix}{shown}"), text);
        }
    }

    pub(super) fn log(&self, level: Level, text: &str) {
        if let Some(host) = self.host.upgrade() {
            host.logger.log(level, Some(&self.resource), text);
        }
    }

    pub(super) fn warn_once(&self, text: &str) {
        if let Ok((host, run)) = self.upgrade() {
            let subject = format!("{} {text}", self.run_id);
            host.logger.warn_once_about(&run, &subject, || text.into());
        }
    }

    /// The path of the module that `require` means.
    pub(super) fn locate(&self, language: Language, from: &str, request: &str) -> Result<String> {
        self.locate_as(RequestKind::Require, language, from, request)
    }

    pub(super) fn locate_as(
        &self,
        kind: RequestKind,
        language: Language,
        from: &str,
        request: &str,
    ) -> Result<String> {
        let (host, run) = self.upgrade()?;
        host.files
            .locate_module(&run, language, from, request, kind)
    }

    pub(super) fn read_source_map(&self, path: &str) -> Option<String> {
        let (host, run) = self.upgrade().ok()?;
        host.files.read_linked(&run.resource, path).ok()
    }

    /// Reads a module that [`locate`](Self::locate) found.
    pub(super) fn read(&self, path: String) -> Result<Script> {
        let (host, run) = self.upgrade()?;
        host.files
            .read_module(&run.resource, &path)
            .inspect(|_| run.note_module(&path))
    }

    pub(super) fn seed(&self) -> u64 {
        self.host
            .upgrade()
            .map_or(0, |host| host.random.with_rng(|rng| rng.u64(..)))
    }

    /// The tick's time in seconds: since the server started, and since 1970.
    pub(super) fn time(&self) -> (f64, f64) {
        self.host
            .upgrade()
            .map_or((0.0, 0.0), |host| (host.now(), host.unix_time()))
    }

    /// The tick's time, as `Date.now` gives it.
    pub(super) fn unix_milliseconds(&self) -> i64 {
        (self.time().1 * 1000.0) as i64
    }

    /// The limit for the engine to enforce. A test's engine also holds the answers to its steps,
    /// which don't count, so only the host can tell when a test uses too much.
    pub(super) fn memory_limit(&self) -> usize {
        self.host.upgrade().map_or(0, |host| {
            let answers = if host.testing.is_test_file(self.run_id) {
                MOST_ANSWER_BYTES
            } else {
                0
            };
            host.memory_limit().saturating_add(answers)
        })
    }

    /// How long a call may take at present, and how long the resource has run in all, in seconds.
    pub(super) fn time_allowed_and_used(&self) -> (f64, f64) {
        self.upgrade()
            .map_or((0.0, 0.0), |(host, run)| host.time_allowed_and_used(&run))
    }
}

fn thrown(host: &Host, value: Value) -> ScriptError {
    match value {
        Value::Error(error) => *error,
        other => ScriptError::plain(api::printed(host, &other)),
    }
}

/// Whether a resource's scripts may take `kcds.ui` as the sign that they run on a client.
fn tests_for_ui(resource: &whipcord_resources::LoadedResource) -> bool {
    let mut scripts = resource.server.iter().flat_map(|scripts| &scripts.files);
    !resource
        .edition
        .has(whipcord_resources::Difference::ServerHasUi)
        && resource.client.is_some()
        && !scripts.any(|script| {
            ["Hud.set", "showBanner"]
                .iter()
                .any(|call| script.source.contains(call))
        })
}
