//! Turns a prop's settings into the coefficients of one sub-step.

use glam::DVec3;

use super::lanes::{Vector, packed};
use super::state::SegmentSpec;
use crate::{Physics, PropKind};

/// The gravity that sizes and stiffnesses are tuned for, in m/s².
pub(super) const STANDARD_GRAVITY: f64 = 9.8;
/// Newtons on a metre of rope at 1 m/s, with `air: 1`.
const DRAG: f64 = 0.1;
/// A spring's shortest and longest, in rest lengths.
pub(super) const STRETCH_RANGE: (f64, f64) = (0.5, 3.0);
/// The share by which a tied rope without a `stiffness` stretches under its whole weight.
pub(super) const TIED_STRAIN: f64 = 2e-4;
/// The least `damping` of a tied rope that has just been laid out.
const SETTLING_DAMPING: f64 = 5.0;
/// The stiffness is clamped to at least this. Softer springs behave the same, and would overflow.
const LEAST_STIFFNESS: f64 = 1e-3;
/// Joints start to resist at this share of `bend`, so that they seldom hit the hard stop.
const FREE_SHARE_OF_BEND: f64 = 0.85;
/// Seconds by which a limited joint looks ahead.
const BEND_LOOKAHEAD: f64 = 0.01;
/// The rate per second at which a rope's internal friction damps a zigzag of single segments.
/// Smooth curves are hardly affected.
const ZIGZAG_DAMPING: f64 = 120.0;
/// With fewer segments than this, a zigzag is a real swing, so it is damped far less.
const SMOOTH_SEGMENTS: f64 = 16.0;

/// A lash's mass at the handle, in kg/m.
const LASH_DENSITY: f64 = 0.1;
/// The share of its diameter at the handle that a lash has lost at the tip.
const LASH_TAPER: f64 = 0.8;
/// The share of its length over which a lash as thick as its root would droop under
/// [`STANDARD_GRAVITY`].
const LASH_DROOP: f64 = 0.28;
/// A lash's internal friction, in seconds. The bending speed times this is added to the bend.
const LASH_VISCOSITY: f64 = 0.025;
/// The binding at the handle stiffens this fraction of a lash's length.
const BINDING_SHARE: f64 = 0.2;
/// The fraction of its flexibility that a lash keeps right at the handle.
const BINDING_FLEXIBILITY: f64 = 0.08;

/// The shape's pull at `shape: 0.5`, in rad/s.
const PULL_RATE: f64 = 45.0;
/// The pull, in rad/s, at which half of a lash's weight and stiffness have given way to the shape.
const PULL_TAKEOVER: f64 = 3.0;

packed! {
    /// The coefficients of one sub-step.
    struct Material {
        seconds: L,
        rest_length: L,
        /// The speed that gravity adds.
        fall: L,
        /// The share of velocity that damping leaves.
        retained: L,
        drag: L,
        /// The impulse at a rope's joint for each m/s at which it bends.
        inner_friction: L,
        wind: Vector<L>,
        friction: L,
        /// The stretch of a segment for a unit of tension.
        compliance: L,
        shortest: L,
        longest: L,
        /// How much a joint yields to a unit of impulse.
        softness: L,
        /// Joints resist the bend that they will have this many seconds ahead.
        lookahead: L,
        /// The chord, between unit directions, within which a joint is free.
        free_chord: L,
        bend_cos: L,
        bend_sin: L,
        /// The speed gained for each metre from the shape.
        pull: L,
        /// The share of velocity, relative to the shape, that the pull leaves.
        pull_retained: L,
        /// The share by which segments yield, so that a rope held taut at both ends has a finite
        /// tension.
        slack: L,
        /// 1, or 0 to leave out the centripetal force.
        swing: L,
    }
}

/// The optional parts of a sub-step. Ropes share a batch only if they need the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Features {
    pub lash: bool,
    pub pulled: bool,
    pub bend_limited: bool,
    pub elastic: bool,
}

/// `physics` with every setting that doesn't move this kind of prop at its default.
pub(super) fn applicable(kind: PropKind, physics: &Physics) -> Physics {
    let Physics {
        gravity,
        damping,
        air,
        collide,
        shape,
        ..
    } = *physics;
    match kind {
        PropKind::Whip => Physics {
            gravity,
            damping,
            air,
            collide,
            shape,
            ..Physics::default()
        },
        PropKind::Rope | PropKind::Chain => Physics {
            shape: 0.0,
            curl: 0.0,
            sway: 0.0,
            ..*physics
        },
    }
}

/// The physical properties of a whip's lash. The default is the lash that clients simulate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LashMaterial {
    /// The fraction of its diameter that the lash has lost at the tip, from 0 to under 1.
    pub taper: f64,
    /// A factor for the stiffness along the whole lash. It must be above 0.
    pub stiffness: f64,
    /// A further factor for the stiffness at the tip, which fades out toward the handle. It must be
    /// above 0.
    pub tip_stiffness: f64,
    /// The coefficient of friction against the floor and bodies.
    pub friction: f64,
}

impl Default for LashMaterial {
    fn default() -> Self {
        Self {
            taper: LASH_TAPER,
            stiffness: 1.0,
            tip_stiffness: 1.0,
            friction: Physics::default().friction,
        }
    }
}

