//! Checks on decoded messages, so that neither side has to trust the other.

use glam::{DVec2, DVec3};
use whipcord_motion::{
    Action, Aims, Animation, Definition, Glide, Key, Layer, Leg, PhysicalProp, Playing, Target,
    is_plain_name,
};

use crate::ranges::{self, Range};
use crate::read::{self, Reader};
use crate::value::is_control;
use crate::{
    ChatLine, ClientMessage, Hello, Lock, PartKey, Placement, PlayerPart, PropState,
    ResourceListing, ServerMessage, Value, WireError,
};

/// The most that a player's `actions` may hold: the one that plays, and those still fading out.
pub const MAX_ACTIONS: usize = 4;
/// The most that a player's `layers` may hold: those that play, and as many still fading out.
pub const MAX_LAYERS_SHOWN: usize = 2 * ranges::MAX_LAYERS;

/// Above the most players that a server can have.
pub(crate) const MAX_SLOTS: u32 = 1 << 14;
const TIME: Range = Range::new(-1e12, 1e12);

fn require(holds: bool, what: &str) -> Result<(), WireError> {
    if holds {
        Ok(())
    } else {
        Err(WireError::Malformed(format!("{what} is out of range")))
    }
}

impl ClientMessage {
    /// Whether it is within the limits. A [`Hello`] has its own [`problem`](Hello::problem).
    pub fn check(&self) -> Result<(), WireError> {
        match self {
            Self::Hello(_) | Self::Loaded => Ok(()),
            Self::Rest(_, movement) => require(movement.is_possible(), "a movement"),
            Self::Chat(text) => require(text.len() <= ranges::CHAT_BYTES, "a chat line's length"),
            Self::Event(name, payload) => event(name, payload),
        }
    }
}

impl ServerMessage {
    /// Whether it holds only what a script could have made, for a skeleton of this many joints.
    pub fn check(&self, joints: usize) -> Result<(), WireError> {
        match self {
            Self::Welcome(welcome) => {
                require((1..=1000).contains(&welcome.send_rate), "the send rate")
            }
            Self::Time(time) => require(TIME.contains(*time), "a time"),
            Self::Define(_, definition) => require(is_definition(definition), "an animation"),
            Self::Player(_, player) => {
                let values = player.values.keys().cloned().map(PartKey::Value);
                let mut keys = [PartKey::Placement]
                    .into_iter()
                    .chain(PartKey::PERFORMANCE)
                    .chain(values);
                let parts = player.values.len() <= ranges::STATE_KEYS
                    && keys.all(|key| is_part(&player.part(&key)));
                require(
                    parts && Hello::new(&player.nickname).problem().is_none(),
                    "a player",
                )
            }
            Self::Update(_, part) => require(is_part(part), "a player"),
            Self::Prop(_, prop) => require(is_prop(prop, joints), "a prop"),
            Self::Event(name, payload) => event(name, payload),
            Self::Chat(line) => require(is_chat(line), "a chat line"),
            Self::Resources(_, listings) => {
                require(listings.iter().all(is_listing), "a file's path")
            }
            Self::Forget(_) | Self::Remove(_) | Self::Ready | Self::Close(_) => Ok(()),
        }
    }
}

fn event(name: &str, payload: &str) -> Result<(), WireError> {
    require(
        (1..=ranges::NAME_BYTES).contains(&name.len()),
        "an event's name",
    )?;
    require(
        payload.len() <= ranges::PAYLOAD_BYTES && Value::from_json_text(payload).is_ok(),
        "an event's payload",
    )
}

fn is_definition(definition: &Definition) -> bool {
    (definition.name.is_empty() || is_plain_name(&definition.name))
        && ranges::BLEND_MEMBERS.contains(&definition.members.len())
        && definition
            .members
            .iter()
            .all(|(animation, at)| is_blend_place(*at) && is_animation(animation))
}

/// Goes by way of the getter's form, so that the rules stand in one place. The lists are counted first, because that
/// form is much larger.
fn is_animation(animation: &Animation) -> bool {
    let is_short = |key: &Key| {
        key.pose.len() <= ranges::KEY_JOINTS
            && key.lash.len().max(key.prop.len()) <= *ranges::LASH_POINTS.end()
    };
    let is_once = |key: &Key| {
        key.prop.iter().enumerate().all(|(index, (setting, _))| {
            key.prop[..index].iter().all(|(other, _)| other != setting)
        })
    };
    let frames = animation
        .lash_track
        .as_ref()
        .map_or(&[][..], |track| &track.frames);
    ranges::CLIP_KEYS.contains(&animation.keys.len())
        && animation
            .keys
            .iter()
            .all(|key| is_short(key) && is_once(key))
        && ranges::EVENTS.contains(&animation.events.len())
        && frames.len() <= *ranges::TRACK_FRAMES.end()
        && frames
            .iter()
            .all(|frame| ranges::TRACK_FRAME_ANGLES.contains(&frame.len()))
        && read::clip(&Reader::new("", &read::animation_value(animation), 0))
            .is_ok_and(|read| read == *animation)
}

