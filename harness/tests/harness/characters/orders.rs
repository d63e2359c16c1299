//! NPCs, their orders, and what clients see of them.

use glam::{DVec3, dvec3};
use serde_json::json;
use whipcord_harness::LinkConditions;
use whipcord_scripting_boundary::Command;

use super::{assert_throws, at, bare, seen_npc};
use crate::stage::{Language, Stage, assert_close, assert_near};

#[test]
fn an_npc_is_no_player_and_goes_with_its_resource() {
    let mut stage = bare(&[]);
    let a = stage.enter("a");
    stage.js("listen('npcSpawn', 'npcDestroy')");
    stage.run(Language::Lua, "npc = Npc.create({ position = { x = 3, y = 0, z = 0 }, name = 'Hal', rotation = { z = 90 } }) npc.state:set('mood', 2) npc:say('<b>hi')");
    assert_eq!(stage.js("[Player.all().length, Npc.all().length, Npc.inRadius(v(0, 0), 2).length, Npc.inRadius(v(0, 0), 4)[0].heading]"), json!([1, 1, 0, 90]));
    assert_close(at(&mut stage, "Npc.all()[0].forward"), DVec3::NEG_X, 1e-9);
    stage.advance(0.5);
    let scene = stage.scene(a);
    let [npc] = scene.npcs() else {
        panic!("one NPC is in view")
    };
    assert_eq!(
        (
            scene.players().len(),
            npc.nickname.as_str(),
            npc.state["mood"].as_str()
        ),
        (1, "Hal", "2")
    );
    assert_eq!(npc.entity.appearance().speech.as_ref().unwrap().0, "<b>hi");
    stage.command(Command::Stop("lua".into()));
    stage.advance(0.5);
    assert!(stage.scene(a).npcs().is_empty());
    assert_eq!(
        stage.js("heard"),
        json!([["npcSpawn", "Hal"], ["npcDestroy", "Hal"]])
    );
}

#[test]
fn past_the_setting_no_more_are_made() {
    let mut stage = Stage::with(&[("server.json", r#"{ "maxNpcs": 2 }"#)], 1);
    stage.js("globalThis.error = (action) => { try { action() } catch (error) { return error.message } }; globalThis.make = () => Npc.create({ position: { x: 0, y: 0, z: 0 } }); make(); make(); 0");
    assert_throws(&mut stage, "make()", &["maxNpcs", "2"]);
    assert_eq!(
        stage.js("[Npc.removeAll(), make().alive]"),
        json!([2, true])
    );
}

#[test]
fn each_speed_is_kept_and_a_client_shows_it_smoothly_on_an_average_link() {
    let mut stage = bare(&[]);
    let a = stage.join("a", LinkConditions::AVERAGE);
    stage.js("globalThis.npc = make(2, 0); 0");
    stage.scene(a);
    for (speed, metres) in [
        ("undefined", 1.4),
        ("'jog'", 3.0),
        ("'run'", 4.5),
        ("2", 2.0),
    ] {
        stage.js(&format!(
            "npc.teleport(v(2, 0)); npc.moveTo(v(2, 100), {{ speed: {speed} }})"
        ));
        stage.advance(3.0);
        assert_close(at(&mut stage, "npc.velocity"), DVec3::Y * metres, 0.01);
        let mut last = seen_npc(&mut stage, a).stance.position;
        for _ in 0..60 {
            stage.advance(1.0 / 60.0);
            let next = seen_npc(&mut stage, a).stance.position;
            assert_near(
                (next - std::mem::replace(&mut last, next)).y * 60.0,
                metres,
                0.15 * metres,
            );
        }
    }
    stage.js("npc.hold()");
    stage.advance(2.0);
    assert_eq!(
        stage.js("[npc.intent, npc.status]"),
        json!(["hold", "idle"])
    );
    let stopped = at(&mut stage, "npc.position");
    assert_close(seen_npc(&mut stage, a).stance.position, stopped, 0.002);
}

#[test]
fn it_follows_flees_patrols_and_wanders() {
    let mut stage = bare(&[]);
    let a = stage.enter("a");
    stage.js("listen('npcIntentDone', 'patrolWaypoint'); globalThis.npc = make(10, 0, { name: 'n' }); npc.follow(named('a'), { speed: 'run' })");
    stage.advance(4.0);
    assert_near(at(&mut stage, "npc.position").length(), 2.6, 0.45);
    stage.js("npc.flee(named('a'), { speed: 'run', radius: 12 })");
    stage.advance(4.0);
    assert_near(at(&mut stage, "npc.position").length(), 13.0, 1.0);
    assert_eq!(
        stage.js("heard.splice(0)"),
        json!([["npcIntentDone", "n", "done"]])
    );

    stage.js("npc.teleport(v(5, 0)); npc.patrol([v(5, 3), v(8, 3)], { speed: 3, waitSeconds: 2, loop: false })");
    stage.advance(3.0);
    assert_close(at(&mut stage, "npc.position"), dvec3(5.0, 3.0, 0.0), 0.15);
    stage.advance(6.0);
    assert_eq!(
        stage.js("heard.splice(0)"),
        json!([["patrolWaypoint", "n", { "waypointIndex": 0 }], ["patrolWaypoint", "n", { "waypointIndex": 1 }], ["npcIntentDone", "n", "done"]])
    );

    stage.js("npc.wander({ radius: 4 })");
    let distance = |_| {
        stage.advance(1.0);
        at(&mut stage, "npc.position").distance(dvec3(8.0, 3.0, 0.0))
    };
    assert_near((0..40).map(distance).fold(0.0, f64::max), 3.0, 1.2);

    stage.js("npc.follow(named('a'))");
    stage.leave(a);
    stage.advance(1.0);
    assert_eq!(stage.js("heard"), json!([["npcIntentDone", "n", "failed"]]));
}

#[test]
fn it_falls_to_the_ground_unless_it_is_frozen() {
    let mut stage = bare(&[]);
    stage.js(
        "globalThis.npc = Npc.create({ position: v(0, 0, 5), frozen: true }); npc.moveTo(v(2, 0))",
    );
    stage.advance(2.0);
    assert_eq!(at(&mut stage, "npc.position"), DVec3::Z * 5.0);
    stage.js("npc.frozen = false");
    stage.advance(5.0);
    assert_close(at(&mut stage, "npc.position"), DVec3::X * 2.0, 0.1);
}

#[test]
fn bad_orders_are_refused() {
    let mut stage = bare(&[]);
    stage.js("globalThis.npc = make(0, 0); 0");
    assert_throws(&mut stage, "npc.moveTo(v(1, NaN))", &["position.y"]);
    assert_throws(
        &mut stage,
        "npc.moveTo(v(1, 1), { speed: 'jug' })",
        &["speed", "jog"],
    );
    assert_throws(
        &mut stage,
        "npc.playAnimation('a', { rootMotion: 1 })",
        &["rootMotion", "true or false"],
    );
    assert_throws(
        &mut stage,
        "npc.playAnimation('a', { toward: 1 })",
        &["toward", "Vector3"],
    );
    assert_throws(
        &mut stage,
        "npc.attachProp({ model: 'a', dangle: { maxAngle: 181 } })",
        &["maxAngle", "180"],
    );
    assert_throws(&mut stage, "npc.patrol([])", &["points"]);
    assert_throws(
        &mut stage,
        "npc.follow('a')",
        &["a Player, an Npc or a Prop"],
    );
    assert_eq!(
        stage.js("[npc.remove(), npc.moveTo(v(1, 1)), npc.remove(), Npc.getById(npc.id)]"),
        json!([true, false, false, null])
    );
}
