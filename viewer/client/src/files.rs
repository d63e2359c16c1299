//! The server's files. The host downloads and stores their containers, and this opens and checks them.

use std::collections::HashMap;
use std::io::{self, Read};

use whipcord_client_sync::Replica;
use whipcord_entities::text::{model_key, quote};
use whipcord_protocol::web::Ticket;
use whipcord_protocol::{CloseCode, CloseReason, FileEntry, ResourceListing};
use whipcord_resources::ModuleFiles;
use whipcord_resources::sealed::{
    Checked, FileId, MAX_FILE_BYTES, MAX_FILES, Refusal, Unsealer, sealed_size,
};

use crate::messages::{Channel, DownloadFailure, Host, WantedFile};

/// How large a server's files may be together. A browser gives a site much less room than a disk has.
const MAX_TOTAL_BYTES: u64 = 2 << 30;
/// How much of the files that client scripts may load is kept in memory. The smallest are kept first.
const MAX_KEPT_BYTES: u64 = 64 << 20;
const ID_LENGTH: usize = 64;
const PIECE_BYTES: usize = 64 << 10;

#[derive(Debug)]
struct Listed {
    resource: String,
    file: FileEntry,
    is_kept: bool,
    content: Option<Vec<u8>>,
}

/// The files of the server's latest listing, by id.
#[derive(Debug, Default)]
pub(crate) struct Files {
    secret: [u8; 32],
    listed: HashMap<String, Listed>,
    /// The files whose content is to be kept when they are next opened, and that content.
    held: HashMap<String, Option<Vec<u8>>>,
}

/// What a failed download means for the player.
pub(crate) enum Setback {
    /// The server's file has changed or gone. Play goes on without it.
    Missing(String),
    Fatal(CloseReason),
}

impl Files {
    /// Takes the server's latest listing, and returns its files, smallest first.
    pub(crate) fn list(
        &mut self,
        replica: &Replica,
        ticket: Ticket,
    ) -> Result<Vec<WantedFile>, String> {
        let mut files: Vec<_> = replica
            .resources()
            .iter()
            .flat_map(|listing| listing.files.iter().map(move |file| (listing, file)))
            .collect();
        check_limits(&files)?;
        files.sort_by_key(|(_, file)| file.size);
        self.secret = replica.file_secret();
        let (mut before, mut order, mut kept_bytes) = (std::mem::take(&mut self.listed), vec![], 0);
        for (listing, file) in files {
            // Files of one resource with the same content have the same id.
            let listed = self
                .listed
                .entry(self.id(listing, file))
                .or_insert_with_key(|id| {
                    order.push(id.clone());
                    Listed {
                        resource: listing.name.clone(),
                        file: file.clone(),
                        is_kept: false,
                        content: before.remove(id).and_then(|old| old.content),
                    }
                });
            let may_load = listing.client.as_ref().is_some_and(|side| {
                ModuleFiles::could_load(&file.path) || side.scripts.contains(&file.path)
            });
            if may_load {
                kept_bytes += file.size;
                listed.is_kept |= kept_bytes <= MAX_KEPT_BYTES;
            }
        }
        Ok(order
            .into_iter()
            .filter_map(|id| self.wanted(id, ticket))
            .collect())
    }

    fn id(&self, listing: &ResourceListing, file: &FileEntry) -> String {
        FileId::new(&self.secret, &listing.name, &file.hash).to_string()
    }

    fn wanted(&self, id: String, ticket: Ticket) -> Option<WantedFile> {
        let listed = self.listed.get(&id)?;
        Some(WantedFile {
            url: ticket.file_url(&id),
            size: sealed_size(listed.file.size),
            is_needed: listed.is_kept && listed.content.is_none(),
            id,
        })
    }

    /// Paths are case-insensitive.
    pub(crate) fn find(
        &self,
        replica: &Replica,
        ticket: Ticket,
        resource: &str,
        path: &str,
    ) -> Option<WantedFile> {
        let (mut listings, key) = (replica.resources().iter(), model_key(path));
        let listing = listings.find(|listing| listing.name == resource)?;
        let mut files = listing.files.iter();
        let file = files.find(|file| model_key(&file.path) == key)?;
        self.wanted(self.id(listing, file), ticket)
    }

