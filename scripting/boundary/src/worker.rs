//! The messages between a browser's client and the page's supervisor of its script worker.
//!
//! Each starts with a byte that says what it is. The frames inside are like the [`pipe`]'s. Both
//! ends are files of one build of the page, so there is no version to agree on.
//!
//! | To the page | Then |
//! |---|---|
//! | 0, stop the worker | nothing |
//! | 1, replace the worker | a byte for the languages (1 for JavaScript, plus 2 for Lua), and the set-up's frame |
//! | 2, run a tick | the tick's frame |
//!
//! | From the page | Then |
//! |---|---|
//! | 0, output | the frame of an [`Output`] |
//! | 1, 2 or 3: the worker hung, ran out of memory or crashed | the running account as two bytes, low byte first, and a text |
//! | 4, scripts can't run here | a text that says why |

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use whipcord_entities::text::escape_controls;
use whipcord_entities::{DEFAULT_DIMENSION, Entity, Id, Lock, Movement, Part};
use whipcord_protocol::v2::embedded;
use whipcord_protocol::{ChatLine, frame, named_frame};
use whipcord_resources::Language;

use crate::pipe;
use crate::roster::{Failure, Roster};
use crate::{Batch, Change, ForGame, LogLine, Notice, ProcessEvent, Setup, Tick};

/// The languages that a worker has engines for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Languages(u8);

impl Languages {
    /// These languages and one more.
    pub fn with(self, language: Language) -> Self {
        match language {
            Language::JavaScript => Self(self.0 | 1),
            Language::Lua => Self(self.0 | 2),
        }
    }
}

/// What a worker sends. It has only what a client uses of a [`Notice`] or a [`Batch`], because
/// every player downloads the code that reads it.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are as in `Notice` and `Batch`")]
pub enum Output {
    Log(LogLine),
    Account(u16, String),
    Intent(String, bool),
    Batch(ClientBatch),
}

impl Output {
    /// This output as a frame.
    pub fn frame(&self) -> Vec<u8> {
        named_frame(self).into()
    }
}

/// The part of a [`Batch`] that a client uses.
#[derive(Debug, Serialize, Deserialize)]
pub struct ClientBatch {
    changes: Vec<ClientChange>,
    #[serde(with = "crate::tick::compact_moves")]
    moves: Vec<(Id, u32, Movement)>,
    wake_at: Option<f64>,
    for_game: Vec<ForGame>,
    key_labels: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Serialize, Deserialize)]
