//! One file's way from its stream into the cache. It gets its real name only once it is whole and verified.

use std::io::{self, Seek, Write};
use std::time::Duration;

use quinn::{Connection, ReadError, RecvStream};
use tempfile::NamedTempFile;
use tokio::io::{AsyncRead, AsyncReadExt};
use whipcord_client_sync_core::Progress;
use whipcord_resources::sealed::{Refusal, sealed_size};

use super::entry::{Entry, Stamp};
use super::eviction::PARTIAL_EXTENSION;
use super::progress::Meter;
use super::{Cache, FileError, Interest, lock};

/// How much is gathered for each trip to a blocking thread, and so between reports of progress.
const BATCH_BYTES: usize = 256 << 10;
/// Keep-alives would hold the connection open even if the server never answered.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn fetch(
    cache: &Cache,
    connection: &Connection,
    entry: Entry,
    meter: &Meter<impl Fn(Progress)>,
) -> Result<(), FileError> {
    let reply = patiently(request(connection, &entry))
        .await
        .map_err(|cause| failure(&entry, cause))?;
    receive(cache, reply, entry, meter).await
}

pub(super) async fn receive(
    cache: &Cache,
    reply: impl AsyncRead + Unpin,
    entry: Entry,
    meter: &Meter<impl Fn(Progress)>,
) -> Result<(), FileError> {
    let (size, promised) = (entry.file.size, sealed_size(entry.file.size));
    // One byte too many is enough to convict the server.
    let mut reply = reply.take(promised + 1);
    let batch = Vec::with_capacity(BATCH_BYTES.min(reply.limit() as usize));
    let mut partial = Partial {
        cache: cache.clone(),
        file: None,
        batch,
    };
    let (mut received, mut counted) = (0, 0);
    loop {
        match patiently(reply.read_buf(&mut partial.batch)).await {
            Ok(0) => break,
            Ok(count) => received += count as u64,
            Err(cause) => {
                let error = failure(&entry, cause);
                if error.is_stale() {
                    meter.update(|progress| {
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
            meter.update(|progress| progress.done_bytes += received.min(size) - counted);
            counted = received.min(size);
        }
    }
    let file = entry.label();
    if received != promised
        || !cache
            .blocking(move |interest| partial.keep_if_sound(&entry, &interest))
            .await?
    {
        return Err(FileError::WrongContent { file });
    }
    meter.update(|progress| {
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

async fn patiently<T>(step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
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

/// What has arrived so far. Its methods block, and dropping it removes its file.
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

    /// There is no flush to disk: an entry torn by a power cut fails its check at the next join.
    fn keep_if_sound(mut self, entry: &Entry, interest: &Interest) -> io::Result<bool> {
        let mut file = self.take_written()?;
        file.rewind()?;
        match entry.verify(file.as_file(), interest) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Ok(false),
            outcome => outcome?,
        }
        let stamp = match file.persist(entry.location(&self.cache.dir)) {
            Ok(kept) => Stamp::of(&kept.metadata()?)?,
            // Windows may refuse to replace a copy that another client has just stored and is reading.
            Err(refused) => entry
                .inspect(&self.cache.dir, None, interest)
                .map_err(|_| refused.error)?,
        };
        lock(&self.cache.verified).insert(entry.id, stamp);
        Ok(true)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // Removing a large file takes long enough to be felt in play.
        if let (Some(file), Ok(runtime)) = (self.file.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn_blocking(move || drop(file));
        }
    }
}
