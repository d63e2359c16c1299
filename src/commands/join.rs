//! `whipcord join`.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use clap::Args;
use glam::DVec2;
use indicatif::{HumanBytes, ProgressBar, ProgressDrawTarget, ProgressStyle};
use whipcord_client_sync::{Client, ConnectError, ConnectOptions, Event, Progress};

use super::{frames, summary, until_unread};
use crate::Failure;
use crate::arguments::{chat_line, number, velocity};

/// Chat and effects are looked for at least this often, whatever the rate of frames.
const POLL: Duration = Duration::from_millis(50);
/// Where the summary can't be redrawn, it is printed this often at the most.
const LOGGED_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, Args)]
pub struct Join {
    /// The server, as HOST:PORT, or HOST for port 7777
    #[arg(value_name = "ADDR")]
    pub address: String,
    /// The player's nickname
    #[arg(long, value_name = "N", default_value = "player")]
    pub name: String,
    /// Leave this long after being ready [default: stay]
    #[arg(long = "for", value_name = "SECONDS", value_parser = |text: &str| number(text, 0.0, 1e9))]
    pub seconds: Option<f64>,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Frames a second
    #[arg(long, value_name = "HZ", default_value = "10", value_parser = |text: &str| number(text, 0.001, 1000.0))]
    pub rate: f64,
    /// Send a chat line once ready; one that starts with / is a command
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = chat_line)]
    pub say: Vec<String>,
    /// Walk at this velocity, in m/s
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = velocity)]
    pub walk: Option<DVec2>,
    /// What the server's playerConnecting gets as request.joinToken
    #[arg(long, value_name = "TEXT")]
    pub token: Option<String>,
    /// The key that the server must have, as it prints it at its start. It replaces the pinned one
    #[arg(long, value_name = "FINGERPRINT")]
    pub server_key: Option<String>,
}

pub fn join(arguments: &Join) -> Result<(), Failure> {
    let mut options = ConnectOptions::new(&arguments.address, &arguments.name);
    (options.join_token, options.server_key) = (arguments.token.clone(), arguments.server_key.clone());
    let mut client = Client::connect(&options).map_err(|error| {
        if let ConnectError::Options(_) = error {
            return Failure::Usage(error.to_string());
        }
        let reason = if let ConnectError::Refused(reason) = &error { reason.clone() } else { error.to_string() };
        _ = arguments.json.then(|| writeln!(io::stdout(), "{}", frames::closed(&reason, None)));
        error.into()
    })?;

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_io().build()?;
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    runtime.block_on(async { super::on_signals(move || flag.store(true, Relaxed)) })?;

    let mut printer = Printer::new(arguments.json);
    let ended = play(arguments, &mut client, &mut printer, &interrupted);
    client.leave();
    let ended = match ended {
        Ok(ended) => ended,
        Err(error) => return until_unread(Err(error)),
    };
    until_unread(printer.closed(&client, &ended.reason))?;
    if ended.was_ready {
        Ok(())
    } else {
        Err(Failure::Work(format!("the connection ended before the player was ready: {}", ended.reason)))
    }
}

struct Ended {
    reason: String,
    was_ready: bool,
}

