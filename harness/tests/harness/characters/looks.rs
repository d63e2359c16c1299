//! Models, bases, clothes and paint.

use glam::{DVec2, DVec3, dvec3};
use serde_json::json;
use whipcord_scripting_boundary::Command;

use super::{assert_throws, at, cast, seen_joint, seen_npc, showcase_json, stream_bytes};
use crate::stage::{Language, assert_close, assert_near};

#[test]
fn a_model_has_its_own_joints_and_ours_until_its_resource_stops() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    stage.run(Language::Lua, "named('a'):setModel('guard', { scale = 2 })");
    stage.advance(0.5);
    // The guard's hips are 0.95 m up, and the Chest is a name of its own.
    assert_close(stage.joint(a, a, "Hips"), DVec3::Z * 1.9, 0.001);
    assert_close(
        at(&mut stage, "named('a').jointPosition('Chest')"),
        DVec3::Z * 2.56,
        0.001,
    );
    assert!(stage.joint(a, a, "RightHand").x > 0.4);
    stage.command(Command::Stop("lua".into()));
    stage.advance(0.5);
    assert!(stage.seen(a, a).model.rig().is_none());
    assert_eq!(stage.js("named('a').model"), json!(null));
}

#[test]
fn an_animal_faces_ahead_and_calls_that_need_a_hand_return_false() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    stage.js("globalThis.npc = make(0, 5, { model: 'hound' }); 0");
    stage.advance(0.5);
    assert_close(
        seen_joint(&mut stage, a, "Skull"),
        dvec3(0.0, 5.42, 0.72),
        0.001,
    );
    assert_eq!(stage.js("[npc.setPhysicalProp({ kind: 'whip' }), npc.reach('left', v(0, 0)), npc.jointPosition('RightHand'), npc.attachProp({ model: 'shape:box', hand: 'left' })]"), json!([false, false, null, false]));
    stage.js("npc.attachProp({ model: 'shape:box', joint: 'Skull', scale: 0.1 }).id");
    stage.advance(0.5);
    let skull = seen_joint(&mut stage, a, "Skull");
    assert_close(
        stage.scene(a).props().next().unwrap().position,
        skull,
        0.001,
    );
    // Its capsules are fitted to it: a ray meets its back, and one at a person's height passes over it.
    assert_eq!(stage.js("[0.5, 1.3].map((z) => World.raycast(v(-3, 5, z), v(3, 5, z), { mode: 'anything' })?.entity === npc)"), json!([true, false]));
}

#[test]
fn a_base_lends_its_clips_to_another_model() {
    let mut stage = cast(&[]);
    stage.js("Animations.defineBase('watch', { model: 'guard', clips: ['hound'], idle: 'Wave' })");
    assert_eq!(
        stage.js("[Animations.bases(), Animations.clips('watch')]"),
        json!([
            ["watch"],
            [
                "Idle",
                "Run",
                "Walk",
                "Wave",
                "hound_Idle",
                "hound_Run",
                "hound_Walk"
            ]
        ])
    );
    // The cloak has the guard's skeleton, and no clips.
    stage.js("globalThis.both = [make(0, 0, { base: 'watch' }), make(5, 0, { model: 'cloak', base: 'watch' })]; both.map((npc) => npc.playAnimation('Wave'))");
    stage.advance(0.8);
    let hands = [0, 1].map(|index| {
        at(
            &mut stage,
            &format!("both[{index}].jointPosition('RightHand')"),
        )
    });
    assert!(hands[0].z > 1.6);
    assert_close(hands[1], hands[0] + DVec3::X * 5.0, 0.002);
    assert_throws(
        &mut stage,
        "make(0, 0, { base: 'wacth' })",
        &["wacth", "did you mean watch"],
    );
    assert_throws(
        &mut stage,
        "Animations.defineBase('b', { model: 'guard', run: 'Rnu' })",
        &["run", "did you mean Run"],
    );
}

