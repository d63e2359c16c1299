//! Numbers in messages.

/// Writes a number as JavaScript does.
pub fn number_text(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        f64::INFINITY => if number > 0.0 {
            "Infinity"
        } else {
            "-Infinity"
        }
        .into(),
        size if size >= 1e21 => format!("{number:e}").replace('e', "e+"),
        size if size < 1e-6 => format!("{number:e}"),
        _ => number.to_string(),
    }
}
