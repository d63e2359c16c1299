//! Animated props, and their solid parts.

use glam::{DVec2, dvec3};
use serde_json::json;
use whipcord_retarget::GlbWriter;

use super::{at, bare, stream_bytes};
use crate::models::QUAD;
use crate::stage::{Stage, assert_close};

/// A leaf of 2 m by 2 m on a hinge at the origin. The clip `Open` swings it from +x to +y in a second.
fn with_gate() -> Stage {
    let (mut stage, mut writer, half) = (
        bare(&[]),
        GlbWriter::default(),
        std::f32::consts::FRAC_1_SQRT_2,
    );
    let (input, output) = (
        writer.floats(&[[0.0], [1.0]]),
        writer.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, half, 0.0, half]]),
    );
    let document = json!({
        "scenes": [{ "nodes": [0, 3] }],
        "nodes": [{ "name": "Hinge", "children": [1, 2] }, { "name": "Leaf", "mesh": 0, "scale": [2, 2, 2] }, { "name": "Latch", "translation": [2, 1, 0] }, { "name": "Fence", "mesh": 0, "translation": [-3, 0, 0], "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": writer.floats(&QUAD) } }] }],
        "animations": [{ "name": "Open", "samplers": [{ "input": input, "output": output }], "channels": [{ "sampler": 0, "target": { "node": 0, "path": "rotation" } }] }],
    });
    stream_bytes(
        &mut stage,
        "gate.glb",
        GlbWriter::pack(writer.parts(document)),
    );
    stage.js("globalThis.gate = Prop.spawn('gate', v(-1, 3)); globalThis.blocks = (from, to) => World.raycast(from, to)?.entity === gate; 0");
    stage
}

#[test]
fn a_gate_swings_open_and_takes_its_collider_with_it() {
    let mut stage = with_gate();
    let a = stage.enter("a");
    let rays = "[blocks(v(0, 1, 1), v(0, 5, 1)), blocks(v(-3, 4, 1), v(1, 4, 1)), blocks(v(-3, 1, 1), v(-3, 5, 1))]";
    stage.act(a, |session, now| session.walk(now, DVec2::Y * 2.0));
    stage.advance(3.0);
    assert_eq!(stage.js(rays), json!([true, false, true]));
    assert!(at(&mut stage, "named('a').position").y < 3.0);

    assert_eq!(stage.js("listen('propAnimationEnd', 'playerBlocked'); gate.playAnimation('Open', { hold: true, fade: 0 })"), true);
    stage.advance(0.5);
    assert_close(
        at(&mut stage, "gate.jointPosition('Latch')"),
        dvec3(-1.0 + 2f64.sqrt(), 3.0 + 2f64.sqrt(), 1.0),
        0.03,
    );
    stage.advance(3.0);
    assert_eq!(stage.js(rays), json!([false, true, true]));
    assert!(at(&mut stage, "named('a').position").y > 6.0);
    let (late, id) = (stage.enter("late"), stage.js("gate.id").as_u64().unwrap());
    let scene = stage.scene(late);
    assert_eq!(
        (scene.props().count(), stage.js("Prop.all().length")),
        (1, json!(1))
    );
    let pose = stage.scene(late).prop_model(id).unwrap();
    assert_close(
        pose.node(pose.rig().unwrap().find("Latch").unwrap())
            .unwrap()
            .position,
        dvec3(-1.0, 5.0, 1.0),
        0.001,
    );

    stage.js("gate.stopAnimation()");
    stage.advance(1.0);
    assert_eq!(stage.js(rays), json!([true, false, true]));
    assert_eq!(
        stage.js("heard.map(([name, , ...rest]) => [name, ...rest])"),
        json!([["propAnimationEnd", "Open", "stopped"]])
    );
}

#[test]
fn keys_turn_a_node_by_its_name_and_it_pushes_a_crate() {
    let mut stage = with_gate();
    stage.js("globalThis.crate = box(v(0, 3.6), 0.5, 'rigid'); listen('propAnimationEvent');
        Animations.define('push', { keys: [{ time: 0, pose: { Hinge: [0, 0, 0] } }, { time: 2, pose: { Hinge: [0, 0, 80] } }], blend: 'linear', events: [{ time: 1, kind: 'sound', name: 'creak' }] });
        gate.playAnimation('push', { loop: false, hold: true })");
    stage.advance(3.0);
    let turn = 80f64.to_radians();
    assert_close(
        at(&mut stage, "gate.jointPosition('Latch')"),
        dvec3(-1.0 + 2.0 * turn.cos(), 3.0 + 2.0 * turn.sin(), 1.0),
        0.002,
    );
    assert!(at(&mut stage, "crate.position").x < -0.7);
    assert_eq!(stage.js("heard.map((event) => event[3])"), json!(["creak"]));
}
