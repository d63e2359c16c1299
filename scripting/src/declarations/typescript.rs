//! Declarations for TypeScript, and for editors' JavaScript.

use std::collections::BTreeMap;
use std::fmt::Write;

use whipcord_resources::Language;

use super::Part;
use super::fields::description;
use super::notation::{self, Flow, fields, flow_of, listens, mark, typescript, usable};
use crate::api::{Entry, Group, Kind, Need, Shape, Type};

/// Uses the browser's declaration of a global if that is loaded too, since two different ones are
/// an error.
const UNLESS_IN_BROWSER: &str =
    "typeof globalThis extends { onmessage: any; NAME: infer Theirs } ? Theirs :";

/// The classes that `globals.d.ts` describes, because they are not in the API table.
const JAVASCRIPT_CLASSES: [&str; 5] = [
    "AbortController",
    "AbortSignal",
    "DOMException",
    "Event",
    "EventTarget",
];

pub(super) fn declare(part: &Part) -> String {
    let groups = || {
        part.groups
            .iter()
            .filter(|group| group.language != Some(Language::Lua))
    };
    let mut out = format!("// {}\n\ndeclare namespace Whipcord {{\n", part.heading());
    for shape in &part.shapes {
        declare_shape(&mut out, shape);
    }
    if !part.events.is_empty() {
        out += "  /** The events that Whipcord raises, with what their handlers get. */\n  interface RaisedEvents {\n";
        for event in &part.events {
            let parameters = fields(&event.parameters, |kind| typescript(kind, Flow::Out));
            _ = writeln!(
                out,
                "{}    {}: [{parameters}];",
                doc(4, event.doc),
                event.name
            );
        }
        out += "  }\n";
    }
    for group in groups().filter(|group| !group.name.is_empty() && group.object.is_none()) {
        declare_group(&mut out, part, group);
    }
    out += "}\n";

    let mut namespaces: BTreeMap<&str, String> = BTreeMap::new();
    for group in groups() {
        let kind = group
            .object
            .map_or_else(|| format!("{}Api", group.name), |(class, _)| class.into());
        match group.path.split('.').collect::<Vec<_>>()[..] {
            [_, namespace, name] => {
                _ = writeln!(
                    namespaces.entry(namespace).or_default(),
                    "{}    readonly {name}: Whipcord.{kind};",
                    doc(4, group.doc)
                );
            }
            // The group that it is a member of has declared it.
            [_, _, _, _] => {}
            [""] if group.name.is_empty() => {
                for entry in usable(group) {
                    let (doc, signature) = (doc(0, entry.doc), signature(entry));
                    _ = writeln!(out, "\n{doc}declare function {signature};");
                }
            }
            [""] | [] => {}
            [name, ..] => {
                declare_value(&mut out, name, &kind);
                if group.constructor().is_some() {
                    declare_type(&mut out, name);
                }
            }
        }
    }
    if !namespaces.is_empty() {
        out += include_str!("globals.d.ts");
        for name in JAVASCRIPT_CLASSES {
            declare_value(&mut out, name, &format!("{name}Api"));
            declare_type(&mut out, name);
        }
        // Its type is generic, so it is declared by hand.
        declare_value(&mut out, "CustomEvent", "CustomEventApi");
        out += "\ndeclare const kcds: {\n";
        for (name, members) in &namespaces {
            _ = writeln!(out, "  readonly {name}: {{\n{members}  }};");
        }
        out += "};\n";
    }
    out
}

fn declare_value(out: &mut String, name: &str, kind: &str) {
    let unless = UNLESS_IN_BROWSER.replace("NAME", name);
    _ = writeln!(out, "\ndeclare var {name}: {unless} Whipcord.{kind};");
}

fn declare_type(out: &mut String, name: &str) {
    _ = writeln!(
        out,
        "interface {name} extends Whipcord.UnlessInBrowser<Whipcord.{name}> {{}}"
    );
}

fn doc(indent: usize, text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("{:indent$}/** {text} */\n", "")
    }
}

