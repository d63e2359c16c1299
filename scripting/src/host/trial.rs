//! Looks for the mistakes that would keep a resource from starting, without running it.

use std::rc::Rc;

use whipcord_resources::{LoadedResource, ModuleFault, Script};
use whipcord_scripting_boundary::{Fault, Level};
use whipcord_scripting_values::{Result, ScriptError};

use super::{Host, Run};

impl Host {
    pub(crate) fn parse(&self, resource: LoadedResource) -> Vec<Fault> {
        self.with_trial(Rc::new(resource), |trial| {
            let mistakes = self.mistakes(trial, &[]).into_iter();
            let fault = |(level, error): (Level, ScriptError)| Fault {
                level,
                resource: trial.name().to_owned(),
                message: error.to_string(),
                trace: error.trace,
            };
            mistakes.map(fault).collect()
        })
        .unwrap_or_default()
    }

    /// Whether the version on disk parses, with the modules that it imports and those that the
    /// running one uses. If not, it says why.
    pub(super) fn can_replace(&self, old: &Run) -> bool {
        let resource = self.lifecycle.registry().get(old.name()).cloned();
        let is_sound = |trial: &Rc<Run>| {
            let paths = old.modules.borrow();
            let paths = paths.iter().filter(|_| trial.language() == old.language());
            // A module that is gone may no longer be needed.
            let read = |path: &String| self.files.read_module(&trial.resource, path).ok();
            let mistakes = self.mistakes(trial, &Vec::from_iter(paths.filter_map(read)));
            let error = mistakes.iter().find(|(level, _)| *level == Level::Error);
            error
                .inspect(|(_, error)| self.logger.report(trial, "its new version", error))
                .is_none()
        };
        let parses =
            resource.is_some_and(|resource| self.with_trial(resource, is_sound).unwrap_or(false));
        if !parses {
            self.logger.log(
                Level::Warn,
                Some(old.name()),
                "nothing was restarted; its old version keeps running",
            );
        }
        parses
    }

    /// Calls `work` with a run that has an engine and is never started.
    fn with_trial<T>(
        &self,
        resource: Rc<LoadedResource>,
        work: impl FnOnce(&Rc<Run>) -> T,
    ) -> Result<T> {
        let trial = self.new_run(resource);
        self.meter.begin_start();
        let result = self.create_engine(&trial).map(|()| work(&trial));
        self.meter.finish_start();
        trial.engine.take();
        result
    }

    fn mistakes(&self, trial: &Rc<Run>, modules: &[Script]) -> Vec<(Level, ScriptError)> {
        let check = |script: &Script| {
            self.enter(trial, "its start", |engine| engine.check(script))
                .err()
        };
        let listed = trial.resource.server.iter().flat_map(|all| &all.files);
        let scripts: Vec<_> = listed.chain(modules).collect();
        let errors = scripts.iter().filter_map(|script| check(script));
        let mut mistakes: Vec<_> = errors.map(|error| (Level::Error, error)).collect();
        for ModuleFault {
            path,
            line,
            message,
            is_syntax,
            is_fatal,
            ..
        } in self.files.module_faults(&trial.resource)
        {
            let error = if !is_syntax {
                Some(ScriptError {
                    trace: vec![format!("{path}:{line}")],
                    ..ScriptError::plain(message)
                })
            } else if scripts.iter().any(|script| script.path == path) {
                None
            } else {
                // The engine has the last word on syntax, and words the error as a run would.
                let module = self.files.read_module(&trial.resource, &path);
                module.ok().and_then(|module| check(&module))
            };
            let level = if is_fatal { Level::Error } else { Level::Warn };
            mistakes.extend(error.map(|error| (level, error)));
        }
        mistakes
    }
}
