//! Browsers' downloads, which come by HTTP with the ticket of an admitted connection.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, stream};
use tokio::sync::Semaphore;
use whipcord_protocol::web::Ticket;
use whipcord_resources::sealed::{FileId, MAX_DOWNLOADS, Refusal, sealed_size};

use super::{FileStore, upload};

/// A ticket that works. Dropping this ends it, and the downloads that it began.
pub(crate) struct IssuedTicket(Arc<FileStore>, Ticket);

impl Drop for IssuedTicket {
    fn drop(&mut self) {
        if let Some((_, turns)) = self.0.tickets.remove(&self.1) {
            turns.close();
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DownloadError {
    #[error("the ticket is not that of a connected player")]
    Ticket,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl FileStore {
    pub(crate) fn issue(self: &Arc<Self>, ticket: Ticket) -> IssuedTicket {
        self.tickets
            .insert(ticket, Arc::new(Semaphore::new(MAX_DOWNLOADS)));
        IssuedTicket(self.clone(), ticket)
    }

    /// Waits for one of the ticket's turns. Returns the size of the file's container, and its bytes.
    pub(crate) async fn download(
        self: Arc<Self>,
        ticket: Ticket,
        id: FileId,
    ) -> Result<(u64, impl Stream<Item = Result<Bytes, DownloadError>>), DownloadError> {
        let turns = self.tickets.get(&ticket).map(|turns| turns.clone());
        let turn = turns.ok_or(DownloadError::Ticket)?.acquire_owned().await;
        let turn = turn.map_err(|_| DownloadError::Ticket)?;
        let offer = self.offer(id)?;
        let size = sealed_size(offer.content.size);
        // The first batch is read before the answer starts, so that a refusal can have its status.
        let first = upload::start(&self, offer).await?;
        let state = (self, turn, first, false);
        let batches = stream::try_unfold(state, |(store, turn, mut upload, was_sent)| async move {
            if was_sent && upload.is_finished() {
                return Ok(None);
            } else if turn.semaphore().is_closed() {
                return Err(DownloadError::Ticket);
            } else if was_sent {
                upload = upload::advance(&store, upload).await?;
            }
            let batch = Bytes::copy_from_slice(upload.batch());
            Ok(Some((batch, (store, turn, upload, true))))
        });
        Ok((size, batches))
    }
}
