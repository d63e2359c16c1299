//! The adapter for a runtime in a process of its own: C# or Node.js. The other half of it is in
//! `scripting/runtimes`.

mod cache;
mod dotnet;
mod entries;
mod from_script;
mod held;
mod link;
mod node;
mod output;
mod process;
mod to_script;
mod wire;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whipcord_entities::ranges::MAX_DEPTH;
use whipcord_resources::{Language, LoadedResource, Runtime, Script};
use whipcord_scripting_boundary::Level;
use whipcord_scripting_values::{MAX_BYTES, MAX_PARTS, Result, ScriptError, Value};

pub(super) use self::dotnet::compile_ahead;
use self::entries::Target;
use self::held::Held;
use self::link::Link;
use self::wire::{Reader, Writer, damaged, from_host, slot, to_host};
use super::bridge::Bridge;
use crate::handle::ObjectKey;
use crate::host::{Engine, Function, Host, Returns, Run};

const LEVELS: [Level; 4] = [Level::Debug, Level::Info, Level::Warn, Level::Error];

pub(super) struct Trusted {
    bridge: Bridge,
    runtime: Runtime,
    link: Link,
    /// It is set once the runtime has started.
    targets: OnceCell<FxHashMap<String, Target>>,
    /// How many of the host's calls the runtime is in.
    depth: Cell<usize>,
    held: RefCell<Held>,
    /// The runtime's slots that the host no longer refers to.
    released: Rc<RefCell<Vec<usize>>>,
    /// What rejects and what resolves each of the runtime's promises.
    settlers: RefCell<FxHashMap<usize, [Value; 2]>>,
    last_promise: Cell<usize>,
}

fn check_trust(resource: &LoadedResource, runtime: Runtime) -> Result<()> {
    resource
        .why_untrusted(runtime)
        .map_or(Ok(()), |why| Err(ScriptError::plain(why)))
}

impl Trusted {
    /// Its process starts with its first script, so an engine that only checks scripts has none.
    pub(super) fn new(bridge: Bridge, runtime: Runtime) -> Rc<Self> {
        Rc::new(Self {
            bridge,
            runtime,
            link: Link::default(),
            targets: OnceCell::new(),
            depth: Cell::default(),
            held: RefCell::default(),
            released: Rc::default(),
            settlers: RefCell::default(),
            last_promise: Cell::default(),
        })
    }

    fn start(&self, host: &Host, run: &Run) -> Result<()> {
        let is_node = self.runtime == Runtime::Node;
        Link::prepare(host, run, || {
            check_trust(&run.resource, self.runtime)?;
            let mut launch = if is_node {
                node::launch(host)?
            } else {
                dotnet::launch(host, &run.resource)?
            };
            launch.command.current_dir(&run.resource.dir);
            self.link.start(host, launch)
        })?;
        let groups = Vec::from_iter(self.bridge.groups(Language::JavaScript));
        self.targets.get_or_init(|| entries::by_key(&groups));
        let limits = [
            ("depth", MAX_DEPTH),
            ("parts", MAX_PARTS),
            ("bytes", MAX_BYTES),
        ];
        let setup = Value::object([
            (
                "limits",
                Value::object(limits.map(|(name, most)| (name, most.into()))),
            ),
            ("isVirtual", host.runtimes.is_virtual().into()),
            (
                "api",
                is_node
                    .then(|| entries::describe(&groups, self.bridge.edition))
                    .into(),
            ),
        ]);
        self.call(slot::START, &[setup], Returns::PromiseOnly)
            .map(drop)
    }

    /// Sends a message, after the notices of what has changed since the last.
    fn send(&self, host: &Host, message: &Writer) {
        self.send_numbers(from_host::FORGET, self.released.take());
        // A warning asks for the script's trace in the middle of a change. That call reads no position.
        let moves = host
            .world
            .try_borrow()
            .map(|world| self.held.borrow_mut().take_moves(&world));
        if let Ok(moves @ [_, ..]) = moves.as_deref() {
            let mut notice = Writer::new(from_host::POSITIONS);
            notice.count(moves.len());
            for &(number, position) in moves {
                notice.count(number).position(position);
            }
            self.link.send(&notice);
        }
        self.link.send(message);
    }

