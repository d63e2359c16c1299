//! Converts the current messages to version 1's. What version 1 has no way to say is left out.

use std::collections::{BTreeSet, HashMap};

use whipcord_entities::{Entity, Id};
use whipcord_motion::AnimationState;
use whipcord_protocol::v1::{PlayerPart, PlayerState, PropState, chat_parts};

use super::messages as v1;
use crate::record::Record;
use crate::{Audience, Batch, Change, ClientInput, Input, Response, Tick};

impl From<Tick> for v1::Tick {
    fn from(
        Tick {
            now, moves, inputs, ..
        }: Tick,
    ) -> Self {
        Self {
            now,
            moves,
            inputs: inputs.into_iter().filter_map(input).collect(),
        }
    }
}

fn input(input: Input) -> Option<v1::Input> {
    Some(match input {
        Input::Resources(loaded) => {
            v1::Input::Resources(loaded.into_iter().map(|loaded| loaded.resource).collect())
        }
        Input::Command(command) => v1::Input::Command(command),
        Input::Connecting {
            connection,
            hello,
            origin,
        } => v1::Input::Connecting {
            connection,
            hello,
            origin,
        },
        Input::Adopt {
            connection,
            id,
            nickname,
            origin,
            placement,
            ready,
        } => v1::Input::Adopt {
            connection,
            id,
            nickname,
            origin,
            placement,
            ready,
        },
        Input::Loaded(id) => v1::Input::Loaded(id),
        Input::Left(connection) => v1::Input::Left(connection),
        Input::Chat(id, text) => v1::Input::Chat(id, text),
        Input::Speeding(id, speed) => v1::Input::Speeding(id, speed),
        Input::Blocked(..)
        | Input::FellOut(_)
        | Input::Choice(..)
        | Input::Permissions(_)
        | Input::Bans(_)
        | Input::Help
        | Input::Wake
        | Input::Fetched(_) => return None,
        Input::Measure => v1::Input::Measure,
        Input::ClientEvent(id, name, payload) => v1::Input::ClientEvent(id, name, payload),
        Input::Done(number, result) => v1::Input::Done(number, result),
        Input::Redirected(number, response) => {
            v1::Input::Done(number, Ok(Response::Http(response)))
        }
        Input::Client(input) => v1::Input::Client(match input {
            ClientInput::Own(id) => v1::ClientInput::Own(id),
            ClientInput::Entity(id, entity) => {
                // Version 1 has no definitions here, so nothing may play.
                let mut player = PlayerState::from_entity(&entity).filter(|_| !entity.is_npc())?;
                player.performance = AnimationState {
                    held: player.performance.held,
                    ..AnimationState::default()
                };
                v1::ClientInput::Player(id, Some(Box::new(player)))
            }
            ClientInput::Gone(id) => v1::ClientInput::Player(id, None),
            ClientInput::Modules(resource, files) => v1::ClientInput::Modules(resource, files),
            ClientInput::Event(name, payload) => v1::ClientInput::Event(name, payload),
            ClientInput::Key(key) => v1::ClientInput::Key(key),
            ClientInput::Define(..)
            | ClientInput::Forget(_)
            | ClientInput::ServerVersion(_)
            | ClientInput::Prop(..)
            | ClientInput::PropShown(..)
            | ClientInput::PropGone(_)
            | ClientInput::Asset(..)
            | ClientInput::SharedAnimations(_)
            | ClientInput::KeyUp(_)
            | ClientInput::WebEvent(..)
            | ClientInput::Files(_)
            | ClientInput::Sky(_)
            | ClientInput::Mesh(..) => {
                return None;
            }
        }),
        Input::Test(input) => v1::Input::Test(input),
    })
}

/// Converts one script host's batches to version 1, in order.
///
/// Version 1 repeats a whole prop whenever any part of it changes, so this keeps a copy of what the
/// scripts have made.
#[derive(Debug, Default)]
pub struct Downgrader {
    made: HashMap<Id, (Entity, Audience)>,
}

impl Downgrader {
    /// Converts the next batch.
    pub fn batch(
        &mut self,
        Batch {
            changes,
            owners: _,
            follows_movement: _,
            bodies: _,
            moves: _,
            last_id,
            wake_at,
            busy,
            for_game,
            for_runner,
            key_labels: _,
        }: Batch,
    ) -> v1::Batch {
        v1::Batch {
            changes: self.changes(changes),
            last_id,
            wake_at,
            busy,
            for_game,
            for_runner,
        }
    }

