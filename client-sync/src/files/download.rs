//! Downloads one file into the cache. The file gets its final name only once it is complete and
//! verified.

use std::io::{self, Seek, Write};
use std::time::Duration;

use quinn::{Connection, ReadError, RecvStream};
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncReadExt};
use whipcord_client_sync_core::Progress;
use whipcord_resources::sealed::{Refusal, sealed_size};

use super::entry::{Entry, Stamp};
use super::eviction::PARTIAL_EXTENSION;
use super::progress::ProgressTracker;
use super::{Cache, Cancellation, FileError, lock};

/// How many bytes are buffered before a blocking thread writes them and progress is reported.
const BATCH_BYTES: usize = 256 << 10;
/// How long the server may send nothing. Keep-alives would otherwise hold a stalled download open
/// for ever.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn fetch(
    cache: &Cache,
    connection: &Connection,
    entry: Entry,
    tracker: &ProgressTracker<impl Fn(Progress)>,
) -> Result<(), FileError> {
    let reply = with_timeout(request(connection, &entry))
        .await
        .map_err(|cause| failure(&entry, cause))?;
    receive(cache, reply, entry, tracker).await
}

pub(super) async fn receive(
    cache: &Cache,
    reply: impl AsyncRead + Unpin,
    entry: Entry,
    tracker: &ProgressTracker<impl Fn(Progress)>,
) -> Result<(), FileError> {
    let (size, promised) = (entry.file.size, sealed_size(entry.file.size));
    // Reading one extra byte is enough to detect that the server sent too much.
    let mut reply = reply.take(promised + 1);
    let batch = Vec::with_capacity(BATCH_BYTES.min(reply.limit() as usize));
    let mut partial = Partial {
        cache: cache.clone(),
        file: None,
        batch,
    };
    let (mut received, mut counted) = (0, 0);
    loop {
        match with_timeout(reply.read_buf(&mut partial.batch)).await {
            Ok(0) => break,
            Ok(count) => received += count as u64,
            Err(cause) => {
                let error = failure(&entry, cause);
                if error.is_stale() {
                    tracker.update(|progress| {
                        progress.done_bytes -= counted;
                        progress.total_bytes -= size;
                        progress.files_left -= 1;
                    });
                }
                return Err(error);
            }
        }
        if partial.batch.len() >= BATCH_BYTES {
            partial = cache
                .blocking(move |_| partial.write_batch().map(|()| partial))
                .await?;
            tracker.update(|progress| progress.done_bytes += received.min(size) - counted);
            counted = received.min(size);
        }
    }
    let file = entry.label();
    if received != promised
        || !cache
            .blocking(move |cancellation| partial.store_if_valid(&entry, &cancellation))
            .await?
    {
        return Err(FileError::WrongContent { file });
    }
    tracker.update(|progress| {
        progress.done_bytes += size - counted;
        progress.files_left -= 1;
    });
    Ok(())
}

async fn request(connection: &Connection, entry: &Entry) -> io::Result<RecvStream> {
    let (mut request, reply) = connection.open_bi().await?;
    request.write_all(&entry.id.to_request()).await?;
    request.finish()?;
    Ok(reply)
}

async fn with_timeout<T>(step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    let outcome = tokio::time::timeout(SILENCE_TIMEOUT, step).await;
    outcome.map_err(|_| io::Error::new(io::ErrorKind::TimedOut, "the server stopped sending it"))?
}

fn failure(entry: &Entry, cause: io::Error) -> FileError {
    let refusal = match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(ReadError::Reset(code)) => Refusal::from_code(code.into_inner()),
        _ => None,
    };
    match refusal {
        Some(refusal) => FileError::Refused {
            file: entry.label(),
            refusal,
        },
        None => FileError::Interrupted {
            file: entry.label(),
            cause,
        },
    }
}

/// An unfinished download. Its methods block, and dropping it removes its temporary file.
struct Partial {
    cache: Cache,
    file: Option<NamedTempFile>,
    batch: Vec<u8>,
}

impl Partial {
    fn write_batch(&mut self) -> io::Result<()> {
        self.file = Some(self.take_written()?);
        Ok(())
    }

    fn take_written(&mut self) -> io::Result<NamedTempFile> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                NamedTempFile::with_suffix_in(format!(".{PARTIAL_EXTENSION}"), &self.cache.dir)?
            }
        };
        file.write_all(&self.batch)?;
        self.batch.clear();
        Ok(file)
    }

    /// Verifies the download and moves it into the cache. It isn't flushed to disk, because an
    /// entry that a power cut damages fails verification at the next join.
    fn store_if_valid(mut self, entry: &Entry, cancellation: &Cancellation) -> io::Result<bool> {
        let mut file = self.take_written()?;
        file.rewind()?;
        match entry.verify(file.as_file(), cancellation) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Ok(false),
            outcome => outcome?,
        }
        let stamp = match whipcord_system::files::replace(file, &entry.location(&self.cache.dir)) {
            Ok(kept) => Stamp::of(&kept.metadata()?)?,
            // Some of Windows's file systems refuse to replace a copy that another client has just
            // stored and is reading.
            Err(refused) => entry
                .inspect(&self.cache.dir, None, cancellation)
                .map_err(|_| refused)?,
        };
        lock(&self.cache.verified).insert(entry.id, stamp);
        Ok(true)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // Removing a large file is slow enough to stall the network thread.
        if let (Some(file), Ok(runtime)) = (self.file.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn_blocking(move || drop(file));
        }
    }
}
