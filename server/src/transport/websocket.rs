//! Serves a browser's WebSocket, which carries the stream and the datagrams.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use bytes::Bytes;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, MissedTickBehavior, sleep, timeout};
use whipcord_protocol::web::{Frame, MAX_STREAM_CHUNK, encode_close};
use whipcord_protocol::{CloseCode, CloseReason};
use whipcord_scripting_boundary::ConnectionId;

use super::handle::{ConnectionHandle, Outgoing, SocketState, Transport};
use super::proof::{Handshake, Introduction, refusal};
use super::{Browsers, HANDSHAKE_TIME, IDLE_TIME, Inbox, KEEP_ALIVE_TIME, LINGER_TIME, Traffic};
use crate::bucket::Bucket;
use crate::gate::Gate;

/// The stream is written in pieces of this size, so that datagrams can go between them.
const PIECE_BYTES: usize = 8 << 10;
/// Tells the answers to the server's pings from the pongs that a client may send unasked.
const PING: &[u8] = b"w";

type Writer = SplitSink<WebSocket, Message>;

/// Applies the limits on a client's messages.
pub(crate) fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade
        .max_message_size(1 + MAX_STREAM_CHUNK)
        .max_frame_size(1 + MAX_STREAM_CHUNK)
        // The library clears this buffer before each read, and a movement has under 50 bytes.
        .read_buffer_size(1 << 10)
        // The answers to a client's own pings would pile up here if it never read them.
        .max_write_buffer_size(256 << 10)
}

/// Serves a WebSocket from this address until it ends.
pub(crate) async fn serve(
    socket: WebSocket,
    ip: IpAddr,
    browsers: &Browsers,
    gate: &Arc<Gate>,
    inbox: &Inbox,
) {
    let (mut writer, messages) = socket.split();
    let mut reader = Reader {
        messages,
        allowance: Bucket::default(),
        inbox,
    };
    let served = async {
        // A page can't read the status of a refused upgrade, so the refusal is a close.
        let permit = gate.enter(ip, inbox.now()).map_err(CloseReason::from)?;
        let client = timeout(
            HANDSHAKE_TIME,
            check_proof(&mut writer, &mut reader, browsers),
        )
        .await
        .map_err(|_| CloseReason::new(CloseCode::TooSlow, "the client sent no proof"))??;

        let (state, (_open, closed)) = (Arc::<SocketState>::default(), oneshot::channel());
        let transport = Transport::WebSocket {
            state: state.clone(),
            _open,
        };
        let (handle, outbox) = ConnectionHandle::new(transport, client.ticket);
        let id = inbox.new_id();
        inbox
            .connect(id, handle, (ip, client.identity), client.first_bytes)
            .await;
        let linger = async {
            _ = closed.await;
            sleep(LINGER_TIME).await;
        };
        let reason = tokio::select! {
            biased;
            reason = write(id, &mut writer, outbox, &state, inbox) => {
                reason.unwrap_or_else(|_| lost("the connection failed"))
            }
            reason = reader.read(id, &state) => reason,
            () = linger => lost("the connection timed out"),
        };
        // Free the slot before reporting the close, so that a client can reconnect at once.
        drop(permit);
        inbox.send(id, Traffic::Closed(reason.text.clone())).await;
        Ok::<_, CloseReason>(reason)
    };
    let (Ok(reason) | Err(reason)) = served.await;

    let (code, text) = encode_close(&reason);
    let close = Message::Close(Some(CloseFrame {
        code,
        reason: text.into(),
    }));
    _ = timeout(LINGER_TIME, async {
        _ = writer.send(close).await;
        // Hanging up with unread input would reset the connection, and lose the reason.
        while reader.next().await.is_ok() {}
    })
    .await;
}

fn lost(text: &str) -> CloseReason {
    CloseReason::new(CloseCode::ConnectionLost, text)
}

/// Tells a client that has broken WebSocket's rules from a network that has failed.
fn failure(error: axum::Error) -> CloseReason {
    use tungstenite::error::{Error, ProtocolError};
    match error.into_inner().downcast_ref() {
        Some(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => lost("disconnected"),
        Some(error @ (Error::Protocol(_) | Error::Capacity(_))) => {
            CloseReason::new(CloseCode::BadMessage, error.to_string())
        }
        _ => lost("the connection failed"),
    }
}

async fn check_proof(
    writer: &mut Writer,
    reader: &mut Reader<'_>,
    browsers: &Browsers,
) -> Result<Introduction, CloseReason> {
    let mut handshake = Handshake::new(browsers.fingerprint)?;
    let challenge = Frame::Stream(&handshake.challenge()).encode();
    // A failure shows in the next read.
    _ = writer.send(Message::binary(challenge)).await;
    loop {
        if let Message::Binary(message) = reader.next().await?
            && let Frame::Stream(chunk) = Frame::decode(&message).map_err(refusal)?
            && let Some(client) = handshake.push(chunk)?
        {
            return Ok(client);
        }
    }
}

struct Reader<'a> {
    messages: SplitStream<WebSocket>,
    allowance: Bucket,
    inbox: &'a Inbox,
}

