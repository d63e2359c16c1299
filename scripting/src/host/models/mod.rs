//! Streamed models. This file has those that props' colliders and cloth are made of.

mod bases;
mod fitting;
mod images;
mod moving_parts;
mod playing;
mod preload;
mod reading;
mod rigs;
mod sharing;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use whipcord_entities::text::quote;
use whipcord_entities::{
    Body, Cloth, Collider, Entity, MeshFile, MeshPart, ModelNames, PartName, PropPhysics,
    is_model_file,
};
use whipcord_physics::Mesh;
use whipcord_resources::{Language, LoadedResource};
use whipcord_retarget::Purpose;
use whipcord_scripting_boundary::{Found, Level, Lookup};
use whipcord_scripting_values::{Result, ScriptError};

pub(crate) use self::bases::Base;
pub(crate) use self::playing::Resolved;
use self::preload::Preload;
use self::reading::Model;
pub(super) use self::rigs::definition_of;
use super::{Host, Run};
use crate::memory;
use crate::run_id::RunId;

// A recording keeps these as lookups of modules, like the marks in `files.rs`.
const COLLIDER_MARK: &str = "\0collider";
const CLOTH_MARK: &str = "\0cloth";
/// Comes between a mark and the part of the model that is meant.
const PART_MARK: char = '#';
const WAIT_MARK: &str = "\0wait for models";

fn lookup(resource: &str, path: &str, mark: &str) -> Lookup {
    Lookup::Module {
        resource: resource.into(),
        language: Language::JavaScript,
        from: path.into(),
        request: mark.into(),
    }
}

/// A model's file, and the run of the resource that streams it.
#[derive(Clone)]
struct Streamed {
    run: RunId,
    resource: Rc<LoadedResource>,
    path: Rc<str>,
}

/// Only a collider has a mesh.
type FileAndMesh = (MeshFile, Option<Arc<Mesh>>);

#[derive(Default)]
pub(crate) struct Models {
    /// Whether models are built on another thread. That is wrong for a host in virtual time.
    pub(crate) has_thread: Cell<bool>,
    state: RefCell<State>,
    rigs: rigs::Rigs,
    bases: bases::Bases,
    moving_parts: moving_parts::MovingParts,
    sharing: sharing::Sharing,
}

#[derive(Default)]
struct State {
    names: ModelNames<Streamed>,
    /// A run keeps each model as it first used it.
    used: HashMap<(RunId, Rc<str>, Purpose, MeshPart), Rc<Model>>,
    preload: Preload,
    /// In a replay: what each run that used a model got, from the present one on.
    recorded: HashMap<Lookup, Recorded>,
}

struct Recorded {
    unused: VecDeque<Rc<Model>>,
    latest: Rc<Model>,
}

impl Models {
    /// When a moving part's collider next needs its way worked out.
    pub(super) fn wake_at(&self) -> Option<f64> {
        self.moving_parts.wake_at()
    }

    /// Whether a start is waiting for its models.
    pub(super) fn is_waiting(&self) -> bool {
        self.state.borrow().preload.is_waiting
    }

    /// Takes an answer from a recording, and returns whether it was about models.
    pub(crate) fn add_recorded(&self, lookup: &Lookup, found: &Found) -> bool {
        let (Lookup::Module { request, .. }, Found::Text(text)) = (lookup, found) else {
            return false;
        };
        let state = &mut *self.state.borrow_mut();
        let purpose = match request.split(PART_MARK).next().unwrap_or_default() {
            COLLIDER_MARK => Purpose::Collider,
            CLOTH_MARK => Purpose::Cloth,
            WAIT_MARK => {
                state.preload.recorded_waits.insert(text.clone());
                return true;
            }
            _ => return false,
        };
        // An empty text stands for the same triangles as before.
        let (mut unused, latest) = match state.recorded.remove(lookup) {
            Some(Recorded { unused, latest }) if text.is_empty() => (unused, latest),
            old => {
                let model = Model::new(reading::from_recording(text), purpose, false);
                (
                    old.map(|old| old.unused).unwrap_or_default(),
                    Rc::new(model),
                )
            }
        };
        unused.push_back(latest.clone());
        state
            .recorded
            .insert(lookup.clone(), Recorded { unused, latest });
        true
    }

