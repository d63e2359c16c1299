//! Clients of each protocol version on one server, and the codes that connections close with.

use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::{CloseCode, Hello, Version};

use crate::stage::{Props, Stage};

fn enter_as(stage: &mut Stage, nickname: &str, version: Version) -> ClientId {
    stage.client_version = version;
    let client = stage.enter(nickname);
    assert_eq!(stage.client(client).session.version(), Some(version));
    client
}

fn close_code(stage: &Stage, client: ClientId) -> Option<CloseCode> {
    stage
        .client(client)
        .session
        .close_reason()
        .map(|reason| reason.code)
}

#[test]
fn clients_of_both_versions_are_given_the_same_world() {
    let mut stage = Stage::new();
    let (old, new) = (
        enter_as(&mut stage, "old", Version::V1),
        enter_as(&mut stage, "new", Version::V2),
    );
    for step in [
        "Animations.define('swing', swing(90)); named('old').setPhysicalProp({ kind: 'whip' })",
        "named('old').playAnimation('swing'); named('new').state.set('score', 3)",
        "globalThis.crate = Prop.spawn('crate', { x: 1, y: 2, z: 0 }); named('new').attachProp({ model: 'cup' }).id",
        "crate.scale = 2; crate.physics = 'rigid'",
        "crate.glideTo({ x: 5, y: 2, z: 0 })",
    ] {
        stage.js(step);
        stage.advance(0.2);
        let [old, new] = [old, new].map(|client| {
            stage
                .client(client)
                .replica()
                .entities()
                .collect::<Vec<_>>()
        });
        assert_eq!(old, new, "after {step}");
    }
    assert_eq!(stage.client(old).replica().prop_count(), 2);
}

#[test]
fn version_2_sends_only_the_part_of_a_prop_that_changed() {
    let mut stage = Stage::new();
    let clients = [
        enter_as(&mut stage, "old", Version::V1),
        enter_as(&mut stage, "new", Version::V2),
    ];
    stage.js("globalThis.crate = Prop.spawn('m'.repeat(250), { x: 1, y: 2, z: 0 }); 0");
    stage.advance(5.0);
    let before = clients.map(|client| stage.client(client).bytes_received);
    stage.js("crate.physics = 'rigid'");
    stage.advance(0.2);
    let [old, new] =
        [0, 1].map(|index| stage.client(clients[index]).bytes_received - before[index]);
    assert!(old > 250 && new < 50, "{old} and {new} bytes");
}

#[test]
fn a_kick_is_a_kick_whatever_its_text_says() {
    let mut stage = Stage::new();
    let client = stage.enter("a");
    stage.js("named('a').kick('the server is shutting down')");
    stage.advance(0.1);
    assert_eq!(
        stage.client(client).session.closed(),
        Some("the server is shutting down")
    );
    assert_eq!(close_code(&stage, client), Some(CloseCode::Kicked));
}

#[test]
fn each_refusal_has_its_code() {
    let mut stage = Stage::with(
        &[("server.json", r#"{ "password": "p", "maxPlayers": 1 }"#)],
        1,
    );
    stage.js("Events.on('playerConnecting', (request) => request.nickname === 'no' && request.reject('not you')); 0");
    for (nickname, password, code) in [
        ("a", None, Some(CloseCode::Password)),
        ("a", Some("wrong"), Some(CloseCode::Password)),
        (" ", Some("p"), Some(CloseCode::Refused)),
        ("no", Some("p"), Some(CloseCode::Refused)),
        ("a", Some("p"), None),
        ("b", Some("p"), Some(CloseCode::Full)),
    ] {
        let hello = Hello {
            password: password.map(String::from),
            ..Hello::new(nickname)
        };
        let client = stage.join_as(hello, LinkConditions::LOOPBACK);
        assert_eq!(
            close_code(&stage, client),
            code,
            "{nickname} with {password:?}"
        );
    }
}
