//! The files that clients may download.

mod allowance;
mod pace;
mod reader;
mod source;
#[cfg(test)]
mod tests;
mod tickets;
mod upload;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dashmap::DashMap;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use whipcord_entities::text::quote;
use whipcord_protocol::FileEntry;
use whipcord_protocol::web::Ticket;
use whipcord_resources::Resource;
use whipcord_resources::sealed::{FileId, MAX_DOWNLOADS, Refusal};

use allowance::Usage;
use reader::SharedFile;
use source::{Content, Source};
pub(crate) use tickets::{DownloadError, IssuedTicket};

/// How many threads may read and encrypt files at once, so that many new players can't slow the
/// game down.
const DISK_THREADS: usize = 2;

/// Hashes resources' files, and sends them to clients that ask.
pub(crate) struct FileStore {
    secret: [u8; 32],
    index: Mutex<Index>,
    disk_turns: Semaphore,
    /// A permit for each file that downloads may keep open.
    open_files: Arc<Semaphore>,
    /// The tickets that work, each with a permit for every download that it may run at once.
    tickets: DashMap<Ticket, Arc<Semaphore>>,
}

#[derive(Default)]
struct Index {
    offers: HashMap<FileId, Arc<PublishedFile>>,
    /// Keyed by the name of a running resource.
    usage: HashMap<String, Usage>,
    /// Keyed by resource name. They are kept when a resource stops, so that a restart need not hash
    /// its files again.
    sources: HashMap<String, HashMap<PathBuf, Arc<Source>>>,
}

/// A published file.
struct PublishedFile {
    resource: Arc<str>,
    source: Arc<Source>,
    content: Content,
    shared: SharedFile,
    /// Whether the log already says that it can't be sent, so that clients can't flood the log.
    was_reported: AtomicBool,
}

impl FileStore {
    /// A store with nothing published, which seals with `secret`.
    pub(crate) fn new(secret: [u8; 32]) -> Self {
        Self {
            secret,
            index: Mutex::default(),
            disk_turns: Semaphore::new(DISK_THREADS),
            open_files: Arc::new(Semaphore::new(reader::open_file_budget())),
            tickets: DashMap::new(),
        }
    }

    /// Offers the resource's files in place of its earlier ones. Returns their listing, and a
    /// message about whatever was left out. Blocks while it hashes.
    pub(crate) fn publish(&self, resource: &Resource) -> (Vec<FileEntry>, Vec<String>) {
        let mut messages = Vec::new();
        let mut sources = self
            .index()
            .sources
            .get(&resource.name)
            .cloned()
            .unwrap_or_default();
        let mut hashed = Vec::new();
        for file in &resource.client_files {
            let source = sources
                .remove(&file.source)
                .unwrap_or_else(|| Arc::new(Source::new(file.source.clone())));
            match source.open() {
                Ok((_, content)) => hashed.push((file, source, content)),
                Err(cause) => {
                    messages.push(format!("clients won't get {}: {cause}", quote(&file.path)))
                }
            }
        }

        let mut index = self.index();
        index.withdraw(&resource.name);
        let sources = hashed
            .iter()
            .map(|(file, source, _)| (file.source.clone(), Arc::clone(source)))
            .collect();
        index.sources.insert(resource.name.clone(), sources);
        let others = index
            .usage
            .values()
            .fold(Usage::default(), |sum, &usage| sum + usage);
        let name = Arc::<str>::from(resource.name.as_str());
        let (mut own, mut listing, mut left_out) = (Usage::default(), Vec::new(), Vec::new());
        for (file, source, content) in hashed {
            let with_file = own + Usage::of_file(&file.path, content.size);
            if let Err(excess) = (others + with_file).check() {
                left_out.push((&file.path, excess));
                continue;
            }
            own = with_file;
            let id = FileId::new(&self.secret, &name, &content.hash);
            let offer = PublishedFile {
                resource: Arc::clone(&name),
                source,
                content,
                shared: SharedFile::default(),
                was_reported: AtomicBool::new(false),
            };
            index.offers.insert(id, Arc::new(offer));
            listing.push(FileEntry {
                path: file.path.clone(),
                size: content.size,
                hash: content.hash,
            });
        }
        index.usage.insert(resource.name.clone(), own);
        if let Some(((path, excess), rest)) = left_out.split_first() {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" and {} more", rest.len())
            };
            messages.push(format!("clients won't get {}{more}: {excess}", quote(path)));
        }
        (listing, messages)
    }

    /// Stops offering a resource's files. Downloads under way run to their end.
    pub(crate) fn withdraw(&self, resource: &str) {
        self.index().withdraw(resource);
    }

    /// Answers an admitted client's requests, one on each further stream, until its connection
    /// ends.
    pub(crate) async fn serve(self: Arc<Self>, connection: quinn::Connection) {
        let route = Arc::new(upload::Route::new(connection.clone()));
        let mut uploads = JoinSet::new();
        while let Ok((reply, request)) = connection.accept_bi().await {
            if uploads.len() == MAX_DOWNLOADS {
                uploads.join_next().await;
            }
            uploads.spawn(upload::answer(
                Arc::clone(&self),
                Arc::clone(&route),
                request,
                reply,
            ));
        }
    }

    fn offer(&self, id: FileId) -> Result<Arc<PublishedFile>, Refusal> {
        self.index()
            .offers
            .get(&id)
            .cloned()
            .ok_or(Refusal::Withdrawn)
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Index {
    fn withdraw(&mut self, resource: &str) {
        if self.usage.remove(resource).is_some() {
            self.offers.retain(|_, offer| *offer.resource != *resource);
        }
    }
}
