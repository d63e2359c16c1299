//! Scripts on clients.

use whipcord_client_sync::scripts::{ScriptEvent, ThirdPerson};
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage};

/// A resource `ui` with this client script and further files.
fn with_client(language: Language, [js, lua]: [&str; 2], more: &[(&str, &str)]) -> Stage {
    let script = format!("client.{}", language.resource());
    let server = if more.iter().any(|(path, _)| path.ends_with("ui/server.js")) {
        r#""server.js""#
    } else {
        ""
    };
    let manifest = format!(
        r#"{{ "name": "ui", "kcds": {{ "client": "{script}", "serverScripts": [{server}], "files": ["**/lib/**"] }} }}"#
    );
    let path = format!("resources/ui/{script}");
    Stage::with(
        &[
            &[
                ("resources/ui/package.json", manifest.as_str()),
                (&path, language.pick(js, lua)),
            ],
            more,
        ]
        .concat(),
        1,
    )
}

fn printed(stage: &mut Stage) -> Vec<String> {
    stage.settle();
    stage
        .printed()
        .iter()
        .map(|line| line.replace("[ui on a's client] ", ""))
        .collect()
}

fn news(stage: &mut Stage, client: ClientId) -> Vec<ScriptEvent> {
    stage.settle();
    std::mem::take(&mut stage.client_mut(client).script_events)
}

#[test]
fn a_key_switches_the_camera_and_stopping_gives_both_back() {
    let source = [
        "const { Camera, Hud, Key } = kcds.ui; Key.bind('V', () => Hud.showNotification('replaced'));
         Key.bind('v', () => { Camera.setThirdPerson({ distance: 2, fov: 60 }); Hud.showNotification(String(Camera.isThirdPerson())) });
         Key.bind('F5', () => {}); console.log(Key.unbind('f5'), Key.unbind('f5'));",
        "local Camera, Hud, Key = kcds.ui.Camera, kcds.ui.Hud, kcds.ui.Key Key.bind('V', function() Hud.showNotification('replaced') end)
         Key.bind('v', function() Camera.setThirdPerson({ distance = 2, fov = 60 }) Hud.showNotification(tostring(Camera.isThirdPerson())) end)
         Key.bind('F5', function() end) console.log(Key.unbind('f5'), Key.unbind('f5'))",
    ];
    for language in Language::BOTH {
        let mut stage = with_client(language, source, &[]);
        let a = stage.enter("a");
        assert_eq!(news(&mut stage, a), [ScriptEvent::Keys(vec!["v".into()])]);
        stage.client_mut(a).press("V");
        let camera = ScriptEvent::Camera(Some(ThirdPerson {
            distance: 2.0,
            height: 1.5,
        }));
        assert_eq!(
            news(&mut stage, a),
            [camera, ScriptEvent::Notification("true".into())]
        );
        let warning = "Camera.setThirdPerson: 'fov' is ignored; only distance and height apply";
        assert_eq!(printed(&mut stage), ["true false", warning]);
        stage.command(Command::Stop("ui".into()));
        assert_eq!(
            news(&mut stage, a),
            [ScriptEvent::Camera(None), ScriptEvent::Keys(Vec::new())]
        );
    }
}

