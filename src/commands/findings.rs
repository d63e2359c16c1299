//! How `check` and `test` show a problem.

use std::path::Path;

use serde_json::{Value, json};
use whipcord_entities::text::escape_controls;
use whipcord_harness::Finding;

const MAX_SOURCE_CHARACTERS: usize = 200;

/// Shows a path relative to the current folder if it is inside that folder, with forward slashes on every system.
pub fn shown_path(path: &Path) -> String {
    let relative = std::env::current_dir()
        .ok()
        .and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()));
    let shown = relative
        .as_deref()
        .unwrap_or(path)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    if shown.is_empty() {
        ".".into()
    } else {
        escape_controls(&shown).into()
    }
}

fn place(file: &Path, line: Option<u32>) -> String {
    shown_path(file) + &line.map_or_else(String::new, |line| format!(":{line}"))
}

/// Colours the text if the output is a terminal. The ANSI code 31 is red, 32 is green and 33 is yellow.
pub fn coloured(text: &str, colour: u8) -> String {
    if crate::log::is_colourful() {
        format!("\x1b[1;{colour}m{text}\x1b[0m")
    } else {
        text.into()
    }
}

fn source(finding: &Finding) -> Option<String> {
    finding
        .source()
        .map(|line| line.trim().chars().take(MAX_SOURCE_CHARACTERS).collect())
}

/// `file:line: error: message`, which editors can follow, and then the line itself.
pub fn text(finding: &Finding, paint: fn(&str, u8) -> String) -> String {
    let kind = if finding.is_error {
        paint("error", 31)
    } else {
        paint("warning", 33)
    };
    let message: Vec<_> = finding.message.lines().map(escape_controls).collect();
    let mut lines = vec![format!(
        "{}: {kind}: {}",
        place(&finding.file, finding.line),
        message.join("\n  ")
    )];
    lines.extend(
        finding
            .line
            .zip(source(finding))
            .map(|(number, line)| format!("{number:5} | {}", escape_controls(&line))),
    );
    lines.extend(
        finding
            .suggestion()
            .filter(|hint| !finding.message.contains(hint))
            .map(|hint| format!("      = {hint}")),
    );
    lines.extend(
        finding
            .callers
            .iter()
            .map(|(file, line)| format!("      called from {}", place(file, *line))),
    );
    lines.join("\n")
}

pub fn json(finding: &Finding) -> Value {
    json!({
        "file": shown_path(&finding.file),
        "line": finding.line,
        "message": finding.message,
        "source": source(finding),
        "suggestion": finding.suggestion(),
    })
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
