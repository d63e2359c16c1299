//! Our limbs point as the file's do, by a calculation of the tests' own.

use glam::{DQuat, DVec3};
use whipcord_motion::{Animation, Skeleton};
use whipcord_retarget::figure::{Figure, Naming};
use whipcord_retarget::{JointMap, Model, Options};

use crate::reference::{self, File};
use crate::support::*;

const OURS: [&str; 6] = ["Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"];

/// A rig's name for one of [`OURS`], on the side `Right` or `Left`.
type Names = fn(&str, usize) -> String;

const MIXAMO: Names = |side, part| format!("mixamorig:{side}{}", OURS[part]);
const RIGIFY: Names = |side, part| {
    format!(
        "DEF-{}.{}",
        ["upper_arm", "forearm", "hand", "thigh", "shin", "foot"][part],
        &side[..1]
    )
};
const UNREAL: Names = |side, part| {
    format!(
        "{}_{}",
        ["upperarm", "lowerarm", "hand", "thigh", "calf", "foot"][part],
        side[..1].to_lowercase()
    )
};
const VRM: Names = |side, part| {
    format!(
        "J_Bip_{}_{}",
        &side[..1],
        [
            "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"
        ][part]
    )
};
const BIPED: Names = |side, part| {
    format!(
        "Bip01 {} {}",
        &side[..1],
        ["UpperArm", "Forearm", "Hand", "Thigh", "Calf", "Foot"][part]
    )
};
const KAYKIT: Names = |side, part| {
    format!(
        "{}.{}",
        [
            "upperarm", "lowerarm", "wrist", "upperleg", "lowerleg", "foot"
        ][part],
        side[..1].to_lowercase()
    )
};

/// The mean and the largest error in degrees, 97 times a second so as to miss the keys.
fn errors(file: &File, clip: &str, names: Names, root: DQuat, animation: &Animation) -> (f64, f64) {
    let (tracks, mut player, mut errors) = (file.tracks(clip), Player::new(animation), Vec::new());
    let seconds = f64::from(reference::seconds(&tracks));
    assert!((animation.length() - seconds).abs() < 1e-3, "{clip}");
    for time in (0..=(seconds * 97.0 - 0.5) as u32).map(|step| f64::from(step) / 97.0) {
        let places = file.places(&tracks, time as f32);
        for (side, part) in ["Right", "Left"]
            .into_iter()
            .flat_map(|side| [0, 1, 3, 4].map(|part| (side, part)))
        {
            let theirs = root.inverse()
                * (places[file.node(&names(side, part + 1))]
                    - places[file.node(&names(side, part))])
                .as_dvec3();
            let ours = player.bone(
                &format!("{side}{}", OURS[part]),
                &format!("{side}{}", OURS[part + 1]),
                time,
            );
            errors.push(degrees(ours, DVec3::new(-theirs.x, theirs.z, theirs.y)));
        }
    }
    (
        errors.iter().sum::<f64>() / errors.len() as f64,
        errors.into_iter().fold(0.0, f64::max),
    )
}

fn figures() -> impl Iterator<Item = (Figure, Names)> {
    let namings = [
        (Naming::Mixamo, MIXAMO),
        (Naming::Rigify, RIGIFY),
        (Naming::Unreal, UNREAL),
        (Naming::Vrm, VRM),
        (Naming::Biped, BIPED),
    ];
    let builds = [
        (90.0, 1.0, DQuat::IDENTITY, 3),
        (45.0, 0.01, DQuat::from_rotation_y(180_f64.to_radians()), 1),
        (55.0, 100.0, DQuat::from_rotation_x(90_f64.to_radians()), 5),
        (
            10.0,
            2.5,
            DQuat::from_rotation_y(0.7) * DQuat::from_rotation_z(1.1),
            7,
        ),
    ];
    namings.into_iter().flat_map(move |(naming, names)| {
        (0..)
            .zip(builds)
            .map(move |(roll_seed, (arms_out, scale, turn, spine_bones))| {
                (
                    Figure {
                        naming,
                        arms_out,
                        roll_seed,
                        scale,
                        turn,
                        twist_bones: roll_seed % 2 == 1,
                        spine_bones,
                    },
                    names,
                )
            })
    })
}

