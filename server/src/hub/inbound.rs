//! What clients send, and how long they may keep the server waiting.

use std::net::IpAddr;

use bytes::Bytes;
use glam::DVec3;
use whipcord_protocol::{
    ClientMessage, Datagram, Id, Move, Movement, PartKey, decode, encode, is_control,
};
use whipcord_scripting::{ConnectionId, Input, Level};

use super::peer::{Peer, Stage};
use super::{Hub, Output};

const HELLO_SECONDS: f64 = 10.0;
/// A client that takes none of what is waiting for this long is dropped.
const STALL_SECONDS: f64 = 30.0;
/// So is one with this many bytes of chat and events waiting.
const MOST_MESSAGE_BYTES: usize = 16 << 20;
/// A player who has sent no movement for this long is taken to have stopped.
const SILENCE_SECONDS: f64 = 1.0;
/// How far back a client may stamp a movement.
const MOST_AGE_SECONDS: f64 = 1.5;
/// A movement this long in one step is no walk.
const JUMP_METRES: f64 = 10.0;

/// What a client's datagram comes to.
pub(crate) enum Heard {
    Answer(Bytes),
    Move(Move),
}

/// Reads a datagram. It needs nothing of the hub, so each connection's own task can do it.
pub(crate) fn hear(now: f64, bytes: &[u8]) -> Option<Heard> {
    match decode(bytes).ok()? {
        Datagram::Ping(number) => Some(Heard::Answer(encode(&Datagram::Pong(number, now)).into())),
        Datagram::Move(time, packed) => Move::unpack(time, &packed).map(Heard::Move),
        Datagram::Pong(..) | Datagram::Crowd(..) => None,
    }
}

impl Hub {
    /// Takes a new connection, with the fingerprint of the client's key.
    pub fn connected(&mut self, now: f64, connection: ConnectionId, ip: IpAddr, identity: String) {
        self.peers.insert(connection, Peer::new(ip, identity, now));
    }

    /// Counts bytes of an [`Output::Stream`] as written.
    pub fn stream_written(&mut self, now: f64, connection: ConnectionId, bytes: usize) {
        if let Some(peer) = self.peers.get_mut(&connection) {
            peer.unwritten = (peer.unwritten.0.saturating_sub(bytes), now);
        }
    }

    /// Takes a chunk of a client's stream.
    pub fn receive_stream(&mut self, now: f64, connection: ConnectionId, chunk: &[u8]) {
        self.peers
            .get_mut(&connection)
            .into_iter()
            .for_each(|peer| peer.reader.push(chunk));
        while let Some(peer) = self.peers.get_mut(&connection) {
            match peer.reader.next_message::<ClientMessage>() {
                Ok(Some(message)) if self.is_one_too_many(now, connection, &message) => {}
                Ok(Some(message)) => match message.check() {
                    Ok(()) => self.handle(now, connection, message),
                    Err(error) => self.disconnect(connection, &error.to_string()),
                },
                Ok(None) => break,
                Err(error) => self.disconnect(connection, &error.to_string()),
            }
        }
    }

    /// Takes a client's datagram. One that makes no sense is dropped, as the network might have done.
    pub fn receive_datagram(&mut self, now: f64, connection: ConnectionId, bytes: &[u8]) {
        match hear(now, bytes) {
            Some(Heard::Answer(answer)) if self.peers.contains_key(&connection) => {
                self.outputs.push(Output::Datagram(connection, answer))
            }
            Some(Heard::Move(own)) => self.receive_move(now, connection, own),
            _ => {}
        }
    }

    pub(crate) fn receive_move(
        &mut self,
        now: f64,
        connection: ConnectionId,
        Move { epoch, movement }: Move,
    ) {
        if let Some(id) = self.peers.get(&connection).and_then(Peer::player) {
            self.believe(now, id, epoch, movement, false);
        }
    }

