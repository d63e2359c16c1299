//! `World`'s queries, and the colliders that they find.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use whipcord_scripting_boundary::Level;

use crate::stage::{Language, Stage, assert_close, assert_near, vector};

#[track_caller]
fn assert_hit(hit: &Value, position: DVec3, normal: DVec3, tolerance: f64) {
    assert_close(vector(&hit["position"]), position, tolerance);
    assert_close(vector(&hit["normal"]), normal, 1e-3);
}

#[test]
fn each_built_in_shape_fills_a_cube_that_stands_on_its_position_even_100_km_out() {
    let rise = 0.25_f64.sqrt() * 0.8;
    for origin in [DVec3::ZERO, dvec3(99_000.0, -99_000.0, 0.0)] {
        let mut stage = Stage::solid(&[], 1);
        let at = |point: DVec3| {
            format!(
                "v({}, {}, {})",
                origin.x + point.x,
                origin.y + point.y,
                point.z
            )
        };
        // Each ray comes straight down, 0.3 m toward +y of the middle.
        for (model, z, normal) in [
            ("box", 1.0, DVec3::Z),
            ("cylinder", 1.0, DVec3::Z),
            ("sphere", 0.5 + rise, dvec3(0.0, 0.6, 0.8)),
            ("ramp", 0.8, dvec3(0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2)),
        ] {
            let hit = stage.js(&format!(
                "Prop.destroyAll(); Prop.spawn('shape:{model}', {}); World.raycast({}, {})",
                at(DVec3::ZERO),
                at(dvec3(0.0, 0.3, 3.0)),
                at(dvec3(0.0, 0.3, -1.0))
            ));
            assert_hit(&hit, origin + dvec3(0.0, 0.3, z), normal, 1e-5);
            assert_near(hit["distance"].as_f64().unwrap(), 3.0 - z, 1e-5);
        }
    }
}

#[test]
fn a_ray_follows_a_props_scale_rotation_and_glide_at_once() {
    let mut stage = Stage::solid(&[], 1);
    stage.js("globalThis.wall = box(v(5, 0), v(4, 1, 2)); globalThis.x = () => World.raycast(v(0, 0, 1), v(20, 0, 1))?.position.x; 0");
    assert_eq!(stage.js("x()"), 3.0);
    assert_near(
        stage.js("wall.rotation = { z: 90 }; x()").as_f64().unwrap(),
        4.5,
        1e-9,
    );
    stage.js("wall.glideTo(v(15, 0), null, { ms: 2000, ease: 'linear' })");
    stage.advance(1.0);
    let [x, shown, end] = ["x()", "wall.shownPosition.x", "wall.position.x"]
        .map(|source| stage.js(source).as_f64().unwrap());
    assert_near(x, 9.5, 0.1);
    assert_near(shown, 10.0, 0.1);
    assert_eq!(end, 15.0);
    for change in [
        "wall.physics = 'none'",
        "wall.physics = 'static'; wall.visible = false",
        "wall.visible = true; wall.destroy()",
    ] {
        assert_eq!(stage.js(&format!("{change}; x()")), Value::Null, "{change}");
    }
}

#[test]
fn a_stretched_sphere_and_cylinder_keep_their_extents() {
    let mut stage = Stage::solid(&[], 1);
    for model in ["sphere", "cylinder"] {
        let distances = stage.js(&format!(
            "Prop.destroyAll(); Prop.spawn('shape:{model}', v(0, 0), undefined, v(2, 4, 6));
             [v(9, 0, 3), v(0, 9, 3), v(0, 0, 12)].map((from) => World.raycast(from, v(0, 0, 3)).distance)"
        ));
        for (index, wanted) in [8.0, 7.0, 6.0].into_iter().enumerate() {
            assert_near(distances[index].as_f64().unwrap(), wanted, 0.02);
        }
    }
}

