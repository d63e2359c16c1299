//! A client's logic, with no sockets and no clock: it takes the time and bytes, and gives bytes.

use std::collections::VecDeque;

use bytes::Bytes;
use glam::DVec2;
use whipcord_protocol::{
    ClientMessage, Datagram, FrameReader, Hello, MAX_SERVER_FRAME, Move, PROTOCOL_VERSION,
    ServerMessage, WireError, decode, encode, frame, greeting,
};

use crate::own::{Own, Report};
use crate::weight::MEMORY_LIMIT;
use crate::{Clock, Event, MovementStats, OwnMovement, Replica, Scene};

/// If the game takes no events, the oldest are dropped past this many.
const MOST_EVENTS: usize = 65_536;
/// And the scripts' newest are dropped past this many bytes of payloads.
const MOST_PAYLOAD_BYTES: usize = 32 << 20;
const MOST_REASON_BYTES: usize = 4096;

/// Bytes for the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outgoing {
    /// For the stream: reliable and in order.
    Stream(Bytes),
    /// For a datagram.
    Datagram(Bytes),
}

/// One visit to a server. [`Client`](crate::Client) drives it over QUIC; a test can drive it in virtual time.
///
/// Every `now` is the client's own clock, in seconds from any start.
#[derive(Debug)]
pub struct Session {
    reader: FrameReader,
    clock: Clock,
    replica: Option<Replica>,
    own: Own,
    next_send: f64,
    has_loaded: bool,
    is_ready: bool,
    closed: Option<String>,
    /// A list of resources has come that nobody has fetched the files of.
    wants_files: bool,
    events: VecDeque<Event>,
    /// Of the events that have not been taken.
    payload_bytes: usize,
    memory_limit: usize,
    outgoing: Vec<Outgoing>,
}

impl Session {
    /// A session that is about to say hello.
    pub fn new(hello: Hello) -> Self {
        Self {
            reader: FrameReader::new(MAX_SERVER_FRAME),
            clock: Clock::default(),
            replica: None,
            own: Own::default(),
            next_send: f64::MIN,
            has_loaded: false,
            is_ready: false,
            closed: None,
            wants_files: false,
            events: VecDeque::new(),
            payload_bytes: 0,
            memory_limit: MEMORY_LIMIT,
            outgoing: [
                greeting(PROTOCOL_VERSION),
                frame(&ClientMessage::Hello(hello)),
            ]
            .map(Outgoing::Stream)
            .into(),
        }
    }

