//! Converts a model's clip to an animation, and reports how accurate the result is.

use std::sync::Arc;

use glam::DVec2;
use whipcord_entities::text::quote;
use whipcord_motion::{
    Actor, Animation, AnimationState, Body, Definition, DefinitionId, Library, MAX_CLIP_SECONDS,
    Playable, Playhead, Playing, Poser, Skeleton, Stance,
};

use crate::error::{Error, Result};
use crate::file::{Curves, Model};
use crate::loops::Stretch;
use crate::matching::JointMap;
use crate::rigs::{self, Rig, missing_limbs};
use crate::sampled::{Limits, SampledMotion};

const DEFAULT_RATE: f64 = 60.0;

/// How to import a clip.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The limits that the result must fit.
    pub limits: Limits,
    /// How many times a second the clip is sampled before keys are chosen, from 1 to 240.
    pub rate: f64,
    /// Where to start, in seconds from the clip's first key.
    pub from: f64,
    /// Where to end, in seconds of the clip. `None` means the clip's end.
    pub to: Option<f64>,
    /// Whether the result loops. `None` means that it loops if its last pose matches its first.
    pub looped: Option<bool>,
    /// Whether to bake a loop out of it.
    pub bake_loop: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::STUDIO,
            rate: DEFAULT_RATE,
            from: 0.0,
            to: None,
            looped: None,
            bake_loop: false,
        }
    }
}

/// The angle in degrees between our upper arms, forearms, thighs and shins and those of the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AngleError {
    /// The mean over all limbs and times.
    pub mean: f64,
    /// The largest angle of any limb at any time.
    pub max: f64,
}

/// An imported clip.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The result.
    pub animation: Animation,
    /// The paired joints that the animation omits, because they don't move or are over the limit.
    pub left_out: Vec<String>,
    /// The error, measured between the keys.
    pub error: AngleError,
    /// The part of the clip that a baked loop came from.
    pub stretch: Option<Stretch>,
}

/// A model's rig, paired with a skeleton. One retargeter can import any number of clips. If the
/// model has several rigs, each clip is taken from the first one that it moves.
///
/// ```
/// use whipcord_motion::Skeleton;
/// use whipcord_retarget::{JointMap, Model, Options, figure::Figure};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("figure.glb");
/// # std::fs::write(&path, Figure::default().glb())?;
/// let model = Model::open(&path, folder.path())?;
/// let retargeter = model.retargeter(&Skeleton::humanoid(), &JointMap::new())?;
/// assert!(retargeter.missing_limbs().is_empty());
///
/// let first_half = Options { to: Some(0.5), ..Options::default() };
/// let imported = retargeter.import("Raise", &first_half)?;
/// assert_eq!(imported.animation.length(), 0.5);
/// assert!(imported.error.max < 2.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Retargeter<'a> {
    model: &'a Model,
    /// Never empty.
    rigs: Vec<Arc<Rig>>,
}

impl Model {
    /// Pairs the model's rig with a skeleton. `map` adds or changes pairs.
    pub fn retargeter(&self, skeleton: &Skeleton, map: &JointMap) -> Result<Retargeter<'_>> {
        let rigs = rigs::find(self, skeleton, map)?;
        Ok(Retargeter {
            model: self,
            rigs: rigs.into_iter().map(Arc::new).collect(),
        })
    }
}

