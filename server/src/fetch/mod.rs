//! Scripts' HTTP requests.

mod body;
mod redirect;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dashmap::DashMap;
use ureq::{Agent, AsSendBody, Body, http};
use url::Url;
use whipcord_scripting_boundary::{FetchCommand, HttpRequest, HttpResponse, Input, Response};

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("no whole answer within 30 s")]
    TooSlow,
    #[error("the response is over 16 MiB")]
    TooLarge,
    #[error("the response is not valid {0}")]
    Encoding(&'static str),
    #[error("the response has too many content encodings")]
    TooManyEncodings,
    #[error("there were more than 20 redirects")]
    TooManyRedirects,
    #[error("a redirect leads to {0}, which is not an http or https address")]
    Location(String),
    #[error("a redirect names several locations")]
    SeveralLocations,
    #[error(transparent)]
    Url(#[from] url::ParseError),
    #[error(transparent)]
    Http(ureq::Error),
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::TooSlow,
            error => Self::Http(error),
        }
    }
}

/// The script process's generation, and the number that it gave the request.
type Key = (u64, u64);

/// The fetches of all the scripts.
pub(crate) struct Fetches {
    shared: Agent,
    /// The commands for each fetch that is about to start.
    prepared: HashMap<Key, Vec<FetchCommand>>,
    /// A fetch that can be aborted has an agent to itself, because ureq can only close all of an
    /// agent's connections.
    abortable: Arc<DashMap<Key, Agent>>,
}

impl Fetches {
    pub(crate) fn new() -> Self {
        Self {
            shared: agent(),
            prepared: HashMap::new(),
            abortable: Arc::default(),
        }
    }

    pub(crate) fn command(&mut self, key: Key, command: FetchCommand) {
        if command != FetchCommand::Abort {
            self.prepared.entry(key).or_default().push(command);
        } else if let Some((_, agent)) = self.abortable.remove(&key) {
            agent.shutdown();
        }
    }

    /// Makes the request on another thread, which calls `reply` with the scripts' answer.
    pub(crate) fn start(
        &mut self,
        key: Key,
        request: HttpRequest,
        reply: impl FnOnce(Input) + Send + 'static,
    ) {
        let commands = self.prepared.remove(&key).unwrap_or_default();
        let follows = !commands.contains(&FetchCommand::StopAtRedirect);
        let agent = match commands.contains(&FetchCommand::AllowAbort) {
            true => self.abortable.entry(key).insert(agent()).clone(),
            false => self.shared.clone(),
        };
        let (abortable, (_, number)) = (self.abortable.clone(), key);
        tokio::task::spawn_blocking(move || {
            let answer = fetch(&agent, request, follows);
            abortable.remove(&key);
            reply(match answer {
                Ok((response, 0)) => Input::Done(number, Ok(Response::Http(response))),
                Ok((response, _)) => Input::Redirected(number, response),
                Err(failure) => Input::Done(number, Err(format!("fetch failed: {failure}"))),
            });
        });
    }
}

fn agent() -> Agent {
    let tls = ureq::tls::TlsConfig::builder()
        .unversioned_rustls_crypto_provider(crate::crypto::crypto_provider())
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .allow_non_standard_methods(true)
        // ureq follows redirects by curl's rules, which are not those of the Fetch standard.
        .max_redirects(0)
        .user_agent(concat!("whipcord/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// Blocks until the whole response is there, and counts the redirects that led to it.
fn fetch(
    agent: &Agent,
    mut request: HttpRequest,
    follows: bool,
) -> Result<(HttpResponse, usize), Failure> {
    let deadline = Instant::now() + TIME_LIMIT;
    for redirects in 0..=redirect::LIMIT {
        let mut url = Url::parse(&request.url)?;
        url.set_fragment(None);
        let (head, content) = send(agent, &request, deadline)?.into_parts();
        if follows && let Some(location) = redirect::location(&head, &url)? {
            redirect::follow(&mut request, head.status, &url, location);
            continue;
        }
        let headers = head.headers.iter().map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            (name.to_string(), value.into_owned())
        });
        let response = HttpResponse {
            status: head.status.as_u16(),
            status_text: head.status.canonical_reason().unwrap_or_default().into(),
            url: url.into(),
            headers: headers.collect(),
            body: body::read(&head, content.into_reader())?,
        };
        return Ok((response, redirects));
    }
    Err(Failure::TooManyRedirects)
}

fn send(
    agent: &Agent,
    request: &HttpRequest,
    deadline: Instant,
) -> Result<http::Response<Body>, ureq::Error> {
    let mut builder = http::Request::builder()
        .method(request.method.as_str())
        .uri(&request.url);
    for (name, value) in &request.headers {
        builder = builder.header(name, value);
    }
    // Part of a compressed body can't be decoded.
    let encodings = match builder.headers_ref() {
        Some(headers) if headers.contains_key(http::header::RANGE) => "identity",
        _ => body::ENCODINGS,
    };
    let needs_length = matches!(request.method.as_str(), "POST" | "PUT" | "PATCH");
    match request.body.as_deref().or(needs_length.then_some(&[])) {
        Some(body) => run(agent, builder.body(body)?, encodings, deadline),
        None => run(agent, builder.body(())?, encodings, deadline),
    }
}

fn run(
    agent: &Agent,
    request: http::Request<impl AsSendBody>,
    encodings: &str,
    deadline: Instant,
) -> Result<http::Response<Body>, ureq::Error> {
    let request = agent
        .configure_request(request)
        .accept_encoding(encodings)
        .timeout_global(Some(deadline.saturating_duration_since(Instant::now())));
    agent.run(request.build())
}
