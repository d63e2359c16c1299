//! A server's settings, from `server.json` and the command line.

mod assign;
mod schema;
mod table;
mod web;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::schema::settings_schema;
pub use self::web::{AddressRange, WebSettings};
use crate::edition::Edition;
use crate::json::{self, Dialect, MAX_CONFIG_MIB, Node, Value};
use crate::problem::{Position, Problem, Report, TextError};

/// A server's settings, apart from those in [`ExtraSettings`]. Values that were read are within the
/// ranges given here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The address to listen on.
    pub bind: IpAddr,
    /// The UDP port; 0 picks a free one.
    pub port: u16,
    /// Where to answer health and metrics requests.
    pub http: Option<SocketAddr>,
    /// A URL that starts with `postgres://`, or `None` for SQLite in the data folder.
    pub storage: Option<String>,
    /// How many world props may exist at once: 0 to 10 000 000.
    pub max_props: u32,
    /// What the server calls itself: one line of up to 100 characters.
    pub name: Option<String>,
    /// 1 to 10 000.
    pub max_players: u32,
    /// What a player must give to join. Never empty.
    pub password: Option<String>,
    /// The resources to start, or `None` for all.
    pub resources: Option<Vec<String>>,
    /// Ticks a second: 1 to 240.
    pub tick_rate: u32,
    /// Movement updates a second: 1 to 120.
    pub send_rate: u32,
    /// The bytes a second that one client gets for other players' movement: 2000 to 1 000 000.
    pub movement_budget: u32,
    /// How far a player sees, in metres: 1 to 100 000.
    pub view_distance: f64,
    /// How long one call into a script may run: 10 ms to 10 minutes.
    pub script_time_limit: Duration,
    /// Each resource's memory: 1 to 16 384 MiB.
    pub script_memory_limit_mib: u32,
    /// Whether a resource that starts late is told of the players who are already there.
    pub replay_arrivals: bool,
    /// The path of a skeleton file, from the server folder.
    pub skeleton: Option<String>,
    /// The clips that replace the built-in gait.
    pub gait: GaitClips,
    /// The speed over which a player raises `playerSpeeding`: 0.1 to 1000 m/s.
    pub max_speed: Option<f64>,
    /// Connections at once from one address: 1 to 100 000.
    pub connections_per_address: u32,
    /// New connections a minute from one address: 1 to 1 000 000.
    pub handshakes_per_address: u32,
    /// Whether those two hold for loopback addresses too.
    pub limit_loopback: bool,
}

/// The settings that were added after the first release.
///
/// Programs build [`Settings`] field by field, so that struct can't grow. Every new setting goes
/// here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ExtraSettings {
    /// The edition of resources whose manifests name none.
    pub edition: Edition,
    /// How browsers join, or `None` if they can't.
    pub web: Option<WebSettings>,
    /// Whether every dimension has a floor at z = 0.
    pub floor: bool,
    /// How far into the past a hit may be judged, in milliseconds.
    pub max_rewind_ms: u32,
    /// How many NPCs there may be.
    pub max_npcs: u32,
    /// How many sockets share the UDP port, or 0 for one for every four cores.
    pub sockets: u32,
    /// Each role's permissions.
    pub roles: BTreeMap<String, Vec<String>>,
    /// The owner's settings for each resource, by its name.
    pub config: BTreeMap<String, crate::Config>,
    /// The resources that may use C# or Node.js, by name, or `*` for all.
    pub trust: Vec<String>,
}

impl ExtraSettings {
    /// Whether the resource of this name may run outside the sandbox.
    pub fn trusts(&self, name: &str) -> bool {
        self.trust
            .iter()
            .any(|listed| listed == "*" || listed == name)
    }
}

impl Default for ExtraSettings {
    fn default() -> Self {
        Self {
            edition: Edition::default(),
            web: None,
            floor: true,
            max_rewind_ms: 400,
            max_npcs: 10_000,
            sockets: 0,
            roles: BTreeMap::new(),
            config: BTreeMap::new(),
            trust: Vec::new(),
        }
    }
}

