//! The editor's HTTP side. An error is answered as plain text, with the status 400.

use std::collections::HashMap;
use std::path::Path as FilePath;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use whipcord_entities::text::quote;
use whipcord_studio::{Caller, Clip};
use whipcord_viewer::{Loopback, PageFile};

use crate::host::{Host, Open};

/// The most that one drop may bring, and so the largest request.
const MOST_BYTES: usize = 512 << 20;

type Shared = State<Arc<Host>>;

pub(crate) fn router(loopback: &Loopback, files: &'static [PageFile], host: Arc<Host>) -> Router {
    let at = |path: &str| loopback.path(path);
    let router = Router::new()
        .route(&at("setup.json"), get(setup))
        .route(&at("socket"), get(socket))
        .route(&at("call"), post(call))
        .route(&at("stage"), post(stage))
        .route(&at("add"), post(add))
        .route(&at("try"), post(try_it))
        .route(&at("files/{*path}"), get(file))
        .layer(DefaultBodyLimit::max(MOST_BYTES))
        .with_state(host);
    files.iter().fold(router, |router, file| {
        let headers = [
            (header::CONTENT_TYPE, file.content_type),
            (header::CONTENT_ENCODING, "gzip"),
        ];
        router.route(&at(file.path), get((headers, file.gzip)))
    })
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_slice(bytes).map_err(|error| error.to_string())
}

/// Answers with bytes that no browser takes for a page or a script, whatever a project's files hold.
fn reply(result: Result<Vec<u8>, String>) -> Response {
    match result {
        Ok(bytes) => ([(header::CONTENT_TYPE, "application/octet-stream")], bytes).into_response(),
        Err(message) => (StatusCode::BAD_REQUEST, message).into_response(),
    }
}

fn reply_json(result: Result<Json, String>) -> Response {
    reply(result.map(|json| json.to_string().into_bytes()))
}

async fn setup(State(host): Shared) -> Response {
    reply_json(
        host.with(|_, open| Ok(crate::setup::setup(&open.project)))
            .await,
    )
}

async fn call(State(host): Shared, body: Bytes) -> Response {
    reply_json(
        host.with(move |host, open| Ok(host.call(open, parse(&body)?)))
            .await,
    )
}

async fn try_it(State(host): Shared) -> Response {
    reply_json(host.with(Host::try_it).await)
}

async fn stage(State(host): Shared, body: Bytes) -> Response {
    #[derive(Deserialize)]
    struct Wanted {
        clip: Option<Clip>,
        drops: bool,
    }
    let make = move |_: &Host, open: &mut Open| {
        let Wanted { clip, drops } = parse(&body)?;
        open.project
            .stage(clip.as_ref(), drops)
            .map_err(|error| error.to_string())
    };
    reply(host.with(make).await)
}

/// Adds files that were dropped on the page. The body is a line of JSON with each one's path and
/// size, and then their bytes.
async fn add(State(host): Shared, body: Bytes) -> Response {
    let add = move |host: &Host, open: &mut Open| {
        let mut parts = body.splitn(2, |&byte| byte == b'\n');
        let listed: Vec<(String, usize)> = parse(parts.next().unwrap_or_default())?;
        let scratch =
            tempfile::tempdir_in(open.project.private_dir()).map_err(|cause| cause.to_string())?;
        let (mut rest, mut files) = (parts.next().unwrap_or_default(), Vec::new());
        for (name, size) in listed {
            let refuse =
                |cause: &dyn std::fmt::Display| format!("{} can't be added: {cause}", quote(&name));
            // A screenshot's name may have the time in it.
            let own = name.replace(':', "-");
            if !whipcord_entities::text::is_relative_path(&own) {
                return Err(refuse(&"its name is not a relative path"));
            }
            let (bytes, path) = (rest.split_off(..size), scratch.path().join(own));
            let bytes = bytes.ok_or_else(|| refuse(&"it arrived incomplete"))?;
            std::fs::create_dir_all(path.parent().unwrap_or(&path))
                .and_then(|()| std::fs::write(&path, bytes))
                .map_err(|cause| refuse(&cause))?;
            files.push(path.to_string_lossy().into_owned());
        }
        let report = open.project.call(
            "addFiles",
            json!({ "files": files }),
            &Caller::new("editor"),
        );
        // The user knows the files by the names that they dropped.
        let scratch = format!("{}{}", scratch.path().display(), std::path::MAIN_SEPARATOR);
        let report = report.map_err(|error| error.to_string().replace(&scratch, ""))?;
        Ok(json!({ "report": report, "state": host.publish(open) }))
    };
    reply_json(host.with(add).await)
}

async fn file(State(host): Shared, Path(path): Path<String>) -> Response {
    let find = move |_: &Host, open: &mut Open| {
        open.project
            .resolve(FilePath::new(&path))
            .map_err(|error| error.to_string())
    };
    match host.with(find).await {
        Ok(path) if !path.is_file() => StatusCode::NOT_FOUND.into_response(),
        Ok(path) => reply(
            tokio::fs::read(path)
                .await
                .map_err(|cause| cause.to_string()),
        ),
        Err(refusal) => reply(Err(refusal)),
    }
}

async fn socket(State(host): Shared, upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async move |socket| _ = relay(&host, socket).await)
}

/// Sends a page each new state and each request for a picture, and passes its pictures back.
async fn relay(host: &Host, mut socket: WebSocket) -> Option<()> {
    let (mut states, mut pictures) = (host.state.subscribe(), host.pictures.subscribe());
    let (mut waiting, mut asked) = (HashMap::new(), 0_u64);
    states.mark_changed();
    loop {
        let news = tokio::select! {
            // A picture has to show the latest state.
            biased;
            changed = states.changed() => changed.ok().map(|()| json!({ "state": *states.borrow_and_update() }))?,
            Ok((request, reply)) = pictures.recv() => {
                asked += 1;
                waiting.insert(asked, reply);
                json!({ "picture": request, "id": asked })
            }
            message = socket.recv() => {
                if let Message::Text(text) = message?.ok()? {
                    let (id, picture): (u64, Json) = parse(text.as_bytes()).ok()?;
                    // Another page may have answered first.
                    _ = waiting.remove(&id)?.try_send(picture);
                }
                continue;
            }
        };
        socket.send(Message::text(news.to_string())).await.ok()?;
    }
}
