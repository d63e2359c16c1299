//! `console`, and Lua's `print`.

mod format;
mod table;

use whipcord_entities::text::{number_text, quote};
use whipcord_resources::Language;
use whipcord_scripting_boundary::Level;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use self::format::format;
use super::params::Printable;
use super::printing::{nested, printed};
use super::table::{Call, Param, Rest, Type, api};
use super::url::stringified;

/// Groups deeper than this are indented no further.
const MAX_INDENTS: usize = 32;

pub(super) struct Console;

/// Writes to the log, after the resource's name. A first string may hold `%s`, `%d`, `%i`, `%f`, `%j`, `%o`,
/// `%O` and `%c`.
#[api(namespace = "console")]
impl Console {
    /// Writes an ordinary line.
    fn log(call: &Call, values: Rest<Printable>) {
        log(call, Level::Info, values.all);
    }

    /// The same as `log`.
    fn info(call: &Call, values: Rest<Printable>) {
        log(call, Level::Info, values.all);
    }

    /// Writes a warning.
    fn warn(call: &Call, values: Rest<Printable>) {
        log(call, Level::Warn, values.all);
    }

    /// Writes an error.
    fn error(call: &Call, values: Rest<Printable>) {
        log(call, Level::Error, values.all);
    }

    /// Writes a line for debugging.
    fn debug(call: &Call, values: Rest<Printable>) {
        log(call, Level::Debug, values.all);
    }

    /// Writes an error unless the first value is true. It doesn't throw.
    fn assert(call: &Call, values: Rest<Printable>) {
        match values.all {
            [condition, ..] if is_true(call, condition) => {}
            [] | [_] => write(call, Level::Error, "Assertion failed"),
            [_, message @ ..] => {
                let text = format!("Assertion failed: {}", format(call.host, message));
                write(call, Level::Error, &text);
            }
        }
    }

    /// Writes a line, and the calls that led to it.
    fn trace(call: &Call, values: Rest<Printable>) {
        let mut text = match values.all {
            [] => "Trace".into(),
            values => format!("Trace: {}", format(call.host, values)),
        };
        for place in call.run.trace() {
            text.extend(["\n    at ", &place]);
        }
        write(call, Level::Info, &text);
    }

    /// Writes one value, with quotes if it is a string.
    fn dir(call: &Call, value: Printable, _options: Option<Printable>) {
        write(call, Level::Info, &nested(call.host, value.0));
    }

    /// The same as `log`.
    fn dirxml(call: &Call, values: Rest<Printable>) {
        log(call, Level::Info, values.all);
    }

    /// Writes a list or an object as a table, with a row for each item.
    fn table(call: &Call, rows: Printable, columns: Option<Columns>) {
        let table = table::draw(
            call.host,
            rows.0,
            columns.map(|columns| columns.0),
            call.first_index(),
        );
        write(
            call,
            Level::Info,
            &table.unwrap_or_else(|| printed(call.host, rows.0)),
        );
    }

    /// Writes a heading, and indents the lines after it.
    #[name = "group"]
    fn begin_group(call: &Call, values: Rest<Printable>) {
        if !values.all.is_empty() {
            log(call, Level::Info, values.all);
        }
        call.run.console.borrow_mut().depth += 1;
    }

    /// The same as `group`.
    fn group_collapsed(call: &Call, values: Rest<Printable>) {
        Self::begin_group(call, values);
    }

    /// Ends the last group.
    fn group_end(call: &Call) {
        let console = &mut *call.run.console.borrow_mut();
        console.depth = console.depth.saturating_sub(1);
    }

    /// Ends every group. The log itself can't be cleared.
    fn clear(call: &Call) {
        call.run.console.borrow_mut().depth = 0;
    }

    /// Writes how many times it has been called with this label.
    fn count(call: &Call, label: Option<Printable>) {
        let label = text_of(call, label);
        let count = {
            let counts = &mut call.run.console.borrow_mut().counts;
            *counts
                .entry(label.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1)
        };
        write(call, Level::Info, &format!("{label}: {count}"));
    }

