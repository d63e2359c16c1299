//! Look, aim and reach.

use glam::{DMat3, DQuat, DVec3};
use whipcord_motion::{
    Aims, Animation, AnimationState, Body, Hand, PropKind, PropPlace, Skeleton, SkeletonSpec,
    Stage, Stance, Target, Transform,
};

use crate::scene::*;

const HEAD: DVec3 = DVec3::new(0.0, 0.0, 1.61);
const ARMS: [(Hand, [&str; 3], f64); 2] = [
    (Hand::Right, ["RightArm", "RightForeArm", "RightHand"], 1.0),
    (Hand::Left, ["LeftArm", "LeftForeArm", "LeftHand"], -1.0),
];

fn shoulder(out: f64) -> DVec3 {
    DVec3::new(0.2 * out, 0.0, 1.46)
}

fn look(point: DVec3) -> Aims {
    Aims {
        look: Some(Target::Point(point)),
        ..Aims::default()
    }
}

fn aim(point: DVec3) -> Aims {
    Aims {
        aim: Some(Target::Point(point)),
        ..Aims::default()
    }
}

fn reach(hand: Hand, point: DVec3) -> Aims {
    let mut aims = Aims::default();
    aims.reach[hand as usize] = Some(Target::Point(point));
    aims
}

fn facing(scene: &mut Scene, joint: &str) -> DVec3 {
    scene.joint(joint, 0.0).rotation * DVec3::Y
}

/// Level circles, and upright ones that pass overhead, as `(centre, start, a quarter on)`.
fn circles_round(centre: DVec3, radius: f64) -> Vec<[DVec3; 3]> {
    let level = [-0.3, 0.0, 0.5, 0.95_f64].map(|rise| {
        let across = radius * (1.0 - rise * rise).sqrt();
        [
            centre + DVec3::Z * rise * radius,
            DVec3::Y * across,
            DVec3::X * across,
        ]
    });
    let upright = [DVec3::X, DVec3::Y].map(|way| [centre, way * radius, DVec3::Z * radius]);
    level.into_iter().chain(upright).collect()
}

/// A flip is half a turn in one step. Here the target moves half a degree a step.
#[track_caller]
fn assert_no_flip(scene: &mut Scene, circles: Vec<[DVec3; 3]>, aims: impl Fn(DVec3) -> Aims) {
    for [centre, start, quarter] in circles {
        let mut before: Vec<Transform> = Vec::new();
        for step in 0..=720 {
            let (sin, cos) = (f64::from(step) / 2.0).to_radians().sin_cos();
            let target = centre + start * cos + quarter * sin;
            scene.state.aims = aims(target);
            let joints = scene.body(0.0).joints;
            for (index, (before, now)) in before.iter().zip(&joints).enumerate() {
                let degrees = before.rotation.angle_between(now.rotation).to_degrees();
                assert!(degrees < 8.0, "joint {index} turns {degrees}° at {target}");
            }
            before = joints;
        }
    }
}

#[test]
fn a_look_faces_the_target_from_wherever_the_body_and_head_are_turned() {
    let mut scene = Scene::posing(bent(&[("Spine2", -15.0), ("Head", 25.0)]));
    scene.stance = Stance {
        position: DVec3::new(500.0, -20.0, 3.0),
        heading: 120.0,
        ..Stance::default()
    };
    let hand = scene.place("RightHand", 0.0);
    for local in [[0.0, 3.0, 1.6], [2.0, 1.0, 0.0], [-0.5, 0.6, 2.0]] {
        let target = scene.stance.frame().point(local.into());
        scene.state.aims = look(target);
        assert_at(
            facing(&mut scene, "Head"),
            (target - scene.place("Head", 0.0)).normalize(),
        );
        assert_at(scene.place("RightHand", 0.0), hand);
    }
}

#[test]
fn a_look_stops_at_the_necks_limits_and_lets_go_behind() {
    let mut scene = Scene::new();
    let steepest = matrix([70.0, 0.0, 0.0]) * DVec3::Y;
    for (way, expected) in [
        (DVec3::new(2.0, -1.0, 0.0), DVec3::X),
        (DVec3::Z, steepest),
        (DVec3::NEG_Y, DVec3::Y),
    ] {
        scene.state.aims = look(HEAD + way * 1000.0);
        assert!(
            facing(&mut scene, "Head").distance(expected) < 1e-3,
            "toward {way}"
        );
    }
}

