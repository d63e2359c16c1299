//! Storage and fetch: slow work that the server does, and whose results come back as inputs.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use whipcord_scripting_boundary::{
    Change, FetchCommand, HttpRequest, Request, Response, StorageOp,
};
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::{Function, Host, Promise, Returns, Run};
use crate::run_id::RunId;

/// The largest value that can be stored, as JSON text.
const MAX_STORED_BYTES: usize = 1 << 20;
const MAX_FETCHES: usize = 16;
/// The server can't interrupt a fetch that is still connecting, so an aborted one may linger.
const MAX_ABORTED_FETCHES: usize = 128;
const MAX_STORAGE_CALLS: usize = 10_000;

/// Takes a request's result, and whether it was redirected.
type Finish = Box<dyn FnOnce(&Host, Result<Response>, bool)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Storage,
    Fetch,
    AbortedFetch,
}

struct Pending {
    /// The limit counts by name, because the server still works on a request after a restart.
    resource: String,
    kind: Kind,
    run: RunId,
    finish: Option<Finish>,
}

/// One `Storage.update`.
struct Update {
    run: Rc<Run>,
    key: String,
    change: Function,
    promise: Rc<Promise>,
}

#[derive(Default)]
pub(super) struct Requests(RefCell<State>);

#[derive(Default)]
struct State {
    pending: BTreeMap<u64, Pending>,
    /// How many requests of each kind each resource has in flight.
    counts: HashMap<(String, Kind), usize>,
    /// Updates of one key take turns, so that they don't make each other start over. The first in
    /// each queue is in progress.
    updates: HashMap<(RunId, String), VecDeque<Rc<Update>>>,
}

impl State {
    fn count(&mut self, resource: &str, kind: Kind) -> &mut usize {
        self.counts.entry((resource.to_owned(), kind)).or_default()
    }
}

impl Requests {
    pub(super) fn is_storing_for(&self, run: RunId) -> bool {
        let state = self.0.borrow();
        let mut pending = state.pending.values();
        pending.any(|pending| pending.run == run && pending.kind == Kind::Storage)
    }

    pub(super) fn remove_owned_by(&self, run: RunId) {
        let state = &mut *self.0.borrow_mut();
        for pending in state.pending.values_mut() {
            if pending.run == run {
                pending.finish = None;
            }
        }
        state.updates.retain(|(owner, _), _| *owner != run);
    }

    /// Records a request if the resource has room for one more, and gives its number.
    fn add(
        &self,
        run: &Run,
        kind: Kind,
        finish: Finish,
        next_number: impl FnOnce() -> u64,
    ) -> Result<u64> {
        let (resource, state) = (run.name().to_owned(), &mut *self.0.borrow_mut());
        let limits: &[_] = match kind {
            Kind::Storage => &[(Kind::Storage, MAX_STORAGE_CALLS, "storage calls")],
            Kind::Fetch | Kind::AbortedFetch => &[
                (Kind::Fetch, MAX_FETCHES, "fetches"),
                (Kind::AbortedFetch, MAX_ABORTED_FETCHES, "aborted fetches"),
            ],
        };
        for &(kind, most, what) in limits {
            if *state.count(&resource, kind) >= most {
                return Err(ScriptError::range_error(format!(
                    "a resource can have at most {most} {what} in flight"
                )));
            }
        }
        *state.count(&resource, kind) += 1;
        let number = next_number();
        let pending = Pending {
            resource,
            kind,
            run: run.id,
            finish: Some(finish),
        };
        state.pending.insert(number, pending);
        Ok(number)
    }

    /// Removes a request, and gives what is to be done with its result if its resource still runs.
    fn complete(&self, number: u64) -> Option<(Kind, Finish)> {
        let state = &mut *self.0.borrow_mut();
        let pending = state.pending.remove(&number)?;
        *state.count(&pending.resource, pending.kind) -= 1;
        Some((pending.kind, pending.finish?))
    }

