//! The trait that pairs a runtime type with its version 1 copy, for plain values and for
//! containers.

use glam::{DQuat, DVec2, DVec3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteArray;
use whipcord_motion::{DefinitionId, JointMask};

/// A runtime type that version 1 carries.
pub trait Layout: Sized {
    /// Version 1's copy of it.
    type V1: Serialize + DeserializeOwned;
    /// Converts to the copy.
    fn to_v1(&self) -> Self::V1;
    /// Converts from the copy.
    fn from_v1(copy: Self::V1) -> Self;
}

macro_rules! plain {
    ($($type:ty => $copy:ty, $to:expr, $from:expr;)*) => {$(
        impl Layout for $type {
            type V1 = $copy;
            fn to_v1(&self) -> $copy {
                $to(self.clone())
            }
            fn from_v1(copy: $copy) -> Self {
                $from(copy)
            }
        }
    )*};
    ($($type:ty),*) => {
        plain! { $($type => $type, std::convert::identity, std::convert::identity;)* }
    };
}

plain!(bool, u8, u16, u32, u64, f64, String, [f64; 3], [f64; 4]);
plain! {
    [u8; 32] => ByteArray<32>, ByteArray::new, ByteArray::into_array;
    DVec2 => [f64; 2], <[f64; 2]>::from, DVec2::from;
    DVec3 => [f64; 3], <[f64; 3]>::from, DVec3::from;
    DQuat => [f64; 4], <[f64; 4]>::from, DQuat::from_array;
    JointMask => [u64; 4], JointMask::to_bits, JointMask::from_bits;
    DefinitionId => u64, |id: DefinitionId| id.0, DefinitionId;
}

impl<T: Layout> Layout for Option<T> {
    type V1 = Option<T::V1>;
    fn to_v1(&self) -> Self::V1 {
        self.as_ref().map(T::to_v1)
    }
    fn from_v1(copy: Self::V1) -> Self {
        copy.map(T::from_v1)
    }
}

impl<T: Layout> Layout for Vec<T> {
    type V1 = Vec<T::V1>;
    fn to_v1(&self) -> Self::V1 {
        self.iter().map(T::to_v1).collect()
    }
    fn from_v1(copy: Self::V1) -> Self {
        copy.into_iter().map(T::from_v1).collect()
    }
}

impl<T: Layout> Layout for Box<T> {
    type V1 = T::V1;
    fn to_v1(&self) -> Self::V1 {
        T::to_v1(self)
    }
    fn from_v1(copy: Self::V1) -> Self {
        Self::new(T::from_v1(copy))
    }
}

impl<T: Layout> Layout for [Option<T>; 2] {
    type V1 = [Option<T::V1>; 2];
    fn to_v1(&self) -> Self::V1 {
        self.each_ref().map(Layout::to_v1)
    }
    fn from_v1(copy: Self::V1) -> Self {
        copy.map(Layout::from_v1)
    }
}

impl<A: Layout, B: Layout> Layout for (A, B) {
    type V1 = (A::V1, B::V1);
    fn to_v1(&self) -> Self::V1 {
        (self.0.to_v1(), self.1.to_v1())
    }
    fn from_v1((a, b): Self::V1) -> Self {
        (A::from_v1(a), B::from_v1(b))
    }
}

impl<A: Layout, B: Layout, C: Layout> Layout for (A, B, C) {
    type V1 = (A::V1, B::V1, C::V1);
    fn to_v1(&self) -> Self::V1 {
        (self.0.to_v1(), self.1.to_v1(), self.2.to_v1())
    }
    fn from_v1((a, b, c): Self::V1) -> Self {
        (A::from_v1(a), B::from_v1(b), C::from_v1(c))
    }
}
