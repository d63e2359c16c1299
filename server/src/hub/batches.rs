//! Applies what the scripts did in a tick.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use glam::DVec3;
use whipcord_entities::presentation::{Cue, CueKind};
use whipcord_entities::{Entity, Id, Owner, Part, PartName, Place, Placement};
use whipcord_protocol::{
    CloseCode, CloseReason, ResourceListing, RunningResource, TAG_TURN_BITS, ToClient, Welcome,
};
use whipcord_scripting_boundary::{Ban, ban_notice};
use whipcord_scripting_boundary::{Batch, Change, ConnectionId, Level};

use super::move_check::MoveCheck;
use super::peer::{Peer, Stage};
use super::shared_message::SharedMessage;
use super::{Hub, Published, Task};
use crate::gate::Subscriber;

/// How many events are kept for a client that has not loaded yet.
const MOST_HELD_EVENTS: usize = 512;
/// A client with this many bytes of messages waiting is sent no cues.
const CUE_BACKLOG_BYTES: usize = 256 << 10;

impl Hub {
    /// Applies the scripts' answer to the last [`Task::Tick`].
    pub fn apply_batch(&mut self, now: f64, batch: Batch) {
        let scripts = &mut self.scripts;
        scripts.working = false;
        scripts.busy = batch.busy;
        scripts.has_started |= !batch.busy;
        scripts.wake_at = batch.wake_at;
        scripts.follows_movement = batch.follows_movement;
        scripts.last_id = batch.last_id;
        if self.takeover.is_some() {
            self.hold_back(now, batch);
        } else {
            self.apply_changes(now, batch);
        }
    }

    pub(super) fn apply_changes(&mut self, now: f64, batch: Batch) {
        // Messages go last, so that each finds the world as the whole tick left it.
        let is_message = |change: &Change| {
            matches!(
                change,
                Change::Chat(..)
                    | Change::Event(..)
                    | Change::Cue(..)
                    | Change::Ready(_)
                    | Change::Bans(_)
                    | Change::Disconnect(..)
            )
        };
        let (mut messages, changes): (Vec<_>, Vec<_>) =
            batch.changes.into_iter().partition(is_message);
        // Whoever is banned is told so, and not that they were kicked.
        let is_disconnect = |change: &Change| matches!(change, Change::Disconnect(..));
        if messages
            .iter()
            .any(|change| matches!(change, Change::Bans(_)))
        {
            messages.sort_by_key(is_disconnect);
        }
        for change in changes.into_iter().chain(messages) {
            self.owners.note_change(&change);
            self.apply_change(now, change);
        }
        for &(id, epoch, movement) in &batch.moves {
            self.move_npc(now, id, epoch, movement);
        }
        if let Some(bodies) = &batch.bodies {
            self.mirror.move_bodies(bodies);
        }
        self.owners
            .add(batch.owners, |id| self.mirror.get(id).is_some());
    }

