//! Layers, blend spaces and IK, as replicated state.

use glam::DVec3;
use serde_json::json;
use whipcord_harness::ClientId;

use crate::stage::{Language, Stage, assert_close, assert_near, vector};

fn stage() -> (Stage, ClientId) {
    let mut stage = Stage::new();
    let a = stage.enter("a");
    stage.js("globalThis.p = named('a'); for (const angle of [20, 40, 80]) Animations.define('at' + angle, hold({ RightArm: [angle, 0, 0], LeftArm: [angle, 0, 0] }))");
    (stage, a)
}

#[test]
fn a_fade_is_one_message_and_a_latecomer_sees_it_halfway() {
    let (mut stage, a) = stage();
    stage.run(
        Language::Lua,
        "layer = named('a'):playLayer('at80', { weight = 0, fade = 0 })",
    );
    stage.advance(0.2);
    let (before, started) = (stage.client(a).bytes_received, stage.now());
    stage.run(Language::Lua, "layer:fadeTo(100, 4000, 'easeIn')");
    stage.advance(1.8);
    assert!(stage.client(a).bytes_received - before < 200);
    let late = stage.enter("late");
    let rest = started + 2.0 - stage.now();
    stage.advance(rest);
    assert_near(
        stage
            .run(Language::Lua, "return layer.weight")
            .as_f64()
            .unwrap(),
        25.0,
        1e-6,
    );
    assert_near(stage.arm_angle(late, a), 20.0, 1e-3);
}

#[test]
fn higher_layers_take_their_weight_first_and_additive_ones_go_on_top() {
    let (mut stage, a) = stage();
    stage.js("globalThis.high = p.playLayer('at80', { priority: 5, weight: 75 }); p.playLayer('at40', { priority: 1 }); p.playAnimation('at20')");
    stage.advance(0.5);
    assert_near(stage.arm_angle(a, a), 0.75 * 80.0 + 0.25 * 40.0, 1e-6);
    stage.js("p.playLayer('at20', { mode: 'additive', weight: 50 }); p.playLayer('at80', { priority: 9, joints: ['LeftArm'] }); high.stop()");
    stage.advance(0.5);
    assert_near(stage.arm_angle(a, a), 40.0 + 10.0, 1e-6);
    assert_eq!(
        stage.js("[p.layers.map((layer) => layer.name), high.stop(), high.pause(), high.weight]"),
        json!([["at40", "at20", "at80"], false, false, 75])
    );
}

#[test]
fn a_player_has_at_most_16_layers_and_stopped_ones_make_room_at_once() {
    let (mut stage, a) = stage();
    let refused = stage.js("for (let i = 0; i < 16; i++) p.playLayer('at20', { fade: 0 }); try { p.playLayer('at20') } catch (error) { error.name }");
    assert_eq!(refused, "RangeError");
    for _ in 0..50 {
        stage.js("p.layers[0].stop(10); p.playLayer('at40', { fade: 0 })");
        stage.advance(0.05);
    }
    assert_eq!(stage.js("p.layers.length"), 16);
    stage.advance(13.0);
    assert_eq!(
        (
            stage.client(a).session.closed(),
            stage
                .client(a)
                .replica()
                .entity(1)
                .unwrap()
                .animation()
                .layers
                .len()
        ),
        (None, 16)
    );
}

#[test]
fn a_layer_pauses_seeks_and_runs_backwards() {
    let (mut stage, a) = stage();
    stage.js("Animations.define('x', swing(90)); globalThis.layer = p.playLayer('x', { fade: 0 })");
    for (call, time) in [
        ("0", 0.5),
        ("layer.pause()", 0.5),
        ("layer.play()", 1.0),
        ("layer.play(0.1)", 0.6),
        ("layer.setSpeed(-2)", 1.6),
    ] {
        stage.js(call);
        stage.advance(0.5);
        assert_near(stage.js("layer.time").as_f64().unwrap(), time, 1e-6);
        assert_near(stage.arm_angle(a, a), 45.0 * time, 1e-3);
    }
}

