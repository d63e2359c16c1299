//! What a test's client shows. The fields are those of `whipcord join --json`.

use crate::api::ropes::ROPE_KINDS;
use crate::api::table::Shape;
use crate::api::table::Type::{self, Any, Complete, Named, Null, Number, Record, String};

pub(super) fn shapes() -> Vec<Shape> {
    vec![player(), prop(), rope(), frame(), view()]
}

fn player() -> Shape {
    let animation = Type::object([("name", String), ("time", Number)]);
    let pose = Type::object([("time", Number)]);
    let layer = Type::object([("name", String), ("time", Number), ("weight", Number)]);
    Shape::new(
        "SeenPlayer",
        "A player or an NPC as a client shows them. Points are `[x, y, z]` in the world.",
    )
    .required("id", Number, "")
    .required("nickname", String, "")
    .required("position", Number.array(), "")
    .required("heading", Number, "In degrees.")
    .required("physicalProp", Complete("PhysicalProp").or(Null), "")
    .required(
        "animation",
        animation.or(Null),
        "What plays, and the time within its loop.",
    )
    .required(
        "pose",
        pose.or(Null),
        "The time within the animation of `setPoseAnimation`.",
    )
    .required("layers", layer.array(), "")
    .required(
        "joints",
        Record(Box::new(Number.array())),
        "Every joint's place.",
    )
    .required(
        "lash",
        Number.array().array().or(Null),
        "The points of the rope or lash, from its start.",
    )
    .required(
        "state",
        Record(Box::new(Any)),
        "What this client may see of `player.state`.",
    )
    .required("model", String.or(Null), "`null` is the built-in body.")
    .required(
        "worn",
        Record(Box::new(String)),
        "The models that they wear, by slot.",
    )
    .required(
        "morphs",
        Record(Box::new(Number)),
        "The weight of each of the model's morph targets.",
    )
    .required("health", Number, "")
    .required(
        "says",
        String.or(Null),
        "What is shown above them for a while.",
    )
    .required(
        "nameplate",
        Type::object([
            ("text", String),
            ("color", String.or(Null)),
            ("visible", Type::Boolean),
            ("healthVisible", Type::Boolean),
        ]),
        "The colour is like `#ff8800`.",
    )
}

fn prop() -> Shape {
    Shape::new("SeenProp", "A prop as a client shows it, in the world.")
        .required("id", Number, "")
        .required("model", String, "")
        .required("position", Number.array(), "")
        .required("rotation", Number.array(), "As x, y, z, w.")
        .required("scale", Number.array(), "")
        .required("physics", Named("PropPhysics"), "")
        .required(
            "attachedTo",
            Number.or(Null),
            "A character's or a prop's id.",
        )
        .required("joint", String.or(Null), "")
        .optional(
            "joints",
            Record(Box::new(Number.array())),
            "Where its model's nodes are, once it has been animated.",
        )
        .optional(
            "attach",
            String,
            "`'bone'`, if it was attached with that option.",
        )
        .optional(
            "lit",
            Type::Boolean,
            "`true`, if it was attached with that option.",
        )
}

fn rope() -> Shape {
    Shape::new("SeenRope", "A rope between things, as a client shows it.")
        .required("id", Number, "")
        .required("kind", Type::words(ROPE_KINDS), "")
        .required(
            "points",
            Number.array().array(),
            "In the world, from its `from` end to its `to` end.",
        )
}

/// A list of objects that have an id, a position and these fields.
fn placed<const N: usize>(fields: [(&'static str, Type); N]) -> Type {
    let all = [("id", Number), ("position", Number.array())]
        .into_iter()
        .chain(fields);
    Type::Object(
        all.map(|(name, kind)| crate::api::Field::required(name, kind))
            .collect(),
    )
    .array()
}

/// The fields that a frame and a view share.
fn scene(name: &'static str, doc: &'static str) -> Shape {
    Shape::new(name, doc)
        .required("serverTime", Number, "In seconds.")
        .required(
            "players",
            Named("SeenPlayer").array(),
            "By rising id, including the client's own player.",
        )
        .required("npcs", Named("SeenPlayer").array(), "By rising id.")
        .required("props", Named("SeenProp").array(), "By rising id.")
        .required(
            "ropes",
            Named("SeenRope").array(),
            "By rising id, including lead ropes.",
        )
        .required(
            "cloths",
            Type::object([("id", Number), ("points", Number.array().array())]).array(),
            "The props that are simulated as cloth, by rising id.",
        )
        .required("hud", Record(Box::new(Any)), "The widgets by their ids, as scripts write them. A countdown has the `seconds` that are left.")
        .required("prompts", placed([("text", String), ("key", String)]), "For each key, the nearest interaction in reach.")
        .required("markers", placed([("shape", String), ("size", Number), ("color", String)]), "By rising id.")
        .required("lights", placed([("color", String), ("intensity", Number), ("radius", Number)]), "By rising id.")
        .required("emitters", placed([("name", String)]), "The effects of `Vfx.spawn`, by rising id.")
        .required("loops", placed([("name", String)]), "The sounds of `Audio.loopAt`, by rising id.")
        .required("hour", Number, "The time of day.")
        .required("worldState", Record(Box::new(Any)), "What it has of `World.state`.")
        .required("commands", String.array(), "The names of the commands that its player may use.")
        .required("controls", Type::object(["disabled", "cursor", "firstPerson", "aiming", "followsPath"].map(|name| (name, Type::Boolean))), "What its client scripts ask of the input and the camera.")
        .required("webViews", Type::object([("id", Number), ("resource", String), ("path", String), ("visible", Type::Boolean), ("focused", Type::Boolean)]).array(), "The HTML that its client scripts show. It doesn't run in a test.")
}

fn frame() -> Shape {
    let effect = Type::object([
        ("kind", String),
        ("name", String),
        ("player", Number),
        ("position", Number.array()),
    ]);
    scene("Frame", "What a client shows at one moment.").required(
        "effects",
        effect.array(),
        "Those that fired since the frame before.",
    )
}

fn view() -> Shape {
    let event = Type::object([("name", String), ("payload", Any)]);
    let camera = Type::object([("distance", Number), ("height", Number)]);
    scene(
        "View",
        "What a client shows, and what it has been sent since it joined.",
    )
    .required(
        "status",
        String.array(),
        "The lines of `request.update` that it got while it waited to join.",
    )
    .required("chat", String.array(), "Each line as `author: text`.")
    .required(
        "events",
        event.array(),
        "From `player.emit` and `Events.broadcast`.",
    )
    .required("notifications", String.array(), "From its client scripts.")
    .required(
        "camera",
        camera.or(Null),
        "As its client scripts have set it.",
    )
    .required(
        "sounds",
        Type::object([
            ("name", String),
            ("position", Number.array().or(Null)),
            ("volume", Number),
            ("pitch", Number),
            ("loop", Type::Boolean),
        ])
        .array(),
        "What it has heard: scripts' sounds, loops, animations' sounds and cracks.",
    )
    .required(
        "bursts",
        Type::object([("name", String), ("position", Number.array())]).array(),
        "From `Vfx.burst`.",
    )
    .required("banners", String.array(), "From `Hud.showBanner`.")
    .required("closed", String.or(Null), "Why its connection ended.")
}
