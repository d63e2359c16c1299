use glam::DVec3;
use serde_json::{Value as Json, from_value, json};
use whipcord_motion::{Animation, Blend, Collide, PhysicalProp, Skeleton, Stance};
use whipcord_studio_edits::Playback;
use whipcord_studio_edits::check::{Landing, check, first_hit};
use whipcord_studio_edits::lash::{Lash, LashResult, Method};

use crate::support::*;

fn designed(animation: &Animation, prop: Option<PhysicalProp>, settings: Json) -> LashResult {
    let lash = Lash::new(Method::Designed(from_value(settings).unwrap()), prop);
    lash.make(animation, &Skeleton::humanoid()).unwrap()
}

fn lash_at(animation: &Animation, time: f64) -> Vec<DVec3> {
    Playback::new(animation, whip(), &Skeleton::humanoid())
        .posed(time)
        .lash
}

fn smooth(keys: &[(f64, f64)]) -> Animation {
    Animation {
        blend: Blend::Smooth,
        ..arm(keys)
    }
}

fn swing() -> Animation {
    smooth(&[(0.0, 20.0), (0.8, 160.0), (1.0, 40.0), (2.0, 20.0)])
}

#[test]
fn every_throw_is_found_and_straightens_the_lash_but_a_fast_wind_up_is_none() {
    // The third strike follows a wind-up that is nearly as fast as itself.
    let keys = [
        (0.0, 20.0),
        (1.0, 160.0),
        (1.2, 40.0),
        (2.4, 160.0),
        (2.65, 40.0),
        (3.75, 40.0),
        (4.0, 160.0),
        (4.2, 20.0),
        (5.0, 20.0),
    ];
    for looped in [false, true] {
        let made = designed(
            &Animation {
                looped,
                ..smooth(&keys)
            },
            whip(),
            json!({}),
        );
        assert_eq!(made.throws.len(), 3, "{:?}", made.throws);
        for (throw, middle) in made.throws.iter().zip([1.1, 2.525, 4.1]) {
            assert!((throw.fastest - middle).abs() < 0.02, "{throw:?}");
            let lash = lash_at(&made.edited.animation, throw.straight);
            assert!(lash[0].distance(lash[12]) > 0.95 * 1.6, "{throw:?}");
        }
        assert_eq!(made.throw, Some(made.throws[2]));
    }
}

#[test]
fn a_throw_ahead_hits_someone_who_stands_there() {
    let (lashed, skeleton) = (
        designed(&swing(), whip(), json!({})).edited.animation,
        Skeleton::humanoid(),
    );
    let standing = |x: f64, y: f64| Stance {
        position: DVec3::new(x, y, 0.0),
        ..Stance::default()
    };
    let hit = |victim| first_hit(&lashed, whip().unwrap(), &skeleton, victim);
    assert!(hit(standing(0.0, 1.8)).is_some_and(|time| (0.85..1.15).contains(&time)));
    // The arm, the handle and the lash together are 2.7 m long.
    assert_eq!(
        [hit(standing(0.0, 3.0)), hit(standing(1.2, 1.8))],
        [None; 2]
    );
}

#[test]
fn the_tip_lands_on_a_chosen_point_and_one_out_of_reach_gets_a_warning() {
    let skeleton = Skeleton::humanoid();
    for point in [
        [0.0, 2.0, 1.3],
        [0.0, 1.6, 1.3],
        [-0.8, 1.4, 1.6],
        [1.0, 1.5, 0.5],
        [0.0, 1.5, 2.4],
    ] {
        let made = designed(&swing(), whip(), json!({ "crackAt": point }));
        let (lashed, point) = (&made.edited.animation, DVec3::from(point));
        let tip = lash_at(lashed, made.throws[0].straight + 0.025)[12];
        assert!(
            tip.distance(point) < 0.05 && made.edited.warnings.is_empty(),
            "{point}: {tip}"
        );
        let crack = check(lashed, whip(), &skeleton).lash.unwrap().crack;
        let landing = Landing::of(lashed, whip().unwrap(), &skeleton, crack).unwrap();
        assert!(landing.at.distance(point) < 0.05, "{point}: {landing:?}");
    }
    let far = designed(&swing(), whip(), json!({ "crackAt": [0, 5, 1] }));
    assert!(
        far.edited.warnings[0].contains("misses its point by 2."),
        "{:?}",
        far.edited.warnings
    );
}

/// How far the lash is inside the trunk, the head and the legs at its worst frame, in metres.
fn deepest(animation: &Animation) -> f64 {
    let skeleton = Skeleton::humanoid();
    let (mut playback, mut deepest) = (Playback::new(animation, whip(), &skeleton), 0.0_f64);
    for frame in 0..(animation.length() * 40.0) as u32 {
        let frame = playback.posed(f64::from(frame) / 40.0);
        for limb in skeleton
            .limbs()
            .iter()
            .filter(|limb| !skeleton.joints()[limb.from].name.contains("Arm"))
        {
            let along = |from: DVec3, to: DVec3| {
                (0..=20).map(move |step| from.lerp(to, f64::from(step) / 20.0))
            };
            for point in frame
                .lash
                .windows(2)
                .flat_map(|ends| along(ends[0], ends[1]))
            {
                let axis = along(
                    frame.joints[limb.from].position,
                    frame.joints[limb.to].position,
                );
                deepest = axis
                    .map(|own| limb.radius - own.distance(point))
                    .fold(deepest, f64::max);
            }
        }
    }
    deepest
}

#[test]
fn a_lash_goes_round_the_body_unless_the_whip_collides_with_nothing() {
    let mut ghostly = whip().unwrap();
    ghostly.physics.collide = Collide::Nothing;
    // The hand goes across the chest and back, and then a strike is aimed through the body.
    let across =
        |time: f64, turn: f64| json!({ "time": time, "pose": { "RightArm": [70, 0, turn] } });
    let dragged = patched(
        &arm(&[(0.0, 0.0)]),
        json!([across(0.0, -150.0), across(1.5, 130.0), across(3.0, -150.0)]),
    );
    let over_the_head = patched(
        &swing(),
        json!([{ "time": 0.8, "pose": { "RightArm": [165, 0, 0], "Spine": [0, 0, 0] } }]),
    );
    for (animation, settings) in [
        (
            dragged,
            json!({ "throwAt": 0.7, "crackAt": [-0.6, -0.9, 1.1] }),
        ),
        (over_the_head, json!({ "crackAt": [-0.3, -0.8, 1.0] })),
    ] {
        let [through, round] = [Some(ghostly), whip()].map(|prop| {
            deepest(
                &designed(&animation, prop, settings.clone())
                    .edited
                    .animation,
            )
        });
        assert!(
            through > 0.05 && round < 0.005,
            "{settings}: {through} without the body, and {round} with it"
        );
    }
}
