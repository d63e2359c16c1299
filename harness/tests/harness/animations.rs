//! `playAnimation` from the script to the client's screen: its time, its end and its events.

use glam::DVec3;
use serde_json::json;
use whipcord_harness::{ClientId, LinkConditions};

use crate::stage::{Stage, assert_close, assert_near, vector};

const LOG_ENDS: &str = "globalThis.ends = []; Events.on('playerAnimationEnd', (p, name, why) => ends.push(`${name} ${why}`)); Animations.define('x', swing(90)); Animations.define('y', swing(40));";

#[test]
fn each_accepted_call_is_followed_by_exactly_one_end() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    let during = stage.js(&format!("{LOG_ENDS} globalThis.p = named('a'); p.playAnimation('x'); p.playAnimation('y'); [p.playAnimation('nope'), p.stopAnimation(), p.stopAnimation(), ends.length]"));
    assert_eq!(
        during,
        json!([false, true, false, 0]),
        "no event interrupts the handler"
    );
    stage.js("p.playAnimation('x', { loop: false, hold: false, speed: 2, time: 1 })");
    stage.advance(0.49);
    assert_eq!(stage.js("ends.length"), 2);
    stage.advance(0.04);
    assert_eq!(stage.js("p.animation"), json!(null));
    stage.js("p.playAnimation('y', { loop: false }); Events.on('playerDisconnect', () => ends.push('gone')); 0");
    stage.advance(5.0);
    assert_eq!(
        stage.js("p.animation"),
        json!({ "name": "y", "time": 2 }),
        "a one-shot holds its last key"
    );
    stage.leave(a);
    stage.advance(0.1);
    assert_eq!(
        stage.js("ends"),
        json!(["x replaced", "y stopped", "x finished", "y stopped", "gone"])
    );
}

#[test]
fn pause_resume_and_speed_carry_on_from_where_it_is() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    assert_eq!(stage.js("globalThis.p = named('a'); [p.pauseAnimation(), p.resumeAnimation(), p.setAnimationSpeed(2), p.animationSpeed]"), json!([false, false, false, null]));
    stage.js("Animations.define('x', swing(90)); p.playAnimation('x', { time: 0.2 })");
    for (call, speed, time) in [
        ("true", 1.0, 0.7),
        ("p.pauseAnimation()", 0.0, 0.7),
        ("p.setAnimationSpeed(2)", 0.0, 0.7),
        ("p.resumeAnimation()", 2.0, 1.7),
        ("p.setAnimationSpeed(1.5)", 1.5, 0.45),
    ] {
        assert_eq!(stage.js(call), true);
        stage.advance(0.5);
        assert_eq!(stage.js("p.animationSpeed").as_f64(), Some(speed));
        assert_near(stage.js("p.animation.time").as_f64().unwrap(), time, 1e-6);
        assert_near(stage.arm_angle(b, a), 45.0 * time, 1e-3);
    }
}

#[test]
fn a_cross_fade_goes_from_one_pose_to_the_next_and_a_stop_fades_out() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("Animations.define('low', hold({ RightArm: [40, 0, 0] })); Animations.define('high', hold({ RightArm: [100, 0, 0] })); named('a').playAnimation('low', { fade: 0 })");
    stage.advance(0.1);
    stage.js("named('a').playAnimation('high', { fade: 2 })");
    stage.advance(1.0);
    let late = stage.enter("late");
    assert_near(stage.arm_angle(late, a), stage.arm_angle(a, a), 1e-3);
    assert_near(stage.arm_angle(late, a), 70.0, 6.0);
    stage.advance(1.0);
    assert_near(stage.arm_angle(a, a), 100.0, 1e-6);
    stage.js("named('a').stopAnimation()");
    stage.advance(1.0);
    assert_near(stage.arm_angle(a, a), 50.0, 1e-3);
}

#[test]
fn a_player_keeps_the_version_that_they_started() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    stage.js("Animations.define('x', hold({ RightArm: [30, 0, 0] })); named('a').playAnimation('x'); Animations.define('x', hold({ RightArm: [80, 0, 0] })); named('b').playAnimation('x')");
    stage.advance(1.0);
    let late = stage.enter("late");
    assert_near(stage.arm_angle(late, a), 30.0, 1e-6);
    assert_near(stage.arm_angle(late, b), 80.0, 1e-6);
}

#[test]
fn a_clip_is_carried_to_clients_and_never_finishes_by_itself() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("named('a').playAnimation('', { clip: 'dance_01', tags: 'fast', gravity: false, hold: false })");
    stage.advance(100.0);
    let shown = stage.seen(a, a).animation.clone().unwrap();
    assert_eq!(
        (
            shown.name.as_str(),
            shown.is_clip,
            shown.tags.as_deref(),
            shown.gravity
        ),
        ("dance_01", true, Some("fast"), Some(false))
    );
    assert_near(stage.arm_angle(a, a), 0.0, 1e-9);
}

const EVENTS: &str = "Animations.define('x', swing(90, { events: [{ time: 0, kind: 'sound', name: 'start' }, { time: 1, kind: 'effect', name: 'fx.dust.puff', joint: 'RightArm', scale: 2 }, { time: 3, kind: 'sound', name: 'never' }] }));";

fn effects(stage: &mut Stage, client: ClientId, frames: u32, seconds: f64) -> Vec<String> {
    let frame = |_| {
        stage.advance(seconds / f64::from(frames));
        stage
            .scene(client)
            .effects()
            .iter()
            .map(|effect| effect.name.clone())
            .collect::<Vec<_>>()
    };
    (0..frames).flat_map(frame).collect()
}

