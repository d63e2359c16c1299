//! `whipcord join` and `whipcord demo`.

use serde_json::{Value, json};

use crate::support::{Served, json_lines, whipcord};

const SCRIPT: &str = "
    const { Events, Chat } = kcds.core;
    kcds.characters.Animations.define('wave', { keys: [{ time: 0, pose: { RightArm: [90, 0, 0] } }], events: [{ time: 0, kind: 'effect', name: 'a.b.c' }] });
    kcds.world.Prop.spawn('box', { x: 1, y: 2, z: 3 }, { z: 180 }, 2);
    Events.on('playerConnecting', (request) => request.joinToken == 'bad' && request.reject('not you'));
    Events.on('playerReady', (player) => {
      player.setPhysicalProp({ kind: 'rope', segments: 4 });
      player.playAnimation('wave', { fade: 0 });
      player.state.set('team', { name: 'red' });
      player.emit('hello', { n: 1 });
    });
    Events.on('playerCommand', (player, command) => player.kick(command));";

fn served() -> Served {
    Served::files(&[("resources/r/server.js", SCRIPT)], &[])
}

fn of_type<'a>(lines: &'a [Value], kind: &str) -> Vec<&'a Value> {
    lines.iter().filter(|line| line["type"] == kind).collect()
}

#[test]
fn json_has_every_kind_of_line_with_the_fields_that_programs_rely_on() {
    let lines = served().join_json(&["--for", "1", "--rate", "5", "--name", "Zoë", "--say", "hi"]);
    let (frame, last) = (of_type(&lines, "frame")[0], lines.last().unwrap());
    let player = &frame["players"][0];
    assert_eq!(
        (
            &frame["self"],
            &player["id"],
            &player["nickname"],
            &player["position"],
            &player["heading"]
        ),
        (
            &json!(2),
            &json!(2),
            &json!("Zoë"),
            &json!([0, 0, 0]),
            &json!(0)
        )
    );
    assert_eq!(
        (&player["animation"], &player["pose"], &player["state"]),
        (
            &json!({ "name": "wave", "time": 0 }),
            &json!(null),
            &json!({ "team": { "name": "red" } })
        )
    );
    assert_eq!(
        (
            player["joints"].as_object().unwrap().len(),
            &player["joints"]["RightHand"]
        ),
        (27, &json!([0.25, 0.55, 1.46]))
    );
    assert_eq!(
        (
            player["lash"].as_array().unwrap().len(),
            &player["lash"][0],
            &player["physicalProp"]["kind"]
        ),
        (5, &json!([0.25, 0.63, 1.46]), &json!("rope"))
    );
    let prop = &frame["props"][0];
    assert_eq!(
        [
            &prop["id"],
            &prop["model"],
            &prop["position"],
            &prop["rotation"],
            &prop["scale"]
        ],
        [
            &json!(1),
            &json!("box"),
            &json!([1, 2, 3]),
            &json!([0, 0, 1, 0]),
            &json!([2, 2, 2])
        ]
    );
    assert!(
        frame["wallTime"].as_f64().unwrap() > 1.7e9 && frame["serverTime"].as_f64().unwrap() > 0.0
    );
    assert!(of_type(&lines, "frame").len() <= 6);
    assert_eq!(
        of_type(&lines, "chat"),
        [&json!({ "type": "chat", "author": "Zoë", "text": "hi" })]
    );
    assert_eq!(
        of_type(&lines, "event"),
        [&json!({ "type": "event", "name": "hello", "payload": { "n": 1 } })]
    );
    let [effect] = of_type(&lines, "effect")[..] else {
        panic!("one effect in {lines:?}")
    };
    assert_eq!(
        [
            &effect["kind"],
            &effect["player"],
            &effect["name"],
            &effect["position"]
        ],
        [
            &json!("effect"),
            &json!(2),
            &json!("a.b.c"),
            &json!([0, 0, 0])
        ]
    );
    assert!(
        last["type"] == "closed"
            && last["bytesReceived"].as_u64() > Some(1200)
            && last["bytesSent"].as_u64() > Some(1200)
    );
}

#[test]
fn a_walker_moves_at_the_given_velocity() {
    let lines = served().join_json(&["--for", "0.5", "--walk", "-2,1"]);
    let frames = of_type(&lines, "frame");
    let moved = |pointer: &str| {
        frames
            .last()
            .unwrap()
            .pointer(pointer)
            .unwrap()
            .as_f64()
            .unwrap()
            - frames[0].pointer(pointer).unwrap().as_f64().unwrap()
    };
    let seconds = moved("/serverTime");
    assert!(
        seconds > 0.0
            && (moved("/players/0/position/0") + 2.0 * seconds).abs() < 1e-3
            && (moved("/players/0/position/1") - seconds).abs() < 1e-3
    );
}

#[test]
fn a_kick_ends_the_visit_with_its_reason() {
    assert_eq!(
        served().join_json(&["--say", "/begone"]).last().unwrap()["reason"],
        "begone"
    );
}

#[test]
fn without_json_it_prints_a_summary_with_no_terminal_codes() {
    let output = served()
        .join(&["--for", "0", "--name", "Ada"])
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        [
            "Ada (you)",
            "1.2 m rope",
            "wave",
            "box at 1.00, 2.00, 3.00",
            "closed: left"
        ]
        .iter()
        .all(|part| text.contains(part))
            && !text.contains('\x1b'),
        "{text}"
    );
}

#[test]
fn a_refusal_and_a_server_that_does_not_answer_are_exit_1_with_the_reason() {
    let mut served = served();
    let refused = served.join(&["--json", "--token", "bad"]).output().unwrap();
    assert_eq!(
        (refused.status.code(), &json_lines(&refused)[0]["reason"]),
        (Some(1), &json!("not you"))
    );
    assert_eq!(
        String::from_utf8_lossy(&refused.stderr),
        "error: the server refused: not you\n"
    );
    let silent = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    served.address = silent.local_addr().unwrap().to_string();
    let unanswered = served.join(&[]).output().unwrap();
    assert_eq!(unanswered.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&unanswered.stderr)
            .contains(&format!("can't reach {}", served.address))
    );
}

#[test]
fn a_wrong_call_is_exit_2() {
    for arguments in [
        &["--rate", "0"][..],
        &["--for", "nan"],
        &["--walk", "1"],
        &["--name", ""],
        &["--jsn"],
    ] {
        let output = whipcord()
            .args(["join", "127.0.0.1:1"])
            .args(arguments)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments:?}");
    }
}

#[test]
fn the_showcase_runs_anywhere_shows_three_clients_and_leaves_nothing_behind() {
    let (dir, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let output = whipcord()
        .args(["demo", "--showcase"])
        .current_dir(&dir)
        .env("WHIPCORD_HOME", dir.path())
        .env("TMPDIR", temporary.path())
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success()
            && [
                "whip (track)",
                "rope (physics)",
                "chain (physics)",
                "post.cgf"
            ]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(text.matches("3 players, 29 props").count(), 3, "{text}");
    assert_eq!(
        [dir, temporary].map(|dir| std::fs::read_dir(dir.path()).unwrap().count()),
        [0, 0]
    );
}

#[test]
fn the_demo_has_three_bots_start_a_round_of_the_ranch() {
    let home = tempfile::tempdir().unwrap();
    let mut demo = whipcord();
    let output = demo
        .arg("demo")
        .env("WHIPCORD_HOME", home.path())
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    // The small herd has 6 cattle, and 3 more for each further herder.
    assert!(
        output.status.success() && text.contains(" of 12 in the pen"),
        "{text}"
    );
}
