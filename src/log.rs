//! The server's log, on standard output.

use std::fmt;
use std::io::{self, IsTerminal};

use tracing::Level;
use tracing::field::Field;
use tracing_subscriber::field::{RecordFields, Visit};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};
use whipcord_entities::text::escape_controls;

use crate::log_output::{self, Output};

/// A line's text, after its resource in brackets if it has one.
#[derive(Default)]
struct Line(String);

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "resource" => self.0.insert_str(0, &format!("[{value}] ")),
            "message" => self.0 += value,
            other => self.0 += &format!(" {other}={value}"),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}

/// An event as one line of the log, without its time and level.
pub fn text_of(fields: impl RecordFields) -> String {
    let mut line = Line::default();
    fields.record(&mut line);
    escape_controls(&line.0).into_owned()
}

struct PlainText;

impl<'a> FormatFields<'a> for PlainText {
    fn format_fields<R: RecordFields>(&self, mut writer: Writer<'a>, fields: R) -> fmt::Result {
        writer.write_str(&text_of(fields))
    }
}

/// Whether standard output takes colour.
pub fn is_colourful() -> bool {
    // The older console of Windows shows colour codes as text until it is told otherwise.
    io::stdout().is_terminal()
        && !anstyle_query::no_color()
        && anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}

/// Logs Whipcord's own lines of this level and above.
pub fn start(level: Level) {
    let lines = tracing_subscriber::fmt::layer()
        .fmt_fields(PlainText)
        .with_target(false)
        .with_ansi(is_colourful())
        .with_writer(|| Output);
    install(lines, level);
}

fn install(lines: impl Layer<Registry> + Send + Sync, level: Level) {
    log_output::start();
    let own = Targets::new().with_target("whipcord", level);
    tracing_subscriber::registry()
        .with(lines)
        .with(crate::log_tap::Tap)
        .with(own)
        .init();
}

/// Logs every line of Whipcord's own as a JSON object: `timestamp`, `level`, `message`, and `resource` if it has one.
pub fn start_json() {
    let lines = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(|| Output);
    install(lines, Level::DEBUG);
}
