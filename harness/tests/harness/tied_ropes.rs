//! `Rope`, lead ropes, the wind, and props on props, from a script to what a client shows.

use glam::{DVec3, dvec3};
use serde_json::json;
use whipcord_harness::{ClientId, LinkConditions};
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage, assert_close, assert_near};

fn watched() -> (Stage, ClientId) {
    let mut stage = Stage::solid(&[], 1);
    let a = stage.enter("a");
    stage.js("globalThis.a = named('a'); a.teleport(v(0, -9))");
    (stage, a)
}

/// The points of each rope, after the client has drawn frames for this long.
fn shown(stage: &mut Stage, client: ClientId, seconds: u32) -> Vec<Vec<DVec3>> {
    for _ in 0..seconds * 10 {
        stage.advance(0.1);
        stage.scene(client);
    }
    let ropes = stage.scene(client).ropes();
    ropes.map(|rope| rope.points.clone()).collect()
}

fn lowest(points: &[DVec3]) -> f64 {
    points.iter().map(|point| point.z).fold(f64::MAX, f64::min)
}

#[test]
fn a_2_m_rope_between_points_1_6_m_apart_sags_0_531_m_for_everyone_until_its_resource_stops() {
    for language in Language::BOTH {
        let (mut stage, a) = watched();
        let source = language.pick(
            "Rope.create({ length: 2, from: v(0, 0, 3), to: v(1.6, 0, 3) }).length",
            "return Rope.create({ length = 2, from = { x = 0, y = 0, z = 3 }, to = { x = 1.6, y = 0, z = 3 } }).length",
        );
        assert_eq!(stage.run(language, source), 2);
        let late = stage.join("late", LinkConditions::POOR);
        for client in [a, late] {
            assert_near(
                3.0 - lowest(&shown(&mut stage, client, 3)[0]),
                0.531,
                0.0106,
            );
        }
        stage.command(Command::Stop(language.resource().into()));
        assert_eq!(shown(&mut stage, a, 1).len(), 0);
    }
}

#[test]
fn an_end_follows_its_prop_and_hangs_free_when_that_goes() {
    let (mut stage, a) = watched();
    stage.js(
        "globalThis.hook = box(v(1, 0, 5), 0.1, 'none');
         globalThis.rope = Rope.create({ length: 3, from: v(0, 0, 5), to: { entity: hook, offset: v(0, 0, 1) }, physics: { damping: 4 } }); 0",
    );
    for (change, end) in [
        ("0", dvec3(1.0, 0.0, 6.0)),
        (
            "hook.glideTo(v(0, 2, 4), null, { ms: 500 })",
            dvec3(0.0, 2.0, 5.0),
        ),
        ("hook.destroy()", dvec3(0.0, 0.0, 2.0)),
        ("rope.length = 1", dvec3(0.0, 0.0, 4.0)),
        ("rope.setEnds({ to: v(0.5, 0, 5) })", dvec3(0.5, 0.0, 5.0)),
    ] {
        stage.js(change);
        assert_close(*shown(&mut stage, a, 6)[0].last().unwrap(), end, 0.02);
    }
    assert_eq!(
        stage.js("[rope.destroy(), rope.destroy(), Rope.all()]"),
        json!([true, false, []])
    );
}

#[test]
fn a_rope_lies_on_a_static_prop_and_falls_to_the_floor_when_that_goes() {
    let (mut stage, a) = watched();
    stage.js(
        "globalThis.table = box(v(0, 0), v(8, 8, 1));
         Rope.create({ length: 3, from: v(0, 0, 2), to: v(1, 0, 2), physics: { thickness: 0.04 } }).setEnds({ from: v(0, 0, 1.5), to: false })",
    );
    assert_near(lowest(&shown(&mut stage, a, 4)[0]), 1.02, 0.005);
    stage.js("table.destroy()");
    assert_near(lowest(&shown(&mut stage, a, 4)[0]), 0.02, 0.005);
}

