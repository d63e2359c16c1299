use glam::DVec3;
use serde_json::{from_value, json};
use whipcord_studio_edits::{MirrorPose, Reach, Turn};

use crate::support::*;

fn reach(options: serde_json::Value) -> Reach {
    from_value(options).unwrap()
}

#[test]
fn a_turn_is_about_the_bodys_axes_whatever_the_parent_has_done() {
    let twisted = patched(
        &arm(&[(0.0, 0.0)]),
        json!([{ "time": 0, "pose": { "Spine": [0, 0, 90] } }]),
    );
    let turned = apply(&Turn::new(0.0, "RightArm", [2.0, 0.0, 0.0], 90.0), &twisted).animation;
    // At rest the hand is 0.55 m below the shoulder and 0.05 m to its right. The spine turns that
    // to 0.05 m ahead, and a quarter turn about +x takes down to ahead, and ahead to up.
    let way = position(&turned, "RightHand", 0.0) - position(&turned, "RightArm", 0.0);
    assert!(way.abs_diff_eq(DVec3::new(0.0, 0.55, 0.05), 1e-4), "{way}");
}

#[test]
fn turns_add_up_past_half_a_turn_and_a_new_key_keeps_the_other_joints() {
    let mut animation = arm(&[(0.0, 0.0), (2.0, 80.0)]);
    for _ in 0..3 {
        animation = apply(&Turn::new(0.5, "Head", [0.0, 0.0, 1.0], 80.0), &animation).animation;
    }
    assert_eq!(animation.keys[1].turn("Head"), Some([0.0, 0.0, 240.0]));
    assert_eq!(arm_keys(&animation), [(0.0, 0.0), (0.5, 20.0), (2.0, 80.0)]);
}

#[test]
fn a_hand_or_a_foot_goes_where_it_is_put_and_its_limb_bends_the_natural_way() {
    let mut animation = patched(
        &arm(&[(0.0, 30.0)]),
        json!([{ "time": 0, "pose": { "Spine": [10, 0, 25] } }]),
    );
    for (joint, to) in [
        ("RightHand", [0.3, 0.35, 1.3]),
        ("RightHand", [0.2, 0.1, 1.8]),
        ("LeftHand", [-0.2, 0.25, 1.2]),
        ("LeftFoot", [-0.1, 0.0, 0.4]),
        ("RightFoot", [0.3, 0.3, 0.3]),
    ] {
        animation = apply(
            &reach(json!({ "time": 0, "joint": joint, "to": to })),
            &animation,
        )
        .animation;
        assert!(
            position(&animation, joint, 0.0).distance(to.into()) < 1e-4,
            "{joint} {to:?}"
        );
    }
    assert!(
        position(&animation, "LeftLeg", 0.0).y > 0.2,
        "a knee goes forward"
    );
    assert!(
        animation.keys[0].turn("LeftForeArm").unwrap()[2] > 30.0,
        "an elbow bends about +z"
    );
}

#[test]
fn a_limb_stays_as_it_is_for_no_move_and_points_at_what_is_out_of_reach() {
    let bent = patched(
        &arm(&[(0.0, 30.0)]),
        json!([{ "time": 0, "pose": { "RightForeArm": [0, 0, 70] } }]),
    );
    let still = apply(
        &reach(json!({ "time": 0, "joint": "RightHand", "by": [0, 0, 0] })),
        &bent,
    );
    assert_eq!(still.animation, bent);

    let shoulder = position(&bent, "RightArm", 0.0);
    let far = reach(json!({ "time": 0, "joint": "RightHand", "to": shoulder + DVec3::X * 9.0 }));
    let hand = position(&apply(&far, &bent).animation, "RightHand", 0.0);
    assert!(
        hand.distance(shoulder + DVec3::X * 0.55_f64.hypot(0.05)) < 1e-3,
        "{hand}"
    );
    let head = reach(json!({ "time": 0, "joint": "Head", "by": [0, 0, 0] }));
    assert!(
        refusal(&head, &bent)
            .to_string()
            .contains("RightHand, LeftHand")
    );
}

#[test]
fn mirroring_a_pose_changes_only_its_own_key() {
    let flip: MirrorPose = from_value(json!({ "time": 1 })).unwrap();
    let before = arm(&[(0.0, 10.0), (1.0, 90.0)]);
    let after = apply(&flip, &before).animation;
    let hand = position(&before, "RightHand", 1.0);
    assert!(position(&after, "LeftHand", 1.0).distance(hand.with_x(-hand.x)) < 1e-6);
    assert_eq!(
        (&after.keys[0], after.keys[1].turn("RightArm")),
        (&before.keys[0], None)
    );
}