/// Computes the constant properties of the segment at `index`.
pub(super) fn segment_spec(
    kind: PropKind,
    lash: &LashMaterial,
    index: usize,
    segment_count: usize,
) -> SegmentSpec<f32> {
    let diameter = |place: f64| match kind {
        PropKind::Whip => 1.0 - lash.taper * place / segment_count as f64,
        PropKind::Rope | PropKind::Chain => 1.0,
    };
    let joint = index as f64;
    // A point carries half of each segment beside it.
    let beyond = if index + 1 < segment_count {
        diameter(joint + 1.5).powi(2)
    } else {
        0.0
    };
    let mass = (diameter(joint + 0.5).powi(2) + beyond) / 2.0;
    // A solid rod's stiffness goes with the fourth power of its diameter. A plaited lash also loses
    // its core toward the tip, so we use the fifth.
    let binding = (BINDING_FLEXIBILITY + joint / segment_count as f64 / BINDING_SHARE).min(1.0);
    let stiffening = lash.stiffness * lash.tip_stiffness.powf(joint / segment_count as f64);
    let flexibility = binding * diameter(joint).powi(-5) / stiffening;
    SegmentSpec {
        present: 1.0,
        inverse_mass: mass.recip() as f32,
        exposure: diameter(joint + 1.0).recip() as f32,
        flexibility: flexibility as f32,
    }
}

/// The inputs from which a [`Material`] is computed.
pub(super) struct MaterialInputs<'a> {
    pub physics: &'a Physics,
    pub features: Features,
    pub length: f64,
    pub segment_count: usize,
    pub seconds: f64,
    pub pinned: bool,
    /// The world's and the rope's own together.
    pub wind: DVec3,
    pub is_loose: bool,
    pub is_settling: bool,
}

impl MaterialInputs<'_> {
    pub fn material(&self) -> Material<f32> {
        let Self {
            physics,
            features,
            length,
            seconds,
            ..
        } = *self;
        let segment_count = self.segment_count as f64;
        let rest_length = length / segment_count;
        let density = if features.lash {
            LASH_DENSITY
        } else {
            physics.mass / length
        };
        let drag = DRAG * physics.air / density;
        let stiffness = if features.elastic && physics.stiffness == 0.0 {
            let load = STANDARD_GRAVITY + drag * self.wind.length_squared();
            density * load / TIED_STRAIN
        } else {
            physics.stiffness.max(LEAST_STIFFNESS)
        };
        let segment_stiffness = stiffness * segment_count;
        let damping = if self.is_settling {
            physics.damping.max(SETTLING_DAMPING)
        } else {
            physics.damping
        };

        let pull_rate = if features.pulled {
            self.pull_rate()
        } else {
            0.0
        };
        let own_share = 1.0 / (1.0 + (pull_rate / PULL_TAKEOVER).powi(4));

        // In a loose rope it would act between the first point and the anchor, which stands still.
        let zigzag_damping = if self.is_loose {
            0.0
        } else {
            ZIGZAG_DAMPING * (segment_count / SMOOTH_SEGMENTS).min(1.0).powi(4)
        };
        let bend = physics.bend.to_radians();
        let (softness, lookahead) = if features.lash {
            let rigidity = own_share * STANDARD_GRAVITY * (LASH_DROOP * length).powi(3);
            let lookahead = seconds + LASH_VISCOSITY;
            (
                rest_length.powi(4) / (rigidity * seconds * lookahead),
                lookahead,
            )
        } else {
            (0.0, seconds + BEND_LOOKAHEAD)
        };

        Material {
            seconds: seconds as f32,
            rest_length: rest_length as f32,
            fall: (physics.gravity * own_share * seconds) as f32,
            retained: (-damping * seconds).exp() as f32,
            drag: (drag * seconds) as f32,
            // A zigzag's fourth difference is sixteen times its size.
            inner_friction: ((1.0 - (-zigzag_damping * seconds).exp()) / 16.0) as f32,
            wind: self.wind.into(),
            friction: physics.friction as f32,
            compliance: (density * rest_length / (segment_stiffness * seconds)) as f32,
            shortest: (rest_length * STRETCH_RANGE.0) as f32,
            longest: (rest_length * STRETCH_RANGE.1) as f32,
            softness: softness as f32,
            lookahead: lookahead as f32,
            free_chord: (2.0 * (FREE_SHARE_OF_BEND * bend / 2.0).sin()) as f32,
            bend_cos: bend.cos() as f32,
            bend_sin: bend.sin() as f32,
            pull: (pull_rate * pull_rate * seconds) as f32,
            pull_retained: (1.0 + pull_rate * seconds).powi(-2) as f32,
            slack: if self.pinned { 1e-5 } else { 0.0 },
            swing: 1.0,
        }
    }

    /// Returns the frequency of the critically damped spring toward the shape, limited to what a
    /// sub-step can resolve.
    fn pull_rate(&self) -> f64 {
        let shape = self.physics.shape;
        (PULL_RATE * shape / (1.0 - shape).max(1e-6)).min(0.5 / self.seconds)
    }
}
