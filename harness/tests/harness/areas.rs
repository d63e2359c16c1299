//! `Area`.

use glam::{DVec2, DVec3, dvec3};
use serde_json::{Value, json};
use whipcord_harness::ClientId;
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Stage};

/// `a` stands at the origin, and `events()` takes what has been raised.
fn watched() -> (Stage, ClientId) {
    let mut stage = Stage::solid(&[], 1);
    let a = stage.enter("a");
    stage.js(
        "globalThis.a = named('a'); a.teleport(v(0, 0)); const log = []; globalThis.events = () => log.splice(0).join(' ');
         for (const [name, sign] of [['areaEnter', '+'], ['areaExit', '-']])
           Events.on(name, (area, entity, matches) => log.push(`${entity.nickname ?? 'prop'}${sign}${area.id}${matches ? '' : '?'}`)); 0",
    );
    stage.settle();
    (stage, a)
}

#[track_caller]
fn after(stage: &mut Stage, source: &str) -> Value {
    stage.js(&format!("{source}; 0"));
    stage.js("events()")
}

const L_SHAPE: &str = "[v(0, 0), v(4, 0), v(4, 1), v(1, 1), v(1, 4), v(0, 4)]";

#[test]
fn each_type_contains_what_it_should() {
    let mut stage = Stage::solid(&[], 1);
    for (fields, inside, outside) in [
        (
            "type: 'box', position: v(10, 0), rotation: { z: 90 }, min: v(0, -1, 0), max: v(5, 1, 2)".to_owned(),
            "v(10, 4, 1), v(11, 5, 2), v(9, 0)",
            "v(14, 0, 1), v(10, -0.1, 1), v(10, 4, 2.1)",
        ),
        ("type: 'sphere', position: v(0, 0, 1), radius: 5".to_owned(), "v(3, 4, 1), v(0, 0, -3)", "v(3, 4, 1.1)"),
        (format!("type: 'shape', points: {L_SHAPE}, height: 2"), "v(0.5, 3), v(4, 1, 2)", "v(2, 2), v(0.5, 3, -0.1), v(0.5, 3, 2.1), v(-1, 1)"),
        (format!("type: 'shape', position: v(50, 0), points: {L_SHAPE}"), "v(50.5, 3, 9000), v(53, 0.5, -900)", "v(0.5, 3)"),
    ] {
        let answers = stage.js(&format!(
            "const area = Area.create({{ id: 'x', {fields} }}), has = (point) => area.contains(point), at = (point) => Area.getAt(point).length == 1;
             const answers = [[{inside}].every(has), [{inside}].every(at), [{outside}].some(has), [{outside}].some(at)]; area.destroy(); answers"
        ));
        assert_eq!(answers, json!([true, true, false, false]), "{fields}");
    }
}

#[test]
fn a_bad_area_is_refused_with_its_id_and_the_cause() {
    let mut stage = Stage::solid(&[], 1);
    stage.js("Area.create({ id: 'taken', type: 'shape', points: [v(0, 0), v(1, 0), v(1, 0), v(0, 1), v(0, 0)] }).id");
    for (fields, message) in [
        (
            "id: 'taken', type: 'sphere', radius: 1",
            "already an area with the id 'taken'",
        ),
        (
            "id: 'é'.repeat(129), type: 'sphere', radius: 1",
            "at most 128 characters",
        ),
        (
            "type: 'sphere'",
            "the area 'x' is a sphere, so it needs a radius",
        ),
        (
            "type: 'sphere', radius: 1, height: 2",
            "is a sphere, so it has no height",
        ),
        ("type: 'sphere', radius: NaN", "radius must be"),
        (
            "type: 'box', min: v(0, 2), max: v(1, 1)",
            "has a min.y that is above its max.y",
        ),
        (
            "type: 'shape', points: [v(0, 0), v(1, 1)]",
            "3 to 256 points",
        ),
        (
            "type: 'shape', points: [v(0, 0), v(1, 1), v(2, 2)]",
            "crosses itself",
        ),
        (
            "type: 'shape', points: [v(0, 0), v(4, 0), v(4, 4), v(2, 0), v(0, 4)]",
            "crosses itself",
        ),
        (
            "type: 'shape', points: [v(0, 0), v(1, 1), v(1, 0), v(0, 1)]",
            "the area 'x' crosses itself: the edge from points[0] meets the edge from points[2]",
        ),
    ] {
        let error = stage.js(&format!(
            "try {{ Area.create({{ id: 'x', {fields} }}).id }} catch (error) {{ error.message }}"
        ));
        assert!(
            error.as_str().unwrap().contains(message),
            "{fields}: {error}"
        );
    }
    assert_eq!(stage.js("Area.all().length"), 1);
}