    /// Makes room for another fetch, and gives what was waiting for this one, if anything still is.
    fn abort(&self, number: u64) -> Option<Finish> {
        let state = &mut *self.0.borrow_mut();
        let pending = state.pending.get_mut(&number)?;
        let (finish, resource) = (pending.finish.take()?, pending.resource.clone());
        pending.kind = Kind::AbortedFetch;
        *state.count(&resource, Kind::Fetch) -= 1;
        *state.count(&resource, Kind::AbortedFetch) += 1;
        Some(finish)
    }

    /// Queues an update, and says whether it is the first for its key and so can begin.
    fn queue_update(&self, update: Rc<Update>) -> Result<bool> {
        let updates = &mut self.0.borrow_mut().updates;
        let queue = updates
            .entry((update.run.id, update.key.clone()))
            .or_default();
        if queue.len() >= MAX_STORAGE_CALLS {
            return Err(ScriptError::range_error(format!(
                "at most {MAX_STORAGE_CALLS} updates can wait for one key"
            )));
        }
        queue.push_back(update);
        Ok(queue.len() == 1)
    }

    /// Removes a finished update from its queue, and gives the next one.
    fn next_update(&self, finished: &Update) -> Option<Rc<Update>> {
        let updates = &mut self.0.borrow_mut().updates;
        let key = (finished.run.id, finished.key.clone());
        let queue = updates.get_mut(&key)?;
        queue.pop_front();
        let next = queue.front().cloned();
        if next.is_none() {
            updates.remove(&key);
        }
        next
    }
}

/// A value as storage keeps it; `None` for null, which removes it.
pub(crate) fn stored_text(value: &Value) -> Result<Option<String>> {
    let json = value.to_json()?;
    let text = (!json.is_null()).then(|| json.to_string());
    match text.as_ref().map_or(0, String::len) {
        ..=MAX_STORED_BYTES => Ok(text),
        bytes => Err(ScriptError::range_error(format!(
            "a stored value must be at most 1 MiB as JSON, got {bytes} bytes"
        ))),
    }
}

pub(crate) fn stored_value(text: Option<&str>) -> Result<Value> {
    text.map_or(Ok(Value::Null), Value::from_json_text)
}

impl Host {
    /// Asks the server for something, and gives a promise of what `read` makes of its answer.
    pub(crate) fn request(
        &self,
        run: &Rc<Run>,
        request: Request,
        read: fn(Response) -> Result<Value>,
    ) -> Result<Value> {
        let promise = Promise::new(self, Some(run));
        let settled = promise.clone();
        self.send(
            run,
            request,
            &[],
            Box::new(move |host, response, _| settled.settle(host, response.and_then(read))),
        )?;
        Ok(Value::Host(promise))
    }

    /// Like [`request`](Self::request), but `read` also learns whether there was a redirect. It gives
    /// the fetch's number too.
    pub(crate) fn fetch(
        &self,
        run: &Rc<Run>,
        request: HttpRequest,
        commands: &[FetchCommand],
        read: impl FnOnce(Response, bool) -> Result<Value> + 'static,
    ) -> Result<(Value, u64)> {
        let promise = Promise::new(self, Some(run));
        let settled = promise.clone();
        let finish = move |host: &Host, response: Result<Response>, redirected| {
            settled.settle(
                host,
                response.and_then(|response| read(response, redirected)),
            );
        };
        let number = self.send(run, Request::Fetch(request), commands, Box::new(finish))?;
        Ok((Value::Host(promise), number))
    }

    /// Rejects a fetch with this error and closes its connection, unless it has finished.
    pub(crate) fn abort_fetch(&self, number: u64, error: ScriptError) {
        if let Some(finish) = self.requests.abort(number) {
            let abort = Change::Fetch(number, FetchCommand::Abort);
            self.world.borrow_mut().changes.push(abort);
            finish(self, Err(error), false);
        }
    }

