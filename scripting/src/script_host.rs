//! The public face of the script host, which joins the host to the JavaScript and Lua engines.

use std::collections::HashSet;
use std::rc::Rc;

use whipcord_motion::SkeletonError;
use whipcord_resources::Resource;

use crate::engine::Engines;
use crate::heartbeat::{self, Heartbeat};
use crate::host::{Host, Mode};
use crate::{Batch, Fault, Found, Lookup, Notice, Setup, Side, Tick, memory};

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
        Self::watched_by(heartbeat::own(), mode, setup, Box::new(notify))
    }

    /// A host that shows what it is running through `heartbeat`.
    pub(crate) fn watched_by(
        heartbeat: Option<&'static Heartbeat>,
        mode: Mode,
        setup: Setup,
        notify: Box<dyn Fn(Notice)>,
    ) -> Result<Self, SkeletonError> {
        if heartbeat.is_some() {
            memory::limit_to(setup.settings.script_memory_limit_mib);
        }
        Host::new(mode, setup, &Engines, heartbeat, notify.into()).map(Self)
    }

    /// The syntax errors in a resource's own scripts, of both sides. None of the scripts runs.
    pub fn parse(&mut self, resource: &Resource) -> Vec<Fault> {
        let mut faults = Vec::new();
        for scripts in [&resource.server, &resource.client].into_iter().flatten() {
            faults.extend(self.0.parse(Resource {
                server: Some(scripts.clone()),
                ..resource.clone()
            }));
        }
        faults
    }

    /// Lets the host read only these resources from the disk. For the others, it has only what it
    /// is [told](Self::tell).
    pub fn read_only_for(&mut self, resources: HashSet<String>) {
        self.0.files.read_only_for(resources);
    }

    /// Gives the host a recording's answer to a lookup.
    pub fn tell(&mut self, lookup: Lookup, found: Found) {
        self.0.files.add_recorded(lookup, found);
    }

    /// Moves time on, runs all that is due and all that the inputs cause, and gives what changed.
    pub fn tick(&mut self, tick: Tick) -> Batch {
        self.0.tick(tick)
    }
}

impl Drop for ScriptHost {
    fn drop(&mut self) {
        self.0.release_engines();
    }
}
