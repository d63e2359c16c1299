//! The events that the host raises. A test raises each one, and compares what its handler gets with
//! this list.

use std::sync::LazyLock;

use whipcord_scripting_boundary::Side;

use super::params::{NPC, PLAYER, PROP, VECTOR3};
use super::table::{Field, Type};

pub(crate) struct Event {
    pub(crate) name: &'static str,
    /// What its handlers get.
    pub(crate) parameters: Vec<Field>,
    /// When it is raised.
    pub(crate) doc: &'static str,
}

fn event<const N: usize>(name: &'static str, parameters: [Field; N], doc: &'static str) -> Event {
    Event {
        name,
        parameters: parameters.into(),
        doc,
    }
}

static EVENTS: LazyLock<Vec<Event>> = LazyLock::new(|| {
    let player = || Field::required("player", PLAYER);
    let arrival = || Field::optional("arrival", Type::Named("Arrival"));
    let text = |name| Field::required(name, Type::String);
    let args = || Field::required("args", Type::String.array());
    let in_area = || {
        [
            Field::required("area", Type::Named("Area")),
            Field::required("entity", PLAYER.or(NPC).or(PROP)),
            Field::required("matchingDimension", Type::Boolean),
        ]
    };
    let reasons = Type::Words(vec!["stopped", "replaced", "finished"]);
    vec![
        event(
            "playerConnecting",
            [Field::required("request", Type::Named("JoinRequest"))],
            "Someone asks to join. `request.reject(reason)` refuses them, and so does \
             throwing. If a handler returns a promise, they wait for it, and are refused \
             30 s after their arrival or the last `request.update`.",
        ),
        event(
            "playerConnect",
            [player(), arrival()],
            "A player is admitted. They have no body yet, so `playAnimation` and \
             `playLayer` return `false`.",
        ),
        event(
            "playerSpawning",
            [player()],
            "This is the moment to call `player.spawn`. Otherwise they get a place on the \
             floor within 10 m of the origin, 1.5 m from others while there is room.",
        ),
        event("playerSpawned", [player()], "The player now has a body."),
        event(
            "playerResourcesReady",
            [player()],
            "The player's client has the resources' files.",
        ),
        event(
            "playerReady",
            [player(), arrival()],
            "It follows `playerResourcesReady` at once. `player.ready` is now `true`.",
        ),
        event(
            "playerDisconnect",
            [player()],
            "A player left or was kicked. It is raised once for everyone who had \
             `playerConnect`. The player can be read but not changed.",
        ),
        event(
            "playerTeleported",
            [player(), Field::required("position", VECTOR3)],
            "A script called `teleport` or assigned `position`. `spawn` doesn't raise it.",
        ),
        event(
            "entityStateChange",
            [
                Field::required("entity", PLAYER.or(NPC).or(PROP)),
                text("key"),
                Field::required("value", Type::Any),
            ],
            "A value of a character's or a prop's `state` changed. `value` is `undefined` if it was removed.",
        ),
        event(
            "areaEnter",
            in_area(),
            "A character or a rigid prop, in any dimension, has come into an area. Exactly one \
             `areaExit` follows.",
        ),
        event(
            "areaExit",
            in_area(),
            "It has left the area or the world, or the area was disabled or destroyed.",
        ),
        event(
            "playerChat",
            [player(), text("text")],
            "A player sent a line. It has gone to everyone, unless a resource called \
             `Chat.setChatRelay(false)`.",
        ),
        event(
            "playerCommand",
            [player(), text("command"), args()],
            "A player sent a line that starts with `/`. `args` is its words, and double \
             quotes keep words together.",
        ),
        event(
            "menuChoice",
            [player(), text("id"), Field::required("index", Type::Number)],
            "A player chose an item of a menu that this side's scripts show them. The first item's index is 0, in every language.",
        ),
        event(
            "playerSpeeding",
            [player(), Field::required("speed", Type::Number)],
            "A player moved faster than the `maxSpeed` setting. `speed` is in m/s.",
        ),
        event(
            "playerBlocked",
            [player(), Field::required("position", VECTOR3)],
            "A player's move through a solid, far beyond a tether or over their `maxSpeed` was undone. `position` is \
             where they tried to go. It is raised at most twice a second for each player.",
        ),
        event(
            "consoleCommand",
            [text("command"), args()],
            "The owner typed a line that is not one of the server's commands.",
        ),
        event(
            "playerAnimationEnd",
            [player(), text("name"), Field::required("reason", reasons)],
            "An animation ended. It is raised once for each `playAnimation` that returned \
             `true`.",
        ),
        event(
            "playerAnimationEvent",
            [
                player(),
                text("name"),
                Field::required("event", Type::Named("TimedEvent")),
            ],
            "An animation passed one of its `events`. `name` is `''` for \
             `setPoseAnimation`.",
        ),
        event(
            "playerLashHit",
            [
                Field::required("attacker", PLAYER),
                Field::required("victim", PLAYER),
                Field::required("hit", Type::Named("Hit")),
            ],
            "A lash has swept through someone. Only a lash that is moved by a track, by \
             keys or by a full `shape` can hit. In edition 2 it is judged on what the attacker's \
             client showed, and a prop between the two stops it.",
        ),
        event(
            "propSpawn",
            [Field::required("prop", PROP)],
            "Any resource made a prop. Attached props count, but not those that an \
             animation holds.",
        ),
        event(
            "propDestroy",
            [Field::required("prop", PROP)],
            "A prop that had `propSpawn` was destroyed.",
        ),
        event(
            "propHit",
            [
                Field::required("prop", PROP),
                Field::required("speed", Type::Number),
                Field::required("position", VECTOR3),
                Field::required("other", PROP.or(PLAYER).or(NPC).or(Type::Null)),
            ],
            "A rigid prop has met something at 2 m/s or more. It is raised at most once in 0.3 s \
             for each prop. `other` is `null` for the floor and for an area's walls.",
        ),
        event(
            "propRest",
            [
                Field::required("prop", PROP),
                Field::required("position", VECTOR3),
                Field::required("rotation", Type::Named("Quaternion")),
            ],
            "A rigid prop has come to rest.",
        ),
        event(
            "propLashHit",
            [
                Field::required("attacker", PLAYER.or(NPC)),
                Field::required("prop", PROP),
                Field::required("hit", Type::Named("PropLashHit")),
            ],
            "A lash has struck a rigid prop, and pushed it. The same lashes can hit as for \
             `playerLashHit`.",
        ),
        event(
            "fellOut",
            [Field::required("entity", PLAYER.or(NPC).or(PROP))],
            "A character or a rigid prop has fallen below z = −1000, and has been put back where it \
             spawned.",
        ),
        event(
            "resourceStart",
            [text("name")],
            "A resource, which may be your own, is starting. If a handler returns a \
             promise, the start waits for it for up to 30 s. In edition 2, the start fails \
             if one of that resource's own handlers throws or rejects.",
        ),
        event(
            "resourceStop",
            [text("name")],
            "A resource, which may be your own, is stopping. If a handler returns a \
             promise, the stop waits for it for up to 10 s.",
        ),
    ]
});