    fn send(
        &self,
        run: &Run,
        request: Request,
        commands: &[FetchCommand],
        finish: Finish,
    ) -> Result<u64> {
        let kind = match request {
            Request::Fetch(_) => Kind::Fetch,
            Request::Storage(..) => Kind::Storage,
        };
        let number = self
            .requests
            .add(run, kind, finish, || self.next_number())?;
        let changes = &mut self.world.borrow_mut().changes;
        changes.extend(
            commands
                .iter()
                .map(|&command| Change::Fetch(number, command)),
        );
        changes.push(Change::Request(number, request));
        Ok(number)
    }

    pub(super) fn request_done(
        &self,
        number: u64,
        result: Result<Response, String>,
        redirected: bool,
    ) {
        let Some((kind, finish)) = self.requests.complete(number) else {
            return;
        };
        let class = match kind {
            // The web's fetch fails with a TypeError.
            Kind::Fetch | Kind::AbortedFetch => "TypeError",
            Kind::Storage => "Error",
        };
        finish(
            self,
            result.map_err(|message| ScriptError::new(class, message)),
            redirected,
        );
    }

    /// Reads a key, lets `change` make the new value, and writes it if the key has not changed
    /// meanwhile.
    pub(crate) fn update_stored(
        &self,
        run: &Rc<Run>,
        key: &str,
        change: Function,
    ) -> Result<Value> {
        let promise = Promise::new(self, Some(run));
        let update = Rc::new(Update {
            run: run.clone(),
            key: key.to_owned(),
            change,
            promise: promise.clone(),
        });
        if self.requests.queue_update(update.clone())? {
            self.try_update(update);
        }
        Ok(Value::Host(promise))
    }

    fn try_update(&self, update: Rc<Update>) {
        self.ask(
            update.clone(),
            StorageOp::Get(update.key.clone()),
            |host, update, response| {
                let Response::Stored(old) = response else {
                    return Ok(());
                };
                let new = host.call(
                    &update.change,
                    &[stored_value(old.as_deref())?],
                    Returns::Value,
                    "Storage.update",
                )?;
                let (update, new) = (
                    update.clone(),
                    Promise::of(&new).unwrap_or_else(|| Promise::ready(host, Ok(new))),
                );
                new.then(host, move |host, new| {
                    if let Err(error) =
                        new.and_then(|new| host.write_update(update.clone(), old, new))
                    {
                        host.end_update(&update, Err(error));
                    }
                });
                Ok(())
            },
        );
    }

    fn write_update(&self, update: Rc<Update>, expected: Option<String>, new: Value) -> Result<()> {
        if matches!(new, Value::Undefined) {
            return Err(ScriptError::type_error(
                "Storage.update: the function must return the new value, or null to remove it",
            ));
        }
        let value = stored_text(&new).map_err(|error| error.in_call("Storage.update"))?;
        self.ask(
            update.clone(),
            StorageOp::Swap {
                key: update.key.clone(),
                expected,
                value,
            },
            move |host, update, response| {
                match response {
                    Response::Flag(true) => host.end_update(update, Ok(new)),
                    _ => host.try_update(update.clone()),
                }
                Ok(())
            },
        );
        Ok(())
    }

    /// One step of an update. Any error ends it.
    fn ask(
        &self,
        update: Rc<Update>,
        op: StorageOp,
        next: impl FnOnce(&Host, &Rc<Update>, Response) -> Result<()> + 'static,
    ) {
        let asking = update.clone();
        let finish = move |host: &Host, response: Result<Response>, _| {
            if let Err(error) = response.and_then(|response| next(host, &update, response)) {
                host.end_update(&update, Err(error));
            }
        };
        if let Err(error) = self.send(
            &asking.run,
            Request::Storage(self.testing.storage_name(&asking.run), op),
            &[],
            Box::new(finish),
        ) {
            self.scheduler
                .defer(move |host| host.end_update(&asking, Err(error)));
        }
    }

    fn end_update(&self, update: &Update, result: Result<Value>) {
        update.promise.settle(self, result);
        if let Some(next) = self.requests.next_update(update) {
            self.try_update(next);
        }
    }
}
