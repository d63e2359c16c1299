//! `studio preview`.

use super::browser::scenario;
use crate::support::whipcord;

#[test]
fn a_preview_of_what_cant_be_read_names_the_cause_and_serves_no_page() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(
        dir.path().join("good.json"),
        r#"{ "keys": [{ "time": 0, "pose": {} }] }"#,
    )
    .unwrap();
    std::fs::write(
        dir.path().join("late.json"),
        "{ \"keys\": [\n{ \"time\": 1, \"pose\": {} }] }",
    )
    .unwrap();
    std::fs::write(dir.path().join("Knight.GLB"), b"glTF\x02\0\0\0").unwrap();
    let calls: [(&[&str], &str); 6] = [
        (&["Knight.GLB"], "whipcord studio import"),
        (&["scene.gltf"], "whipcord studio import"),
        (&["good.json", "--skeleton", "late.json"], "late.json: "),
        (&["missing.json"], "missing.json: can't be read"),
        (&["late.json"], "late.json:2:"),
        (&["good.json", "--prop", r#"{ "kind": "wip" }"#], "wip"),
    ];
    for (arguments, cause) in calls {
        let output = whipcord()
            .args(["studio", "preview"])
            .args(arguments)
            .current_dir(dir.path())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_preview_scrubs_slows_down_and_follows_its_files() {
    // The arm rises from hanging to upright, and the lash goes straight on from the handle.
    let animation = r#"{
        "keys": [{ "time": 0, "pose": { "RightArm": [0, 0, 0] } }, { "time": 40, "pose": { "RightArm": [180, 0, 0] } }],
        "blend": "linear",
        "loop": false,
        "events": [{ "time": 0.01, "kind": "sound", "name": "swish", "joint": "RightHand" }],
        "lashTrack": { "rate": 1, "length": 1, "space": "handle", "frames": [[0, 0, 0, 0]] }
    }"#;
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("rise.json");
    std::fs::write(&file, animation).unwrap();
    scenario("preview", file.to_str().unwrap(), dir.path(), |_| {});
}

#[test]
#[ignore = "needs Chromium and npm"]
fn a_preview_takes_a_skeleton_marks_problems_and_events_and_pans() {
    // The skeleton has a tail and no head, and the tail ends 60° from where its loop starts.
    let skeleton = r#"{ "joints": [
        { "name": "Hips", "offset": [0, 0, 1] },
        { "name": "Tail", "parent": "Hips", "offset": [0, -0.5, 0] },
        { "name": "RightHand", "parent": "Hips", "offset": [0.3, 0, 0] },
        { "name": "LeftHand", "parent": "Hips", "offset": [-0.3, 0, 0] }
    ] }"#;
    let animation = r#"{
        "keys": [{ "time": 0, "pose": { "Tail": [0, 0, 0], "Head": [0, 0, 0] } }, { "time": 2, "pose": { "Tail": [60, 0, 0] } }],
        "events": [{ "time": 0.5, "kind": "sound", "name": "<b>woof" }]
    }"#;
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("dog.json"), skeleton).unwrap();
    std::fs::write(dir.path().join("wag.json"), animation).unwrap();
    scenario("marks", dir.path().to_str().unwrap(), dir.path(), |_| {});
}
