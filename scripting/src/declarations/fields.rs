//! Words for a field's limits and default, which its type's notation can't express.

use whipcord_entities::ranges::FINITE;
use whipcord_entities::text::number_text;

use crate::api::{Field, Need, Type};

/// The limits on values of this type, if it has any.
pub(super) fn limits(kind: &Type) -> Option<String> {
    let each = |item| limits(item).map_or_else(String::new, |limits| format!(", each {limits}"));
    Some(match kind {
        Type::Bounded(range) if *range != FINITE => {
            let (min, max) = (number_text(range.min), number_text(range.max));
            let whole = if range.whole { ", whole" } else { "" };
            format!("{min} to {max}{whole}")
        }
        Type::Text(bytes) => format!("up to {bytes} bytes"),
        Type::Name => "1 to 48 letters, digits and underscores".into(),
        Type::List(item, count) if count.start() == count.end() => {
            format!("{} items{}", count.end(), each(item))
        }
        Type::List(item, count) => {
            format!("{} to {} items{}", count.start(), count.end(), each(item))
        }
        Type::ByName(item, most) => format!("up to {most} names{}", each(item)),
        _ => return None,
    })
}

/// The field's doc, limits and default, as sentences.
pub(super) fn description(field: &Field) -> String {
    let mut sentences = Vec::new();
    if !field.doc.is_empty() {
        sentences.push(field.doc.to_owned());
    }
    if let Some(limits) = limits(&field.kind) {
        sentences.push(format!("Allowed: {limits}."));
    }
    if let Need::Default(value) = &field.need {
        sentences.push(format!("Default: {value}."));
    }
    sentences.join(" ")
}
