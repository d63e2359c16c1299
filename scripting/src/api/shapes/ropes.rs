//! The options of ropes, and of props on props.

use whipcord_entities::ranges;
use whipcord_scripting_values::read::SIDES;

use crate::api::params::{NPC, PLAYER, PROP, VECTOR3};
use crate::api::ropes::{LEAD_JOINT, LEAD_LENGTH, ROPE_KINDS};
use crate::api::table::Shape;
use crate::api::table::Type::{self, Boolean, Bounded, False, Name, Named, Null, Number, Text};

pub(super) fn shapes() -> Vec<Shape> {
    let end_or_free = || Named("RopeEnd").or(False).or(Null);
    vec![
        Shape::alias("RopeEnd", VECTOR3.or(Named("EntityEnd")), "What a rope's end is tied to: a point in the world, or an entity."),
        Shape::new("EntityEnd", "A rope's end that moves with an entity, and hangs free once that has gone.")
            .required("entity", PLAYER.or(NPC).or(PROP), "")
            .optional("joint", Name, "One of the entity's joints. Without it, the end is at the entity's position.")
            .optional("offset", VECTOR3, "In the frame of the joint or the entity, up to 100 m along each axis."),
        Shape::new("RopeOptions", "A rope between two things.")
            .or("kind", Type::words(ROPE_KINDS), "rope", "")
            .required("length", Bounded(ranges::ROPE_LENGTH), "In metres.")
            .optional("segments", Bounded(ranges::SEGMENTS), "The default is about 12 for each metre, from 8 to 64.")
            .required("from", Named("RopeEnd"), "")
            .optional("to", end_or_free(), "Without it, that end hangs free.")
            .optional("physics", Named("Physics"), "")
            .or("tether", Boolean, false, "Whether it holds rigid props and characters within its length.")
            .optional("dimension", Bounded(ranges::DIMENSION), "For a rope that is tied to no entity. The default is the one that players start in."),
        Shape::new("RopeEnds", "A rope's new ends. `false` or `null` frees one.")
            .optional("from", end_or_free(), "")
            .optional("to", end_or_free(), ""),
        Shape::new("LeadOptions", "How a lead rope is tied.")
            .or("from", Type::words(SIDES), "right", "The hand that holds it.")
            .or("to", Name, LEAD_JOINT, "The target's joint, if the target is a player.")
            .or("length", Bounded(ranges::ROPE_LENGTH), LEAD_LENGTH, "In metres."),
        Shape::new("AttachedProp", "A model on a prop. That prop's scale doesn't apply to it.")
            .required("model", Text(ranges::NAME_BYTES), "A bare name or a relative path, in any case.")
            .optional("position", VECTOR3, "In the holder's frame, up to 100 m along each axis.")
            .optional("rotation", Named("Orientation"), "In the holder's frame.")
            .or("scale", Number.or(VECTOR3), 1.0, "Each part from 0.01 to 100.")
            .or("lit", Boolean, false, "Asks the game to light it, like a torch. Only passed on to clients."),
    ]
}
