//! The reference page, made from the table.

use std::fmt::Write;

use super::{Entry, Group, Kind};

const PREAMBLE: &str = "\
# API reference

Every call that a server script can make. [The script API](script-api.md) has the rules, the events, and the fields and
ranges of the types named here. In Lua, `new X(…)` is `X.new(…)` and `null` is `nil`.

This page is generated from the API table: `cargo run -q -- reference > docs/api-reference.md`.
";

/// Every entry of the API table, as Markdown.
pub fn reference_page() -> String {
    let mut page = PREAMBLE.to_owned();
    for group in super::groups() {
        let title = [group.path, group.name, "Globals"].into_iter().find(|title| !title.is_empty()).unwrap_or_default();
        let only = group.language.map_or_else(String::new, |language| format!(" ({language} only)"));
        let doc = if group.doc.is_empty() { String::new() } else { format!("{}\n\n", group.doc) };
        _ = write!(page, "\n## {title}{only}\n\n{doc}| | |\n|---|---|\n");
        for entry in group.entries.iter().filter(|entry| !entry.doc.is_empty()) {
            let access = if entry.is_writable { " Read and write." } else { "" };
            _ = writeln!(page, "| `{}` | {}{access} |", usage(group, entry).replace('|', "\\|"), entry.doc);
        }
    }
    page
}

fn usage(group: &Group, entry: &Entry) -> String {
    let signature = entry.signature.replace("Printable", "any").replace("Unchanged", "any");
    match entry.kind {
        Kind::Constructor => format!("new {}{}", group.name, signature.trim_start_matches("new")),
        Kind::Function if group.name.is_empty() => signature,
        Kind::Function => format!("{}.{signature}", group.name),
        _ => format!(".{signature}"),
    }
}
