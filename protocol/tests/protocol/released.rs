//! Version 1 of the wire protocol, compared with the bytes that the released build wrote.
//!
//! A failure here means that released clients and servers would no longer understand this build.
//! Fix the code, and leave `released/wire.txt` as it is.
#![allow(deprecated, reason = "the released API is what is tested")]

mod samples;

use whipcord_motion::{Definition, DefinitionId};
use whipcord_protocol::{
    ALPN, CrowdReader, Datagram, FULL_REASON, FrameReader, MAX_CLIENT_FRAME, MAX_DATAGRAM,
    MAX_SERVER_FRAME, Move, SHUTDOWN_REASON, decode, definition_id,
};

/// Each line is a name, a space and hexadecimal bytes.
const WIRE: &str = include_str!("released/wire.txt");

fn released_lines() -> impl Iterator<Item = (&'static str, &'static str)> {
    WIRE.lines().map(|line| line.split_once(' ').unwrap())
}

fn released(name: &str) -> Vec<u8> {
    let (_, hex) = released_lines().find(|line| line.0 == name).expect(name);
    (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect()
}

#[test]
fn every_sample_encodes_to_the_released_bytes() {
    let encodings = samples::encodings();
    let names: Vec<_> = encodings.iter().map(|(name, _)| name.as_str()).collect();
    let released_names: Vec<_> = released_lines().map(|(name, _)| name).collect();
    assert_eq!(names, released_names);
    for (name, bytes) in encodings {
        assert_eq!(bytes, released(&name), "{name}");
    }
}

#[test]
fn a_released_clients_stream_decodes_to_the_samples() {
    let mut reader = FrameReader::for_client_stream();
    reader.push(&released("greeting"));
    for (name, message) in samples::client_messages() {
        reader.push(&released(&format!("client/{name}")));
        assert_eq!(reader.next_message(), Ok(Some(message)), "{name}");
    }
}

#[test]
fn a_released_servers_stream_decodes_to_the_samples() {
    let mut reader = FrameReader::new(MAX_SERVER_FRAME);
    for (name, message) in samples::server_messages() {
        reader.push(&released(&format!("server/{name}")));
        assert_eq!(reader.next_message(), Ok(Some(message)), "{name}");
    }
}

#[test]
fn released_datagrams_decode_to_the_samples() {
    for (name, datagram) in samples::datagrams() {
        assert_eq!(decode(&released(&format!("datagram/{name}"))), Ok(datagram));
    }
}

#[test]
fn released_moves_unpack_to_the_samples() {
    for (name, own) in samples::moves() {
        let Ok(Datagram::Move(time, packed)) = decode(&released(&format!("move/{name}"))) else {
            panic!("{name} is not a move");
        };
        assert_eq!(Move::unpack(time, &packed), Some(own));
    }
}

#[test]
fn a_released_crowd_unpacks_to_the_samples_within_the_formats_precision() {
    let mut reader = CrowdReader::default();
    for (index, time) in samples::CROWD_TIMES.into_iter().enumerate() {
        let Ok(Datagram::Crowd(sent, packed)) = decode(&released(&format!("crowd/{index}"))) else {
            panic!("datagram {index} is not a crowd");
        };
        let mut unpacked = reader.read(sent, &packed);
        unpacked.sort_by_key(|(tag, _)| *tag);
        let expected = samples::crowd(time);
        assert_eq!((sent, unpacked.len()), (time, expected.len()));
        for ((tag, got), (expected_tag, expected)) in unpacked.into_iter().zip(expected) {
            assert_eq!((tag, got.heading), (expected_tag, expected.heading));
            // Time has steps of 4 ms, a position of 1 cm, and a stride of a 32nd.
            let strides = got.stride - expected.stride;
            assert!(
                (got.time - expected.time).abs() < 0.0041
                    && got.position.abs_diff_eq(expected.position, 0.015)
                    && got.velocity.abs_diff_eq(expected.velocity, 1e-9)
                    && (strides - strides.round()).abs() < 1.0 / 32.0,
                "datagram {index} has {got:?} for {expected:?}"
            );
        }
        // A reader that missed the earlier datagrams can't use the walkers' short forms.
        let without_history = CrowdReader::default().read(sent, &packed).len();
        assert_eq!(without_history, if matches!(index, 3 | 4) { 1 } else { 5 });
    }
}

#[test]
fn a_released_definition_keeps_its_hash() {
    for (name, sample) in samples::definitions() {
        let definition: Definition = decode(&released(&format!("definition/{name}"))).unwrap();
        let hash = released(&format!("hash/{name}")).try_into().unwrap();
        assert_eq!(definition, sample);
        assert_eq!(
            definition_id(&definition),
            DefinitionId(u64::from_be_bytes(hash))
        );
    }
}

#[test]
fn the_constants_that_released_programs_have_built_in_are_unchanged() {
    assert_eq!(ALPN, b"whipcord");
    assert_eq!(
        (MAX_CLIENT_FRAME, MAX_SERVER_FRAME, MAX_DATAGRAM),
        (65_536, 8_388_608, 1100)
    );
    // A released client looks for these words to decide whether to reconnect.
    assert_eq!(SHUTDOWN_REASON, "the server is shutting down");
    assert_eq!(FULL_REASON, "the server is full");
}
