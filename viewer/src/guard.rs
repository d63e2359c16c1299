//! Lets in only the page that was given the URL.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

#[derive(Debug)]
pub(crate) struct Guard {
    /// The first part of every path.
    pub(crate) secret: String,
    port: u16,
}

impl Guard {
    pub(crate) fn new(port: u16) -> io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self {
            secret: format!("{:032x}", u128::from_le_bytes(random)),
            port,
        })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// Any other host name could be one that a web site has pointed at this machine (DNS rebinding).
    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }

    /// The request's `Host`, or why it is refused.
    fn admit(&self, request: &Request) -> Result<String, &'static str> {
        let text = |name: HeaderName| {
            request
                .headers()
                .get(name)
                .map(|value| value.to_str().unwrap_or_default())
        };
        let host = text(header::HOST).filter(|host| self.is_own_host(host));
        let host = host.ok_or("This page answers only at the address that whipcord printed.\n")?;
        let is_own_origin = match text(header::ORIGIN) {
            Some(origin) => origin.strip_prefix("http://") == Some(host),
            // Browsers name the origin of every socket, but not of every file that they load.
            None => text(header::UPGRADE).is_none(),
        };
        if !is_own_origin {
            return Err("Only whipcord's own page may use this address.\n");
        }
        let given = request.uri().path().split('/').nth(1).unwrap_or_default();
        // Hashes are compared in constant time.
        if blake3::hash(given.as_bytes()) != blake3::hash(self.secret.as_bytes()) {
            return Err(
                "Open the whole address that whipcord printed. Its last part is new at every start.\n",
            );
        }
        Ok(host.into())
    }
}

/// A model's textures and embedded buffers are `blob:` and `data:`, neither of which leaves the browser.
fn policy(host: &str) -> String {
    format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; frame-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
         connect-src 'self' ws://{host} blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}

pub(crate) async fn protect(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let host = match guard.admit(&request) {
        Ok(host) => host,
        Err(reason) => return (StatusCode::FORBIDDEN, reason).into_response(),
    };
    let fixed = [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            "same-origin",
        ),
    ];
    let response = next.run(request).await;
    // A worker's script may have a policy of its own.
    let has_policy = response
        .headers()
        .contains_key(header::CONTENT_SECURITY_POLICY);
    let policy = (!has_policy).then(|| [(header::CONTENT_SECURITY_POLICY, policy(&host))]);
    (fixed, policy, response).into_response()
}