#[test]
fn entering_and_leaving_come_in_pairs_whatever_the_cause() {
    let (mut stage, a) = watched();
    for (source, events) in [
        (
            "globalThis.pen = Area.create({ id: 'pen', type: 'sphere', radius: 2, dimension: a.dimension })",
            "a+pen",
        ),
        ("a.teleport(v(9, 0))", "a-pen"),
        ("a.teleport(v(-9, 0))", ""),
        ("pen.setShape({ radius: 10 })", "a+pen"),
        ("pen.enabled = false", "a-pen"),
        ("pen.enabled = true", "a+pen"),
        ("a.setDimension(4)", "a-pen a+pen?"),
        ("pen.dimension = null", "a-pen? a+pen"),
        ("pen.position = v(50, 0)", "a-pen"),
        (
            "globalThis.ball = box(v(50, 0), 1, 'rigid'); box(v(52, 0))",
            "prop+pen",
        ),
        ("ball.destroy()", "prop-pen"),
        ("pen.position = v(0, 0)", "a+pen"),
        ("pen.destroy()", "a-pen"),
        (
            "Area.create({ id: 'pen', type: 'sphere', radius: 20 })",
            "a+pen",
        ),
    ] {
        assert_eq!(after(&mut stage, source), events, "{source}");
    }
    stage.run(Language::Lua, "Area.create({ id = 'lua', type = 'shape', points = { Vector2.new(-20, -5), Vector2.new(0, -5), Vector2.new(-9, 5) } })");
    stage.command(Command::Stop("lua".into()));
    stage.leave(a);
    stage.settle();
    assert_eq!(stage.js("events()"), "a+lua a-lua a-pen");
}

#[test]
fn a_runner_who_crosses_thin_areas_between_two_updates_enters_and_leaves_each_in_order() {
    let (mut stage, a) = watched();
    stage.js(
        "Area.create({ id: 'far', type: 'box', position: v(3.06, 0), min: v(0, -1), max: v(0.001, 1, 2) });
         Area.create({ id: 'near', type: 'shape', points: [v(3.03, -1), v(3.031, -1), v(3.031, 1), v(3.03, 1)] });
         Area.create({ id: 'dot', type: 'sphere', position: v(5.1, 0), radius: 0.01 });
         Area.create({ id: 'aside', type: 'sphere', position: v(4, 0.2), radius: 0.1 }).id",
    );
    stage.act(a, |session, now| session.walk(now, DVec2::X * 7.0));
    stage.advance(1.0);
    assert_eq!(
        stage.js("events()"),
        "a+near a-near a+far a-far a+dot a-dot"
    );
}

#[test]
fn occupants_are_those_inside_and_in_the_dimension_and_are_known_at_once() {
    let (mut stage, _) = watched();
    stage.enter("b");
    let seen = stage.js(
        "named('b').teleport(v(1, 0)); named('b').setDimension(2); box(v(0, 3), 1, 'rigid');
         const pen = Area.create({ id: 'pen', type: 'sphere', radius: 5, dimension: a.dimension, name: 'Pen', labels: ['safe'], metadata: { fee: 3 } });
         const far = Area.create({ id: 'far', type: 'sphere', position: v(20, 0), radius: 5 }), ids = (all) => all.map((one) => one.nickname ?? one.model ?? one.id);
         [ids(pen.players), ids(pen.occupants), pen.metadata.fee, ids(Area.taggedWith('safe')), ids(Area.nearby(v(12, 0), 7)), ids(Area.nearby(v(12, 0), 7, 2)), Area.getById('far') === far]",
    );
    assert_eq!(
        seen,
        json!([
            ["a"],
            ["a", "shape:box"],
            3,
            ["pen"],
            ["far", "pen"],
            ["far"],
            true
        ])
    );
}

