//! Rope, chain and whip physics.
//!
//! Each frame, [`Rope::drive`] every rope, give them all to [`Stepper::step`], and read
//! [`Rope::points`].
//!
//! ```
//! use glam::DVec3;
//! use whipcord_motion::rope::{Drive, Rope, Stepper};
//! use whipcord_motion::{PhysicalProp, PropKind};
//!
//! let hand = DVec3::new(0.0, 0.0, 1.5);
//! let mut ropes = [Rope::new(&PhysicalProp::new(PropKind::Rope), hand, DVec3::Y)];
//! ropes[0].drive(&Drive { anchor: hand + DVec3::X * 0.02, along: DVec3::Y, capsules: &[], shape: None });
//! Stepper::default().step(&mut ropes, 12);
//! assert_eq!(ropes[0].points().len(), 17);
//! ```

mod advance;
mod anchor_motion;
mod batch;
mod bending;
mod capsules;
mod contact;
mod drive;
mod forces;
pub(crate) mod lanes;
mod layout;
mod material;
mod overload;
mod reel;
mod scenery;
mod sleep;
mod solids;
mod state;
mod stepper;
mod surroundings;
mod tension;
mod tie;
mod tied_layout;
mod touches;

use glam::DVec3;

use self::contact::Contact;
pub use self::drive::Drive;
use self::drive::DriveState;
pub use self::material::LashMaterial;
use self::material::{Features, Material, MaterialInputs, STANDARD_GRAVITY};
pub use self::scenery::{Scenery, Triangle};
use self::sleep::SleepTracker;
use self::solids::SolidContacts;
use self::state::{Segment, SegmentSpec};
pub use self::stepper::Stepper;
use self::tie::Tie;
#[allow(deprecated)]
pub use crate::compat::Plait;
use crate::{PhysicalProp, Physics, PropKind};

/// Simulation steps per second.
pub const STEP_RATE: f64 = 720.0;

/// A rope's level of detail. Every level has the same number of points, keeps the rope's length,
/// and collides with the floor and solids.
///
/// A short rope with many segments is simulated more often than its level says, because it would be
/// unstable otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Simulated at every step, with bodies.
    #[default]
    Full,
    /// Simulated at every third step, without bodies.
    Reduced,
    /// Simulated at every sixth step, without bodies.
    Minimal,
}

impl Detail {
    /// Steps in one sub-step, for a rope of this size.
    fn stride(self, length: f64, segment_count: usize) -> u32 {
        let wanted = match self {
            Self::Full => 1,
            Self::Reduced => 3,
            Self::Minimal => 6,
        };
        // A wave crosses the top segment of a hanging rope in this time. With a much longer
        // sub-step, the rope would not hang still.
        let crossing = (length / STANDARD_GRAVITY).sqrt() / segment_count as f64;
        ((0.6 * crossing * STEP_RATE) as u32).clamp(1, wanted)
    }
}

/// A simulated rope, chain or lash. Positions are in the world's frame, whose floor is at z = 0.
#[derive(Clone, Debug)]
pub struct Rope {
    kind: PropKind,
    length: f64,
    /// Only the settings that apply to `kind`.
    physics: Physics,
    detail: Detail,
    /// Steps in one sub-step.
    stride: u32,
    paused: bool,
    pin: Option<DVec3>,
    /// It is set for a rope that no hand holds.
    tie: Option<Tie>,
    wind: DVec3,
    has_floor: bool,
    solids: Option<Box<SolidContacts>>,
    material: Material<f32>,
    specs: Vec<SegmentSpec<f32>>,
    segments: Vec<Segment<f32>>,
    contacts: Vec<Contact>,
    sleep: SleepTracker,
    now: DriveState,
    /// The drive for the coming call. It is valid only while `driven` is set.
    next: DriveState,
    driven: bool,
    /// Whether the handle's direction in `now` is too old to work out a speed from.
    handle_is_stale: bool,
    /// Steps that have passed but don't yet make up a sub-step, and how far the anchor moved in
    /// them.
    leftover_steps: u32,
    leftover_move: DVec3,
}

