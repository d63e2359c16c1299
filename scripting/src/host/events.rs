//! Listeners, and calling them.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use whipcord_entities::Id;
use whipcord_resources::Difference;
use whipcord_scripting_values::{Result, Value};

use super::{Copying, Function, Host, Promise, Returns, Run};
use crate::run_id::RunId;
use crate::world::{LASH_HIT, REWOUND_LASH_HIT, Raised};

/// Where a listener listens. Channels never mix, so a client can't raise one of the server's
/// events.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    /// `Events.on`.
    Shared(Cow<'static, str>),
    /// `Events.listen`.
    Local(RunId, String),
    /// `Events.fromClient`.
    Client(String),
    /// `state.onChange`, for one key or all.
    State(Id, Option<String>),
    /// `Key.bind`, for a key going down or, with `false`, up.
    Key(String, bool),
    /// The handler of a command or an interaction, or a web view's for one event.
    Item(Id, String),
}

impl Channel {
    pub(crate) fn shared(name: impl Into<Cow<'static, str>>) -> Self {
        Self::Shared(name.into())
    }

    /// Whether this resource's handlers want the last argument first.
    fn puts_key_first(&self, run: &Run) -> bool {
        let edition = run.resource.edition;
        matches!(self, Self::State(..)) && !edition.has(Difference::ChangeHandlerGetsValueFirst)
    }

