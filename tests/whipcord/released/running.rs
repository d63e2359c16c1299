//! A released client on today's server, today's client on a released server, and released scripts
//! on today's server.

use serde_json::{Value, json};

use super::json::includes;
use super::program::{Process, Program};
use super::scenarios::Yard;
use super::{released, today};
use crate::support::scratch_server;

/// Waits for a line of `join --json` that `accepts` accepts.
#[track_caller]
fn find(client: &mut Process, what: &str, mut accepts: impl FnMut(&Value) -> bool) -> Value {
    let line = client.find(what, |line| {
        serde_json::from_str(line).is_ok_and(|line| accepts(&line))
    });
    serde_json::from_str(&line).unwrap()
}

#[track_caller]
fn expect(client: &mut Process, expected: Value) -> Value {
    find(client, &expected.to_string(), |line| {
        includes(line, &expected)
    })
}

/// What both players are shown, with `private_prop` as the prop that only one of them is. Ids count
/// up in the order of the script: four props, Ada, her three props, and Bo.
fn frame(private_prop: &str) -> Value {
    json!({
        "type": "frame",
        "players": [
            {
                "id": 5,
                "nickname": "Ada",
                "position": [0, 0, 0],
                "physicalProp": { "kind": "whip", "segments": 4, "hand": "RightHand" },
                "animation": { "name": "wave" },
                // The arm is 0.55 m long, and points ahead from the shoulder.
                "joints": { "RightHand": [0.25, 0.55, 1.46] },
            },
            {
                "id": 9,
                "nickname": "Bo",
                "heading": -90,
                "physicalProp": { "kind": "rope", "segments": 3, "hand": "LeftHand", "physics": { "collide": 2 } },
                "animation": null,
                "pose": {},
                "layers": [{ "name": "nod", "weight": 50 }],
            },
        ],
        "props": [
            { "model": "box", "position": [1, 2, 3], "rotation": [0, 0, 1, 0], "scale": [2, 2, 2] },
            { "model": "barrel", "position": [6, 0, 0], "physics": "rigid" },
            { "model": "cup", "position": [0.25, 0.55, 1.46], "attachedTo": 5, "joint": "RightHand" },
            { "model": private_prop },
        ],
    })
}

fn play(server: &Program, client: &Program, language: &str) {
    let root = tempfile::tempdir().unwrap();
    let Yard {
        mut server,
        address,
        mut ada,
        mut bo,
    } = Yard::open(server, client, language, root.path());

    // Ada was there when Bo's things were made, and Bo came after Ada's.
    let seen_by_ada = expect(&mut ada, frame("gift"));
    let seen_by_bo = expect(&mut bo, frame("surprise"));
    assert_eq!(
        seen_by_ada["players"][0]["state"],
        json!({ "team": { "name": "red" }, "purse": 5 })
    );
    assert_eq!(
        seen_by_bo["players"][0]["state"],
        json!({ "team": { "name": "red" } })
    );

    // Bo never rests, so only datagrams can take him this far.
    let start = seen_by_ada["players"][1]["position"][0].as_f64().unwrap();
    let later = find(&mut ada, "Bo, 2 m further", |line| {
        line["players"][1]["position"][0]
            .as_f64()
            .is_some_and(|x| x > start + 2.0)
    });
    let sideways = later["players"][1]["position"][1].as_f64().unwrap() - 10.0;
    assert!(sideways.abs() < 0.02, "{later}");

    for client in [&mut ada, &mut bo] {
        for line in [
            json!({ "type": "notification", "text": "the large file has 150000 letters" }),
            json!({ "type": "chat", "author": "yard", "text": "Bo is here", "color": "#8b5a2b" }),
            json!({ "type": "chat", "author": "Bo", "text": "good day" }),
            json!({ "type": "event", "name": "arrival", "payload": ["Bo", null, 1.5] }),
        ] {
            expect(client, line);
        }
    }
    expect(
        &mut ada,
        json!({ "type": "effect", "player": 5, "name": "a.b.c" }),
    );

    let mut forger = client.join(&address, &root.path().join("eve"), &["--token", "forged"]);
    expect(
        &mut forger,
        json!({ "type": "closed", "reason": "not you" }),
    );
    server.enter("expel Bo");
    expect(&mut bo, json!({ "type": "closed", "reason": "begone, Bo" }));

    // This takes Ada to another dimension, with a new prop in her hand and no team.
    server.enter("rearrange");
    let rearranged = json!({
        "players": [{ "physicalProp": { "kind": "chain" }, "state": { "team": null, "purse": 5 } }],
    });
    find(&mut ada, "the other dimension", |line| {
        includes(line, &rearranged) && line["props"][0]["model"] == "elsewhere"
    });

    server.quit();
    expect(
        &mut ada,
        json!({ "type": "closed", "reason": "the server is shutting down" }),
    );
}

