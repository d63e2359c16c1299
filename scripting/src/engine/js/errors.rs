//! Converts errors to and from JavaScript, with the script's file and line.

use crate::engine::javascript::Modules;
use boa_engine::error::{EngineError, RuntimeLimitError};
use boa_engine::vm::SourcePath;
use boa_engine::{
    Context, JsError, JsNativeError, JsObject, JsResult, JsString, JsValue, js_string,
};
use whipcord_resources::{Column, Script};
use whipcord_scripting_values::{Budget, ScriptError, Value};

use super::Js;
use crate::engine::TRACE_DEPTH;
use crate::host::{Copying, Function, Returns, Runaway};

impl Js {
    /// Converts a host error to a real instance of its class.
    pub(super) fn throw(&self, error: &ScriptError, context: &mut Context) -> JsError {
        self.error_object(error, context).map_or_else(
            |failure| failure,
            |object| JsError::from_opaque(object.into()),
        )
    }

    pub(super) fn error_object(
        &self,
        error: &ScriptError,
        context: &mut Context,
    ) -> JsResult<JsObject> {
        let native = match &*error.class {
            "TypeError" => JsNativeError::typ(),
            "RangeError" => JsNativeError::range(),
            "SyntaxError" => JsNativeError::syntax(),
            "ReferenceError" => JsNativeError::reference(),
            "URIError" => JsNativeError::uri(),
            "EvalError" => JsNativeError::eval(),
            _ => JsNativeError::error(),
        };
        let is_custom = native.is_error() && &*error.class != "Error";
        let object = native
            .with_message(error.message.clone())
            .into_opaque(context);
        let places = error.trace.iter().cloned().chain(current_trace(context));
        let stack: String = places.map(|place| format!("    at ({place})\n")).collect();
        let name = is_custom.then(|| ("name", error.class.to_string()));
        for (key, text) in name.into_iter().chain([("stack", stack)]) {
            let hidden = boa_engine::property::PropertyDescriptor::builder()
                .writable(true)
                .configurable(true);
            object.define_property_or_throw(
                JsString::from(key),
                hidden.value(JsString::from(text)),
                context,
            )?;
        }
        Ok(object)
    }

    /// The error that a call ends with when it is interrupted at this trace.
    pub(super) fn interrupted_at(&self, trace: Vec<String>, context: &mut Context) -> JsError {
        self.throw(
            &ScriptError {
                trace,
                ..ScriptError::plain("interrupted")
            },
            context,
        )
    }

    /// Converts whatever a script threw to an error. If it is one of the engine's own limits, the
    /// resource is also marked to be stopped.
    pub(super) fn caught(&self, error: JsError, context: &mut Context) -> ScriptError {
        if let Some(engine_error) = error.as_engine() {
            match engine_error {
                EngineError::RuntimeLimit(RuntimeLimitError::LoopIteration) => {
                    self.bridge.run_away(Runaway::Loop)
                }
                EngineError::RuntimeLimit(_) => self.bridge.run_away(Runaway::Recursion),
                _ => {}
            }
            return ScriptError {
                trace: parse_trace(&self.modules, &error.to_string()),
                ..ScriptError::plain(engine_error.to_string())
            };
        }
        let value = error.clone().into_opaque(context).and_then(|value| {
            self.copy(&value, Copying::Printable, &mut Budget::default(), context)
        });
        let mut caught = value.map_or_else(
            |_| ScriptError::plain("a value that can't be read was thrown"),
            |value| self.bridge.thrown(value),
        );
        if caught.trace.is_empty() {
            caught.trace = parse_trace(&self.modules, &error.to_string());
        }
        caught
    }

    pub(super) fn read_error(
        &self,
        error: &JsObject,
        context: &mut Context,
    ) -> JsResult<ScriptError> {
        let mut text = |key: JsString| -> JsResult<String> {
            let value: JsValue = error.get(key, context)?;
            Ok(if value.is_undefined() {
                String::new()
            } else {
                value.to_string(context)?.to_std_string_lossy()
            })
        };
        let (class, message) = (text(js_string!("name"))?, text(js_string!("message"))?);
        let mut trace = parse_trace(&self.modules, &text(js_string!("stack"))?);
        if let (Some(name), Some(place)) =
            (message.strip_suffix(" is not defined"), trace.first_mut())
            && class == "ReferenceError"
            && let Some(exact) = self.next_use(name, place)
        {
            *place = exact;
        }
        Ok(ScriptError {
            class: class.into(),
            message,
            trace,
        })
    }

