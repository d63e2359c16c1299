//! Version 1's own copy of each runtime type that it carries. Use it with
//! `#[serde(with = "layout")]`.
//!
//! Only the fields that are listed in the copies are ever written. If a runtime type gains a field,
//! version 1's bytes stay the same, and the compiler asks what the field should be when version 1
//! is read.

mod containers;
mod types;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::containers::Layout;

/// Writes a value in version 1's layout.
pub fn serialize<T: Layout, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.to_v1().serialize(serializer)
}

/// Reads a value in version 1's layout.
pub fn deserialize<'de, T: Layout, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::V1::deserialize(deserializer).map(T::from_v1)
}
