//! How bodies move, against textbook values.

use glam::DVec3;
use serde_json::json;

use super::{STEP, number, read, yard, yard_with};
use crate::stage::{assert_close, assert_near};

/// The origin, and a place near the corner of the world.
const PLACES: [f64; 2] = [0.0, 99_990.0];

#[test]
fn a_box_dropped_from_5_m_lands_after_1_01_s() {
    for at in PLACES {
        let mut stage = yard();
        stage.js(&format!("globalThis.b = box({at}, -{at}, 5); 0"));
        let dropped = stage.now();
        while number(&mut stage, "b.position.z") > 0.01 {
            stage.advance(STEP / 4.0);
            assert!(stage.now() < dropped + 2.0);
        }
        assert_near(stage.now() - dropped, 1.01, 0.02);
        stage.advance(2.0);
        assert_close(
            read(&mut stage, "b.position"),
            DVec3::new(at, -at, 0.0),
            0.05,
        );
        assert_near(number(&mut stage, "b.position.z"), 0.0, 0.001);
    }
}

#[test]
fn a_box_sliding_at_5_m_s_with_friction_0_5_stops_after_2_55_m() {
    for at in PLACES {
        for ground in ["0", "(slab(X, 0, 0, v(12, 4, 1)).friction = 0.5, 1)"] {
            let mut stage = yard();
            let source =
                format!("globalThis.b = box(X, 0, {ground}, v(1, 1, 0.4)); b.friction = 0.5");
            stage.js(&source.replace('X', &at.to_string()));
            stage.advance(1.0);
            stage.js("b.setVelocity(v(5, 0, 0))");
            stage.advance(2.0);
            assert_near(number(&mut stage, "b.position.x") - at, 2.55, 0.051);
        }
    }
}

#[test]
fn a_ball_bounces_to_the_square_of_its_bounce_times_its_height() {
    let mut stage = yard();
    stage.js("globalThis.b = box(0, 0, 5, 0.5, 'sphere'); b.bounce = 0.8");
    // It lands after 1.01 s, and rises for 0.8 of that.
    stage.advance(1.01 * 1.8);
    assert_near(number(&mut stage, "b.position.z"), 5.0 * 0.64, 0.15);
}

#[test]
fn every_shape_rests_on_the_floor_and_then_the_scripts_get_no_ticks() {
    for at in PLACES {
        let mut stage = yard();
        stage.js(&format!(
            "globalThis.all = ['box', 'sphere', 'cylinder', 'ramp'].map((shape, i) => box({at}, {at} - 3 * i, 1, 1, shape)); 0"
        ));
        stage.advance(4.0);
        for index in 0..4 {
            let wanted = DVec3::new(at, at - 3.0 * f64::from(index), 0.0);
            let position = read(&mut stage, &format!("all[{index}].position"));
            assert_close(position, wanted, 0.03);
            assert_near(position.z, 0.0, 0.001);
        }
        assert_eq!(stage.js("all.every((prop) => prop.sleeping)"), true);
        let ticks = stage.ticks();
        stage.advance(10.0);
        assert_eq!(stage.ticks(), ticks);
    }
}

#[test]
fn a_rolling_ball_comes_to_rest() {
    let mut stage = yard();
    stage.js("globalThis.b = box(0, 0, 0, 0.5, 'sphere'); b.setVelocity(v(3, 0, 0))");
    stage.advance(40.0);
    assert_eq!(
        stage.js("[b.sleeping, b.position.x > 5]"),
        json!([true, true])
    );
}

#[test]
fn nothing_tunnels_at_200_m_s() {
    for shape in ["box", "sphere", "cylinder", "ramp"] {
        for wall in [
            "slab(20, 0, 0, v(0.05, 9, 9))",
            "Object.assign(box(20, 0, 0, v(0.05, 9, 9)), { mass: 1e5 })",
        ] {
            let mut stage = yard();
            stage.js(&format!(
                "{wall}; globalThis.b = box(0, 0, 2, 0.1, '{shape}'); b.setVelocity(v(200, 0, 0));
                 globalThis.down = box(0, 30, 9, 0.1, '{shape}'); down.setVelocity(v(0, 0, -200))"
            ));
            for _ in 0..20 {
                stage.advance(STEP);
                assert!(
                    number(&mut stage, "b.position.x") < 20.1,
                    "{shape} at {wall}"
                );
                assert!(number(&mut stage, "down.position.z") > -0.1, "{shape}");
            }
        }
    }
}

#[test]
fn a_sleeper_wakes_when_its_support_moves_or_goes() {
    for support in ["slab", "box"] {
        for change in [
            "under.destroy()",
            "under.position = v(9, 0, 0)",
            "under.physics = 'none'",
            "under.visible = false",
        ] {
            let mut stage = yard();
            stage.js(&format!(
                "globalThis.under = {support}(0, 0, 0); globalThis.b = box(0, 0, 1); 0"
            ));
            stage.advance(2.0);
            assert_eq!(stage.js("b.sleeping"), true);
            assert_near(number(&mut stage, "b.position.z"), 1.0, 0.005);
            stage.js(&format!("{change}; 0"));
            stage.advance(1.0);
            assert_near(number(&mut stage, "b.position.z"), 0.0, 0.005);
        }
    }
}

