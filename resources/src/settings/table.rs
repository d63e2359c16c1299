//! Each setting's name, meaning, type and range. Both reading and the schema follow from this
//! table.

use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::time::Duration;

use super::{AddressRange, AllSettings, GaitClips, WebSettings};
use crate::edition::Edition;

pub(super) const MAX_NAME_CHARS: usize = 100;

/// Where a setting is kept.
pub(super) type Field<T> = fn(&mut AllSettings) -> &mut T;

/// What a setting takes. A `&str` is its unit, for messages.
pub(super) enum Kind {
    Whole(RangeInclusive<u32>, &'static str, Field<u32>),
    Number(RangeInclusive<f64>, &'static str, Field<f64>),
    OptionalNumber(RangeInclusive<f64>, &'static str, Field<Option<f64>>),
    Seconds(RangeInclusive<f64>, Field<Duration>),
    Port(Field<u16>),
    Flag(Field<bool>),
    Text(Field<Option<String>>),
    Secret(Field<Option<String>>),
    ServerName(Field<Option<String>>),
    DatabaseUrl(Field<Option<String>>),
    Names(Field<Option<Vec<String>>>),
    IpAddress(Field<IpAddr>),
    SocketAddress(Field<Option<SocketAddr>>),
    Gait(Field<GaitClips>),
    Edition(Field<Edition>),
    OptionalPort(Field<Option<u16>>),
    Domain(Field<Option<String>>),
    HttpsUrl(Field<Option<String>>),
    AddressRanges(Field<Vec<AddressRange>>),
    Sites(Field<Vec<String>>),
    Roles,
    Trust,
    Config,
    /// A flag, or an object of [`WEB_SETTINGS`].
    Web,
}

pub(super) struct Setting {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
}

const fn setting(name: &'static str, about: &'static str, kind: Kind) -> Setting {
    Setting { name, about, kind }
}

pub(super) const SETTINGS: &[Setting] = &[
    setting(
        "bind",
        "The IP address to listen on. 0.0.0.0 lets other machines in.",
        Kind::IpAddress(|s| &mut s.main.bind),
    ),
    setting(
        "port",
        "The UDP port. 0 picks a free one.",
        Kind::Port(|s| &mut s.main.port),
    ),
    setting(
        "http",
        "Where to answer /healthz, /status and /metrics: IP:PORT, or a port on loopback.",
        Kind::SocketAddress(|s| &mut s.main.http),
    ),
    setting(
        "storage",
        "Where Storage is kept: \"sqlite\" for a file in data/, or a postgres:// URL.",
        Kind::DatabaseUrl(|s| &mut s.main.storage),
    ),
    setting(
        "maxProps",
        "World props at once.",
        Kind::Whole(0..=10_000_000, "", |s| &mut s.main.max_props),
    ),
    setting(
        "name",
        "The server's name.",
        Kind::ServerName(|s| &mut s.main.name),
    ),
    setting(
        "maxPlayers",
        "Players at once.",
        Kind::Whole(1..=10_000, "", |s| &mut s.main.max_players),
    ),
    setting(
        "password",
        "What a player must give to join.",
        Kind::Secret(|s| &mut s.main.password),
    ),
    setting(
        "resources",
        "The resources to start, along with those they require. Without it, all start.",
        Kind::Names(|s| &mut s.main.resources),
    ),
    setting(
        "tickRate",
        "Ticks a second.",
        Kind::Whole(1..=240, " (Hz)", |s| &mut s.main.tick_rate),
    ),
    setting(
        "sendRate",
        "Movement updates a second.",
        Kind::Whole(1..=120, " (Hz)", |s| &mut s.main.send_rate),
    ),
    setting(
        "movementBudget",
        "Bytes a second that each client gets for other players' and rigid props' movement.",
        Kind::Whole(2000..=1_000_000, " (bytes a second)", |s| {
            &mut s.main.movement_budget
        }),
    ),
    setting(
        "viewDistance",
        "How far players see, in metres.",
        Kind::Number(1.0..=100_000.0, " (metres)", |s| &mut s.main.view_distance),
    ),
    setting(
        "scriptTimeLimit",
        "Seconds that one call into a script may take.",
        Kind::Seconds(0.01..=600.0, |s| &mut s.main.script_time_limit),
    ),
    setting(
        "scriptMemoryLimit",
        "MiB of memory for each resource.",
        Kind::Whole(1..=16_384, " (MiB)", |s| {
            &mut s.main.script_memory_limit_mib
        }),
    ),
    setting(
        "replayArrivals",
        "Whether a resource that starts late gets arrival events for players who are already there.",
        Kind::Flag(|s| &mut s.main.replay_arrivals),
    ),
    setting(
        "skeleton",
        "The path of a skeleton file, from the server folder.",
        Kind::Text(|s| &mut s.main.skeleton),
    ),
    setting(
        "gait",
        "Clips from glTF files in resources' stream/ folders, in place of the built-in gait.",
        Kind::Gait(|s| &mut s.main.gait),
    ),
    setting(
        "maxSpeed",
        "A player who moves faster than this, in m/s, raises playerSpeeding.",
        Kind::OptionalNumber(0.1..=1000.0, " (m/s)", |s| &mut s.main.max_speed),
    ),
    setting(
        "connectionsPerAddress",
        "Connections at once from one IPv4 address or IPv6 /64.",
        Kind::Whole(1..=100_000, "", |s| &mut s.main.connections_per_address),
    ),
    setting(
        "handshakesPerAddress",
        "New connections a minute from one IPv4 address or IPv6 /64. All may come at once.",
        Kind::Whole(1..=1_000_000, " (a minute)", |s| {
            &mut s.main.handshakes_per_address
        }),
    ),
    setting(
        "limitLoopback",
        "Whether the limits on an address hold for this machine's own too.",
        Kind::Flag(|s| &mut s.main.limit_loopback),
    ),
    setting(
        "floor",
        "Whether every dimension has a floor at z = 0.",
        Kind::Flag(|s| &mut s.extra.floor),
    ),
    setting(
        "maxRewind",
        "How far into the past a hit may be judged, in milliseconds.",
        Kind::Whole(0..=1000, " (ms)", |s| &mut s.extra.max_rewind_ms),
    ),
    setting(
        "maxNpcs",
        "How many NPCs there may be.",
        Kind::Whole(0..=12_000, "", |s| &mut s.extra.max_npcs),
    ),
    setting(
        "sockets",
        "How many sockets share the UDP port on Linux. With 0, there is one for every four cores.",
        Kind::Whole(0..=64, "", |s| &mut s.extra.sockets),
    ),
    setting(
        "roles",
        "Each role's permissions. The console's grant command gives a player a role.",
        Kind::Roles,
    ),
    setting(
        "config",
        "Settings for each resource, by its name. A value { \"env\": \"NAME\" } is a secret from the environment.",
        Kind::Config,
    ),
    setting(
        "trust",
        "The resources that may use C# or Node.js, which can reach this machine's files and network: their names, or \"*\" for all.",
        Kind::Trust,
    ),
    setting(
        "edition",
        "The edition of the script API for resources whose manifests name none.",
        Kind::Edition(|s| &mut s.extra.edition),
    ),
    setting(
        "web",
        "Lets players join from a browser: true, or an object with further settings.",
        Kind::Web,
    ),
];

/// Setting any part of `web` turns it on.
pub(super) fn web(settings: &mut AllSettings) -> &mut WebSettings {
    settings.extra.web.get_or_insert_default()
}

pub(super) const WEB_SETTINGS: &[Setting] = &[
    setting(
        "port",
        "The page's TCP port. Without it, the page has the same number as the UDP port.",
        Kind::OptionalPort(|s| &mut web(s).port),
    ),
    setting(
        "cert",
        "A PEM file with the certificate chain for HTTPS. It is read again when it changes.",
        Kind::Text(|s| &mut web(s).cert),
    ),
    setting(
        "key",
        "A PEM file with that certificate's private key.",
        Kind::Text(|s| &mut web(s).key),
    ),
    setting(
        "domain",
        "The name to get a certificate for by ACME, which accepts the authority's terms.",
        Kind::Domain(|s| &mut web(s).domain),
    ),
    setting(
        "acmeDirectory",
        "The URL of the ACME authority's directory. Without it, the authority is Let's Encrypt.",
        Kind::HttpsUrl(|s| &mut web(s).acme_directory),
    ),
    setting(
        "acmeCa",
        "A PEM file with the root certificates that a private ACME directory is checked against.",
        Kind::Text(|s| &mut web(s).acme_ca),
    ),
    setting(
        "trustedProxies",
        "The addresses, or ranges like 10.0.0.0/8, whose X-Forwarded-For is believed.",
        Kind::AddressRanges(|s| &mut web(s).trusted_proxies),
    ),
    setting(
        "origins",
        "Other sites whose pages may connect, like https://example.com, or * for all.",
        Kind::Sites(|s| &mut web(s).origins),
    ),
];