#[test]
fn a_garment_follows_joints_whose_names_are_spelt_otherwise() {
    let mut stage = cast(&[]);
    let mut cloak = showcase_json("cloak");
    for node in cloak["nodes"].as_array_mut().unwrap() {
        node["name"] = format!(
            "mixamorig:{}",
            node["name"].as_str().unwrap().to_uppercase()
        )
        .into();
    }
    stream_bytes(&mut stage, "loud.gltf", cloak.to_string());
    let a = stage.enter("a");
    stage.js("globalThis.npc = make(0, 0); npc.wear('back', 'loud'); npc.moveTo(v(50, 0))");
    for model in ["null", "'guard'"] {
        stage.js(&format!("npc.setModel({model})"));
        stage.advance(1.3);
        let knee = seen_joint(&mut stage, a, "LeftLeg");
        let worn = &seen_npc(&mut stage, a).worn[0];
        assert_close(
            worn.node(worn.rig().unwrap().find("LeftLeg").unwrap())
                .unwrap()
                .position,
            knee,
            0.001,
        );
    }
    assert_throws(
        &mut stage,
        "npc.wear('pet', 'hound')",
        &["hound.gltf", "Withers"],
    );
    assert_eq!(
        stage.js("[{ ...npc.worn }, npc.wear('back', null), npc.worn]"),
        json!([{ "back": "loud" }, true, {}])
    );
}

#[test]
fn morphs_ease_and_parts_paint_and_visibility_reach_clients() {
    let mut stage = cast(&[
        ("resources/models/stream/bricks.png", ""),
        ("resources/models/stream/bricks_normal.png", ""),
    ]);
    let a = stage.enter("a");
    stage.js("globalThis.npc = make(0, 3, { model: 'guard' }); npc.setMorph('stout', 0.8, 2000); npc.setPartVisible('Helmet', false); npc.setMaterial({ texture: 'bricks', tiling: 2 })");
    stage.advance(1.0);
    let npc = seen_npc(&mut stage, a);
    assert_near(npc.model.morphs[0].into(), 0.4, 0.03);
    let appearance = npc.entity.appearance();
    let images = appearance
        .material
        .as_ref()
        .unwrap()
        .images
        .each_ref()
        .map(|image| image.as_ref().map(|image| image.path.as_str()));
    assert_eq!(
        (&appearance.hidden_parts[0][..], images),
        (
            "Helmet",
            [
                Some("stream/bricks.png"),
                Some("stream/bricks_normal.png"),
                None
            ]
        )
    );
    assert_eq!(
        stage.js(
            "[npc.setMorph('stuot', 1), npc.setPartVisible('Hat', false), npc.setVisible(false)]"
        ),
        json!([false, false, true])
    );
    assert!(
        stage
            .printed()
            .iter()
            .any(|line| line.contains("did you mean stout"))
    );
    assert_throws(
        &mut stage,
        "npc.setMaterial({ texture: 'brikcs' })",
        &["brikcs"],
    );
    stage.advance(0.5);
    assert!(stage.scene(a).npcs().is_empty());
}

#[test]
fn a_dangling_prop_swings_when_its_holder_sets_off_and_stays_within_its_angle() {
    let mut stage = cast(&[]);
    let a = stage.enter("a");
    stage.js("for (const dangle of [undefined, { maxAngle: 30, damping: 0.5 }]) named('a').attachProp({ model: 'lamp', joint: 'Hips', dangle }); 0");
    let mut widest = |velocity: DVec2| {
        stage.act(a, |session, now| session.walk_facing(now, velocity, 0.0));
        let angle = |_| {
            stage.advance(1.0 / 60.0);
            let turns = Vec::from_iter(stage.scene(a).props().map(|prop| prop.rotation));
            turns
                .first()
                .map_or(0.0, |fixed| fixed.angle_between(turns[1]).to_degrees())
        };
        (0..120).map(angle).fold(0.0, f64::max)
    };
    assert_near(widest(DVec2::ZERO), 0.0, 2.0);
    assert_near(widest(DVec2::Y * 4.0), 30.0, 0.1);
    widest(DVec2::ZERO);
    assert_near(widest(DVec2::ZERO), 0.0, 2.0);
}
