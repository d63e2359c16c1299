//! The limits on what a client sends, and on what it takes from a server.
#![allow(deprecated, reason = "the raw client speaks protocol version 1")]

use std::time::Instant;

use glam::DVec3;
use whipcord_client_sync::{Client, Event};
use whipcord_entities::Movement;
use whipcord_protocol::{ClientMessage, Datagram, Hello, Move, ServerMessage, encode, frame};

use super::raw_client::{RawClient, wait};
use super::{EMPTY, assert_harmless, assert_playing, events_until, serve};
use crate::console::closed;
use crate::support::eventually;

fn event(payload: String) -> ClientMessage {
    ClientMessage::Event("x".into(), payload)
}

#[test]
fn a_message_past_a_limit_ends_its_connection_at_once() {
    let served = serve(&EMPTY, &["maxPlayers=100"]);
    let nested = |depth| event("[".repeat(depth) + &"]".repeat(depth));
    let text = |bytes: usize| event(format!("\"{}\"", "x".repeat(bytes - 2)));
    let rest = |x| {
        ClientMessage::Rest(
            1,
            Movement {
                position: DVec3::X * x,
                ..Movement::default()
            },
        )
    };
    let cases = [
        // Only the length is sent, so the refusal can't have waited for the rest.
        (
            65_537_u32.to_le_bytes().to_vec(),
            "a message of 65537 bytes is over the limit of 65536",
        ),
        (
            [&u32::MAX.to_le_bytes()[..], &[0; 4 << 20]].concat(),
            "over the limit",
        ),
        (
            [&60_000_u32.to_le_bytes()[..], &[0x91; 60_000]].concat(),
            "malformed",
        ),
        (frame(&nested(16_000)).into(), "an event's payload"),
        (frame(&nested(65)).into(), "an event's payload"),
        (frame(&text(32_769)).into(), "an event's payload"),
        (
            frame(&ClientMessage::Chat("x".repeat(1025))).into(),
            "a chat line's length",
        ),
        (
            frame(&ClientMessage::Event("x".repeat(257), "1".into())).into(),
            "an event's name",
        ),
        (frame(&rest(f64::NAN)).into(), "a movement"),
        (frame(&rest(100_000.5)).into(), "a movement"),
        (
            frame(&ClientMessage::Hello(Hello::new("again"))).into(),
            "out of turn",
        ),
    ];
    let bystander = served.client("a");
    assert_harmless(&served, &bystander, || {
        for (bytes, cause) in &cases {
            let mut raw_client = RawClient::join(&served);
            raw_client.write(bytes);
            assert!(
                raw_client.close_reason().contains(cause),
                "{cause}: {}",
                raw_client.close_reason()
            );
        }
    });
    let mut within = RawClient::join(&served);
    let named = ClientMessage::Event("x".repeat(256), "1".into());
    [
        nested(64),
        text(32_768),
        named,
        ClientMessage::Chat("x".repeat(1024)),
    ]
    .iter()
    .for_each(|message| within.say(message));
    while !matches!(
        within.next().expect("each limit's own value is allowed"),
        ServerMessage::Chat(_)
    ) {}
}

#[test]
fn events_and_chat_past_their_rates_are_dropped() {
    let script = "
        local counts = { events = 0, lines = 0 }
        kcds.core.Events.fromClient('x', function() counts.events = counts.events + 1 end)
        kcds.core.Events.on('playerChat', function(_, text) if text == 'spam' then counts.lines = counts.lines + 1 end end)
        kcds.core.Events.on('consoleCommand', function() print('counted ' .. counts.events .. ' ' .. counts.lines) end)";
    let mut served = serve(&[("resources/r/server.lua", script)], &[]);
    let (bystander, mut flooder, started) =
        (served.client("a"), RawClient::join(&served), Instant::now());
    let (lines, events) = (
        frame(&ClientMessage::Chat("spam".into())),
        frame(&event(format!("{:1000}", 1))),
    );
    assert_harmless(&served, &bystander, || {
        flooder.write(&[lines.repeat(1000), events.repeat(4000)].concat())
    });
    served.enter("count");
    let (line, seconds) = (
        served.expect("[r] counted "),
        started.elapsed().as_secs_f64(),
    );
    let [lines, events] = [0, 1].map(|from_end| {
        line.rsplit(' ')
            .nth(from_end)
            .unwrap()
            .parse::<f64>()
            .unwrap()
    });
    assert!(
        (50.0..=50.0 + 10.0 * seconds).contains(&lines),
        "{line} in {seconds} s"
    );
    assert!(
        (200.0..=200.0 + 50.0 * seconds).contains(&(events + lines)),
        "{line} in {seconds} s"
    );
    assert_eq!(served.count("the rest are dropped"), 1);
    assert!(
        seconds > (16e6 - 8e6 - 2e6) / 2e6,
        "16 MB are read at 2 MB a second after the first 8"
    );
}

