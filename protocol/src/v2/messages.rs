//! The frames of each direction.

use bytes::Bytes;
use prost::{Message, Oneof};
use whipcord_motion::DefinitionId;

use super::animation::Definition;
use super::entity::{Entity, Part};
use super::place::Movement;
use super::session::{ChatLine, Close, Hello, MOST_LISTED, Welcome};
use super::tagged::{
    List, Result, Tagged, Vector, decode, narrow, read, read_list, write, write_list,
};
use crate::framing::with_length;
use crate::{Route, ToClient, ToServer};

/// The trailer of a client's first frame.
#[derive(Clone, PartialEq, Message)]
struct Offer {
    #[prost(uint32, tag = "1")]
    highest_version: u32,
}

pub(crate) fn encode_offer(highest_version: u32) -> Vec<u8> {
    Offer { highest_version }.encode_to_vec()
}

/// The highest version that the client speaks, or 0 if it doesn't say.
pub(crate) fn decode_offer(trailer: &[u8]) -> Result<u32> {
    decode::<Offer>(trailer).map(|offer| offer.highest_version)
}

#[derive(Clone, PartialEq, Message)]
struct ClientFrame {
    #[prost(oneof = "FromClient", tags = "1, 2, 3, 4, 5, 10, 12, 13")]
    message: Option<FromClient>,
}

#[derive(Clone, PartialEq, Oneof)]
enum FromClient {
    /// The real hello goes before a version is agreed, so this one is always out of turn.
    #[prost(message, tag = "1")]
    Hello(Hello),
    #[prost(message, tag = "2")]
    Loaded(Empty),
    #[prost(message, tag = "3")]
    Rest(Rest),
    #[prost(string, tag = "4")]
    Chat(String),
    #[prost(message, tag = "5")]
    Event(Event),
    #[prost(message, tag = "10")]
    SolidsKnown(SolidsKnown),
    #[prost(message, tag = "12")]
    ViewDelays(ViewDelays),
    #[prost(message, tag = "13")]
    Choose(Choose),
}

#[derive(Clone, PartialEq, Message)]
struct ServerFrame {
    #[prost(
        oneof = "FromServer",
        tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 20, 21, 25, 26, 27, 28, 29"
    )]
    message: Option<FromServer>,
}

#[derive(Clone, PartialEq, Oneof)]
enum FromServer {
    #[prost(message, boxed, tag = "1")]
    Welcome(Box<Welcome>),
    #[prost(message, tag = "2")]
    Resources(Resources),
    #[prost(double, tag = "3")]
    Time(f64),
    #[prost(message, tag = "4")]
    Define(Define),
    #[prost(fixed64, tag = "5")]
    Forget(u64),
    #[prost(message, tag = "6")]
    Entity(WholeEntity),
    #[prost(message, tag = "7")]
    Update(Update),
    #[prost(message, tag = "15")]
    Restart(Restart),
    #[prost(uint64, tag = "8")]
    Remove(u64),
    #[prost(double, tag = "25")]
    SolidsComing(f64),
    #[prost(double, tag = "26")]
    SolidsSent(f64),
    #[prost(message, boxed, tag = "27")]
    Asset(Box<NamedAsset>),
    #[prost(message, tag = "28")]
    SharedAnimations(super::appearance::SharedAnimations),
    #[prost(message, tag = "9")]
    Ready(Empty),
    #[prost(message, tag = "10")]
    Chat(ChatLine),
    #[prost(message, tag = "11")]
    Event(Event),
    #[prost(message, tag = "12")]
    Close(Close),
    #[prost(string, tag = "13")]
    JoinStatus(String),
    #[prost(string, tag = "14")]
    ServerVersion(String),
    #[prost(message, tag = "20")]
    NoFloor(Empty),
    #[prost(message, tag = "21")]
    Wind(Vector),
    #[prost(string, tag = "29")]
    Cue(String),
}

#[derive(Clone, PartialEq, Message)]
struct Empty {}

#[derive(Clone, PartialEq, Message)]
struct Restart {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(double, tag = "2")]
    time: f64,
}

