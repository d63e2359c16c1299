//! Rigs as people really save them import as the plain one does.

use glam::{DMat4, DQuat, DVec3};
use serde_json::{Value, json};
use whipcord_retarget::figure::{Figure, Naming};

use crate::draft::*;
use crate::support::*;

fn pose(draft: &mut Draft, joints: &[&str]) {
    for joint in joints {
        let rest: DQuat = serde_json::from_value(draft.node(joint)["rotation"].clone()).unwrap();
        draft.node(joint)["rotation"] =
            json!(rest * DQuat::from_scaled_axis(DVec3::new(0.3, -0.2, 0.5)));
    }
}

#[test]
fn the_bind_pose_is_the_rest_pose_in_whichever_space_it_was_bound() {
    let wanted = Draft::plain().import();
    let armatures = [
        (1.0, DQuat::IDENTITY),
        (0.01, DQuat::from_rotation_x(90_f64.to_radians())),
        (1.0, DQuat::from_rotation_y(180_f64.to_radians())),
    ];
    for (scale, turn) in armatures {
        let plain = Draft::of(Figure {
            scale,
            turn,
            roll_seed: 3,
            ..Figure::default()
        });
        let quantised =
            DMat4::from_scale_rotation_translation(DVec3::splat(0.9), DQuat::IDENTITY, DVec3::Y);
        let spaces = [
            ("world", DMat4::IDENTITY),
            ("armature", plain.world(plain.find("Armature"))),
            ("quantised", quantised),
        ];
        for (space, mesh) in spaces {
            let mut draft = plain.clone();
            draft.bind(0, mesh);
            assert_alike(
                &draft.import(),
                &wanted,
                &format!("{space}, {scale}, {turn}"),
            );
            pose(
                &mut draft,
                &["Hips", "Spine", "Head", "RightForeArm", "RightUpLeg"],
            );
            if space != "quantised" {
                draft.node("Hips")["translation"] = json!([0.1, 0.7, 0.0]);
            }
            assert_alike(
                &draft.import(),
                &wanted,
                &format!("posed, {space}, {scale}, {turn}"),
            );
        }
    }
}

#[test]
fn a_mesh_in_a_space_that_no_node_has_changes_nothing() {
    let wanted = Draft::plain().import();
    for mesh in [
        DMat4::from_rotation_x(-90_f64.to_radians()),
        DMat4::from_translation(DVec3::Y),
    ] {
        let mut draft = Draft::plain();
        draft.bind(0, mesh);
        pose(&mut draft, &["Head"]);
        assert_alike(&draft.import(), &wanted, &mesh.to_string());
    }
}

#[test]
fn several_skins_give_one_bind_pose() {
    let mut draft = Draft::plain();
    let glove = ["RightForeArm", "RightHand", "RightHandMiddle1"].map(|joint| draft.find(joint));
    let body = draft.json["skins"][0]["joints"].as_array_mut().unwrap();
    body.retain(|joint| *joint != glove[1] && *joint != glove[2]);
    draft.json["skins"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "joints": glove }));
    draft.bind(
        0,
        DMat4::from_rotation_z(1.0) * DMat4::from_scale(DVec3::splat(0.1)),
    );
    draft.bind(1, DMat4::IDENTITY);
    pose(&mut draft, &["RightArm", "RightForeArm", "RightHand"]);
    assert_alike(&draft.import(), &Draft::plain().import(), "a glove");
}

#[test]
fn matrices_that_say_nothing_leave_the_saved_pose() {
    let (mut draft, wanted) = (Draft::plain(), Draft::plain().import());
    let count = draft.json["skins"][0]["joints"].as_array().unwrap().len();
    for (matrix, count, warns) in [
        (DMat4::IDENTITY, count, false),
        (DMat4::ZERO, count, false),
        (DMat4::IDENTITY, 2, true),
    ] {
        let numbers = matrix.to_cols_array().repeat(count);
        draft.json["skins"][0]["inverseBindMatrices"] =
            draft.accessor("MAT4", count, &numbers).into();
        assert_alike(&draft.import(), &wanted, &matrix.to_string());
        assert_eq!(
            draft.pairing("Hips").1.concat().contains("fewer matrices"),
            warns
        );
    }
}

#[test]
fn a_node_that_is_only_named_like_a_joint_is_not_paired() {
    let wanted = Draft::plain().import();
    for (joint, stray) in [
        ("RightHand", "hand.R"),
        ("RightForeArm", "elbow.R"),
        ("RightFoot", "foot.R"),
    ] {
        for (parent, is_in_skin) in [("Armature", false), ("Spine", false), ("Armature", true)] {
            let mut draft = Draft::plain();
            draft.node(joint)["name"] = "Bone.017".into();
            let node = draft.add_node(
                parent,
                json!({ "name": stray, "translation": [-0.3, 0.6, 0.5] }),
            );
            if is_in_skin {
                push(&mut draft.json["skins"][0]["joints"], node.into());
            }
            assert_eq!(draft.pairing(joint).0.as_deref(), Some("Bone.017"));
            assert_alike(&draft.import(), &wanted, stray);
        }
    }
    let mut draft = Draft::plain();
    for name in ["hips", "neck_02", "handslot.r"] {
        draft.add_node("Armature", json!({ "name": name }));
    }
    draft.node("Hips")["name"] = "pelvis".into();
    assert_eq!(
        ["Hips", "Neck1", "RightHandSlot"].map(|joint| draft.pairing(joint).0),
        [Some("pelvis".into()), None, None]
    );
}

