//! The client in virtual time, against a server that is played by hand.

use serde_json::{Value, json};
use whipcord_protocol::web::{Challenge, Frame, Ticket};
use whipcord_protocol::{CloseCode, CloseReason, ServerCodec, ToClient, Welcome};

use crate::client::WebClient;
use crate::messages::{Channel, Moment};

#[derive(Default)]
struct Page {
    client: WebClient,
    now: f64,
    notices: Vec<Value>,
    stream: Vec<u8>,
}

impl Page {
    /// A page whose WebSocket has just opened.
    fn new() -> Self {
        let mut page = Self::default();
        let credentials = json!({ "name": "Ada", "key": vec![7; 32] });
        page.command(json!({ "type": "join", "credentials": credentials, "title": "" }));
        assert_eq!(page.take("connect").len(), 1);
        page.open();
        page
    }

    fn open(&mut self) {
        self.stream.clear();
        self.command(json!({ "type": "opened", "isSocket": true, "seed": vec![1; 32] }));
    }

    fn handle(&mut self, channel: Channel, bytes: &[u8]) {
        let moment = Moment {
            now: self.now,
            unix_time: self.now,
        };
        self.client.handle(
            moment,
            channel,
            bytes,
            &mut |channel, bytes| match channel {
                Channel::Json => self.notices.push(serde_json::from_slice(bytes).unwrap()),
                Channel::Stream => self.stream.extend_from_slice(&bytes[1..]),
                _ => {}
            },
        );
    }

    fn command(&mut self, command: Value) {
        self.handle(Channel::Json, command.to_string().as_bytes());
    }

    fn receive(&mut self, bytes: &[u8]) {
        self.handle(Channel::Stream, &Frame::Stream(bytes).encode());
    }

    /// Sends the challenge a byte at a time, and lets the player in.
    fn admit(&mut self) -> ServerCodec {
        for byte in Challenge::new([1; 32], [2; 32], Ticket([3; 16])).encode() {
            self.receive(&[byte]);
        }
        let mut server = ServerCodec::default();
        server.push(&self.stream[whipcord_protocol::web::Proof::BYTES..]);
        server.next_message().unwrap().unwrap();
        let welcome = Welcome {
            id: 1,
            server_name: None,
            send_rate: 20,
            skeleton: None,
        };
        self.receive(&server.encode(&ToClient::Welcome(Box::new(welcome))));
        server
    }

    fn wait(&mut self, seconds: f64) {
        for _ in 0..(seconds * 10.0) as u32 {
            self.now += 0.1;
            self.command(json!({ "type": "tick" }));
        }
    }

    fn take(&mut self, kind: &str) -> Vec<Value> {
        self.notices
            .extract_if(.., |notice| notice["type"] == kind)
            .collect()
    }
}

#[test]
fn a_silent_socket_is_kept_for_15_seconds_and_reconnecting_ends_after_5_minutes() {
    let mut page = Page::new();
    page.admit();
    page.wait(15.0);
    assert!(page.take("connect").is_empty());
    page.wait(1.0);
    while !page.take("connect").is_empty() {
        assert!(page.take("ended").is_empty());
        page.command(json!({ "type": "closed", "text": "no answer" }));
        page.wait(4.2);
    }
    assert_eq!(page.take("ended")[0]["text"], "no answer");
    assert!((315.0..325.0).contains(&page.now), "{}", page.now);
}

#[test]
fn a_shutdown_is_followed_by_another_attempt_and_a_kick_is_not() {
    let mut page = Page::new();
    for (code, attempts, endings) in [(CloseCode::ShuttingDown, 1, 0), (CloseCode::Kicked, 0, 1)] {
        let mut server = page.admit();
        page.receive(&server.encode(&ToClient::Close(CloseReason::new(code, "bye"))));
        page.wait(10.0);
        assert_eq!(
            [page.take("connect").len(), page.take("ended").len()],
            [attempts, endings]
        );
        page.open();
    }
}

#[test]
fn a_server_that_says_nothing_or_nonsense_ends_the_attempt_with_a_reason() {
    let cases: [(&[u8], &str); 4] = [
        (b"\0", "TooSlow"),
        (b"\0HTTP/1.1 200 OK", "BadMessage"),
        (b"\0WHIW\x02\0\0\0", "Version"),
        (b"\x09", "BadMessage"),
    ];
    for (message, code) in cases {
        let mut page = Page::new();
        page.handle(Channel::Stream, message);
        page.wait(91.0);
        assert_eq!(page.take("ended")[0]["code"], code);
        assert!(page.take("connect").is_empty());
    }
}

#[test]
fn a_refusal_before_the_hello_keeps_its_code() {
    let mut page = Page::new();
    let challenge = Challenge::new([1; 32], [2; 32], Ticket([3; 16])).encode();
    let reason = CloseReason::new(CloseCode::RateLimited, "slow down");
    let refusal = ServerCodec::default().encode(&ToClient::Close(reason));
    page.receive(&[&challenge[..], &refusal].concat());
    let ending = json!({ "type": "ended", "code": "RateLimited", "text": "slow down" });
    assert_eq!(page.take("ended"), [ending]);
}
