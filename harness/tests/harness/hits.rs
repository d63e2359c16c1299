//! `playerLashHit`.

use glam::DVec3;
use serde_json::{Value, json};
use whipcord_scripting_boundary::Batch;

use crate::stage::{Stage, assert_near, vector};

/// `a` stands at the origin with the handle hanging straight down from (0.25, 0, 0.83), lifted by
/// 0.8 m so that the lash is level with a chest at 1.18 m. `track(frames, rate)` plays a straight 2
/// m lash at these yaws.
fn duel(victim_at: &str) -> Stage {
    let mut stage = Stage::new();
    stage.enter("a");
    stage.enter("b");
    stage.js(&format!(
        "globalThis.p = named('a'); globalThis.hits = []; named('b').teleport({victim_at}); p.setPhysicalProp({{ kind: 'whip', grip: {{ pitch: 0 }} }});
         Events.on('playerLashHit', (attacker, victim, hit) => hits.push({{ who: attacker.nickname + victim.nickname, ...hit }}));
         globalThis.track = (yaws, rate, options) => {{
           Animations.define('x', {{ keys: [{{ time: 0, pose: {{}}, lift: 0.8 }}], loop: false, lashTrack: {{ rate, length: 2, space: 'body', frames: yaws.map((yaw) => [yaw, 0, yaw, 0]) }} }});
           return p.playAnimation('x', {{ fade: 0, ...options }});
         }}; 0"
    ));
    stage
}

fn hits(stage: &mut Stage, source: &str, seconds: f64) -> Vec<Value> {
    stage.js(source);
    stage.advance(seconds);
    stage.js("hits.splice(0)").as_array().unwrap().clone()
}

const AHEAD: &str = "{ x: 0.25, y: 1.8, z: 0 }";

#[test]
fn a_lash_that_crosses_a_body_within_one_frame_hits_it_once() {
    let mut stage = duel(AHEAD);
    let [hit] = &hits(&mut stage, "track([80, 80, 80, -80], 60)", 1.0)[..] else {
        panic!("one hit")
    };
    assert_eq!(
        (&hit["who"], &hit["joint"]),
        (&json!("ab"), &json!("RightArm"))
    );
    let position = vector(&hit["position"]);
    assert_near(position.z, 1.18, 1e-6);
    // 160 degrees in a sixtieth of a second, at that distance from the handle.
    let expected = 160_f64.to_radians() * 60.0 * position.distance(DVec3::new(0.25, 0.0, 1.18));
    assert_near(hit["speed"].as_f64().unwrap(), expected, expected * 0.02);
}

#[test]
fn every_frame_between_two_ticks_is_swept() {
    let mut stage = duel(AHEAD);
    // At ten times the speed, ten frames pass in a tick, and only one of them touches.
    for spike in 1..12 {
        let source = format!(
            "track(Array.from({{ length: 30 }}, (_, frame) => frame == {spike} ? 7 : 40), 60, {{ speed: 10 }})"
        );
        assert_eq!(hits(&mut stage, &source, 0.5).len(), 1, "frame {spike}");
    }
}

#[test]
fn a_lash_misses_what_is_out_of_reach_behind_it_or_in_another_dimension() {
    for (place, set_up) in [
        ("{ x: 0.25, y: 2.2, z: 0 }", "0"),
        ("{ x: 0.25, y: -1.5, z: 0 }", "0"),
        (AHEAD, "named('b').setDimension(1)"),
    ] {
        assert!(
            hits(
                &mut duel(place),
                &format!("{set_up}; track([80, 80, -80], 10)"),
                1.0
            )
            .is_empty(),
            "{place}"
        );
    }
}

#[test]
fn a_thicker_lash_reaches_further() {
    // The tip passes 0.05 m from the chest, which is 0.15 m thick.
    let mut stage = duel("{ x: 0.25, y: 2.2, z: 0 }");
    for (thickness, count) in [(0.09, 0), (0.11, 1)] {
        let source = format!(
            "p.setPhysicalProp({{ kind: 'whip', grip: {{ pitch: 0 }}, physics: {{ thickness: {thickness} }} }}); track([30, 30, -30], 10)"
        );
        assert_eq!(hits(&mut stage, &source, 1.0).len(), count, "{thickness}");
    }
}

#[test]
fn a_victim_is_hit_again_only_after_250_ms_without_contact() {
    let mut stage = duel(AHEAD);
    assert_eq!(
        hits(&mut stage, "track([60, 0], 10)", 3.0).len(),
        1,
        "resting on them"
    );
    assert_eq!(
        hits(&mut stage, "track([0, 60, 0], 10)", 1.0).len(),
        0,
        "away for 0.2 s"
    );
    assert_eq!(
        hits(&mut stage, "track([0, 60, 60, 0], 10)", 1.0).len(),
        1,
        "away for over 0.25 s"
    );
}

#[test]
fn keyed_and_fully_shaped_lashes_hit_and_simulated_ones_do_not() {
    let turn = "keys: [{ time: 0, pose: { Hips: [0, 0, -70] }, EXTRA }, { time: 0.3, pose: { Hips: [0, 0, 70] } }], loop: false";
    for (extra, shape, count) in [
        ("lash: [[1, 0, 0], [2, 0, 0]]", 0.0, 1),
        ("", 1.0, 1),
        ("", 0.9, 0),
    ] {
        let source = format!(
            "p.setPhysicalProp({{ kind: 'whip', physics: {{ shape: {shape} }} }}); p.setPoseAnimation({{ {} }})",
            turn.replace("EXTRA", extra)
        );
        assert_eq!(
            hits(&mut duel(AHEAD), &source, 1.0).len(),
            count,
            "{extra} {shape}"
        );
    }
}

#[test]
fn the_scripts_sleep_while_no_resource_listens() {
    let mut stage = Stage::new();
    stage.enter("a");
    stage.js("named('a').setPhysicalProp({ kind: 'whip', physics: { shape: 1 } })");
    let ticks_in_a_second = |stage: &mut Stage| {
        let before = stage.ticks();
        stage.advance(1.0);
        stage.ticks() - before
    };
    assert_eq!(ticks_in_a_second(&mut stage), 0);
    stage.js("globalThis.stop = Events.on('playerLashHit', () => {}); 0");
    assert_eq!(ticks_in_a_second(&mut stage), 60);
}

/// The hits that one tick finds, of a swing that ended 0.8 s before it.
fn hits_after_a_stall(bystanders: usize) -> usize {
    let mut stage = duel(AHEAD);
    for _ in 0..bystanders {
        stage.enter("c");
    }
    stage.js(
        "Player.all().slice(2).forEach((c, i) => { c.teleport({ x: 50 + i, y: 0, z: 0 }); c.setPhysicalProp({ kind: 'whip' }) })",
    );
    stage.advance(2.0);
    stage.js("track([80, 80, -80], 10)");
    // An answer that asks for no further tick holds the next one up until the script below runs.
    let (mut idle, now) = (Batch::default(), stage.now());
    idle.last_id = stage.hub.last_id();
    stage.hub.apply_batch(now, idle);
    stage.advance(1.0);
    stage.js("hits.length").as_u64().unwrap() as usize
}

#[test]
fn a_late_tick_catches_up_on_less_the_more_whips_there_are() {
    // The 20 s that one tick may sweep are 1 s each for 20 whips, and 0.67 s each for 30.
    assert_eq!((hits_after_a_stall(19), hits_after_a_stall(29)), (1, 0));
}