    fn send_numbers(&self, kind: u8, numbers: Vec<usize>) {
        if !numbers.is_empty() {
            let mut notice = Writer::new(kind);
            notice.count(numbers.len());
            for number in numbers {
                notice.count(number);
            }
            self.link.send(&notice);
        }
    }

    /// Serves the runtime until it has finished the host's call.
    fn serve(&self, host: &Host, run: &Rc<Run>) -> Result<Value> {
        let mut outcome = Err(damaged());
        loop {
            let message = self.link.receive(host, run)?;
            let reader = &mut Reader(&message);
            match reader.byte().unwrap_or(u8::MAX) {
                to_host::DONE => return outcome,
                to_host::RESULT => outcome = self.read_result(reader),
                to_host::FAILURE => outcome = reader.error().and_then(Err),
                kind @ (to_host::INVOKE
                | to_host::CALL_HELD
                | to_host::MISSING
                | to_host::CONFIRM) => {
                    let mut answer = Writer::new(from_host::RETURN);
                    if let Err(error) = self
                        .answer(kind, reader)
                        .and_then(|value| self.write(host, &mut answer, &value))
                    {
                        answer = Writer::new(from_host::THROW);
                        answer.error(&error);
                    }
                    self.send(host, &answer);
                }
                kind => {
                    if let Err(error) = self.take_notice(host, run, kind, reader) {
                        run.end(crate::host::Ending::Other(format!(
                            "can't go on: {}",
                            error.message
                        )));
                    }
                }
            }
        }
    }

    fn answer(&self, kind: u8, reader: &mut Reader) -> Result<Value> {
        if kind == to_host::CALL_HELD {
            let held = self
                .held
                .borrow()
                .get(reader.count()?)
                .ok_or_else(damaged)?;
            return self
                .bridge
                .call(held.host().ok_or_else(damaged)?, &self.read_all(reader)?);
        }
        if kind == to_host::CONFIRM {
            let (host, run) = self.bridge.upgrade()?;
            return Ok((!host.listeners.has_just_removed(run.id, reader.count()?)).into());
        }
        let name = reader.text()?;
        if kind == to_host::MISSING {
            self.bridge.warn_missing(name, reader.text()?);
            return Ok(Value::Undefined);
        }
        match self.targets.get().and_then(|targets| targets.get(name)) {
            Some(Target::Entry(entry)) => {
                let values = self
                    .read_all(reader)
                    .map_err(|error| error.in_call(&entry.label))?;
                match values.split_first().filter(|_| entry.has_receiver()) {
                    Some((this, arguments)) => self.bridge.invoke(entry, this, arguments),
                    None => self.bridge.invoke(entry, &Value::Undefined, &values),
                }
            }
            Some(Target::Object(group)) => Ok(self.bridge.object(group).into()),
            None if name.starts_with("get ") => Ok(Value::Undefined),
            None => Err(ScriptError::type_error(format!(
                "{} is not in the API here",
                name.replace('#', ".")
            ))),
        }
    }

    /// Handles a message that has no answer.
    fn take_notice(&self, host: &Host, run: &Rc<Run>, kind: u8, reader: &mut Reader) -> Result<()> {
        match kind {
            to_host::LOG => {
                let level = LEVELS
                    .get(usize::from(reader.byte()?))
                    .ok_or_else(damaged)?;
                self.bridge.log(*level, reader.text()?);
            }
            to_host::RELEASE => self
                .held
                .borrow_mut()
                .release(reader.count()?, reader.count()?),
            to_host::UNCAUGHT => host.fail_later(run, reader.text()?.into(), reader.error()?),
            to_host::SETTLE => {
                // There are none if the value that had the promise was refused.
                let settlers = self.settlers.borrow_mut().remove(&reader.count()?);
                let outcome = match reader.byte()? {
                    0 => Err(reader.error()?),
                    _ => self.read_result(reader),
                };
                if let Some(settle) = settlers
                    .as_ref()
                    .and_then(|both| both[usize::from(outcome.is_ok())].host::<Function>())
                {
                    host.call(
                        settle,
                        &[outcome.unwrap_or_else(Value::from)],
                        Returns::PromiseOnly,
                        "a promise",
                    )?;
                }
            }
            _ => return Err(damaged()),
        }
        Ok(())
    }
}