#[test]
fn rigs_of_every_naming_pose_roll_scale_and_facing_give_the_same_limbs() {
    for (figure, names) in figures() {
        let saved = Saved::new(figure.glb());
        let (file, model) = (File::open(&saved.path), saved.open().unwrap());
        let retargeter = model
            .retargeter(&Skeleton::humanoid(), &JointMap::new())
            .unwrap();
        for (clip, most) in [("Run", 0.5), ("Swing", 0.5), ("Dance", 2.0)] {
            let imported = retargeter.import(clip, &Options::default()).unwrap();
            assert_definable(&imported.animation);
            let (mean, _) = errors(&file, clip, names, figure.turn, &imported.animation);
            assert!(
                mean < most && (mean - imported.error.mean).abs() < 0.15,
                "{clip}: {mean}, {:?}, {figure:?}",
                imported.error
            );
        }
    }
}

#[test]
fn every_rig_gives_the_same_lift_head_and_grip() {
    for (figure, _) in figures() {
        let saved = Saved::new(figure.glb());
        let mut raise = Player::new(
            &saved
                .import("Raise", &Options::default())
                .unwrap()
                .animation,
        );
        assert!(
            raise.joint("Hips", 1.0).position.distance(DVec3::Z * 1.08) < 0.002,
            "{figure:?}"
        );
        // The thumb's side of a hanging hand is ahead, and of one that points ahead, up.
        for (time, thumb) in [(0.0, DVec3::Y), (1.0, DVec3::Z)] {
            assert!(
                degrees(
                    raise.joint("RightHandSlot", time).rotation * DVec3::Y,
                    thumb
                ) < 0.5,
                "{figure:?}"
            );
        }
        let mut idle = Player::new(&saved.import("Idle", &Options::default()).unwrap().animation);
        let left = DQuat::from_rotation_z(20_f64.to_radians());
        assert!(
            idle.joint("Head", 0.5)
                .rotation
                .angle_between(left)
                .to_degrees()
                < 1.5,
            "{figure:?}"
        );
    }
}

#[test]
fn a_mirrored_root_changes_nothing() {
    let mirrored = Saved::changed(|document| {
        document["nodes"]
            .as_array_mut()
            .unwrap()
            .last_mut()
            .unwrap()["scale"] = serde_json::json!([-1, 1, 1]);
    });
    let mut raise = Player::new(
        &mirrored
            .import("Raise", &Options::default())
            .unwrap()
            .animation,
    );
    assert!(degrees(raise.bone("RightArm", "RightForeArm", 1.0), DVec3::Y) < 0.2);
}

#[test]
fn a_servers_clip_keeps_close_however_long_it_is() {
    let saved = Saved::new(Figure::default().glb());
    let (file, model) = (File::open(&saved.path), saved.open().unwrap());
    let dance = model
        .retargeter(&Skeleton::humanoid(), &JointMap::new())
        .unwrap()
        .clip("Dance")
        .unwrap();
    let (mean, max) = errors(&file, "Dance", MIXAMO, DQuat::IDENTITY, &dance);
    assert!(
        mean < 0.3 && max < 1.5 && dance.clip_fault().is_none(),
        "{mean} {max}"
    );
    assert!(
        (33..300).contains(&dance.keys.len()),
        "{}",
        dance.keys.len()
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_clip_of_the_real_libraries_imports_from_shared() {
    for (name, names, count) in [
        ("Knight.glb", KAYKIT, 76),
        ("AnimationLibrary_Godot_Standard.gltf", RIGIFY, 46),
    ] {
        let (file, model) = (
            File::open(&shared(name)),
            Model::open(&shared(name), &shared("")).unwrap(),
        );
        let retargeter = model
            .retargeter(&Skeleton::humanoid(), &JointMap::new())
            .unwrap();
        assert_eq!(model.clip_names().len(), count);
        for clip in model.clip_names() {
            let (animation, served) = (
                retargeter
                    .import(clip, &Options::default())
                    .unwrap()
                    .animation,
                retargeter.clip(clip).unwrap(),
            );
            assert_definable(&animation);
            assert_eq!(served.clip_fault(), None);
            let [(mean, max), (served_mean, _)] =
                [&animation, &served].map(|own| errors(&file, clip, names, DQuat::IDENTITY, own));
            println!(
                "{name} {clip}: mean {mean:.2}, max {max:.1}; served {served_mean:.2} with {} keys",
                served.keys.len()
            );
            assert!(mean < 3.0 && served_mean < 1.0, "{clip}");
        }
    }
}
