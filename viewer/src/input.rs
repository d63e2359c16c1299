//! The messages that a page sends to the bridge.

use std::io::Read;

use serde::Deserialize;
use tokio::sync::oneshot;

/// Any message from a page.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub(crate) enum PageMessage {
    Input(Input),
    Control(Control),
}

/// A message about the connection to the server, which the bridge keeps for its player.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Control {
    Rejoin,
}

/// Something that a page has sent.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Input {
    /// The page is ready to draw another frame.
    Frame,
    /// Go this way along the floor, or stop if both are 0. A page that closes stops too.
    Steer { x: f64, y: f64, run: bool },
    /// A line of chat, or a command.
    Say { text: String },
    /// A key went down, named as `Key.bind` names it.
    Press { key: String },
    /// Go to this second of a preview.
    Seek { time: f64 },
    /// Move a preview forward by this many seconds from its current time, or back if the number is negative.
    Step { seconds: f64 },
    /// Play a preview at this speed; 0 pauses.
    Speed { speed: f64 },
    /// The page needs a resource's file.
    #[serde(skip)]
    File(FileRequest),
}

/// A page's request for a file. If it is dropped unanswered, the page gets a 404.
#[derive(Debug)]
pub struct FileRequest {
    /// The resource's name.
    pub resource: String,
    /// The file's path within the resource.
    pub path: String,
    pub(crate) reply: oneshot::Sender<Content>,
}

pub(crate) struct Content(pub(crate) Box<dyn Read + Send>);

impl std::fmt::Debug for Content {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Content")
    }
}

impl FileRequest {
    /// Answers with the file's content, which is read on another thread.
    pub fn answer(self, content: impl Read + Send + 'static) {
        _ = self.reply.send(Content(Box::new(content)));
    }
}
