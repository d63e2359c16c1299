use clap::CommandFactory;
use glam::DVec3;
use serde_json::json;
use whipcord_studio::read_rope_keys;

use crate::support::*;

#[test]
fn the_flags_are_consistent_and_all_explained() {
    Line::command().debug_assert();
    for command in Line::command().get_subcommands() {
        assert!(
            command.get_about().is_some()
                && command
                    .get_arguments()
                    .all(|flag| flag.get_help().is_some()),
            "{command}"
        );
    }
}

#[test]
fn a_sample_has_every_joint_and_the_lash_in_the_bodys_frame() {
    let folder = Folder::with(turning("RightArm", &[(0.0, 0.0), (2.0, 180.0)]));
    let sample = folder.run(
        r#"sample @a.json --at 1 --prop {"kind":"whip","grip":{"pitch":0},"physics":{"shape":1}}"#,
    );
    assert_eq!(sample["joints"].as_object().unwrap().len(), 27);
    assert_eq!(sample["joints"]["RightHand"], json!([0.25, 0.55, 1.46]));
    assert_eq!(
        (&sample["lash"][0], &sample["lash"][20]),
        (&json!([0.25, 1.08, 1.46]), &json!([0.25, 2.68, 1.46]))
    );
    assert!(folder.run("sample @a.json --at 1 --prop null")["lash"].is_null());
}

#[test]
fn a_servers_own_skeleton_is_used() {
    let folder = Folder::with(turning("Hips", &[(0.0, 90.0)]));
    let hand = |name: &str| json!({ "name": name, "parent": "Hips", "offset": [0, 0, -1] });
    folder.write(
        "body.json",
        json!({ "joints": [{ "name": "Hips", "offset": [0, 0, 2] }, hand("RightHand"), hand("LeftHand")] }).to_string(),
    );
    assert_eq!(
        folder.run("sample @a.json --at 0 --skeleton @body.json")["joints"]["LeftHand"],
        json!([0, 1, 2])
    );
    folder.run("render @a.json --skeleton @body.json -o @a.png");
}

#[test]
fn joint_info_says_where_30_degrees_moves_the_bones_end() {
    let folder = Folder::with(turning("RightUpLeg", &[(0.0, 90.0)]));
    let thigh = folder.run("joints RightUpLeg")["joints"]["RightUpLeg"].take();
    // 0.43 · sin 30°, and 0.43 · (1 − cos 30°).
    assert_eq!(
        thigh["plus30"]["x"],
        json!({ "by": [0, 0.215, 0.058], "way": "ahead" })
    );
    assert_eq!(
        (&thigh["plus30"]["y"]["way"], &thigh["plus30"]["z"]["way"]),
        (&json!("left"), &json!("twists"))
    );
    assert_eq!(
        folder.run("joints --animation @a.json")["joints"]["RightUpLeg"]["plus30"]["x"]["way"],
        "up"
    );
    assert_eq!(
        folder.run("joints")["joints"]["LeftForeArm"]["plus30"]["z"]["way"],
        "ahead"
    );
}

#[test]
fn a_comparison_names_only_what_differs() {
    let folder = Folder::with(turning("LeftLeg", &[(0.0, 0.0), (1.0, 0.0)]));
    folder.write(
        "b.json",
        turning("LeftLeg", &[(0.0, 0.0), (1.0, 60.0)]).to_string(),
    );
    let report = folder.run("compare @a.json @b.json");
    assert_eq!(
        report["joints"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["LeftLeg", "LeftFoot", "LeftToeBase"]
    );
    assert_eq!(
        report["joints"]["LeftLeg"]["degrees"],
        json!({ "mean": 30, "max": 60, "at": 1 })
    );
    // A chord of 60° is as long as its radius.
    assert_eq!(
        (
            &report["joints"]["LeftFoot"]["metres"]["max"],
            &report["same"]
        ),
        (&json!(0.41), &json!(false))
    );
    assert_eq!(folder.run("compare @b.json @b.json")["joints"], json!({}));
}

#[test]
fn a_recorded_rope_hangs_from_the_hand() {
    let folder = Folder::with(turning("RightArm", &[(0.0, 90.0)]));
    folder.run(r#"record @a.json --seconds 1 --prop {"kind":"rope"} -o @rope_keys.json"#);
    let keys = read_rope_keys(&folder.path("rope_keys.json")).unwrap();
    assert_eq!(
        (keys.rate, keys.frames.len(), keys.frames[30].len()),
        (30.0, 31, 17)
    );
    assert!(keys.frames[30][16].distance(DVec3::new(0.25, 0.63, 1.46 - 1.2)) < 0.005);
    folder.assert_refused("record @a.json --seconds 600 -o @x.json", "at most 14400");
}

#[test]
fn a_file_loads_however_it_was_saved_and_a_mistake_has_its_line() {
    let text = format!("{:#}", turning("RightArm", &[(0.0, 45.0)])).replace('\n', "\r\n");
    let folder = Folder::with(turning("RightArm", &[(0.0, 45.0)]));
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        format!("\u{feff}// a wave\r\n{text}").into_bytes(),
        utf16,
        text.replacen('{', r#"{"$schema": "a.json","#, 1).into(),
    ] {
        folder.write("b.json", saved);
        assert_eq!(folder.animation("b.json"), folder.animation("a.json"));
    }
    folder.write("b.json", text.replace("\"time\"", "\"tiem\""));
    folder.assert_refused(
        "check @b.json",
        "b.json:4:7: keys[0].tiem is not a setting (did you mean time?)",
    );
}
