//! Bodies doing everything at once, with numbers drawn from the whole of each range.

use fastrand::Rng;
use glam::{DVec2, DVec3};
use whipcord_motion::{
    Aims, Animation, Blend, EventKind, Key, LashTrack, Playhead, PropKind, PropSetting, Skeleton,
    SkeletonSpec, Stance, Target, TimedEvent, TrackSpace, Transform,
};

use crate::scene::*;

const JOINTS: [&str; 8] = [
    "Hips",
    "Spine2",
    "Neck",
    "Head",
    "RightArm",
    "RightForeArm",
    "LeftArm",
    "Tail",
];

/// Within `±limit`, and often on an edge, at zero or next to it.
fn awkward(random: &mut Rng, limit: f64) -> f64 {
    let share = [
        0.0,
        1.0,
        0.5,
        0.25,
        1e-160,
        5e-324,
        random.f64(),
        random.f64(),
    ][random.usize(..8)];
    if random.bool() {
        share * limit
    } else {
        -share * limit
    }
}

fn triple(random: &mut Rng, limit: f64) -> [f64; 3] {
    [(); 3].map(|()| awkward(random, limit))
}

fn random_key(random: &mut Rng, time: f64) -> Key {
    let pose = (0..random.usize(..5)).map(|nth| {
        (
            JOINTS[nth * 2 + random.usize(..2)].into(),
            triple(random, 720.0),
        )
    });
    let pose = pose.collect();
    let mut prop = vec![
        (PropSetting::Hand, f64::from(random.u8(..2))),
        (PropSetting::Curl, awkward(random, 540.0)),
        (PropSetting::Shape, awkward(random, 1.0).abs()),
        (PropSetting::Twist, awkward(random, 180.0)),
    ];
    prop.retain(|_| random.bool());
    let lash = (0..random.usize(..12).saturating_sub(7))
        .map(|_| triple(random, 20.0))
        .collect();
    Key {
        time,
        pose,
        lift: random.bool().then(|| awkward(random, 2.0)),
        prop,
        lash,
        mesh: None,
    }
}

fn random_animation(random: &mut Rng) -> Animation {
    let mut times = vec![0.0];
    times.extend((0..random.usize(..5)).map(|_| awkward(random, 60.0).abs()));
    times.sort_by(f64::total_cmp);
    times.dedup();
    let lash_track = (random.u8(..4) == 0).then(|| LashTrack {
        rate: between(random, 1.0, 60.0),
        length: between(random, 0.1, 6.0),
        frames: (0..random.usize(1..5))
            .map(|_| (0..6).map(|_| awkward(random, 360.0)).collect())
            .collect(),
        space: random.bool().then_some(TrackSpace::Body),
    });
    Animation {
        keys: times
            .into_iter()
            .map(|time| random_key(random, time))
            .collect(),
        blend: [Blend::Spline, Blend::Smooth, Blend::Linear][random.usize(..3)],
        looped: random.bool(),
        events: vec![TimedEvent {
            time: 0.0,
            kind: EventKind::Sound,
            name: "crack".into(),
            joint: None,
            scale: None,
        }],
        lash_track,
    }
}

pub fn random_scene(random: &mut Rng) -> Scene {
    let mut spec = SkeletonSpec::humanoid();
    if random.u8(..4) == 0 {
        spec.joints.iter_mut().for_each(|joint| {
            joint.offset = if random.bool() {
                triple(random, 5.0)
            } else {
                [0.0; 3]
            }
        });
    }
    let mut scene = Scene::with_skeleton(Skeleton::new(&spec).unwrap()).holding(PropKind::Whip);
    scene.stance = Stance {
        position: triple(random, 1e5).into(),
        heading: awkward(random, 360.0),
        speed: awkward(random, 10.0).abs(),
        stride: awkward(random, 1.0).abs(),
    };
    if random.bool() {
        scene.set_pose(random_animation(random));
    }
    for nth in 0..random.u8(..4) {
        scene
            .play(
                random_animation(random),
                f64::from(nth),
                awkward(random, 10.0).abs(),
            )
            .upper_body = random.bool();
    }
    for _ in 0..random.u8(..4) {
        let place = |random: &mut Rng, nth: u8| DVec2::new(f64::from(nth), awkward(random, 1e6));
        let members = (0..random.u8(1..4))
            .map(|nth| (random_animation(random), place(random, nth)))
            .collect();
        let mut playing = scene.define_blend(members);
        playing.head = Playhead {
            start: 0.0,
            offset: awkward(random, 1e9).abs(),
            speed: awkward(random, 10.0),
        };
        playing.set_blend(&scene.library, 1.0, place(random, 1));
        scene
            .layer_of(playing, awkward(random, 100.0).abs())
            .additive = random.bool();
    }
    let joints = scene.body(0.0).joints;
    let [look, aim, right, left] = [(); 4].map(|()| {
        let near = joints[random.usize(..joints.len())].position;
        random
            .bool()
            .then(|| Target::Point(near + DVec3::from(triple(random, 1.0))))
    });
    scene.state.aims = Aims {
        look,
        aim,
        reach: [right, left],
    };
    scene
}

#[test]
fn no_valid_input_gives_a_nan_or_a_rotation_that_scales() {
    for seed in 0..1500 {
        let mut scene = random_scene(&mut Rng::with_seed(seed));
        for now in [0.0, 5e-324, 1.0, 2.5, 61.0, 1e9] {
            let body = scene.body(now);
            let is_sound =
                |joint: &Transform| joint.position.is_finite() && joint.rotation.is_normalized();
            assert!(body.joints.iter().all(is_sound), "seed {seed} at {now}");
            assert!(
                body.lash.iter().all(|point| point.is_finite()),
                "seed {seed} at {now}"
            );
            let holding = body.holding.unwrap();
            assert!(
                holding.axes.is_finite() && holding.prop.physics.curl.abs() <= 540.001,
                "seed {seed} at {now}"
            );
        }
    }
}

#[test]
fn a_pose_does_not_depend_on_what_the_poser_did_before() {
    for seed in 0..100 {
        let [mut fresh, mut used] = [(); 2].map(|()| random_scene(&mut Rng::with_seed(seed)));
        let mut body = used.body(7.0);
        used.pose_into(&(), 0.3, &mut body);
        used.pose_into(&(), 2.5, &mut body);
        let expected = fresh.body(2.5);
        assert_eq!(
            (body.joints, body.holding, body.lash),
            (expected.joints, expected.holding, expected.lash)
        );
    }
}
