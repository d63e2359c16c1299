//! Bringing one resource up, and taking all of it down.

use std::rc::Rc;

use whipcord_protocol::{ClientSide, OnError};
use whipcord_resources::{ErrorBehavior, Language, LoadedResource};
use whipcord_scripting_boundary::{Change, Level, Notice};
use whipcord_scripting_values::Result;

use super::run::not_available;
use super::{Host, Promise, Run, Runaway};

impl Host {
    pub(super) fn start(&self, name: &str, needs_dependencies: bool) {
        let resource = self.lifecycle.registry().get(name).cloned();
        let Some(resource) = resource.filter(|_| self.running.get(name).is_none()) else {
            return;
        };
        let mut required = resource
            .requires
            .iter()
            .filter(|needed| needs_dependencies && !needed.optional);
        if let Some(missing) = required.find(|needed| self.running.get(&needed.name).is_none()) {
            self.logger.notify(Notice::Intent(name.to_owned(), false));
            let message = format!(
                "not started: it requires {}, which is not running",
                missing.name
            );
            self.logger.log(Level::Error, Some(name), &message);
            self.logger.fault(Level::Error, name, message, Vec::new());
            return;
        }
        self.load(resource);
    }

    /// Starts a resource, or a test file.
    pub(super) fn load(&self, resource: Rc<LoadedResource>) {
        let run = self.new_run(resource);
        self.running.add(run.clone());
        self.review_media();
        self.read_config(&run);
        self.load_clips(&run);
        self.add_models(&run);
        self.meter.begin_start();
        if let Err(error) = self.create_engine(&run) {
            self.logger.log(
                Level::Error,
                Some(run.name()),
                &format!("its engine could not start: {error}"),
            );
            run.failing.set(true);
        }
        self.continue_start(run, 0);
    }

    /// Runs a resource's scripts from this one on. A top-level `await` holds up the rest of the
    /// start, so that later scripts and other resources find all that its script sets up.
    pub(super) fn continue_start(&self, run: Rc<Run>, first_script: usize) {
        self.meter.begin_start();
        let scripts = run.resource.server.iter().flat_map(|all| &all.files);
        let mut awaited = None;
        for (index, script) in scripts.enumerate().skip(first_script) {
            if run.failing.get() || awaited.is_some() {
                break;
            }
            let result = self.enter(&run, "its start", |engine| engine.load(script));
            let promise = result.as_ref().ok().and_then(Promise::of);
            awaited =
                promise.zip((run.language() == Some(Language::JavaScript)).then_some(index + 1));
            self.guard(&run, "its start", result);
        }
        self.settle();
        if run.failing.get() {
            self.tear_down(&run);
        } else if let Some((done, next_script)) = awaited {
            self.wait_for_script(run, done, next_script);
        } else if self.running.get(run.name()).is_some() && !self.testing.is_test_file(run.id) {
            self.announce(run);
        }
        self.meter.finish_start();
    }

    fn announce(&self, run: Rc<Run>) {
        run.announced.set(true);
        self.logger
            .log(Level::Info, None, &format!("started {}", run.name()));
        self.world
            .borrow_mut()
            .changes
            .push(Change::ResourceStarted {
                name: run.name().to_owned(),
                client: client_side(&run.resource),
                edition: run.resource.edition,
                engine: run.resource.engine,
            });
        self.wait_for(run, false);
    }

    pub(super) fn new_run(&self, resource: Rc<LoadedResource>) -> Rc<Run> {
        let account = crate::memory::account_for(&resource.name);
        self.logger
            .notify(Notice::Account(account, resource.name.clone()));
        Rc::new(Run::new(self.next_number(), resource, account, self.now()))
    }

    pub(super) fn create_engine(&self, run: &Rc<Run>) -> Result<()> {
        if let Some(language) = run.language() {
            let engine = self.meter.measure(run, "its start", || {
                self.engines.create(language, self, run)
            })?;
            run.engine.replace(Some(engine));
        }
        Ok(())
    }

    /// Stops each resource that has run away. Nothing of it runs again, and no other is stopped.
    pub(super) fn stop_runaways(&self) {
        for run in self.running.runaways() {
            let settings = &self.setup.settings;
            let cause = match run.runaway.get() {
                Some(Runaway::Memory) => {
                    format!(
                        "used more than {} MiB (scriptMemoryLimit)",
                        settings.script_memory_limit_mib
                    )
                }
                Some(Runaway::Flood(flood)) => {
                    self.world.borrow_mut().unsend(run.id, &run.name);
                    flood.describe().into()
                }
                Some(Runaway::Ended) => run.ending.take(),
                Some(Runaway::Recursion) => "recursed too deeply".into(),
                Some(Runaway::Loop) => {
                    "looped more often than its time limit allows (scriptTimeLimit)".into()
                }
                _ => format!(
                    "ran past its time limit of {} s (scriptTimeLimit)",
                    self.meter.limit().as_secs_f64()
                ),
            };
            let place = run
                .runaway_trace
                .borrow()
                .first()
                .map_or_else(String::new, |place| format!("{place}: "));
            let message = format!("the script {cause}, so the resource is stopped");
            self.logger
                .log(Level::Error, Some(run.name()), &format!("{place}{message}"));
            self.logger
                .fault(Level::Error, run.name(), message, run.runaway_trace.take());
            run.failing.set(true);
            self.tear_down(&run);
            if run.announced.get() {
                self.world
                    .borrow_mut()
                    .raise("resourceStop", vec![run.name().into()]);
            }
        }
    }

    /// Removes everything that was recorded against the run, and frees its engine.
    pub(super) fn tear_down(&self, run: &Rc<Run>) {
        if !self.running.remove(run.id) {
            return;
        }
        let engine = run.engine.take();
        self.listeners.remove_owned_by(run.id);
        self.timers.remove_owned_by(run.id);
        self.requests.remove_owned_by(run.id);
        self.world.borrow_mut().remove_owned_by(run.id);
        self.world.borrow_mut().forget_world_changes(&run.name);
        self.remove_models(run);
        self.review_media();
        self.input.remove_owned_by(run.id);
        self.client.remove_owned_by(run.id);
        run.exports.take();
        run.message_handlers.take();
        for promise in run.awaited.take().into_values() {
            promise.settle(self, Err(not_available(run.name())));
        }
        // Lua runs the script's finalisers here, and they can hang.
        self.meter.measure(run, "its stop", || drop(engine));
        if run.announced.get() {
            self.world
                .borrow_mut()
                .changes
                .push(Change::ResourceStopped(run.name().to_owned()));
        }
        match (run.announced.get(), run.failing.get()) {
            (true, false) => self
                .logger
                .log(Level::Info, None, &format!("stopped {}", run.name())),
            (true, true) => self.logger.log(
                Level::Warn,
                None,
                &format!("stopped {} after an error", run.name()),
            ),
            (false, _) => self.logger.log(
                Level::Warn,
                None,
                &format!("{} failed to start", run.name()),
            ),
        }
        if run.failing.get() {
            self.plan_recovery(run);
        }
    }
}

fn client_side(resource: &LoadedResource) -> Option<ClientSide> {
    resource.client.as_ref().map(|scripts| ClientSide {
        is_lua: scripts.language == Language::Lua,
        scripts: scripts
            .files
            .iter()
            .map(|script| script.path.clone())
            .collect(),
        exports: resource.exports.clone(),
        on_error: match resource.error_behavior {
            ErrorBehavior::Stop => OnError::Stop,
            ErrorBehavior::Restart => OnError::Restart,
            ErrorBehavior::Continue => OnError::Continue,
        },
    })
}
