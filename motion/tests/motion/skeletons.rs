//! The built-in skeleton, and what is asked of a server's own.

use glam::DQuat;
use whipcord_motion::{
    Hand, JointSpec, MAX_CAPSULES, MAX_JOINTS, Skeleton, SkeletonError, SkeletonSpec,
};

use crate::scene::*;

fn changed(change: impl FnOnce(&mut SkeletonSpec)) -> Result<Skeleton, SkeletonError> {
    let mut spec = SkeletonSpec::humanoid();
    change(&mut spec);
    Skeleton::new(&spec)
}

fn refusal(change: impl FnOnce(&mut SkeletonSpec)) -> SkeletonError {
    changed(change).unwrap_err()
}

fn child(name: &str, parent: &str) -> JointSpec {
    JointSpec {
        name: name.into(),
        parent: Some(parent.into()),
        offset: [0.0; 3],
        rotation: None,
    }
}

#[test]
#[ignore = "needs the specification in ../shared"]
fn the_built_in_skeleton_is_the_specified_one_from_shared() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../shared/spec/skeleton.json"
    );
    let specified: SkeletonSpec =
        serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let built_in = SkeletonSpec::humanoid();
    assert_eq!(built_in.capsules, specified.capsules);
    assert_eq!(built_in.joints.len(), specified.joints.len());
    for (ours, theirs) in built_in.joints.iter().zip(&specified.joints) {
        assert_eq!(
            (&ours.name, &ours.parent, ours.offset),
            (&theirs.name, &theirs.parent, theirs.offset)
        );
        let rotation =
            |joint: &JointSpec| joint.rotation.map_or(DQuat::IDENTITY, DQuat::from_array);
        assert!(
            rotation(ours).abs_diff_eq(rotation(theirs), 1e-8),
            "{}",
            ours.name
        );
    }
}

#[test]
fn joints_may_come_in_any_order() {
    let mut reversed = Scene::with_skeleton(changed(|spec| spec.joints.reverse()).unwrap());
    reversed.set_pose(bent(&[("RightArm", 90.0)]));
    assert_at(reversed.place("RightHand", 0.0), [0.25, 0.55, 1.46]);
}

#[test]
fn sizes_are_limited() {
    let fill = |count| {
        move |spec: &mut SkeletonSpec| {
            spec.joints.extend(
                (spec.joints.len()..count).map(|index| child(&format!("Extra{index}"), "Head")),
            );
        }
    };
    let largest = changed(fill(MAX_JOINTS)).unwrap();
    let head = largest.subtrees(["Head"]);
    assert!(head.contains(MAX_JOINTS - 1) && !head.contains(MAX_JOINTS));
    assert_eq!(refusal(fill(MAX_JOINTS + 1)), SkeletonError::Size);
    assert_eq!(refusal(|spec| spec.joints.clear()), SkeletonError::Size);
    assert_eq!(
        refusal(|spec| spec
            .capsules
            .resize(MAX_CAPSULES + 1, spec.capsules[0].clone())),
        SkeletonError::Size
    );
}

#[test]
fn names_must_be_plain_distinct_and_known() {
    for name in ["", "mixamorig:Tail", "Ocásek", &"x".repeat(49)] {
        assert_eq!(
            refusal(|spec| spec.joints.push(child(name, "Hips"))),
            SkeletonError::Name(name.into())
        );
    }
    assert_eq!(
        refusal(|spec| spec.joints.push(child("Head", "Hips"))),
        SkeletonError::Duplicate("Head".into())
    );
    assert_eq!(
        refusal(|spec| spec.joints.push(child("Tail", "Rump"))),
        SkeletonError::Unknown("Rump".into())
    );
    assert_eq!(
        refusal(|spec| spec.capsules[0].to = "Rump".into()),
        SkeletonError::Unknown("Rump".into())
    );
}

#[test]
fn a_cycle_is_blamed_on_a_joint_inside_it() {
    assert_eq!(
        refusal(|spec| spec.joints.push(child("Tail", "Tail"))),
        SkeletonError::Cycle("Tail".into())
    );
    let error = refusal(|spec| {
        spec.joints
            .extend([child("Hanger", "A"), child("A", "B"), child("B", "A")])
    });
    assert!(
        matches!(&error, SkeletonError::Cycle(joint) if joint == "A" || joint == "B"),
        "{error}"
    );
}

#[test]
fn rest_frames_and_radii_must_be_usable() {
    for offset in [10.01, f64::NAN, f64::INFINITY] {
        assert_eq!(
            refusal(|spec| spec.joints[0].offset[2] = offset),
            SkeletonError::Rest("Hips".into())
        );
    }
    for part in [0.0, f64::NAN, f64::INFINITY] {
        assert_eq!(
            refusal(|spec| spec.joints[0].rotation = Some([part; 4])),
            SkeletonError::Rest("Hips".into())
        );
    }
    for radius in [0.0, -0.1, 2.01, f64::NAN] {
        assert_eq!(
            refusal(|spec| spec.capsules[0].radius = radius),
            SkeletonError::Radius("Hips".into())
        );
    }
}

#[test]
fn a_rest_rotation_is_normalised() {
    let skeleton = changed(|spec| spec.joints[0].rotation = Some([0.0, 0.0, 3.0, 3.0])).unwrap();
    assert_at(
        Scene::with_skeleton(skeleton).place("RightArm", 0.0),
        [0.0, 0.2, 1.46],
    );
}

#[test]
fn a_hand_without_a_slot_holds_things_itself() {
    let without = |prefix: &'static str| {
        move |spec: &mut SkeletonSpec| {
            spec.joints.retain(|joint| !joint.name.starts_with(prefix));
            spec.capsules.clear();
        }
    };
    let skeleton = changed(without("LeftHandSlot")).unwrap();
    assert_eq!(Some(skeleton.slot(Hand::Left)), skeleton.find("LeftHand"));
    assert_eq!(refusal(without("LeftHand")), SkeletonError::NoHand("Left"));
}

#[test]
fn a_file_may_leave_out_what_is_optional_but_not_add_to_it() {
    let hands = r#"{ "joints": [{ "name": "RightHand", "offset": [1, 0, 1] }, { "name": "LeftHand", "offset": [-1, 0, 1] }] }"#;
    let skeleton = Skeleton::new(&serde_json::from_str(hands).unwrap()).unwrap();
    assert_at(
        Scene::with_skeleton(skeleton).place("LeftHand", 0.0),
        [-1.0, 0.0, 1.0],
    );
    let misspelt = hands.replacen(r#""offset""#, r#""rotaton": [0, 0, 0, 1], "offset""#, 1);
    assert!(
        serde_json::from_str::<SkeletonSpec>(&misspelt)
            .unwrap_err()
            .to_string()
            .contains("rotaton")
    );
}