    pub(super) fn apply_change(&mut self, now: f64, change: Change) {
        self.mirror.now = now;
        match change {
            Change::Admit(connection, id) => self.admit(now, connection, id),
            Change::Disconnect(connection, text) => {
                let is_playing = self.peers.get(&connection).and_then(Peer::player).is_some();
                let code = if is_playing {
                    CloseCode::Kicked
                } else {
                    CloseCode::Refused
                };
                self.close(connection, CloseReason::new(code, text));
            }
            Change::JoinStatus(connection, text) => self.send_join_status(now, connection, text),
            Change::Ready(id) => {
                for peer in self.recipients(Some(id)) {
                    peer.stage = Stage::Playing {
                        id,
                        loaded: true,
                        ready: true,
                    };
                    peer.view.push_message(peer.codec.encode(&ToClient::Ready));
                }
            }
            Change::Place {
                id,
                epoch,
                position,
                heading,
                dimension,
                lock,
            } => {
                let Some((_, track)) = self.mirror.movement_mut(id) else {
                    return;
                };
                if position.is_some() {
                    track.move_check.teleported();
                }
                let epoch = epoch.wrapping_add(track.undone);
                self.start_epoch(now, id, |placement| {
                    (placement.epoch, placement.dimension, placement.lock) =
                        (epoch, dimension, lock);
                    let movement = &mut placement.movement;
                    movement.position = position.unwrap_or(movement.position);
                    movement.heading = heading.unwrap_or(movement.heading);
                });
            }
            // A client's own entity lasts as long as its connection, and scripts move it only by
            // `Change::Place`.
            Change::Insert(id, _) | Change::Remove(id) | Change::Update(id, Part::Place(_))
                if self.is_owned_by_client(id) => {}
            Change::Insert(id, entity) if self.changes_streaming(id, &entity.place) => {}
            Change::Update(id, Part::Place(place)) if self.changes_streaming(id, &place) => {}
            Change::Update(id, Part::Place(place)) if self.mirror.is_stop(id, &place) => {
                self.mirror.stop_body(id, place)
            }
            Change::Insert(id, entity) => self.mirror.insert(id, *entity),
            Change::Update(id, part) => self.mirror.update(id, part),
            Change::State {
                id,
                key,
                value,
                owner_only,
            } => self.mirror.set_state(id, key, value, owner_only),
            Change::Audience(id, audience) => self.mirror.set_audience(id, audience),
            Change::Remove(id) => drop(self.mirror.remove(id)),
            Change::Wind(velocity) => self.mirror.wind = velocity,
            Change::Define(id, definition) => {
                self.mirror
                    .definitions
                    .insert(id, SharedMessage::new(ToClient::Define(id, definition)));
            }
            Change::Asset(id, asset) => {
                let message = SharedMessage::new(ToClient::Asset(id, asset));
                self.mirror.definitions.insert(id, message);
            }
            Change::SharedAnimations(shared) => {
                let revision = self.mirror.shared_animations.0 + 1;
                self.mirror.shared_animations = (revision, shared);
            }
            Change::Forget(id) => {
                self.mirror.definitions.remove(&id);
                for peer in self.peers.values_mut() {
                    peer.view.forget(id);
                }
            }
            Change::Chat(to, line) => {
                let message = SharedMessage::new(ToClient::Chat(line));
                for peer in self.recipients(to) {
                    peer.view
                        .push_message(message.bytes(peer.codec.version()).clone());
                }
            }
            Change::Event(to, name, payload) => {
                self.send_event(to, &SharedMessage::new(ToClient::Event(name, payload)))
            }
            Change::ResourceStarted {
                name,
                client,
                edition,
                engine,
            } => {
                self.runs += 1;
                for peer in self.peers.values_mut() {
                    peer.has_resources = false;
                    peer.awaits_resources |= client.is_some();
                }
                self.tasks.push(Task::Publish(name.clone(), self.runs));
                let mut resource = RunningResource::from(ResourceListing {
                    name,
                    run: self.runs,
                    files: Vec::new(),
                    client,
                });
                resource.edition = edition.number();
                resource.engine = engine.name().to_owned();
                self.resources.push(Published {
                    resource,
                    has_files: false,
                });
            }
            Change::ResourceStopped(name) => {
                self.resources
                    .retain(|published| published.resource.listing.name != name);
                self.tasks.push(Task::Withdraw(name));
                for peer in self.peers.values_mut() {
                    peer.has_resources = false;
                }
            }
            Change::Cue(players, cue) => self.send_cue(&players, cue),
            Change::Bans(changes) => self.apply_bans(changes),
            Change::Request(number, request) => self.tasks.push(Task::Request(number, request)),
            Change::Fetch(number, command) => self.tasks.push(Task::Fetch(number, command)),
            other => debug_assert!(false, "the hub has no arm for {other:?}"),
        }
    }

    fn is_owned_by_client(&self, id: Id) -> bool {
        self.mirror
            .get(id)
            .is_some_and(|found| found.entity.owner == Owner::Client)
    }

    /// Whether this place would start or stop the streaming of an existing entity. That is not
    /// allowed, because clients of version 1 would see a prop turn into a player.
    fn changes_streaming(&self, id: Id, place: &Place) -> bool {
        self.mirror.get(id).is_some_and(|found| {
            found.entity.place.streamed().is_some() != place.streamed().is_some()
        })
    }

