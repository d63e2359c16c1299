//! The figure's bones, and what each tool would call them.

use glam::DVec3;

use super::Figure;

/// A tool's way of naming joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// `mixamorig:RightForeArm`
    Mixamo,
    /// `DEF-forearm.R`
    Rigify,
    /// `lowerarm_r`
    Unreal,
    /// `J_Bip_R_LowerArm`
    Vrm,
    /// `Bip01 R Forearm`
    Biped,
}

pub(super) struct Bone {
    pub name: String,
    /// What the motions call it.
    pub role: String,
    pub parent: Option<usize>,
    /// From its parent, in a body's frame with the arms hanging.
    pub offset: DVec3,
}

/// The offset of a bone on the right side, and its names in the order of [`Naming`].
type BoneSpec = ([f64; 3], [&'static str; 5]);
const ARM: [BoneSpec; 5] = [
    (
        [0.04, 0.02, 0.04],
        ["Shoulder", "shoulder", "clavicle", "Shoulder", "Clavicle"],
    ),
    (
        [0.16, -0.04, 0.0],
        ["Arm", "upper_arm", "upperarm", "UpperArm", "UpperArm"],
    ),
    (
        [0.0, 0.0, -0.29],
        ["ForeArm", "forearm", "lowerarm", "LowerArm", "Forearm"],
    ),
    ([0.0, 0.0, -0.26], ["Hand", "hand", "hand", "Hand", "Hand"]),
    (
        [0.0, 0.0, -0.09],
        [
            "HandMiddle1",
            "f_middle.01",
            "middle_01",
            "Middle1",
            "Finger2",
        ],
    ),
];
const LEG: [BoneSpec; 4] = [
    (
        [0.1, 0.0, -0.06],
        ["UpLeg", "thigh", "thigh", "UpperLeg", "Thigh"],
    ),
    (
        [0.0, 0.0, -0.43],
        ["Leg", "shin", "calf", "LowerLeg", "Calf"],
    ),
    ([0.0, 0.0, -0.41], ["Foot", "foot", "foot", "Foot", "Foot"]),
    (
        [0.0, 0.14, -0.06],
        ["ToeBase", "toe", "ball", "ToeBase", "Toe0"],
    ),
];

pub(super) fn of(figure: &Figure) -> Vec<Bone> {
    let mut bones: Vec<Bone> = Vec::new();
    let mut add = |name: String, role: &str, parent: Option<usize>, offset: DVec3| {
        bones.push(Bone {
            name,
            role: role.into(),
            parent,
            offset,
        });
        Some(bones.len() - 1)
    };
    let (naming, count) = (figure.naming, figure.spine_bones);
    let hips = add(
        naming.trunk("Hips", 0, count),
        "Hips",
        None,
        DVec3::Z * 0.98,
    );
    let mut chest = hips;
    for index in 0..count {
        let rise = if index == 0 {
            0.08
        } else {
            0.36 / (count - 1) as f64
        };
        let role = if index == 0 { "Spine" } else { "Chest" };
        chest = add(
            naming.trunk("Spine", index + 1, count),
            role,
            chest,
            DVec3::Z * rise,
        );
    }
    let above = DVec3::Z * if count == 1 { 0.36 } else { 0.0 };
    let neck = add(
        naming.trunk("Neck", 4, count),
        "Neck",
        chest,
        above + DVec3::Z * 0.09,
    );
    add(naming.trunk("Head", 6, count), "Head", neck, DVec3::Z * 0.1);
    for (side, out) in [("Right", 1.0), ("Left", -1.0)] {
        for (mut parent, mut extra, chain) in
            [(chest, above, &ARM[..]), (hips, DVec3::ZERO, &LEG[..])]
        {
            for (index, (offset, names)) in chain.iter().enumerate() {
                let mut offset =
                    DVec3::from(*offset) * DVec3::new(out, 1.0, 1.0) + std::mem::take(&mut extra);
                if figure.twist_bones && offset.length() > 0.25 && index > 0 {
                    offset /= 2.0;
                    parent = add(
                        naming.twist(side, chain[index - 1].1[naming as usize]),
                        "Twist",
                        parent,
                        offset,
                    );
                }
                parent = add(
                    naming.sided(side, names[naming as usize]),
                    &format!("{side}{}", names[0]),
                    parent,
                    offset,
                );
            }
        }
    }
    bones
}

impl Naming {
    /// `number` counts the spine from 1, or is the one that Rigify gives the part.
    fn trunk(self, part: &str, number: usize, spine_bones: usize) -> String {
        let numbered = if part == "Spine" && number > 1 {
            format!("Spine{}", number - 1)
        } else {
            part.into()
        };
        match (self, part, number) {
            (Self::Mixamo, ..) => format!("mixamorig:{numbered}"),
            (Self::Rigify, "Hips", _) => "DEF-spine".into(),
            (Self::Rigify, "Neck" | "Head", _) if spine_bones != 3 => {
                format!("DEF-{}", part.to_lowercase())
            }
            (Self::Rigify, ..) => format!("DEF-spine.{number:03}"),
            (Self::Unreal, "Hips", _) => "pelvis".into(),
            (Self::Unreal, "Spine", _) => format!("spine_{number:02}"),
            (Self::Unreal, "Neck", _) => "neck_01".into(),
            (Self::Unreal, ..) => "head".into(),
            (Self::Vrm, "Spine", 2) => "J_Bip_C_Chest".into(),
            (Self::Vrm, "Spine", 3) => "J_Bip_C_UpperChest".into(),
            (Self::Vrm, ..) => format!("J_Bip_C_{numbered}"),
            (Self::Biped, "Hips", _) => "Bip01 Pelvis".into(),
            (Self::Biped, ..) => format!("Bip01 {numbered}"),
        }
    }

    fn sided(self, side: &str, part: &str) -> String {
        let letter = &side[..1];
        match self {
            Self::Mixamo => format!("mixamorig:{side}{part}"),
            Self::Rigify => format!("DEF-{part}.{letter}"),
            Self::Unreal => format!("{part}_{}", letter.to_lowercase()),
            Self::Vrm => format!("J_Bip_{letter}_{part}"),
            Self::Biped => format!("Bip01 {letter} {part}"),
        }
    }

    fn twist(self, side: &str, part: &str) -> String {
        match self {
            Self::Rigify => self.sided(side, part) + ".001",
            _ => self.sided(side, &format!("{part}_twist_01")),
        }
    }
}
