//! What is made for the built-in skeleton plays on models, and clips can move a character.

use glam::{DVec3, dvec3};
use serde_json::json;
use whipcord_harness::LinkConditions;
use whipcord_retarget::GlbWriter;

use super::{at, cast, in_project, seen_joint, seen_npc, stream_bytes};
use crate::stage::{Stage, assert_close, assert_near};

#[test]
fn keys_and_ik_play_on_a_humanoid_with_the_whip_in_its_hand() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    stage.js("Animations.define('raise', hold({ RightArm: [90, 0, 0] })); globalThis.npc = make(0, 3, { model: 'guard', scale: 0.5 });
        npc.setPhysicalProp({ kind: 'whip' }); npc.playAnimation('raise'); npc.reach('left', v(-0.15, 3.15, 0.6))");
    stage.advance(2.0);
    let arm = seen_joint(&mut stage, a, "RightForeArm") - seen_joint(&mut stage, a, "RightArm");
    assert_near(arm.y.atan2(-arm.z).to_degrees(), 90.0, 3.0);
    assert_near(arm.length(), 0.14, 0.001);
    assert_close(
        seen_joint(&mut stage, a, "LeftHand"),
        dvec3(-0.15, 3.15, 0.6),
        0.05,
    );
    let hand = seen_joint(&mut stage, a, "RightHand");
    assert_close(
        seen_npc(&mut stage, a).body.holding.unwrap().hand,
        hand,
        0.06,
    );
    assert_close(
        at(&mut stage, "npc.jointPosition('RightHand')"),
        hand,
        0.002,
    );
}

/// A model of one joint, whose clip `Lunge` goes 2 m ahead in a second.
fn with_lunge() -> Stage {
    let (mut stage, mut writer) = (cast(&[]), GlbWriter::default());
    let (input, output) = (
        writer.floats(&[[0.0], [1.0]]),
        writer.floats(&[[0.0, 0.5, 0.0], [0.0, 0.5, 2.0]]),
    );
    let attributes = json!({ "POSITION": writer.floats(&crate::models::QUAD), "JOINTS_0": writer.joints(&[[0; 4]; 6]), "WEIGHTS_0": writer.floats(&[[1.0, 0.0, 0.0, 0.0]; 6]) });
    let document = json!({
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "name": "Root", "translation": [0, 0.5, 0] }, { "mesh": 0, "skin": 0 }],
        "skins": [{ "joints": [0] }],
        "meshes": [{ "primitives": [{ "attributes": attributes }] }],
        "animations": [{ "name": "Lunge", "samplers": [{ "input": input, "output": output }], "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }] }],
    });
    stream_bytes(
        &mut stage,
        "lunger.glb",
        GlbWriter::pack(writer.parts(document)),
    );
    stage
}

#[test]
fn root_motion_moves_players_and_npcs_until_a_wall_and_otherwise_a_clip_plays_in_place() {
    for who in ["named('a')", "make(0, 0)"] {
        let mut stage = with_lunge();
        stage.join("a", LinkConditions::AVERAGE);
        stage.js(&format!("named('a').teleport(v(0, 9)); globalThis.one = {who}; one.setModel('lunger'); one.teleport(v(0, 0)); one.heading = -90; box(v(4, 0), v(1, 4, 2)).id"));
        stage.advance(1.0);
        stage.js("one.playAnimation('Lunge')");
        stage.advance(0.7);
        assert_close(
            at(&mut stage, "one.jointPosition('Root')"),
            DVec3::Z * 0.5,
            0.01,
        );
        for end in [2.0, 3.2] {
            stage.js("one.playAnimation('Lunge', { rootMotion: true })");
            stage.advance(2.0);
            assert_close(at(&mut stage, "one.position"), DVec3::X * end, 0.1);
        }
    }
}

#[test]
fn a_crack_toward_a_character_lands_on_it_and_does_no_damage() {
    let whip = ["server.js", "track.js", "package.json"].map(|name| {
        (
            format!("resources/whip_crack/{name}"),
            std::fs::read_to_string(
                in_project("examples/showcase/resources/whip_crack").join(name),
            )
            .unwrap(),
        )
    });
    let mut stage = cast(
        &whip
            .each_ref()
            .map(|(path, text)| (path.as_str(), text.as_str())),
    );
    stage.enter("a");
    stage.js("Events.on('lashHit', (attacker, victim) => void heard.push([attacker.name, victim.name ?? victim.nickname])); listen('playerLashHit');
        globalThis.npc = make(0, 5, { name: 'n', model: 'guard' }); make(-2.1, 5, { name: 'west' }); named('a').teleport(v(1.5, 3.5));
        Exports.get('whip_crack', 'arm')(npc); npc.setPoseAnimation(null)");
    stage.advance(1.0);
    for (target, name) in [("Npc.all()[1]", "west"), ("named('a')", "a")] {
        assert_eq!(
            stage.js(&format!(
                "npc.playAnimation('whip_crack', {{ loop: false, toward: {target} }})"
            )),
            true
        );
        stage.advance(3.0);
        let heard = stage.js("heard.splice(0)");
        assert!(
            heard.as_array().unwrap().contains(&json!(["n", name])),
            "{heard}"
        );
        assert!(!heard.to_string().contains("playerLashHit"));
    }
    assert_eq!(
        stage.js("[...Npc.all(), named('a')].map((one) => one.health)"),
        json!([100, 100, 100])
    );
}

#[test]
fn an_npcs_animations_raise_the_twin_events() {
    let mut stage = cast(&[]);
    stage.js("listen('npcAnimationEnd', 'npcAnimationEvent', 'playerAnimationEnd', 'playerAnimationEvent'); globalThis.npc = make(0, 0, { name: 'n', model: 'guard' });
        Animations.define('clap', swing(90, { events: [{ time: 1, kind: 'sound', name: 'clap' }] })); npc.playAnimation('clap')");
    stage.advance(1.5);
    stage.js("npc.playAnimation('Wave')");
    stage.advance(2.5);
    assert_eq!(
        stage.js("heard"),
        json!([
            ["npcAnimationEvent", "n", "clap", "clap"],
            ["npcAnimationEnd", "n", "clap", "replaced"],
            ["npcAnimationEnd", "n", "Wave", "finished"]
        ])
    );
}
