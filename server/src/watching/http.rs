//! `/healthz`, `/status` and `/metrics`.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;
use tokio::net::TcpListener;
use whipcord_protocol::Version;

use super::listener::LimitedListener;
use super::metrics::{self, Scrape};
use super::{Monitor, Phase};

const TEXT: &str = "text/plain; charset=utf-8";

/// What never changes while the server runs.
pub(crate) struct ServerInfo {
    pub(crate) name: Option<String>,
    pub(crate) port: u16,
    pub(crate) key: String,
    pub(crate) max_players: u32,
    pub(crate) has_password: bool,
}

type SharedState = State<Arc<(Arc<Monitor>, ServerInfo)>>;

pub(crate) async fn serve(listener: TcpListener, monitor: Arc<Monitor>, info: ServerInfo) {
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/status", get(status))
        .route("/metrics", get(prometheus_metrics))
        .fallback(async || {
            answer(
                StatusCode::NOT_FOUND,
                TEXT,
                "try /healthz, /status or /metrics\n".into(),
            )
        })
        .with_state(Arc::new((monitor, info)));
    _ = axum::serve(LimitedListener::new(listener), routes).await;
}

/// Each connection has one request, so that its time limit never cuts off a later one.
fn answer(status: StatusCode, kind: &'static str, body: String) -> Response {
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONNECTION, "close"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, body).into_response()
}

fn unavailable(why: &str) -> Response {
    answer(StatusCode::SERVICE_UNAVAILABLE, TEXT, format!("{why}\n"))
}

fn phase_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Starting => "starting",
        Phase::Running => "running",
        Phase::Stopping => "stopping",
    }
}

async fn health(State(state): SharedState) -> Response {
    let Some(report) = state.0.report().await else {
        return unavailable("not responding");
    };
    match report.phase {
        Phase::Running if report.is_stalled => unavailable("scripts stalled"),
        Phase::Running => answer(StatusCode::OK, TEXT, "ok\n".into()),
        phase => unavailable(phase_name(phase)),
    }
}

async fn status(State(state): SharedState) -> Response {
    let (monitor, info) = &*state;
    let Some(report) = monitor.report().await else {
        return unavailable("not responding");
    };
    let status = json!({
        "name": info.name,
        "state": phase_name(report.phase),
        "version": env!("CARGO_PKG_VERSION"),
        // A released client compares this with its own version, which is still spoken.
    "protocol": Version::ALL[0].number(),
    "protocols": Version::ALL.iter().map(|version| version.number()).collect::<Vec<_>>(),
        "port": info.port,
        "key": info.key,
        "players": report.players,
        "maxPlayers": info.max_players,
        "hasPassword": info.has_password,
        "resources": report.resources,
        "uptimeSeconds": report.uptime_seconds as u64,
    });
    answer(StatusCode::OK, "application/json", format!("{status}\n"))
}

async fn prometheus_metrics(State(state): SharedState) -> Response {
    let (monitor, info) = &*state;
    let Some(report) = monitor.report().await else {
        return unavailable("not responding");
    };
    let body = metrics::render(Scrape {
        report,
        max_players: info.max_players,
        usage: monitor.usage().await,
    });
    answer(StatusCode::OK, metrics::CONTENT_TYPE, body)
}