#[test]
fn pings_past_their_rate_are_not_answered() {
    let served = serve(&EMPTY, &[]);
    let (bystander, pinger, started) =
        (served.client("a"), RawClient::join(&served), Instant::now());
    assert_harmless(&served, &bystander, || {
        for number in 0..2000 {
            wait(
                pinger
                    .connection
                    .send_datagram_wait(encode(&Datagram::Ping(number)).into()),
            )
            .unwrap();
        }
    });
    let answers = eventually("a burst", || {
        Some(pinger.connection.stats().frame_rx.datagram).filter(|&n| n >= 120)
    });
    assert!(
        answers <= 120 + 60 * (started.elapsed().as_secs() + 1),
        "{answers} in {:?}",
        started.elapsed()
    );
}

#[test]
fn a_client_that_falls_too_far_behind_is_dropped() {
    // This keeps within what a script may send to one player: 8 MiB at once, and 1 MiB a second.
    let script = "
        local text = ('x'):rep(30000)
        kcds.core.Events.on('playerReady', function(player)
          if player.nickname ~= 'stranger' then return end
          local started, sent = performance.now(), 0
          setInterval(function()
            while sent < 8e6 + 1000 * (performance.now() - started) do
              player:emit('x', text)
              sent = sent + #text
            end
          end, 20)
        end)";
    let served = serve(
        &[("resources/r/server.lua", script)],
        &["scriptTimeLimit=60"],
    );
    assert_harmless(&served, &served.client("a"), || {
        let mut raw_client = RawClient::arrive(&served);
        raw_client.greet(Hello::new("stranger"));
        assert!(matches!(raw_client.next(), Some(ServerMessage::Welcome(_))));
        raw_client.say(&ClientMessage::Loaded);
        assert_eq!(
            raw_client.close_reason(),
            "the client is over 16 MiB behind"
        );
    });
}