enum ClientChange {
    Event(String, String),
    Chat(ChatLine),
    Insert(Id, #[serde(with = "embedded")] Box<Entity>),
    Update(Id, #[serde(with = "embedded")] Part),
    Remove(Id),
    Cue(#[serde(with = "embedded")] whipcord_entities::presentation::Cue),
    /// A local NPC's epoch, position and heading.
    Place(Id, u32, Option<[f64; 3]>, Option<f64>),
}

impl From<Batch> for ClientBatch {
    fn from(batch: Batch) -> Self {
        let changes = batch.changes.into_iter().filter_map(|change| match change {
            Change::Event(_, name, payload) => Some(ClientChange::Event(name, payload)),
            Change::Chat(_, line) => Some(ClientChange::Chat(line)),
            Change::Insert(id, entity) => Some(ClientChange::Insert(id, entity)),
            Change::Update(id, part) => Some(ClientChange::Update(id, part)),
            Change::Cue(_, cue) => Some(ClientChange::Cue(cue)),
            Change::Remove(id) => Some(ClientChange::Remove(id)),
            Change::Place {
                id,
                epoch,
                position,
                heading,
                ..
            } => Some(ClientChange::Place(
                id,
                epoch,
                position.map(Into::into),
                heading,
            )),
            _ => None,
        });
        Self {
            changes: changes.collect(),
            moves: batch.moves,
            wake_at: batch.wake_at,
            for_game: batch.for_game,
            key_labels: batch.key_labels,
        }
    }
}

impl From<ClientBatch> for Batch {
    fn from(batch: ClientBatch) -> Self {
        let changes = batch.changes.into_iter().map(|message| match message {
            ClientChange::Event(name, payload) => Change::Event(None, name, payload),
            ClientChange::Chat(line) => Change::Chat(None, line),
            ClientChange::Insert(id, entity) => Change::Insert(id, entity),
            ClientChange::Update(id, part) => Change::Update(id, part),
            ClientChange::Cue(cue) => Change::Cue(Vec::new(), cue),
            ClientChange::Remove(id) => Change::Remove(id),
            ClientChange::Place(id, epoch, position, heading) => Change::Place {
                id,
                epoch,
                position: position.map(Into::into),
                heading,
                dimension: DEFAULT_DIMENSION,
                lock: Lock::Free,
            },
        });
        Self {
            changes: changes.collect(),
            moves: batch.moves,
            wake_at: batch.wake_at,
            for_game: batch.for_game,
            key_labels: batch.key_labels,
            ..Self::default()
        }
    }
}

/// Reads the set-up's frame, in the worker.
pub fn read_setup(mut frame: &[u8]) -> io::Result<Setup> {
    pipe::read(&mut frame)
}

/// Reads a tick's frame, in the worker.
pub fn read_tick(mut frame: &[u8]) -> io::Result<Tick> {
    pipe::read(&mut frame)
}

/// What a message from the page says.
#[derive(Debug)]
pub enum Report {
    /// The same as a script process reports.
    Event(ProcessEvent),
    /// No worker can be started, for this reason.
    Unavailable(String),
}

/// The client's end of one worker. It writes and reads the messages, and the page carries them.
#[derive(Debug)]
pub struct WorkerLink {
    roster: Roster,
}

impl WorkerLink {
    /// Returns the link to a new worker, and the message that starts it in place of any other.
    pub fn start(languages: Languages, setup: &Setup) -> (Self, Vec<u8>) {
        let frame = frame(setup);
        let roster = Roster::default();
        (Self { roster }, [&[1, languages.0], &frame[..]].concat())
    }

    /// The message for a tick. Wait for its batch before sending the next one.
    pub fn tick(tick: &Tick) -> Vec<u8> {
        [&[2], &named_frame(tick)[..]].concat()
    }

    /// The message that ends the worker.
    pub fn stop() -> Vec<u8> {
        vec![0]
    }

    /// Reads a message from the page. One that makes no sense counts as a crash.
    pub fn receive(&mut self, message: &[u8]) -> Option<Report> {
        let text = |bytes| escape_controls(&String::from_utf8_lossy(bytes)).into_owned();
        match message {
            [0, frame @ ..] => self.read_output(frame),
            [kind @ 1..=3, low, high, how @ ..] => {
                let failure = match kind {
                    1 => Failure::Time,
                    2 => Failure::Memory,
                    _ => Failure::Crash(text(how)),
                };
                Some(self.died(u16::from_le_bytes([*low, *high]), &failure))
            }
            [4, cause @ ..] => Some(Report::Unavailable(text(cause))),
            _ => Some(self.died(0, &Failure::Crash("an unknown message".into()))),
        }
    }

    fn read_output(&mut self, mut frame: &[u8]) -> Option<Report> {
        match pipe::read(&mut frame) {
            Ok(Output::Batch(batch)) => {
                return Some(Report::Event(ProcessEvent::Batch(batch.into())));
            }
            Ok(Output::Log(line)) => return Some(Report::Event(ProcessEvent::Log(line))),
            Ok(Output::Account(account, name)) => self.roster.note(Notice::Account(account, name)),
            Ok(Output::Intent(name, runs)) => self.roster.note(Notice::Intent(name, runs)),
            Err(error) => return Some(self.died(0, &Failure::Crash(error.to_string()))),
        }
        None
    }

    fn died(&self, running: u16, failure: &Failure) -> Report {
        Report::Event(ProcessEvent::Died(self.roster.death(running, failure)))
    }
}
