//! The events that the host raises.

use crate::Side;

/// A name, its handler's parameters, and when it comes.
pub(crate) type Raised = (&'static str, &'static str, &'static str);

const SERVER: &[Raised] = &[
    (
        "playerConnecting",
        "request: JoinRequest",
        "Someone asks to join. `request.reject(reason)` refuses them, and so does throwing. If a handler returns a promise, they wait for it, and are refused after 30 s.",
    ),
    (
        "playerConnect",
        "player: Player, arrival?: Arrival",
        "They are admitted. They have no body yet, so `playAnimation` and `playLayer` return `false`.",
    ),
    (
        "playerSpawning",
        "player: Player",
        "The moment to call `player.spawn`. Otherwise they get a place on the floor within 10 m of the origin, 1.5 m from others while there is room.",
    ),
    ("playerSpawned", "player: Player", "They have a body."),
    (
        "playerResourcesReady",
        "player: Player",
        "Their client has the resources' files.",
    ),
    (
        "playerReady",
        "player: Player, arrival?: Arrival",
        "Right after that; `player.ready` is now `true`.",
    ),
    (
        "playerDisconnect",
        "player: Player",
        "They left or were kicked: once for everyone who had `playerConnect`. They can be read but not changed.",
    ),
    (
        "playerChat",
        "player: Player, text: string",
        "They sent a line. It has gone to everyone, unless a resource called `Chat.setChatRelay(false)`.",
    ),
    (
        "playerCommand",
        "player: Player, command: string, args: string[]",
        "They sent a line that starts with `/`. `args` is its words, and double quotes keep words together.",
    ),
    (
        "playerSpeeding",
        "player: Player, speed: number",
        "They moved faster than the `maxSpeed` setting, at this many m/s.",
    ),
    (
        "consoleCommand",
        "command: string, args: string[]",
        "The owner typed a line that is not one of the server's commands.",
    ),
    (
        "playerAnimationEnd",
        "player: Player, name: string, reason: 'stopped' | 'replaced' | 'finished'",
        "Once for each `playAnimation` that returned `true`.",
    ),
    (
        "playerAnimationEvent",
        "player: Player, name: string, event: TimedEvent",
        "An animation passed one of its `events`. `name` is `''` for `setPoseAnimation`.",
    ),
    (
        "playerLashHit",
        "attacker: Player, victim: Player, hit: Hit",
        "A lash that a track, keys or a full shape move has swept through someone.",
    ),
    (
        "propSpawn",
        "prop: Prop",
        "For every resource's props, attached ones too, but not those that an animation holds.",
    ),
    ("propDestroy", "prop: Prop", "Likewise."),
    (
        "resourceStart",
        "name: string",
        "For every resource, your own included. A returned promise is waited for, up to 30 s.",
    ),
    ("resourceStop", "name: string", "Likewise, for up to 10 s."),
];

pub(crate) fn events(side: Side) -> impl Iterator<Item = &'static Raised> {
    SERVER
        .iter()
        .filter(move |(name, ..)| side == Side::Server || name.starts_with("resource"))
}

/// The event that a name is a letter or two away from, if it is not one itself.
pub(super) fn slip_for(side: Side, name: &str) -> Option<&'static str> {
    let distance =
        |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    let similar = events(side)
        .map(|event| event.0)
        .filter(|known| known.len().abs_diff(name.len()) <= 2);
    similar
        .min_by_key(|known| (*known != name, distance(known)))
        .filter(|known| *known != name && distance(known) <= 2)
}
