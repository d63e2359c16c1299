//! Each of the check's problems has an animation that triggers it, and a near one that doesn't.

use serde_json::{Value, json};

use crate::support::*;

/// A second of a still body, with each piece's yaw given by the frame and the piece.
fn track(looped: bool, yaw: impl Fn(usize, usize) -> f64) -> Value {
    let frames: Vec<Vec<f64>> = (0..40)
        .map(|frame| (0..12).flat_map(|piece| [yaw(frame, piece), 0.0]).collect())
        .collect();
    let keys = json!([{ "time": 0, "pose": {} }, { "time": 1, "pose": {} }]);
    json!({ "keys": keys, "loop": looped, "lashTrack": { "rate": 40, "length": 1.6, "space": "body", "frames": frames } })
}

#[track_caller]
fn assert_finds(animation: Value, expected: &[&str]) -> Value {
    let report = Folder::with(animation).run("check @a.json");
    assert_eq!(measures(&report), expected, "{report}");
    report
}

#[test]
fn a_straight_still_lash_has_no_problem() {
    let report = assert_finds(track(true, |_, _| 0.0), &[]);
    let expected = [
        ("length", json!(1.6)),
        ("reach", json!(1)),
        ("fold", json!(0)),
        ("fastest", json!(0)),
    ];
    expected
        .iter()
        .for_each(|(name, value)| assert_eq!(report[name], *value));
}

#[test]
fn length_may_be_5_percent_off_the_props() {
    for (length, expected) in [(1.68, &[][..]), (1.69, &["length"]), (1.51, &["length"])] {
        let mut animation = track(true, |_, _| 0.0);
        animation["lashTrack"]["length"] = length.into();
        assert_finds(animation, expected);
    }
}

#[test]
fn a_fold_is_over_110_degrees_and_the_tip_may_fold_at_the_crack() {
    let bent = |from: usize, most: f64| {
        track(false, move |frame, piece| {
            if piece >= from {
                most * frame as f64 / 39.0
            } else {
                0.0
            }
        })
    };
    assert_finds(bent(9, 109.0), &[]);
    assert_eq!(assert_finds(bent(9, 112.0), &["fold"])["fold"], 112);
    let flick = |held: usize| {
        let yaws = [0.0, 20.0, 150.0]
            .into_iter()
            .chain(vec![150.0; held])
            .chain([100.0, 50.0])
            .collect::<Vec<f64>>();
        track(false, move |frame, piece| {
            yaws.get(frame)
                .copied()
                .filter(|_| piece == 11)
                .unwrap_or(0.0)
        })
    };
    assert_finds(flick(0), &[]);
    assert_finds(flick(10), &["fold"]);
}

#[test]
fn a_lash_must_straighten_and_not_stay_coiled() {
    // Twelve chords that each turn by θ span sin(6θ) ÷ (12 sin(θ/2)) of their length.
    assert_finds(track(true, |_, piece| piece as f64 * 5.0), &[]);
    assert_eq!(
        assert_finds(track(true, |_, piece| piece as f64 * 10.0), &["reach"])["reach"],
        0.828
    );
    let coiling = |from: f64| {
        track(false, move |frame, piece| {
            piece as f64 * ((frame as f64 - from) * 3.0).clamp(0.0, 30.0)
        })
    };
    assert_finds(coiling(30.0), &[]);
    assert_finds(coiling(20.0), &["coiled"]);
}

#[test]
fn a_jump_comes_back_and_a_snap_turns_all_of_it() {
    assert_finds(
        track(
            false,
            |frame, piece| if frame == 20 && piece > 5 { 60.0 } else { 0.0 },
        ),
        &["jumps"],
    );
    assert_finds(
        track(
            false,
            |frame, piece| if frame >= 20 && piece > 5 { 60.0 } else { 0.0 },
        ),
        &[],
    );
    assert_finds(
        track(false, |frame, _| if frame >= 20 { 31.0 } else { 0.0 }),
        &["snaps"],
    );
    assert_finds(
        track(false, |frame, _| if frame >= 20 { 29.0 } else { 0.0 }),
        &[],
    );
}

