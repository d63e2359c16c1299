//! The public face of the script host, which joins the host to the engines.

use std::collections::HashSet;
use std::rc::Rc;

use whipcord_motion::SkeletonError;
use whipcord_resources::{LoadedResource, Resource};
use whipcord_scripting_boundary::heartbeat::{self, Heartbeat};
use whipcord_scripting_boundary::{
    Batch, Fault, Found, Lookup, Mode, Notice, Setup, Side, Tick, v1,
};

use crate::engine::ALL_ENGINES;
use crate::host::{EngineFactory, Host};
use crate::memory;

/// Runs scripts. It has no clock and no sockets: it takes a [`Tick`] and gives a [`Batch`].
///
/// It needs a stack of [`STACK_BYTES`](Self::STACK_BYTES) to stop endless recursion by itself.
///
/// ```
/// use whipcord_resources::{ServerFolder, Settings};
/// use whipcord_scripting::ScriptHost;
/// use whipcord_scripting_boundary::{Change, Command, Input, Setup, Tick};
///
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("package.json"), r#"{ "name": "hello" }"#)?;
/// std::fs::write(folder.path().join("server.lua"), "kcds.core.Chat.sendToAll('Hello')")?;
/// let resources = ServerFolder::open(folder.path(), &[])?.load().resources;
///
/// let settings = Settings::default();
/// let setup = Setup { settings, skeleton: None, catalog: None, seed: [0; 32], unix_epoch: 0.0, last_id: 0 };
/// let mut host = ScriptHost::new(setup, |_notice| {})?;
/// let start = Input::Command(Command::Start(vec!["hello".into()]));
/// let batch = host.run_tick(Tick::new(0.0, vec![Input::Resources(resources), start]));
///
/// assert!(matches!(&batch.changes[0], Change::Chat(None, line) if line.text == "Hello"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ScriptHost {
    host: Rc<Host>,
    /// Serves only the deprecated `tick`.
    pub(crate) downgrader: v1::Downgrader,
}

impl ScriptHost {
    /// The stack that a thread needs to run scripts. Only the part that is used takes memory.
    pub const STACK_BYTES: usize = 256 << 20;

    /// A host with no resources yet. `notify` gets its log lines as they are written.
    pub fn new(setup: Setup, notify: impl Fn(Notice) + 'static) -> Result<Self, SkeletonError> {
        Self::on(Side::Server, setup, notify)
    }

    /// Like [`new`](Self::new), for either side's scripts.
    pub fn on(
        side: Side,
        setup: Setup,
        notify: impl Fn(Notice) + 'static,
    ) -> Result<Self, SkeletonError> {
        let mode = Mode {
            side,
            is_recorded: false,
        };
        Self::watched_by(
            heartbeat::own(),
            &ALL_ENGINES,
            mode,
            setup,
            Box::new(notify),
        )
    }

    /// A host that shows what it is running through `heartbeat`.
    pub(crate) fn watched_by(
        heartbeat: Option<&'static Heartbeat>,
        engines: &'static dyn EngineFactory,
        mode: Mode,
        setup: Setup,
        notify: Box<dyn Fn(Notice)>,
    ) -> Result<Self, SkeletonError> {
        if heartbeat.is_some() {
            memory::limit_to(setup.settings.script_memory_limit_mib);
        }
        Ok(Self {
            host: Host::new(mode, setup, engines, heartbeat, notify.into())?,
            downgrader: v1::Downgrader::default(),
        })
    }

    /// The syntax errors in a resource's own scripts, of both sides. None of the scripts runs.
    pub fn parse(&mut self, resource: &Resource) -> Vec<Fault> {
        self.parse_loaded(&resource.clone().into())
    }

    /// Like [`parse`](Self::parse), with the resource's own edition and engine.
    pub fn parse_loaded(&mut self, resource: &LoadedResource) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (scripts, runtime) in [
            (&resource.server, resource.runtime),
            (&resource.client, None),
        ] {
            let Some(scripts) = scripts else { continue };
            let mut side = resource.clone();
            (side.server, side.runtime) = (Some(scripts.clone()), runtime);
            faults.extend(self.host.parse(side));
        }
        faults
    }

    /// Has models prepared on another thread, so that real time doesn't stand still for them.
    pub(crate) fn prepare_models_in_background(&mut self) {
        self.host.models.has_thread.set(true);
    }

    /// Says that time is real, and how to ask for a tick.
    pub(crate) fn wake_by(&mut self, wake: fn()) {
        _ = self.host.runtimes.waker.notify.set(wake);
    }

    /// Waits up to this long for a C# or Node.js resource to want a tick, and says whether one does.
    /// It gives `None` at once if there is no such resource.
    pub fn wait_for_runtimes(&self, time: std::time::Duration) -> Option<bool> {
        self.host
            .has_runtimes()
            .then(|| self.host.runtimes.waker.wait(time))
    }

    /// Lets the host read only these resources from the disk. For the others, it has only what it
    /// is [told](Self::tell).
    pub fn read_only_for(&mut self, resources: HashSet<String>) {
        self.host.files.read_only_for(resources);
    }

    /// Gives the host a recording's answer to a lookup.
    pub fn tell(&mut self, lookup: Lookup, found: Found) {
        if !self.host.models.add_recorded(&lookup, &found) {
            self.host.files.add_recorded(lookup, found);
        }
    }

    /// Moves time on, runs all that is due and all that the inputs cause, and gives what changed.
    pub fn run_tick(&mut self, tick: Tick) -> Batch {
        self.host.tick(tick)
    }
}

impl Drop for ScriptHost {
    fn drop(&mut self) {
        self.host.release_engines();
    }
}
