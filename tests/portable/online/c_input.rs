//! A player's input reaches the server and the client scripts.
#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "every pointer here is null, a local's or a C string's"
)]

use std::ffi::CString;

use whipcord_client::*;

use super::c_client::{CClient, NO_OPTIONS, assert_near, items, ok, serve, text};

const SERVER: &str = "const { Events } = kcds.core;
    kcds.ui.Hud.set(null, 'team', { menu: { items: ['red', 'blue'] } });
    kcds.world.World.addInteraction({ position: { x: 0, y: 0, z: 1 }, text: 'drink', radius: 9, key: 'e' }, (player) => player.emit('drank'));
    Events.on('menuChoice', (player, id, index) => player.emit('chose', { id, index }));
    Events.fromClient('echo', (player, payload) => player.emit('echo', payload));
    Events.fromClient('move', (player) => player.teleport({ x: 20, y: 30, z: 0 }));";

fn answer(client: &mut CClient) -> String {
    let event = client.event(EventKind::Script);
    format!("{} {}", text(event.name), text(event.text))
}

#[test]
fn chat_events_menus_prompts_and_walking_reach_the_server() {
    let served = serve(SERVER, "", &[]);
    let mut client = CClient::join(&served, Convention::Unity);
    ok(unsafe { whipcord_say(client.0, c"100 %s ü".as_ptr()) });
    let line = client.event(EventKind::Chat);
    assert_eq!([text(line.name), text(line.text)], ["Zoë", "100 %s ü"]);
    ok(client.emit(c"echo", c"[1, \"two\"]"));
    assert_eq!(answer(&mut client), r#"echo [1,"two"]"#);

    let frame = client.until("the prompt", |frame| frame.prompts.count == 1);
    assert_eq!(text(items(frame.prompts)[0].text), "drink");
    ok(whipcord_choose(client.0, items(frame.widgets)[0].id, 1));
    assert_eq!(answer(&mut client), r#"chose {"id":"team","index":1}"#);
    ok(unsafe { whipcord_key(client.0, c"E".as_ptr(), true) });
    assert!(answer(&mut client).starts_with("drank"));

    ok(client.emit(c"move", c"null"));
    assert_near(client.event(EventKind::Placed).position, [20.0, 0.0, 30.0]);
    ok(whipcord_walk(
        client.0,
        Vec3 {
            x: 2.0,
            y: 0.0,
            z: 0.0,
        },
    ));
    let own = items(
        client
            .until("they walk", |frame| {
                items(frame.characters)[0].position.x > 21.0
            })
            .characters,
    )[0];
    assert_near(
        Vec3 {
            x: own.heading.rem_euclid(360.0),
            ..own.position
        },
        [90.0, 0.0, 30.0],
    );
    ok(whipcord_jump(client.0));
    client.until("they jump", |frame| {
        items(frame.characters)[0].position.y > 0.1
    });
}

#[test]
fn a_movement_from_before_a_teleport_is_refused() {
    let served = serve(SERVER, "", &[]);
    let mut client = CClient::join(&served, Convention::Native);
    let (handle, still) = (client.0, Vec3::default());
    client.update();
    ok(whipcord_set_movement(handle, still, 0.0, still));
    ok(client.emit(c"move", c"null"));
    crate::support::eventually("a refusal", || {
        (whipcord_set_movement(handle, still, 0.0, still) == Status::Refused).then_some(())
    });
    assert_near(
        items(client.update().characters)[0].position,
        [20.0, 30.0, 0.0],
    );
    ok(whipcord_set_movement(
        handle,
        Vec3 {
            x: 21.0,
            y: 30.0,
            z: 0.0,
        },
        0.0,
        still,
    ));
}

#[test]
fn client_scripts_get_keys_and_the_camera_and_ask_things_of_the_game() {
    let script = "const { Camera, Hud, Key } = kcds.ui;
        Key.bind('v', () => Hud.showNotification(`at ${Camera.getPose().position.y}`));
        Camera.setThirdPerson({ distance: 7, height: 2 });";
    let served = serve("", script, &[]);
    let program = CString::new(env!("CARGO_BIN_EXE_whipcord")).unwrap();
    let mut client = CClient::start(
        &served,
        Options {
            script_program: program.as_ptr(),
            convention: Convention::Unreal as u32,
            ..NO_OPTIONS
        },
    );
    let controls = client
        .until("the camera", |frame| frame.controls.camera_distance > 0.0)
        .controls;
    assert_eq!(
        (controls.camera_distance, controls.camera_height),
        (700.0, 200.0)
    );
    let along = |x, y, z| Vec3 { x, y, z };
    ok(whipcord_set_camera(
        client.0,
        along(500.0, 0.0, 0.0),
        along(1.0, 0.0, 0.0),
        along(0.0, 0.0, 1.0),
        60.0,
        1.5,
    ));
    ok(unsafe { whipcord_key(client.0, c"v".as_ptr(), true) });
    assert_eq!(text(client.event(EventKind::Notification).text), "at 5");
}
