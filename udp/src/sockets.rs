//! One port's sockets. They take the direct datagrams out of what arrives, and leave the rest to quinn.

use std::io::{self, IoSliceMut};
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::{Context, Poll, ready};

use dashmap::DashMap;
use quinn::udp::{BATCH_SIZE, RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, Endpoint, EndpointConfig, Runtime, ServerConfig, TokioRuntime, UdpPoller};
use rustc_hash::FxBuildHasher;
use socket2::{Domain, Socket, Type};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::Channel;
use crate::packet::channel_of;

/// The size of each socket's buffers. The default size overflows when many clients connect at once.
const SOCKET_BUFFER: usize = 4 << 20;
/// How many of QUIC's packets from the further sockets may wait for the endpoint.
const MOST_FORWARDED: usize = 4096;
/// The kernel may hand over this many bytes of packets as one.
const MOST_RECEIVED_BYTES: usize = 1 << 16;

/// The ids come from TLS's secrets, so their hash needs no defence against collisions.
type Channels = DashMap<u32, Weak<Channel>, FxBuildHasher>;
type Forwarded = (Vec<u8>, RecvMeta);

/// The sockets of one UDP port. The kernel spreads clients among them, and each is read by a task of its own.
#[derive(Debug)]
pub struct Sockets {
    /// The endpoint's own task reads the first.
    shards: Vec<Arc<dyn AsyncUdpSocket>>,
    channels: Arc<Channels>,
    forwarded: Mutex<mpsc::Receiver<Forwarded>>,
    _readers: JoinSet<()>,
}

fn open(address: SocketAddr, is_further: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Failures are ignored: the system may cap the buffers, or lack dual-stack sockets.
    _ = (socket.set_recv_buffer_size(SOCKET_BUFFER), socket.set_send_buffer_size(SOCKET_BUFFER));
    _ = address.is_ipv6().then(|| socket.set_only_v6(false));
    if is_further {
        share_port(&socket)?;
    }
    socket.bind(&address.into())?;
    Ok(socket)
}

#[cfg(target_os = "linux")]
fn share_port(socket: &Socket) -> io::Result<()> {
    socket.set_reuse_port(true)
}

#[cfg(not(target_os = "linux"))]
fn share_port(_: &Socket) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

impl Sockets {
    /// Takes a port with `count` sockets, inside a tokio runtime. Only Linux spreads packets among sockets, so elsewhere there is one.
    pub fn bind(address: SocketAddr, count: usize) -> io::Result<Arc<Self>> {
        // The first is shared only after it has been bound, so a port that another server has is still refused.
        let mut sockets = vec![open(address, false)?];
        let address = sockets[0].local_addr()?.as_socket().unwrap_or(address);
        if count > 1 && cfg!(target_os = "linux") {
            share_port(&sockets[0])?;
            for _ in 1..count {
                sockets.push(open(address, true)?);
            }
        }
        let shards = sockets.into_iter().map(|socket| TokioRuntime.wrap_udp_socket(socket.into()));
        let shards = shards.collect::<io::Result<Vec<_>>>()?;
        let (channels, (forward, forwarded), mut readers) = (Arc::<Channels>::default(), mpsc::channel(MOST_FORWARDED), JoinSet::new());
        for shard in &shards[1..] {
            readers.spawn(read(shard.clone(), channels.clone(), forward.clone()));
        }
        Ok(Arc::new(Self { shards, channels, forwarded: Mutex::new(forwarded), _readers: readers }))
    }

    /// Makes the QUIC endpoint of these sockets.
    pub fn endpoint(self: &Arc<Self>, mut config: EndpointConfig, server: Option<ServerConfig>) -> io::Result<Endpoint> {
        config.grease_quic_bit(false);
        Endpoint::new_with_abstract_socket(config, server, self.clone(), Arc::new(TokioRuntime))
    }

    /// How many sockets there are.
    pub fn count(&self) -> usize {
        self.shards.len()
    }

