//! Whatever a browser sends is read exactly or refused, and no header lets it pass for someone else.
#![no_main]

// The server keeps these two private.
#[path = "../../../server/src/transport/origins.rs"]
mod origins;
#[path = "../../../server/src/web/proxies.rs"]
mod proxies;

use std::net::IpAddr;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use whipcord_protocol::web::{self, Challenge, Frame, OPENING, Proof, Ticket};
use whipcord_protocol::{CloseCode, CloseReason};
use whipcord_resources::AddressRange;
use whipcord_resources::sealed::FileId;

const PROXY: [u8; 4] = [10, 0, 0, 1];
const CLIENT: [u8; 4] = [192, 0, 2, 1];

fn read_messages(input: &[u8]) {
    if let Ok(frame) = Frame::decode(input) {
        assert_eq!(frame.encode(), input);
    }
    if let Ok(Some(challenge)) = Challenge::decode(input) {
        assert_eq!(challenge.encode(), input[..Challenge::BYTES]);
    }
    if let Ok(Some(proof)) = Proof::decode(input) {
        assert_eq!(
            [&OPENING[..], &proof.encode()].concat(),
            input[..Proof::BYTES]
        );
    }
}

fn read_texts(text: &str) {
    if let Some(ticket) = Ticket::parse(text) {
        assert_eq!(ticket.to_string(), text.to_lowercase());
    }
    if let Some(id) = FileId::from_hex(text) {
        assert_eq!(id.to_string(), text.to_lowercase());
    }
    if let Some(range) = AddressRange::parse(text) {
        assert!(range.contains(text.split('/').next().unwrap().parse().unwrap()));
    }
    let reason = CloseReason::new(CloseCode::Kicked, text);
    let (code, short) = web::encode_close(&reason);
    assert!(short.len() <= 123 && text.starts_with(short));
    assert_eq!(web::decode_close(code, short).unwrap().code, reason.code);
}

fn header(name: &'static str, value: &[u8]) -> Option<HeaderMap> {
    let value = HeaderValue::from_bytes(value).ok()?;
    Some(HeaderMap::from_iter([(
        HeaderName::from_static(name),
        value,
    )]))
}

fn read_headers(input: &[u8], text: &str) -> Option<()> {
    let proxies = proxies::TrustedProxies(vec![AddressRange::parse("10.0.0.0/8")?]);
    let (forged, client) = (header("x-forwarded-for", input)?, IpAddr::from(CLIENT));
    assert_eq!(proxies.client(client, &forged), client);
    proxies.client(PROXY.into(), &forged);
    let passed_on = header("x-forwarded-for", &[input, b", 192.0.2.1"].concat())?;
    assert_eq!(proxies.client(PROXY.into(), &passed_on), client);

    let origins = origins::Origins::new(Vec::new());
    if origins.admits(&header("origin", input)?, ["game.example:7777"]) {
        // A URL's tabs are ignored.
        assert!(text.replace('\t', "").contains("7777"));
    }
    if origins.admits(&header("origin", b"http://game.example")?, [text]) {
        assert!(text.to_lowercase().contains("game.example"));
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    read_messages(input);
    read_texts(&text);
    read_headers(input, &text);
});
