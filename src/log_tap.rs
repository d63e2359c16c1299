//! The server's log, for the inspector of a page that the same process serves.

use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, SyncSender};

use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::Context;
use whipcord_scripting_boundary::{Level, LogLine};

/// Once this many lines are unread, further ones are dropped.
const MAX_WAITING: usize = 4096;

static LISTENER: OnceLock<SyncSender<LogLine>> = OnceLock::new();

/// Returns a channel with the lines that the server logs from now on. Only the first caller gets any.
pub fn lines() -> Receiver<LogLine> {
    let (lines, inbox) = mpsc::sync_channel(MAX_WAITING);
    _ = LISTENER.set(lines);
    inbox
}

/// The logging layer that sends the server's lines to that channel.
pub struct Tap;

impl<S: Subscriber> Layer<S> for Tap {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        // The command's own lines repeat what the page's client has already told the inspector.
        let is_from_server = event.metadata().target().starts_with("whipcord_server");
        if let Some(listener) = LISTENER.get().filter(|_| is_from_server) {
            let level = match *event.metadata().level() {
                tracing::Level::ERROR => Level::Error,
                tracing::Level::WARN => Level::Warn,
                tracing::Level::INFO => Level::Info,
                _ => Level::Debug,
            };
            _ = listener.try_send(LogLine {
                level,
                resource: None,
                text: crate::log::text_of(event),
            });
        }
    }
}
