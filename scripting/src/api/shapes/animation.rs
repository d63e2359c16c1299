//! Physical props and animations.

use whipcord_entities::ranges::{self, Range};
use whipcord_motion::{PhysicalProp, PropKind, PropSetting};
use whipcord_scripting_values::read::{BLENDS, EVENT_KINDS, HANDS, KINDS, SPACES};

use crate::api::table::Shape;
use crate::api::table::Type::{self, Boolean, Bounded, ByName, Name, Named, Text};

fn meaning(setting: PropSetting) -> &'static str {
    match setting {
        PropSetting::Hand => "The hand that holds it.",
        PropSetting::Pitch => "Degrees: 0 continues the forearm, and 90 points out of the fist.",
        PropSetting::Twist => "Degrees about the forearm.",
        PropSetting::Gravity => "In m/s².",
        PropSetting::Damping => "Speed decays as e^(−damping · t).",
        PropSetting::Mass => "In kg.",
        PropSetting::Air => "Drag, which moves a light rope more.",
        PropSetting::Bend => "The largest angle at a joint, in degrees; 0 is free.",
        PropSetting::Stiffness => "Above 0 it stretches like a spring, less the higher it is.",
        PropSetting::Collide => {
            "0 with nothing, 1 with the floor and bodies, 2 with the floor only."
        }
        PropSetting::Shape => "How closely a whip's lash keeps to the arc of `curl` and `sway`.",
        PropSetting::Curl => "Degrees that the arc bends toward the handle's up.",
        PropSetting::Sway => "Degrees that it bends toward the handle's right.",
        PropSetting::Friction => "Against what it touches.",
        PropSetting::Thickness => "In metres.",
        PropSetting::Wind => "In m/s along world x.",
    }
}

fn with_defaults(shape: Shape, settings: &[(&'static str, PropSetting, Range)]) -> Shape {
    let rope = PhysicalProp::new(PropKind::Rope);
    settings
        .iter()
        .fold(shape, |shape, &(name, setting, range)| {
            shape.or(name, Bounded(range), rope.get(setting), meaning(setting))
        })
}

pub(super) fn shapes() -> Vec<Shape> {
    let prop_key = Shape::new(
        "PropKey",
        "Settings of the held prop at a key. They change what clients show, not \
                 `player.physicalProp`.",
    );
    let prop_key = prop_key.optional("hand", Named("Hand"), meaning(PropSetting::Hand));
    let settings = ranges::GRIP.iter().chain(ranges::PHYSICS);
    let frame = Type::list(Bounded(ranges::TRACK_ANGLE), ranges::TRACK_FRAME_ANGLES);
    vec![
        Shape::alias("Hand", Type::words(HANDS), "A hand, by its joint's name."),
        Shape::new(
            "PhysicalProp",
            "A rope, a whip or a chain. The getter omits `physics.shape` and the settings \
                 after it while they have their defaults.",
        )
        .required("kind", Type::words(KINDS), "")
        .optional(
            "segments",
            Bounded(ranges::SEGMENTS),
            "The default is 16 for a rope, 20 for a whip and 24 for a chain.",
        )
        .optional(
            "length",
            Bounded(ranges::PROP_LENGTH),
            "In metres, rounded to centimetres. The default is 1.2 for a rope, 1.6 for a \
                 whip and 1.5 for a chain.",
        )
        .or(
            "hand",
            Named("Hand"),
            "RightHand",
            meaning(PropSetting::Hand),
        )
        .optional("grip", Named("Grip"), "")
        .optional("physics", Named("Physics"), ""),
        with_defaults(
            Shape::new("Grip", "How a whip's handle lies in the hand."),
            ranges::GRIP,
        ),
        with_defaults(
            Shape::new("Physics", "How a rope, a whip or a chain moves."),
            ranges::PHYSICS,
        ),
        Shape::new(
            "Animation",
            "Keyframes, and the events that happen along the way. `setPoseAnimation` takes \
                 at most 32 keys and 2000 bytes.",
        )
        .required(
            "keys",
            Type::list(Named("Keyframe"), ranges::DEFINED_KEYS),
            "The first is at time 0, and each is later than the one before.",
        )
        .or(
            "blend",
            Type::words(BLENDS),
            "spline",
            "The curve between keys.",
        )
        .or(
            "loop",
            Boolean,
            true,
            "With `false` it stays on the last key.",
        )
        .optional(
            "events",
            Type::list(Named("TimedEvent"), ranges::EVENTS),
            "Effects and sounds.",
        )
        .optional(
            "lashTrack",
            Named("LashTrack"),
            "A recorded path for a whip's lash.",
        ),
        Shape::new("Keyframe", "A pose at a moment.")
            .required("time", Bounded(ranges::ANIMATION_TIME), "In seconds.")
            .required(
                "pose",
                ByName(Box::new(Type::triple(ranges::TURN)), ranges::KEY_JOINTS),
                "Each joint's turn in degrees about x, y and z. Joints that the skeleton lacks \
                 are skipped.",
            )
            .or(
                "lift",
                Bounded(ranges::LIFT),
                0.0,
                "Metres that the hips rise.",
            )
            .optional("prop", Named("PropKey"), "")
            .optional(
                "lash",
                Type::list(Type::triple(ranges::LASH_COORDINATE), ranges::LASH_POINTS),
                "Points `[along, right, up]` from the handle's tip.",
            )
            .optional("mesh", Named("MeshKey"), ""),
        settings.fold(prop_key, |shape, &(name, setting, range)| {
            shape.optional(name, Bounded(range), meaning(setting))
        }),
        Shape::new(
            "MeshKey",
            "Where the studio's export puts its mesh. It is kept, and never played.",
        )
        .required("at", Type::triple(ranges::COORDINATE), "In metres.")
        .required("turn", Type::triple(ranges::FINITE), "In degrees."),
        Shape::new(
            "TimedEvent",
            "An effect or a sound at a moment of an animation.",
        )
        .required("time", Bounded(ranges::ANIMATION_TIME), "In seconds.")
        .required("kind", Type::words(EVENT_KINDS), "")
        .required(
            "name",
            Text(ranges::NAME_BYTES),
            "An effect's has at least three words joined by dots: `Library.group.name`.",
        )
        .optional(
            "joint",
            Name,
            "Where it happens. The default is at the feet.",
        )
        .optional("scale", Bounded(ranges::SCALE), "Its size."),
        Shape::new("LashTrack", "A lash's shape, frame by frame.")
            .required("rate", Bounded(ranges::TRACK_RATE), "Frames a second.")
            .required(
                "length",
                Bounded(ranges::TRACK_LENGTH),
                "The lash's length in metres while it plays.",
            )
            .required(
                "frames",
                Type::list(frame, ranges::TRACK_FRAMES),
                "Each frame has a yaw and a pitch in degrees for each segment, so all are of \
                 one length.",
            )
            .or(
                "space",
                Type::words(SPACES),
                "handle",
                "Whose axes the angles are measured from.",
            ),
    ]
}
