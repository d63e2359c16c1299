//! The built-in skeleton.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::{CapsuleSpec, JointSpec, Skeleton, SkeletonSpec};

const TRUNK: [(&str, f64); 9] = [
    ("Hips", 0.98),
    ("Spine", 0.08),
    ("Spine1", 0.09),
    ("Spine2", 0.09),
    ("Spine3", 0.09),
    ("Spine4", 0.09),
    ("Neck", 0.09),
    ("Neck1", 0.05),
    ("Head", 0.05),
];
const SIDES: [(&str, f64); 2] = [("Right", 1.0), ("Left", -1.0)];
const LIMB_CAPSULES: [(&str, &str, f64); 4] = [
    ("Arm", "ForeArm", 0.055),
    ("ForeArm", "HandSlot", 0.045),
    ("UpLeg", "Leg", 0.08),
    ("Leg", "Foot", 0.06),
];

impl SkeletonSpec {
    /// The built-in skeleton: 27 joints, standing with its arms down.
    pub fn humanoid() -> Self {
        let mut joints = Vec::new();
        let mut chain = |side: &str, parent: Option<&str>, bones: &[(&str, [f64; 3])]| {
            let mut parent = parent.map(str::to_owned);
            for &(part, offset) in bones {
                // The arm's frame is rotated so that +z bends the elbow. The slot's frame is
                // rotated back to the body's axes.
                let rotation = match part {
                    "Arm" => Some([0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]),
                    "HandSlot" => Some([0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]),
                    _ => None,
                };
                let name = format!("{side}{part}");
                joints.push(JointSpec {
                    parent: parent.replace(name.clone()),
                    name,
                    offset,
                    rotation,
                });
            }
        };
        chain(
            "",
            None,
            &TRUNK.map(|(name, rise)| (name, [0.0, 0.0, rise])),
        );
        for (side, out) in SIDES {
            let arm = [
                ("Shoulder", [0.04 * out, 0.0, 0.04]),
                ("Arm", [0.16 * out, 0.0, 0.0]),
                ("ForeArm", [0.29, 0.0, 0.03 * out]),
                ("Hand", [0.26, 0.0, 0.02 * out]),
                ("HandSlot", [0.08, 0.0, 0.0]),
            ];
            chain(side, Some("Spine4"), &arm);
        }
        for (side, out) in SIDES {
            let leg = [
                ("UpLeg", [0.1 * out, 0.0, -0.06]),
                ("Leg", [0.0, 0.0, -0.43]),
                ("Foot", [0.0, 0.0, -0.41]),
                ("ToeBase", [0.0, 0.14, -0.06]),
            ];
            chain(side, Some("Hips"), &leg);
        }
        let capsule = |side: &str, (from, to, radius): (&str, &str, f64)| CapsuleSpec {
            from: format!("{side}{from}"),
            to: format!("{side}{to}"),
            radius,
        };
        let mut capsules = vec![
            capsule("", ("Hips", "Spine4", 0.15)),
            capsule("", ("Neck", "Head", 0.12)),
        ];
        capsules.extend(
            SIDES
                .iter()
                .flat_map(|(side, _)| LIMB_CAPSULES.map(|limb| capsule(side, limb))),
        );
        Self {
            joints,
            capsules,
            gait: None,
        }
    }
}

impl Skeleton {
    /// The built-in skeleton.
    pub fn humanoid() -> Self {
        Self::new(&SkeletonSpec::humanoid()).expect("the built-in skeleton is valid")
    }
}
