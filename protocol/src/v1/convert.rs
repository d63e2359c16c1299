//! Conversions between version 1 and the current messages and entities.

use glam::DVec3;
use whipcord_entities::{Entity, Part, Place, ScriptedPlace, ranges};
use whipcord_motion::Glide;

use super::messages::{ClientMessage, ServerMessage};
use super::state::{PlayerPart, PlayerState, PropState};
use crate::{CloseCode, CloseReason, ToClient, ToServer};

/// The text that a stopping server sends. Version 1 clients compare with it to decide whether to
/// reconnect.
pub const SHUTDOWN_REASON: &str = "the server is shutting down";
/// How a full server's refusal starts. Version 1 clients compare with it to decide whether to try
/// again.
pub const FULL_REASON: &str = "the server is full";

/// Gives a code to a version 1 server's reason, which is only a sentence.
pub fn close_reason(text: String) -> CloseReason {
    let code = match text.as_str() {
        SHUTDOWN_REASON => CloseCode::ShuttingDown,
        "the server needs a password" | "the password is wrong" => CloseCode::Password,
        text if text.starts_with(FULL_REASON) => CloseCode::Full,
        text if text.starts_with("you are banned") => CloseCode::Banned,
        _ => CloseCode::Other,
    };
    CloseReason::new(code, text)
}

/// Whether version 1 shows this entity as a player.
pub(crate) fn is_player(entity: &Entity) -> bool {
    entity.place.streamed().is_some() && entity.look.name.is_some()
}

/// Version 1 has no spin, so the legs have to do the turning.
fn playable_glide(glide: &Glide, spin: DVec3) -> Glide {
    if spin == DVec3::ZERO {
        return glide.clone();
    }
    let mut glide = glide.with_spin_in_legs(spin, *ranges::PATH_LEGS.end());
    // A new leg can end high on an arc, which may be outside the world.
    let edge = DVec3::splat(ranges::COORDINATE.max);
    for leg in &mut glide.legs {
        leg.position = leg.position.clamp(-edge, edge);
    }
    glide
}

impl PlayerState {
    /// The entity as a player, if it has a name and its movement is streamed.
    pub fn from_entity(entity: &Entity) -> Option<Self> {
        Some(Self {
            placement: *entity.place.streamed()?,
            nickname: entity.look.name.clone()?,
            performance: entity.animation().clone(),
            values: entity.state.clone(),
        })
    }
}

impl From<PlayerState> for Entity {
    fn from(player: PlayerState) -> Self {
        let mut entity = Self::player(player.nickname, player.placement);
        *entity.animation_mut() = player.performance;
        entity.state = player.values;
        entity
    }
}

impl PropState {
    /// The entity as a prop, if it has a model and a script sets its place.
    pub fn from_entity(entity: &Entity) -> Option<Self> {
        let place = entity.place.scripted()?;
        Some(Self {
            // Version 1 clients refuse the colon of `shape:box`.
            model: entity.look.model.as_ref()?.replace(':', "/"),
            position: place.position,
            rotation: place.rotation,
            scale: entity.look.scale,
            physics: entity.body.physics,
            visible: entity.look.visible,
            dimension: place.dimension,
            // The same goes for a model's node, in place of which they get the first joint.
            attachment: place
                .attachment
                .map(|attachment| whipcord_entities::Attachment {
                    joint: if attachment.joint < whipcord_motion::rig::NODE_JOINT {
                        attachment.joint
                    } else {
                        0
                    },
                    ..attachment
                }),
            glide: place
                .glide
                .as_deref()
                .map(|glide| playable_glide(glide, place.spin)),
        })
    }

    pub(crate) fn scripted_place(&self) -> ScriptedPlace {
        let mut place = ScriptedPlace::new(self.position, self.rotation);
        place.dimension = self.dimension;
        place.attachment = self.attachment;
        place.glide = self.glide.clone().map(Box::new);
        place
    }
}

impl From<PropState> for Entity {
    fn from(prop: PropState) -> Self {
        let mut entity = Self::default();
        entity.place = Place::Scripted(prop.scripted_place());
        entity.body.physics = prop.physics;
        entity.look.model = Some(prop.model);
        entity.look.scale = prop.scale;
        entity.look.visible = prop.visible;
        entity
    }
}

impl PlayerPart {
    /// The part as a player's, if version 1's players have it.
    pub fn from_part(part: Part) -> Option<Self> {
        Some(match part {
            Part::Place(Place::Streamed(placement)) => Self::Placement(placement),
            Part::Held(held) => Self::Held(held),
            Part::Actions(actions) => Self::Actions(actions),
            Part::Layers(layers) => Self::Layers(layers),
            Part::Pose(pose) => Self::Pose(pose),
            Part::Aims(aims) => Self::Aims(aims),
            Part::State(key, value) => Self::Value(key, value),
            _ => return None,
        })
    }
}

