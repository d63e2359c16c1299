use glam::DVec3;
use serde_json::json;
use whipcord_studio_edits::lash::{Design, Lash, Method};
use whipcord_studio_edits::{CopyJoint, Error, Mirror, Offset, Remove, Scale, Smooth};

use crate::support::{apply, arm, arm_keys, patched, position, refusal, strike, whip};

#[test]
fn scaling_named_joints_leaves_the_others_alone() {
    let animation = patched(&arm(&[(0.0, 10.0)]), json!([{ "time": 0, "lift": 0.2 }]));
    let mut scale = Scale::new(3.0);
    let all = apply(&scale, &animation).animation;
    assert_eq!(
        (arm_keys(&all), all.keys[0].lift),
        (vec![(0.0, 30.0)], Some(0.6))
    );

    scale.joints = vec!["lift".into()];
    let lift = apply(&scale, &animation).animation;
    assert_eq!(
        (arm_keys(&lift), lift.keys[0].lift),
        (vec![(0.0, 10.0)], Some(0.6))
    );
}

#[test]
fn an_offset_of_the_lift_raises_the_body_by_z_metres() {
    let raised = apply(&Offset::new(["lift"], [9.0, 9.0, 0.25]), &strike()).animation;
    let rise = position(&raised, "Head", 0.5) - position(&strike(), "Head", 0.5);
    assert!(rise.abs_diff_eq(DVec3::Z * 0.25, 1e-9), "{rise}");
}

#[test]
fn smoothing_takes_uneven_key_times_into_account() {
    let mut smooth = Smooth::default();
    smooth.amount = Some(1.0);
    let smoothed = apply(&smooth, &arm(&[(0.0, 0.0), (1.0, 90.0), (4.0, 40.0)])).animation;
    assert_eq!(arm_keys(&smoothed), [(0.0, 0.0), (1.0, 10.0), (4.0, 40.0)]);
}

#[test]
fn a_mirrored_animation_puts_the_other_hand_at_the_mirror_image() {
    let pose =
        json!({ "RightArm": [70, -30, 15], "RightForeArm": [10, 20, 60], "Spine": [5, 10, 25] });
    let animation = patched(&strike(), json!([{ "time": 0.8, "pose": pose }]));
    let mirrored = apply(&Mirror::default(), &animation).animation;
    for time in [0.3, 0.8, 0.9] {
        let expected = position(&animation, "RightHand", time) * DVec3::new(-1.0, 1.0, 1.0);
        assert!(
            position(&mirrored, "LeftHand", time).abs_diff_eq(expected, 1e-6),
            "at {time} s"
        );
    }
}

#[test]
fn a_new_pose_warns_that_a_lash_track_may_no_longer_fit() {
    let lash = Lash::new(Method::Designed(Design::default()), whip());
    let tracked = apply(&lash, &strike()).animation;
    assert!(apply(&Scale::new(0.5), &strike()).warnings.is_empty());
    assert!(apply(&Scale::new(0.5), &tracked).warnings[0].contains("make it again"));
    assert!(apply(&Mirror::default(), &tracked).warnings.is_empty());
}

#[test]
fn a_misspelt_joint_is_refused_with_a_suggestion() {
    let not_in_keys = refusal(&Remove::new(["RightArn"]), &strike());
    assert!(matches!(not_in_keys, Error::Work(text) if text.ends_with("(did you mean RightArm?)")));
    let not_in_skeleton = refusal(&CopyJoint::new("RightArm", "LeftArn"), &strike());
    assert!(
        matches!(not_in_skeleton, Error::Usage(text) if text.ends_with("(did you mean LeftArm?)"))
    );
}