    fn add_names(&self, run: &Run) {
        let paths = run.resource.client_files.iter();
        let streamed = |path: &str| Streamed {
            run: run.id,
            resource: run.resource.clone(),
            path: path.into(),
        };
        let names = &mut self.state.borrow_mut().names;
        names.add(paths.map(|file| file.path.as_str()), streamed);
    }
}

fn streams_models(run: &Run) -> bool {
    let mut files = run.resource.client_files.iter();
    files.any(|file| is_model_file(&file.path))
}

impl Host {
    /// The collider that a prop gets from its model's file, if it needs one and there is a file.
    pub(crate) fn streamed_collider(&self, prop: &Entity) -> Result<Option<Arc<Collider>>> {
        if prop.body.physics == PropPhysics::None || prop.body.cloth.is_some() {
            return Ok(None);
        }
        let name = prop.look.model.as_deref().unwrap_or_default();
        let refuse = |problem: String| {
            ScriptError::range_error(format!(
                "the model {} can't be solid: {problem}. To only draw it, give it the physics 'none'",
                quote(name)
            ))
        };
        let Some((file, Some(mesh))) = self
            .model(name, Purpose::Collider, &MeshPart::default())
            .map_err(refuse)?
        else {
            return Ok(None);
        };
        if prop.body.physics == PropPhysics::Rigid {
            let hull = memory::uncharged(|| mesh.hull(prop.look.scale).map(drop));
            hull.map_err(|error| refuse(format!("{} {error}", file.path)))?;
        }
        let solids = &mut self.world.borrow_mut().solid_world.solids;
        if solids.mesh(&file).is_none() {
            solids.supply(&file, Some(mesh));
        }
        Ok(Some(Arc::new(Collider::Mesh(file))))
    }

    /// The file that a model's cloth is made of, if there is one.
    pub(crate) fn cloth_file(&self, name: &str) -> Result<Option<MeshFile>> {
        let found = self
            .model(name, Purpose::Cloth, &MeshPart::default())
            .map_err(|problem| {
                ScriptError::range_error(format!(
                    "the model {} can't be cloth: {problem}",
                    quote(name)
                ))
            })?;
        Ok(found.map(|(file, _)| file))
    }

    /// A model's file and, for a collider, its mesh. The error says what is wrong with the file.
    fn model(
        &self,
        name: &str,
        purpose: Purpose,
        part: &MeshPart,
    ) -> Result<Option<FileAndMesh>, String> {
        let state = &mut *self.models.state.borrow_mut();
        let Some(streamed) = state.names.find(name).cloned() else {
            return Ok(None);
        };
        let key = (streamed.run, streamed.path.clone(), purpose, part.clone());
        let model = match state.used.get(&key) {
            Some(model) => model.clone(),
            // Every resource shares the model, so it counts toward the memory of none.
            None => memory::uncharged(|| self.first_use(state, &streamed, purpose, part)),
        };
        state.used.insert(key, model.clone());
        let path = &streamed.path;
        let usable = (model.outcome.as_ref()).map_err(|problem| format!("{path} {problem}"))?;
        let file = MeshFile {
            resource: streamed.resource.name.clone(),
            path: path.to_string(),
            version: usable.version,
            bounds: usable.bounds,
            part: part.clone(),
        };
        if !file.is_valid() {
            return Err(format!(
                "{path} is too large, or its path can't be sent to clients"
            ));
        }
        Ok(Some((file, usable.mesh.clone())))
    }

