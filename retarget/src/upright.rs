//! Finds which way a rig stands and faces at rest, and its size.

use glam::{DAffine3, DMat3, DVec3};
use whipcord_motion::Skeleton;

use crate::file::Nodes;
use crate::matching::Pairs;

/// A rig that stands within this angle of an axis is treated as upright along that axis, with a
/// stooped posture.
const STOOP_DEGREES: f64 = 30.0;
/// Another axis must be nearer by this much to be chosen over glTF's own up.
const Y_UP_BIAS_DEGREES: f64 = 4.0;

/// Returns the transform from the file's world to a body's frame, where x is right, y is forward
/// and z is up. It also scales the rig's legs to the length of the skeleton's.
pub(crate) fn to_body(nodes: &Nodes, pairs: &Pairs, skeleton: &Skeleton) -> DAffine3 {
    let theirs = |joint: &str| pairs.get(joint).map(|&node| nodes.place(node));
    let ours = |joint: &str| {
        skeleton
            .find(joint)
            .map(|joint| skeleton.joints()[joint].rest.position)
    };
    let both = |part: &str| {
        Some((
            theirs(&format!("Right{part}"))?,
            theirs(&format!("Left{part}"))?,
        ))
    };
    let middle = |part: &str| both(part).map(|(right, left)| right.midpoint(left));

    let top = theirs("Head")
        .or_else(|| theirs("Neck"))
        .or_else(|| middle("Arm"));
    let standing = top
        .zip(middle("Foot").or_else(|| middle("Leg")))
        .and_then(|(top, feet)| (top - feet).try_normalize());
    let hips = pairs.get("Hips").copied();
    let up = standing.map_or(DVec3::Y, |standing| nearest_axis(standing, nodes, hips));

    let across: DVec3 = ["UpLeg", "Arm"]
        .into_iter()
        .filter_map(both)
        .map(|(right, left)| right - left)
        .sum();
    // A glTF figure faces +z, which puts its right at -x.
    let rights = [across, DVec3::NEG_X, DVec3::Z];
    let right = rights
        .iter()
        .find_map(|right| right.reject_from(up).try_normalize())
        .unwrap_or(DVec3::NEG_X);
    let is_mirrored = hips.is_some_and(|hips| nodes.0[hips].rest.matrix3.determinant() < 0.0);
    let forward = up.cross(right) * if is_mirrored { -1.0 } else { 1.0 };

    let ankle = if pairs.contains_key("RightAnkle") {
        "RightAnkle"
    } else {
        "RightFoot"
    };
    let chains = [
        ["RightUpLeg", "RightLeg", ankle, "RightFoot"],
        ["RightUpLeg", "RightUpLeg", ankle, "RightFoot"],
        ["RightArm", "RightForeArm", "RightHand", "RightHand"],
        ["Hips", "Hips", "Head", "Head"],
    ];
    let length = |[a, b, c]: [Option<DVec3>; 3]| Some(a?.distance(b?) + b?.distance(c?));
    let ratio = |[a, b, their_end, our_end]: [&str; 4]| {
        Some(length([a, b, our_end].map(ours))? / length([a, b, their_end].map(theirs))?)
            .filter(|r| r.is_normal())
    };
    let scale = chains.into_iter().find_map(ratio).unwrap_or(1.0);
    DAffine3::from_mat3(DMat3::from_cols(right, forward, up).transpose() * scale)
}

/// The axis of the world, or of a node above the hips, that the rig was built to stand along.
fn nearest_axis(standing: DVec3, nodes: &Nodes, hips: Option<usize>) -> DVec3 {
    let frames = hips
        .into_iter()
        .flat_map(|hips| nodes.ancestors(hips))
        .map(|node| nodes.0[node].rest.matrix3);
    let axes = frames
        .chain([DMat3::IDENTITY])
        .flat_map(|frame| [frame.x_axis, frame.y_axis, frame.z_axis]);
    let off = |axis: DVec3| axis.angle_between(standing).to_degrees();
    let others = axes
        .filter_map(DVec3::try_normalize)
        .flat_map(|axis| [axis, -axis]);
    let rated = others
        .map(|axis| (axis, off(axis)))
        .chain([(DVec3::Y, off(DVec3::Y) - Y_UP_BIAS_DEGREES)]);
    let nearest = rated.min_by(|a, b| a.1.total_cmp(&b.1));
    nearest
        .filter(|&(_, degrees)| degrees <= STOOP_DEGREES)
        .map_or(standing, |(axis, _)| axis)
}