    /// Sets roughly how many bytes the world in view may take, before the client has been admitted.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.memory_limit = bytes;
    }

    /// The world, once the client has been admitted.
    pub fn replica(&self) -> Option<&Replica> {
        self.replica.as_ref()
    }

    /// The estimate of the server's clock.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Whether [`Event::Ready`] has come.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Why it ended, once it has.
    pub fn closed(&self) -> Option<&str> {
        self.closed.as_deref()
    }

    /// Takes a chunk of the server's stream.
    pub fn receive_stream(&mut self, now: f64, chunk: &[u8]) {
        self.reader.push(chunk);
        while self.closed.is_none() {
            match self
                .reader
                .next_message()
                .and_then(|message| message.map(|message| self.handle(now, message)).transpose())
            {
                Ok(Some(())) => {}
                Ok(None) => break,
                Err(error) => self.close(&format!(
                    "the server sent something that can't be used: {error}"
                )),
            }
        }
    }

    /// Takes a datagram.
    pub fn receive_datagram(&mut self, now: f64, bytes: &[u8]) {
        match (decode(bytes), &mut self.replica) {
            (Ok(Datagram::Pong(number, time)), _) => self.clock.pong(now, number, time),
            (Ok(Datagram::Crowd(sent, packed)), Some(replica)) => {
                replica.moved(sent, &packed, bytes.len(), self.clock.server_time(now));
            }
            _ => {}
        }
    }

    fn handle(&mut self, now: f64, message: ServerMessage) -> Result<(), WireError> {
        message.check(
            self.replica
                .as_ref()
                .map_or(0, |replica| replica.skeleton().joints().len()),
        )?;
        if let ServerMessage::Time(time) = message {
            self.clock.hint(now, time);
        }
        let now = self.clock.server_time(now);
        let event = match (message, &mut self.replica) {
            (ServerMessage::Close(reason), _) => return Ok(()).inspect(|()| self.close(&reason)),
            (ServerMessage::Welcome(welcome), replica @ None) => {
                return Replica::new(*welcome, self.memory_limit).map(|new| *replica = Some(new));
            }
            (_, None) => return Err(WireError::Malformed("a message before the welcome".into())),
            (ServerMessage::Ready, _) => {
                self.is_ready = true;
                Some(Event::Ready)
            }
            (ServerMessage::Chat(line), _) => Some(Event::Chat(line)),
            (ServerMessage::Event(name, payload), _) => {
                self.payload_bytes += payload.len();
                let payload = (self.payload_bytes <= MOST_PAYLOAD_BYTES)
                    .then(|| serde_json::from_str(&payload).ok());
                payload
                    .flatten()
                    .map(|payload| Event::Script { name, payload })
            }
            (message @ ServerMessage::Resources(..), Some(replica)) => {
                self.wants_files = true;
                replica
                    .apply(message, now)
                    .map(|()| Some(Event::Resources))?
            }
            (message, Some(replica)) => {
                replica.apply(message, now)?;
                let placement = replica
                    .players()
                    .get(&replica.welcome().id)
                    .map(|own| own.state.placement);
                let placed = placement.filter(|placement| self.own.place(placement, now));
                placed.map(|new| Event::Placed {
                    position: new.movement.position,
                    heading: new.movement.heading,
                    lock: new.lock,
                })
            }
        };
        event.into_iter().for_each(|event| self.raise(event));
        Ok(())
    }

    pub(crate) fn raise(&mut self, event: Event) {
        if self.closed.is_some() {
            return;
        }
        // Only the latest progress is worth keeping.
        self.events
            .pop_back_if(|last| matches!((last, &event), (Event::Download(_), Event::Download(_))));
        self.events
            .drain(..self.events.len().saturating_sub(MOST_EVENTS));
        self.events.push_back(event);
    }

    /// Ends it. The first reason stands.
    pub fn close(&mut self, reason: &str) {
        let reason = whipcord_protocol::escape_controls(
            &reason[..reason.floor_char_boundary(MOST_REASON_BYTES)],
        )
        .into_owned();
        self.raise(Event::Closed(reason.clone()));
        self.closed.get_or_insert(reason);
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.payload_bytes = 0;
        self.events.drain(..).collect()
    }

    /// How other players' movement has been arriving since the last call.
    pub fn take_movement_stats(&mut self, now: f64) -> MovementStats {
        let now = self.clock.server_time(now);
        self.replica
            .as_mut()
            .map(|replica| replica.take_stats(now))
            .unwrap_or_default()
    }

    /// Whether a new list of resources has come since the last call. Fetch their files, then call
    /// [`files_loaded`](Self::files_loaded).
    pub fn take_files_wanted(&mut self) -> bool {
        std::mem::take(&mut self.wants_files)
    }

    /// Tells the server, the first time, that the client can play.
    pub fn files_loaded(&mut self) {
        if !std::mem::replace(&mut self.has_loaded, true) {
            self.outgoing
                .push(Outgoing::Stream(frame(&ClientMessage::Loaded)));
        }
    }

    /// Queues a chat line or an event, if it is within the limits.
    pub fn send(&mut self, message: &ClientMessage) -> Result<(), WireError> {
        // Nothing would ever take it from a session that has closed.
        message.check().map(|()| {
            self.outgoing.extend(
                self.closed
                    .is_none()
                    .then(|| Outgoing::Stream(frame(message))),
            )
        })
    }

    /// Where the client's own player is.
    pub fn movement(&self, now: f64) -> OwnMovement {
        self.own.read(self.clock.server_time(now))
    }

    /// Moves the client's own player, as far as a lock allows, and ends any [`walk`](Self::walk). It is `false`, and
    /// does nothing, if the server has placed the player since this was read, or it is outside the world.
    pub fn set_movement(&mut self, now: f64, movement: OwnMovement) -> bool {
        self.own.set(movement, self.clock.server_time(now))
    }

    /// Keeps the player going at this velocity in m/s, facing that way, until told otherwise. Zero stops.
    pub fn walk(&mut self, now: f64, velocity: DVec2) {
        self.own.walk(velocity, self.clock.server_time(now));
    }

    /// Brings a scene up to the present.
    pub fn update(&mut self, now: f64, scene: &mut Scene) {
        if let Some(replica) = &mut self.replica {
            scene.update(replica, &self.own, self.clock.server_time(now));
        }
    }

    /// What to send now.
    pub fn poll(&mut self, now: f64) -> Vec<Outgoing> {
        let datagram = |datagram: &Datagram| Outgoing::Datagram(encode(datagram).into());
        self.outgoing.extend(
            self.clock
                .ping(now)
                .map(|number| datagram(&Datagram::Ping(number))),
        );
        if let Some(replica) = self
            .replica
            .as_ref()
            .filter(|_| self.own.is_active() && now >= self.next_send)
        {
            let (interval, time) = (replica.interval(), self.clock.server_time(now));
            // Timed to arrive in the second half of the server's interval: the send that follows is then soon enough to
            // carry QUIC's acknowledgement too. Clients so send at nearly the same moment, which wakes the server less
            // often; their ids spread them a little.
            let phase = 0.62 + (replica.welcome().id % 16) as f64 / 120.0;
            let arrives = (time + self.clock.one_way()) / interval - phase;
            self.next_send = now + ((arrives + 0.25).floor() + 1.0 - arrives) * interval;
            self.outgoing.extend(self.own.report(time).map(|report| {
                match report {
                    Report::Resting(epoch, movement) => {
                        Outgoing::Stream(frame(&ClientMessage::Rest(epoch, movement)))
                    }
                    Report::Moving(epoch, movement) => datagram(&Datagram::Move(
                        movement.time,
                        Move {
                            epoch: epoch as u16,
                            movement,
                        }
                        .pack(),
                    )),
                }
            }));
        }
        std::mem::take(&mut self.outgoing)
    }

    /// When to [`poll`](Self::poll) again if nothing else happens.
    pub fn wake_at(&self) -> f64 {
        match () {
            () if !self.outgoing.is_empty() => f64::MIN,
            () if self.own.is_active() => self.clock.ping_at().min(self.next_send),
            () => self.clock.ping_at(),
        }
    }
}
