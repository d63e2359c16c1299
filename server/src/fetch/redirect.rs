//! Redirects, by the rules of the Fetch standard.

use ureq::http::response::Parts;
use ureq::http::{StatusCode, header};
use url::Url;
use whipcord_entities::text::quote;
use whipcord_scripting_boundary::{HttpRequest, REDIRECT_STATUSES};

use super::Failure;

pub(super) const LIMIT: usize = 20;

const BODY_HEADERS: &[&str] = &[
    "content-encoding",
    "content-language",
    "content-length",
    "content-location",
    "content-type",
    "transfer-encoding",
];
/// The headers that a script meant only for the origin that it named.
const ORIGIN_HEADERS: &[&str] = &["authorization", "cookie", "host", "proxy-authorization"];

/// Where the response from `url` redirects to, if it does.
pub(super) fn location(response: &Parts, url: &Url) -> Result<Option<Url>, Failure> {
    let mut locations = response.headers.get_all(header::LOCATION).iter();
    let is_redirect = REDIRECT_STATUSES.contains(&response.status.as_u16());
    let Some(location) = locations.next().filter(|_| is_redirect) else {
        return Ok(None);
    };
    if locations.any(|other| other != location) {
        return Err(Failure::SeveralLocations);
    }
    let location = String::from_utf8_lossy(location.as_bytes());
    match url.join(&location) {
        Ok(next) if matches!(next.scheme(), "http" | "https") => Ok(Some(next)),
        _ => Err(Failure::Location(quote(&location))),
    }
}

/// Turns a request into the one that its redirect asks for.
pub(super) fn follow(request: &mut HttpRequest, status: StatusCode, from: &Url, to: Url) {
    let becomes_get = match status.as_u16() {
        301 | 302 => request.method == "POST",
        303 => request.method != "HEAD",
        _ => false,
    };
    if becomes_get {
        (request.method, request.body) = ("GET".into(), None);
        remove_headers(request, BODY_HEADERS);
    }
    if from.origin() != to.origin() {
        remove_headers(request, ORIGIN_HEADERS);
    }
    request.url = to.into();
}

fn remove_headers(request: &mut HttpRequest, names: &[&str]) {
    let is_listed = |name: &str| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
    request.headers.retain(|(name, _)| !is_listed(name));
}
