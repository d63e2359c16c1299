//! Version 2's bytes, and how it takes what later releases add. The expected bytes are worked out
//! from the Protocol Buffers encoding: a key is `tag << 3 | type`, where type 0 is a varint, 1 is
//! eight bytes and 2 has a length.

use glam::{DQuat, DVec3};
use proptest::collection::vec;
use proptest::prelude::*;
use whipcord_entities::{Entity, Look, Part, PartName, Place, ScriptedPlace};
use whipcord_protocol::{CloseCode, CloseReason, ToClient, ToServer, Version, WireError};

use crate::handshake::connected;
use crate::messages::{client_message, server_message};

pub fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_le_bytes(), body].concat()
}

/// A field that has a length.
pub fn field(tag: u8, content: &[u8]) -> Vec<u8> {
    let mut bytes = vec![tag << 3 | 2];
    prost::encoding::encode_varint(content.len() as u64, &mut bytes);
    [&bytes, content].concat()
}

fn double(tag: u8, value: f64) -> Vec<u8> {
    [&[tag << 3 | 1][..], &value.to_le_bytes()].concat()
}

/// What a client reads from these frames.
pub fn read(bodies: &[&[u8]]) -> Result<Vec<ToClient>, WireError> {
    let (mut client, _) = connected(Version::V2);
    bodies.iter().for_each(|body| client.push(&framed(body)));
    std::iter::from_fn(|| client.next_message().transpose()).collect()
}

#[track_caller]
fn assert_bytes(message: ToClient, body: &[u8]) {
    assert_eq!(Version::V2.encode(&message).unwrap(), framed(body));
    assert_eq!(read(&[body]), Ok(vec![message]));
}

fn barrel() -> Box<Entity> {
    let mut entity = Entity::default();
    entity.place = Place::Scripted(ScriptedPlace::new(DVec3::X * 4.0, DQuat::IDENTITY));
    entity.look.model = Some("barrel".into());
    Box::new(entity)
}

/// The frame for the barrel as entity 7, with more fields in its look and more parts after its own.
fn barrel_frame(more_look: &[u8], more_parts: &[u8]) -> Vec<u8> {
    let place = field(
        1,
        &field(
            2,
            &[field(1, &double(1, 4.0)), field(2, &double(4, 1.0))].concat(),
        ),
    );
    let look = field(3, &[&field(2, b"barrel"), more_look].concat());
    let entity = [&field(2, &place), &field(2, &look), more_parts].concat();
    field(6, &[&[0x08, 7][..], &field(2, &entity)].concat())
}

#[test]
fn messages_have_these_bytes() {
    assert_bytes(ToClient::Ready, b"\x4a\x00");
    assert_bytes(ToClient::Remove(300), b"\x40\xac\x02");
    assert_bytes(ToClient::Time(1.5), &double(3, 1.5));
    assert_bytes(
        ToClient::Event("e".into(), "1".into()),
        b"\x5a\x06\x0a\x01e\x12\x011",
    );
    assert_bytes(
        ToClient::Close(CloseReason::new(CloseCode::Full, "no")),
        b"\x62\x06\x08\x02\x12\x02no",
    );
    assert_bytes(
        ToClient::Update(7, Part::State("k".into(), None)),
        b"\x3a\x09\x08\x07\x12\x05\x4a\x03\x0a\x01k",
    );
    assert_bytes(ToClient::Entity(7, barrel()), &barrel_frame(&[], &[]));
}

#[test]
fn an_unknown_field_or_part_of_an_entity_is_skipped() {
    let frame = barrel_frame(&double(15, 0.5), &field(2, &field(15, b"a later part")));
    assert_eq!(read(&[&frame]), Ok(vec![ToClient::Entity(7, barrel())]));
}

#[test]
fn an_unknown_message_or_update_is_skipped_and_the_next_is_read() {
    let update = field(
        7,
        &[&[0x08, 7][..], &field(2, &field(15, b"a later part"))].concat(),
    );
    assert_eq!(
        read(&[b"\xa2\x06\x05later", &update, b"\x4a\x00"]),
        Ok(vec![ToClient::Ready])
    );

    let (_, mut server) = connected(Version::V2);
    server.push(
        &[
            framed(&field(15, b"a later message")),
            framed(&field(4, b"hi")),
        ]
        .concat(),
    );
    assert_eq!(server.next_message(), Ok(Some(ToServer::Chat("hi".into()))));
}

#[test]
fn an_unknown_kind_of_place_is_nowhere_and_an_unknown_close_code_is_other() {
    let update = field(
        7,
        &[&[0x08, 7][..], &field(2, &field(1, &field(15, b"")))].concat(),
    );
    let expected = vec![
        ToClient::Update(7, Part::Place(Place::Nowhere)),
        ToClient::Close(CloseReason::new(CloseCode::Other, "")),
    ];
    assert_eq!(read(&[&update, b"\x62\x02\x08\x63"]), Ok(expected));
}

#[test]
fn version_1_leaves_out_what_it_has_no_way_to_say() {
    let mut without_model = barrel();
    without_model.look.model = None;
    assert_eq!(
        Version::V1.encode(&ToClient::Entity(7, without_model)),
        None
    );
    assert_eq!(
        Version::V1.encode(&ToClient::Update(7, Part::Look(Look::default()))),
        None
    );
    assert!(
        !Version::V1.can_update(&barrel(), &PartName::Body)
            && Version::V2.can_update(&barrel(), &PartName::Body)
    );
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn every_version_carries_every_message_in_any_chunks(
        down in vec(server_message(), 1..4),
        up in vec(client_message(), 1..4),
        size in 1..500usize,
    ) {
        let down: Vec<ToClient> = down.into_iter().map(Into::into).collect();
        let up: Vec<ToServer> = up.into_iter().map(Into::into).collect();
        for &version in Version::ALL {
            let (mut client, mut server) = connected(version);
            let (mut got_down, mut got_up) = (Vec::new(), Vec::new());
            let stream: Vec<u8> = down.iter().flat_map(|message| server.encode(message)).collect();
            for chunk in stream.chunks(size) {
                client.push(chunk);
                got_down.extend(std::iter::from_fn(|| client.next_message().unwrap()));
            }
            let stream: Vec<u8> = up.iter().flat_map(|message| client.encode(message).unwrap()).collect();
            for chunk in stream.chunks(size) {
                server.push(chunk);
                got_up.extend(std::iter::from_fn(|| server.next_message().unwrap()));
            }
            prop_assert_eq!((&got_down, &got_up), (&down, &up));
        }
    }
}