/// The events about NPCs, health and animated props.
static CHARACTER_EVENTS: LazyLock<Vec<Event>> = LazyLock::new(|| {
    let (player, npc, prop) = (
        || Field::required("player", PLAYER),
        || Field::required("npc", NPC),
        || Field::required("prop", PROP),
    );
    let culprit = |name| Field::required(name, PLAYER.or(NPC).or(PROP).or(Type::Null));
    let (hit, amount) = (
        || Field::required("hit", Type::Named("DamageHit")),
        || Field::required("amount", Type::Number),
    );
    let name = || Field::required("name", Type::String);
    let reason = || {
        Field::required(
            "reason",
            Type::Words(vec!["stopped", "replaced", "finished"]),
        )
    };
    let timed = || Field::required("event", Type::Named("TimedEvent"));
    let character = |name| Field::required(name, PLAYER.or(NPC));
    vec![
        event(
            "lashHit",
            [
                character("attacker"),
                character("victim"),
                Field::required("hit", Type::Named("Hit")),
            ],
            "A lash has swept through a player or an NPC. It is judged as `playerLashHit` is in edition 2, and does no damage by itself.",
        ),
        event(
            "playerHit",
            [player(), culprit("attacker"), hit()],
            "`damage` was called. A handler may change `hit.damage`, or return `false` to refuse it.",
        ),
        event(
            "playerDamage",
            [player(), culprit("attacker"), amount()],
            "A hit has taken this much health.",
        ),
        event(
            "playerDied",
            [player(), culprit("killer")],
            "Their health has reached 0.",
        ),
        event(
            "playerRevived",
            [player()],
            "`revive` has brought them back.",
        ),
        event(
            "npcHit",
            [npc(), culprit("attacker"), hit()],
            "The same as `playerHit`, for an NPC.",
        ),
        event(
            "npcDamage",
            [npc(), culprit("attacker"), amount()],
            "The same as `playerDamage`, for an NPC.",
        ),
        event(
            "npcDeath",
            [npc(), culprit("killer")],
            "The same as `playerDied`, for an NPC. It stays until it is removed.",
        ),
        event(
            "npcRevive",
            [npc()],
            "The same as `playerRevived`, for an NPC.",
        ),
        event("npcSpawn", [npc()], "Any resource made an NPC."),
        event("npcDestroy", [npc()], "An NPC was removed."),
        event(
            "npcIntentDone",
            [
                npc(),
                Field::required("status", Type::Words(vec!["done", "failed"])),
            ],
            "An NPC's order has ended by itself. It is not raised for one that another order replaces.",
        ),
        event(
            "patrolWaypoint",
            [
                npc(),
                Field::required("waypoint", Type::object([("waypointIndex", Type::Number)])),
            ],
            "An NPC has reached a point of its patrol. The first point's index is 0, in every language.",
        ),
        event(
            "npcAnimationEnd",
            [npc(), name(), reason()],
            "The same as `playerAnimationEnd`, for an NPC.",
        ),
        event(
            "npcAnimationEvent",
            [npc(), name(), timed()],
            "The same as `playerAnimationEvent`, for an NPC.",
        ),
        event(
            "propAnimationEnd",
            [prop(), name(), reason()],
            "The same as `playerAnimationEnd`, for a prop.",
        ),
        event(
            "propAnimationEvent",
            [prop(), name(), timed()],
            "The same as `playerAnimationEvent`, for a prop.",
        ),
    ]
});