#[test]
fn a_foot_that_ik_hangs_from_the_root_is_still_the_foot() {
    let mut draft = Draft::plain();
    let foot = draft.find("RightFoot");
    draft.node("RightFoot")["translation"] = json!(draft.world(foot).w_axis.truncate());
    draft.node("RightLeg")["children"] = json!([]);
    push(&mut draft.node("Armature")["children"], foot.into());
    assert_eq!(
        draft.pairing("RightFoot").0.as_deref(),
        Some("mixamorig:RightFoot")
    );
}

/// Puts a copy of the figure's nodes after a rig that `first` names, and lets the clip move the copy.
fn second_of_two(first: Naming, suffix: &str) -> Draft {
    let (mut draft, plain) = (
        Draft::of(Figure {
            naming: first,
            ..Figure::default()
        }),
        Draft::plain(),
    );
    let count = plain.json["nodes"].as_array().unwrap().len() as u64;
    let shift = |index: &mut Value| *index = (index.as_u64().unwrap() + count).into();
    for mut node in plain.json["nodes"].as_array().unwrap().clone() {
        node["name"] = format!("{}{suffix}", node["name"].as_str().unwrap()).into();
        node.get_mut("children")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(shift);
        push(&mut draft.json["nodes"], node);
    }
    let mut skin = plain.json["skins"][0].clone();
    skin["joints"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(shift);
    push(&mut draft.json["skins"], skin);
    let mut other = draft.json["animations"][0].clone();
    other["name"] = "Other".into();
    push(&mut draft.json["animations"], other);
    for channel in draft.json["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
    {
        shift(&mut channel["target"]["node"]);
    }
    draft
}

#[test]
fn each_clip_is_taken_from_the_rig_that_it_moves() {
    let wanted = Draft::plain().import();
    for (first, suffix) in [
        (Naming::Mixamo, ""),
        (Naming::Mixamo, "_1"),
        (Naming::Rigify, ""),
        (Naming::Unreal, ".001"),
    ] {
        let mut draft = second_of_two(first, suffix);
        assert_eq!(
            draft.pairing("Head").0,
            Some(format!("mixamorig:Head{suffix}"))
        );
        for case in [
            "with skins",
            "without skins",
            "with still keys on the first",
        ] {
            let saved = draft.save();
            for clip in ["Swing", "Other"] {
                let got = saved.import(clip, &Default::default()).unwrap().animation;
                assert_alike(&got, &wanted, &format!("{clip} {case}, {first:?}{suffix}"));
            }
            draft.json["skins"] = json!([]);
            if case == "without skins" {
                // The hips don't travel in this clip.
                let still = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
                push(&mut draft.json["animations"][0]["channels"], still);
            }
        }
    }
}

#[test]
fn an_arm_of_one_piece_points_as_the_models_does() {
    let mut wanted = Player::new(&Draft::plain().import());
    for (clue, arms_out) in [
        ("hand", 45.0),
        ("tip", 45.0),
        ("mesh", 45.0),
        ("none", 90.0),
    ] {
        let mut draft = Draft::of(Figure {
            arms_out,
            ..Figure::default()
        });
        let ends =
            ["RightHand", "LeftHand"].map(|hand| draft.world(draft.find(hand)).w_axis.truncate());
        let mut vertices = Vec::new();
        for (side, end) in ["Right", "Left"].into_iter().zip(ends) {
            let [arm, elbow, hand] = ["Arm", "ForeArm", "Hand"].map(|part| format!("{side}{part}"));
            for joint in [elbow, hand, format!("{side}HandMiddle1")] {
                draft.node(&joint)["name"] = "unused".into();
            }
            draft.node(&arm)["children"] = json!([]);
            if let "hand" | "tip" = clue {
                draft.add_node(
                    &arm,
                    json!({ "name": format!("{side}_{clue}"), "translation": [0, 0, -0.5] }),
                );
            }
            vertices.push((
                if side == "Right" {
                    "RightArm"
                } else {
                    "LeftArm"
                },
                end,
            ));
        }
        if clue == "mesh" {
            draft.skin(&vertices);
        }
        let mut got = Player::new(&draft.import());
        for (arm, elbow) in [("RightArm", "RightForeArm"), ("LeftArm", "LeftForeArm")] {
            for time in [0.0, 0.7] {
                let off = degrees(got.bone(arm, elbow, time), wanted.bone(arm, elbow, time));
                assert!(off < 2.0, "{clue}: {arm} is {off}° off at {time} s");
            }
        }
        assert_eq!(
            draft
                .pairing("RightArm")
                .1
                .concat()
                .contains("is one piece"),
            clue == "none"
        );
    }
}

#[test]
fn a_refusal_lists_every_joint() {
    let mut draft = Draft::plain();
    let count = draft.json["skins"][0]["joints"].as_array().unwrap().len();
    for index in 0..count {
        draft.json["nodes"][index]["name"] = format!("骨{index}").into();
    }
    let refusal = draft.save().refusal();
    assert!(
        (0..count).all(|index| refusal.contains(&format!("'骨{index}'"))),
        "{refusal}"
    );
}
