//! Builds the colliders of a resource's models before it starts, so that spawning a level doesn't
//! stall a tick.
//!
//! In the script process this runs on another thread, and the start waits while ticks go on. How
//! long it waits differs from run to run, so each wait is recorded.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use whipcord_entities::is_model_file;
use whipcord_entities::ranges::MESH_TRIANGLES;
use whipcord_resources::{Difference, LoadedResource, Resource};
use whipcord_retarget::Purpose;

use super::reading::{self, Model, Sources};
use super::{Host, WAIT_MARK, lookup};

/// Small models are built within this time, and then their resource starts in the same tick.
const PATIENCE: Duration = Duration::from_millis(5);

/// What is known of a model from an earlier start.
type Known = HashMap<String, (Sources, usize)>;

/// A model's path, its sources, its number of triangles, and the model unless it is as before.
type Built = Vec<(String, Sources, usize, Option<Model>)>;

struct Prepared {
    resource: Rc<LoadedResource>,
    known: Known,
    models: HashMap<String, Rc<Model>>,
}

#[derive(Default)]
pub(super) struct Preload {
    /// By resource.
    prepared: HashMap<String, Prepared>,
    /// The resource that the other thread is working on.
    job: Option<(Rc<LoadedResource>, Receiver<Built>)>,
    /// How many times a start has asked whether it must wait.
    checks: u64,
    /// In a replay, the numbers of the checks at which it had to.
    pub(super) recorded_waits: HashSet<String>,
    pub(super) is_waiting: bool,
}

impl Preload {
    pub(super) fn get(&self, resource: &str, path: &str) -> Option<Rc<Model>> {
        self.prepared.get(resource)?.models.get(path).cloned()
    }

    pub(super) fn forget(&mut self, resource: &str) {
        self.prepared.remove(resource);
    }

    fn is_ready(&self, resource: &Rc<LoadedResource>) -> bool {
        let prepared = self.prepared.get(&resource.name);
        prepared.is_some_and(|prepared| Rc::ptr_eq(&prepared.resource, resource))
    }

    fn known(&self, resource: &Resource) -> Known {
        let prepared = self.prepared.get(&resource.name);
        prepared.map_or_else(Known::new, |prepared| prepared.known.clone())
    }

    fn finish(&mut self, resource: Rc<LoadedResource>, built: Built) {
        let old = self.prepared.remove(&resource.name);
        let mut old = old.map(|prepared| prepared.models).unwrap_or_default();
        let (mut known, mut models) = (Known::new(), HashMap::new());
        for (path, sources, count, model) in built {
            if let Some(model) = model.map(Rc::new).or_else(|| old.remove(&path)) {
                models.insert(path.clone(), model);
                known.insert(path, (sources, count));
            }
        }
        let prepared = Prepared {
            resource,
            known,
            models,
        };
        self.prepared
            .insert(prepared.resource.name.clone(), prepared);
    }

    /// Works on another thread toward having these ready, and returns whether they are.
    fn poll(&mut self, resources: &[Rc<LoadedResource>], is_recorded: bool) -> bool {
        let mut patience = Duration::ZERO;
        loop {
            if let Some((resource, results)) = self.job.take() {
                match results.recv_timeout(patience) {
                    Err(RecvTimeoutError::Timeout) => {
                        self.job = Some((resource, results));
                        return false;
                    }
                    // If no thread could start, each model is read when it is first used.
                    result => self.finish(resource, result.unwrap_or_default()),
                }
            }
            let Some(next) = resources.iter().find(|resource| !self.is_ready(resource)) else {
                return true;
            };
            let (resource, known) = (next.resource.clone(), self.known(next));
            let (sender, results) = mpsc::channel();
            _ = std::thread::Builder::new()
                .name("models".into())
                .spawn(move || sender.send(build(&resource, &known, is_recorded)).is_ok());
            (self.job, patience) = (Some((next.clone(), results)), PATIENCE);
        }
    }
}

/// Builds a resource's models, largest file first, until they have as many triangles as one
/// collider may. Many models are only ever drawn, so the rest wait until they are used.
fn build(resource: &Resource, known: &Known, is_recorded: bool) -> Built {
    let files = resource.client_files.iter();
    let mut files: Vec<_> = files.filter(|file| is_model_file(&file.path)).collect();
    files.sort_by_key(|file| Reverse(file.size));
    let (mut built, mut room) = (Built::new(), MESH_TRIANGLES);
    for path in files.into_iter().map(|file| file.path.clone()) {
        let (triangles, sources, count) = match known.get(&path) {
            Some((sources, count)) if sources.are_current(resource) => {
                (None, sources.clone(), *count)
            }
            _ => {
                let (triangles, sources) =
                    reading::read(resource, &path, Purpose::Collider, &Default::default());
                let count = triangles.as_ref().map_or(0, |found| found.triangles.len());
                (Some(triangles), sources, count)
            }
        };
        let Some(left) = room.checked_sub(count) else {
            break;
        };
        room = left;
        let model = triangles.map(|found| Model::new(found, Purpose::Collider, is_recorded));
        built.push((path, sources, count, model));
    }
    built
}

impl Host {
    /// Whether the next step must wait for the models of the resources that are about to start. A
    /// restart waits before its stop, so that a level is never missing in between.
    pub(in crate::host) fn must_wait_for_models(&self) -> bool {
        let preload = &mut self.models.state.borrow_mut().preload;
        preload.is_waiting = false;
        let mut upcoming = self.lifecycle.upcoming_starts();
        upcoming.retain(|resource| !preload.is_ready(resource));
        if upcoming.is_empty() {
            return false;
        }
        let registry = self.lifecycle.registry();
        let mut all = registry.all().iter();
        let any_bodies = all.any(|resource| resource.edition.has(Difference::PropsHaveBodies));
        for resource in upcoming.extract_if(.., |resource| {
            let mut files = resource.client_files.iter();
            !(any_bodies && files.any(|file| is_model_file(&file.path)))
        }) {
            preload.finish(resource, Built::new());
        }
        if upcoming.is_empty() {
            return false;
        }

        preload.checks += 1;
        let (check, is_recorded) = (preload.checks.to_string(), self.mode.is_recorded);
        if self.models.has_thread.get() {
            preload.is_waiting = !preload.poll(&upcoming, is_recorded);
        } else if preload.recorded_waits.remove(&check) {
            preload.is_waiting = true;
        } else {
            for resource in upcoming {
                let built = if self.files.is_replayed(&resource.name) {
                    Built::new()
                } else {
                    build(&resource, &preload.known(&resource), is_recorded)
                };
                preload.finish(resource, built);
            }
        }
        if preload.is_waiting {
            self.files.record(lookup("", "", WAIT_MARK), check);
        }
        preload.is_waiting
    }
}
