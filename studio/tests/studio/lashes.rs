use glam::DVec3;
use serde_json::{Value, json};
use whipcord_studio::Playback;

use crate::support::*;

const MODES: [&str; 2] = ["designed", "simulated"];

fn seconds(json: &Value) -> f64 {
    json.as_f64().unwrap()
}

/// The least height of any point of the lash, between frames too.
fn lowest(playback: &mut Playback) -> f64 {
    let length = playback.length();
    let frames = playback.round((0..500).map(|step| f64::from(step) / 500.0 * length));
    frames
        .iter()
        .flat_map(|frame| &frame.lash)
        .map(|point| point.z)
        .fold(f64::MAX, f64::min)
}

#[test]
fn a_lash_that_is_whirled_too_fast_for_its_frames_lags_and_does_not_snap() {
    let folder = Folder::with(turning(
        "RightArm",
        &[
            (0.0, 0.0),
            (0.5, 0.0),
            (0.55, 120.0),
            (0.6, 240.0),
            (1.5, 240.0),
        ],
    ));
    for mode in MODES {
        assert_eq!(
            folder.run(&format!("lash @a.json --mode {mode} --rate 15"))["check"]["snaps"],
            0,
            "{mode}"
        );
    }
}

#[test]
fn both_modes_give_a_seamless_body_space_track_that_passes_the_check_and_stays_above_the_floor() {
    let folder = Folder::imported("Swing");
    for mode in MODES {
        let report = folder.run(&format!("lash @a.json --mode {mode} -o @b.json"));
        assert_eq!(report["check"], folder.run("check @b.json --strict"));
        let track = &folder.json("b.json")["lashTrack"];
        assert_eq!(
            (&track["rate"], &track["length"], &track["space"]),
            (&json!(40), &json!(1.6), &json!("body"))
        );
        let frames = track["frames"].as_array().unwrap();
        assert!(
            frames.len() == 80
                && frames
                    .iter()
                    .all(|frame| frame.as_array().unwrap().len() == 24)
        );
        assert_eq!(
            folder.animation("b.json").keys,
            folder.animation("a.json").keys
        );

        let mut playback = folder.playback("b.json");
        let frames = playback.round((0..80).map(|frame| f64::from(frame) / 40.0));
        assert!(lowest(&mut playback) > -0.005, "{mode}");
        let beside = apart(&frames[78], &frames[79]).max(apart(&frames[0], &frames[1]));
        assert!(
            apart(&frames[79], &frames[0]) < beside * 1.5 + 0.005,
            "{mode}"
        );
    }
}

#[test]
fn the_designed_turn_runs_from_the_handle_to_the_tip_and_ends_straight() {
    let folder = Folder::imported("Swing");
    let throw = folder.run("lash @a.json --rate 60 --root-keep 0 -o @b.json")["throw"].take();
    // The figure strikes ahead between 0.8 and 1 s, fastest in the middle.
    assert!(
        (seconds(&throw["fastest"]) - 0.9).abs() < 0.02
            && (seconds(&throw["stop"]) - 0.98).abs() < 0.02,
        "{throw}"
    );
    assert!((seconds(&throw["straight"]) - seconds(&throw["stop"]) - 0.1).abs() < 0.002);
    let (direction, mut playback) = (point(&throw["direction"]), folder.playback("b.json"));
    assert!(direction.y > 0.7, "{direction}");
    let mut arrival = |piece: usize| {
        let mut times = (160..240).map(|step| f64::from(step) / 200.0);
        times
            .find(|&time| pieces(&playback.at(time))[piece].angle_between(direction) < 0.1)
            .unwrap()
    };
    let [first, middle, last] = [0, 5, 10].map(&mut arrival);
    assert!(
        first < middle && middle < last && last - middle < middle - first,
        "{first} {middle} {last}"
    );
    let straight = pieces(&playback.at(seconds(&throw["straight"])));
    assert!(
        straight
            .iter()
            .all(|piece| piece.angle_between(direction) < 0.1),
        "{straight:?}"
    );
}

#[test]
fn the_throw_can_be_timed_and_aimed() {
    let folder = Folder::imported("Swing");
    let throw =
        folder.run("lash @a.json --throw-at 1.65 --throw-toward -2,0,0 -o @b.json")["throw"].take();
    assert!((seconds(&throw["fastest"]) - 1.65).abs() < 0.01);
    let straight = pieces(&folder.playback("b.json").at(seconds(&throw["straight"])));
    assert!(
        straight[1..].iter().all(|piece| piece.x < -0.98),
        "{straight:?}"
    );
    folder.assert_refused("lash @a.json --throw-at 3", "past the end");
}

