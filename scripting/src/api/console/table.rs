//! Draws `console.table`.

use whipcord_scripting_values::Value;

use crate::api::printing::{nested, printed};
use crate::host::Host;

pub(super) const MAX_COLUMNS: usize = 100;
/// A longer cell doesn't widen its column any further.
const MAX_WIDTH: usize = 200;

/// Gives `None` for a value that has no rows.
pub(super) fn draw(
    host: &Host,
    data: &Value,
    columns: Option<Vec<String>>,
    first_index: usize,
) -> Option<String> {
    let rows = parts(host, data, first_index)?.into_iter();
    let rows: Vec<_> = rows
        .map(|(name, row)| (name, row, parts(host, row, first_index)))
        .collect();
    let columns = columns.unwrap_or_else(|| {
        let mut names = Vec::new();
        for (name, _) in rows.iter().flat_map(|(.., cells)| cells).flatten() {
            if names.len() < MAX_COLUMNS && !names.contains(name) {
                names.push(name.clone());
            }
        }
        names
    });
    let has_values = rows.iter().any(|(.., cells)| cells.is_none());

    let mut heading = [vec!["(index)".to_owned()], columns.clone()].concat();
    heading.extend(has_values.then(|| "Values".into()));
    let mut lines = vec![heading];
    for (name, row, cells) in rows {
        let cell = |column: &String| {
            let found = cells.iter().flatten().find(|(name, _)| name == column);
            found.map_or_else(String::new, |(_, value)| nested(host, value))
        };
        let mut line = vec![name];
        line.extend(columns.iter().map(cell));
        line.extend(has_values.then(|| {
            if cells.is_none() {
                nested(host, row)
            } else {
                String::new()
            }
        }));
        lines.push(line);
    }
    Some(frame(&lines))
}

/// The named parts of a list, an object or a collection.
fn parts<'a>(
    host: &Host,
    value: &'a Value,
    first_index: usize,
) -> Option<Vec<(String, &'a Value)>> {
    Some(match value {
        Value::Instance("", collection) => parts(host, &collection.first()?.1, first_index)?,
        Value::List(items) => (first_index..)
            .zip(items)
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        Value::Table(entries) => entries
            .iter()
            .map(|(key, item)| (printed(host, key), item))
            .collect(),
        _ => value
            .fields()?
            .iter()
            .map(|(name, item)| (name.to_string(), item))
            .collect(),
    })
}

/// Puts a grid around the lines, of which the first is the heading.
fn frame(lines: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let lengths = lines.iter().map(|line| line[column].chars().count());
        lengths.max().unwrap_or(0).min(MAX_WIDTH)
    };
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let rule = |left: &str, middle: &str, right: &str| {
        let dashes: Vec<_> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        [left, &dashes.join(middle), right].concat()
    };
    let row = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths);
        let cells: Vec<_> = cells
            .map(|(cell, &width)| format!("{cell:width$}"))
            .collect();
        format!("│ {} │", cells.join(" │ "))
    };
    let mut text = vec![rule("┌", "┬", "┐"), row(&lines[0]), rule("├", "┼", "┤")];
    text.extend(lines[1..].iter().map(row));
    text.push(rule("└", "┴", "┘"));
    text.join("\n")
}