    /// One player's connection or, with `None`, every player's.
    fn recipients(&mut self, player: Option<Id>) -> impl Iterator<Item = &mut Peer> {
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
        let Stage::Waiting(hello) = &peer.stage else {
            return;
        };
        let nickname = hello.nickname.clone();
        let text = format!(
            "{nickname} (id {id}) joined from {} as {}",
            peer.ip, peer.identity
        );
        peer.stage = Stage::Playing {
            id,
            loaded: false,
            ready: false,
        };

        let welcome = peer.codec.encode(&ToClient::Welcome(Box::new(Welcome {
            id,
            server_name: self.settings.name.clone(),
            send_rate: self.settings.send_rate,
            skeleton: self.skeleton.clone(),
        })));
        let version = ToClient::ServerVersion(env!("CARGO_PKG_VERSION").into());
        let mut frames = vec![welcome, peer.codec.encode(&version)];
        if !self.extra_settings.floor {
            frames.push(peer.codec.encode(&ToClient::NoFloor));
        }
        let welcome = bytes::Bytes::from(frames.concat());
        peer.unwritten.add(welcome.len(), now);
        self.tasks.extend([
            Task::Stream(connection, welcome),
            Task::Admitted(connection),
        ]);

        self.mirror
            .insert(id, Entity::player(nickname, Placement::default()));
        if let Some((_, track)) = self.mirror.movement_mut(id) {
            track.is_loading = true;
            track.move_check = MoveCheck::new(peer.codec.version());
        }
        self.connections.insert(id, connection);
        self.log(Level::Info, text);
    }

    /// Starts a new epoch for an entity whose movement is streamed, with the entity standing still.
    pub(super) fn start_epoch(&mut self, now: f64, id: Id, change: impl FnOnce(&mut Placement)) {
        let Some((placement, track)) = self.mirror.movement_mut(id) else {
            return;
        };
        change(placement);
        (placement.movement.time, placement.movement.velocity) = (now, DVec3::ZERO);
        // A new tag makes clients drop the datagrams of the old epoch that are still on their way.
        let turns = (1 << TAG_TURN_BITS) - 1;
        placement.tag = placement.tag & !turns | (placement.tag + 1) & turns;
        (track.reported, track.moving_since, track.has_jumped) = (None, None, true);
        track.moved_for = 0;
        track.speed_check.halt();
        track.move_check.known.moved(now, true);
        if self.connections.contains_key(&id) {
            self.scripts.note_move(placement, track);
        }
        self.mirror.mark(id, PartName::Place);
    }

    /// A cue is of no use later, so a client that is loading or behind misses it.
    fn send_cue(&mut self, players: &[Id], cue: Cue) {
        let can_wait = matches!(cue.kind, CueKind::Banner(..) | CueKind::Cancel);
        let message = SharedMessage::new(ToClient::Cue(cue));
        for &player in players {
            for peer in self.recipients(Some(player)) {
                if (can_wait || peer.has_loaded()) && peer.view.message_bytes < CUE_BACKLOG_BYTES {
                    peer.view
                        .push_message(message.bytes(peer.codec.version()).clone());
                }
            }
        }
    }

    fn apply_bans(&mut self, changes: BTreeMap<String, Option<Ban>>) {
        let added = changes
            .iter()
            .filter_map(|(who, ban)| Some((who.parse::<IpAddr>().ok()?.into(), ban.as_ref()?)));
        let addresses: HashMap<Subscriber, &Ban> = added.collect();
        self.close_where(|ip, identity| {
            let ban = changes
                .get(identity)
                .and_then(Option::as_ref)
                .or(addresses.get(&ip.into()).copied())?;
            Some(CloseReason::new(CloseCode::Banned, ban_notice(&ban.reason)))
        });
        self.tasks.push(Task::Bans(changes));
    }

    fn send_event(&mut self, to: Option<Id>, message: &SharedMessage) {
        let mut overflowing = Vec::new();
        for peer in self.recipients(to) {
            let bytes = message.bytes(peer.codec.version()).clone();
            if peer.has_loaded() && !peer.awaits_resources {
                peer.view.push_message(bytes);
            } else if peer.has_loaded() {
                peer.held_bytes += bytes.len();
                peer.held.push(bytes);
            } else if peer.held.len() < MOST_HELD_EVENTS {
                // These bytes aren't counted: their number is limited, and loading slowly is no
                // reason to drop a client.
                peer.held.push(bytes);
                overflowing.extend(
                    peer.player()
                        .filter(|_| peer.held.len() == MOST_HELD_EVENTS),
                );
            }
        }
        for id in overflowing {
            let text = format!(
                "player {id} is still loading and has {MOST_HELD_EVENTS} events waiting; further ones are dropped"
            );
            self.log(Level::Warn, text);
        }
    }
}