impl Rope {
    /// A rope hanging near rest from `anchor`. A whip's lash leaves in the direction `along`.
    pub fn new(prop: &PhysicalProp, anchor: DVec3, along: DVec3) -> Self {
        let segment_count = usize::from(prop.segments.max(1));
        let mut rope = Self {
            kind: prop.kind,
            length: prop.length,
            physics: material::applicable(prop.kind, &prop.physics),
            detail: Detail::default(),
            stride: 1,
            paused: false,
            pin: None,
            tie: None,
            wind: DVec3::ZERO,
            has_floor: true,
            solids: None,
            material: Material::default(),
            specs: (0..segment_count)
                .map(|index| {
                    material::segment_spec(
                        prop.kind,
                        &LashMaterial::default(),
                        index,
                        segment_count,
                    )
                })
                .collect(),
            segments: vec![Segment::default(); segment_count],
            contacts: vec![Contact::default(); segment_count],
            sleep: SleepTracker::new(segment_count),
            now: DriveState {
                anchor,
                along: along.normalize_or(DVec3::NEG_Z),
                ..DriveState::default()
            },
            next: DriveState::default(),
            driven: false,
            handle_is_stale: false,
            leftover_steps: 0,
            leftover_move: DVec3::ZERO,
        };
        rope.material = rope.material_inputs().material();
        rope.hang();
        rope
    }

    /// Makes a whip's lash from a custom material, for designing tracks.
    /// [`set_physics`](Self::set_physics) resets its friction.
    pub fn with_material(
        whip: &PhysicalProp,
        lash: &LashMaterial,
        anchor: DVec3,
        along: DVec3,
    ) -> Self {
        let mut rope = Self::new(whip, anchor, along);
        let segment_count = rope.segments.len();
        rope.specs = (0..segment_count)
            .map(|index| material::segment_spec(whip.kind, lash, index, segment_count))
            .collect();
        rope.physics.friction = lash.friction;
        rope.reconfigure();
        rope
    }

    /// Changes the settings. It wakes the rope only if one that applies to its kind has changed.
    pub fn set_physics(&mut self, physics: &Physics) {
        let physics = material::applicable(self.kind, physics);
        if physics == self.physics {
            return;
        }
        let old = std::mem::replace(&mut self.physics, physics);
        self.reconfigure();
        let stops_stretching = old.stiffness > 0.0 && !self.features().elastic;
        if stops_stretching {
            for segment in &mut self.segments {
                segment.length = self.material.rest_length;
            }
        }
        if stops_stretching || old.collide != physics.collide {
            self.clear_warm_start();
            self.place();
        }
    }

    /// Changes the level of detail. This doesn't wake the rope.
    pub fn set_detail(&mut self, detail: Detail) {
        // The stride also changes when a rope is reeled.
        let stride = detail.stride(self.length, self.segments.len());
        if (detail, stride) != (self.detail, self.stride) {
            let old = self.material.seconds;
            (self.detail, self.stride) = (detail, stride);
            self.material = self.material_inputs().material();
            let scale = self.material.seconds / old;
            for segment in &mut self.segments {
                segment.tension *= scale;
            }
            self.clear_warm_start();
            self.place();
        }
    }

    /// Pauses or resumes the rope. The stepper leaves a paused rope as it is, and discards its
    /// drive.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Pulls the last point to a place in the world, or as near as the rope reaches, and holds it
    /// there. `None` releases it.
    pub fn pin_tail(&mut self, pin: Option<DVec3>) {
        let pin = pin.filter(|pin| pin.is_finite());
        if std::mem::replace(&mut self.pin, pin) != pin {
            let last = self.segments.len() - 1;
            let free = material::segment_spec(self.kind, &LashMaterial::default(), last, last + 1);
            self.specs[last].inverse_mass = if pin.is_some() {
                0.0
            } else {
                free.inverse_mass
            };
            self.reconfigure();
        }
    }

