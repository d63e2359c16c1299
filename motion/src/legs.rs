//! Puts a humanoid's feet where its [`Footing`] has them, and lowers the hips so that they reach.

use glam::{DQuat, DVec3};

use crate::footing::{Foot, Footing};
use crate::ik::{Pivot, turn_from_rest};
use crate::{Skeleton, Transform, smoothstep};

/// How far a heel rises behind the body, in radians.
const HEEL_ROLL: f64 = 0.55;

/// The measures of two legs at rest, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Legs {
    /// From the hip to the ankle.
    pub(crate) length: f64,
    /// Right and left, in the body's frame.
    pub(crate) ankles: [DVec3; 2],
    /// From an ankle to where its foot bends.
    toe: DVec3,
}

impl Legs {
    pub(crate) fn scaled(self, scale: f64) -> Self {
        Self {
            length: self.length * scale,
            ankles: self.ankles.map(|ankle| ankle * scale),
            toe: self.toe * scale,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Leg {
    hip: Pivot,
    knee: Pivot,
    ankle: Pivot,
    toe: Option<Pivot>,
}

/// The joints that foot IK works on.
#[derive(Clone, Debug)]
pub(crate) struct LegChains {
    pub(crate) measures: Legs,
    legs: [Leg; 2],
    hips: Pivot,
    spine: Option<Pivot>,
}

impl LegChains {
    /// `pivot` finds a joint that may be turned.
    pub(crate) fn new(skeleton: &Skeleton, pivot: impl Fn(&str) -> Option<Pivot>) -> Option<Self> {
        let leg = |side: &str| {
            let part = |part| pivot(&format!("{side}{part}"));
            let leg = Leg {
                hip: part("UpLeg")?,
                knee: part("Leg")?,
                ankle: part("Foot")?,
                toe: part("ToeBase"),
            };
            (leg.hip.moves(leg.knee.joint) && leg.knee.moves(leg.ankle.joint)).then_some(leg)
        };
        let (legs, rest) = ([leg("Right")?, leg("Left")?], |joint: usize| {
            skeleton.joints()[joint].rest.position
        });
        let [hip, knee, ankle] =
            [legs[0].hip, legs[0].knee, legs[0].ankle].map(|pivot| rest(pivot.joint));
        let measures = Legs {
            length: hip.distance(knee) + knee.distance(ankle),
            ankles: legs.map(|leg| rest(leg.ankle.joint)),
            toe: skeleton
                .find("RightToeBase")
                .map_or(DVec3::ZERO, |toe| rest(toe) - ankle),
        };
        (measures.length > 1e-3).then_some(Self {
            measures,
            legs,
            hips: pivot("Hips")?,
            spine: ["Spine", "Spine1", "Spine2"].into_iter().find_map(&pivot),
        })
    }

    /// The joint by which the legs count as animated.
    pub(crate) fn thigh(&self) -> usize {
        self.legs[0].hip.joint
    }

    /// `share` is how much of the legs' pose comes from the gait, and `twist` how much the hips still
    /// have to turn toward the way that the body goes.
    pub(crate) fn plant(
        &self,
        skeleton: &Skeleton,
        joints: &mut [Transform],
        (frame, scale): (&Transform, f64),
        footing: &Footing,
        (share, twist): (f64, f64),
    ) {
        let (control, measures) = (footing.control * share, self.measures.scaled(scale));
        let yaw = DQuat::from_rotation_z(footing.hips_yaw * control * twist);
        self.hips.turn(joints, yaw);
        self.spine
            .inspect(|spine| spine.turn(joints, yaw.conjugate()));

        let targets: [Transform; 2] = std::array::from_fn(|side| {
            let ankle = self.legs[side].ankle.joint;
            let posed = Transform {
                position: joints[ankle].position,
                rotation: turn_from_rest(skeleton, joints, ankle),
            };
            frame.then(&foot_target(
                &footing.feet[side],
                frame.inverse().then(&posed),
                &measures,
                side,
                control,
            ))
        });
        let drops = self.legs.iter().zip(&targets).map(|(leg, target)| {
            let (hip, ankle) = (
                joints[leg.hip.joint].position,
                joints[leg.ankle.joint].position,
            );
            let (reach, down) = (
                hip.distance(ankle).max(0.995 * measures.length),
                hip - target.position,
            );
            down.z
                - (reach * reach - down.truncate().length_squared())
                    .max(0.0)
                    .sqrt()
        });
        let drop = drops.fold(0.0, f64::max).min(0.6 * measures.length);
        joints.iter_mut().for_each(|joint| joint.position.z -= drop);

        for ((leg, target), foot) in self.legs.iter().zip(targets).zip(&footing.feet) {
            leg.reach(skeleton, joints, target);
            if let Some(toe) = leg.toe {
                let flat = frame.rotation * on_ground(foot) * DQuat::from_rotation_z(foot.yaw);
                let turn = flat * turn_from_rest(skeleton, joints, toe.joint).conjugate();
                toe.turn(
                    joints,
                    DQuat::IDENTITY.slerp(turn, control * (1.0 - foot.swing)),
                );
            }
        }
    }
}

fn on_ground(foot: &Foot) -> DQuat {
    DQuat::from_rotation_arc(DVec3::Z, (DVec3::Z + foot.tilt).normalize())
}

/// Where an ankle belongs in the body's frame, and how far it is turned from rest.
fn foot_target(foot: &Foot, posed: Transform, legs: &Legs, side: usize, control: f64) -> Transform {
    let facing = DQuat::from_rotation_z(foot.yaw);
    let behind = -(facing.conjugate() * foot.place.extend(0.0)).y / legs.length;
    let roll = DQuat::from_rotation_x(-HEEL_ROLL * smoothstep((behind - 0.18) / 0.35));
    // Each is measured from the ground under the foot, as if that were level.
    let stepping =
        DVec3::Z * (legs.ankles[side].z + foot.lift) + facing * (legs.toe - roll * legs.toe);
    let above = (DVec3::Z * posed.position.z).lerp(stepping, control);
    let place = posed.position.truncate().lerp(foot.place, control);
    // A clip may have the foot somewhere else than where the ground was found.
    let normal = DVec3::Z + foot.tilt;
    let ground = foot.ground - (place - foot.place).dot(normal.truncate()) / normal.z;
    Transform {
        position: place.extend(ground) + on_ground(foot) * above,
        rotation: on_ground(foot)
            * posed
                .rotation
                .slerp(facing * roll, control * (1.0 - foot.swing)),
    }
}

impl Leg {
    fn reach(&self, skeleton: &Skeleton, joints: &mut [Transform], target: Transform) {
        let [hip, knee, ankle] =
            [self.hip, self.knee, self.ankle].map(|pivot| joints[pivot.joint].position);
        let (a, b) = (hip.distance(knee), knee.distance(ankle));
        let (Some(line), Some(posed)) = (
            (target.position - hip).try_normalize(),
            (ankle - hip).try_normalize(),
        ) else {
            return;
        };
        if a.min(b) < 1e-6 {
            return;
        }
        // The knee goes on pointing the same way. A straight one points as the thigh faces.
        let facing = turn_from_rest(skeleton, joints, self.hip.joint) * DVec3::Y;
        let pole = (knee - hip).reject_from_normalized(posed) + facing * 0.05 * a;
        let pole = (DQuat::from_rotation_arc(posed, line) * pole)
            .reject_from_normalized(line)
            .normalize_or(facing);
        let (elbow, end) = crate::ik::two_bones((a, b), line, hip.distance(target.position), pole);
        self.hip.turn(
            joints,
            DQuat::from_rotation_arc((knee - hip) / a, elbow.normalize()),
        );
        let shin = joints[self.ankle.joint].position - joints[self.knee.joint].position;
        self.knee.turn(
            joints,
            DQuat::from_rotation_arc(shin.normalize(), (end - elbow).normalize()),
        );
        self.ankle.turn(
            joints,
            target.rotation * turn_from_rest(skeleton, joints, self.ankle.joint).conjugate(),
        );
    }
}