#[test]
fn a_random_walk_is_always_in_exactly_the_areas_that_contain_it() {
    let (mut stage, a) = watched();
    stage.js(&format!(
        "const any = (most) => Math.random() * most; globalThis.inside = new Set(); globalThis.faults = 0; globalThis.entries = 0;
         Events.on('areaEnter', (area) => {{ entries++; faults += inside.has(area); inside.add(area) }});
         Events.on('areaExit', (area) => (faults += !inside.delete(area)));
         for (let i = 0; i < 90; i++) Area.create({{ id: `${{i}}`, position: v(any(40) - 20, any(40) - 20), rotation: {{ z: any(360) }},
           ...[{{ type: 'sphere', radius: 0.1 + any(4) }}, {{ type: 'box', min: v(0, 0), max: v(any(9), any(3), 1) }}, {{ type: 'shape', points: {L_SHAPE} }}][i % 3] }}); 0"
    ));
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..160 {
        let goal = DVec2::new(random.f64(), random.f64()) * 40.0 - 20.0;
        stage.act(a, |session, now| {
            let way = goal - session.movement(now).position.truncate();
            session.walk(now, way.normalize() * 6.0);
        });
        stage.advance(0.4);
        let wrong = "Area.all().filter((area) => area.contains(a.position) != inside.has(area)).length + faults";
        assert_eq!(stage.js(wrong), 0);
    }
    let entries = stage.js("entries").as_u64().unwrap();
    assert!(entries > 30, "{entries}");
}

#[test]
fn an_area_with_collision_has_walls_in_every_dimension_that_is_in_use() {
    let (mut stage, a) = watched();
    let wall_x = |stage: &mut Stage, source: &str| {
        stage.js(&format!("{source}; 0"));
        stage.settle();
        let dimension = stage.js("a.dimension").as_u64().unwrap() as u32;
        let solids = stage.client(a).replica().solids();
        let hit = solids.raycast(dimension, DVec3::Z, dvec3(50.0, 0.0, 1.0), |_| true);
        hit.map(|hit| hit.position.x)
    };
    let create = "globalThis.pen = Area.create({ id: 'pen', type: 'shape', points: [v(-3, -3), v(3, -3), v(3, 3), v(-3, 3)], collision: true })";
    assert_eq!(wall_x(&mut stage, create), Some(3.0));
    assert_eq!(wall_x(&mut stage, "a.setDimension(9)"), Some(3.0));
    assert_eq!(
        wall_x(
            &mut stage,
            "pen.setShape({ type: 'box', min: v(-5, -5), max: v(5, 5, 3) })"
        ),
        Some(5.0)
    );
    assert_eq!(
        (
            stage.js("Prop.all().length"),
            stage.scene(a).props().count()
        ),
        (json!(0), 0)
    );
    assert_eq!(wall_x(&mut stage, "pen.dimension = 1"), None);
    assert_eq!(
        wall_x(&mut stage, "pen.dimension = 9; pen.enabled = false"),
        None
    );
}

#[test]
fn a_falling_prop_passes_through_an_area_and_is_found_where_it_lands() {
    let (mut stage, _) = watched();
    stage.js(
        "Area.create({ id: 'net', type: 'box', position: v(9, 0, 4), min: v(-2, -2, 0), max: v(2, 2, 0.01) });
         Area.create({ id: 'pit', type: 'sphere', position: v(9, 0), radius: 1 });
         box(v(9, 0, 20), 1, 'rigid'); globalThis.near = () => Prop.inRadius(v(9, 0), 1).length",
    );
    assert_eq!(stage.js("near()"), 0);
    stage.advance(4.0);
    assert_eq!(
        stage.js("[events(), near()]"),
        json!(["prop+net prop-net prop+pit", 1])
    );
}

#[test]
fn an_area_with_collision_keeps_players_and_rigid_props_in_until_it_is_disabled() {
    let (mut stage, a) = watched();
    stage.js(
        "globalThis.pen = Area.create({ id: 'pen', type: 'shape', points: [v(-3, -3), v(3, -3), v(3, 3), v(-3, 3)], collision: true });
         globalThis.ball = Prop.spawn('shape:sphere', v(0, 2), null, 0.5, 'rigid'); 0",
    );
    for (change, is_held) in [("0", true), ("pen.enabled = false", false)] {
        stage.js(change);
        stage.advance(0.5);
        stage.js("ball.setVelocity(v(0, 20))");
        stage.act(a, |session, now| session.walk(now, DVec2::X * 4.0));
        stage.advance(2.0);
        let inside = stage.js("[a.position.x < 3, Math.abs(ball.position.y) < 3]");
        assert_eq!(inside, json!([is_held, is_held]), "after {change}");
    }
}

#[test]
fn props_that_land_hard_stay_in_an_area_that_stands_on_the_floor() {
    let (mut stage, _) = watched();
    after(
        &mut stage,
        "Area.create({ id: 'pen', type: 'box', position: v(5, 0), min: v(0, -3, 0), max: v(90, 3, 20) });
         for (let i = 0; i < 40; i++) box(v(6 + 2 * i, 0, 1 + i / 10), 0.5, 'rigid')",
    );
    stage.advance(3.0);
    assert_eq!(
        stage.js("[events(), Area.getById('pen').occupants.length]"),
        json!(["", 40])
    );
}
