//! How a client asks for a container, how a server declines, and the limits that both keep.

use std::fmt;

/// The largest file that clients get.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
/// How many files a server's running resources may list together.
pub const MAX_FILES: usize = 16_384;
/// How large those files may be together.
pub const MAX_TOTAL_BYTES: u64 = 16 << 30;
/// How many files travel at once on one connection.
pub const MAX_DOWNLOADS: usize = 4;
/// The size of every request: a version byte and a [`FileId`].
pub const REQUEST_BYTES: usize = 33;

const REQUEST_VERSION: u8 = 1;
const ID_CONTEXT: &str = "whipcord kcdsasset 1 id";

/// Names one content of one resource of one server, in requests and in the cache. It displays as
/// hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId([u8; 32]);

impl FileId {
    /// The id of the content whose BLAKE3 hash is `hash`.
    ///
    /// ```
    /// use whipcord_resources::sealed::FileId;
    ///
    /// let id = FileId::new(&[7; 32], "whips", blake3::hash(b"crack").as_bytes());
    /// // The client sends the request, and the server reads the id from it.
    /// assert_eq!(FileId::from_request(&id.to_request()), Some(id));
    /// ```
    pub fn new(secret: &[u8; 32], resource: &str, hash: &[u8; 32]) -> Self {
        let mut id = blake3::Hasher::new_derive_key(ID_CONTEXT);
        Self(
            id.update(secret)
                .update(hash)
                .update(resource.as_bytes())
                .finalize()
                .into(),
        )
    }

    /// Reads an id as it is displayed.
    pub fn from_hex(text: &str) -> Option<Self> {
        Some(Self(blake3::Hash::from_hex(text).ok()?.into()))
    }

    /// What a client sends to get this file.
    pub fn to_request(self) -> [u8; REQUEST_BYTES] {
        let mut request = [REQUEST_VERSION; REQUEST_BYTES];
        request[1..].copy_from_slice(&self.0);
        request
    }

    /// The file that `request` asks for, if it is a request.
    pub fn from_request(request: &[u8]) -> Option<Self> {
        request
            .strip_prefix(&[REQUEST_VERSION])?
            .try_into()
            .ok()
            .map(Self)
    }
}

impl fmt::Display for FileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// Why a server resets a download's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The request was malformed or late.
    #[error("the server didn't understand the request")]
    BadRequest = 1,
    /// No running resource lists the file.
    #[error("the server no longer offers it")]
    Withdrawn = 2,
    /// The file on the server's disk is not the one that was listed.
    #[error(
        "it changed on the server after its resource started; the server's owner must restart the resource"
    )]
    Changed = 3,
    /// The server's disk failed.
    #[error("the server can't read it; the server's log says why")]
    Unreadable = 4,
}

impl Refusal {
    /// The stream's error code.
    pub fn code(self) -> u32 {
        self as u32
    }

    /// The refusal that a stream's error code stands for.
    pub fn from_code(code: u64) -> Option<Self> {
        let all = [
            Self::BadRequest,
            Self::Withdrawn,
            Self::Changed,
            Self::Unreadable,
        ];
        all.into_iter()
            .find(|refusal| u64::from(refusal.code()) == code)
    }
}