#[test]
fn any_other_model_is_solid_only_with_a_collider() {
    let mut stage = Stage::solid(&[], 1);
    let ground = "World.groundHeight(v(0, 0, 1))";
    assert_eq!(
        stage.js(&format!(
            "globalThis.p = Prop.spawn('barrel', v(0, 0)); [p.collider, {ground}]"
        )),
        json!([null, 0])
    );
    let set = "p.collider = { shape: 'capsule', size: v(0.5, 0.5, 1.5) }";
    assert_near(
        stage.js(&format!("{set}; {ground}")).as_f64().unwrap(),
        1.5,
        1e-5,
    );
    assert_eq!(
        stage.js("p.collider"),
        json!({ "shape": "capsule", "size": { "x": 0.5, "y": 0.5, "z": 1.5 } })
    );
    assert_eq!(stage.js(&format!("p.collider = null; {ground}")), 0);

    let error = |stage: &mut Stage, source: &str| {
        stage.js(&format!(
            "try {{ {source} }} catch (error) {{ error.message }}"
        ))
    };
    assert_eq!(
        error(
            &mut stage,
            "p.collider = { shape: 'box', size: v(1, NaN, 1) }"
        ),
        "Prop.collider: size.y must be a number from 0.01 to 1000, got NaN, for prop 1 ('barrel')"
    );
    let unknown = error(&mut stage, "Prop.spawn('shape:bax', v(0, 0))");
    assert!(
        unknown.as_str().unwrap().contains("did you mean shape:box"),
        "{unknown}"
    );
}

#[test]
fn modes_dimensions_and_ignoring_choose_what_a_ray_meets() {
    let mut stage = Stage::solid(&[], 1);
    stage.enter("a");
    stage.js(
        "named('a').teleport(v(2, 0)); globalThis.crate = box(v(4, 0), 1.5, 'rigid'); globalThis.wall = box(v(8, 0), 2);
         Prop.spawn('shape:sphere', v(6, 0), undefined, 2, 'static', 7);
         Area.create({ id: 'fence', type: 'box', min: v(1, -1), max: v(1.2, 1, 3), collision: true });
         globalThis.who = (hit) => hit.entity?.nickname ?? (hit.entity === crate ? 'crate' : hit.entity === wall ? 'wall' : hit.entity?.model ?? 'floor');
         globalThis.ray = (options) => who(World.raycast(v(0, 0, 1.25), v(10, 0, 1.25), options)); 0",
    );
    assert_eq!(
        stage.js("[undefined, { mode: 'ground' }, { mode: 'anything' }, { ignore: crate }, { mode: 'anything', ignore: [named('a'), crate.id] }, { dimension: 7 }].map(ray)"),
        json!(["crate", "wall", "a", "wall", "wall", "shape:sphere"])
    );
    let trace =
        "World.traceAll(v(0, 0, 1.25), v(20, 0, -0.1), { mode: 'anything', MORE }).map(who)";
    assert_eq!(
        stage.js(&trace.replace("MORE", "")),
        json!(["a", "crate", "wall", "floor"])
    );
    assert_eq!(
        stage.js(&trace.replace("MORE", "maxHits: 2")),
        json!(["a", "crate"])
    );
    assert_eq!(
        stage.js("World.raycast(v(2, 0, 3), v(2, 0, 0), { mode: 'anything' }).joint"),
        "Neck"
    );
    assert_eq!(
        stage.js("World.raycast(v(0, 5, 1), v(0, 5, 1))"),
        Value::Null
    );
}

