//! Writes one entry of the table as a member of a C# class.

use super::types::{self, ENTITIES, raised};
use crate::api::{Entry, Group, Kind};
use crate::host::Copying;

/// What `Entity` declares.
const ENTITY_MEMBERS: [&str; 3] = ["id", "position", "state"];

pub(super) fn doc(indent: usize, text: &str) -> String {
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let parts = escaped.split('`').enumerate();
    let marked: String = parts
        .map(|(index, part)| {
            if index % 2 == 1 {
                format!("<c>{part}</c>")
            } else {
                part.into()
            }
        })
        .collect();
    format!("\n{:indent$}/// <summary>{marked}</summary>\n", "")
}

/// An expression that gives the answer without asking the host, or else null or false.
fn shortcut(group: &Group, entry: &Entry) -> Option<&'static str> {
    Some(match (group.vector_fields().is_some(), entry.name) {
        (true, "add") => "Combine(other, static (a, b) => a + b)",
        (true, "sub") => "Combine(other, static (a, b) => a - b)",
        (true, "mul") => "Combine(other, static (a, b) => a * b, takesNumber: true)",
        (true, "dot") => "Sum(other, static (a, b) => a * b)",
        (true, "distance") => "Root(Sum(other, static (a, b) => (a - b) * (a - b)))",
        (true, "length") => "Root(Sum(this, static (a, b) => a * b))",
        (true, "lengthSquared") => "Sum(this, static (a, b) => a * b)",
        (_, "position") if group.name == "Player" => {
            "(Held.Position is var (x, y, z) ? new Vector3([x, y, z]) : null)"
        }
        _ => return None,
    })
}

/// `receiver` is the expression for the object that it is called on. Unless that is `this`, the member is static.
pub(super) fn member(group: &Group, entry: &Entry, receiver: &str) -> String {
    let (name, result) = (raised(entry.name), types::result(&entry.result, group));
    let parameters = Vec::from_iter(entry.parameters.iter().map(types::parameter)).join(", ");
    let arguments = entry
        .parameters
        .iter()
        .zip(entry.copying())
        .map(
            |(own, copying)| match (own.is_rest, copying == Copying::Unchanged) {
                (true, true) => format!(".. Host.KeptRest(@{})", own.name),
                (true, false) => format!(".. Host.Rest(@{})", own.name),
                (false, true) => format!("new Kept(@{})", own.name),
                (false, false) => format!("@{}", own.name),
            },
        );
    let arguments = Vec::from_iter(
        entry
            .has_receiver()
            .then(|| receiver.to_owned())
            .into_iter()
            .chain(arguments),
    )
    .join(", ");
    let call = format!("Host.Invoke(\"{}\", [{arguments}])", group.key_of(entry));
    let is_plain = !group.fields.is_empty();
    let value = match (result.strip_prefix("Task<"), &*result) {
        (_, "void") => call.clone(),
        (_, "Task") => format!("Typed.Await<JsValue>({call})"),
        (Some(inner), _) => format!("Typed.Await<{inner}({call})"),
        _ if entry.name == "clone" && is_plain => "new((double[])Parts.Clone())".into(),
        _ if entry.name == "id" && receiver == "this" => {
            format!("({result})(Held.EntityId ??= {call})!")
        }
        _ => {
            shortcut(group, entry).map_or_else(String::new, |quick| format!("{quick} ?? "))
                + &format!("Typed.As<{result}>({call})")
        }
    };
    let modifier = match entry.name {
        _ if entry.kind == Kind::Function || receiver != "this" => "static ",
        "toString" => "override ",
        name if ENTITIES.contains(&group.name) && ENTITY_MEMBERS.contains(&name) => "override ",
        _ => "",
    };
    let declaration = match entry.kind {
        Kind::Constructor if is_plain => {
            let quick = group
                .vector_fields()
                .map_or_else(String::new, |_| format!("Finite({arguments}) ?? "));
            format!("{name}({parameters}) : base({quick}((Numbers){call}!).Parts) {{ }}")
        }
        Kind::Constructor => format!("{name}({parameters}) : base((Held){call}!) {{ }}"),
        Kind::Mutator => {
            let quick =
                shortcut(group, entry).map_or_else(String::new, |quick| format!("{quick} || "));
            format!("{result} {name}({parameters}) {{ _ = {quick}Become({call}); return this; }}")
        }
        // An assignment can't leave its value out, so there null is a real null.
        Kind::Getter if entry.is_writable => {
            let key = group.key_of(group.setter(entry));
            format!(
                "{modifier}{result} {name} {{ get => {value}; set => Host.Invoke(\"{key}\", [{receiver}, (object?)value ?? Sdk.Null]); }}"
            )
        }
        Kind::Getter => format!("{modifier}{result} {name} => {value};"),
        _ => format!("{modifier}{result} {name}({parameters}) => {value};"),
    };
    format!("{}        public {declaration}\n", doc(8, entry.doc))
}
