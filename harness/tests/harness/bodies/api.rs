//! The calls on a rigid prop.

use glam::DVec3;
use serde_json::json;
use whipcord_scripting_boundary::Command;

use super::{number, read, yard};
use crate::stage::{Language, Props, Stage, assert_close, assert_near, vector};

#[test]
fn an_impulse_of_10_on_2_kg_gives_5_m_s_at_once() {
    for language in Language::BOTH {
        let mut stage = yard();
        let velocity = stage.run(language, language.pick(
            "globalThis.b = box(0, 0, 50); b.mass = 2; b.applyImpulse(v(10, 0, 0)); b.velocity",
            "b = Prop.spawn('shape:box', { x = 0, y = 0, z = 50 }, nil, 1, 'rigid') b.mass = 2 b:applyImpulse({ x = 10, y = 0, z = 0 }) return b.velocity",
        ));
        assert_close(vector(&velocity), DVec3::X * 5.0, 1e-9);
        stage.advance(1.001);
        assert_near(number(&mut stage, "Prop.all()[0].position.x"), 5.0, 1e-6);
    }
}

#[test]
fn the_default_mass_is_woods_and_an_impulse_off_centre_turns_it() {
    let mut stage = yard();
    // A cubic metre of wood weighs 600 kg, and a cube's moment of inertia is m · a² / 6.
    stage.js(
        "globalThis.b = box(0, 0, 50); b.applyImpulse(v(600, 0, 0), v(0, 0, 51), v(0, 0, 100))",
    );
    assert_close(read(&mut stage, "b.velocity"), DVec3::X, 1e-9);
    assert_close(
        read(&mut stage, "b.angularVelocity"),
        DVec3::new(0.0, 3.0, 1.0),
        1e-9,
    );
    assert_eq!(
        stage.js("[b.mass, b.friction, b.bounce]"),
        json!([0, 0.6, 0.1])
    );
}

#[test]
fn speeds_stay_within_their_limits_whatever_the_impulse_and_the_mass() {
    let mut stage = yard();
    stage.js("globalThis.b = box(0, 0, 5); b.mass = 1e-300; b.applyImpulse(v(1e12, 0, 0), v(1e5, 1e5, 1e5))");
    for seconds in [0.0, 0.1] {
        stage.advance(seconds);
        assert_near(read(&mut stage, "b.velocity").length(), 200.0, 0.01);
        assert_near(read(&mut stage, "b.angularVelocity").length(), 100.0, 1.0);
    }
}

fn error(stage: &mut Stage, source: &str) -> String {
    let caught = stage.js(&format!(
        "try {{ {source}; 'nothing' }} catch (error) {{ String(error) }}"
    ));
    caught.as_str().unwrap().to_owned()
}

#[test]
fn bad_arguments_throw_and_change_nothing() {
    let mut stage = yard();
    stage.js("globalThis.b = box(0, 0, 0); 0");
    for (source, start, words) in [
        ("b.mass = 100001", "RangeError", "from 0 to 100000"),
        ("b.friction = -1", "RangeError", "from 0 to 2"),
        ("b.bounce = 1.1", "RangeError", "from 0 to 1"),
        ("b.setVelocity(v(150, 150, 0))", "RangeError", "200 m/s"),
        (
            "b.setVelocity(v(1, 0, 0), v(0, 101, 0))",
            "RangeError",
            "100 rad/s",
        ),
        ("b.applyImpulse(v(NaN, 0, 0))", "", "impulse.x"),
        ("b.launch(v(201, 0, 0))", "RangeError", "200 m/s"),
        ("b.glideTo(v(1, 0, 0))", "TypeError", "can't glide"),
        (
            "b.followPath([{ ms: 9, position: v(1, 0, 0) }])",
            "TypeError",
            "can't glide",
        ),
    ] {
        let error = error(&mut stage, source);
        assert!(
            error.starts_with(start) && error.contains(words),
            "{source}: {error}"
        );
    }
    assert_eq!(read(&mut stage, "b.velocity"), DVec3::ZERO);
}

#[test]
fn the_methods_return_false_on_a_prop_without_a_body() {
    let mut stage = yard();
    stage.js(
        "globalThis.calls = (p) => [p.applyImpulse(v(1, 0, 0)), p.setVelocity(v(1, 0, 0)), p.wake(), p.sleep(), p.resetPhysics()]; 0",
    );
    assert_eq!(stage.js("calls(box(0, 0, 0))"), json!(vec![true; 5]));
    for prop in [
        "slab(5, 0, 0)",
        "Prop.spawn('barrel', v(9, 0, 0), null, 1, 'rigid')",
        "((b) => (b.destroy(), b))(box(0, 9, 0))",
    ] {
        assert_eq!(stage.js(&format!("calls({prop})")), json!(vec![false; 5]));
    }
}

