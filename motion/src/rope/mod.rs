//! Rope, chain and whip physics.
//!
//! Each frame, [`Rope::drive`] every rope, give them all to [`Stepper::step`], and read [`Rope::points`].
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
mod batch;
mod bending;
mod capsules;
mod contact;
mod drive;
mod forces;
mod lanes;
mod layout;
mod material;
mod overload;
mod passage;
mod sleep;
mod state;
mod stepper;
mod tension;

use glam::DVec3;

use self::contact::Contact;
pub use self::drive::Drive;
use self::drive::Hold;
pub use self::material::Plait;
use self::material::{Features, Material, Recipe, STANDARD_GRAVITY, floor_height};
use self::sleep::Stillness;
use self::state::{Build, Link};
pub use self::stepper::Stepper;
use crate::{PhysicalProp, Physics, PropKind};

/// Steps in a second.
pub const STEP_RATE: f64 = 720.0;

/// How much work a rope is worth. Every level has the same points and keeps the length and the floor.
///
/// A short rope of many segments is simulated more often than its level says, as it needs to be.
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
    fn stride(self, length: f64, segments: usize) -> u32 {
        let wanted = match self {
            Self::Full => 1,
            Self::Reduced => 3,
            Self::Minimal => 6,
        };
        // A wave crosses the top segment of a hanging rope in this time. A sub-step much longer can't hold it still.
        let crossing = (length / STANDARD_GRAVITY).sqrt() / segments as f64;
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
    material: Material<f32>,
    builds: Vec<Build<f32>>,
    links: Vec<Link<f32>>,
    contacts: Vec<Contact>,
    stillness: Stillness,
    now: Hold,
    /// Meaningful only while `driven`.
    next: Hold,
    driven: bool,
    /// Whether the handle's direction in `now` is too old to work out a speed from.
    handle_is_stale: bool,
    /// Steps that have passed but don't yet make up a sub-step, and how far the anchor moved in them.
    owed_steps: u32,
    owed_move: DVec3,
}

impl Rope {
    /// A rope hanging near rest from `anchor`. A whip's lash leaves in the direction `along`.
    pub fn new(prop: &PhysicalProp, anchor: DVec3, along: DVec3) -> Self {
        let segments = usize::from(prop.segments.max(1));
        let mut rope = Self {
            kind: prop.kind,
            length: prop.length,
            physics: material::applicable(prop.kind, &prop.physics),
            detail: Detail::default(),
            stride: 1,
            paused: false,
            pin: None,
            material: Material::default(),
            builds: (0..segments)
                .map(|index| material::build(prop.kind, &Plait::default(), index, segments))
                .collect(),
            links: vec![Link::default(); segments],
            contacts: vec![Contact::default(); segments],
            stillness: Stillness::new(segments),
            now: Hold {
                anchor,
                along: along.normalize_or(DVec3::NEG_Z),
                ..Hold::default()
            },
            next: Hold::default(),
            driven: false,
            handle_is_stale: false,
            owed_steps: 0,
            owed_move: DVec3::ZERO,
        };
        rope.material = rope.recipe().material();
        rope.hang();
        rope
    }

    /// A whip's lash of another make, for designing tracks. [`set_physics`](Self::set_physics) resets its friction.
    pub fn plaited(whip: &PhysicalProp, plait: &Plait, anchor: DVec3, along: DVec3) -> Self {
        let mut rope = Self::new(whip, anchor, along);
        let segments = rope.links.len();
        rope.builds = (0..segments)
            .map(|index| material::build(whip.kind, plait, index, segments))
            .collect();
        rope.physics.friction = plait.friction;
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
        let stops_stretching = old.stiffness > 0.0 && physics.stiffness == 0.0;
        if stops_stretching {
            self.links
                .iter_mut()
                .for_each(|link| link.length = self.material.rest_length);
        }
        if stops_stretching || old.collide != physics.collide {
            self.forget_loads();
            self.place();
        }
    }

    /// Changes how much work the rope is worth. It doesn't wake the rope.
    pub fn set_detail(&mut self, detail: Detail) {
        if std::mem::replace(&mut self.detail, detail) != detail {
            let old = self.material.seconds;
            self.stride = detail.stride(self.length, self.links.len());
            self.material = self.recipe().material();
            let scale = self.material.seconds / old;
            self.links.iter_mut().for_each(|link| link.tension *= scale);
            self.forget_loads();
            self.place();
        }
    }

