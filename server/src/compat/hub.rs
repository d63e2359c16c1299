//! The hub's released methods and types.

use std::net::IpAddr;

use bytes::Bytes;
use whipcord_entities::Id;
use whipcord_protocol::v1::{PlayerState, PropState, close_reason};
use whipcord_scripting_boundary::{ConnectionId, LogLine, Request, v1};

use crate::{Hub, Task};

/// The earlier form of [`Task`], whose variants these match.
#[derive(Debug)]
#[deprecated(note = "use `Task`")]
#[allow(missing_docs)]
pub enum Output {
    Stream(ConnectionId, Bytes),
    Datagram(ConnectionId, Bytes),
    Close(ConnectionId, String),
    Admitted(ConnectionId),
    Tick(v1::Tick),
    Request(u64, Request),
    Publish(String, u64),
    Withdraw(String),
    Log(LogLine),
}

/// The earlier form of [`ConnectedPlayer`](crate::ConnectedPlayer), whose fields these match.
#[derive(Clone, Debug)]
#[deprecated(note = "use `ConnectedPlayer`")]
#[allow(missing_docs)]
pub struct Visitor<'a> {
    pub id: Id,
    pub connection: ConnectionId,
    pub ip: IpAddr,
    pub identity: &'a str,
    pub state: &'a PlayerState,
}

impl Hub {
    /// The earlier form of [`players`](Self::players).
    #[deprecated(note = "use `players`")]
    pub fn visitors(&self) -> impl Iterator<Item = Visitor<'_>> {
        let states = self.released_view().players.get_or_init(|| {
            self.players()
                .filter_map(|player| Some((player.id, PlayerState::from_entity(player.entity)?)))
                .collect()
        });
        self.players().map(|player| Visitor {
            id: player.id,
            connection: player.connection,
            ip: player.ip,
            identity: player.identity,
            state: &states[&player.id],
        })
    }

    /// Every prop.
    #[deprecated(note = "use `entities`")]
    pub fn props(&self) -> impl Iterator<Item = (Id, &PropState)> {
        let props = self.released_view().props.get_or_init(|| {
            self.entities()
                .filter_map(|(id, entity)| Some((id, PropState::from_entity(entity)?)))
                .collect()
        });
        props.iter().map(|(id, prop)| (*id, prop))
    }

    /// The earlier form of [`poll_tasks`](Self::poll_tasks).
    #[deprecated(note = "use `poll_tasks`")]
    pub fn poll(&mut self, now: f64) -> Vec<Output> {
        let tasks = self.poll_tasks(now);
        let output = |task| {
            Some(match task {
                Task::Stream(connection, bytes) => Output::Stream(connection, bytes),
                Task::Datagram(connection, bytes) => Output::Datagram(connection, bytes),
                Task::Close(connection, reason) => Output::Close(connection, reason.text),
                Task::Admitted(connection) => Output::Admitted(connection),
                Task::Tick(tick) => Output::Tick(tick.into()),
                Task::Request(number, request) => Output::Request(number, request),
                Task::Publish(name, run) => Output::Publish(name, run),
                Task::Withdraw(name) => Output::Withdraw(name),
                Task::Log(line) => Output::Log(line),
                Task::Fetch(..) | Task::Bans(_) => return None,
                // The earlier form has no way to ask for a mesh, so moves are checked without it.
                Task::LoadMesh(file) => {
                    self.supply_mesh(&file, None);
                    return None;
                }
            })
        };
        tasks.into_iter().filter_map(output).collect()
    }

    /// The earlier form of [`queue_input`](Self::queue_input).
    #[deprecated(note = "use `queue_input`")]
    pub fn input(&mut self, input: v1::Input) {
        self.queue_input(input.into());
    }

    /// The earlier form of [`apply_batch`](Self::apply_batch).
    #[deprecated(note = "use `apply_batch`")]
    pub fn apply(&mut self, now: f64, batch: v1::Batch) {
        self.apply_batch(now, batch.into());
    }

    /// The earlier form of [`reset_scripts`](Self::reset_scripts).
    #[deprecated(note = "use `reset_scripts`")]
    pub fn scripts_lost(&mut self, now: f64, first: v1::Input, resume: v1::Input) {
        self.reset_scripts(now, first.into(), resume.into());
    }

    /// The earlier form of [`close`](Self::close).
    #[deprecated(note = "use `close`, which takes a code")]
    pub fn disconnect(&mut self, connection: ConnectionId, reason: &str) {
        self.close(connection, close_reason(reason.to_owned()));
    }

    /// The earlier form of [`close_where`](Self::close_where).
    #[deprecated(note = "use `close_where`, which takes a code")]
    pub fn disconnect_where(&mut self, reason: impl Fn(IpAddr, &str) -> Option<String>) {
        self.close_where(|ip, identity| reason(ip, identity).map(close_reason));
    }
}
