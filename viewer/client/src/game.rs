//! Playing over one connection: the scene, the player's movement, files and client scripts.

use glam::DVec2;
use whipcord_client_sync::scripts::WorkerScripts;
use whipcord_client_sync::{Event, Progress, Scene, SendError};
use whipcord_protocol::ToServer;
use whipcord_viewer_core::{
    CameraWish, Control, Feeds, Input, Models, Panel, Status, Steering, TrafficMeter,
};

use crate::connection::Connection;
use crate::files::{Files, Setback};
use crate::messages::{Channel, Command, Host, Moment, Notice};
use crate::models::ModelLoader;

/// Client scripts and movement are updated at least this often, even while nothing is drawn.
const IDLE_SECONDS: f64 = 1.0 / 30.0;
/// The scene is updated at least this often, so that a hidden page collects no backlog of changes.
const UNSEEN_SECONDS: f64 = 1.0;

/// What the page shows besides the scene. It outlasts a connection.
#[derive(Debug, Default)]
pub(crate) struct Shown {
    pub(crate) panel: Panel,
    pub(crate) feeds: Feeds,
    pub(crate) models: Models,
    pub(crate) camera: Option<CameraWish>,
}

#[derive(Debug)]
pub(crate) struct Game {
    pub(crate) connection: Connection,
    pub(crate) scene: Scene,
    files: Files,
    loader: ModelLoader,
    scripts: WorkerScripts,
    /// It is absent while the host moves the player itself.
    steering: Option<Steering>,
    meter: TrafficMeter,
    moved_at: f64,
    posed_at: f64,
}

impl Game {
    pub(crate) fn new(now: f64, connection: Connection, seed: [u8; 32]) -> Self {
        Self {
            connection,
            scene: Scene::default(),
            files: Files::default(),
            loader: ModelLoader::default(),
            scripts: WorkerScripts::new(seed),
            steering: None,
            meter: TrafficMeter::default(),
            moved_at: now,
            posed_at: now,
        }
    }

    /// Speeds up, slows down and turns for the time that has passed.
    pub(crate) fn walk(&mut self, now: f64) {
        let seconds = now - std::mem::replace(&mut self.moved_at, now);
        let session = &mut self.connection.session;
        if let Some(steering) = &mut self.steering
            && let Some((velocity, heading)) = steering.step(session.movement(now).heading, seconds)
        {
            session.walk_facing(now, velocity, heading);
        }
    }

    pub(crate) fn pose(&mut self, now: f64, feeds: &mut Feeds) {
        self.connection.session.update(now, &mut self.scene);
        feeds.add_effects(&self.scene);
        self.posed_at = now;
    }

    pub(crate) fn receive(&mut self, now: f64, channel: Channel, bytes: &[u8], host: Host) {
        match channel {
            Channel::Scripts => {
                self.scripts.receive(&mut self.connection.session, bytes);
                self.scripts.show_local(&mut self.connection.session, now);
            }
            Channel::File => {
                if self.files.open(bytes, host).is_err() {
                    Notice::Damaged.send(host);
                }
            }
            _ => self.connection.receive(now, channel, bytes, host),
        }
    }

    pub(crate) fn apply_control(&mut self, now: f64, control: Control) {
        if let Control::Face { heading } = control {
            self.steering.get_or_insert_default().face(heading);
        } else if let Some(input) = control.into_player_input() {
            self.scripts.give(input, &mut self.connection.session, now);
        }
    }

    pub(crate) fn apply_input(&mut self, now: f64, input: Input, feeds: &mut Feeds) {
        match input {
            Input::Steer { x, y, run } => self
                .steering
                .get_or_insert_default()
                .steer(DVec2::new(x, y), run),
            Input::Say { text } => {
                let line = ToServer::Chat(text);
                if self.connection.session.send_message(line).is_err() {
                    feeds.notify(&format!("Not sent: {}", SendError::ChatTooLong));
                }
            }
            Input::Press { key } => {
                for is_down in [true, false] {
                    self.apply_control(
                        now,
                        Control::Key {
                            key: key.clone(),
                            is_down,
                        },
                    );
                }
            }
            _ => {}
        }
    }

