//! One connection: the proof of the player's key, and then a [`Session`].

use ed25519_compact::{KeyPair, Seed};
use whipcord_client_sync::{Outgoing, Session};
use whipcord_protocol::web::{self, Challenge, Frame, Proof, Ticket};
use whipcord_protocol::{ClientCodec, CloseCode, CloseReason, Hello, WireError};

use crate::messages::{Channel, Host};

/// How long the client waits to be admitted or sent a status line, which is longer than a server may take.
const ADMISSION_SECONDS: f64 = 90.0;
/// How long the server may stay silent, once that has been noticed. QUIC's own timeout is about as long, but a
/// WebSocket has none.
const SILENCE_SECONDS: f64 = 14.0;

#[derive(Debug)]
enum Handshake {
    /// What has come of the challenge so far.
    Waiting(Vec<u8>),
    Done(Ticket),
}

#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) session: Session,
    /// The bytes received and sent.
    pub(crate) traffic: [u64; 2],
    is_socket: bool,
    key: [u8; 32],
    handshake: Handshake,
    /// When the connection opened, or the last status line came.
    pub(crate) waiting_since: f64,
    silent_since: Option<f64>,
}

impl Connection {
    pub(crate) fn open(now: f64, hello: Hello, key: [u8; 32], is_socket: bool, host: Host) -> Self {
        let mut session = Session::with_codec(hello, ClientCodec::without_version_1());
        session.watch_for_silence();
        let mut connection = Self {
            session,
            traffic: [0; 2],
            is_socket,
            key,
            handshake: Handshake::Waiting(Vec::new()),
            waiting_since: now,
            silent_since: None,
        };
        connection.write(&web::OPENING, host);
        connection
    }

    pub(crate) fn ticket(&self) -> Option<Ticket> {
        match self.handshake {
            Handshake::Waiting(_) => None,
            Handshake::Done(ticket) => Some(ticket),
        }
    }

    pub(crate) fn receive(&mut self, now: f64, channel: Channel, bytes: &[u8], host: Host) {
        self.traffic[0] += bytes.len() as u64;
        let frame = match channel {
            _ if self.is_socket => Frame::decode(bytes),
            Channel::Datagram => Ok(Frame::Datagram(bytes)),
            _ => Ok(Frame::Stream(bytes)),
        };
        if let Err(error) = frame.and_then(|frame| self.read(now, frame, host)) {
            let code = match error {
                WireError::Version(_) => CloseCode::Version,
                _ => CloseCode::BadMessage,
            };
            let text = format!("the server sent something that can't be used: {error}");
            self.session.close_with(CloseReason::new(code, text));
        }
    }

    fn read(&mut self, now: f64, frame: Frame, host: Host) -> Result<(), WireError> {
        match (frame, &mut self.handshake) {
            (Frame::Datagram(bytes), _) => self.session.receive_datagram(now, bytes),
            (Frame::Stream(bytes), Handshake::Done(_)) => self.session.receive_stream(now, bytes),
            (Frame::Stream(bytes), Handshake::Waiting(start)) => {
                start.extend_from_slice(bytes);
                if let Some(challenge) = Challenge::decode(start)? {
                    let rest = start.split_off(Challenge::BYTES);
                    let keys = KeyPair::from_seed(Seed::new(self.key));
                    let signature = keys.sk.sign(challenge.message_to_sign(), None);
                    self.write(&Proof::new(*keys.pk, *signature).encode(), host);
                    self.handshake = Handshake::Done(challenge.ticket);
                    self.session.receive_stream(now, &rest);
                }
            }
        }
        Ok(())
    }

    /// Closes the session because its transport has closed.
    pub(crate) fn lose(&mut self, code: Option<u16>, text: &str) {
        let given = code.and_then(|code| match code {
            _ if self.is_socket => web::decode_close(code, text),
            0 if text.is_empty() => None,
            _ => Some(CloseReason::new(CloseCode::from_number(code.into()), text)),
        });
        let lost = || CloseReason::new(CloseCode::ConnectionLost, "the connection was lost");
        self.session.close_with(given.unwrap_or_else(lost));
    }

    /// Sends what is due, and closes the session if the server has kept it waiting for too long.
    pub(crate) fn poll(&mut self, now: f64, host: Host) {
        if self.ticket().is_some() {
            for outgoing in self.session.poll(now) {
                match outgoing {
                    Outgoing::Stream(bytes) => self.write(&bytes, host),
                    Outgoing::Datagram(bytes) => self.send(Frame::Datagram(&bytes), host),
                }
            }
        }
        self.silent_since = self
            .is_silent(now)
            .then(|| self.silent_since.unwrap_or(now));
        let (code, text) = match self.silent_since {
            Some(since) if now > since + SILENCE_SECONDS => {
                (CloseCode::ConnectionLost, "the connection timed out")
            }
            _ if self.session.replica().is_none()
                && now > self.waiting_since + ADMISSION_SECONDS =>
            {
                (
                    CloseCode::TooSlow,
                    "the server never decided whether to let the client in",
                )
            }
            _ => return,
        };
        self.session.close_with(CloseReason::new(code, text));
    }

    /// A server need not answer pings before it has admitted the player.
    pub(crate) fn is_silent(&self, now: f64) -> bool {
        self.session.replica().is_some() && self.session.is_server_silent(now)
    }

    pub(crate) fn wake_at(&self) -> f64 {
        self.ticket()
            .map_or(f64::INFINITY, |_| self.session.wake_at())
    }

    fn write(&mut self, bytes: &[u8], host: Host) {
        for chunk in bytes.chunks(web::MAX_STREAM_CHUNK) {
            self.send(Frame::Stream(chunk), host);
        }
    }

    fn send(&mut self, frame: Frame, host: Host) {
        let (channel, bytes) = match frame {
            Frame::Stream(bytes) => (Channel::Stream, bytes),
            Frame::Datagram(bytes) => (Channel::Datagram, bytes),
        };
        self.traffic[1] += bytes.len() as u64;
        if self.is_socket {
            host(channel, &frame.encode());
        } else {
            host(channel, bytes);
        }
    }
}
