//! A client's logic, with no sockets and no clock: it takes the time and bytes, and gives bytes.

use std::collections::VecDeque;

use bytes::Bytes;
use glam::DVec2;
use whipcord_entities::Part;
use whipcord_entities::text::escape_controls;
use whipcord_protocol::{
    ClientCodec, CloseCode, CloseReason, Datagram, Hello, Move, ToClient, ToServer, Version,
    WireError, decode, encode, is_moves, read_bodies,
};

use crate::own::{OwnPlayer, Report};
use crate::silence::{self, Silence};
use crate::view_delays::ViewDelays;
use crate::{
    Clock, DEFAULT_MEMORY_LIMIT, Event, LoadedModel, ModelRequest, MovementStats, OwnMovement,
    PendingUpdate, Replica, Scene,
};

/// If the game takes no events, the oldest are dropped past this many.
const MOST_EVENTS: usize = 65_536;
/// And the scripts' newest are dropped past this many bytes of payloads.
const MOST_PAYLOAD_BYTES: usize = 32 << 20;
/// How often a poll steps a character that has settled.
const IDLE_STEP_SECONDS: f64 = 0.1;
/// A lost message on the stream takes a round trip to replace, so a stop is also repeated in this many datagrams.
const STOP_REPEATS: u8 = 3;
const MOST_REASON_BYTES: usize = 4096;

/// Bytes for the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outgoing {
    /// For the stream: reliable and in order.
    Stream(Bytes),
    /// For a datagram.
    Datagram(Bytes),
}

