//! Fits a base to a model, and puts models and garments on entities.

use std::rc::Rc;

use whipcord_entities::text::quote;
use whipcord_entities::{Id, PartName, RiggedModel, Worn, ranges};
use whipcord_motion::rig::{GaitClip, GaitRole, Model, measure_cycle};
use whipcord_motion::{Asset, DefinitionId, Pace};
use whipcord_retarget::JointMap;
use whipcord_retarget::rigged::{ClipOptions, Usage};
use whipcord_scripting_boundary::Level;

use super::Base;
use super::bases::BaseClip;
use super::rigs::{Answer, Reading, Source};
use crate::host::{Host, Run};
use crate::world::{Aspect, ModelChoice};

/// A character that is outside these heights in metres has probably been saved in another unit.
const LIKELY_HEIGHTS: (f64, f64) = (0.1, 20.0);
/// How far a joint may be from where its clip has it, in metres.
const TOLERANCE: f64 = 0.001;
/// The built-in body's legs, in metres.
pub(super) const BUILT_IN_LEGS: f64 = 0.84;

/// A model with a base and a scale.
pub(super) struct Fitted {
    pub(super) source: Source,
    pub(super) rig: Rc<Reading>,
    pub(super) clips: Vec<BaseClip>,
    pub(super) model: RiggedModel,
    /// In the model's own metres.
    pub(super) tolerance: f32,
    advice: Option<String>,
}

impl Host {
    pub(super) fn fit(&self, choice: &ModelChoice) -> Result<Rc<Fitted>, String> {
        if let Some(fitted) = self.models.bases.fitted.borrow().get(choice) {
            return Ok(fitted.clone());
        }
        let usage = if choice.is_prop {
            Usage::Prop
        } else {
            Usage::Character
        };
        let own = Base {
            model: choice.name.clone(),
            ..Base::default()
        };
        let base = choice.base.as_ref().map_or(Ok(own), |id| self.base(id))?;
        let source = self.source(&choice.name, usage, &base.map)?;
        let rig = self.read_rig(&source)?;
        let (scale, advice) = choice.scale.map_or_else(
            || likely_scale(&source, &rig),
            |bits| (f64::from_bits(bits), None),
        );
        let mut fitted = Fitted {
            clips: self.clips_of(&base, usage)?,
            model: RiggedModel {
                name: choice.name.clone(),
                model: Model {
                    scale,
                    ..Model::still(self.keep(rig.id, &rig.asset))
                },
            },
            // Scales that are near each other share their clips.
            tolerance: (TOLERANCE / scale.log2().ceil().exp2()) as f32,
            source,
            rig,
            advice,
        };
        if !choice.is_prop {
            fitted.model.model = self.with_gait(&fitted, &base)?;
        }
        let (fitted, mut known) = (Rc::new(fitted), self.models.bases.fitted.borrow_mut());
        // A script may give every NPC a scale of its own.
        if known.len() >= 4096 {
            known.clear();
        }
        known.insert(choice.clone(), fitted.clone());
        Ok(fitted)
    }

    /// One of a base's clips for a model, which is in the library afterwards.
    pub(super) fn fitted_clip(
        &self,
        fitted: &Fitted,
        clip: &BaseClip,
        starts_at_first_key: bool,
    ) -> Answer {
        let options = ClipOptions {
            tolerance: fitted.tolerance,
            starts_at_first_key,
        };
        let reading = self.read_clip(
            &clip.source,
            [&clip.clip, &clip.name],
            &fitted.source,
            options,
        )?;
        self.keep(reading.id, &reading.asset);
        Ok(reading)
    }

    fn with_gait(&self, fitted: &Fitted, base: &Base) -> Result<Model, String> {
        let (mut model, mut strides) = (fitted.model.model.clone(), [None; 9]);
        for (role, clip) in base.gait_clips(&fitted.clips)?.into_iter().enumerate() {
            let reading = match clip.map(|clip| self.fitted_clip(fitted, clip, true)) {
                Some(Ok(reading)) => reading,
                // A guess may have been a clip of another rig in the same file.
                Some(Err(problem))
                    if base.gait[role].is_some() || !problem.contains("moves none") =>
                {
                    return Err(problem);
                }
                _ => continue,
            };
            let Asset::Clips(_, tracks) = &reading.asset else {
                continue;
            };
            let (cycle, metres) = measure_cycle(fitted.rig.rig(), &tracks[0]);
            (model.gait[role], strides[role]) = (
                Some(GaitClip {
                    id: reading.id,
                    cycle,
                }),
                metres.map(|metres| metres * model.scale),
            );
        }
        let [walk, run] = [GaitRole::Walk, GaitRole::Run].map(|role| strides[role as usize]);
        let legs = self.world.borrow().definitions.library[&model.rig]
            .rig()
            .and_then(|rig| rig.leg_length())
            .map(|legs| legs * model.scale);
        let [walk, run] = match legs {
            // Its feet are planted whatever the stride, so that is kept to what its legs can make.
            Some(legs) => [
                (walk, Pace::BUILT_IN.walk, 1.3),
                (run, Pace::BUILT_IN.run, 2.2),
            ]
            .map(|(own, built_in, least)| {
                let built_in = built_in * legs / BUILT_IN_LEGS;
                own.map_or(built_in, |own| own.clamp(least * legs, 1.25 * built_in))
            }),
            None => [
                walk.or(run).unwrap_or(Pace::BUILT_IN.walk),
                run.or(walk).unwrap_or(Pace::BUILT_IN.run),
            ],
        }
        .map(|metres| metres.clamp(ranges::STRIDE.min, ranges::STRIDE.max));
        Ok(Model {
            pace: Pace { walk, run },
            ..model
        })
    }

