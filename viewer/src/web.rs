//! The HTTP side of the bridge: the page's files, resources' files, and the socket.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{SyncSender, TrySendError};
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bytes::Bytes;
use tokio::sync::{Semaphore, mpsc, oneshot};
use whipcord_viewer_core::{FileRequest, PageMessage};

use crate::assets;
use crate::loopback::Loopback;

pub(crate) const MAX_PAGES: u32 = 8;
/// A web view's largest event fits, even if all its characters are escaped.
const MAX_MESSAGE_BYTES: usize = 200 << 10;
/// A page needs a model whole, so a larger one is shown as a marker.
const MAX_FILE_BYTES: u64 = 128 << 20;

pub(crate) type PageId = u64;

/// What the HTTP thread tells the bridge.
#[derive(Debug)]
pub(crate) enum PageEvent {
    /// A page connected. Its frames go into this channel.
    Opened(PageId, mpsc::Sender<Bytes>),
    Message(PageId, PageMessage),
    Closed(PageId),
    File(FileRequest),
}

#[derive(Debug)]
pub(crate) struct WebState {
    events: SyncSender<PageEvent>,
    next_page: AtomicU64,
    /// Limits the number of pages. A socket holds a permit until it has closed.
    pub(crate) page_slots: Arc<Semaphore>,
    file_reads: Semaphore,
}

impl WebState {
    pub(crate) fn new(events: SyncSender<PageEvent>) -> Self {
        let page_slots = Arc::new(Semaphore::new(MAX_PAGES as usize));
        Self {
            events,
            next_page: AtomicU64::new(0),
            page_slots,
            file_reads: Semaphore::new(2),
        }
    }

    /// Passes an event to the bridge. It waits while the queue is full, which in turn makes the page wait.
    async fn send_event(&self, mut event: PageEvent) {
        while let Err(TrySendError::Full(refused)) = self.events.try_send(event) {
            event = refused;
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

pub(crate) fn router(loopback: &Loopback, web: Arc<WebState>) -> Router {
    let mut router = Router::new()
        // On a server, this file tells the page how to run a client of its own.
        .route(
            &loopback.path("connect.json"),
            get(r#"{"version":1,"isBridge":true}"#),
        )
        .route(&loopback.path("socket"), get(socket))
        .route(&loopback.path("files/{resource}/{*path}"), get(file));
    for (name, kind, content) in assets::FILES {
        router = router.route(
            &loopback.path(name),
            get(([(header::CONTENT_TYPE, kind)], content)),
        );
    }
    router.with_state(web)
}

async fn socket(State(web): State<Arc<WebState>>, upgrade: WebSocketUpgrade) -> Response {
    let Ok(slot) = web.page_slots.clone().try_acquire_owned() else {
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            "Too many pages show this player.\n",
        )
            .into_response();
    };
    upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .on_upgrade(async move |socket| {
            // Room for the frame that was asked for, and for the last one.
            let (page, (outbox, frames)) = (web.next_page.fetch_add(1, Relaxed), mpsc::channel(2));
            web.send_event(PageEvent::Opened(page, outbox)).await;
            relay(&web, page, socket, frames).await;
            web.send_event(PageEvent::Closed(page)).await;
            drop(slot);
        })
}

/// Passes frames to the page and input to the bridge, until either side closes or the page sends an invalid message.
async fn relay(
    web: &WebState,
    page: PageId,
    mut socket: WebSocket,
    mut frames: mpsc::Receiver<Bytes>,
) -> Option<()> {
    loop {
        tokio::select! {
            frame = frames.recv() => match frame {
                Some(frame) => socket.send(Message::Binary(frame)).await.ok()?,
                None => break,
            },
            message = socket.recv() => if let Message::Text(text) = message?.ok()? {
                web.send_event(PageEvent::Message(page, serde_json::from_str(&text).ok()?)).await;
            },
        }
    }
    socket.send(Message::Close(None)).await.ok()?;
    // Closing with something unread would reset the connection, and could lose the last frame.
    while socket.recv().await?.is_ok() {}
    None
}

/// Serves a resource's file. Its type is always `application/octet-stream`, so that a server's file can never run as a
/// script or be shown as a page.
async fn file(
    State(web): State<Arc<WebState>>,
    Path((resource, path)): Path<(String, String)>,
) -> Response {
    let (_turn, (reply, answer)) = (web.file_reads.acquire().await, oneshot::channel());
    let request = FileRequest::new(resource, path, |content| _ = reply.send(content));
    web.send_event(PageEvent::File(request)).await;
    let Ok(content) = answer.await else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let read = move || {
        let mut bytes = Vec::new();
        content
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    match tokio::task::spawn_blocking(read).await {
        Ok(Ok(bytes)) if bytes.len() as u64 > MAX_FILE_BYTES => {
            StatusCode::PAYLOAD_TOO_LARGE.into_response()
        }
        Ok(Ok(bytes)) => {
            ([(header::CONTENT_TYPE, "application/octet-stream")], bytes).into_response()
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
