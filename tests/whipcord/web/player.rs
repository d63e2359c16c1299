//! The client library's `Session`, over a browser's transports.
#![allow(
    dead_code,
    reason = "the tests and the benchmarks each use their own part"
)]

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ring::signature::{Ed25519KeyPair, KeyPair};
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use whipcord_client_sync::{Event, Outgoing, Session};
use whipcord_protocol::web::{Challenge, OPENING, Proof};
use whipcord_protocol::{CloseReason, Hello, ToServer};

use super::wire::{Arrival, Command, Route, Via, Wire};
use crate::support::{RUNTIME, eventually, wait};

pub fn new_key() -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&[(); 32].map(|()| fastrand::u8(..))).unwrap()
}

pub fn proof(key: &Ed25519KeyPair, challenge: &Challenge) -> Proof {
    Proof::new(
        key.public_key().as_ref().try_into().unwrap(),
        key.sign(&challenge.message_to_sign())
            .as_ref()
            .try_into()
            .unwrap(),
    )
}

impl Wire {
    pub fn write(&self, bytes: &[u8]) {
        _ = self.commands.send(Command::Stream(bytes.to_vec().into()));
    }

    /// Starts the handshake, and returns the server's challenge or its refusal.
    pub fn challenge(&mut self) -> Result<Challenge, CloseReason> {
        self.write(&OPENING);
        let mut stream = Vec::new();
        loop {
            match wait(self.received.recv()).unwrap() {
                Arrival::Stream(chunk) => stream.extend(chunk),
                Arrival::Datagram(_) => panic!("a datagram before the handshake"),
                Arrival::Closed(reason) => return Err(reason),
            }
            if let Some(challenge) = Challenge::decode(&stream).unwrap() {
                return Ok(challenge);
            }
        }
    }

    /// Waits for the server to hang up.
    pub fn close_reason(&mut self) -> CloseReason {
        loop {
            if let Arrival::Closed(reason) = wait(self.received.recv()).unwrap() {
                return reason;
            }
        }
    }
}

struct Shared {
    session: Mutex<Session>,
    /// Each movement datagram so far: when the server sent it, and its content.
    crowds: Mutex<Vec<(f64, Vec<u8>)>>,
    started: Instant,
    wake: Notify,
}

/// Dropping it closes the connection.
pub struct Player {
    pub challenge: Challenge,
    pub commands: mpsc::UnboundedSender<Command>,
    shared: Arc<Shared>,
    _task: JoinSet<()>,
}

impl Player {
    /// Joins with a new key, and waits until the player is ready.
    pub fn join(route: &Route, via: Via, nickname: &str) -> Self {
        Self::try_join(route, via, &new_key(), Hello::new(nickname)).unwrap()
    }

    pub fn try_join(
        route: &Route,
        via: Via,
        key: &Ed25519KeyPair,
        hello: Hello,
    ) -> Result<Self, CloseReason> {
        let mut wire = route.open(via).unwrap();
        let challenge = wire.challenge()?;
        wire.write(&proof(key, &challenge).encode());
        let player = Self::greet(wire, challenge, hello);
        eventually("ready or refused", || {
            player.act(|session, _| match session.close_reason() {
                Some(reason) => Some(Err(reason.clone())),
                None => session.is_ready().then_some(Ok(())),
            })
        })
        .map(|()| player)
    }

    /// Says hello on a connection whose proof has been sent.
    pub fn greet(wire: Wire, challenge: Challenge, hello: Hello) -> Self {
        let shared = Arc::new(Shared {
            session: Mutex::new(Session::new(hello)),
            crowds: Mutex::default(),
            started: Instant::now(),
            wake: Notify::new(),
        });
        let (commands, mut task) = (wire.commands.clone(), JoinSet::new());
        task.spawn_on(run(shared.clone(), wire), RUNTIME.handle());
        Self {
            challenge,
            commands,
            shared,
            _task: task,
        }
    }

    /// Calls `action` with the session and its local time.
    pub fn act<T>(&self, action: impl FnOnce(&mut Session, f64) -> T) -> T {
        let mut session = self.shared.session.lock().unwrap();
        self.shared.wake.notify_one();
        action(&mut session, self.shared.started.elapsed().as_secs_f64())
    }

    pub fn take_crowds(&self) -> Vec<(f64, Vec<u8>)> {
        std::mem::take(&mut self.shared.crowds.lock().unwrap())
    }

    pub fn close_reason(&self) -> CloseReason {
        eventually("the close", || {
            self.act(|session, _| session.close_reason().cloned())
        })
    }

    /// Says a line, and waits for the server to pass it back.
    #[track_caller]
    pub fn assert_playing(&self) {
        let text = format!("still here {}", fastrand::u32(..));
        self.act(|session, _| session.send_message(ToServer::Chat(text.clone())))
            .unwrap();
        eventually("the echo", || {
            let events = self.act(|session, _| {
                assert_eq!(session.closed(), None);
                session.take_events()
            });
            let is_echo = |event: &Event| matches!(event, Event::Chat(line) if line.text == text);
            events.iter().any(is_echo).then_some(())
        });
    }
}

async fn run(shared: Arc<Shared>, mut wire: Wire) {
    let now = || shared.started.elapsed().as_secs_f64();
    loop {
        let wake_at = {
            let mut session = shared.session.lock().unwrap();
            if session.take_files_wanted() {
                session.files_loaded();
            }
            for outgoing in session.poll(now()) {
                _ = wire.commands.send(match outgoing {
                    Outgoing::Stream(bytes) => Command::Stream(bytes),
                    Outgoing::Datagram(bytes) => Command::Datagram(bytes),
                });
            }
            shared.started + Duration::from_secs_f64(session.wake_at().max(0.0))
        };
        let arrival = tokio::select! {
            arrival = wire.received.recv() => arrival.unwrap(),
            () = shared.wake.notified() => continue,
            () = tokio::time::sleep_until(wake_at.into()) => continue,
        };
        let mut session = shared.session.lock().unwrap();
        match arrival {
            Arrival::Stream(chunk) => session.receive_stream(now(), &chunk),
            Arrival::Datagram(bytes) => {
                session.receive_datagram(now(), &bytes);
                if whipcord_protocol::is_moves(&bytes) {
                    // After the kind and the sequence number comes the time, in steps of 4 ms.
                    let ticks = u32::from_le_bytes(bytes[3..7].try_into().unwrap());
                    shared
                        .crowds
                        .lock()
                        .unwrap()
                        .push((f64::from(ticks) * 0.004, bytes.to_vec()));
                }
            }
            Arrival::Closed(reason) => return session.close_with(reason),
        }
    }
}
