//! The file that `serve --record` writes: all that entered the scripts, and all that they did.
//!
//! It is `WHIPREC\n`, the version as a little-endian `u32`, and then [`Record`]s, each a little-endian `u32` length and
//! one MessagePack value with named fields. A record is written whole as it happens, so a crash loses only the last.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use whipcord_motion::SkeletonSpec;
use whipcord_protocol::Id;
use whipcord_resources::{Catalog, Settings};

use crate::{Change, Found, LogLine, Lookup, Setup, Tick};

const MAGIC: &[u8; 8] = b"WHIPREC\n";
/// Raised when a record of an earlier version would no longer be read as it was meant.
pub const VERSION: u32 = 1;

/// One entry. A tick is followed by its reads and lines, and then by its changes, unless it never finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each is what its type says")]
pub enum Record {
    /// A script process begins: the first, or a replacement.
    Start(Box<Start>),
    Tick(Tick),
    Read(Lookup, Found),
    Log(LogLine),
    Changes(Vec<Change>),
}

/// The part of a [`Setup`] that scripts can tell. It leaves out the password and the storage's address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    max_props: u32,
    time_limit: Duration,
    memory_limit_mib: u32,
    replay_arrivals: bool,
    skeleton: Option<SkeletonSpec>,
    catalog: Option<Catalog>,
    seed: [u8; 32],
    unix_epoch: f64,
    last_id: Id,
}

impl Start {
    /// What to record of a set-up.
    pub fn of(setup: &Setup) -> Self {
        let Setup {
            settings,
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
        } = setup.clone();
        Self {
            max_props: settings.max_props,
            time_limit: settings.script_time_limit,
            memory_limit_mib: settings.script_memory_limit_mib,
            replay_arrivals: settings.replay_arrivals,
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
        }
    }

    /// A set-up under which scripts run as they did.
    pub fn setup(self) -> Setup {
        let mut settings = Settings::default();
        (settings.max_props, settings.replay_arrivals) = (self.max_props, self.replay_arrivals);
        settings.script_time_limit = self.time_limit.min(Duration::from_secs(600));
        settings.script_memory_limit_mib = self.memory_limit_mib;
        let Self {
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
            ..
        } = self;
        Setup {
            settings,
            skeleton,
            catalog,
            seed,
            unix_epoch,
            last_id,
        }
    }
}

/// Writes a recording, from any thread. After one failure it writes no more, so that what is there stays whole.
#[derive(Debug)]
pub struct Recorder(Mutex<Result<File, Option<String>>>);

impl Recorder {
    /// Makes the file, readable only by its owner. It fails if the file exists.
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(path)?;
        file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        Ok(Self(Mutex::new(Ok(file))))
    }

    /// Adds a record.
    pub fn write(&self, record: &Record) {
        let state = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(file) = state else { return };
        let mut bytes = vec![0; 4];
        let written = rmp_serde::encode::write_named(&mut bytes, record)
            .map_err(io::Error::other)
            .and_then(|()| {
                let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
                bytes[..4].copy_from_slice(&length.to_le_bytes());
                file.write_all(&bytes)
            });
        if let Err(error) = written {
            *state = Err(Some(format!(
                "the recording ends here, and the server goes on: {error}"
            )));
        }
    }

    /// Why it has stopped, the first time that it is asked.
    pub fn take_failure(&self) -> Option<String> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()
            .err()?
            .take()
    }
}

/// Why a recording can't be read, or read further.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error("this is not a recording; make one with whipcord serve --record FILE")]
    NotOne,
    #[error(
        "this recording is of version {0}, and this Whipcord reads version {VERSION}: update it"
    )]
    Version(u32),
    #[error("the recording is cut off at byte {0}")]
    Cut(u64),
    #[error("the recording is damaged at byte {0}")]
    Damaged(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Gives a recording's records one at a time, and ends after its first error.
#[derive(Debug)]
pub struct Reader<R> {
    source: Option<R>,
    offset: u64,
}

/// Memory grows with the bytes that are there, whatever a length claims.
fn take(source: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

impl<R: Read> Reader<R> {
    /// Reads the header.
    pub fn new(mut source: R) -> Result<Self, ReadError> {
        let header = take(&mut source, 12)?;
        match header
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::first_chunk)
            .map(|version| u32::from_le_bytes(*version))
        {
            Some(VERSION) => Ok(Self {
                source: Some(source),
                offset: 12,
            }),
            Some(other) => Err(ReadError::Version(other)),
            None => Err(ReadError::NotOne),
        }
    }

    fn read(&mut self, source: &mut R) -> Result<Option<Record>, ReadError> {
        let length = match take(source, 4)?[..] {
            [] => return Ok(None),
            [a, b, c, d] => u64::from(u32::from_le_bytes([a, b, c, d])),
            _ => return Err(ReadError::Cut(self.offset)),
        };
        let bytes = take(source, length)?;
        // A machine that loses power can leave zeros where the end of a file was to be.
        if length == 0 || (bytes.len() as u64) < length {
            return Err(ReadError::Cut(self.offset));
        }
        let record = whipcord_protocol::decode(&bytes).ok();
        let record = record.filter(
            |record| !matches!(record, Record::Tick(tick) if !(0.0..1e12).contains(&tick.now)),
        );
        let record = record.ok_or(ReadError::Damaged(self.offset))?;
        self.offset += 4 + length;
        Ok(Some(record))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut source = self.source.take()?;
        let record = self.read(&mut source).transpose()?;
        self.source = record.is_ok().then_some(source);
        Some(record)
    }
}