    /// Finds the first line from `place` on that uses this name. For an undefined name, boa only
    /// reports the start of the surrounding function or call.
    fn next_use(&self, name: &str, place: &str) -> Option<String> {
        let (path, first) = place.rsplit_once(':')?;
        let (sources, first) = (self.sources.borrow(), first.parse::<usize>().ok()?);
        let uses_it = |line: &str| {
            let code = line.split("//").next().unwrap_or_default();
            let paths = code.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c));
            paths
                .map(|path| path.trim_start_matches("..."))
                .any(|path| path.split('.').next() == Some(name))
        };
        let mut lines = (1..)
            .zip(sources.get(path)?.lines())
            .skip_while(|&(number, _)| number < first);
        lines
            .find(|(_, line)| uses_it(line))
            .map(|(number, _)| format!("{path}:{number}"))
    }
}

/// The script's call stack, innermost first. The prelude has no path, so it is left out.
pub(super) fn current_trace(context: &Context) -> Vec<String> {
    let js = Js::of(context).ok();
    let places = context
        .stack_trace()
        .map(|frame| frame.position())
        .filter_map(|place| match place.path {
            SourcePath::Path(path) => Some(match place.position.zip(js.as_ref()) {
                Some((position, js)) => js.modules.place(
                    &path.to_string_lossy(),
                    position.line_number(),
                    Column::Characters(position.column_number()),
                ),
                None => path.display().to_string(),
            }),
            _ => None,
        });
    places.take(TRACE_DEPTH).collect()
}

/// Wraps `reject` so that an error's trace names the resource that it came from, and ends with the
/// line where this script got the promise.
pub(super) fn placing(reject: Function, owner: Option<String>, context: &Context) -> Function {
    let (folder, asked_at) = (
        owner.map(|name| name + "/").unwrap_or_default(),
        current_trace(context),
    );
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

/// Reads lines of the form `at name (file:line:column)`, which is all that boa shows of a trace.
fn parse_trace(modules: &Modules, text: &str) -> Vec<String> {
    let place = |line: &str| {
        let place = line
            .strip_prefix("    at")?
            .split_once(" (")?
            .1
            .strip_suffix(')')?;
        let mut parts = place.split(':');
        let file = parts
            .next()
            .filter(|file| file.contains('.') && !file.starts_with("native at "))?;
        let mut number = || parts.next()?.parse().ok();
        Some(match (number(), number()) {
            (Some(line), Some(column)) => modules.place(file, line, Column::Characters(column)),
            // The host wrote this place, so it needs no source map.
            (Some(line), None) => format!("{file}:{line}"),
            (None, _) => file.to_owned(),
        })
    };
    let mut places: Vec<String> = text.lines().filter_map(place).take(TRACE_DEPTH).collect();
    // A constructor that a class leaves implicit has no line, and would hide the one that matters.
    places.drain(
        ..places
            .iter()
            .position(|place| place.contains(':'))
            .unwrap_or(0),
    );
    places
}

/// Converts a parser's error, and moves its position from the message to the trace.
pub(super) fn syntax_error(error: &JsError, script: &Script) -> ScriptError {
    let message = error
        .as_native()
        .map_or_else(|| error.to_string(), |native| native.message().to_owned());
    let (message, place) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
    let lines = script.source.lines().count().max(1);
    let line = place.split(',').next().and_then(|line| line.parse().ok());
    let Some(line) = line.or((message == "abrupt end").then_some(usize::MAX)) else {
        return ScriptError {
            trace: vec![script.path.clone()],
            ..ScriptError::new("SyntaxError", message)
        };
    };
    // An error past the last line is at the wrapper's own closing bracket.
    let message = if line > lines {
        "unexpected end of the file: a bracket, a quote or a comment is not closed"
    } else {
        message
    };
    ScriptError {
        trace: vec![format!("{}:{}", script.path, line.min(lines))],
        ..ScriptError::new("SyntaxError", message)
    }
}
