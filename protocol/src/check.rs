//! Checks on decoded messages, so that neither side has to trust the other. They are the same for
//! every version.

use whipcord_entities::text::{is_control, is_json, is_label};
use whipcord_entities::{Part, Place, is_valid_definition, ranges};

use crate::crowd::MAX_SLOTS;
use crate::{ChatLine, RunningResource, TAG_TURN_BITS, ToClient, ToServer, WireError};

fn require(holds: bool, what: &str) -> Result<(), WireError> {
    if holds {
        Ok(())
    } else {
        Err(WireError::Malformed(format!("{what} is out of range")))
    }
}

impl ToServer {
    /// Checks that the message is within the limits. A hello is checked by
    /// [`Hello::problem`](crate::Hello::problem).
    pub fn check(&self) -> Result<(), WireError> {
        match self {
            Self::Hello(_) | Self::Loaded | Self::Choose(..) => Ok(()),
            Self::Rest(_, movement) | Self::RestAfter(_, movement, _) => {
                require(movement.is_possible(), "a movement")
            }
            Self::SolidsKnown(sent, arrived) => {
                require(sent.is_finite() && arrived.is_finite(), "a time")
            }
            Self::ViewDelays(delays) => require(
                delays.len() <= ranges::VIEW_DELAYS
                    && delays.iter().all(|(_, delay)| *delay >= 0.0),
                "a delay",
            ),
            Self::Chat(text) => require(text.len() <= ranges::CHAT_BYTES, "a chat line's length"),
            Self::Event(name, payload) => check_event(name, payload),
        }
    }
}

impl ToClient {
    /// Checks that the message holds only what a script could have made, for a skeleton with this
    /// many joints.
    pub fn check(&self, joints: usize) -> Result<(), WireError> {
        match self {
            Self::Welcome(welcome) => {
                require((1..=1000).contains(&welcome.send_rate), "the send rate")
            }
            Self::Restart(_, time)
            | Self::Time(time)
            | Self::SolidsComing(time)
            | Self::SolidsSent(time) => require(ranges::SERVER_TIME.contains(*time), "a time"),
            Self::Wind(wind) => require(ranges::WIND_SPEED.contains(wind.length()), "the wind"),
            Self::Define(_, definition) => require(is_valid_definition(definition), "an animation"),
            Self::Asset(_, asset) => require(
                whipcord_entities::is_valid_asset(asset, joints),
                "a rig or its clip",
            ),
            Self::SharedAnimations(shared) => require(shared.is_valid(), "a list of animations"),
            Self::Entity(_, entity) => require(
                entity.is_valid(joints) && has_valid_tag(&entity.place),
                "an entity",
            ),
            Self::Update(_, Part::Place(place)) if !has_valid_tag(place) => {
                require(false, "an entity")
            }
            Self::Update(_, part) => require(part.is_valid(joints), "an entity"),
            Self::Event(name, payload) => check_event(name, payload),
            Self::Cue(cue) => require(cue.is_valid(), "a cue"),
            Self::Chat(line) => require(is_valid_chat(line), "a chat line"),
            Self::JoinStatus(text) => require(text.len() <= ranges::NOTICE_BYTES, "a status line"),
            Self::ServerVersion(version) => require(is_label(version), "the server's version"),
            Self::Resources(_, resources) => {
                require(resources.iter().all(has_safe_paths), "a file's path")
            }
            Self::Forget(_) | Self::Remove(_) | Self::NoFloor | Self::Ready | Self::Close(_) => {
                Ok(())
            }
        }
    }
}

fn check_event(name: &str, payload: &str) -> Result<(), WireError> {
    require(
        (1..=ranges::NAME_BYTES).contains(&name.len()),
        "an event's name",
    )?;
    require(
        is_json(payload, ranges::PAYLOAD_BYTES),
        "an event's payload",
    )
}

/// A client keeps a table with a row for every slot up to the highest.
fn has_valid_tag(place: &Place) -> bool {
    place
        .streamed()
        .is_none_or(|placement| placement.tag >> TAG_TURN_BITS < MAX_SLOTS)
}

fn has_safe_paths(RunningResource { listing, .. }: &RunningResource) -> bool {
    let is_inside = |path: &str| {
        !path.contains(is_control)
            && path
                .split(['/', '\\'])
                .all(|part| !matches!(part, "" | "." | ".."))
    };
    !listing.name.contains(is_control) && listing.files.iter().all(|file| is_inside(&file.path))
}

fn is_valid_chat(line: &ChatLine) -> bool {
    let is_hex = |color: &String| {
        color.len() == 7
            && color
                .strip_prefix('#')
                .is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    line.text.len().max(line.author.len()) <= ranges::CHAT_BYTES && line.color.iter().all(is_hex)
}
