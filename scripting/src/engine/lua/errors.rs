//! Converts errors to and from Lua, with the script's file and line. In Lua an error is a string of
//! the form `Class: message`.

use whipcord_resources::Script;
use whipcord_scripting_values::{Budget, ScriptError};

use super::LuaEngine;
use crate::engine::TRACE_DEPTH;
use crate::host::{Copying, Runaway};

/// Either an error to raise in the script, or a failure of the engine itself.
pub(super) enum Failure {
    Script(ScriptError),
    Engine(mlua::Error),
}

impl From<ScriptError> for Failure {
    fn from(error: ScriptError) -> Self {
        Self::Script(error)
    }
}

impl From<mlua::Error> for Failure {
    fn from(error: mlua::Error) -> Self {
        Self::Engine(error)
    }
}

impl LuaEngine {
    /// The script's call stack, innermost first. Only the script's own chunks have names with `@`.
    pub(super) fn current_trace(&self) -> Vec<String> {
        let place = |frame: &mlua::debug::Debug| {
            let file = frame.source().source?.strip_prefix('@')?.to_owned();
            Some(format!("{file}:{}", frame.current_line()?))
        };
        let frames = (0..4 * TRACE_DEPTH).map_while(|level| self.lua.inspect_stack(level, place));
        frames.flatten().take(TRACE_DEPTH).collect()
    }

    /// `debug.getinfo`, with names and lines but nothing that reaches another function's values.
    pub(super) fn frame(&self, subject: mlua::Value) -> mlua::Result<Option<mlua::Table>> {
        let describe = |source: Option<&str>, what: &str, defined: Option<usize>| {
            let source = source.unwrap_or("=?");
            let short = source.strip_prefix(['@', '=']).unwrap_or("[string]");
            let info = self.lua.create_table_from([
                ("source", source),
                ("short_src", short),
                ("what", what),
            ])?;
            info.raw_set("linedefined", defined.map_or(-1, |line| line as i64))?;
            Ok::<_, mlua::Error>(info)
        };
        if let Some(function) = subject.as_function() {
            let info = function.info();
            return describe(info.source.as_deref(), info.what, info.line_defined).map(Some);
        }
        let at_level = |frame: &mlua::debug::Debug| {
            let source = frame.source();
            let info = describe(source.source.as_deref(), source.what, source.line_defined)?;
            info.raw_set(
                "currentline",
                frame.current_line().map_or(-1, |line| line as i64),
            )?;
            info.raw_set("name", frame.names().name.as_deref())?;
            Ok(info)
        };
        let level = subject
            .as_i32()
            .and_then(|level| usize::try_from(level).ok());
        level
            .and_then(|level| self.lua.inspect_stack(level, at_level))
            .transpose()
    }

    /// Makes the error that stops the resource, and records where the script was unless that is
    /// known already.
    pub(super) fn interruption(&self, known: Vec<String>) -> mlua::Error {
        let mut stopped_at = self.stopped_at.borrow_mut();
        if stopped_at.is_empty() {
            *stopped_at = if known.is_empty() {
                self.current_trace()
            } else {
                known
            };
        }
        mlua::Error::runtime("interrupted")
    }

    /// Raises a caught error again if the resource must stop. A script may recover from a stack
    /// overflow that it catches itself.
    pub(super) fn check_caught(
        &self,
        failure: &mlua::Value,
        trace: &mlua::Value,
        uncaught: bool,
    ) -> mlua::Result<()> {
        match failure {
            mlua::Value::String(text) if text.as_bytes() == b"not enough memory" => {
                self.bridge.run_away(Runaway::Memory)
            }
            mlua::Value::String(text) if uncaught && is_overflow(&text.to_string_lossy()) => {
                self.bridge.run_away(Runaway::Recursion)
            }
            mlua::Value::Error(error) => self.note_memory_error(error),
            _ => {}
        }
        if self.bridge.must_stop() {
            Err(self.interruption(places(trace)))
        } else {
            Ok(())
        }
    }