fn declare_shape(out: &mut String, shape: &Shape) {
    *out += &doc(2, shape.doc);
    if let Some(alias) = &shape.alias {
        _ = writeln!(
            out,
            "  type {} = {};",
            shape.name,
            typescript(alias, Flow::In)
        );
        return;
    }
    _ = writeln!(out, "  interface {} {{", shape.name);
    for field in &shape.fields {
        let mark = mark(field.need != Need::Required);
        _ = writeln!(
            out,
            "{}    {}{mark}: {};",
            doc(4, &description(field)),
            field.name,
            typescript(&field.kind, flow_of(shape))
        );
    }
    *out += "  }\n";
}

fn parameters(entry: &Entry) -> String {
    notation::parameters(entry, |parameter| {
        let kind = typescript(&parameter.ty, Flow::In);
        // An optional argument can be skipped with null, to reach a later one.
        if parameter.is_optional && parameter.ty != Type::Any {
            kind + " | null"
        } else {
            kind
        }
    })
}

fn signature(entry: &Entry) -> String {
    let name = if entry.kind == Kind::Constructor {
        "new"
    } else {
        entry.name
    };
    format!(
        "{name}({}): {}",
        parameters(entry),
        typescript(&entry.result, Flow::Out)
    )
}

/// Declares one interface for a class's instances, and one named `…Api` for the functions of a
/// class or a namespace.
fn declare_group(out: &mut String, part: &Part, group: &Group) {
    let name = group.name;
    if group.constructor().is_some() {
        let fields: String = group
            .fields
            .iter()
            .map(|field| format!("    {field}: number;\n"))
            .collect();
        if !fields.is_empty() {
            let fields = fields.replace("    a:", "    a?:");
            _ = writeln!(
                out,
                "  /** A `{name}`, or a plain object with its fields. */\n  interface {name}Like {{\n{fields}  }}"
            );
        }
        _ = write!(out, "{}  interface {name} {{\n{fields}", doc(2, group.doc));
        for entry in usable(group).filter(|entry| entry.has_receiver()) {
            declare_member(out, group, entry);
        }
        if group.iterates_by.is_some() {
            *out += "    [Symbol.iterator](): Iterator<[string, string]>;\n    forEach(visit: (value: string, name: string) => void): void;\n";
        }
        *out += "  }\n";
    }
    if !group.path.is_empty() {
        _ = writeln!(out, "{}  interface {name}Api {{", doc(2, group.doc));
        if group.constructor().is_some() {
            _ = writeln!(
                out,
                "    [Symbol.hasInstance](value: unknown): value is Whipcord.{name};"
            );
        }
        for member in part.groups.iter().filter(|member| {
            member
                .path
                .rsplit_once('.')
                .is_some_and(|(parent, _)| parent == group.path)
        }) {
            if let Some((class, _)) = member.object {
                _ = writeln!(
                    out,
                    "{}    readonly {}: Whipcord.{class};",
                    doc(4, member.doc),
                    member.name
                );
            }
        }
        for entry in usable(group).filter(|entry| !entry.has_receiver()) {
            declare_member(out, group, entry);
        }
        *out += "  }\n";
    }
}

fn declare_member(out: &mut String, group: &Group, entry: &Entry) {
    let (name, result, text) = (
        entry.name,
        typescript(&entry.result, Flow::Out),
        doc(4, entry.doc),
    );
    if listens(group, entry) {
        let handler = "(...values: Whipcord.RaisedEvents[Name]) => any";
        _ = writeln!(
            out,
            "{text}    {name}<Name extends keyof Whipcord.RaisedEvents>(name: Name, handler: {handler}): {result};"
        );
    }
    _ = match entry.kind {
        Kind::Getter if entry.is_writable => {
            writeln!(
                out,
                "{text}    get {name}(): {result};\n    set {name}({});",
                parameters(group.setter(entry))
            )
        }
        Kind::Getter => writeln!(out, "{text}    readonly {name}: {result};"),
        _ => writeln!(out, "{text}    {};", signature(entry)),
    };
}
