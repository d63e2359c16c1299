//! The container: a header, then chunks sealed with AES-256-GCM in the STREAM construction.
//!
//! Every chunk but the last is full, and the last never is, so neither direction has to look ahead.

use std::io::{self, Read};

use aead_stream::{NewStream, StreamBE32, StreamPrimitive};
use aes_gcm::Aes256Gcm;

/// How a container's file name ends, without the dot.
pub const EXTENSION: &str = "kcdsasset";

const MAGIC: &[u8; 4] = b"WCSA";
const VERSION: u8 = 1;
const SALT_AT: usize = MAGIC.len() + 1;
const HEADER_BYTES: usize = SALT_AT + 32;
const CHUNK_BYTES: usize = 64 << 10;
const TAG_BYTES: usize = 16;
const KEY_CONTEXT: &str = "whipcord kcdsasset 1 key";

/// Why a container doesn't open. It arrives inside an [`io::Error`] of the kind `InvalidData`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SealError {
    /// It doesn't start with a container's header.
    #[error("this is not a .{EXTENSION} container")]
    NotAContainer,
    /// Its version byte is one that this build doesn't know.
    #[error("the container has version {0}, and this Whipcord reads version {VERSION}")]
    Version(u8),
    /// A chunk failed its check. The cipher can't tell the causes apart.
    #[error("the container is damaged, or was sealed for another resource or server")]
    Broken,
}

impl From<SealError> for io::Error {
    fn from(error: SealError) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

/// The size of the container that holds `plain_bytes`.
pub fn sealed_size(plain_bytes: u64) -> u64 {
    let chunks = plain_bytes / CHUNK_BYTES as u64 + 1;
    plain_bytes.saturating_add(HEADER_BYTES as u64 + chunks * TAG_BYTES as u64)
}

/// A reader that encrypts another reader's bytes into a container. If that reader fails, the
/// container gets no last chunk. The [module's page](super) has an example.
pub struct Sealer<R> {
    plain: R,
    chunks: Chunks,
}

impl<R: Read> Sealer<R> {
    /// Starts a container with a salt of its own. Fails only if the system has no random numbers.
    pub fn new(secret: &[u8; 32], resource: &str, plain: R) -> io::Result<Self> {
        let mut header = [VERSION; HEADER_BYTES];
        header[..MAGIC.len()].copy_from_slice(MAGIC);
        getrandom::fill(&mut header[SALT_AT..])
            .map_err(|cause| io::Error::other(cause.to_string()))?;
        let mut chunks = Chunks::new(Direction::Seal, secret, resource, header);
        chunks.buffer.extend_from_slice(&header);
        Ok(Self { plain, chunks })
    }
}

impl<R: Read> Read for Sealer<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.chunks.read(&mut self.plain, out)
    }
}

/// A reader that decrypts a container. Each chunk is checked before any of it is given out, but
/// only reaching the end without an error shows that the container is whole.
pub struct Unsealer<R> {
    sealed: R,
    chunks: Chunks,
}

impl<R: Read> Unsealer<R> {
    /// Reads the header. A wrong secret or name shows at the first read.
    pub fn new(secret: &[u8; 32], resource: &str, mut sealed: R) -> io::Result<Self> {
        let mut header = [0; HEADER_BYTES];
        sealed
            .read_exact(&mut header)
            .map_err(|cause| match cause.kind() {
                io::ErrorKind::UnexpectedEof => SealError::NotAContainer.into(),
                _ => cause,
            })?;
        match header[MAGIC.len()] {
            _ if !header.starts_with(MAGIC) => Err(SealError::NotAContainer.into()),
            VERSION => Ok(Self {
                sealed,
                chunks: Chunks::new(Direction::Open, secret, resource, header),
            }),
            other => Err(SealError::Version(other).into()),
        }
    }
}

impl<R: Read> Read for Unsealer<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.chunks.read(&mut self.sealed, out)
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Seal,
    Open,
}

#[derive(Clone, Copy)]
enum Next {
    Chunk(u32),
    End,
    /// An error is permanent, so that a caller who keeps reading can't skip a bad chunk or mistake
    /// the failure for the end.
    Failure,
}

/// Passes a source through the cipher, one chunk at a time.
struct Chunks {
    direction: Direction,
    cipher: StreamBE32<Aes256Gcm>,
    header: [u8; HEADER_BYTES],
    next: Next,
    buffer: Vec<u8>,
    given: usize,
}

impl Chunks {
    fn new(
        direction: Direction,
        secret: &[u8; 32],
        resource: &str,
        header: [u8; HEADER_BYTES],
    ) -> Self {
        let mut key = blake3::Hasher::new_derive_key(KEY_CONTEXT);
        key.update(secret)
            .update(&header[SALT_AT..])
            .update(resource.as_bytes());
        // The salt gives each container its own key, so the chunk's number is nonce enough.
        // STREAM's 7-byte prefix would be too short to choose at random under a shared key.
        let cipher = StreamBE32::new(&<[u8; 32]>::from(key.finalize()).into(), &[0; 7].into());
        let buffer = Vec::with_capacity(CHUNK_BYTES + TAG_BYTES);
        Self {
            direction,
            cipher,
            header,
            next: Next::Chunk(0),
            buffer,
            given: 0,
        }
    }

    fn read(&mut self, source: &mut dyn Read, out: &mut [u8]) -> io::Result<usize> {
        match self.next {
            Next::Failure => return Err(SealError::Broken.into()),
            Next::Chunk(number) if self.given == self.buffer.len() => {
                self.next = Next::Failure;
                self.next = self.load(number, source)?;
            }
            Next::Chunk(_) | Next::End => {}
        }
        let count = (&self.buffer[self.given..]).read(out)?;
        self.given += count;
        Ok(count)
    }

    fn load(&mut self, number: u32, source: &mut dyn Read) -> io::Result<Next> {
        let full = match self.direction {
            Direction::Seal => CHUNK_BYTES,
            Direction::Open => CHUNK_BYTES + TAG_BYTES,
        };
        self.given = 0;
        self.buffer.resize(full, 0);
        let count = fill(source, &mut self.buffer)?;
        self.buffer.truncate(count);
        let is_last = count < full;
        match self.direction {
            Direction::Seal => {
                self.cipher
                    .encrypt_in_place(number, is_last, &self.header, &mut self.buffer)
            }
            Direction::Open => {
                self.cipher
                    .decrypt_in_place(number, is_last, &self.header, &mut self.buffer)
            }
        }
        .map_err(|_| SealError::Broken)?;
        if is_last {
            return Ok(Next::End);
        }
        number
            .checked_add(1)
            .map(Next::Chunk)
            .ok_or_else(|| io::ErrorKind::FileTooLarge.into())
    }
}

/// Reads until `buffer` is full or the source ends, and says how much came.
fn fill(source: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match source.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