#[test]
fn a_designed_lash_has_no_swing_of_its_own() {
    let folder = Folder::with(turning("RightArm", &[(0.0, 0.0), (3.0, 30.0), (6.0, 30.0)]));
    let report = folder.run("lash @a.json -o @b.json");
    assert!(
        report["throw"].is_null()
            && report["warnings"][0]
                .as_str()
                .unwrap()
                .contains("only trails")
    );
    let frames = folder.playback("b.json").round([5.0, 5.2, 5.5, 6.0]);
    assert!(frames.iter().all(|frame| apart(frame, &frames[0]) < 0.02));
    assert!(
        pieces(&frames[0])[3].z < -0.95 && frames[0].lash[12].z < 0.02,
        "{:?}",
        frames[0].lash
    );
}

#[test]
fn a_long_animation_gets_a_lower_rate() {
    for (looped, rate, frames) in [(false, 19, 571), (true, 20, 600)] {
        let mut animation = turning("RightArm", &[(0.0, 0.0), (15.0, 90.0), (30.0, 0.0)]);
        animation["loop"] = looped.into();
        let report = Folder::with(animation).run("lash @a.json");
        assert_eq!(
            (&report["rate"], &report["frames"]),
            (&json!(rate), &json!(frames))
        );
    }
}

#[test]
fn a_dozen_simulations_are_tried_and_each_setting_counts() {
    let folder = Folder::with(turning("RightArm", &[(0.0, 0.0), (0.3, 70.0), (0.6, 0.0)]));
    let best = folder.run("lash @a.json --mode simulated -o @best.json");
    assert_eq!(best["tried"], 12);
    let base = [
        ("damping", "damping"),
        ("drag", "drag"),
        ("tip-stiffness", "tipStiffness"),
    ];
    let with = |flag: &str, value: &str| {
        let kept = base
            .iter()
            .filter(|(own, _)| *own != flag)
            .map(|(own, name)| format!("--{own} {} ", best["settings"][name]));
        let line = format!(
            "lash @a.json --mode simulated -o @b.json {} --{flag} {value}",
            kept.collect::<String>()
        );
        assert_eq!(folder.run(&line)["tried"], 1);
        folder.json("b.json")
    };
    assert_eq!(with("gravity", "9.8"), folder.json("best.json"));
    for flag in [
        "gravity",
        "damping",
        "drag",
        "stiffness",
        "tip-stiffness",
        "taper",
        "floor-friction",
    ] {
        assert_ne!(with(flag, "0.15"), folder.json("best.json"), "{flag}");
    }
}

#[test]
fn a_keyed_lash_is_aimed_curled_twisted_and_sagged() {
    let folder = Folder::with(turning("Head", &[(0.0, 0.0), (5.0, 0.0)]));
    let keys = json!([
        { "time": 0, "side": 90 }, { "time": 1, "up": 90 }, { "time": 2, "curl": 180 }, { "time": 3, "sway": 180 },
        { "time": 4, "sag": 0.5 }, { "time": 5, "curl": 90, "twist": 90 },
    ]);
    folder.run(&format!(
        "lash @a.json --mode keyed --keys {keys} -o @b.json"
    ));
    let mut playback = folder.playback("b.json");
    let mut tip = |time: f64| {
        Some(playback.at(time).lash)
            .map(|lash| lash[12] - lash[0])
            .unwrap()
    };
    // Twelve chords of 15° make half a circle.
    let diameter = 1.6 / 12.0 / 7.5_f64.to_radians().sin();
    let half_way = DVec3::new(0.5, 0.5, 0.5_f64.sqrt()) * 1.6;
    for (time, expected) in [
        (0.0, DVec3::X * 1.6),
        (0.5, half_way),
        (1.0, DVec3::Z * 1.6),
        (2.0, DVec3::Z * diameter),
        (3.0, DVec3::X * diameter),
    ] {
        assert!(
            tip(time).distance(expected) < 0.003,
            "{time}: {}",
            tip(time)
        );
    }
    assert!(tip(4.0).z < -0.5 && tip(4.0).x.abs() < 1e-6 && tip(5.0).x > 0.05 && tip(5.0).z > 0.5);
    folder.assert_refused(
        r#"lash @a.json --mode keyed --keys [{"time":6}]"#,
        "past the animation's end",
    );
    folder.assert_refused(
        r#"lash @a.json --mode keyed --keys [{"time":0,"crul":1}]"#,
        "did you mean curl?",
    );
}

