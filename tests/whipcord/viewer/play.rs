//! Playing in Chromium.

use super::browser::{STAGE, scenario, scenario_at};
use crate::support::{Served, scratch_server};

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
        const events = [{ time: 1.5, kind: 'sound', name: 'crack' }];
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
        });
        console.log('V is bound');";
    let files = [
        STAGE,
        (
            "resources/keys/package.json",
            r#"{ "name": "keys", "kcds": { "clientScripts": ["client.js"] } }"#,
        ),
        ("resources/keys/client.js", script),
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
fn an_open_server_lets_its_own_player_in_and_shows_its_scripts_errors() {
    let script =
        "kcds.core.Events.on('playerCommand', () => { throw new Error('no such trick'); });";
    let (folder, home) = (
        scratch_server(&[("resources/tricks/server.js", script)]),
        tempfile::tempdir().unwrap(),
    );
    scenario(
        "serve",
        folder.as_ref().unwrap().path().to_str().unwrap(),
        home.path(),
        |_| {},
    );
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
    let script = "kcds.core.Events.on('playerConnecting', (request) => {
          if (request.joinToken !== 'ticket') request.reject('no ticket');
        });";
    scenario_at(&mut serve(script, &[]), "endings");
}