    /// While a rope is paused the stepper leaves it as it is, and drops its drive.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Draws the last point to a place in the world, or as near as the rope reaches, and holds it there. `None` lets go.
    pub fn pin_tail(&mut self, pin: Option<DVec3>) {
        let pin = pin.filter(|pin| pin.is_finite());
        if std::mem::replace(&mut self.pin, pin) != pin {
            let last = self.links.len() - 1;
            let free = material::build(self.kind, &Plait::default(), last, last + 1);
            self.builds[last].inverse_mass = if pin.is_some() {
                0.0
            } else {
                free.inverse_mass
            };
            self.reconfigure();
        }
    }

    /// Takes over from a shown shape and the velocity of each of its points. The first point becomes the anchor.
    ///
    /// The shape is resampled and scaled to this rope's segments and length. Missing velocities are zero. A shape of
    /// fewer than two points, or with one that isn't finite, is ignored.
    pub fn adopt(&mut self, points: &[DVec3], velocities: &[DVec3]) {
        if points.len() < 2 || !points.iter().all(|point| point.is_finite()) {
            return;
        }
        self.now.anchor = points[0];
        self.now.shape.clear();
        self.break_with_the_past();
        self.trace(points, velocities);
    }

    /// Moves the whole rope, and its pin, with no forces: for a teleport or skipped time.
    pub fn carry(&mut self, offset: DVec3) {
        if offset == DVec3::ZERO || !offset.is_finite() {
            return;
        }
        self.now.anchor += offset;
        self.pin = self.pin.map(|pin| pin + offset);
        self.break_with_the_past();
        self.place();
    }

    /// Whether the rope has come to rest, and costs next to nothing until something moves it.
    pub fn is_asleep(&self) -> bool {
        self.stillness.is_asleep()
    }

    /// One more point than there are segments, the first at the anchor.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> {
        let floor = floor_height(&self.physics, self.now.anchor.z);
        let mut point = self.now.anchor;
        (0..self.links.len() + 1).map(move |index| {
            if let Some(link) = index.checked_sub(1).map(|index| &self.links[index]) {
                // Between the sub-steps of a lower detail the anchor moves on, and may bring the floor nearer.
                let direction =
                    advance::above_floor(link.direction, link.length, (floor - point.z) as f32);
                point += DVec3::from(direction * link.length);
                point.z = point.z.max(floor);
            }
            point
        })
    }

    fn segment_length(&self) -> f64 {
        self.length / self.links.len() as f64
    }

    fn features(&self) -> Features {
        Features {
            lash: self.kind == PropKind::Whip,
            pulled: self.physics.shape > 0.0 && !self.target().shape.is_empty(),
            bend_limited: self.physics.bend > 0.0,
            elastic: self.physics.stiffness > 0.0,
        }
    }

    fn recipe(&self) -> Recipe<'_> {
        Recipe {
            physics: &self.physics,
            features: self.features(),
            length: self.length,
            segments: self.links.len(),
            seconds: f64::from(self.stride) / STEP_RATE,
            pinned: self.pin.is_some(),
        }
    }

    fn reconfigure(&mut self) {
        self.material = self.recipe().material();
        self.stillness.disturb();
    }

    /// After a jump, nothing may take its speed from where it was before.
    fn break_with_the_past(&mut self) {
        self.handle_is_stale = true;
        self.now.capsules.clear();
        self.forget_loads();
        self.stillness.disturb();
    }

    /// Drops what one sub-step hands to the next, which holds only for the same sub-step in the same place.
    fn forget_loads(&mut self) {
        (self.owed_steps, self.owed_move) = (0, DVec3::ZERO);
        self.contacts.fill(Contact::default());
        self.links
            .iter_mut()
            .for_each(|link| link.support = Default::default());
    }

    /// Works out the points from the directions, after a change from outside.
    fn place(&mut self) {
        let floor = (floor_height(&self.physics, self.now.anchor.z) - self.now.anchor.z) as f32;
        if self.features().bend_limited {
            advance::place::<f32, true>(&mut self.links, &self.material, floor);
        } else {
            advance::place::<f32, false>(&mut self.links, &self.material, floor);
        }
    }
}
