//! The limits on handshakes, connections and the time to say hello.
#![allow(deprecated, reason = "the raw client speaks protocol version 1")]

use std::net::{Ipv4Addr, UdpSocket};
use std::time::Instant;

use whipcord_client_sync::{Client, ConnectError};
use whipcord_protocol::{Hello, PROTOCOL_VERSION, ServerMessage, greeting};

use super::raw_client::{Key, RUNTIME, RawClient, endpoint};
use super::{EMPTY, assert_harmless, assert_playing, serve};
use crate::support::{PATIENCE, Served};

const ELSEWHERE: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);

fn admitted(served: &Served, endpoint: &quinn::Endpoint) -> Result<RawClient, String> {
    let mut raw_client = RawClient::connect(served, endpoint).map_err(|error| error.to_string())?;
    raw_client.greet(Hello::new("a"));
    if let Some(ServerMessage::Welcome(_)) = raw_client.next() {
        Ok(raw_client)
    } else {
        Err(raw_client.close_reason())
    }
}

#[track_caller]
fn assert_turned_away(served: &Served, endpoint: &quinn::Endpoint) {
    let error = admitted(served, endpoint).err();
    assert!(
        error
            .as_ref()
            .is_some_and(|error| error.contains("refused to accept")),
        "{error:?}"
    );
}

#[test]
fn an_address_gets_so_many_connections_and_each_comes_back_when_it_ends() {
    let mut served = serve(&EMPTY, &["limitLoopback=true", "connectionsPerAddress=2"]);
    let (bystander, greedy) = (served.client("a"), endpoint(ELSEWHERE, Key::Own));
    let held = [(); 2].map(|()| admitted(&served, &greedy).unwrap());
    assert_harmless(&served, &bystander, || {
        (0..100).for_each(|_| assert_turned_away(&served, &greedy))
    });
    assert_eq!(served.count("refusing 127.0.0.2: too many connections"), 1);
    held[0].connection.close(0_u8.into(), b"");
    served.expect("left: disconnected");
    let _replacement = admitted(&served, &greedy).unwrap();

    let _second = served.client("b");
    assert!(matches!(
        Client::connect(&served.options("c")),
        Err(ConnectError::Busy { .. })
    ));
}

#[test]
fn an_address_gets_so_many_handshakes_a_minute() {
    let served = serve(&EMPTY, &["limitLoopback=true", "handshakesPerAddress=3"]);
    let (bystander, hasty, started) = (
        served.client("a"),
        endpoint(ELSEWHERE, Key::Own),
        Instant::now(),
    );
    let mut count = 0;
    assert_harmless(&served, &bystander, || {
        count += (0..50)
            .filter(|_| admitted(&served, &hasty).is_ok())
            .count()
    });
    assert!(
        (3..=3 + started.elapsed().as_secs() as usize / 20).contains(&count),
        "{count}"
    );
}

#[test]
fn loopback_is_exempt_unless_the_owner_says_otherwise() {
    let served = serve(
        &EMPTY,
        &["connectionsPerAddress=1", "handshakesPerAddress=1"],
    );
    ["a", "b", "c"]
        .map(|name| served.client(name))
        .iter()
        .for_each(assert_playing);
}

#[test]
fn under_load_an_address_must_answer_a_retry_before_it_costs_a_handshake() {
    let served = serve(&EMPTY, &["limitLoopback=true"]);
    let (bystander, started, mut packet) = (served.client("a"), Instant::now(), [0; 2000]);
    let socket = |ip: Ipv4Addr| {
        UdpSocket::bind((ip, 0))
            .inspect(|new| new.set_read_timeout(Some(PATIENCE)).unwrap())
            .unwrap()
    };
    let (dialler, mut handshakes, mut count) = (endpoint(Ipv4Addr::LOCALHOST, Key::Own), 0, 0_u32);
    // Each first packet comes from an address that never answers, as a forged one would.
    assert_harmless(&served, &bystander, || {
        for _ in 0..150 {
            count += 1;
            // Each catcher has an address of its own, so it never gets a packet of an earlier,
            // abandoned connection.
            let catcher = socket(Ipv4Addr::from_bits(0x7f02_0000 + count));
            let _inside = RUNTIME.enter();
            let _dialling = dialler
                .connect(catcher.local_addr().unwrap(), "whipcord")
                .unwrap();
            let size = catcher.recv(&mut packet).unwrap();
            let silent = socket(Ipv4Addr::from_bits(0x7f01_0000 + count));
            silent.send_to(&packet[..size], &served.address).unwrap();
            silent.recv(&mut packet).unwrap();
            // RFC 9000, 17.2: a long header of type 3 is a retry.
            handshakes += u64::from(packet[0] & 0xb0 != 0xb0);
        }
    });
    assert!(
        (1..=32 + 8 * (started.elapsed().as_secs() + 1)).contains(&handshakes),
        "{handshakes} of {count}"
    );
    assert_playing(&served.client("newcomer"));
}

#[test]
fn whoever_does_not_say_hello_is_dropped_and_holds_no_place_meanwhile() {
    let served = serve(&EMPTY, &["maxPlayers=1"]);
    let mut idlers: Vec<_> = (0..60).map(|_| RawClient::arrive(&served)).collect();
    let (mute, slow) = idlers.split_at_mut(30);
    slow.iter_mut()
        .for_each(|idler| idler.write(&greeting(PROTOCOL_VERSION)));
    let bystander = served.client("a");
    slow.iter()
        .for_each(|idler| assert_eq!(idler.close_reason(), "the client did not say hello"));
    mute.iter()
        .for_each(|idler| assert_eq!(idler.close_reason(), ""));
    assert_playing(&bystander);
}
