//! One connection's direct datagrams.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use quinn::Connection;
use quinn::udp::RecvMeta;

use crate::Sockets;
use crate::packet::{Keys, Kind, ReplayWindow, SECRET_BYTES};

const LABEL: &[u8] = b"whipcord direct datagrams 1";
/// A channel closes after this long without a packet. A client pings once a second, and sometimes over QUIC.
const CLIENT_SILENCE: Duration = Duration::from_millis(1500);
const SERVER_SILENCE: Duration = Duration::from_millis(2500);
/// The wait between a client's probes doubles from the first of these to the second.
const PROBE_WAITS: [Duration; 2] = [Duration::from_millis(40), Duration::from_secs(8)];

type Token = [u8; 8];
type Receiver = dyn Fn(&Channel, &[u8]) + Send + Sync;

/// The packets that a channel has carried, and their UDP payload.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Counts {
    pub sent_packets: u64,
    pub sent_bytes: u64,
    pub received_packets: u64,
    pub received_bytes: u64,
}

/// An address, and the one of ours that it knows.
type Path = (SocketAddr, Option<IpAddr>);

#[derive(Default)]
struct State {
    /// A server has one only once the client has proved it.
    path: Option<Path>,
    challenge: Option<(SocketAddr, Token)>,
    heard_at: Option<Instant>,
    /// When the client last probed, and how long it waits from then.
    probed: Option<(Instant, Duration)>,
    window: ReplayWindow,
    counts: Counts,
}

/// Carries datagrams beside a QUIC connection, encrypted and without acknowledgements.
pub struct Channel {
    sockets: Arc<Sockets>,
    connection: Connection,
    is_server: bool,
    keys: Keys,
    receive: Box<Receiver>,
    state: Mutex<State>,
}

impl std::fmt::Debug for Channel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Channel").finish_non_exhaustive()
    }
}

impl Channel {
    /// Makes the channel of a connection on these sockets. `receive` gets its datagrams on the thread that reads them, so it must be
    /// quick. It is `None` in the rare case that another channel has the same id.
    pub fn new(
        sockets: &Arc<Sockets>,
        connection: &Connection,
        receive: impl Fn(&Channel, &[u8]) + Send + Sync + 'static,
    ) -> Option<Arc<Self>> {
        let (mut secret, is_server) = ([0; SECRET_BYTES], connection.side().is_server());
        connection
            .export_keying_material(&mut secret, LABEL, b"")
            .ok()?;
        let channel = Arc::new(Self {
            sockets: sockets.clone(),
            connection: connection.clone(),
            is_server,
            keys: Keys::new(&secret, is_server),
            receive: Box::new(receive),
            state: Mutex::new(State {
                path: (!is_server).then(|| (connection.remote_address(), None)),
                ..State::default()
            }),
        });
        sockets
            .register(channel.keys.id, &channel)
            .then_some(channel)
    }

    /// Sends a datagram directly if that gets through, and otherwise over QUIC. One that can't be sent is lost.
    pub fn send(&self, datagram: &[u8]) {
        let (now, mut state) = (Instant::now(), self.state());
        let silence = if self.is_server {
            SERVER_SILENCE
        } else {
            CLIENT_SILENCE
        };
        let is_open = state.heard_at.is_some_and(|at| now - at < silence);
        match state.path {
            Some(path) if is_open => return self.transmit(state, Kind::Data, datagram, path),
            Some(path)
                if !self.is_server && state.probed.is_none_or(|(at, wait)| now - at >= wait) =>
            {
                let wait = state
                    .probed
                    .map_or(PROBE_WAITS[0], |(_, wait)| (2 * wait).min(PROBE_WAITS[1]));
                state.probed = Some((now, wait));
                self.transmit(state, Kind::Probe, &Token::default(), path);
            }
            _ => drop(state),
        }
        _ = self.connection.send_datagram(datagram.to_vec().into());
    }

    /// Which of the sockets it sends on. Channels that differ in this don't hold each other up.
    pub fn shard(&self) -> usize {
        self.keys.id as usize % self.sockets.count()
    }

    /// What it has carried so far, apart from what went over QUIC.
    pub fn counts(&self) -> Counts {
        self.state().counts
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn transmit(&self, mut state: MutexGuard<State>, kind: Kind, payload: &[u8], (to, from): Path) {
        // Once the numbers are used up, the other end hears nothing more, and both go back to QUIC.
        let Ok(number) = u32::try_from(state.counts.sent_packets) else {
            return state.heard_at = None;
        };
        let packet = self.keys.seal(kind, number, payload);
        state.counts.sent_packets += 1;
        state.counts.sent_bytes += packet.len() as u64;
        drop(state);
        self.sockets.send(self.shard(), &packet, to, from);
    }

    pub(crate) fn take_packet(&self, packet: &mut [u8], meta: &RecvMeta) {
        let length = packet.len() as u64;
        let Some((kind, number, payload)) = self.keys.open(packet) else {
            return;
        };
        let (mut state, path) = (self.state(), (meta.addr, meta.dst_ip));
        if !state.window.admit(number) {
            return;
        }
        state.counts.received_packets += 1;
        state.counts.received_bytes += length;
        match self.is_server {
            true => self.hear_client(state, kind, payload, path),
            false => self.hear_server(state, kind, payload),
        }
        if kind == Kind::Data {
            (self.receive)(self, payload);
        }
    }

    /// Nothing but a challenge goes to an address until the client has answered from it, so a client can't aim a server's traffic
    /// at someone else.
    fn hear_client(&self, mut state: MutexGuard<State>, kind: Kind, payload: &[u8], path: Path) {
        let token = state
            .challenge
            .filter(|(to, _)| *to == path.0)
            .map(|(_, token)| token);
        let is_known = state.path.is_some_and(|known| known.0 == path.0);
        match kind {
            Kind::Answer if token.is_some_and(|token| token == payload) => {
                (state.path, state.heard_at) = (Some(path), Some(Instant::now()));
            }
            Kind::Data if is_known => state.heard_at = Some(Instant::now()),
            Kind::Data | Kind::Probe => {
                if let Some(token) = token.or_else(|| getrandom::u64().ok().map(u64::to_le_bytes)) {
                    state.challenge = Some((path.0, token));
                    self.transmit(state, Kind::Challenge, &token, path);
                }
            }
            _ => {}
        }
    }

    fn hear_server(&self, mut state: MutexGuard<State>, kind: Kind, payload: &[u8]) {
        state.heard_at = Some(Instant::now());
        let has_probed = state.probed.take().is_some();
        if let Some(path) = state.path.filter(|_| kind == Kind::Challenge) {
            self.transmit(state, Kind::Answer, payload, path);
            // A challenge that it didn't ask for means that its address has changed, and QUIC has to learn that too.
            if !has_probed {
                _ = self.connection.send_datagram(Default::default());
            }
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.sockets.forget(self.keys.id);
    }
}
