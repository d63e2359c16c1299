//! Arithmetic that is written once and works both for one rope and for a rope in each SIMD lane.
//!
//! Only exactly rounded operations are offered, so every lane width gives bit-identical results.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use glam::DVec3;
use wide::{f32x4, f32x8};

/// A value that holds one `Single` in each lane.
pub(crate) trait Packed {
    type Single;
    fn lane(&self, lane: usize) -> Self::Single;
    fn set_lane(&mut self, lane: usize, value: Self::Single);
}

/// One number for each rope of a batch.
pub(crate) trait Lanes:
    Packed<Single = f32>
    + Copy
    + Debug
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const WIDTH: usize;
    fn all(value: f32) -> Self;
    fn root(self) -> Self;
    fn at_least(self, least: Self) -> Self;
    fn at_most(self, most: Self) -> Self;
    /// `then` in the lanes where `self < limit`, and `otherwise` in the rest.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane where `self < limit`.
    fn lanes_below(self, limit: Self) -> u32;
}

impl Packed for f32 {
    type Single = f32;
    fn lane(&self, _: usize) -> f32 {
        *self
    }
    fn set_lane(&mut self, _: usize, value: f32) {
        *self = value;
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;
    fn all(value: f32) -> Self {
        value
    }
    fn root(self) -> Self {
        self.sqrt()
    }
    fn at_least(self, least: Self) -> Self {
        if self > least { self } else { least }
    }
    fn at_most(self, most: Self) -> Self {
        if self < most { self } else { most }
    }
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self < limit { then } else { otherwise }
    }
    fn lanes_below(self, limit: Self) -> u32 {
        u32::from(self < limit)
    }
}

macro_rules! simd_lanes {
    ($simd:ty, $width:literal) => {
        impl Packed for $simd {
            type Single = f32;
            #[inline(always)]
            fn lane(&self, lane: usize) -> f32 {
                self.as_array()[lane]
            }
            #[inline(always)]
            fn set_lane(&mut self, lane: usize, value: f32) {
                self.as_mut_array()[lane] = value;
            }
        }

        impl Lanes for $simd {
            const WIDTH: usize = $width;
            #[inline(always)]
            fn all(value: f32) -> Self {
                Self::splat(value)
            }
            #[inline(always)]
            fn root(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn at_least(self, least: Self) -> Self {
                self.fast_max(least)
            }
            #[inline(always)]
            fn at_most(self, most: Self) -> Self {
                self.fast_min(most)
            }
            #[inline(always)]
            fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
                self.simd_lt(limit).select(then, otherwise)
            }
            #[inline(always)]
            fn lanes_below(self, limit: Self) -> u32 {
                self.simd_lt(limit).to_bitmask()
            }
        }
    };
}
simd_lanes!(f32x4, 4);
simd_lanes!(f32x8, 8);

/// Declares a struct over `L: Lanes`, and how one rope's values enter and leave its lanes.
macro_rules! packed {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub(crate) struct $name<L> {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl<L: $crate::rope::lanes::Lanes> $crate::rope::lanes::Packed for $name<L> {
            type Single = $name<f32>;
            #[inline(always)]
            fn lane(&self, lane: usize) -> Self::Single {
                $name { $($field: self.$field.lane(lane),)* }
            }
            #[inline(always)]
            fn set_lane(&mut self, lane: usize, value: Self::Single) {
                $(self.$field.set_lane(lane, value.$field);)*
            }
        }
    };
}
pub(crate) use packed;

packed! {
    /// One vector in each lane.
    struct Vector {
        x: L,
        y: L,
        z: L,
    }
}

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    pub fn all(vector: Vector<f32>) -> Self {
        Self {
            x: L::all(vector.x),
            y: L::all(vector.y),
            z: L::all(vector.z),
        }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length_squared(self) -> L {
        self.dot(self)
    }

    /// Returns the length. It is never exactly zero, so it is safe to divide by.
    #[inline(always)]
    pub fn length(self) -> L {
        (self.length_squared() + L::all(1e-24)).root()
    }

    /// `then` in the lanes where `value < limit`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_below(value: L, limit: L, then: Self, otherwise: Self) -> Self {
        Self {
            x: value.if_below(limit, then.x, otherwise.x),
            y: value.if_below(limit, then.y, otherwise.y),
            z: value.if_below(limit, then.z, otherwise.z),
        }
    }
}

impl From<DVec3> for Vector<f32> {
    #[inline]
    fn from(vector: DVec3) -> Self {
        Self {
            x: vector.x as f32,
            y: vector.y as f32,
            z: vector.z as f32,
        }
    }
}

impl From<Vector<f32>> for DVec3 {
    #[inline]
    fn from(vector: Vector<f32>) -> Self {
        Self::new(vector.x.into(), vector.y.into(), vector.z.into())
    }
}

impl<L: Lanes> Add for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            x: self.x + other.x,
            y: self.y + other.y,
            z: self.z + other.z,
        }
    }
}

impl<L: Lanes> Sub for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
            z: self.z - other.z,
        }
    }
}

impl<L: Lanes> Mul<L> for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: L) -> Self {
        Self {
            x: self.x * scale,
            y: self.y * scale,
            z: self.z * scale,
        }
    }
}

impl<L: Lanes> AddAssign for Vector<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lanes> SubAssign for Vector<L> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
