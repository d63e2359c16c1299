use glam::DVec3;
use serde_json::{Value, json};
use whipcord_motion::{Hand, PhysicalProp, Skeleton};
use whipcord_studio::{Playback, default_prop};

use crate::support::*;

fn wave() -> Folder {
    Folder::with(turning(
        "RightArm",
        &[(0.0, 10.0), (1.0, 90.0), (4.0, 30.0)],
    ))
}

/// A joint's turn at each key of what an edit makes.
fn turns(folder: &Folder, edit: &str, joint: &str) -> Value {
    folder.run(&format!("{edit} @a.json -o @b.json"));
    folder.json("b.json")["keys"]
        .as_array()
        .unwrap()
        .iter()
        .map(|key| key["pose"][joint].clone())
        .collect()
}

#[test]
fn a_joints_track_is_copied_scaled_offset_smoothed_and_removed() {
    let folder = wave();
    for (edit, joint, expected) in [
        (
            "copy --from RightArm --to Head",
            "Head",
            json!([[10, 0, 0], [90, 0, 0], [30, 0, 0]]),
        ),
        (
            "scale --by -0.5",
            "RightArm",
            json!([[-5, 0, 0], [-45, 0, 0], [-15, 0, 0]]),
        ),
        (
            "offset --joints RightArm,Head --by -10,0,5",
            "RightArm",
            json!([[0, 0, 5], [80, 0, 5], [20, 0, 5]]),
        ),
        (
            "offset --joints RightArm,Head --by -10,0,5",
            "Head",
            json!([[-10, 0, 5], [-10, 0, 5], [-10, 0, 5]]),
        ),
        // The line from 10 to 30 is at 15 a quarter of the way along.
        (
            "smooth --joint RightArm --amount 0.2",
            "RightArm",
            json!([[10, 0, 0], [75, 0, 0], [30, 0, 0]]),
        ),
        (
            "remove --joints RightArm",
            "RightArm",
            json!([null, null, null]),
        ),
    ] {
        assert_eq!(turns(&folder, edit, joint), expected, "{edit}");
    }
    folder.run("offset @a.json --joints lift --by 0,0,0.25 -o @b.json");
    assert_eq!(folder.json("b.json")["keys"][2]["lift"], 0.25);
    folder.run("remove @b.json --joints lift -o @b.json");
    assert_eq!(folder.animation("b.json"), folder.animation("a.json"));
}