    fn first_use(
        &self,
        state: &mut State,
        streamed: &Streamed,
        purpose: Purpose,
        part: &MeshPart,
    ) -> Rc<Model> {
        let Streamed { resource, path, .. } = streamed;
        let is_cloth = purpose == Purpose::Cloth;
        let mark = if is_cloth { CLOTH_MARK } else { COLLIDER_MARK };
        let is_whole = *part == MeshPart::default();
        let of_part = format!("{mark}{PART_MARK}{:?} {:?}", part.node, part.except);
        let lookup = lookup(&resource.name, path, if is_whole { mark } else { &of_part });
        if self.files.is_replayed(&resource.name) {
            return match state.recorded.get_mut(&lookup) {
                Some(Recorded { unused, latest }) => unused.pop_front().unwrap_or(latest.clone()),
                None => Rc::new(Model::new(
                    Err("is not in the recording".into()),
                    purpose,
                    false,
                )),
            };
        }
        let preloaded = state.preload.get(&resource.name, path);
        let model = preloaded
            .filter(|_| !is_cloth && is_whole)
            .unwrap_or_else(|| {
                let (triangles, _) = reading::read(resource, path, purpose, part);
                Rc::new(Model::new(triangles, purpose, self.mode.is_recorded))
            });
        self.files.record(lookup, model.unrecorded.take());
        model
    }

    /// Lets props use the models of a resource that is starting.
    pub(super) fn add_models(&self, run: &Run) {
        if streams_models(run) {
            self.models.add_names(run);
            self.refresh_props(run);
            self.refit_all(run);
        }
    }

    /// Forgets the models of a resource that has stopped.
    pub(super) fn remove_models(&self, run: &Run) {
        let had_bases = self.models.bases.remove_owned_by(run.id);
        if !streams_models(run) {
            return self.refit_after_stop(had_bases);
        }
        let mut state = self.models.state.borrow_mut();
        state.names = ModelNames::default();
        state.used.retain(|(owner, ..), _| *owner != run.id);
        if !self.lifecycle.will_start(run.name()) {
            state.preload.forget(run.name());
        }
        drop(state);
        for other in self.running.all() {
            self.models.add_names(&other);
        }
        self.refresh_props(run);
        self.refit_after_stop(true);
    }

    /// Does what is left for the end of a tick.
    pub(super) fn finish_models(&self) {
        self.update_moving_parts();
        self.share_animations();
    }

    /// Gives each prop the collider and the cloth of the file that its model's name now stands for.
    fn refresh_props(&self, cause: &Run) {
        let ids = self.world.borrow().props.ids_where(|_| true);
        let mut problems = BTreeSet::new();
        for id in ids {
            let world = self.world.borrow();
            let prop = world.props.last(id);
            let (mut entity, may_have_body) = (prop.entity().clone(), prop.may_have_body);
            drop(world);
            let before = entity.body.clone();
            if let Err(error) = self.refresh_cloth(&mut entity) {
                entity.body.cloth = None;
                problems.insert(error.message);
            }
            if may_have_body && follows_its_file(&before) {
                let collider = self.streamed_collider(&entity);
                let collider = collider.map_err(|error| problems.insert(error.message));
                entity.body.collider = collider.unwrap_or_default();
            }
            if entity.body != before
                && let Some(record) = self.world.borrow_mut().change(id, PartName::Body)
            {
                record.entity.body = entity.body;
            }
        }
        for problem in problems {
            self.logger.log(Level::Warn, Some(cause.name()), &problem);
            self.logger
                .fault(Level::Warn, cause.name(), problem, Vec::new());
        }
    }

    /// Cloth whose file has gone stays as it is, since a restart brings the file back.
    fn refresh_cloth(&self, prop: &mut Entity) -> Result<()> {
        let name = prop.look.model.as_deref().unwrap_or_default();
        if let Some(cloth) = prop
            .body
            .cloth
            .as_mut()
            .filter(|cloth| cloth.file.is_some())
            && let Some(file) = self.cloth_file(name)?
        {
            *cloth = Arc::new(Cloth::new(Some(file), cloth.settings));
        }
        Ok(())
    }
}

/// Whether a body's collider, if any, comes from a file and not from a simple shape.
pub(crate) fn follows_its_file(body: &Body) -> bool {
    matches!(body.collider.as_deref(), None | Some(Collider::Mesh(_)))
}