impl Retargeter<'_> {
    /// Returns a retargeter for only the rig that a clip moves. [`pairs`](Self::pairs) and the other
    /// lists then describe that rig, and not the model's first.
    pub fn for_clip(&self, name: &str) -> Result<Self> {
        let mut chosen = &self.rigs[0];
        if self.rigs.len() > 1 {
            let (clip, mut most) = (self.model.find_clip(name)?, None);
            for rig in &self.rigs {
                let curves = Curves::read(self.model, clip, &rig.binding.subtree)?;
                let effect = Some((rig.binding.effect(&curves), !curves.is_empty()));
                if effect > most {
                    (chosen, most) = (rig, effect);
                }
            }
        }
        Ok(Self {
            model: self.model,
            rigs: vec![chosen.clone()],
        })
    }

    /// Says what had to be assumed about the rig, and so may make its clips look wrong.
    pub fn warnings(&self) -> &[String] {
        &self.rig().warnings
    }

    fn rig(&self) -> &Rig {
        &self.rigs[0]
    }

    /// Imports a clip for a server to send, within [`Limits::CLIP`]. The result loops if its last
    /// pose matches its first.
    pub fn clip(&self, name: &str) -> Result<Animation> {
        let (motion, _) = self.for_clip(name)?.sample(name, &Options::default())?;
        Ok(motion
            .keyed(
                &self.rig().binding.skeleton,
                Limits::CLIP,
                motion.is_seamless(),
            )?
            .0)
    }

    /// Imports a clip and measures how accurate the result is.
    pub fn import(&self, name: &str, options: &Options) -> Result<Imported> {
        let moved = self.for_clip(name)?;
        let (mut motion, curves) = moved.sample(name, options)?;
        let mut stretch = None;
        if options.bake_loop {
            let (baked, part) = motion.looped(&self.rig().binding.skeleton)?;
            (motion, stretch) = (
                baked,
                Some(Stretch {
                    from: part.from + options.from,
                    to: part.to + options.from,
                    ..part
                }),
            );
        }
        check_length(name, motion.seconds, options.limits.seconds)?;
        let looped = options.looped.unwrap_or_else(|| motion.is_seamless());
        let (animation, left_out) =
            motion.keyed(&self.rig().binding.skeleton, options.limits, looped)?;
        let error = moved.error(
            &animation,
            &curves,
            stretch.map_or(options.from, |stretch| stretch.from),
        );
        Ok(Imported {
            animation,
            left_out,
            error,
            stretch,
        })
    }

    /// Lists our joints in order, each with the name of its node if it has one.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let node = |joint: &str| {
            self.rig()
                .pairs
                .get(joint)
                .map(|&node| self.model.nodes.0[node].name.as_str())
        };
        self.rig()
            .binding
            .skeleton
            .joints()
            .iter()
            .map(move |joint| (joint.name.as_str(), node(&joint.name)))
    }

    /// Lists the model's joints that are not paired with one of ours.
    pub fn unpaired_nodes(&self) -> Vec<&str> {
        let unpaired = self.rig().unpaired.iter();
        unpaired
            .map(|&node| self.model.nodes.0[node].name.as_str())
            .collect()
    }

    /// The upper arms, forearms, thighs and shins that have no node, and so won't move.
    pub fn missing_limbs(&self) -> Vec<String> {
        missing_limbs(&self.rig().pairs)
    }

    fn sample(&self, name: &str, options: &Options) -> Result<(SampledMotion, Curves)> {
        let curves = Curves::read(
            self.model,
            self.model.find_clip(name)?,
            &self.rig().binding.subtree,
        )?;
        let (from, to) = (
            options.from,
            options
                .to
                .map_or(curves.seconds, |to| to.min(curves.seconds)),
        );
        if curves.is_empty() {
            return Err(Error::Clip(format!(
                "the clip {} moves none of the body's joints",
                quote(name)
            )));
        } else if !(0.0..=to).contains(&from) {
            return Err(Error::Clip(format!(
                "{} lasts {:.3} s, so it has no part from {from} to {to:.3} s",
                quote(name),
                curves.seconds
            )));
        }
        check_length(name, to - from, MAX_CLIP_SECONDS)?;
        let rate = options.rate.clamp(1.0, 240.0);
        let mut motion =
            SampledMotion::sample(self.rig().binding.joints(), to - from, rate, |time| {
                self.rig().binding.frame(&curves, from + time)
            });
        // Some rigs rest with their hips at the origin, and rely on their clips to lift them onto
        // the floor.
        let sunk = -self.rig().binding.feet_at_rest;
        if sunk > 0.5
            && motion
                .frames
                .iter()
                .any(|frame| (frame.hips.z - sunk).abs() < 0.25)
            && motion.frames[0].hips.z > 0.1
        {
            for frame in &mut motion.frames {
                frame.hips.z -= sunk + 0.08;
            }
        }
        Ok((motion, curves))
    }

    /// Measures the error by playing the animation as a client would, at times between the samples.
    fn error(&self, animation: &Animation, curves: &Curves, from: f64) -> AngleError {
        let mut poser = Poser::new(self.rig().binding.skeleton.clone());
        let (id, definition) = (DefinitionId(0), Definition::single("", animation.clone()));
        let library = Library::from([(id, Playable::new(&definition, poser.skeleton()))]);
        let head = Playhead {
            start: 0.0,
            offset: 0.0,
            speed: 1.0,
        };
        let playing = Playing {
            take: 0,
            definition: Some(id),
            head,
            looped: animation.looped,
            blend_at: DVec2::ZERO,
        };
        let state = AnimationState {
            pose: Some(playing),
            ..AnimationState::default()
        };
        let (mut body, mut errors) = (Body::default(), Vec::new());
        let steps = (animation.length() * DEFAULT_RATE).round().max(1.0);
        for time in
            (0..steps as u32).map(|step| (f64::from(step) + 0.5) / steps * animation.length())
        {
            let actor = Actor {
                id: 0,
                stance: Stance::default(),
                performance: &state,
            };
            poser.pose(actor, &library, &(), time, &mut body);
            errors.extend(
                self.rig()
                    .binding
                    .limb_errors(curves, from + time, &body.joints),
            );
        }
        AngleError {
            mean: errors.iter().sum::<f64>() / errors.len().max(1) as f64,
            max: errors.into_iter().fold(0.0, f64::max),
        }
    }
}

fn check_length(name: &str, seconds: f64, most: f64) -> Result<()> {
    if seconds <= most + 1e-3 {
        return Ok(());
    }
    Err(Error::Clip(format!(
        "{} lasts {seconds:.1} s, and the limit is {most} s; take a part of it",
        quote(name)
    )))
}
