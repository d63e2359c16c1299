//! Chat, events and state between scripts and clients.

use serde_json::{Value, json};
use whipcord_client_sync::Event;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::{Hello, ToServer};
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage};

fn send(stage: &mut Stage, client: ClientId, message: ToServer) {
    stage
        .act(client, |session, _| session.send_message(message))
        .unwrap();
}

fn payloads(stage: &Stage, client: ClientId) -> Vec<Value> {
    let payload = |event: &Event| {
        if let Event::Script { payload, .. } = event {
            Some(payload.clone())
        } else {
            None
        }
    };
    stage
        .client(client)
        .events
        .iter()
        .filter_map(payload)
        .collect()
}

#[test]
fn chat_is_relayed_unless_a_resource_says_not_and_commands_never_are() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    stage.js("globalThis.heard = []; for (const name of ['playerChat', 'playerCommand']) Events.on(name, (p, ...rest) => heard.push([p.nickname, ...rest]))");
    let say = |stage: &mut Stage, text: &str| {
        send(stage, a, ToServer::Chat(text.into()));
        stage.advance(0.1);
    };
    say(&mut stage, "hi\u{1b}[2J\nthere");
    say(&mut stage, "/give  \"red apple\" 3");
    stage.run(Language::Lua, "Chat.setChatRelay(false)");
    say(&mut stage, "quiet");
    stage.command(Command::Stop("lua".into()));
    say(&mut stage, "loud");
    assert_eq!(stage.client(b).chat(), ["a: hi [2J there", "a: loud"]);
    assert_eq!(
        stage.js("heard"),
        json!([
            ["a", "hi [2J there"],
            ["a", "give", ["red apple", "3"]],
            ["a", "quiet"],
            ["a", "loud"]
        ])
    );
}

#[test]
fn events_go_both_ways_and_to_the_right_clients() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let (a, b) = (stage.enter("a"), stage.enter("b"));
        stage.run(language, language.pick(
            "Events.fromClient('ask', (p, payload) => { p.emit('own', payload.n + 1); Events.broadcast('all', [p.nickname]) }); 0",
            "Events.fromClient('ask', function(p, payload) p:emit('own', payload.n + 1) Events.broadcast('all', { p.nickname }) end)",
        ));
        send(
            &mut stage,
            a,
            ToServer::Event("ask".into(), r#"{"n":41}"#.into()),
        );
        stage.advance(0.2);
        assert_eq!(
            (payloads(&stage, a), payloads(&stage, b)),
            (vec![json!(42), json!(["a"])], vec![json!(["a"])])
        );
    }
}

#[test]
fn a_client_cannot_raise_the_servers_events_or_fill_its_log() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let a = stage.enter("a");
        stage.run(
            language,
            language.pick(
                "Events.on('playerDisconnect', () => console.log('raised')); 0",
                "Events.on('playerDisconnect', function() print('raised') end)",
            ),
        );
        stage.lines();
        (0..1000).for_each(|_| {
            send(
                &mut stage,
                a,
                ToServer::Event("playerDisconnect".into(), "null".into()),
            )
        });
        stage.advance(1.0);
        assert_eq!(
            stage.lines(),
            ["player 1 sends over 50 events and chat lines a second; the rest are dropped"]
        );
    }
}

#[test]
fn a_client_gets_a_burst_of_200_and_then_50_a_second() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("globalThis.count = 0; Events.fromClient('x', () => count++); 0");
    for expected in [200, 250] {
        (0..300).for_each(|_| send(&mut stage, a, ToServer::Event("x".into(), "null".into())));
        stage.advance(1.001);
        assert_eq!(stage.js("count"), expected);
    }
}

#[test]
fn up_to_512_events_are_held_for_a_client_that_is_still_loading() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let a = stage.connect(Hello::new("a"), LinkConditions::LOOPBACK);
        stage.client_mut(a).is_loading = true;
        stage.advance(0.2);
        stage.run(
            language,
            language.pick(
                "for (let n = 0; n < 600; n++) named('a').emit('x', n)",
                "for n = 0, 599 do named('a'):emit('x', n) end",
            ),
        );
        stage.advance(1.0);
        assert!(payloads(&stage, a).is_empty() && !stage.client(a).session.is_ready());
        stage.client_mut(a).is_loading = false;
        stage.advance(0.2);
        assert_eq!(
            payloads(&stage, a),
            (0..512).map(Value::from).collect::<Vec<_>>()
        );
    }
}

#[test]
fn state_reaches_only_those_in_its_scope_also_when_the_scope_changes() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    let keys = |stage: &mut Stage, client| {
        stage.advance(0.1);
        stage
            .seen(client, a)
            .state
            .keys()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let before = stage.client(b).bytes_received;
    stage.js("globalThis.state = named('a').state; state.set('mine', 'x'.repeat(500), { scope: 'owner' }); state.set('hidden', 3, { scope: 'server' })");
    assert_eq!(
        (keys(&mut stage, a), keys(&mut stage, b)),
        ("mine".into(), String::new())
    );
    assert!(
        stage.client(b).bytes_received - before < 50,
        "only answers to pings"
    );
    stage.js("state.set('open', 1)");
    let late = stage.enter("late");
    assert_eq!(
        (keys(&mut stage, a), keys(&mut stage, late)),
        ("mine open".into(), "open".into())
    );
    stage.js("state.set('open', 1, { scope: 'owner' }); state.set('mine', 2, { scope: 'server' }); state.set('hidden', 3, { scope: 'broadcast' })");
    assert_eq!(
        (keys(&mut stage, a), keys(&mut stage, b)),
        ("hidden open".into(), "hidden".into())
    );
}