#[test]
fn a_refused_edit_leaves_its_file_alone() {
    let (folder, before) = (wave(), wave().text("a.json"));
    for (edit, words) in [
        (
            "scale --by 9",
            "keys[1].pose.RightArm[0] must be a number from -720 to 720",
        ),
        ("remove --joints RightArn", "did you mean RightArm?"),
        ("offset --joints Haed --by 1,2,3", "did you mean Head?"),
        (
            "offset --joints Head --by 1,2",
            "--by must be three numbers",
        ),
        ("trim --from 5", "no part from 5"),
        ("retime --speed 0.01", "the limit is 60 s"),
        ("retime", "either seconds or speed"),
        ("shift --by -4", "nothing would be left"),
        (
            r#"patch --with [{"time":2,"remove":true}]"#,
            "the time of a key",
        ),
        (
            r#"patch --with [{"time":0,"remove":true}]"#,
            "0 for the first key",
        ),
        (r#"patch --with {"lop":true}"#, "did you mean loop?"),
    ] {
        folder.assert_refused(&format!("{edit} @a.json -o @a.json"), words);
    }
    assert_eq!(folder.text("a.json"), before);
}

#[test]
fn a_patch_merges_inserts_and_removes() {
    let folder = wave();
    let keys = json!([
        { "time": 0, "pose": { "RightArm": null }, "lift": 0.1 },
        { "time": 0.5, "pose": { "Head": [1, 2, 3] }, "prop": { "pitch": 30 } },
        { "time": 4, "remove": true },
    ]);
    folder.run(&format!(
        "patch @a.json -o @b.json --with {}",
        json!({ "keys": keys, "loop": true })
    ));
    let keys = json!([
        { "time": 0, "pose": {}, "lift": 0.1 },
        { "time": 0.5, "pose": { "RightArm": [50, 0, 0], "Head": [1, 2, 3] }, "prop": { "pitch": 30 } },
        { "time": 1, "pose": { "RightArm": [90, 0, 0] } },
    ]);
    assert_eq!(
        folder.json("b.json"),
        json!({ "keys": keys, "blend": "linear", "loop": true })
    );
    let new = folder.run(r#"patch --new --with [{"time":1,"pose":{"Haed":[1,2,3]}}]"#);
    assert!(
        new["keys"] == 2
            && new["warnings"][0]
                .as_str()
                .unwrap()
                .contains("did you mean Head?"),
        "{new}"
    );
}

#[test]
fn a_mirrored_animation_is_the_mirror_image_lash_and_all() {
    let (folder, skeleton) = (Folder::imported("Dance"), Skeleton::humanoid());
    let flip = |point: DVec3| point * DVec3::new(-1.0, 1.0, 1.0);
    for mode in ["designed", "key-lashes"] {
        folder.run(&format!("lash @a.json --mode {mode} -o @b.json"));
        folder.run("mirror @b.json -o @c.json");
        let left_handed = PhysicalProp {
            hand: Hand::Left,
            ..default_prop()
        };
        let (mut own, mut mirrored) = (
            folder.playback("b.json"),
            Playback::new(&folder.animation("c.json"), Some(left_handed), &skeleton),
        );
        for time in [0.0, 0.77, 2.3, 5.1] {
            let (own, mirrored) = (own.at(time), mirrored.at(time));
            for (index, joint) in skeleton.joints().iter().enumerate() {
                let twin = skeleton
                    .find(
                        &joint
                            .name
                            .replace("Right", "?")
                            .replace("Left", "Right")
                            .replace('?', "Left"),
                    )
                    .unwrap();
                assert!(
                    flip(own.joints[index].position).distance(mirrored.joints[twin].position)
                        < 1e-6,
                    "{}",
                    joint.name
                );
            }
            assert!(
                flip(own.lash[12]).distance(mirrored.lash[12]) < 1e-6,
                "{mode}"
            );
        }
    }
    let elbow = Folder::with(
        json!({ "keys": [{ "time": 0, "pose": { "RightArm": [400, -30, 10], "RightForeArm": [0, 0, 90] } }] }),
    );
    assert_eq!(
        turns(&elbow, "mirror --joints RightArm", "LeftArm"),
        json!([[400, 30, -10]])
    );
    assert_eq!(
        turns(&elbow, "mirror --joints RightForeArm", "LeftForeArm"),
        json!([[0, 0, 90]])
    );
}

#[test]
fn edits_of_time_move_the_body_the_lash_the_grip_and_the_events_together() {
    let folder = Folder::imported("Swing");
    let keys = json!([{ "time": 0, "prop": { "pitch": 90 } }, { "time": 1, "prop": { "pitch": 40 } }, { "time": 2, "prop": { "pitch": 90 } }]);
    let events = json!([{ "time": 1, "kind": "sound", "name": "crack" }]);
    // Each case has the old time for a new one, its length and its event's time.
    type Case = (&'static str, bool, fn(f64) -> f64, f64, Value);
    let cases: [Case; 7] = [
        (
            "trim --from 0.5 --to 1.5",
            false,
            |time| time + 0.5,
            1.0,
            json!(0.5),
        ),
        ("trim --to 0.9", false, |time| time, 0.9, json!(null)),
        ("retime --seconds 4", true, |time| time / 2.0, 4.0, json!(2)),
        (
            "retime --speed 1.25",
            false,
            |time| time * 1.25,
            1.6,
            json!(0.8),
        ),
        (
            "shift --by 1.5",
            true,
            |time| (time + 0.5) % 2.0,
            2.0,
            json!(0.5),
        ),
        (
            "shift --by 0.5",
            false,
            |time| (time - 0.5).max(0.0),
            2.5,
            json!(1.5),
        ),
        (
            "shift --by -0.25",
            false,
            |time| time + 0.25,
            1.75,
            json!(0.75),
        ),
    ];
    for (edit, looped, back, seconds, event) in cases {
        let patch = json!({ "keys": keys, "events": events, "blend": "linear", "loop": looped });
        folder.run(&format!("patch @a.json --with {patch} -o @b.json"));
        folder.run("lash @b.json -o @b.json");
        assert_eq!(
            folder.run(&format!("{edit} @b.json -o @c.json"))["seconds"].as_f64(),
            Some(seconds)
        );
        assert_eq!(folder.json("c.json")["events"][0]["time"], event, "{edit}");
        let (mut old, mut new) = (folder.playback("b.json"), folder.playback("c.json"));
        for time in (0..37).map(|step| f64::from(step) / 37.0 * seconds) {
            assert!(
                apart(&old.at(back(time)), &new.at(time)) < 0.003,
                "{edit} at {time}"
            );
        }
    }
}

#[test]
fn a_track_too_fast_for_its_rate_is_resampled() {
    let folder = Folder::imported("Swing");
    folder.run("lash @a.json -o @b.json");
    folder.run("retime @b.json --speed 2 -o @c.json");
    assert_eq!(folder.json("c.json")["lashTrack"]["rate"], 40);
    assert!(
        apart(
            &folder.playback("b.json").at(1.05),
            &folder.playback("c.json").at(0.525)
        ) < 0.002
    );
}

#[test]
fn a_shifted_spin_keeps_turning_one_way() {
    let mut spin = turning(
        "Hips",
        &[(0.0, 0.0), (1.0, 120.0), (2.0, 240.0), (3.0, 360.0)],
    );
    spin["loop"] = true.into();
    let expected = json!([
        [-180, 0, 0],
        [-120, 0, 0],
        [0, 0, 0],
        [120, 0, 0],
        [180, 0, 0]
    ]);
    assert_eq!(
        turns(&Folder::with(spin), "shift --by 1.5", "Hips"),
        expected
    );
}

#[test]
fn a_loop_is_baked_from_an_animation() {
    let folder = Folder::imported("Dance");
    let report = folder.run("loop @a.json -o @b.json");
    // The dance repeats every 2 s.
    let seconds = report["seconds"].as_f64().unwrap();
    assert!(
        (seconds - 2.0).abs().min((seconds - 4.0).abs()) < 0.05 && report["loop"] == true,
        "{report}"
    );
    assert_eq!(
        folder.run("check @b.json --prop null")["problems"],
        json!([])
    );
    Folder::imported("Raise").assert_refused("loop @a.json", "at least 1.2 s");
}