#[derive(Clone, PartialEq, Message)]
struct Rest {
    #[prost(uint32, tag = "1")]
    epoch: u32,
    #[prost(message, optional, tag = "2")]
    movement: Option<Movement>,
    #[prost(bytes = "vec", tag = "3")]
    route: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
struct SolidsKnown {
    #[prost(double, tag = "1")]
    sent: f64,
    #[prost(double, tag = "2")]
    arrived: f64,
}

#[derive(Clone, PartialEq, Message)]
struct ViewDelays {
    #[prost(uint64, repeated, tag = "1")]
    ids: Vec<u64>,
    /// One for each id.
    #[prost(uint32, repeated, tag = "2")]
    milliseconds: Vec<u32>,
}

#[derive(Clone, PartialEq, Message)]
struct Choose {
    #[prost(uint64, tag = "1")]
    item: u64,
    #[prost(uint32, tag = "2")]
    index: u32,
}

#[derive(Clone, PartialEq, Message)]
struct Event {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    json: String,
}

#[derive(Clone, PartialEq, Message)]
struct Resources {
    #[prost(bytes = "vec", tag = "1")]
    secret: Vec<u8>,
    /// Of [`Resource`](super::session::Resource).
    #[prost(bytes = "vec", repeated, tag = "2")]
    resources: List,
}

#[derive(Clone, PartialEq, Message)]
struct Define {
    #[prost(fixed64, tag = "1")]
    id: u64,
    #[prost(message, optional, tag = "2")]
    definition: Option<Definition>,
}

#[derive(Clone, PartialEq, Message)]
struct NamedAsset {
    #[prost(fixed64, tag = "1")]
    id: u64,
    #[prost(message, optional, tag = "2")]
    asset: Option<super::asset::Asset>,
}

#[derive(Clone, PartialEq, Message)]
struct WholeEntity {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, optional, tag = "2")]
    entity: Option<Entity>,
}

#[derive(Clone, PartialEq, Message)]
struct Update {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, optional, tag = "2")]
    part: Option<Part>,
}

fn frame(message: &impl Message) -> Bytes {
    with_length(|bytes| {
        bytes.reserve_exact(message.encoded_len());
        message.encode(bytes).expect("a vector grows to fit");
    })
}

pub(crate) fn encode_to_server(message: &ToServer) -> Bytes {
    let message = match message {
        ToServer::Hello(hello) => FromClient::Hello(hello.to_wire()),
        ToServer::Loaded => FromClient::Loaded(Empty {}),
        ToServer::Rest(epoch, movement) => FromClient::Rest(Rest {
            epoch: *epoch,
            movement: write(movement),
            route: Vec::new(),
        }),
        ToServer::RestAfter(epoch, movement, route) => FromClient::Rest(Rest {
            epoch: *epoch,
            movement: write(movement),
            route: route.as_bytes().to_vec(),
        }),
        &ToServer::SolidsKnown(sent, arrived) => {
            FromClient::SolidsKnown(SolidsKnown { sent, arrived })
        }
        ToServer::ViewDelays(delays) => {
            let rounded = delays
                .iter()
                .map(|&(id, seconds)| (id, (seconds * 1000.0).round() as u32));
            let (ids, milliseconds) = rounded.unzip();
            FromClient::ViewDelays(ViewDelays { ids, milliseconds })
        }
        &ToServer::Choose(item, index) => FromClient::Choose(Choose { item, index }),
        ToServer::Chat(text) => FromClient::Chat(text.clone()),
        ToServer::Event(name, json) => FromClient::Event(Event {
            name: name.clone(),
            json: json.clone(),
        }),
    };
    frame(&ClientFrame {
        message: Some(message),
    })
}

pub(crate) fn decode_to_server(frame: &[u8]) -> Result<Option<ToServer>> {
    let Some(message) = decode::<ClientFrame>(frame)?.message else {
        return Ok(None);
    };
    Ok(Some(match message {
        FromClient::Hello(hello) => ToServer::Hello(Tagged::from_wire(hello)?),
        FromClient::Loaded(_) => ToServer::Loaded,
        FromClient::Rest(rest) if rest.route.is_empty() => {
            ToServer::Rest(rest.epoch, read(rest.movement)?)
        }
        FromClient::Rest(rest) => ToServer::RestAfter(
            rest.epoch,
            read(rest.movement)?,
            Route::from_bytes(&rest.route),
        ),
        FromClient::SolidsKnown(known) => ToServer::SolidsKnown(known.sent, known.arrived),
        FromClient::ViewDelays(ViewDelays { ids, milliseconds }) => {
            let seconds = milliseconds.into_iter().map(|ms| f64::from(ms) / 1000.0);
            ToServer::ViewDelays(ids.into_iter().zip(seconds).collect())
        }
        FromClient::Choose(Choose { item, index }) => ToServer::Choose(item, index),
        FromClient::Chat(text) => ToServer::Chat(text),
        FromClient::Event(event) => ToServer::Event(event.name, event.json),
    }))
}

