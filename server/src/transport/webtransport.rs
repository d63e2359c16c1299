//! Opens a WebTransport session on a browser's QUIC connection.

use std::sync::Arc;

use axum::http::StatusCode;
use quinn::Connection;
use tokio::time::timeout;
use web_transport_quinn::Request;
use whipcord_protocol::{CloseCode, CloseReason};

use super::proof::{Handshake, Introduction};
use super::quic::{Opened, Quic, Reader, Writer};
use super::{Browsers, LINGER_TIME};

/// Answers the browser's request, and checks its proof. Returns `None` once it has been refused.
pub(super) async fn open(connection: Connection, browsers: &Browsers) -> Option<Opened> {
    let request = Request::accept(connection.clone()).await.ok()?;
    // The page's port is a TCP port, which may be a proxy's, so only the names are compared.
    let host = request.url.host_str();
    let refusal = if request.url.path() != "/play" {
        Some(StatusCode::NOT_FOUND)
    } else {
        (!browsers.origins.admits(&request.headers, host)).then_some(StatusCode::FORBIDDEN)
    };
    if let Some(status) = refusal {
        _ = request.reject(status).await;
        _ = timeout(LINGER_TIME, connection.closed()).await;
        return None;
    }
    let session = Arc::new(request.ok().await.ok()?);
    let (send, receive) = session.accept_bi().await.ok()?;
    let quic = Quic::WebTransport(session);
    let (mut writer, mut reader) = (Writer::WebTransport(send), Reader::WebTransport(receive));
    match check_proof(&mut writer, &mut reader, browsers).await {
        Ok(client) => Some(Opened {
            quic,
            writer,
            reader,
            client,
        }),
        Err(reason) => {
            quic.close(&reason);
            connection.closed().await;
            None
        }
    }
}

async fn check_proof(
    writer: &mut Writer,
    reader: &mut Reader,
    browsers: &Browsers,
) -> Result<Introduction, CloseReason> {
    let mut handshake = Handshake::new(browsers.fingerprint)?;
    if writer.write(handshake.challenge().into()).await {
        while let Some(chunk) = reader.chunk().await {
            if let Some(client) = handshake.push(&chunk)? {
                return Ok(client);
            }
        }
    }
    Err(CloseReason::new(
        CloseCode::BadMessage,
        "the stream ended before the proof",
    ))
}