impl Reader<'_> {
    /// The next binary message, ping or pong. All of them count towards the client's rate.
    async fn next(&mut self) -> Result<Message, CloseReason> {
        let message = match self.messages.next().await {
            None | Some(Ok(Message::Close(_))) => return Err(lost("disconnected")),
            Some(Ok(Message::Text(_))) => {
                let text = "a WebSocket message must be binary";
                return Err(CloseReason::new(CloseCode::BadMessage, text));
            }
            Some(Err(error)) => return Err(failure(error)),
            Some(Ok(message)) => message,
        };
        let length = match &message {
            Message::Binary(bytes) => bytes.len(),
            _ => 0,
        };
        self.inbox.throttle(&mut self.allowance, length).await;
        Ok(message)
    }

    /// Reads until the connection ends, and returns why it ended.
    async fn read(&mut self, id: ConnectionId, state: &SocketState) -> CloseReason {
        let datagrams = &state.datagrams;
        let (inbox, mut pings, idle) = (self.inbox, Bucket::default(), sleep(IDLE_TIME));
        tokio::pin!(idle);
        loop {
            let message = tokio::select! {
                biased;
                message = self.next() => message,
                () = &mut idle => Err(lost("the connection timed out")),
            };
            idle.as_mut().reset(Instant::now() + IDLE_TIME);
            if let Ok(Message::Binary(message)) = &message {
                state
                    .received_bytes
                    .fetch_add(message.len() as u64, Relaxed);
            }
            match message {
                Ok(Message::Binary(message)) => match Frame::decode(&message) {
                    Ok(Frame::Stream(chunk)) => {
                        let chunk = Bytes::copy_from_slice(chunk);
                        inbox.send(id, Traffic::Stream(chunk)).await;
                    }
                    Ok(Frame::Datagram(bytes)) => {
                        if let Some(answer) = inbox.take_datagram(id, bytes, &mut pings) {
                            datagrams.push_answer(inbox.now(), answer);
                        }
                    }
                    Err(error) => return refusal(error),
                },
                Ok(Message::Pong(bytes)) if bytes == PING => datagrams.receive_pong(inbox.now()),
                Ok(_) => {}
                Err(reason) => return reason,
            }
        }
    }
}

/// Writes until the driver closes the connection, and returns the driver's reason.
async fn write(
    id: ConnectionId,
    writer: &mut Writer,
    mut outbox: mpsc::UnboundedReceiver<Outgoing>,
    state: &SocketState,
    inbox: &Inbox,
) -> Result<CloseReason, axum::Error> {
    let datagrams = &state.datagrams;
    let binary = |frame: Frame<'_>| {
        let message = frame.encode();
        state.sent_bytes.fetch_add(message.len() as u64, Relaxed);
        Message::binary(message)
    };
    let (mut unwritten, mut keep_alive) = (Bytes::new(), tokio::time::interval(KEEP_ALIVE_TIME));
    keep_alive.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        if unwritten.is_empty() {
            tokio::select! {
                biased;
                outgoing = outbox.recv() => match outgoing {
                    Some(Outgoing::Bytes(bytes)) => unwritten = bytes,
                    Some(Outgoing::Close(reason)) => return Ok(reason),
                    None => return Ok(CloseReason::new(CloseCode::Other, "the server failed")),
                },
                () = datagrams.has_datagrams.notified() => {}
                _ = keep_alive.tick() => {}
            }
        }
        let (now, piece) = (
            inbox.now(),
            unwritten.split_to(unwritten.len().min(PIECE_BYTES)),
        );
        if !piece.is_empty() {
            writer.feed(binary(Frame::Stream(&piece))).await?;
        }
        while let Some(datagram) = datagrams.pop(now) {
            writer.feed(binary(Frame::Datagram(&datagram))).await?;
        }
        if datagrams.take_ping(now) {
            writer.feed(Message::Ping(PING.into())).await?;
        }
        writer.flush().await?;
        if !piece.is_empty() {
            inbox.send(id, Traffic::Written(piece.len())).await;
        }
    }
}
