//! The script host: every running resource, and the world that they share.

mod arrivals;
mod calls;
mod client;
mod events;
mod files;
mod function;
mod lifecycle;
mod meter;
mod plan;
mod promise;
mod reports;
mod requests;
mod run;
mod startup;
mod testing;
mod timers;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::rc::{Rc, Weak};

use serde::{Deserialize, Serialize};
use whipcord_motion::{Skeleton, SkeletonError};
use whipcord_protocol::escape_controls;
use whipcord_resources::Resource;

pub(crate) use self::arrivals::JoinRequest;
pub(crate) use self::events::Channel;
pub(crate) use self::function::{Function, Reference};
use self::meter::Meter;
pub(crate) use self::promise::Promise;
pub use self::reports::table;
pub(crate) use self::requests::{stored_text, stored_value};
pub(crate) use self::run::{Run, RunId, Runaway, not_available};
use crate::api::Known;
use crate::memory;
use crate::process::Beacon;
use crate::world::World;
use crate::{
    Batch, Command, Fault, Found, Input, Level, LogLine, Lookup, Notice, Setup, Side, Tick,
};

/// Each warning that is given only once is remembered. Past this many, all are forgotten.
const MAX_WARNINGS: usize = 1000;

/// What a host is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    /// Which part of the API its scripts get.
    pub side: Side,
    /// Whether it gives a [`Notice::Read`] for all that it reads from the disk.
    pub is_recorded: bool,
}

pub(crate) struct Host {
    pub(crate) mode: Mode,
    pub(crate) this: Weak<Host>,
    pub(crate) setup: Setup,
    pub(crate) world: RefCell<World>,
    pub(crate) known: RefCell<Known>,
    pub(crate) random: RefCell<fastrand::Rng>,
    /// For what must not be guessed.
    pub(crate) secret_random: RefCell<blake3::OutputReader>,
    notify: Box<dyn Fn(Notice)>,
    meter: Meter,
    lifecycle: RefCell<lifecycle::Lifecycle>,
    arrivals: RefCell<arrivals::Arrivals>,
    listeners: RefCell<events::Listeners>,
    timers: RefCell<timers::Timers>,
    requests: RefCell<requests::Requests>,
    files: RefCell<files::Files>,
    pub(crate) client: RefCell<client::ClientState>,
    pub(crate) testing: RefCell<testing::Testing>,
    tasks: RefCell<VecDeque<calls::Task>>,
    with_jobs: RefCell<VecDeque<Rc<Run>>>,
    may_have_rejections: RefCell<BTreeMap<RunId, Rc<Run>>>,
    warned: RefCell<HashSet<String>>,
    has_garbage: Cell<bool>,
    last_number: Cell<u64>,
}

/// Runs scripts. It has no clock and no sockets: it takes a [`Tick`] and gives a [`Batch`].
///
/// It needs a stack of [`STACK_BYTES`](Self::STACK_BYTES) to stop endless recursion by itself.
pub struct ScriptHost(Rc<Host>);

impl ScriptHost {
    /// The stack that a thread needs to run scripts. Only the part that is used takes memory.
    pub const STACK_BYTES: usize = 256 << 20;

    /// A host with no resources yet. `notify` gets its log lines as they are written.
    pub fn new(setup: Setup, notify: impl Fn(Notice) + 'static) -> Result<Self, SkeletonError> {
        Self::on(Side::Server, setup, notify)
    }

    /// The same, for either side's scripts.
    pub fn on(
        side: Side,
        setup: Setup,
        notify: impl Fn(Notice) + 'static,
    ) -> Result<Self, SkeletonError> {
        Self::watched_by(
            crate::process::own_beacon(),
            Mode {
                side,
                is_recorded: false,
            },
            setup,
            Box::new(notify),
        )
    }

    /// The syntax errors in a resource's own scripts, of both sides. Nothing of it runs.
    pub fn parse(&mut self, resource: &Resource) -> Vec<Fault> {
        let sides = [&resource.server, &resource.client]
            .into_iter()
            .filter(|scripts| scripts.is_some());
        sides
            .flat_map(|scripts| {
                self.0.parse(Resource {
                    server: scripts.clone(),
                    ..resource.clone()
                })
            })
            .collect()
    }

    /// Keeps the host off the disk for all resources but these: it has only what it is [told](Self::tell).
    pub fn read_only_for(&mut self, resources: HashSet<String>) {
        self.0.files.borrow_mut().on_disk = Some(resources);
    }

