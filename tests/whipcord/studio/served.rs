//! Import, lash, export, serve and join.

use std::path::Path;

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::{studio, with_figure};
use crate::support::{Served, whipcord};

const PROP: &str =
    r#"{"kind":"whip","length":2.1,"grip":{"pitch":35,"twist":-20},"physics":{"collide":2}}"#;

/// C# is among them when the ignored tests run, since it needs .NET.
fn languages() -> Vec<&'static [&'static str]> {
    let has_dotnet = std::env::args().any(|argument| argument == "--include-ignored");
    [&[][..], &["--lua"]]
        .into_iter()
        .chain(has_dotnet.then_some(&["--csharp"][..]))
        .collect()
}

fn point(json: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| json[axis].as_f64().unwrap()))
}

/// Exports as `resources/<name>`, checks it, and serves it beside a resource that turns each
/// player.
fn serve(dir: &Path, name: &str, arguments: &[&[&str]]) -> Served {
    let resource = format!("resources/{name}");
    studio(
        dir,
        &[&["export", &resource][..], &arguments.concat()].concat(),
    );
    std::fs::write(dir.join("server.json"), r#"{ "trust": "*" }"#).unwrap();
    let checked = whipcord()
        .current_dir(dir)
        .args(["check", &resource])
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&checked.stdout).contains("0 errors, 0 warnings"),
        "{checked:?}"
    );
    let turn = "kcds.core.Events.on('playerSpawned', (player) => player.spawn({ x: 30, y: -7, z: 0 }, { z: 130 }));";
    std::fs::create_dir_all(dir.join("resources/turn")).unwrap();
    std::fs::write(
        dir.join("resources/turn/package.json"),
        r#"{ "name": "turn" }"#,
    )
    .unwrap();
    std::fs::write(dir.join("resources/turn/server.js"), turn).unwrap();
    Served::folder(dir, &[])
}

/// The frames among `lines` in which the animation has played for over half a second, so that it
/// has faded in.
fn settled_frames(lines: &[Value]) -> Vec<&Value> {
    let time = |frame: &Value| frame["serverTime"].as_f64().unwrap();
    let mut playing = lines
        .iter()
        .filter(|line| line["players"][0]["animation"].is_object());
    let Some(first) = playing.next() else {
        return Vec::new();
    };
    playing
        .filter(|frame| time(frame) > time(first) + 0.5)
        .collect()
}

/// Joins once, and returns what the client has printed when it has six settled frames and
/// `is_enough` accepts it.
fn watch(
    served: &mut Served,
    arguments: &[&str],
    is_enough: impl Fn(&[Value]) -> bool,
) -> Vec<Value> {
    let lines = served.join_until(&[&["--rate", "6"], arguments].concat(), |lines| {
        settled_frames(lines).len() >= 6 && is_enough(lines)
    });
    assert_eq!(
        served.count("ERROR") + served.count("WARN"),
        0,
        "{:?}",
        served.log
    );
    lines
}

