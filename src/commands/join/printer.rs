//! What `join` prints, for a program, a terminal or a log.

use std::io::{self, IsTerminal, Write};

use indicatif::{HumanBytes, ProgressBar, ProgressDrawTarget, ProgressStyle};
use whipcord_client_sync::scripts::ScriptEvent;
use whipcord_client_sync::{Client, Event, Progress};

use crate::commands::{frames, summary};

pub enum Printer {
    Json,
    /// Redraws the summary in place, with other lines above it.
    Terminal(ProgressBar),
    Plain,
}

impl Printer {
    pub fn new(json: bool) -> Self {
        if json {
            Self::Json
        } else if io::stdout().is_terminal() {
            Self::Terminal(ProgressBar::with_draw_target(
                None,
                ProgressDrawTarget::stdout(),
            ))
        } else {
            Self::Plain
        }
    }

    pub fn is_live(&self) -> bool {
        !matches!(self, Self::Plain)
    }

    fn line(&self, text: impl std::fmt::Display) -> io::Result<()> {
        let text = if let Self::Json = self {
            frames::without_controls(&text.to_string())
        } else {
            text.to_string()
        };
        let write = || io::stdout().write_all(format!("{text}\n").as_bytes());
        if let Self::Terminal(bar) = self {
            bar.suspend(write)
        } else {
            write()
        }
    }

    fn redraw(&self, template: &str, message: String) {
        if let (Self::Terminal(bar), Ok(style)) = (self, ProgressStyle::with_template(template)) {
            bar.set_style(style);
            bar.set_message(message);
        }
    }

    pub fn download(&self, progress: Progress) {
        if let Self::Terminal(bar) = self {
            bar.update(|state| {
                state.set_len(progress.total_bytes);
                state.set_pos(progress.done_bytes);
            });
        }
        self.redraw(
            "downloading {wide_bar} {bytes}/{total_bytes}, {msg}",
            format!("{} files left", progress.files_left),
        );
    }

    pub fn event(&self, event: &Event) -> io::Result<()> {
        let text = if let Self::Json = self {
            frames::event(event).map(|json| json.to_string())
        } else {
            summary::event(event)
        };
        text.map_or(Ok(()), |text| self.line(text))
    }

    pub fn script_event(&self, event: &ScriptEvent) -> io::Result<()> {
        let text = if let Self::Json = self {
            frames::script_event(event).map(|json| json.to_string())
        } else {
            summary::script_event(event)
        };
        text.map_or(Ok(()), |text| self.line(text))
    }

    pub fn effects(&self, client: &Client) -> io::Result<()> {
        client
            .scene()
            .effects()
            .iter()
            .try_for_each(|effect| match self {
                Self::Json => self.line(frames::effect(effect)),
                _ => self.line(summary::effect(client.scene(), effect)),
            })
    }

    pub fn frame(&self, client: &Client, wall_time: f64) -> io::Result<()> {
        if let Self::Json = self {
            return self.line(frames::frame(client.scene(), wall_time));
        }
        let (scene, traffic) = (client.scene(), client.traffic());
        let (ping, received) = (
            traffic.round_trip.as_millis(),
            HumanBytes(traffic.bytes_received),
        );
        let text = format!(
            "server time {:.1} s, ping {ping} ms, {received} received\n{}\n",
            scene.server_time(),
            summary::scene(scene)
        );
        if self.is_live() {
            self.redraw("{msg}", text);
            Ok(())
        } else {
            self.line(text)
        }
    }

    pub fn closed(&mut self, client: &Client, reason: &str) -> io::Result<()> {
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
