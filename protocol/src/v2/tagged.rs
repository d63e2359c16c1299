//! The trait that pairs a runtime type with its version 2 message, and helpers for the fields of
//! such messages.

use glam::{DQuat, DVec2, DVec3};
use prost::Message;

use crate::WireError;

pub(super) type Result<T> = std::result::Result<T, WireError>;

/// A runtime type that version 2 carries.
pub(super) trait Tagged: Sized {
    type Wire: Message + Default;

    fn to_wire(&self) -> Self::Wire;
    fn from_wire(wire: Self::Wire) -> Result<Self>;
}

pub(super) fn decode<T: Message + Default>(bytes: &[u8]) -> Result<T> {
    T::decode(bytes).map_err(WireError::malformed)
}

/// Writes a field that is always there. It is left out if all of it is zero, since it is then read
/// back the same.
pub(super) fn write<T: Tagged>(value: &T) -> Option<T::Wire> {
    Some(value.to_wire()).filter(|wire| wire.encoded_len() > 0)
}

pub(super) fn read<T: Tagged>(field: Option<T::Wire>) -> Result<T> {
    T::from_wire(field.unwrap_or_default())
}

pub(super) fn write_optional<T: Tagged>(value: &Option<T>) -> Option<T::Wire> {
    value.as_ref().map(T::to_wire)
}

pub(super) fn read_optional<T: Tagged>(field: Option<T::Wire>) -> Result<Option<T>> {
    field.map(T::from_wire).transpose()
}

/// A repeated message whose items are still encoded. On the wire it is an ordinary repeated
/// message.
///
/// An empty item takes two bytes in a frame and can take hundreds in memory, so items are counted
/// before any is decoded.
pub(super) type List = Vec<Vec<u8>>;

pub(super) fn write_list<T: Tagged>(items: &[T]) -> List {
    items
        .iter()
        .map(|item| item.to_wire().encode_to_vec())
        .collect()
}

pub(super) fn read_list<T: Tagged>(items: List, most: usize) -> Result<Vec<T>> {
    decode_list(items, most)?
        .map(|item| T::from_wire(item?))
        .collect()
}

pub(super) fn decode_list<T: Message + Default>(
    items: List,
    most: usize,
) -> Result<impl Iterator<Item = Result<T>>> {
    if items.len() > most {
        return Err(WireError::Malformed(format!(
            "a list of {} is over its limit of {most}",
            items.len()
        )));
    }
    Ok(items.into_iter().map(|item| decode(&item)))
}

/// An enum's number on the wire is its index in its table, so tables may only grow at the end.
pub(super) fn write_enum<T: PartialEq>(table: &[T], value: T) -> u32 {
    let index = table.iter().position(|known| *known == value);
    debug_assert!(index.is_some(), "a variant is missing from its table");
    index.unwrap_or(0) as u32
}

pub(super) fn read_enum<T: Copy>(table: &[T], number: u32) -> T {
    *table.get(number as usize).unwrap_or(&table[0])
}

/// Reads a number or an array whose runtime type is narrower than its type on the wire.
pub(super) fn narrow<T: TryFrom<W>, W>(wire: W) -> Result<T> {
    T::try_from(wire).map_err(|_| WireError::Malformed("a field has the wrong size".into()))
}

/// A vector or a quaternion. The parts that it doesn't have are 0, and take no room.
#[derive(Clone, Copy, PartialEq, Message)]
pub(super) struct Vector {
    #[prost(double, tag = "1")]
    x: f64,
    #[prost(double, tag = "2")]
    y: f64,
    #[prost(double, tag = "3")]
    z: f64,
    #[prost(double, tag = "4")]
    w: f64,
}

macro_rules! vectors {
    ($($type:ty: [$($part:ident),*];)*) => {$(
        impl Tagged for $type {
            type Wire = Vector;

            #[allow(clippy::needless_update, reason = "one of the types has all four parts")]
            fn to_wire(&self) -> Vector {
                let [$($part),*] = (*self).into();
                Vector { $($part,)* ..Vector::default() }
            }

            fn from_wire(wire: Vector) -> Result<Self> {
                Ok([$(wire.$part),*].into())
            }
        }
    )*};
}

vectors! {
    DVec2: [x, y];
    DVec3: [x, y, z];
    [f64; 3]: [x, y, z];
    [f64; 4]: [x, y, z, w];
}

impl Tagged for DQuat {
    type Wire = Vector;

    fn to_wire(&self) -> Vector {
        self.to_array().to_wire()
    }

    fn from_wire(wire: Vector) -> Result<Self> {
        Tagged::from_wire(wire).map(Self::from_array)
    }
}
