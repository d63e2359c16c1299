//! Answers one download request, with the file's container or with a stream reset that says why
//! not.

use std::io::{self, Read};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use quinn::{Connection, RecvStream, SendStream, WriteError};
use tokio::sync::Semaphore;
use whipcord_resources::sealed::{
    Checked, FileId, Mismatch, REQUEST_BYTES, Refusal, Sealer, sealed_size,
};

use super::pace::{Pacer, Path};
use super::reader::Reader;
use super::source::SourceError;
use super::{FileStore, PublishedFile};

/// The control stream keeps the default of 0, and datagrams go before any stream.
const PRIORITY: i32 = -1;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// How much is read for each trip to a blocking thread.
const BATCH_BYTES: u64 = 128 << 10;
/// How much is written at once: a burst that even a slow link passes in a few milliseconds.
const SLICE_BYTES: usize = 8 << 10;

/// The state that all the uploads to one client share.
pub(super) struct Route {
    connection: Connection,
    pace: Mutex<Pacer>,
}

impl Route {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection,
            pace: Mutex::default(),
        }
    }

    async fn write(&self, stream: &mut SendStream, bytes: &[u8]) -> Result<(), WriteError> {
        for slice in bytes.chunks(SLICE_BYTES) {
            let known = self.connection.stats().path;
            let path = Path {
                round_trip: known.rtt,
                congestion_window: known.cwnd,
            };
            let wait = self
                .pace
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .wait_for(slice.len(), path, Instant::now());
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            stream.write_all(slice).await?;
        }
        Ok(())
    }
}

pub(super) async fn answer(
    store: Arc<FileStore>,
    route: Arc<Route>,
    request: RecvStream,
    mut reply: SendStream,
) {
    if let Err(refusal) = send(&store, &route, request, &mut reply).await {
        // It fails only if the client has already gone.
        reply.reset(refusal.code().into()).ok();
    }
}

async fn send(
    store: &FileStore,
    route: &Route,
    request: RecvStream,
    reply: &mut SendStream,
) -> Result<(), Refusal> {
    let id = read_request(request).await.ok_or(Refusal::BadRequest)?;
    let offer = store.offer(id)?;
    reply.set_priority(PRIORITY).ok();
    let mut upload = start(store, offer).await?;
    // A failed write means that the client no longer wants the file.
    while route.write(reply, upload.batch()).await.is_ok() {
        if upload.is_finished() {
            reply.finish().ok();
            break;
        }
        upload = advance(store, upload).await?;
    }
    Ok(())
}

/// Opens a file, and seals its first batch.
pub(super) async fn start(
    store: &FileStore,
    offer: Arc<PublishedFile>,
) -> Result<Box<Upload>, Refusal> {
    let (secret, budget) = (store.secret, store.open_files.clone());
    on_disk_thread(store, move || {
        Upload::open(&secret, &budget, offer)?.next_batch()
    })
    .await
}

/// Seals the next batch.
pub(super) async fn advance(
    store: &FileStore,
    upload: Box<Upload>,
) -> Result<Box<Upload>, Refusal> {
    on_disk_thread(store, move || upload.next_batch()).await
}

async fn read_request(mut stream: RecvStream) -> Option<FileId> {
    let request = tokio::time::timeout(REQUEST_TIMEOUT, stream.read_to_end(REQUEST_BYTES))
        .await
        .ok()?
        .ok()?;
    FileId::from_request(&request)
}

async fn on_disk_thread(
    store: &FileStore,
    work: impl FnOnce() -> Result<Box<Upload>, Refusal> + Send + 'static,
) -> Result<Box<Upload>, Refusal> {
    let _turn = store.disk_turns.acquire().await;
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or(Err(Refusal::Unreadable))
}

/// A file being sealed. `open` and `next_batch` block.
pub(super) struct Upload {
    offer: Arc<PublishedFile>,
    /// Checked as it is read, because the file can be written to meanwhile.
    container: Sealer<Checked<Reader>>,
    batch: Vec<u8>,
}

impl Upload {
    pub fn open(
        secret: &[u8; 32],
        budget: &Arc<Semaphore>,
        offer: Arc<PublishedFile>,
    ) -> Result<Box<Self>, Refusal> {
        let (file, content) = match offer.source.open() {
            Ok((file, content)) if content == offer.content => (file, content),
            Err(SourceError::Unreadable(cause)) => return Err(unreadable(&offer, &cause)),
            Ok(_) | Err(SourceError::Gone | SourceError::TooLarge) => return Err(changed(&offer)),
        };
        let file = offer.shared.reader(file, offer.source.path(), budget);
        let container = Sealer::new(
            secret,
            &offer.resource,
            Checked::new(file, content.size, content.hash),
        )
        .map_err(|cause| unreadable(&offer, &cause))?;
        let batch = Vec::with_capacity(sealed_size(content.size).min(BATCH_BYTES) as usize);
        Ok(Box::new(Self {
            offer,
            container,
            batch,
        }))
    }

    pub fn batch(&self) -> &[u8] {
        &self.batch
    }

    /// Whether the current batch is the last.
    pub fn is_finished(&self) -> bool {
        (self.batch.len() as u64) < BATCH_BYTES
    }

    pub fn next_batch(mut self: Box<Self>) -> Result<Box<Self>, Refusal> {
        self.batch.clear();
        match (&mut self.container)
            .take(BATCH_BYTES)
            .read_to_end(&mut self.batch)
        {
            Ok(_) => Ok(self),
            Err(cause) if cause.get_ref().is_some_and(|inner| inner.is::<Mismatch>()) => {
                Err(changed(&self.offer))
            }
            Err(cause) => Err(unreadable(&self.offer, &cause)),
        }
    }
}

fn changed(offer: &PublishedFile) -> Refusal {
    if !offer.was_reported.swap(true, Ordering::Relaxed) {
        let (path, resource) = (offer.source.path().display(), &offer.resource);
        tracing::warn!(
            "{path} changed after {resource} started, so clients can't get it; restart the resource"
        );
    }
    Refusal::Changed
}

fn unreadable(offer: &PublishedFile, cause: &io::Error) -> Refusal {
    if !offer.was_reported.swap(true, Ordering::Relaxed) {
        tracing::warn!(
            "clients can't get {}: {cause}",
            offer.source.path().display()
        );
    }
    Refusal::Unreadable
}