#[test]
fn a_client_sees_what_the_studio_samples_in_each_language() {
    for (language, mode) in languages()
        .into_iter()
        .zip(["designed", "simulated", "designed"])
    {
        let folder = with_figure();
        let dir = folder.path();
        studio(
            dir,
            &["import", "figure.glb", "--clip", "Swing", "-o", "a.json"],
        );
        studio(
            dir,
            &[
                "lash", "a.json", "--mode", mode, "--prop", PROP, "-o", "b.json",
            ],
        );
        let mut served = serve(
            dir,
            "crack",
            &[&["--animation", "b.json", "--prop", PROP], language],
        );
        let lines = watch(&mut served, &["--walk", "1,0"], |_| true);
        for frame in settled_frames(&lines) {
            let player = &frame["players"][0];
            assert_eq!(
                (
                    &player["animation"]["name"],
                    &player["physicalProp"]["grip"]["pitch"]
                ),
                (&json!("crack"), &json!(35))
            );
            let (origin, heading) = (
                point(&player["position"]),
                player["heading"].as_f64().unwrap(),
            );
            assert!(
                origin.distance(DVec3::new(30.0, -7.0, 0.0)) < 0.5 && heading != 0.0,
                "it is held: {origin} {heading}"
            );
            let sample = studio(
                dir,
                &[
                    "sample",
                    "b.json",
                    "--prop",
                    PROP,
                    "--at",
                    &player["animation"]["time"].to_string(),
                ],
            );
            let joints = sample["joints"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, own)| (own, &player["joints"][name]));
            let lash = (0..13).map(|index| (&sample["lash"][index], &player["lash"][index]));
            for (own, seen) in joints.chain(lash) {
                let seen = DQuat::from_rotation_z(-heading.to_radians()) * (point(seen) - origin);
                assert!(
                    seen.distance(point(own)) < 0.002,
                    "{seen} for {own} at {}",
                    sample["time"]
                );
            }
        }
    }
}

#[test]
fn names_stay_text_and_an_upper_body_export_lets_the_player_walk() {
    let sound = r#"a'b"c\n]]--`${x}`</script>é"#;
    // Windows has no such folders' names.
    let name = if cfg!(unix) {
        "it's \"a\"\nwhip'); throw 1; --"
    } else {
        "it's a whip"
    };
    for language in languages() {
        let folder = with_figure();
        let pose = json!({ "RightArm": [90, 0, 0], "Hips": [0, 0, 90] });
        let keys = json!([{ "time": 0, "pose": pose, "lift": -0.5 }, { "time": 0.5, "pose": pose, "lift": -0.5 }]);
        let events = json!([{ "time": 0.2, "kind": "sound", "name": sound }]);
        std::fs::write(
            folder.path().join("a.json"),
            json!({ "keys": keys, "events": events }).to_string(),
        )
        .unwrap();
        let mesh = format!("{name}.glb");
        studio(folder.path(), &["mesh", "box", "-o", &mesh]);
        let mut served = serve(
            folder.path(),
            name,
            &[
                &["--animation", "a.json", "--upper-body", "--mesh", &mesh],
                language,
            ],
        );
        let is_the_sound = |line: &Value| line["type"] == "effect" && line["name"] == sound;
        let lines = watch(&mut served, &["--walk", "1,0"], |lines| {
            lines.iter().any(is_the_sound)
        });
        let frames = settled_frames(&lines);
        let [first, last] =
            [&frames[0], &frames[frames.len() - 1]].map(|frame| &frame["players"][0]);
        assert!(
            point(&last["position"]).x > point(&first["position"]).x + 0.3,
            "{last}"
        );
        assert!(
            point(&last["joints"]["Hips"]).z > 0.9 && point(&last["joints"]["RightHand"]).z > 1.3
        );
        let model = frames[0]["props"][0]["model"].as_str().unwrap();
        assert!(
            folder
                .path()
                .join("resources")
                .join(name)
                .join("stream")
                .join(model)
                .is_file(),
            "{model}"
        );
    }
}

