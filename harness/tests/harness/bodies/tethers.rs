//! Tethers hold bodies.

use glam::{DVec2, DVec3};
use whipcord_harness::LinkConditions;

use super::{STEP, number, read, yard, yard_with};
use crate::stage::{Stage, assert_close, assert_near};

/// A 0.1 m ball `b`, whose centre hangs from (0, 0, 10) by 2 m of `rope`, this far to the side.
fn pendulum(aside: f64) -> Stage {
    let (mut stage, height) = (yard(), 9.95 - (4.0 - aside * aside).sqrt());
    stage.js(&format!(
        "globalThis.b = box({aside}, 0, {height}, 0.1, 'sphere');
         globalThis.rope = Rope.create({{ length: 2, from: v(0, 0, 10), to: {{ entity: b, offset: v(0, 0, 0.05) }}, tether: true }}); 0"
    ));
    stage
}

#[test]
fn a_small_weight_on_a_2_m_tether_has_a_period_of_2_84_s() {
    let mut stage = pendulum(0.2);
    let (mut crossings, mut last) = (Vec::new(), 0.2);
    while crossings.len() < 5 {
        stage.advance(STEP);
        let x = number(&mut stage, "b.position.x");
        crossings.extend((x * last < 0.0).then_some(stage.now()));
        last = x;
        assert!(stage.now() < 10.0, "{crossings:?}");
    }
    assert_near((crossings[4] - crossings[0]) / 2.0, 2.84, 0.02);
}

#[test]
fn a_sleeping_weight_follows_the_length_and_falls_when_the_tether_goes() {
    for release in [
        "rope.destroy()",
        "rope.setEnds({ from: v(0, 0, 10), to: null })",
    ] {
        let mut stage = pendulum(0.0);
        for (change, height) in [
            ("0", 7.95),
            ("rope.length = 5", 4.95),
            ("rope.length = 1", 8.95),
            ("b.mass = 500", 8.95),
            (release, 0.0),
        ] {
            stage.js(change);
            stage.advance(5.0);
            assert_close(read(&mut stage, "b.position"), DVec3::Z * height, 0.02);
            assert_eq!(stage.js("b.sleeping"), true, "after {change}");
        }
    }
}

#[test]
fn a_rope_that_is_no_tether_holds_nothing() {
    let mut stage = yard();
    stage.js("globalThis.b = box(0, 0, 8); Rope.create({ length: 2, from: v(0, 0, 10), to: { entity: b } }); 0");
    stage.advance(3.0);
    assert_near(number(&mut stage, "b.position.z"), 0.0, 0.005);
}

#[test]
fn two_tethered_bodies_share_their_momentum() {
    let mut stage = yard_with(r#", "floor": false"#, 1);
    stage.js(
        "globalThis.a = box(0, 0, 0); globalThis.b = box(2, 0, 0); const offset = v(0, 0, 0.5);
         Rope.create({ length: 3, from: { entity: a, offset }, to: { entity: b, offset }, tether: true }); b.setVelocity(v(4, 0, 0))",
    );
    stage.advance(0.6);
    assert!(number(&mut stage, "b.position.x - a.position.x") < 3.02);
    assert_near(number(&mut stage, "a.velocity.x + b.velocity.x"), 4.0, 0.15);
    assert!(number(&mut stage, "a.velocity.x") > 1.8);
}

#[test]
fn a_character_drags_a_body_and_a_teleport_only_reels_it_in() {
    let mut stage = yard();
    let a = stage.enter("a");
    stage.js(
        "named('a').teleport(v(0, 0, 0)); globalThis.b = box(-2, 0, 0, v(0.5, 0.5, 0.2));
         Rope.create({ length: 3, from: { entity: named('a'), joint: 'RightHand' }, to: { entity: b }, tether: true }); 0",
    );
    stage.advance(2.0);
    assert_eq!(stage.js("b.sleeping"), true);
    stage.act(a, |session, now| session.walk(now, DVec2::X * 1.5));
    stage.advance(6.0);
    stage.act(a, |session, now| session.walk(now, DVec2::ZERO));
    stage.advance(2.0);
    assert!(number(&mut stage, "b.position.x") > 1.0);
    assert!(number(&mut stage, "named('a').position.x - b.position.x") < 3.5);

    stage.js("named('a').teleport(v(60, 0, 0))");
    for _ in 0..60 {
        stage.advance(STEP);
        assert!(read(&mut stage, "b.velocity").length() < 5.0);
    }
}

#[test]
fn a_tether_does_not_pull_a_body_through_a_wall() {
    for (end, mass) in [
        ("v(3, 0, 0.25)", 0.1),
        ("v(3, 0, 0.25)", 5000.0),
        ("{ entity: named('a') }", 75.0),
    ] {
        let mut stage = yard();
        let a = stage.enter("a");
        stage.js(&format!(
            "named('a').teleport(v(3, 0, 0)); slab(0, 0, 0, v(0.05, 20, 5)); globalThis.b = box(-1, 0, 0, 0.5); b.mass = {mass};
             Rope.create({{ length: 5, from: {end}, to: {{ entity: b, offset: v(0, 0, 0.25) }}, tether: true }}).length = 3"
        ));
        stage.act(a, |session, now| session.walk(now, DVec2::X * 2.0));
        stage.advance(6.0);
        assert_near(number(&mut stage, "b.position.x"), -0.275, 0.03);
    }
}

#[test]
fn a_towed_body_follows_its_walker_and_is_not_flung() {
    for link in [LinkConditions::LOOPBACK, LinkConditions::POOR] {
        let mut stage = yard();
        let a = stage.join("a", link);
        stage.js(
            "named('a').teleport(v(0, 0, 0)); globalThis.b = box(-1.5, 0, 0, 0.5);
             Rope.create({ length: 2, from: { entity: named('a'), joint: 'RightHand' }, to: { entity: b, offset: v(0.25, 0, 0.25) }, tether: true }); 0",
        );
        stage.advance(1.0);
        stage.act(a, |session, now| session.walk(now, DVec2::X * 2.0));
        for _ in 0..100 {
            stage.advance(0.1);
            let (speed, at) = (
                read(&mut stage, "b.velocity").length(),
                read(&mut stage, "b.position"),
            );
            assert!(speed < 5.0 && at.z < 0.6, "{speed} m/s at {at} on {link:?}");
        }
        assert!(number(&mut stage, "b.position.x") > 5.0);
    }
}