#[test]
fn only_a_loop_has_a_seam() {
    assert_finds(track(true, |frame, _| frame as f64), &["seam"]);
    assert_finds(track(false, |frame, _| frame as f64), &[]);
    // A whole turn a second takes the tip along a chord of 9° in each frame.
    let circling = assert_finds(track(true, |frame, _| frame as f64 * 9.0), &[]);
    assert!(
        (circling["fastest"].as_f64().unwrap() - 3.2 * 4.5_f64.to_radians().sin() * 40.0).abs()
            < 0.01
    );
}

#[test]
fn the_keys_have_problems_of_their_own() {
    let report = assert_finds(turning("RightArmm", &[(0.0, 0.0)]), &["unknownJoint"]);
    assert!(
        report["problems"][0]["message"]
            .as_str()
            .unwrap()
            .contains("did you mean RightArm?")
    );
    assert_finds(
        turning("Head", &[(0.0, -170.0), (1.0, 170.0)]),
        &["longWay"],
    );
    assert_finds(turning("Head", &[(0.0, 190.0), (1.0, 170.0)]), &[]);
    assert_finds(turning("Head", &[(0.0, 0.0), (0.01, 90.0)]), &["fastTurn"]);
    assert_finds(
        turning("RightArm", &[(0.0, 0.0), (1.0, 170.0)]),
        &["sparseKeys"],
    );
    assert_finds(
        turning("RightArm", &[(0.0, 0.0), (0.5, 85.0), (1.0, 170.0)]),
        &[],
    );
    let mut open = turning("Head", &[(0.0, 0.0), (1.0, 40.0)]);
    open["loop"] = true.into();
    assert_finds(open, &["poseSeam"]);
}

#[test]
fn a_lash_needs_a_whip_and_strict_fails() {
    let folder = Folder::with(track(true, |_, _| 0.0));
    assert_eq!(
        measures(&folder.run(r#"check @a.json --prop {"kind":"rope"}"#)),
        ["prop"]
    );
    folder.assert_refused("check @a.json --prop null --strict", "only a whip plays");
    assert_eq!(folder.run("check @a.json --strict")["problems"], json!([]));
}

#[test]
fn the_size_is_counted_as_set_pose_animation_does() {
    // "0", "Head", "45", "0" and "0", and a byte for each.
    let small = assert_finds(turning("Head", &[(0.0, 45.0)]), &[]);
    assert_eq!(
        (&small["bytes"], &small["fits"]),
        (&json!(14), &json!(true))
    );
    assert_eq!(assert_finds(track(true, |_, _| 10.0), &[])["fits"], false);
}

#[test]
fn it_says_where_the_crack_lands_and_whom_the_lash_hits() {
    let folder = Folder::with(track(true, |_, _| 0.0));
    let start = folder.playback("a.json").posed(0.0).lash[0];
    let landing = |yaw: f64| assert_finds(track(true, |_, _| yaw), &[])["landing"].take();
    // The lash is straight and level, 1.6 m long, and beside the right thigh.
    let towards_middle = (-start.x / 1.6).asin().to_degrees();
    let (hit, miss) = (landing(towards_middle), landing(85.0));
    let tip = glam::DVec3::new(
        0.0,
        start.y + 1.6 * towards_middle.to_radians().cos(),
        start.z,
    );
    assert!(point(&hit["at"]).distance(tip) < 0.02, "{hit} for {tip}");
    let furthest = hit["hitsAhead"][1].as_f64().unwrap();
    assert!((-0.2..0.2).contains(&(furthest - tip.y)), "{hit}");
    let message = miss["message"].as_str().unwrap();
    assert!(
        miss["hitsAhead"].is_null()
            && message.contains("m to the right")
            && message.contains("misses"),
        "{miss}"
    );
    assert!(Folder::imported("Swing").run("check @a.json")["landing"].is_null());
}
