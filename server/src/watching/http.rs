//! `/healthz`, `/status` and `/metrics`.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;
use tokio::net::TcpListener;
use whipcord_protocol::PROTOCOL_VERSION;

use super::listener::Limited;
use super::{Monitor, Phase, metrics};

const TEXT: &str = "text/plain; charset=utf-8";

/// What never changes while the server runs.
pub(crate) struct About {
    pub(crate) name: Option<String>,
    pub(crate) port: u16,
    pub(crate) key: String,
    pub(crate) max_players: u32,
    pub(crate) has_password: bool,
}

type Watched = State<Arc<(Arc<Monitor>, About)>>;

pub(crate) async fn serve(listener: TcpListener, monitor: Arc<Monitor>, about: About) {
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/status", get(status))
        .route("/metrics", get(figures))
        .fallback(async || {
            answer(
                StatusCode::NOT_FOUND,
                TEXT,
                "try /healthz, /status or /metrics\n".into(),
            )
        })
        .with_state(Arc::new((monitor, about)));
    _ = axum::serve(Limited::new(listener), routes).await;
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

fn word(phase: Phase) -> &'static str {
    match phase {
        Phase::Starting => "starting",
        Phase::Running => "running",
        Phase::Stopping => "stopping",
    }
}

async fn health(State(watched): Watched) -> Response {
    match watched.0.report().await.map(|report| report.phase) {
        Some(Phase::Running) => answer(StatusCode::OK, TEXT, "ok\n".into()),
        phase => unavailable(phase.map_or("not responding", word)),
    }
}

async fn status(State(watched): Watched) -> Response {
    let (monitor, about) = &*watched;
    let Some(report) = monitor.report().await else {
        return unavailable("not responding");
    };
    let status = json!({
        "name": about.name,
        "state": word(report.phase),
        "version": env!("CARGO_PKG_VERSION"),
        "protocol": PROTOCOL_VERSION,
        "port": about.port,
        "key": about.key,
        "players": report.players,
        "maxPlayers": about.max_players,
        "hasPassword": about.has_password,
        "resources": report.resources,
        "uptimeSeconds": report.uptime_seconds as u64,
    });
    answer(StatusCode::OK, "application/json", format!("{status}\n"))
}

async fn figures(State(watched): Watched) -> Response {
    let (monitor, about) = &*watched;
    let Some(report) = monitor.report().await else {
        return unavailable("not responding");
    };
    let page = metrics::page(&report, about.max_players, &monitor.usage().await);
    answer(
        StatusCode::OK,
        "text/plain; version=0.0.4; charset=utf-8",
        page,
    )
}