fn play(arguments: &Join, client: &mut Client, printer: &mut Printer, interrupted: &AtomicBool) -> io::Result<Ended> {
    let period = Duration::from_secs_f64(1.0 / arguments.rate).max(if printer.is_live() {
        Duration::ZERO
    } else {
        LOGGED_EVERY
    });
    // When the next frame is due, and when to leave.
    let mut schedule: Option<(Instant, Option<Instant>)> = None;
    loop {
        for event in client.events() {
            match event {
                Event::Closed(reason) => return Ok(Ended { reason, was_ready: schedule.is_some() }),
                Event::Download(progress) => printer.download(progress),
                Event::Ready => {
                    let now = Instant::now();
                    schedule = Some((now, arguments.seconds.map(|seconds| now + Duration::from_secs_f64(seconds))));
                    arguments.walk.into_iter().for_each(|velocity| client.walk(velocity));
                    arguments.say.iter().try_for_each(|line| client.say(line)).map_err(io::Error::other)?;
                }
                event => printer.event(&event)?,
            }
        }
        let mut wake_at = Instant::now() + if schedule.is_some() { POLL } else { POLL / 10 };
        if let Some((next_frame, leave_at)) = &mut schedule {
            let (now, wall_time) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
            client.update();
            printer.effects(client)?;
            if now >= *next_frame {
                printer.frame(client, wall_time)?;
                // Frames that there was no time for are skipped, not queued.
                *next_frame += period * (now.duration_since(*next_frame).div_duration_f64(period) as u32 + 1);
            }
            if leave_at.is_some_and(|leave_at| now >= leave_at) {
                return Ok(Ended { reason: "left".into(), was_ready: true });
            }
            wake_at = wake_at.min(*next_frame).min(leave_at.unwrap_or(wake_at));
        }
        if interrupted.load(Relaxed) {
            return Ok(Ended { reason: "left".into(), was_ready: true });
        }
        std::thread::sleep(wake_at.saturating_duration_since(Instant::now()));
    }
}

enum Printer {
    Json,
    /// Redraws the summary in place, with other lines above it.
    Terminal(ProgressBar),
    Plain,
}

impl Printer {
    fn new(json: bool) -> Self {
        match () {
            () if json => Self::Json,
            () if io::stdout().is_terminal() => {
                Self::Terminal(ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout()))
            }
            () => Self::Plain,
        }
    }

    fn is_live(&self) -> bool {
        !matches!(self, Self::Plain)
    }

    fn line(&self, text: impl std::fmt::Display) -> io::Result<()> {
        let write = || io::stdout().write_all(format!("{text}\n").as_bytes());
        if let Self::Terminal(bar) = self { bar.suspend(write) } else { write() }
    }

    fn redraw(&self, template: &str, message: String) {
        if let (Self::Terminal(bar), Ok(style)) = (self, ProgressStyle::with_template(template)) {
            bar.set_style(style);
            bar.set_message(message);
        }
    }

    fn download(&self, progress: Progress) {
        if let Self::Terminal(bar) = self {
            bar.update(|state| (state.set_len(progress.total_bytes), state.set_pos(progress.done_bytes)).1);
        }
        self.redraw(
            "downloading {wide_bar} {bytes}/{total_bytes}, {msg}",
            format!("{} files left", progress.files_left),
        );
    }

    fn event(&self, event: &Event) -> io::Result<()> {
        let text = if let Self::Json = self {
            frames::event(event).map(|json| json.to_string())
        } else {
            summary::event(event)
        };
        text.map_or(Ok(()), |text| self.line(text))
    }

    fn effects(&self, client: &Client) -> io::Result<()> {
        client.scene().effects().iter().try_for_each(|effect| match self {
            Self::Json => self.line(frames::effect(effect)),
            _ => self.line(summary::effect(client.scene(), effect)),
        })
    }

    fn frame(&self, client: &Client, wall_time: f64) -> io::Result<()> {
        if let Self::Json = self {
            return self.line(frames::frame(client.scene(), wall_time));
        }
        let (scene, traffic) = (client.scene(), client.traffic());
        let (ping, received) = (traffic.round_trip.as_millis(), HumanBytes(traffic.bytes_received));
        let text = format!(
            "server time {:.1} s, ping {ping} ms, {received} received\n{}\n",
            scene.server_time(),
            summary::scene(scene)
        );
        if self.is_live() { Ok(()).inspect(|()| self.redraw("{msg}", text)) } else { self.line(text) }
    }

    fn closed(&mut self, client: &Client, reason: &str) -> io::Result<()> {
        if let Self::Terminal(bar) = self {
            bar.abandon();
            *self = Self::Plain;
        }
        match self {
            Self::Json => self.line(frames::closed(reason, Some(client.traffic()))),
            _ => self.line(format_args!("closed: {reason}")),
        }
    }
}
