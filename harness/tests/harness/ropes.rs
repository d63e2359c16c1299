//! Ropes as a client's scene drives them.

use glam::{DVec2, DVec3};
use whipcord_client_sync::DetailDistances;
use whipcord_harness::ClientId;
use whipcord_motion::LashSource;

use crate::stage::{Stage, assert_close, assert_near};

fn length(lash: &[DVec3]) -> f64 {
    lash.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

fn frames(stage: &mut Stage, client: ClientId, count: u32, seconds: f64) -> Vec<DVec3> {
    for _ in 0..count {
        stage.advance(seconds / f64::from(count));
        stage.scene(client);
    }
    stage.seen(client, client).lash.clone()
}

#[test]
fn a_rope_starts_at_the_hand_and_keeps_its_length_through_any_frame_time_or_teleport() {
    let mut random = fastrand::Rng::with_seed(3);
    for kind in ["rope", "chain", "whip"] {
        let mut stage = Stage::new();
        let a = stage.enter("a");
        stage.js(&format!("Animations.define('x', swing(170)); named('a').playAnimation('x', {{ speed: 4 }}); named('a').setPhysicalProp({{ kind: '{kind}', length: 2 }})"));
        stage.act(a, |session, now| session.walk(now, DVec2::new(3.0, 1.0)));
        stage.advance(0.1);
        for _ in 0..150 {
            if random.u8(..10) == 0 {
                stage.js(&format!(
                    "named('a').teleport({{ x: {}, y: 0, z: 0 }})",
                    random.choice([0.0, 1.0, 99_000.0]).unwrap()
                ));
            }
            stage.advance(
                random
                    .choice([0.0, 0.0003, 0.016, 0.016, 0.1, 3.0])
                    .unwrap(),
            );
            let player = stage.seen(a, a);
            assert_close(player.lash[0], player.body.holding.unwrap().start, 1e-6);
            assert_near(length(&player.lash), 2.0, 0.002);
            assert!(player.lash.iter().all(|point| point.z > -0.02));
        }
    }
}

#[test]
fn a_gentle_swing_is_the_same_at_any_frame_rate() {
    let tips = [3, 30, 180, 900].map(|count| {
        let mut stage = Stage::new();
        let a = stage.enter("a");
        stage.js("named('a').setPhysicalProp({ kind: 'rope', length: 0.7, physics: { collide: 0 } })");
        stage.advance(0.1);
        stage.scene(a);
        stage.js("Animations.define('x', { keys: [0, 0, 40, 0].map((angle, time) => ({ time, pose: { RightArm: [angle, 0, 0] } })), blend: 'smooth' }); named('a').playAnimation('x')");
        frames(&mut stage, a, count, 2.1).pop().unwrap()
    });
    assert!(tips[0].y.abs() > 0.05, "it has swung");
    tips.into_iter()
        .for_each(|tip| assert_close(tip, tips[3], 0.005));
}

#[test]
fn physics_takes_a_lash_over_with_the_shape_and_the_speed_that_it_had() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    // A straight lash turning at 90 degrees a second, which runs out while pointing forward.
    stage.js(
        "Animations.define('x', { keys: [{ time: 0, pose: {} }, { time: 1, pose: {} }], loop: false, lashTrack: { rate: 1, length: 1.6, space: 'body', frames: [[90, 0, 90, 0], [0, 0, 0, 0]] } });
         named('a').setPhysicalProp({ kind: 'whip', physics: { gravity: 0, damping: 0, air: 0, collide: 0 } }); named('a').playAnimation('x', { hold: false })",
    );
    let before = frames(&mut stage, a, 99, 0.99);
    let after = frames(&mut stage, a, 3, 0.03);
    assert_eq!(
        (
            before.len(),
            after.len(),
            stage.seen(a, a).body.holding.unwrap().source
        ),
        (3, 21, LashSource::Physics)
    );
    let speed = std::f64::consts::FRAC_PI_2 * 1.6;
    assert_close(after[20] - before[2], DVec3::NEG_X * speed * 0.03, 0.015);
}

#[test]
fn a_rope_lies_against_a_neighbour_only_if_it_collides_with_bodies() {
    for (collide, is_pushed) in [(1, true), (2, false)] {
        let mut stage = Stage::new();
        let a = stage.enter("a");
        stage.enter("b");
        // The hand is high over the other's shoulder.
        stage.js(&format!("named('a').teleport({{ x: 0, y: 0, z: 1.5 }}); named('b').teleport({{ x: 0.25, y: 0.1, z: 0 }}); named('a').setPhysicalProp({{ kind: 'rope', length: 1.2, physics: {{ damping: 3, collide: {collide} }} }})"));
        let nearest = frames(&mut stage, a, 240, 4.0)
            .into_iter()
            .filter(|point| point.z < 1.4)
            .map(|point| point.truncate().distance(DVec2::new(0.25, 0.1)))
            .fold(9.0, f64::min);
        assert_eq!(nearest > 0.15, is_pushed, "{nearest}");
    }
}

#[test]
fn prop_keys_change_what_clients_show_and_not_the_getter() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("named('a').setPhysicalProp({ kind: 'rope' }); named('a').setPoseAnimation({ keys: [{ time: 0, pose: {} }, { time: 1, pose: {}, prop: { hand: 'LeftHand' } }], loop: false })");
    assert_near(frames(&mut stage, a, 30, 0.5)[0].x, 0.25, 1e-6);
    assert_near(frames(&mut stage, a, 60, 1.0)[0].x, -0.25, 1e-6);
    assert_eq!(stage.js("named('a').physicalProp.hand"), "RightHand");
}

#[test]
fn a_distant_rope_stops_colliding_with_bodies_but_keeps_its_points() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.scene(a).detail = Some(DetailDistances {
        reduced: 10.0,
        minimal: 20.0,
        viewpoint: Some(DVec3::X * 30.0),
    });
    // The hand is over the holder's own chest.
    stage.js("named('a').reach('RightHand', { x: 0, y: 0, z: 1.9 }); named('a').setPhysicalProp({ kind: 'rope', physics: { damping: 3 } })");
    let lash = frames(&mut stage, a, 240, 4.0);
    assert_eq!(lash.len(), 17);
    assert_close(lash[16], lash[0] - DVec3::Z * 1.2, 0.01);
}
