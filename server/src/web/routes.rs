//! What each request is answered with. docs/protocol.md lists the routes.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Once};
use std::time::SystemTime;

use axum::body::Body;
use axum::extract::{Path, RawQuery, State, WebSocketUpgrade};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::map_response_with_state;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Router};
use tokio::sync::OwnedSemaphorePermit;
use whipcord_protocol::web::{ConnectInfo, Ticket, WebTransportInfo};
use whipcord_resources::sealed::{FileId, Refusal};

use super::page::WebPage;
use super::proxies::TrustedProxies;
use crate::files::{DownloadError, FileStore};
use crate::gate::Gate;
use crate::transport::{Browsers, Inbox, websocket};

/// Everything that the routes need.
pub(super) struct Site {
    /// `connect.json`, apart from what changes.
    pub(super) info: ConnectInfo,
    pub(super) udp: SocketAddr,
    pub(super) page: WebPage,
    pub(super) proxies: TrustedProxies,
    pub(super) browsers: Arc<Browsers>,
    /// The game's limits on connections, which native clients share.
    pub(super) gate: Arc<Gate>,
    pub(super) inbox: Inbox,
    pub(super) files: Arc<FileStore>,
    pub(super) proxy_warning: Once,
}

/// The other end of a request's TCP connection.
#[derive(Clone)]
pub(super) struct Peer {
    pub(super) ip: IpAddr,
    /// The connection counts as open for as long as a clone of this exists.
    pub(super) _slot: Arc<OwnedSemaphorePermit>,
}

pub(super) fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/connect.json", get(connect_info))
        .route("/play", get(play))
        .route("/files/{id}", get(download))
        .fallback(get(page_file))
        .layer(map_response_with_state(site.clone(), add_headers))
        .with_state(site)
}

/// For plain HTTP on an HTTPS port, which is what a browser tries when it is given no scheme.
pub(super) fn redirect_to_https() -> Router {
    Router::new().fallback(async |uri: Uri, headers: HeaderMap| {
        let host = headers.get(header::HOST).map(HeaderValue::as_bytes);
        let target = uri.path_and_query().map_or("/", |target| target.as_str());
        match host.and_then(|host| Authority::try_from(host).ok()) {
            Some(host) => Redirect::temporary(&format!("https://{host}{target}")).into_response(),
            None => refuse(StatusCode::BAD_REQUEST, "this port speaks HTTPS"),
        }
    })
}

fn refuse(status: StatusCode, why: impl std::fmt::Display) -> Response {
    (status, format!("{why}\n")).into_response()
}

async fn add_headers(
    State(site): State<Arc<Site>>,
    request: HeaderMap,
    mut response: Response,
) -> Response {
    let (headers, text) = (response.headers_mut(), HeaderValue::from_static);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, text("nosniff"));
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(text("no-store"));
    headers.append(header::VARY, text("origin"));
    if let Some(origin) = request.get(header::ORIGIN)
        && site.browsers.origins.lists(origin)
    {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    }
    response
}

async fn page_file(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Response {
    let path = uri.path().strip_prefix('/').unwrap_or(uri.path());
    site.page.answer(path, &headers).unwrap_or_else(|| {
        let why = match path {
            "" => "this server was built without its page; its log says how to get it",
            _ => "there is no such file",
        };
        refuse(StatusCode::NOT_FOUND, why)
    })
}

async fn connect_info(
    State(site): State<Arc<Site>>,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Response {
    let mut info = site.info.clone();
    // A client that a proxy brings in can't reach a UDP port on loopback, and needn't wait to find
    // that out.
    if !site.udp.ip().is_loopback() || site.proxies.client(peer.ip, &headers).is_loopback() {
        let mut offer = WebTransportInfo::default();
        offer.port = site.udp.port();
        offer.certificate_hashes = site.browsers.certificates.hashes(SystemTime::now());
        info.web_transport = Some(offer);
    }
    let json = serde_json::json!(info).to_string();
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}

async fn play(
    State(site): State<Arc<Site>>,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    // A page can set neither header on a WebSocket, so they needn't come from a trusted proxy.
    let hosts = ["host", "x-forwarded-host"]
        .into_iter()
        .filter_map(|name| headers.get(name)?.to_str().ok()?.split(',').next());
    if !site.browsers.origins.admits(&headers, hosts) {
        return refuse(
            StatusCode::FORBIDDEN,
            "this site is not in the server's web.origins",
        );
    }
    // Only a loopback address is named, so that a stranger can't have the log recommend theirs.
    let is_proxy = peer.ip.is_loopback() && headers.contains_key("x-forwarded-for");
    if is_proxy && !site.proxies.contains(peer.ip) {
        site.proxy_warning.call_once(|| {
            tracing::warn!(
                "players seem to come through a proxy; add {} to web.trustedProxies, so that bans and limits apply to each",
                peer.ip
            );
        });
    }
    let ip = site.proxies.client(peer.ip, &headers);
    websocket::limited(upgrade).on_upgrade(move |socket| async move {
        websocket::serve(socket, ip, &site.browsers, &site.gate, &site.inbox).await;
        drop(peer);
    })
}

async fn download(
    State(site): State<Arc<Site>>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Response {
    let ticket = query.as_deref().and_then(|query| {
        let mut pairs = query.split('&');
        Ticket::parse(pairs.find_map(|pair| pair.strip_prefix("ticket="))?)
    });
    let answer = match (ticket, FileId::from_hex(&id)) {
        (Some(ticket), Some(id)) => site.files.clone().download(ticket, id).await,
        _ => Err(Refusal::BadRequest.into()),
    };
    match answer {
        Ok((size, batches)) => {
            let headers = [
                (header::CONTENT_TYPE, "application/octet-stream".into()),
                (header::CONTENT_LENGTH, size.to_string()),
            ];
            (headers, Body::from_stream(batches)).into_response()
        }
        Err(error) => {
            let status = match error {
                DownloadError::Ticket => StatusCode::FORBIDDEN,
                DownloadError::Refused(Refusal::BadRequest) => StatusCode::BAD_REQUEST,
                DownloadError::Refused(Refusal::Withdrawn) => StatusCode::NOT_FOUND,
                DownloadError::Refused(Refusal::Changed) => StatusCode::CONFLICT,
                DownloadError::Refused(Refusal::Unreadable) => StatusCode::INTERNAL_SERVER_ERROR,
            };
            refuse(status, error)
        }
    }
}
