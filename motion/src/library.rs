//! What can be played, by id: single animations and blend spaces.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Animation, Clip, Skeleton};

/// The most animations in one blend space.
pub const MAX_BLEND_MEMBERS: usize = 16;

/// Names a [`Definition`] by a hash of its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefinitionId(pub u64);

/// Something playable: one animation, or several placed in a blend space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// What scripts play it by. Empty for a pose animation.
    pub name: String,
    /// 1 to [`MAX_BLEND_MEMBERS`] animations, each with its place. A 1D space has every y at 0.
    pub members: Vec<(Animation, DVec2)>,
}

impl Definition {
    /// One animation on its own.
    pub fn single(name: impl Into<String>, animation: Animation) -> Self {
        Self {
            name: name.into(),
            members: vec![(animation, DVec2::ZERO)],
        }
    }
}

/// A [`Definition`] ready to sample.
#[derive(Clone, Debug)]
pub struct Playable {
    name: String,
    /// Shared, so that copying a [`Library`] copies no animation.
    members: Arc<[(Clip, DVec2)]>,
}

/// A [`Playable`] at one place of its blend space.
#[derive(Clone, Copy, Debug)]
pub struct Mix<'a> {
    playable: &'a Playable,
    weights: [f64; MAX_BLEND_MEMBERS],
}

impl Playable {
    /// Lays out a valid definition.
    pub fn new(definition: &Definition, skeleton: &Skeleton) -> Self {
        let members = definition
            .members
            .iter()
            .map(|(animation, at)| (Clip::new(animation, skeleton), *at));
        Self {
            name: definition.name.clone(),
            members: members.collect(),
        }
    }

    /// What scripts play it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Weighs the members by gradient bands: exact at each member, linear between neighbours in 1D, and level
    /// beyond the outermost.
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
        weights[..self.members.len()]
            .iter_mut()
            .for_each(|weight| *weight /= total);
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

    /// The member that gives the events, the prop keys and the lash.
    pub fn heaviest(&self) -> &'a Clip {
        let first = (&self.playable.members[0].0, 0.0);
        self.members()
            .fold(
                first,
                |best, next| if next.1 > best.1 { next } else { best },
            )
            .0
    }

    /// One cycle in seconds: the weighted mean over the members that move.
    pub fn length(&self) -> f64 {
        let moving = self.members().filter(|(clip, _)| clip.length() > 0.0);
        let (sum, total) = moving.fold((0.0, 0.0), |(sum, total), (clip, w)| {
            (sum + clip.length() * w, total + w)
        });
        if total > 0.0 { sum / total } else { 0.0 }
    }

    /// What scripts play it by.
    pub fn name(&self) -> &'a str {
        self.playable.name()
    }
}

/// Everything playable that one side knows.
pub type Library = HashMap<DefinitionId, Playable>;
