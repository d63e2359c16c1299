//! The file that `serve --record` writes: everything that entered the scripts, and everything that
//! they did.
//!
//! It starts with `WHIPREC\n` and the version as a little-endian `u32`. Each [`Record`] follows as
//! a little-endian `u32` length and one MessagePack value with named fields. A record is written
//! whole as it happens, so a crash loses only the last one. Version 1 has the records in
//! [`v1`](crate::v1).
//!
//! ```
//! use whipcord_scripting_boundary::Tick;
//! use whipcord_scripting_boundary::recording::{Reader, Record, Recorder};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("run.rec");
//! Recorder::create(&path)?.append(&Record::Tick(Tick::new(1.5, Vec::new())));
//!
//! let mut reader = Reader::new(std::fs::File::open(&path)?)?;
//! assert!(matches!(reader.next(), Some(Ok(Record::Tick(tick))) if tick.now == 1.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub use crate::record::{Record, Start};
use crate::v1;
use crate::{Found, Secrets};

const MAGIC: &[u8; 8] = b"WHIPREC\n";
/// The version that is written. Every earlier one can still be read.
pub const VERSION: u32 = 2;

/// Writes a recording, from any thread. At its size limit or after one failure it writes no more,
/// so that what is there stays whole.
#[derive(Debug)]
pub struct Recorder(Mutex<Result<Writer, Option<String>>>);

#[derive(Debug)]
struct Writer {
    file: File,
    size: u64,
    /// The size at the end of the last finished tick.
    finished_size: u64,
    limit_mib: u32,
    secrets: Secrets,
}

impl Writer {
    fn append(&mut self, record: &Record) -> io::Result<()> {
        let mut body = rmp_serde::to_vec_named(record).map_err(io::Error::other)?;
        match record {
            Record::Read(lookup, Found::Text(secret)) if Secrets::is_asked_by(lookup) => {
                self.secrets.add(secret);
                self.secrets.mask_record(&mut body)?;
            }
            Record::Read(..) => {}
            _ => self.secrets.mask_record(&mut body)?,
        }
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        let bytes = [&length.to_le_bytes()[..], &body].concat();
        self.size += bytes.len() as u64;
        if self.size > u64::from(self.limit_mib) << 20 {
            // A replay would take half a tick for a crash of the script process.
            self.file.set_len(self.finished_size)?;
            return Err(io::Error::other(format!(
                "it has reached its limit of {} MiB (--record-limit)",
                self.limit_mib
            )));
        }
        self.file.write_all(&bytes)?;
        if matches!(record, Record::Changes(_)) {
            self.finished_size = self.size;
        }
        Ok(())
    }
}

impl Recorder {
    /// The size limit that [`create`](Self::create) sets.
    pub const DEFAULT_LIMIT_MIB: u32 = 1024;

    /// Makes the file, readable only by its owner. It fails if the file exists.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::with_limit(path, Self::DEFAULT_LIMIT_MIB)
    }

    /// Like [`create`](Self::create), for a recording that ends with the last tick that fits in
    /// this many MiB.
    pub fn with_limit(path: &Path, limit_mib: u32) -> io::Result<Self> {
        let mut file = whipcord_system::files::create_private(path)?;
        let header = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        file.write_all(&header)?;
        Ok(Self(Mutex::new(Ok(Writer {
            file,
            size: header.len() as u64,
            finished_size: header.len() as u64,
            limit_mib,
            secrets: Secrets::default(),
        }))))
    }

    /// Adds a record.
    pub fn append(&self, record: &Record) {
        let state = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(writer) = state
            && let Err(error) = writer.append(record)
        {
            *state = Err(Some(format!(
                "the recording ends here, and the server goes on: {error}"
            )));
        }
    }

    /// Why it has stopped writing. Only the first call returns this.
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
        "this recording is of version {0}, and this Whipcord reads versions 1 to {VERSION}: update it"
    )]
    Version(u32),
    #[error("the recording is cut off at byte {0}")]
    Cut(u64),
    #[error("the recording is damaged at byte {0}")]
    Damaged(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A record as it is stored.
#[allow(deprecated, reason = "version 1 is still read")]
pub(crate) enum Stored {
    V1(v1::Record),
    Current(Record),
}

#[allow(deprecated, reason = "version 1 is still read")]
impl Stored {
    fn decode(version: u32, bytes: &[u8]) -> Option<Self> {
        let stored = match version {
            1 => Self::V1(whipcord_protocol::decode(bytes).ok()?),
            _ => Self::Current(whipcord_protocol::decode(bytes).ok()?),
        };
        let time = match &stored {
            Self::V1(v1::Record::Tick(tick)) => tick.now,
            Self::Current(Record::Tick(tick)) => tick.now,
            _ => 0.0,
        };
        (0.0..1e12).contains(&time).then_some(stored)
    }
}

/// Reads a recording of any version, one record at a time. It ends after its first error.
#[derive(Debug)]
pub struct Reader<R> {
    source: Option<R>,
    version: u32,
    offset: u64,
}

/// Reads up to `length` bytes. Memory grows with the bytes that are really there, whatever a
/// damaged length claims.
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
            Some(version @ 1..=VERSION) => Ok(Self {
                source: Some(source),
                version,
                offset: 12,
            }),
            Some(other) => Err(ReadError::Version(other)),
            None => Err(ReadError::NotOne),
        }
    }

    /// The version that the recording was written in.
    pub fn version(&self) -> u32 {
        self.version
    }

    pub(crate) fn next_stored(&mut self) -> Option<Result<Stored, ReadError>> {
        let mut source = self.source.take()?;
        let record = self.read(&mut source).transpose()?;
        self.source = record.is_ok().then_some(source);
        Some(record)
    }

    fn read(&mut self, source: &mut R) -> Result<Option<Stored>, ReadError> {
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
        let record = Stored::decode(self.version, &bytes).ok_or(ReadError::Damaged(self.offset))?;
        self.offset += 4 + length;
        Ok(Some(record))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_stored()?.map(|stored| match stored {
            Stored::V1(record) => record.into(),
            Stored::Current(record) => record,
        }))
    }
}
