//! A player on a server, seen and driven through a page.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use glam::DVec2;
use whipcord_client_sync::scripts::{ClientScripts, Launcher, Level, LogLine, ScriptEvent};
use whipcord_client_sync::{Client, ConnectError, ConnectOptions, Event};
use whipcord_viewer_core::{Feeds, Input, Models, Origin, Picture, Status, Steering, TrafficMeter};

use crate::bridge::Bridge;

/// Client scripts and movement are updated at least this often, even while no page asks for frames.
const IDLE_FRAME: Duration = Duration::from_millis(33);
/// After a failure, how long to wait for a page to open so that it can show the reason.
const ENDING_TIMEOUT: Duration = Duration::from_secs(15);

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

/// The further options of [`Player::run_with`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// When the connection ends, the page offers to join again, and the player runs until `stop` is set.
    pub can_rejoin: bool,
    /// The log of a server in this process, for the inspector.
    pub server_log: Option<Receiver<LogLine>>,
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
    pub fn run(self, bridge: Bridge, stop: &AtomicBool, on_end: impl FnOnce(&Ending)) -> Ending {
        let mut on_end = Some(on_end);
        self.run_with(bridge, stop, &RunOptions::default(), |ending| {
            if let Some(on_end) = on_end.take() {
                on_end(ending);
            }
        })
    }

    /// Like [`run`](Self::run), with further options. It calls `on_end` each time that a connection ends, and returns the
    /// last ending.
    pub fn run_with(
        mut self,
        mut bridge: Bridge,
        stop: &AtomicBool,
        options: &RunOptions,
        mut on_end: impl FnMut(&Ending),
    ) -> Ending {
        self.options.watch_for_silence = true;
        bridge.panel.title.clone_from(&self.options.address);
        // Pages keep their props between connections, so the models' versions have to go on counting.
        let mut models = Models::default();
        loop {
            let ending = match connect(&self.options, &mut bridge) {
                Ok(client) => {
                    let ending = Session::new(&mut self, client, &mut bridge, &mut models)
                        .run(stop, options);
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
            if !(options.can_rejoin && self.wait_for_rejoin(&mut bridge, stop, options)) {
                bridge.close(|waited| {
                    !ending.is_success && waited < ENDING_TIMEOUT && !stop.load(Relaxed)
                });
                return ending;
            }
            bridge.panel.start_again();
        }
    }

    /// Shows the ending until a page asks to join again. Returns `false` if `stop` is set first.
    fn wait_for_rejoin(
        &self,
        bridge: &mut Bridge,
        stop: &AtomicBool,
        options: &RunOptions,
    ) -> bool {
        bridge.panel.can_rejoin = true;
        while !stop.load(Relaxed) && !bridge.wants_rejoin {
            bridge.show(None);
            bridge.wait(IDLE_FRAME);
            self.read_server_log(options, &mut bridge.feeds);
        }
        (bridge.panel.can_rejoin, bridge.wants_rejoin) = (false, false);
        !stop.load(Relaxed)
    }

    fn read_server_log(&self, options: &RunOptions, feeds: &mut Feeds) {
        for line in self.server_errors.iter().flat_map(Receiver::try_iter) {
            feeds.log(Origin::Server, Level::Error, &line);
        }
        for line in options.server_log.iter().flat_map(Receiver::try_iter) {
            feeds.log(Origin::Server, line.level, &line.to_string());
        }
    }
}

/// Connects on another thread, so that the page gets its frames in the meantime.
fn connect(options: &ConnectOptions, bridge: &mut Bridge) -> Result<Client, ConnectError> {
    let status = Mutex::new(None);
    let latest = || status.lock().unwrap_or_else(PoisonError::into_inner);
    std::thread::scope(|scope| {
        let on_status = |text: &str| *latest() = Some(text.to_owned());
        let connecting = scope.spawn(move || Client::connect_with_status(options, on_status));
        while !connecting.is_finished() {
            bridge.wait(IDLE_FRAME / 4);
            bridge.panel.join_status.clone_from(&latest());
            bridge.show(None);
        }
        connecting
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Session<'a> {
    player: &'a mut Player,
    client: Client,
    scripts: ClientScripts,
    bridge: &'a mut Bridge,
    steering: Steering,
    models: &'a mut Models,
    last_step: Instant,
    started: Instant,
    meter: TrafficMeter,
}

impl<'a> Session<'a> {
    fn new(
        player: &'a mut Player,
        client: Client,
        bridge: &'a mut Bridge,
        models: &'a mut Models,
    ) -> Self {
        client.with_replica(|replica| bridge.panel.admit(replica));
        bridge.forget_world();
        let now = Instant::now();
        Self {
            scripts: ClientScripts::new(player.launcher.clone()),
            steering: Steering::default(),
            models,
            last_step: now,
            started: now,
            meter: TrafficMeter::default(),
            player,
            client,
            bridge,
        }
    }

    fn run(mut self, stop: &AtomicBool, options: &RunOptions) -> Ending {
        while !stop.load(Relaxed) {
            let inputs = self.bridge.wait(IDLE_FRAME);
            // Move first: the time that has passed was spent with the keys as they were before these inputs.
            let seconds = std::mem::replace(&mut self.last_step, Instant::now())
                .elapsed()
                .as_secs_f64();
            let heading = self.client.movement().heading;
            if let Some((velocity, heading)) = self.steering.step(heading, seconds) {
                self.client.walk_facing(velocity, heading);
            }
            if std::mem::take(&mut self.bridge.wants_jump) {
                self.client.jump();
            }
            self.steering.face(self.bridge.facing);
            for input in std::mem::take(&mut self.bridge.player_inputs) {
                self.scripts.give(input, &self.client);
            }
            for input in inputs {
                self.apply_input(input);
            }

            let events = self.client.events();
            self.bridge.feeds.add_effects(self.client.update());
            for event in &events {
                self.on_client_event(event);
            }
            for event in self.scripts.update(&self.client, &events) {
                self.on_script_event(event);
            }
            self.player.read_server_log(options, &mut self.bridge.feeds);
            let is_playing = self.bridge.panel.status == Status::Playing;
            if let Some(Event::Closed(reason)) = events.last() {
                return Ending {
                    reason: reason.clone(),
                    is_success: is_playing,
                };
            }
            self.update_network_stats();
            self.bridge.panel.is_server_silent = self.client.is_server_silent();
            if self.bridge.wants_frame() {
                let (client, scene) = (&self.client, self.client.scene());
                let room = client.with_replica(|replica| self.bridge.camera?.room(replica, scene));
                self.bridge.show(
                    is_playing
                        .then(|| Picture::of_scene(scene, self.models).with_camera_room(room))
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
            Input::Press { key } => {
                self.client.interact(&key);
                self.scripts.press(&key);
            }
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
        let (bridge, client) = (&mut *self.bridge, &self.client);
        bridge.panel.apply_event(event);
        bridge
            .feeds
            .add_event(event, client.scene(), client.version());
        client.with_replica(|replica| self.models.apply_event(event, replica));
    }

    fn on_script_event(&mut self, event: ScriptEvent) {
        if let ScriptEvent::Log(line) = &event {
            (self.player.on_log)(line);
        }
        self.bridge.feeds.add_script_event(&event);
        self.bridge.panel.apply_script_event(event);
    }

    fn update_network_stats(&mut self) {
        let traffic = self.client.traffic();
        self.meter.measure(
            self.started.elapsed().as_secs_f64(),
            [traffic.bytes_received, traffic.bytes_sent],
            traffic.round_trip.as_secs_f64(),
            &mut self.bridge.panel,
        );
    }
}
