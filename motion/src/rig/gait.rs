//! A character's model, and the clips with which it gets about.

use super::Cycle;
use crate::footing::Footing;
use crate::{Clip, DefinitionId, Library, Pace, WALK_SPEED, smoothstep};

/// What a clip of a gait is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its movement")]
pub enum GaitRole {
    Idle,
    Walk,
    Run,
    Back,
    Left,
    Right,
    Jump,
    Fall,
    Death,
}

impl GaitRole {
    /// Every role with its name, in the order of [`Model::gait`].
    pub const ALL: [(&str, Self); 9] = [
        ("idle", Self::Idle),
        ("walk", Self::Walk),
        ("run", Self::Run),
        ("back", Self::Back),
        ("left", Self::Left),
        ("right", Self::Right),
        ("jump", Self::Jump),
        ("fall", Self::Fall),
        ("death", Self::Death),
    ];
}

/// One clip of a gait.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GaitClip {
    /// Its definition in the library.
    pub id: DefinitionId,
    /// Where its stride is.
    pub cycle: Cycle,
}

/// What poses an entity that has a model with a rig.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The rig's id in the library.
    pub rig: DefinitionId,
    /// A character's scale. A prop has its own.
    pub scale: f64,
    /// With that scale.
    pub pace: Pace,
    /// By [`GaitRole`]. A humanoid that lacks a clip moves as the built-in body does.
    pub gait: [Option<GaitClip>; 9],
}

/// A clip at a time, or with `None` the built-in body's gait; and its weight.
pub(crate) type GaitPart<'a> = (Option<(&'a Clip, f64)>, f64);

impl Model {
    /// A model that stands as its file has it.
    pub fn still(rig: DefinitionId) -> Self {
        Self {
            rig,
            scale: 1.0,
            pace: Pace::BUILT_IN,
            gait: [None; 9],
        }
    }

    /// The rig and the clips that it needs from the library.
    pub fn definitions(&self) -> impl Iterator<Item = DefinitionId> {
        [self.rig]
            .into_iter()
            .chain(self.gait.iter().flatten().map(|clip| clip.id))
    }

    pub(crate) fn clip<'a>(
        &self,
        role: GaitRole,
        library: &'a Library,
    ) -> Option<(&'a Clip, Cycle)> {
        let clip = self.gait[role as usize]?;
        Some((library.get(&clip.id)?.first(), clip.cycle))
    }

    /// The share of its steps that a sideways clip makes, and that clip's role.
    pub(crate) fn sideways(&self, footing: &Footing) -> (f64, GaitRole) {
        let way = footing.velocity.truncate().normalize_or_zero();
        let role = if way.x > 0.0 {
            GaitRole::Right
        } else {
            GaitRole::Left
        };
        (
            self.gait[role as usize].map_or(0.0, |_| way.x * way.x),
            role,
        )
    }

    /// The clips of the gait at this moment. Their weights add up to 1.
    pub(crate) fn gait_parts<'a>(
        &self,
        library: &'a Library,
        footing: &Footing,
        stride: f64,
        now: f64,
    ) -> [GaitPart<'a>; 7] {
        let clip = |role| self.clip(role, library);
        let speed = footing.velocity.truncate().length();
        // This shortens a slow walk's steps just as much as its cadence expects.
        let moving = (speed / WALK_SPEED).min(1.0).sqrt();
        let (side, side_role) = self.sideways(footing);
        let back = if footing.is_backward && clip(GaitRole::Back).is_some() {
            1.0 - side
        } else {
            0.0
        };
        let (run, ahead) = (self.pace.run_weight(speed), 1.0 - side - back);
        let falling = smoothstep((-footing.velocity.z - 4.0) / 2.0);

        let looping = |(clip, _): (&'a Clip, _)| (clip, now.rem_euclid(clip.length().max(1e-3)));
        let stepping = |found: Option<(&'a Clip, Cycle)>, phase: f64| {
            found.map(|(clip, cycle)| (clip, cycle.time(phase)))
        };
        // The stride runs backwards when the body does, and these clips must still play forwards.
        let onward = if footing.is_backward { -stride } else { stride };
        // The top of a jump is in the middle of its clip.
        let jumping = |(clip, _): (&'a Clip, _)| {
            (
                clip,
                clip.length() * (0.5 - footing.velocity.z / 24.0).clamp(0.3, 0.7),
            )
        };
        let (jump, fall) = (
            clip(GaitRole::Jump).map(jumping),
            clip(GaitRole::Fall).map(looping),
        );
        let (walk, runs) = (clip(GaitRole::Walk), clip(GaitRole::Run));
        let (grounded, steps) = (1.0 - footing.air, (1.0 - footing.air) * moving);
        [
            (clip(GaitRole::Idle).map(looping), grounded - steps),
            (stepping(walk.or(runs), stride), steps * ahead * (1.0 - run)),
            (stepping(runs.or(walk), stride), steps * ahead * run),
            (stepping(clip(GaitRole::Back), onward), steps * back),
            (stepping(clip(side_role), onward), steps * side),
            (jump.or(fall), footing.air * (1.0 - falling)),
            (fall.or(jump), footing.air * falling),
        ]
    }
}
