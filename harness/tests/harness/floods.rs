//! A script that sends without end is stopped, and its audience stays.

use serde_json::json;
use whipcord_harness::ClientId;
use whipcord_protocol::ToServer;
use whipcord_scripting_boundary::Command;

use crate::stage::{Props, Stage};

const SETTINGS: &str = r#"{ "scriptTimeLimit": 60, "maxProps": 1000 }"#;

/// A server whose resource `bad` runs `body` on the command `go`, with this many clients.
fn trial(body: &str, clients: usize) -> (Stage, Vec<ClientId>) {
    let source = format!(
        "Object.assign(globalThis, kcds.core, kcds.players, kcds.world, kcds.characters);
         Events.on('consoleCommand', (command) => {{ if (command != 'go') return; const all = Player.all(), big = 'x'.repeat(32000); {body} }});"
    );
    let mut stage = Stage::with(
        &[
            ("resources/bad/server.js", &source),
            ("server.json", SETTINGS),
        ],
        1,
    );
    let clients = (0..clients).map(|_| stage.enter("a")).collect();
    stage.command(Command::Console("go".into()));
    (stage, clients)
}

#[track_caller]
fn assert_stopped(body: &str, clients: usize, seconds: f64, cause: &str) -> (Stage, Vec<ClientId>) {
    let (mut stage, clients) = trial(body, clients);
    stage.advance(seconds);
    let printed = stage.printed();
    let expected = format!("[bad] server.js:2: the script {cause}");
    assert!(
        matches!(&printed[..], [line] if line.starts_with(&expected)),
        "{body}: {printed:?}"
    );
    stage.js("Chat.sendToAll('still here')");
    stage.advance(10.0);
    for &client in &clients {
        assert_eq!(stage.client(client).session.closed(), None, "{body}");
        assert!(
            stage
                .client(client)
                .chat()
                .last()
                .unwrap()
                .ends_with("still here"),
            "{body}"
        );
        assert_eq!(stage.client(client).replica().prop_count(), 0);
    }
    (stage, clients)
}

const TO_ONE: &str = "sent a player more chat and events";
const ONE_TICK: &str = "made too many changes in one tick";

#[test]
fn an_endless_loop_of_messages_is_stopped_and_none_of_them_is_sent() {
    for call in [
        "Chat.sendToAll(big.slice(-1000))",
        "Chat.sendToPlayer(all[1], big.slice(-1000))",
        "Events.broadcast('e', big)",
        "all[0].emit('e', big)",
    ] {
        let (stage, clients) = assert_stopped(
            &format!("for (;;) try {{ {call} }} catch {{}}"),
            2,
            0.1,
            TO_ONE,
        );
        assert!(
            clients
                .iter()
                .all(|&client| stage.client(client).bytes_received < 20_000)
        );
    }
}

#[test]
fn a_flood_from_a_timer_is_stopped_before_anyone_is_dropped() {
    // This is 3.2 MB a second, and a client that is 16 MiB behind is dropped.
    for call in [
        "Events.broadcast('e', big)",
        "i ? all[0].emit('e', big) : Events.broadcast('e', big)",
    ] {
        assert_stopped(
            &format!("setInterval(() => {{ for (let i = 0; i < 5; i++) {call} }}, 50)"),
            1,
            12.0,
            TO_ONE,
        );
    }
}

#[test]
fn a_crowd_lowers_what_may_be_broadcast() {
    assert_stopped(
        "for (let i = 0; i < 100; i++) Events.broadcast('e', big)",
        10,
        0.1,
        "sent more chat and events than the server can deliver",
    );
}

#[test]
fn endless_changes_to_the_world_are_stopped() {
    for call in [
        "Prop.spawn('x', { x: 0, y: 0, z: 0 }).destroy()",
        "all[0].state.set('k' + i, big.slice(-4000)), all[0].state.remove('k' + i)",
        "all[0].playAnimation('wave')",
        "all[0].playLayer('wave').stop()",
        "all[0].setPoseAnimation({ keys: [{ time: 0, pose: {}, lift: i / 1e6 }] })",
    ] {
        let body = format!(
            "Animations.define('wave', {{ keys: [{{ time: 0, pose: {{}} }}] }}); for (let i = 0; ; i++) {call}"
        );
        assert_stopped(&body, 1, 0.1, ONE_TICK);
    }
}

#[test]
fn state_counts_once_for_each_player_who_sees_it() {
    // 30 players' 128 values of 4 kB are 15 MB, and 460 MB for all who see them.
    let body = "let n = 0; const fill = () => { const value = big.slice(-4000) + n++; for (const p of all) for (let k = 0; k < 128; k++) p.state.set('k' + k, value) }; setInterval(fill, 50)";
    assert_stopped(body, 30, 0.2, "changed props or state faster");
}

#[test]
fn large_bursts_and_steady_streams_within_the_limits_all_arrive() {
    // 6.4 MB at once, and then 0.64 MB a second for 20 s.
    let body = "for (let i = 0; i < 200; i++) all[0].emit('e', big); let left = 400; setInterval(() => left-- > 0 && all[0].emit('e', big), 50)";
    let (mut stage, clients) = trial(body, 1);
    stage.advance(25.0);
    assert_eq!(stage.printed(), [""; 0]);
    let is_e = |event: &&_| matches!(event, whipcord_client_sync::Event::Script { name, .. } if name == "e");
    assert_eq!(
        stage.client(clients[0]).events.iter().filter(is_e).count(),
        600
    );
}

#[test]
fn a_client_that_asks_for_too_much_falls_behind_and_stops_no_resource() {
    let (mut stage, clients) = trial(
        "Events.fromClient('ask', (player) => player.emit('e', big))",
        1,
    );
    // 50 answers a second are 1.6 MB.
    for _ in 0..1000 {
        let ask = ToServer::Event("ask".into(), "null".into());
        stage
            .act(clients[0], |session, _| session.send_message(ask))
            .unwrap();
        stage.advance(0.02);
    }
    assert_eq!(stage.printed(), [""; 0]);
    assert!(stage.client(clients[0]).bytes_received > 20 << 20);
    assert_eq!(stage.js("Player.all().length"), json!(1));
}
