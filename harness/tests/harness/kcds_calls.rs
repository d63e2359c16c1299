//! The calls of KCDS's guides whose results reach clients, on both versions of the protocol.

use glam::{DQuat, DVec3};
use serde_json::json;
use whipcord_entities::ScriptedPlace;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::{Hello, ToServer, Version};
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Props, Stage, assert_close, assert_near, vector};

/// Joins a client of each version, oldest first.
fn enter_both(stage: &mut Stage) -> [ClientId; 2] {
    [(Version::V1, "Old"), (Version::V2, "New")].map(|(version, name)| {
        stage.client_version = version;
        stage.enter(name)
    })
}

/// The place of the only prop that a client has.
fn place_on(stage: &Stage, client: ClientId) -> ScriptedPlace {
    let (_, prop) = stage.client(client).replica().props_by_id().next().unwrap();
    prop.place.scripted().unwrap().clone()
}

#[track_caller]
fn assert_turned(got: DQuat, wanted: DQuat) {
    assert!(got.dot(wanted).abs() > 1.0 - 1e-9, "{got} is not {wanted}");
}

#[test]
fn a_launch_is_the_textbook_parabola_with_its_spin_on_both_versions() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let clients = enter_both(&mut stage);
        let start = stage.now();
        let end = stage.run(language, language.pick(
            "const ball = Prop.spawn('ball', new Vector3(0, 0, 1)); ball.launch(new Vector3(3, 0, 30), { ms: 6000, spin: new Vector3(0, 4, 3) }); ball.position",
            "local ball = Prop.spawn('ball', Vector3.new(0, 0, 1)) ball:launch(Vector3.new(3, 0, 30), { ms = 6000, spin = Vector3.new(0, 4, 3) }) return ball.position",
        ));
        let at = |t: f64| DVec3::new(3.0 * t, 0.0, 1.0 + 30.0 * t - 4.905 * t * t);
        assert_close(vector(&end), at(6.0), 1e-9);
        stage.settle();
        for client in clients {
            let place = place_on(&stage, client);
            for t in [0.0, 0.37, 1.9, 3.0, 5.99, 6.0, 7.0] {
                let (shown, t) = (place.shown(start + t), t.min(6.0));
                assert_close(shown.position, at(t), 1e-6);
                assert_turned(
                    shown.rotation,
                    DQuat::from_axis_angle(DVec3::new(0.0, 0.8, 0.6), 5.0 * t),
                );
            }
        }
    }
}

#[test]
fn a_spin_too_fast_for_version_1_keeps_its_path_and_its_end() {
    for points in [1, 3, 31, 32] {
        let mut stage = Stage::new();
        let [old, new] = enter_both(&mut stage);
        let start = stage.now();
        stage.js(&format!(
            "Prop.spawn('top', Vector3.zero()).followPath(
              Array.from({{ length: {points} }}, (_, n) => ({{ ms: 2000, position: new Vector3(n + 1, n % 2, 0), arc: 1 }})),
              {{ ease: 'linear', spin: new Vector3(0, 0, 100) }})"
        ));
        stage.settle();
        let (old, new, seconds) = (
            place_on(&stage, old),
            place_on(&stage, new),
            2.0 * f64::from(points),
        );
        for t in [0.0, 0.31, 1.0, seconds - 0.2, seconds - 1e-9] {
            assert_close(
                old.shown(start + t).position,
                new.shown(start + t).position,
                1e-6,
            );
            assert_turned(
                new.shown(start + t).rotation,
                DQuat::from_rotation_z(100.0 * t),
            );
        }
        for place in [old, new] {
            for t in [seconds - 1e-9, seconds + 1.0] {
                assert_turned(
                    place.shown(start + t).rotation,
                    DQuat::from_rotation_z(100.0 * seconds),
                );
            }
        }
    }
}

#[test]
fn a_long_line_reaches_a_version_1_client_in_parts_that_split_no_character() {
    let mut stage = Stage::new();
    let [old, new] = enter_both(&mut stage);
    let line = format!("a{}", "é".repeat(1023));
    stage.js(&format!("Chat.sendToAll('{line}')"));
    stage.settle();
    let mut say = |client| {
        stage.act(client, |session, _| {
            session.send_message(ToServer::Chat("b".repeat(2048)))
        })
    };
    assert!(say(new).is_ok() && say(old).is_err());
    stage.settle();
    assert_eq!(
        stage.client(new).chat(),
        [
            format!("Server: {line}"),
            format!("New: {}", "b".repeat(2048))
        ]
    );
    let half = format!("New: {}", "b".repeat(1024));
    assert_eq!(
        stage.client(old).chat(),
        [
            format!("Server: a{}", "é".repeat(511)),
            format!("Server: {}", "é".repeat(512)),
            half.clone(),
            half
        ]
    );
}