/// The logic of one connection to a server. `Client` drives it over QUIC, and a test can drive it
/// in virtual time. The [crate's page](crate) has an example.
///
/// Every `now` is the client's own clock, in seconds from any start.
#[derive(Debug)]
pub struct Session {
    codec: ClientCodec,
    /// The messages that wait until the server has chosen a protocol version.
    unsent: Vec<ToServer>,
    clock: Clock,
    silence: Silence,
    view_delays: ViewDelays,
    replica: Option<Replica>,
    own: OwnPlayer,
    next_send: f64,
    /// The datagram that said that the player stands still, and how many more times to send it.
    stop: Option<(Bytes, u8)>,
    has_loaded: bool,
    is_ready: bool,
    closed: Option<CloseReason>,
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
        Self::with_highest_version(hello, Version::LATEST)
    }

    /// A session that offers no protocol version above this one. It shows what an older client
    /// would be sent.
    pub fn with_highest_version(hello: Hello, highest: Version) -> Self {
        Self::with_codec(hello, ClientCodec::new(highest))
    }

    /// A session that speaks the versions of this new codec.
    pub fn with_codec(hello: Hello, codec: ClientCodec) -> Self {
        Self {
            outgoing: vec![Outgoing::Stream(codec.open(&hello))],
            codec,
            unsent: Vec::new(),
            clock: Clock::default(),
            silence: Silence::default(),
            view_delays: ViewDelays::default(),
            replica: None,
            own: OwnPlayer::default(),
            next_send: f64::MIN,
            stop: None,
            has_loaded: false,
            is_ready: false,
            closed: None,
            wants_files: false,
            events: VecDeque::new(),
            payload_bytes: 0,
            memory_limit: DEFAULT_MEMORY_LIMIT,
        }
    }

    /// Sets roughly how many bytes the world in view may take, before the client has been admitted.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.memory_limit = bytes;
    }

    /// Pings ten times a second instead of once, so that
    /// [`is_server_silent`](Self::is_server_silent) can tell within 2 s.
    pub fn watch_for_silence(&mut self) {
        self.clock.steady_seconds = Some(silence::PING_SECONDS);
    }

    /// Chooses what a client without a scene does with other players' movement, once it has been admitted. With `true`, it keeps
    /// enough for [`Replica::shown_movement`]. With `false`, it drops both that and the players themselves, which makes a load test's clients cheap.
    pub fn follow_movement(&mut self, follows: bool) {
        if let Some(replica) = &mut self.replica {
            (replica.movers.is_shown, replica.movers.is_ignored) = (follows, !follows);
        }
    }

    /// Whether the server has stopped answering. The session stays open, and this is `false` again
    /// as soon as anything arrives. Without [`watch_for_silence`](Self::watch_for_silence), it
    /// takes about 6 s to become `true`.
    pub fn is_server_silent(&self, now: f64) -> bool {
        self.silence.is_too_long(now)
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
        self.closed.as_ref().map(|reason| reason.text.as_str())
    }

    /// Why it ended, with a code for a program to decide by.
    pub fn close_reason(&self) -> Option<&CloseReason> {
        self.closed.as_ref()
    }

    /// The protocol version that the server chose, once it has answered.
    pub fn version(&self) -> Option<Version> {
        self.codec.version()
    }

    /// Takes a chunk of the server's stream.
    pub fn receive_stream(&mut self, now: f64, chunk: &[u8]) {
        self.silence.hear(now);
        self.codec.push(chunk);
        // The time until now was spent in the world as it was.
        self.advance(now);
        if let Err(error) = self.read_messages(now) {
            let text = format!("the server sent something that can't be used: {error}");
            self.close_with(CloseReason::new(CloseCode::BadMessage, text));
        }
        for message in std::mem::take(&mut self.unsent) {
            self.queue(message);
        }
        self.own.wake();
        self.advance(now);
    }

    /// Brings the client's own player up to the present.
    fn advance(&mut self, now: f64) {
        if let Some(replica) = &mut self.replica {
            self.own.advance(replica, self.clock.server_time(now));
        }
    }

    fn read_messages(&mut self, now: f64) -> Result<(), WireError> {
        while self.closed.is_none()
            && let Some(message) = self.codec.next_message()?
        {
            self.handle(now, message)?;
        }
        Ok(())
    }

    /// Takes a datagram.
    pub fn receive_datagram(&mut self, now: f64, bytes: &[u8]) {
        self.silence.hear(now);
        if let (Some((time, bodies)), Some(replica)) = (read_bodies(bytes), &mut self.replica) {
            return replica.receive_bodies(time, &bodies, self.clock.server_time(now));
        }
        if let Some(replica) = self.replica.as_mut().filter(|_| is_moves(bytes)) {
            let (time, round_trip) = (self.clock.server_time(now), 2.0 * self.clock.one_way());
            replica.movers.receive(bytes, time);
            let report = replica.movers.reader.report(time, round_trip);
            self.outgoing
                .extend(report.map(|report| Outgoing::Datagram(report.datagram().into())));
            return self.report_view_delays(now);
        }
        match (decode(bytes), &mut self.replica) {
            (Ok(Datagram::Pong(number, time)), _) => self.clock.pong(now, number, time),
            (Ok(Datagram::Crowd(sent, packed)), Some(replica)) => {
                replica.movers.receive_crowd(
                    sent,
                    &packed,
                    bytes.len(),
                    self.clock.server_time(now),
                );
            }
            _ => {}
        }
        self.report_view_delays(now);
    }

    fn report_view_delays(&mut self, now: f64) {
        let is_heard = self.version() > Some(Version::V1);
        if let Some(replica) = self
            .replica
            .as_ref()
            .filter(|replica| is_heard && replica.movers.is_shown)
        {
            let (own, time) = (self.movement(now).position, self.clock.server_time(now));
            if let Some(delays) = self
                .view_delays
                .report(replica, own, self.clock.one_way(), time)
            {
                self.queue(ToServer::ViewDelays(delays));
            }
        }
    }

    fn handle(&mut self, now: f64, message: ToClient) -> Result<(), WireError> {
        if self
            .replica
            .as_ref()
            .is_some_and(|replica| replica.ignores(&message))
        {
            return Ok(());
        }
        message.check(
            self.replica
                .as_ref()
                .map_or(0, |replica| replica.skeleton().joints().len()),
        )?;
        if let ToClient::Time(time) = message {
            self.clock.hint(now, time);
        }
        let now = self.clock.server_time(now);
        match (message, &mut self.replica) {
            (ToClient::Close(reason), _) => self.close_with(reason),
            (ToClient::Welcome(welcome), None) => {
                self.replica = Some(Replica::new(*welcome, self.memory_limit)?)
            }
            (ToClient::JoinStatus(text), None) => self.raise(Event::JoinStatus(text)),
            (_, None) => return Err(WireError::Malformed("a message before the welcome".into())),
            (ToClient::Ready, _) => {
                self.is_ready = true;
                self.raise(Event::Ready);
            }
            (ToClient::SolidsComing(time), _) => self.own.await_solids(time),
            (ToClient::SolidsSent(time), _) => {
                self.own.solids_arrived(time);
                self.queue(ToServer::SolidsKnown(time, now));
            }
            (ToClient::Cue(cue), _) => self.raise(Event::Cue(cue)),
            (ToClient::Chat(line), _) => self.raise(Event::Chat(line)),
            (ToClient::Event(name, payload), _) => {
                self.payload_bytes += payload.len();
                if self.payload_bytes <= MOST_PAYLOAD_BYTES
                    && let Ok(payload) = serde_json::from_str(&payload)
                {
                    self.raise(Event::Script { name, payload });
                }
            }
            (message @ ToClient::Resources(..), Some(replica)) => {
                replica.apply(message, now)?;
                self.wants_files = true;
                self.raise(Event::Resources);
            }
            (message, Some(replica)) => {
                if let ToClient::Update(id, Part::Actions(actions)) = &message
                    && *id == replica.welcome().id
                    && !replica.prediction.accepts_remote(actions, now)
                {
                    return Ok(());
                }
                replica.glides.one_way = self.clock.one_way();
                replica.apply(message, now)?;
                if let Some(placement) = replica
                    .movers
                    .get(replica.welcome().id)
                    .map(|own| own.placement)
                    && self.own.place(&placement, now)
                {
                    let (position, heading) =
                        (placement.movement.position, placement.movement.heading);
                    self.raise(Event::Placed {
                        position,
                        heading,
                        lock: placement.lock,
                    });
                }
            }
        }
        Ok(())
    }

    /// Adds an event for the game. A transport reports its downloads this way.
    pub fn raise(&mut self, event: Event) {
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

    /// Ends the session, with the code [`CloseCode::Other`].
    pub fn close(&mut self, reason: &str) {
        self.close_with(CloseReason::new(CloseCode::Other, reason));
    }

    /// Ends the session. If it has ended already, the first reason stands.
    pub fn close_with(&mut self, mut reason: CloseReason) {
        reason.text =
            escape_controls(&reason.text[..reason.text.floor_char_boundary(MOST_REASON_BYTES)])
                .into_owned();
        self.raise(Event::Closed(reason.text.clone()));
        self.closed.get_or_insert(reason);
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.payload_bytes = 0;
        self.events.drain(..).collect()
    }

    /// Takes the text of each [`Event::JoinStatus`] that is waiting, and leaves the other events.
    pub fn take_join_statuses(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        // They come before everything else.
        while let Some(Event::JoinStatus(text)) = self.events.front_mut() {
            lines.push(std::mem::take(text));
            self.events.pop_front();
        }
        lines
    }

    /// How other players' movement has been arriving since the last call.
    pub fn take_movement_stats(&mut self, now: f64) -> MovementStats {
        let now = self.clock.server_time(now);
        self.replica
            .as_mut()
            .map(|replica| replica.movers.take_stats(replica.welcome().id, now))
            .unwrap_or_default()
    }

    /// Whether a new list of resources has come since the last call. Fetch their files, then call
    /// [`files_loaded`](Self::files_loaded).
    pub fn take_files_wanted(&mut self) -> bool {
        std::mem::take(&mut self.wants_files)
    }

    /// Says that the files have been fetched. The first time, it tells the server that the client can play.
    pub fn files_loaded(&mut self) {
        if let Some(replica) = self.replica.as_mut().filter(|_| !self.wants_files) {
            replica.models.end_download(replica.entities.values());
        }
        if !std::mem::replace(&mut self.has_loaded, true) {
            self.queue(ToServer::Loaded);
        }
    }

    /// The streamed models that colliders and cloth have come to need. [Load](ModelRequest::load)
    /// each away from the frame, and give it to [`supply_model`](Self::supply_model). There are
    /// none while files are being fetched.
    pub fn take_models_wanted(&mut self) -> Vec<ModelRequest> {
        let replica = self.replica.as_mut();
        let wanted = replica.map(|replica| replica.models.take_wanted(&mut replica.solids));
        wanted.unwrap_or_default()
    }

    /// Answers a request from [`take_models_wanted`](Self::take_models_wanted).
    pub fn supply_model(&mut self, now: f64, request: ModelRequest, model: LoadedModel) {
        if let Some(replica) = &mut self.replica {
            replica
                .models
                .supply(&mut replica.solids, request, model, now);
        }
    }

    fn give_up_on_models(&mut self, now: f64) {
        let replica = self.replica.as_mut();
        let lines = replica.map(|replica| replica.models.give_up(&mut replica.solids, now));
        for line in lines.unwrap_or_default() {
            self.raise(Event::FilesMissing(line));
        }
    }

    /// Queues a chat line or an event, if it is within the limits.
    pub fn send_message(&mut self, message: ToServer) -> Result<(), WireError> {
        message.check()?;
        if let (ToServer::Chat(text), Some(Version::V1)) = (&message, self.version()) {
            whipcord_protocol::v1::check_chat(text)?;
        }
        // Nothing would ever take it from a session that has closed.
        if self.closed.is_none() {
            self.queue(message);
        }
        Ok(())
    }

    fn queue(&mut self, message: ToServer) {
        match self.codec.encode(&message) {
            Some(frame) => self.outgoing.push(Outgoing::Stream(frame)),
            None => self.unsent.push(message),
        }
    }

    /// Where the client's own player is.
    pub fn movement(&self, now: f64) -> OwnMovement {
        self.own
            .read(self.replica.as_ref(), self.clock.server_time(now))
    }

    /// Moves the client's own player, as far as a lock allows, and ends any [`walk`](Self::walk).
    /// It is `false`, and does nothing, if the server has placed the player since this was read, or
    /// it is outside the world. The character controller is off until the next walk or jump.
    pub fn set_movement(&mut self, now: f64, movement: OwnMovement) -> bool {
        self.own.set(movement, self.clock.server_time(now))
    }

    /// Keeps the player going at this velocity in m/s, facing that way, until told otherwise. Zero
    /// stops. The player slides along walls, climbs steps and falls off edges.
    pub fn walk(&mut self, now: f64, velocity: DVec2) {
        let now = self.clock.server_time(now);
        self.own.walk(self.replica.as_mut(), velocity, None, now);
    }

    /// The same as [`walk`](Self::walk), facing this heading in degrees.
    pub fn walk_facing(&mut self, now: f64, velocity: DVec2, heading: f64) {
        let now = self.clock.server_time(now);
        self.own
            .walk(self.replica.as_mut(), velocity, Some(heading), now);
    }

    /// Makes the player jump, if they stand on something.
    pub fn jump(&mut self, now: f64) {
        if let Some(replica) = &mut self.replica {
            self.own.jump(replica, self.clock.server_time(now));
        }
    }

    /// Shows what the client's own scripts have changed. The server is not told.
    pub fn apply_local(&mut self, now: f64, change: crate::LocalChange) {
        if let crate::LocalChange::Cue(cue) = change {
            self.raise(Event::Cue(cue));
        } else if let Some(replica) = &mut self.replica {
            // What doesn't fit in the memory limit is not shown.
            _ = replica.apply_local(change, self.clock.server_time(now));
        }
    }

    /// Brings a scene up to the present.
    pub fn update(&mut self, now: f64, scene: &mut Scene) {
        self.begin_update(now, scene).finish();
    }

    /// The first half of [`update`](Self::update), which only copies what the frame needs. The
    /// result doesn't borrow the session, so a lock around the session can be released before the
    /// slow half.
    pub fn begin_update<'a>(&mut self, now: f64, scene: &'a mut Scene) -> PendingUpdate<'a> {
        if let Some(replica) = &mut self.replica {
            scene.begin_update(replica, &mut self.own, self.clock.server_time(now));
        }
        PendingUpdate(scene)
    }

    /// What to send now.
    pub fn poll(&mut self, now: f64) -> Vec<Outgoing> {
        self.give_up_on_models(now);
        let datagram = |datagram: &Datagram| Outgoing::Datagram(encode(datagram).into());
        if let Some(number) = self.clock.ping(now) {
            self.silence.count_ping();
            self.outgoing.push(datagram(&Datagram::Ping(number)));
        }
        // A rigid prop may run into a settled player, and only datagrams tell of that.
        let is_due = if self.own.is_active() {
            now >= self.next_send
        } else {
            self.own
                .is_behind(self.clock.server_time(now), IDLE_STEP_SECONDS)
        };
        if is_due {
            self.advance(now);
        }
        if let Some(replica) = self
            .replica
            .as_ref()
            .filter(|_| self.has_news() && now >= self.next_send)
        {
            let (interval, time) = (
                1.0 / f64::from(replica.welcome().send_rate),
                self.clock.server_time(now),
            );
            // Aim to arrive in the second half of the server's interval, so that its next send
            // comes soon enough to carry QUIC's acknowledgement too. All clients then send at
            // nearly the same moment, which wakes the server less often. Their ids spread them out
            // a little.
            let phase = 0.62 + (replica.welcome().id % 16) as f64 / 120.0;
            let arrives = (time + self.clock.one_way()) / interval - phase;
            self.next_send = now + ((arrives + 0.25).floor() + 1.0 - arrives) * interval;
            let report = self.own.report(time);
            if !matches!(report, Some(Report::Moving(..)))
                && let Some((datagram, left)) = self.stop.take()
            {
                self.outgoing.push(Outgoing::Datagram(datagram.clone()));
                self.stop = (left > 1).then(|| (datagram, left - 1));
            }
            match report {
                Some(Report::Resting(epoch, movement)) => {
                    let route = self.own.route();
                    self.queue(ToServer::RestAfter(epoch, movement, route))
                }
                Some(Report::Moving(epoch, movement)) => {
                    let packed = Move {
                        epoch: epoch as u16,
                        movement,
                    }
                    .pack();
                    let mut bytes = encode(&Datagram::Move(movement.time, packed));
                    bytes.extend_from_slice(self.own.route().as_bytes());
                    let (bytes, is_still) =
                        (Bytes::from(bytes), movement.velocity == glam::DVec3::ZERO);
                    self.stop = is_still.then(|| (bytes.clone(), STOP_REPEATS));
                    self.outgoing.push(Outgoing::Datagram(bytes));
                }
                None => {}
            }
        }
        std::mem::take(&mut self.outgoing)
    }

    fn has_news(&self) -> bool {
        self.own.is_active() || self.stop.is_some()
    }

    /// When to [`poll`](Self::poll) again if nothing else happens.
    pub fn wake_at(&self) -> f64 {
        match () {
            () if !self.outgoing.is_empty() => f64::MIN,
            () if self.has_news() => self.clock.ping_at().min(self.next_send),
            () => self.clock.ping_at(),
        }
    }
}
