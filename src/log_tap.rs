//! The server's errors and its scripts' warnings, for the inspector of a page that the same process serves.

use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, SyncSender};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::Context;

/// Once this many lines are unread, further ones are dropped.
const MAX_WAITING: usize = 256;

static LISTENER: OnceLock<SyncSender<String>> = OnceLock::new();

/// Returns a channel with the warnings and errors that are logged from now on. Only the first caller gets any.
pub fn errors() -> Receiver<String> {
    let (lines, inbox) = mpsc::sync_channel(MAX_WAITING);
    _ = LISTENER.set(lines);
    inbox
}

/// The logging layer that sends warnings and errors to that channel.
pub struct Tap;

impl<S: Subscriber> Layer<S> for Tap {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if let Some(listener) = LISTENER
            .get()
            .filter(|_| *event.metadata().level() <= Level::WARN)
        {
            _ = listener.try_send(crate::log::text_of(event));
        }
    }
}