#[test]
fn a_status_line_is_shown_and_restarts_the_wait() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        stage.run(language, language.pick(
            "void Events.on('playerConnecting', async (request) => {
              for (const place of [3, 2, 1]) { request.update('Place\\n' + place); await new Promise((done) => setTimeout(done, request.nickname === 'Slow' ? 31000 : 20000)); }
              request.update('In');
            })",
            "Events.on('playerConnecting', function(request)
              for place = 3, 1, -1 do request:update('Place\\n' .. place) Promise.create(function(done) setTimeout(done, request.nickname == 'Slow' and 31000 or 20000) end):await() end
              request:update('In')
            end)",
        ));
        let clients = [
            (Version::V1, "Old"),
            (Version::V2, "New"),
            (Version::V2, "Slow"),
        ];
        let [old, new, slow] = clients.map(|(version, name)| {
            stage.client_version = version;
            stage.connect(Hello::new(name), LinkConditions::LOOPBACK)
        });
        stage.advance(1.0);
        assert_eq!(stage.client(new).join_statuses(), ["Place 3"]);
        stage.advance(61.0);
        assert_eq!(
            stage.client(new).join_statuses(),
            ["Place 3", "Place 2", "Place 1", "In"]
        );
        assert!(stage.client(old).join_statuses().is_empty());
        assert!(stage.client(old).session.is_ready() && stage.client(new).session.is_ready());
        assert_eq!(
            stage.client(slow).session.closed(),
            Some("the server took too long to decide")
        );
    }
}

#[test]
fn of_a_flood_of_status_lines_only_the_last_are_sent() {
    let mut stage = Stage::new();
    stage.js("void Events.on('playerConnecting', (request) => { for (let n = 1; n <= 1000; n++) request.update(String(n)); request.reject('no'); })");
    let ada = stage.enter("Ada");
    let expected = Vec::from_iter((985..=1000).map(|number| number.to_string()));
    assert_eq!(stage.client(ada).join_statuses(), expected);
    assert_eq!(stage.client(ada).session.closed(), Some("no"));
}

#[test]
fn a_hidden_player_is_seen_only_by_those_named_until_the_resource_stops() {
    for language in Language::BOTH {
        let mut stage = Stage::new();
        let ([old, new], ada) = (enter_both(&mut stage), stage.enter("Ada"));
        let sees_ada = |stage: &mut Stage| {
            stage.settle();
            let id = stage.client(ada).id();
            [old, new, ada].map(|client| stage.client(client).replica().entity(id).is_some())
        };
        stage.run(language, language.pick(
            "named('Ada').attachProp({ model: 'hat' }); named('Ada').showOnlyTo([named('New')])",
            "named('Ada'):attachProp({ model = 'hat' }) named('Ada'):showOnlyTo({ named('New') })",
        ));
        assert_eq!(sees_ada(&mut stage), [false, true, true]);
        assert_eq!(
            [old, new].map(|client| stage.client(client).replica().prop_count()),
            [0, 1]
        );
        stage.command(Command::Stop(language.resource().into()));
        assert_eq!(sees_ada(&mut stage), [true; 3]);
    }
}

#[test]
fn a_props_audience_can_be_read_and_edition_1_can_still_use_those_names() {
    let mut stage = Stage::with(
        &[(
            "resources/lua/package.json",
            r#"{ "name": "lua", "kcds": { "edition": 2 } }"#,
        )],
        1,
    );
    let [old, _] = enter_both(&mut stage);
    let read = "[box.visibleTo?.map((player) => player.nickname), box.hiddenFrom.map((player) => player.nickname)]";
    stage.js("void (globalThis.box = Prop.spawn('box', Vector3.zero()))");
    assert_eq!(stage.js(read), json!([null, []]));
    stage.js("box.showOnlyTo(Player.all()); box.hideFrom(named('Old'))");
    assert_eq!(stage.js(read), json!([["Old", "New"], ["Old"]]));
    stage.leave(old);
    stage.settle();
    assert_eq!(stage.js(read), json!([["New"], []]));

    let own = "box.visibleTo = new Set(); box.visibleTo.add('red'); [...box.visibleTo]";
    assert_eq!(stage.js(own), json!(["red"]));
    let in_edition_2 = "local box = Prop.all()[1] return { box.visibleTo[1].nickname, select(2, pcall(function() box.visibleTo = {} end)) }";
    assert_eq!(
        stage.run(Language::Lua, in_edition_2),
        json!([
            "New",
            "TypeError: Prop.visibleTo: this property can only be read"
        ])
    );
}

