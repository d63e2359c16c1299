use glam::DVec3;
use serde_json::json;
use whipcord_motion::{Animation, Skeleton};
use whipcord_studio_edits::Playback;
use whipcord_studio_edits::lash::{Design, Keys, Lash, LashResult, Method, Simulation};

use crate::support::{apply, refusal, strike, whip};

fn make(method: Method) -> LashResult {
    Lash::new(method, whip())
        .make(&strike(), &Skeleton::humanoid())
        .unwrap()
}

/// The vector from the handle's tip to the lash's tip.
fn extent(animation: &Animation, time: f64) -> DVec3 {
    let lash = Playback::new(animation, whip(), &Skeleton::humanoid())
        .at(time)
        .lash;
    lash[lash.len() - 1] - lash[0]
}

#[test]
fn a_designed_lash_straightens_in_the_direction_that_is_asked_for() {
    let mut design = Design::default();
    design.throw_toward = Some([0.0, 2.0, 0.0]);
    let made = make(Method::Designed(design));
    let throw = made.throw.unwrap();
    assert!((0.8..=1.0).contains(&throw.fastest), "{throw:?}");
    let extent = extent(&made.edited.animation, throw.straight);
    assert!(extent.distance(DVec3::Y * 1.6) < 0.15, "{extent}");
}

#[test]
fn a_keyed_lash_points_where_its_key_aims() {
    let keys =
        Keys::from_json(json!({ "space": "body", "keys": [{ "time": 0, "up": 90 }] })).unwrap();
    let extent = extent(&make(Method::Keyed(keys)).edited.animation, 0.5);
    assert!(extent.abs_diff_eq(DVec3::Z * 1.6, 1e-6), "{extent}");
}

#[test]
fn the_settings_that_a_simulation_chose_give_the_same_track_again() {
    let searched = make(Method::Simulated(Simulation::default()));
    let tuning = searched.tuning.unwrap();
    let repeated = make(Method::Simulated(tuning.settings));
    assert_eq!((tuning.tried, repeated.tuning.unwrap().tried), (12, 1));
    assert_eq!(repeated.edited.animation, searched.edited.animation);
}

#[test]
fn a_new_lash_replaces_the_old_one() {
    let tracked = make(Method::Designed(Design::default())).edited.animation;
    let keyed = apply(&Lash::new(Method::KeyLashes, whip()), &tracked).animation;
    assert!(keyed.lash_track.is_none() && keyed.keys.iter().all(|key| key.lash.len() == 12));
    assert_eq!(
        apply(&Lash::new(Method::None, None), &keyed).animation,
        strike()
    );
}

#[test]
fn only_a_whip_can_have_a_lash() {
    let error = refusal(&Lash::new(Method::KeyLashes, None), &strike());
    assert!(error.to_string().starts_with("only a whip has a lash"));
}
