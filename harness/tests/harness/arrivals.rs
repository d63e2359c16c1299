//! Players arriving, being judged, and leaving.

use serde_json::json;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::Hello;
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage};

const LOG_ALL: &str = "globalThis.seen = []; for (const name of ['Connecting', 'Connect', 'Spawning', 'Spawned', 'ResourcesReady', 'Ready', 'Disconnect']) Events.on('player' + name, () => { seen.push(name) });";

fn knock(stage: &mut Stage, nickname: &str, token: Option<&str>) -> ClientId {
    let client = stage.connect(
        Hello {
            nickname: nickname.into(),
            join_token: token.map(String::from),
            password: None,
        },
        LinkConditions::LOOPBACK,
    );
    stage.advance(0.2);
    client
}

fn refusal(stage: &Stage, client: ClientId) -> Option<&str> {
    stage.client(client).session.closed()
}

#[test]
fn arrival_events_come_in_order_and_a_body_comes_with_the_spawn() {
    let mut stage = Stage::new();
    stage.js(&format!("{LOG_ALL} Animations.define('x', swing(9)); for (const name of ['playerConnect', 'playerSpawned', 'playerReady']) Events.on(name, (p) => seen.push([p.playAnimation('x'), p.ready]))"));
    let a = stage.enter("a");
    stage.leave(a);
    stage.advance(0.1);
    let expected = json!([
        "Connecting",
        "Connect",
        [false, false],
        "Spawning",
        "Spawned",
        [true, false],
        "ResourcesReady",
        "Ready",
        [true, true],
        "Disconnect"
    ]);
    assert_eq!(stage.js("seen"), expected);
}

#[test]
fn a_request_is_awaited_and_refused_by_a_rejection_or_a_throw() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        stage.run(language, language.pick(
            "Events.on('playerConnecting', async (request) => {
               if (request.nickname == 'early') throw new Error('secret detail');
               await new Promise((done) => setTimeout(done, 1000));
               if (request.nickname == 'late') throw new Error('secret detail');
               if (request.joinToken != 'open') request.reject(`no entry for ${request.nickname} from ${request.ip}`);
             }); 0",
            "Events.on('playerConnecting', function(request)
               if request.nickname == 'early' then error('secret detail') end
               Promise.create(function(done) setTimeout(done, 1000) end):await()
               if request.nickname == 'late' then error('secret detail') end
               if request.joinToken ~= 'open' then request:reject('no entry for ' .. request.nickname .. ' from ' .. request.ip) end
             end)",
        ));
        let clients = [
            ("early", Some("open")),
            ("late", Some("open")),
            ("x", None),
            ("ok", Some("open")),
        ]
        .map(|(name, token)| knock(&mut stage, name, token));
        assert!(
            clients
                .iter()
                .all(|&client| stage.client(client).session.replica().is_none()),
            "nothing reaches them while they wait"
        );
        stage.advance(1.2);
        let unchecked = Some("the server could not check your request");
        assert_eq!(
            clients.map(|client| refusal(&stage, client)),
            [
                unchecked,
                unchecked,
                Some("no entry for x from 127.0.0.1"),
                None
            ]
        );
        assert!(stage.client(clients[3]).session.is_ready());
        assert_eq!(
            stage
                .printed()
                .iter()
                .filter(|line| line.contains("secret detail"))
                .count(),
            2
        );
    }
}

#[test]
fn a_request_that_is_never_answered_or_whose_judge_stops_is_refused() {
    let mut stage = Stage::new();
    stage.js("Events.on('playerConnecting', () => new Promise(() => {})); 0");
    let first = knock(&mut stage, "a", None);
    stage.advance(30.0);
    assert_eq!(
        refusal(&stage, first),
        Some("the server took too long to decide")
    );
    let second = knock(&mut stage, "b", None);
    stage.command(Command::Stop("js".into()));
    assert_eq!(
        refusal(&stage, second),
        Some("the server could not check your request")
    );
}

#[test]
fn whoever_got_player_connect_gets_exactly_one_disconnect() {
    let mut stage = Stage::new();
    stage.js(&format!("{LOG_ALL} Events.on('playerSpawning', (p) => {{ Chat.sendToPlayer(p, 'why'); p.kick('go'); p.kick('again') }}); 0"));
    let kicked = stage.enter("a");
    stage.advance(1.0);
    assert_eq!(
        (refusal(&stage, kicked), stage.client(kicked).chat()),
        (Some("go"), vec!["Server: why".to_owned()])
    );
    assert_eq!(
        stage.js("seen.splice(0)"),
        json!(["Connecting", "Connect", "Spawning", "Disconnect"])
    );
    stage.js(
        "Events.on('playerConnecting', () => new Promise((done) => setTimeout(done, 1000))); 0",
    );
    let impatient = knock(&mut stage, "b", None);
    stage.leave(impatient);
    stage.advance(2.0);
    assert_eq!(stage.js("seen"), json!(["Connecting"]));
}

#[test]
fn a_full_server_and_a_bad_nickname_are_told_why() {
    let mut stage = Stage::with(&[("server.json", r#"{ "maxPlayers": 2 }"#)], 1);
    for nickname in ["", "  ", "a\u{1b}[2J", &"x".repeat(33)] {
        let client = knock(&mut stage, nickname, None);
        assert_eq!(
            refusal(&stage, client),
            Some("a nickname must be 1 to 32 characters, with no control characters")
        );
    }
    let racing =
        ["a", "b", "c"].map(|name| stage.connect(Hello::new(name), LinkConditions::LOOPBACK));
    stage.advance(0.2);
    assert_eq!(
        racing.map(|client| refusal(&stage, client)),
        [None, None, Some("the server is full (2 players)")]
    );
    stage.leave(racing[0]);
    stage.advance(0.1);
    let next = stage.enter("d");
    assert!(stage.client(next).session.is_ready());
}

#[test]
fn newcomers_wait_while_a_resource_restarts_and_never_skip_its_judgement() {
    let gate = "kcds.core.Events.on('resourceStart', (name) => name == 'gate' && new Promise((done) => setTimeout(done, 2000)).then(() => {
        kcds.core.Events.on('playerConnecting', (request) => request.reject('closed'));
    }));";
    let mut stage = Stage::with(&[("resources/gate/server.js", gate)], 1);
    for restart in [false, true] {
        if restart {
            stage.replace_scripts(vec!["gate".into()], None).unwrap();
        }
        let client = knock(&mut stage, "a", None);
        assert_eq!(refusal(&stage, client), None);
        stage.advance(2.0);
        assert_eq!(refusal(&stage, client), Some("closed"));
    }
}

#[test]
fn a_connection_that_never_says_hello_or_talks_nonsense_is_closed() {
    let mut stage = Stage::new();
    let quiet = stage.connect(
        Hello::new("a"),
        LinkConditions {
            delay: 11.0,
            ..LinkConditions::LOOPBACK
        },
    );
    let confused = stage.enter("b");
    stage
        .act(confused, |session, _| {
            session.send_message(whipcord_protocol::ToServer::Loaded)
        })
        .unwrap();
    stage.advance(22.0);
    assert_eq!(
        [refusal(&stage, quiet), refusal(&stage, confused)],
        [
            Some("the client did not say hello"),
            Some("the client sent a message out of turn")
        ]
    );
}
