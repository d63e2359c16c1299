//! Characters, gliding props and lashes push bodies.

use glam::{DVec2, DVec3};
use whipcord_harness::LinkConditions;

use super::{STEP, number, read, yard};
use crate::stage::{Stage, assert_close, assert_near, vector};

#[test]
fn a_walker_wakes_a_box_and_pushes_it_along() {
    for link in [LinkConditions::LOOPBACK, LinkConditions::AVERAGE] {
        let mut stage = yard();
        let a = stage.join("a", link);
        stage.js("named('a').teleport(v(0, 0, 0)); globalThis.b = box(9, 0, 0); 0");
        stage.advance(2.0);
        assert_eq!(stage.js("b.sleeping"), true);
        stage.act(a, |session, now| session.walk(now, DVec2::X * 2.0));
        for _ in 0..80 {
            stage.advance(0.1);
            assert!(read(&mut stage, "b.velocity").length() < 3.5);
        }
        assert!(number(&mut stage, "b.position.x") > 10.5, "{link:?}");
        stage.act(a, |session, now| session.walk(now, DVec2::ZERO));
        stage.advance(3.0);
        let ticks = stage.ticks();
        stage.advance(2.0);
        assert_eq!(stage.ticks(), ticks);
    }
}

#[test]
fn a_teleport_flings_nothing() {
    let mut stage = yard();
    stage.enter("a");
    stage.js(
        "named('a').teleport(v(-1, 0, 0)); globalThis.b = box(0, 0, 0, 0.8); b.mass = 1;
         globalThis.wall = slab(0, -1.5, 0); 0",
    );
    stage.advance(2.0);
    for teleport in [
        "named('a').teleport(v(0.8, 0, 0))",
        "wall.position = v(0, 1, 0); wall.glideTo(v(0, 1.1, 0))",
        "wall.followPath([{ ms: 100, position: v(0, 1.1, 0) }, { ms: 100.1, position: v(0, -0.95, 0) }])",
    ] {
        stage.js(teleport);
        stage.advance(1.0);
        assert_close(read(&mut stage, "b.position"), DVec3::ZERO, 0.005);
    }
}

#[test]
fn a_gliding_prop_pushes_a_sleeper_and_lifts_what_stands_on_it() {
    let mut stage = yard();
    stage.js(
        "globalThis.pushed = box(0, 0, 0); globalThis.ram = slab(-3, 0, 0);
         globalThis.lift = slab(0, 9, 0, v(3, 3, 0.5)); globalThis.rider = box(0, 9, 0.5); 0",
    );
    stage.advance(2.0);
    stage.js("ram.glideTo(v(4, 0, 0), null, { ms: 7000, ease: 'linear' }); lift.glideTo(v(2, 9, 3), null, { ms: 7000 })");
    stage.advance(9.0);
    // It slides on for v² / (2 · μ · g) after the ram stops.
    assert_close(read(&mut stage, "pushed.position"), DVec3::X * 5.085, 0.05);
    assert_close(
        read(&mut stage, "rider.position"),
        DVec3::new(2.0, 9.0, 3.5),
        0.05,
    );
    let ticks = stage.ticks();
    stage.advance(2.0);
    assert_eq!(stage.ticks(), ticks);
}

/// A straight 2 m lash sweeps 160° in a sixth of a second, 1.18 m up, through a post at y = 1.8.
fn whip(set_up: &str) -> Stage {
    let mut stage = yard();
    stage.enter("a");
    stage.js(&format!(
        "globalThis.p = named('a'); p.teleport(v(0, 0, 0)); p.setPhysicalProp({{ kind: 'whip', grip: {{ pitch: 0 }} }});
         globalThis.b = box(0.25, 1.8, 0, v(0.2, 0.2, 1.4)); b.mass = 20; {set_up};
         const frames = Array.from({{ length: 11 }}, (_, i) => 80 - 16 * i).map((yaw) => [yaw, 0, yaw, 0]);
         Animations.define('x', {{ keys: [{{ time: 0, pose: {{}}, lift: 0.8 }}], loop: false, lashTrack: {{ rate: 60, length: 2, space: 'body', frames }} }}); 0"
    ));
    stage.advance(2.0);
    stage.js("p.playAnimation('x', { fade: 0 })");
    stage
}

#[test]
fn a_lash_strikes_a_prop_once_and_pushes_it_the_way_it_was_going() {
    let mut stage = whip(
        "Events.on('propLashHit', (who, prop, hit) => raised.push([who === p && prop === b, hit, b.velocity]))",
    );
    stage.advance(30.0 * STEP);
    let raised = stage.js("raised");
    let [hit] = &raised.as_array().unwrap()[..] else {
        panic!("one hit in {raised}")
    };
    assert_eq!(hit[0], true);
    let (position, speed) = (
        vector(&hit[1]["position"]),
        hit[1]["speed"].as_f64().unwrap(),
    );
    assert_close(position, DVec3::new(0.25, 1.8, 1.18), 0.15);
    let expected = 16_f64.to_radians() * 60.0 * position.y;
    assert_near(speed, expected, expected * 0.05);
    // Half a kilogram meets twenty, and they move on together.
    let velocity = vector(&hit[2]);
    assert_near(velocity.length(), speed * 0.5 / 20.5, 1e-6);
    assert!(
        velocity.x * (position.x - 0.25) < 0.0,
        "{velocity} at {position}"
    );
}

#[test]
fn a_lash_pushes_with_nobody_listening_but_not_through_a_wall() {
    for (set_up, falls) in [("0", true), ("slab(0, 1, 0, v(9, 0.1, 3))", false)] {
        let mut stage = whip(set_up);
        stage.advance(3.0);
        assert_eq!(
            number(&mut stage, "Math.abs(b.rotation.w)") < 0.9,
            falls,
            "{set_up}"
        );
    }
}

#[test]
fn a_runner_does_not_force_a_box_into_a_wall() {
    for (link, size) in [
        (LinkConditions::LOOPBACK, 0.4),
        (LinkConditions::GOOD, 0.6),
        (LinkConditions::POOR, 1.0),
    ] {
        let mut stage = yard();
        let a = stage.join("a", link);
        stage.js(&format!("named('a').teleport(v(0, 0, 0)); slab(4.05, 0, 0, v(0.1, 8, 3)); globalThis.b = box(2.5, 0, 0, v({size}, 3, 1)); 0"));
        stage.advance(1.0);
        stage.act(a, |session, now| session.walk(now, DVec2::X * 4.0));
        stage.advance(3.0);
        for _ in 0..30 {
            stage.advance(0.1);
            assert_near(number(&mut stage, "b.position.x"), 4.0 - size / 2.0, 0.03);
        }
    }
}