    /// Gives the answer that a recording has.
    pub fn tell(&mut self, lookup: Lookup, found: Found) {
        self.0.files.borrow_mut().told.insert(lookup, found);
    }

    pub(crate) fn watched_by(
        beacon: Option<&'static Beacon>,
        mode: Mode,
        setup: Setup,
        notify: Box<dyn Fn(Notice)>,
    ) -> Result<Self, SkeletonError> {
        if beacon.is_some() {
            memory::limit_to(setup.settings.script_memory_limit_mib);
        }
        let skeleton = setup
            .skeleton
            .as_ref()
            .map_or_else(|| Ok(Skeleton::humanoid()), Skeleton::new)?;
        let mut secret_random = blake3::Hasher::new_keyed(&setup.seed).finalize_xof();
        let mut seed = [0; 8];
        secret_random.fill(&mut seed);
        Ok(Self(Rc::new_cyclic(|this| Host {
            mode,
            this: this.clone(),
            world: RefCell::new(World::new(
                skeleton,
                setup.settings.max_props as usize,
                setup.last_id,
            )),
            known: RefCell::new(Known::new(setup.catalog.as_ref())),
            random: RefCell::new(fastrand::Rng::with_seed(u64::from_le_bytes(seed))),
            secret_random: RefCell::new(secret_random),
            notify,
            meter: Meter::new(setup.settings.script_time_limit, beacon),
            lifecycle: RefCell::default(),
            arrivals: RefCell::default(),
            listeners: RefCell::default(),
            timers: RefCell::default(),
            requests: RefCell::default(),
            files: RefCell::default(),
            client: RefCell::default(),
            testing: RefCell::default(),
            tasks: RefCell::default(),
            with_jobs: RefCell::default(),
            may_have_rejections: RefCell::default(),
            warned: RefCell::default(),
            has_garbage: Cell::default(),
            last_number: Cell::default(),
            setup,
        })))
    }

    /// Moves time on, runs all that is due and all that the inputs cause, and gives what changed.
    pub fn tick(&mut self, tick: Tick) -> Batch {
        let host = &*self.0;
        host.meter.next_tick();
        host.advance_world(&tick);
        host.fire_timers();
        for input in tick.inputs {
            host.take(input);
            host.carry_on();
        }
        host.carry_on();
        host.retire_objects();
        if host.has_garbage.take() {
            crate::engine::collect_garbage();
        }
        let (for_game, for_runner) = (
            host.take_for_game(),
            std::mem::take(&mut host.testing.borrow_mut().outbox),
        );
        let watched = host.watches_motion().then(|| host.now());
        let world = &mut *host.world.borrow_mut();
        let due = [
            world.wake_at(),
            host.timers.borrow().wake_at(),
            host.lifecycle.borrow().wake_at(),
            host.arrivals.borrow().wake_at(),
        ];
        let wake_at = due.into_iter().flatten().chain(watched).reduce(f64::min);
        Batch {
            changes: world.take_changes(),
            last_id: world.last_id,
            wake_at,
            busy: host.is_busy(),
            for_game,
            for_runner,
        }
    }
}

impl Drop for ScriptHost {
    fn drop(&mut self) {
        // Listeners and timers hold their resources, which hold them through their engines.
        let runs = std::mem::take(&mut self.0.lifecycle.borrow_mut().runs);
        drop(self.0.testing.take());
        runs.iter()
            .for_each(|run| drop((run.engine.take(), run.awaited.take())));
    }
}

impl Host {
    pub(crate) fn now(&self) -> f64 {
        self.world.borrow().now
    }

    /// A number that has not been given before.
    pub(crate) fn next_number(&self) -> u64 {
        self.last_number.update(|number| number + 1);
        self.last_number.get()
    }

    pub(crate) fn log(&self, level: Level, resource: Option<&str>, text: &str) {
        for line in text.split('\n') {
            let text = escape_controls(line.strip_suffix('\r').unwrap_or(line)).into_owned();
            (self.notify)(Notice::Log(LogLine {
                level,
                resource: resource.map(String::from),
                text,
            }));
        }
    }

    /// Warns the first time that this subject comes up.
    pub(crate) fn warn_once_about(&self, run: &Run, subject: &str, text: impl FnOnce() -> String) {
        let mut warned = self.warned.borrow_mut();
        if warned.len() >= MAX_WARNINGS {
            warned.clear();
        }
        if warned.insert(subject.to_owned()) {
            drop(warned);
            self.warn(run, text());
        }
    }