    /// Returns `false` if the id is taken.
    pub(crate) fn register(&self, id: u32, channel: &Arc<Channel>) -> bool {
        let mut entry = self.channels.entry(id).or_default();
        let is_free = entry.strong_count() == 0;
        if is_free {
            *entry = Arc::downgrade(channel);
        }
        is_free
    }

    pub(crate) fn forget(&self, id: u32) {
        self.channels.remove_if(&id, |_, channel| channel.strong_count() == 0);
    }

    pub(crate) fn send(&self, shard: usize, contents: &[u8], destination: SocketAddr, src_ip: Option<IpAddr>) {
        // A full buffer loses the packet, as a full link would.
        _ = self.shards[shard].try_send(&Transmit { destination, ecn: None, contents, segment_size: None, src_ip });
    }
}

/// Gives each direct packet to its channel, and leaves only QUIC's in the buffer.
fn take_direct(channels: &Channels, buffer: &mut [u8], meta: &mut RecvMeta) {
    let (length, stride) = (std::mem::take(&mut meta.len), meta.stride.max(1));
    for start in (0..length).step_by(stride) {
        let packet = start..length.min(start + stride);
        match channel_of(&buffer[packet.clone()]) {
            Some(id) => {
                // The table is unlocked before the channel is used.
                let channel = channels.get(&id).and_then(|channel| channel.upgrade());
                channel.inspect(|channel| channel.take_packet(&mut buffer[packet], meta));
            }
            None => {
                buffer.copy_within(packet.clone(), meta.len);
                meta.len += packet.len();
            }
        }
    }
}

async fn read(socket: Arc<dyn AsyncUdpSocket>, channels: Arc<Channels>, forward: mpsc::Sender<Forwarded>) {
    let (mut memory, mut metas) = (vec![0; BATCH_SIZE * MOST_RECEIVED_BYTES], [RecvMeta::default(); BATCH_SIZE]);
    let mut buffers: Vec<_> = memory.chunks_mut(MOST_RECEIVED_BYTES).map(IoSliceMut::new).collect();
    loop {
        let count = std::future::poll_fn(|context| socket.poll_recv(context, &mut buffers, &mut metas)).await;
        for (buffer, meta) in buffers.iter_mut().zip(&mut metas).take(count.unwrap_or(0)) {
            take_direct(&channels, buffer, meta);
            if meta.len > 0 {
                _ = forward.try_send((buffer[..meta.len].into(), *meta));
            }
        }
    }
}

impl AsyncUdpSocket for Sockets {
    fn poll_recv(&self, context: &mut Context, buffers: &mut [IoSliceMut<'_>], metas: &mut [RecvMeta]) -> Poll<io::Result<usize>> {
        let mut count = 0;
        if self.shards.len() > 1 {
            let mut forwarded = self.forwarded.lock().unwrap_or_else(PoisonError::into_inner);
            // Half of each batch is left to the first socket, so that neither can starve the other.
            while count < buffers.len() / 2
                && let Poll::Ready(Some((bytes, meta))) = forwarded.poll_recv(context)
            {
                if let Some(room) = buffers[count].get_mut(..bytes.len()) {
                    room.copy_from_slice(&bytes);
                    metas[count] = meta;
                    count += 1;
                }
            }
        }
        let (buffers, metas) = (&mut buffers[count..], &mut metas[count..]);
        let own = match self.shards[0].poll_recv(context, buffers, metas) {
            Poll::Pending if count > 0 => 0,
            polled => ready!(polled)?,
        };
        for (buffer, meta) in buffers.iter_mut().zip(metas).take(own) {
            take_direct(&self.channels, buffer, meta);
        }
        Poll::Ready(Ok(count + own))
    }

    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        self.shards[0].clone().create_io_poller()
    }

    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        self.shards[0].try_send(transmit)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.shards[0].local_addr()
    }

    fn max_transmit_segments(&self) -> usize {
        self.shards[0].max_transmit_segments()
    }

    fn max_receive_segments(&self) -> usize {
        self.shards[0].max_receive_segments()
    }

    fn may_fragment(&self) -> bool {
        self.shards[0].may_fragment()
    }
}
