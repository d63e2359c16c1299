//! Steps one cloth's points: many short steps, each with a single pass over the constraints.

use glam::{DAffine3, DVec3};
use wide::f32x4;

use super::air::{Air, Drag};
use super::bodies::Contacts;
use super::links::Links;
use super::mesh::{ClothMesh, GROUP};
use super::pins::{self, Tether};
use super::rows::{Rows, lanes, vectors};
use super::{ClothSettings, STEP_SECONDS};
use crate::rope::lanes::{Packed, Vector};
use crate::{Bounds, Capsule};

const GRAVITY: f64 = 9.81;
/// Edges give way when squeezed, as real cloth does by wrinkling between the points.
const SQUEEZE_FIRMNESS: f32 = 0.01;
/// The firmness of the links across edges, at a stiffness of 1.
const BEND_FIRMNESS: f64 = 0.5;
const FLOOR_FRICTION: f32 = 1.0;
/// The air is worked out anew after this many steps.
const AIR_STEPS: u32 = 4;
/// A perfectly flat cloth could never start to fold, so it starts with wrinkles this many metres deep.
const WRINKLE: f64 = 2e-4;

/// One point in each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block<L> {
    /// At the end of the last step.
    pub position: Vector<L>,
    /// In metres a step, as of the last time that the air was worked out.
    pub speed: L,
    /// 0 for a pin, and 1 for any other point.
    pub free: L,
    /// Its nearest pin, in the prop's frame.
    pin: Vector<L>,
    reach: L,
    drag: Drag<L>,
    tangents: [[u16; GROUP]; 4],
}

/// What happens around a cloth in a few steps. Places are measured from the cloth's origin.
pub(super) struct Slice {
    pub steps: u32,
    /// The prop's frame at the start and the end.
    pub frames: [DAffine3; 2],
    pub wind: DVec3,
    /// The height that no free point goes below.
    pub floor: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Solver<L> {
    /// The points in the prop's frame. At least one more follows them, to fill groups and blocks.
    rest: Vec<DVec3>,
    /// Where each point is heading in the next step, before any constraint.
    rows: Vec<f32x4>,
    blocks: Vec<Block<L>>,
    edges: Links<L>,
    bends: Links<L>,
    air: Air,
    contacts: Contacts,
}

impl<L: Rows> Solver<L> {
    /// Its points have no places until it is [laid out](Self::lay_out).
    pub fn new(mesh: &ClothMesh, scale: DVec3, settings: &ClothSettings, phase: f64) -> Self {
        let mut rest: Vec<DVec3> = mesh.points().iter().map(|point| point * scale).collect();
        let Bounds { min, max } = Bounds::around(rest.iter().copied());
        let mut tethers = pins::tethers(&rest, &mesh.neighbours, settings.pinned_side);
        let count = (rest.len() + 1).next_multiple_of(GROUP);
        rest.resize(count, rest[0]);
        tethers.resize(count, Tether { pin: 0, reach: 0.0 });
        let is_free: Vec<bool> = tethers.iter().map(|tether| tether.reach > 0.0).collect();
        let block = |first: usize| Block {
            position: Vector::default(),
            speed: L::default(),
            free: lanes(|lane| is_free[first + lane].into()),
            pin: vectors(|lane| rest[tethers[first + lane].pin]),
            reach: lanes(|lane| tethers[first + lane].reach),
            drag: Drag::default(),
            tangents: std::array::from_fn(|end| {
                std::array::from_fn(|lane| mesh.tangents.get(first + lane).map_or(0, |at| at[end]))
            }),
        };
        let bend = (BEND_FIRMNESS * settings.stiffness.powi(3)) as f32;
        Self {
            rows: vec![f32x4::ZERO; count],
            blocks: (0..count).step_by(L::WIDTH).map(block).collect(),
            edges: Links::new(&mesh.edges, &rest, &is_free, [1.0, SQUEEZE_FIRMNESS]),
            bends: Links::new(&mesh.bends, &rest, &is_free, [bend; 2]),
            air: Air::new(settings.weight, (max - min).max_element(), phase),
            contacts: Contacts::default(),
            rest,
        }
    }

