//! The input that a script host receives in each tick.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use std::time::SystemTime;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_entities::{Id, Movement, Placement};
use whipcord_protocol::Hello;
use whipcord_protocol::v1::layout;
use whipcord_resources::LoadedResource;

use crate::{ClientInput, Command, HttpResponse, Response, TestInput};

/// A smaller difference between the clocks may only be the time between reading them. Following it
/// would make `Date.now()` step backwards for no reason.
const CLOCK_TOLERANCE_SECONDS: f64 = 0.1;

/// The server's number for a connection, from before it has a player.
pub type ConnectionId = u64;

/// Who is at the other end of a connection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub ip: String,
    /// The fingerprint of the key that the client has proved it holds.
    pub identity: String,
}

/// Everything that has happened since the last tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tick {
    /// The server's time, which stands still for the whole tick.
    pub now: f64,
    /// The newest movement of each entity that has moved, with its epoch.
    #[serde(with = "compact_moves")]
    pub moves: Vec<(Id, u32, Movement)>,
    pub inputs: Vec<Input>,
    /// The Unix time at server time 0, if the system's clock has been changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unix_epoch: Option<f64>,
    /// Whether the setting `floor` is off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lacks_floor: bool,
    /// The setting `maxNpcs`, unless it has its default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_npcs: Option<u32>,
    /// For each player whose delays have changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub view_delays: Vec<(Id, ViewDelays)>,
    /// On a client, where the game's camera is, if the game has said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camera: Option<crate::CameraPose>,
}

/// How many seconds in the past a player's client shows the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ViewDelays {
    /// For anyone who is not among the nearest.
    pub usual: f64,
    pub nearest: Vec<(Id, f64)>,
}

impl ViewDelays {
    /// The delay of one other player.
    pub fn of(&self, player: Id) -> f64 {
        let found = self.nearest.iter().find(|(id, _)| *id == player);
        found.map_or(self.usual, |(_, delay)| *delay)
    }
}

impl Tick {
    /// A tick in which nothing has moved.
    pub fn new(now: f64, inputs: Vec<Input>) -> Self {
        Self {
            now,
            moves: Vec::new(),
            inputs,
            unix_epoch: None,
            lacks_floor: false,
            max_npcs: None,
            view_delays: Vec::new(),
            camera: None,
        }
    }

    /// Tells the scripts if the system's clock has been changed. `told` is the Unix time at server
    /// time 0 as they have it. `clock` and `server_time` must be read at the same moment.
    pub fn follow_clock(&mut self, told: &mut f64, clock: SystemTime, server_time: f64) {
        let since_1970 = clock
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let epoch = since_1970.as_secs_f64() - server_time;
        if (epoch - *told).abs() > CLOCK_TOLERANCE_SECONDS {
            (*told, self.unix_epoch) = (epoch, Some(epoch));
        }
    }
}

/// Something that happened outside the scripts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// Every resource on disk, dependencies first.
    Resources(Vec<LoadedResource>),
    Command(Command),
    /// Someone wants to join.
    Connecting {
        connection: ConnectionId,
        #[serde(with = "layout")]
        hello: Hello,
        origin: Origin,
    },
    /// A player who joined under an earlier script host, and whom this host takes over.
    Adopt {
        connection: ConnectionId,
        id: Id,
        nickname: String,
        origin: Origin,
        #[serde(with = "layout")]
        placement: Placement,
        ready: bool,
    },
    /// A client has the resources' files.
    Loaded(Id),
    Left(ConnectionId),
    Chat(Id, String),
    /// A player has exceeded the `maxSpeed` setting. The number is their speed in m/s.
    Speeding(Id, f64),
    /// A player's move to this position has been undone.
    Blocked(Id, DVec3),
    /// A player has fallen out of the world.
    FellOut(Id),
    /// Asks for a [`Notice::Usage`](crate::Notice::Usage).
    Measure,
    /// An event from a player's client: its name, and its payload as JSON text.
    ClientEvent(Id, String, String),
    /// A [`Change::Request`](crate::Change::Request) has finished.
    Done(u64, Result<Response, String>),
    /// Takes the place of `Done` for a fetch that was redirected on its way to this response.
    Redirected(u64, HttpResponse),
    /// A player has chosen an item of a menu, or used a prompt: their id, its id, and the index.
    Choice(Id, Id, u32),
    /// Everyone's permissions, in place of the earlier ones.
    Permissions(crate::Permissions),
    /// The server's whole list of bans, by identity or address.
    Bans(std::collections::BTreeMap<String, crate::Ban>),
    /// The owner has asked the console for help, which includes the scripts' commands.
    Help,
    /// Only causes a tick, which a resource in a process of its own has asked for.
    Wake,
    /// In a test, a script has made this request.
    Fetched(crate::HttpRequest),
    /// An input that only a client's script host receives.
    Client(ClientInput),
    /// An input that only a host running a test receives.
    Test(TestInput),
}

/// Writes each movement as an array. A tick can have thousands, and field names would double their
/// size.
pub(crate) mod compact_moves {
    use serde::{Deserialize, Deserializer, Serializer};
    use whipcord_entities::{Id, Movement};

    type Row = (Id, u32, f64, [f64; 3], f64, [f64; 3], f64);

    pub(crate) fn serialize<S: Serializer>(
        moves: &[(Id, u32, Movement)],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(moves.iter().map(|&(id, epoch, movement)| -> Row {
            let Movement {
                time,
                position,
                heading,
                velocity,
                stride,
            } = movement;
            (
                id,
                epoch,
                time,
                position.into(),
                heading,
                velocity.into(),
                stride,
            )
        }))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<(Id, u32, Movement)>, D::Error> {
        let movement = |(id, epoch, time, position, heading, velocity, stride): Row| {
            (
                id,
                epoch,
                Movement {
                    time,
                    position: position.into(),
                    heading,
                    velocity: velocity.into(),
                    stride,
                },
            )
        };
        Ok(Vec::deserialize(deserializer)?
            .into_iter()
            .map(movement)
            .collect())
    }
}
