//! The client from one connection to the next: joining, reconnecting and ending.

use std::time::Duration;

use whipcord_client_sync::Reconnect;
use whipcord_protocol::{CloseCode, CloseReason, Hello};
use whipcord_viewer_core::{Control, FrameEncoder, Input, PageMessage, Picture, Status};

use crate::connection::Connection;
use crate::game::{Game, Shown};
use crate::messages::{Channel, Command, Host, Moment, Notice};

/// A player is looking at the page, so the waits are shorter than the library's.
const RECONNECT: Reconnect = Reconnect {
    first_wait: Duration::from_millis(500),
    longest_wait: Duration::from_secs(4),
    give_up_after: Duration::from_secs(300),
};

#[derive(Debug, Default)]
enum Phase {
    #[default]
    Out,
    /// The next attempt is due at this time.
    Waiting(f64),
    /// The host is opening a transport.
    Connecting,
    Connected(Box<Game>),
}

#[derive(Clone, Copy, Debug)]
struct Outage {
    since: f64,
    attempts: u32,
}

/// One player's client. It does nothing until it is told to join.
#[derive(Debug)]
pub struct WebClient {
    hello: Hello,
    key: [u8; 32],
    phase: Phase,
    /// It lasts from losing a connection until the player is in the world again.
    outage: Option<Outage>,
    random: fastrand::Rng,
    shown: Shown,
    frames: FrameEncoder,
}

impl Default for WebClient {
    fn default() -> Self {
        Self {
            hello: Hello::default(),
            key: [0; 32],
            phase: Phase::Out,
            outage: None,
            random: fastrand::Rng::with_seed(0),
            shown: Shown::default(),
            frames: FrameEncoder::default(),
        }
    }
}

impl WebClient {
    /// Handles one message. Returns the seconds until the client wants a `tick` command.
    pub fn handle(&mut self, moment: Moment, channel: Channel, bytes: &[u8], host: Host) -> f64 {
        let now = moment.now;
        self.shown.feeds.set_time(now);
        if let Phase::Connected(game) = &mut self.phase {
            // Walk first: the time that has passed was spent with the keys as they were before this message.
            game.walk(now);
        }
        match (channel, &mut self.phase) {
            (Channel::Json, _) => match serde_json::from_slice(bytes) {
                Ok(command) => self.apply(now, command, host),
                Err(error) => {
                    let text = error.to_string();
                    Notice::Rejected { text }.send(host);
                }
            },
            (_, Phase::Connected(game)) => game.receive(now, channel, bytes, host),
            (Channel::File, _) => Notice::Damaged.send(host),
            _ => {}
        }
        (self.update(moment, host) - now).max(0.0)
    }

    fn apply(&mut self, now: f64, command: Command, host: Host) {
        match (command, &mut self.phase) {
            (Command::Join { credentials, title }, _) => {
                self.hello = Hello {
                    nickname: credentials.name,
                    join_token: credentials.token,
                    password: credentials.password,
                };
                (self.key, self.shown.panel.title) = (credentials.key, title);
                self.join(now, host);
            }
            (Command::Page { message }, phase) => match (message, phase) {
                (PageMessage::Control(Control::Rejoin), Phase::Out) => self.join(now, host),
                (PageMessage::Control(Control::Jump), Phase::Connected(game)) => {
                    game.connection.session.jump(now)
                }
                (PageMessage::Control(Control::Camera { wish }), _) => {
                    self.shown.camera = Some(wish)
                }
                (PageMessage::Control(control), Phase::Connected(game)) => {
                    game.apply_control(now, control)
                }
                (PageMessage::Input(Input::Frame), _) => self.send_frame(host),
                (PageMessage::Input(input), Phase::Connected(game)) => {
                    game.apply_input(now, input, &mut self.shown.feeds);
                }
                _ => {}
            },
            (Command::Opened { is_socket, seed }, Phase::Connecting | Phase::Connected(_)) => {
                let [a, b, c, d, ..] = seed;
                self.random.seed(u32::from_le_bytes([a, b, c, d]).into());
                let connection =
                    Connection::open(now, self.hello.clone(), self.key, is_socket, host);
                self.phase = Phase::Connected(Box::new(Game::new(now, connection, seed)));
                self.frames.forget_world();
            }
            (Command::Closed { code, text }, Phase::Connected(game)) => {
                game.connection.lose(code, &text);
            }
            (Command::Closed { text, .. }, Phase::Connecting) => {
                self.end(now, CloseReason::new(CloseCode::ConnectionLost, text), host);
            }
            (_, Phase::Out) => {}
            (Command::Unusable { text }, _) => {
                self.end(now, CloseReason::new(CloseCode::Version, text), host);
            }
            (Command::Leave, _) => {
                self.end(now, CloseReason::new(CloseCode::Other, "left"), host);
            }
            (Command::Pose, Phase::Connected(game)) => game.pose(now, &mut self.shown.feeds),
            (command, Phase::Connected(game)) => game.apply(now, command, host),
            _ => {}
        }
    }

