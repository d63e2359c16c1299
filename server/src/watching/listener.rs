//! TCP connections that are limited in number, time and the size of their request.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::serve::Listener;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, Sleep};

use crate::gate::{Gate, Limits, Permit};

const LIMITS: Limits = Limits {
    per_address: 32,
    a_minute: 60_000,
    in_all: 256,
    limit_loopback: true,
};
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REQUEST_BYTES: usize = 16 << 10;

pub(super) struct LimitedListener {
    listener: TcpListener,
    gate: Arc<Gate>,
    started: Instant,
}

impl LimitedListener {
    pub(super) fn new(listener: TcpListener) -> Self {
        Self {
            listener,
            gate: Gate::new(LIMITS),
            started: Instant::now(),
        }
    }
}

impl Listener for LimitedListener {
    type Io = LimitedStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (LimitedStream, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            if let Ok(_permit) = self
                .gate
                .enter(address.ip(), self.started.elapsed().as_secs_f64())
            {
                let deadline = Box::pin(tokio::time::sleep(CONNECTION_TIMEOUT));
                return (
                    LimitedStream {
                        stream,
                        deadline,
                        received: 0,
                        _permit,
                    },
                    address,
                );
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

pub(super) struct LimitedStream {
    /// Fields are dropped in order, so the slot is free again by the time that the peer sees the
    /// stream close.
    _permit: Permit,
    stream: TcpStream,
    deadline: Pin<Box<Sleep>>,
    received: usize,
}

impl LimitedStream {
    /// Returns the stream, or an error once the deadline has passed. The task is woken at the
    /// deadline.
    fn stream(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        match self.deadline.as_mut().poll(context) {
            Poll::Ready(()) => Err(ErrorKind::TimedOut.into()),
            Poll::Pending => Ok(Pin::new(&mut self.stream)),
        }
    }
}

impl AsyncRead for LimitedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = out.filled().len();
        ready!(self.stream(context)?.poll_read(context, out))?;
        self.received += out.filled().len() - before;
        if self.received > MAX_REQUEST_BYTES {
            out.set_filled(before);
            return Poll::Ready(Err(ErrorKind::QuotaExceeded.into()));
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for LimitedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream(context)?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_shutdown(context)
    }
}
