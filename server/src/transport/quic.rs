//! Serves a QUIC connection, which is a native client's or carries WebTransport.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use quinn::{Connection, ConnectionError};
use tokio::sync::mpsc;
use web_transport_quinn as web;
use whipcord_protocol::CloseReason;
use whipcord_protocol::web::encode_close;
use whipcord_scripting_boundary::ConnectionId;
use whipcord_udp::Channel;

use super::handle::{ConnectionHandle, Outgoing, Transport};
use super::proof::Introduction;
use super::{Inbox, Traffic};
use crate::bucket::Bucket;
use crate::gate::Permit;

#[derive(Clone)]
pub(super) enum Quic {
    Native(Connection),
    WebTransport(Arc<web::Session>),
}

impl Quic {
    pub(super) fn connection(&self) -> &Connection {
        match self {
            Self::Native(connection) => connection,
            Self::WebTransport(session) => session,
        }
    }

    /// A datagram that can't be sent is treated as lost.
    pub(super) fn send_datagram(&self, bytes: Bytes) {
        match self {
            Self::Native(connection) => _ = connection.send_datagram(bytes),
            Self::WebTransport(session) => _ = session.send_datagram(bytes),
        }
    }

    /// A browser can't send packets of its own, so it has none.
    fn direct_channel(&self, id: ConnectionId, inbox: &Inbox) -> Option<Arc<Channel>> {
        let Self::Native(connection) = self else {
            return None;
        };
        let (sockets, inbox, pings) =
            (&inbox.sockets, inbox.clone(), Mutex::new(Bucket::default()));
        Channel::new(sockets, connection, move |channel, datagram| {
            let answer = inbox.take_datagram(
                id,
                datagram,
                &mut pings.lock().unwrap_or_else(PoisonError::into_inner),
            );
            answer.inspect(|answer| channel.send(answer));
        })
    }

    async fn read_datagram(&self) -> Option<Bytes> {
        match self {
            Self::Native(connection) => connection.read_datagram().await.ok(),
            Self::WebTransport(session) => loop {
                match session.read_datagram().await {
                    Ok(datagram) => return Some(datagram),
                    Err(_) if self.connection().close_reason().is_some() => return None,
                    // It names another session, and is dropped like any that can't be read.
                    Err(_) => {}
                }
            },
        }
    }

    pub(super) fn close(&self, reason: &CloseReason) {
        let code = reason.code.number();
        match self {
            Self::Native(connection) => connection.close(code.into(), reason.text.as_bytes()),
            Self::WebTransport(session) => session.close(code, encode_close(reason).1.as_bytes()),
        }
    }

    /// Why the connection has ended, for the log.
    fn ending(&self) -> &'static str {
        match (self.connection().close_reason(), self) {
            (Some(ConnectionError::TimedOut), _) => "the connection timed out",
            // Browsers end a session in several ways.
            (None | Some(ConnectionError::ApplicationClosed(_)), _)
            | (_, Self::WebTransport(_)) => "disconnected",
            (Some(_), Self::Native(_)) => "the connection failed",
        }
    }
}

pub(super) enum Reader {
    Native(quinn::RecvStream),
    WebTransport(web::RecvStream),
}

impl Reader {
    pub(super) async fn chunk(&mut self) -> Option<Bytes> {
        let chunk = match self {
            Self::Native(stream) => stream.read_chunk(usize::MAX, true).await.ok(),
            Self::WebTransport(stream) => stream.read_chunk(usize::MAX, true).await.ok(),
        };
        Some(chunk??.bytes)
    }
}

pub(super) enum Writer {
    Native(quinn::SendStream),
    WebTransport(web::SendStream),
}

impl Writer {
    /// Returns whether the stream is still open.
    pub(super) async fn write(&mut self, bytes: Bytes) -> bool {
        match self {
            Self::Native(stream) => stream.write_chunk(bytes).await.is_ok(),
            Self::WebTransport(stream) => stream.write_chunk(bytes).await.is_ok(),
        }
    }

    /// Ends the stream, and waits until the client has all of it.
    async fn finish(&mut self) {
        match self {
            Self::Native(stream) => _ = (stream.finish(), stream.stopped().await),
            Self::WebTransport(stream) => _ = (stream.finish(), stream.stopped().await),
        }
    }
}

/// A connection whose handshake is complete.
pub(super) struct Opened {
    pub(super) quic: Quic,
    pub(super) writer: Writer,
    pub(super) reader: Reader,
    pub(super) client: Introduction,
}

impl Opened {
    /// Serves the connection until it ends.
    pub(super) async fn serve(self, ip: IpAddr, permit: Permit, inbox: &Inbox) {
        let (quic, client) = (self.quic, self.client);
        let id = inbox.new_id();
        let direct = quic.direct_channel(id, inbox);
        let (handle, outbox) =
            ConnectionHandle::new(Transport::Quic(quic.clone(), direct.clone()), client.ticket);
        inbox
            .connect(id, handle, (ip, client.identity), client.first_bytes)
            .await;
        tokio::spawn(write(id, quic.clone(), self.writer, outbox, inbox.clone()));
        read(id, &quic, direct, self.reader, inbox).await;
        if quic.connection().close_reason().is_some() {
            // Free the slot before reporting the close, so that a client can reconnect at once.
            drop(permit);
        }
        inbox.send(id, Traffic::Closed(quic.ending().into())).await;
        quic.connection().closed().await;
    }
}

/// Reads the stream and the datagrams until the connection ends.
async fn read(
    id: ConnectionId,
    quic: &Quic,
    direct: Option<Arc<Channel>>,
    mut stream: Reader,
    inbox: &Inbox,
) {
    let datagrams = async {
        let mut pings = Bucket::default();
        while let Some(datagram) = quic.read_datagram().await {
            match (inbox.take_datagram(id, &datagram, &mut pings), &direct) {
                (Some(answer), Some(direct)) => direct.send(&answer),
                (Some(answer), None) => quic.send_datagram(answer),
                (None, _) => {}
            }
        }
    };
    // The stream has its own task, so that it isn't polled for every datagram.
    let chunks = tokio::spawn({
        let inbox = inbox.clone();
        async move {
            let mut allowance = Bucket::default();
            while let Some(chunk) = stream.chunk().await {
                let length = chunk.len();
                inbox.send(id, Traffic::Stream(chunk)).await;
                inbox.throttle(&mut allowance, length).await;
            }
        }
    });
    tokio::pin!(chunks);
    tokio::select! {
        () = datagrams => drop(chunks.await),
        _ = &mut chunks => {}
    }
}

async fn write(
    id: ConnectionId,
    quic: Quic,
    mut stream: Writer,
    mut outbox: mpsc::UnboundedReceiver<Outgoing>,
    inbox: Inbox,
) {
    while let Some(outgoing) = outbox.recv().await {
        match outgoing {
            Outgoing::Bytes(bytes) => {
                let length = bytes.len();
                if !stream.write(bytes).await {
                    return;
                }
                inbox.send(id, Traffic::Written(length)).await;
            }
            Outgoing::Close(reason) => {
                stream.finish().await;
                return quic.close(&reason);
            }
        }
    }
}
