//! What the scripts did, applied to the mirror; and what is undone when they are lost.

use glam::DVec3;
use whipcord_protocol::{
    Id, Lock, PartKey, PlayerPart, PlayerState, ServerMessage, TAG_TURN_BITS, Welcome, frame,
};
use whipcord_scripting::{Batch, Change, ConnectionId, Input, Level};

use super::peer::{Peer, Stage};
use super::{Hub, Output, Published};

/// How many events are kept for a client that has not loaded yet.
const MOST_HELD_EVENTS: usize = 512;

impl Hub {
    /// Takes the scripts' answer to the last [`Output::Tick`].
    pub fn apply(&mut self, now: f64, batch: Batch) {
        let scripts = &mut self.scripts;
        (
            scripts.working,
            scripts.busy,
            scripts.wake_at,
            scripts.last_id,
        ) = (false, batch.busy, batch.wake_at, batch.last_id);
        scripts.has_started |= !batch.busy;
        // Messages go last, so that each finds the world as the whole tick left it.
        let is_message = |change: &Change| {
            matches!(
                change,
                Change::Chat(..) | Change::Event(..) | Change::Ready(_) | Change::Disconnect(..)
            )
        };
        let (messages, changes): (Vec<_>, Vec<_>) = batch.changes.into_iter().partition(is_message);
        changes
            .into_iter()
            .chain(messages)
            .for_each(|change| self.change(now, change));
    }

    fn change(&mut self, now: f64, change: Change) {
        match change {
            Change::Admit(connection, id) => self.admit(now, connection, id),
            Change::Disconnect(connection, reason) => self.disconnect(connection, &reason),
            Change::Ready(id) => {
                for peer in self.audience(Some(id)) {
                    peer.stage = Stage::Playing {
                        id,
                        loaded: true,
                        ready: true,
                    };
                    peer.view.push_message(frame(&ServerMessage::Ready));
                }
            }
            Change::Place {
                id,
                epoch,
                position,
                heading,
                dimension,
                lock,
            } => self.place(now, id, |placement| {
                (placement.epoch, placement.dimension, placement.lock) = (epoch, dimension, lock);
                let movement = &mut placement.movement;
                (movement.position, movement.heading) = (
                    position.unwrap_or(movement.position),
                    heading.unwrap_or(movement.heading),
                );
            }),
            Change::Part(id, part) => self
                .mirror
                .players
                .get_mut(&id)
                .map_or((), |player| player.apply(part)),
            Change::Value {
                id,
                key,
                value,
                owner_only,
            } => self.set_value(id, key, value, owner_only),
            Change::Prop(id, prop) => self.mirror.set_prop(id, prop),
            Change::Define(id, definition) => {
                _ = self
                    .mirror
                    .definitions
                    .insert(id, frame(&ServerMessage::Define(id, definition)))
            }
            Change::Forget(id) => {
                self.mirror.definitions.remove(&id);
                self.peers
                    .values_mut()
                    .for_each(|peer| peer.view.forget(id));
            }
            Change::Chat(to, line) => {
                let message = frame(&ServerMessage::Chat(line));
                self.audience(to)
                    .for_each(|peer| peer.view.push_message(message.clone()));
            }
            Change::Event(to, name, payload) => {
                self.send_event(to, frame(&ServerMessage::Event(name, payload)))
            }
            Change::ResourceStarted(name, client) => {
                self.runs += 1;
                self.peers
                    .values_mut()
                    .for_each(|peer| peer.awaits_listing |= client.is_some());
                self.resources.push(Published {
                    name: name.clone(),
                    run: self.runs,
                    files: None,
                    client,
                });
                self.outputs.push(Output::Publish(name, self.runs));
                self.peers
                    .values_mut()
                    .for_each(|peer| peer.has_resources = false);
            }
            Change::ResourceStopped(name) => {
                self.resources.retain(|resource| resource.name != name);
                self.outputs.push(Output::Withdraw(name));
                self.peers
                    .values_mut()
                    .for_each(|peer| peer.has_resources = false);
            }
            Change::Request(number, request) => self.outputs.push(Output::Request(number, request)),
        }
    }

    /// One player's connection, or everyone's.
    fn audience(&mut self, player: Option<Id>) -> impl Iterator<Item = &mut Peer> {
        let connections = match player.map(|id| self.connections.get(&id)) {
            None => 0..ConnectionId::MAX,
            Some(Some(&connection)) => connection..connection + 1,
            Some(None) => 0..0,
        };
        self.peers
            .range_mut(connections)
            .map(|(_, peer)| peer)
            .filter(|peer| peer.player().is_some())
    }

    fn admit(&mut self, now: f64, connection: ConnectionId, id: Id) {
        let Some(peer) = self.peers.get_mut(&connection) else {
            return;
        };
        let Stage::Waiting(hello) = std::mem::replace(
            &mut peer.stage,
            Stage::Playing {
                id,
                loaded: false,
                ready: false,
            },
        ) else {
            return;
        };
        let (server_name, send_rate) = (self.settings.name.clone(), self.settings.send_rate);
        let welcome = frame(&ServerMessage::Welcome(Box::new(Welcome {
            id,
            server_name,
            send_rate,
            skeleton: self.skeleton.clone(),
        })));
        peer.unwritten = (welcome.len(), now);
        let text = format!(
            "{} (id {id}) joined from {} as {}",
            hello.nickname, peer.ip, peer.identity
        );
        peer.slot = self.mirror.add_player(id, hello.nickname);
        self.outputs.extend([
            Output::Stream(connection, welcome),
            Output::Admitted(connection),
        ]);
        self.connections.insert(id, connection);
        self.log(Level::Info, text);
    }

