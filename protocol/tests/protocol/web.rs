//! The browser's handshake and framing, against the bytes that docs/protocol.md describes.

use whipcord_protocol::web::{self, Challenge, ConnectInfo, Frame, OPENING, Proof, Ticket};
use whipcord_protocol::{CloseCode, CloseReason, WireError};

#[test]
fn the_handshake_has_the_documented_bytes() {
    let stream = [&b"WHIW\x01\0\0\0"[..], &[1; 32], &[2; 32], &[3; 16]].concat();
    let challenge = Challenge::new([1; 32], [2; 32], Ticket([3; 16]));
    assert_eq!((challenge.encode(), Challenge::BYTES), (stream.clone(), 88));
    assert_eq!(Challenge::decode(&stream), Ok(Some(challenge)));
    assert!((0..88).all(|cut| Challenge::decode(&stream[..cut]) == Ok(None)));
    assert_eq!(
        challenge.message_to_sign(),
        [&b"whipcord web join 1"[..], &[1; 32], &[2; 32]].concat()
    );

    let stream = [&b"WHIW\x01\0\0\0"[..], &[4; 32], &[5; 64]].concat();
    let proof = Proof::new([4; 32], [5; 64]);
    assert_eq!([&OPENING[..], &proof.encode()].concat(), stream);
    assert_eq!(
        (Proof::decode(&stream), Proof::BYTES),
        (Ok(Some(proof)), 104)
    );
    assert!((0..104).all(|cut| Proof::decode(&stream[..cut]) == Ok(None)));
    assert_eq!(Proof::decode(b"WHIP\x01\0\0\0"), Err(WireError::Greeting));
    assert_eq!(Proof::decode(b"WHIW\x02\0\0\0"), Err(WireError::Version(2)));
}

#[test]
fn a_websocket_message_is_a_kind_and_a_limited_content() {
    assert_eq!(Frame::Stream(b"ab").encode(), b"\0ab");
    assert_eq!(Frame::Datagram(b"ab").encode(), b"\x01ab");
    for (kind, limit) in [(0, 65_540), (1, 1100)] {
        assert!(Frame::decode(&vec![kind; 1 + limit]).is_ok());
        assert!(Frame::decode(&vec![kind; 2 + limit]).is_err());
    }
    assert!(Frame::decode(b"").is_err() && Frame::decode(b"\x02ab").is_err());
}

#[test]
fn a_close_keeps_its_code_and_whole_characters() {
    let reason = CloseReason::new(CloseCode::Banned, "é".repeat(100));
    assert_eq!(web::encode_close(&reason), (4004, &*"é".repeat(61)));
    assert_eq!(
        web::decode_close(4002, "full"),
        Some(CloseReason::new(CloseCode::Full, "full"))
    );
    assert_eq!(web::decode_close(1006, ""), None);
}

#[test]
fn a_ticket_is_exactly_32_hex_digits() {
    let text = "000102030405060708090a0b0c0d0e0f";
    let ticket = Ticket(std::array::from_fn(|index| index as u8));
    assert_eq!(Ticket::parse(text), Some(ticket));
    assert_eq!(ticket.file_url("ab"), format!("files/ab?ticket={text}"));
    assert_eq!(Ticket::parse(&text[1..]), None);
    assert_eq!(Ticket::parse(&format!("+{}", &text[1..])), None);
}

#[test]
fn connect_json_may_gain_fields() {
    let info: ConnectInfo = serde_json::from_str(
        r#"{"version": 1, "name": null, "key": "ab", "hasPassword": true, "build": "7", "later": 1,
            "webTransport": {"port": 7777, "certificateHashes": ["cd"]}}"#,
    )
    .unwrap();
    assert!(info.has_password);
    assert_eq!(info.web_transport.unwrap().certificate_hashes, ["cd"]);
}
