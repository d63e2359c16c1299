//! Numbers as files and reports show them.

use glam::DVec3;
use serde_json::Value as Json;

/// Never a negative zero.
pub(crate) fn rounded(number: f64, places: i32) -> f64 {
    let unit = 10_f64.powi(places);
    (number * unit).round() / unit + 0.0
}

/// Whole numbers have no point.
pub(crate) fn number(number: f64, places: i32) -> Json {
    whipcord_protocol::Value::Number(rounded(number, places))
        .to_json()
        .unwrap_or_default()
}

pub(crate) fn triple(vector: DVec3, places: i32) -> [f64; 3] {
    vector.to_array().map(|part| rounded(part, places))
}

pub(crate) fn numbers(vector: DVec3, places: i32) -> Json {
    vector.to_array().map(|part| number(part, places)).into()
}

/// To a hundredth of a millimetre.
pub(crate) fn point(point: DVec3) -> Json {
    numbers(point, 5)
}

/// 0 where either has no length.
pub(crate) fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// The index of the largest, the first among equals, and its value.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> Option<(usize, f64)> {
    values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}
