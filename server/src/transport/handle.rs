//! The driver's end of a connection, whichever transport carries it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use whipcord_protocol::CloseReason;
use whipcord_protocol::web::Ticket;
use whipcord_udp::Channel;

use super::LINGER_TIME;
use super::datagram_queue::DatagramQueue;
use super::quic::Quic;
use crate::files::{FileStore, IssuedTicket};
use crate::watching::TrafficTotals;

/// What the driver gives a connection's writer.
pub(super) enum Outgoing {
    Bytes(Bytes),
    Close(CloseReason),
}

/// What the driver shares with a WebSocket's task.
#[derive(Default)]
pub(super) struct SocketState {
    pub(super) datagrams: DatagramQueue,
    pub(super) sent_bytes: AtomicU64,
    pub(super) received_bytes: AtomicU64,
}

pub(super) enum Transport {
    Quic(Quic, Option<Arc<Channel>>),
    WebSocket {
        state: Arc<SocketState>,
        /// The socket's task learns from the drop of this that its time to finish has begun.
        _open: oneshot::Sender<()>,
    },
}

pub(crate) struct ConnectionHandle {
    transport: Transport,
    /// The queue for the writer task. It is unbounded, because the hub limits the unwritten bytes.
    outgoing: mpsc::UnboundedSender<Outgoing>,
    /// A browser's ticket, which works only while `issued` holds it.
    ticket: Option<Ticket>,
    issued: Option<IssuedTicket>,
}

impl ConnectionHandle {
    /// Returns the handle, and the queue that the connection's writer takes from.
    pub(super) fn new(
        transport: Transport,
        ticket: Option<Ticket>,
    ) -> (Self, mpsc::UnboundedReceiver<Outgoing>) {
        let (outgoing, outbox) = mpsc::unbounded_channel();
        let handle = Self {
            transport,
            outgoing,
            ticket,
            issued: None,
        };
        (handle, outbox)
    }

    pub(crate) fn write(&self, bytes: Bytes) {
        _ = self.outgoing.send(Outgoing::Bytes(bytes));
    }

    /// The channel that its datagrams go through instead, if it has one.
    pub(crate) fn direct(&self) -> Option<&Arc<Channel>> {
        match &self.transport {
            Transport::Quic(_, direct) => direct.as_ref(),
            Transport::WebSocket { .. } => None,
        }
    }

    /// Sends a datagram. Returns `false` if it, or one since the last call, is known to have been
    /// dropped.
    pub(crate) fn send_datagram(&self, now: f64, bytes: Bytes) -> bool {
        match &self.transport {
            Transport::Quic(quic, _) => {
                quic.send_datagram(bytes);
                true
            }
            Transport::WebSocket { state, .. } => {
                state.datagrams.push(now, bytes);
                !state.datagrams.take_dropped()
            }
        }
    }

    pub(crate) fn round_trip(&self) -> Duration {
        match &self.transport {
            Transport::Quic(quic, _) => quic.connection().rtt(),
            Transport::WebSocket { state, .. } => {
                Duration::from_secs_f64(state.datagrams.round_trip())
            }
        }
    }

    /// What the connection has carried so far.
    pub(crate) fn traffic(&self) -> TrafficTotals {
        match &self.transport {
            Transport::Quic(quic, direct) => {
                let stats = quic.connection().stats();
                let direct = direct.as_deref().map(Channel::counts).unwrap_or_default();
                TrafficTotals {
                    sent_bytes: stats.udp_tx.bytes + direct.sent_bytes,
                    received_bytes: stats.udp_rx.bytes + direct.received_bytes,
                    sent_packets: stats.path.sent_packets,
                    lost_packets: stats.path.lost_packets,
                }
            }
            Transport::WebSocket { state, .. } => TrafficTotals {
                sent_bytes: state.sent_bytes.load(Relaxed),
                received_bytes: state.received_bytes.load(Relaxed),
                ..TrafficTotals::default()
            },
        }
    }

    /// Lets an admitted client download files.
    pub(crate) fn allow_downloads(&mut self, files: &Arc<FileStore>) {
        if let Transport::Quic(Quic::Native(connection), _) = &self.transport {
            tokio::spawn(files.clone().serve(connection.clone()));
        }
        self.issued = self.ticket.map(|ticket| files.issue(ticket));
    }

    /// Closes the connection once the written bytes have arrived, or after [`LINGER_TIME`] at the
    /// latest.
    pub(crate) fn close(self, reason: CloseReason) {
        _ = self.outgoing.send(Outgoing::Close(reason.clone()));
        if let Transport::Quic(quic, _) = self.transport {
            tokio::spawn(async move {
                _ = timeout(LINGER_TIME, quic.connection().closed()).await;
                quic.close(&reason);
            });
        }
    }
}