    fn label(&self) -> &str {
        match self {
            Self::Shared(name) => name,
            Self::Local(_, name)
            | Self::Client(name)
            | Self::Key(name, _)
            | Self::Item(_, name) => name,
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
pub(crate) struct Listeners {
    channels: RefCell<HashMap<Channel, Vec<Rc<Listener>>>>,
    /// Those that are being called, outermost first.
    calling: RefCell<Vec<Rc<Listener>>>,
}

impl Listeners {
    /// Adds a listener, and gives the function that removes it.
    pub(crate) fn add(
        &self,
        run: &Rc<Run>,
        channel: Channel,
        function: Function,
        once: bool,
    ) -> Function {
        let listener = Rc::new(Listener {
            run: run.clone(),
            function,
            once,
            removed: Cell::new(false),
        });
        let weak = Rc::downgrade(&listener);
        let mut channels = self.channels.borrow_mut();
        channels.entry(channel.clone()).or_default().push(listener);
        Function::native(Copying::Ignore, move |host: &Host, _| {
            let was_listening = weak
                .upgrade()
                .is_some_and(|listener| !listener.removed.replace(true));
            host.listeners.sweep(&channel);
            Ok(was_listening.into())
        })
    }

    /// Removes this resource's latest listener with that function, and says whether there was one.
    pub(crate) fn remove(&self, run: RunId, channel: &Channel, function: &Function) -> bool {
        let found = self
            .channels
            .borrow()
            .get(channel)
            .into_iter()
            .flatten()
            .rev()
            .any(|listener| {
                listener.run.id == run
                    && listener.function.key() == function.key()
                    && !listener.removed.replace(true)
            });
        self.sweep(channel);
        found
    }

    /// Removes all of this resource's listeners on a channel, and says whether it had any.
    pub(crate) fn remove_all(&self, run: RunId, channel: &Channel) -> bool {
        let mut found = false;
        for listener in self.channels.borrow().get(channel).into_iter().flatten() {
            found |= listener.run.id == run && !listener.removed.replace(true);
        }
        self.sweep(channel);
        found
    }

    pub(super) fn remove_owned_by(&self, run: RunId) {
        self.channels.borrow_mut().retain(|_, listeners| {
            listeners.retain(|listener| listener.run.id != run);
            !listeners.is_empty()
        });
    }

    /// Removes the listeners on the entities that have gone.
    pub(super) fn remove_about(&self, has_gone: impl Fn(Id) -> bool) {
        let mut channels = self.channels.borrow_mut();
        channels.retain(|channel, _| !matches!(channel, Channel::State(id, _) | Channel::Item(id, _) if has_gone(*id)));
    }

    /// Whether the channel has listeners that lack a difference and listeners that have it, each as
    /// whether they have it.
    pub(super) fn editions_on(&self, channel: &Channel, difference: Difference) -> Vec<bool> {
        let listeners = self.snapshot(channel);
        let editions = listeners
            .iter()
            .map(|listener| listener.run.resource.edition.has(difference));
        Vec::from_iter(editions.collect::<BTreeSet<_>>())
    }

    pub(crate) fn count(&self, channel: &Channel) -> usize {
        let channels = self.channels.borrow();
        let listeners = channels.get(channel).into_iter().flatten();
        listeners.filter(|listener| !listener.removed.get()).count()
    }

    /// Whether the function in this slot is being called as a listener that has since been removed.
    /// A callback of Node's own can do that before the call reaches it.
    pub(crate) fn has_just_removed(&self, run: RunId, slot: usize) -> bool {
        self.calling.borrow().last().is_some_and(|listener| {
            let is_it = matches!(&listener.function, Function::Script(own) if (own.run_id, own.slot) == (run, slot));
            is_it && listener.removed.get() && !listener.once
        })
    }

    /// The keys that are bound, sorted.
    pub(super) fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for channel in self.channels.borrow().keys() {
            if let Channel::Key(key, _) = channel {
                keys.push(key.clone());
            }
        }
        keys.sort();
        keys.dedup();
        keys
    }

    /// A copy of the channel's list, which stays the same while handlers add and remove listeners.
    fn snapshot(&self, channel: &Channel) -> Vec<Rc<Listener>> {
        self.channels
            .borrow()
            .get(channel)
            .cloned()
            .unwrap_or_default()
    }

    /// Takes out the listeners that are marked as removed.
    fn sweep(&self, channel: &Channel) {
        let mut channels = self.channels.borrow_mut();
        if let Some(listeners) = channels.get_mut(channel) {
            listeners.retain(|listener| !listener.removed.get());
            if listeners.is_empty() {
                channels.remove(channel);
            }
        }
    }
}

/// What came of calling a channel's listeners. Their errors have been logged.
#[derive(Default)]
pub(crate) struct Dispatched {
    pub(crate) threw: bool,
    /// Of the handlers that have not finished.
    pub(crate) promises: Vec<Rc<Promise>>,
    /// The error or the promise of each handler that gave one, with its resource.
    pub(super) results: Vec<(RunId, Result<Value>)>,
}

impl Host {
    /// Calls an entity's `onChange` handlers and raises `entityStateChange`, once no script is running.
    pub(crate) fn state_changed(&self, id: Id, key: &str, new: Option<&str>, old: Option<&str>) {
        let value = |json: Option<&str>| {
            json.and_then(|json| Value::from_json_text(json).ok())
                .unwrap_or_default()
        };
        let (arguments, key): ([Value; 3], _) =
            ([value(new), value(old), key.into()], key.to_owned());
        self.scheduler.defer(move |host| {
            for key in [Some(key), None] {
                host.dispatch(&Channel::State(id, key), &arguments, None);
            }
            if id == whipcord_entities::WORLD_ID {
                return;
            }
            let ([value, _, key], entity) = (arguments, host.world.borrow().entity_value(id));
            host.dispatch(
                &Channel::shared("entityStateChange"),
                &[entity, key, value],
                None,
            );
        });
    }

    /// Calls the listeners that the channel has now, in the order they were added: all, or one
    /// resource's.
    pub(crate) fn dispatch(
        &self,
        channel: &Channel,
        arguments: &[Value],
        only: Option<RunId>,
    ) -> Dispatched {
        self.dispatch_where(channel, arguments, Returns::PromiseOnly, |run| {
            only.is_none_or(|only| only == run.id)
        })
    }

    /// Calls an event's listeners now, and returns whether none of them returned `false`.
    pub(crate) fn ask_listeners(&self, name: &'static str, arguments: &[Value]) -> bool {
        let results = self
            .dispatch_where(&Channel::shared(name), arguments, Returns::Verdict, |_| {
                true
            })
            .results;
        !results
            .iter()
            .any(|(_, result)| matches!(result, Ok(Value::Bool(false))))
    }

    /// Calls the listeners of an event that the world has raised. Each resource hears the hits that
    /// were judged in its edition's way.
    pub(super) fn dispatch_raised(&self, Raised { name, arguments }: Raised) {
        if [LASH_HIT, REWOUND_LASH_HIT].contains(&name) {
            let is_rewound = name == REWOUND_LASH_HIT;
            self.dispatch_where(
                &Channel::shared(LASH_HIT),
                &arguments,
                Returns::PromiseOnly,
                |run| run.resource.edition.has(Difference::HitsAreRewound) == is_rewound,
            );
        } else {
            self.dispatch(&Channel::shared(name), &arguments, None);
        }
    }

    pub(super) fn dispatch_where(
        &self,
        channel: &Channel,
        arguments: &[Value],
        returns: Returns,
        hears: impl Fn(&Run) -> bool,
    ) -> Dispatched {
        let snapshot = self.listeners.snapshot(channel);
        let mut dispatched = Dispatched::default();
        for listener in snapshot.iter().filter(|listener| hears(&listener.run)) {
            if listener.removed.get() {
                continue;
            }
            listener.removed.set(listener.once);
            let key_first = channel.puts_key_first(&listener.run);
            let mut arguments = Cow::Borrowed(arguments);
            if key_first {
                arguments.to_mut().rotate_right(1);
            }
            self.listeners.calling.borrow_mut().push(listener.clone());
            let result = self.call(&listener.function, &arguments, returns, channel.label());
            self.listeners.calling.borrow_mut().pop();
            if !matches!(result, Ok(Value::Undefined)) {
                dispatched.threw |= result.is_err();
                dispatched
                    .promises
                    .extend(result.as_ref().ok().and_then(Promise::of));
                dispatched.results.push((listener.run.id, result.clone()));
                let (run, label) = (Rc::downgrade(&listener.run), channel.label().to_owned());
                self.on_failure(result, move |host, error| {
                    if let Some(run) = run.upgrade() {
                        host.logger.report(&run, &label, &error);
                        if key_first && run.engine().is_some() {
                            host.logger.advise(&run, "onChange", handler_order_hint);
                        }
                    }
                });
            }
            self.run_jobs();
        }
        if snapshot.iter().any(|listener| listener.once) {
            self.listeners.sweep(channel);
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

/// A handler that was written for the other order of arguments usually fails on its first.
fn handler_order_hint() -> String {
    let hint = Difference::ChangeHandlerGetsValueFirst.upgrade_hint();
    format!("this resource's onChange handlers get (key, value, previous). {hint}")
}
