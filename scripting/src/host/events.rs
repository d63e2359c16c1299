//! Listeners, and calling them.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use whipcord_protocol::{Id, Value};

use super::{Function, Host, Promise, Run, RunId};
use crate::engine::{Copying, Returns};

/// Where a listener listens. Channels never mix, so a client can't raise one of the server's events.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    /// `Events.on`.
    Shared(Cow<'static, str>),
    /// `Events.listen`.
    Local(RunId, String),
    /// `Events.fromClient`.
    Client(String),
    /// `player.state.onChange`, for one key or all.
    State(Id, Option<String>),
    /// `Key.bind`.
    Key(String),
}

impl Channel {
    pub(crate) fn shared(name: impl Into<Cow<'static, str>>) -> Self {
        Self::Shared(name.into())
    }

    fn label(&self) -> &str {
        match self {
            Self::Shared(name) => name,
            Self::Local(_, name) | Self::Client(name) | Self::Key(name) => name,
            Self::State(..) => "onChange",
        }
    }
}

struct Listener {
    run: Rc<Run>,
    function: Function,
    once: bool,
    removed: Cell<bool>,
}

#[derive(Default)]
pub(super) struct Listeners(HashMap<Channel, Vec<Rc<Listener>>>);

impl Listeners {
    /// Takes out those marked as removed.
    fn tidy(&mut self, channel: &Channel) {
        if let Some(listeners) = self.0.get_mut(channel) {
            listeners.retain(|listener| !listener.removed.get());
            if listeners.is_empty() {
                self.0.remove(channel);
            }
        }
    }

    pub(super) fn remove_owned_by(&mut self, run: RunId) {
        self.0.retain(|_, listeners| {
            listeners.retain(|listener| listener.run.id != run);
            !listeners.is_empty()
        });
    }

    /// The keys that are bound, sorted.
    pub(super) fn keys(&self) -> Vec<String> {
        let key = |channel: &Channel| {
            if let Channel::Key(key) = channel {
                Some(key.clone())
            } else {
                None
            }
        };
        self.0
            .keys()
            .filter_map(key)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    pub(super) fn remove_about(&mut self, player: Id) {
        self.0
            .retain(|channel, _| !matches!(channel, Channel::State(id, _) if *id == player));
    }
}

/// What came of calling a channel's listeners. Their errors have been logged.
#[derive(Default)]
pub(crate) struct Dispatched {
    pub(crate) threw: bool,
    /// Of the handlers that have not finished.
    pub(crate) promises: Vec<Rc<Promise>>,
}

impl Host {
    /// Adds a listener, and gives the function that removes it.
    pub(crate) fn listen(
        &self,
        run: &Rc<Run>,
        channel: Channel,
        function: Function,
        once: bool,
    ) -> Value {
        let listener = Rc::new(Listener {
            run: run.clone(),
            function,
            once,
            removed: Cell::new(false),
        });
        let weak = Rc::downgrade(&listener);
        self.listeners
            .borrow_mut()
            .0
            .entry(channel.clone())
            .or_default()
            .push(listener);
        let remove = move |host: &Host, _| {
            let was_listening = weak
                .upgrade()
                .is_some_and(|listener| !listener.removed.replace(true));
            host.listeners.borrow_mut().tidy(&channel);
            Ok(was_listening.into())
        };
        Function::native(Copying::Ignore, remove).into()
    }

    /// Removes this resource's latest listener with that function, and says whether there was one.
    pub(crate) fn unlisten(&self, run: RunId, channel: &Channel, function: &Function) -> bool {
        let mut listeners = self.listeners.borrow_mut();
        let mut own = listeners
            .0
            .get(channel)
            .into_iter()
            .flatten()
            .rev()
            .filter(|listener| listener.run.id == run);
        let found = own.any(|listener| {
            listener.function.key() == function.key() && !listener.removed.replace(true)
        });
        listeners.tidy(channel);
        found
    }

    /// Removes all of this resource's listeners on a channel, and says whether it had any.
    pub(crate) fn unlisten_all(&self, run: RunId, channel: &Channel) -> bool {
        let mut listeners = self.listeners.borrow_mut();
        let own = listeners
            .0
            .get(channel)
            .into_iter()
            .flatten()
            .filter(|listener| listener.run.id == run);
        let found = own
            .filter(|listener| !listener.removed.replace(true))
            .count()
            > 0;
        listeners.tidy(channel);
        found
    }

    /// Calls a player's `onChange` handlers, once no script is running.
    pub(crate) fn state_changed(&self, id: Id, key: &str, new: Option<&str>, old: Option<&str>) {
        let value = |json: Option<&str>| {
            json.and_then(|json| Value::from_json_text(json).ok())
                .unwrap_or_default()
        };
        let (arguments, key) = ([key.into(), value(new), value(old)], key.to_owned());
        self.defer(move |host| {
            [Some(key), None]
                .into_iter()
                .for_each(|key| _ = host.dispatch(&Channel::State(id, key), &arguments, None))
        });
    }

    pub(crate) fn listener_count(&self, channel: &Channel) -> usize {
        self.listeners
            .borrow()
            .0
            .get(channel)
            .into_iter()
            .flatten()
            .filter(|listener| !listener.removed.get())
            .count()
    }

    /// Calls the listeners that the channel has now, in the order they were added: all, or one resource's.
    pub(crate) fn dispatch(
        &self,
        channel: &Channel,
        arguments: &[Value],
        only: Option<RunId>,
    ) -> Dispatched {
        let snapshot = self
            .listeners
            .borrow()
            .0
            .get(channel)
            .cloned()
            .unwrap_or_default();
        let mut dispatched = Dispatched::default();
        for listener in snapshot
            .iter()
            .filter(|listener| only.is_none_or(|run| run == listener.run.id))
        {
            if listener.removed.get() {
                continue;
            }
            listener.removed.set(listener.once);
            let result = self.call(
                &listener.function,
                arguments,
                Returns::PromiseOnly,
                channel.label(),
            );
            if !matches!(result, Ok(Value::Undefined)) {
                dispatched.threw |= result.is_err();
                dispatched
                    .promises
                    .extend(result.as_ref().ok().and_then(Promise::of));
                let (run, label) = (Rc::downgrade(&listener.run), channel.label().to_owned());
                self.on_failure(result, move |host, error| {
                    _ = run
                        .upgrade()
                        .inspect(|run| host.report(run, &label, &error))
                });
            }
            self.run_jobs();
        }
        if snapshot.iter().any(|listener| listener.once) {
            self.listeners.borrow_mut().tidy(channel);
        }
        dispatched
    }

    /// Raises one of the host's events now, and runs all that follows from it.
    pub(super) fn raise(&self, name: &'static str, arguments: &[Value]) -> Dispatched {
        let dispatched = self.dispatch(&Channel::shared(name), arguments, None);
        self.settle();
        dispatched
    }
}
