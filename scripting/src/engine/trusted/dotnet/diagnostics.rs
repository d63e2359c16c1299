//! Reads the C# compiler's errors.

use whipcord_scripting_values::{Result, ScriptError};

use super::FOLDER;

/// One mistake often causes many more.
const MOST_SHOWN: usize = 10;

/// Splits a line such as `/_/server.cs(3,9): error CS1002: ; expected` into its file, its place and its message.
fn parse(line: &str) -> Option<(Option<(&str, String)>, String)> {
    let (place, error) = line.split_once("error CS")?;
    let (code, message) = error.split_once(": ")?;
    let place = place.strip_prefix(FOLDER).and_then(|place| {
        let (path, numbers) = place.strip_suffix("): ")?.rsplit_once('(')?;
        Some((path, format!("{path}:{}", numbers.replace(',', ":"))))
    });
    let hint = if code == "8917" {
        " Give each of the lambda's parameters its type, as in (Player player) => …"
    } else {
        ""
    };
    Some((place, format!("{message}{hint} (CS{code})")))
}

/// The first of the errors in the wanted files, with the others on the lines below its message.
pub(super) fn as_error(output: &str, is_wanted: impl Fn(Option<&str>) -> bool) -> Result<()> {
    let mut errors = output
        .lines()
        .filter_map(parse)
        .filter(|(place, _)| is_wanted(place.as_ref().map(|(path, _)| *path)));
    let Some((place, mut message)) = errors.next() else {
        return Ok(());
    };
    for (place, other) in errors.by_ref().take(MOST_SHOWN - 1) {
        message += &format!(
            "\n    {}{other}",
            place.map_or_else(String::new, |(_, place)| place + ": ")
        );
    }
    if let more @ 1.. = errors.count() {
        message += &format!("\n    and {more} more");
    }
    Err(ScriptError {
        trace: Vec::from_iter(place.map(|(_, place)| place)),
        ..ScriptError::new("CompileError", message)
    })
}
