//! The library of playable definitions: single animations and blend spaces, looked up by id.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::rig::{Rig, RigSpec, Tracks};
use crate::{Animation, Clip, Skeleton};

/// The most animations in one blend space.
pub const MAX_BLEND_MEMBERS: usize = 16;

/// Names a [`Definition`] by a hash of its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefinitionId(pub u64);

/// Something playable: one animation, or several placed in a blend space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The name that scripts play it by. It is empty for a pose animation.
    pub name: String,
    /// 1 to [`MAX_BLEND_MEMBERS`] animations, each with its place. A 1D space has every y at 0.
    pub members: Vec<(Animation, DVec2)>,
}

impl Definition {
    /// Makes a definition that has one animation.
    pub fn single(name: impl Into<String>, animation: Animation) -> Self {
        Self {
            name: name.into(),
            members: vec![(animation, DVec2::ZERO)],
        }
    }
}

/// Something that has been made from a model's file. Like a [`Definition`], it is named by its hash.
#[derive(Clone, Debug, PartialEq)]
pub enum Asset {
    /// A model's nodes.
    Rig(Arc<RigSpec>),
    /// A definition, and what each of its members does to the nodes of one rig.
    Clips(Definition, Vec<Arc<Tracks>>),
}

/// A [`Definition`] ready to sample.
///
/// ```
/// use glam::DVec2;
/// use whipcord_motion::{Animation, Definition, Key, Playable, Skeleton};
///
/// let lasting = |time| Animation::new(vec![Key::default(), Key { time, ..Key::default() }]);
/// let members = vec![(lasting(1.0), DVec2::ZERO), (lasting(3.0), DVec2::X)];
/// let space = Playable::new(&Definition { name: "sway".into(), members }, &Skeleton::humanoid());
///
/// let mix = space.mix(DVec2::new(0.25, 0.0));
/// let weights: Vec<f64> = mix.members().map(|(_, weight)| weight).collect();
/// assert_eq!(weights, [0.75, 0.25]);
/// assert_eq!(mix.length(), 1.5);
/// ```
#[derive(Clone, Debug)]
pub struct Playable {
    name: String,
    /// Shared, so that copying a [`Library`] copies no animation.
    members: Arc<[(Clip, DVec2)]>,
    rig: Option<Arc<Rig>>,
}

/// The weights of a [`Playable`]'s members at one position in its blend space.
#[derive(Clone, Copy, Debug)]
pub struct Mix<'a> {
    playable: &'a Playable,
    weights: [f64; MAX_BLEND_MEMBERS],
}

impl Playable {
    /// Prepares a valid definition for sampling.
    pub fn new(definition: &Definition, skeleton: &Skeleton) -> Self {
        Self::with_tracks(definition, &[], skeleton)
    }

    fn with_tracks(definition: &Definition, tracks: &[Arc<Tracks>], skeleton: &Skeleton) -> Self {
        debug_assert!(definition.members.len() <= MAX_BLEND_MEMBERS);
        let members = definition
            .members
            .iter()
            .enumerate()
            .map(|(index, (animation, at))| {
                let mut clip = Clip::new(animation, skeleton);
                clip.tracks = tracks.get(index).cloned();
                (clip, *at)
            });
        Self {
            name: definition.name.clone(),
            members: members.collect(),
            rig: None,
        }
    }

    /// Prepares a valid asset. A rig is kept in the library because it is shared and forgotten just as
    /// an animation is. Playing one moves nothing.
    pub fn of_asset(asset: &Asset, skeleton: &Skeleton) -> Self {
        match asset {
            Asset::Clips(definition, tracks) => Self::with_tracks(definition, tracks, skeleton),
            Asset::Rig(spec) => Self {
                rig: Some(Arc::new(Rig::new(RigSpec::clone(spec), skeleton))),
                ..Self::new(
                    &Definition::single("", Animation::new(vec![crate::Key::default()])),
                    skeleton,
                )
            },
        }
    }

    /// The rig that it stands for, if it is one.
    pub fn rig(&self) -> Option<&Arc<Rig>> {
        self.rig.as_ref()
    }

    /// The tracks of each member, if it was made for a rig.
    pub fn tracks(&self) -> impl Iterator<Item = &Arc<Tracks>> {
        self.members
            .iter()
            .filter_map(|(clip, _)| clip.tracks.as_ref())
    }

    pub(crate) fn first(&self) -> &Clip {
        &self.members[0].0
    }

    /// Returns the name that scripts play it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Weights the members with gradient band interpolation. A member has the full weight at its
    /// own position. In 1D the weights are linear between neighbours, and constant beyond the
    /// outermost members.
    pub fn mix(&self, at: DVec2) -> Mix<'_> {
        let mut weights = [0.0; MAX_BLEND_MEMBERS];
        for (weight, (_, own)) in weights.iter_mut().zip(self.members.iter()) {
            let others = self
                .members
                .iter()
                .map(|(_, other)| *other - *own)
                .filter(|step| *step != DVec2::ZERO);
            *weight = others
                .map(|step| 1.0 - (at - *own).dot(step) / step.length_squared())
                .fold(1.0, f64::min)
                .max(0.0);
        }
        // The nearest member's weight is at least a half, so the total is never 0.
        let total: f64 = weights[..self.members.len()].iter().sum();
        for weight in &mut weights[..self.members.len()] {
            *weight /= total;
        }
        Mix {
            playable: self,
            weights,
        }
    }
}

impl<'a> Mix<'a> {
    /// The members that take part, with weights that add up to 1.
    pub fn members(&self) -> impl Iterator<Item = (&'a Clip, f64)> {
        let clips = self.playable.members.iter().map(|(clip, _)| clip);
        clips
            .zip(self.weights.iter().copied())
            .filter(|&(_, weight)| weight > 0.0)
    }

    /// Returns the member with the greatest weight. It supplies the events, the prop keys and the
    /// lash.
    pub fn heaviest(&self) -> &'a Clip {
        let first = (&self.playable.members[0].0, 0.0);
        self.members()
            .fold(
                first,
                |best, next| if next.1 > best.1 { next } else { best },
            )
            .0
    }

    /// Returns the length of one cycle in seconds: the weighted mean of the members' lengths,
    /// leaving out held poses.
    pub fn length(&self) -> f64 {
        let moving = self.members().filter(|(clip, _)| clip.length() > 0.0);
        let (sum, total) = moving.fold((0.0, 0.0), |(sum, total), (clip, w)| {
            (sum + clip.length() * w, total + w)
        });
        if total > 0.0 { sum / total } else { 0.0 }
    }

    /// Returns the name that scripts play it by.
    pub fn name(&self) -> &'a str {
        self.playable.name()
    }
}

/// All the definitions that a server or a client knows, by id.
pub type Library = HashMap<DefinitionId, Playable>;