#[test]
#[ignore = "needs scripts/build-released"]
fn a_released_client_plays_on_todays_server() {
    for language in ["javascript", "lua"] {
        play(&today(), &released(), language);
    }
}

#[test]
#[ignore = "needs scripts/build-released"]
fn todays_client_plays_on_a_released_server() {
    for language in ["javascript", "lua"] {
        play(&released(), &today(), language);
    }
}

/// A released client decides whether to come back from the words of the reason.
fn reconnect(server: &Program, client: &Program) {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("resources")).unwrap();
    let (server, address) = server.serve(root.path(), &[]);
    let mut client = client.join(&address, &root.path().join("home"), &["--reconnect"]);
    expect(&mut client, json!({ "type": "frame" }));
    server.quit();
    expect(
        &mut client,
        json!({ "type": "reconnecting", "reason": "the server is shutting down" }),
    );
}

#[test]
#[ignore = "needs scripts/build-released"]
fn either_client_tries_again_when_the_other_builds_server_stops() {
    reconnect(&today(), &released());
    reconnect(&released(), &today());
}

#[test]
#[ignore = "needs scripts/build-released"]
fn the_released_examples_pass_their_own_tests_today() {
    let examples = released().0.with_file_name("examples");
    for example in ["duel", "showcase"] {
        let [old, new] =
            [released(), today()].map(|program| program.run(&examples, &["test", example]));
        // The last line counts the tests that passed and failed.
        assert_eq!(new.lines().last(), old.lines().last(), "{new}");
    }
}

/// Joins a server whose script uses what version 1 of the protocol has no words for.
fn join_a_server_with_newer_calls(client: &Program) -> (Process, impl Sized + use<>) {
    let script = "
        const { Events, Chat } = kcds.core;
        Events.on('playerConnecting', async (request) => {
          request.update('You are next');
          await new Promise((done) => setTimeout(done, 100));
        });
        Events.on('playerReady', (player) => {
          Chat.sendToAll('é'.repeat(512) + 'z'.repeat(1024));
          player.attachProp({ model: 'torch', joint: 'Bip01 L Hand', attach: 'bone', lit: true });
          const ball = kcds.world.Prop.spawn('ball', { x: 0, y: 0, z: 1 });
          ball.launch({ x: 4, y: 0, z: 0 }, { ms: 500, gravity: 8, spin: { x: 0, y: 0, z: 8 * Math.PI } });
        });";
    let root = scratch_server(&[("resources/r/server.js", script)]).unwrap();
    let (server, address) = today().serve(root.path(), &[]);
    let mut client = client.join(&address, &root.path().join("home"), &[]);
    let props =
        json!([{ "joint": "LeftHand" }, { "position": [2, 0, 0], "rotation": [0, 0, 0, 1] }]);
    expect(&mut client, json!({ "type": "frame", "props": props }));
    (client, (server, root))
}

#[test]
fn todays_client_gets_all_of_the_newer_calls() {
    let (mut client, _server) = join_a_server_with_newer_calls(&today());
    for line in [
        json!({ "type": "status", "text": "You are next" }),
        json!({ "type": "chat", "text": "é".repeat(512) + &"z".repeat(1024) }),
        json!({ "type": "frame", "props": [{ "attach": "bone", "lit": true }, {}] }),
    ] {
        expect(&mut client, line);
    }
}

#[test]
#[ignore = "needs scripts/build-released"]
fn a_released_client_gets_what_it_can_use_of_the_newer_calls() {
    let (mut client, _server) = join_a_server_with_newer_calls(&released());
    for text in ["é".repeat(512), "z".repeat(1024)] {
        expect(&mut client, json!({ "type": "chat", "text": text }));
    }
}
