//! Joining from a link: the page with its own client, in Chromium and Firefox.

use super::browser::{STAGE, scenario, scenario_in};
use super::meshes::magenta_glb;
use crate::support::scratch_server;

/// Everyone holds a whip that follows a track.
const WHIPS: (&str, &str) = (
    "resources/whips/server.js",
    "const frames = [80, 40, 0, 40].map((pitch) => [90, pitch, 90, pitch]);
    const keys = [{ time: 0, pose: {} }, { time: 2, pose: {} }];
    kcds.characters.Animations.define('sweep', { keys, lashTrack: { rate: 2, length: 2, space: 'body', frames } });
    kcds.core.Events.on('playerReady', (player) => {
      player.setPhysicalProp({ kind: 'whip' });
      player.playAnimation('sweep');
    });",
);

#[cfg(unix)]
#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn two_browsers_and_a_native_client_see_each_others_whips_through_a_reload_and_a_restart() {
    let spawn = "kcds.world.Prop.spawn('sign', { x: 0, y: 1, z: 1 });";
    let folder = scratch_server(&[STAGE, WHIPS, ("resources/sign/server.js", spawn)]).unwrap();
    let stream = folder.path().join("resources/sign/stream");
    std::fs::create_dir(&stream).unwrap();
    std::fs::write(stream.join("sign.glb"), magenta_glb()).unwrap();
    let home = tempfile::tempdir().unwrap();
    scenario(
        "together",
        folder.path().to_str().unwrap(),
        home.path(),
        |_| {},
    );
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn on_plain_http_the_form_joins_and_each_refusal_is_explained() {
    let script = "let isOpen = false;
        kcds.core.Events.on('playerConnecting', async (request) => {
          if (isOpen) return;
          request.update('Looking for <your> ticket');
          await new Promise((resolve) => kcds.core.Events.once('consoleCommand', resolve));
          isOpen = true;
        });";
    scenario_in(&[("resources/door/server.js", script)], "joining");
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn a_touch_screen_and_a_gamepad_walk_look_and_press_every_bound_key() {
    let report = "let last = 'stopped';
        setInterval(() => kcds.players.Player.all().forEach((player) => {
          const { x, y } = player.velocity, speed = Math.hypot(x, y);
          const way = Object.entries({ north: y, east: x, south: -y, west: -x }).find(([, part]) => part > 0.95 * speed);
          const report = speed === 0 ? 'stopped' : way && `going ${way[0]} at ${speed.toFixed(1)}`;
          if (report && report !== last) kcds.core.Chat.sendToAll(last = report);
        }), 50);";
    let files = [
        STAGE,
        ("resources/report/server.js", report),
        (
            "resources/keys/package.json",
            r#"{ "name": "keys", "kcds": { "clientScripts": ["client.js"] } }"#,
        ),
        (
            "resources/keys/client.js",
            "for (const key of 'abcdefghijklmn') kcds.ui.Key.bind(key, () => console.log('pressed', key));",
        ),
    ];
    scenario_in(&files, "phone");
}

#[test]
#[ignore = "needs Firefox, Chromium, npm and scripts/build-web"]
fn firefox_plays_over_both_transports() {
    scenario_in(&[STAGE, WHIPS], "firefox");
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn the_npm_package_installs_with_its_types_and_its_example_draws_the_players() {
    let echo = "kcds.core.Events.fromClient('ping', (player, { count }) => player.emit('pong', { count: count + 1 }));";
    let files = [
        STAGE,
        WHIPS,
        ("resources/echo/server.js", echo),
        ("resources/echo/stream/note.txt", "crack"),
    ];
    scenario_in(&files, "package");
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn the_page_stands_on_a_streamed_level_and_draws_ropes_and_cloth() {
    scenario_in(&[], "solid");
}

#[test]
#[ignore = "needs Chromium, npm and scripts/build-web"]
fn the_page_draws_models_clothes_paint_and_compressed_files() {
    scenario_in(&[], "characters");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn widgets_stay_text_effects_show_sounds_play_and_all_go_with_their_resource() {
    scenario_in(&[], "widgets");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_resources_html_works_and_reaches_nothing_outside_its_frame() {
    scenario_in(&[], "web-views");
}

#[test]
#[ignore = "needs Chromium and npm"]
fn the_ranch_is_played_by_touch_and_by_mouse() {
    scenario_in(&[], "ranch");
}
