//! How the two ends agree on a version.

use whipcord_protocol::{
    ClientCodec, ClientMessage, CloseCode, CloseReason, FrameReader, Hello, ServerCodec,
    ServerMessage, ToClient, ToServer, Version, WireError, frame, frame_with_trailer, greeting,
};

fn hello() -> Hello {
    Hello::new("Ada")
}

/// A client and a server that have agreed on a version, with the client offering up to `highest`.
pub fn connected(highest: Version) -> (ClientCodec, ServerCodec) {
    let (mut client, mut server) = (ClientCodec::new(highest), ServerCodec::default());
    server.push(&client.open(&hello()));
    assert_eq!(server.next_message(), Ok(Some(ToServer::Hello(hello()))));
    client.push(&server.encode(&ToClient::Ready));
    assert_eq!(client.next_message(), Ok(Some(ToClient::Ready)));
    (client, server)
}

/// What a server makes of a client that speaks versions `lowest` to `highest`.
fn choice(lowest: u32, highest: u8) -> Result<Version, WireError> {
    let mut server = ServerCodec::default();
    server.push(&greeting(lowest));
    server.push(&frame_with_trailer(
        &ClientMessage::Hello(hello()),
        &[0x08, highest],
    ));
    server.next_message().map(|_| server.version())
}

#[test]
fn both_ends_settle_on_the_highest_version_that_the_client_offers() {
    for &version in Version::ALL {
        let (client, server) = connected(version);
        assert_eq!(
            (client.version(), server.version()),
            (Some(version), version)
        );
    }
}

#[test]
fn a_client_from_a_later_release_gets_the_highest_version_that_both_speak() {
    assert_eq!(choice(1, 9), Ok(Version::V2));
    assert_eq!(choice(2, 9), Ok(Version::V2));
}

#[test]
fn a_client_with_no_version_in_common_is_told_which_side_to_update() {
    for (lowest, advice) in [(0, "update the client"), (3, "update the server")] {
        let error = choice(lowest, 9).unwrap_err();
        assert_eq!(error, WireError::Version(lowest));
        let range = format!("versions 1 to {}", Version::LATEST.number());
        assert!(
            error.to_string().contains(&range) && error.to_string().ends_with(advice),
            "{error}"
        );
    }
}

#[test]
fn the_opening_has_these_bytes() {
    // The greeting, a length of 12, { "h": ["Ada", nil, nil] }, and then field 1 of the offer with
    // the value 2.
    let expected = b"WHIP\x01\0\0\0\x0c\0\0\0\x81\xa1h\x93\xa3Ada\xc0\xc0\x08\x02";
    assert_eq!(ClientCodec::new(Version::V2).open(&hello()), expected[..]);
}

#[test]
fn a_server_that_knows_only_version_1_reads_the_opening_and_is_answered_in_version_1() {
    let (mut client, mut server) = (
        ClientCodec::new(Version::LATEST),
        FrameReader::for_client_stream(),
    );
    server.push(&client.open(&hello()));
    assert_eq!(
        server.next_message(),
        Ok(Some(ClientMessage::Hello(hello())))
    );
    assert_eq!(client.encode(&ToServer::Loaded), None);

    client.push(&frame(&ServerMessage::Ready));
    assert_eq!(client.next_message(), Ok(Some(ToClient::Ready)));
    assert_eq!(
        client.encode(&ToServer::Loaded),
        Some(frame(&ClientMessage::Loaded))
    );
}

#[test]
fn a_client_refuses_a_version_that_it_did_not_offer() {
    let mut client = ClientCodec::new(Version::V1);
    client.push(&greeting(2));
    assert!(matches!(
        client.next_message(),
        Err(WireError::Malformed(_))
    ));
}

#[test]
fn a_refusal_before_the_hello_is_read_by_every_version_and_keeps_its_code() {
    let reason = CloseReason::new(CloseCode::Banned, "go away");
    let bytes = ServerCodec::default().encode(&ToClient::Close(reason.clone()));

    let mut client = ClientCodec::new(Version::LATEST);
    client.push(&bytes);
    assert_eq!(client.next_message(), Ok(Some(ToClient::Close(reason))));

    let mut released = FrameReader::new(1000);
    released.push(&bytes);
    assert_eq!(
        released.next_message(),
        Ok(Some(ServerMessage::Close("go away".into())))
    );
}

#[test]
fn only_a_version_1_server_has_its_close_code_guessed_from_the_text() {
    let kick = ToClient::Close(CloseReason::new(
        CloseCode::Kicked,
        "the server is shutting down",
    ));
    for (version, code) in [
        (Version::V1, CloseCode::ShuttingDown),
        (Version::V2, CloseCode::Kicked),
    ] {
        let (mut client, mut server) = connected(version);
        client.push(&server.encode(&kick));
        let expected = CloseReason::new(code, "the server is shutting down");
        assert_eq!(client.next_message(), Ok(Some(ToClient::Close(expected))));
    }
}
