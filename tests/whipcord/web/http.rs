//! The routes of the TCP port, and its limits.

use std::io::Read;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use whipcord_protocol::{ClientCodec, CloseCode, Hello, Version};

use super::player::{Player, new_key, proof};
use super::wire::{Command, Route, Via};
use super::{BOTH, GREETER, serve};
use crate::support::{PATIENCE, eventually, wait};

#[test]
fn connect_json_describes_the_server_and_monitoring_stays_on_its_own_port() {
    let mut served = serve(&[GREETER], &["name=<b>Camp", "http=127.0.0.1:0"]);
    let route = Route::to(&served);
    let key = served.expect("key is ");
    let answer = route.get("connect.json?now=1");
    let mut info: Value = serde_json::from_slice(&answer.body).unwrap();
    assert!(info["build"].take().is_string());
    let hashes = info["webTransport"]["certificateHashes"].take();
    assert_eq!(hashes[0].as_str().unwrap().len(), 64);
    let expected = json!({
        "version": 1, "name": "<b>Camp", "key": key.rsplit(' ').next(), "hasPassword": false, "build": null,
        "webTransport": { "port": route.address.port(), "certificateHashes": null },
    });
    assert_eq!(info, expected);
    assert!(answer.head.contains("cache-control: no-store"));

    for path in [
        "metrics",
        "status",
        "healthz",
        "data/server.key",
        "../data/server.key",
    ] {
        assert_eq!(route.get(path).status, 404, "{path}");
    }
    let line = served.expect("answering HTTP at ");
    let monitoring = Route::at(line.rsplit("//").next().unwrap().parse().unwrap());
    Player::join(&route, Via::WebSocket, "Ada").assert_playing();
    let metrics = String::from_utf8(monitoring.get("metrics").body).unwrap();
    for name in ["sent", "received"] {
        let prefix = format!("whipcord_{name}_bytes_total ");
        let value = metrics.lines().find_map(|line| line.strip_prefix(&prefix));
        assert!(value.unwrap().parse::<u64>().unwrap() > 0);
    }
}

#[test]
#[ignore = "needs scripts/build-web"]
fn the_page_is_compressed_for_those_who_accept_it_and_is_not_sent_twice() {
    let served = serve(&[GREETER], &[]);
    let route = Route::to(&served);
    let (plain, packed) = (
        route.get("?name=Ada"),
        route.clone().with("accept-encoding", "gzip, br").get(""),
    );
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&packed.body[..])
        .read_to_end(&mut unpacked)
        .unwrap();
    assert!(unpacked == plain.body && String::from_utf8_lossy(&unpacked).contains("<canvas"));
    assert!(packed.head.contains("content-security-policy: "));
    // The browser tests show that it unpacks.
    let [gzip, brotli] = ["gzip", "gzip, br"].map(|accepted| {
        route
            .clone()
            .with("accept-encoding", accepted)
            .get("client.wasm")
    });
    assert!(
        gzip.head.contains("content-encoding: gzip")
            && brotli.head.contains("content-encoding: br")
    );
    assert!(brotli.body.len() < gzip.body.len());

    let tag = format!("W/\"{}\"", route.info().build);
    assert!(packed.head.contains(&tag.to_lowercase()));
    let status = |tag| {
        route
            .clone()
            .with("if-none-match", tag)
            .get("client.wasm")
            .status
    };
    assert_eq!([&tag, "W/\"older\""].map(status), [304, 200]);
}

#[test]
fn an_address_gets_four_http_connections_for_each_that_it_may_play_on() {
    let served = serve(
        &[GREETER],
        &["limitLoopback=true", "connectionsPerAddress=2"],
    );
    let greedy = Route::to(&served).from([127, 0, 0, 2]);
    let hold = |_| {
        wait(async {
            let mut socket = greedy.tcp().await.unwrap();
            let request = b"GET /connect.json HTTP/1.1\r\nHost: a\r\n\r\n";
            socket.write_all(request).await.unwrap();
            socket.read_u8().await.unwrap();
            socket
        })
    };
    let held: Vec<_> = (0..8).map(hold).collect();
    assert!(greedy.try_get("connect.json").is_none());
    Player::join(&Route::to(&served), Via::WebSocket, "Ada").assert_playing();
    drop(held);
    eventually("a free connection", || greedy.try_get("connect.json"));
}

/// They wait side by side, since each limit is 10 s or more.
#[test]
fn those_who_keep_the_server_waiting_are_dropped_and_a_quiet_browser_is_not() {
    let mut served = serve(&[GREETER], &[]);
    let route = Route::to(&served);
    // These never send anything again, like a hidden tab whose timers have stopped.
    let quiet = BOTH.map(|via| {
        let mut wire = route.open(via).unwrap();
        let challenge = wire.challenge().unwrap();
        wire.write(&proof(&new_key(), &challenge).encode());
        let codec = ClientCodec::new(Version::LATEST);
        wire.write(&codec.open(&Hello::new("quiet")));
        served.expect("quiet is ");
        wire
    });
    let frozen = Player::join(&route, Via::WebSocket, "frozen");
    _ = frozen.commands.send(Command::Stall(PATIENCE));
    let unproven = BOTH.map(|via| route.open(via).unwrap());
    let streamless = route.webtransport("play").unwrap();
    wait(async {
        let (mut silent, mut dripping) = (route.tcp().await.unwrap(), route.tcp().await.unwrap());
        let mut next = &b"GET / HTTP/1.1\r\nX: "[..];
        while dripping.write_all(next).await.is_ok() {
            next = b"x";
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        _ = silent.read_to_end(&mut Vec::new()).await;
        streamless.closed().await;
    });
    let [websocket, _] = unproven.map(|mut wire| wire.close_reason());
    assert_eq!(websocket.code, CloseCode::TooSlow);

    let line = served.expect("left: ");
    assert!(
        line.contains("frozen") && line.contains("timed out"),
        "{line}"
    );
    served.enter("quit");
    for mut wire in quiet {
        assert_eq!(wire.close_reason().code, CloseCode::ShuttingDown);
    }
}
