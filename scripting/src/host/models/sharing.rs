//! Gives client scripts the server's animations and bases, so that they can play them with no round trip.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use whipcord_entities::text::quote;
use whipcord_entities::{Id, RiggedModel, SharedAnimations, SharedBase, ranges};
use whipcord_motion::DefinitionId;
use whipcord_retarget::playable_name;
use whipcord_scripting_boundary::{Level, Side};
use whipcord_scripting_values::suggestion;

use super::Resolved;
use crate::host::Host;
use crate::world::ModelChoice;

/// Clients get none of this unless one of their scripts has one of these words.
const WORDS: [&str; 2] = ["LocalNpc", "playAnimation"];

/// A rig, and the definitions that were put together for it, each with the bits of its place in a blend.
type Combination = (DefinitionId, Vec<(DefinitionId, [u64; 2])>);

#[derive(Default)]
pub(super) struct Sharing {
    /// The revisions of the names and of the bases, and the last run, when clients were last told.
    told: Cell<(u64, u64, Option<crate::run_id::RunId>)>,
    /// The assets that have been made of scripts' animations, oldest first.
    pub(super) combined: RefCell<VecDeque<(Combination, DefinitionId)>>,
}

impl Sharing {
    pub(super) fn forget(&self) {
        self.combined.take();
    }
}

impl Host {
    pub(super) fn share_animations(&self) {
        let runs = self.running.all();
        let state = (
            self.world.borrow().definitions.revision,
            self.models.bases.revision.get(),
            runs.iter().map(|run| run.id).max(),
        );
        if self.mode.side != Side::Server || self.models.sharing.told.replace(state) == state {
            return;
        }
        let mut scripts = runs
            .iter()
            .flat_map(|run| &run.resource.client)
            .flat_map(|client| &client.files);
        let mut shared = SharedAnimations::default();
        if scripts.any(|script| WORDS.iter().any(|word| script.source.contains(word))) {
            shared.bases = self
                .base_ids()
                .into_iter()
                .filter_map(|id| self.shared_base(id))
                .collect();
            let definitions = &mut self.world.borrow_mut().definitions;
            let names = Vec::from_iter(definitions.names().map(String::from));
            shared.animations = names
                .into_iter()
                .filter_map(|name| definitions.resolve(&name).map(|id| (name, id)))
                .collect();
        }
        if shared.is_valid() {
            self.world.borrow_mut().definitions.share(shared);
        } else {
            let text = format!(
                "there are over {} animations and clips of bases, so client scripts get no new ones",
                ranges::MAX_SHARED_ANIMATIONS
            );
            self.logger.log(Level::Warn, None, &text);
        }
    }

    fn shared_base(&self, id: String) -> Option<SharedBase> {
        let choice = ModelChoice {
            name: self.base(&id).ok()?.model,
            base: Some(id.clone()),
            scale: None,
            is_prop: false,
        };
        let fitted = self.fit(&choice).ok()?;
        let clips = fitted.clips.iter().filter_map(|clip| {
            Some((
                clip.name.clone(),
                self.fitted_clip(&fitted, clip, false).ok()?.id,
            ))
        });
        Some(SharedBase {
            id,
            model: fitted.model.clone(),
            clips: clips.collect(),
        })
    }

    /// On a client, takes what the server has shared.
    pub(in crate::host) fn receive_shared(&self, shared: SharedAnimations) {
        let world = &mut *self.world.borrow_mut();
        world.definitions.unpin_all();
        for id in shared.definitions() {
            if let Some((definition, asset)) = world.shown.sources.get(&id) {
                world.definitions.pin(id, definition, asset.as_ref());
            }
        }
        world.definitions.shared = shared;
    }

    /// On a client, the model of a shared base, at a multiple of its own scale.
    pub(crate) fn shared_model(&self, base: &str, scale: f64) -> Result<RiggedModel, String> {
        let bases = &self.world.borrow().definitions.shared.bases;
        let found = bases.iter().find(|own| own.id == base).ok_or_else(|| {
            format!(
                "the server has defined no base named {}{}",
                quote(base),
                suggestion(base, bases.iter().map(|own| own.id.as_str()))
            )
        })?;
        let (mut rigged, stride) = (found.model.clone(), |metres: f64| {
            (metres * scale).clamp(ranges::STRIDE.min, ranges::STRIDE.max)
        });
        let model = &mut rigged.model;
        model.scale = (model.scale * scale).clamp(ranges::MODEL_SCALE.min, ranges::MODEL_SCALE.max);
        (model.pace.walk, model.pace.run) = (stride(model.pace.walk), stride(model.pace.run));
        Ok(rigged)
    }

    pub(super) fn resolve_shared(&self, id: Id, name: &str) -> Option<Resolved> {
        let world = self.world.borrow();
        let (shared, rig) = (
            &world.definitions.shared,
            world
                .record(id)?
                .entity
                .appearance()
                .model()
                .map(|model| model.rig),
        );
        let clips = shared
            .bases
            .iter()
            .filter(|base| Some(base.model.model.rig) == rig)
            .flat_map(|base| &base.clips);
        let mut named = shared
            .animations
            .iter()
            .map(|named| (named, false))
            .chain(clips.map(|named| (named, true)));
        let ((_, definition), is_clip) = named.find(|((own, id), _)| {
            *own == playable_name(name) && world.definitions.library.contains_key(id)
        })?;
        Some(Resolved {
            definition: *definition,
            is_clip,
            path: Some(Vec::new()),
        })
    }
}