/// The names of clips in the glTF files that resources stream.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GaitClips {
    /// For standing.
    pub idle: Option<String>,
    /// For walking.
    pub walk: Option<String>,
    /// For running.
    pub run: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            bind: Ipv4Addr::LOCALHOST.into(),
            port: 7777,
            http: None,
            storage: None,
            max_props: 100_000,
            name: None,
            max_players: 32,
            password: None,
            resources: None,
            tick_rate: 60,
            send_rate: 20,
            movement_budget: 22_000,
            view_distance: 150.0,
            script_time_limit: Duration::from_secs(1),
            script_memory_limit_mib: 256,
            replay_arrivals: true,
            skeleton: None,
            gait: GaitClips::default(),
            max_speed: None,
            connections_per_address: 64,
            handshakes_per_address: 300,
            limit_loopback: false,
        }
    }
}

/// Everything that `server.json` and `--set` can set.
#[derive(Default)]
pub(crate) struct AllSettings {
    pub main: Settings,
    pub extra: ExtraSettings,
}

impl AllSettings {
    pub(crate) fn read(path: &Path) -> Result<(Self, Origins), Vec<Problem>> {
        let document = json::read(path, Dialect::Commented, MAX_CONFIG_MIB)
            .map_err(|problem| vec![problem])?;
        let mut report = Report::new(path);
        let mut settings = Self::default();
        for member in report
            .check(document.members("the settings"))
            .unwrap_or_default()
        {
            if !member.is_annotation() {
                report.check(assign::assign(
                    &mut settings,
                    &member.key,
                    member.at,
                    &member.node,
                ));
            }
        }
        if report.has_errors() {
            Err(report.into_problems())
        } else {
            Ok((settings, Origins::of(path, &document)))
        }
    }

    /// Takes `value` as JSON if that suits the setting, and otherwise as plain text.
    pub(crate) fn apply_override(&mut self, key: &str, value: &str) -> Result<(), TextError> {
        let mut assign = |node: &Node| match key.strip_prefix("web.") {
            Some(member) => assign::assign_web(self, member, Position::START, node),
            None => assign::assign(self, key, Position::START, node),
        };
        match json::parse(value, Dialect::Strict).map(|node| assign(&node)) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => assign(&plain_value(key, value)).map_err(|_| error),
            Err(_) => assign(&plain_value(key, value)),
        }
    }
}

fn plain_value(key: &str, value: &str) -> Node {
    let node = |value| Node {
        at: Position::START,
        value,
    };
    if !matches!(key, "resources" | "web.origins" | "web.trustedProxies") {
        return node(Value::Text(value.to_owned()));
    }
    // A shell that ate the quotes of ["a","b"] leaves the brackets.
    let names = value
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .unwrap_or(value);
    let names = names
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    node(Value::List(
        names
            .map(|name| node(Value::Text(name.to_owned())))
            .collect(),
    ))
}

/// The positions at which `server.json` names files and resources. They are kept for errors that
/// are found only after the file has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origins {
    #[serde(with = "crate::serde_path")]
    file: PathBuf,
    by_key: BTreeMap<String, BTreeMap<String, Position>>,
}

impl Origins {
    fn of(file: &Path, document: &Node) -> Self {
        let positions = |key: &str| {
            let items = document.get(key).map(Node::one_or_many).unwrap_or_default();
            (
                key.to_owned(),
                items
                    .iter()
                    .filter_map(|item| Some((item.as_text()?.to_owned(), item.at)))
                    .collect(),
            )
        };
        Self {
            file: file.to_owned(),
            by_key: ["resources", "skeleton"].map(positions).into(),
        }
    }

    /// An error about `value` of the setting `key`: at its line if the file has it, otherwise at
    /// the server folder.
    pub fn error_about(&self, root: &Path, key: &str, value: &str, message: String) -> Problem {
        match self
            .by_key
            .get(key)
            .and_then(|positions| positions.get(value))
        {
            Some(&at) => Problem::error(&self.file, message).at(at),
            None => Problem::error(root, message),
        }
    }
}