/// The events that only a client raises, or raises at other times than the server.
static CLIENT_EVENTS: LazyLock<Vec<Event>> = LazyLock::new(|| {
    let arrival = || {
        [
            Field::required("player", PLAYER),
            Field::required("arrival", Type::Named("Arrival")),
        ]
    };
    vec![
        event(
            "playerConnect",
            arrival(),
            "Your resource has started, and this player is in view. It is not raised for those who \
             come later.",
        ),
        event(
            "playerReady",
            arrival(),
            "It follows each `playerConnect` at once.",
        ),
        event(
            "chatMessage",
            [Field::required("message", Type::Named("ChatMessage"))],
            "A line of chat has arrived, from a player or from a server script.",
        ),
    ]
});

pub(crate) fn events(side: Side) -> impl Iterator<Item = &'static Event> {
    let is_on_both = |name: &str| {
        name.starts_with("resource")
            || [
                "entityStateChange",
                "menuChoice",
                "npcIntentDone",
                "patrolWaypoint",
            ]
            .contains(&name)
    };
    let own = CLIENT_EVENTS.iter().filter(move |_| side == Side::Client);
    own.chain(
        EVENTS
            .iter()
            .chain(&*CHARACTER_EVENTS)
            .filter(move |event| side == Side::Server || is_on_both(event.name)),
    )
}

/// The event whose name is a letter or two away from `name`, unless `name` is an event itself.
pub(super) fn misspelt(side: Side, name: &str) -> Option<&'static str> {
    let distance =
        |known: &str| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase());
    let similar = events(side)
        .map(|event| event.name)
        .filter(|known| known.len().abs_diff(name.len()) <= 2);
    similar
        .min_by_key(|known| (*known != name, distance(known)))
        .filter(|known| *known != name && distance(known) <= 2)
}