pub(crate) fn encode_to_client(message: &ToClient) -> Bytes {
    let message = match message {
        ToClient::Welcome(welcome) => FromServer::Welcome(Box::new(welcome.to_wire())),
        ToClient::Resources(secret, resources) => FromServer::Resources(Resources {
            secret: secret.into(),
            resources: write_list(resources),
        }),
        ToClient::Time(time) => FromServer::Time(*time),
        ToClient::Define(id, definition) => FromServer::Define(Define {
            id: id.0,
            definition: write(definition),
        }),
        ToClient::Asset(id, asset) => FromServer::Asset(Box::new(NamedAsset {
            id: id.0,
            asset: write(asset),
        })),
        ToClient::SharedAnimations(shared) => FromServer::SharedAnimations(shared.to_wire()),
        ToClient::Forget(id) => FromServer::Forget(id.0),
        ToClient::Entity(id, entity) => FromServer::Entity(WholeEntity {
            id: *id,
            entity: write(&**entity),
        }),
        ToClient::Update(id, part) => FromServer::Update(Update {
            id: *id,
            part: Some(Part::of(part)),
        }),
        &ToClient::Restart(id, time) => FromServer::Restart(Restart { id, time }),
        ToClient::Remove(id) => FromServer::Remove(*id),
        ToClient::NoFloor => FromServer::NoFloor(Empty {}),
        ToClient::Wind(velocity) => FromServer::Wind(velocity.to_wire()),
        ToClient::SolidsComing(time) => FromServer::SolidsComing(*time),
        ToClient::SolidsSent(time) => FromServer::SolidsSent(*time),
        ToClient::Cue(cue) => FromServer::Cue(super::presentation::write(cue)),
        ToClient::Ready => FromServer::Ready(Empty {}),
        ToClient::Chat(line) => FromServer::Chat(line.to_wire()),
        ToClient::Event(name, json) => FromServer::Event(Event {
            name: name.clone(),
            json: json.clone(),
        }),
        ToClient::Close(reason) => FromServer::Close(reason.to_wire()),
        ToClient::JoinStatus(text) => FromServer::JoinStatus(text.clone()),
        ToClient::ServerVersion(version) => FromServer::ServerVersion(version.clone()),
    };
    frame(&ServerFrame {
        message: Some(message),
    })
}

pub(crate) fn decode_to_client(frame: &[u8]) -> Result<Option<ToClient>> {
    let Some(message) = decode::<ServerFrame>(frame)?.message else {
        return Ok(None);
    };
    Ok(Some(match message {
        FromServer::Welcome(welcome) => ToClient::Welcome(Box::new(Tagged::from_wire(*welcome)?)),
        FromServer::Resources(list) => ToClient::Resources(
            narrow(list.secret)?,
            read_list(list.resources, MOST_LISTED)?,
        ),
        FromServer::Time(time) => ToClient::Time(time),
        FromServer::Define(define) => {
            ToClient::Define(DefinitionId(define.id), read(define.definition)?)
        }
        FromServer::Asset(named) => ToClient::Asset(DefinitionId(named.id), read(named.asset)?),
        FromServer::SharedAnimations(shared) => {
            ToClient::SharedAnimations(Tagged::from_wire(shared)?)
        }
        FromServer::Forget(id) => ToClient::Forget(DefinitionId(id)),
        FromServer::Entity(whole) => ToClient::Entity(whole.id, Box::new(read(whole.entity)?)),
        FromServer::Update(update) => match update.part.unwrap_or_default().into_known()? {
            Some(part) => ToClient::Update(update.id, part),
            None => return Ok(None),
        },
        FromServer::Restart(Restart { id, time }) => ToClient::Restart(id, time),
        FromServer::Remove(id) => ToClient::Remove(id),
        FromServer::NoFloor(_) => ToClient::NoFloor,
        FromServer::Wind(velocity) => ToClient::Wind(Tagged::from_wire(velocity)?),
        FromServer::SolidsComing(time) => ToClient::SolidsComing(time),
        FromServer::SolidsSent(time) => ToClient::SolidsSent(time),
        FromServer::Cue(json) => return Ok(super::presentation::read(&json).map(ToClient::Cue)),
        FromServer::Ready(_) => ToClient::Ready,
        FromServer::Chat(line) => ToClient::Chat(Tagged::from_wire(line)?),
        FromServer::Event(event) => ToClient::Event(event.name, event.json),
        FromServer::Close(close) => ToClient::Close(Tagged::from_wire(close)?),
        FromServer::JoinStatus(text) => ToClient::JoinStatus(text),
        FromServer::ServerVersion(version) => ToClient::ServerVersion(version),
    }))
}
