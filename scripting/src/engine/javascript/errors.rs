//! Converts errors to and from JavaScript, with the script's file and line.

use whipcord_resources::Script;
use whipcord_scripting_values::{Budget, ScriptError, Value};

use super::JavaScript;
use super::interpreter::{Interpreter, Outcome, ParseError, Property};
use crate::host::{Copying, Function, Returns};

impl<I: Interpreter> JavaScript<I> {
    /// Converts a host error to a real instance of its class.
    pub(super) fn throw(&self, error: &ScriptError) -> I::Thrown {
        self.error_object(error)
            .map_or_else(|failure| failure, |object| self.js.throw(object))
    }

    pub(super) fn error_object(&self, error: &ScriptError) -> Outcome<I> {
        let object = self.js.error(&error.class, &error.message)?;
        let define = |name, text: &str| {
            self.js
                .define(&object, name, Property::Hidden(self.js.string(text)?))
        };
        if self.read_text(&object, "name")? != *error.class {
            define("name", &error.class)?;
        }
        let here = self.modules.trace_of(&self.js.stack());
        let places = error.trace.iter().chain(&here);
        let stack: String = places.map(|place| format!("    at ({place})\n")).collect();
        define("stack", &stack)?;
        Ok(object)
    }

    /// Converts whatever a script threw to an error.
    pub(super) fn caught(&self, thrown: I::Thrown) -> ScriptError {
        let (value, stack) = self.js.examine(thrown);
        let copy = |value| self.copy(None, &value, Copying::Printable, &mut Budget::default());
        let mut caught = match value.map(copy) {
            Some(Ok(value)) => self.bridge.thrown(value),
            Some(Err(_)) => ScriptError::plain("a value that can't be read was thrown"),
            None => ScriptError::plain("interrupted"),
        };
        if caught.trace.is_empty() {
            caught.trace = self.modules.trace_of(&stack);
        }
        caught
    }

    pub(super) fn read_error(&self, error: &I::Value) -> Outcome<I, ScriptError> {
        let stack = self.read_text(error, "stack")?;
        let mut read = ScriptError {
            class: self.read_text(error, "name")?.into(),
            message: self.read_text(error, "message")?,
            trace: self.modules.trace_of(&stack),
        };
        self.js.correct(&mut read, &stack);
        Ok(read)
    }

    fn read_text(&self, object: &I::Value, name: &str) -> Outcome<I, String> {
        let value = self.js.get(object, name)?;
        if self.is_undefined(&value) {
            return Ok(String::new());
        }
        self.js.text(&value)
    }

    /// Wraps `reject` so that an error's trace names the resource that it came from, and ends with
    /// the line where this script got the promise.
    pub(super) fn placing(&self, reject: Function, owner: Option<String>) -> Function {
        let folder = owner.map(|name| name + "/").unwrap_or_default();
        let asked_at = self.modules.trace_of(&self.js.stack());
        Function::native(Copying::Ignore, move |host, mut reason| {
            if let [Value::Error(error)] = &mut reason[..] {
                error
                    .trace
                    .iter_mut()
                    .for_each(|place| place.insert_str(0, &folder));
                error.trace.extend_from_slice(&asked_at);
            }
            host.call(&reject, &reason, Returns::PromiseOnly, "a promise")
        })
    }
}

/// Converts a parser's error to one with the script's file and line.
pub(super) fn syntax_error(error: ParseError, script: &Script) -> ScriptError {
    let lines = script.source.lines().count().max(1);
    let Some(line) = error.line else {
        return ScriptError {
            trace: vec![script.path.clone()],
            ..ScriptError::new("SyntaxError", error.message)
        };
    };
    // An error past the last line is at the wrapper's own closing bracket.
    let message = if line > lines {
        "unexpected end of the file: a bracket, a quote or a comment is not closed"
    } else {
        &error.message
    };
    ScriptError {
        trace: vec![format!("{}:{}", script.path, line.min(lines))],
        ..ScriptError::new("SyntaxError", message)
    }
}