#[test]
fn attach_and_lit_reach_clients_from_every_call_that_carries_a_prop() {
    let mut stage = Stage::new();
    let [old, new] = enter_both(&mut stage);
    stage.js("Animations.define('a', hold({}));
        named('Old').attachProp({ model: 'a', attach: 'bone' });
        named('Old').playAnimation('a', { props: [{ model: 'b', lit: true }, { model: 'c' }] });
        named('New').playAnimation('a');
        named('New').setAnimationProps({ model: 'd', attach: 'bone', lit: true })");
    stage.settle();
    let props = stage.client(new).replica().props_by_id();
    let styles = props.map(|(_, prop)| (prop.place.scripted().unwrap().on_bone, prop.look.lit));
    assert_eq!(
        Vec::from_iter(styles),
        [(true, false), (false, true), (false, false), (true, true)]
    );
    assert_eq!(stage.client(old).replica().prop_count(), 4);
}

fn with_client_script(language: Language, source: &str) -> Stage {
    let file = format!("client.{}", language.resource());
    let manifest = format!(r#"{{ "name": "c", "kcds": {{ "clientScripts": ["{file}"] }} }}"#);
    Stage::with(
        &[
            ("resources/c/package.json", &manifest),
            (&format!("resources/c/{file}"), source),
        ],
        1,
    )
}

#[test]
fn client_scripts_send_and_hear_chat_and_know_where_they_run() {
    for language in Language::BOTH {
        let mut stage = with_client_script(language, language.pick(
            "const { Chat, Events, Runtime } = kcds.core;
            Events.on('chatMessage', (line) => console.log(line.author, line.text, line.color ?? 'plain'));
            Events.on('entityStateChange', (who, key, value) => console.log(who.nickname, key, value));
            kcds.ui.Key.bind('t', () => { Chat.send(`${Runtime.isClient} ${Runtime.isServer} ${Runtime.serverVersion}`); Chat.send('/heal 5'); });",
            "local Chat, Events, Runtime = kcds.core.Chat, kcds.core.Events, kcds.core.Runtime
            Events.on('chatMessage', function(line) console.log(line.author, line.text, line.color or 'plain') end)
            Events.on('entityStateChange', function(who, key, value) console.log(who.nickname, key, value) end)
            kcds.ui.Key.bind('t', function() Chat.send(('%s %s %s'):format(Runtime.isClient, Runtime.isServer, Runtime.serverVersion)) Chat.send('/heal 5') end)",
        ));
        let ada = stage.enter("Ada");
        stage.js("void Events.on('playerCommand', (player, command, [amount]) => { player.state.set(command, amount); Chat.sendToAll('Done', { color: '#f80' }); })");
        stage.client_mut(ada).press("t");
        stage.advance(0.5);
        let said = format!("Ada true false {} plain", env!("CARGO_PKG_VERSION"));
        let mut printed = stage.printed();
        printed.sort();
        assert_eq!(
            printed,
            ["Ada heal 5", &said, "Server Done #ff8800"]
                .map(|text| format!("[c on Ada's client] {text}"))
        );
    }
}

#[test]
fn client_scripts_read_joints_as_their_client_shows_them() {
    for language in Language::BOTH {
        let mut stage = with_client_script(language, language.pick(
            "kcds.ui.Key.bind('j', () => console.log(JSON.stringify(kcds.players.Player.all().map((player) =>
              [player.renderPosition, player.jointPosition('Bip01 R Hand'), player.jointPosition('LeftHand'), player.jointPosition('LeftFoot'), player.jointRotation('RightHand')]))))",
            "kcds.ui.Key.bind('j', function() local all = {} for index, player in ipairs(kcds.players.Player.all()) do
              all[index] = { player.renderPosition, player:jointPosition('Bip01 R Hand'), player:jointPosition('LeftHand'), player:jointPosition('LeftFoot'), player:jointRotation('RightHand') } end
              print(json.encode(all)) end)",
        ));
        let (ada, bo) = (stage.join("Ada", LinkConditions::GOOD), stage.enter("Bo"));
        for client in [ada, bo] {
            stage.act(client, |session, now| session.walk(now, glam::DVec2::X));
        }
        for angle in [150, -60] {
            stage.js(&format!(
                "Animations.define('swing', swing({angle})); const ball = Prop.spawn('ball', new Vector3(9, 9, 2));
                for (const player of Player.all()) {{ player.playAnimation('swing', {{ upperBody: true }}); player.reach('left', ball); }}"
            ));
            stage.advance(1.3);
            stage.printed();
            stage.client_mut(ada).press("j");
            stage.advance(0.0);
            let printed = stage.printed().remove(0);
            let read: serde_json::Value =
                serde_json::from_str(printed.split_once("] ").unwrap().1).unwrap();
            for (index, who) in [ada, bo].into_iter().enumerate() {
                let (id, read) = (stage.client(who).id(), &read[index]);
                let scene = stage.scene(ada);
                assert_close(
                    vector(&read[0]),
                    scene.player(id).unwrap().stance.position,
                    1e-3,
                );
                for (at, joint) in [(1, "RightHand"), (2, "LeftHand"), (3, "LeftFoot")] {
                    assert_close(
                        vector(&read[at]),
                        scene.joint(id, joint).unwrap().position,
                        1e-3,
                    );
                }
                assert_near(
                    read[4]["w"].as_f64().unwrap(),
                    scene.joint(id, "RightHand").unwrap().rotation.w,
                    1e-3,
                );
            }
        }
    }
}
