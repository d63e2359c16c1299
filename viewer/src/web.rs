//! The HTTP side of the bridge: the page's files, resources' files, and the socket.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{SyncSender, TrySendError};
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Router, middleware};
use bytes::Bytes;
use tokio::sync::{Semaphore, mpsc, oneshot};

use crate::guard::{self, Guard};
use crate::input::Content;
use crate::{FileRequest, Input, assets};

pub(crate) const MOST_PAGES: u32 = 8;
const MOST_MESSAGE_BYTES: usize = 16 << 10;
/// A page needs a model whole, so a larger one is shown as a marker.
const MOST_FILE_BYTES: u64 = 128 << 20;

pub(crate) type PageId = u64;

/// What the web's thread tells the bridge's owner.
#[derive(Debug)]
pub(crate) enum Arrival {
    /// With where to put its frames.
    Opened(PageId, mpsc::Sender<Bytes>),
    Said(PageId, Input),
    Closed(PageId),
    File(FileRequest),
}

#[derive(Debug)]
pub(crate) struct Web {
    arrivals: SyncSender<Arrival>,
    next_page: AtomicU64,
    /// A socket holds one until it has closed.
    pub(crate) seats: Arc<Semaphore>,
    reading: Semaphore,
}

impl Web {
    pub(crate) fn new(arrivals: SyncSender<Arrival>) -> Self {
        let seats = Arc::new(Semaphore::new(MOST_PAGES as usize));
        Self {
            arrivals,
            next_page: AtomicU64::new(0),
            seats,
            reading: Semaphore::new(2),
        }
    }

    /// Waits while the owner is behind, which in turn makes the page wait.
    async fn tell(&self, mut arrival: Arrival) {
        while let Err(TrySendError::Full(refused)) = self.arrivals.try_send(arrival) {
            arrival = refused;
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

pub(crate) fn router(guard: Guard, web: Arc<Web>) -> Router {
    let root = format!("/{}/", guard.secret);
    let mut router = Router::new()
        .route(root.trim_end_matches('/'), get(Redirect::temporary(&root)))
        .route(&format!("{root}socket"), get(socket))
        .route(&format!("{root}files/{{resource}}/{{*path}}"), get(file));
    for (name, kind, content) in assets::FILES {
        router = router.route(
            &format!("{root}{name}"),
            get(([(header::CONTENT_TYPE, kind)], content)),
        );
    }
    router.with_state(web).layer(middleware::from_fn_with_state(
        Arc::new(guard),
        guard::protect,
    ))
}

async fn socket(State(web): State<Arc<Web>>, upgrade: WebSocketUpgrade) -> Response {
    let Ok(seat) = web.seats.clone().try_acquire_owned() else {
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            "Too many pages show this player.\n",
        )
            .into_response();
    };
    upgrade
        .max_message_size(MOST_MESSAGE_BYTES)
        .max_frame_size(MOST_MESSAGE_BYTES)
        .on_upgrade(async move |socket| {
            // Room for the frame that was asked for, and for the last one.
            let (page, (outbox, frames)) = (web.next_page.fetch_add(1, Relaxed), mpsc::channel(2));
            web.tell(Arrival::Opened(page, outbox)).await;
            relay(&web, page, socket, frames).await;
            web.tell(Arrival::Closed(page)).await;
            drop(seat);
        })
}

/// Until either side ends, or the page sends what ours never would.
async fn relay(
    web: &Web,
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
                web.tell(Arrival::Said(page, serde_json::from_str(&text).ok()?)).await;
            },
        }
    }
    socket.send(Message::Close(None)).await.ok()?;
    // Closing with something unread would reset the connection, and could lose the last frame.
    while socket.recv().await?.is_ok() {}
    None
}

/// Always as bytes of no type, so that a server's file can never run as a script or show as a page.
async fn file(
    State(web): State<Arc<Web>>,
    Path((resource, path)): Path<(String, String)>,
) -> Response {
    let (_turn, (reply, answer)) = (web.reading.acquire().await, oneshot::channel());
    web.tell(Arrival::File(FileRequest {
        resource,
        path,
        reply,
    }))
    .await;
    let Ok(Content(content)) = answer.await else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let read = move || {
        let mut bytes = Vec::new();
        content
            .take(MOST_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    match tokio::task::spawn_blocking(read).await {
        Ok(Ok(bytes)) if bytes.len() as u64 > MOST_FILE_BYTES => {
            StatusCode::PAYLOAD_TOO_LARGE.into_response()
        }
        Ok(Ok(bytes)) => {
            ([(header::CONTENT_TYPE, "application/octet-stream")], bytes).into_response()
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
