//! One port's sockets. They take the direct datagrams out of what arrives, and leave the rest to quinn.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::{Context, Poll, ready};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use dashmap::DashMap;
use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, Endpoint, EndpointConfig, ServerConfig, TokioRuntime, UdpPoller};
use rustc_hash::FxBuildHasher;
use tokio::sync::mpsc;

use crate::Channel;
use crate::packet::channel_of;
use crate::shard::{self, Shard};

/// How many of QUIC's packets may wait for the endpoint.
const MOST_FORWARDED: usize = 8192;
/// A reader is busy if it got this many direct packets in the last period.
const BUSY_PACKETS: u32 = 200;
const BUSY_PERIOD: Duration = Duration::from_millis(250);
/// How long QUIC waits when the socket's buffer is full.
const FULL_WAIT: Duration = Duration::from_millis(1);

/// The ids come from TLS's secrets, so their hash needs no defence against collisions.
type Channels = DashMap<u32, Weak<Channel>, FxBuildHasher>;
type Forwarded = (Vec<u8>, RecvMeta);

/// The sockets of one UDP port. The kernel spreads clients among them, and each is read by a thread of its own.
#[derive(Debug)]
pub struct Sockets {
    shards: Vec<Arc<Shard>>,
    readers: Vec<JoinHandle<()>>,
    channels: Arc<Channels>,
    forwarded: Mutex<mpsc::Receiver<Forwarded>>,
    /// Whether one of QUIC's packets has found the buffer full.
    is_full: AtomicBool,
}

impl Sockets {
    /// Takes a port with `count` sockets. Only Linux spreads packets among sockets, so elsewhere there is one.
    pub fn bind(address: SocketAddr, count: usize) -> io::Result<Arc<Self>> {
        // The first is shared only after it has been bound, so a port that another server has is still refused.
        let mut opened = vec![shard::open(address, false)?];
        let address = opened[0].local_addr()?.as_socket().unwrap_or(address);
        if count > 1 && cfg!(target_os = "linux") {
            shard::share_port(&opened[0])?;
            for _ in 1..count {
                opened.push(shard::open(address, true)?);
            }
        }
        let (forward, forwarded) = mpsc::channel(MOST_FORWARDED);
        let mut sockets = Self {
            shards: Vec::new(),
            readers: Vec::new(),
            channels: Arc::default(),
            forwarded: Mutex::new(forwarded),
            is_full: AtomicBool::new(false),
        };
        for socket in opened {
            let (shard, poll) = Shard::new(socket)?;
            let (shard, take) = (
                Arc::new(shard),
                sorter(sockets.channels.clone(), forward.clone()),
            );
            sockets.shards.push(shard.clone());
            let thread = std::thread::Builder::new().name("udp".into());
            sockets
                .readers
                .push(thread.spawn(move || shard.read(poll, take))?);
        }
        Ok(Arc::new(sockets))
    }

    /// Makes the QUIC endpoint of these sockets, inside a tokio runtime.
    pub fn endpoint(
        self: &Arc<Self>,
        mut config: EndpointConfig,
        server: Option<ServerConfig>,
    ) -> io::Result<Endpoint> {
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
        self.channels
            .remove_if(&id, |_, channel| channel.strong_count() == 0);
    }

    pub(crate) fn send(
        &self,
        shard: usize,
        contents: &[u8],
        destination: SocketAddr,
        src_ip: Option<IpAddr>,
    ) {
        // A full buffer loses the packet, as a full link would.
        _ = self.shards[shard].send(&Transmit {
            destination,
            ecn: None,
            contents,
            segment_size: None,
            src_ip,
        });
    }
}

impl Drop for Sockets {
    /// Waits for the readers, so that the port is free. One of them may be the thread that drops the last channel.
    fn drop(&mut self) {
        self.shards.iter().for_each(|shard| shard.close());
        let others = self
            .readers
            .drain(..)
            .filter(|reader| reader.thread().id() != std::thread::current().id());
        others.for_each(|reader| _ = reader.join());
    }
}

/// Makes the function that gives each direct packet to its channel, and forwards QUIC's. It says whether its reader is busy.
fn sorter(
    channels: Arc<Channels>,
    forward: mpsc::Sender<Forwarded>,
) -> impl FnMut(&mut [u8], RecvMeta) -> bool {
    let (mut period, mut count, mut is_busy) = (Instant::now(), 0, false);
    move |packets, meta| {
        let mut has_direct = false;
        for packet in packets.chunks_mut(meta.stride.max(1)) {
            let Some(id) = channel_of(packet) else {
                _ = forward.try_send((
                    packet.into(),
                    RecvMeta {
                        len: packet.len(),
                        ..meta
                    },
                ));
                continue;
            };
            // The table is unlocked before the channel is used.
            let channel = channels.get(&id).and_then(|channel| channel.upgrade());
            channel.inspect(|channel| channel.take_packet(packet, &meta));
            (count, has_direct) = (count + 1, true);
        }
        if period.elapsed() >= BUSY_PERIOD {
            (period, is_busy, count) = (Instant::now(), count >= BUSY_PACKETS, 0);
        }
        is_busy && has_direct
    }
}

/// The readers don't watch for room in the buffer, so this waits a moment after it has been full.
#[derive(Debug)]
struct Poller {
    sockets: Arc<Sockets>,
    wait: Option<Pin<Box<tokio::time::Sleep>>>,
}

impl UdpPoller for Poller {
    fn poll_writable(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        if self.wait.is_none() && self.sockets.is_full.load(Relaxed) {
            self.wait = Some(Box::pin(tokio::time::sleep(FULL_WAIT)));
        }
        if let Some(wait) = &mut self.wait {
            ready!(wait.as_mut().poll(context));
            self.wait = None;
            self.sockets.is_full.store(false, Relaxed);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncUdpSocket for Sockets {
    fn poll_recv(
        &self,
        context: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let (mut forwarded, mut count) = (
            self.forwarded
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
            0,
        );
        while count < buffers.len()
            && let Poll::Ready(Some((bytes, meta))) = forwarded.poll_recv(context)
        {
            if let Some(room) = buffers[count].get_mut(..bytes.len()) {
                room.copy_from_slice(&bytes);
                metas[count] = meta;
                count += 1;
            }
        }
        if count == 0 {
            Poll::Pending
        } else {
            Poll::Ready(Ok(count))
        }
    }

    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(Poller {
            sockets: self,
            wait: None,
        })
    }

    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        self.shards[0].send(transmit).inspect_err(|error| {
            self.is_full
                .store(error.kind() == ErrorKind::WouldBlock, Relaxed)
        })
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.shards[0].address()
    }

    fn max_transmit_segments(&self) -> usize {
        self.shards[0].state.max_gso_segments()
    }

    fn may_fragment(&self) -> bool {
        self.shards[0].state.may_fragment()
    }
}
