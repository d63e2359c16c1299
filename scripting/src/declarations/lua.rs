//! Declarations for the Lua language server.

use std::collections::BTreeSet;
use std::fmt::Write;

use whipcord_resources::Language;

use super::Part;
use super::notation::{Flow, flow_of, listens, lua, lua_fields, usable};
use crate::api::shapes::{Need, Shape};
use crate::api::{Entry, Group, Kind};

pub(super) fn declare(part: &Part) -> String {
    let mut out = format!("---@meta\n-- {}\n", part.heading());
    if !part.events.is_empty() {
        out += include_str!("promises.d.lua");
    }
    part.shapes
        .iter()
        .for_each(|shape| declare_shape(&mut out, shape));
    let namespaces = part
        .groups
        .iter()
        .filter_map(Group::place)
        .flat_map(|(namespaces, _)| namespaces);
    for path in namespaces.map(|(path, _)| path).collect::<BTreeSet<_>>() {
        _ = writeln!(out, "\n---@class Whipcord.{path}\n{path} = {{}}");
    }
    let groups = part
        .groups
        .iter()
        .filter(|group| group.language != Some(Language::JavaScript));
    groups.for_each(|group| declare_group(&mut out, part, group));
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
            lua(&alias.notation(), Flow::Given)
        ),
        None => writeln!(out, "---@class (exact) Whipcord.{}", shape.name),
    };
    for field in &shape.fields {
        let mark = if field.need == Need::Required {
            ""
        } else {
            "?"
        };
        let (kind, text) = (
            lua(&field.kind.notation(), flow_of(shape)),
            field.description(),
        );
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
        group
            .fields
            .iter()
            .for_each(|field| _ = writeln!(out, "---@field {field} number"));
        for entry in usable(group).filter(|entry| entry.kind == Kind::Getter) {
            _ = writeln!(
                out,
                "---@field {} {} # {}",
                entry.name,
                lua(entry.result(), Flow::Got),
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
    usable(group)
        .filter(|entry| entry.kind != Kind::Getter)
        .for_each(|entry| declare_function(out, part, group, entry));
}

fn declare_function(out: &mut String, part: &Part, group: &Group, entry: &Entry) {
    *out += &doc(entry.doc);
    let mut names = Vec::new();
    for parameter in &entry.parameters {
        let (name, kind) = match parameter.is_rest {
            true => ("...", parameter.type_name.trim_end_matches("[]")),
            false => (parameter.name, parameter.type_name),
        };
        _ = writeln!(
            out,
            "---@param {name}{} {}",
            if parameter.is_optional { "?" } else { "" },
            lua(kind, Flow::Given)
        );
        names.push(name);
    }
    match entry.result() {
        "void" => {}
        result => {
            _ = writeln!(
                out,
                "---@return {}",
                lua(
                    if result == "this" { group.name } else { result },
                    Flow::Got
                )
            )
        }
    }
    for (name, parameters, _) in part.events.iter().filter(|_| listens(group, entry)) {
        _ = writeln!(
            out,
            "---@overload fun(name: \"{name}\", handler: fun({})): function",
            lua_fields(parameters, Flow::Got)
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
