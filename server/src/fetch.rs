//! Scripts' HTTP requests.

use std::io::Read;
use std::time::Duration;

use ureq::{Agent, ResponseExt, http};
use whipcord_scripting_boundary::{HttpRequest, HttpResponse};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_BYTES: u64 = 16 << 20;

pub(crate) fn agent() -> Agent {
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(crate::transport::crypto_provider())
        .build();
    let config = Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .allow_non_standard_methods(true);
    config
        .timeout_global(Some(TIME_LIMIT))
        .user_agent(concat!("whipcord/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// Blocks until the whole response is there.
pub(crate) fn fetch(agent: &Agent, request: HttpRequest) -> Result<HttpResponse, String> {
    send(agent, request).map_err(|error| match error {
        ureq::Error::Timeout(_) => "fetch failed: no whole answer within 30 s".into(),
        ureq::Error::BodyExceedsLimit(_) => "fetch failed: the response is over 16 MiB".into(),
        error => format!("fetch failed: {error}"),
    })
}

fn send(agent: &Agent, request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
    let builder = http::Request::builder()
        .method(request.method.as_str())
        .uri(request.url);
    let builder = request
        .headers
        .into_iter()
        .fold(builder, |builder, (name, value)| {
            builder.header(name, value)
        });
    let response = match request.body {
        Some(body) => agent.run(builder.body(body)?),
        None if matches!(request.method.as_str(), "POST" | "PUT" | "PATCH") => {
            agent.run(builder.body(Vec::new())?)
        }
        None => agent.run(builder.body(())?),
    }?;
    let (url, status) = (response.get_uri().to_string(), response.status());
    let headers = response.headers().iter().map(|(name, value)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    });
    let (headers, mut body) = (headers.collect(), Vec::new());
    // The size is limited after decompression, because a small response can expand to a huge one.
    if response
        .into_body()
        .into_reader()
        .take(MAX_BYTES + 1)
        .read_to_end(&mut body)? as u64
        > MAX_BYTES
    {
        return Err(ureq::Error::BodyExceedsLimit(MAX_BYTES));
    }
    Ok(HttpResponse {
        status: status.as_u16(),
        status_text: status.canonical_reason().unwrap_or_default().into(),
        url,
        headers,
        body,
    })
}
