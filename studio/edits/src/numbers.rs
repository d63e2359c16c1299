//! Rounds numbers for files and reports.
//!
//! ```
//! use whipcord_studio_edits::numbers::{number, rounded};
//!
//! assert_eq!(rounded(0.12345, 3), 0.123);
//! assert_eq!(number(1.9999, 2).to_string(), "2");
//! ```

use glam::DVec3;
use serde_json::Value as Json;

/// Rounds to a number of decimal places. The result is never a negative zero.
pub fn rounded(number: f64, places: i32) -> f64 {
    let unit = 10_f64.powi(places);
    (number * unit).round() / unit + 0.0
}

/// Rounds a number for JSON. A whole number is written without a decimal point.
pub fn number(number: f64, places: i32) -> Json {
    whipcord_scripting_values::Value::Number(rounded(number, places))
        .to_json()
        .unwrap_or_default()
}

pub(crate) fn triple(vector: DVec3, places: i32) -> [f64; 3] {
    vector.to_array().map(|part| rounded(part, places))
}

/// Rounds a vector for JSON, as a list of three numbers.
pub fn numbers(vector: DVec3, places: i32) -> Json {
    vector.to_array().map(|part| number(part, places)).into()
}

/// Returns the angle between two vectors, or 0 if either has no length.
pub(crate) fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// Returns the index and the value of the largest number. Among equals, the first wins.
pub fn largest(values: impl IntoIterator<Item = f64>) -> Option<(usize, f64)> {
    values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}
