//! The reference page.

use std::fmt::Write;

use super::Part;
use super::fields::limits;
use super::notation::{fields, parameters, short, usable};
use crate::api::{self, Entry, Group, Kind, Need, Shape, shapes};

const PREAMBLE: &str = "\
# API reference

Every call, event and type of [the server](#on-the-server), [a client](#on-a-client), [both](#on-both-sides) and
[tests](#in-tests), and then [the types](#types). [The script API](script-api.md) has the rules that they share. In Lua,
`new X(…)` is `X.new(…)` and `null` is `nil`.

This page is generated from the API table by `scripts/generate`.
";

/// Every entry of the API table, as Markdown.
///
/// ```
/// let page = whipcord_scripting::reference_page();
/// assert!(page.contains("`.teleport(position: Vector3): boolean`"));
/// ```
pub fn reference_page() -> String {
    let (mut page, common, [server, client, test]) =
        (PREAMBLE.to_owned(), api::common(), Part::all());
    for (title, part) in [("On the server", &server), ("On a client", &client)] {
        _ = writeln!(page, "\n## {title}");
        for group in &part.groups[..part.groups.len() - common.len()] {
            describe_group(&mut page, group);
        }
        page +=
            "\n### Events that it raises\n\n| Event | Its handler gets | When |\n|---|---|---|\n";
        for event in &part.events {
            let parameters = code(&fields(&event.parameters, short));
            _ = writeln!(page, "| `{}` | {parameters} | {} |", event.name, event.doc);
        }
    }
    for (title, groups) in [("On both sides", &common[..]), ("In tests", test.groups)] {
        _ = writeln!(page, "\n## {title}");
        for group in groups {
            describe_group(&mut page, group);
        }
    }
    page += "\n## Types\n\nRanges include both ends.\n";
    for shape in shapes::all() {
        describe_shape(&mut page, shape);
    }
    page
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('|', "\\|"))
}

fn describe_group(page: &mut String, group: &Group) {
    let title = [group.path, group.name, "Globals"]
        .into_iter()
        .find(|title| !title.is_empty())
        .unwrap_or_default();
    let only = group
        .language
        .map_or_else(String::new, |language| format!(" ({language} only)"));
    let doc = if group.doc.is_empty() {
        String::new()
    } else {
        format!("\n{}\n", group.doc)
    };
    let heading = if group.entries.is_empty() {
        ""
    } else {
        "\n| | |\n|---|---|\n"
    };
    _ = write!(page, "\n### {title}{only}\n{doc}{heading}");
    for entry in usable(group) {
        let access = if entry.is_writable {
            " Read and write."
        } else {
            ""
        };
        _ = writeln!(
            page,
            "| {} | {}{access} |",
            code(&usage(group, entry)),
            entry.doc
        );
    }
}

fn usage(group: &Group, entry: &Entry) -> String {
    let (name, result) = (entry.name, short(&entry.result));
    let parameters = parameters(entry, |parameter| short(&parameter.ty));
    match entry.kind {
        Kind::Constructor => format!("new {name}({parameters})"),
        Kind::Function if group.name.is_empty() => format!("{name}({parameters}): {result}"),
        Kind::Function => format!("{}.{name}({parameters}): {result}", group.name),
        Kind::Getter | Kind::Setter => format!(".{name}: {result}"),
        Kind::Method | Kind::Mutator => format!(".{name}({parameters}): {result}"),
    }
}

fn describe_shape(page: &mut String, shape: &Shape) {
    _ = writeln!(page, "\n### {}\n\n{}\n", shape.name, shape.doc);
    match &shape.alias {
        Some(alias) => _ = writeln!(page, "`{}`", short(alias)),
        None => *page += "| Field | Values | Default | |\n|---|---|---|---|\n",
    }
    for field in &shape.fields {
        let limits = limits(&field.kind).map_or_else(String::new, |limits| format!(": {limits}"));
        let default = match &field.need {
            Need::Required => "required".into(),
            Need::Optional => String::new(),
            Need::Default(value) => code(&value.to_string().replace('"', "'")),
        };
        _ = writeln!(
            page,
            "| `{}` | {}{limits} | {default} | {} |",
            field.name,
            code(&short(&field.kind)),
            field.doc
        );
    }
}
