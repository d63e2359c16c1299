//! Declarations for the Lua language server.

use std::collections::BTreeSet;
use std::fmt::Write;

use whipcord_resources::Language;

use super::Part;
use super::fields::description;
use super::notation::{Flow, fields, flow_of, listens, lua, mark, usable};
use crate::api::{Entry, Group, Kind, Need, Shape, Type};

pub(super) fn declare(part: &Part) -> String {
    let mut out = format!("---@meta\n-- {}\n", part.heading());
    if !part.events.is_empty() {
        out += include_str!("promises.d.lua");
    }
    for shape in &part.shapes {
        declare_shape(&mut out, shape);
    }
    let namespaces = part
        .groups
        .iter()
        .filter_map(Group::place)
        .flat_map(|(namespaces, _)| namespaces);
    for path in namespaces.map(|(path, _)| path).collect::<BTreeSet<_>>() {
        if part.groups.iter().any(|group| group.path == path) {
            continue;
        }
        _ = writeln!(out, "\n---@class Whipcord.{path}\n{path} = {{}}");
    }
    let groups = part
        .groups
        .iter()
        .filter(|group| group.language != Some(Language::JavaScript));
    for group in groups {
        declare_group(&mut out, part, group);
    }
    out
}

fn doc(text: &str) -> String {
    if text.is_empty() {
        "\n".into()
    } else {
        format!("\n---{text}\n")
    }
}

fn declare_shape(out: &mut String, shape: &Shape) {
    *out += &doc(shape.doc);
    _ = match &shape.alias {
        Some(alias) => writeln!(
            out,
            "---@alias Whipcord.{} {}",
            shape.name,
            lua(alias, Flow::In)
        ),
        None => writeln!(out, "---@class (exact) Whipcord.{}", shape.name),
    };
    for field in &shape.fields {
        let mark = mark(field.need != Need::Required);
        let (kind, text) = (lua(&field.kind, flow_of(shape)), description(field));
        *out +=
            format!("---@field {}{mark} {kind} # {text}", field.name).trim_end_matches([' ', '#']);
        out.push('\n');
    }
}

fn declare_group(out: &mut String, part: &Part, group: &Group) {
    let (name, path) = (group.name, group.path);
    if let Some((class, _)) = group.object {
        _ = writeln!(
            out,
            "{}---@type Whipcord.{class}\n{path} = nil",
            doc(group.doc)
        );
        return;
    }
    if group.constructor().is_some() {
        if !group.fields.is_empty() {
            let fields = group
                .fields
                .iter()
                .map(|field| format!("{field}: number"))
                .collect::<Vec<_>>()
                .join(", ");
            _ = writeln!(
                out,
                "\n---@alias Whipcord.{name}Like Whipcord.{name}|{{ {} }}",
                fields.replace(" a:", " a?:")
            );
        }
        _ = writeln!(out, "{}---@class Whipcord.{name}", doc(group.doc));
        for field in group.fields {
            _ = writeln!(out, "---@field {field} number");
        }
        if group.vector_fields().is_some() {
            let vector = format!("Whipcord.{name}");
            for (operator, or_number) in [
                ("add", ""),
                ("sub", ""),
                ("mul", "|number"),
                ("div", "|number"),
            ] {
                _ = writeln!(
                    out,
                    "---@operator {operator}({vector}Like{or_number}): {vector}"
                );
            }
            _ = writeln!(out, "---@operator unm: {vector}");
        }
        for entry in usable(group).filter(|entry| entry.kind == Kind::Getter) {
            _ = writeln!(
                out,
                "---@field {} {} # {}",
                entry.name,
                lua(&entry.result, Flow::Out),
                entry.doc
            );
        }
        _ = writeln!(out, "local {name}Instance = {{}}");
    }
    if !path.is_empty() {
        _ = writeln!(
            out,
            "{}---@class Whipcord.{name}Api\n{path} = {{}}",
            doc(group.doc)
        );
    }
    for entry in usable(group).filter(|entry| entry.kind != Kind::Getter) {
        declare_function(out, part, group, entry);
    }
}

fn declare_function(out: &mut String, part: &Part, group: &Group, entry: &Entry) {
    *out += &doc(entry.doc);
    let mut names = Vec::new();
    for parameter in &entry.parameters {
        let name = if parameter.is_rest {
            "..."
        } else {
            parameter.name
        };
        let (mark, kind) = (mark(parameter.is_optional), lua(&parameter.ty, Flow::In));
        _ = writeln!(out, "---@param {name}{mark} {kind}");
        names.push(name);
    }
    let result = match &entry.result {
        Type::This => &Type::Named(group.name),
        result => result,
    };
    if *result != Type::Void {
        _ = writeln!(out, "---@return {}", lua(result, Flow::Out));
    }
    for event in part.events.iter().filter(|_| listens(group, entry)) {
        let parameters = fields(&event.parameters, |kind| lua(kind, Flow::Out));
        _ = writeln!(
            out,
            "---@overload fun(name: \"{}\", handler: fun({parameters})): function",
            event.name
        );
    }
    let home = match entry.kind {
        Kind::Constructor => format!("{}.new", group.path),
        Kind::Function if group.path.is_empty() => entry.name.to_owned(),
        Kind::Function => format!("{}.{}", group.path, entry.name),
        _ => format!("{}Instance:{}", group.name, entry.name),
    };
    _ = writeln!(out, "function {home}({}) end", names.join(", "));
}