fn is_listing(listing: &ResourceListing) -> bool {
    let is_inside = |path: &str| {
        !path.contains(is_control)
            && path
                .split(['/', '\\'])
                .all(|part| !matches!(part, "" | "." | ".."))
    };
    !listing.name.contains(is_control) && listing.files.iter().all(|file| is_inside(&file.path))
}

fn is_chat(line: &ChatLine) -> bool {
    let is_hex = |color: &String| {
        color.len() == 7
            && color
                .strip_prefix('#')
                .is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    line.text.len().max(line.author.len()) <= ranges::CHAT_BYTES && line.color.iter().all(is_hex)
}

fn is_placement(placement: &Placement) -> bool {
    let limits = if let Lock::PlaceAndHeading(limits) = placement.lock {
        limits
    } else {
        None
    };
    placement.movement.is_possible()
        && placement.tag >> crate::TAG_TURN_BITS < MAX_SLOTS
        && limits.is_none_or(|limits| {
            ranges::LOCK_YAW.contains(limits.yaw)
                && [limits.up, limits.down]
                    .into_iter()
                    .all(|pitch| ranges::LOCK_PITCH.contains(pitch))
        })
}

fn is_held(prop: &PhysicalProp) -> bool {
    read::physical_prop(&Reader::new("", &read::physical_prop_value(prop), 0)).is_ok()
}

fn is_part(part: &PlayerPart) -> bool {
    match part {
        PlayerPart::Placement(placement) => is_placement(placement),
        PlayerPart::Held(held) => held.iter().all(is_held),
        PlayerPart::Actions(actions) => {
            actions.len() <= MAX_ACTIONS && actions.iter().all(is_action)
        }
        PlayerPart::Layers(layers) => {
            layers.len() <= MAX_LAYERS_SHOWN && layers.iter().all(is_layer)
        }
        PlayerPart::Pose(pose) => pose.iter().all(is_playing),
        PlayerPart::Aims(Aims { look, aim, reach }) => {
            [look, aim]
                .into_iter()
                .chain(reach)
                .all(|target| match target {
                    Some(Target::Point(point)) => is_within(*point, ranges::COORDINATE),
                    _ => true,
                })
        }
        PlayerPart::Value(key, value) => {
            key.len() <= ranges::STATE_KEY_BYTES
                && value.iter().all(|json| {
                    json.len() <= ranges::STATE_VALUE_BYTES && Value::from_json_text(json).is_ok()
                })
        }
    }
}

fn is_playing(playing: &Playing) -> bool {
    let head = playing.head;
    // A layer that keeps in step with a much shorter one runs faster than a script could ask for.
    TIME.contains(head.start)
        && head.offset.abs() < 1e100
        && head.speed.abs() < 1e100
        && is_blend_place(playing.blend_at)
}

fn is_action(action: &Action) -> bool {
    is_playing(&action.playing)
        && TIME.contains(action.began)
        && action
            .clip
            .iter()
            .chain(&action.tags)
            .all(|text| text.len() <= ranges::NAME_BYTES)
        && action.ends.is_none_or(f64::is_finite)
        && [action.fade_in, action.fade_out]
            .into_iter()
            .all(|fade| ranges::FADE_SECONDS.contains(fade))
}

fn is_layer(layer: &Layer) -> bool {
    let fade = layer.weight;
    is_playing(&layer.playing)
        && ranges::PRIORITY.contains(layer.priority.into())
        && [fade.start, fade.duration]
            .into_iter()
            .chain(layer.stopped)
            .all(|time| TIME.contains(time))
        && [fade.from, fade.to]
            .into_iter()
            .all(|weight| ranges::WEIGHT.contains(weight))
}

fn is_prop(prop: &PropState, joints: usize) -> bool {
    read::model(&Reader::new("", &prop.model.as_str().into(), 0)).is_ok()
        && is_within(prop.position, ranges::COORDINATE)
        && is_within(prop.scale, ranges::SCALE)
        && prop.rotation.is_normalized()
        && prop.glide.iter().all(is_glide)
        && prop
            .attachment
            .is_none_or(|attachment| usize::from(attachment.joint) < joints)
}

fn is_glide(glide: &Glide) -> bool {
    let is_leg = |leg: &Leg| {
        is_within(leg.position, ranges::COORDINATE)
            && leg.rotation.is_normalized()
            && ranges::GLIDE_MS.contains(leg.seconds * 1000.0)
            && ranges::GLIDE_ARC.contains(leg.arc)
    };
    // It may start on an earlier glide's arc, above the edge of the world.
    TIME.contains(glide.start)
        && glide.position.length() < 1e9
        && glide.rotation.is_normalized()
        && ranges::PATH_LEGS.contains(&glide.legs.len())
        && glide.legs.iter().all(is_leg)
}

fn is_blend_place(at: DVec2) -> bool {
    is_within(at.extend(0.0), ranges::BLEND_COORDINATE)
}

fn is_within(vector: DVec3, range: Range) -> bool {
    vector
        .to_array()
        .into_iter()
        .all(|part| range.contains(part))
}
