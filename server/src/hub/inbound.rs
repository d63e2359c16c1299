//! What clients send, and how long they may keep the server waiting.

use std::net::IpAddr;

use bytes::Bytes;
use whipcord_entities::text::is_control;
use whipcord_protocol::{
    CloseCode, CloseReason, Datagram, Move, Reception, Route, ToServer, WireError,
    decode_with_trailer, encode,
};
use whipcord_scripting_boundary::{ConnectionId, Input, Level};

use super::peer::{Peer, Stage};
use super::{Hub, Task};

const HELLO_SECONDS: f64 = 10.0;
/// A client that reads nothing of what is waiting for this long is dropped.
const STALL_SECONDS: f64 = 30.0;
/// A client with this many bytes of chat and events waiting is dropped.
const MOST_MESSAGE_BYTES: usize = 16 << 20;

/// What a client's datagram calls for.
pub(crate) enum ClientDatagram {
    /// It was a ping, and this is the answer to send.
    Ping(Bytes),
    Move(Move, Route),
    Reception(Reception),
}

/// Reads a client's datagram. It needs nothing from the hub, so each connection's own task can call
/// it.
pub(crate) fn read_datagram(now: f64, bytes: &[u8]) -> Option<ClientDatagram> {
    if let Some(reception) = Reception::read(bytes) {
        return Some(ClientDatagram::Reception(reception));
    }
    let (datagram, trailer) = decode_with_trailer(bytes).ok()?;
    match datagram {
        Datagram::Ping(number) => Some(ClientDatagram::Ping(
            encode(&Datagram::Pong(number, now)).into(),
        )),
        Datagram::Move(time, packed) => Move::unpack(time, &packed)
            .map(|own| ClientDatagram::Move(own, Route::from_bytes(trailer))),
        Datagram::Pong(..) | Datagram::Crowd(..) => None,
    }
}

impl Hub {
    /// Takes a new connection, with the fingerprint of the client's key.
    pub fn connected(&mut self, now: f64, connection: ConnectionId, ip: IpAddr, identity: String) {
        self.peers.insert(connection, Peer::new(ip, identity, now));
    }

    /// Counts bytes of a [`Task::Stream`] as written.
    pub fn stream_written(&mut self, now: f64, connection: ConnectionId, bytes: usize) {
        if let Some(peer) = self.peers.get_mut(&connection) {
            peer.unwritten.subtract(bytes, now);
        }
    }

    /// Takes a chunk of a client's stream.
    pub fn receive_stream(&mut self, now: f64, connection: ConnectionId, chunk: &[u8]) {
        if let Err(error) = self.read_stream(now, connection, chunk) {
            let code = if let WireError::Version(_) = error {
                CloseCode::Version
            } else {
                CloseCode::BadMessage
            };
            self.close(connection, CloseReason::new(code, error.to_string()));
        }
    }

    fn read_stream(
        &mut self,
        now: f64,
        connection: ConnectionId,
        chunk: &[u8],
    ) -> Result<(), WireError> {
        if let Some(peer) = self.peers.get_mut(&connection) {
            peer.codec.push(chunk);
        }
        // A message may close the connection, so the peer is looked up again each time.
        while let Some(peer) = self.peers.get_mut(&connection)
            && let Some(message) = peer.codec.next_message()?
        {
            if !self.is_over_rate(now, connection, &message) {
                message.check()?;
                self.handle(now, connection, message);
            }
        }
        Ok(())
    }

    /// Takes a client's datagram. One that makes no sense is dropped, as the network might have
    /// done.
    pub fn receive_datagram(&mut self, now: f64, connection: ConnectionId, bytes: &[u8]) {
        match read_datagram(now, bytes) {
            Some(ClientDatagram::Ping(answer)) if self.peers.contains_key(&connection) => {
                self.tasks.push(Task::Datagram(connection, answer))
            }
            Some(ClientDatagram::Move(own, route)) => {
                self.receive_move(now, connection, own, &route)
            }
            Some(ClientDatagram::Reception(reception)) => {
                self.note_reception(connection, reception)
            }
            _ => {}
        }
    }

