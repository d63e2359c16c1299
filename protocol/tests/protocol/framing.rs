//! Messages onto a stream and off it again.

use proptest::collection::vec;
use proptest::prelude::*;
use serde::de::DeserializeOwned;
use whipcord_protocol::{
    ClientMessage, Datagram, FrameReader, MAX_CLIENT_FRAME, MAX_SERVER_FRAME, PROTOCOL_VERSION,
    ServerMessage, WireError, decode, encode, frame, greeting,
};

use crate::messages::{client_message, datagram, server_message};

/// Feeds the stream in chunks of these sizes, over and over.
fn read<T: DeserializeOwned>(
    mut reader: FrameReader,
    mut stream: &[u8],
    sizes: &[usize],
) -> Result<Vec<T>, WireError> {
    let (mut messages, mut sizes) = (Vec::new(), sizes.iter().cycle());
    while !stream.is_empty() {
        reader.push(
            stream
                .split_off(..stream.len().min(*sizes.next().unwrap()))
                .unwrap(),
        );
        while let Some(message) = reader.next_message()? {
            messages.push(message);
        }
    }
    Ok(messages)
}

fn from_client(parts: &[&[u8]]) -> Result<Vec<ClientMessage>, WireError> {
    read(FrameReader::for_client_stream(), &parts.concat(), &[1])
}

fn chunk_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..6usize, 1..3000usize], 1..6)
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn server_messages_survive_any_chunking(messages in vec(server_message(), 1..6), sizes in chunk_sizes()) {
        let stream: Vec<u8> = messages.iter().flat_map(frame).collect();
        prop_assert_eq!(read::<ServerMessage>(FrameReader::new(MAX_SERVER_FRAME), &stream, &sizes), Ok(messages));
    }

    #[test]
    fn client_messages_survive_any_chunking(messages in vec(client_message(), 1..6), sizes in chunk_sizes()) {
        let stream: Vec<u8> = greeting(PROTOCOL_VERSION).into_iter().chain(messages.iter().flat_map(frame)).collect();
        prop_assert_eq!(read::<ClientMessage>(FrameReader::for_client_stream(), &stream, &sizes), Ok(messages));
    }

    #[test]
    fn datagrams_survive(datagram in datagram()) {
        prop_assert_eq!(decode::<Datagram>(&encode(&datagram)), Ok(datagram));
    }
}

#[test]
fn the_greeting_keeps_its_form_so_that_any_version_can_read_it() {
    assert_eq!(greeting(0x0102), b"WHIP\x02\x01\0\0"[..]);
}

#[test]
fn another_version_is_told_which_side_to_update() {
    for (version, advice) in [
        (PROTOCOL_VERSION - 1, "update the client"),
        (PROTOCOL_VERSION + 1, "update the server"),
    ] {
        let error = from_client(&[&greeting(version)]).unwrap_err();
        assert_eq!(error, WireError::Version(version));
        assert!(error.to_string().ends_with(advice), "{error}");
    }
}

#[test]
fn a_stream_without_the_greeting_is_refused() {
    assert_eq!(
        from_client(&[b"GET / HTTP/1.1\r\n"]),
        Err(WireError::Greeting)
    );
    assert_eq!(
        from_client(&[&frame(&ClientMessage::Chat("hello".into()))]),
        Err(WireError::Greeting)
    );
}

#[test]
fn an_oversize_frame_is_refused_by_its_length_alone() {
    for size in [MAX_CLIENT_FRAME + 1, u32::MAX as usize] {
        let refusal = from_client(&[&greeting(PROTOCOL_VERSION), &(size as u32).to_le_bytes()]);
        assert_eq!(
            refusal,
            Err(WireError::TooLarge {
                size,
                limit: MAX_CLIENT_FRAME
            })
        );
    }
}

#[test]
fn a_frame_of_exactly_the_limit_is_read_and_so_is_the_next() {
    let messages = vec![
        ServerMessage::Close("x".repeat(2 * MAX_CLIENT_FRAME)),
        ServerMessage::Ready,
    ];
    let (stream, size) = (
        messages.iter().flat_map(frame).collect::<Vec<u8>>(),
        encode(&messages[0]).len(),
    );
    for chunk in [size + 4, stream.len()] {
        assert_eq!(
            read(FrameReader::new(size), &stream, &[chunk]),
            Ok(messages.clone())
        );
    }
}

#[test]
fn an_empty_frame_or_one_meant_for_a_client_is_malformed() {
    for bad in [&[0; 4][..], &frame(&ServerMessage::Time(1.0))] {
        assert!(matches!(
            from_client(&[&greeting(PROTOCOL_VERSION), bad]),
            Err(WireError::Malformed(_))
        ));
    }
}