#[test]
fn events_fire_on_clients_each_time_whatever_the_frame_rate_and_the_delay() {
    for frames in [5, 45, 1000] {
        let mut stage = Stage::new();
        let (_a, b) = (stage.enter("a"), stage.join("b", LinkConditions::AVERAGE));
        stage.scene(b);
        stage.js(&format!("{EVENTS} named('a').playAnimation('x')"));
        assert_eq!(
            effects(&mut stage, b, frames, 4.5),
            ["start", "fx.dust.puff", "start", "fx.dust.puff", "start"],
            "{frames} frames"
        );
    }
}

#[test]
fn a_latecomer_gets_no_past_event_and_an_effect_is_at_its_joint() {
    let mut stage = Stage::new();
    stage.enter("a");
    stage.js(&format!("{EVENTS} named('a').playAnimation('x')"));
    stage.advance(0.5);
    let late = stage.enter("late");
    assert!(stage.scene(late).effects().is_empty());
    stage.advance(1.0);
    let [effect] = stage.scene(late).effects() else {
        panic!("one effect")
    };
    assert_eq!(
        (effect.name.as_str(), effect.player, effect.scale),
        ("fx.dust.puff", 1, 2.0)
    );
    assert_close(effect.position, DVec3::new(0.2, 0.0, 1.46), 1e-9);
}

#[test]
fn events_fire_on_the_server_as_the_playhead_passes_them() {
    let mut stage = Stage::new();
    stage.enter("a");
    stage.js(&format!(
        "{EVENTS} globalThis.passed = []; const began = performance.now(); named('a').playAnimation('x');
         Events.on('playerAnimationEvent', (p, name, event) => passed.push([p.nickname, name, event.name, Math.round((performance.now() - began) / 100)])); 0"
    ));
    stage.advance(3.5);
    assert_eq!(
        stage.js("passed"),
        json!([
            ["a", "x", "start", 0],
            ["a", "x", "fx.dust.puff", 10],
            ["a", "x", "start", 20],
            ["a", "x", "fx.dust.puff", 30]
        ])
    );
}

#[test]
fn props_are_held_while_an_animation_plays_and_follow_their_joint() {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    let models = |stage: &mut Stage| {
        stage.advance(0.3);
        stage
            .scene(a)
            .props()
            .map(|prop| prop.model().to_owned())
            .collect::<Vec<_>>()
    };
    stage.js("Animations.define('x', hold({ RightArm: [90, 0, 0] })); named('a').playAnimation('x', { props: [{ model: 'cup', position: { x: 0, y: 0, z: -0.1 } }, { model: 'loaf', hand: 'left' }] })");
    assert_eq!(models(&mut stage), ["cup", "loaf"]);
    // The arm is 0.63 m to the slot and points forward; the cup is 0.1 m further.
    assert_close(
        stage.scene(a).props().next().unwrap().position,
        DVec3::new(0.25, 0.73, 1.46),
        1e-6,
    );
    assert_eq!(
        stage.js("named('a').setAnimationProps([{ model: 'fork' }]); Prop.all().length"),
        0
    );
    assert_eq!(models(&mut stage), ["fork"]);
    stage.js("named('a').stopAnimation()");
    assert!(models(&mut stage).is_empty());
}

#[test]
fn the_server_and_a_client_agree_on_every_joint_and_on_the_lash() {
    let mut stage = Stage::new();
    let (a, b) = (stage.enter("a"), stage.enter("b"));
    stage.js(
        "globalThis.p = named('a'); p.spawn({ x: 90000, y: -70000, z: 0 }, { z: 33 }); named('b').teleport({ x: 90002, y: -70000, z: 0 });
         Animations.define('x', swing(120, { blend: 'spline', lashTrack: { rate: 2, length: 2, frames: [[0, 0, 10, 20], [90, 0, 40, -60], [0, 80, 0, 0]] } }));
         Animations.define('lean', { keys: [{ time: 0, pose: { Spine: [0, 0, 0] }, lift: 0 }, { time: 0.7, pose: { Spine: [20, 5, 30] }, lift: 0.2 }] });
         p.setPhysicalProp({ kind: 'whip', grip: { pitch: 35, twist: 20 } }); p.playAnimation('x', { fade: 1 }); p.playLayer('lean', { weight: 60, mode: 'additive' });
         p.setPoseAnimation(hold({ Head: [5, 5, 5] })); p.lookAt(named('b')); p.reach('LeftHand', p.position.add({ x: 0, y: 0.3, z: 1.2 }))",
    );
    let names: Vec<String> = stage
        .client(b)
        .replica()
        .skeleton()
        .joints()
        .iter()
        .map(|joint| joint.name.clone())
        .collect();
    let mut worst: f64 = 0.0;
    for _ in 0..40 {
        stage.advance(0.11);
        let server = stage.js(&format!(
            "[...{names:?}.map((name) => p.jointPosition(name)), ...p.lashPoints()]"
        ));
        let shown = stage.seen(b, a);
        let client: Vec<DVec3> = shown
            .body
            .joints
            .iter()
            .map(|joint| joint.position)
            .chain(shown.lash.iter().copied())
            .collect();
        assert_eq!(server.as_array().unwrap().len(), client.len());
        worst = server
            .as_array()
            .unwrap()
            .iter()
            .zip(client)
            .fold(worst, |worst, (server, client)| {
                worst.max(vector(server).distance(client))
            });
    }
    println!("worst difference: {:.6} mm", worst * 1000.0);
    assert!(worst < 0.001);
    assert_eq!(
        stage.js("p.stopAnimation(); [p.lashPoints(), p.jointPosition('Tail')]"),
        json!([null, null])
    );
}
