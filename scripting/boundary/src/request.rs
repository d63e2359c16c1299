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

/// Values are JSON text; `None` is no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StorageOp {
    /// Answers [`Response::Stored`].
    Get(String),
    /// Answers [`Response::Flag`]: whether the key had a value.
    Put(String, Option<String>),
    /// Writes only if the key still holds `expected`. Answers [`Response::Flag`]: whether it did.
    Swap {
        key: String,
        expected: Option<String>,
        value: Option<String>,
    },
    /// Answers [`Response::Keys`]: those with this prefix, sorted.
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
    /// After redirects.
    pub url: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
}

/// The result of a [`Request`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Stored(Option<String>),
    Flag(bool),
    Keys(Vec<String>),
    Http(HttpResponse),
}
