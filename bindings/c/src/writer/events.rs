//! Writes the client's events, and its scripts' requests.

use whipcord_client_sync::Event;
use whipcord_client_sync::protocol::CloseCode;
use whipcord_client_sync::scripts::{Level, ScriptEvent};
use whipcord_entities::Lock;
use whipcord_entities::presentation::{Cue, CueKind};

use super::Writer;
use crate::{Array, ClientEvent, EventKind, NO_COLOR};

impl Writer<'_> {
    pub(crate) fn events(
        &self,
        events: &[Event],
        requests: &[ScriptEvent],
        close_code: CloseCode,
    ) -> Array<ClientEvent> {
        let events = events
            .iter()
            .filter_map(|event| self.event(event, close_code));
        self.collect(events.chain(requests.iter().filter_map(|request| self.request(request))))
    }

    fn plain(&self, kind: EventKind, text: &str) -> ClientEvent {
        ClientEvent {
            kind,
            text: self.text(text),
            ..ClientEvent::default()
        }
    }

    fn event(&self, event: &Event, close_code: CloseCode) -> Option<ClientEvent> {
        Some(match event {
            Event::JoinStatus(text) => self.plain(EventKind::JoinStatus, text),
            Event::Reconnected => self.plain(EventKind::Connected, ""),
            Event::Ready => self.plain(EventKind::Ready, ""),
            Event::Placed {
                position,
                heading,
                lock,
            } => ClientEvent {
                position: self.axes.point(*position),
                value: self.axes.heading(*heading).into(),
                code: match lock {
                    Lock::Free => 0,
                    Lock::Place => 1,
                    Lock::PlaceAndHeading(_) => 2,
                },
                ..self.plain(EventKind::Placed, "")
            },
            Event::Chat(line) => {
                let color = line
                    .color
                    .as_ref()
                    .and_then(|color| u32::from_str_radix(color.strip_prefix('#')?, 16).ok());
                ClientEvent {
                    name: self.text(&line.author),
                    code: color.unwrap_or(NO_COLOR),
                    ..self.plain(EventKind::Chat, &line.text)
                }
            }
            Event::Script { name, payload } => ClientEvent {
                name: self.text(name),
                text: self.json(payload),
                ..self.plain(EventKind::Script, "")
            },
            Event::Cue(cue) => self.cue(cue)?,
            Event::Resources => self.plain(EventKind::Resources, ""),
            Event::Download(progress) => ClientEvent {
                value: progress.done_bytes as f64,
                total: progress.total_bytes as f64,
                code: progress.files_left as u32,
                ..self.plain(EventKind::Download, "")
            },
            Event::FilesReady => self.plain(EventKind::FilesReady, ""),
            Event::FilesMissing(reason) => self.plain(EventKind::FilesMissing, reason),
            Event::Reconnecting {
                reason,
                attempt,
                wait,
            } => ClientEvent {
                code: *attempt,
                seconds: wait.as_secs_f64(),
                ..self.plain(EventKind::Reconnecting, reason)
            },
            Event::Closed(reason) => ClientEvent {
                code: close_code as u32,
                ..self.plain(EventKind::Closed, reason)
            },
            _ => return None,
        })
    }

    fn cue(&self, cue: &Cue) -> Option<ClientEvent> {
        Some(match &cue.kind {
            // The frame has these among its sounds and effects.
            CueKind::Sound(..) | CueKind::Burst(..) => return None,
            CueKind::Banner(text, seconds) => ClientEvent {
                seconds: *seconds,
                ..self.plain(EventKind::Banner, text)
            },
            CueKind::Shake(angle, seconds) => ClientEvent {
                value: *angle,
                seconds: *seconds,
                ..self.plain(EventKind::Shake, "")
            },
            _ => ClientEvent {
                text: self.json(cue),
                ..self.plain(EventKind::Cue, "")
            },
        })
    }

    fn request(&self, request: &ScriptEvent) -> Option<ClientEvent> {
        Some(match request {
            ScriptEvent::Log(line) => ClientEvent {
                name: self.optional_text(&line.resource),
                code: (line.level == Level::Error).into(),
                ..self.plain(EventKind::Log, &line.text)
            },
            ScriptEvent::Notification(text) => self.plain(EventKind::Notification, text),
            ScriptEvent::Keys(keys) => ClientEvent {
                text: self.json(keys),
                ..self.plain(EventKind::Keys, "")
            },
            ScriptEvent::KeyLabels(labels) => ClientEvent {
                text: self.json(labels),
                ..self.plain(EventKind::KeyLabels, "")
            },
            _ => return None,
        })
    }
}
