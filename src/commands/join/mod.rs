//! `whipcord join`.

mod printer;

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use clap::Args;
use glam::DVec2;
use whipcord_client_sync::scripts::{ClientScripts, ScriptEvent};
use whipcord_client_sync::{Client, ConnectError, Event, Reconnect};

use self::printer::Printer;
use super::connect::PlayerArguments;
use super::{frames, ignore_broken_pipe, interrupt_flag};
use crate::Failure;
use crate::arguments::{chat_line, number, velocity};

/// Chat, effects and client scripts are handled at least this often, whatever the frame rate.
const POLL: Duration = Duration::from_millis(20);
/// Where the summary can't be redrawn, it is printed this often at the most.
const LOGGED_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, Args)]
pub struct Join {
    #[command(flatten)]
    pub player: PlayerArguments,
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
    /// Press a key once, as soon as a client script has bound it
    #[arg(long, value_name = "KEY")]
    pub press: Vec<String>,
    /// Come back when the connection is lost or the server restarts
    #[arg(long)]
    pub reconnect: bool,
}

pub fn join(arguments: &Join) -> Result<(), Failure> {
    let mut options = arguments.player.options();
    options.reconnect = arguments.reconnect.then(Reconnect::default);
    let mut printer = Printer::new(arguments.json);
    // If the output is closed, the next line to be printed ends the command.
    let on_status = |text: &str| _ = printer.event(&Event::JoinStatus(text.into()));
    let mut client = Client::connect_with_status(&options, on_status).map_err(|error| {
        if let ConnectError::Options(_) = error {
            return Failure::Usage(error.to_string());
        }
        let reason = if let ConnectError::Refused(reason) = &error {
            reason.clone()
        } else {
            error.to_string()
        };
        if arguments.json {
            _ = writeln!(io::stdout(), "{}", frames::closed(&reason, None));
        }
        error.into()
    })?;

    let (_signals, interrupted) = interrupt_flag()?;

    let ended = play(arguments, &mut client, &mut printer, &interrupted);
    client.leave();
    let ended = match ended {
        Ok(ended) => ended,
        Err(error) => return ignore_broken_pipe(Err(error)),
    };
    ignore_broken_pipe(printer.closed(&client, &ended.reason))?;
    if ended.was_ready {
        Ok(())
    } else {
        Err(Failure::Work(format!(
            "the connection ended before the player was ready: {}",
            ended.reason
        )))
    }
}

struct Ended {
    reason: String,
    was_ready: bool,
}

fn play(
    arguments: &Join,
    client: &mut Client,
    printer: &mut Printer,
    interrupted: &AtomicBool,
) -> io::Result<Ended> {
    let period = Duration::from_secs_f64(1.0 / arguments.rate).max(if printer.is_live() {
        Duration::ZERO
    } else {
        LOGGED_EVERY
    });
    // When the next frame is due, and when to leave.
    let mut schedule: Option<(Instant, Option<Instant>)> = None;
    let mut scripts = ClientScripts::new(super::serve::launcher()?);
    let mut unpressed: Vec<String> = arguments
        .press
        .iter()
        .map(|key| key.to_lowercase())
        .collect();
    loop {
        let events = client.events();
        for event in scripts.update(client, &events) {
            if let ScriptEvent::Keys(bound) = &event {
                unpressed
                    .extract_if(.., |key| bound.contains(key))
                    .for_each(|key| scripts.press(&key));
            }
            printer.script_event(&event)?;
        }
        for event in events {
            match event {
                Event::Closed(reason) => {
                    return Ok(Ended {
                        reason,
                        was_ready: schedule.is_some(),
                    });
                }
                Event::Download(progress) => printer.download(progress),
                Event::Ready => {
                    if let Some(velocity) = arguments.walk {
                        client.walk(velocity);
                    }
                    // After a reconnection the player walks on, but the clock and the chat lines don't start again.
                    if schedule.is_none() {
                        let now = Instant::now();
                        let leave_at = arguments
                            .seconds
                            .map(|seconds| now + Duration::from_secs_f64(seconds));
                        schedule = Some((now, leave_at));
                        for line in &arguments.say {
                            client.say(line).map_err(io::Error::other)?;
                        }
                    }
                }
                event => printer.event(&event)?,
            }
        }
        let mut wake_at = Instant::now() + if schedule.is_some() { POLL } else { POLL / 4 };
        if let Some((next_frame, leave_at)) = &mut schedule {
            let (now, wall_time) = (
                Instant::now(),
                SystemTime::UNIX_EPOCH
                    .elapsed()
                    .unwrap_or_default()
                    .as_secs_f64(),
            );
            client.update();
            printer.effects(client)?;
            if now >= *next_frame {
                printer.frame(client, wall_time)?;
                // Frames that there was no time for are skipped, not queued.
                *next_frame +=
                    period * (now.duration_since(*next_frame).div_duration_f64(period) as u32 + 1);
            }
            if leave_at.is_some_and(|leave_at| now >= leave_at) {
                return Ok(Ended {
                    reason: "left".into(),
                    was_ready: true,
                });
            }
            wake_at = wake_at.min(*next_frame).min(leave_at.unwrap_or(wake_at));
        }
        if interrupted.load(Relaxed) {
            return Ok(Ended {
                reason: "left".into(),
                was_ready: true,
            });
        }
        std::thread::sleep(wake_at.saturating_duration_since(Instant::now()));
    }
}
