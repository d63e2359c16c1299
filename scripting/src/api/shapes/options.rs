//! Calls' options, and what events carry.

use whipcord_entities::ranges;
use whipcord_scripting_values::read::{
    ATTACH, DEFAULT_FADE, DEFAULT_GLIDE_MS, EASINGS, PROP_PHYSICS, SIDES,
};

use crate::api::chat::ChatOptions;
use crate::api::cloth::ClothOptions;
use crate::api::colliders::PropCollider;
use crate::api::glides::{EASES, LaunchOptions};
use crate::api::params::VECTOR3;
use crate::api::players::{NearestOptions, SearchOptions};
use crate::api::table::Type::{self, Boolean, Bounded, Name, Named, Number, Text, Words};
use crate::api::table::{Field, Options, Shape};
use crate::api::testing::{JoinOptions, StubResponse};

pub(super) fn shapes() -> Vec<Shape> {
    let carried = Type::list(Named("CarriedProp"), ranges::ANIMATION_PROPS);
    let angles = ["x", "y", "z"].map(|axis| Field::optional(axis, Number));
    vec![
        Shape::alias(
            "Orientation",
            Named("Quaternion").or(Type::Object(angles.into())),
            "A quaternion, which is normalised; or angles in degrees, applied in the order \
                 x, y, z. A player keeps only the turn about z.",
        ),
        Shape::alias(
            "PropPhysics",
            Type::words(PROP_PHYSICS),
            "A static prop is solid, a rigid one is simulated, and `'none'` is only drawn.",
        ),
        PropCollider::shape(),
        ClothOptions::shape(),
        Shape::alias("Easing", Type::words(EASINGS), "The curve of a fade."),
        Shape::new("PlayOptions", "How to play an animation.")
            .optional(
                "loop",
                Boolean,
                "The default is the animation's own `loop`, and `false` for a clip.",
            )
            .or(
                "time",
                Bounded(ranges::START_TIME),
                0.0,
                "Where to start, in seconds.",
            )
            .or("speed", Bounded(ranges::SPEED), 1.0, "")
            .or("lockMovement", Boolean, false, "Keeps the player in place.")
            .or(
                "lockRotation",
                Boolean.or(Named("LookLimits")),
                false,
                "Keeps both their place and their heading.",
            )
            .or(
                "upperBody",
                Boolean,
                false,
                "Leaves the legs to walk. It can't be combined with `lockMovement`.",
            )
            .optional(
                "clip",
                Text(ranges::NAME_BYTES),
                "A streamed clip, or one of the game's own. The animation's name must then be \
                 `''`.",
            )
            .optional(
                "tags",
                Text(ranges::NAME_BYTES),
                "Only passed on to clients.",
            )
            .optional("gravity", Boolean, "Only passed on to clients.")
            .optional(
                "props",
                carried,
                "Models that the player holds until it ends.",
            )
            .optional(
                "hold",
                Boolean,
                "Whether one that doesn't loop stays on its last key. By default an animation \
                 stays, and a clip ends.",
            )
            .or(
                "fade",
                Bounded(ranges::FADE_SECONDS),
                DEFAULT_FADE,
                "Seconds of cross-fade, in and out.",
            )
            .or("rootMotion", Boolean, false, "Whether a clip's travel and turn move the character, as far as walls allow. Otherwise it plays in place.")
            .optional("toward", Named("Vector3").or(Named("Player")).or(Named("Npc")).or(Named("Prop")), "Turns the character so that its lash cracks toward this, or without a lash so that it faces it."),
        Shape::new(
            "LookLimits",
            "How far a player whose heading is held may look, in degrees.",
        )
        .or(
            "yaw",
            Bounded(ranges::LOCK_YAW),
            ranges::LOCK_YAW.max,
            "To either side.",
        )
        .or(
            "up",
            Bounded(ranges::LOCK_PITCH),
            ranges::LOCK_PITCH.max,
            "",
        )
        .or(
            "down",
            Bounded(ranges::LOCK_PITCH),
            ranges::LOCK_PITCH.max,
            "",
        ),
        Shape::new("CarriedProp", "A model on a character.")
            .required(
                "model",
                Text(ranges::NAME_BYTES),
                "A bare name or a relative path, in any case.",
            )
            .or("hand", Type::words(SIDES), "right", "")
            .optional(
                "joint",
                Name,
                "One of the skeleton's joints, in place of `hand`.",
            )
            .optional(
                "position",
                VECTOR3,
                "In the joint's frame, up to 5 m from it.",
            )
            .optional("rotation", Named("Orientation"), "In the joint's frame.")
            .or(
                "scale",
                Number.or(VECTOR3),
                1.0,
                "Each part from 0.01 to 100.",
            )
            .optional(
                "attach",
                Type::words(ATTACH),
                "Asks the game to fix it to the bare bone. Only passed on to clients.",
            )
            .or(
                "lit",
                Boolean,
                false,
                "Asks the game to light it, like a torch. Only passed on to clients.",
            )
            .optional("dangle", Named("DangleOptions"), "Lets it swing from its joint. Only `attachProp` heeds it."),
        Shape::new("LayerOptions", "How to play a layer.")
            .or(
                "priority",
                Bounded(ranges::PRIORITY),
                0.0,
                "Layers of higher priority take their weight first.",
            )
            .or("weight", Bounded(ranges::WEIGHT), ranges::WEIGHT.max, "")
            .or("mode", Words(vec!["override", "additive"]), "override", "")
            .optional(
                "joints",
                Type::list(Name, ranges::LAYER_JOINTS),
                "The layer moves only these joints and those that hang from them. By default it \
                 moves the whole body.",
            )
            .optional(
                "loop",
                Boolean,
                "The default is that of the `syncWith` layer, or else the animation's.",
            )
            .or(
                "time",
                Bounded(ranges::START_TIME),
                0.0,
                "Where to start, in seconds.",
            )
            .or("speed", Bounded(ranges::LAYER_SPEED), 1.0, "")
            .or(
                "fade",
                Bounded(ranges::FADE_SECONDS),
                DEFAULT_FADE,
                "Seconds of fade, in and out.",
            )
            .optional(
                "syncWith",
                Named("Layer"),
                "Another of the player's layers. This one stays at the same share of its cycle \
                 as that one, until you call this one's `play`, `pause` or `setSpeed`.",
            ),
        Shape::new(
            "BlendMember",
            "One of a blend space's 1 to 16 members. All have the same number of \
                 coordinates, and no two are in the same place.",
        )
        .required(
            "animation",
            Name,
            "An animation or a clip, not a blend space. Defining it again updates the blend \
                 space for whoever plays it next.",
        )
        .required(
            "at",
            Type::list(Bounded(ranges::BLEND_COORDINATE), 1..=2),
            "",
        ),
        SearchOptions::shape(),
        NearestOptions::shape(),
        Shape::new(
            "GlideOptions",
            "How a prop gets to its new place. Assigning `position` or `rotation`, or \
                 `setPose`, ends a glide.",
        )
        .or("ms", Bounded(ranges::GLIDE_MS), DEFAULT_GLIDE_MS, "")
        .or(
            "arc",
            Bounded(ranges::GLIDE_ARC),
            0.0,
            "How many metres the path rises at its middle.",
        )
        .or(
            "ease",
            Type::words(EASES),
            "smooth",
            "`'smooth'` starts and ends slowly.",
        ),
        Shape::new(
            "PathPoint",
            "One point of a prop's path. Who sees the prop is decided by where it ends.",
        )
        .required(
            "ms",
            Number,
            "When the prop gets there. In edition 2 it counts from the start of the path, and \
                 must rise. In edition 1 it counts from the point before. Points are at most \
                 10000 ms apart.",
        )
        .required("position", VECTOR3, "")
        .optional(
            "rotation",
            Named("Orientation"),
            "If it is left out, the rotation stays as it is.",
        )
        .or(
            "arc",
            Bounded(ranges::GLIDE_ARC),
            0.0,
            "How many metres the path rises at its middle.",
        ),
        LaunchOptions::shape(),
        ChatOptions::shape(),
        Shape::new("ChatMessage", "A line of chat that a client has received.")
            .required(
                "author",
                Type::String,
                "A nickname, or what a server script chose.",
            )
            .required("text", Type::String, "")
            .required("color", Type::String.or(Type::Null), "As `#rrggbb`."),
        Shape::new(
            "Arrival",
            "Given to a resource that starts while people are playing.",
        )
        .required("replayed", Boolean, "Always `true`."),
        Shape::new("Hit", "Where a lash struck.")
            .required(
                "joint",
                Type::String,
                "The joint at which the struck capsule starts.",
            )
            .required("position", VECTOR3, "The point of contact, in the world.")
            .required(
                "speed",
                Number,
                "The speed of that part of the lash, in m/s.",
            ),
        crate::api::rigid_props::lash_hit_shape(),
        JoinOptions::shape(),
        StubResponse::shape(),
    ]
}