impl From<PlayerPart> for Part {
    fn from(part: PlayerPart) -> Self {
        match part {
            PlayerPart::Placement(placement) => Self::Place(Place::Streamed(placement)),
            PlayerPart::Held(held) => Self::Held(held),
            PlayerPart::Actions(actions) => Self::Actions(actions),
            PlayerPart::Layers(layers) => Self::Layers(layers),
            PlayerPart::Pose(pose) => Self::Pose(pose),
            PlayerPart::Aims(aims) => Self::Aims(aims),
            PlayerPart::Value(key, value) => Self::State(key, value),
        }
    }
}

impl ServerMessage {
    pub(super) fn from_current(message: &ToClient) -> Option<Self> {
        Some(match message {
            ToClient::Welcome(welcome) => Self::Welcome(welcome.clone()),
            ToClient::Resources(secret, resources) => Self::Resources(
                *secret,
                resources
                    .iter()
                    .map(|resource| resource.listing.clone())
                    .collect(),
            ),
            ToClient::Time(time) => Self::Time(*time),
            ToClient::Define(id, definition) => Self::Define(*id, definition.clone()),
            // Version 1 has no models, so its clients learn only the animation's name and length.
            ToClient::Asset(id, whipcord_motion::Asset::Clips(definition, _)) => {
                Self::Define(*id, definition.clone())
            }
            ToClient::Asset(..) | ToClient::SharedAnimations(_) => return None,
            ToClient::Forget(id) => Self::Forget(*id),
            ToClient::Entity(id, entity) => match PlayerState::from_entity(entity) {
                Some(player) => Self::Player(*id, Box::new(player)),
                None => Self::Prop(*id, PropState::from_entity(entity)?),
            },
            ToClient::Update(id, part) => Self::Update(*id, PlayerPart::from_part(part.clone())?),
            ToClient::Remove(id) => Self::Remove(*id),
            ToClient::Wind(_) | ToClient::Cue(_) => return None,
            ToClient::SolidsComing(_) | ToClient::SolidsSent(_) => return None,
            ToClient::Ready => Self::Ready,
            ToClient::Chat(line) => Self::Chat(line.clone()),
            ToClient::Event(name, payload) => Self::Event(name.clone(), payload.clone()),
            ToClient::Close(reason) => Self::Close(reason.text.clone()),
            ToClient::JoinStatus(_)
            | ToClient::ServerVersion(_)
            | ToClient::Restart(..)
            | ToClient::NoFloor => {
                return None;
            }
        })
    }
}

impl From<ServerMessage> for ToClient {
    fn from(message: ServerMessage) -> Self {
        match message {
            ServerMessage::Welcome(welcome) => Self::Welcome(welcome),
            ServerMessage::Resources(secret, listings) => {
                Self::Resources(secret, listings.into_iter().map(Into::into).collect())
            }
            ServerMessage::Time(time) => Self::Time(time),
            ServerMessage::Define(id, definition) => Self::Define(id, definition),
            ServerMessage::Forget(id) => Self::Forget(id),
            ServerMessage::Player(id, player) => Self::Entity(id, Box::new((*player).into())),
            ServerMessage::Update(id, part) => Self::Update(id, part.into()),
            ServerMessage::Prop(id, prop) => Self::Entity(id, Box::new(prop.into())),
            ServerMessage::Remove(id) => Self::Remove(id),
            ServerMessage::Ready => Self::Ready,
            ServerMessage::Chat(line) => Self::Chat(line),
            ServerMessage::Event(name, payload) => Self::Event(name, payload),
            ServerMessage::Close(text) => Self::Close(close_reason(text)),
        }
    }
}

impl ClientMessage {
    /// Returns `None` for a message that version 1 has no way to say.
    pub fn from_current(message: ToServer) -> Option<Self> {
        Some(match message {
            ToServer::Hello(hello) => Self::Hello(hello),
            ToServer::Loaded => Self::Loaded,
            ToServer::Rest(epoch, movement) | ToServer::RestAfter(epoch, movement, _) => {
                Self::Rest(epoch, movement)
            }
            ToServer::SolidsKnown(..) => return None,
            ToServer::Chat(text) => Self::Chat(text),
            ToServer::Event(name, payload) => Self::Event(name, payload),
            ToServer::ViewDelays(_) | ToServer::Choose(..) => return None,
        })
    }
}

impl From<ClientMessage> for ToServer {
    fn from(message: ClientMessage) -> Self {
        match message {
            ClientMessage::Hello(hello) => Self::Hello(hello),
            ClientMessage::Loaded => Self::Loaded,
            ClientMessage::Rest(epoch, movement) => Self::Rest(epoch, movement),
            ClientMessage::Chat(text) => Self::Chat(text),
            ClientMessage::Event(name, payload) => Self::Event(name, payload),
        }
    }
}