    /// Puts the points at rest in this frame.
    pub fn lay_out(&mut self, frame: &DAffine3) {
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let point = |lane: usize| index * L::WIDTH + lane;
            let wrinkle = vectors::<L>(|lane| {
                let noise = DVec3::new(0.8191, 0.6710, 0.5497) * point(lane) as f64;
                (noise.fract() - 0.5) * WRINKLE
            });
            block.position = vectors(|lane| frame.transform_point3(self.rest[point(lane)]));
            block.position += wrinkle * block.free;
            L::store(&mut self.rows, index, block.position);
        }
    }

    /// Moves every point, without changing its velocity.
    pub fn shift(&mut self, offset: DVec3) {
        let offset = Vector::all(offset.into());
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.position += offset;
            let ahead = L::load(&self.rows, index);
            L::store(&mut self.rows, index, ahead + offset);
        }
    }

    /// Writes where the points are in the world, given where their origin is.
    pub fn write(&self, origin: DVec3, points: &mut [DVec3]) {
        for (points, block) in points.chunks_mut(L::WIDTH).zip(&self.blocks) {
            for (lane, point) in points.iter_mut().enumerate() {
                *point = origin + DVec3::from(block.position.lane(lane));
            }
        }
    }

    /// `capsules` has each one at the slice's start and end.
    pub fn advance(&mut self, slice: &Slice, mut capsules: impl Iterator<Item = [Capsule; 2]>) {
        let ([start, end], steps) = (&slice.frames, f64::from(slice.steps));
        let velocity = (end.translation - start.translation) / (steps * STEP_SECONDS);
        for step in 0..slice.steps {
            if step % AIR_STEPS == 0 {
                let seconds = f64::from(AIR_STEPS.min(slice.steps - step)) * STEP_SECONDS;
                let position = start.translation + velocity * (f64::from(step) * STEP_SECONDS);
                self.blow(slice.wind, position, velocity, seconds);
            }
            if step == 0 {
                let (blocks, rows) = (&mut self.blocks, &mut self.rows);
                self.contacts.find(&mut capsules, blocks, rows, slice.steps);
            }
            let share = f64::from(step + 1) / steps;
            self.bends.solve(&mut self.rows);
            self.edges.solve(&mut self.rows);
            self.contacts.solve(&self.blocks, &mut self.rows, share);
            let (from, to) = (start.to_cols_array_2d(), end.to_cols_array_2d());
            let column = |index: usize| DVec3::from(from[index]).lerp(to[index].into(), share);
            let frame = std::array::from_fn(|index| Vector::all(column(index).into()));
            self.finish_step(&frame, L::all(slice.floor));
        }
    }

    fn blow(&mut self, wind: DVec3, position: DVec3, velocity: DVec3, seconds: f64) {
        let gust = self.air.blow::<L>(wind, position, velocity, seconds);
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let velocity = L::load(&self.rows, index) - block.position;
            block.speed = velocity.length();
            block.drag = gust.drag(&self.rows, &block.tangents, block.position, velocity);
        }
    }

    /// Applies the pins and the floor, and then works out where each point heads next.
    fn finish_step(&mut self, [x, y, z, origin]: &[Vector<L>; 4], floor: L) {
        let (zero, half, one) = (L::all(0.0), L::all(0.5), L::all(1.0));
        let fall = L::all((GRAVITY * STEP_SECONDS * STEP_SECONDS) as f32);
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let (mut last, mut point) = (block.position, L::load(&self.rows, index));
            let pin = *origin + *x * block.pin.x + *y * block.pin.y + *z * block.pin.z;
            let from_pin = point - pin;
            point -= from_pin * (one - block.reach / from_pin.length()).at_least(zero);

            let floor = block.free.if_below(half, L::all(f32::MIN), floor);
            let slide = Vector {
                z: zero,
                ..point - last
            };
            let grip = (floor - point.z).at_least(zero) * L::all(FLOOR_FRICTION);
            let slid = point - slide * (grip / slide.length()).at_most(one);
            point = Vector::if_below(point.z, floor, Vector { z: floor, ..slid }, point);
            last.z = last.z.at_least(floor);

            let velocity = point - last;
            let mut pushed = block.drag.apply(velocity);
            pushed.z = pushed.z - fall;
            block.position = point;
            let velocity = Vector::if_below(block.free, half, velocity, pushed);
            L::store(&mut self.rows, index, point + velocity);
        }
    }
}
