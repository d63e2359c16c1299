//! Cloth: flags, banners and capes.
//!
//! ```
//! use glam::DVec3;
//! use whipcord_motion::cloth::{Cloth, ClothMesh, ClothSettings, Surroundings};
//!
//! let mut around = Surroundings::default();
//! around.place.position.z = 2.0;
//! around.wind = DVec3::new(0.0, 8.0, 0.0);
//! let mut banner = Cloth::new(&ClothMesh::sheet(), DVec3::ONE, &ClothSettings::default(), around.place);
//! banner.step(1.0, &around);
//! assert!(banner.bounds().max.y > 0.8);
//! ```

mod air;
mod bodies;
mod links;
mod mesh;
mod pins;
mod rows;
mod sleep;
mod solver;

use glam::{DAffine3, DVec3};
use wide::f32x4;

pub use self::mesh::{ClothError, ClothMesh, MAX_POINTS};
use self::sleep::Sleep;
use self::solver::{Slice, Solver};
use crate::{Bounds, Capsule, Transform};

const STEP_SECONDS: f64 = 1.0 / 480.0;
/// The bodies near a cloth's points are looked for again after this many steps.
const SLICE_STEPS: u32 = 9;
/// One call simulates no more than this.
const MOST_SECONDS: f64 = 2.0;
/// A prop or a capsule that moves faster than this many m/s has teleported.
const TOP_SPEED: f64 = 40.0;
/// And so has a prop that turns faster than this many radians a second.
const TOP_SPIN: f64 = 40.0;
/// Points are `f32`s, so their origin is kept within this many metres of the prop.
const ORIGIN_METRES: f64 = 2.0;
/// Cloth lies this many metres above the floor, so that it is drawn over it.
const FLOOR_CLEARANCE: f64 = 0.004;

/// What a cloth is made of, and how it hangs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClothSettings {
    /// A direction in the prop's frame. The points within 1 cm of the furthest that way are pinned.
    pub pinned_side: Option<DVec3>,
    /// In kg/m². Light cloth follows the air more.
    pub weight: f64,
    /// How much it resists folding, from 0 to 1.
    pub stiffness: f64,
}

impl Default for ClothSettings {
    fn default() -> Self {
        Self {
            pinned_side: Some(DVec3::Z),
            weight: 0.2,
            stiffness: 0.2,
        }
    }
}

/// What a cloth has around it at one moment.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Surroundings<'a> {
    /// Where its prop is. The pins follow it.
    pub place: Transform,
    /// In m/s.
    pub wind: DVec3,
    /// Whether there is a floor at z = 0.
    pub has_floor: bool,
    /// The bodies nearby. A capsule's motion is known only while it keeps its index.
    pub capsules: &'a [Capsule],
}

#[derive(Clone, Debug)]
enum Width {
    Simd(Solver<f32x4>),
    Scalar(Solver<f32>),
}

macro_rules! solver {
    ($width:expr, $solver:ident => $call:expr) => {
        match $width {
            Width::Simd($solver) => $call,
            Width::Scalar($solver) => $call,
        }
    };
}

/// One simulated cloth.
#[derive(Clone, Debug)]
pub struct Cloth {
    solver: Width,
    origin: DVec3,
    /// Where the prop and the capsules were at the end of the last step.
    place: Transform,
    capsules: Vec<Capsule>,
    /// The time since then, which is less than a step.
    spare_seconds: f64,
    points: Vec<DVec3>,
    bounds: Bounds,
    sleep: Sleep,
}

impl Cloth {
    /// A cloth in its model's shape, on a prop that has this scale and place.
    pub fn new(mesh: &ClothMesh, scale: DVec3, settings: &ClothSettings, place: Transform) -> Self {
        let solver = Solver::new(mesh, scale, settings, place.position.element_sum());
        Self::with(Width::Simd(solver), mesh, place)
    }

    /// Like [`new`](Self::new), but without SIMD. It is there to be compared with.
    pub fn scalar(
        mesh: &ClothMesh,
        scale: DVec3,
        settings: &ClothSettings,
        place: Transform,
    ) -> Self {
        let solver = Solver::new(mesh, scale, settings, place.position.element_sum());
        Self::with(Width::Scalar(solver), mesh, place)
    }

    fn with(solver: Width, mesh: &ClothMesh, place: Transform) -> Self {
        let mut cloth = Self {
            solver,
            origin: place.position,
            place,
            capsules: Vec::new(),
            spare_seconds: 0.0,
            points: mesh.points().to_vec(),
            bounds: Bounds::EMPTY,
            sleep: Sleep::default(),
        };
        cloth.lay_out(place);
        cloth
    }

