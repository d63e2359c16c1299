//! Moves points between memory and lanes.
//!
//! Links join any two points, so a point is stored as one row of x, y and z, and a single load
//! fetches it. As with [`Lanes`], both widths give bit-identical results.

use wide::f32x4;

use super::mesh::GROUP;
use crate::rope::lanes::{Lanes, Vector};

/// Lanes that can be filled from rows. Only the first `WIDTH` indices of a group are used.
pub(super) trait Rows: Lanes {
    /// One point for each lane.
    type Points: Copy;

    fn gather(rows: &[f32x4], at: [u16; GROUP]) -> Self::Points;
    fn scatter(rows: &mut [f32x4], at: [u16; GROUP], points: Self::Points);
    fn difference(to: Self::Points, from: Self::Points) -> Self::Points;
    fn sum(points: Self::Points, shift: Self::Points) -> Self::Points;
    fn scaled(points: Self::Points, scale: Self) -> Self::Points;
    fn to_lanes(points: Self::Points) -> Vector<Self>;
    fn from_lanes(vector: Vector<Self>) -> Self::Points;

    /// Reads a block, which is `WIDTH` consecutive points.
    #[inline(always)]
    fn load(rows: &[f32x4], block: usize) -> Vector<Self> {
        Self::to_lanes(Self::gather(&rows[block * Self::WIDTH..], [0, 1, 2, 3]))
    }

    #[inline(always)]
    fn store(rows: &mut [f32x4], block: usize, vector: Vector<Self>) {
        let points = Self::from_lanes(vector);
        Self::scatter(&mut rows[block * Self::WIDTH..], [0, 1, 2, 3], points);
    }
}

impl Rows for f32 {
    type Points = Vector<f32>;

    #[inline(always)]
    fn gather(rows: &[f32x4], at: [u16; GROUP]) -> Vector<f32> {
        let &[x, y, z, _] = rows[usize::from(at[0])].as_array();
        Vector { x, y, z }
    }

    #[inline(always)]
    fn scatter(rows: &mut [f32x4], at: [u16; GROUP], point: Vector<f32>) {
        let [x, y, z, _] = rows[usize::from(at[0])].as_mut_array();
        (*x, *y, *z) = (point.x, point.y, point.z);
    }

    #[inline(always)]
    fn difference(to: Vector<f32>, from: Vector<f32>) -> Vector<f32> {
        to - from
    }

    #[inline(always)]
    fn sum(point: Vector<f32>, shift: Vector<f32>) -> Vector<f32> {
        point + shift
    }

    #[inline(always)]
    fn scaled(point: Vector<f32>, scale: f32) -> Vector<f32> {
        point * scale
    }

    #[inline(always)]
    fn to_lanes(point: Vector<f32>) -> Vector<f32> {
        point
    }

    #[inline(always)]
    fn from_lanes(vector: Vector<f32>) -> Vector<f32> {
        vector
    }
}

/// Spelt out, because the compiler doesn't always inline an array's `map`.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {{
        let mut values = [f32x4::ZERO; GROUP];
        for $lane in [0, 1, 2, 3] {
            values[$lane] = $value;
        }
        values
    }};
}

impl Rows for f32x4 {
    type Points = [f32x4; GROUP];

    #[inline(always)]
    fn gather(rows: &[f32x4], at: [u16; GROUP]) -> Self::Points {
        each_lane!(lane => rows[usize::from(at[lane])])
    }

    #[inline(always)]
    fn scatter(rows: &mut [f32x4], at: [u16; GROUP], points: Self::Points) {
        for lane in 0..GROUP {
            rows[usize::from(at[lane])] = points[lane];
        }
    }

    #[inline(always)]
    fn difference(to: Self::Points, from: Self::Points) -> Self::Points {
        each_lane!(lane => to[lane] - from[lane])
    }

    #[inline(always)]
    fn sum(points: Self::Points, shift: Self::Points) -> Self::Points {
        each_lane!(lane => points[lane] + shift[lane])
    }

    #[inline(always)]
    fn scaled(points: Self::Points, scale: Self) -> Self::Points {
        each_lane!(lane => points[lane] * Self::splat(scale.as_array()[lane]))
    }

    #[inline(always)]
    fn to_lanes(points: Self::Points) -> Vector<Self> {
        let [x, y, z, _] = Self::transpose(points);
        Vector { x, y, z }
    }

    #[inline(always)]
    fn from_lanes(Vector { x, y, z }: Vector<Self>) -> Self::Points {
        Self::transpose([x, y, z, Self::ZERO])
    }
}

/// One number in each lane.
pub(super) fn lanes<L: Lanes>(value: impl Fn(usize) -> f64) -> L {
    let mut packed = L::default();
    for lane in 0..L::WIDTH {
        packed.set_lane(lane, value(lane) as f32);
    }
    packed
}

/// One vector in each lane.
pub(super) fn vectors<L: Lanes>(value: impl Fn(usize) -> glam::DVec3) -> Vector<L> {
    Vector {
        x: lanes(|lane| value(lane).x),
        y: lanes(|lane| value(lane).y),
        z: lanes(|lane| value(lane).z),
    }
}