impl Engine for Trusted {
    fn check(&self, script: &Script) -> Result<()> {
        let (host, run) = self.bridge.upgrade()?;
        match self.runtime {
            Runtime::Node => node::check(script),
            _ => Link::prepare(&host, &run, || dotnet::check(&host, &run.resource, script)),
        }
    }

    fn load(&self, script: &Script) -> Result<Value> {
        let (host, run) = self.bridge.upgrade()?;
        if self.targets.get().is_none() {
            self.start(&host, &run)?;
        }
        self.call(
            slot::LOAD,
            &[script.path.as_str().into()],
            Returns::PromiseOnly,
        )
        .map_err(|error| match &*error.class {
            // Node doesn't say where the error is in a form that can be read.
            "SyntaxError" if self.runtime == Runtime::Node => {
                node::check(script).err().unwrap_or(error)
            }
            _ => error,
        })
    }

    fn call(&self, slot: usize, arguments: &[Value], returns: Returns) -> Result<Value> {
        let (host, run) = self.bridge.upgrade()?;
        let wants = match returns {
            Returns::PromiseOnly => 0,
            Returns::Value => 1,
            Returns::Verdict => 2,
        };
        let mut message = Writer::new(from_host::CALL);
        self.write_all(&host, message.count(slot).byte(wants), arguments)?;
        let starts_turn = self.depth.get() == 0;
        self.link.begin_call(&host, &run, slot, starts_turn)?;
        if starts_turn && host.runtimes.is_virtual() {
            self.link.send(
                Writer::new(from_host::CLOCK)
                    .number(host.now() * 1000.0)
                    .number(host.unix_time() * 1000.0),
            );
        }
        self.send(&host, &message);
        self.depth.update(|depth| depth + 1);
        let result = self.serve(&host, &run);
        self.depth.update(|depth| depth - 1);
        result
    }

    fn queue_job(&self, function: &Value) -> Result<()> {
        let (host, run) = self.bridge.upgrade()?;
        let function = function.host::<Function>().cloned().ok_or_else(damaged)?;
        host.scheduler.defer(move |host| {
            host.guard(
                &run,
                "a microtask",
                host.call(&function, &[], Returns::PromiseOnly, "a microtask"),
            )
        });
        Ok(())
    }

    // A runtime runs its own jobs at the end of each turn, and reports its rejections itself.
    fn has_jobs(&self) -> bool {
        false
    }

    fn run_jobs(&self) -> Result<()> {
        Ok(())
    }

    fn has_rejections(&self) -> bool {
        false
    }

    fn take_rejections(&self) -> Vec<ScriptError> {
        Vec::new()
    }

    fn trace(&self) -> Vec<String> {
        let places = (self.depth.get() > 0)
            .then(|| self.call(slot::TRACE, &[], Returns::Value).ok())
            .flatten();
        let places = places.iter().filter_map(Value::items).flatten();
        places
            .filter_map(|place| {
                if let Value::String(place) = place {
                    Some(place.clone())
                } else {
                    None
                }
            })
            .collect()
    }

    fn retire(&self, keys: &[ObjectKey]) {
        let numbers = keys
            .iter()
            .filter_map(|key| self.held.borrow().number_of(key));
        self.send_numbers(from_host::RETIRE, numbers.collect());
    }

    fn exceeds(&self, limit: usize, used: &dyn Fn() -> usize) -> bool {
        used() > limit
    }

    fn wants_turn(&self, is_due: bool) -> bool {
        self.bridge
            .upgrade()
            .is_ok_and(|(host, run)| self.link.wants_turn(&host, &run, is_due))
    }

    fn take_turn(&self) -> Result<Value> {
        self.call(slot::TURN, &[], Returns::PromiseOnly)
    }

    fn process_memory(&self) -> usize {
        self.link.memory()
    }
}
