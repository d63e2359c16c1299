//! A player on a server, seen and driven through a page.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::scripts::{ClientScripts, Launcher, Level, LogLine, ScriptEvent};
use whipcord_client_sync::{Client, ConnectError, ConnectOptions, Event, Progress, Traffic};

use crate::legs::Legs;
use crate::models::Models;
use crate::panel::{Camera, Download, Link};
use crate::{Bridge, Input, Origin, Picture, Status};

/// Scripts and the legs go on this often while no page asks for frames.
const IDLE_FRAME: Duration = Duration::from_millis(33);
/// How long the reason for the end waits for a page that is still opening.
const LINGERING: Duration = Duration::from_secs(15);
const LINK_PERIOD: Duration = Duration::from_secs(1);

/// Whom to join, and what to do besides showing it.
pub struct Player {
    /// Whom to join, and as who.
    pub options: ConnectOptions,
    /// Starts the process that client scripts run in.
    pub launcher: Launcher,
    /// The errors of a server in this process, for the inspector.
    pub server_errors: Option<Receiver<String>>,
    /// Gets each line that a client script prints.
    pub on_log: Box<dyn FnMut(&LogLine) + Send>,
}

/// How a visit ended.
#[derive(Debug)]
pub struct Ending {
    /// In words for the player.
    pub reason: String,
    /// Whether they had been in the world, or else chose to leave.
    pub is_success: bool,
}

impl Player {
    /// Plays until the connection ends or `stop` is set. `on_end` is called at once; the page may take longer to be told.
    pub fn run(
        self,
        mut bridge: Bridge,
        stop: &AtomicBool,
        on_end: impl FnOnce(&Ending),
    ) -> Ending {
        bridge.panel.title.clone_from(&self.options.address);
        let ending = match connect(&self.options, &mut bridge) {
            Ok(client) => {
                let ending = Visit::new(self, client, &mut bridge).run(stop);
                bridge.panel.status = Status::Disconnected(ending.reason.clone());
                ending
            }
            Err(error) => {
                bridge.panel.status = Status::Refused(error.to_string());
                Ending {
                    reason: error.to_string(),
                    is_success: false,
                }
            }
        };
        on_end(&ending);
        bridge.close(|waited| !ending.is_success && waited < LINGERING && !stop.load(Relaxed));
        ending
    }
}