    /// Opens a container, which follows its id in `message`, and gives the host its content piece by piece.
    pub(crate) fn open(&mut self, message: &[u8], host: Host) -> io::Result<()> {
        let (id, container) = message
            .split_at_checked(ID_LENGTH)
            .ok_or(io::ErrorKind::InvalidInput)?;
        let id = &*String::from_utf8_lossy(id);
        let listed = self.listed.get_mut(id).ok_or(io::ErrorKind::NotFound)?;
        let held = self.held.get_mut(id);
        let is_kept = listed.is_kept || held.is_some();
        let plain = Unsealer::new(&self.secret, &listed.resource, container)?;
        let mut content = Checked::new(plain, listed.file.size, listed.file.hash);
        let (mut piece, mut kept) = (vec![0; PIECE_BYTES], is_kept.then(Vec::new));
        while let count @ 1.. = content.read(&mut piece)? {
            host(Channel::File, &piece[..count]);
            if let Some(kept) = &mut kept {
                kept.extend_from_slice(&piece[..count]);
            }
        }
        if listed.is_kept {
            listed.content.clone_from(&kept);
        }
        if let Some(held) = held {
            *held = kept;
        }
        Ok(())
    }

    /// Has a file's content kept when it is next opened, for [`take_held`](Self::take_held).
    pub(crate) fn hold(&mut self, id: &str) {
        self.held.insert(id.to_owned(), None);
    }

    pub(crate) fn take_held(&mut self, id: &str) -> Option<Vec<u8>> {
        self.held.remove(id).flatten()
    }

    /// The content of a file that client scripts may load.
    pub(crate) fn read(&self, listing: &ResourceListing, file: &FileEntry) -> io::Result<Vec<u8>> {
        self.listed
            .get(&self.id(listing, file))
            .and_then(|listed| listed.content.clone())
            .ok_or_else(|| {
                let file = label(&listing.name, file);
                io::Error::other(format!("{file} was not downloaded, or is too large"))
            })
    }

    pub(crate) fn explain(&self, DownloadFailure { id, status }: &DownloadFailure) -> Setback {
        let listed = self.listed.get(id);
        let file = listed.map_or("a file".into(), |listed| {
            label(&listed.resource, &listed.file)
        });
        let refused = |refusal: Refusal| format!("can't download {file}: {refusal}");
        let (code, text) = match status {
            404 => return Setback::Missing(refused(Refusal::Withdrawn)),
            409 => return Setback::Missing(refused(Refusal::Changed)),
            500 => (CloseCode::Other, refused(Refusal::Unreadable)),
            200 => (
                CloseCode::Other,
                format!("what the server sent for {file} is not what it listed"),
            ),
            0 | 403 | 502..=504 => (
                CloseCode::ConnectionLost,
                format!("the download of {file} broke off"),
            ),
            _ => (
                CloseCode::Other,
                format!("can't download {file}: the answer had the HTTP status {status}"),
            ),
        };
        Setback::Fatal(CloseReason::new(code, text))
    }
}

fn label(resource: &str, file: &FileEntry) -> String {
    format!("{} of {}", quote(&file.path), quote(resource))
}

fn check_limits(files: &[(&ResourceListing, &FileEntry)]) -> Result<(), String> {
    let sizes = || files.iter().map(|(_, file)| file.size);
    if files.len() > MAX_FILES
        || sizes().any(|size| size > MAX_FILE_BYTES)
        || sizes().sum::<u64>() > MAX_TOTAL_BYTES
    {
        return Err(format!(
            "the server lists more than a browser takes: {MAX_FILES} files, {} MiB each and {} MiB in all",
            MAX_FILE_BYTES >> 20,
            MAX_TOTAL_BYTES >> 20
        ));
    }
    Ok(())
}