#[test]
fn dimensions_dont_touch() {
    let mut stage = yard();
    stage.js("slab(0, 0, 0); globalThis.here = box(0, 0, 2);
         globalThis.there = Prop.spawn('shape:box', v(0, 0, 2), null, 1, 'rigid', 7); 0");
    stage.advance(2.0);
    assert_near(number(&mut stage, "here.position.z"), 1.0, 0.005);
    assert_near(number(&mut stage, "there.position.z"), 0.0, 0.005);
}

#[test]
fn the_edge_of_the_world_stops_a_body_and_no_client_is_refused() {
    let mut stage = yard();
    let a = stage.enter("a");
    stage.js("named('a').teleport(v(99980, 0, 0)); globalThis.b = box(99990, 0, 1); b.setVelocity(v(100, 0, 0))");
    stage.advance(4.0);
    assert_near(number(&mut stage, "b.position.x"), 100_000.0, 0.05);
    assert_eq!(stage.client(a).session.closed(), None);
}

#[test]
fn the_result_doesnt_depend_on_the_run_or_the_tick_rate() {
    let pile = |rate: u32| {
        let mut stage = yard_with(&format!(r#", "tickRate": {rate}"#), rate.into());
        stage.js(
            "for (let i = 0; i < 30; i++) box(Math.sin(i), Math.cos(3 * i), i, 0.8).setVelocity(v(0, 0, 0), v(i % 3, 2, 1))",
        );
        stage.advance(12.0);
        stage.js("Prop.all().map((prop) => [prop.position, prop.rotation])")
    };
    let first = pile(60);
    assert!(first[29][0]["z"].as_f64().unwrap() < 5.0);
    assert_eq!([pile(60), pile(20)], [first.clone(), first]);
}

#[test]
fn too_many_awake_bodies_slow_down_and_the_log_says_so_once() {
    let mut stage = yard_with(r#", "tickRate": 5"#, 1);
    stage.js("for (let i = 0; i < 700; i++) globalThis.b = box(i % 30 * 2, Math.floor(i / 30) * 2, 500); 0");
    stage.advance(2.01);
    // Six of each tick's twelve steps fit.
    assert_near(number(&mut stage, "b.velocity.z"), -9.81, 0.01);
    let lines = stage.lines();
    let warnings = lines
        .iter()
        .filter(|line| line.contains("700 rigid props are awake"));
    assert_eq!(warnings.count(), 1, "{lines:?}");
}

#[test]
fn bodies_spawned_in_one_place_come_out_a_few_at_a_time() {
    let mut stage = yard();
    stage.js("globalThis.all = Array.from({ length: 40 }, () => box(0, 0, 10)); 0");
    let left = "all.filter((prop) => prop.position.z == 10).length";
    stage.advance(2.0 * STEP);
    assert_eq!(stage.js(left), 36);
    stage.advance(10.0);
    assert_eq!(stage.js(left), 0);
}

#[test]
fn sticks_that_cross_in_one_place_dont_all_come_out_at_once() {
    let mut stage = yard();
    stage.js(
        "const angle = () => Math.random() * 360;
         globalThis.all = Array.from({ length: 1000 }, () =>
           Prop.spawn('shape:box', v(0, 0, 10), v(angle(), angle(), angle()), v(0.01, 0.01, 4), 'rigid')); 0",
    );
    stage.advance(1.5 * STEP);
    let moved = number(
        &mut stage,
        "all.filter((prop) => prop.position.z != 10).length",
    );
    assert!((128.0..200.0).contains(&moved), "{moved}");
}

#[test]
fn scenery_that_changes_between_the_last_body_and_a_new_one_is_taken_in() {
    let mut stage = yard();
    stage.js("slab(0, 0, 0, 2); box(0, 0, 3); 0");
    stage.advance(2.0);
    stage.js(
        "for (const prop of Prop.all().reverse()) { prop.destroy(); World.groundHeight(v(0, 0, 0)) }
         slab(9, 0, 0, 2); globalThis.boxes = [box(0, 0, 3), box(9, 0, 3)]; 0",
    );
    stage.advance(2.0);
    assert_near(number(&mut stage, "boxes[0].position.z"), 0.0, 0.005);
    assert_near(number(&mut stage, "boxes[1].position.z"), 2.0, 0.005);
}

#[test]
fn the_largest_collider_lands_on_the_floor() {
    let mut stage = yard();
    stage.js(
        "globalThis.b = box(0, 0, 1); b.collider = { shape: 'box', size: v(1000, 1000, 1000) }; 0",
    );
    stage.advance(3.0);
    assert_near(number(&mut stage, "b.position.z"), 0.0, 0.01);
}
