//! Look, aim and two-bone reach, applied to posed joints in the world.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};

use crate::clip::smoothstep;
use crate::{Hand, JointMask, Skeleton, Transform};

/// How far a part turns from straight ahead, in degrees.
struct Limits {
    yaw: f64,
    pitch: f64,
}

const NECK: Limits = Limits {
    yaw: 90.0,
    pitch: 70.0,
};
const SPINE: Limits = Limits {
    yaw: 90.0,
    pitch: 60.0,
};
/// The fraction of an aim's rotation that the spine makes. The arm makes the rest.
const SPINE_SHARE: f64 = 0.5;
/// How strongly the elbow is pulled down in a forward reach. With this value, it points about 30°
/// outward from straight down.
const ELBOW_DROOP: f64 = 1.2;

/// A joint, with everything that turns with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pivot {
    pub(crate) joint: usize,
    moves: JointMask,
}

#[derive(Clone, Copy, Debug)]
struct Arm {
    shoulder: Pivot,
    elbow: Pivot,
    hand: usize,
}

/// The joints that IK works on. Joints that the skeleton lacks are skipped.
#[derive(Clone, Debug)]
pub(crate) struct Chains {
    neck: Vec<Pivot>,
    spine: Vec<Pivot>,
    arms: [Option<Arm>; 2],
    pub(crate) legs: Option<crate::legs::LegChains>,
}

impl Chains {
    /// Only the joints for which `may_turn` is true are turned.
    pub(crate) fn new(skeleton: &Skeleton, may_turn: impl Fn(usize) -> bool) -> Self {
        let pivot = |name: &str| {
            Some(Pivot {
                joint: skeleton.find(name).filter(|&joint| may_turn(joint))?,
                moves: skeleton.subtrees([name]),
            })
        };
        let arm = |side: &str| {
            let (shoulder, elbow) = (
                pivot(&format!("{side}Arm"))?,
                pivot(&format!("{side}ForeArm"))?,
            );
            let hand = skeleton.find(&format!("{side}Hand"))?;
            (shoulder.moves.contains(elbow.joint) && elbow.moves.contains(hand)).then_some(Arm {
                shoulder,
                elbow,
                hand,
            })
        };
        Self {
            neck: ["Neck", "Neck1", "Head"]
                .into_iter()
                .filter_map(pivot)
                .collect(),
            spine: ["Spine", "Spine1", "Spine2", "Spine3", "Spine4"]
                .into_iter()
                .filter_map(pivot)
                .collect(),
            arms: [arm("Right"), arm("Left")],
            legs: crate::legs::LegChains::new(skeleton, pivot),
        }
    }

    /// Returns the rest height of the head, which others look at, or of the chest, which they aim
    /// at.
    pub(crate) fn height(&self, skeleton: &Skeleton, head: bool) -> f64 {
        let chain = if head { &self.neck } else { &self.spine };
        chain
            .last()
            .map_or(1.5, |pivot| skeleton.joints()[pivot.joint].rest.position.z)
    }

    /// Turns the face toward the target, within the neck's limits.
    pub(crate) fn look(&self, skeleton: &Skeleton, joints: &mut [Transform], target: DVec3) {
        let (Some(base), Some(head)) = (self.neck.first(), self.neck.last()) else {
            return;
        };
        let chest = parent_turn(skeleton, joints, base.joint);
        for (done, pivot) in self.neck.iter().enumerate() {
            // Each rotation moves the head, so the remaining rotation is computed again for each
            // joint.
            let facing = chest
                * facing(
                    chest.inverse() * (target - joints[head.joint].position),
                    &NECK,
                );
            let left = facing * turn_from_rest(skeleton, joints, head.joint).inverse();
            pivot.turn(
                joints,
                DQuat::IDENTITY.slerp(left, 1.0 / (self.neck.len() - done) as f64),
            );
        }
    }

    /// Turns the spine part of the way, then swings the arm until the hand lies on the line to the
    /// target.
    pub(crate) fn aim(
        &self,
        skeleton: &Skeleton,
        joints: &mut [Transform],
        body: DQuat,
        hand: Hand,
        target: DVec3,
    ) {
        if let Some(chest) = self.spine.last() {
            let full =
                body * facing(
                    body.inverse() * (target - joints[chest.joint].position),
                    &SPINE,
                ) * body.inverse();
            let each = DQuat::IDENTITY.slerp(full, SPINE_SHARE / self.spine.len() as f64);
            for pivot in &self.spine {
                pivot.turn(joints, each);
            }
        }
        let Some(arm) = &self.arms[hand as usize] else {
            return;
        };
        let shoulder = joints[arm.shoulder.joint].position;
        let chest = parent_turn(skeleton, joints, arm.shoulder.joint);
        let direction = |point: DVec3| (chest.inverse() * (point - shoulder)).try_normalize();
        if let (Some(from), Some(to)) = (direction(joints[arm.hand].position), direction(target)) {
            // The shortest rotation from a hanging arm has a singularity overhead, where the arm
            // would spin. Rotating by way of straight ahead moves the singularity behind the back,
            // where the aim fades out.
            let swing = DQuat::from_rotation_arc(DVec3::Y, to);
            let swing =
                DQuat::IDENTITY.slerp(swing, hold_until_behind(to.y.clamp(-1.0, 1.0).acos()));
            arm.shoulder.turn(
                joints,
                chest * swing * DQuat::from_rotation_arc(from, DVec3::Y) * chest.inverse(),
            );
        }
    }

