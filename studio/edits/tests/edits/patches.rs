use serde_json::json;
use whipcord_studio_edits::{Error, Patch};

use crate::support::{apply, arm, arm_keys, patched, refusal};

#[test]
fn a_patch_changes_adds_and_removes_keys_by_their_times() {
    let keys = json!([
        { "time": 0, "pose": { "RightArm": [5, 0, 0] } },
        { "time": 0.5 },
        { "time": 1, "remove": true },
    ]);
    let animation = patched(
        &arm(&[(0.0, 0.0), (1.0, 80.0), (2.0, 20.0)]),
        json!({ "keys": keys, "loop": true }),
    );
    assert_eq!(arm_keys(&animation), [(0.0, 5.0), (0.5, 40.0), (2.0, 20.0)]);
    assert!(animation.looped);
}

#[test]
fn null_removes_a_joint_and_an_unknown_joint_is_a_warning() {
    let patch = Patch::new(json!([{ "time": 0, "pose": { "RightArm": null, "Tail": [1, 0, 0] } }]));
    let edited = apply(&patch, &arm(&[(0.0, 30.0)]));
    assert_eq!(edited.animation.joints(), ["Tail"]);
    assert!(edited.warnings[0].starts_with("the skeleton has no joint"));
}

#[test]
fn a_refusal_names_the_faulty_value() {
    let patch = Patch::new(json!({ "keys": [{ "time": 0 }, { "time": 7, "remove": true }] }));
    let error = refusal(&patch, &arm(&[(0.0, 30.0)]));
    assert!(
        matches!(&error, Error::Usage(text) if text.starts_with("keys[1].time")),
        "{error}"
    );
}
