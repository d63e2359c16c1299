//! From a model's clip to an animation, with a report.

use glam::{DVec2, DVec3};
use whipcord_motion::{
    Actor, Animation, AnimationState, Body, Definition, DefinitionId, Library, MAX_CLIP_SECONDS,
    Playable, Playhead, Playing, Poser, Skeleton, Stance,
};
use whipcord_protocol::quote;

use crate::binding::{Binding, LIMBS};
use crate::error::{Error, Result, some_of};
use crate::file::{Curves, Model};
use crate::loops::Stretch;
use crate::matching::{JointMap, Pairs, SIDES, pair};
use crate::take::{Limits, Take};

const DEFAULT_RATE: f64 = 60.0;

/// How to import a clip.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What the result must fit.
    pub limits: Limits,
    /// The samples a second that keys are chosen from, 1 to 240.
    pub rate: f64,
    /// Where to start, in seconds of the clip.
    pub from: f64,
    /// Where to end, if before the clip does.
    pub to: Option<f64>,
    /// Whether it loops. By default it does if it ends as it starts.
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

/// How far our upper arms, forearms, thighs and shins point from the file's, in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AngleError {
    /// Over all limbs and times.
    pub mean: f64,
    /// Of any limb at any time.
    pub max: f64,
}

/// An imported clip.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The result.
    pub animation: Animation,
    /// Paired joints that it doesn't name: the still ones, and those past the limit.
    pub left_out: Vec<String>,
    /// Measured between the keys.
    pub error: AngleError,
    /// The part of the clip that a baked loop came from.
    pub stretch: Option<Stretch>,
}

/// A model's rig, paired with a skeleton. Make one, and take any number of clips from it.
pub struct Retargeter<'a> {
    model: &'a Model,
    pairs: Pairs,
    binding: Binding,
}

impl Model {
    /// Pairs the model's rig with a skeleton. `map` adds or changes pairs.
    pub fn retargeter(&self, skeleton: &Skeleton, map: &JointMap) -> Result<Retargeter<'_>> {
        let (nodes, pairs) = (&self.nodes, pair(&self.nodes, skeleton, map)?);
        let missing = missing_limbs(&pairs);
        let trunk = pairs
            .get("Hips")
            .zip(pairs.get("Head"))
            .map(|(&hips, &head)| nodes.place(head) - nodes.place(hips));
        // With some limbs missing, it may be half a person or a whole animal.
        let is_level = trunk.is_some_and(|trunk| trunk.angle_between(DVec3::Y).to_degrees() > 45.0);
        if map.is_empty() && (missing.len() == 2 * LIMBS.len() || (!missing.is_empty() && is_level))
        {
            let joints: Vec<&str> = nodes
                .0
                .iter()
                .filter(|node| node.is_joint)
                .map(|node| node.name.as_str())
                .collect();
            let all = || some_of(nodes.0.iter().map(|node| node.name.as_str()));
            return Err(match (joints.is_empty(), pairs.is_empty()) {
                (true, true) => Error::NoSkeleton,
                (true, false) => Error::NotHumanoid {
                    missing: missing.join(", "),
                    joints: all(),
                },
                _ => Error::NotHumanoid {
                    missing: missing.join(", "),
                    joints: some_of(joints),
                },
            });
        }
        Ok(Retargeter {
            model: self,
            binding: Binding::new(nodes, &pairs, skeleton)?,
            pairs,
        })
    }
}

fn missing_limbs(pairs: &Pairs) -> Vec<String> {
    let limbs = SIDES
        .iter()
        .flat_map(|(side, _)| LIMBS.map(|limb| format!("{side}{limb}")));
    limbs.filter(|limb| !pairs.contains_key(limb)).collect()
}

impl Retargeter<'_> {
    /// A clip for a server to send, within [`Limits::CLIP`]. It is `looped` if it ends as it starts.
    pub fn clip(&self, name: &str) -> Result<Animation> {
        let (take, _) = self.take(name, &Options::default())?;
        Ok(take
            .keyed(&self.binding.skeleton, Limits::CLIP, take.is_seamless())?
            .0)
    }

    /// A clip, with how well it came out.
    pub fn import(&self, name: &str, options: &Options) -> Result<Imported> {
        let (mut take, curves) = self.take(name, options)?;
        let mut stretch = None;
        if options.bake_loop {
            let (baked, part) = take.looped(&self.binding.skeleton)?;
            (take, stretch) = (
                baked,
                Some(Stretch {
                    from: part.from + options.from,
                    to: part.to + options.from,
                    ..part
                }),
            );
        }
        check_length(name, take.seconds, options.limits.seconds)?;
        let looped = options.looped.unwrap_or_else(|| take.is_seamless());
        let (animation, left_out) = take.keyed(&self.binding.skeleton, options.limits, looped)?;
        let error = self.error(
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

    /// Our joints in order, each with its node's name if it has one.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let node = |joint: &str| {
            self.pairs
                .get(joint)
                .map(|&node| self.model.nodes.0[node].name.as_str())
        };
        self.binding
            .skeleton
            .joints()
            .iter()
            .map(move |joint| (joint.name.as_str(), node(&joint.name)))
    }

    /// The model's joints that none of ours follows.
    pub fn unpaired_nodes(&self) -> Vec<&str> {
        let joints = self.binding.skeleton.joints();
        let paired: Vec<usize> = joints
            .iter()
            .filter_map(|joint| self.pairs.get(&joint.name).copied())
            .collect();
        let nodes = self.model.nodes.0.iter().enumerate();
        let unpaired = nodes
            .filter(|(index, node)| (node.is_joint || node.is_animated) && !paired.contains(index));
        unpaired.map(|(_, node)| node.name.as_str()).collect()
    }

    /// The upper arms, forearms, thighs and shins that have no node, and so won't move.
    pub fn missing_limbs(&self) -> Vec<String> {
        missing_limbs(&self.pairs)
    }

    fn take(&self, name: &str, options: &Options) -> Result<(Take, Curves)> {
        let curves = Curves::read(
            self.model,
            self.model.find_clip(name)?,
            &self.binding.subtree,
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
        let mut take = Take::sample(self.binding.joints(), to - from, rate, |time| {
            self.binding.frame(&curves, from + time)
        });
        // Some rigs rest with their hips at the origin, and are only stood on the floor by their clips.
        let sunk = -self.binding.feet_at_rest;
        if sunk > 0.5
            && take
                .frames
                .iter()
                .any(|frame| (frame.hips.z - sunk).abs() < 0.25)
            && take.frames[0].hips.z > 0.1
        {
            take.frames
                .iter_mut()
                .for_each(|frame| frame.hips.z -= sunk + 0.08);
        }
        Ok((take, curves))
    }

    /// Plays the animation as a client would, at times between its samples.
    fn error(&self, animation: &Animation, curves: &Curves, from: f64) -> AngleError {
        let mut poser = Poser::new(self.binding.skeleton.clone());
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
        let performance = AnimationState {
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
                performance: &performance,
            };
            poser.pose(actor, &library, &(), time, &mut body);
            errors.extend(self.binding.limb_errors(curves, from + time, &body.joints));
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