#[test]
fn an_edition_1_prop_has_no_body() {
    let mut stage = Stage::new();
    let old = "globalThis.b = Prop.spawn('shape:box', { x: 0, y: 0, z: 5 }, null, 1, 'rigid'); b.velocity = 'mine';
               [b.mass ?? null, b.velocity, b.wake(), b.glideTo({ x: 1, y: 0, z: 5 })]";
    assert_eq!(stage.js(old), json!([null, "mine", false, true]));
    stage.advance(1.0);
    assert_eq!(read(&mut stage, "b.position"), DVec3::new(1.0, 0.0, 5.0));
}

#[test]
fn launch_sets_the_velocity_and_placing_it_takes_that_away() {
    let mut stage = yard();
    let launch =
        "globalThis.b = box(0, 0, 0); b.launch(v(3, 0, 9.81), { spin: v(0, 0, 2) }); b.position";
    assert_eq!(read(&mut stage, launch), DVec3::ZERO);
    stage.advance(1.001);
    assert_close(
        read(&mut stage, "b.position"),
        DVec3::new(3.0, 0.0, 4.905),
        0.05,
    );
    assert_near(number(&mut stage, "b.angularVelocity.z"), 2.0, 0.05);
    assert_eq!(
        read(&mut stage, "b.position = v(0, 9, 9); b.velocity"),
        DVec3::ZERO
    );
    stage.advance(0.5);
    assert_eq!(
        read(&mut stage, "b.resetPhysics(); b.position"),
        DVec3::ZERO
    );
    assert_eq!(read(&mut stage, "b.velocity"), DVec3::ZERO);
}

#[test]
fn it_sleeps_in_the_air_or_on_the_floor_until_it_is_woken() {
    for (height, wait) in [(9.0, 0.0), (9.0, 0.5), (0.0, 0.0), (0.0, 0.1)] {
        let mut stage = yard();
        stage.js(&format!("globalThis.b = box(0, 0, {height}); 0"));
        stage.advance(wait);
        let stopped = read(&mut stage, "b.sleep(); b.position");
        for seconds in [0.05, 2.0] {
            stage.advance(seconds);
            assert_eq!(stage.js("b.sleeping"), true, "{height} m, {wait} s");
            assert_eq!(read(&mut stage, "b.position"), stopped);
        }
        assert_eq!(stage.js("[b.wake(), b.sleeping]"), json!([true, false]));
        stage.advance(3.0);
        assert_near(number(&mut stage, "b.position.z"), 0.0, 0.005);
        assert_eq!(stage.js("b.sleeping"), true);
    }
}

#[test]
fn changing_physics_starts_and_stops_the_body_where_it_is() {
    let mut stage = yard();
    let a = stage.enter("a");
    stage.js("globalThis.b = slab(20, 0, 50); b.glideTo(v(30, 0, 50), null, { ms: 2000, ease: 'linear' })");
    stage.advance(1.0);
    stage.js("b.physics = 'rigid'");
    stage.advance(1.0);
    let frozen = read(&mut stage, "b.physics = 'static'; b.position");
    assert_close(frozen, DVec3::new(25.0, 0.0, 45.1), 0.2);
    stage.advance(1.0);
    assert_eq!(read(&mut stage, "b.position"), frozen);
    assert_eq!(stage.scene(a).props().next().unwrap().position, frozen);
}

#[test]
fn the_limit_refuses_one_more_and_a_stop_gives_it_all_back() {
    let mut stage = yard();
    // Those without a collider count too, and are quick to make.
    let fill = "for (let i = 0; i < 5000; i++) Prop.spawn('barrel', { x: i, y: 0, z: 0 }, null, 1, 'rigid'); 0";
    stage.js(fill);
    for source in ["box(0, 0, 0)", "slab(0, 0, 0).physics = 'rigid'"] {
        assert!(error(&mut stage, source).contains("already has 5000 rigid props"));
    }
    stage.js("Prop.all()[0].destroy(); box(0, 0, 900); 0");
    stage.command(Command::Stop("js".into()));
    stage.advance(0.1);
    let ticks = stage.ticks();
    stage.advance(1.0);
    assert_eq!((stage.hub.prop_count(), stage.ticks()), (0, ticks));
    stage.run(
        Language::Lua,
        "Prop.spawn('shape:box', Vector3.zero(), nil, 1, 'rigid')",
    );
}
