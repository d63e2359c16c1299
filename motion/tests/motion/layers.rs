//! Override and additive layers.

use whipcord_motion::{Animation, Easing, Fade, Key};

use crate::scene::*;

fn lifting(lift: f64, joints: &[(&str, f64)]) -> Animation {
    Animation::new(vec![Key {
        lift: Some(lift),
        ..bent(joints).keys.remove(0)
    }])
}

#[test]
fn higher_layers_take_their_weight_first() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", -90.0)]), 0.0, 0.0);
    scene.layer(lifting(1.0, &[("Head", 100.0)]), 70.0);
    scene.layer(lifting(0.5, &[("Head", 20.0)]), 70.0);
    scene.layer(lifting(-2.0, &[("Head", -50.0)]), 100.0);
    assert_close(scene.bend("Head", 0.0), 0.7 * 100.0 + 0.3 * 20.0);
    assert_close(scene.lift(0.0), 0.7 + 0.3 * 0.5);
}

#[test]
fn the_weight_left_over_goes_to_the_pose_beneath() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", -40.0)]), 0.0, 0.0);
    scene.layer(bent(&[("Head", 100.0)]), 20.0);
    scene.layer(bent(&[("Head", 50.0)]), 30.0);
    assert_close(
        scene.bend("Head", 0.0),
        0.2 * 100.0 + 0.3 * 50.0 - 0.5 * 40.0,
    );
}

#[test]
fn weight_is_used_up_joint_by_joint() {
    let mut scene = Scene::new();
    scene.layer(bent(&[("Head", 10.0)]), 100.0);
    scene.layer(bent(&[("Head", 50.0), ("Neck", 30.0)]), 100.0);
    assert_close(scene.bend("Head", 0.0), 10.0);
    assert_close(scene.bend("Neck", 0.0), 30.0);
}

#[test]
fn a_mask_keeps_a_layer_to_its_subtrees_and_lift_goes_with_the_hips() {
    for additive in [false, true] {
        let mut scene = Scene::new();
        let [parts, whole] = [&["Neck", "LeftLeg"][..], &["Hips"]]
            .map(|roots| Some(scene.poser.skeleton().subtrees(roots.iter().copied())));
        let joints = ["Spine4", "Neck", "Head", "LeftFoot", "RightFoot"];
        let layer = scene.layer(lifting(0.5, &joints.map(|joint| (joint, 30.0))), 100.0);
        (layer.mask, layer.additive) = (parts, additive);
        assert_eq!(
            joints.map(|joint| scene.bend(joint, 0.0).round()),
            [0.0, 30.0, 30.0, 30.0, 0.0]
        );
        assert_close(scene.lift(0.0), 0.0);
        scene.state.layers[0].mask = whole;
        assert_close(scene.lift(0.0), 0.5);
    }
}

#[test]
fn an_additive_layer_goes_on_after_every_override_whatever_its_priority() {
    let mut scene = Scene::new();
    scene
        .layer(
            Animation::new(vec![key(0.0, &[("Head", [0.0, 0.0, 80.0])])]),
            25.0,
        )
        .additive = true;
    scene.layer(bent(&[("Head", 50.0)]), 100.0);
    assert_turn(
        scene.turn("Head", 0.0),
        matrix([0.0, 0.0, 20.0]) * matrix([50.0, 0.0, 0.0]),
    );
}

#[test]
fn each_easing_has_its_pace() {
    use Easing::*;
    for (easing, at_a_quarter) in [
        (Linear, 16.0),
        (EaseIn, 4.0),
        (EaseOut, 28.0),
        (EaseInOut, 10.0),
        (Step, 0.0),
    ] {
        let mut scene = Scene::new();
        scene.layer(bent(&[("Head", 100.0)]), 0.0).weight = Fade {
            from: 20.0,
            to: 84.0,
            start: 10.0,
            duration: 4.0,
            easing,
        };
        for (time, degrees) in [
            (0.0, 20.0),
            (11.0, 20.0 + at_a_quarter),
            (14.0, 84.0),
            (99.0, 84.0),
        ] {
            assert_close(scene.bend("Head", time), degrees);
        }
    }
}
