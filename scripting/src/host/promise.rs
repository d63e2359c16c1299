//! A promise of the host's. Each engine mirrors it with one of its own, so promises cross
//! languages.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};

use whipcord_scripting_values::{HostValue, Result, Value};

use super::{Host, Run};

type Waiter = Box<dyn FnOnce(&Host, Result<Value>)>;

enum State {
    Pending(Vec<Waiter>),
    Settled(Result<Value>),
}

pub(crate) struct Promise {
    number: u64,
    /// The resource that is to settle it.
    owner: Weak<Run>,
    state: RefCell<State>,
}

impl Promise {
    /// One that `owner` is to settle, or with `None` the host.
    pub(crate) fn new(host: &Host, owner: Option<&Rc<Run>>) -> Rc<Self> {
        let owner = owner.map(Rc::downgrade).unwrap_or_default();
        Rc::new(Self {
            number: host.next_number(),
            owner,
            state: RefCell::new(State::Pending(Vec::new())),
        })
    }

    /// One that has already settled.
    pub(crate) fn ready(host: &Host, result: Result<Value>) -> Rc<Self> {
        let promise = Self::new(host, None);
        promise.settle(host, result);
        promise
    }

    pub(crate) fn of(value: &Value) -> Option<Rc<Self>> {
        let Value::Host(value) = value else {
            return None;
        };
        (value.clone() as Rc<dyn Any>).downcast().ok()
    }

    /// The name of the resource that is to settle it.
    pub(crate) fn owner_name(&self) -> Option<String> {
        self.owner.upgrade().map(|owner| owner.name().to_owned())
    }

    /// Only the first call counts. Waiters run once no script does.
    pub(crate) fn settle(&self, host: &Host, result: Result<Value>) {
        let mut state = self.state.borrow_mut();
        let State::Pending(waiters) = &mut *state else {
            return;
        };
        for waiter in waiters.drain(..) {
            let result = result.clone();
            host.scheduler.defer(move |host| waiter(host, result));
        }
        *state = State::Settled(result);
        if let Some(owner) = self.owner.upgrade() {
            owner.awaited.borrow_mut().remove(&self.number);
        }
    }

    /// Calls `waiter` when it settles, or with an error if its resource stops first.
    pub(crate) fn then(
        self: &Rc<Self>,
        host: &Host,
        waiter: impl FnOnce(&Host, Result<Value>) + 'static,
    ) {
        if let (Some(owner), State::Pending(_)) = (self.owner.upgrade(), &*self.state.borrow()) {
            owner.awaited.borrow_mut().insert(self.number, self.clone());
        }
        self.watch(host, waiter);
    }

    /// Calls `waiter` if it ever settles. This keeps nothing alive.
    pub(crate) fn watch(&self, host: &Host, waiter: impl FnOnce(&Host, Result<Value>) + 'static) {
        match &mut *self.state.borrow_mut() {
            State::Pending(waiters) => waiters.push(Box::new(waiter)),
            State::Settled(result) => {
                let result = result.clone();
                host.scheduler.defer(move |host| waiter(host, result));
            }
        }
    }

    /// Settles when all have, with the first error if any failed.
    pub(crate) fn all(host: &Host, promises: Vec<Rc<Self>>) -> Rc<Self> {
        let all = Self::new(host, None);
        let progress = Rc::new(RefCell::new((promises.len(), Ok(Value::Undefined))));
        if promises.is_empty() {
            all.settle(host, Ok(Value::Undefined));
        }
        for promise in promises {
            let (all, progress) = (all.clone(), progress.clone());
            promise.then(host, move |host, result| {
                let (left, outcome) = &mut *progress.borrow_mut();
                *left -= 1;
                if outcome.is_ok() && result.is_err() {
                    *outcome = result;
                }
                if *left == 0 {
                    all.settle(host, outcome.clone());
                }
            });
        }
        all
    }

    /// Whether anything is waiting for it to settle.
    pub(super) fn is_awaited(&self) -> bool {
        matches!(&*self.state.borrow(), State::Pending(waiters) if !waiters.is_empty())
    }

    /// The outcome, once there is one.
    pub(crate) fn outcome(&self) -> Option<Result<Value>> {
        match &*self.state.borrow() {
            State::Pending(_) => None,
            State::Settled(result) => Some(result.clone()),
        }
    }
}

impl fmt::Debug for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Promise")
    }
}

impl HostValue for Promise {
    fn describe(&self) -> String {
        "a promise".into()
    }
}
