//! Slow work that the server does for the scripts, and its results.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use serde::{Deserialize, Serialize};

/// Work that must not hold up the scripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// A resource's name, and what to do with its storage.
    Storage(String, StorageOp),
    Fetch(HttpRequest),
}

/// An operation on a resource's storage. Values are JSON text, and `None` means no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StorageOp {
    /// Reads a key. The answer is [`Response::Stored`].
    Get(String),
    /// Writes or deletes a key. The answer is a [`Response::Flag`] that says whether the key had a
    /// value.
    Put(String, Option<String>),
    /// Writes only if the key still holds `expected`. The answer is a [`Response::Flag`] that says
    /// whether it did.
    Swap {
        key: String,
        expected: Option<String>,
        value: Option<String>,
    },
    /// Lists the keys with this prefix, sorted. The answer is [`Response::Keys`].
    Keys(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "serde_bytes")]
    pub body: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpResponse {
    pub status: u16,
    pub status_text: String,
    /// The final URL, after any redirects.
    pub url: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
}

/// The HTTP statuses that redirect a request.
pub const REDIRECT_STATUSES: [u16; 5] = [301, 302, 303, 307, 308];

/// What the server must know about a fetch, beyond its [`HttpRequest`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FetchCommand {
    /// Comes before the request. A redirect is then the answer, and is not followed.
    StopAtRedirect,
    /// Comes before a request that may be aborted.
    AllowAbort,
    /// Closes the request's connection. The request must still be answered.
    Abort,
}

/// The result of a [`Request`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Stored(Option<String>),
    Flag(bool),
    Keys(Vec<String>),
    Http(HttpResponse),
}