    /// Starts a new epoch for a player, standing still.
    fn place(&mut self, now: f64, id: Id, change: impl FnOnce(&mut whipcord_protocol::Placement)) {
        let Some(player) = self.mirror.players.get_mut(&id) else {
            return;
        };
        let placement = &mut player.state.placement;
        change(placement);
        (placement.movement.time, placement.movement.velocity) = (now, DVec3::ZERO);
        let turns = (1 << TAG_TURN_BITS) - 1;
        placement.tag = placement.tag & !turns | (placement.tag + 1) & turns;
        (player.reported, player.moving_since, player.has_jumped) = (None, None, true);
        player.odometer.halt();
        player.changed.insert(PartKey::Placement);
        self.scripts.note_move(id, &player.state.placement);
    }

    fn set_value(&mut self, id: Id, key: String, value: Option<String>, owner_only: bool) {
        let Some(player) = self.mirror.players.get_mut(&id) else {
            return;
        };
        let (was_there, was_private) = (
            player.state.values.contains_key(&key),
            player.private.remove(&key),
        );
        // Others must not even learn the name of a key that was never theirs to see.
        let others_care = (was_there && !was_private) || (value.is_some() && !owner_only);
        let owner_cares = was_there || value.is_some();
        player.private.extend(owner_only.then(|| key.clone()));
        let key = player.state.apply(PlayerPart::Value(key, value));
        if others_care {
            &mut player.changed
        } else {
            &mut player.changed_privately
        }
        .extend(owner_cares.then_some(key));
    }

    fn send_event(&mut self, to: Option<Id>, message: bytes::Bytes) {
        let mut overflowing = Vec::new();
        for peer in self.audience(to) {
            let has_loaded = peer.has_loaded();
            if has_loaded && !peer.awaits_listing {
                peer.view.push_message(message.clone());
            } else if has_loaded || peer.held.len() < MOST_HELD_EVENTS {
                peer.held.push(message.clone());
                // The count bounds what a loading client holds, and loading slowly is no reason to drop it.
                peer.held_bytes += if has_loaded { message.len() } else { 0 };
                overflowing.extend(
                    peer.player()
                        .filter(|_| !has_loaded && peer.held.len() == MOST_HELD_EVENTS),
                );
            }
        }
        for id in overflowing {
            self.log(
                Level::Warn,
                format!(
                    "player {id} is still loading and has {MOST_HELD_EVENTS} events waiting; further ones are dropped"
                ),
            );
        }
    }

    /// Drops all that the scripts owned, and queues what a new host must know: `first`, then everyone who is playing,
    /// then `resume`, then everyone who was on their way in. Nobody is disconnected.
    pub fn scripts_lost(&mut self, now: f64, first: Input, resume: Input) {
        let props = self.mirror.props.keys().map(|&id| Change::Prop(id, None));
        let definitions = self.mirror.definitions.keys().map(|&id| Change::Forget(id));
        let resources = self
            .resources
            .iter()
            .map(|resource| Change::ResourceStopped(resource.name.clone()));
        let values = self.mirror.players.iter().flat_map(|(&id, player)| {
            player.state.values.keys().map(move |key| Change::Value {
                id,
                key: key.clone(),
                value: None,
                owner_only: false,
            })
        });
        let blank = PlayerState::default();
        let parts = self
            .mirror
            .players
            .keys()
            .flat_map(|&id| PartKey::PERFORMANCE.map(|key| Change::Part(id, blank.part(&key))));
        let undone: Vec<Change> = props
            .chain(parts)
            .chain(values)
            .chain(definitions)
            .chain(resources)
            .collect();
        undone
            .into_iter()
            .for_each(|change| self.change(now, change));
        let locked: Vec<Id> = self
            .visitors()
            .filter(|visitor| visitor.state.placement.lock != Lock::Free)
            .map(|visitor| visitor.id)
            .collect();
        for id in locked {
            self.place(now, id, |placement| {
                (placement.epoch, placement.lock) = (placement.epoch.wrapping_add(1), Lock::Free)
            });
        }

        let (mut inputs, mut arriving) = (vec![first], Vec::new());
        for (&connection, peer) in &self.peers {
            let origin = peer.origin();
            match peer.stage {
                Stage::Greeting { .. } => {}
                Stage::Waiting(ref hello) => arriving.push(Input::Connecting {
                    connection,
                    hello: hello.clone(),
                    origin,
                }),
                Stage::Playing { id, loaded, ready } => {
                    let Some(PlayerState {
                        nickname,
                        placement,
                        ..
                    }) = self.mirror.players.get(&id).map(|player| &player.state)
                    else {
                        continue;
                    };
                    inputs.push(Input::Adopt {
                        connection,
                        id,
                        nickname: nickname.clone(),
                        origin,
                        placement: *placement,
                        ready,
                    });
                    arriving.extend((loaded && !ready).then_some(Input::Loaded(id)));
                }
            }
        }
        let still_due = |input: &Input| {
            matches!(
                input,
                Input::Chat(..) | Input::ClientEvent(..) | Input::Command(_)
            )
        };
        let unsent = std::mem::take(&mut self.scripts.inputs)
            .into_iter()
            .filter(still_due);
        self.scripts.inputs = inputs
            .into_iter()
            .chain([resume])
            .chain(arriving)
            .chain(unsent)
            .collect();
        (self.scripts.working, self.scripts.urgent, self.scripts.busy) = (false, true, true);
    }
}