    fn note_memory_error(&self, error: &mlua::Error) {
        if error
            .chain()
            .any(|cause| matches!(cause.downcast_ref(), Some(mlua::Error::MemoryError(_))))
        {
            self.bridge.run_away(Runaway::Memory);
        }
    }

    pub(super) fn failed(&self, failure: Failure) -> ScriptError {
        match failure {
            Failure::Script(error) => error,
            Failure::Engine(error) => {
                self.note_memory_error(&error);
                let text = error.to_string();
                let message = text.split("\nstack traceback:").next().unwrap_or_default();
                ScriptError {
                    trace: self.stopped_at.borrow().clone(),
                    ..ScriptError::plain(message)
                }
            }
        }
    }

    /// Converts a host error to a string, which is what Lua's errors are.
    pub(super) fn error_text(&self, error: &ScriptError) -> mlua::Result<mlua::Value> {
        self.last_class.replace(error.class.clone());
        self.lua
            .create_string(error.to_string())
            .map(mlua::Value::String)
    }

    /// Converts whatever a script threw to an error, with the trace that was captured at the throw.
    pub(super) fn thrown(&self, value: &mlua::Value, trace: &mlua::Value) -> ScriptError {
        let mut trace = places(trace);
        let mlua::Value::String(text) = value else {
            let copied = self.copy(value, Copying::Printable, &mut Budget::default());
            return ScriptError {
                trace,
                ..copied.map_or_else(
                    |failure| self.failed(failure),
                    |value| self.bridge.thrown(value),
                )
            };
        };
        let text = text.to_string_lossy();
        let (place, text) = split_place(&text);
        // Lua cuts long file names short, and `error(…, 2)` can name the prelude.
        if let Some(place) = place.filter(|place| !place.starts_with(['[', '.'])) {
            let repeated = trace
                .iter()
                .position(|known| known == place)
                .map_or(0, |index| index + 1);
            trace.splice(..repeated, [place.to_owned()]);
        }
        let is_class = |class: &&str| {
            !class.is_empty() && **class == **self.last_class.borrow()
                || class.ends_with("Error") && class.chars().all(|c| c.is_ascii_alphanumeric())
        };
        let (class, message) = text
            .split_once(": ")
            .filter(|(class, _)| is_class(class))
            .unwrap_or(("Error", text));
        ScriptError {
            trace,
            ..ScriptError::new(class, message)
        }
    }
}

fn is_overflow(message: &str) -> bool {
    matches!(
        split_place(message).1,
        "stack overflow" | "C stack overflow" | "error in error handling"
    )
}

/// The lines of a trace that was captured as one string.
fn places(trace: &mlua::Value) -> Vec<String> {
    trace
        .as_string()
        .map(|trace| trace.to_string_lossy().lines().map(String::from).collect())
        .unwrap_or_default()
}

/// Takes off the `file:line: ` that Lua puts before a message.
fn split_place(text: &str) -> (Option<&str>, &str) {
    let is_place = |place: &str| {
        place
            .rsplit_once(':')
            .is_some_and(|(_, line)| line.parse::<u32>().is_ok())
    };
    text.split_once(": ")
        .filter(|(place, _)| is_place(place))
        .map_or((None, text), |(place, rest)| (Some(place), rest))
}

pub(super) fn syntax_error(error: mlua::Error, script: &Script) -> Failure {
    let mlua::Error::SyntaxError { message, .. } = &error else {
        return error.into();
    };
    let (place, message) = split_place(message);
    let line = place
        .and_then(|place| place.rsplit_once(':'))
        .map_or_else(String::new, |(_, line)| format!(":{line}"));
    ScriptError {
        trace: vec![format!("{}{line}", script.path)],
        ..ScriptError::new("SyntaxError", message)
    }
    .into()
}