    /// Its points in the world, in the order of its mesh's.
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// The box around its points.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether it has come to rest, so that stepping it costs next to nothing.
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_asleep()
    }

    /// Lets time pass, at whose end the cloth has these surroundings. If its prop has teleported,
    /// it starts again in its model's shape.
    pub fn step(&mut self, seconds: f64, around: &Surroundings) {
        let Transform { position, rotation } = around.place;
        if !(seconds >= 0.0 && (position + around.wind).is_finite() && rotation.is_finite()) {
            return;
        }
        self.sleep.watch_surroundings(around, &self.bounds);
        if self.is_asleep() {
            return;
        }
        let seconds = seconds.min(MOST_SECONDS) + self.spare_seconds;
        let allowed = seconds.max(1.0 / 60.0);
        if position.distance(self.place.position) > TOP_SPEED * allowed
            || rotation.angle_between(self.place.rotation) > TOP_SPIN * allowed
        {
            self.lay_out(around.place);
        }
        let steps = (seconds / STEP_SECONDS + 1e-6) as u32;
        let simulated = f64::from(steps) * STEP_SECONDS;
        self.spare_seconds = (seconds - simulated).max(0.0);
        if steps > 0 {
            let end = between(self.place, around.place, (simulated / seconds).min(1.0));
            self.advance(steps, end, around);
        }
        // Between two steps the prop is a little ahead of the cloth.
        self.show(position - self.place.position);
        if !self.points.iter().all(|point| point.is_finite()) {
            self.lay_out(around.place);
        }
        self.sleep.watch_points(simulated, &self.points);
    }

    fn advance(&mut self, steps: u32, end: Transform, around: &Surroundings) {
        let (start, slices, mut done) = (self.place, steps.div_ceil(SLICE_STEPS), 0);
        let travel = TOP_SPEED * f64::from(steps) * STEP_SECONDS;
        // The longer the call, the further the cloth may swing toward a capsule.
        let reach = self.bounds.grown(travel / 4.0);
        for slice in 1..=slices {
            let until = steps * slice / slices;
            let shares = [done, until].map(|step| f64::from(step) / f64::from(steps));
            let places = shares.map(|share| between(start, end, share));
            if places[0].position.distance(self.origin) > ORIGIN_METRES {
                let old = std::mem::replace(&mut self.origin, places[0].position);
                solver!(&mut self.solver, solver => solver.shift(old - self.origin));
            }
            let origin = self.origin;
            // A cloth that hangs wholly below the floor would otherwise be pulled up through it.
            let has_floor = around.has_floor && self.bounds.max.z >= 0.0;
            let slice = Slice {
                steps: until - done,
                frames: places.map(|place| frame(place, origin)),
                wind: around.wind,
                floor: if has_floor {
                    (FLOOR_CLEARANCE - origin.z) as f32
                } else {
                    f32::MIN
                },
            };
            let capsules = around.capsules.iter().enumerate();
            let capsules = capsules
                .filter(|(_, new)| Bounds::of_capsule(new).overlaps(&reach))
                .map(|(index, new)| {
                    let is_same = |old: &&Capsule| {
                        old.radius == new.radius && old.from.distance(new.from) < travel / 2.0
                    };
                    let old = self.capsules.get(index).filter(is_same).unwrap_or(new);
                    shares.map(|share| Capsule {
                        from: old.from.lerp(new.from, share) - origin,
                        to: old.to.lerp(new.to, share) - origin,
                        radius: new.radius,
                    })
                });
            solver!(&mut self.solver, solver => solver.advance(&slice, capsules));
            done = until;
        }
        self.place = end;
        around.capsules.clone_into(&mut self.capsules);
    }

    fn lay_out(&mut self, place: Transform) {
        (self.place, self.origin) = (place, place.position);
        solver!(&mut self.solver, solver => solver.lay_out(&frame(place, place.position)));
        self.show(DVec3::ZERO);
    }

    fn show(&mut self, offset: DVec3) {
        solver!(&self.solver, solver => solver.write(self.origin + offset, &mut self.points));
        self.bounds = Bounds::around(self.points.iter().copied());
    }
}

fn between(start: Transform, end: Transform, share: f64) -> Transform {
    Transform {
        position: start.position.lerp(end.position, share),
        rotation: start.rotation.lerp(end.rotation, share),
    }
}

fn frame(place: Transform, origin: DVec3) -> DAffine3 {
    DAffine3::from_rotation_translation(place.rotation, place.position - origin)
}
