//! Checks a stream against the size and hash that were listed for it.

use std::io::{self, Read};

/// What [`Checked`] fails with, inside an [`io::Error`] of the kind `InvalidData`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the content is not what was listed")]
pub struct Mismatch;

/// A reader that yields no more than the listed size, and fails instead of ending if the content
/// was different.
///
/// ```
/// use std::io::read_to_string;
/// use whipcord_resources::sealed::Checked;
///
/// let hash = *blake3::hash(b"crack").as_bytes();
/// assert_eq!(read_to_string(Checked::new(&b"crack"[..], 5, hash))?, "crack");
/// assert!(read_to_string(Checked::new(&b"crash"[..], 5, hash)).is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Checked<R> {
    content: R,
    hasher: blake3::Hasher,
    size: u64,
    hash: [u8; 32],
}

impl<R: Read> Checked<R> {
    /// Expects `size` bytes whose BLAKE3 hash is `hash`.
    pub fn new(content: R, size: u64, hash: [u8; 32]) -> Self {
        Self {
            content,
            hasher: blake3::Hasher::new(),
            size,
            hash,
        }
    }
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if out.is_empty() {
            return Ok(0);
        }
        let count = self.content.read(out)?;
        let so_far = self.hasher.update(&out[..count]).count();
        let is_sound = match count {
            0 => so_far == self.size && self.hasher.finalize() == self.hash,
            _ => so_far <= self.size,
        };
        if is_sound {
            Ok(count)
        } else {
            Err(io::Error::new(io::ErrorKind::InvalidData, Mismatch))
        }
    }
}
