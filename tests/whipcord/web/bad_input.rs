//! Bad HTTP, WebSocket and WebTransport input, while others play.

use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::tungstenite::Message;
use whipcord_protocol::CloseCode;

use super::player::{Player, new_key, proof};
use super::wire::{Command, Route};
use super::{BOTH, GREETER, serve};
use crate::support::wait;

/// Runs `offend` beside a player on each transport, who must not notice.
fn beside_players(offend: impl FnOnce(&Route)) {
    let mut served = serve(&[GREETER], &[]);
    let route = Route::to(&served);
    let bystanders = BOTH.map(|via| Player::join(&route, via, "bystander"));
    offend(&route);
    bystanders.iter().for_each(Player::assert_playing);
    drop(served.client("newcomer"));
    assert_eq!(served.count("panicked") + served.count("ERROR"), 0);
}

#[test]
fn bad_requests_get_their_status() {
    let line = |start: &str| format!("{start} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n");
    beside_players(|route| {
        for (request, status) in [
            ("\x16\x03\x01 no HTTP\r\n".into(), 400),
            (line("GET /") + "no colon\r\n", 400),
            (line("GET /") + &"X: y\r\n".repeat(200), 431),
            (line("GET /") + "X: " + &"y".repeat(17 << 10) + "\r\n", 431),
            (
                line("POST /connect.json") + "Content-Length: 999999999999\r\n",
                405,
            ),
            (line("DELETE /"), 405),
            (line("GET /play"), 400),
            (line("GET /files/%ff?ticket=%00"), 400),
        ] {
            let answer = route.exchange((request.clone() + "\r\n").as_bytes());
            let found = answer.map(|answer| answer.status);
            assert_eq!(found, Some(status), "{:.60}", request);
        }
    });
}

#[test]
fn bad_websocket_messages_close_their_own_connection() {
    beside_players(|route| {
        for message in [
            Message::text("hello"),
            Message::binary(vec![]),
            Message::binary(vec![2, 0]),
            Message::binary(vec![1; 1102]),
        ] {
            let mut socket = route.websocket().unwrap();
            wait(socket.send(message)).unwrap();
            let code = loop {
                if let Message::Close(close) = wait(socket.next()).unwrap().unwrap() {
                    break u16::from(close.unwrap().code);
                }
            };
            assert_eq!(code, 4008);
        }
        // A frame that claims a terabyte, one with no mask, and one of a reserved kind.
        for frame in [
            &b"\x82\xff\0\0\x01\0\0\0\0\0mask"[..],
            b"\x82\x01\0",
            b"\x83\x80mask",
        ] {
            let (mut socket, mut answer) = (route.websocket().unwrap(), Vec::new());
            wait(socket.get_mut().write_all(frame)).unwrap();
            wait(socket.get_mut().read_to_end(&mut answer)).unwrap();
            assert!(answer.windows(2).any(|two| two == 4008_u16.to_be_bytes()));
        }
    });
}

#[test]
fn a_bad_stream_is_refused_on_either_transport_and_bad_datagrams_are_dropped() {
    beside_players(|route| {
        for via in BOTH {
            for (opening, code) in [
                (b"WHIP\x01\0\0\0", CloseCode::BadMessage),
                (b"WHIW\x02\0\0\0", CloseCode::Version),
            ] {
                let mut wire = route.open(via).unwrap();
                wire.write(opening);
                assert_eq!(wire.close_reason().code, code, "{via:?}");
            }
            let mut wire = route.open(via).unwrap();
            let challenge = wire.challenge().unwrap();
            wire.write(&[proof(&new_key(), &challenge).encode(), vec![0xff; 64]].concat());
            assert_eq!(wire.close_reason().code, CloseCode::BadMessage, "{via:?}");

            let (player, mut random) = (
                Player::join(route, via, "noisy"),
                fastrand::Rng::with_seed(1),
            );
            for length in 0..500 {
                let noise: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
                _ = player.commands.send(Command::Datagram(noise.into()));
            }
            player.assert_playing();
        }
    });
}

#[test]
fn a_webtransport_session_gets_one_path_and_few_streams() {
    beside_players(|route| {
        assert!(route.webtransport("metrics").unwrap_err().contains("404"));
        let session = route.webtransport("play").unwrap();
        let connection: &quinn::Connection = &session;
        let opened = wait(async {
            let mut streams = Vec::new();
            _ = connection.send_datagram(b"\x3f of another session"[..].into());
            // A stream beyond the limit would wait for the server, and so is not ready at once.
            while let Some(Ok(mut stream)) = connection.open_uni().now_or_never() {
                stream.write_all(b"\x21 noise").await.unwrap();
                streams.push(stream);
            }
            streams.len()
        });
        assert!((1..8).contains(&opened), "{opened}");
    });
}