#[test]
fn the_head_never_flips() {
    for radius in [0.5, 5.0] {
        assert_no_flip(&mut Scene::new(), circles_round(HEAD, radius), look);
    }
}

#[test]
fn an_aim_points_the_holding_arm_and_turns_the_chest_half_way() {
    for (hand, [arm, _, wrist], out) in ARMS {
        let mut scene = Scene::new().holding(PropKind::Whip);
        scene.held().hand = hand;
        for target in [
            [0.0, 5.0, 4.0],
            [0.0, 0.0, 9.0],
            [-2.0 * out, 1.0, 0.0],
            [5.0, 0.0, 1.42],
        ]
        .map(DVec3::from)
        {
            scene.state.aims = aim(target);
            let shoulder = scene.place(arm, 0.0);
            assert_at(
                (scene.place(wrist, 0.0) - shoulder).normalize(),
                (target - shoulder).normalize(),
            );
        }
        assert_at(
            facing(&mut scene, "Spine4"),
            DVec3::new(1.0, 1.0, 0.0).normalize(),
        );
    }
}

#[test]
fn an_aiming_arm_never_flips() {
    for elbow in [0.0, 70.0] {
        let mut scene = Scene::posing(Animation::new(vec![key(
            0.0,
            &[("RightForeArm", [0.0, 0.0, elbow])],
        )]));
        for centre in [HEAD, shoulder(1.0)] {
            assert_no_flip(&mut scene, circles_round(centre, 4.0), aim);
        }
    }
}

#[test]
fn a_hand_reaches_any_reachable_target_with_its_bones_kept() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut turned_frames = SkeletonSpec::humanoid();
    for joint in &mut turned_frames.joints {
        joint.rotation = Some(DQuat::from_scaled_axis(scattered(&mut random, 2.0)).to_array());
    }
    let (upper, lower) = (0.29_f64.hypot(0.03), 0.26_f64.hypot(0.02));
    for spec in [SkeletonSpec::humanoid(), turned_frames] {
        let mut scene = Scene::with_skeleton(Skeleton::new(&spec).unwrap());
        for (hand, joints, _) in ARMS.repeat(200) {
            let pose = ["Spine1", joints[0], joints[1]]
                .map(|joint| (joint, scattered(&mut random, 180.0).into()));
            scene.set_pose(Animation::new(vec![key(0.0, &pose)]));
            scene.stance = Stance {
                position: scattered(&mut random, 1e5),
                heading: 40.0,
                speed: 3.0,
                stride: 0.2,
            };
            scene.state.aims = aim(scattered(&mut random, 1e5));
            let away = scattered(&mut random, 1.0).normalize()
                * between(&mut random, upper - lower, upper + lower);
            let target = scene.place(joints[0], 0.0) + away;
            scene.state.aims.reach = reach(hand, target).reach;
            let [shoulder, elbow, wrist] = joints.map(|joint| scene.place(joint, 0.0));
            assert_at(wrist, target);
            assert_close(shoulder.distance(elbow), upper);
            assert_close(elbow.distance(wrist), lower);
        }
    }
}

#[test]
fn an_arm_stretches_toward_what_it_cannot_reach_and_takes_its_prop_along() {
    let mut scene = Scene::new().holding(PropKind::Rope);
    scene.state.aims = reach(Hand::Right, shoulder(1.0) + DVec3::Y * 3.0);
    let wrist = scene.place("RightHand", 0.0);
    assert_at(
        wrist,
        shoulder(1.0) + DVec3::Y * (0.29_f64.hypot(0.03) + 0.26_f64.hypot(0.02)),
    );
    assert_close(scene.body(0.0).holding.unwrap().hand.distance(wrist), 0.08);
}

#[test]
fn a_reaching_elbow_never_flips() {
    for (hand, _, out) in ARMS {
        let mut circles = [0.2, 0.45, 2.0]
            .map(|radius| circles_round(shoulder(out), radius))
            .concat();
        let round_the_body = [(0.9, 0.3), (1.3, 0.35), (1.5, 0.35), (1.8, 0.3), (1.0, 2.0)];
        circles.extend(
            round_the_body.map(|(z, radius)| [DVec3::Z * z, DVec3::Y * radius, DVec3::X * radius]),
        );
        assert_no_flip(&mut Scene::new(), circles, |target| reach(hand, target));
    }
}

