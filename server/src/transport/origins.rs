//! Which sites' pages may connect. Without this check, any page that a player visits could join a
//! server on their own network.

use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use url::Url;
use whipcord_entities::text::quote;

#[derive(Debug)]
pub(crate) struct Origins {
    /// The `web.origins` setting.
    others: Vec<String>,
    /// Whether the log has reported a refusal. It does so once, so that clients can't flood it.
    was_reported: AtomicBool,
}

impl Origins {
    pub(crate) fn new(others: Vec<String>) -> Self {
        Self {
            others,
            was_reported: AtomicBool::new(false),
        }
    }

    /// Whether the owner has listed this site.
    pub(crate) fn lists(&self, origin: &HeaderValue) -> bool {
        self.others
            .iter()
            .any(|other| other == "*" || origin == other)
    }

    /// Whether a request comes from a listed site, from a page at one of `own_hosts`, or from a
    /// program that is not a browser.
    pub(crate) fn admits<'a>(
        &self,
        headers: &HeaderMap,
        own_hosts: impl IntoIterator<Item = &'a str>,
    ) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else {
            return true;
        };
        let text = origin.to_str().unwrap_or_default();
        let is_own = |page| own_hosts.into_iter().any(|host| is_at(&page, host));
        let is_admitted = self.lists(origin) || Url::parse(text).is_ok_and(is_own);
        if !is_admitted && !self.was_reported.swap(true, Ordering::Relaxed) {
            tracing::warn!(
                "refusing a page from {}: if that site is yours, add it to web.origins, or make its proxy pass the Host header on",
                quote(text)
            );
        }
        is_admitted
    }
}

/// A host without a port matches any, because proxies often leave the port out.
fn is_at(page: &Url, host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|host| {
        page.host_str()
            .is_some_and(|name| name.eq_ignore_ascii_case(host.host()))
            && (host.port().is_none() || host.port_u16() == page.port_or_known_default())
    })
}
