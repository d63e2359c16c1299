//! An engine's way to the host, and the values that it keeps for the host.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use whipcord_protocol::{Result, ScriptError, Value, suggestion};
use whipcord_resources::{Language, Script};

use crate::Side;
use crate::api::{self, Call, Entry, Group};
use crate::host::{
    Copying, Function, Host, Promise, Reference, Returns, Run, Runaway, not_available,
};
use crate::run_id::RunId;

#[derive(Clone)]
pub(super) struct Bridge {
    host: Weak<Host>,
    run: Weak<Run>,
    run_id: RunId,
    resource: Rc<str>,
}

impl Bridge {
    pub(super) fn new(host: &Host, run: &Rc<Run>) -> Self {
        Self {
            host: host.this.clone(),
            run: Rc::downgrade(run),
            run_id: run.id,
            resource: run.name().into(),
        }
    }

    fn ends(&self) -> Result<(Rc<Host>, Rc<Run>)> {
        self.host
            .upgrade()
            .zip(self.run.upgrade())
            .ok_or_else(|| not_available(&self.resource))
    }

    /// Both ends, while the resource may still act. A finaliser can run after it has stopped.
    fn live_ends(&self) -> Result<(Rc<Host>, Rc<Run>)> {
        self.ends().and_then(|(host, run)| {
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
        let (host, run) = self.live_ends()?;
        Call {
            host: &host,
            run: &run,
            entry,
            this,
            arguments,
        }
        .run()
    }

    /// What a script in this language gets.
    pub(super) fn groups(
        &self,
        language: Language,
    ) -> impl Iterator<Item = &'static Group> + use<> {
        let host = self.host.upgrade();
        let (side, is_test) = host
            .map(|host| (host.mode.side, host.testing.is_test_file(self.run_id)))
            .unwrap_or_default();
        api::groups(side)
            .iter()
            .chain(if is_test { api::test_groups() } else { &[] })
            .filter(move |group| group.language.is_none_or(|only| only == language))
    }

    /// The value of a group that is one object. It is read before any script runs.
    pub(super) fn object(&self, group: &Group) -> Option<Value> {
        Some(group.object?.1(&*self.host.upgrade()?))
    }

    /// Calls a function of the host's or of another resource's.
    pub(super) fn call(&self, function: &Function, arguments: &[Value]) -> Result<Value> {
        self.live_ends()?
            .0
            .call(function, arguments, Returns::Value, "an export")
            .map_err(|mut error| {
                if let Function::Script(reference) = function {
                    error
                        .trace
                        .iter_mut()
                        .for_each(|place| *place = format!("{}/{place}", reference.resource));
                }
                error
            })
    }

    pub(super) fn must_stop(&self) -> bool {
        self.ends().map_or(true, |(host, run)| host.must_stop(&run))
    }

    pub(super) fn run_away(&self, cause: Runaway) {
        self.run.upgrade().inspect(|run| run.run_away(cause));
    }

    pub(super) fn owns(&self, reference: &Reference) -> bool {
        reference.run_id == self.run_id
    }

    /// A promise that stands for one of the script's, with the functions that resolve and reject it.
    pub(super) fn adopt_promise(&self, copying: Copying) -> Result<[Value; 3]> {
        let (host, run) = self.ends()?;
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
        promise.then(&self.ends()?.0, move |host, result| {
            let call =
                |function, value| host.call(function, &[value], Returns::PromiseOnly, "a promise");
            // If the resource has stopped, nobody is left to tell.
            _ = result
                .and_then(|value| call(&resolve, value))
                .or_else(|error| call(&reject, error.into()));
        });
        Ok(())
    }

    /// Anything that a script threw, as an error.
    pub(super) fn thrown(&self, value: Value) -> ScriptError {
        self.ends()
            .map_or_else(|error| error, |(host, _)| thrown(&host, value))
    }

    /// Says, once, that a name that a script read is not part of the API.
    pub(super) fn missing(&self, namespace: &str, name: &str) {
        if let Ok((host, run)) = self.ends() {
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
                    suggestion(name, members)
                ),
            };
            host.logger
                .warn_once_about(&run, &format!("{prefix}{shown}"), text);
        }
    }

    /// The path of the module that `require` means.
    pub(super) fn locate(&self, language: Language, from: &str, request: &str) -> Result<String> {
        let (host, run) = self.ends()?;
        host.files
            .locate_module(&run.resource, language, from, request)
    }

    /// Reads a module that [`locate`](Self::locate) found.
    pub(super) fn read(&self, path: String) -> Result<Script> {
        let (host, run) = self.ends()?;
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
        self.host.upgrade().map_or((0.0, 0.0), |host| {
            (host.now(), host.setup.unix_epoch + host.now())
        })
    }

    pub(super) fn memory_limit(&self) -> usize {
        self.host.upgrade().map_or(0, |host| host.memory_limit())
    }

    /// How long a call may take at present, and how long the resource has run in all, in seconds.
    pub(super) fn time_allowed_and_used(&self) -> (f64, f64) {
        self.ends()
            .map_or((0.0, 0.0), |(host, run)| host.time_allowed_and_used(&run))
    }
}

fn thrown(host: &Host, value: Value) -> ScriptError {
    match value {
        Value::Error(error) => *error,
        other => ScriptError::plain(api::printed(host, &other)),
    }
}

/// An engine's values that the host holds [`Reference`]s to.
pub(super) struct Slots<T> {
    values: RefCell<Vec<Option<T>>>,
    free: RefCell<Vec<usize>>,
    released: Rc<RefCell<Vec<usize>>>,
}

impl<T: Clone> Slots<T> {
    pub(super) fn new() -> Self {
        Self {
            values: RefCell::default(),
            free: RefCell::default(),
            released: Rc::default(),
        }
    }

    pub(super) fn keep(&self, bridge: &Bridge, value: T, identity: usize) -> Rc<Reference> {
        self.tidy();
        let mut values = self.values.borrow_mut();
        let slot = self.free.borrow_mut().pop().unwrap_or(values.len());
        if slot == values.len() {
            values.push(None);
        }
        values[slot] = Some(value);
        let (run, resource, released) = (
            bridge.run.clone(),
            bridge.resource.clone(),
            self.released.clone(),
        );
        Rc::new(Reference {
            run,
            run_id: bridge.run_id,
            resource,
            slot,
            identity,
            released,
        })
    }

    pub(super) fn get(&self, slot: usize) -> T {
        self.tidy();
        self.values.borrow()[slot]
            .clone()
            .expect("a reference keeps its slot")
    }

    fn tidy(&self) {
        while let Some(slot) = { self.released.borrow_mut().pop() } {
            self.values.borrow_mut()[slot] = None;
            self.free.borrow_mut().push(slot);
        }
    }
}