    /// Sets a label's count back to 0.
    fn count_reset(call: &Call, label: Option<Printable>) {
        let label = text_of(call, label);
        let count = call
            .run
            .console
            .borrow_mut()
            .counts
            .get_mut(&label)
            .map(std::mem::take);
        if count.is_none() {
            write(
                call,
                Level::Warn,
                &format!("there is no count named {}", quote(&label)),
            );
        }
    }

    /// Starts a timer. It measures the server's time, which stands still during a tick.
    fn time(call: &Call, label: Option<Printable>) {
        let label = text_of(call, label);
        if call.run.console.borrow().timers.contains_key(&label) {
            return write(
                call,
                Level::Warn,
                &format!("the timer {} is running already", quote(&label)),
            );
        }
        call.run
            .console
            .borrow_mut()
            .timers
            .insert(label, call.host.now());
    }

    /// Writes how long a timer has run.
    fn time_log(call: &Call, label: Option<Printable>, values: Rest<Printable>) {
        log_time(call, &text_of(call, label), values.all);
    }

    /// Writes how long a timer has run, and stops it.
    fn time_end(call: &Call, label: Option<Printable>) {
        let label = text_of(call, label);
        log_time(call, &label, &[]);
        call.run.console.borrow_mut().timers.remove(&label);
    }
}

pub(super) struct Print;

#[api(namespace = "")]
impl Print {
    /// Writes to the log, with tabs between the values and tables spelt out.
    fn print(call: &Call, values: Rest<Printable>) {
        let words = values.all.iter().map(|value| printed(call.host, value));
        let text = words.collect::<Vec<_>>().join("\t");
        call.host
            .logger
            .log(Level::Info, Some(call.run.name()), &text);
    }
}

#[derive(Param)]
#[param(read = columns, ty = Type::String.array())]
struct Columns(Vec<String>);

fn columns(reader: &Reader) -> Result<Vec<String>> {
    reader.list(0..=table::MAX_COLUMNS, "names", stringified)
}

fn log(call: &Call, level: Level, values: &[Value]) {
    write(call, level, &format(call.host, values));
}

fn write(call: &Call, level: Level, text: &str) {
    let indent = "  ".repeat(call.run.console.borrow().depth.min(MAX_INDENTS));
    for line in text.split('\n') {
        call.host
            .logger
            .log(level, Some(call.run.name()), &[&indent, line].concat());
    }
}

fn log_time(call: &Call, label: &str, values: &[Value]) {
    let Some(start) = call.run.console.borrow().timers.get(label).copied() else {
        return write(
            call,
            Level::Warn,
            &format!("there is no timer named {}", quote(label)),
        );
    };
    let ms = ((call.host.now() - start) * 1e6).round() / 1e3;
    let mut text = format!("{label}: {}ms", number_text(ms));
    for value in values {
        text.extend([" ", &printed(call.host, value)]);
    }
    write(call, Level::Info, &text);
}

fn text_of(call: &Call, label: Option<Printable>) -> String {
    match label.map(|label| label.0).filter(|label| !is_nil(label)) {
        Some(label) => printed(call.host, label),
        None => "default".into(),
    }
}

/// A printable copy has Lua's `nil` and numbers, and JavaScript's big integers, as their text.
fn is_nil(value: &Value) -> bool {
    matches!(value, Value::Other(text) if text == "nil")
}

fn is_true(call: &Call, value: &Value) -> bool {
    match value {
        Value::Bool(value) => *value,
        _ if call.run.language() == Some(Language::Lua) => !is_nil(value),
        Value::Undefined | Value::Null => false,
        Value::Number(number) => *number != 0.0 && !number.is_nan(),
        Value::String(text) => !text.is_empty(),
        Value::Other(text) => text != "0n",
        _ => true,
    }
}
