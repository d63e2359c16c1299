//! Where in a script boa is, or was when it failed.

use boa_engine::vm::SourcePath;
use boa_engine::{Context, JsError};

use crate::engine::TRACE_DEPTH;
use crate::engine::javascript::Modules;
use crate::engine::javascript::interpreter::ParseError;

/// The script's call stack, innermost first. The adapter's own code has no path, so it is left out.
pub(super) fn current_stack(context: &Context) -> String {
    let lines = context.stack_trace().filter_map(|frame| {
        let place = frame.position();
        let SourcePath::Path(path) = place.path else {
            return None;
        };
        let position = place
            .position
            .map(|at| format!(":{}:{}", at.line_number(), at.column_number()));
        let position = position.unwrap_or_default();
        Some(format!("    at ({}{position})\n", path.display()))
    });
    lines.take(TRACE_DEPTH).collect()
}

/// Moves the position of a parser's error out of its message.
pub(super) fn parse_error(error: &JsError) -> ParseError {
    let message = error
        .as_native()
        .map_or_else(|| error.to_string(), |native| native.message().to_owned());
    let (message, place) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
    let line = place.split(',').next().and_then(|line| line.parse().ok());
    ParseError {
        line: line.or((message == "abrupt end").then_some(usize::MAX)),
        message: message.to_owned(),
    }
}

/// Finds the first line from `place` on that uses this name. For an undefined name, boa only
/// reports the start of the surrounding function or call.
pub(super) fn next_use(modules: &Modules, name: &str, place: &str) -> Option<String> {
    let (path, first) = place.rsplit_once(':')?;
    let (script, first) = (modules.compiled(path)?, first.parse::<usize>().ok()?);
    let uses_it = |line: &str| {
        let code = line.split("//").next().unwrap_or_default();
        let paths = code.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c));
        paths
            .map(|path| path.trim_start_matches("..."))
            .any(|path| path.split('.').next() == Some(name))
    };
    let mut lines = (1..)
        .zip(script.source.lines())
        .skip_while(|&(number, _)| number < first);
    lines
        .find(|(_, line)| uses_it(line))
        .map(|(number, _)| format!("{path}:{number}"))
}