/// Keeps answering the page meanwhile.
fn connect(options: &ConnectOptions, bridge: &mut Bridge) -> Result<Client, ConnectError> {
    std::thread::scope(|scope| {
        let connecting = scope.spawn(|| Client::connect(options));
        while !connecting.is_finished() {
            bridge.wait(IDLE_FRAME / 4);
            bridge.show(None);
        }
        connecting
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Visit<'a> {
    player: Player,
    client: Client,
    scripts: ClientScripts,
    bridge: &'a mut Bridge,
    legs: Legs,
    models: Models,
    stepped: Instant,
    measured: (Instant, Traffic),
}

impl<'a> Visit<'a> {
    fn new(player: Player, client: Client, bridge: &'a mut Bridge) -> Self {
        bridge.panel.status = Status::Loading;
        if let Some(name) = client.with_replica(|replica| replica.welcome().server_name.clone()) {
            bridge.panel.title = name;
        }
        let (scripts, now, traffic) = (
            ClientScripts::new(player.launcher.clone()),
            Instant::now(),
            client.traffic(),
        );
        let (legs, models) = Default::default();
        Self {
            player,
            client,
            scripts,
            bridge,
            legs,
            models,
            stepped: now,
            measured: (now, traffic),
        }
    }

    fn run(mut self, stop: &AtomicBool) -> Ending {
        while !stop.load(Relaxed) {
            let inputs = self.bridge.wait(IDLE_FRAME);
            // The time that has passed belongs to the keys as they were.
            let seconds = std::mem::replace(&mut self.stepped, Instant::now())
                .elapsed()
                .as_secs_f64();
            if let Some(own) = self.legs.step(self.client.movement(), seconds) {
                self.client.set_movement(own);
            }
            inputs.into_iter().for_each(|input| self.obey(input));

            let events = self.client.events();
            events.iter().for_each(|event| self.note(event));
            self.client
                .update()
                .effects()
                .iter()
                .for_each(|effect| self.bridge.feeds.effect(effect));
            self.scripts
                .update(&self.client, &events)
                .into_iter()
                .for_each(|event| self.follow(event));
            for line in self
                .player
                .server_errors
                .iter()
                .flat_map(Receiver::try_iter)
            {
                self.bridge.feeds.log(Origin::Server, Level::Error, &line);
            }
            let is_playing = self.bridge.panel.status == Status::Playing;
            if let Some(Event::Closed(reason)) = events.last() {
                return Ending {
                    reason: reason.clone(),
                    is_success: is_playing,
                };
            }
            self.measure();
            if self.bridge.wants_frame() {
                self.bridge.show(
                    is_playing
                        .then(|| Picture::of_scene(self.client.scene(), &self.models))
                        .as_ref(),
                );
            }
        }
        Ending {
            reason: "whipcord was stopped".into(),
            is_success: true,
        }
    }

    fn obey(&mut self, input: Input) {
        match input {
            Input::Steer { x, y, run } => self.legs.steer(DVec2::new(x, y), run),
            Input::Say { text } => {
                self.client.say(&text).unwrap_or_else(|error| {
                    self.bridge.feeds.notify(&format!("Not sent: {error}"))
                });
            }
            Input::Press { key } => self.scripts.press(&key),
            Input::File(request) => match self.client.open_file(&request.resource, &request.path) {
                Ok(Some(content)) => request.answer(content),
                Ok(None) => {}
                Err(error) => {
                    self.bridge
                        .feeds
                        .log(Origin::Client, Level::Warn, &error.to_string())
                }
            },
            Input::Frame | Input::Seek { .. } | Input::Step { .. } | Input::Speed { .. } => {}
        }
    }

    fn note(&mut self, event: &Event) {
        let Bridge { panel, feeds, .. } = self.bridge;
        match event {
            Event::Ready => panel.status = Status::Playing,
            Event::Chat(line) => feeds.chat(line),
            &Event::Download(Progress {
                done_bytes,
                total_bytes,
                files_left,
            }) => {
                panel.download = (files_left > 0).then_some(Download {
                    done_bytes,
                    total_bytes,
                    files_left,
                });
            }
            Event::FilesReady | Event::FilesMissing(_) => {
                if let Event::FilesMissing(reason) = event {
                    feeds.log(Origin::Client, Level::Warn, reason);
                }
                panel.download = None;
                self.models.list(&self.client.files());
            }
            _ => {}
        }
    }

    fn follow(&mut self, event: ScriptEvent) {
        let Bridge { panel, feeds, .. } = self.bridge;
        match event {
            ScriptEvent::Log(line) => {
                feeds.log(Origin::Client, line.level, &line.to_string());
                (self.player.on_log)(&line);
            }
            ScriptEvent::Notification(text) => feeds.notify(&text),
            ScriptEvent::Camera(view) => {
                panel.camera = view.map(|view| Camera {
                    distance: view.distance,
                    height: view.height,
                });
            }
            ScriptEvent::Keys(keys) => panel.keys = keys,
            _ => {}
        }
    }

    fn measure(&mut self) {
        let (since, before) = self.measured;
        if since.elapsed() >= LINK_PERIOD {
            let (now, seconds) = (self.client.traffic(), since.elapsed().as_secs_f64());
            self.bridge.panel.link = Some(Link {
                ping_ms: now.round_trip.as_secs_f64() * 1000.0,
                received_a_second: (now.bytes_received - before.bytes_received) as f64 / seconds,
                sent_a_second: (now.bytes_sent - before.bytes_sent) as f64 / seconds,
            });
            self.measured = (Instant::now(), now);
        }
    }
}