    fn handle(&mut self, now: f64, connection: ConnectionId, message: ClientMessage) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        let input = match (message, &mut peer.stage) {
            (ClientMessage::Hello(hello), Stage::Greeting { unread: None, .. }) => {
                return self.greet(now, connection, hello);
            }
            (
                ClientMessage::Loaded,
                Stage::Playing {
                    id,
                    loaded: loaded @ false,
                    ..
                },
            ) => {
                *loaded = true;
                self.mirror
                    .players
                    .get_mut(id)
                    .into_iter()
                    .for_each(|player| (player.has_loaded, player.has_jumped) = (true, true));
                let input = Input::Loaded(*id);
                peer.release_events();
                return self.input(input);
            }
            (ClientMessage::Rest(epoch, movement), &mut Stage::Playing { id, .. }) => {
                return self.believe(now, id, epoch as u16, movement, true);
            }
            (ClientMessage::Chat(text), Stage::Playing { id, .. }) => {
                match text.replace(is_control, " ").trim() {
                    "" => return,
                    text => Input::Chat(*id, text.to_owned()),
                }
            }
            (ClientMessage::Event(name, payload), Stage::Playing { id, .. }) => {
                Input::ClientEvent(*id, name, payload)
            }
            _ => return self.disconnect(connection, "the client sent a message out of turn"),
        };
        self.scripts.inputs.push(input);
    }

    /// Whether this is a chat line or an event over its player's rate. It is dropped before its payload is parsed.
    fn is_one_too_many(
        &mut self,
        now: f64,
        connection: ConnectionId,
        message: &ClientMessage,
    ) -> bool {
        let (is_chat, is_event) = (
            matches!(message, ClientMessage::Chat(_)),
            matches!(message, ClientMessage::Event(..)),
        );
        let Some(peer) = self
            .peers
            .get_mut(&connection)
            .filter(|_| is_chat || is_event)
        else {
            return false;
        };
        let Some(id) = peer.player().filter(|_| !peer.may_send(now, is_chat)) else {
            return false;
        };
        self.dropped_messages += 1;
        if !std::mem::replace(&mut peer.flooded, true) {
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

    /// Takes a movement if it is of this epoch and the newest, as far as a lock allows.
    fn believe(&mut self, now: f64, id: Id, epoch: u16, movement: Movement, rests: bool) {
        let Some(player) = self.mirror.players.get_mut(&id) else {
            return;
        };
        let placement = &mut player.state.placement;
        // A rest repeats its last datagram's stamp.
        let slack = if rests { 0.002 } else { 0.0 };
        if placement.epoch as u16 != epoch
            || player
                .reported
                .is_some_and(|reported| movement.time + slack <= reported)
        {
            return;
        }
        player.reported = Some((movement.time + slack).min(now + MOST_AGE_SECONDS));
        let time = movement
            .time
            .clamp(now - MOST_AGE_SECONDS, now)
            .max(placement.movement.time + 0.002);
        let velocity = if rests {
            DVec3::ZERO
        } else {
            movement.velocity
        };
        player.has_jumped |= movement.position.distance(placement.movement.position) > JUMP_METRES;
        let from = placement.movement;
        placement.movement = placement.lock.restrain(
            &from,
            Movement {
                time,
                velocity,
                ..movement
            },
        );
        if self.settings.max_speed.is_some() {
            let metres = (placement.movement.position - from.position)
                .truncate()
                .length();
            player
                .odometer
                .step(metres, movement.time.min(now + MOST_AGE_SECONDS), now);
            rests.then(|| player.odometer.halt());
        }
        (player.moving_since, player.moved_for) = ((!rests).then_some(now), self.sends + 1);
        player.changed.extend(rests.then_some(PartKey::Placement));
        self.scripts.note_move(id, &player.state.placement);
    }

    pub(super) fn expire(&mut self, now: f64) {
        self.greet_unread(now);
        let overdue = |peer: &Peer| match peer.stage {
            Stage::Greeting { since, ref unread } if now - since > HELLO_SECONDS => {
                Some(match unread {
                    Some(_) => "too many wrong passwords from this address; try again in a minute",
                    None => "the client did not say hello",
                })
            }
            _ if peer.unwritten.0 > 0 && now - peer.unwritten.1 > STALL_SECONDS => {
                Some("the client stopped taking data")
            }
            _ if peer.view.message_bytes + peer.held_bytes > MOST_MESSAGE_BYTES => {
                Some("the client is over 16 MiB behind")
            }
            _ => None,
        };
        let overdue: Vec<_> = self
            .peers
            .iter()
            .filter_map(|(&connection, peer)| Some((connection, overdue(peer)?)))
            .collect();
        for (connection, reason) in overdue {
            self.peers
                .get_mut(&connection)
                .into_iter()
                .for_each(|peer| peer.view.take_messages().for_each(drop));
            self.disconnect(connection, reason);
        }
        for (&id, player) in &mut self.mirror.players {
            let speed = self
                .settings
                .max_speed
                .and_then(|limit| player.odometer.excess(now, limit));
            self.scripts
                .inputs
                .extend(speed.map(|speed| Input::Speeding(id, speed)));
            if player
                .moving_since
                .take_if(|since| now - *since > SILENCE_SECONDS)
                .is_some()
            {
                let movement = &mut player.state.placement.movement;
                (movement.time, movement.velocity) = (movement.time + 0.002, DVec3::ZERO);
                player.changed.insert(PartKey::Placement);
                self.scripts.note_move(id, &player.state.placement);
            }
        }
    }
}
