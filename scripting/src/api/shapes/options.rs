//! Calls' options, and what events carry.

use whipcord_protocol::ranges;
use whipcord_protocol::read::{DEFAULT_FADE, DEFAULT_GLIDE_MS, EASINGS, PROP_PHYSICS, SIDES};

use super::Shape;
use super::Type::{self, Boolean, Name, Number, Other, Text, Words};
use crate::api::client::DEFAULT_CAMERA;
use crate::api::testing::{LINKS, STATUS};

pub(super) fn shapes() -> Vec<Shape> {
    let carried = Type::list(Other("CarriedProp"), ranges::ANIMATION_PROPS);
    vec![
        Shape::alias("Orientation", Other("Quaternion | { x?: number, y?: number, z?: number }"), "A quaternion, which is normalised; or angles in degrees, applied in the order x, y, z. A player keeps only the turn about z."),
        Shape::alias("PropPhysics", Type::words(PROP_PHYSICS), "How a game should simulate a prop. It is only passed on to clients."),
        Shape::alias("Easing", Type::words(EASINGS), "The curve of a fade."),
        Shape::new("PlayOptions", "How to play an animation.")
            .optional("loop", Boolean, "Without it, the animation's own; a clip doesn't loop.")
            .or("time", Number(ranges::START_TIME), 0.0, "Where to start, in seconds.")
            .or("speed", Number(ranges::SPEED), 1.0, "")
            .or("lockMovement", Boolean, false, "Keeps the player in place.")
            .or("lockRotation", Other("boolean | LookLimits"), false, "Keeps both their place and their heading.")
            .or("upperBody", Boolean, false, "Leaves the legs to walk. It can't be combined with `lockMovement`.")
            .optional("clip", Text(ranges::NAME_BYTES), "A streamed clip, or one of the game's own. The animation's name must then be `''`.")
            .optional("tags", Text(ranges::NAME_BYTES), "Only passed on to clients.")
            .optional("gravity", Boolean, "Only passed on to clients.")
            .optional("props", carried, "Held until it ends.")
            .optional("hold", Boolean, "Whether one that doesn't loop stays on its last key. Without it an animation does, and a clip ends.")
            .or("fade", Number(ranges::FADE_SECONDS), DEFAULT_FADE, "Seconds of cross-fade, in and out."),
        Shape::new("LookLimits", "How far a player whose heading is held may look, in degrees.")
            .or("yaw", Number(ranges::LOCK_YAW), ranges::LOCK_YAW.max, "To either side.")
            .or("up", Number(ranges::LOCK_PITCH), ranges::LOCK_PITCH.max, "")
            .or("down", Number(ranges::LOCK_PITCH), ranges::LOCK_PITCH.max, ""),
        Shape::new("CarriedProp", "A model on a player.")
            .required("model", Text(ranges::NAME_BYTES), "A bare name or a relative path, in any case.")
            .or("hand", Type::words(SIDES), "right", "")
            .optional("joint", Name, "One of the skeleton's joints, in place of `hand`.")
            .optional("position", Other("Vector3"), "In the joint's frame, up to 5 m from it.")
            .optional("rotation", Other("Orientation"), "In the joint's frame.")
            .or("scale", Other("number | Vector3"), 1.0, "Each part from 0.01 to 100."),
        Shape::new("LayerOptions", "How to play a layer.")
            .or("priority", Number(ranges::PRIORITY), 0.0, "Higher ones take their weight first.")
            .or("weight", Number(ranges::WEIGHT), ranges::WEIGHT.max, "")
            .or("mode", Words(vec!["override", "additive"]), "override", "")
            .optional("joints", Type::list(Name, ranges::LAYER_JOINTS), "It moves these and all that hangs from them; without it, the whole body.")
            .optional("loop", Boolean, "Without it, that of `syncWith`, or else the animation's.")
            .or("time", Number(ranges::START_TIME), 0.0, "Where to start, in seconds.")
            .or("speed", Number(ranges::LAYER_SPEED), 1.0, "")
            .or("fade", Number(ranges::FADE_SECONDS), DEFAULT_FADE, "Seconds, in and out.")
            .optional("syncWith", Other("Layer"), "Another of the player's layers, whose share of its cycle this one keeps, until you call this one's `play`, `pause` or `setSpeed`."),
        Shape::new("BlendMember", "One of a blend space's 1 to 16 members. All have as many coordinates, and no two are in one place.")
            .required("animation", Name, "An animation or a clip, not a blend space. Defining it again updates the blend space for whoever plays it next.")
            .required("at", Type::list(Number(ranges::BLEND_COORDINATE), 1..=2), ""),
        Shape::new("SearchOptions", "Whom to look among. Players who have not spawned are never found.")
            .optional("dimension", Number(ranges::DIMENSION), "Only this one.")
            .optional("except", Other("Player | number | Player[] | number[]"), "Players, or their ids, to leave out."),
        Shape::new("GlideOptions", "How a prop gets to its new place. Assigning `position` or `rotation`, or `setPose`, ends a glide.")
            .or("ms", Number(ranges::GLIDE_MS), DEFAULT_GLIDE_MS, "")
            .or("arc", Number(ranges::GLIDE_ARC), 0.0, "Metres that the middle of the way rises.")
            .or("ease", Words(vec!["smooth", "linear"]), "smooth", "`'smooth'` starts and ends slowly."),
        Shape::new("PathPoint", "One point of a prop's path. Who sees the prop is decided by where it ends.")
            .required("ms", Number(ranges::GLIDE_MS), "From the point before.")
            .required("position", Other("Vector3"), "")
            .optional("rotation", Other("Orientation"), "Without it, the rotation stays.")
            .or("arc", Number(ranges::GLIDE_ARC), 0.0, "Metres that the middle of the way rises."),
        Shape::new("ChatOptions", "How a line looks.")
            .or("author", Text(ranges::NAME_BYTES), "Server", "")
            .optional("color", Other("Color | string | number"), "Like `'#f80'`, `'#ff8800'` or `0xff8800`."),
        Shape::new("Arrival", "Given to a resource that starts while people are playing.").required("replayed", Boolean, "Always `true`."),
        Shape::new("Hit", "Where a lash struck.")
            .required("joint", Other("string"), "The joint at which the struck capsule starts.")
            .required("position", Other("Vector3"), "The point of contact, in the world.")
            .required("speed", Other("number"), "Of that part of the lash, in m/s."),
        Shape::new("CameraOptions", "Any other field is ignored, with a warning.")
            .or("distance", Number(ranges::CAMERA_DISTANCE), DEFAULT_CAMERA.distance, "Metres behind the player.")
            .or("height", Number(ranges::CAMERA_HEIGHT), DEFAULT_CAMERA.height, "Metres above their feet."),
        Shape::new("JoinOptions", "How a test's player joins.")
            .or("link", Type::words(LINKS), "loopback", "Each way, `good` is 40 ± 6 ms with 0.2 % loss, `average` 100 ± 15 ms with 2 %, and `poor` 200 ± 30 ms with 10 %.")
            .optional("token", Other("string"), "What `playerConnecting` gets as `joinToken`."),
        Shape::new("StubResponse", "What a test's `fetch` gets.")
            .or("status", Number(STATUS), 200.0, "")
            .optional("body", Other("any"), "Text, or data to send as JSON."),
    ]
}