#[test]
fn a_keyed_lash_gives_a_held_pose_its_length_and_loops_back() {
    let folder =
        Folder::with(json!({ "keys": [{ "time": 0, "pose": { "RightArm": [90, 0, 0] } }] }));
    let keys = json!({ "space": "body", "blend": "linear", "keys": [{ "time": 0 }, { "time": 2, "side": 360 }] });
    assert_eq!(
        folder.run(&format!(
            "lash @a.json --mode keyed --keys {keys} -o @b.json"
        ))["seconds"],
        2
    );
    assert!(pieces(&folder.playback("b.json").at(1.5))[11].distance(DVec3::NEG_X) < 1e-3);
    folder.run("check @b.json --strict");
}

#[test]
fn key_lashes_hold_what_physics_shows_and_take_the_track_out() {
    let folder = Folder::imported("Raise");
    folder.run("lash @a.json -o @b.json");
    folder.run("lash @b.json --mode key-lashes -o @c.json");
    let (keyed, mut physics) = (folder.animation("c.json"), folder.playback("a.json"));
    assert!(keyed.lash_track.is_none());
    for key in &keyed.keys {
        let (own, simulated) = (
            folder.playback("c.json").at(key.time).lash,
            physics.at(key.time).lash,
        );
        assert!(
            own.len() == 13
                && own[6].distance(simulated[10]) < 0.03
                && own[12].distance(simulated[20]) < 0.04
        );
    }
    folder.run("lash @c.json --mode none -o @d.json");
    assert_eq!(folder.text("d.json"), folder.text("a.json"));
}

#[test]
fn what_cannot_have_a_lash_is_refused() {
    let folder = Folder::imported("Swing");
    folder.assert_refused(r#"lash @a.json --prop {"kind":"rope"}"#, "only a whip");
    folder.assert_refused(
        r#"lash @a.json --prop {"kind":"whip","length":7}"#,
        "at most 6 m",
    );
    folder.assert_refused("lash @a.json --gravity 3", "only the simulated mode");
    folder.assert_refused(
        "lash @a.json --roll-after -1",
        "--roll-after must be a number from 0 to 2, got -1",
    );
    folder.assert_refused("lash @a.json --rate NaN", "not a number");
    Folder::with(turning("Head", &[(0.0, 0.0)])).assert_refused("lash @a.json", "held pose");
}

#[test]
fn any_motion_gives_a_valid_track_with_no_fold() {
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..40 {
        let step = [0.009, 0.03, 0.2][round % 3];
        let mut turn = || [(); 3].map(|()| random.i32(-4..=4) * 90);
        let key = |key: i32| json!({ "time": f64::from(key) * step, "lift": turn()[0] / 180, "pose": { "RightArm": turn(), "Hips": turn() } });
        let keys: Vec<Value> = (0..2 + round as i32 % 4).map(key).collect();
        let folder = Folder::with(json!({ "keys": keys, "loop": round % 5 < 3 }));
        let mode = MODES[usize::from(round % 7 == 0)];
        let report = folder.run(&format!(
            r#"lash @a.json --mode {mode} --prop {{"kind":"whip","length":{}}}"#,
            [0.2, 6.0][round % 2]
        ));
        assert!(report["check"]["fold"].as_f64().unwrap() < 96.0, "{report}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_sword_swings_pass_the_check_in_both_modes_from_shared() {
    let folder = Folder::new();
    let knight = ["Chop", "Slice_Diagonal", "Slice_Horizontal"]
        .map(|swing| format!("%Knight.glb --clip 1H_Melee_Attack_{swing}"));
    for clip in knight
        .iter()
        .map(String::as_str)
        .chain(["%AnimationLibrary_Godot_Standard.gltf --clip Sword_Attack"])
    {
        folder.run(&format!("import {clip} -o @a.json"));
        for mode in MODES {
            let check =
                folder.run(&format!("lash @a.json --mode {mode} -o @b.json"))["check"].take();
            let lowest = lowest(&mut folder.playback("b.json"));
            assert!(lowest > -0.02, "{clip} {mode} sinks to {lowest}");
            assert!(
                measures(&check).is_empty() && check["fastest"].as_f64().unwrap() > 10.0,
                "{clip} {mode}: {check}"
            );
        }
    }
}