    /// Continues the simulation from an animated shape and the velocities of its points. The first
    /// point becomes the anchor.
    ///
    /// The shape is resampled and scaled to this rope's segments and length. Missing velocities are
    /// zero. A shape is ignored if it has fewer than two points, or a point that isn't finite.
    pub fn adopt(&mut self, points: &[DVec3], velocities: &[DVec3]) {
        if points.len() < 2 || !points.iter().all(|point| point.is_finite()) {
            return;
        }
        self.now.anchor = points[0];
        self.now.shape.clear();
        self.clear_motion_history();
        self.trace(points, velocities);
    }

    /// Moves the whole rope and its pin without applying any force. Use it for a teleport or after
    /// skipped time.
    pub fn carry(&mut self, offset: DVec3) {
        if offset == DVec3::ZERO || !offset.is_finite() {
            return;
        }
        self.now.anchor += offset;
        self.pin = self.pin.map(|pin| pin + offset);
        self.clear_motion_history();
        self.place();
    }

    /// Returns whether the rope has come to rest. A sleeping rope costs almost nothing until
    /// something moves it.
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_asleep() || self.tie.as_ref().is_some_and(|tie| tie.is_idle)
    }

    /// Returns the points in world space, starting at the anchor. There is one more point than
    /// there are segments.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let floor = self.floor_height(self.now.anchor.z);
        let mut point = self.now.anchor;
        (0..self.segments.len() + 1).map(move |index| {
            if let Some(segment) = index.checked_sub(1).map(|index| &self.segments[index]) {
                // Between the sub-steps of a lower detail the anchor moves on, and may bring the
                // floor nearer.
                let direction = advance::above_floor(
                    segment.direction,
                    segment.length,
                    (floor - point.z) as f32,
                );
                point += DVec3::from(direction * segment.length);
                point.z = point.z.max(floor);
            }
            point
        })
    }

    /// It leaves out a loose rope's extra segment.
    fn segment_count(&self) -> usize {
        self.segments.len() - usize::from(self.is_loose())
    }

    fn segment_length(&self) -> f64 {
        self.length / self.segment_count() as f64
    }

    fn features(&self) -> Features {
        Features {
            lash: self.kind == PropKind::Whip,
            pulled: self.physics.shape > 0.0 && !self.target().shape.is_empty(),
            bend_limited: self.physics.bend > 0.0 && !self.is_loose(),
            elastic: self.physics.stiffness > 0.0 || self.tie.is_some(),
        }
    }

    fn material_inputs(&self) -> MaterialInputs<'_> {
        MaterialInputs {
            physics: &self.physics,
            features: self.features(),
            length: self.length,
            segment_count: self.segment_count(),
            seconds: f64::from(self.stride) / STEP_RATE,
            pinned: self.pin.is_some(),
            wind: self.wind + DVec3::X * self.physics.wind,
            is_loose: self.is_loose(),
            is_settling: self.tie.as_ref().is_some_and(Tie::is_settling),
        }
    }

    fn reconfigure(&mut self) {
        self.material = self.material_inputs().material();
        self.sleep.wake();
    }

    /// Forgets the previous positions after a jump, so that no velocity is computed across it.
    fn clear_motion_history(&mut self) {
        self.handle_is_stale = true;
        self.now.capsules.clear();
        self.clear_warm_start();
        self.sleep.wake();
    }

    /// Discards the impulses that one sub-step passes to the next. They are valid only while the
    /// sub-step's length and the rope's place stay the same.
    fn clear_warm_start(&mut self) {
        (self.leftover_steps, self.leftover_move) = (0, DVec3::ZERO);
        self.contacts.fill(Contact::default());
        if let Some(solids) = &mut self.solids {
            solids.clear_warm_start();
        }
        for segment in &mut self.segments {
            segment.support = Default::default();
        }
    }

    /// Works out the points from the directions, after a change from outside.
    fn place(&mut self) {
        let floor = (self.floor_height(self.now.anchor.z) - self.now.anchor.z) as f32;
        if self.features().bend_limited {
            advance::place::<f32, true>(&mut self.segments, &self.material, floor);
        } else {
            advance::place::<f32, false>(&mut self.segments, &self.material, floor);
        }
    }
}
