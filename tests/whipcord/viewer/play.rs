//! Playing in Chromium.

use super::browser::{STAGE, scenario, scenario_at, scenario_in};
use crate::support::Served;

fn serve(script: &str, arguments: &[&str]) -> Served {
    Served::files(&[STAGE, ("resources/test/server.js", script)], arguments)
}

#[test]
#[ignore = "needs Chromium and npm"]
fn the_player_chats_walks_and_runs_where_the_camera_looks() {
    let script = "let last;
        setInterval(() => kcds.players.Player.all().forEach((player) => {
          const { x, y } = player.velocity, speed = Math.hypot(x, y);
          const way = y > 0.99 * speed ? 'north' : x > 0.99 * speed ? 'east' : -x > 0.99 * speed ? 'west' : null;
          const report = `going ${way} at ${speed.toFixed(1)}`;
          if (way && player.position.length > 1 && report !== last) kcds.core.Chat.sendToAll(last = report);
        }), 50);";
    scenario_at(&mut serve(script, &[]), "walk");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_second_players_whip_moves_and_the_inspector_says_what_plays() {
    let script = "const { Events } = kcds.core, { Animations } = kcds.characters;
        const still = [{ time: 0, pose: {} }, { time: 2, pose: {} }];
        const frames = [80, 40, 0, 40].map((pitch) => [90, pitch, 90, pitch]);
        const events = [{ time: 1.5, kind: 'sound', name: 'crak' }];
        Animations.define('sweep', { keys: still, events, lashTrack: { rate: 2, length: 2, space: 'body', frames } });
        Animations.define('nod', { keys: [{ time: 0, pose: { Head: [10, 0, 0] } }] });
        let bo;
        Events.on('playerReady', (player) => {
          if (player.nickname !== 'Bo') return;
          bo = player;
          bo.setPhysicalProp({ kind: 'whip' });
          bo.playAnimation('sweep', { speed: 0 });
          bo.playLayer('nod', { weight: 40, joints: ['Head'] });
        });
        Events.on('consoleCommand', (command) => bo.setAnimationSpeed(command === 'resume' ? 1 : 0));";
    scenario_at(&mut serve(script, &[]), "whip");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_key_that_a_client_script_bound_switches_the_camera_and_its_errors_show() {
    let script = "const { Camera, Hud, Key } = kcds.ui;
        Key.bind('V', () => {
          Camera.setThirdPerson(Camera.isThirdPerson() ? null : { distance: 2, height: 1.7 });
          Hud.showNotification('from behind');
        }, { label: '<b>camera' });
        console.log('V is bound');";
    let files = [
        STAGE,
        (
            "resources/keys/package.json",
            r#"{ "name": "keys", "kcds": { "clientScripts": ["client.js"] } }"#,
        ),
        ("resources/keys/client.js", script),
        (
            "resources/every/package.json",
            r#"{ "name": "every", "kcds": { "edition": 2, "serverScripts": ["server.js"], "clientScripts": ["client.js"] } }"#,
        ),
        (
            "resources/every/server.js",
            "kcds.core.Events.on('consoleCommand', (_, keys) => kcds.core.Events.broadcast('bind', keys));",
        ),
        (
            "resources/every/client.js",
            "kcds.core.Events.on('bind', (keys) => keys.forEach((key) => kcds.ui.Key.bind(key, () => console.log('pressed', key))));",
        ),
        (
            "resources/tricks/package.json",
            r#"{ "name": "tricks", "kcds": { "clientScripts": ["client.lua"] } }"#,
        ),
        (
            "resources/tricks/client.lua",
            "kcds.ui.Key.bind('x', function() error('no such trick') end)",
        ),
    ];
    scenario_at(&mut Served::files(&files, &[]), "scripts");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn an_open_server_shows_its_current_log_and_lets_its_kicked_player_rejoin() {
    let script = "kcds.core.Events.on('playerCommand', (player, command) => {
          console.log('asked for', command);
          if (command === 'kick') return player.kick('out you go');
          throw new Error('no such trick');
        });";
    let files = [
        ("resources/tricks/server.js", script),
        ("resources/other/server.js", "console.error('still wrong');"),
    ];
    scenario_in(&files, "serve");
}

#[cfg(unix)]
#[test]
#[ignore = "needs Chromium and npm"]
fn a_silent_server_and_a_lost_context_are_announced_until_they_are_back() {
    scenario_in(&[STAGE], "outages");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn the_chat_stays_in_view_and_readable_and_marks_only_the_servers_lines() {
    let script = "kcds.core.Events.on('consoleCommand', () => {
          for (let nth = 0; nth < 40; nth++) {
            const color = ['#000000', '#000080', '#800000', '#ffff00'][nth % 4];
            kcds.core.Chat.sendToAll(`line ${nth} is long enough to wrap in a narrow window`, { color });
          }
        });";
    scenario_at(&mut serve(script, &[]), "chat");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn the_showcase_names_the_key_that_cracks_the_whip_at_every_width() {
    scenario("demo", "", tempfile::tempdir().unwrap().path(), |_| {});
}

#[test]
#[ignore = "needs Chromium and npm"]
fn markup_shows_as_text() {
    let script = "kcds.world.Prop.spawn('<img src=x onerror=alert(1)>', { x: 1, y: 1, z: 0 });";
    scenario_at(
        &mut serve(script, &["--set", "name=<img src=x onerror=alert(1)>"]),
        "text",
    );
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_hidden_page_is_sent_no_frames_and_reloading_keeps_the_player_connected() {
    let mut served = serve("", &[]);
    scenario_at(&mut served, "hidden");
    assert_eq!(served.count("someone came"), 1);
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_hundred_players_take_as_many_draw_calls_as_three() {
    let script = "let count = 0;
        kcds.core.Events.on('playerReady', (player) => {
          player.setPhysicalProp({ kind: ['whip', 'rope', 'chain'][count++ % 3] });
          kcds.core.Chat.sendToAll(`${count} hold something`);
        });";
    scenario_at(&mut serve(script, &["--set", "maxPlayers=100"]), "crowd");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_refusal_and_a_kick_each_get_a_screen_with_the_reason() {
    let script = "kcds.core.Events.on('playerConnecting', async (request) => {
          if (request.joinToken === 'ticket') return;
          request.update('Looking for <your> ticket');
          await new Promise((resolve) => kcds.core.Events.once('consoleCommand', resolve));
          request.reject('no ticket');
        });";
    scenario_at(&mut serve(script, &[]), "endings");
}
