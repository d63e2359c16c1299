//! A player on a server, seen and driven through a page.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::scripts::{ClientScripts, Launcher, Level, LogLine, ScriptEvent};
use whipcord_client_sync::{Client, ConnectError, ConnectOptions, Event, Progress, Traffic};

use crate::bridge::Bridge;
use crate::feed::Origin;
use crate::input::Input;
use crate::models::Models;
use crate::panel::{Download, NetworkStats, ScriptCamera, Status};
use crate::picture::Picture;
use crate::steering::Steering;

/// Client scripts and movement are updated at least this often, even while no page asks for frames.
const IDLE_FRAME: Duration = Duration::from_millis(33);
/// After a failure, how long to wait for a page to open so that it can show the reason.
const ENDING_TIMEOUT: Duration = Duration::from_secs(15);
const STATS_PERIOD: Duration = Duration::from_secs(1);

/// Joins a server, shows the game on a bridge's pages, and plays as the pages' input says.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// use whipcord_client_sync::ConnectOptions;
/// use whipcord_client_sync::scripts::Launcher;
/// use whipcord_viewer::{Bridge, Player};
///
/// # let home = tempfile::tempdir()?;
/// # let (address, nickname) = ("127.0.0.1:0", "");
/// let mut options = ConnectOptions::new(address, nickname);
/// # options.home = Some(home.path().into());
/// let player = Player {
///     options,
///     launcher: Launcher::new("whipcord".into(), vec!["script-process".into()]),
///     server_errors: None,
///     on_log: Box::new(|line| println!("{line}")),
/// };
/// let bridge = Bridge::open(0)?;
/// println!("open {}", bridge.url());
///
/// // Another thread sets this to leave the server.
/// let stop = AtomicBool::new(false);
/// # stop.store(true, std::sync::atomic::Ordering::Relaxed);
/// let ending = player.run(bridge, &stop, |ending| println!("closed: {}", ending.reason));
/// # assert!(!ending.is_success, "an empty nickname is refused before anything is sent");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Player {
    /// The server to join, and the player's nickname and credentials.
    pub options: ConnectOptions,
    /// Starts the process that client scripts run in.
    pub launcher: Launcher,
    /// The errors of a server in this process, for the inspector.
    pub server_errors: Option<Receiver<String>>,
    /// Gets each line that a client script prints.
    pub on_log: Box<dyn FnMut(&LogLine) + Send>,
}

/// How a player's session ended.
#[derive(Debug)]
pub struct Ending {
    /// The reason, in words for the player.
    pub reason: String,
    /// Whether the player got into the world or chose to leave, as opposed to failing to join.
    pub is_success: bool,
}

impl Player {
    /// Plays until the connection ends or `stop` is set. It calls `on_end` as soon as that happens, and may then wait a
    /// while for a page to show the reason.
    pub fn run(
        self,
        mut bridge: Bridge,
        stop: &AtomicBool,
        on_end: impl FnOnce(&Ending),
    ) -> Ending {
        bridge.panel.title.clone_from(&self.options.address);
        let ending = match connect(&self.options, &mut bridge) {
            Ok(client) => {
                let ending = Session::new(self, client, &mut bridge).run(stop);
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
        bridge.close(|waited| !ending.is_success && waited < ENDING_TIMEOUT && !stop.load(Relaxed));
        ending
    }
}

/// Connects on another thread, so that the page gets its frames in the meantime.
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

struct Session<'a> {
    player: Player,
    client: Client,
    scripts: ClientScripts,
    bridge: &'a mut Bridge,
    steering: Steering,
    models: Models,
    last_step: Instant,
    last_traffic: (Instant, Traffic),
}

impl<'a> Session<'a> {
    fn new(player: Player, client: Client, bridge: &'a mut Bridge) -> Self {
        bridge.panel.status = Status::Loading;
        if let Some(name) = client.with_replica(|replica| replica.welcome().server_name.clone()) {
            bridge.panel.title = name;
        }
        let now = Instant::now();
        Self {
            scripts: ClientScripts::new(player.launcher.clone()),
            steering: Steering::default(),
            models: Models::default(),
            last_step: now,
            last_traffic: (now, client.traffic()),
            player,
            client,
            bridge,
        }
    }

    fn run(mut self, stop: &AtomicBool) -> Ending {
        while !stop.load(Relaxed) {
            let inputs = self.bridge.wait(IDLE_FRAME);
            // Move first: the time that has passed was spent with the keys as they were before these inputs.
            let seconds = std::mem::replace(&mut self.last_step, Instant::now())
                .elapsed()
                .as_secs_f64();
            if let Some(own) = self.steering.step(self.client.movement(), seconds) {
                self.client.set_movement(own);
            }
            for input in inputs {
                self.apply_input(input);
            }

            let events = self.client.events();
            for event in &events {
                self.on_client_event(event);
            }
            for effect in self.client.update().effects() {
                self.bridge.feeds.effect(effect);
            }
            for event in self.scripts.update(&self.client, &events) {
                self.on_script_event(event);
            }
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
            self.update_network_stats();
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

    fn apply_input(&mut self, input: Input) {
        match input {
            Input::Steer { x, y, run } => self.steering.steer(DVec2::new(x, y), run),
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

    fn on_client_event(&mut self, event: &Event) {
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

    fn on_script_event(&mut self, event: ScriptEvent) {
        let Bridge { panel, feeds, .. } = self.bridge;
        match event {
            ScriptEvent::Log(line) => {
                feeds.log(Origin::Client, line.level, &line.to_string());
                (self.player.on_log)(&line);
            }
            ScriptEvent::Notification(text) => feeds.notify(&text),
            ScriptEvent::Camera(view) => {
                panel.camera = view.map(|view| ScriptCamera {
                    distance: view.distance,
                    height: view.height,
                });
            }
            ScriptEvent::Keys(keys) => panel.keys = keys,
            _ => {}
        }
    }

    fn update_network_stats(&mut self) {
        let (since, before) = self.last_traffic;
        if since.elapsed() >= STATS_PERIOD {
            let (now, seconds) = (self.client.traffic(), since.elapsed().as_secs_f64());
            self.bridge.panel.network = Some(NetworkStats {
                ping_ms: now.round_trip.as_secs_f64() * 1000.0,
                received_bytes_per_second: (now.bytes_received - before.bytes_received) as f64
                    / seconds,
                sent_bytes_per_second: (now.bytes_sent - before.bytes_sent) as f64 / seconds,
            });
            self.last_traffic = (Instant::now(), now);
        }
    }
}
