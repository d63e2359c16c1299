//! Converts version 1's messages to the current ones. Nothing is lost.

use whipcord_resources::{Edition, JsEngine};

use super::messages as v1;
use crate::record::Record;
use crate::{Audience, Batch, Change, ClientInput, Input, Tick};

impl From<v1::Record> for Record {
    fn from(record: v1::Record) -> Self {
        match record {
            v1::Record::Start(start) => Self::Start(start),
            v1::Record::Tick(tick) => Self::Tick(tick.into()),
            v1::Record::Read(lookup, found) => Self::Read(lookup, found),
            v1::Record::Log(line) => Self::Log(line),
            v1::Record::Changes(changes) => Self::Changes(upgrade_changes(changes)),
        }
    }
}

impl From<v1::Tick> for Tick {
    fn from(v1::Tick { now, moves, inputs }: v1::Tick) -> Self {
        Self {
            now,
            moves,
            inputs: inputs.into_iter().map(Into::into).collect(),
            unix_epoch: None,
            lacks_floor: false,
            max_npcs: None,
            view_delays: Vec::new(),
            camera: None,
        }
    }
}

impl From<v1::Input> for Input {
    fn from(input: v1::Input) -> Self {
        match input {
            v1::Input::Resources(resources) => {
                Self::Resources(resources.into_iter().map(Into::into).collect())
            }
            v1::Input::Command(command) => Self::Command(command),
            v1::Input::Connecting {
                connection,
                hello,
                origin,
            } => Self::Connecting {
                connection,
                hello,
                origin,
            },
            v1::Input::Adopt {
                connection,
                id,
                nickname,
                origin,
                placement,
                ready,
            } => Self::Adopt {
                connection,
                id,
                nickname,
                origin,
                placement,
                ready,
            },
            v1::Input::Loaded(id) => Self::Loaded(id),
            v1::Input::Left(connection) => Self::Left(connection),
            v1::Input::Chat(id, text) => Self::Chat(id, text),
            v1::Input::Speeding(id, speed) => Self::Speeding(id, speed),
            v1::Input::Measure => Self::Measure,
            v1::Input::ClientEvent(id, name, payload) => Self::ClientEvent(id, name, payload),
            v1::Input::Done(number, result) => Self::Done(number, result),
            v1::Input::Client(input) => Self::Client(match input {
                v1::ClientInput::Own(id) => ClientInput::Own(id),
                v1::ClientInput::Player(id, Some(player)) => {
                    ClientInput::Entity(id, Box::new((*player).into()))
                }
                v1::ClientInput::Player(id, None) => ClientInput::Gone(id),
                v1::ClientInput::Modules(resource, files) => ClientInput::Modules(resource, files),
                v1::ClientInput::Event(name, payload) => ClientInput::Event(name, payload),
                v1::ClientInput::Key(key) => ClientInput::Key(key),
            }),
            v1::Input::Test(input) => Self::Test(input),
        }
    }
}

impl From<v1::Batch> for Batch {
    fn from(
        v1::Batch {
            changes,
            last_id,
            wake_at,
            busy,
            for_game,
            for_runner,
        }: v1::Batch,
    ) -> Self {
        Self {
            changes: upgrade_changes(changes),
            owners: Default::default(),
            follows_movement: false,
            bodies: None,
            moves: Vec::new(),
            last_id,
            wake_at,
            busy,
            for_game,
            for_runner,
            key_labels: None,
        }
    }
}

/// Converts one batch's changes. A prop that only some players may see becomes two changes.
pub fn upgrade_changes(changes: Vec<v1::Change>) -> Vec<Change> {
    let mut upgraded = Vec::with_capacity(changes.len());
    for change in changes {
        let change = match change {
            v1::Change::Admit(connection, id) => Change::Admit(connection, id),
            v1::Change::Disconnect(connection, reason) => Change::Disconnect(connection, reason),
            v1::Change::Ready(id) => Change::Ready(id),
            v1::Change::Place {
                id,
                epoch,
                position,
                heading,
                dimension,
                lock,
            } => Change::Place {
                id,
                epoch,
                position,
                heading,
                dimension,
                lock,
            },
            v1::Change::Part(id, part) => Change::Update(id, part.into()),
            v1::Change::Value {
                id,
                key,
                value,
                owner_only,
            } => Change::State {
                id,
                key,
                value,
                owner_only,
            },
            v1::Change::Prop(id, None) => Change::Remove(id),
            v1::Change::Prop(id, Some((prop, audience))) => {
                upgraded.push(Change::Insert(id, Box::new(prop.into())));
                if audience == Audience::default() {
                    continue;
                }
                Change::Audience(id, audience)
            }
            v1::Change::Define(id, definition) => Change::Define(id, definition),
            v1::Change::Forget(id) => Change::Forget(id),
            v1::Change::Chat(to, line) => Change::Chat(to, line),
            v1::Change::Event(to, name, payload) => Change::Event(to, name, payload),
            v1::Change::ResourceStarted(name, client) => Change::ResourceStarted {
                name,
                client,
                edition: Edition::One,
                engine: JsEngine::Boa,
            },
            v1::Change::ResourceStopped(name) => Change::ResourceStopped(name),
            v1::Change::Request(number, request) => Change::Request(number, request),
        };
        upgraded.push(change);
    }
    upgraded
}
