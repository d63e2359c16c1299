//! Which joints and keys an import has, maps, and baked loops.

use glam::{DQuat, DVec3};
use serde_json::json;
use whipcord_motion::{Animation, JointSpec, Key, Skeleton, SkeletonSpec, turn_from_degrees};
use whipcord_retarget::figure::Figure;
use whipcord_retarget::{JointMap, Limits, Options, SampledMotion, clip_names, nearest_angles};

use crate::support::*;

fn figure() -> Saved {
    Saved::new(Figure::default().glb())
}

#[test]
fn clips_are_listed_with_distinct_names() {
    let saved = Saved::changed(|document| {
        document["animations"][1]["name"] = "Raise".into();
        document["animations"][2]
            .as_object_mut()
            .unwrap()
            .remove("name");
    });
    assert_eq!(
        clip_names(&saved.path).unwrap()[..4],
        ["Raise", "Raise_1", "animation_2", "Run"]
    );
    assert_eq!(
        clip_names(&saved.path).unwrap(),
        saved.open().unwrap().clip_names()
    );
}

#[test]
fn angles_give_their_rotation_back_even_at_the_poles() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..2000 {
        let mut angles = DVec3::from_array([(); 3].map(|()| random.f64() * 1000.0 - 500.0));
        angles.y = [angles.y, 90.0, -90.0, 270.0][round % 4];
        let found = nearest_angles(turn_from_degrees(angles), angles + 3.0);
        assert!(
            turn_from_degrees(found).angle_between(turn_from_degrees(angles)) < 0.011,
            "{angles} {found}"
        );
        assert!(found.distance(angles) < 10.0, "{angles} {found}");
    }
}

#[test]
fn keys_gather_where_the_motion_is_and_still_joints_are_left_out() {
    let options = Options {
        limits: Limits {
            keys: 12,
            ..Limits::STUDIO
        },
        ..Options::default()
    };
    let swing = figure().import("Swing", &options).unwrap();
    let in_strike = swing
        .animation
        .keys
        .iter()
        .filter(|key| (0.7..=1.1).contains(&key.time))
        .count();
    assert!(
        swing.animation.keys.len() == 12 && in_strike >= 4,
        "{in_strike}"
    );
    assert!(
        swing.left_out.contains(&"LeftLeg".into())
            && !swing.animation.joints().contains(&"LeftLeg")
    );
    assert!(
        swing.animation.looped && !figure().import("Raise", &options).unwrap().animation.looped
    );
}

#[test]
fn travel_is_removed() {
    let mut run = Player::new(
        &figure()
            .import("Run", &Options::default())
            .unwrap()
            .animation,
    );
    assert!(run.joint("Hips", 0.4).position.distance(DVec3::Z * 0.98) < 1e-9);
}

#[test]
fn a_long_spin_stays_in_range_and_never_turns_back() {
    let spin = figure()
        .import("Spin", &Options::default())
        .unwrap()
        .animation;
    assert_definable(&spin);
    let mut player = Player::new(&spin);
    for time in (0..290).map(|step| f64::from(step) / 97.0) {
        let expected = DQuat::from_rotation_z((600.0 * time).to_radians());
        assert!(
            player
                .joint("Hips", time)
                .rotation
                .angle_between(expected)
                .to_degrees()
                < 1.0,
            "at {time}"
        );
    }
}

#[test]
fn past_32_joints_the_body_comes_first_and_then_the_most_moving() {
    let body = Skeleton::humanoid();
    let fingers: Vec<String> = (0..10).map(|index| format!("Finger{index}")).collect();
    let mut spec = SkeletonSpec::humanoid();
    let finger = |name: &String| JointSpec {
        name: name.clone(),
        parent: Some("RightHand".into()),
        offset: [0.1, 0.0, 0.0],
        rotation: None,
    };
    spec.joints.extend(fingers.iter().map(finger));
    let pose = fingers
        .iter()
        .zip(20..)
        .chain(body.joints().iter().map(|joint| (&joint.name, 2)));
    let pose = pose
        .map(|(joint, angle)| (joint.clone(), [f64::from(angle), 0.0, 0.0]))
        .collect();
    let animation = Animation::new(vec![
        Key::default(),
        Key {
            time: 1.0,
            pose,
            ..Key::default()
        },
    ]);
    let (_, left_out) = SampledMotion::of(&animation, 30.0)
        .keyed(&Skeleton::new(&spec).unwrap(), Limits::STUDIO, false)
        .unwrap();
    assert_eq!(left_out, fingers[..5]);
}

#[test]
fn a_map_adds_changes_and_removes_pairs() {
    let saved = Saved::changed(|document| {
        let nodes = document["nodes"].as_array_mut().unwrap();
        nodes
            .iter_mut()
            .find(|node| node["name"] == "mixamorig:RightArm")
            .unwrap()["name"] = "Oberarm".into();
        // Neither a mesh nor an IK target is a joint, whatever its name.
        nodes.extend([
            json!({ "name": "Head", "mesh": 0 }),
            json!({ "name": "hand.L" }),
        ]);
    });
    let model = saved.open().unwrap();
    let with = |pairs: &[(&str, &str)]| {
        let map: JointMap = pairs
            .iter()
            .map(|&(ours, theirs)| (ours.into(), theirs.into()))
            .collect();
        model
            .retargeter(&Skeleton::humanoid(), &map)
            .map_err(|error| error.to_string())
    };
    let retargeter = with(&[("RightArm", "oberarm"), ("Neck", "")]).unwrap();
    let pairs: Vec<_> = retargeter.pairs().collect();
    for pair in [
        ("RightArm", Some("Oberarm")),
        ("RightShoulder", Some("mixamorig:RightShoulder")),
        ("Neck", None),
        ("Head", Some("mixamorig:Head")),
        ("LeftHand", Some("mixamorig:LeftHand")),
        ("Spine2", Some("mixamorig:Spine2")),
    ] {
        assert!(pairs.contains(&pair), "{pair:?} in {pairs:?}");
    }
    assert!(retargeter.unpaired_nodes().contains(&"mixamorig:Neck"));
    assert!(
        with(&[("RihgtArm", "Oberarm")])
            .err()
            .unwrap()
            .contains("did you mean RightArm?")
    );
    assert!(
        with(&[("RightArm", "Oberarn")])
            .err()
            .unwrap()
            .contains("did you mean Oberarm?")
    );
}

#[test]
fn a_baked_loop_is_a_whole_period_with_no_seam_and_no_turning() {
    let baked = figure()
        .import(
            "Dance",
            &Options {
                bake_loop: true,
                ..Options::default()
            },
        )
        .unwrap();
    let (animation, seconds) = (&baked.animation, baked.animation.length());
    assert!(
        animation.looped
            && [2.0, 4.0]
                .iter()
                .any(|period| (seconds - period).abs() < 0.02),
        "{seconds}"
    );
    let mut player = Player::new(animation);
    for joint in ["RightHand", "LeftHand", "LeftFoot", "Head"] {
        assert!(
            player
                .joint(joint, 0.0)
                .position
                .distance(player.joint(joint, seconds - 1e-6).position)
                < 0.003
        );
    }
    for time in [0.0, 0.7, 1.9] {
        assert!(degrees(player.joint("Hips", time).rotation * DVec3::Y, DVec3::Y) < 6.0);
    }
    let short = figure()
        .import(
            "Run",
            &Options {
                bake_loop: true,
                ..Options::default()
            },
        )
        .unwrap_err();
    assert!(short.to_string().contains("at least 1.2 s"));
}
