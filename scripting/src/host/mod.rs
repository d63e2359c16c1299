//! The script host: every running resource, and the world that they share.
//!
//! A script can call back into the host at any moment, so the host is shared and never borrowed
//! mutably. Each of its parts keeps its own cells private, and none of a part's methods calls a
//! script. The methods of [`Host`] join the parts and call the scripts.

mod access;
mod arrivals;
mod calls;
mod chat_commands;
mod choices;
mod client;
mod commands;
mod config;
#[cfg_attr(target_family = "wasm", path = "worker_clock.rs")]
mod cpu_clock;
mod engine;
mod events;
mod files;
mod function;
mod input;
mod lifecycle;
mod logger;
mod media;
mod meter;
mod models;
#[cfg_attr(target_family = "wasm", path = "worker_physics.rs")]
mod physics;
mod plan;
mod promise;
mod random;
mod reports;
mod requests;
mod run;
mod running;
mod runtimes;
mod scheduler;
mod startup;
mod tapes;
mod testing;
mod tick;
mod timers;
mod trial;
mod waker;
mod walking;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use whipcord_motion::{Skeleton, SkeletonError};
use whipcord_resources::{Language, LoadedResource};
use whipcord_scripting_boundary::heartbeat::Heartbeat;
use whipcord_scripting_boundary::{Mode, Notice, Setup};
use whipcord_scripting_values::Result;

pub(crate) use self::arrivals::JoinRequest;
pub(crate) use self::choices::INTERACTION;
pub(crate) use self::engine::{Buffer, Copying, Engine, Returns, Several};
pub(crate) use self::events::Channel;
pub(crate) use self::function::{Function, Reference};
pub(crate) use self::input::Hold;
pub(crate) use self::models::{Base, Resolved, follows_its_file};
pub(crate) use self::promise::Promise;
pub(crate) use self::requests::{stored_text, stored_value};
pub(crate) use self::run::{Ending, Run, Runaway, not_available};
pub(crate) use self::tapes::RuntimeEvent;
pub(crate) use self::waker::Waker;
use crate::catalog::AssetCatalog;
use crate::memory;
use crate::world::World;

/// Makes engines for the host, which knows no language itself.
pub(crate) trait EngineFactory {
    /// A new engine for one run of a resource.
    fn create(&self, language: Language, host: &Host, run: &Rc<Run>) -> Result<Rc<dyn Engine>>;
    /// The slow work that a resource's start would otherwise do, for another thread.
    fn compile_ahead(&self, _resource: &LoadedResource) -> Option<Box<dyn FnOnce() + Send>> {
        None
    }
    /// Frees what stopped engines have left on a heap that they shared with others.
    fn collect_garbage(&self);
}

pub(crate) struct Host {
    pub(crate) mode: Mode,
    pub(crate) this: Weak<Host>,
    pub(crate) setup: Setup,
    engines: &'static dyn EngineFactory,
    last_number: Cell<u64>,
    /// The Unix time at server time 0. It follows the system's clock, which timers don't.
    unix_epoch: Cell<f64>,

    // What scripts see and use.
    pub(crate) world: RefCell<World>,
    physics: physics::Physics,
    pub(crate) catalog: AssetCatalog,
    pub(crate) access: access::Access,
    media: media::MediaCache,
    pub(crate) random: random::Random,
    pub(crate) logger: logger::Logger,

    // Which resources run.
    pub(crate) running: running::Running,
    lifecycle: lifecycle::Lifecycle,
    meter: meter::Meter,
    pub(crate) runtimes: runtimes::Runtimes,

    // What is waiting to call a script.
    pub(crate) scheduler: scheduler::Scheduler,
    pub(crate) listeners: events::Listeners,
    pub(crate) timers: timers::Timers,
    arrivals: arrivals::Arrivals,

    // Input and output.
    requests: requests::Requests,
    pub(crate) files: files::Files,
    pub(crate) models: models::Models,
    pub(crate) client: client::ClientState,
    pub(crate) input: input::InputState,
    pub(crate) testing: testing::Testing,
}

impl Host {
    pub(crate) fn new(
        mode: Mode,
        setup: Setup,
        engines: &'static dyn EngineFactory,
        heartbeat: Option<&'static Heartbeat>,
        notify: Rc<dyn Fn(Notice)>,
    ) -> Result<Rc<Self>, SkeletonError> {
        let skeleton = match &setup.skeleton {
            Some(spec) => Skeleton::new(spec)?,
            None => Skeleton::humanoid(),
        };
        let last_id = if mode.side == whipcord_scripting_boundary::Side::Client {
            whipcord_entities::LOCAL_IDS
        } else {
            setup.last_id
        };
        let world = World::new(skeleton, &setup.settings, mode.side, last_id);
        Ok(Rc::new_cyclic(|this| Self {
            mode,
            this: this.clone(),
            engines,
            last_number: Cell::default(),
            unix_epoch: Cell::new(setup.unix_epoch),
            world: RefCell::new(world),
            physics: Default::default(),
            catalog: AssetCatalog::new(setup.catalog.as_ref()),
            random: random::Random::new(&setup.seed),
            files: files::Files::new(mode.side, mode.is_recorded.then(|| notify.clone())),
            models: Default::default(),
            logger: logger::Logger::new(notify),
            running: Default::default(),
            lifecycle: Default::default(),
            meter: meter::Meter::new(setup.settings.script_time_limit, heartbeat),
            runtimes: Default::default(),
            scheduler: Default::default(),
            listeners: Default::default(),
            timers: Default::default(),
            arrivals: Default::default(),
            requests: Default::default(),
            client: Default::default(),
            testing: Default::default(),
            access: Default::default(),
            media: Default::default(),
            input: Default::default(),
            setup,
        }))
    }

    /// Breaks the reference cycles that would outlive the host: listeners and timers hold their
    /// resources, which hold them in turn through their engines.
    pub(crate) fn release_engines(&self) {
        let runs = self.running.take_all();
        self.testing.clear();
        for run in runs {
            drop((run.engine.take(), run.awaited.take()));
        }
    }

    pub(crate) fn now(&self) -> f64 {
        self.world.borrow().now
    }

    /// The tick's time in seconds since 1970.
    pub(crate) fn unix_time(&self) -> f64 {
        self.unix_epoch.get() + self.now()
    }

    /// A number that has not been given before.
    pub(crate) fn next_number(&self) -> u64 {
        self.last_number.update(|number| number + 1);
        self.last_number.get()
    }

    /// Makes a call of the API for a resource, and stops the resource if the call takes it past
    /// what it may send.
    pub(crate) fn within_budget<T>(
        &self,
        run: &Run,
        call: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // What the host did before the call is not the script's doing.
        self.world.borrow_mut().take_cost();
        let result = call();
        let mut world = self.world.borrow_mut();
        let charged = world
            .take_cost()
            .map(|cost| world.charge(&run.name, cost, self.meter.is_starting()));
        drop(world);
        let Some(Err(flood)) = charged else {
            return result;
        };
        run.runaway_trace.replace(run.trace());
        run.run_away(Runaway::Flood(flood));
        Err(not_available(run.name()))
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

    /// Marks the resource to blame, if the time for the present call is up.
    pub(crate) fn check_time(&self) {
        self.meter.check_time();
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
}
