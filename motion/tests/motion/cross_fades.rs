//! `playAnimation` fading in, over and out.

use crate::scene::*;

#[test]
fn an_animation_eases_in_and_out_over_its_fade() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", 64.0)]), 1.0, 2.0).ends = Some(5.0);
    for (time, degrees) in [
        (0.5, 0.0),
        (1.5, 10.0),
        (2.0, 32.0),
        (4.0, 64.0),
        (5.5, 54.0),
        (7.0, 0.0),
    ] {
        assert_close(scene.bend("Head", time), degrees);
    }
    assert!(scene.state.action(4.9).is_some() && scene.state.action(5.0).is_none());
}

#[test]
fn without_a_fade_it_is_all_there_at_once_and_gone_at_once() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", 64.0)]), 1.0, 0.0).ends = Some(2.0);
    assert_close(scene.bend("Head", 1.0), 64.0);
    assert_close(scene.bend("Head", 2.0), 0.0);
}

#[test]
fn one_stopped_while_fading_in_falls_from_where_it_was() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", 64.0)]), 0.0, 2.0).ends = Some(1.0);
    assert_close(scene.bend("Head", 1.0), 32.0);
    assert_close(scene.bend("Head", 2.0), 16.0);
}

#[test]
fn a_shared_joint_goes_from_one_to_the_other_and_the_rest_fade_alone() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", 40.0), ("RightLeg", -64.0)]), 0.0, 0.0);
    scene.play(bent(&[("Head", 104.0), ("LeftLeg", -64.0)]), 1.0, 1.0);
    for (joint, degrees) in [("Head", 50.0), ("RightLeg", -54.0), ("LeftLeg", -10.0)] {
        assert_close(scene.bend(joint, 1.25), degrees);
    }
}

#[test]
fn a_shared_joint_never_dips_toward_rest_however_fast_animations_replace_each_other() {
    for gap in [1.5, 0.5, 0.3] {
        let mut scene = Scene::new();
        scene.play(bent(&[("Head", 60.0)]), 0.0, 0.0);
        for nth in 1..=3 {
            let began = f64::from(nth) * gap;
            scene.play(bent(&[("Head", 60.0)]), began, 1.0);
            for step in 0..20 {
                let now = began + f64::from(step) / 20.0 * if nth < 3 { gap } else { 1.2 };
                scene
                    .state
                    .actions
                    .retain(|action| action.ends.is_none_or(|ends| now < ends + action.fade_out));
                assert_close(scene.bend("Head", now), 60.0);
            }
        }
    }
}

#[test]
fn one_replaced_as_it_begins_never_shows() {
    let mut scene = Scene::new();
    scene.play(bent(&[("Head", 60.0)]), 0.0, 1.0);
    scene.play(bent(&[]), 0.0, 1.0);
    assert_close(scene.bend("Head", 0.5), 0.0);
}
