//! Which resources to stop and start for a command, and in what order.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use whipcord_entities::text::quote;
use whipcord_resources::LoadedResource;
use whipcord_scripting_values::suggestion;

use super::Run;

/// One thing to do to one resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// Needs the resources that it requires to be running.
    Start(String),
    /// Starts without them, as it was running without them before.
    Resume(String),
    Stop(String),
}

/// The resources on disk, and which of them should be running.
#[derive(Default)]
pub(super) struct Registry {
    /// Dependencies first.
    resources: Vec<Rc<LoadedResource>>,
    by_name: HashMap<String, usize>,
    /// Asked for and not stopped by the owner, though it may have failed.
    wanted: BTreeSet<String>,
    /// Saving a file of one of these doesn't start it again.
    stopped_by_owner: BTreeSet<String>,
}

impl Registry {
    pub(super) fn replace(&mut self, resources: Vec<LoadedResource>) {
        self.by_name = resources
            .iter()
            .enumerate()
            .map(|(index, resource)| (resource.name.clone(), index))
            .collect();
        self.resources = resources.into_iter().map(Rc::new).collect();
    }

    pub(super) fn get(&self, name: &str) -> Option<&Rc<LoadedResource>> {
        self.by_name.get(name).map(|&index| &self.resources[index])
    }

    pub(super) fn all(&self) -> &[Rc<LoadedResource>] {
        &self.resources
    }

    /// Notes that the owner has stopped this resource.
    pub(super) fn keep_stopped(&mut self, name: &str) {
        self.wanted.remove(name);
        self.stopped_by_owner.insert(name.to_owned());
    }

    /// Starts what was running when the last script process died. `failed` is the one to blame.
    pub(super) fn resume(
        &mut self,
        running: Vec<String>,
        failed: Option<String>,
    ) -> VecDeque<Step> {
        let mut steps = VecDeque::new();
        for resource in &self.resources {
            let name = resource.name.clone();
            if running.contains(&name) {
                steps.push_back(Step::Resume(name));
            } else if Some(&name) != failed.as_ref() {
                self.stopped_by_owner.insert(name);
            }
        }
        self.wanted.extend(running.into_iter().chain(failed));
        steps
    }

    /// The message for a name that is no resource's.
    pub(super) fn unknown(&self, name: &str) -> String {
        let hint = suggestion(
            name,
            self.resources.iter().map(|resource| resource.name.as_str()),
        );
        format!(
            "there is no resource named {} that can start{hint}",
            quote(name)
        )
    }

    /// Starts these and all that they require.
    pub(super) fn start(&mut self, mut names: BTreeSet<String>) -> VecDeque<Step> {
        for resource in self.resources.iter().rev() {
            if names.contains(&resource.name) {
                names.extend(
                    resource
                        .requires
                        .iter()
                        .filter(|needed| !needed.optional)
                        .map(|needed| needed.name.clone()),
                );
            }
        }
        self.stopped_by_owner.retain(|name| !names.contains(name));
        self.wanted.extend(names.iter().cloned());
        let ordered = self
            .resources
            .iter()
            .filter(|resource| names.contains(&resource.name));
        ordered
            .map(|resource| Step::Start(resource.name.clone()))
            .collect()
    }

    /// Whether a saved file should start this resource anew.
    pub(super) fn should_run(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|resource| resource.autostart || self.wanted.contains(name))
            && !self.stopped_by_owner.contains(name)
    }

    /// These, with all that depend on them and are running or were waiting for them.
    pub(super) fn affected_by(
        &self,
        runs: &[Rc<Run>],
        names: BTreeSet<String>,
    ) -> BTreeSet<String> {
        let waiting = self
            .resources
            .iter()
            .filter(|resource| self.wanted.contains(&resource.name));
        with_dependants(
            names,
            runs.iter()
                .map(|run| &run.resource)
                .chain(waiting)
                .collect(),
            true,
        )
    }

    /// Stops those of these that run, then starts them all.
    pub(super) fn restart(&mut self, runs: &[Rc<Run>], names: BTreeSet<String>) -> VecDeque<Step> {
        let mut steps = stops(runs, &names);
        steps.extend(self.start(names));
        steps
    }
}

/// Stops one, after all that can't do without it.
pub(super) fn stop(runs: &[Rc<Run>], name: &str) -> VecDeque<Step> {
    stops(
        runs,
        &with_dependants(
            [name.to_owned()].into(),
            runs.iter().map(|run| &run.resource).collect(),
            false,
        ),
    )
}

pub(super) fn stop_all(runs: &[Rc<Run>]) -> VecDeque<Step> {
    runs.iter()
        .rev()
        .map(|run| Step::Stop(run.name().to_owned()))
        .collect()
}

fn stops(runs: &[Rc<Run>], names: &BTreeSet<String>) -> VecDeque<Step> {
    stop_all(runs)
        .into_iter()
        .filter(|step| matches!(step, Step::Stop(name) if names.contains(name)))
        .collect()
}

fn with_dependants(
    mut names: BTreeSet<String>,
    among: Vec<&Rc<LoadedResource>>,
    optional_too: bool,
) -> BTreeSet<String> {
    loop {
        let before = names.len();
        for resource in &among {
            if resource
                .requires
                .iter()
                .any(|needed| (optional_too || !needed.optional) && names.contains(&needed.name))
            {
                names.insert(resource.name.clone());
            }
        }
        if names.len() == before {
            return names;
        }
    }
}