#[test]
fn a_synced_layer_keeps_its_leaders_share_of_the_cycle_and_fires_no_past_event() {
    let (mut stage, a) = stage();
    stage.js(
        "Animations.define('long', swing(90)); globalThis.leader = p.playLayer('long'); globalThis.fired = 0; Events.on('playerAnimationEvent', () => fired++);
         Animations.define('short', { keys: [{ time: 0, pose: {} }, { time: 0.5, pose: {} }], events: [{ time: 0.05, kind: 'sound', name: 'step' }] })",
    );
    stage.advance(0.7);
    stage.js("p.playLayer('short', { syncWith: leader })");
    stage.advance(0.3);
    assert_eq!(stage.js("fired"), 0);
    for call in [
        "0",
        "leader.setSpeed(3)",
        "leader.play(0.3)",
        "leader.pause()",
    ] {
        stage.js(call);
        stage.advance(0.37);
        let layers = &stage.seen(a, a).layers;
        assert_near(layers[0].time / 0.5, layers[1].time / 2.0, 1e-6);
    }
}

#[test]
fn a_blend_space_mixes_its_members_by_where_it_is_set() {
    let (mut stage, a) = stage();
    stage.js("Animations.defineBlend('line', [{ animation: 'at20', at: [0] }, { animation: 'at40', at: [1] }, { animation: 'at80', at: [3] }]); globalThis.layer = p.playLayer('line', { fade: 0 })");
    for (x, angle) in [(-1.0, 20.0), (0.5, 30.0), (2.5, 70.0), (9.0, 80.0)] {
        stage.js(&format!("layer.setBlend({x})"));
        stage.advance(0.1);
        assert_near(stage.arm_angle(a, a), angle, 1e-6);
    }
    stage.js("layer.stop(0); Animations.defineBlend('plane', [{ animation: 'at20', at: [0, 0] }, { animation: 'at40', at: [1, 0] }, { animation: 'at80', at: [0, 1] }]); p.playLayer('plane', { fade: 0 }).setBlend(0, 1)");
    stage.advance(0.1);
    assert_near(stage.arm_angle(a, a), 80.0, 1e-6);
    stage.js("p.layers[0].stop(0); Animations.define('at20', hold({ RightArm: [25, 0, 0] })); p.playAnimation('plane', { fade: 0 })");
    stage.advance(0.1);
    assert_near(stage.arm_angle(a, a), 25.0, 1e-6);
}

#[test]
fn a_hand_reaches_a_point_a_prop_that_moves_and_what_the_other_hand_holds() {
    let (mut stage, a) = stage();
    let b = stage.enter("b");
    let point = DVec3::new(0.3, 0.4, 1.3);
    assert_close(
        vector(
            &stage.js(
                "p.reach('RightHand', { x: 0.3, y: 0.4, z: 1.3 }); p.jointPosition('RightHand')",
            ),
        ),
        point,
        1e-3,
    );
    stage.js("globalThis.ball = Prop.spawn('ball', Vector3.zero()); p.reach('LeftHand', ball)");
    stage.advance(0.1);
    stage.js("ball.position = { x: -0.2, y: 0.3, z: 1.7 }");
    stage.advance(0.1);
    assert_close(stage.joint(b, a, "RightHand"), point, 1e-3);
    assert_close(
        stage.joint(b, a, "LeftHand"),
        DVec3::new(-0.2, 0.3, 1.7),
        1e-3,
    );
    stage
        .js("p.reach('RightHand', { x: 0.1, y: 0.25, z: 1.3 }); p.reach('LeftHand', p.attachProp({ model: 'staff' }))");
    stage.advance(0.1);
    assert_close(
        stage.joint(b, a, "LeftHand"),
        stage.joint(b, a, "RightHandSlot"),
        1e-3,
    );
}

#[test]
fn a_look_and_an_aim_follow_another_player() {
    let (mut stage, a) = stage();
    let b = stage.enter("b");
    stage.js(
        "named('b').teleport({ x: -10, y: 10, z: 0 }); p.lookAt(named('b')); p.aimAt(named('b'))",
    );
    stage.advance(0.1);
    let (head, shoulder, hand) = (
        stage.scene(b).joint(1, "Head").unwrap(),
        stage.joint(b, a, "RightArm"),
        stage.joint(b, a, "RightHand"),
    );
    assert_close(
        head.rotation * DVec3::Y,
        (DVec3::new(-10.0, 10.0, 1.61) - head.position).normalize(),
        1e-3,
    );
    assert_close(
        (hand - shoulder).normalize(),
        (DVec3::new(-10.0, 10.0, 1.42) - shoulder).normalize(),
        1e-3,
    );
}