#[test]
fn players_and_their_state_are_read_only_and_follow_the_server() {
    let source = [
        "const { LocalPlayer, Player } = kcds.players;
         LocalPlayer.state.onChange(null, (key, value, old) => console.log(key, value, old ?? 'none'));
         kcds.ui.Key.bind('p', () => {
           console.log(LocalPlayer === Player.all()[0], Player.all().length, LocalPlayer.nickname, LocalPlayer.position.x, Player.find('b')[0].state.keys().length, typeof LocalPlayer.teleport === 'function');
           try { LocalPlayer.position = { x: 0, y: 0, z: 0 } } catch (error) { console.log(String(error)) }
         });",
        "local LocalPlayer, Player = kcds.players.LocalPlayer, kcds.players.Player
         LocalPlayer.state:onChange(nil, function(key, value, old) console.log(key, value, old or 'none') end)
         kcds.ui.Key.bind('p', function()
           console.log(LocalPlayer == Player.all()[1], #Player.all(), LocalPlayer.nickname, LocalPlayer.position.x, #Player.find('b')[1].state:keys(), LocalPlayer.teleport ~= nil)
           print(select(2, pcall(function() LocalPlayer.position = { x = 0, y = 0, z = 0 } end)))
         end)",
    ];
    for language in Language::BOTH {
        let mut stage = with_client(language, source, &[]);
        let (a, _) = (stage.enter("a"), stage.enter("b"));
        for step in [
            "named('a').state.set('hp', 3)",
            "named('a').state.set('hp', 2); named('a').teleport({ x: 7, y: 0, z: 0 })",
        ] {
            stage.js(step);
            stage.settle();
        }
        stage.js("named('b').state.set('seen', 1); named('b').state.set('secret', 1, { scope: 'server' })");
        stage.settle();
        stage.client_mut(a).press("p");
        let refusal = "TypeError: Player.position: this property can only be read";
        assert_eq!(
            printed(&mut stage),
            [
                "hp 3 none",
                "hp 2 3",
                "[ui on b's client] seen 1 none",
                "true 2 a 7 1 false",
                refusal
            ]
        );
    }
}

#[test]
fn a_client_has_its_listed_modules_and_no_storage_network_or_other_file() {
    let source = [
        "console.log(require('./LIB/sum')(1, 2), typeof fetch, typeof kcds.core.Storage);
         for (const name of ['./private', '../js/server.js', 'fs']) try { require(name) } catch (error) { console.log(error.message.slice(0, 11)) }",
        "console.log(require('LIB.sum')(1, 2), fetch and 'function' or 'undefined', kcds.core.Storage and 'object' or 'undefined')
         for _, name in ipairs({ 'private', '../lua/server', '/etc/hosts' }) do print(select(2, pcall(require, name)):sub(8, 18)) end",
    ];
    let files = [
        (
            "resources/ui/lib/sum.js",
            "\u{feff}module.exports = (a, b) => a + b\r\n",
        ),
        (
            "resources/ui/lib/sum.lua",
            "\u{feff}return function(a, b) return a + b end\r\n",
        ),
        ("resources/ui/private.js", ""),
        ("resources/ui/private.lua", ""),
    ];
    for language in Language::BOTH {
        let mut stage = with_client(language, source, &files);
        stage.enter("a");
        let expected = [
            "kcds.core.Storage is only on the server",
            "3 undefined undefined",
            "Cannot find",
            "Cannot load",
            "Cannot load",
        ];
        assert_eq!(printed(&mut stage), expected);
    }
}

#[test]
fn events_sent_before_a_clients_scripts_run_reach_them_on_joining_and_after_a_restart() {
    let source = [
        "let count = 0; kcds.core.Events.on('n', (n) => { if (n === count++ && count === 512) kcds.core.Events.toServer('all', count) })",
        "local count = 0 kcds.core.Events.on('n', function(n) count = count + 1 if n == count - 1 and count == 512 then kcds.core.Events.toServer('all', count) end end)",
    ];
    let server =
        "kcds.core.Events.on('playerConnect', (player) => { for (let n = 0; n < 512; n++) player.emit('n', n) });
        kcds.core.Events.fromClient('all', (player, count) => console.log(player.nickname, count));";
    for language in Language::BOTH {
        let mut stage = with_client(language, source, &[("resources/ui/server.js", server)]);
        let a = stage.join("a", LinkConditions::POOR);
        stage.advance(5.0);
        assert_eq!(printed(&mut stage), ["[ui] a 512"]);
        stage.client_mut(a).is_loading = true;
        stage.command(Command::Restart(vec!["ui".into()]));
        stage.advance(5.0);
        assert_eq!(printed(&mut stage), [""; 0]);
        stage.client_mut(a).is_loading = false;
        stage.advance(5.0);
        assert_eq!(printed(&mut stage), ["[ui] a 512"]);
    }
}

#[test]
fn restarting_a_dependency_restarts_its_dependants_on_clients_with_the_new_files() {
    let mut stage = Stage::with(
        &[
            (
                "resources/base/package.json",
                r#"{ "name": "base", "kcds": { "client": "c.lua", "exports": ["v"] } }"#,
            ),
            (
                "resources/base/c.lua",
                "kcds.core.Exports.register('v', function() return 1 end)",
            ),
            (
                "resources/ui/package.json",
                r#"{ "name": "ui", "kcds": { "client": "c.js", "requires": ["base"] } }"#,
            ),
            (
                "resources/ui/c.js",
                "console.log(kcds.core.Exports.get('base', 'v')()); kcds.core.Events.on('resourceStop', (name) => console.log('stop', name))",
            ),
        ],
        1,
    );
    stage.enter("a");
    assert_eq!(printed(&mut stage), ["1"]);
    stage.write(
        "resources/base/c.lua",
        "kcds.core.Exports.register('v', function() return 2 end)",
    );
    stage.command(Command::Restart(vec!["base".into()]));
    assert_eq!(printed(&mut stage), ["stop ui", "2"]);
}

#[test]
fn timers_run_and_an_error_in_one_stops_only_that_resources_client_side() {
    let source = [
        "setInterval(() => console.log('beat'), 1000);\nsetTimeout(() => kcds.ui.Camera.setThirdPerson({ distance: -1 }), 2500);",
        "setInterval(function() print('beat') end, 1000)\nsetTimeout(function() kcds.ui.Camera.setThirdPerson({ distance = -1 }) end, 2500)",
    ];
    for language in Language::BOTH {
        let mut stage = with_client(language, source, &[]);
        let a = stage.enter("a");
        stage.advance(5.0);
        let error = "2: RangeError: Camera.setThirdPerson: distance must be a number from 0 to 100, got -1 (in a timer)";
        assert_eq!(
            printed(&mut stage),
            [
                "beat",
                "beat",
                &format!("client.{}:{error}", language.resource())
            ]
        );
        assert_eq!(stage.client(a).session.closed(), None);
    }
}

#[test]
fn a_keys_label_lasts_as_long_as_its_binding_and_wrong_options_only_warn() {
    let source = [
        "const { Key } = kcds.ui; Key.bind('A', () => Key.unbind('a'), { label: 'wave' });
         Key.bind('b', () => {}, { label: 'bow' }); Key.bind('c', () => {}, 7);",
        "local Key = kcds.ui.Key Key.bind('A', function() Key.unbind('a') end, { label = 'wave' })
         Key.bind('b', function() end, { label = 'bow' }) Key.bind('c', function() end, 7)",
    ];
    let told = |keys: &[&str], labels: &[(&str, &str)]| {
        let labels = labels
            .iter()
            .map(|&(key, label)| (key.into(), label.into()));
        [
            ScriptEvent::Keys(keys.iter().map(|&key| key.into()).collect()),
            ScriptEvent::KeyLabels(labels.collect()),
        ]
    };
    for language in Language::BOTH {
        let mut stage = with_client(language, source, &[]);
        let a = stage.enter("a");
        assert_eq!(
            news(&mut stage, a),
            told(&["a", "b", "c"], &[("a", "wave"), ("b", "bow")])
        );
        assert!(printed(&mut stage)[0].ends_with("the options are ignored"));
        stage.client_mut(a).press("a");
        assert_eq!(news(&mut stage, a), told(&["b", "c"], &[("b", "bow")]));
        stage.command(Command::Stop("ui".into()));
        assert_eq!(news(&mut stage, a), told(&[], &[]));
    }
}
