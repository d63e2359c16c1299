//! The byte limit of `setPoseAnimation`. Each expected size is the length of what counts, with a
//! space after each.

use serde_json::{Value as Json, json};
use whipcord_protocol::read::{self, Reader};

#[track_caller]
fn assert_counts(animation: Json, what_counts: &str) {
    let animation = read::animation(&Reader::new("animation", &animation.into(), 0)).unwrap();
    assert_eq!(read::content_bytes(&animation), what_counts.len());
}

#[test]
fn joint_names_and_numbers_count_but_field_names_blend_and_loop_do_not() {
    assert_counts(json!({ "keys": [{ "time": 0, "pose": {} }] }), "0 ");
    let keys = json!([{ "time": 0, "pose": { "RightArm": [90, 0, -45.5] }, "lift": 0.25 }]);
    assert_counts(
        json!({ "keys": keys, "blend": "linear", "loop": false }),
        "0 RightArm 90 0 -45.5 0.25 ",
    );
}

#[test]
fn numbers_count_as_their_shortest_form_to_three_places() {
    let pose = json!({ "A": [0.123456, 9.9996, -0.0004], "B": [20.0, 0.1004, -719.9994] });
    assert_counts(
        json!({ "keys": [{ "time": 0, "pose": pose }] }),
        "0 A 0.123 10 0 B 20 0.1 -719.999 ",
    );
}

#[test]
fn a_joint_named_like_a_field_counts_like_any_other() {
    let pose = json!({ "blend": [1, 2, 3], "prop": [4, 5, 6] });
    assert_counts(
        json!({ "keys": [{ "time": 0, "pose": pose }] }),
        "0 blend 1 2 3 prop 4 5 6 ",
    );
}

#[test]
fn prop_settings_count_with_their_names_and_lashes_and_meshes_without() {
    let (prop, mesh) = (
        json!({ "hand": "LeftHand", "curl": -90 }),
        json!({ "at": [1, 2, 3], "turn": [0, 0, 45] }),
    );
    let keys =
        json!([{ "time": 0, "pose": {}, "prop": prop, "lash": [[0.5, 0, 1]], "mesh": mesh }]);
    assert_counts(
        json!({ "keys": keys }),
        "0 hand LeftHand curl -90 0.5 0 1 1 2 3 0 0 45 ",
    );
}

#[test]
fn events_and_tracks_count_their_values_in_bytes() {
    let animation = json!({
        "keys": [{ "time": 0, "pose": {} }],
        "events": [{ "time": 0.4, "kind": "sound", "name": "bič", "joint": "Head", "scale": 2 }],
        "lashTrack": { "rate": 30, "length": 1.6, "frames": [[0, 10, -20, 5.5]], "space": "body" },
    });
    assert_counts(
        animation,
        "0 0.4 sound bič Head 2 30 1.6 0 10 -20 5.5 body ",
    );
}

#[test]
fn a_pose_animation_may_have_2000_bytes_and_a_defined_one_more() {
    // The key's time (2), the rate (3), the length (2), 248 frames (8 each) and a turn (6) leave 3
    // for a name.
    let with_joint = |name: &str| {
        let track = json!({ "rate": 30, "length": 1, "frames": vec![[0; 4]; 248] });
        json!({ "keys": [{ "time": 0, "pose": { name: [0, 0, 0] } }], "lashTrack": track }).into()
    };
    assert!(read::pose_animation(&Reader::new("animation", &with_joint("Ab"), 0)).is_ok());
    let too_large = with_joint("Abc");
    let error = read::pose_animation(&Reader::new("animation", &too_large, 0)).unwrap_err();
    assert_eq!(&*error.class, "RangeError");
    assert!(
        error.message.contains("2001") && error.message.contains("Animations.define"),
        "{error}"
    );
    assert!(read::animation(&Reader::new("animation", &too_large, 0)).is_ok());
}