    /// Converts the next batch's changes.
    pub fn changes(&mut self, changes: Vec<Change>) -> Vec<v1::Change> {
        let mut touched = BTreeSet::new();
        let mut converted = Vec::new();
        for change in changes {
            match self.change(change, &mut touched) {
                Some(v1::Change::Chat(to, line)) => {
                    let parts = chat_parts(&line).into_iter();
                    converted.extend(parts.map(|part| v1::Change::Chat(to, part)));
                }
                other => converted.extend(other),
            }
        }
        let props = touched
            .into_iter()
            .filter_map(|id| match self.made.get(&id) {
                Some((entity, audience)) => Some(v1::Change::Prop(
                    id,
                    Some((PropState::from_entity(entity)?, audience.clone())),
                )),
                None => Some(v1::Change::Prop(id, None)),
            });
        // Version 1 has the props by rising id, after everything else but the definitions that are
        // forgotten.
        let end = converted
            .iter()
            .rposition(|change| !matches!(change, v1::Change::Forget(_)))
            .map_or(0, |last| last + 1);
        converted.splice(end..end, props);
        converted
    }

    pub(crate) fn record(&mut self, record: Record) -> Option<v1::Record> {
        Some(match record {
            Record::Start(start) => {
                self.made.clear();
                v1::Record::Start(start)
            }
            Record::Tick(tick) => v1::Record::Tick(tick.into()),
            Record::Read(lookup, found) => v1::Record::Read(lookup, found),
            Record::Log(line) => v1::Record::Log(line),
            Record::Changes(changes) => v1::Record::Changes(self.changes(changes)),
            Record::LimitedToVersion1 => return None,
        })
    }

    /// A change to an entity that a script made is applied to the copy and noted in `touched`, and
    /// returns nothing.
    fn change(&mut self, change: Change, touched: &mut BTreeSet<Id>) -> Option<v1::Change> {
        Some(match change {
            Change::Insert(id, entity) => {
                self.made.insert(id, (*entity, Audience::default()));
                touched.insert(id);
                return None;
            }
            Change::Remove(id) => {
                self.made.remove(&id);
                touched.insert(id);
                return None;
            }
            Change::Audience(id, audience) => {
                self.made.get_mut(&id)?.1 = audience;
                touched.insert(id);
                return None;
            }
            Change::Update(id, part) => match self.made.get_mut(&id) {
                Some((entity, _)) => {
                    entity.apply(part);
                    touched.insert(id);
                    return None;
                }
                None => v1::Change::Part(id, PlayerPart::from_part(part)?),
            },
            Change::State { id, .. } | Change::Place { id, .. } if self.made.contains_key(&id) => {
                return None;
            }
            Change::State {
                id,
                key,
                value,
                owner_only,
            } => v1::Change::Value {
                id,
                key,
                value,
                owner_only,
            },
            Change::Place {
                id,
                epoch,
                position,
                heading,
                dimension,
                lock,
            } => v1::Change::Place {
                id,
                epoch,
                position,
                heading,
                dimension,
                lock,
            },
            Change::Admit(connection, id) => v1::Change::Admit(connection, id),
            Change::Disconnect(connection, reason) => v1::Change::Disconnect(connection, reason),
            Change::JoinStatus(..) => return None,
            Change::Wind(_)
            | Change::SharedAnimations(_)
            | Change::Asset(_, whipcord_motion::Asset::Rig(_)) => return None,
            Change::Asset(id, whipcord_motion::Asset::Clips(definition, _)) => {
                v1::Change::Define(id, definition)
            }
            Change::Ready(id) => v1::Change::Ready(id),
            Change::Define(id, definition) => v1::Change::Define(id, definition),
            Change::Forget(id) => v1::Change::Forget(id),
            Change::Chat(to, line) => v1::Change::Chat(to, line),
            Change::Event(to, name, payload) => v1::Change::Event(to, name, payload),
            Change::ResourceStarted { name, client, .. } => {
                v1::Change::ResourceStarted(name, client)
            }
            Change::ResourceStopped(name) => v1::Change::ResourceStopped(name),
            Change::Request(number, request) => v1::Change::Request(number, request),
            Change::Fetch(..) | Change::Cue(..) | Change::Bans(_) => return None,
        })
    }
}