    pub(crate) fn apply(&mut self, now: f64, command: Command, host: Host) {
        let ticket = self.connection.ticket();
        let session = &mut self.connection.session;
        match command {
            Command::Download {
                done_bytes,
                total_bytes,
                files_left,
            } => session.raise(Event::Download(Progress {
                done_bytes,
                total_bytes,
                files_left,
            })),
            Command::Downloaded { failure } => {
                match failure.map(|failure| self.files.explain(&failure)) {
                    None => session.raise(Event::FilesReady),
                    Some(Setback::Missing(text)) => session.raise(Event::FilesMissing(text)),
                    Some(Setback::Fatal(reason)) => return session.close_with(reason),
                }
                session.files_loaded();
            }
            Command::WasRead { id } => self.loader.answer(&id, &mut self.files),
            Command::Find { resource, path } => {
                let joined = session.replica().zip(ticket);
                let file = joined.and_then(|(replica, ticket)| {
                    self.files.find(replica, ticket, &resource, &path)
                });
                Notice::Found { file }.send(host);
            }
            Command::Emit { name, payload } => {
                let event = ToServer::Event(name, payload.to_string());
                if session.send_message(event).is_err() {
                    let text = SendError::BadEvent.to_string();
                    Notice::Rejected { text }.send(host);
                }
            }
            Command::Move {
                position,
                velocity,
                heading,
            } => {
                let mut own = session.movement(now);
                (own.position, own.velocity, own.heading) = (position, velocity, heading);
                session.set_movement(now, own);
                self.steering = None;
            }
            _ => {}
        }
    }

    /// Passes on all that has happened, and returns when to do so again.
    pub(crate) fn update(&mut self, moment: Moment, shown: &mut Shown, host: Host) -> f64 {
        let Moment { now, unix_time } = moment;
        if now > self.posed_at + UNSEEN_SECONDS {
            self.pose(now, &mut shown.feeds);
        }
        self.request_files(host);
        if let Some(ticket) = self.connection.ticket() {
            let session = &mut self.connection.session;
            self.loader
                .update(now, session, &mut self.files, ticket, host);
        }
        if let Some(replica) = self.connection.session.replica()
            && shown.panel.status == Status::Connecting
        {
            shown.panel.admit(replica);
        }

        let events = self.connection.session.take_events();
        let read = |listing: &_, file: &_| self.files.read(listing, file);
        let session = &self.connection.session;
        let requests = self.scripts.update(session, now, unix_time, &events, read);
        for event in events {
            self.show(now, event, shown, host);
        }
        for request in requests {
            shown.feeds.add_script_event(&request);
            shown.panel.apply_script_event(request);
        }
        for message in self.scripts.take_messages() {
            host(Channel::Scripts, &message);
        }

        let connection = &mut self.connection;
        connection.poll(now, host);
        shown.panel.is_server_silent = connection.is_silent(now);
        let round_trip = connection.session.clock().round_trip();
        self.meter
            .measure(now, connection.traffic, round_trip, &mut shown.panel);
        connection.wake_at().min(now + IDLE_SECONDS)
    }

    fn request_files(&mut self, host: Host) {
        let ticket = self.connection.ticket();
        let session = &mut self.connection.session;
        if session.take_files_wanted()
            && let Some((replica, ticket)) = session.replica().zip(ticket)
        {
            match self.files.list(replica, ticket) {
                Ok(files) => Notice::Files { files }.send(host),
                Err(reason) => session.close(&reason),
            }
        }
    }

    fn show(&mut self, now: f64, event: Event, shown: &mut Shown, host: Host) {
        let session = &self.connection.session;
        shown.panel.apply_event(&event);
        shown
            .feeds
            .add_event(&event, &self.scene, session.version());
        if let Some(replica) = session.replica() {
            shown.models.apply_event(&event, replica);
        }
        match event {
            Event::JoinStatus(_) => self.connection.waiting_since = now,
            Event::Ready => Notice::Ready.send(host),
            Event::Script { name, payload } => Notice::Event { name, payload }.send(host),
            Event::Placed {
                position, heading, ..
            } => Notice::Placed { position, heading }.send(host),
            _ => {}
        }
    }
}