    /// Gives a character a model, or with `None` the built-in body. After an error it is as it was.
    pub(crate) fn set_model(
        &self,
        run: &Run,
        id: Id,
        choice: Option<ModelChoice>,
    ) -> Result<bool, String> {
        let model = self.prepare_model(run, choice)?;
        let worn = self.refitted_clothes(id, model.as_ref().map(|(choice, _)| choice))?;
        let is_there = self.world.borrow_mut().set_model(id, Some(run.id), model);
        self.set_clothes(id, worn);
        Ok(is_there)
    }

    /// Reads all that a model needs, so that putting it on can't fail.
    pub(crate) fn prepare_model(
        &self,
        run: &Run,
        choice: Option<ModelChoice>,
    ) -> Result<Option<(ModelChoice, RiggedModel)>, String> {
        let Some(choice) = choice else {
            return Ok(None);
        };
        let fitted = self.fit(&choice)?;
        if let Some(advice) = &fitted.advice {
            self.logger.advise(run, advice, || advice.clone());
        }
        Ok(Some((choice, fitted.model.clone())))
    }

    /// Gives a prop the rig of its model, if it has none yet.
    pub(crate) fn rig_prop(&self, id: Id) -> Result<(), String> {
        let world = self.world.borrow();
        let Some(prop) = world
            .props
            .get(id)
            .filter(|_| world.model_choice(id).is_none())
        else {
            return Ok(());
        };
        let scale = prop.entity().look.scale.max_element().log2().ceil().exp2();
        let choice = ModelChoice {
            name: prop.model().into(),
            base: None,
            scale: Some(scale.to_bits()),
            is_prop: true,
        };
        drop(world);
        let model = self.fit(&choice)?.model.clone();
        self.world
            .borrow_mut()
            .set_model(id, None, Some((choice, model)));
        Ok(())
    }

    /// The names of the meshes of an entity's model.
    pub(crate) fn part_names(&self, id: Id) -> Vec<String> {
        self.fitted_of(id)
            .map(|fitted| fitted.rig.parts.clone())
            .unwrap_or_default()
    }

    /// An entity's model, unless it has none or that can no longer be read.
    pub(super) fn fitted_of(&self, id: Id) -> Option<Rc<Fitted>> {
        let choice = self.world.borrow().model_choice(id).cloned()?;
        let rig = self
            .world
            .borrow()
            .last_record(id)?
            .entity
            .appearance()
            .model()?
            .rig;
        self.fit(&choice)
            .ok()
            .filter(|fitted| fitted.model.model.rig == rig)
    }

    fn garment(&self, name: &str, wearer: Option<&ModelChoice>) -> Result<DefinitionId, String> {
        let wearer = wearer.map(|choice| self.fit(choice)).transpose()?;
        let source = self.source(name, Usage::Character, &JointMap::new())?;
        let reading = self.read_worn(&source, wearer.as_ref().map(|fitted| &fitted.source))?;
        Ok(self.keep(reading.id, &reading.asset))
    }

    /// Puts a garment in one of a character's slots, or with `None` takes it off.
    pub(crate) fn wear(
        &self,
        run: &Run,
        id: Id,
        slot: &str,
        model: Option<&str>,
    ) -> Result<bool, String> {
        let wearer = self.world.borrow().model_choice(id).cloned();
        let worn = model
            .map(|model| {
                Ok::<_, String>(Worn {
                    slot: slot.into(),
                    model: model.into(),
                    rig: self.garment(model, wearer.as_ref())?,
                })
            })
            .transpose()?;
        let world = &mut *self.world.borrow_mut();
        let others = world
            .record(id)
            .into_iter()
            .flat_map(|record| &record.entity.appearance().worn)
            .filter(|worn| worn.slot != slot);
        if worn.is_some() && others.count() >= ranges::MAX_WORN {
            return Err(format!(
                "a character can wear at most {} things",
                ranges::MAX_WORN
            ));
        }
        Ok(
            world.dress(id, run.id, Aspect::Worn(slot.into()), |appearance| {
                appearance.worn.extend(worn);
                appearance.worn.sort_by(|a, b| a.slot.cmp(&b.slot));
            }),
        )
    }