#[test]
fn the_elbow_points_where_a_persons_would() {
    // From the shoulder, with x outward: the target, and roughly where the elbow points.
    let cases = [
        ([0.05, 0.0, -0.45], [0.0, -1.0, 0.0]),
        ([0.0, 0.3, -0.3], [0.4, -0.7, -0.7]),
        ([0.0, 0.4, 0.0], [0.3, 0.0, -1.0]),
        ([0.4, 0.0, 0.0], [0.0, -0.4, -1.0]),
        ([-0.25, 0.3, 0.0], [0.4, 0.3, -1.0]),
        ([0.0, 0.0, 0.4], [1.0, 0.3, 0.0]),
    ];
    for (hand, [_, elbow, _], out) in ARMS {
        for (way, natural) in cases {
            let [way, natural] = [way, natural].map(|[x, y, z]| DVec3::new(x * out, y, z));
            let mut scene = Scene::new();
            scene.state.aims = reach(hand, shoulder(out) + way);
            let points = (scene.place(elbow, 0.0) - shoulder(out)).reject_from(way);
            assert!(
                points.angle_between(natural).to_degrees() < 30.0,
                "{points} for {way}"
            );
            // It bends about its own hinge, and the way that an elbow does.
            let turn = DMat3::from_quat(scene.turn(elbow, 0.0));
            assert!(
                turn.z_axis.z > 0.98 && turn.x_axis.y > 0.0,
                "{turn} for {way}"
            );
        }
    }
}

/// Player 2 stands 0.6 m ahead, facing this way. Prop 3 is free, 4 is in their right hand and 5 on
/// our own head.
struct Company {
    state: AnimationState,
    skeleton: Skeleton,
}

impl Stage for Company {
    fn player(&self, id: u64) -> Option<(Stance, &AnimationState)> {
        let other = Stance {
            position: DVec3::Y * 0.6,
            heading: 180.0,
            ..Stance::default()
        };
        [(OWN_ID, Stance::default()), (2, other)]
            .iter()
            .find(|at| at.0 == id)
            .map(|at| (at.1, &self.state))
    }

    fn prop(&self, id: u64) -> Option<PropPlace> {
        let on = |holder, joint, offset| {
            Some(PropPlace::Attached {
                holder,
                joint: self.skeleton.find(joint)?,
                offset,
            })
        };
        match id {
            3 => Some(PropPlace::Free(DVec3::new(0.0, 0.3, 1.2))),
            4 => on(2, "RightHandSlot", DVec3::new(0.0, 0.3, 0.4)),
            5 => on(OWN_ID, "Head", DVec3::Z * 0.2),
            _ => None,
        }
    }
}

fn in_company(aims: Aims, joint: &str) -> Transform {
    let (mut scene, mut body) = (Scene::new(), Body::default());
    scene.state.aims = aims;
    scene.pose_into(
        &Company {
            state: scene.state.clone(),
            skeleton: Skeleton::humanoid(),
        },
        0.0,
        &mut body,
    );
    body.joints[scene.index(joint)]
}

#[test]
fn props_are_followed_where_they_are_and_one_that_is_gone_is_ignored() {
    for (id, place) in [
        (3, [0.0, 0.3, 1.2]),
        (4, [-0.25, 0.3, 1.23]),
        (5, [0.0, 0.0, 1.81]),
        (9, [-0.25, 0.0, 0.91]),
    ] {
        let aims = Aims {
            reach: [Some(Target::Prop(id)); 2],
            ..Aims::default()
        };
        assert_at(in_company(aims, "LeftHand").position, place);
    }
}

#[test]
fn a_player_is_looked_in_the_face_and_aimed_at_in_the_chest() {
    for id in [2, OWN_ID] {
        let head = in_company(
            Aims {
                look: Some(Target::Player(id)),
                ..Aims::default()
            },
            "Head",
        );
        assert_at(head.rotation * DVec3::Y, DVec3::Y);
    }
    let wrist = in_company(
        Aims {
            aim: Some(Target::Player(2)),
            ..Aims::default()
        },
        "RightHand",
    )
    .position;
    assert_at(
        (wrist - shoulder(1.0)).normalize(),
        (DVec3::new(0.0, 0.6, 1.42) - shoulder(1.0)).normalize(),
    );
}