    fn handle(&mut self, now: f64, connection: ConnectionId, message: ToServer) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        match (message, &mut peer.stage) {
            (ToServer::Hello(hello), Stage::Greeting { deferred: None, .. }) => {
                self.greet(now, connection, hello)
            }
            (
                ToServer::Loaded,
                Stage::Playing {
                    id,
                    loaded: loaded @ false,
                    ..
                },
            ) => {
                let id = *id;
                *loaded = true;
                peer.release_events();
                if let Some((_, track)) = self.mirror.movement_mut(id) {
                    (track.is_loading, track.has_jumped) = (false, true);
                }
                self.note_view_delays(connection);
                self.queue_input(Input::Loaded(id));
            }
            (ToServer::ViewDelays(claims), Stage::Playing { .. }) => {
                self.take_claims(connection, claims)
            }
            (ToServer::Rest(epoch, movement), Stage::Playing { .. }) => {
                let rest = ToServer::RestAfter(epoch, movement, Route::default());
                self.handle(now, connection, rest);
            }
            (ToServer::RestAfter(epoch, movement, route), &mut Stage::Playing { id, .. }) => {
                let epoch = epoch as u16;
                self.accept_movement(now, id, Move { epoch, movement }, &route, true);
            }
            (ToServer::SolidsKnown(sent, arrived), &mut Stage::Playing { id, .. }) => {
                if let Some(slot) = self.mirror.slot(id) {
                    let track = &mut self.mirror.tracks[slot as usize];
                    let is_moving = track.moving_since.is_some();
                    track.move_check.known.answer(sent, arrived, is_moving);
                }
            }
            (ToServer::Chat(text), Stage::Playing { id, .. }) => {
                match text.replace(is_control, " ").trim() {
                    "" => {}
                    text => self.scripts.inputs.push(Input::Chat(*id, text.to_owned())),
                }
            }
            (ToServer::Choose(item, index), &mut Stage::Playing { id, .. }) => {
                if peer.view.has(item) {
                    self.scripts.inputs.push(Input::Choice(id, item, index));
                }
            }
            (ToServer::Event(name, payload), Stage::Playing { id, .. }) => self
                .scripts
                .inputs
                .push(Input::ClientEvent(*id, name, payload)),
            _ => self.close(
                connection,
                CloseReason::new(
                    CloseCode::BadMessage,
                    "the client sent a message out of turn",
                ),
            ),
        }
    }

    /// Whether this is a chat line or an event over its player's rate. Those are dropped before
    /// their payload is parsed.
    fn is_over_rate(&mut self, now: f64, connection: ConnectionId, message: &ToServer) -> bool {
        let is_chat = match message {
            ToServer::Chat(_) => true,
            ToServer::Event(..) | ToServer::Choose(..) => false,
            _ => return false,
        };
        let Some(peer) = self.peers.get_mut(&connection) else {
            return false;
        };
        let Some(id) = peer.player().filter(|_| !peer.may_send(now, is_chat)) else {
            return false;
        };
        self.dropped_messages += 1;
        if !std::mem::replace(&mut peer.has_flooded, true) {
            let rate = if is_chat {
                "10 chat lines"
            } else {
                "50 events and chat lines"
            };
            self.log(
                Level::Warn,
                format!("player {id} sends over {rate} a second; the rest are dropped"),
            );
        }
        true
    }

    /// Closes the connections that have kept the server waiting for too long.
    pub(super) fn drop_overdue(&mut self, now: f64) {
        let overdue: Vec<_> = self
            .peers
            .iter()
            .filter_map(|(&connection, peer)| Some((connection, why_overdue(peer, now)?)))
            .collect();
        for (connection, reason) in overdue {
            if let Some(peer) = self.peers.get_mut(&connection) {
                peer.view.take_messages().for_each(drop);
            }
            self.close(connection, reason);
        }
    }
}

fn why_overdue(peer: &Peer, now: f64) -> Option<CloseReason> {
    let (code, text) = match peer.stage {
        Stage::Greeting {
            since,
            deferred: Some(_),
        } if now - since > HELLO_SECONDS => (
            CloseCode::RateLimited,
            "too many wrong passwords from this address; try again in a minute",
        ),
        Stage::Greeting { since, .. } if now - since > HELLO_SECONDS => {
            (CloseCode::TooSlow, "the client did not say hello")
        }
        _ if peer.unwritten.bytes > 0 && now - peer.unwritten.progress_at > STALL_SECONDS => {
            (CloseCode::TooSlow, "the client stopped taking data")
        }
        _ if peer.view.message_bytes + peer.held_bytes > MOST_MESSAGE_BYTES => {
            (CloseCode::TooSlow, "the client is over 16 MiB behind")
        }
        _ => return None,
    };
    Some(CloseReason::new(code, text))
}