    fn join(&mut self, now: f64, host: Host) {
        Notice::HangUp.send(host);
        self.shown.panel.start_again();
        (self.phase, self.outage) = (Phase::Waiting(now), None);
        if let Some(problem) = self.hello.problem() {
            self.end(now, CloseReason::new(CloseCode::Refused, problem), host);
        }
    }

    fn send_frame(&mut self, host: Host) {
        let Shown {
            panel,
            feeds,
            models,
            camera,
        } = &self.shown;
        let picture = match &self.phase {
            Phase::Connected(game) if panel.status == Status::Playing => {
                let replica = game.connection.session.replica();
                let room = camera
                    .zip(replica)
                    .and_then(|(wish, replica)| wish.room(replica, &game.scene));
                Some(Picture::of_scene(&game.scene, models).with_camera_room(room))
            }
            _ => None,
        };
        host(
            Channel::Frame,
            &self.frames.encode(panel, feeds, picture.as_ref()),
        );
    }

    /// Returns when to update again.
    fn update(&mut self, moment: Moment, host: Host) -> f64 {
        if let Phase::Connected(game) = &mut self.phase {
            let wake_at = game.update(moment, &mut self.shown, host);
            let session = &game.connection.session;
            self.outage.take_if(|_| session.is_ready());
            match session.close_reason().cloned() {
                Some(reason) => self.end(moment.now, reason, host),
                None => return wake_at,
            }
        }
        match self.phase {
            Phase::Waiting(due) if moment.now < due => return due,
            Phase::Waiting(_) => {
                self.phase = Phase::Connecting;
                Notice::Connect.send(host);
            }
            _ => {}
        }
        f64::INFINITY
    }

    /// Ends a connection or an attempt at one, and plans another if that could help.
    fn end(&mut self, now: f64, reason: CloseReason, host: Host) {
        let was_admitted = matches!(
            std::mem::take(&mut self.phase),
            Phase::Connected(game) if game.connection.session.replica().is_some()
        );
        Notice::HangUp.send(host);
        let first = Outage {
            since: now,
            attempts: 0,
        };
        let (outage, panel) = (
            self.outage.take().or(was_admitted.then_some(first)),
            &mut self.shown.panel,
        );
        panel.start_again();
        if let Some(Outage { since, attempts }) = outage
            && Reconnect::may_follow(reason.code, was_admitted)
            && now - since < RECONNECT.give_up_after.as_secs_f64()
        {
            let attempts = attempts + 1;
            let wait = RECONNECT.wait_before(attempts, self.random.f64());
            self.outage = Some(Outage { since, attempts });
            self.phase = Phase::Waiting(now + wait.as_secs_f64());
            panel.reconnecting_after = Some(reason.text);
            return;
        }
        panel.can_rejoin = true;
        panel.status = match outage {
            Some(_) => Status::Disconnected(reason.text.clone()),
            None => Status::Refused(reason.text.clone()),
        };
        let (code, text) = (format!("{:?}", reason.code), reason.text);
        Notice::Ended { code, text }.send(host);
    }
}
