//! Reads published files for any number of downloads, with few file descriptors.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// How long a download waits for a file descriptor when the process has none left.
const DESCRIPTOR_PATIENCE: Duration = Duration::from_secs(20);

/// How many files may be kept open: a quarter of the process's limit.
pub(super) fn open_file_budget() -> usize {
    (crate::open_files::limit() / 4).min(1024) as usize
}

/// Opens a file, and blocks while the process or the system has too many open.
pub(super) fn open(path: &Path) -> io::Result<File> {
    let started = Instant::now();
    loop {
        match File::open(path) {
            Err(error) if lacks_descriptors(&error) && started.elapsed() < DESCRIPTOR_PATIENCE => {
                std::thread::sleep(Duration::from_millis(20))
            }
            result => return result,
        }
    }
}

#[cfg(unix)]
fn lacks_descriptors(error: &io::Error) -> bool {
    use rustix::io::Errno;
    matches!(
        Errno::from_io_error(error),
        Some(Errno::MFILE | Errno::NFILE)
    )
}

#[cfg(not(unix))]
fn lacks_descriptors(_: &io::Error) -> bool {
    false
}

struct OpenFile {
    file: Mutex<File>,
    _permit: OwnedSemaphorePermit,
}

/// The one open file that all downloads of a published file share. It closes with the last of them.
#[derive(Default)]
pub(super) struct SharedFile(Mutex<Weak<OpenFile>>);

impl SharedFile {
    /// Starts a download of `file`, which has just been opened at `path`. It stays open only if no
    /// other download has it open, and the budget has room.
    pub fn reader(&self, file: File, path: &Path, budget: &Arc<Semaphore>) -> Reader {
        let mut shared = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let open = shared.upgrade().or_else(|| {
            let open = Arc::new(OpenFile {
                _permit: budget.clone().try_acquire_owned().ok()?,
                file: Mutex::new(file),
            });
            *shared = Arc::downgrade(&open);
            Some(open)
        });
        Reader {
            open,
            path: path.into(),
            offset: 0,
        }
    }
}

/// One download's place in a file.
pub(super) struct Reader {
    /// Without it, the file is opened for each read. So slow downloads can't keep others waiting.
    open: Option<Arc<OpenFile>>,
    path: PathBuf,
    offset: u64,
}

impl Read for Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut read = |mut file: &File| {
            file.seek(SeekFrom::Start(self.offset))?;
            file.read(out)
        };
        let count = match &self.open {
            Some(open) => read(&open.file.lock().unwrap_or_else(PoisonError::into_inner))?,
            None if self.path.is_file() => read(&open(&self.path)?)?,
            // A file that has been removed ends here, and so counts as changed.
            None => 0,
        };
        self.offset += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn downloads_share_a_file_and_those_beyond_the_budget_keep_none_open() {
        let folder = tempfile::tempdir().unwrap();
        let budget = Arc::new(Semaphore::new(1));
        let files = ["abc", "xyz"].map(|name| {
            std::fs::write(folder.path().join(name), name).unwrap();
            (folder.path().join(name), SharedFile::default())
        });
        let start = |index: usize| {
            let (path, shared) = &files[index];
            shared.reader(File::open(path).unwrap(), path, &budget)
        };
        let mut readers = [0, 0, 1].map(start);
        assert_eq!(
            readers.each_ref().map(|reader| reader.open.is_some()),
            [true, true, false]
        );
        let mut seen = Vec::new();
        for index in [0, 1, 2, 2, 1, 0] {
            (&mut readers[index])
                .take(1)
                .read_to_end(&mut seen)
                .unwrap();
        }
        assert_eq!(seen, b"aaxybb");
        drop(readers);
        assert!(start(1).open.is_some());
    }
}