    /// What a character wears, bound to another model.
    fn refitted_clothes(&self, id: Id, wearer: Option<&ModelChoice>) -> Result<Vec<Worn>, String> {
        let worn = self
            .world
            .borrow()
            .record(id)
            .map(|record| record.entity.appearance().worn.clone())
            .unwrap_or_default();
        let refit = |worn: Worn| match self.garment(&worn.model, wearer) {
            Ok(rig) => Ok(Worn { rig, ..worn }),
            Err(problem) => Err(format!(
                "what it wears as {} doesn't fit: {problem}",
                quote(&worn.slot)
            )),
        };
        worn.into_iter().map(refit).collect()
    }

    fn set_clothes(&self, id: Id, worn: Vec<Worn>) {
        let world = &mut *self.world.borrow_mut();
        if world
            .record(id)
            .is_some_and(|record| record.entity.appearance().worn != worn)
            && let Some(record) = world.change(id, PartName::Appearance)
        {
            record.entity.appearance_mut().worn = worn;
        }
    }

    /// Forgets all that has been read, and gives each entity the files that its names now stand for.
    pub(super) fn refit_all(&self, cause: &Run) {
        self.forget_rigs();
        self.refit(cause, |_| true);
    }

    fn forget_rigs(&self) {
        self.models.rigs.forget();
        self.models.sharing.forget();
        self.models.bases.fitted.take();
        self.world.borrow_mut().definitions.unpin_all();
    }

    /// A stop may have taken a character's model away from under its clothes. Those whose files have
    /// gone stay as they are, since a restart brings the files back.
    pub(super) fn refit_after_stop(&self, had_files: bool) {
        if had_files {
            self.forget_rigs();
            self.models.bases.revision.update(|revision| revision + 1);
        }
        let bare = Vec::from_iter(
            self.world
                .borrow()
                .dressed()
                .into_iter()
                .filter(|&id| self.world.borrow().model_choice(id).is_none()),
        );
        for id in bare {
            self.refitted_clothes(id, None)
                .into_iter()
                .for_each(|worn| self.set_clothes(id, worn));
        }
    }

    /// Fits some models again. An entity whose files can't be used keeps what it has.
    pub(super) fn refit(&self, cause: &Run, applies: impl Fn(&ModelChoice) -> bool) {
        self.models
            .bases
            .fitted
            .borrow_mut()
            .retain(|choice, _| !applies(choice));
        self.models.bases.revision.update(|revision| revision + 1);
        let (dressed, mut problems) = (
            self.world.borrow().dressed(),
            std::collections::BTreeSet::new(),
        );
        for id in dressed {
            let choice = self.world.borrow().model_choice(id).cloned();
            // A base that went with its resource is defined again once that has started.
            if choice.as_ref().is_some_and(|choice| {
                !applies(choice)
                    || choice
                        .base
                        .as_ref()
                        .is_some_and(|base| self.base(base).is_err())
            }) {
                continue;
            }
            let refitted = self
                .prepare_model(cause, choice.clone())
                .and_then(|model| Ok((model, self.refitted_clothes(id, choice.as_ref())?)));
            match refitted {
                Ok((model, worn)) => {
                    self.world.borrow_mut().set_model(id, None, model);
                    self.set_clothes(id, worn);
                }
                Err(problem) => _ = problems.insert(problem),
            }
        }
        for problem in problems {
            self.logger.log(
                Level::Warn,
                Some(cause.name()),
                &format!("{problem}. Those who have it keep their last model"),
            );
        }
    }
}

/// The scale of a model that is given none, and what to tell the scripter about its size.
fn likely_scale(source: &Source, reading: &Reading) -> (f64, Option<String>) {
    let height = f64::from(reading.rig().height);
    if (LIKELY_HEIGHTS.0..LIKELY_HEIGHTS.1).contains(&height) {
        return (1.0, None);
    }
    let scale = 10f64
        .powf((1.3 / height).log10().round())
        .clamp(ranges::MODEL_SCALE.min, ranges::MODEL_SCALE.max);
    let is_tall = format!("{} is {height:.2} m tall", source.path());
    // A person has a known size, but an animal might be a whale or an ant.
    if reading.rig().humanoid.is_empty() {
        (
            1.0,
            (height > 1.0).then(|| {
                format!(
                    "{is_tall}. If it was saved in another unit, give it a scale such as {scale}"
                )
            }),
        )
    } else {
        (
            scale,
            Some(format!(
                "{is_tall}, so it is given the scale {scale}. Give it a scale to choose another"
            )),
        )
    }
}
