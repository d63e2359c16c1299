//! The `%` placeholders of the Console standard.

use whipcord_entities::text::number_text;
use whipcord_scripting_values::Value;

use crate::api::printing::{nested, printed};
use crate::host::Host;

/// Fills the placeholders in a first string, and adds the values that are left.
pub(super) fn format(host: &Host, arguments: &[Value]) -> String {
    let mut values = arguments.iter();
    let mut text = values
        .next()
        .map_or_else(String::new, |first| printed(host, first));
    if let [Value::String(format), _, ..] = arguments {
        text.clear();
        let mut rest = format.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            let filled = match after.chars().next() {
                Some('%') => Some("%".into()),
                Some(letter) if "sdifjoOc".contains(letter) => {
                    values.next().map(|value| fill(host, letter, value))
                }
                _ => None,
            };
            rest = if filled.is_some() { &after[1..] } else { after };
            text.extend([before, filled.as_deref().unwrap_or("%")]);
        }
        text += rest;
    }
    for value in values {
        text.extend([" ", &printed(host, value)]);
    }
    text
}

fn fill(host: &Host, letter: char, value: &Value) -> String {
    match (letter, value) {
        // The log has no styles.
        ('c', _) => String::new(),
        ('j', _) if let Ok(json) = value.to_json() => json.to_string(),
        ('o' | 'O', _) => nested(host, value),
        ('i', Value::Number(number)) => number_text(number.trunc()),
        // These are Lua's numbers and JavaScript's big integers, which a double may not hold.
        ('i', Value::Other(text)) if text.contains('.') => {
            number_text(leading_number(text).trunc())
        }
        ('d' | 'i' | 'f', Value::Number(_) | Value::Other(_)) => printed(host, value),
        // As in Node, and unlike the standard, `%d` keeps the fraction.
        ('d', Value::String(text)) => number_text(text.trim().parse().unwrap_or(f64::NAN)),
        ('i', Value::String(text)) => number_text(leading_number(text).trunc()),
        ('f', Value::String(text)) => number_text(leading_number(text)),
        ('d' | 'i' | 'f', _) => "NaN".into(),
        _ => printed(host, value),
    }
}

/// The number that the text starts with, or NaN.
fn leading_number(text: &str) -> f64 {
    const LONGEST: usize = 400;
    let text = text.trim_start();
    let length = text
        .bytes()
        .take(LONGEST)
        .take_while(|byte| b"0123456789+-.eE".contains(byte))
        .count();
    let mut starts = (1..=length).rev().map(|end| &text[..end]);
    starts
        .find_map(|start| start.parse().ok())
        .unwrap_or(f64::NAN)
}
