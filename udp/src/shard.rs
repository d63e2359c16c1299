//! One socket, and the thread that reads it.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Token, Waker};
use quinn::udp::{BATCH_SIZE, RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Socket, Type};

/// The size of the socket's buffers. The default size overflows when many clients connect at once.
const SOCKET_BUFFER: usize = 4 << 20;
/// The kernel may hand over this many bytes of packets as one.
const MOST_RECEIVED_BYTES: usize = 1 << 16;
/// Waking a thread costs as much as reading several packets, so a busy one sleeps this long to let them gather.
const GATHERING_TIME: Duration = Duration::from_millis(2);

#[derive(Debug)]
pub(crate) struct Shard {
    socket: UdpSocket,
    pub(crate) state: UdpSocketState,
    waker: Waker,
    is_closed: AtomicBool,
}

pub(crate) fn open(address: SocketAddr, is_further: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Failures are ignored: the system may cap the buffers, or lack dual-stack sockets.
    _ = (
        socket.set_recv_buffer_size(SOCKET_BUFFER),
        socket.set_send_buffer_size(SOCKET_BUFFER),
    );
    _ = address.is_ipv6().then(|| socket.set_only_v6(false));
    if is_further {
        share_port(&socket)?;
    }
    socket.bind(&address.into())?;
    Ok(socket)
}

#[cfg(target_os = "linux")]
pub(crate) fn share_port(socket: &Socket) -> io::Result<()> {
    socket.set_reuse_port(true)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn share_port(_: &Socket) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

impl Shard {
    /// Also gives what [`read`](Self::read) waits on.
    pub(crate) fn new(socket: Socket) -> io::Result<(Self, Poll)> {
        let (state, poll) = (UdpSocketState::new((&socket).into())?, Poll::new()?);
        let mut socket = UdpSocket::from_std(socket.into());
        // With an interest in writing too, every packet that is sent would wake the reader.
        poll.registry()
            .register(&mut socket, Token(0), Interest::READABLE)?;
        let waker = Waker::new(poll.registry(), Token(1))?;
        Ok((
            Self {
                socket,
                state,
                waker,
                is_closed: AtomicBool::new(false),
            },
            poll,
        ))
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(crate) fn send(&self, transmit: &Transmit) -> io::Result<()> {
        self.state.send((&self.socket).into(), transmit)
    }

    /// Gives `take` what arrives, until the shard is closed. `take` says whether more of the same is worth waiting for.
    pub(crate) fn read(&self, mut poll: Poll, mut take: impl FnMut(&mut [u8], RecvMeta) -> bool) {
        let (mut memory, mut metas) = (
            vec![0; BATCH_SIZE * MOST_RECEIVED_BYTES],
            [RecvMeta::default(); BATCH_SIZE],
        );
        let mut buffers: Vec<_> = memory
            .chunks_mut(MOST_RECEIVED_BYTES)
            .map(IoSliceMut::new)
            .collect();
        let (mut events, mut gathers) = (Events::with_capacity(2), false);
        while !self.is_closed.load(Relaxed) {
            match self.socket.try_io(|| {
                self.state
                    .recv((&self.socket).into(), &mut buffers, &mut metas)
            }) {
                Ok(count) => {
                    for (buffer, meta) in buffers.iter_mut().zip(metas).take(count) {
                        gathers |= take(&mut buffer[..meta.len], meta);
                    }
                }
                Err(error) if error.kind() != ErrorKind::WouldBlock => {}
                Err(_) if std::mem::take(&mut gathers) => std::thread::sleep(GATHERING_TIME),
                Err(_) => _ = poll.poll(&mut events, None),
            }
        }
    }

    pub(crate) fn close(&self) {
        self.is_closed.store(true, Relaxed);
        _ = self.waker.wake();
    }
}