    /// Warns of something that a script is doing now.
    pub(crate) fn warn(&self, run: &Run, text: String) {
        self.log(Level::Warn, Some(run.name()), &text);
        self.suspect(run, text);
    }

    /// The same, without a line in the log.
    pub(crate) fn suspect(&self, run: &Run, text: String) {
        self.note_fault(
            Level::Warn,
            run,
            text,
            run.engine()
                .map(|engine| engine.trace())
                .unwrap_or_default(),
        );
    }

    fn note_fault(&self, level: Level, run: &Run, message: String, trace: Vec<String>) {
        (self.notify)(Notice::Fault(Fault {
            level,
            resource: run.name().to_owned(),
            message,
            trace,
        }));
    }

    /// Whether this resource has to stop now. Engines ask often while it runs.
    pub(crate) fn must_stop(&self, run: &Run) -> bool {
        self.meter.check_time();
        let limit = self.memory_limit();
        if memory::used(run.account) > limit
            && run
                .engine()
                .is_some_and(|engine| engine.exceeds(limit, &|| memory::used(run.account)))
        {
            run.run_away(Runaway::Memory);
        }
        run.runaway.get().is_some()
    }

    pub(crate) fn memory_limit(&self) -> usize {
        (self.setup.settings.script_memory_limit_mib as usize).saturating_mul(1 << 20)
    }

    /// How long a call may take at present, and how long this resource has run in all, in seconds.
    pub(crate) fn time_allowed_and_used(&self, run: &Run) -> (f64, f64) {
        (
            self.meter.limit().as_secs_f64(),
            run.usage.borrow().total.as_secs_f64(),
        )
    }

    pub(crate) fn note_module(&self, run: &Run, path: &str) {
        run.modules.borrow_mut().insert(path.to_owned());
    }

    fn listens_to(&self, event: &'static str) -> bool {
        self.listener_count(&Channel::shared(event)) > 0
    }

    /// Whether every tick has work, because a resource follows animations as they play.
    fn watches_motion(&self) -> bool {
        self.world.borrow().players.len() > 0
            && (self.listens_to("playerAnimationEvent") || self.listens_to("playerLashHit"))
    }

    fn advance_world(&self, tick: &Tick) {
        let since = self.now();
        let mut world = self.world.borrow_mut();
        world.now = tick.now.max(since);
        tick.moves
            .iter()
            .for_each(|&(id, epoch, movement)| world.moved(id, epoch, movement));
        world.pass_events(since, self.listens_to("playerAnimationEvent"));
        if self.listens_to("playerLashHit") {
            world.judge_hits(since);
        }
        world.advance();
        drop(world);
        self.settle();
    }

    /// Runs all that can run without waiting for another input.
    fn carry_on(&self) {
        self.settle();
        while self.advance_lifecycle() || self.advance_arrivals() || self.deliver_from_server() {}
    }

    fn take(&self, input: Input) {
        match input {
            Input::Resources(resources) => {
                self.known.borrow_mut().note_streamed(&resources);
                self.lifecycle.borrow_mut().shelf.stock(resources);
            }
            Input::Command(Command::List) => self.list_resources(),
            Input::Command(Command::Profile) => self.profile(),
            Input::Command(Command::Console(line)) if self.listens_to("consoleCommand") => {
                self.raise("consoleCommand", &arrivals::command_line(&line));
            }
            Input::Command(Command::Console(_)) => self.log(
                Level::Warn,
                None,
                "that is not a command; type help for the list",
            ),
            Input::Command(command) => self.queue(command),
            Input::Connecting {
                connection,
                hello,
                origin,
            } => self.connecting(JoinRequest {
                connection,
                hello,
                origin,
            }),
            Input::Adopt {
                connection,
                id,
                nickname,
                origin,
                placement,
                ready,
            } => self.adopt(connection, id, (nickname, origin), placement, ready),
            Input::Loaded(id) => self.loaded(id),
            Input::Left(connection) => self.left(connection),
            Input::Chat(id, text) => self.chat(id, &text),
            Input::Speeding(id, speed) => self.speeding(id, speed),
            Input::Measure => self.report_usage(),
            Input::ClientEvent(id, name, payload) => self.client_event(id, name, &payload),
            Input::Done(number, result) => self.request_done(number, result),
            Input::Client(input) => self.take_on_client(input),
            Input::Test(input) => self.take_for_test(input),
        }
    }
}