#[test]
fn joints_named_like_keywords_reach_the_server_as_they_are() {
    for (language, file, probe) in [
        (
            languages()[0],
            "server.js",
            "console.log('got', Object.keys(ANIMATION.keys[0].pose).length);",
        ),
        (
            languages()[1],
            "server.lua",
            "local n = 0 for _ in pairs(ANIMATION.keys[1].pose) do n = n + 1 end print('got ' .. n)",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let pose = json!({ "end": [1, 2, 3], "__proto__": [1, 2, 3], "9th": [1, 2, 3] });
        std::fs::write(
            folder.path().join("a.json"),
            json!({ "keys": [{ "time": 0, "pose": pose }] }).to_string(),
        )
        .unwrap();
        studio(
            folder.path(),
            &[&["export", "odd", "--animation", "a.json"], language].concat(),
        );
        let script = folder.path().join("odd").join(file);
        std::fs::write(&script, std::fs::read_to_string(&script).unwrap() + probe).unwrap();
        assert!(
            Served::folder(&folder.path().join("odd"), &[])
                .expect("got ")
                .ends_with("got 3")
        );
    }
}

#[test]
fn a_mesh_follows_its_keys_and_a_restart_gives_each_player_one() {
    for language in languages() {
        let folder = tempfile::tempdir().unwrap();
        let key = |time: f64, z: f64| json!({ "time": time, "pose": {}, "mesh": { "at": [1, 2, z], "turn": [0, 0, 0] } });
        // It rises at 1 m/s for longer than any test lasts.
        let animation =
            json!({ "keys": [key(0.0, 0.0), key(60.0, 60.0)], "blend": "linear", "loop": false });
        std::fs::write(folder.path().join("a.json"), animation.to_string()).unwrap();
        studio(folder.path(), &["mesh", "sphere", "-o", "ball.glb"]);
        let mut served = serve(
            folder.path(),
            "rise",
            &[&["--animation", "a.json", "--mesh", "ball.glb"], language],
        );
        let is_in_step = |frame: &&Value| {
            let (player, prop) = (&frame["players"][0], &frame["props"][0]);
            assert_eq!(prop["model"], "objects/kcds/rise/ball.glb");
            let due = DVec3::new(31.0, -5.0, player["animation"]["time"].as_f64().unwrap());
            point(&prop["position"]).distance(due) < 0.2
        };
        // Five frames in a row span more than the 0.4 s in which a mesh that stood still would be
        // near enough.
        watch(&mut served, &[], |lines| {
            settled_frames(lines).iter().rev().take(5).all(is_in_step)
        });

        let _staying = served.client("staying");
        served.expect("listening on");
        served.enter("restart rise");
        served.expect("started rise");
        let has_two_of_each = |frame: &Value| {
            let players = frame["players"].as_array().into_iter().flatten();
            let playing = players.filter(|player| player["animation"]["name"] == "rise");
            playing.count() == 2 && frame["props"].as_array().unwrap().len() == 2
        };
        served.join_until(&[], |lines| lines.last().is_some_and(has_two_of_each));
    }
}

#[test]
fn an_export_that_does_not_loop_plays_again_after_a_pause_and_on_a_key() {
    // The animation lasts 1 s, and the pause 1.5 s.
    let test = |repeats: bool| {
        format!(
            "test('again', async (t) => {{
               const ada = await t.join('Ada');
               const isPlaying = async () => (await ada.view()).players[0].animation.time < 0.9;
               await t.advance(1.5);
               t.equal(await isPlaying(), false);
               await t.advance(1.3);
               t.equal(await isPlaying(), {repeats});
               await t.advance(1.2);
               t.equal(await isPlaying(), false);
               await ada.press('r');
               await t.advance(0.2);
               t.equal(await isPlaying(), true);
             }});"
        )
    };
    let folder = with_figure();
    let dir = folder.path();
    studio(
        dir,
        &["import", "figure.glb", "--clip", "Raise", "-o", "a.json"],
    );
    for (language, once) in languages()
        .into_iter()
        .flat_map(|language| [(language, &[][..]), (language, &["--once"])])
    {
        studio(
            dir,
            &[
                &["export", "raise", "--animation", "a.json"],
                language,
                once,
            ]
            .concat(),
        );
        std::fs::write(dir.join("raise/server.json"), r#"{ "trust": "*" }"#).unwrap();
        std::fs::write(dir.join("raise/again.test.js"), test(once.is_empty())).unwrap();
        let output = whipcord()
            .current_dir(dir)
            .args(["test", "raise"])
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && printed.contains("1 passed"),
            "{language:?} {once:?}: {output:?}"
        );
    }
}