    /// Puts the hand on the target, or as near as the arm reaches.
    pub(crate) fn reach(
        &self,
        skeleton: &Skeleton,
        joints: &mut [Transform],
        hand: Hand,
        target: DVec3,
    ) {
        let Some(arm) = &self.arms[hand as usize] else {
            return;
        };
        let rest = |joint: usize| skeleton.joints()[joint].rest.position;
        let upper = rest(arm.elbow.joint) - rest(arm.shoulder.joint);
        let lower = rest(arm.hand) - rest(arm.elbow.joint);
        // A model may be scaled, so the lengths are taken from the pose.
        let length = |from: usize, to: usize| joints[from].position.distance(joints[to].position);
        let (a, b) = (
            length(arm.shoulder.joint, arm.elbow.joint),
            length(arm.elbow.joint, arm.hand),
        );
        if a.min(b) < 1e-6 {
            return;
        }
        let chest = parent_turn(skeleton, joints, arm.shoulder.joint);
        let wanted = chest.inverse() * (target - joints[arm.shoulder.joint].position);
        let line = wanted.normalize_or(DVec3::NEG_Z);
        let pole = elbow_direction(hand, line);
        let (elbow, end) = two_bones((a, b), line, wanted.length(), pole);
        let hinge = pole.cross(line);
        for (pivot, at_rest, bone) in [
            (&arm.shoulder, upper, elbow),
            (&arm.elbow, lower, end - elbow),
        ] {
            // At rest an elbow bends toward the front.
            let turn = chest
                * bone_frame(bone, hinge)
                * bone_frame(at_rest, upper.cross(DVec3::Y)).inverse();
            pivot.turn(
                joints,
                turn * turn_from_rest(skeleton, joints, pivot.joint).inverse(),
            );
        }
    }
}

/// Bends two bones of these lengths toward `pole`, so that they end as near as they can to `distance`
/// along `line`. Returns where the first and the second end.
pub(crate) fn two_bones(
    (a, b): (f64, f64),
    line: DVec3,
    distance: f64,
    pole: DVec3,
) -> (DVec3, DVec3) {
    let distance = distance.clamp((a - b).abs() + 1e-9, a + b);
    let along = (a * a - b * b + distance * distance) / (2.0 * distance);
    (
        line * along + pole * (a * a - along * along).max(0.0).sqrt(),
        line * distance,
    )
}

impl Pivot {
    pub(crate) fn moves(&self, joint: usize) -> bool {
        self.moves.contains(joint)
    }

    pub(crate) fn turn(&self, joints: &mut [Transform], turn: DQuat) {
        let (centre, turn) = (joints[self.joint].position, turn.normalize());
        for (_, joint) in joints
            .iter_mut()
            .enumerate()
            .skip(self.joint)
            .filter(|(at, _)| self.moves.contains(*at))
        {
            *joint = Transform {
                position: centre + turn * (joint.position - centre),
                rotation: turn * joint.rotation,
            };
        }
    }
}

/// Returns how far a joint has rotated from its rest orientation, in world space.
pub(crate) fn turn_from_rest(skeleton: &Skeleton, joints: &[Transform], joint: usize) -> DQuat {
    joints[joint].rotation * skeleton.joints()[joint].rest.rotation.inverse()
}

fn parent_turn(skeleton: &Skeleton, joints: &[Transform], joint: usize) -> DQuat {
    turn_from_rest(
        skeleton,
        joints,
        skeleton.joints()[joint].parent.unwrap_or(joint),
    )
}

/// Returns the rotation from straight ahead toward a direction. The rotation fades out as the
/// direction passes behind or overhead, where a plain clamp would snap from one side to the other.
fn facing(direction: DVec3, limits: &Limits) -> DQuat {
    // When the target is on the joint itself, the direction is only rounding noise.
    if direction.length() < 1e-6 {
        return DQuat::IDENTITY;
    }
    let yaw = (-direction.x).atan2(direction.y);
    let pitch = direction.z.atan2(direction.truncate().length());
    let (most_yaw, most_pitch) = (limits.yaw.to_radians(), limits.pitch.to_radians());
    let hold = hold_until_behind(yaw.abs())
        * smoothstep((PI / 2.0 - pitch.abs()) / (PI / 2.0 - most_pitch));
    DQuat::from_rotation_z(yaw.clamp(-most_yaw, most_yaw) * hold)
        * DQuat::from_rotation_x(pitch.clamp(-most_pitch, most_pitch))
}

/// Returns 1 up to 135° from straight ahead, and eases to 0 straight behind. The angle is in
/// radians.
fn hold_until_behind(angle: f64) -> f64 {
    smoothstep((PI - angle) / (PI / 4.0))
}

/// Returns the elbow's pole vector, which is perpendicular to the line from shoulder to hand.
///
/// Every rule for this has a singular direction. We rotate one elbow direction along from a `home`
/// direction, which puts the singularity opposite `home`: down through the back.
fn elbow_direction(hand: Hand, line: DVec3) -> DVec3 {
    let out = if hand == Hand::Right { 1.0 } else { -1.0 };
    let home = DVec3::new(0.55 * out, 0.55, 0.63).normalize();
    let hanging = DVec3::new(0.1 * out, -1.0, 0.0).normalize();
    let carried = DQuat::from_rotation_arc(home, line)
        * DQuat::from_rotation_arc(DVec3::NEG_Z, home)
        * hanging;
    // Without the droop, the elbow of an arm held in front would stick out sideways.
    let droop = DVec3::NEG_Z * (ELBOW_DROOP * line.y.max(0.0));
    (carried + droop).reject_from_normalized(line).normalize()
}

fn bone_frame(bone: DVec3, hinge: DVec3) -> DQuat {
    let x = bone.normalize_or(DVec3::NEG_Z);
    let y = hinge
        .reject_from_normalized(x)
        .normalize_or(x.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
}