#[test]
fn the_ground_is_the_first_static_surface_below_the_search_start() {
    let mut stage = Stage::solid(&[], 1);
    let heights = stage.js(
        "box(v(0, 0, 3), v(4, 4, 0.5)); box(v(0, 0), 1, 'rigid');
         [[0], [2], [1.25], [0, { up: 10 }], [50, { down: 10 }], [3.5, { up: 0 }]].map(([z, options]) => World.groundHeight(v(0, 0, z), options))",
    );
    // The third search starts inside the roof, and the last one on top of it.
    assert_eq!(heights, json!([0, 3.5, 0, 3.5, null, 3.5]));

    let mut stage = Stage::with(&[("server.json", r#"{ "floor": false }"#)], 1);
    assert_eq!(
        stage.js("World.groundHeight({ x: 0, y: 0, z: 0 })"),
        Value::Null
    );
}

#[test]
fn searches_by_distance_match_a_plain_scan_while_props_come_move_and_go() {
    let mut stage = Stage::solid(&[], 3);
    stage.enter("a");
    for _ in 0..6 {
        let [found, scanned] = [0, 1].map(|index| {
            if index == 0 {
                stage.js(
                    "const any = () => v(Math.random() * 40 - 20, Math.random() * 40 - 20, Math.random() * 4);
                     for (let i = 0; i < 60; i++) Prop.spawn('barrel', any(), undefined, 1, 'none', i % 5 ? undefined : 3);
                     for (const p of Prop.all()) [() => p.destroy(), () => (p.position = any()), () => p.glideTo(any(), null, { ms: 900 }), () => {}][Math.floor(Math.random() * 4)]();
                     Prop.inRadius(v(0, 0), 1).length",
                );
                stage.advance(0.3);
            }
            stage.js([
                "[Prop.inRadius(v(1, 2), 12), World.entitiesAround(v(1, 2), 12)].map((all) => all.map((one) => one.id))",
                "const far = (one) => (one.shownPosition ?? one.position).distance(v(1, 2));
                 const near = (all) => all.filter((one) => far(one) <= 12).sort((a, b) => far(a) - far(b)).map((one) => one.id);
                 [near(Prop.all()), near([...Player.all(), ...Prop.all().filter((p) => p.dimension != 3)])]",
            ][index])
        });
        assert!(found[1].as_array().unwrap().len() > 3);
        assert_eq!(found, scanned);
    }
}

#[test]
fn lua_has_the_same_queries() {
    let found = Stage::solid(&[], 1).run(
        Language::Lua,
        "local wall = Prop.spawn('shape:box', Vector3.new(3, 0, 0)) wall.color = '#f80'
         local hit = World.raycast(Vector3.new(0, 0, 0.5), Vector3.new(9, 0, 0.5), { mode = 'ground' })
         return { hit.distance, hit.entity == wall, wall.color, World.groundHeight(wall.position), #World.entitiesAround(wall.position, 1) }",
    );
    assert_eq!(found, json!([2.5, true, "#ff8800", 1, 1]));
}

#[test]
fn a_client_script_finds_what_its_client_shows() {
    let script = "kcds.core.Events.on('look', () => {
        const hit = kcds.world.World.raycast({ x: 0, y: 3, z: 0.5 }, { x: 20, y: 3, z: 0.5 });
        console.log(hit?.distance.toFixed(1), hit?.entity.model, hit?.entity.state.get('kind'));
    });";
    let manifest = r#"{ "name": "ui", "kcds": { "client": "client.js" } }"#;
    let mut stage = Stage::solid(
        &[
            ("resources/ui/package.json", manifest),
            ("resources/ui/client.js", script),
        ],
        1,
    );
    stage.enter("a");
    let mut look = |change: &str| {
        stage.js(change);
        stage.advance(1.0);
        stage.js("named('a').emit('look')");
        stage.settle();
        stage.printed().concat().replace("[ui on a's client] ", "")
    };
    assert_eq!(
        look("globalThis.door = box(v(5, 3)); door.state.set('kind', 'oak')"),
        "4.5 shape:box oak"
    );
    assert_eq!(
        look("door.glideTo(v(8, 3), null, { ms: 200 })"),
        "7.5 shape:box oak"
    );
    // The client's scripts must not let it fall.
    assert_eq!(
        look("door.physics = 'rigid'; door.position = v(6, 3, 0.4); door.sleep()"),
        "5.5 shape:box oak"
    );
    assert_eq!(
        look("door.position = v(7, 3, 3); door.sleep()"),
        "undefined undefined undefined"
    );
    assert_eq!(look("0"), "undefined undefined undefined");
    assert_eq!(look("door.wake()"), "6.5 shape:box oak");
    assert_eq!(look("door.destroy()"), "undefined undefined undefined");
}

#[test]
fn edition_1_props_have_no_body_and_keep_their_own_fields() {
    let mut stage = Stage::new();
    let seen = stage.js(
        "const at = { x: 0, y: 0, z: 0 }, p = Prop.spawn('shape:box', at), before = ['state', 'color', 'collider'].map((name) => name in p);
         p.state = 'open'; p.color = 7; [before, p.state, p.color, World.groundHeight(at)]",
    );
    assert_eq!(seen, json!([[false, false, false], "open", 7, 0]));
    assert!(
        stage
            .printed()
            .concat()
            .contains("In edition 2, a prop whose physics")
    );
    let lua = "local p = Prop.all()[1] local before = p.color p.color = 'mine' return { before == nil, p.color }";
    assert_eq!(stage.run(Language::Lua, lua), json!([true, "mine"]));
}

#[test]
fn an_edition_1_script_that_fails_on_a_newer_property_is_told_of_edition_2() {
    for (path, source) in [
        (
            "resources/old/server.js",
            "const p = kcds.world.Prop.spawn('m', { x: 0, y: 0, z: 0 });\np.state.set('a', 1);",
        ),
        (
            "resources/old/server.lua",
            "local p = kcds.world.Prop.spawn('m', { x = 0, y = 0, z = 0 })\np.state:set('a', 1)",
        ),
    ] {
        let log = Stage::with(&[(path, source)], 1).take_log();
        let mut errors = log.iter().filter(|line| line.level == Level::Error);
        assert!(
            errors.any(|line| line.text.contains("In edition 2, a prop's newer property")),
            "{log:#?}"
        );
    }
}