#[test]
fn a_lead_rope_goes_from_a_hand_to_a_spine_and_ends_when_a_player_leaves() {
    let (mut stage, a) = watched();
    let b = stage.enter("b");
    stage.js("named('b').teleport(v(1.5, -9)); a.setLeadRope(named('b'))");
    let rope = shown(&mut stage, a, 2).remove(0);
    for (point, who, joint) in [
        (rope[0], a, "RightHand"),
        (rope[rope.len() - 1], b, "Spine"),
    ] {
        let id = stage.client(who).id();
        assert_close(
            point,
            stage.scene(a).joint(id, joint).unwrap().position,
            0.15,
        );
    }
    assert_eq!(stage.js("Rope.all()"), json!([]));
    stage.leave(b);
    assert_eq!(shown(&mut stage, a, 1).len(), 0);
}

#[test]
fn the_wind_reaches_a_late_client_and_drops_with_its_resource() {
    let mut stage = Stage::solid(&[], 1);
    stage.js("Rope.create({ length: 1, from: v(5, 0, 3), physics: { mass: 0.2, air: 0.5, damping: 4 } }).id");
    stage.run(Language::Lua, "World.setWind({ x = 0, y = 5, z = 0 })");
    let a = stage.enter("a");
    let tip = *shown(&mut stage, a, 6)[0].last().unwrap();
    // The drag is 0.1 · air · v² newtons on each metre, and the weight is 0.2 · 9.8.
    assert_near(tip.y / (3.0 - tip.z), 1.25 / 1.96, 0.02);
    stage.command(Command::Stop("lua".into()));
    assert_close(
        *shown(&mut stage, a, 6)[0].last().unwrap(),
        dvec3(5.0, 0.0, 2.0),
        0.01,
    );
}

#[test]
fn a_rope_is_seen_only_in_its_dimension_and_nearby() {
    let (mut stage, a) = watched();
    stage.js("Rope.create({ length: 1, from: v(0, 0, 3), dimension: 7 }); Rope.create({ length: 1, from: v(900, 0, 3) }).id");
    assert_eq!(shown(&mut stage, a, 1).len(), 0);
    stage.js("a.dimension = 7");
    assert_eq!(shown(&mut stage, a, 1)[0][0], DVec3::Z * 3.0);
}

#[test]
fn bad_ropes_and_winds_are_refused_with_the_cause() {
    let (mut stage, _) = watched();
    for (source, message) in [
        (
            "Rope.create({ length: 51, from: v(0, 0) })",
            "length must be",
        ),
        ("Rope.create({ length: 1 })", "from"),
        ("Rope.create({ length: 1, from: v(NaN, 0) })", "from.x"),
        (
            "Rope.create({ length: 1, from: { entity: a, joint: 'Tail' } })",
            "Tail",
        ),
        (
            "Rope.create({ length: 1, from: { entity: box(v(0, 0)), joint: 'Head' } })",
            "a prop has no joints",
        ),
        ("World.setWind(v(40, 40))", "at most 50 m/s"),
        (
            "for (;;) Rope.create({ length: 1, from: v(900, 0) })",
            "already has 2000 ropes",
        ),
    ] {
        let error = stage.js(&format!(
            "try {{ {source} }} catch (error) {{ error.message }}"
        ));
        assert!(
            error.as_str().unwrap().contains(message),
            "{source}: {error}"
        );
    }
}

#[test]
fn a_prop_on_a_prop_turns_with_it_and_goes_with_it() {
    let (mut stage, a) = watched();
    let id = stage.js("globalThis.cart = box(v(5, 0)); cart.attachProp({ model: 'lamp', position: v(1, 0, 2) }).id");
    stage.js("cart.glideTo(v(8, 0), { z: 90 }, { ms: 200 })");
    stage.advance(1.0);
    let lamp = stage.scene(a).props().find(|prop| id == prop.id);
    assert_close(lamp.unwrap().position, dvec3(8.0, 1.0, 2.0), 1e-6);
    stage.js("cart.destroy()");
    stage.advance(0.2);
    assert_eq!(stage.scene(a).props().count(), 0);
}
