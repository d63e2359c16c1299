//! The files of the page that players load.

use std::collections::HashMap;
use std::io::Read;
use std::sync::OnceLock;

use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use flate2::read::GzDecoder;

/// The page that a server offers to browsers.
///
/// ```
/// # let gzip: &'static [u8] = &[];
/// let mut page = whipcord_server::WebPage::new("build 1");
/// page.add("", "text/html; charset=utf-8", "default-src 'self'", gzip);
/// ```
#[derive(Debug, Default)]
pub struct WebPage {
    build: String,
    files: HashMap<String, File>,
}

#[derive(Debug)]
struct File {
    content_type: String,
    policy: String,
    gzip: Bytes,
    /// Empty if there is no such form.
    brotli: Bytes,
    /// Made for the first client that doesn't accept gzip. Every browser does.
    plain: OnceLock<Bytes>,
}

impl WebPage {
    /// A page with no files yet. `build` must change whenever a file does.
    pub fn new(build: impl Into<String>) -> Self {
        Self {
            build: build.into(),
            files: HashMap::new(),
        }
    }

    /// Adds a file, with its `Content-Type`, its `Content-Security-Policy` and its content in gzip.
    /// The path has no leading slash, and that of the page itself is empty.
    pub fn add(&mut self, path: &str, content_type: &str, policy: &str, gzip: impl Into<Bytes>) {
        let file = File {
            content_type: content_type.into(),
            policy: policy.into(),
            gzip: gzip.into(),
            brotli: Bytes::new(),
            plain: OnceLock::new(),
        };
        self.files.insert(path.into(), file);
    }

    /// Gives a file that has been added its content in Brotli, for the browsers that accept that.
    pub fn add_brotli(&mut self, path: &str, brotli: impl Into<Bytes>) {
        if let Some(file) = self.files.get_mut(path) {
            file.brotli = brotli.into();
        }
    }

    pub(super) fn build(&self) -> &str {
        &self.build
    }

    /// The answer to a request for this path, if the page has such a file.
    pub(super) fn answer(&self, path: &str, request: &HeaderMap) -> Option<Response> {
        let file = self.files.get(path)?;
        let mentions = |name: HeaderName, text: &str| {
            let mut lines = request.get_all(name).into_iter();
            lines.any(|line| line.to_str().is_ok_and(|line| line.contains(text)))
        };
        let tag = format!("\"{}\"", self.build);
        let headers = [
            (header::ETAG, &*format!("W/{tag}")),
            // The browser keeps the file, and asks each time whether it is still the same.
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "accept-encoding"),
            (header::CONTENT_TYPE, &file.content_type),
            (header::CONTENT_SECURITY_POLICY, &file.policy),
        ]
        .map(|(name, value)| (name, value.to_owned()));
        Some(if mentions(header::IF_NONE_MATCH, &tag) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else if !file.brotli.is_empty() && mentions(header::ACCEPT_ENCODING, "br") {
            let encoding = [(header::CONTENT_ENCODING, "br")];
            (headers, encoding, file.brotli.clone()).into_response()
        } else if mentions(header::ACCEPT_ENCODING, "gzip") {
            let encoding = [(header::CONTENT_ENCODING, "gzip")];
            (headers, encoding, file.gzip.clone()).into_response()
        } else {
            (headers, file.plain()).into_response()
        })
    }
}

impl File {
    fn plain(&self) -> Bytes {
        let inflate = || {
            let mut plain = Vec::new();
            if let Err(error) = GzDecoder::new(&*self.gzip).read_to_end(&mut plain) {
                tracing::error!("a file of the page is damaged: {error}");
            }
            plain.into()
        };
        self.plain.get_or_init(inflate).clone()
    }
}
