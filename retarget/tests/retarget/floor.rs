//! What touches the floor in the file touches it on our body.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use whipcord_motion::Skeleton;
use whipcord_retarget::{JointMap, Model, Options};

use crate::draft::Draft;
use crate::support::*;

/// Our trunk's capsule is this thick.
const TRUNK_RADIUS: f64 = 0.15;

fn hips_height(draft: &Draft) -> f64 {
    Player::new(&draft.import()).joint("Hips", 0.0).position.z
}

#[test]
fn a_stout_figure_that_lies_on_its_back_lays_ours_on_the_floor() {
    let mut draft = Draft::plain();
    draft.skin(&[
        ("Spine", DVec3::new(0.0, 1.1, -0.6)),
        ("RightFoot", DVec3::X * -0.1),
    ]);
    // Its back is on the floor, in the floor, and 0.3 m above it.
    for (hips, above) in [(0.6, 0.0), (0.4, 0.0), (0.9, 0.3)] {
        draft.hold_hips(DVec3::Y * hips, DQuat::from_rotation_x(-FRAC_PI_2));
        let height = hips_height(&draft);
        assert!(
            (height - TRUNK_RADIUS - above).abs() < 0.01,
            "{hips}: {height}"
        );
    }
}

#[test]
fn jumping_and_swimming_keep_their_heights() {
    let mut draft = Draft::plain();
    for hips in [0.98, 1.5, 0.9, -0.3] {
        draft.hold_hips(DVec3::Y * hips, DQuat::IDENTITY);
        assert!((hips_height(&draft) - hips).abs() < 0.002, "{hips}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_knight_lies_on_the_floor_from_shared() {
    let (model, skeleton) = (
        Model::open(&shared("Knight.glb"), &shared("")).unwrap(),
        Skeleton::humanoid(),
    );
    let retargeter = model.retargeter(&skeleton, &JointMap::new()).unwrap();
    for clip in ["Lie_Idle", "Death_A", "Death_B", "Idle"] {
        let animation = retargeter
            .import(clip, &Options::default())
            .unwrap()
            .animation;
        let mut player = Player::new(&animation);
        let heights = skeleton
            .joints()
            .iter()
            .map(|joint| player.joint(&joint.name, animation.length()).position.z);
        let lowest = heights.fold(f64::MAX, f64::min);
        assert!((-0.05..0.09).contains(&lowest), "{clip}: {lowest}");
    }
}