#[test]
fn a_bad_hello_is_refused_and_no_control_character_reaches_the_log_or_another_player() {
    let script = "
        kcds.core.Events.on('playerConnecting', function(request) print(request.joinToken) end)
        kcds.core.Events.on('playerChat', function(_, text) print(text) end)
        kcds.core.Events.fromClient('x', function(_, payload) print(payload) end)
        kcds.core.Events.on('playerReady', function(player) player:emit('x', '\\u{9b}2J') end)";
    let mut served = serve(&[("resources/r/server.lua", script)], &[]);
    let (bystander, nasty) = (served.client("a"), "\x1b[2J\r\nforged\u{9b}\u{202e}\x07");
    assert_harmless(&served, &bystander, || {
        for nickname in [
            "",
            " ",
            "\u{200b}\u{3164}",
            nasty,
            &"é".repeat(33),
            &"x".repeat(60_000),
        ] {
            let mut raw_client = RawClient::arrive(&served);
            raw_client.greet(Hello::new(nickname));
            assert!(
                raw_client.close_reason().starts_with("a nickname must be"),
                "{nickname:?}"
            );
        }
        let mut raw_client = RawClient::arrive(&served);
        raw_client.greet(Hello {
            join_token: Some("x".repeat(4097)),
            ..Hello::new("a")
        });
        assert_eq!(
            raw_client.close_reason(),
            "a join token must be at most 4096 bytes"
        );
    });
    let mut raw_client = RawClient::arrive(&served);
    raw_client.greet(Hello {
        join_token: Some(nasty.into()),
        ..Hello::new("👩‍🚀".repeat(10) + "بو")
    });
    assert!(matches!(raw_client.next(), Some(ServerMessage::Welcome(_))));
    raw_client.say(&event(serde_json::json!(nasty).to_string()));
    raw_client.say(&ClientMessage::Chat(nasty.into()));
    let heard = events_until(&bystander, |event| matches!(event, Event::Chat(_)));
    assert!(
        heard
            .iter()
            .any(|event| matches!(event, Event::Chat(line) if line.text == "[2J  forged")),
        "{heard:?}"
    );
    raw_client.connection.close(0_u8.into(), nasty.as_bytes());
    served.expect("left: disconnected");
    let printed = served
        .join(&["--for", "0.2", "--json"])
        .output()
        .unwrap()
        .stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.contains(r#""payload":"\u009b2J""#), "{printed}");
    assert_eq!(served.count("forged"), 3);
    assert_eq!(
        served
            .log
            .iter()
            .find(|line| line.contains(whipcord_entities::text::is_control)
                || line.starts_with("forged")),
        None
    );
}

#[test]
fn movement_that_is_impossible_or_locked_is_ignored() {
    let script = "
        kcds.characters.Animations.define('still', { keys = { { time = 0, pose = {} }, { time = 1, pose = {} } } })
        kcds.core.Events.on('playerSpawning', function(p) p:spawn({ x = 1, y = 0, z = 0 }) end)
        kcds.core.Events.on('playerCommand', function(p, command)
          if command == 'lock' then p:playAnimation('still', { lockMovement = true, loop = true }) end
          kcds.core.Chat.sendToPlayer(p, string.format('%g', p.position.x))
        end)";
    let served = serve(&[("resources/r/server.lua", script)], &[]);
    let (bystander, mut raw_client) = (served.client("a"), RawClient::join(&served));
    let ask = |raw_client: &mut RawClient, command: &str| {
        raw_client.say(&ClientMessage::Chat(command.into()));
        std::iter::from_fn(|| raw_client.next()).find_map(|got| {
            if let ServerMessage::Chat(line) = got {
                Some(line.text)
            } else {
                None
            }
        })
    };
    // The raw client doesn't track its own state, so its epoch comes from what the bystander sees
    // of it.
    let placement = || {
        bystander.with_replica(|replica| {
            let mut players = replica.players().iter();
            let (_, player) = players.find(|(id, _)| **id != replica.welcome().id)?;
            Some((
                player.state.placement.epoch,
                player.state.placement.movement.position.x,
            ))
        })
    };
    let send_move = |raw_client: &mut RawClient, epoch: u32, time: f64, x: f64| {
        let movement = Movement {
            position: DVec3::X * x,
            ..Movement::default()
        };
        let packed = Move {
            epoch: epoch as u16,
            movement,
        }
        .pack();
        let datagram = encode(&Datagram::Move(time, packed));
        raw_client
            .connection
            .send_datagram(datagram.into())
            .unwrap();
        // The server keeps only one movement between its turns, so wait until it has had a turn.
        ask(raw_client, "/where");
    };

    let (epoch, _) = eventually("the spawn", || placement().filter(|&(_, x)| x == 1.0));
    for (time, x) in [(1e6, 100_001.0), (f64::NAN, 5.0), (f64::INFINITY, 5.0)] {
        send_move(&mut raw_client, epoch, time, x);
        assert_eq!(ask(&mut raw_client, "/where").unwrap(), "1");
    }
    send_move(&mut raw_client, epoch, 1e6, 5.0);
    eventually("the valid move", || {
        ask(&mut raw_client, "/where").filter(|x| x == "5")
    });

    ask(&mut raw_client, "/lock");
    let (locked_epoch, _) = eventually("the lock", || placement().filter(|&(now, _)| now != epoch));
    for epoch in [epoch, locked_epoch] {
        raw_client.say(&ClientMessage::Rest(
            epoch,
            Movement {
                time: 1e6,
                ..Movement::default()
            },
        ));
        send_move(&mut raw_client, epoch, 2e6, 9.0);
    }
    assert_eq!(ask(&mut raw_client, "/where").unwrap(), "5");
    assert_playing(&bystander);
}

#[test]
fn a_speeding_player_raises_an_event_and_plays_on() {
    let script = "kcds.core.Events.on('playerSpeeding', function(p, speed) print('speeding ' .. p.nickname) end)";
    let mut served = serve(&[("resources/r/server.lua", script)], &["maxSpeed=8"]);
    let (walker, racer) = (served.client("walker"), served.client("racer"));
    walker.walk([1.4, 0.0].into());
    racer.walk([0.0, 30.0].into());
    (0..2).for_each(|_| assert!(served.expect("[r] speeding").ends_with("racer")));
    assert_playing(&racer);
}

#[test]
fn a_client_leaves_a_server_that_wants_more_of_its_disk_or_memory_than_it_allows() {
    let script = "for n = 1, 10000 do kcds.world.Prop.spawn('box', { x = 0, y = 0, z = 0 }) end";
    let served = serve(
        &[
            ("resources/r/server.lua", script),
            ("resources/r/stream/big", &"x".repeat(3 << 20)),
        ],
        &[],
    );
    let (mut small_disk, mut small_memory) = (served.options("a"), served.options("b"));
    (small_disk.cache_limit, small_memory.memory_limit) = (2 << 20, 1 << 20);
    assert!(closed(&Client::connect(&small_disk).unwrap()).ends_with("files or 2 MiB"));
    assert!(!served.home.path().join("cache").exists());
    assert!(
        closed(&Client::connect(&small_memory).unwrap()).ends_with("the client's limit of 1 MiB")
    );
    assert_eq!(
        served
            .client("c")
            .with_replica(|replica| replica.props().len()),
        10_000
    );
}
