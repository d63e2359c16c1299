//! Storage and fetch: slow work that the server does, and whose results come back as inputs.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use whipcord_protocol::{Result, ScriptError, Value};

use super::{Function, Host, Promise, Run, RunId};
use crate::engine::Returns;
use crate::{Change, Request, Response, StorageOp};

/// The largest value that can be stored, as JSON text.
const MAX_STORED_BYTES: usize = 1 << 20;
const MAX_FETCHES: usize = 16;
const MAX_STORAGE_CALLS: usize = 10_000;

type Finish = Box<dyn FnOnce(&Host, Result<Response>)>;

struct Pending {
    /// By name, because the server is still working on it after a restart.
    counter: (String, bool),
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
pub(super) struct Requests {
    pending: BTreeMap<u64, Pending>,
    /// For each resource, how many storage calls (false) and fetches (true) are in flight.
    counts: HashMap<(String, bool), usize>,
    /// Updates of one key take turns, so that they don't make each other start over. The first is at work.
    updates: HashMap<(RunId, String), VecDeque<Rc<Update>>>,
}

impl Requests {
    pub(super) fn is_storing_for(&self, run: RunId) -> bool {
        self.pending
            .values()
            .any(|pending| pending.run == run && !pending.counter.1)
    }

    pub(super) fn remove_owned_by(&mut self, run: RunId) {
        self.pending
            .values_mut()
            .filter(|pending| pending.run == run)
            .for_each(|pending| pending.finish = None);
        self.updates.retain(|(owner, _), _| *owner != run);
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
            Box::new(move |host, response| settled.settle(host, response.and_then(read))),
        )?;
        Ok(Value::Host(promise))
    }

    fn send(&self, run: &Run, request: Request, finish: Finish) -> Result<()> {
        let (requests, is_fetch) = (
            &mut *self.requests.borrow_mut(),
            matches!(request, Request::Fetch(_)),
        );
        let counter = (run.name().to_owned(), is_fetch);
        let count = requests.counts.entry(counter.clone()).or_default();
        let (most, what) = if is_fetch {
            (MAX_FETCHES, "fetches")
        } else {
            (MAX_STORAGE_CALLS, "storage calls")
        };
        if *count >= most {
            return Err(ScriptError::range_error(format!(
                "a resource can have at most {most} {what} in flight"
            )));
        }
        *count += 1;
        let number = self.next_number();
        requests.pending.insert(
            number,
            Pending {
                counter,
                run: run.id,
                finish: Some(finish),
            },
        );
        self.world
            .borrow_mut()
            .changes
            .push(Change::Request(number, request));
        Ok(())
    }

    pub(super) fn request_done(&self, number: u64, result: Result<Response, String>) {
        let Some(pending) = self.requests.borrow_mut().pending.remove(&number) else {
            return;
        };
        // The web's fetch fails with a TypeError.
        let class = if pending.counter.1 {
            "TypeError"
        } else {
            "Error"
        };
        self.requests
            .borrow_mut()
            .counts
            .entry(pending.counter)
            .and_modify(|count| *count -= 1);
        if let Some(finish) = pending.finish {
            finish(
                self,
                result.map_err(|message| ScriptError::new(class, message)),
            );
        }
    }

    /// Reads a key, lets `change` make the new value, and writes it if the key has not changed meanwhile.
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
        let mut requests = self.requests.borrow_mut();
        let queue = requests
            .updates
            .entry((run.id, key.to_owned()))
            .or_default();
        if queue.len() >= MAX_STORAGE_CALLS {
            return Err(ScriptError::range_error(format!(
                "at most {MAX_STORAGE_CALLS} updates can wait for one key"
            )));
        }
        queue.push_back(update.clone());
        if queue.len() == 1 {
            drop(requests);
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
        let finish = move |host: &Host, response: Result<Response>| {
            if let Err(error) = response.and_then(|response| next(host, &update, response)) {
                host.end_update(&update, Err(error));
            }
        };
        if let Err(error) = self.send(
            &asking.run,
            Request::Storage(self.storage_name(&asking.run), op),
            Box::new(finish),
        ) {
            self.defer(move |host| host.end_update(&asking, Err(error)));
        }
    }

    fn end_update(&self, update: &Update, result: Result<Value>) {
        update.promise.settle(self, result);
        let (key, mut requests) = (
            (update.run.id, update.key.clone()),
            self.requests.borrow_mut(),
        );
        let next = requests
            .updates
            .get_mut(&key)
            .and_then(|queue| queue.pop_front().and(queue.front().cloned()));
        match next {
            Some(next) => {
                drop(requests);
                self.try_update(next);
            }
            None => _ = requests.updates.remove(&key),
        }
    }
}
